//! The incremental strategies. Each changes the table in one statement, which is atomic.

use rabbet_sdk::serde_json::{Map, Value};
use rabbet_sdk::sql::commas;
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Column, Fault, Plan, Strategy};

use crate::partition::{INGESTION_TIME, Partition};

pub fn plan(batch: &Batch, merge: fn(&Batch) -> Result<Plan, Fault>) -> Result<Plan, Fault> {
    let partition = partition(batch)?;
    let mut filtered = batch.clone();
    filtered.predicates.extend(any_partition(batch, partition.as_ref(), TARGET));
    match (&batch.strategy, &partition) {
        (Strategy::Merge, _) => merge(&filtered),
        (Strategy::Auto, _) if batch.is_keyed() => {
            let matches: Vec<_> = upsert::key_columns(batch)?.iter().map(equal_or_both_null).collect();
            Ok(Plan::of([upsert::merge(&filtered, &matches)]).guarded_by(upsert::no_repeated_key(batch)?))
        }
        (Strategy::Append | Strategy::Auto, _) => Ok(Plan::of([upsert::append(batch)])),
        (Strategy::InsertOverwrite | Strategy::Microbatch, Some(partition)) => overwrite(batch, partition),
        (other, _) => Err(Fault::new(format!("BigQuery has no `{other}` strategy"))),
    }
}

pub fn check(batch: &Batch) -> Result<Plan, Fault> {
    let partition = partition(batch)?;
    if !batch.is_keyed_auto() {
        return Ok(Plan::default());
    }
    let mut readable = batch.clone();
    if let Some(filter) = any_partition(batch, partition.as_ref(), SOURCE) {
        readable.staged.sql = format!("(select * from {} as {SOURCE} where {filter})", batch.staged);
    }
    Ok(Plan::default().guarded_by(upsert::no_repeated_key(&readable)?))
}

pub fn replaces_partitions(strategy: &Strategy) -> bool {
    matches!(strategy, Strategy::InsertOverwrite | Strategy::Microbatch)
}

fn partition(batch: &Batch) -> Result<Option<Partition>, Fault> {
    let (partition, strategy) = (Partition::read(batch.config.get("partition_by"))?, &batch.strategy);
    let size = batch.config.get("batch_size").and_then(Value::as_str).unwrap_or_default();
    match &partition {
        None if replaces_partitions(strategy) => {
            Err(Fault::new(format!("on BigQuery `{strategy}` replaces partitions, so it needs `partition_by`")))
        }
        Some(Partition { is_ingestion_time: true, .. }) if matches!(strategy, Strategy::Append | Strategy::Auto) => {
            Err(Fault::new(format!("`{strategy}` cannot set a row's {INGESTION_TIME}"))
                .hint("with `time_ingestion_partitioning`, use `merge`, `insert_overwrite` or `microbatch`"))
        }
        Some(Partition { granularity, .. }) if *strategy == Strategy::Microbatch && granularity != size => {
            Err(Fault::new(format!("a batch of a {size} cannot replace partitions of a {granularity}"))
                .hint("give `partition_by` the `granularity` that `batch_size` has"))
        }
        _ => Ok(partition),
    }
}

/// A condition that holds for every row, and satisfies `require_partition_filter`.
fn any_partition(batch: &Batch, partition: Option<&Partition>, alias: &str) -> Option<String> {
    let is_required = batch.config.get("require_partition_filter") == Some(&Value::Bool(true));
    let field = partition.filter(|_| is_required)?.column();
    Some(format!("{alias}.{field} is null or {alias}.{field} is not null"))
}

/// A `merge` on `is not distinct from` reads every partition.
fn equal_or_both_null(column: &Column) -> String {
    format!(
        "({SOURCE}.{column} is null and {TARGET}.{column} is null) or {} = {TARGET}.{column}",
        upsert::stored(column)
    )
}

/// The `partitions` config, each as SQL.
pub fn listed_partitions(config: &Map<String, Value>) -> Result<Vec<String>, Fault> {
    match config.get("partitions") {
        None | Some(Value::Null) => Ok(Vec::new()),
        Some(Value::Array(items)) => {
            Ok(items.iter().map(|item| item.as_str().map_or_else(|| item.to_string(), str::to_owned)).collect())
        }
        Some(_) => Err(Fault::new("`partitions` must be a list of SQL values")),
    }
}

/// The batch's partitions are read into a variable first, since BigQuery prunes only by constants.
fn overwrite(batch: &Batch, partition: &Partition) -> Result<Plan, Fault> {
    let (Batch { target, staged, columns, .. }, listed) = (batch, listed_partitions(&batch.config)?);
    let (mut statements, own) = (Vec::new(), partition.of(SOURCE));
    let (replaced, rows) = if listed.is_empty() {
        statements.push(format!(
            "declare rabbet_partitions array<{}> default (\n  select array_agg(distinct {own} ignore nulls) from {staged} as {SOURCE}\n)",
            partition.column_type(),
        ));
        let rows =
            if partition.is_ingestion_time { staged.to_string() } else { less_stored_nulls(batch, &partition.field) };
        ("unnest(rabbet_partitions)".into(), rows)
    } else if partition.copies {
        // A copy takes the whole partition that each value lies in, and no other row.
        let copied = format!("({})", commas(listed.iter().map(|value| partition.around(value))));
        (copied.clone(), format!("(select * from {staged} as {SOURCE} where {own} in {copied})"))
    } else if partition.is_ingestion_time {
        (format!("({})", commas(listed.iter().map(|value| partition.around(value)))), staged.to_string())
    } else {
        (format!("({})", commas(listed)), staged.to_string())
    };
    statements.push(format!(
        "merge into {target} as {TARGET}\nusing {rows} as {SOURCE}\non false
when not matched by source and {} in {replaced} then delete
when not matched then insert ({}) values ({})",
        partition.of(TARGET),
        commas(columns),
        upsert::source_columns(columns)
    ));
    Ok(Plan::of(statements))
}

/// The batch, less its rows that the null partition holds already. That partition is not replaced, since a batch
/// need not have all of it.
fn less_stored_nulls(batch: &Batch, field: &str) -> String {
    let Batch { target, staged, columns, .. } = batch;
    let row = format!("to_json_string(struct({}))", commas(columns));
    format!(
        "(
  select * from {staged} where {field} is not null
  union all
  select * from {staged} where {field} is null and {row} not in (select {row} from {target} where {field} is null)
)"
    )
}
