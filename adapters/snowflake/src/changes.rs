//! Change tokens: `last_altered`, which DDL moves too, with the mark of the last commit that changed rows.
//!
//! Only native tables have one. Others can change outside Snowflake's sight.

use std::collections::BTreeSet;

use rabbet_sdk::changes::{from_one_query, typed, unreadable};
use rabbet_sdk::rows::or_none;
use rabbet_sdk::sql::{commas, escaped_literal, joined, quoted};
use rabbet_sdk::{Answer, Finding, Inquiry, Relation, Token};
use serde::Deserialize;

use crate::metadata::catalog_of;

#[derive(Deserialize)]
struct TableFacts {
    kind: String,
    /// In seconds. It is only shown, and proves nothing.
    #[serde(deserialize_with = "or_none")]
    last_altered: Option<i64>,
    /// When it was created and last altered, and the role that reads it.
    version: Option<String>,
}

pub fn tokens(inquiry: &Inquiry) -> Finding {
    let mut tokens = match from_one_query(inquiry, catalog, typed(token)) {
        Finding::Tokens { tokens } => tokens,
        asking => return asking,
    };
    let is_native = |token: &Token| matches!(token, Token::Rows { .. });
    let native = inquiry.relations.iter().zip(&tokens).filter(|(_, token)| is_native(token));
    let marks: Vec<_> = native.map(|(relation, _)| last_commit(relation)).collect();
    let Some(Answer { rows, error }) = inquiry.answers.get(1) else {
        let queries = vec![format!("select {}", commas(&marks))];
        return if marks.is_empty() { Finding::Tokens { tokens } } else { Finding::Ask { queries } };
    };
    // One row, with a cell for each native table.
    let mut commits = rows.first().into_iter().flatten().map(Option::as_deref);
    for token in tokens.iter_mut().filter(|token| is_native(token)) {
        match (&mut *token, commits.next().flatten()) {
            (_, None | Some("")) => *token = unreadable(error.as_deref().unwrap_or("it names no last commit")),
            (Token::Rows { value, .. }, Some(commit)) => value.extend(["|", commit]),
            _ => {}
        }
    }
    Finding::Tokens { tokens }
}

pub fn last_commit(relation: &Relation) -> String {
    let parts = [relation.database.as_ref(), relation.schema.as_ref(), Some(&relation.name)];
    let name = joined(parts.into_iter().flatten().map(|part| quoted(part)), ".");
    format!("system$last_change_commit_time({})", escaped_literal(&name))
}

fn token(_: &Relation, facts: TableFacts) -> Token {
    match (facts.kind.as_str(), facts.version) {
        ("base table", Some(value)) => Token::Rows { value, modified_at: facts.last_altered },
        ("base table", None) => unreadable("it names no time of change, or no role"),
        (kind, _) => Token::unknown(format!("it is no native table ({kind})")),
    }
}

/// The role is part of the token, because policies can show each role other rows.
fn catalog(relations: &[Relation]) -> String {
    let schema = |relation: &Relation| escaped_literal(relation.schema.as_deref().unwrap_or_default());
    let in_database = |database: Option<&str>| {
        let asked = || relations.iter().enumerate().filter(|(_, relation)| relation.database.as_deref() == database);
        format!(
            "select asked.place,
  case when is_iceberg = 'YES' then 'iceberg' when is_hybrid = 'YES' then 'hybrid' else lower(table_type) end,
  date_part(epoch_second, last_altered),
  concat_ws('|', date_part(epoch_millisecond, created), date_part(epoch_millisecond, last_altered), current_role())
from {}.tables
join (values {}) as asked (place, schema_name, name) on table_schema = asked.schema_name and table_name = asked.name
where table_schema in ({})",
            catalog_of(database),
            commas(asked().map(|(place, it)| format!("({place}, {}, {})", schema(it), escaped_literal(&it.name)))),
            commas(asked().map(|(_, relation)| schema(relation)).collect::<BTreeSet<_>>())
        )
    };
    let databases: BTreeSet<_> = relations.iter().map(|relation| relation.database.as_deref()).collect();
    joined(databases.into_iter().map(in_database), "\nunion all\n")
}
