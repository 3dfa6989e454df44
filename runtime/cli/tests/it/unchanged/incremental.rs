//! An incremental model is left out only when running it again would change nothing.

use super::*;
use crate::support::on_both;

fn incremental(config: &str, sql: &str) -> String {
    format!("{{{{ config(materialized='incremental', {config}) }}}} {sql}")
}

#[test]
fn only_a_run_that_would_change_nothing_is_left_out() {
    on_both(|project| {
        let (all, null_key) = ("select * from @raw", "select nullif(id, 1) as id, amount from @raw");
        let newer =
            "select * from @raw {% if is_incremental() %} where id > (select max(id) from {{ this }} ) {% endif %}";
        let counting =
            "select 1 as id, {% if is_incremental() %} (select n + 1 from {{ this }} ) {% else %} 1 {% endif %} as n";
        let finer = "select {{ '1.25' if is_incremental() else 'cast(1 as integer)' }} as id";
        let keyed = |strategy: &str| format!("unique_key='id', incremental_strategy='{strategy}'");
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("auto_null", &incremental(&keyed("auto"), null_key)),
                ("default", &incremental("unique_key=['id', 'amount']", all)),
                ("merged", &incremental(&keyed("merge"), all)),
                ("newer", &incremental("", newer)),
                ("appended", &incremental(&keyed("append"), all)),
                ("counting", &incremental(&keyed("merge"), counting)),
                ("outside", &incremental("unique_key='id', incremental_predicates=['1 = 0']", all)),
                ("widened", &incremental(&keyed("delete+insert"), finer)),
                ("timed", &incremental("incremental_predicates=['now() is not null']", "select 1 as id where false")),
            ],
        );
        assert_eq!(skipped(&project), NONE);
        assert_eq!(skipped(&project), ["auto_null", "default", "merged"]);
        assert_eq!(skipped(&project), ["auto_null", "default", "merged", "newer", "widened"]);
        for grown in ["appended", "outside"] {
            assert_eq!(project.rows(&format!("select count(*) from main.{grown}")), [["3"]], "{grown}");
        }
        assert_eq!(project.rows("select n from main.counting"), [["3"]]);

        project.execute("insert into main.raw values (2, 20)");
        assert_eq!(skipped(&project), ["widened"]);
        assert_eq!(skipped(&project), ["auto_null", "default", "merged", "widened"]);
        assert_eq!(project.rows("select count(*) from main.widened where id in (1, 1.25)"), [["2"]]);
    });
}

#[test]
fn a_full_refresh_that_gives_the_same_rows_is_no_proof_of_rest() {
    let project =
        with_models(with_sources(Project::on_duckdb(), &[]), &[("log", &incremental("", "select * from @raw"))]);
    project.rabbet(SKIPPING).exits_with(0);
    project.rabbet("build --skip-unchanged --full-refresh").exits_with(0);
    assert_eq!(ran(&project), ["log"]);
    assert_eq!(project.rows("select count(*) from main.log"), [["2"]]);
}

#[test]
fn a_merge_that_would_fail_the_second_time_is_not_left_out() {
    let twice = "select * from @raw union all select * from @raw";
    let model = incremental("unique_key='id', incremental_strategy='merge'", twice);
    let project = with_models(with_sources(Project::on_postgres(), &[]), &[("doubled", &model)]);
    project.rabbet(SKIPPING).exits_with(0);
    project.rabbet(SKIPPING).exits_with(1);
}

#[test]
fn sql_in_a_merges_config_always_runs() {
    let config = "unique_key='id', incremental_strategy='merge', \
        merge_update_set_expressions={'amount': 'DBT_INTERNAL_DEST.amount + 1'}";
    let model = incremental(config, "select * from @raw");
    let project = with_models(with_sources(Project::on_duckdb(), &[]), &[("summed", &model)]);
    (0..3).for_each(|_| assert_eq!(ran(&project), ["summed"]));
    assert_eq!(project.rows("select amount from main.summed"), [["12"]]);
}
