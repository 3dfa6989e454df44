//! Tests, snapshots, look-back windows and the date.

use super::*;
use crate::support::on_both;

const TESTS: &str = "
models:
  - name: orders
    columns:
      - {name: id, data_tests: [unique, {not_null: {config: {store_failures: true}}}]}
      - {name: amount, data_tests: [{accepted_values: {arguments: {values: [10]}, config: {severity: warn}, name: is_ten}}]}
unit_tests:
  - {name: keeps_rows, model: orders, given: [{input: \"source('app', 'raw')\", rows: [{id: 1}]}], expect: {rows: [{id: 1}]}}";

#[test]
fn a_test_that_passed_is_left_out_and_one_that_did_not_runs_again() {
    on_both(|project| {
        let project = with_models(with_sources(project, &[]), &[("orders", "select * from @raw")])
            .with_file("models/orders.yml", TESTS)
            .with_file("tests/recent.sql", expanded("select 1 from #orders where now() < timestamp '2000-01-01'"));
        project.rabbet(SKIPPING).exits_with(0);
        let always = ["not_null_orders_id", "recent"];
        project.rabbet("test --skip-unchanged").exits_with(0);
        assert_eq!(tests_run(&project), always);
        let skipped = project.result("unique_orders_id");
        assert_eq!((&skipped["status"], &skipped["failures"]), (&"pass".into(), &0.into()));

        project.execute("update main.raw set amount = 11");
        for _ in 0..2 {
            project.rabbet(SKIPPING).exits_with(0).prints("WARN=1");
            assert_eq!(tests_run(&project), [&["is_ten"][..], &always].concat());
        }
        project.execute("insert into main.orders values (1, 10)");
        (0..2).for_each(|_| drop(project.rabbet("test --skip-unchanged").exits_with(1)));

        project.write("models/orders.yml", TESTS.replace("expect: {rows: [{id: 1}]}", "expect: {rows: [{id: 2}]}"));
        project.rabbet(SKIPPING).exits_with(1).prints("actual differs from expected");
    });
}

#[test]
fn a_tests_thresholds_and_count_are_part_of_it() {
    on_both(|project| {
        let test = |config: &str| expanded(&format!("{{{{ config({config}) }}}} select id, amount from @raw"));
        let summed = "fail_calc='sum(amount)', warn_if='> 10', error_if";
        let project = with_models(with_sources(project, &[]), &[("any", "select 1 as n")])
            .with_file("tests/small.sql", test(&format!("{summed}='> 10'")));
        (0..2).for_each(|_| drop(project.rabbet(SKIPPING).exits_with(0)));
        assert_eq!(tests_run(&project), NONE);
        project.execute("update main.raw set amount = 11");
        project.rabbet(SKIPPING).exits_with(1);
        project.execute("update main.raw set amount = 10");
        project.write("tests/small.sql", test(&format!("{summed}='> 9'")));
        project.rabbet(SKIPPING).exits_with(1);
    });
}

#[test]
fn a_snapshot_rests_once_a_run_has_changed_nothing() {
    on_both(|project| {
        let snapshot = |name: &str, config: &str| {
            format!("{{name: {name}, relation: \"source('app', 'raw')\", config: {{unique_key: id, {config}}}}}")
        };
        let checked = snapshot("checked", "strategy: check, check_cols: all, hard_deletes: invalidate");
        let clocked = snapshot("clocked", "strategy: check, check_cols: [amount], updated_at: 'now()::timestamp'");
        let project =
            with_sources(project, &[]).with_file("snapshots/all.yml", format!("snapshots: [{checked}, {clocked}]"));
        for change in ["update main.raw set amount = 11", "delete from main.raw", "select 1"] {
            (0..2).for_each(|_| assert_eq!(skipped(&project), NONE));
            assert_eq!(skipped(&project), ["checked"]);
            project.execute(change);
        }
        assert_eq!(project.rows("select count(*), count(dbt_valid_to) from main.checked"), [["2", "2"]]);
    });
}

#[test]
fn a_window_that_writes_the_same_rows_again_settles_and_wakes_no_child() {
    on_both(|project| {
        let window = "{{ config(materialized='incremental', unique_key='id') }} select * from @raw \
            {% if is_incremental() %} where id >= (select max(id) - 3 from {{ this }} ) {% endif %}";
        let project = with_models(
            with_sources(project, &[]),
            &[("events", window), ("total", "select sum(amount) as n from #events")],
        );
        for total in ["10", "11"] {
            assert_eq!(ran(&project), ["events", "total"]);
            assert_eq!(ran(&project), ["events"]);
            assert_eq!(ran(&project), NONE);
            assert_eq!(project.rows("select n from main.total"), [[total]]);
            project.execute("insert into main.raw values (0, 1)");
        }
    });
}

#[test]
fn the_date_is_an_input() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("dated", "select current_date as day"),
                ("viewed", "{{ config(materialized='view') }} select id, current_date as day from @raw"),
                ("over_date", "select day from #viewed"),
                ("over_id", "select id from #viewed"),
            ],
        );
        assert_eq!(skipped(&project), NONE);
        project.execute(r#"update main._rabbet_builds set record = replace(record, '"date":"2', '"date":"1')"#);
        assert_eq!(ran(&project), ["dated", "over_date"]);
        // The next run can fall on the next day.
        assert!(ran(&project).is_empty() || ran(&project).is_empty());
    });
}

#[test]
fn a_microbatch_model_rests_while_its_windows_and_their_rows_do() {
    on_both(|project| {
        let model = "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', \
            begin='2024-01-01', batch_size='day', \
            unique_key='id' if target.type == 'postgres' else none) }} select * from #timed";
        let timed =
            "{{ config(event_time='seen_at') }} select id, amount, timestamp '2024-01-02 12:00' as seen_at from @raw";
        let project = with_models(with_sources(project, &[]), &[("timed", timed), ("events", model)]);
        let ran_until = |day: u8| {
            let window = format!("--event-time-start 2024-01-01 --event-time-end 2024-01-0{day}");
            project.rabbet(&format!("{SKIPPING} {window}")).exits_with(0);
            names_where(&project, false)
        };
        for amount in ["10", "11"] {
            assert_eq!(ran_until(4), ["events", "timed"]);
            assert_eq!(ran_until(4), ["events"]);
            assert_eq!(ran_until(4), NONE);
            assert_eq!(project.rows("select amount from main.events"), [[amount]]);
            project.execute("update main.raw set amount = 11");
        }
        assert_eq!(ran_until(5), ["events"]);
        assert_eq!(ran_until(5), NONE);
        project.execute("delete from main.events");
        assert_eq!(ran_until(5), ["events"]);
        assert_eq!(project.rows("select amount from main.events"), [["11"]]);
    });
}
