//! Many runs at once take turns, and leave the rows that they would have left one after another.

use crate::background::{finish, start, wait_for};
use crate::support::Project;

const RUNS: usize = 8;

/// Tables, a view on each, views that join those to the next table, and a table on each of those. Beside them are a
/// seed, a snapshot, and models that count the runs: one by a query in its Jinja, one by a subquery.
fn lattice() -> Project {
    let table = "{{ config(materialized='table') }}";
    let project = Project::on_postgres()
        .with_profile(serde_json::json!({"schema": "shop"}))
        .with_file("seeds/rates.csv", "id,rate\n1,10\n2,20\n")
        .with_file(
            "snapshots/history.sql",
            "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
             select * from {{ ref('t0') }}{% endsnapshot %}",
        )
        .with_model(
            "asked",
            "{{ config(materialized='incremental', pre_hook='select pg_sleep(0.01)') }}
             select {{ run_query('select max(n) from ' ~ this)[0][0] if is_incremental() else 0 }} + 1 as n",
        )
        .with_model(
            "counted",
            "{{ config(materialized='incremental', skip_merge_on_empty_source=true) }}
             select {% if is_incremental() %} (select max(n) from {{ this }}) + {% endif %} 1 as n",
        )
        .with_model(
            "merged",
            "{{ config(materialized='incremental', unique_key='id') }} select * from {{ ref('w1') }}",
        );
    for n in 0..3 {
        let next = (n + 1) % 3;
        project.write(
            &format!("models/t{n}.sql"),
            format!("{table} select id, rate + {n} as rate from {{{{ ref('rates') }}}}"),
        );
        project.write(&format!("models/v{n}.sql"), format!("select * from {{{{ ref('t{n}') }}}}"));
        project.write(
            &format!("models/w{n}.sql"),
            format!("select id, v.rate + t.rate as rate from {{{{ ref('v{n}') }}}} v join {{{{ ref('t{next}') }}}} t using (id)"),
        );
        project.write(
            &format!("models/x{n}.sql"),
            format!("{table} select sum(rate) as total from {{{{ ref('w{n}') }}}}"),
        );
    }
    project
}

/// Every fifth round starts with no schema, so that the runs all make the first build.
fn crowd(rounds: std::ops::Range<usize>, isolation: &str, flags: &str) {
    let project = lattice();
    project.execute(&format!(
        "do $$ begin execute format('alter database %I set default_transaction_isolation = %L', current_database(), '{isolation}'); end $$"
    ));
    for round in rounds {
        if round % 5 == 0 {
            project.execute("drop schema if exists shop cascade");
        }
        let builds: Vec<_> =
            (0..RUNS).map(|run| start(&project, &format!("build {flags} --target-path target/{run}"))).collect();
        builds.into_iter().map(finish).collect::<Vec<_>>().into_iter().for_each(|run| _ = run.exits_with(0));
        if round % 5 == 0 {
            project.execute("create view shop.by_hand as select sum(rate) as total from shop.w0");
        }
        let count = RUNS * (round % 5 + 1);
        for counter in ["asked", "counted"] {
            let found = project.rows(&format!("select count(*), count(distinct n), max(n) from shop.{counter}"));
            assert_eq!(found, [vec![count.to_string(); 3]], "{counter}, round {round}");
        }
        let totals = "select x0.total, x1.total, x2.total, by_hand.total, (select sum(rate) from shop.merged),
              (select count(*) from shop.history), (select count(*) from shop.rates),
              (select count(*) from information_schema.tables where table_schema = 'shop' and table_name !~ '^_')
            from shop.x0, shop.x1, shop.x2, shop.by_hand";
        assert_eq!(project.rows(totals), [["62", "66", "64", "62", "66", "2", "2", "18"]], "round {round}");
    }
}

#[test]
fn twenty_rounds_of_eight_builds_lose_nothing_and_fail_nothing() {
    crowd(0..15, "read committed", "");
    crowd(15..20, "repeatable read", "");
}

#[test]
fn builds_that_skip_unchanged_nodes_take_turns_too() {
    crowd(0..3, "read committed", "--skip-unchanged");
}

#[test]
fn a_node_that_loses_a_deadlock_starts_over() {
    let project = Project::on_postgres().with_model(
        "totals",
        "{{ config(materialized='table', pre_hook='insert into main.trail values (1)', post_hook='lock table main.other') }} select 1 as n",
    );
    project.execute("create table trail (n int); create table other ()");
    let mut rival = project.database().connect();
    let mut send = |sql| _ = rival.run(sql, rabbet_transport::Fetch::Nothing).unwrap();
    send("begin; set deadlock_timeout = '1h'; lock table main.other");
    let project = project.with_settings("models: {+sql_header: \"set local deadlock_timeout = '3s';\"}");
    let child = start(&project, "run --debug");
    let waiters = "select from pg_stat_activity where datname = current_database() and wait_event = 'relation'";
    wait_for(|| (!project.rows(waiters).is_empty()).then_some(()));
    send("lock table main.trail; commit");
    finish(child).exits_with(0).prints("starts over: deadlock detected");
    assert_eq!(project.rows("select count(*) from trail"), [["1"]]);
}

/// Under `--skip-unchanged` the new rows are committed under a scratch name before the swap.
#[test]
fn a_watched_rebuild_that_loses_a_deadlock_in_its_swap_starts_over() {
    let project = Project::on_postgres()
        .with_table_model("base", "select 1 as n")
        .with_table_model("totals", "select n + {{ var('extra', 0) }} as n from {{ ref('base') }}");
    project.rabbet("run").exits_with(0);
    project.execute(
        "do $$ begin execute format('alter database %I set deadlock_timeout = %L', current_database(), '3s'); end $$",
    );
    let mut rival = project.database().connect();
    let mut send = |sql| _ = rival.run(sql, rabbet_transport::Fetch::Nothing).unwrap();
    send("begin; set deadlock_timeout = '1h'; lock table main.totals in access share mode");
    let child = start(&project, "run --debug --skip-unchanged --select totals --vars '{extra: 1}'");
    let waiters = "select from pg_stat_activity where datname = current_database() and wait_event = 'relation'";
    wait_for(|| (!project.rows(waiters).is_empty()).then_some(()));
    let key = "select (classid::int8 << 32) | objid::int8 from pg_locks where locktype = 'advisory' and granted
        and database = (select oid from pg_database where datname = current_database()) limit 1";
    let waiting = format!("select pg_advisory_xact_lock({}); commit", project.rows(key)[0][0]);
    send(&waiting);
    finish(child).exits_with(0).prints("starts over: deadlock detected");
    assert_eq!(project.rows("select n from totals"), [["2"]]);
}
