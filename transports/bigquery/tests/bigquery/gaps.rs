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
fn a_job_outlasts_a_gap_at_its_submit_at_a_poll_and_at_a_page() {
    for_each_gap(|gap| {
        let server = HttpServer::start(move |request| match (request.path.as_str(), request.repeat) {
            (JOBS, 0) => Answer::hang_up().then_gap(gap, GAP),
            (JOBS, _) => refusal(409, "duplicate", "Already Exists"),
            (path, _) if path.starts_with(JOBS) => job(&path.rsplit('/').next().into(), "SELECT", json!({})),
            (_, 0) => Answer::json(json!({"jobComplete": false})).then_gap(gap, GAP),
            _ if request.query("pageToken").is_none() => page(&[7], 2, Some("more")).then_gap(gap, GAP),
            _ => page(&[8], 2, None),
        });
        let rows = connect(&server).run("select slow()", Fetch::All).unwrap().rows;
        assert_eq!(rows.concat(), [7, 8].map(Cell::Int));
        let [first, again] = starts(&server).try_into().unwrap();
        assert_eq!(id_of(&first), id_of(&again));
        assert!(server.received("/cancel").is_empty());
    });
}

#[test]
fn a_token_that_expires_in_a_gap_is_renewed_though_its_issuer_is_away_too() {
    let issuer = HttpServer::start(|request| {
        let grant = Answer::json(json!({"access_token": format!("minted-{}", request.repeat), "expires_in": 4}));
        if request.repeat == 0 { grant.then_gap(Gap::Refused, 2 * GAP) } else { grant }
    });
    let server = HttpServer::start(|request| match (request.path.as_str(), request.header("Authorization")) {
        (JOBS, _) => started(request).then_gap(Gap::Refused, GAP),
        (_, Some("Bearer minted-0")) => refusal(401, "authError", "expired"),
        _ => page(&[7], 1, None),
    });
    let profile = json!({"refresh_token": "r", "client_id": "i", "client_secret": "s", "token_uri": issuer.url});
    assert_eq!(connect_with(&server.url, profile).unwrap().cell("select slow()"), Cell::Int(7));
}

#[test]
fn a_poll_that_fails_in_bigquerys_words_is_sent_again_while_the_job_runs() {
    let server = serve(|request| match (request.path.contains("/queries/"), request.repeat) {
        (true, 0) => refusal(500, "internalError", "try again"),
        (true, _) => page(&[7], 1, None),
        _ => job(&"j1".into(), "SELECT", json!({"state": "RUNNING"})),
    });
    assert_eq!(connect(&server).cell("select slow()"), Cell::Int(7));
}

#[test]
fn past_the_limit_the_job_is_cancelled_or_said_to_be_running() {
    for is_cancel_heard in [true, false] {
        let server = HttpServer::start(move |request| match request.path.as_str() {
            JOBS if is_cancel_heard => started(request),
            JOBS => started(request).then_gap(Gap::Refused, FOREVER),
            path if path.ends_with("/cancel") => Answer::json(json!({})),
            _ => Answer::hang_up(),
        });
        let mut connection = connect_with(&server.url, json!({"max_outage_seconds": 1})).unwrap();
        let error = connection.run("merge", Fetch::Nothing).unwrap_err();
        assert!(error.is_connection_lost(), "{error}");
        assert_eq!(error.to_string().contains("may still be running"), !is_cancel_heard, "{error}");
    }
}

#[test]
fn a_cancel_ends_the_wait_on_a_silent_service() {
    let server = serve(|_| Answer::never());
    let mut connection = connect(&server);
    let handle = connection.cancel_handle();
    thread::scope(|scope| {
        let running = scope.spawn(|| connection.run("merge", Fetch::Nothing));
        server.wait_for("/queries/");
        handle.cancel().unwrap();
        let error = running.join().unwrap().unwrap_err();
        assert!(error.kind == ErrorKind::Cancelled && error.to_string().contains("may still be running"), "{error}");
    });
    assert_eq!(server.received("/cancel").len(), 1);
}
