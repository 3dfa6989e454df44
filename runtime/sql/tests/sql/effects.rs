use rabbet_sql::TransactionControl::{Begin, Commit, Rollback};
use rabbet_sql::{
    LastingEffects, Syntax, bare_transaction_control, is_query, may_change_session,
    may_change_session_besides_its_table, starts_with, transaction_control,
};

use crate::syntax;

#[test]
fn the_verb_is_found_behind_every_kind_of_comment() {
    assert!(starts_with("\u{feff}# a\n// b\n/* c */ CALL p()", &["call"], &Syntax::default()));
    assert!(starts_with("/* /* */ select */ -- a\rcall p()", &["call"], &syntax("postgres")));
    assert!(starts_with("/*!50000 call p() */", &["call"], &syntax("mysql")));
    assert!(starts_with("create /* a */\ndatabase d", &["create", "database"], &syntax("clickhouse")));
    assert!(!starts_with("select 'create database'", &["create", "database"], &syntax("clickhouse")));
    assert!(!starts_with("call_center: begin end", &["call"], &syntax("mysql")));
    for sql in ["-- a\nselect 1", "((select 1))", "select*from t", "/* a */WITH a as (select 1) select 2"] {
        assert!(is_query(sql, &syntax("bigquery")), "{sql}");
    }
    assert!(!is_query("-- select\ncreate table t as select 1", &syntax("bigquery")));
}

#[test]
fn a_transaction_is_begun_and_ended_by_its_own_statements_alone() {
    for (sql, control, is_bare) in [
        ("/* a */\ncommit work; -- b", Some(Commit), true),
        ("begin/* a */;", Some(Begin), true),
        ("/* /* */ rollback */ start transaction", Some(Begin), true),
        ("abort", Some(Rollback), true),
        ("begin read only", Some(Begin), false),
        ("begin; select 1", Some(Begin), false),
        ("rollback work to savepoint s", None, false),
        ("-- commit", None, false),
        ("/* a */ select 1 /* b */ commit", None, false),
        ("begin select 1; end", None, false),
        ("start replica", None, false),
    ] {
        assert_eq!(transaction_control(sql, &syntax("postgres")), control, "{sql}");
        assert_eq!(bare_transaction_control(sql, &syntax("postgres")), control.filter(|_| is_bare), "{sql}");
    }
}

#[test]
fn plain_statements_leave_nothing_and_the_rest_may() {
    for sql in [
        "\ncreate table t as (select temperature from u);\ninsert into t values (1);",
        "-- a temp fix; use with care\nselect 'a; call me', $$ := $$",
    ] {
        assert!(!may_change_session(sql, &syntax("postgres")), "{sql}");
    }
    for (adapter, sql) in [
        ("postgres", "select 1; SET ROLE x"),
        ("postgres", "create temp table t (a int)"),
        ("postgres", r#"create table "pg_temp".t (a int)"#),
        ("postgres", "/* /* */ select */ set role x"),
        ("postgres", "select set_config()"),
        ("duckdb", "-- select\ruse other"),
        ("duckdb", r"select '\'; use other; select '\'"),
        ("mysql", "# select\nuse other"),
        ("mysql", "/*!40101 set names latin1 */"),
        ("mysql", "select 1--1; use other"),
        ("mysql", "select @n := 1"),
        ("mysql", "select $$'$$; use other"),
        ("snowflake", "with p as procedure() returns int as $$ 1 $$ call p()"),
        ("snowflake", "alter /* the */ session set a = 1"),
    ] {
        assert!(may_change_session(sql, &syntax(adapter)), "{sql}");
    }
}

#[test]
fn only_the_staged_table_is_excused() {
    let may_change = |sql| may_change_session_besides_its_table(sql, &syntax("postgres"));
    assert!(!may_change("/* a */ create temporary table t as select 1"));
    assert!(may_change("create temporary table t as select setseed(1)"));
    assert!(may_change("create temporary table t (a int); create temporary table u (a int)"));
}

fn lasting(sql: &str) -> LastingEffects {
    let mut effects = LastingEffects::default();
    effects.add(sql, &syntax("postgres"));
    effects
}

#[test]
fn a_custom_setting_survives_a_reset_however_it_is_written() {
    for sql in [
        "set app.tenant = 1",
        "SET LOCAL /* a */ app . tenant TO'a'",
        r#"set "app.tenant" = 1"#,
        "set app.größe = 1",
        "set local.tenant = 1",
        "reset app.tenant",
        "select set_config /* a */ ('app.tenant', 'a', false)",
        "select set_config('app' || '.tenant', 'a', false)",
        "select set_config(name, 'a', false) from t",
        "select setseed(0.5)",
        "do $$ begin set app.tenant = 1; end $$",
        "do $a$ begin execute 'select set_config(''app.tenant'', ''a'', false)'; end $a$",
        "do $$ begin execute 'set app.' || name; end $$",
        r"do E'begin\nset app.tenant = 1; end'",
        "create function f() returns int set app.tenant from current return 1",
    ] {
        assert!(lasting(sql).survives_reset, "{sql}");
    }
    for sql in [
        "set search_path = a, b",
        "select set_config('timezone', 'UTC', false)",
        "update t set a = u.b from u -- set app.tenant = 1",
        "select 'The sun set early. We left', offset_days from dataset.t",
    ] {
        assert_eq!(lasting(sql), LastingEffects::default(), "{sql}");
    }
    assert!(lasting("create /* a */ or replace\nfunction f()").creates_routine);
    assert!(lasting("do $$ begin create extension dblink; end $$").creates_routine);
}
