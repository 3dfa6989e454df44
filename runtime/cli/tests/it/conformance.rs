//! The built-in adapters pass the conformance suite, and the cases in `tests/cases` that need their own SQL.

use serde_json::json;

use crate::support::{Project, on_both};

const SCRATCH: &str = "select schema_name from information_schema.schemata where schema_name like 'rabbet%'";

fn passes(project: &Project, arguments: &str) {
    project.rabbet(&format!("adapter test {arguments}")).exits_with(0).prints(" 0 failed");
    assert!(project.rows(SCRATCH).is_empty());
}

fn passes_own_cases(project: &Project) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
    passes(project, &format!("--cases '{folder}' --select both {}", project.warehouse()));
}

#[test]
fn duckdb_conforms() {
    passes(&Project::on_duckdb(), "");
}

#[test]
fn postgres_conforms() {
    passes(&Project::on_postgres(), "");
}

#[test]
fn duckdb_passes_its_own_cases() {
    passes_own_cases(&Project::on_duckdb());
}

#[test]
fn postgres_passes_its_own_cases() {
    passes_own_cases(&Project::on_postgres());
}

#[test]
fn a_failed_case_is_cleaned_up_too_and_the_users_flags_stay_out() {
    on_both(|project| {
        let case =
            "files: {models/one.sql: select 1 as id}\nsteps: [{run: run}, {table: one, columns: id, rows: [[2]]}]";
        let project = project.with_file("own/wrong.yml", case).with_file("own/other.yml", case);
        let run = project.rabbet_with_env(
            "adapter test --cases own --exclude other",
            &[("DBT_EMPTY", "true"), ("DBT_DEFER", "true")],
        );
        run.exits_with(1).prints("expected:\n  2\nfound:\n  1\n").prints("0 passed, 1 failed, 1 skipped");
        assert!(project.rows(SCRATCH).is_empty());
        assert_eq!(project.relation_type("one"), None);
    });
}

#[test]
fn a_wrong_name_or_target_is_one_error() {
    let project = Project::on_duckdb();
    project.rabbet("adapter test --select snapshots/chek").exits_with(2).prints("`snapshots/check`");
    project.rabbet("adapter test --target prod").exits_with(2).prints("Those defined are: dev");
    let forgetful = project.with_profile(json!({"path": ":memory:"}));
    forgetful.rabbet("adapter test").exits_with(2).prints("not in memory");
}
