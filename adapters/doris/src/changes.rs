//! Each write to a partition raises its version, and a new table or partition has a new id.

use rabbet_sdk::changes::{read_rows, unreadable};
use rabbet_sdk::rows::from_row;
use rabbet_sdk::sql::{escaped_literal, joined};
use rabbet_sdk::{Answer, Finding, Inquiry, Relation, Token};
use serde::Deserialize;
use serde::de::IgnoredAny;

const ABSENCE: [&str; 3] = ["Unknown table", "Unknown database", "does not exist"];

/// The row of `show create table`.
#[derive(Deserialize)]
struct Creation {
    _name: IgnoredAny,
    definition: String,
}

#[derive(Deserialize)]
struct Partition {
    id: String,
    version: String,
}

/// Asks for each definition, and then for the partitions of those that are Doris's own tables.
pub fn tokens(inquiry: &Inquiry) -> Finding {
    let Some((definitions, versions)) = inquiry.answers.split_at_checked(inquiry.relations.len()) else {
        return Finding::Ask {
            queries: inquiry.relations.iter().map(|it| format!("show create table {it}")).collect(),
        };
    };
    let tables = inquiry.relations.iter().zip(definitions).filter(|(_, answer)| is_stored_here(answer));
    let queries: Vec<_> = tables.map(|(table, _)| partitions(table)).collect();
    if versions.len() < queries.len() {
        return Finding::Ask { queries };
    }
    let mut versions = versions.iter();
    let token = |answer: &Answer| match (&answer.error, definition(answer)) {
        (Some(error), _) if ABSENCE.iter().any(|text| error.contains(text)) => Token::Absent,
        (Some(error), _) => unreadable(error),
        (None, None) => Token::unknown("its definition is hidden"),
        (None, Some(definition)) if definition.starts_with("CREATE VIEW") => Token::View { definition },
        (None, Some(definition)) => {
            match is_stored_here(answer).then(|| versions.next()).flatten().map(read_rows::<Partition>) {
                Some(Ok(partitions)) => table_token(&definition, &partitions),
                Some(Err(doubt)) => doubt,
                None => Token::unknown("it is an external table"),
            }
        }
    };
    Finding::Tokens { tokens: definitions.iter().map(token).collect() }
}

fn table_token(definition: &str, partitions: &[Partition]) -> Token {
    let versions = joined(partitions.iter().map(|Partition { id, version }| format!("{id}:{version}")), " ");
    Token::Rows { value: format!("{versions}\n{definition}"), modified_at: None }
}

fn definition(answer: &Answer) -> Option<String> {
    from_row(answer.rows.first()?).ok().map(|creation: Creation| creation.definition)
}

fn is_stored_here(answer: &Answer) -> bool {
    definition(answer).is_some_and(|sql| sql.starts_with("CREATE TABLE") && sql.contains("\n) ENGINE=OLAP"))
}

fn partitions(table: &Relation) -> String {
    let (schema, name) = (escaped_literal(table.schema.as_deref().unwrap_or_default()), escaped_literal(&table.name));
    format!(
        "select PartitionId, VisibleVersion from partitions('catalog' = 'internal', 'database' = {schema}, 'table' = {name})
order by PartitionId"
    )
}
