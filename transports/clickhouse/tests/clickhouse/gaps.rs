//! Gaps in the network while a statement runs.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use rabbet_test_support::http_server::{Gap, for_each_gap};

use super::*;

/// Longer than all the counted tries to reach a host.
const GAP: Duration = Duration::from_secs(3);
const ACCESS_DENIED: &str = "497";

fn row(cells: &[&str]) -> Answer {
    let line = |cell: &str| vec![cell; cells.len()].join("\t");
    Answer::new(200, format!("{}\n{}\n{}\n", line("name"), line("String"), cells.join("\t")))
}

fn no_rows() -> Answer {
    Answer::new(200, "name\nString\n")
}

/// Shows the statement as running twice, and then, after a delay, in the log.
fn following(answer: impl Fn() -> Answer + Send + Sync + 'static, logged: [&'static str; 5]) -> HttpServer {
    let (looks, reads) = (AtomicUsize::new(0), AtomicUsize::new(0));
    serve(move |request| match request.text() {
        sql if sql == "statement" => answer(),
        sql if sql.contains("system.processes") && looks.fetch_add(1, Ordering::SeqCst) < 2 => row(&[logged[1]]),
        sql if sql.contains("system.query_log") && reads.fetch_add(1, Ordering::SeqCst) > 0 => row(&logged),
        _ => no_rows(),
    })
}

fn kills(server: &HttpServer) -> usize {
    server.received("/").iter().filter(|request| request.text().starts_with("kill")).count()
}

#[test]
fn a_write_whose_connection_broke_is_followed_to_its_end_and_sent_once() {
    for_each_gap(|gap| {
        let broken = move || if let Gap::Gateway(status) = gap { Answer::busy(status) } else { Answer::hang_up() };
        let server = following(move || broken().then_gap(gap, GAP), ["QueryFinish", "Insert", "12", "0", ""]);
        let reply = connect(&server, json!({})).run("statement", Fetch::Nothing).unwrap();
        assert_eq!((reply.rows_affected, count(&server, "statement"), kills(&server)), (Some(12), 1, 0));
        let sent = server.received("/");
        assert!(sent[2..].iter().all(|look| look.text().contains(&sent[1].query("query_id").unwrap())));
    });
}

#[test]
fn a_write_whose_answer_never_comes_has_its_outcome_from_the_log() {
    let server = following(Answer::never, ["QueryFinish", "Create", "12", "0", ""]);
    let reply = connect(&server, json!({"send_receive_timeout": 2})).run("statement", Fetch::Nothing).unwrap();
    assert_eq!((reply.rows_affected, count(&server, "statement"), kills(&server)), (Some(12), 1, 0));
}

#[test]
fn a_write_that_failed_meanwhile_fails_in_the_servers_words() {
    let server = following(Answer::hang_up, ["ExceptionWhileProcessing", "Insert", "5", "241", "Code: 241. No memory"]);
    let error = connect(&server, json!({})).run("statement", Fetch::Nothing).unwrap_err();
    assert_eq!((error.kind, error.message.as_str()), (ErrorKind::Statement, "Code: 241. No memory"));
}

#[test]
fn a_query_whose_rows_were_lost_never_passes_for_an_empty_one() {
    for kind in ["Select", "Describe"] {
        let server = following(Answer::hang_up, ["QueryFinish", kind, "0", "0", ""]);
        let error = connect(&server, json!({})).run("statement", Fetch::Nothing).unwrap_err();
        assert!(error.is_connection_lost() && error.to_string().contains("does not keep"), "{error}");
        assert_eq!(count(&server, "statement"), 1);
    }
}

#[test]
fn without_the_system_tables_the_write_is_awaited_and_its_outcome_is_said_to_be_unknown() {
    let looks = AtomicUsize::new(0);
    let server = serve(move |request| match request.text().as_str() {
        "statement" => Answer::busy(503),
        "select 1" if looks.fetch_add(1, Ordering::SeqCst) < 2 => exception(500, "373"),
        "select 1" => row(&["1"]),
        _ => exception(500, ACCESS_DENIED),
    });
    let error = connect(&server, json!({})).run("statement", Fetch::Nothing).unwrap_err();
    assert!(error.is_connection_lost(), "{error}");
    assert_eq!((count(&server, "statement"), count(&server, "select 1")), (1, 3));
}

/// A proxy can answer 503 after the server has finished.
#[test]
fn a_write_is_not_sent_again_unless_the_log_shows_that_it_never_ran() {
    let server = serve(|request| match request.text().as_str() {
        "statement" => Answer::busy(503),
        sql if sql.contains("system.query_log") => exception(500, ACCESS_DENIED),
        _ => Answer::new(200, ""),
    });
    assert!(connect(&server, json!({})).run("statement", Fetch::Nothing).unwrap_err().is_connection_lost());
    assert_eq!(count(&server, "statement"), 1);
}

#[test]
fn a_statement_keeps_its_connection_past_the_timeout_while_it_runs_and_through_a_gap() {
    for is_cut_off in [false, true] {
        let server = serve(move |request| match request.text().as_str() {
            "statement" => {
                thread::sleep(2 * GAP);
                row(&["done"])
            }
            _ if is_cut_off => Answer::hang_up().then_gap(Gap::Refused, GAP),
            _ => row(&["Select"]),
        });
        assert_eq!(connect(&server, json!({"send_receive_timeout": 1})).cell("statement"), text("done"));
        assert_eq!((count(&server, "statement"), kills(&server)), (1, 0));
    }
}

#[test]
fn a_statement_of_which_the_server_knows_nothing_times_out() {
    let server = serve(|request| if request.text() == "statement" { Answer::never() } else { no_rows() });
    let mut connection = connect(&server, json!({"send_receive_timeout": 1, "max_outage_seconds": 1}));
    let error = connection.run("statement", Fetch::Nothing).unwrap_err();
    assert!(error.to_string().contains("may have run"), "{error}");
    assert_eq!((count(&server, "statement"), kills(&server)), (1, 1));
}

#[test]
fn a_statement_that_cannot_leave_waits_for_the_network() {
    let server = serve(|request| if request.text() == "statement" { row(&["done"]) } else { no_rows() });
    let mut connection = connect(&server, json!({}));
    server.start_gap(Gap::Refused, GAP);
    assert_eq!((connection.cell("statement"), count(&server, "statement")), (text("done"), 1));
}

#[test]
fn past_the_limit_the_statement_is_said_to_be_running() {
    let server = serve(|_| Answer::hang_up().then_gap(Gap::Refused, Duration::from_secs(3600)));
    let error = connect(&server, json!({"max_outage_seconds": 1})).run("statement", Fetch::Nothing).unwrap_err();
    assert!(error.is_connection_lost() && error.to_string().contains("may still be running"), "{error}");
}
