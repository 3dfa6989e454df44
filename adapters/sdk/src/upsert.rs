//! Standard statements that apply a batch, for dialects to pick from.

use crate::sql::{all_of, commas, joined, literal};
use crate::{Batch, Column, Fault, Guard, Index, KeyPart, Plan, Window};

/// The table's alias, which users' predicates rely on.
pub const TARGET: &str = "DBT_INTERNAL_DEST";
/// The staged rows' alias.
pub const SOURCE: &str = "DBT_INTERNAL_SOURCE";
const REPEATED_KEY: &str = "the model gives more than one row for a value of its `unique_key`";

/// Inserts every staged row.
pub fn append(batch: &Batch) -> String {
    let (Batch { target, staged, .. }, columns) = (batch, commas(&batch.columns));
    format!("insert into {target} ({columns})\nselect {columns} from {staged}")
}

/// Writes a condition that two values are equal or both null.
pub type NullSafeEqual = fn(&str, &str) -> String;

/// The [`NullSafeEqual`] that every warehouse takes.
pub fn equal_or_both_null(left: &str, right: &str) -> String {
    format!("({left} = {right} or ({left} is null and {right} is null))")
}

/// The [`NullSafeEqual`] of standard SQL.
pub fn not_distinct(left: &str, right: &str) -> String {
    format!("{left} is not distinct from {right}")
}

fn same_part(part: &KeyPart, left: &str, right: &str, null_safe: NullSafeEqual) -> String {
    if part.has_null { null_safe(left, right) } else { format!("{left} = {right}") }
}

/// Deletes the old rows whose key is in the batch.
pub fn delete_by_key(batch: &Batch, alias: Option<&str>) -> String {
    delete_matches(batch, alias, equal_or_both_null)
}

/// As [`delete_by_key`], with the warehouse's own way to match the nulls of [`Batch::nullable_key`].
///
/// The keys are read in a CTE, which cannot see the table. In a subquery, a column that the batch lacks would
/// resolve to the table's own, and match every row.
pub fn delete_matches(batch: &Batch, alias: Option<&str>, null_safe: NullSafeEqual) -> String {
    let Batch { target, staged, predicates, .. } = batch;
    let (key, is_staged) = if batch.nullable_key.is_empty() {
        let key = commas(batch.key.parts());
        (key.clone(), format!("({key}) in (select * from rabbet_keys)"))
    } else {
        let (key, same) = nullable_key_join(batch, null_safe);
        (key, format!("exists (select 1 from rabbet_keys where {same})"))
    };
    let alias = alias.map(|alias| format!(" as {alias}")).unwrap_or_default();
    let matched = all_of([&is_staged].into_iter().chain(predicates));
    format!(
        "with rabbet_keys as (select {key} from {staged} as {SOURCE})\ndelete from {target}{alias}\nwhere {matched}"
    )
}

/// The select list that reads [`Batch::nullable_key`] from the staged rows, and the condition under which a row of
/// the table has that key. The condition calls the selected rows `rabbet_keys`.
pub fn nullable_key_join(batch: &Batch, null_safe: NullSafeEqual) -> (String, String) {
    let parts = || batch.nullable_key.iter().enumerate();
    let same = |(place, part): (usize, &KeyPart)| {
        same_part(part, &format!("rabbet_keys.rabbet_key_{place}"), &format!("({})", part.sql), null_safe)
    };
    (commas(parts().map(|(place, part)| format!("{} as rabbet_key_{place}", part.sql))), all_of(parts().map(same)))
}

/// One condition for each part of the key, as the user wrote it.
pub fn key_equalities(batch: &Batch) -> Vec<String> {
    key_matches(batch, equal_or_both_null)
}

/// As [`key_equalities`], with the warehouse's own way to match the nulls of [`Batch::nullable_key`].
pub fn key_matches(batch: &Batch, null_safe: NullSafeEqual) -> Vec<String> {
    let same = |part: &KeyPart| {
        same_part(part, &format!("{SOURCE}.{}", part.sql), &format!("{TARGET}.{}", part.sql), null_safe)
    };
    match &batch.nullable_key[..] {
        [] => batch.key.parts().iter().map(|sql| same(&KeyPart { sql: sql.clone(), has_null: false })).collect(),
        parts => parts.iter().map(same).collect(),
    }
}

/// The batch's value of a column, as the table would store it.
pub fn stored(column: &Column) -> String {
    match column.data_type.as_str() {
        "" => format!("{SOURCE}.{column}"),
        data_type => format!("cast({SOURCE}.{column} as {data_type})"),
    }
}

/// One condition for each column, under which any null matches a null.
pub fn null_safe_equalities(key: &[Column]) -> Vec<String> {
    key.iter().map(|column| format!("{} is not distinct from {TARGET}.{column}", stored(column))).collect()
}

