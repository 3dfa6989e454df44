//! The statements that apply a batch. Redshift's `merge` and `delete` give their table no alias.

use rabbet_sdk::sql::{all_of, commas};
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Fault, Key, Plan};

/// As in dbt-redshift, the table's name takes the alias's place.
fn unaliased<'a>(batch: &'a Batch, conditions: impl IntoIterator<Item = &'a String>) -> impl Iterator<Item = String> {
    let name = format!("{}.", batch.target);
    conditions
        .into_iter()
        .map(move |sql| sql.replace(&format!("{TARGET}."), &name).replace("dbt_internal_dest.", &name))
}

pub fn merge(batch: &Batch, matches: &[String]) -> String {
    let Batch { target, staged, columns, updated, predicates, .. } = batch;
    let Some(first) = columns.first().filter(|_| !matches.is_empty()) else { return upsert::append(batch) };
    // Both of its clauses must be there.
    let changes =
        if updated.is_empty() { format!("{first} = {target}.{first}") } else { upsert::assignments(updated, SOURCE) };
    format!(
        "merge into {target}\nusing {staged} as {SOURCE}\non {}\nwhen matched then update set {changes}
when not matched then insert ({}) values ({})",
        all_of(unaliased(batch, matches.iter().chain(predicates))),
        commas(columns),
        upsert::source_columns(columns)
    )
}

/// A null is matched in a join, since Redshift takes few kinds of correlated subquery.
pub fn delete_keys(batch: &Batch) -> String {
    let Batch { target, staged, predicates, .. } = batch;
    let (using, is_staged) = if batch.nullable_key.is_empty() {
        let key = commas(batch.key.parts());
        (String::new(), format!("({key}) in (select distinct {key} from {staged} as {SOURCE})"))
    } else {
        let (key, same) = upsert::nullable_key_join(batch, upsert::equal_or_both_null);
        (format!("\nusing (select distinct {key} from {staged} as {SOURCE}) as rabbet_keys"), same)
    };
    format!(
        "delete from {target}{using}\nwhere {}",
        all_of([is_staged].into_iter().chain(unaliased(batch, predicates)))
    )
}

/// As in dbt-redshift, a key has no effect.
pub fn replace_window(batch: &Batch) -> Result<Plan, Fault> {
    let predicates = unaliased(batch, &batch.predicates).collect();
    upsert::replace_window(&Batch { key: Key::None, predicates, ..batch.clone() })
}
