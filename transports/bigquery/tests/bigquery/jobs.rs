use std::thread;

use rabbet_test_support::{Queries, text};
use rabbet_transport::{Cell, ErrorKind, Fetch};

use super::*;

fn unfinished() -> Answer {
    Answer::json(json!({"jobComplete": false}))
}

#[test]
fn a_job_has_the_profiles_limits_and_a_models_own_until_the_reset() {
    let server = serve(|_| page(&[7], 1, None));
    let profile = json!({
        "maximum_bytes_billed": 5_000_000_000_u64, "priority": "batch", "location": "EU", "quota_project": "payer",
        "job_execution_timeout_seconds": 30,
    });
    let mut connection = connect_with(&server.url, profile).unwrap();
    connection.call(&rabbet_contract::ServiceCall::new("configure").with("timeout_seconds", 1.5)).unwrap();
    connection.exec("select 7");
    connection.reset().unwrap();
    connection.exec("select 7");
    let [first, second] = [0, 1].map(|place| starts(&server)[place].json());
    let query =
        json!({"query": "select 7", "useLegacySql": false, "priority": "BATCH", "maximumBytesBilled": "5000000000"});
    assert_eq!(first["configuration"], json!({"query": query, "jobTimeoutMs": "1500"}));
    assert_eq!([&second["configuration"]["jobTimeoutMs"], &second["jobReference"]["location"]], ["30000", "EU"]);
    assert_eq!(starts(&server)[0].header("x-goog-user-project"), Some("payer"));
}

#[test]
fn a_long_job_is_polled_in_its_location_and_read_page_by_page() {
    let server = serve(|request| match (request.repeat, request.query("pageToken").as_deref()) {
        (0, _) => unfinished(),
        (1, _) => Answer::busy(503),
        (2, _) => Answer::hang_up(),
        (_, None) => page(&[1, 2], 3, Some("a+b")),
        (4, _) => refusal(403, "rateLimitExceeded", "slow down"),
        (_, Some("a+b")) => page(&[], 3, Some("c")),
        _ => page(&[3], 3, None).gzipped(),
    });
    let mut connection = connect(&server);
    let reply = connection.run("select slow()", Fetch::All).unwrap();
    assert_eq!((reply.rows.concat(), reply.status.as_str()), ([1, 2, 3].map(Cell::Int).to_vec(), "SELECT 3"));
    assert_eq!(starts(&server).len(), 1);
    assert!(server.received("/queries/").iter().all(|poll| poll.query("location").unwrap() == "asia-east1"));
    assert_eq!(connection.statistics()["job_id"], id_of(&starts(&server)[0]));
}

#[test]
fn a_poll_is_repeated_for_its_reason_whatever_its_status() {
    let server = serve(|it| if it.repeat == 0 { refusal(400, "backendError", "") } else { page(&[7], 1, None) });
    assert_eq!(connect(&server).cell("select 7"), Cell::Int(7));
    assert_eq!((starts(&server).len(), server.received("/cancel").len()), (1, 0));
}

#[test]
fn an_empty_result_has_its_columns_and_a_short_one_is_an_error() {
    let reply = connect(&serve(|_| page(&[], 0, None))).run("select", Fetch::All).unwrap();
    assert_eq!((reply.columns[0].type_name.as_deref(), reply.rows.len()), (Some("INT64"), 0));
    let error = connect(&serve(|_| page(&[1], 2, None))).run("select", Fetch::All).unwrap_err();
    assert!(error.message.contains("only 1 arrived"));
}

#[test]
fn after_a_lost_answer_the_same_job_is_found_and_none_is_added() {
    let server = HttpServer::start(|request| match (request.path.as_str(), request.repeat) {
        (JOBS, 0) => Answer::busy(429),
        (JOBS, 1) => Answer::hang_up(),
        (JOBS, _) => refusal(
            409,
            "duplicate",
            &format!("Already Exists: Job shop:asia-east1.{}", id_of(request).as_str().unwrap()),
        ),
        (path, _) if path.starts_with(JOBS) && request.query("location").unwrap() == "asia-east1" => {
            job(&path.rsplit('/').next().into(), "INSERT", json!({"state": "RUNNING"}))
        }
        _ => Answer::json(json!({"jobComplete": true, "numDmlAffectedRows": "4"})),
    });
    assert_eq!(connect(&server).run("insert", Fetch::Nothing).unwrap().status, "INSERT 4");
    let ids: Vec<_> = starts(&server).iter().map(id_of).collect();
    assert_eq!(ids, vec![ids[0].clone(); 3]);
}

