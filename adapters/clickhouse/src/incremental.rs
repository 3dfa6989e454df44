//! Applies a batch with no transaction: old rows are deleted, or left for the engine to replace, and new ones inserted.
//!
//! A run that dies in between leaves keys missing, which the next one brings back. So whatever could fail the insert
//! for good is checked before the delete.

use rabbet_sdk::sql::{all_of, commas, escaped_literal, joined};
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Column, Fault, Guard, Plan, Strategy};

use crate::types;

/// Each replica runs a delete's subquery with its own settings, and must not read a part of the batch.
const WHOLE_BATCH: &str = "settings select_sequential_consistency = 1";

pub fn plan(batch: &Batch) -> Result<Plan, Fault> {
    let only_inserts = batch.config.get("inserts_only").is_some_and(|flag| flag == true);
    let is_keyed = batch.is_keyed() && !only_inserts;
    let mut plan = Plan { guards: every_value_fits(batch).into_iter().collect(), ..Plan::default() };
    let old_rows = match &batch.strategy {
        Strategy::Microbatch if !is_keyed => {
            return Err(Fault::new("on ClickHouse `microbatch` replaces rows by key, so it needs a `unique_key`"));
        }
        Strategy::Microbatch => Some(all_of([with_listed_key(batch), within_window(batch)?])),
        Strategy::DeleteInsert => is_keyed.then(|| with_listed_key(batch)),
        Strategy::Auto if is_keyed => {
            let key = upsert::key_columns(batch)?;
            plan.guards.push(upsert::no_repeated_key(batch)?);
            upsert::arbiter(batch, key).is_none().then(|| with_same_key(batch, key))
        }
        Strategy::Append | Strategy::Auto => None,
        other => return Err(Fault::new(format!("ClickHouse has no `{other}` strategy"))),
    };
    // A delete takes no alias.
    let predicates = batch.predicates.iter().map(|predicate| predicate.replace(&format!("{TARGET}."), ""));
    let delete = |rows| format!("delete from {}\nwhere {}", batch.target, all_of([rows].into_iter().chain(predicates)));
    plan.statements.extend(old_rows.map(delete).into_iter().chain([upsert::append(batch)]));
    Ok(plan)
}

fn with_listed_key(batch: &Batch) -> String {
    let key = match &batch.nullable_key[..] {
        [] => commas(batch.key.parts()),
        parts => commas(parts.iter().map(|part| format!("[{}]", part.sql))),
    };
    format!("({key}) in (select {key} from {} {WHOLE_BATCH})", batch.staged)
}

/// Nulls are equal inside arrays.
fn with_same_key(batch: &Batch, key: &[Column]) -> String {
    let held = commas(key.iter().map(|column| format!("[{column}]")));
    let incoming = commas(key.iter().map(|column| format!("[{}]", upsert::stored(column))));
    format!("({held}) in (select {incoming} from {} as {SOURCE} {WHOLE_BATCH})", batch.staged)
}

fn within_window(batch: &Batch) -> Result<String, Fault> {
    let window = upsert::window(batch)?;
    let bound = |time: &str| format!("toDateTime({})", escaped_literal(time.trim_end_matches("+00:00")));
    Ok(format!("{0} >= {1} and {0} < {2}", window.column, bound(&window.start), bound(&window.end)))
}

/// An insert would turn a null into 0, wrap an integer that is too large, and make unreadable text null.
fn every_value_fits(batch: &Batch) -> Option<Guard> {
    let misfit = |column: &Column| {
        let (value, bare) = (format!("{SOURCE}.{column}"), types::bare(&column.data_type));
        let converted = match types::is_integer(bare) {
            true => format!("accurateCastOrNull({value}, {})", escaped_literal(bare)),
            false => format!("cast({value} as Nullable({bare}))"),
        };
        let unless_null =
            if types::is_nullable(&column.data_type) { format!(" and isNotNull({value})") } else { "".into() };
        format!(
            "isNull({converted}){unless_null}, {}",
            escaped_literal(&format!("{} {}", column.name, column.data_type))
        )
    };
    let is_checked = |column: &&Column| !column.data_type.is_empty() && types::is_scalar(&column.data_type);
    let misfits = joined(batch.columns.iter().filter(is_checked).map(misfit), ",\n  ");
    (!misfits.is_empty()).then(|| Guard {
        sql: format!(
            "select misfit as column from (select multiIf({misfits}, '') as misfit from {} as {SOURCE}) where misfit != '' limit 1",
            batch.staged
        ),
        message: "the model gives a value that the table cannot hold; cast it to a wider type, and change the table \
                  with `on_schema_change: sync_all_columns` or --full-refresh"
            .into(),
    })
}
