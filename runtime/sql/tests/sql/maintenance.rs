use rabbet_sql::MaintenanceKind::{self, Analyze, Comment, CreateIndex, DropIndex, Grant, Revoke};
use rabbet_sql::{Maintenance, maintenance};

use crate::descriptor;

fn read(adapter: &str, sql: &str) -> Option<Vec<(MaintenanceKind, String)>> {
    let descriptor = descriptor(adapter);
    let shown = |Maintenance { kind, relations }| {
        (kind, Vec::from_iter(relations.iter().map(|parts| parts.join("/"))).join(" "))
    };
    Some(maintenance(sql, &descriptor.syntax, descriptor.relations.letter_case)?.into_iter().map(shown).collect())
}

#[test]
fn each_kind_is_known_with_its_relations() {
    let index = |is_unique, if_not_exists, has_expression| CreateIndex { is_unique, if_not_exists, has_expression };
    for (sql, kind, relations) in [
        ("analyze", Analyze, ""),
        (r#"/* x */ ANALYZE "Db".S."a""b";"#, Analyze, r#"Db/s/a"b"#),
        ("analyse (verbose, skip_locked true) s.t (a, b), s.u", Analyze, "s/t s/u"),
        ("grant select, update (a) on table s.t, s.u to reader with grant option", Grant, "s/t s/u"),
        ("grant select on all tables in schema s to reader", Grant, ""),
        ("grant usage on schema s to reader", Grant, ""),
        ("grant reader to someone", Grant, ""),
        ("revoke delete on s.t from reader cascade", Revoke, "s/t"),
        ("comment on materialized view s.t is $$a; delete from t$$", Comment, "s/t"),
        ("comment on column s.t.a is null", Comment, "s/t"),
        ("comment on constraint c on s.t is 'x'", Comment, "s/t"),
        ("comment on schema s is 'x'", Comment, ""),
        ("create index on s.t (a desc, \"B\") with (fillfactor = 70)", index(false, false, false), "s/t"),
        (
            "create unique index concurrently if not exists i on only s.t using btree (a)",
            index(true, true, false),
            "s/t",
        ),
        ("create index i on s.t (lower(a))", index(false, false, true), "s/t"),
        ("create index i on s.t (a) where b", index(false, false, true), "s/t"),
        ("drop index if exists s.i, s.j", DropIndex, ""),
    ] {
        assert_eq!(read("postgres", sql), Some(vec![(kind, relations.to_owned())]), "{sql}");
    }
    assert_eq!(
        read("duckdb", r#"analyze "S".T; drop index i"#),
        Some(vec![(Analyze, "s/t".into()), (DropIndex, "".into())])
    );
    assert_eq!(read("databricks", "analyze table `s`.t compute statistics"), Some(vec![(Analyze, "s/t".into())]));
    assert_eq!(read("postgres", " -- nothing\n;"), Some(Vec::new()));
}

#[test]
fn anything_else_is_not_maintenance() {
    for sql in [
        "explain analyze delete from t",
        "select 1 as analyze",
        r#""analyze" t"#,
        "analyze delete from t",
        "analyze select(f)",
        "analyze t u",
        "analyze (t",
        "vacuum analyze t",
        "grant select on t to a; delete from t",
        "grant select on t to a delete from t",
        "grant select (a on t to b; delete from t",
        "comment on table t is f()",
        "comment on table t is 'open",
        "create index i on t",
        "create table i (a int)",
        "drop index i cascade",
        "drop table t",
    ] {
        assert_eq!(read("postgres", sql), None, "{sql}");
    }
    assert_eq!(read("mysql", "analyze /*! delete from */ t"), None);
}
