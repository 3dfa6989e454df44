use std::thread;

use rabbet_test_support::{Queries, text};
use rabbet_transport::{Cell, ErrorKind, Fetch, TransactionState};

use super::*;

#[test]
fn a_long_statement_is_sent_once_and_polled_through_faults() {
    let server = serve(|request| match (request.path.as_str(), request.repeat) {
        (QUERY, _) | (_, 0) => in_progress(),
        (_, 1) => Answer::busy(503),
        (_, 2) => Answer::hang_up(),
        (_, 3) => number(7).cut_short(),
        _ => number(7),
    });
    assert_eq!(connect(&server).cell("select slow()"), Cell::Int(7));
    assert_eq!((server.received(QUERY).len(), server.received("/result").len()), (1, 5));
}

#[test]
fn a_statement_is_repeated_only_under_the_id_by_which_snowflake_runs_it_once() {
    let server = serve(|request| match request.repeat {
        0 => Answer::busy(429),
        1 => Answer::busy(503),
        2 => Answer::hang_up(),
        _ => number(7),
    });
    let mut connection = connect(&server);
    connection.exec("insert into t values (1)");
    connection.exec("insert into t values (1)");
    let sent = server.received(QUERY);
    assert!(
        sent[..4]
            .iter()
            .all(|again| (again.query("requestId"), &again.body) == (sent[0].query("requestId"), &sent[0].body))
    );
    assert_eq!(sent[3].query("retryCount").unwrap(), "3");
    assert_ne!(sent[4].query("requestId"), sent[0].query("requestId"));
}

#[test]
fn a_statement_survives_each_status_that_snowflakes_own_client_survives() {
    for status in [307, 308, 400, 403, 405, 408, 501] {
        let server = serve(move |request| if request.repeat == 0 { Answer::busy(status) } else { number(7) });
        assert_eq!(connect(&server).cell("select 7"), Cell::Int(7), "{status}");
    }
}

#[test]
fn a_service_that_stays_busy_fails_the_statement() {
    let server = serve(|_| Answer::busy(503));
    let error =
        connect_with(server.port, json!({"max_outage_seconds": 0})).unwrap().run("select 1", Fetch::All).unwrap_err();
    assert!(error.message.contains("HTTP 503"), "{error}");
    assert_eq!(server.received(QUERY).len(), 11);
}

#[test]
fn a_cancel_aborts_the_running_request() {
    let server = serve(|request| match request.path.as_str() {
        "/queries/v1/abort-request" => success(Value::Null),
        QUERY if request.repeat > 0 => number(7),
        _ => in_progress(),
    });
    let mut connection = connect(&server);
    let handle = connection.cancel_handle();
    thread::scope(|scope| {
        let running = scope.spawn(|| connection.run("select slow()", Fetch::All));
        server.wait_for("/result");
        handle.cancel().unwrap();
        assert_eq!(running.join().unwrap().unwrap_err().kind, ErrorKind::Cancelled);
    });
    assert_eq!(
        server.received("abort")[0].json()["requestId"].as_str(),
        server.received(QUERY)[0].query("requestId").as_deref()
    );
    assert_eq!(connection.cell("select 7"), Cell::Int(7));
}

fn chunked(storage: &HttpServer, total: u32) -> HttpServer {
    let chunks = ["a", "b"].map(|name| json!({"url": format!("{}/{name}?signature=hunter2", storage.url)}));
    let rowtype = json!([{"name": "WORD", "type": "text"}]);
    let data = json!({"rowtype": rowtype, "rowset": [["one"]], "total": total, "chunks": chunks, "chunkHeaders": {"x-key": "k"}});
    serve(move |_| success(data.clone()))
}

