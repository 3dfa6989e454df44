//! Each thing that a build rests on, changed in turn.

use super::*;
use crate::support::on_both;

#[test]
fn a_change_rebuilds_just_what_it_reaches() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]).with_file("seeds/rates.csv", "rate\n2\n"),
            &[
                ("staged", "{{ config(materialized='view') }} select * from @raw"),
                ("inline", "{{ config(materialized='ephemeral') }} select * from #staged"),
                ("revenue", "select sum(amount * rate) as total from #inline , #rates"),
                ("apart", "select {{ var('n', 1) }} + {{ zero() }} as n"),
            ],
        )
        .with_file("macros/zero.sql", "{% macro zero() %}0{% endmacro %}")
        .with_file("tests/positive.sql", "select * from {{ ref('revenue') }} where total < 0");
        assert_eq!(skipped(&project), NONE);
        project.rabbet(SKIPPING).exits_with(0).prints("Skipped the work of 5 nodes (unchanged: 5).");
        assert_eq!(project.result("positive")["status"], "pass");

        project.execute("update main.raw set amount = 11");
        project.write("macros/unused.sql", "{% macro unused() %}{% endmacro %}");
        assert_eq!(ran(&project), ["revenue"]);
        project.write("seeds/rates.csv", "rate\n3\n");
        project.write("macros/zero.sql", "{% macro zero() %}{# Still nought. #}0{% endmacro %}");
        assert_eq!(ran(&project), ["apart", "rates", "revenue"]);
        assert_eq!(project.rows("select total from main.revenue"), [["33"]]);

        project.execute("update main.revenue set total = 0; alter table main.raw add column note text");
        project.rabbet("build --skip-unchanged --vars '{n: 5}'").exits_with(0);
        assert_eq!(
            project.rows("select total, n, note from main.revenue, main.apart, main.staged"),
            [["33", "5", "NULL"]]
        );
        project.rabbet("build --skip-unchanged --full-refresh --vars '{n: 5}'").exits_with(0);
        assert_eq!(names_where(&project, true), NONE);
    });
}

#[test]
fn a_view_is_followed_as_the_warehouse_holds_it() {
    on_both(|project| {
        project.execute(
            "create table main.hidden as select 1 as amount; create view main.outer as select * from main.hidden",
        );
        let project = with_models(
            with_sources(project, &["outer"]),
            &[
                ("staged", "{{ config(materialized='view') }} select amount from @raw"),
                ("over_model", "select * from #staged"),
                ("over_source", "select * from @outer"),
            ],
        );
        assert_eq!(skipped(&project), NONE);
        project.execute("create or replace view main.staged as select amount from main.hidden");
        for amount in ["2", "3"] {
            project.execute(&format!("update main.hidden set amount = {amount}"));
            project.rabbet("run --skip-unchanged --exclude staged").exits_with(0);
            assert_eq!(project.rows("select * from main.over_model, main.over_source"), [[amount, amount]]);
        }
        assert_eq!(ran(&project), ["over_model", "over_source", "staged"]);
        assert_eq!(project.rows("select * from main.over_model"), [["10"]]);
    });
}

#[test]
fn a_write_during_the_run_reaches_the_models_after_it() {
    on_both(|project| {
        let bump = "update main.raw set amount = amount + 1";
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("a", "select 1 as one from @raw"),
                ("hooked", &format!("{{{{ config(post_hook='{bump}') }}}} select * from #a")),
                ("b", "select amount from @raw , #hooked"),
                (
                    "jinja",
                    &format!("{{% if execute %}}{{% do run_query('{bump}') %}}{{% endif %}} select 1 as one from #b"),
                ),
                ("c", "select amount from @raw , #jinja"),
            ],
        );
        for amounts in [["11", "12"], ["13", "14"], ["15", "16"]] {
            project.rabbet(SKIPPING).exits_with(0);
            assert_eq!(project.rows("select b.amount, c.amount from main.b, main.c"), [amounts]);
        }
    });
}

#[test]
fn a_macro_that_joins_the_materialization_ends_the_skipping() {
    on_both(|project| {
        let project = with_models(with_sources(project, &[]), &[("totals", "select 1 as n")]);
        assert_eq!(ran(&project), ["totals"]);
        let stamped = "{% macro create_table_as(temporary, relation, sql) %}
            create table {{ relation }} as select *, (select amount from main.raw) as stamp from ({{ sql }}) s
        {% endmacro %}";
        project.write("macros/own.sql", stamped);
        for amount in ["11", "12"] {
            project.execute(&format!("update main.raw set amount = {amount}"));
            assert_eq!(ran(&project), ["totals"]);
            assert_eq!(project.rows("select stamp from main.totals"), [[amount]]);
        }
    });
}

