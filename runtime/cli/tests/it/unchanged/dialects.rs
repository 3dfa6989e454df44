//! What each dialect's rules make of SQL that only seems pure.

use rabbet_contract::Descriptor;
use rabbet_sql::Reader;

fn reader(adapter: &str) -> Reader {
    let path = format!("{}/../../adapters/{adapter}/descriptor.json", env!("CARGO_MANIFEST_DIR"));
    Reader::new(&serde_json::from_str::<Descriptor>(&std::fs::read_to_string(path).unwrap()).unwrap())
}

#[test]
fn what_reads_the_session_the_past_or_a_hidden_table_is_refused() {
    let refused = [
        ("snowflake", "select $rate"),
        ("snowflake", "select * from @files"),
        ("snowflake", "select d.s.ids.nextval"),
        ("snowflake", "select * from d.s.t sample (10)"),
        ("snowflake", "select * from d.s.t at(offset => -60)"),
        ("snowflake", "select * from identifier('d.s.t')"),
        ("bigquery", "select @@time_zone"),
        ("bigquery", "select * from d.s.t for system_time as of timestamp '2024-01-01'"),
        ("databricks", "select '${rate}'"),
        ("databricks", "select * from d.s.t version as of 3"),
        ("databricks", "select date 'today'"),
        ("clickhouse", "select 1 in (s.t)"),
        ("clickhouse", "select 1 in s.t"),
        ("clickhouse", "select _part from s.t"),
        ("mysql", "select 1 /*!50000 + rand() */"),
        ("mysql", "select 1 /*M! + rand() */"),
        ("mysql", "select @total"),
        ("mysql", "select next value for s.ids"),
        ("doris", "select * from s.t@incr('a' = 'b')"),
    ];
    for (adapter, sql) in refused {
        let reader = reader(adapter);
        assert!(reader.query(sql).and_then(|mentions| reader.check_words(&mentions)).is_err(), "{adapter}: {sql}");
        let plain = reader.query("select lower('a@b $c') from s.Orders where 1 in (1, 2)").unwrap();
        assert_eq!(reader.check_words(&plain), Ok(()));
    }
}

#[test]
fn a_tables_name_keeps_its_case_only_where_that_matters() {
    let named = |adapter| reader(adapter).query("with A as (select 1) select * from a, s.Orders").unwrap().relations;
    assert_eq!(Vec::from_iter(named("bigquery")), [["s", "Orders"]]);
    assert_eq!(Vec::from_iter(named("databricks")), [["s", "orders"]]);
}
