//! The Snowflake transport, against scripted servers.

mod gaps;
mod loading;
mod sign_in;
mod statements;

use rabbet_test_support::http_server::{Answer, HttpServer, Received};
use rabbet_test_support::open;
use rabbet_transport::{Connection, Result};
use rabbet_transport_snowflake::PROTOCOL;
use serde_json::{Value, json};

const LOGIN: &str = "/session/v1/login-request";
const QUERY: &str = "/queries/v1/query-request";

fn success(data: Value) -> Answer {
    Answer::json(json!({"success": true, "code": null, "data": data}))
}

fn failure(code: &str, message: &str) -> Answer {
    Answer::json(json!({"success": false, "code": code, "message": message, "data": null}))
}

fn number(value: u32) -> Answer {
    success(json!({"rowtype": [{"name": "N", "type": "fixed"}], "rowset": [[value.to_string()]], "total": 1}))
}

fn in_progress() -> Answer {
    Answer::json(json!({"success": true, "code": "333334", "data": {"getResultUrl": "/queries/q1/result"}}))
}

/// Takes any sign-in, and leaves the rest to the script.
fn serve(script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> HttpServer {
    HttpServer::start(move |request| match request.path.as_str() {
        LOGIN => success(json!({"token": format!("session-{}", request.repeat), "masterToken": "master"})),
        "/session" => success(Value::Null),
        _ => script(request),
    })
}

fn connect_with(port: u16, changes: Value) -> Result<Box<dyn Connection>> {
    let mut slots = json!({
        "account": "my_shop.eu-west-1", "user": "ann", "password": "hunter2-password", "connect_retries": 0,
        "host": "127.0.0.1", "port": port, "protocol": "http",
    });
    slots.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    open(&PROTOCOL, slots).connect()
}

fn connect(server: &HttpServer) -> Box<dyn Connection> {
    connect_with(server.port, json!({})).unwrap()
}

fn statements(server: &HttpServer) -> Vec<String> {
    server.received(QUERY).iter().map(|request| request.json()["sqlText"].as_str().unwrap().to_owned()).collect()
}
