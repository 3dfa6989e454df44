//! What others have put on a copy stays there, or the copy fails and nothing changes.

use serde_json::json;

use super::copies::origin;
use super::extracting;
use crate::support::Project;

/// Each keeps `id` and `state`, and gives the origin these columns.
const CHANGES: [(&str, &[&str]); 4] = [
    ("update orders set state = 'paid'", &["1", "paid"]),
    ("alter table orders add note text default 'a'", &["1", "paid", "a"]),
    ("alter table orders alter id type bigint, drop note", &["1", "paid"]),
    ("drop table orders; create table orders as select 'b' as tag, 'sent' as state, 1 as id", &["b", "sent", "1"]),
];

fn keeps(target: Project, attributes: &str, listing: &str) -> Project {
    let origin = origin();
    let project = extracting(target, &origin, &["orders"], json!({}));
    project.rabbet("extract").exits_with(0);
    project.execute(attributes);
    let before = project.rows(listing);
    assert!(before.len() > 1);
    for (change, row) in CHANGES {
        origin.execute(change);
        project.rabbet("extract").exits_with(0);
        assert_eq!(project.rows("select * from app__orders"), [row]);
        assert_eq!(project.rows(listing), before, "{change}");
    }
    project
}

#[test]
fn postgres_keeps_grants_row_security_indexes_and_views() {
    let attributes = "grant select on app__orders to pg_monitor; grant update (state) on app__orders to pg_monitor;
        alter default privileges grant select on tables to public;
        alter table app__orders add primary key (id), add check (state <> ''), enable row level security;
        create index on app__orders (lower(state)) where state > ''; comment on column app__orders.state is 'Noted.';
        create policy hidden on app__orders as restrictive for select to pg_monitor using (state <> 'secret');
        create table lines (state text); create policy known on lines using (state in (select state from app__orders));
        create materialized view counted as select count(id) as n from app__orders";
    let listing = "select concat(relacl, relrowsecurity) from pg_class where relname = 'app__orders'
        union all select concat(attacl, attnotnull, col_description(attrelid, attnum)) from pg_attribute
          where attrelid = 'app__orders'::regclass and attname in ('id', 'state')
        union all select indexdef from pg_indexes where tablename = 'app__orders'
        union all select pg_get_constraintdef(oid) from pg_constraint where conrelid = 'app__orders'::regclass
        union all select p::text from pg_policies p
        union all select n::text from counted order by 1";
    for autocommit in [false, true] {
        keeps(Project::on_postgres().with_profile(json!({"autocommit": autocommit})), attributes, listing);
    }
}

#[test]
fn duckdb_keeps_keys_and_indexes() {
    let attributes = r#"alter table app__orders add primary key (id); create index "by (state" on app__orders (state);
        create unique index both_ways on app__orders (lower(state), id)"#;
    let listing = "select sql from duckdb_indexes()
        union all select constraint_text from duckdb_constraints() where table_name = 'app__orders' order by 1";
    for is_off in [false, true] {
        keeps(Project::on_duckdb().with_profile(json!({"disable_transactions": is_off})), attributes, listing);
    }
}

#[test]
fn mysql_keeps_indexes() {
    let listing = "select index_name, column_name, non_unique from information_schema.statistics
        where table_schema = database() and table_name = 'app__orders' order by 1";
    keeps(Project::on_mysql(), "alter table app__orders add unique one (id), add index two (state(4))", listing);
}

#[test]
fn an_index_goes_with_its_column() {
    for target in [Project::on_duckdb(), Project::on_postgres()] {
        let origin = origin();
        let project = extracting(target, &origin, &["orders"], json!({}));
        project.rabbet("extract").exits_with(0);
        project.execute("create index one on app__orders (id); create index two on app__orders (id, lower(state))");
        origin.execute("alter table orders drop state");
        project.rabbet("extract").exits_with(0);
        assert_eq!(project.rows("select indexname::text from pg_indexes where tablename = 'app__orders'"), [["one"]]);
    }
}

#[test]
fn a_column_that_someone_needs_is_not_dropped_but_the_projects_own_view_is() {
    let origin = origin();
    let project = extracting(Project::on_postgres(), &origin, &["orders"], json!({}))
        .with_model("staged", "select * from {{ source('app', 'orders') }}");
    project.rabbet("run").exits_with(0);
    origin.execute("alter table orders drop state");
    for (creation, name, removal) in [
        ("create policy hidden on app__orders using (state = 'new')", "hidden", "drop policy hidden on app__orders"),
        ("create view states as select state from app__orders", "states", "drop view states"),
    ] {
        project.execute(creation);
        project.rabbet("run").exits_with(1).prints(name);
        assert_eq!(project.rows("select * from staged"), [["1", "new"]]);
        project.execute(removal);
    }
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select * from staged"), [["1"]]);
}

#[test]
fn a_unique_index_that_the_new_rows_break_keeps_the_old_ones() {
    for target in super::copies::TARGETS {
        let origin = origin();
        let project = extracting(target(), &origin, &["orders"], json!({}));
        project.rabbet("extract").exits_with(0);
        project.execute("create unique index one on app__orders (id)");
        origin.execute("insert into orders values (1, 'again')");
        project.rabbet("extract").exits_with(1);
        assert_eq!(project.rows("select * from app__orders"), [["1", "new"]]);
    }
}
