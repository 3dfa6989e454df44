use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;
use std::time::Duration;

use rabbet_net::ErrorKind;
use rabbet_net::http::{Probe, Resend, Token, Tokens, Trust};
use rabbet_test_support::http_server::{Gap, LOUD_GAPS, closed_port};

use super::*;

const SECOND: Duration = Duration::from_secs(1);
const FOREVER: Duration = Duration::from_secs(3600);

/// Only the time is left to carry a request through a gap.
fn without_counted_tries() -> Options {
    Options { network_retries: 0, busy_retries: 0, ..options() }
}

fn statement(server: &HttpServer) -> Request<'static> {
    Request::post(format!("{}/run", server.url), Resend::IfRefused).body("text/plain", "insert")
}

#[test]
fn a_request_outlasts_each_kind_of_gap_once_its_host_has_answered() {
    let folder = tempfile::tempdir().unwrap();
    let (server, authority) = HttpServer::start_tls(folder.path(), |_| Answer::new(200, ""));
    let limits = Options { connect_timeout: SECOND, trust: Trust::Bundle(authority), ..without_counted_tries() };
    let client = Client::new(limits);
    send(&client, Request::get(&server.url).following_work()).unwrap();
    for gap in LOUD_GAPS.into_iter().chain([Gap::Silence]) {
        server.start_gap(gap, SECOND / 2);
        assert_eq!(send(&client, Request::get(&server.url)).unwrap().status, 200, "{gap:?}");
    }
}

#[test]
fn a_statement_that_never_left_is_sent_after_the_gap() {
    let folder = tempfile::tempdir().unwrap();
    let (server, authority) = HttpServer::start_tls(folder.path(), |_| Answer::new(200, ""));
    let client = Client::new(Options { trust: Trust::Bundle(authority), ..without_counted_tries() });
    send(&client, Request::get(&server.url)).unwrap();
    for gap in [Gap::Refused, Gap::Reset, Gap::Garbage] {
        server.start_gap(gap, SECOND / 2);
        assert_eq!(send(&client, statement(&server)).unwrap().status, 200, "{gap:?}");
    }
    assert_eq!(server.received("/run").len(), 3);
}

#[test]
fn a_statement_that_may_have_run_is_not_sent_again_on_a_new_or_a_pooled_connection() {
    let lost = "upstream connect error or disconnect/reset before headers. reset reason: connection termination";
    let server = HttpServer::start(move |request| match (request.path.as_str(), request.repeat) {
        ("/run", 0 | 1) => Answer::hang_up(),
        ("/run", 2) => Answer::never(),
        ("/run", 3) => Answer::new(200, "half of it").cut_short(),
        ("/run", 4) => Answer::busy(502),
        ("/run", _) => Answer::new(503, lost),
        _ => Answer::new(200, ""),
    });
    let client = Client::new(options());
    for sent in 1..=6 {
        let request = if sent == 3 { statement(&server).read_timeout(SECOND) } else { statement(&server) };
        match send(&client, request) {
            Ok(response) => assert!(sent > 4 && response.status > 500),
            Err(error) => assert_eq!(error.kind, ErrorKind::Lost),
        }
        assert_eq!(server.received("/run").len(), sent);
        send(&client, Request::get(&server.url)).unwrap();
    }
}

#[test]
fn a_silent_poll_is_sent_again() {
    let server = HttpServer::start(|request| if request.repeat < 2 { Answer::never() } else { Answer::new(200, "") });
    let poll = Request::get(&server.url).read_timeout(SECOND / 4).following_work();
    assert_eq!(send(&Client::new(without_counted_tries()), poll).unwrap().status, 200);
}

#[test]
fn each_answer_starts_the_budget_anew_and_a_gap_beyond_it_is_waited_for_once() {
    let server = HttpServer::start(|_| Answer::new(200, "").then_gap(Gap::Refused, SECOND));
    let client = Client::new(Options { max_outage: SECOND * 3 / 2, ..without_counted_tries() });
    (0..4).for_each(|_| assert_eq!(send(&client, Request::get(&server.url)).unwrap().status, 200));

    let server = HttpServer::start(|_| Answer::new(200, ""));
    send(&client, Request::get(&server.url)).unwrap();
    server.start_gap(Gap::Refused, FOREVER);
    assert!(send(&client, Request::get(&server.url)).err().unwrap().message.contains("cannot be reached"));
    let sooner = Interrupt::default().within(SECOND);
    assert_eq!(client.send(&Request::get(&server.url), &sooner).err().unwrap().kind, ErrorKind::Connect);
}

#[test]
fn a_host_that_never_answered_fails_after_its_tries_and_no_message_has_the_address() {
    let url = format!("http://127.0.0.1:{}/path?signature=hunter2", closed_port());
    let error = send(&Client::new(without_counted_tries()), Request::get(url)).err().unwrap();
    assert!(error.kind == ErrorKind::Connect && !format!("{error:?}").contains("hunter2"), "{error}");
}

#[test]
fn a_cancel_ends_a_wait_on_a_silent_server() {
    let (server, interrupt) = (HttpServer::start(|_| Answer::never()), Interrupt::default());
    let client = Client::new(Options { read_timeout: None, ..options() });
    thread::scope(|scope| {
        let waiting = scope.spawn(|| client.send(&statement(&server), &interrupt));
        server.wait_for("/run");
        interrupt.raise();
        assert_eq!(waiting.join().unwrap().err().unwrap().kind, ErrorKind::Cancelled);
    });
}

#[test]
fn a_watched_request_waits_while_it_runs_or_the_network_is_away_and_no_longer() {
    let client = Client::new(Options { read_timeout: Some(SECOND / 10), ..options() });
    let server = HttpServer::start(|_| {
        thread::sleep(SECOND);
        Answer::new(200, "")
    });
    for found in [Probe::Running, Probe::Unreachable] {
        assert_eq!(send(&client, statement(&server).watched_by(&move || found)).unwrap().status, 200);
    }
    let silent = HttpServer::start(|_| Answer::never());
    let client = Client::new(Options { max_outage: SECOND / 4, ..client.options().clone() });
    for found in [Probe::NoTrace, Probe::Unreachable, Probe::Settled] {
        assert!(send(&client, statement(&silent).watched_by(&move || found)).is_err());
    }
}

#[test]
fn a_token_that_expires_during_a_gap_is_renewed() {
    for refusal in [401, 403] {
        let server = HttpServer::start(move |request| match (request.repeat, request.header("Authorization")) {
            (0, _) => Answer::hang_up().then_gap(Gap::Refused, SECOND),
            (_, Some("Bearer short-lived-0")) => Answer::new(refusal, "expired"),
            _ => Answer::new(200, ""),
        });
        let issued = AtomicUsize::new(0);
        let tokens = Tokens::fetched_by(move |_| {
            Ok(Token::new(format!("short-lived-{}", issued.fetch_add(1, Ordering::SeqCst)), Some(SECOND)))
        });
        let poll = Request::get(&server.url).following_work();
        assert_eq!(tokens.send(&Client::new(options()), &poll, &Interrupt::default()).unwrap().status, 200);
    }
}
