//! The strategies whose standard SQL Trino lacks. Each statement commits by itself.

use rabbet_sdk::sql::{all_of, commas, literal};
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Fault, KeyPart, Plan};

/// `delete+insert` as one `merge`, so that a failed insert cannot leave the old rows deleted. Trino runs a `delete`
/// with a subquery as a merge too, so any connector that takes dbt's two statements takes this one.
///
/// The source has each key once, to match the old rows, and each new row, to match none.
pub fn replace_keys(batch: &Batch) -> String {
    let Batch { target, staged, columns, .. } = batch;
    let plain = batch.key.parts().iter().map(|sql| KeyPart { sql: sql.clone(), has_null: false });
    let key: Vec<_> = if batch.nullable_key.is_empty() { plain.collect() } else { batch.nullable_key.clone() };
    let numbered = |stem: &str, count: usize| commas((0..count).map(|place| format!("rabbet_{stem}_{place}")));
    let (keys, cells) = (numbered("key", key.len()), numbered("cell", columns.len()));
    let (key_sql, nulls) =
        (commas(key.iter().map(|part| format!("({})", part.sql))), commas(columns.iter().map(|_| "null")));
    let same = key.iter().enumerate().map(|(place, KeyPart { sql, has_null })| {
        format!("rabbet_key_{place} {} ({sql})", if *has_null { "is not distinct from" } else { "=" })
    });
    let predicates = batch.predicates.iter().map(|sql| sql.replace(&format!("{target}."), &format!("{TARGET}.")));
    let matched = all_of(["not rabbet_is_new".to_owned()].into_iter().chain(same).chain(predicates));
    let columns = commas(columns);
    format!(
        "merge into {target} as {TARGET}
using (
  select false, *, {nulls} from (select distinct {key_sql} from {staged} as {SOURCE})
  union all
  select true, {key_sql}, {columns} from {staged} as {SOURCE}
) as rabbet_changes (rabbet_is_new, {keys}, {cells})
on {matched}
when matched then delete
when not matched and rabbet_is_new then insert ({columns}) values ({cells})"
    )
}

/// Two statements, since Hive can drop a partition and cannot merge. As in dbt-trino, a key has no effect.
pub fn replace_window(batch: &Batch) -> Result<Plan, Fault> {
    let window = upsert::window(batch)?;
    let (start, end) = (literal(&window.start), literal(&window.end));
    let within = format!("{0} >= timestamp {start} and {0} < timestamp {end}", window.column);
    Ok(Plan::of([
        format!("delete from {}\nwhere {}", batch.target, all_of([&within].into_iter().chain(&batch.predicates))),
        format!("{}\nwhere {within}", upsert::append(batch)),
    ]))
}
