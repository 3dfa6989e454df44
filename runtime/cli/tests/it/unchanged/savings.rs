//! The saving that a run reports, and `--verify-skips`.

use super::*;
use crate::support::on_both;

fn seconds(project: &Project, node: &str, key: &str) -> Option<f64> {
    project.result(node)["adapter_response"][key].as_f64()
}

#[test]
fn the_saving_is_the_last_real_runs_time_less_the_proof() {
    let project = with_models(with_sources(Project::on_duckdb(), &[]), &[("totals", "select * from @raw")]);
    project.rabbet("run").exits_with(0).omits("Skipping");
    project.rabbet(SKIPPING).exits_with(0).prints("more than it saved: 0.00s of work");
    assert_eq!(seconds(&project, "totals", "seconds_saved"), None);

    project.execute(
        r#"update main._rabbet_builds set record = regexp_replace(record, '"millis":\d+', '"millis":900000')"#,
    );
    let run = project.rabbet(SKIPPING).exits_with(0);
    let proof = seconds(&project, "totals", "seconds_on_proof").unwrap();
    assert_eq!(seconds(&project, "totals", "seconds_saved"), Some(900.0));
    run.prints(&format!("Skipping saved {:.2}s: 900.00s of work, less {proof:.2}s on proof.", 900.0 - proof));
}

#[test]
fn verifying_runs_everything_and_counts_what_would_have_been_left_out() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]).with_file("seeds/rates.csv", "rate\n2\n"),
            &[
                ("staged", "{{ config(materialized='view') }} select * from @raw"),
                ("stamped", "{{ config(audit_columns=['at_time']) }} select id, now() as at_time from #staged"),
                ("counted", "select count(*) as n from #stamped , #rates"),
            ],
        )
        .with_file("tests/some.sql", expanded("select * from #counted where n = 0"));
        project.rabbet("build --verify-skips").exits_with(0).omits("Verified");
        project.rabbet("build --verify-skips").exits_with(0).prints("Verified 5 skips. Skipping would have");
        assert_eq!((names_where(&project, true).len(), tests_run(&project).len()), (0, 1));
        assert_eq!(ran(&project), NONE);
    });
}

/// The order of a model's rows is not compared, so a child that depends on it has several valid results.
#[test]
fn verifying_fails_a_node_whose_rows_change_all_the_same() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("sorted", "select * from @raw order by id {{ var('way', 'asc') }}"),
                ("top", "select * from #sorted limit 1"),
            ],
        );
        project.execute("insert into main.raw values (2, 20)");
        project.rabbet("run --verify-skips").exits_with(0);
        project.rabbet("run --verify-skips --vars '{way: desc}'").exits_with(1).prints("running it changed its rows");
        assert_eq!(project.result("top")["status"], "error");
    });
}
