//! `MERGE`, with the options that dbt-databricks gives it. A null in a key matches a null.

use rabbet_sdk::serde_json::{Map, Value};
use rabbet_sdk::sql::{all_of, commas};
use rabbet_sdk::upsert::{SOURCE, TARGET, assignments, key_columns};
use rabbet_sdk::{Batch, Column, Fault, Strategy};

use crate::sql::column;

const ACTION: &str = "not_matched_by_source_action";

#[derive(Clone, Copy)]
struct Options<'a>(&'a Map<String, Value>);

impl<'a> Options<'a> {
    fn text(self, name: &str) -> Result<Option<&'a str>, Fault> {
        match self.0.get(name) {
            None | Some(Value::Null) => Ok(None),
            Some(Value::String(text)) => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
            Some(other) => Err(Fault::new(format!("`{name}` must be SQL in a string, not {other}"))),
        }
    }

    fn is_on(self, name: &str) -> bool {
        self.0.get(name).is_some_and(|it| it == true || it.as_str().is_some_and(|it| it.eq_ignore_ascii_case("true")))
    }

    fn lists(self, name: &str) -> bool {
        self.0.get(name).is_some_and(|it| it.is_string() || it.as_array().is_some_and(|items| !items.is_empty()))
    }

    /// `when <case> and (<the config's condition>) then <action>`.
    fn clause(self, case: &str, condition: &str, action: &str) -> Result<String, Fault> {
        let condition = self.text(condition)?.map(|text| format!(" and {}", all_of([text])));
        Ok(format!("\nwhen {case}{} then {action}", condition.unwrap_or_default()))
    }
}

/// Whether the merge changes rows that the batch lacks, and so does something with an empty one.
pub fn reaches_unmatched_rows(config: &Map<String, Value>) -> bool {
    !matches!(Options(config).text(ACTION), Ok(None))
}

pub fn statement(batch: &Batch) -> Result<String, Fault> {
    let options = Options(&batch.config);
    let (source, target) =
        (options.text("source_alias")?.unwrap_or(SOURCE), options.text("target_alias")?.unwrap_or(TARGET));
    let evolves = options.is_on("merge_with_schema_evolution");
    // A star takes in new columns when the schema evolves, and lets the table compute its generated ones.
    let takes_all = evolves || matches!(options.text("on_schema_change")?, None | Some("ignore"));

    let mut clauses = String::new();
    if !options.is_on("skip_matched_step") && !batch.updated.is_empty() {
        let is_limited = options.lists("merge_update_columns") || options.lists("merge_exclude_columns");
        let updated: Vec<_> = batch.updated.iter().map(|name| column(name)).collect();
        let set = if takes_all && !is_limited { "*".into() } else { assignments(&updated, source) };
        clauses += &options.clause("matched", "matched_condition", &format!("update set {set}"))?;
    }
    if !options.is_on("skip_not_matched_step") {
        let values = commas(batch.columns.iter().map(|column| format!("{source}.{column}")));
        let row = if takes_all { "*".into() } else { format!("({}) values ({values})", commas(&batch.columns)) };
        clauses += &options.clause("not matched", "not_matched_condition", &format!("insert {row}"))?;
    }
    if let Some(action) = options.text(ACTION)? {
        let verb = action.to_lowercase();
        if verb != "delete" && !verb.starts_with("update") {
            return Err(Fault::new(format!("`{ACTION}` cannot be `{action}`")).hint("use `delete` or `update set …`"));
        }
        clauses += &options.clause("not matched by source", "not_matched_by_source_condition", action)?;
    }
    if clauses.is_empty() {
        return Err(
            Fault::new("the merge has no step left").hint("unset `skip_matched_step` or `skip_not_matched_step`")
        );
    }

    let on = all_of(key_matches(batch, source, target)?.iter().chain(&batch.predicates));
    let evolution = if evolves { " with schema evolution" } else { "" };
    Ok(format!(
        "merge{evolution} into {} as {target}\nusing {} as {source}\non {on}{clauses}",
        batch.target, batch.staged
    ))
}

fn key_matches(batch: &Batch, source: &str, target: &str) -> Result<Vec<String>, Fault> {
    // `auto` promises one row a key, so it compares the values as the table would store them.
    let as_stored = |key: &Column| format!("cast({source}.{key} as {}) <=> {target}.{key}", key.data_type);
    let as_given = |key: String| format!("{source}.{key} <=> {target}.{key}");
    Ok(match batch.key.parts() {
        [] => vec!["false".into()],
        _ if batch.strategy == Strategy::Auto => key_columns(batch)?.iter().map(as_stored).collect(),
        parts => parts.iter().map(|part| as_given(column(part))).collect(),
    })
}
