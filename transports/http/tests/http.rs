//! What the transport lets an adapter's protocol do. Each protocol here is a closure, and each server is on loopback.

use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_contract::{Advance, Event, Exchange, Form, HttpRequest, Next, ResultColumn};
use rabbet_test_support::http_server::{Answer, HttpServer, Received};
use rabbet_transport::{Access, Cell, Fetch, OwnProtocol, Reply, Result, Settings, StateMachine};
use rabbet_transport_http::PROTOCOL;
use serde_json::value::to_raw_value;
use serde_json::{Value, json};

const PASSWORD: &str = "correct-horse-battery";

/// Runs one statement. `advance` answers it, and each answer that follows.
fn run(
    server: &HttpServer,
    mut slots: Value,
    advance: impl Fn(&Exchange, &[u8]) -> Advance + Clone + Send + Sync + 'static,
) -> Result<Reply> {
    slots["host"] = json!(server.url);
    let start = move || -> StateMachine {
        let advance = advance.clone();
        Box::new(move |exchange, body| match exchange.event {
            Event::Open | Event::Close => Ok(Advance::default()),
            _ => Ok(advance(exchange, body)),
        })
    };
    let protocol = OwnProtocol { rules: Default::default(), profile: Default::default(), start: Arc::new(start) };
    let settings = Settings {
        slots: slots.as_object().unwrap(),
        access: Access::Full,
        syntax: &Default::default(),
        odbc: &Default::default(),
        own_protocol: Some(&protocol),
    };
    PROTOCOL.open(settings)?.connect()?.run("select", Fetch::All)
}

/// Sends one request, and gives all that the adapter was shown.
fn send(server: &HttpServer, slots: Value, request: HttpRequest) -> (Result<Reply>, String) {
    let shown = Arc::new(Mutex::new(String::new()));
    let noted = shown.clone();
    let reply = run(server, slots, move |exchange, body| {
        *noted.lock() += &format!("{exchange:?} {}", String::from_utf8_lossy(body));
        match exchange.event {
            Event::Statement { .. } => Next::Send(request.clone()).into(),
            _ => Advance::default(),
        }
    });
    let shown = shown.lock().clone();
    (reply, shown)
}

fn refusal((reply, _): (Result<Reply>, String)) -> String {
    reply.err().unwrap().to_string()
}

fn signed_in() -> Value {
    json!({"user": "ann", "password": PASSWORD, "http_headers": {"X-Api-Key": "a-key-of-the-gateway"}})
}

fn quiet_server() -> HttpServer {
    HttpServer::start(|_| Answer::new(200, "fine"))
}

fn rows(form: Form, rows: Value) -> Advance {
    let columns = Some(vec![ResultColumn { form, ..ResultColumn::default() }]);
    Advance { columns, rows: Some(to_raw_value(&rows).unwrap()), ..Advance::default() }
}

#[test]
fn no_spelling_of_an_address_reaches_another_origin() {
    let (own, other) = (quiet_server(), quiet_server());
    let (home, away) = (format!("127.0.0.1:{}", own.port), format!("127.0.0.1:{}", other.port));
    for url in [
        format!("http://{away}/"),
        format!("//{away}/"),
        format!(r"/\{away}/"),
        format!("\t http://{away}/"),
        format!("http://{home}@{away}/"),
        format!("http://{away}#@{home}/"),
        format!("http://name:word@{home}/"),
        format!("https://{home}/"),
        format!("ftp://{home}/"),
    ] {
        let error = refusal(send(&own, signed_in(), HttpRequest::get(&url)));
        assert!(error.contains("allowed_hosts") || error.contains("not valid"), "{url}: {error}");
    }
    assert!(own.received("/").is_empty() && other.received("/").is_empty());
}

#[test]
fn a_request_to_cancel_stays_at_the_origin_too() {
    let (own, other) = (quiet_server(), quiet_server());
    let cancel = Some(HttpRequest::delete(&other.url));
    let failing = move |_: &Exchange, _: &[u8]| Advance { cancel: cancel.clone(), ..rows(Form::Text, json!([[]])) };
    assert!(run(&own, signed_in(), failing).err().unwrap().message.contains("not lists of 1 cells"));
    assert!(other.received("/").is_empty());
}

#[test]
fn a_redirect_leaves_the_origin_only_if_allowed_and_then_bare() {
    let other = quiet_server();
    let away = format!("{}/away", other.url);
    let own = HttpServer::start(move |request: &Received| match &*request.path {
        "/round" => Answer::new(307, "").header("Location", "/round"),
        _ => Answer::new(307, "").header("Set-Cookie", "session=private").header("Location", &away),
    });
    assert!(refusal(send(&own, signed_in(), HttpRequest::get("/"))).contains("allowed_hosts"));
    assert!(refusal(send(&own, signed_in(), HttpRequest::get("/round"))).contains("more than 5 times"));
    assert!(other.received("/").is_empty());

    let mut allowing = signed_in();
    allowing["allowed_hosts"] = json!([other.url]);
    send(&own, allowing, HttpRequest::get("/")).0.unwrap();
    let request = &other.received("/away")[0];
    assert_eq!(["Authorization", "X-Api-Key", "Cookie"].map(|name| request.header(name)), [None; 3]);
}

