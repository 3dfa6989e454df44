//! Changes to the database's own objects: functions, operators, types, grants and comments.

use super::*;
use crate::support::on_both;

#[test]
fn a_call_is_seen_however_it_is_written() {
    let project = with_models(
        with_sources(Project::on_postgres(), &[]),
        &[
            ("as_column", "select r.of_row as n from @raw r"),
            ("as_field", "select (amount).of_number as n from @raw"),
            ("as_syntax", "select floor('a'::text) as n"),
            ("of_item", "select (array[10])[1].of_number as n"),
            ("of_result", "select g.of_number as n from generate_series(10, 10) g"),
            ("unrelated", "select p.age, p.pair from (select 1 as age, 2 as pair) p"),
            ("volatile", "select (timestamp '2020-01-01').age"),
        ],
    );
    let functions = |by: u8| {
        let body = |sql: &str| format!("returns int immutable language sql as 'select {sql} * {by}'");
        project.execute(&format!(
            "create or replace function public.of_row(r main.raw) {};
            create or replace function public.of_number(n int) {};
            create or replace function public.floor(t text) {};
            create or replace function public.pair(a int, b int) {}",
            body("r.amount"),
            body("n"),
            body("10"),
            body("a")
        ));
    };
    functions(2);
    assert_eq!(skipped(&project), NONE);
    assert_eq!(ran(&project), ["volatile"]);
    functions(3);
    assert_eq!(skipped(&project), ["unrelated"]);
    assert_eq!(project.rows("select * from as_column, as_field, as_syntax, of_item, of_result"), [["30"; 5]]);
}

#[test]
fn an_extensions_operator_is_pure_only_if_it_is_immutable() {
    let project = with_models(
        with_sources(Project::on_postgres(), &[]),
        &[
            ("alike", "select 'apples'::text % 'apple' as found"),
            ("as_view", "{{ config(materialized='view') }} select 'apple'::text<%'apples' as found"),
            ("distant", "select 'apples'::text <-> 'apple' as distance, 'a' like '%' as found"),
            ("over_view", "select * from #as_view"),
        ],
    );
    project.execute("create extension pg_trgm schema public");
    assert_eq!(skipped(&project), NONE);
    assert_eq!(skipped(&project), ["distant"]);
}

#[test]
fn a_name_that_comes_to_mean_another_object_is_a_change() {
    let cases = [
        (
            "create function live.f() returns int immutable language sql as 'select 1';
            create function next.f() returns int immutable language sql as 'select 2'",
            "live.f()",
        ),
        (
            "create type live.t as enum ('a', 'b'); create type next.t as enum ('b', 'a')",
            "1 + ('a'::live.t > 'b')::int",
        ),
        ("create domain live.t as numeric(2, 1); create domain next.t as numeric(2)", "floor(1.9::live.t)::int"),
        ("create type live.t as (a int, b int); create type next.t as (b int, a int)", "(row(1, 2)::live.t).a"),
    ];
    for (objects, value) in cases {
        let project = Project::on_postgres().with_table_model("chosen", &format!("select {value} as n"));
        project.execute(&format!("create schema live; create schema next; {objects}"));
        assert_eq!(ran(&project), ["chosen"]);
        assert_eq!(ran(&project), NONE, "{value}");
        project.execute("alter schema live rename to retired; alter schema next rename to live");
        assert_eq!(ran(&project), ["chosen"], "{value}");
        assert_eq!(project.rows("select n from chosen"), [["2"]], "{value}");
    }
}

#[test]
fn a_table_has_the_grants_that_a_rebuild_would_give_it() {
    let project = Project::on_postgres().with_table_model("pay", "select 1 as amount");
    project.rabbet(SKIPPING).exits_with(0);
    for (change, may_read) in [
        ("alter default privileges grant select on tables to pg_monitor", "true"),
        ("alter default privileges revoke select on tables from pg_monitor", "false"),
        ("grant select (amount) on pay to pg_monitor", "false"),
    ] {
        project.execute(change);
        assert_eq!(ran(&project), ["pay"], "{change}");
        assert_eq!(project.rows("select has_column_privilege('pg_monitor', 'pay', 'amount', 'select')"), [[may_read]]);
        assert_eq!(ran(&project), NONE);
    }
}

#[test]
fn a_columns_comment_and_its_not_null_come_back() {
    on_both(|project| {
        let column = "{name: n, data_type: int, description: Counted., constraints: [{type: not_null}]}";
        let config = "{contract: {enforced: true}, persist_docs: {columns: true}}";
        let project = project
            .with_table_model("noted", "select 1 as n")
            .with_file("models/noted.yml", format!("models: [{{name: noted, config: {config}, columns: [{column}]}}]"));
        project.rabbet(SKIPPING).exits_with(0);
        for change in ["comment on column main.noted.n is 'Guessed.'", "alter table main.noted alter n drop not null"] {
            assert_eq!(ran(&project), NONE);
            project.execute(change);
            assert_eq!(ran(&project), ["noted"], "{change}");
        }
    });
}

#[test]
fn on_duckdb_values_that_print_alike_differ() {
    let either = "::union(a int, b int)";
    let cases = [
        ("list", "[1::variant]".to_owned(), "['1'::variant]".to_owned()),
        ("member", format!("union_value(a := 1){either}"), format!("union_value(b := 1){either}")),
        ("width", "{'a': 1::int}::variant".to_owned(), "{'a': 1::bigint}::variant".to_owned()),
    ];
    let mut project = with_sources(Project::on_duckdb(), &["raw_list", "raw_member", "raw_width"]);
    for (name, before, _) in &cases {
        project.execute(&format!("create table raw_{name} as select {before} as v"));
        project = with_models(project, &[(name, &format!("select v from @raw_{name}"))]);
    }
    assert_eq!(skipped(&project), NONE);
    assert_eq!(ran(&project), NONE);
    cases.iter().for_each(|(name, _, after)| project.execute(&format!("update raw_{name} set v = {after}")));
    assert_eq!(skipped(&project), NONE);
}
