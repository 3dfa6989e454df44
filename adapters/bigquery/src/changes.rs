//! Change tokens: a table's `lastModifiedTime`, which `__TABLES__` calls `last_modified_time`.
//!
//! It is read from the table's resource, because only that shows the rows that change without moving it.

use rabbet_sdk::changes::unreadable;
use rabbet_sdk::serde_json::{Value, from_str, json};
use rabbet_sdk::{Answer, Finding, Inquiry, ServiceCall, Token};
use serde::Deserialize;

use crate::metadata::names;
use crate::table::Table;

pub fn tokens(inquiry: &Inquiry) -> Finding {
    let tokens = match inquiry.answers.first() {
        None => return Finding::Call { call: ServiceCall::new("resources").with("of", names(&inquiry.relations)) },
        Some(Answer { error: Some(error), .. }) => vec![unreadable(error); inquiry.relations.len()],
        Some(Answer { rows, .. }) => {
            let resources = rows.iter().map(|row| row.iter().flatten().next().map_or("", String::as_str));
            let named = resources.zip(&inquiry.relations);
            named
                .map(|(json, it)| token(&it.name, json).unwrap_or_else(|error| unreadable(&error.to_string())))
                .collect()
        }
    };
    Finding::Tokens { tokens }
}

fn token(name: &str, resource: &str) -> rabbet_sdk::serde_json::Result<Token> {
    token_of(name, &from_str(resource)?)
}

pub fn token_of(name: &str, resource: &Value) -> rabbet_sdk::serde_json::Result<Token> {
    let Some(table) = Option::<Table>::deserialize(resource)? else { return Ok(Token::Absent) };
    let modified = table.last_modified_time.as_ref().and_then(|time| time.parse::<i64>().ok());
    Ok(match (table.kind.as_deref(), modified) {
        _ if name.contains('*') => Token::unknown("it is a wildcard table"),
        (Some("VIEW"), _) => {
            Token::View { definition: table.view.map(|view| view.query).unwrap_or_default().to_string() }
        }
        _ if table.streaming_buffer.is_some() => Token::unknown("rows are being streamed into it"),
        _ if table.max_staleness.is_some() => Token::unknown("it applies captured changes in the background"),
        _ if table.biglake_configuration.is_some() => Token::unknown("its rows lie in cloud storage"),
        _ if table.time_partitioning.is_some_and(|it| it.expiration_ms.is_some()) => {
            Token::unknown("its partitions expire")
        }
        (Some("TABLE" | "SNAPSHOT"), Some(milliseconds)) => {
            // The whole schema, with whatever keys BigQuery gives it.
            let facts = json!([table.creation_time, table.last_modified_time, table.num_rows, resource["schema"]]);
            Token::Rows { value: facts.to_string(), modified_at: Some(milliseconds / 1000) }
        }
        _ => Token::unknown("it is no native table"),
    })
}