#[test]
fn a_failed_job_runs_again_only_if_it_can_have_changed_nothing() {
    let cases = [
        ("MERGE", "rateLimitExceeded", 2),
        ("SELECT", "backendError", 2),
        ("MERGE", "backendError", 1),
        ("SCRIPT", "rateLimitExceeded", 1),
        ("SELECT", "invalidQuery", 1),
    ];
    for (statement, reason, runs) in cases {
        let failed = json!({"state": "DONE", "errorResult": {"reason": reason, "message": "its own words"}});
        let server = serve(move |request| match request.path.contains("/queries/") {
            true => refusal(400, reason, "see the job"),
            false => job(&"j1".into(), statement, failed.clone()),
        });
        let error = connect(&server).run("sql", Fetch::Nothing).unwrap_err();
        assert_eq!((error.message.as_str(), starts(&server).len()), ("its own words", runs), "{statement} {reason}");
    }
}

#[test]
fn a_cancel_stops_the_job() {
    let server = serve(|_| unfinished());
    let mut connection = connect(&server);
    let handle = connection.cancel_handle();
    thread::scope(|scope| {
        let running = scope.spawn(|| connection.run("select slow()", Fetch::All));
        server.wait_for("/queries/");
        handle.cancel().unwrap();
        assert_eq!(running.join().unwrap().unwrap_err().kind, ErrorKind::Cancelled);
    });
    let cancel = &server.received("/cancel")[0];
    assert!(cancel.path.contains(id_of(&starts(&server)[0]).as_str().unwrap()));
    assert_eq!(cancel.query("location").unwrap(), "asia-east1");
}

#[test]
fn values_arrive_exact() {
    let fields = json!([
        {"name": "a", "type": "TIMESTAMP"},
        {"name": "b", "type": "BIGNUMERIC"},
        {"name": "c", "type": "BYTES"},
        {"name": "d", "type": "RECORD", "mode": "REPEATED", "fields": [{"name": "e", "type": "STRING"}]},
    ]);
    let cells = json!([{"v": "253402300799999999"}, {"v": "0.10"}, {"v": "AP8="}, {"v": [{"v": {"f": [{"v": "x"}]}}]}]);
    let result = json!({"jobComplete": true, "schema": {"fields": fields}, "rows": [{"f": cells}]});
    let reply = connect(&serve(move |_| Answer::json(result.clone()))).run("select", Fetch::All).unwrap();
    let last = Cell::Timestamp("9999-12-31T23:59:59.999999".parse().unwrap(), Some(jiff::tz::Offset::UTC));
    let nested = Cell::List(vec![Cell::Struct(vec![("e".into(), text("x"))])]);
    assert_eq!(reply.rows, [[last, Cell::Decimal("0.10".into()), Cell::Bytes(vec![0, 255]), nested]]);
    assert_eq!(reply.columns[3].type_name.as_deref(), Some("ARRAY<STRUCT<`e` STRING>>"));
}

#[test]
fn an_upload_is_a_load_job_and_the_token_stays_with_bigquery() {
    let storage = HttpServer::start(|_| job(&"load".into(), "", json!({"state": "RUNNING"})));
    let url = format!("{}/upload-session", storage.url);
    let server = HttpServer::start(move |request| match request.path.as_str() {
        JOBS => job(&id_of(request), "INSERT", json!({"state": "RUNNING"})),
        path if path.starts_with("/upload") => Answer::new(200, "").header("Location", &url),
        path if path.ends_with("/jobs/load") => job(&"load".into(), "", json!({"state": "DONE"})),
        _ => Answer::json(json!({"jobComplete": true, "numDmlAffectedRows": "10001"})),
    });
    connect(&server).upload(rabbet_test_support::parquet_file(), "example.com:shop.data.staged").unwrap().unwrap();
    let table = &server.received("/upload")[0].json()["configuration"]["load"]["destinationTable"];
    assert_eq!(*table, json!({"tableId": "staged", "datasetId": "data", "projectId": "example.com:shop"}));
    let upload = &storage.received("/")[0];
    assert!(upload.body.starts_with(b"PAR1") && upload.header("Authorization").is_none());
}
