//! Trino's client protocol. A statement is posted, and each answer names the next page, until one names none.

mod session;
mod types;

use rabbet_sdk::serde_json::value::RawValue;
use rabbet_sdk::serde_json::{self, Map, json};
use rabbet_sdk::{Advance, Event, Exchange, Failure, Fault, HttpRequest, Next, Outcome};
use serde::{Deserialize, Serialize};

use self::session::Session;

const EXCERPT_CHARACTERS: usize = 300;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Page {
    id: String,
    next_uri: Option<String>,
    columns: Option<Vec<types::Column>>,
    data: Option<Box<RawValue>>,
    update_type: Option<String>,
    update_count: Option<u64>,
    error: Option<QueryError>,
    #[serde(default)]
    warnings: Vec<Warning>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct QueryError {
    message: Option<String>,
    error_name: String,
    error_location: Option<Place>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    line_number: usize,
    column_number: usize,
}

#[derive(Deserialize)]
struct Warning {
    message: String,
}

/// What earlier pages have said, which a later one need not repeat.
#[derive(Default, Deserialize, Serialize)]
struct Seen {
    update_type: Option<String>,
    update_count: Option<u64>,
}

pub fn advance(exchange: &Exchange, body: &[u8]) -> Result<Advance, Fault> {
    let mut session = Session::of(exchange)?;
    let advance = match &exchange.event {
        Event::Statement { sql } => {
            Next::Send(HttpRequest { headers: session.headers(), ..HttpRequest::post("/v1/statement", sql) }).into()
        }
        Event::Call { call } => session.configure(call).map(|()| Advance::default())?,
        Event::Answer { status: 200, headers } => {
            session.learn(headers);
            let page = serde_json::from_slice(body).map_err(|_| not_trino(200, body))?;
            read(page, Seen::deserialize(&exchange.state).unwrap_or_default(), &session)
        }
        Event::Answer { status, .. } => return Err(not_trino(*status, body)),
        _ => Advance::default(),
    };
    Ok(Advance { session: Some(json!(session)), ..advance })
}

fn read(page: Page, earlier: Seen, session: &Session) -> Advance {
    let seen = Seen {
        update_type: page.update_type.or(earlier.update_type),
        update_count: page.update_count.or(earlier.update_count),
    };
    let with_identity = |request| HttpRequest { headers: session.identity(), ..request };
    let mut advance = Advance {
        state: json!(seen),
        columns: page.columns.map(|columns| columns.into_iter().map(Into::into).collect()),
        rows: page.data,
        cancel: page.next_uri.as_ref().map(|url| with_identity(HttpRequest::delete(url))),
        ..Advance::default()
    };
    advance.next = match (page.error, page.next_uri) {
        (Some(QueryError { message, error_name, error_location }), _) => Next::Failed(Failure {
            fault: Fault::new(format!("{} ({error_name}, query {})", message.unwrap_or_default(), page.id)),
            code: Some(error_name),
            place: error_location.map(|place| (place.line_number, place.column_number)),
        }),
        (None, Some(url)) => Next::Send(with_identity(HttpRequest::get(url))),
        (None, None) => {
            advance.warnings = page.warnings.into_iter().map(|warning| warning.message).collect();
            let verb = seen.update_type.unwrap_or_else(|| "SUCCESS".into());
            Next::Done(Outcome {
                status: Some(seen.update_count.map_or(verb.clone(), |rows| format!("{verb} {rows}"))),
                rows_affected: seen.update_count,
                statistics: Map::from_iter([("query_id".into(), page.id.into())]),
                in_transaction: false,
            })
        }
    };
    advance
}

fn not_trino(status: u16, body: &[u8]) -> Fault {
    let excerpt: String = String::from_utf8_lossy(body).trim().chars().take(EXCERPT_CHARACTERS).collect();
    Fault::new(format!("the server answered HTTP {status}, and not with a page of results: {excerpt}"))
        .hint("check `host`, `port`, `http_scheme` and `user` in the profile, and any gateway in between")
}
