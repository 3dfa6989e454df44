//! Gaps in the network while a statement runs.

use std::thread;
use std::time::Duration;

use rabbet_test_support::Queries;
use rabbet_test_support::http_server::{Gap, for_each_gap};
use rabbet_transport::{Cell, ErrorKind, Fetch};

use super::*;

/// Longer than all the counted tries to reach a host.
const GAP: Duration = Duration::from_secs(3);
const FOREVER: Duration = Duration::from_secs(3600);

#[test]
fn a_statement_outlasts_a_gap_at_its_submit_at_a_poll_and_at_a_chunk_though_its_token_expires() {
    for_each_gap(|gap| {
        let storage = HttpServer::start(move |request| match request.repeat {
            0 => Answer::new(200, r#"["7"], ["8"]"#).cut_short().then_gap(gap, GAP),
            _ => Answer::new(200, r#"["7"], ["8"]"#),
        });
        let result = json!({"rowtype": [{"name": "N", "type": "fixed"}], "total": 2, "chunks": [{"url": storage.url}]});
        let server = serve(move |request| match (request.path.as_str(), request.repeat) {
            (QUERY, 0) | ("/session/token-request", 0) => Answer::hang_up().then_gap(gap, GAP / 3),
            (QUERY, _) => in_progress().then_gap(gap, GAP),
            ("/session/token-request", _) => success(json!({"sessionToken": "renewed"})),
            _ if request.header("Authorization").unwrap().contains("renewed") => success(result.clone()),
            _ => failure("390112", "Your session has expired."),
        });
        let rows = connect(&server).run("select slow()", Fetch::All).unwrap().rows;
        assert_eq!(rows.concat(), [7, 8].map(Cell::Int));
        let [first, again] = server.received(QUERY).try_into().unwrap();
        assert_eq!(first.query("requestId"), again.query("requestId"));
        assert!(server.received("abort").is_empty());
    });
}

#[test]
fn the_sign_in_after_a_reset_outlasts_a_gap() {
    let server = serve(|_| number(7));
    let mut connection = connect(&server);
    connection.exec("call anything()");
    connection.reset().unwrap();
    server.start_gap(Gap::Refused, GAP);
    assert_eq!(connection.cell("select 7"), Cell::Int(7));
}

#[test]
fn past_the_limit_the_statement_is_aborted_or_said_to_be_running() {
    for is_abort_heard in [true, false] {
        let server = serve(move |request| match request.path.as_str() {
            QUERY if is_abort_heard => in_progress(),
            QUERY => in_progress().then_gap(Gap::Refused, FOREVER),
            "/queries/v1/abort-request" => success(Value::Null),
            _ => Answer::hang_up(),
        });
        let mut connection = connect_with(server.port, json!({"max_outage_seconds": 1})).unwrap();
        let error = connection.run("merge", Fetch::Nothing).unwrap_err();
        assert!(error.is_connection_lost(), "{error}");
        assert_eq!(error.to_string().contains("may still be running"), !is_abort_heard, "{error}");
    }
}

#[test]
fn the_profiles_proxy_carries_the_session() {
    let warehouse = serve(|_| number(7));
    let proxy = HttpServer::start(|_| success(json!({"token": "session"})));
    connect_with(warehouse.port, json!({"proxy_host": "127.0.0.1", "proxy_port": proxy.port})).unwrap();
    assert_eq!((proxy.received(&format!("{}{LOGIN}", warehouse.url)).len(), warehouse.received("/").len()), (1, 0));
}

#[test]
fn a_cancel_ends_the_wait_on_a_silent_service() {
    let server = serve(|_| Answer::never());
    let mut connection = connect(&server);
    let handle = connection.cancel_handle();
    thread::scope(|scope| {
        let running = scope.spawn(|| connection.run("merge", Fetch::Nothing));
        server.wait_for(QUERY);
        handle.cancel().unwrap();
        let error = running.join().unwrap().unwrap_err();
        assert!(error.kind == ErrorKind::Cancelled && error.to_string().contains("may still be running"), "{error}");
    });
    assert_eq!(server.received("abort").len(), 1);
}