#[test]
fn a_large_seed_is_compared_by_its_content() {
    let rows = |last: &str| format!("word\n{}{last}\n", format!("{}\n", "w".repeat(999)).repeat(1100));
    let project = Project::on_duckdb().with_file("seeds/words.csv", rows("a"));
    assert_eq!(ran(&project), ["words"]);
    assert_eq!(ran(&project), NONE);
    project.write("seeds/words.csv", rows("b"));
    assert_eq!(ran(&project), ["words"]);
}

#[test]
fn the_same_rows_in_another_order_are_a_change() {
    let project = Project::on_duckdb()
        .with_file("seeds/words.csv", "word\na\nb\n")
        .with_table_model("first", "select word from {{ ref('words') }} limit 1");
    project.rabbet(SKIPPING).exits_with(0);
    project.write("seeds/words.csv", "word\r\na\r\nb\r\n");
    assert_eq!(ran(&project), ["words"]);
    project.write("seeds/words.csv", "word\nb\na\n");
    assert_eq!(ran(&project), ["first", "words"]);
}

#[test]
fn another_time_zone_rebuilds() {
    on_both(|project| {
        let project = with_sources(project, &[])
            .with_model("hours", "select extract(hour from timestamptz '2024-01-01 12:00+00')::integer as hour");
        let in_zone = |project: Project, zone: &str| match project.warehouse() {
            "duckdb" => project.with_profile(serde_json::json!({"settings": {"TimeZone": zone}})),
            _ => {
                let database = &project.rows("select current_database()::text")[0][0];
                project.execute(&format!("alter database {database} set timezone = '{zone}'"));
                project
            }
        };
        let project = in_zone(project, "UTC");
        assert_eq!(ran(&project), ["hours"]);
        assert_eq!(ran(&project), NONE);
        let project = in_zone(project, "Asia/Tokyo");
        assert_eq!(ran(&project), ["hours"]);
        assert_eq!(project.rows("select * from main.hours"), [["21"]]);
    });
}

#[test]
fn lost_grants_and_indexes_come_back_and_triggers_keep_firing() {
    let project = with_models(
        with_sources(Project::on_postgres(), &[]).with_file("seeds/rates.csv", "rate\n2\n"),
        &[
            ("granted", "{{ config(grants={'select': ['public']}) }} select 1 as n"),
            ("indexed", "{{ config(indexes=[{'columns': ['n']}]) }} select 1 as n"),
        ],
    );
    assert_eq!(skipped(&project), NONE);
    assert_eq!(ran(&project), NONE);
    let index = &project.rows("select indexname::text from pg_indexes where tablename = 'indexed'")[0][0];
    project.execute(&format!(
        "revoke select on main.granted from public; drop index \"{index}\";
        create function bump() returns trigger language plpgsql
            as 'begin update main.raw set amount = amount + 1; return null; end';
        create trigger bump after insert on main.rates execute function bump()"
    ));
    assert_eq!(ran(&project), ["granted", "indexed", "rates"]);
    assert_eq!(ran(&project), ["rates"]);
    assert_eq!(project.rows("select amount from main.raw"), [["12"]]);
}

#[test]
fn proof_carries_on_from_an_extract() {
    on_both(|project| {
        let origin = Project::on_duckdb();
        origin.execute("create table main.raw as select 10 as amount");
        let source = "sources: [{name: app, schema: main, tables: [{name: raw}], \
            config: {extract: {connection: origin, refresh: on_change}}}]";
        let project = project
            .with_origin(origin.database().output())
            .with_file("models/sources.yml", source)
            .with_table_model("totals", &expanded("select amount from @raw"));
        assert_eq!(ran(&project), ["totals"]);
        project.rabbet(SKIPPING).exits_with(0).prints("Skipped the work of 2 nodes (fresh: 1, unchanged: 1).");

        origin.execute("update main.raw set amount = 11");
        project.rabbet("plan").exits_with(0).prints("Planned 2 nodes, run: 1, maybe: 1.");
        assert_eq!(ran(&project), ["totals"]);
        assert_eq!(project.rows("select amount from main.totals"), [["11"]]);
    });
}

#[test]
fn a_description_counts_when_jinja_leaves_persist_docs_as_text() {
    let project = Project::on_duckdb()
        .with_settings("models: {+persist_docs: {relation: \"{{ target.name == 'dev' }}\"}}")
        .with_table_model("noted", "select 1 as n");
    for description in ["First.", "Second."] {
        project.write("models/noted.yml", format!("models: [{{name: noted, description: {description}}}]"));
        assert_eq!(ran(&project), ["noted"]);
        assert_eq!(project.rows("select comment from duckdb_tables() where table_name = 'noted'"), [[description]]);
    }
    assert_eq!(ran(&project), NONE);
}
