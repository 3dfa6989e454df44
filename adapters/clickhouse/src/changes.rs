//! A MergeTree's rows are its active parts, so their checksums are its token. A merge moves it too, at no harm.

use rabbet_sdk::changes::{from_one_query, typed};
use rabbet_sdk::sql::{commas, escaped_literal};
use rabbet_sdk::{Finding, Inquiry, Relation, Token};
use serde::Deserialize;

use crate::metadata::database_of;

#[derive(Deserialize)]
struct TableFacts {
    engine: String,
    definition_digest: String,
    uuid: String,
    parts_digest: String,
    pending_mutations: u64,
}

pub fn tokens(inquiry: &Inquiry) -> Finding {
    from_one_query(inquiry, query, typed(token))
}

fn token(_: &Relation, facts: TableFacts) -> Token {
    let TableFacts { engine, definition_digest, uuid, parts_digest, pending_mutations } = facts;
    match engine.as_str() {
        "View" => Token::View { definition: definition_digest },
        _ if !engine.ends_with("MergeTree") => Token::unknown(format!("its engine is {engine}")),
        _ if pending_mutations > 0 => Token::unknown("a mutation of it is under way"),
        _ => Token::Rows { value: format!("{definition_digest} {uuid} {parts_digest}"), modified_at: None },
    }
}

fn query(relations: &[Relation]) -> String {
    let pairs = commas(relations.iter().map(|it| format!("({}, {})", database_of(it), escaped_literal(&it.name))));
    let among = |name: &str| format!("database in ({}) and has(wanted, (database, {name}))", databases(relations));
    format!(
        "with [{pairs}] as wanted
select toString(arrayJoin(arrayFilter(place -> wanted[place] = (t.database, t.name), arrayEnumerate(wanted))) - 1),
  t.engine, hex(sipHash128(t.create_table_query)), toString(t.uuid), ifNull(p.parts, ''), toString(ifNull(m.pending, 0))
from (select database, name, engine, create_table_query, uuid from system.tables where {}) as t
left join (
  select database, table, hex(sipHash128(arraySort(groupArray(concat(name, ' ', hash_of_all_files))))) as parts
  from system.parts where active and {tables} group by database, table
) as p on p.database = t.database and p.table = t.name
left join (
  select database, table, count() as pending from system.mutations where not is_done and {tables} group by database, table
) as m on m.database = t.database and m.table = t.name",
        among("name"),
        tables = among("table"),
    )
}

pub fn databases(relations: &[Relation]) -> String {
    let mut names: Vec<_> = relations.iter().map(database_of).collect();
    names.sort();
    names.dedup();
    commas(names)
}
