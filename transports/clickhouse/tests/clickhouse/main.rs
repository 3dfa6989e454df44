//! ClickHouse's HTTP interface, on a scripted server.

mod gaps;

use std::thread;

use jiff::civil::date;
use jiff::tz::offset;
use rabbet_test_support::http_server::{Answer, HttpServer, Received, closed_port};
use rabbet_test_support::{Queries, open, text};
use rabbet_test_support::{statement_method, stream_into};
use rabbet_transport::{Access, Cell, Connection, ErrorKind, Fetch};
use rabbet_transport_clickhouse::PROTOCOL;
use serde_json::{Value, json};

fn exception(status: u16, code: &str) -> Answer {
    Answer::new(status, format!("Code: {code}. DB::Exception: no\nStack trace:\n0. secret"))
        .header("X-ClickHouse-Exception-Code", code)
}

fn serve(script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> HttpServer {
    HttpServer::start(move |request| match request.text().as_str() {
        sql if sql.starts_with("select version()") => {
            Answer::new(200, "v\tz\tf\nString\tString\tString\n26.9\tUTC\tfixed,named\n")
        }
        _ => script(request),
    })
}

fn connect(server: &HttpServer, mut slots: Value) -> Box<dyn Connection> {
    (slots["host"], slots["port"]) = ("127.0.0.1".into(), server.port.into());
    open(&PROTOCOL, slots).connect().unwrap()
}

fn count(server: &HttpServer, sql: &str) -> usize {
    server.received("/").iter().filter(|request| request.text() == sql).count()
}

#[test]
fn cells_are_read_by_their_types() {
    let types =
        r"Nullable(UInt64)	String	DateTime(\'Asia/Tokyo\')	Array(Tuple(a Nullable(String), b Bool))	Map(String, Int8)";
    let row = r"\N	a\tb\\N	2024-01-02 03:04:05	[('it\'s, ]',true),(NULL,false)]	{'a:b':-1}";
    let server = serve(move |_| Answer::new(200, format!("a\tb\tc\td\te\n{types}\n{row}\n")).gzipped());
    let pair = |a, b| Cell::Struct(vec![("a".into(), a), ("b".into(), Cell::Bool(b))]);
    let expected = [
        Cell::Null,
        text("a\tb\\N"),
        Cell::Timestamp(date(2024, 1, 2).at(3, 4, 5, 0), Some(offset(9))),
        Cell::List(vec![pair(text("it's, ]"), true), pair(Cell::Null, false)]),
        Cell::Map(vec![(text("a:b"), Cell::Int(-1))]),
    ];
    assert_eq!(connect(&server, json!({})).row("select"), expected);
}

#[test]
fn only_a_statement_that_did_not_run_is_sent_again() {
    let server = serve(|request| match (request.text().as_str(), request.repeat) {
        ("busy", 1) => Answer::busy(429),
        ("busy", 2) => exception(500, "373"),
        ("busy", 3) => Answer::busy(503),
        ("failing", _) => exception(503, "252"),
        ("lost", _) => Answer::hang_up(),
        _ => Answer::new(200, ""),
    });
    let mut connection = connect(&server, json!({"retries": 3, "max_outage_seconds": 1}));
    connection.exec("busy");
    assert_eq!(connection.run("failing", Fetch::All).unwrap_err().message, "Code: 252. DB::Exception: no");
    assert_eq!(connection.run("lost", Fetch::All).unwrap_err().kind, ErrorKind::Lost);
    assert_eq!(["busy", "failing", "lost"].map(|sql| count(&server, sql)), [4, 1, 1]);
    assert!(server.received("/").last().unwrap().text().starts_with("kill query"));
}

#[test]
fn a_failure_after_status_200_gives_no_rows() {
    let server = serve(|request| match request.text().as_str() {
        "header" => exception(200, "395"),
        "body" => Answer::new(200, "a\tb\nInt8\tInt8\n1\t2\nCode: 395. DB::Exception: no\n"),
        _ => Answer::new(200, "a\nInt8\n1\n2\n3\n4\n5\n6\n7\n").cut_short(),
    });
    let mut connection = connect(&server, json!({}));
    for sql in ["header", "body"] {
        assert!(connection.run(sql, Fetch::All).unwrap_err().message.contains("Code: 395"), "{sql}");
    }
    assert!(connection.stream("cut", &mut |_| true).is_err());
}

#[test]
fn a_cancel_kills_the_running_query_by_its_id_even_on_a_silent_server() {
    for is_silent in [false, true] {
        let server = serve(move |request| match request.text() == "slow" || is_silent {
            true => Answer::never(),
            false => Answer::new(200, ""),
        });
        let mut connection = connect(&server, json!({}));
        let cancel = connection.cancel_handle();
        let running = thread::spawn(move || connection.run("slow", Fetch::All));
        while count(&server, "slow") == 0 {
            thread::yield_now();
        }
        cancel.cancel().unwrap();
        let error = running.join().unwrap().unwrap_err();
        assert_eq!((error.kind, error.to_string().contains("may still be running")), (ErrorKind::Cancelled, is_silent));
        let id = server.received("/")[1].query("query_id").unwrap();
        assert_eq!(count(&server, &format!("kill query where query_id = '{id}'")), 1);
    }
}

#[test]
fn each_request_has_the_settings_and_a_reset_starts_another_session() {
    let server = serve(|_| Answer::new(200, ""));
    let slots = json!({"base_settings": {"final": 1, "a": 1, "b": 1}, "custom_settings": {"a": "x&y", "b": null}});
    let mut connection = connect(&server, slots);
    connection.exec("1");
    connection.exec("2");
    connection.reset().unwrap();
    connection.exec("3");
    let sent = server.received("/").split_off(1);
    assert_eq!(["final", "a", "b"].map(|name| sent[2].query(name)), [Some("1".into()), Some("x&y".into()), None]);
    assert_eq!(sent[0].query("session_id"), sent[1].query("session_id"));
    assert_ne!(sent[1].query("session_id"), sent[2].query("session_id"));
}

#[test]
fn a_shared_database_waits_for_its_active_replicas() {
    let server = serve(|_| Answer::new(200, ""));
    let slots = json!({"database_engine": "Shared", "base_settings": {"mutations_sync": 2}, "custom_settings": {"alter_sync": 1}});
    connect(&server, slots).exec("1");
    let sent = &server.received("/")[1];
    let names = ["mutations_sync", "lightweight_deletes_sync", "alter_sync", "select_sequential_consistency"];
    assert_eq!(names.map(|name| sent.query(name).unwrap()), ["3", "3", "1", "1"]);
}

#[test]
fn a_setting_that_the_server_has_fixed_is_sent_only_if_the_profile_names_it() {
    let server = serve(|_| Answer::new(200, ""));
    let slots = json!({"base_settings": {"fixed": 1, "free": 1}, "custom_settings": {"named": 1}});
    connect(&server, slots).exec("1");
    let sent = &server.received("/")[1];
    assert_eq!(["fixed", "free", "named"].map(|name| sent.query(name).is_some()), [false, true, true]);
}

#[test]
fn a_load_is_tab_separated_and_gives_the_servers_count() {
    let server = serve(|_| Answer::new(200, "").header("X-ClickHouse-Summary", r#"{"written_rows": "1"}"#));
    let mut connection = connect(&server, json!({}));
    let mut load = stream_into(&mut *connection, &statement_method("insert"));
    (0..2).for_each(|_| load.row(&mut [None, Some("\t")].into_iter()).unwrap());
    assert_eq!(load.finish().unwrap(), Some(1));
    let sent = &server.received("/")[1];
    assert_eq!(sent.query("query").unwrap(), "insert format TabSeparated");
    assert_eq!(sent.text(), "\\N\t\\t\n".repeat(2));
}

#[test]
fn a_failed_sign_in_says_what_to_fix_and_shows_no_secret() {
    let refusing = HttpServer::start(|_| exception(403, "516"));
    let folder = tempfile::tempdir().unwrap();
    let (untrusted, _) = HttpServer::start_tls(folder.path(), |_| Answer::new(200, ""));
    let slots = |port: u16, secure| json!({"port": port, "secure": secure, "password": "hunter2", "retries": 0});
    for (port, secure, advice) in
        [(refusing.port, false, "`password`"), (closed_port(), false, "host"), (untrusted.port, true, "certificate")]
    {
        let error = open(&PROTOCOL, slots(port, secure)).connect().err().unwrap().to_string();
        assert!(error.contains(advice) && !error.contains("hunter2"), "{error}");
    }
    assert!(open(&PROTOCOL, json!({"port": untrusted.port, "secure": true, "verify": false})).connect().is_ok());

    for (slots, named) in
        [(json!({"client_cert": "c.pem"}), "client_cert"), (json!({"driver": "native", "port": 1}), "native")]
    {
        let opened = rabbet_test_support::try_open(&PROTOCOL, &slots, Access::Full);
        assert!(opened.err().unwrap().message.contains(named));
    }
}