#[test]
fn chunks_are_fetched_in_order_without_the_sessions_token() {
    let storage = HttpServer::start(|request| match (request.path.as_str(), request.repeat) {
        ("/a", 0) => Answer::busy(503),
        ("/a", _) => Answer::new(200, r#"["two"], [null]"#).gzipped(),
        _ => Answer::new(200, r#"["four"]"#),
    });
    let mut connection = connect(&chunked(&storage, 4));
    assert_eq!(connection.run("select", Fetch::First(1)).unwrap().rows.len(), 1);
    assert!(storage.received("/").is_empty());
    let rows = connection.run("select", Fetch::All).unwrap().rows;
    assert_eq!(rows.concat(), [text("one"), text("two"), Cell::Null, text("four")]);
    assert!(
        storage.received("/").iter().all(|it| (it.header("Authorization"), it.header("x-key")) == (None, Some("k")))
    );

    let mut streamed = Vec::new();
    let mut take = |row: &rabbet_transport::TextRow| {
        streamed.extend(row.cells().map(|cell| cell.unwrap_or("-").to_owned()));
        true
    };
    connection.stream("select", &mut take).unwrap();
    assert_eq!(streamed, ["one", "two", "-", "four"]);
}

#[test]
fn a_result_that_lacks_rows_is_an_error() {
    let short = HttpServer::start(|_| Answer::new(200, r#"["more"]"#));
    assert!(connect(&chunked(&short, 4)).run("select", Fetch::All).unwrap_err().message.contains("only 3 arrived"));
    let expired = HttpServer::start(|_| Answer::new(403, "signature=hunter2"));
    let error = connect(&chunked(&expired, 4)).run("select", Fetch::All).unwrap_err().to_string();
    assert!(error.contains("403") && !error.contains("hunter2"), "{error}");
}

#[test]
fn an_empty_result_has_its_columns() {
    let server = serve(|_| success(json!({"rowtype": [{"name": "ID", "type": "fixed"}], "rowset": null, "total": 0})));
    let reply = connect(&server).run("select", Fetch::All).unwrap();
    assert_eq!((reply.columns[0].name.as_str(), reply.rows.len(), reply.status.as_str()), ("ID", 0, "SUCCESS 0"));
}

#[test]
fn values_arrive_exact() {
    let at = |time: &str, hours: Option<i8>| Cell::Timestamp(time.parse().unwrap(), hours.map(jiff::tz::offset));
    let cases = [
        ("fixed", "99999999999999999999999999999999999999", Cell::Int(10_i128.pow(38) - 1)),
        ("fixed", "-1.10", Cell::Decimal("-1.10".into())),
        ("real", "-inf", Cell::Float(f64::NEG_INFINITY)),
        ("boolean", "1", Cell::Bool(true)),
        ("binary", "00FF", Cell::Bytes(vec![0, 255])),
        ("date", "-1", Cell::Date(jiff::civil::date(1969, 12, 31))),
        ("time", "3661.5", Cell::Time(jiff::civil::time(1, 1, 1, 500_000_000), None)),
        ("timestamp_ntz", "-0.250000000", at("1969-12-31T23:59:59.75", None)),
        ("timestamp_ntz", "253402300799.000000000", at("9999-12-31T23:59:59", None)),
        ("timestamp_tz", "1709251200.000000001 1140", at("2024-02-29T19:00:00.000000001", Some(-5))),
    ];
    let rowtype: Vec<_> = cases.iter().map(|(kind, ..)| json!({"name": "C", "type": kind})).collect();
    let data = json!({"rowtype": rowtype, "rowset": [cases.iter().map(|case| case.1).collect::<Vec<_>>()]});
    assert_eq!(connect(&serve(move |_| success(data.clone()))).row("select"), cases.map(|case| case.2));
}

#[test]
fn a_failure_keeps_the_warehouses_words_but_not_its_rows() {
    let server = serve(|_| failure("100090", "Duplicate row detected\nRow Values: [1, \"private\"]"));
    let error = connect(&server).run("merge", Fetch::All).unwrap_err();
    assert_eq!(
        (error.kind, error.message.as_str()),
        (ErrorKind::Statement, "100090: Duplicate row detected\nRow Values: [redacted]")
    );
}

/// What a reset sends after these statements, and whether the next one has a new session.
fn undoing(sent: &[&str]) -> (Vec<String>, bool) {
    let server = HttpServer::start(|request| match request.path.as_str() {
        LOGIN => success(json!({"token": "session", "sessionInfo": {"roleName": "First", "warehouseName": "SMALL"}})),
        _ => success(json!({"rowtype": [], "rowset": [], "finalRoleName": "OTHER", "finalWarehouseName": "SMALL"})),
    });
    let mut connection = connect_with(server.port, json!({"query_tag": "it's nightly"})).unwrap();
    sent.iter().for_each(|sql| connection.exec(sql));
    connection.reset().unwrap();
    let undone = statements(&server).split_off(sent.len());
    connection.exec("select 1");
    (undone, server.received(LOGIN).len() > 1)
}

#[test]
fn a_reset_takes_back_what_it_can_name_and_keeps_the_sign_in() {
    let sent = [
        "use role other",
        "alter session set query_tag = 'a = b', week_start = 1",
        "set (low, high) = (1, 2)",
        "create or replace temporary view shop.sales.batch as select 1",
        "drop view if exists SHOP.sales.batch cascade",
    ];
    let (undone, is_new) = undoing(&sent);
    let [role, tag, rest @ ..] = &undone[..] else { panic!("{undone:?}") };
    assert_eq!((role.as_str(), is_new), (r#"use role "First""#, false));
    assert!(tag.starts_with("alter session set QUERY_TAG = 'it") && tag.ends_with("'s nightly'"), "{tag}");
    assert_eq!(rest, ["alter session unset WEEK_START", "unset HIGH", "unset LOW"]);
    assert_eq!(undoing(&["merge into t using s on true when matched then delete"]), (vec![], false));
}

#[test]
fn what_cannot_be_taken_back_ends_the_session() {
    for sql in ["call p()", "execute immediate 'use role r'", "create temp table t (a int)", "use secondary roles all"]
    {
        assert_eq!(undoing(&[sql]), (vec![], true), "{sql}");
    }
}

#[test]
fn a_reset_rolls_back_and_after_a_script_gives_the_next_statement_a_new_session() {
    let server = serve(|_| number(1));
    let mut connection = connect(&server);
    connection.exec("begin select 1; end");
    assert_eq!(connection.transaction(), TransactionState::Idle);
    connection.exec("/* note */\nBEGIN /* note */");
    assert_eq!(connection.transaction(), TransactionState::Open);
    connection.reset().unwrap();
    connection.exec("select 1");
    assert_eq!(statements(&server)[2..], ["rollback", "select 1"]);
    assert_eq!(server.received(QUERY)[3].header("Authorization").unwrap(), r#"Snowflake Token="session-1""#);
}

#[test]
fn a_local_time_is_on_the_clock_that_the_sign_in_or_a_later_statement_names() {
    let zone = |name: &str| json!([{"name": "AUTOCOMMIT", "value": true}, {"name": "TIMEZONE", "value": name}]);
    let server = HttpServer::start(move |request| {
        let parameters = [Value::Null, zone("Asia/Tokyo"), zone("Mars/Olympus")];
        let rowtype = json!([{"name": "T", "type": "timestamp_ltz"}]);
        success(match request.path.as_str() {
            QUERY => {
                json!({"rowtype": rowtype, "rowset": [["1704164400.0"]], "parameters": parameters[request.repeat]})
            }
            _ => json!({"token": "session", "parameters": zone("America/Los_Angeles")}),
        })
    });
    let mut connection = connect(&server);
    for (day, hour, offset) in [(1, 19, -8), (2, 12, 9)] {
        let local = jiff::civil::date(2024, 1, day).at(hour, 0, 0, 0);
        assert_eq!(connection.cell("select"), Cell::Timestamp(local, Some(jiff::tz::offset(offset))));
    }
    assert!(connection.run("select", Fetch::All).unwrap_err().message.contains("Mars/Olympus"));
}
