//! Change tokens: a Delta table's version, with its commit's time, since a table that is made anew counts from 0.
//!
//! `last_altered` is promised for a table's definition alone, so it proves nothing of the rows.

use rabbet_sdk::changes::read_rows;
use rabbet_sdk::sql::{backticked, escaped_literal, joined};
use rabbet_sdk::{Answer, Finding, Inquiry, Relation, Token};
use serde::Deserialize;

use crate::metadata::{INFORMATION, in_schema};

/// How many tables one query asks for their history.
const HISTORIES_A_QUERY: usize = 50;

/// One thing that the catalog says of a relation.
#[derive(Deserialize)]
struct Fact {
    catalog: String,
    schema: String,
    table: String,
    kind: FactKind,
    value: Option<String>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum FactKind {
    Format,
    View,
    Policy,
}

#[derive(Deserialize)]
struct Commit {
    place: usize,
    version: u64,
    milliseconds: i64,
}

/// Asks the catalog what each relation is, and then the Delta tables for their last commits.
pub fn tokens(inquiry: &Inquiry) -> Finding {
    let relations = &inquiry.relations;
    let mut answers = inquiry.answers.iter();
    // None for a relation whose history will decide.
    let mut tokens: Vec<Option<Token>> = vec![None; relations.len()];

    let listed: Vec<_> = relations.iter().enumerate().filter_map(|(place, it)| Some((place, named(it)?))).collect();
    if !listed.is_empty() {
        let Some(answer) = answers.next() else { return Finding::Ask { queries: vec![catalog(&listed)] } };
        let facts = read_rows::<Fact>(answer);
        for (place, _) in listed {
            tokens[place] = match &facts {
                Ok(facts) => from_catalog(&relations[place], facts),
                Err(doubt) => Some(doubt.clone()),
            };
        }
    }

    // One table without a history would fail the query for all, so those that the catalog has not vouched for go alone.
    let (vouched, others): (Vec<_>, Vec<_>) =
        (0..relations.len()).filter(|place| tokens[*place].is_none()).partition(|it| named(&relations[*it]).is_some());
    let groups: Vec<&[usize]> = vouched.chunks(HISTORIES_A_QUERY).chain(others.chunks(1)).collect();
    if answers.len() < groups.len() {
        return Finding::Ask { queries: groups.iter().map(|places| histories(relations, places)).collect() };
    }
    for (places, answer) in groups.into_iter().zip(answers) {
        places.iter().for_each(|place| tokens[*place] = from_history(*place, answer));
    }
    let settled = |token: Option<Token>| token.unwrap_or_else(|| Token::unknown("it has no history"));
    Finding::Tokens { tokens: tokens.into_iter().map(settled).collect() }
}

fn parts(relation: &Relation) -> [&str; 3] {
    [relation.database.as_deref().unwrap_or_default(), relation.schema.as_deref().unwrap_or_default(), &relation.name]
}

fn named(relation: &Relation) -> Option<String> {
    let schema = in_schema(relation.database.as_deref(), relation.schema.as_deref()?)?;
    Some(format!("({schema} and table_name = {})", escaped_literal(&relation.name.to_lowercase())))
}

/// Each row is a [`Fact`].
fn catalog(listed: &[(usize, String)]) -> String {
    let among = joined(listed.iter().map(|(_, condition)| condition), " or ");
    let facts = [
        ("tables", "'format', coalesce(data_source_format, table_type)"),
        ("views", "'view', view_definition"),
        ("column_masks", "'policy', 'it has a column mask'"),
        ("row_filters", "'policy', 'it has a row filter'"),
    ];
    let select = |(table, fact)| {
        format!("select table_catalog, table_schema, table_name, {fact} from {INFORMATION}.`{table}` where {among}")
    };
    joined(facts.map(select), "\nunion all\n")
}

fn from_catalog(relation: &Relation, facts: &[Fact]) -> Option<Token> {
    let name = parts(relation).map(str::to_lowercase);
    let fact = |kind| {
        let found = facts.iter().find(|it| it.kind == kind && [&it.catalog, &it.schema, &it.table] == name.each_ref());
        found.map(|it| it.value.as_deref().unwrap_or_default())
    };
    Some(match (fact(FactKind::Format), fact(FactKind::View), fact(FactKind::Policy)) {
        (None, ..) => Token::Absent,
        (_, _, Some(policy)) => Token::unknown(policy),
        // Only its owner is shown a view's SQL.
        (_, Some(""), _) => Token::unknown("its definition is hidden"),
        (_, Some(definition), _) => Token::View { definition: definition.into() },
        (Some("DELTA"), ..) => return None,
        _ => Token::unknown("it is not a Delta table"),
    })
}

fn histories(relations: &[Relation], places: &[usize]) -> String {
    let last_commit = |place: &usize| {
        let table = joined(parts(&relations[*place]).into_iter().filter(|part| !part.is_empty()).map(backticked), ".");
        format!(
            "select {place} as place, version, unix_millis(timestamp) as at from (describe history {table} limit 1)"
        )
    };
    joined(places.iter().map(last_commit), "\nunion all\n")
}

fn from_history(place: usize, answer: &Answer) -> Option<Token> {
    if let Some(error) = &answer.error {
        return Some(Token::unknown(format!("its history cannot be read ({error})")));
    }
    let Commit { version, milliseconds, .. } = match read_rows::<Commit>(answer) {
        Ok(commits) => commits.into_iter().find(|commit| commit.place == place)?,
        Err(doubt) => return Some(doubt),
    };
    Some(Token::Rows { value: format!("{version}@{milliseconds}"), modified_at: Some(milliseconds / 1000) })
}
