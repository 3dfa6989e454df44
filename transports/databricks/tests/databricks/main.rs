//! The Statement Execution API, on a scripted server.

mod gaps;
mod python;
mod sign_in;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use jiff::civil::date;
use jiff::tz::Offset;
use rabbet_test_support::http_server::{Answer, HttpServer, Received, closed_port};
use rabbet_test_support::{Queries, open, text};
use rabbet_transport::{Cell, Connection, Error, ErrorKind, Fetch};
use rabbet_transport_databricks::PROTOCOL;
use serde_json::{Value, json};

const SUBMIT: &str = "/api/2.0/sql/statements";
const POLL: &str = "/api/2.0/sql/statements/s1";
const CANCEL: &str = "/api/2.0/sql/statements/s1/cancel";
const HISTORY: &str = "/api/2.0/sql/history/queries";
const CHUNK: &str = "/api/2.0/sql/statements/s1/result/chunks/1";

/// Opens and closes sessions, and leaves the rest to the script.
fn workspace(script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> HttpServer {
    HttpServer::start(move |request| match request.path.contains("/sessions") {
        true => Answer::json(json!({"session_id": format!("session-{}", request.repeat)})),
        false => script(request),
    })
}

fn try_connect(host: &str, fields: Value) -> Result<Box<dyn Connection>, Error> {
    let mut slots = json!({"host": host, "http_path": "/sql/1.0/warehouses/w1", "token": "dapi-secret"});
    slots.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    open(&PROTOCOL, slots).connect()
}

fn connect(server: &HttpServer) -> Box<dyn Connection> {
    try_connect(&server.url, json!({})).unwrap()
}

fn in_state(state: &str) -> Answer {
    Answer::json(json!({"statement_id": "s1", "status": {"state": state}}))
}

/// A statement that succeeded, with columns of these types.
fn succeeded(types: &[&str], total: usize, result: Value) -> Value {
    let columns: Vec<_> = types.iter().map(|name| json!({"name": "c", "type_text": name})).collect();
    let manifest = json!({"schema": {"columns": columns}, "total_row_count": total});
    json!({"statement_id": "s1", "status": {"state": "SUCCEEDED"}, "manifest": manifest, "result": result})
}

fn seven() -> Answer {
    Answer::json(succeeded(&["INT"], 1, json!({"data_array": [["7"]]})))
}

fn submissions(server: &HttpServer) -> Vec<Received> {
    server.received(SUBMIT).into_iter().filter(|request| request.path == SUBMIT).collect()
}

fn streamed(connection: &mut dyn Connection) -> Result<Vec<String>, Error> {
    let mut rows = Vec::new();
    let mut take = |row: &rabbet_transport::TextRow| {
        rows.push(row.cells().flatten().collect());
        true
    };
    connection.stream("select", &mut take).map(|()| rows)
}

#[test]
fn statements_share_a_session_until_a_reset_and_each_session_is_closed() {
    let server = workspace(|_| seven());
    let fields = json!({
        "http_path": "/sql/1.0/warehouses/w1?o=42", "database": "main", "schema": "shop", "session_properties": {"ansi_mode": false},
        "query_tags": r#"{"team": "finance"}"#, "connection_parameters": {"http_headers": {"X-Own": "yes"}},
    });
    let mut connection = try_connect(&server.url, fields).unwrap();
    connection.exec("set x = 1");
    connection.exec("select");
    connection.reset().unwrap();
    connection.exec("select");
    drop(connection);

    let (sessions, sent) = (server.received("/sessions"), submissions(&server));
    let opening =
        json!({"warehouse_id": "w1", "session_confs": {"ansi_mode": "false"}, "catalog": "main", "schema": "shop"});
    assert_eq!(sessions[0].json(), opening);
    assert_eq!(sessions.iter().map(|it| &*it.method).collect::<Vec<_>>(), ["POST", "DELETE", "POST", "DELETE"]);
    assert_eq!(
        sent.iter().map(|it| it.json()["session_id"].clone()).collect::<Vec<_>>(),
        ["session-0", "session-0", "session-1"]
    );
    assert_eq!(sent[0].json()["query_tags"], json!([{"key": "team", "value": "finance"}]));
    let headers = ["Authorization", "X-Databricks-Org-Id", "X-Own"].map(|name| sent[0].header(name));
    assert_eq!(headers, [Some("Bearer dapi-secret"), Some("42"), Some("yes")]);
}

#[test]
fn cells_take_their_types() {
    let types =
        ["BIGINT", "DECIMAL(12,9)", "DOUBLE", "BOOLEAN", "TIMESTAMP", "TIMESTAMP_NTZ", "ARRAY<INT>", "STRING", "DATE"];
    let row = json!([
        "9007199254740993",
        "-1.50E-7",
        "-Infinity",
        "true",
        "2024-02-29T01:02:03.400Z",
        "2024-02-29T01:02:03.400",
        "[1]",
        "007",
        null
    ]);
    let server = workspace(move |_| Answer::json(succeeded(&types, 1, json!({"data_array": [row]}))));
    let time = date(2024, 2, 29).at(1, 2, 3, 400_000_000);
    let expected = [
        Cell::Int(9_007_199_254_740_993),
        Cell::Decimal("-0.000000150".into()),
        Cell::Float(f64::NEG_INFINITY),
        Cell::Bool(true),
        Cell::Timestamp(time, Some(Offset::UTC)),
        Cell::Timestamp(time, None),
        Cell::Json("[1]".into()),
        text("007"),
        Cell::Null,
    ];
    assert_eq!(connect(&server).row("select"), expected);
}

#[test]
fn an_empty_result_keeps_its_columns_and_a_write_gives_its_count() {
    let server = workspace(|request| match request.repeat {
        0 => Answer::json(succeeded(&["DECIMAL(3,1)"], 0, json!({}))),
        1 => in_state("SUCCEEDED"),
        _ => {
            let mut counts = succeeded(&["BIGINT"], 1, json!({"data_array": [["12"]]}));
            counts["manifest"]["schema"]["columns"][0]["name"] = "num_affected_rows".into();
            Answer::json(counts)
        }
    });
    let mut connection = connect(&server);
    let empty = connection.run("select", Fetch::All).unwrap();
    assert_eq!((empty.rows.len(), empty.columns[0].type_name.as_deref()), (0, Some("decimal")));
    assert_eq!(connection.run("create", Fetch::All).unwrap().columns, []);
    assert_eq!(connection.run("merge", Fetch::Nothing).unwrap().rows_affected, Some(12));
}

#[test]
fn a_long_statement_is_polled_through_failures_and_sent_once() {
    let server = workspace(|request| match (request.path.as_str(), request.repeat) {
        (SUBMIT, _) => in_state("PENDING"),
        (POLL, 0) => in_state("RUNNING"),
        (POLL, 1) => Answer::busy(502),
        (POLL, 2) => Answer::hang_up(),
        _ => seven(),
    });
    assert_eq!(connect(&server).cell("select"), Cell::Int(7));
    assert_eq!(submissions(&server).len(), 1);
}

#[test]
fn a_statement_is_sent_again_only_if_it_was_turned_away() {
    let server = workspace(|request| match request.repeat {
        _ if request.path == HISTORY => Answer::new(403, "not for this token"),
        0 => Answer::busy(429),
        1 => Answer::busy(503),
        2 => seven(),
        3 => Answer::busy(504),
        _ => Answer::hang_up(),
    });
    let mut connection = connect(&server);
    assert_eq!(connection.cell("insert"), Cell::Int(7));
    for sent in [4, 5] {
        let error = connection.run("insert", Fetch::Nothing).unwrap_err();
        assert!(error.is_connection_lost() && error.to_string().contains("may have run"), "{error}");
        assert_eq!(submissions(&server).len(), sent);
    }
}

#[test]
fn a_failed_statement_is_an_error_in_the_warehouses_words() {
    let status =
        json!({"state": "FAILED", "sql_state": "42P01", "error": {"error_code": "BAD_REQUEST", "message": "no table"}});
    let server = workspace(move |_| Answer::json(json!({"statement_id": "s1", "status": status})));
    let error = connect(&server).run("select", Fetch::All).unwrap_err();
    assert_eq!((error.kind, &*error.message, error.code.as_deref()), (ErrorKind::Statement, "no table", Some("42P01")));
}

#[test]
fn chunks_are_followed_as_far_as_they_are_wanted() {
    let server = workspace(|request| match (request.path.as_str(), request.repeat) {
        (CHUNK, 0) => Answer::json(json!({"data_array": [["2"], ["3"]]})).cut_short(),
        (CHUNK, _) => Answer::json(json!({"data_array": [["2"], ["3"]]})),
        _ => Answer::json(succeeded(&["INT"], 3, json!({"data_array": [["1"]], "next_chunk_internal_link": CHUNK}))),
    });
    let mut connection = connect(&server);
    assert_eq!(connection.run("select", Fetch::First(1)).unwrap().rows, [[Cell::Int(1)]]);
    assert!(server.received(CHUNK).is_empty());
    assert_eq!(connection.run("select", Fetch::All).unwrap().rows, [1, 2, 3].map(|number| [Cell::Int(number)]));
}

#[test]
fn a_result_that_is_not_whole_is_an_error() {
    let server = workspace(|request| {
        let mut answer = succeeded(&["INT"], 1 + request.repeat, json!({"data_array": [["1"]]}));
        answer["manifest"]["truncated"] = (request.repeat == 0).into();
        Answer::json(answer)
    });
    let mut connection = connect(&server);
    assert!(connection.run("select", Fetch::All).unwrap_err().message.contains("cut the result short"));
    assert!(streamed(&mut *connection).unwrap_err().message.contains("1 rows of a result that has 2"));
}

#[test]
fn an_expired_link_is_renewed_and_storage_never_sees_the_token() {
    let storage = HttpServer::start(|request| match request.path.as_str() {
        "/expired" => Answer::new(403, "expired"),
        path => Answer::json(json!([[path]])),
    });
    let origin = storage.url.clone();
    let server = workspace(move |request| {
        let link = |index: u8, path: &str, next: Option<&str>| {
            let link = json!({"chunk_index": index, "external_link": format!("{origin}{path}"), "next_chunk_internal_link": next, "http_headers": {"X-Key": "k"}});
            json!({"external_links": [link]})
        };
        Answer::json(match (request.path.as_str(), request.repeat) {
            (CHUNK, 0) => link(1, "/expired", None),
            (CHUNK, _) => link(1, "/second", None),
            _ => succeeded(&["STRING"], 2, link(0, "/first", Some(CHUNK))),
        })
    });
    assert_eq!(streamed(&mut *connect(&server)).unwrap(), ["/first", "/second"]);
    assert_eq!(submissions(&server)[0].json()["disposition"], "EXTERNAL_LINKS");
    assert!(
        storage.received("/").iter().all(|it| it.header("Authorization").is_none() && it.header("X-Key").is_some())
    );
}

#[test]
fn a_machines_token_is_renewed_when_it_expires_and_when_it_is_refused() {
    let server = workspace(|request| match (request.path.as_str(), request.header("Authorization")) {
        ("/oidc/v1/token", _) => {
            let life = if request.repeat == 0 { 0 } else { 3600 };
            Answer::json(json!({"access_token": format!("minted-{}", request.repeat), "expires_in": life}))
        }
        (_, Some("Bearer minted-2")) => seven(),
        _ => Answer::new(401, "revoked"),
    });
    let fields = json!({"token": null, "auth_type": "oauth", "client_id": "id", "client_secret": "secret"});
    let mut connection = try_connect(&server.url, fields).unwrap();
    assert_eq!([connection.cell("select"), connection.cell("select")], [Cell::Int(7), Cell::Int(7)]);

    let grants = server.received("/oidc");
    assert_eq!((grants.len(), grants[0].header("Authorization")), (3, Some("Basic aWQ6c2VjcmV0")));
    assert_eq!(grants[0].text(), "grant_type=client_credentials&scope=all-apis");
    assert_eq!(submissions(&server)[0].header("Authorization"), Some("Bearer minted-1"));
}

/// Cancels a running statement, which then comes to this state.
fn cancelled_into(last_state: &'static str) -> Result<(), Error> {
    let is_cancelled = Arc::new(AtomicBool::new(false));
    let server = workspace(move |request| match request.path.as_str() {
        CANCEL => Answer::json(json!({"again": is_cancelled.swap(true, Ordering::SeqCst)})),
        POLL if is_cancelled.load(Ordering::SeqCst) => in_state(last_state),
        SUBMIT if request.repeat > 0 => seven(),
        _ => in_state("RUNNING"),
    });
    let mut connection = connect(&server);
    let handle = connection.cancel_handle();
    let outcome = std::thread::scope(|scope| {
        let running = scope.spawn(|| connection.run("merge", Fetch::Nothing));
        server.wait_for(POLL);
        handle.cancel().unwrap();
        running.join().unwrap()
    });
    assert_eq!((server.received(CANCEL).len(), connection.cell("select")), (1, Cell::Int(7)));
    outcome.map(drop)
}

#[test]
fn a_cancel_reaches_the_warehouse_and_one_that_came_too_late_is_no_failure() {
    assert_eq!(cancelled_into("CANCELED").unwrap_err().kind, ErrorKind::Cancelled);
    cancelled_into("SUCCEEDED").unwrap();
}

#[test]
fn a_refused_sign_in_says_what_to_fix_and_shows_no_secret() {
    let server =
        HttpServer::start(|_| Answer::new(403, r#"{"error_code": 403, "message": "Invalid token dapi-secret"}"#));
    let down = format!("http://127.0.0.1:{}", closed_port());
    for (host, fields, advice) in [
        (&*server.url, json!({}), "check the token"),
        (&server.url, json!({"token": null, "client_id": "id", "client_secret": "dapi-secret"}), "check `client_id`"),
        (&down, json!({"connect_retries": 0}), "cannot be reached"),
        (&server.url, json!({"token": null, "auth_type": "oauth", "oauth_redirect_url": "x"}), "`oauth_redirect_url`"),
        (&server.url, json!({"token": null, "auth_type": "pat"}), "`auth_type: pat` is not supported"),
        (&server.url, json!({"token": null, "auth_type": "file-oidc"}), "`oidc_token_filepath`"),
        (&server.url, json!({"token": null, "azure_client_id": "id", "azure_client_secret": "dapi-secret"}), "Entra"),
        (&server.url, json!({"http_path": "sql/protocolv1/o/1/0101-cluster"}), "check the token"),
        (&server.url, json!({"http_path": "sql/0101-cluster"}), "no SQL warehouse and no cluster"),
        (&server.url.replace("http", "ftp"), json!({}), "HTTPS"),
        (&server.url, json!({"staging_volume": "a.b.c`"}), "catalog.schema.volume"),
    ] {
        let error = try_connect(host, fields).err().unwrap().to_string();
        assert!(error.contains(advice) && !error.contains("dapi-secret"), "{error}");
    }
}

#[test]
fn the_workspace_must_show_a_trusted_certificate() {
    let folder = tempfile::tempdir().unwrap();
    let (server, authority) = HttpServer::start_tls(folder.path(), |_| Answer::json(json!({"session_id": "x"})));
    let host = format!("localhost:{}", server.port);
    assert!(try_connect(&host, json!({})).err().unwrap().message.contains("no secure connection"));
    try_connect(&host, json!({"connection_parameters": {"_tls_trusted_ca_file": authority}})).unwrap();
}

#[test]
fn a_file_goes_to_the_staging_volume_until_it_is_dropped() {
    let server = workspace(|_| Answer::new(204, ""));
    let upload = |slots| try_connect(&server.url, slots).unwrap().upload(rabbet_test_support::parquet_file(), "");
    assert!(upload(json!({})).unwrap().is_none());

    let uploaded = upload(json!({"staging_volume": "main.raw.files"})).unwrap().unwrap();
    let path = format!("/api/2.0/fs/files{}", uploaded.path);
    assert!(uploaded.path.starts_with("/Volumes/main/raw/files/"));
    let methods = || server.received(&path).iter().map(|it| it.method.clone()).collect::<Vec<_>>();
    assert_eq!(methods(), ["PUT"]);
    drop(uploaded);
    assert_eq!(methods(), ["PUT", "DELETE"]);
}

#[test]
fn a_large_arrow_result_comes_by_link_with_microseconds_on_the_sessions_clock() {
    let times = arrow_array::TimestampMicrosecondArray::from(vec![1_704_164_400_123_456]).with_timezone("Asia/Tokyo");
    let batch = arrow_array::RecordBatch::try_from_iter([("c", Arc::new(times) as _)]).unwrap();
    let mut writer = arrow_ipc::writer::StreamWriter::try_new(Vec::new(), &batch.schema()).unwrap();
    writer.write(&batch).unwrap();
    let stream = writer.into_inner().unwrap();
    let storage = HttpServer::start(move |request| Answer::new(200, &stream[..stream.len() / (request.repeat + 1)]));
    let link = json!({"external_links": [{"external_link": storage.url}]});
    let server = workspace(move |request| {
        let mut answer = succeeded(&["TIMESTAMP"], 1, link.clone());
        answer["manifest"]["format"] = request.json()["format"].clone();
        Answer::json(answer)
    });
    let mut connection = connect(&server);
    let local = date(2024, 1, 2).at(12, 0, 0, 123_456_000);
    assert_eq!(connection.cell("select"), Cell::Timestamp(local, Some(Offset::constant(9))));
    connection.run("select", Fetch::All).unwrap_err();
}
