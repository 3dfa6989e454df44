//! The BigQuery transport, against scripted servers.

mod calls;
mod gaps;
mod jobs;
mod python;
mod sign_in;

use rabbet_test_support::http_server::{Answer, HttpServer, Received};
use rabbet_test_support::open;
use rabbet_transport::{Connection, Result};
use rabbet_transport_bigquery::PROTOCOL;
use serde_json::{Value, json};

const JOBS: &str = "/bigquery/v2/projects/shop/jobs";

fn refusal(status: u16, reason: &str, message: &str) -> Answer {
    let error = json!({"error": {"code": status, "message": message, "errors": [{"reason": reason}]}});
    Answer::new(status, error.to_string()).header("Retry-After", "0")
}

fn job(id: &Value, statement: &str, status: Value) -> Answer {
    let statistics = json!({"query": {"statementType": statement}});
    Answer::json(
        json!({"jobReference": {"jobId": id, "location": "asia-east1"}, "statistics": statistics, "status": status}),
    )
}

fn id_of(request: &Received) -> Value {
    request.json()["jobReference"]["jobId"].clone()
}

fn page(numbers: &[u32], total: usize, next: Option<&str>) -> Answer {
    let rows: Vec<_> = numbers.iter().map(|number| json!({"f": [{"v": number.to_string()}]})).collect();
    let schema = json!({"fields": [{"name": "n", "type": "INTEGER"}]});
    Answer::json(
        json!({"jobComplete": true, "schema": schema, "rows": rows, "totalRows": total.to_string(), "pageToken": next}),
    )
}

fn started(request: &Received) -> Answer {
    job(&id_of(request), "SELECT", json!({"state": "RUNNING"}))
}

/// Starts any job, and leaves the rest to the script.
fn serve(script: impl Fn(&Received) -> Answer + Send + Sync + 'static) -> HttpServer {
    HttpServer::start(move |request| if request.path == JOBS { started(request) } else { script(request) })
}

fn connect_with(url: &str, changes: Value) -> Result<Box<dyn Connection>> {
    let mut slots =
        json!({"method": "oauth-secrets", "token": "hunter2-token", "database": "shop", "api_endpoint": url});
    slots.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    open(&PROTOCOL, slots).connect()
}

fn connect(server: &HttpServer) -> Box<dyn Connection> {
    connect_with(&server.url, json!({})).unwrap()
}

fn starts(server: &HttpServer) -> Vec<Received> {
    server.received(JOBS).into_iter().filter(|request| request.path == JOBS).collect()
}
