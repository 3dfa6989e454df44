//! An Iceberg table's rows are those of its current snapshot, and a new table has a new location.

use rabbet_sdk::changes::{cell, unreadable};
use rabbet_sdk::sql::{joined, quoted};
use rabbet_sdk::{Answer, Finding, Inquiry, Relation, Token};

/// Asks for each definition as a table's, and then for each table's snapshot and plan, or each view's definition.
pub fn tokens(inquiry: &Inquiry) -> Finding {
    let Some((definitions, rest)) = inquiry.answers.split_at_checked(inquiry.relations.len()) else {
        return Finding::Ask {
            queries: inquiry.relations.iter().map(|it| format!("show create table {it}")).collect(),
        };
    };
    let asked: Vec<_> = inquiry.relations.iter().zip(definitions).map(|(it, answer)| questions(it, answer)).collect();
    if rest.len() < asked.iter().map(Vec::len).sum() {
        return Finding::Ask { queries: asked.concat() };
    }
    let mut rest = rest;
    let tokens = definitions.iter().zip(&asked).map(|(definition, asked)| {
        token(definition, rest.split_off(..asked.len()).unwrap_or_default()).unwrap_or_else(|doubt| doubt)
    });
    Finding::Tokens { tokens: tokens.collect() }
}

fn questions(relation: &Relation, definition: &Answer) -> Vec<String> {
    match &definition.error {
        Some(error) if error.contains("is a view") => vec![format!("show create view {relation}")],
        // Only Iceberg's tables have this property.
        None if text(definition).is_ok_and(|sql| sql.contains("\n   format_version = ")) => {
            vec![format!("select snapshot_id from {} where name = 'main'", beside(relation, "refs")), explain(relation)]
        }
        _ => Vec::new(),
    }
}

fn token(definition: &Answer, answers: &[Answer]) -> Result<Token, Token> {
    Ok(match (&definition.error, answers) {
        (_, [view]) => Token::View { definition: text(view)? },
        (_, [_, plan]) if !is_plain_scan(&text(plan)?) => Token::unknown("a row filter or a column mask applies to it"),
        (_, [snapshot, _]) => {
            Token::Rows { value: format!("{}\n{}", text(snapshot)?, text(definition)?), modified_at: None }
        }
        (Some(error), _) if error.contains("does not exist") => Token::Absent,
        (Some(error), _) if error.contains("is a materialized view") => Token::unknown("it is a materialized view"),
        (Some(error), _) => unreadable(error),
        (None, _) => Token::unknown("it is no Iceberg table"),
    })
}

/// One of the tables in which Iceberg describes a table.
pub fn beside(relation: &Relation, name: &str) -> String {
    let place = [&relation.database, &relation.schema].into_iter().flatten().map(|part| quoted(part));
    joined(place.chain([quoted(&format!("{}${name}", relation.name))]), ".")
}

/// Access control lives outside the catalog, and shows only in a plan.
pub fn explain(relation: &Relation) -> String {
    format!("explain (type distributed) select * from {relation}")
}

/// A filter on a partition's column leaves no step of its own, but a constraint on the scan.
fn is_plain_scan(plan: &str) -> bool {
    let mut steps = plan.lines().filter_map(|line| {
        let (name, _) = line.trim_start_matches(|c: char| !c.is_alphanumeric()).split_once('[')?;
        name.chars().all(char::is_alphabetic).then_some(name)
    });
    let is_narrowed = plan.contains("constraint on") || plan.contains(" :: ") || plan.contains("LIMIT");
    plan.contains("TableScan[")
        && !is_narrowed
        && steps.all(|step| ["Output", "RemoteSource", "TableScan"].contains(&step))
}

/// The first cell of each row.
pub fn text(answer: &Answer) -> Result<String, Token> {
    answer
        .error
        .as_deref()
        .map_or_else(|| Ok(joined(answer.rows.iter().map(|row| cell(row, 0)), "\n")), |error| Err(unreadable(error)))
}
