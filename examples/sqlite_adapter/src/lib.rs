//! The SQLite dialect.

use rabbet_sdk::sql::{all_of, commas, literal};
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Dialect, Fault, Load, LoadMethod, Metadata, Plan, Strategy};

const RELATIONS: &str = "sqlite_master m where m.type in ('table', 'view') and substr(m.name, 1, 7) <> 'sqlite_'";

struct Sqlite;

impl Dialect for Sqlite {
    fn metadata(question: &Metadata) -> Option<String> {
        Some(match question {
            Metadata::Schemas { .. } => "select 'main'".into(),
            Metadata::Relations { .. } => format!("select null, m.name, 'main', m.type from {RELATIONS}"),
            Metadata::Columns { relation } => {
                format!(
                    "select name, lower(type), null, null, null, null from pragma_table_info({})",
                    literal(&relation.name)
                )
            }
            Metadata::Catalog { .. } => format!(
                "select null as table_database, 'main' as table_schema, m.name as table_name, m.type as table_type,
  null as table_comment, c.name as column_name, c.cid + 1 as column_index, c.type as column_type,
  null as column_comment, null as table_owner
from pragma_table_info(m.name) c join {RELATIONS}"
            ),
            _ => return None,
        })
    }

    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        if !batch.is_keyed() || batch.strategy == Strategy::Append {
            return Ok(Plan::of([insert(batch, &batch.staged.sql)]));
        }
        Ok(match batch.strategy {
            Strategy::Merge => merge(batch, upsert::key_equalities(batch)),
            Strategy::Auto => {
                let batch = &uncast(batch);
                let matches = upsert::null_safe_equalities(upsert::key_columns(batch)?);
                merge(batch, matches).guarded_by(upsert::no_repeated_key(batch)?)
            }
            _ => Plan::of([upsert::delete_by_key(batch, Some(TARGET)), insert(batch, &batch.staged.sql)]),
        })
    }

    fn first_build(batch: &Batch) -> Result<Plan, Fault> {
        if !batch.is_keyed_auto() {
            return Ok(Plan::default());
        }
        Ok(Plan::default().guarded_by(upsert::no_repeated_key(&uncast(batch))?))
    }

    /// SQLite has no booleans, and would keep the words.
    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        let value = |is_int| if is_int { "case ? when 'true' then 1 when 'false' then 0 else ? end" } else { "?" };
        Ok(LoadMethod::Insert {
            prefix: format!("insert into {} ({}) values", load.target, commas(&load.columns)),
            values: load.columns.iter().map(|column| value(column.data_type == "int").into()).collect(),
        })
    }
}

/// SQLite takes a quoted name that it cannot find for a string, unless the name has an alias before it.
fn insert(batch: &Batch, rows: &str) -> String {
    let Batch { target, columns, .. } = batch;
    format!(
        "insert into {target} ({})\nselect {} from {rows} as {SOURCE}",
        commas(columns),
        upsert::source_columns(columns)
    )
}

/// There is no `merge`. The new rows are set aside first, since the update can move a row out of a predicate's reach.
fn merge(batch: &Batch, matches: Vec<String>) -> Plan {
    let Batch { target, staged, updated, predicates, .. } = batch;
    let on = all_of(matches.iter().chain(predicates));
    let is_new = format!("not exists (select 1 from {target} as {TARGET} where {on})");
    let set = upsert::assignments(updated, SOURCE);
    let statements = [
        Some(format!("create temporary table rabbet_new as select * from {staged} as {SOURCE} where {is_new}")),
        (!updated.is_empty())
            .then(|| format!("update {target} as {TARGET} set {set} from {staged} as {SOURCE} where {on}")),
        Some(insert(batch, "rabbet_new")),
        Some("drop table rabbet_new".into()),
    ];
    Plan::of(statements.into_iter().flatten())
}

/// The SDK casts a key to its column's type, unless that is empty. SQLite would cut a date down to its year.
fn uncast(batch: &Batch) -> Batch {
    let mut batch = batch.clone();
    batch.key_columns.iter_mut().flatten().for_each(|column| column.data_type.clear());
    batch
}

rabbet_sdk::export!(Sqlite);