/// `a = FROM.a, b = FROM.b`.
pub fn assignments(columns: &[String], from: &str) -> String {
    commas(columns.iter().map(|column| format!("{column} = {from}.{column}")))
}

/// The columns, each under the staged rows' alias.
pub fn source_columns(columns: &[Column]) -> String {
    commas(columns.iter().map(|column| format!("{SOURCE}.{column}")))
}

/// Updates the rows that meet `matches` and the predicates, and inserts the rest. With no `matches`, it inserts all.
pub fn merge(batch: &Batch, matches: &[String]) -> String {
    if matches.is_empty() {
        return append(batch);
    }
    let Batch { target, staged, columns, updated, predicates, .. } = batch;
    let on = all_of(matches.iter().chain(predicates));
    let mut sql = format!("merge into {target} as {TARGET}\nusing {staged} as {SOURCE}\non {on}\n");
    if !updated.is_empty() {
        sql += &format!("when matched then update set {}\n", assignments(updated, SOURCE));
    }
    sql + &format!("when not matched then insert ({}) values ({})", commas(columns), source_columns(columns))
}

/// A condition that holds for the rows of `alias` with a null in the key.
pub fn has_null(key: &[Column], alias: &str) -> String {
    format!("({})", joined(key.iter().map(|column| format!("{alias}.{column} is null")), " or "))
}

/// Upserts the rows with no null in the key. A unique index admits any number of nulls, so the rest must go apart.
pub fn insert_on_conflict(batch: &Batch, key: &[Column]) -> String {
    let Batch { target, staged, columns, .. } = batch;
    let updated: Vec<_> = batch.updated.iter().filter(|name| key.iter().all(|k| k.sql != **name)).cloned().collect();
    let action =
        if updated.is_empty() { "nothing".into() } else { format!("update set {}", assignments(&updated, "excluded")) };
    format!(
        "insert into {target} ({})\nselect {} from {staged} as {SOURCE} where not {}\non conflict ({}) do {action}",
        commas(columns),
        source_columns(columns),
        has_null(key, SOURCE),
        commas(key),
    )
}

/// The unique index on just these columns that `on conflict` can name.
///
/// There is none under predicates, since a row whose twin they exclude is added beside it.
pub fn arbiter<'a>(batch: &'a Batch, key: &[Column]) -> Option<&'a Index> {
    let is_on_key = |index: &Index| {
        index.columns.len() == key.len() && key.iter().all(|column| index.columns.contains(&column.name))
    };
    batch.indexes.iter().find(|index| batch.predicates.is_empty() && index.arbitrates && is_on_key(index))
}

/// Fails if the key holds an expression.
pub fn key_columns(batch: &Batch) -> Result<&[Column], Fault> {
    batch.key_columns.as_deref().ok_or_else(|| {
        Fault::new(format!("the `auto` strategy needs column names as its key, not `{}`", commas(batch.key.parts())))
            .hint("select the expression as a column, and name that column in `unique_key`")
    })
}

/// Finds a key that the staged rows hold twice.
pub fn no_repeated_key(batch: &Batch) -> Result<Guard, Fault> {
    let key = key_columns(batch)?;
    let shown = commas(key.iter().map(|column| format!("{} as {column}", stored(column))));
    let groups = commas(key.iter().map(stored));
    Ok(Guard {
        sql: format!("select {shown} from {} as {SOURCE} group by {groups} having count(*) > 1 limit 1", batch.staged),
        message: REPEATED_KEY.into(),
    })
}

/// As [`no_repeated_key`], where a `cast` cannot name each type: `key` is compared as the batch has it.
pub fn no_repeated_uncast_key(batch: &Batch, key: &str) -> Guard {
    Guard {
        sql: format!("select {key} from {} group by {key} having count(*) > 1 limit 1", batch.staged),
        message: REPEATED_KEY.into(),
    }
}

/// The span of a microbatch.
pub fn window(batch: &Batch) -> Result<&Window, Fault> {
    batch.window.as_ref().ok_or_else(|| Fault::new("`microbatch` needs an `event_time` and a batch"))
}

/// Empties a microbatch's window and fills it again.
pub fn replace_window(batch: &Batch) -> Result<Plan, Fault> {
    if batch.is_keyed() {
        return Err(Fault::new("on this warehouse `microbatch` replaces whole windows, and takes no `unique_key`")
            .hint("remove `unique_key`, or use the `merge` strategy"));
    }
    let window = window(batch)?;
    let within = format!("{0} >= {1} and {0} < {2}", window.column, literal(&window.start), literal(&window.end));
    Ok(Plan::of([
        format!("delete from {}\nwhere {}", batch.target, all_of([&within].into_iter().chain(&batch.predicates))),
        format!("{}\nwhere {within}", append(batch)),
    ]))
}