#[test]
fn it_sets_no_header_that_signs_in_or_picks_a_site() {
    let server = quiet_server();
    let with_header = |name: &str, value: &str| {
        send(&server, signed_in(), HttpRequest { headers: vec![(name.into(), value.into())], ..HttpRequest::get("/") })
    };
    for name in ["Authorization", "HOST", "x_forwarded_host", "Cookie", "Range", "Proxy-Authorization"] {
        assert!(refusal(with_header(name, "other")).contains("may not set the header"), "{name}");
    }
    assert!(with_header("X-Note", "a\r\nHost: other").0.is_err());
    assert!(server.received("/").is_empty());
    with_header("x-api-key", "the adapter's").0.unwrap();
    assert_eq!(server.received("/")[0].header("X-Api-Key"), Some("a-key-of-the-gateway"));
}

#[test]
fn no_answer_shows_it_a_credential() {
    let server = HttpServer::start(|request: &Received| {
        let sent = request.header("Authorization").unwrap();
        match &*request.path {
            "/body" => Answer::new(200, sent),
            "/packed" => Answer::new(200, sent).gzipped(),
            "/header" => Answer::new(200, "").header("X-Seen", sent),
            "/key" => Answer::new(400, request.header("X-Api-Key").unwrap()),
            "/password" => Answer::new(500, format!("wrong password {PASSWORD}")),
            "/refusal" => Answer::new(401, sent),
            _ => Answer::new(200, "fine").header("Set-Cookie", "session=private").header("Authorization", "private"),
        }
    });
    for path in ["/body", "/packed", "/header", "/key", "/password", "/refusal"] {
        let (reply, shown) = send(&server, signed_in(), HttpRequest::post(path, ""));
        assert!(reply.is_err() && !shown.contains("Answer"), "{path}: {shown}");
    }
    let (reply, shown) = send(&server, signed_in(), HttpRequest::get("/"));
    assert!(
        reply.is_ok() && shown.contains("fine") && !shown.contains("private") && !shown.contains(PASSWORD),
        "{shown}"
    );
}

#[test]
fn a_client_trades_its_secret_for_a_token() {
    let issuer =
        HttpServer::start(|_| Answer::json(json!({"access_token": "granted-to-a-client", "expires_in": 3600})));
    let server = quiet_server();
    let slots = json!({"token_url": issuer.url, "client_id": "id", "client_secret": "secret", "scope": "sql"});
    assert!(refusal(send(&server, slots.clone(), HttpRequest::get(&issuer.url))).contains("allowed_hosts"));
    send(&server, slots, HttpRequest::get("/")).0.unwrap();
    assert_eq!(issuer.received("/")[0].form("scope").as_deref(), Some("sql"));
    assert_eq!(server.received("/")[0].header("Authorization"), Some("Bearer granted-to-a-client"));
}

#[test]
fn both_ends_show_their_certificates() {
    let folder = tempfile::tempdir().unwrap();
    let (server, authority) = HttpServer::start_mutual_tls(folder.path(), |_| Answer::new(200, ""));
    let [certificate, key] = ["server.crt", "server.key"].map(|name| folder.path().join(name));
    let mut slots = json!({"client_certificate": certificate, "client_private_key": key, "retries": 0});
    assert!(refusal(send(&server, slots.clone(), HttpRequest::get("/"))).contains("certificate"));
    assert!(send(&server, json!({"cert": authority, "retries": 0}), HttpRequest::post("/", "")).0.is_err());
    assert!(server.received("/").is_empty());
    slots["cert"] = json!(authority);
    send(&server, slots, HttpRequest::get("/")).0.unwrap();
}

#[test]
fn an_endless_exchange_ends_whether_it_spins_waits_or_pours() {
    let server = quiet_server();
    let endless = |slots, after_milliseconds, page: Value| {
        let next = Next::Send(HttpRequest { after_milliseconds, ..HttpRequest::get("/") });
        let cancel = Some(HttpRequest::delete("/cancel"));
        let advance = Advance { next, cancel, ..rows(Form::Text, page) };
        run(&server, slots, move |_, _| advance.clone()).err().unwrap().to_string()
    };
    assert!(endless(json!({}), 0, json!([])).contains("the exchange does not end"));
    assert!(endless(json!({"statement_timeout_seconds": 1}), u32::MAX, json!([])).contains("within 1 seconds"));
    assert!(endless(json!({"max_result_mib": 1}), 0, json!([["x".repeat(100_000)]])).contains("more than 1 MiB"));
    assert_eq!(server.received("/cancel").len(), 3);
}

#[test]
fn a_cell_keeps_its_digits_and_its_offset() {
    let server = quiet_server();
    let cell = |form: Form, json: Value| {
        run(&server, json!({}), move |_, _| rows(form.clone(), json!([[json]]))).unwrap().rows.remove(0).remove(0)
    };
    assert_eq!(cell(Form::Integer, json!(9_007_199_254_740_993_i64)), Cell::Int(9_007_199_254_740_993));
    assert_eq!(cell(Form::Decimal, json!("1.10")), Cell::Decimal("1.10".into()));
    assert_eq!(cell(Form::Float, json!("-Infinity")), Cell::Float(f64::NEG_INFINITY));
    assert_eq!(cell(Form::Date, json!("soon")), Cell::Text("soon".into()));
    let in_paris = Cell::Timestamp("2024-07-01T12:00:00.123456789".parse().unwrap(), Some(jiff::tz::offset(2)));
    assert_eq!(cell(Form::Timestamp, json!("2024-07-01 12:00:00.123456789012 Europe/Paris")), in_paris);
    assert_eq!(
        cell(Form::List(Form::Base64.into()), json!(["AP8=", null])),
        Cell::List(vec![Cell::Bytes(vec![0, 255]), Cell::Null])
    );
}
