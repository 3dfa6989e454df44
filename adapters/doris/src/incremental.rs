//! Each batch is one statement, which Doris applies whole or not at all. A Unique Key table makes an insert an upsert.

use rabbet_sdk::serde_json::Value;
use rabbet_sdk::sql::{backticked, commas};
use rabbet_sdk::{Batch, Fault, Guard, Plan, Strategy, upsert};

pub fn plan(batch: &Batch) -> Result<Plan, Fault> {
    if !batch.predicates.is_empty() {
        return Err(Fault::new(
            "Doris takes no `incremental_predicates`, since its tables match rows by the key alone",
        ));
    }
    let insert = Plan::of([upsert::append(batch)]);
    match &batch.strategy {
        Strategy::Merge | Strategy::Auto if batch.is_keyed() => Ok(insert.guarded_by(no_repeated_key(batch))),
        Strategy::Append | Strategy::Merge | Strategy::Auto => Ok(insert),
        Strategy::InsertOverwrite => {
            let (Batch { target, staged, .. }, columns) = (batch, commas(&batch.columns));
            let partitions = overwritten(batch.config.get("overwrite_partitions"))?;
            Ok(Plan::of([format!(
                "insert overwrite table {target}{partitions} ({columns})\nselect {columns} from {staged}"
            )]))
        }
        other => Err(Fault::new(format!("Doris has no `{other}` strategy"))),
    }
}

/// Doris would keep either row.
pub fn no_repeated_key(batch: &Batch) -> Guard {
    let key = match &batch.key_columns {
        Some(columns) => commas(columns),
        None => commas(batch.key.parts()),
    };
    upsert::no_repeated_uncast_key(batch, &key)
}

/// With no list the whole table is replaced, and with `*` the partitions that the batch has rows for.
fn overwritten(config: Option<&Value>) -> Result<String, Fault> {
    let names = match config {
        None | Some(Value::Null) => return Ok(String::new()),
        Some(Value::Array(names)) => names.iter().map(Value::as_str).collect(),
        Some(name) => name.as_str().map(|name| vec![name]),
    };
    match names.as_deref() {
        Some(["*"]) => Ok(" partition (*)".into()),
        Some(names @ [_, ..]) if !names.contains(&"*") => {
            Ok(format!(" partition ({})", commas(names.iter().map(|name| backticked(name)))))
        }
        _ => Err(Fault::new("`overwrite_partitions` must be `*`, or a list of the names of partitions")),
    }
}
