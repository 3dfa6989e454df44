//! Gaps in the network while a statement runs.

use std::thread;
use std::time::Duration;

use rabbet_test_support::http_server::{Gap, for_each_gap};

use super::*;

/// Longer than all the counted tries to reach a host.
const GAP: Duration = Duration::from_secs(3);
const FOREVER: Duration = Duration::from_secs(3600);

fn entry(id: &str, session: &str, sql: &str) -> Value {
    json!({"query_id": id, "session_id": session, "query_text": sql})
}

#[test]
fn a_statement_outlasts_a_gap_at_a_poll_at_a_chunk_and_at_its_storage() {
    for_each_gap(|gap| {
        let storage = HttpServer::start(|_| Answer::json(json!([["8"]])));
        let link = json!({"external_links": [{"external_link": storage.url}]});
        let first = succeeded(&["INT"], 2, json!({"data_array": [["7"]], "next_chunk_internal_link": CHUNK}));
        let server = workspace(move |request| match request.path.as_str() {
            SUBMIT => in_state("RUNNING").then_gap(gap, GAP),
            POLL => Answer::json(first.clone()).then_gap(gap, GAP),
            _ => {
                storage.start_gap(gap, GAP);
                Answer::json(link.clone())
            }
        });
        assert_eq!(streamed(&mut *connect(&server)).unwrap(), ["7", "8"]);
        assert_eq!((submissions(&server).len(), server.received(CANCEL).len()), (1, 0));
    });
}

#[test]
fn a_statement_whose_answer_was_lost_is_found_in_the_history_and_not_mistaken_for_another() {
    for_each_gap(|gap| {
        let others =
            [entry("s0", "session-0", "merge"), entry("x", "session-9", "merge"), entry("y", "session-0", "use")];
        let server = workspace(move |request| match (request.path.as_str(), request.repeat) {
            (SUBMIT, 0) => Answer::json(json!({"statement_id": "s0", "status": {"state": "SUCCEEDED"}})),
            (SUBMIT, _) => Answer::hang_up().then_gap(gap, GAP),
            (HISTORY, 0) => Answer::json(json!({"res": others})),
            (HISTORY, _) if request.query("page_token").is_none() => Answer::json(json!({"next_page_token": "more"})),
            (HISTORY, _) => Answer::json(json!({"res": [entry("s1", "session-0", "merge")]})),
            (POLL, _) => seven(),
            _ => Answer::new(404, "no such statement"),
        });
        let mut connection = connect(&server);
        connection.exec("merge");
        assert_eq!((connection.cell("merge"), submissions(&server).len()), (Cell::Int(7), 2));
    });
}

#[test]
fn a_statement_that_the_history_lacks_is_not_sent_again_and_its_session_is_closed() {
    let server = workspace(|request| if request.path == SUBMIT { Answer::busy(502) } else { Answer::json(json!({})) });
    let mut connection = try_connect(&server.url, json!({"max_outage_seconds": 1})).unwrap();
    let error = connection.run("merge", Fetch::Nothing).unwrap_err();
    assert!(error.to_string().contains("may have run"), "{error}");
    assert_eq!((submissions(&server).len(), server.received("/sessions/session-0").len()), (1, 1));
}

#[test]
fn a_statement_that_cannot_leave_waits_for_the_network() {
    let server = workspace(|_| seven());
    let mut connection = connect(&server);
    server.start_gap(Gap::Refused, GAP);
    assert_eq!((connection.cell("select"), submissions(&server).len()), (Cell::Int(7), 1));
}

#[test]
fn past_the_limit_the_statement_is_said_to_be_running() {
    let server = workspace(|_| in_state("RUNNING").then_gap(Gap::Refused, FOREVER));
    let mut connection = try_connect(&server.url, json!({"max_outage_seconds": 1})).unwrap();
    let error = connection.run("merge", Fetch::Nothing).unwrap_err();
    assert!(error.is_connection_lost() && error.to_string().contains("may still be running"), "{error}");
}

#[test]
fn a_cancel_during_the_submit_waits_for_the_id_and_stops_the_statement() {
    let server = workspace(|request| match request.path.as_str() {
        SUBMIT => {
            thread::sleep(Duration::from_secs(1));
            in_state("RUNNING")
        }
        _ => in_state("CANCELED"),
    });
    let mut connection = connect(&server);
    let handle = connection.cancel_handle();
    thread::scope(|scope| {
        let running = scope.spawn(|| connection.run("merge", Fetch::Nothing));
        server.wait_for(SUBMIT);
        handle.cancel().unwrap();
        assert_eq!(running.join().unwrap().unwrap_err().kind, ErrorKind::Cancelled);
    });
    assert_eq!(server.received(CANCEL).len(), 1);
}

#[test]
fn a_cancel_ends_the_wait_on_a_silent_service() {
    let server = workspace(|request| if request.path == SUBMIT { in_state("RUNNING") } else { Answer::never() });
    let mut connection = connect(&server);
    let handle = connection.cancel_handle();
    thread::scope(|scope| {
        let running = scope.spawn(|| connection.run("merge", Fetch::Nothing));
        server.wait_for(POLL);
        handle.cancel().unwrap();
        let error = running.join().unwrap().unwrap_err();
        assert!(error.kind == ErrorKind::Cancelled && error.to_string().contains("may still be running"), "{error}");
    });
    assert_eq!(server.received(CANCEL).len(), 1);
}
