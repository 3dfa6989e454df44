//! Other writers and other runs, on Postgres. DuckDB's file admits one process.

use super::*;
use crate::background::{finish, start, wait_for};

fn await_lock_wait(project: &Project, query: &str) {
    let waiting = format!(
        "select 1 from pg_stat_activity where datname = current_database() and wait_event_type = 'Lock' \
         and query like '%{query}%'"
    );
    wait_for(|| project.rows(&waiting).pop());
}

#[test]
fn an_older_transaction_that_commits_later_is_seen() {
    let project = with_models(with_sources(Project::on_postgres(), &[]), &[("totals", "select sum(amount) from @raw")]);
    project.execute("insert into main.raw values (2, 20)");
    let mut late = Writer::of(&project);
    late.execute("begin; update main.raw set amount = 11 where id = 1");
    project.execute("update main.raw set amount = 21 where id = 2");
    assert_eq!(ran(&project), ["totals"]);
    late.execute("commit");
    assert_eq!(ran(&project), ["totals"]);
    assert_eq!(project.rows("select * from main.totals"), [["32"]]);
}

/// The build is held at its `create table`, after each check of its input, while a row arrives.
#[test]
fn a_row_that_comes_and_goes_during_a_build_does_not_stay() {
    let project = with_models(with_sources(Project::on_postgres(), &[]), &[("totals", "select sum(amount) from @raw")]);
    project.execute(
        "create function gate() returns event_trigger language plpgsql as
            'begin if current_query() like ''%sum(amount)%'' then perform pg_advisory_xact_lock_shared(7); end if; end';
        create event trigger gate on ddl_command_start execute function gate()",
    );
    let mut gate = Writer::of(&project);
    gate.execute("select pg_advisory_lock(7)");
    let run = start(&project, SKIPPING);
    await_lock_wait(&project, "sum(amount)");
    project.execute("insert into main.raw values (2, 20)");
    gate.execute("select pg_advisory_unlock(7)");
    finish(run).exits_with(0);
    project.execute("delete from main.raw where id = 2");

    project.rabbet(SKIPPING).exits_with(0);
    assert_eq!(project.rows("select * from main.totals"), [["10"]]);
}

#[test]
fn runs_at_once_leave_only_true_records() {
    let tables = ["a", "b", "c", "d"].map(|name| (name, "select amount + {{ var('extra') }} as total from @raw"));
    let keyed =
        "{{ config(materialized='incremental', unique_key='id') }} select id, {{ var('extra') }} as extra from @raw";
    let project = with_models(with_sources(Project::on_postgres(), &[]), &[&tables[..], &[("keyed", keyed)]].concat());
    let command = |extra: usize| format!("run --skip-unchanged --target-path t{extra} --vars '{{extra: {extra}}}'");
    project.rabbet("run --vars '{extra: 0}'").exits_with(0);
    for last in 1..=3 {
        let runs: Vec<_> = (1..=3).map(|extra| start(&project, &command(extra))).collect();
        runs.into_iter().for_each(|run| drop(finish(run).exits_with(0).omits("could not be recorded")));
        project.rabbet(&command(last)).exits_with(0);
        let all = "select * from a union select * from b union select * from c union select * from d";
        assert_eq!(project.rows(all), [[(10 + last).to_string()]]);
        assert_eq!(project.rows("select extra from keyed"), [[last.to_string()]]);
        assert_eq!(project.rows("select count(*) from _rabbet_builds"), [["5"]]);
    }
}

/// The row comes after the input's scan, while another model waits for a lock, and so before the build's snapshot.
#[test]
fn a_row_that_comes_after_the_scan_and_goes_after_the_build_does_not_stay() {
    let gated = "{{ config(materialized='incremental', unique_key='id') }} select 1 as id, total from #early";
    let total = "select sum(amount) + {{ var('extra', 0) }} as total from @raw";
    let late = format!("{total} -- #gated");
    let project =
        with_models(with_sources(Project::on_postgres(), &[]), &[("early", total), ("gated", gated), ("late", &late)]);
    project.rabbet(SKIPPING).exits_with(0);
    let (mut gate, changed) = (Writer::of(&project), format!("{SKIPPING} --vars '{{extra: 1}}'"));
    gate.execute("begin; select * from main.gated for update");
    let run = start(&project, &changed);
    await_lock_wait(&project, "");
    project.execute("insert into main.raw values (2, 20)");
    gate.execute("rollback");
    finish(run).exits_with(0);
    assert_eq!(project.rows("select * from main.late"), [["31"]]);
    project.execute("delete from main.raw where id = 2");

    project.rabbet(&changed).exits_with(0);
    assert_eq!(project.rows("select * from main.late"), [["11"]]);
}
