//! Which extracts a command copies, and what becomes of the earlier copy.

use serde_json::json;

use super::{extracting, fresh};
use crate::support::Project;

pub const TARGETS: [fn() -> Project; 3] = [Project::on_duckdb, Project::on_postgres, Project::on_mysql];

pub fn origin() -> Project {
    let origin = Project::on_postgres();
    origin.execute("create table orders as select 1 as id, 'new' as state; create table other as select 5 as n");
    origin
}

#[test]
fn a_command_copies_the_extracts_upstream_of_its_selection() {
    let origin = origin();
    let project = extracting(Project::on_duckdb(), &origin, &["orders", "other"], json!({}))
        .with_settings("on-run-start: create or replace table hooked as select 1")
        .with_model("staged", "select * from {{ source('app', 'orders') }}")
        .with_table_model("report", "select count(*) as n from {{ ref('staged') }}");
    project.rabbet("extract --select source:app.other").exits_with(0);
    assert_eq!(project.statuses(), ["app.other: success"]);
    assert_eq!(project.relation_type("hooked"), None);

    let project = project.with_settings("");
    project.rabbet("build").exits_with(0).prints("OK extracted source app.orders").prints("COPY 1");
    assert_eq!(project.statuses(), ["app.orders: success", "report: success", "staged: success"]);

    origin.execute("insert into orders values (2, 'paid')");
    project.rabbet("run --exclude source:app").exits_with(0);
    assert_eq!(project.rows("select n from report"), [["1"]]);
    project.rabbet("run --select report").exits_with(0);
    assert_eq!(project.rows("select n from report"), [["2"]]);

    project.rabbet("extract --select report").exits_with(0).prints("SKIPPED-fresh");
    assert_eq!(fresh(&project), ["orders"]);
    project.rabbet("extract --full-refresh").exits_with(0).omits("SKIPPED-fresh");
}

#[test]
fn a_failed_copy_keeps_the_earlier_one_skips_its_children_and_is_retried() {
    for target in TARGETS {
        let origin = origin();
        origin.execute("create view ratios as select id, 10 / (5000 - id) as ratio, state from orders");
        let project = extracting(target(), &origin, &["ratios"], json!({"max_bytes": 100_000}))
            .with_table_model("total", "select count(*) as n from {{ source('app', 'ratios') }}");
        project.rabbet("run").exits_with(0).prints("it is a view");

        origin.execute("insert into orders select n, 'new' from generate_series(2, 5000) as n");
        project.rabbet("run").exits_with(1).prints("in the origin `origin`: division by zero");
        assert_eq!(project.statuses(), ["app.ratios: error", "total: skipped"]);
        origin.execute("delete from orders where id = 5000; update orders set state = repeat('x', 50)");
        project.rabbet("retry").exits_with(1).prints("max_bytes");
        assert_eq!(project.rows("select id, state from app__ratios"), [["1", "new"]]);
        assert_eq!(project.rows("select r.rows from _rabbet_extracts as r"), [["1"]]);
        assert!(project.database().run("select 1 from app__ratios__dbt_tmp").is_err());

        origin.execute("update orders set state = ''");
        project.rabbet("retry").exits_with(0);
        assert_eq!(project.rows("select n from total"), [["4999"]]);
    }
}

#[test]
fn views_on_the_copy_keep_working_as_its_rows_and_columns_change() {
    for target in TARGETS {
        let origin = origin();
        let project = extracting(target(), &origin, &["orders"], json!({}));
        project.rabbet("extract").exits_with(0);
        project.execute(
            "create view states as select id, state from app__orders; create view above as select * from states",
        );
        let changes = [
            ("update orders set state = 'paid'", "paid"),
            ("alter table orders add note text; update orders set state = 'sent'", "sent"),
            ("alter table orders alter id type bigint, drop note; update orders set state = 'done'", "done"),
        ];
        for (change, state) in changes {
            origin.execute(change);
            project.rabbet("extract").exits_with(0);
            assert_eq!(project.rows("select id, state from above"), [["1", state]]);
            project.rabbet("extract").exits_with(0).prints("SKIPPED-fresh");
        }
        assert_eq!(project.rows("select * from app__orders"), [["1", "done"]]);
        assert!(project.database().run("select 1 from app__orders__dbt_backup").is_err());
    }
}

#[test]
fn a_copy_that_is_lost_edited_or_of_another_origin_is_made_again() {
    for target in TARGETS {
        let origin = origin();
        let project = extracting(target(), &origin, &["orders"], json!({}));
        project.rabbet("extract").exits_with(0);
        let mishaps = [
            "drop table app__orders",
            "delete from app__orders",
            "alter table app__orders drop column state",
            "update _rabbet_extracts set format_version = 99",
            "update app__orders set state = 'old'",
            "insert into app__orders select * from app__orders",
        ];
        for mishap in mishaps {
            project.execute(mishap);
            project.rabbet("extract").exits_with(0).omits("SKIPPED");
            assert_eq!(project.rows("select id, state from app__orders"), [["1", "new"]]);
        }
        let project = extracting(project, &origin, &["orders"], json!({"max_rows": 0}));
        project.rabbet("extract").exits_with(1).prints("its declaration has changed").prints("max_rows");
        let twin = self::origin();
        extracting(project, &twin, &["orders"], json!({}))
            .rabbet("extract")
            .exits_with(0)
            .prints("its origin is another");
    }
}

#[test]
fn an_origin_in_a_file_is_never_written_or_made() {
    let origin = Project::on_duckdb();
    let project = extracting(Project::on_duckdb(), &origin, &["orders"], json!({}));
    project.rabbet("extract").exits_with(1).prints("in the origin");
    assert!(!origin.path("demo.duckdb").exists());

    origin.execute("create table orders as select 1 as id");
    let before = std::fs::read(origin.path("demo.duckdb")).unwrap();
    project.rabbet("extract").exits_with(0);
    assert!(std::fs::read(origin.path("demo.duckdb")).unwrap() == before);
}

#[test]
fn a_duckdb_origin_that_fails_after_its_first_rows_leaves_no_copy() {
    let origin = Project::on_duckdb();
    origin.execute("create view late as select if(range = 300000, error('too far'), range) as n from range(400000)");
    let project = extracting(Project::on_postgres(), &origin, &["late"], json!({}));
    project.rabbet("extract").exits_with(1).prints("too far");
    assert_eq!(project.relation_type("app__late"), None);
}

#[test]
fn the_target_can_be_its_own_origin() {
    let project = Project::on_duckdb();
    project.execute("create table orders as select 1 as id");
    let output = project.database().output();
    let project = project.with_origin(output).with_file(
        "models/app.yml",
        "sources: [{name: app, schema: main, config: {extract: {connection: origin}}, tables: [{name: orders}]}]",
    );
    project.rabbet("extract").exits_with(0);
    assert_eq!(project.rows("select id from origin_ext.app__orders"), [["1"]]);
}
