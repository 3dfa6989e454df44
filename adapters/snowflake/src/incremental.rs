//! The incremental strategies. Each statement commits alone, so a plan of several opens a transaction of its own.

use rabbet_sdk::serde_json::from_value;
use rabbet_sdk::sql::{all_of, commas, escaped_literal};
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Fault, Guard, Plan, Strategy};

use crate::uncollated;

pub fn plan(batch: &Batch, merge: fn(&Batch) -> Result<Plan, Fault>) -> Result<Plan, Fault> {
    match &batch.strategy {
        Strategy::Merge => merge(batch),
        Strategy::DeleteInsert if batch.is_keyed() => Ok(delete_insert(batch)),
        Strategy::Auto if batch.is_keyed() => {
            let batch = &castable(batch);
            let matches = upsert::null_safe_equalities(upsert::key_columns(batch)?);
            Ok(Plan::of([upsert::merge(batch, &matches)]).guarded_by(upsert::no_repeated_key(batch)?))
        }
        Strategy::Append | Strategy::DeleteInsert | Strategy::Auto => Ok(Plan::of([upsert::append(batch)])),
        Strategy::InsertOverwrite => overwrite(batch),
        Strategy::Microbatch => replace_window(batch),
        other => Err(Fault::new(format!("Snowflake has no `{other}` strategy"))),
    }
}

pub fn check(batch: &Batch) -> Result<Plan, Fault> {
    if !batch.is_keyed_auto() {
        return Ok(Plan::default());
    }
    Ok(Plan::default().guarded_by(upsert::no_repeated_key(&castable(batch))?))
}

/// A collation is no part of the type that a `cast` takes.
fn castable(batch: &Batch) -> Batch {
    let mut batch = batch.clone();
    for column in batch.key_columns.iter_mut().flatten() {
        column.data_type = uncollated(&column.data_type).to_owned();
    }
    batch
}

/// `joined` follows the table's name: its alias, and any `using`.
fn delete_then_insert(batch: &Batch, joined: &str, condition: String) -> Plan {
    let matched = all_of([&condition].into_iter().chain(&batch.predicates));
    let delete = format!("delete from {} as {joined}\nwhere {matched}", batch.target);
    Plan::of(["begin".into(), delete, upsert::append(batch), "commit".into()])
}

fn delete_insert(batch: &Batch) -> Plan {
    let distinct = |key: &str| format!("select distinct {key} from {} as {SOURCE}", batch.staged);
    if !batch.nullable_key.is_empty() {
        let (key, same) = upsert::nullable_key_join(batch, upsert::not_distinct);
        return delete_then_insert(batch, &format!("{TARGET} using ({}) as rabbet_keys", distinct(&key)), same);
    }
    let key = commas(batch.key.parts());
    let keys = distinct(&key);
    let plan = delete_then_insert(batch, TARGET, format!("({key}) in ({keys})"));
    // In the subquery, a column that the batch lacks would be the table's own and match every row. Alone, it fails.
    let message = "the key cannot be read from the batch".into();
    if batch.key_columns.is_some() { plan } else { plan.guarded_by(Guard { sql: format!("{keys} limit 0"), message }) }
}

/// Snowflake has no partitions to name, so this replaces all rows.
fn overwrite(batch: &Batch) -> Result<Plan, Fault> {
    let named = from_value::<Option<Vec<String>>>(batch.config.get("overwrite_columns").cloned().unwrap_or_default());
    let named = named.map_err(|_| Fault::new("`overwrite_columns` must be a list of columns"))?;
    let columns = named.filter(|names| !names.is_empty()).map_or_else(|| commas(&batch.columns), commas);
    Ok(Plan::of([format!(
        "insert overwrite into {} ({columns})\nselect {columns} from {}",
        batch.target, batch.staged
    )]))
}

/// The bounds are written as in the filter on the model's inputs, so that both mean the same rows in any time zone.
fn replace_window(batch: &Batch) -> Result<Plan, Fault> {
    const ALIAS: &str = "DBT_INTERNAL_TARGET";
    let window = upsert::window(batch)?;
    let (time, [start, end]) = (&window.column, [&window.start, &window.end].map(|bound| escaped_literal(bound)));
    let within = format!("{ALIAS}.{time} >= to_timestamp_tz({start}) and {ALIAS}.{time} < to_timestamp_tz({end})");
    Ok(delete_then_insert(batch, ALIAS, within))
}
