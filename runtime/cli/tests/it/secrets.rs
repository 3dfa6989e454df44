//! Secrets that name a relation or a user, and passwords in a `profiles.yml` that cannot be read.

use std::path::Path;

use serde_json::json;

use crate::support::{Project, on_both};

const VARIABLE: &str = "DBT_ENV_SECRET_NAME";
const READ: &str = "{{ env_var('DBT_ENV_SECRET_NAME') }}";

#[track_caller]
fn assert_nowhere(secret: &str, place: &Path) {
    if place.is_dir() {
        place.read_dir().unwrap().for_each(|entry| assert_nowhere(secret, &entry.unwrap().path()));
    } else {
        let text = std::fs::read_to_string(place).unwrap().to_lowercase();
        let line = text.find(&secret.to_lowercase()).map(|at| &text[text.floor_char_boundary(at.saturating_sub(80))..]);
        assert!(line.is_none(), "{}: {:.200}", place.display(), line.unwrap());
    }
}

fn assert_stays_private(project: &Project, secret: &str) {
    for command in ["build --skip-unchanged", "build --skip-unchanged", "source freshness", "docs generate", "debug"] {
        let run = project.rabbet_with_env(&format!("{command} --debug --log-format json"), &[(VARIABLE, secret)]);
        run.exits_with(0).omits(secret).omits(&secret.to_lowercase());
        ["target", "logs"].iter().for_each(|folder| assert_nowhere(secret, &project.path(folder)));
    }
}

fn with_models(project: Project) -> Project {
    let properties = "
        models: [{name: base, description: 'In {{ target.schema }}', columns: [{name: n, data_tests: [unique]}]}]
        sources: [{name: own, database: '{{ target.database }}', schema: '{{ target.schema }}', tables: [{name: base}]}]";
    project
        .with_table_model("base", "select 7 as n")
        .with_model("staged", "{{ config(schema='staging') }} select * from {{ ref('base') }}")
        .with_file("models/properties.yml", properties)
}

#[test]
fn a_secret_schema_is_in_no_artifact_page_or_log() {
    on_both(|project| assert_stays_private(&with_models(project).with_profile(json!({"schema": READ})), "QuietPlace"));
}

#[test]
fn a_secret_database_or_user_is_in_none_either() {
    let project = with_models(Project::on_duckdb()).with_profile(json!({"path": format!("{READ}.duckdb")}));
    assert_stays_private(&project, "QuietPlace");

    let project = with_models(Project::on_postgres()).with_profile(json!({"database": READ}));
    let name = project.database().output()["database"].as_str().unwrap().to_owned();
    assert_stays_private(&project, &name);

    let user = format!("{name}_user");
    let named_after_user = "{% macro generate_schema_name(a, b) %}dev_{{ target.user | upper }}{% endmacro %}";
    let project =
        project.with_profile(json!({"user": READ, "password": "pw"})).with_file("macros/names.sql", named_after_user);
    project.execute(&format!("create user {user} superuser password 'pw'"));
    assert_stays_private(&project, &user);
    project.execute(&format!("drop owned by {user} cascade; drop user {user}"));
}

#[test]
fn defer_reads_the_name_back_and_refuses_another_value() {
    on_both(|project| {
        let project = with_models(project).with_profile(json!({"schema": READ}));
        project.rabbet_with_env("run --target-path saved", &[(VARIABLE, "hushed")]).exits_with(0);
        assert!(project.read("saved/manifest.json").contains(VARIABLE));
        let modified = project.rabbet_with_env("-q ls -s state:modified --state saved", &[(VARIABLE, "hushed")]);
        assert_eq!(modified.exits_with(0).stdout, "");

        let (project, command) =
            (project.with_profile(json!({"schema": "trial"})), "run -s staged --defer --state saved");
        project.rabbet(command).exits_with(2).prints(VARIABLE);
        project.rabbet_with_env(command, &[(VARIABLE, "trial")]).exits_with(2).prints("another value");
        project.rabbet_with_env(command, &[(VARIABLE, "hushed")]).exits_with(0);
        assert_eq!(project.rows("select n from trial_staging.staged"), [["7"]]);
        assert_nowhere("hushed", &project.path("target"));
    });
}

#[test]
fn a_name_that_holds_a_secret_by_chance_stays() {
    for (field, secret) in [("password", "main"), ("user", "main"), ("user", "staging"), ("user", "dbt")] {
        let project = Project::on_postgres().with_model("staged", "{{ config(schema='staging') }} select 1 as n");
        let project = project.with_profile(json!({field: READ}));
        project.rabbet_with_env("parse", &[(VARIABLE, secret)]).exits_with(0);
        assert_eq!(project.artifact("manifest.json")["nodes"]["model.demo.staged"]["schema"], "main_staging");
    }
}

#[test]
fn an_error_about_profiles_quotes_no_value() {
    let project = Project::on_duckdb();
    let values =
        ["*hunter2", "!hunter2", "!!hunter2 a", "'hunter2", "@hunter2", "'{% hunter2 %}'", "'{{ hunter2() }}'"];
    for value in values.into_iter().chain(["\"{{ env_var('ABSENT', 'hunter2') | as_number }}\""]) {
        project.write("profiles.yml", format!("demo:\n  target: dev\n  outputs:\n    dev:\n      pass: {value}\n"));
        project.rabbet("run").exits_with(2).prints("profiles.yml:").omits("hunter2");
        project.rabbet("debug").exits_with(1).omits("hunter2");
    }
    project.write("profiles.yml", "demo: {target: dev, outputs: {dev: {type: duckdb, password:hunter2}}}");
    project.rabbet("parse").omits("hunter2");
    assert_nowhere("hunter2", &project.path("logs"));
}
