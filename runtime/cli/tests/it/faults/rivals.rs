//! A run is interrupted, or meets another, while it holds uncommitted rows.

use std::process::Command;

use crate::background::{start, wait_for};
use crate::support::{Project, Run};

/// Its post-hook waits until `gate` has a row.
fn gated_appender() -> Project {
    let project = Project::on_postgres().with_model(
        "events",
        "{{ config(materialized='incremental', skip_merge_on_empty_source=true, post_hook='select main.wait()') }}
         select id from main.raw {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
    );
    project.execute(
        "create table raw as select generate_series(1, 3) as id; create table events as select 1 as id; create table gate ();
         create function wait() returns void language plpgsql as
           $$ begin while not exists (select from main.gate) loop perform pg_sleep(0.02); end loop; end $$",
    );
    project
}

fn waiting(project: &Project, event: &str) -> bool {
    !project
        .rows(&format!("select from pg_stat_activity where datname = current_database() and wait_event = '{event}'"))
        .is_empty()
}

#[cfg(unix)]
#[test]
fn ctrl_c_cancels_the_statement_and_undoes_the_batch() {
    let project = gated_appender();
    let child = start(&project, "run");
    wait_for(|| waiting(&project, "PgSleep").then_some(()));
    assert!(Command::new("sh").args(["-c", &format!("kill -s INT {}", child.id())]).status().unwrap().success());
    Run::from(child.wait_with_output().unwrap()).exits_with(2);
    assert!(!waiting(&project, "PgSleep"));
    assert_eq!(project.rows("select id from events"), [["1"]]);
}

#[test]
fn two_runs_at_once_take_turns_and_double_no_row() {
    for commands in [["run", "run"], ["run --full-refresh", "run"], ["run --full-refresh", "run --full-refresh"]] {
        let project = gated_appender();
        let first = start(&project, commands[0]);
        wait_for(|| waiting(&project, "PgSleep").then_some(()));
        let second = start(&project, &format!("{} --target-path second", commands[1]));
        wait_for(|| (waiting(&project, "advisory") || waiting(&project, "relation")).then_some(()));
        project.execute("insert into gate default values");
        for child in [first, second] {
            Run::from(child.wait_with_output().unwrap()).exits_with(0);
        }
        assert_eq!(project.rows("select id from events order by id"), [["1"], ["2"], ["3"]], "{commands:?}");
        assert_eq!(project.relation_type("events__dbt_backup"), None);
    }
}

/// Postgres names each table's array type `_name`, cut to 63 bytes, and picks a free one among committed types only.
#[test]
fn two_new_tables_whose_long_names_differ_only_at_the_end_are_both_built() {
    let model = |last: u8| {
        format!(
            "{{{{ config(materialized='table', alias='n' * 62 ~ {last}, post_hook='select pg_sleep(0.5)') }}}} select {last}"
        )
    };
    let project = Project::on_postgres().with_model("one", &model(1)).with_model("two", &model(2));
    project.rabbet("run").exits_with(0);
    let start = "n".repeat(62);
    assert_eq!(project.rows(&format!("table {start}1 union all table {start}2")), [["1"], ["2"]]);
}

#[test]
fn a_query_that_waits_for_a_swap_reads_the_new_rows_whatever_the_databases_isolation_level() {
    let project =
        gated_appender().with_file("tests/has_rows.sql", "select 1 from {{ ref('events') }} having count(*) = 0");
    project.execute(
        "do $$ begin
           execute format('alter database %I set default_transaction_isolation = serializable', current_database());
         end $$",
    );
    let rebuild = start(&project, "run --full-refresh");
    wait_for(|| waiting(&project, "PgSleep").then_some(()));
    let test = start(&project, "test --target-path second");
    wait_for(|| waiting(&project, "relation").then_some(()));
    project.execute("insert into gate default values");
    for child in [rebuild, test] {
        Run::from(child.wait_with_output().unwrap()).exits_with(0);
    }
}
