//! The strategies that match on a key. There is no `merge`, and MySQL opens a temporary table only once a statement.

use rabbet_sdk::sql::{all_of, backticked, commas, joined, stable_hash};
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Column, Fault, KEY_INDEX_PREFIX, Plan};

use crate::types;

/// With a limit a subquery is stored, and the server then indexes it. Else a join may compare every pair of rows.
const STORED: &str = "limit 18446744073709551615";
const MAX_KEY_BYTES: u32 = 3072;

pub fn null_safe_equal(left: &str, right: &str) -> String {
    format!("{left} <=> {right}")
}

/// The keys are read in a subquery that cannot see the table, and under names that predicates cannot meet.
pub fn delete_insert(batch: &Batch) -> Plan {
    let Batch { target, staged, predicates, .. } = batch;
    let (selected, same) = if batch.nullable_key.is_empty() {
        let parts = match &batch.key_columns {
            Some(columns) => columns.iter().map(Column::to_string).collect(),
            None => batch.key.parts().to_vec(),
        };
        let same = parts.iter().enumerate().map(|(place, part)| format!("({part}) = rabbet_keys.rabbet_key_{place}"));
        (numbered(&parts), all_of(same))
    } else {
        upsert::nullable_key_join(batch, null_safe_equal)
    };
    let keys = format!(
        "join (select distinct {selected} from {staged} as {SOURCE}) as rabbet_keys\non {}",
        all_of([&same].into_iter().chain(predicates)),
    );
    let delete = match &target.schema {
        // MariaDB looks for a deleted table's alias in the default schema, and the session may have none.
        Some(schema) if predicates.iter().any(|predicate| predicate.contains(TARGET)) => {
            format!("use {};\ndelete {TARGET} from {target} as {TARGET}\n{keys}", backticked(schema))
        }
        _ => format!("delete {target} from {target}\n{keys}"),
    };
    Plan::of([delete, upsert::append(batch)])
}

pub fn merge(batch: &Batch) -> Plan {
    let matches =
        batch.key_match.clone().map_or_else(|| upsert::key_matches(batch, null_safe_equal), |custom| vec![custom]);
    Plan::of(by_join(batch, batch.key.parts(), &matches, "true"))
}

/// `on duplicate key` appends in silence without an index, and matches on any unique one. So it needs just the one.
pub fn upsert(batch: &Batch) -> Result<Plan, Fault> {
    let key = upsert::key_columns(batch)?;
    let parts: Vec<_> = key.iter().map(Column::to_string).collect();
    let matches: Vec<_> = key.iter().map(|column| format!("{SOURCE}.{column} <=> {TARGET}.{column}")).collect();
    let has_one_unique_index = batch.indexes.iter().filter(|index| index.unique).count() == 1;
    let statements = if upsert::arbiter(batch, key).is_some() && has_one_unique_index {
        // A unique index admits any number of nulls, so those keys go apart.
        let has_null = upsert::has_null(key, SOURCE);
        let mut statements = by_join(batch, &parts, &matches, &has_null);
        statements.push(on_duplicate_key(batch, key, &has_null));
        statements
    } else {
        by_join(batch, &parts, &matches, "true")
    };
    Ok(Plan::of(statements).guarded_by(upsert::no_repeated_uncast_key(batch, &commas(key))))
}

/// A key that is too long to index does without.
pub fn first_build(batch: &Batch) -> Result<Plan, Fault> {
    let key = upsert::key_columns(batch)?;
    let bytes: Option<u32> = key.iter().map(|column| types::key_bytes(&column.data_type)).sum();
    let is_wanted = batch.predicates.is_empty() && upsert::arbiter(batch, key).is_none();
    let index = (is_wanted && bytes.is_some_and(|bytes| bytes <= MAX_KEY_BYTES)).then(|| {
        let columns = commas(key);
        format!("create unique index {KEY_INDEX_PREFIX}{:x} on {} ({columns})", stable_hash(&columns), batch.target)
    });
    Ok(Plan::of(index).guarded_by(upsert::no_repeated_uncast_key(batch, &commas(key))))
}

fn on_duplicate_key(batch: &Batch, key: &[Column], has_null: &str) -> String {
    let Batch { target, staged, columns, updated, .. } = batch;
    let unchanged = || commas(key.iter().map(|column| format!("{column} = {target}.{column}")));
    format!(
        "insert into {target} ({})\nselect {} from {staged} as {SOURCE} where not {has_null}\non duplicate key update {}",
        commas(columns),
        upsert::source_columns(columns),
        if updated.is_empty() { unchanged() } else { upsert::assignments(updated, SOURCE) },
    )
}

/// Applies the staged rows that meet `taken`. The keys that match are noted first, since the update can move a row
/// out of the predicates' reach.
fn by_join(batch: &Batch, key: &[String], matches: &[String], taken: &str) -> Vec<String> {
    let Batch { target, staged, columns, updated, predicates, .. } = batch;
    let matched = beside(batch, "rabbet_matched");
    let key: Vec<_> = key.iter().map(|part| format!("{SOURCE}.{part}")).collect();
    let pairs = format!(
        "{target} as {TARGET}\njoin (select * from {staged} as {SOURCE} where {taken} {STORED}) as {SOURCE}\non {}",
        all_of(matches.iter().chain(predicates)),
    );
    let mut statements = vec![
        format!("drop temporary table if exists {matched}"),
        format!("create temporary table {matched} as select distinct {} from {pairs}", numbered(&key)),
    ];
    if !updated.is_empty() {
        let assignments = updated.iter().map(|column| format!("{TARGET}.{column} = {SOURCE}.{column}"));
        statements.push(format!("update {pairs}\nset {}", commas(assignments)));
    }
    let same = key.iter().enumerate().map(|(place, part)| format!("{part} <=> matched.rabbet_key_{place}"));
    statements.push(format!(
        "insert into {target} ({})\nselect {} from {staged} as {SOURCE}
left join (select *, 1 as rabbet_found from {matched} {STORED}) as matched on {}
where {taken} and matched.rabbet_found is null",
        commas(columns),
        upsert::source_columns(columns),
        joined(same, " and "),
    ));
    statements
}

fn numbered(parts: &[String]) -> String {
    commas(parts.iter().enumerate().map(|(place, part)| format!("{part} as rabbet_key_{place}")))
}

/// A name in the table's schema, since the session may have no default one.
fn beside(batch: &Batch, name: &str) -> String {
    batch.target.schema.as_deref().map_or_else(|| name.to_owned(), |schema| format!("{}.{name}", backticked(schema)))
}
