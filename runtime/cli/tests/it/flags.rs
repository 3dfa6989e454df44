//! Flags, their variables, the project's `flags:`, and what needs no project.

use serde_json::json;

use crate::support::{Project, Run};

fn project() -> Project {
    Project::on_duckdb().with_model("a", "select {{ var('n', 1) }} as n").with_model("b", "select 2 as n")
}

#[test]
fn a_flag_beats_its_variable_which_beats_the_project() {
    let project = project().with_settings("flags: {printer_width: 60, fail_fast: true}");
    let args = |arguments: &str, variables: &[(&str, &str)]| {
        project.rabbet_with_env(arguments, variables).exits_with(0);
        let args = &project.artifact("run_results.json")["args"];
        (args["printer_width"].as_u64().unwrap(), args["fail_fast"] == true)
    };
    let variables = [("DBT_PRINTER_WIDTH", "70"), ("DBT_FAIL_FAST", "False"), ("DBT_ENGINE_PRINTER_WIDTH", "75")];
    assert_eq!(args("compile", &[("DBT_PRINTER_WIDTH", "")]), (60, true));
    assert_eq!(args("compile", &variables[..2]), (70, false));
    assert_eq!(args("compile", &variables), (75, false));
    assert_eq!(args("--printer-width 90 -x compile", &variables), (90, true));
    assert_eq!(args("-x compile --fail-fast --no-fail-fast --printer-width=95", &[]), (95, false));
}

#[test]
fn a_selection_takes_words_in_every_spelling() {
    let project = project().with_model("c", "select 3");
    for selection in ["-s a b", "--select=a b", "--select 'a b'", "-s a -s b", "--models a b", "--exclude c"] {
        assert_eq!(project.rabbet(&format!("ls {selection} -q --output name")).exits_with(0).lines(), ["a", "b"]);
    }
}

#[test]
fn vars_are_yaml_and_flags_with_no_meaning_here_are_accepted() {
    let project = project();
    project
        .rabbet("--no-partial-parse run --no-static-parser --no-send-anonymous-usage-stats --vars 'n: 0x10'")
        .exits_with(0);
    assert_eq!(project.rows("select n from a"), [["16"]]);
}

#[test]
fn vars_and_arguments_keep_their_dates_and_the_types_of_their_keys() {
    let project = Project::on_duckdb()
        .with_settings("vars: {day: 2024-01-31, text: '2024-01-31', demo: {names: {2: two}}}")
        .with_model(
            "typed",
            "{{ config(meta={'day': var('day')}) }}
             select {{ var('day').year }}, '{{ var('names')[2] }}', {{ var('text') is string }}, {{ var('at').hour }}",
        )
        .with_file("macros/tell.sql", "{% macro tell(day) %}{{ print(day.strftime('%d/%m')) }}{% endmacro %}");
    project.rabbet("compile --vars 'at: 2024-01-31 07:00:00'").exits_with(0);
    assert!(project.read("target/compiled/demo/models/typed.sql").ends_with("select 2024, 'two', True, 7"));
    project.rabbet("run-operation tell --args 'day: 2024-01-31'").exits_with(0).prints("31/01");
}

#[test]
fn the_project_is_found_from_below_it_and_by_flag() {
    let (project, elsewhere) = (project(), tempfile::tempdir().unwrap());
    Run::of(project.command("ls").current_dir(project.path("models"))).exits_with(0).prints("demo.a");
    Run::of(project.command("ls").current_dir(&elsewhere)).exits_with(2).prints("Encountered an error:");
    let mut command = project.command("ls --project-dir");
    command.arg(project.path("")).env("DBT_PROFILES_DIR", project.path(""));
    Run::of(command.current_dir(&elsewhere)).exits_with(0).prints("demo.a");
    assert_eq!(std::fs::read_dir(&elsewhere).unwrap().count(), 0);
}

#[test]
fn misuse_is_a_usage_error_that_says_why() {
    let cases = [
        ("biuld", "'build'"),
        ("run --selct a", "'--select'"),
        ("test --empty", "--empty"),
        ("run --threads many", "`many` is not a whole number"),
        ("run --vars n:1", "YAML map"),
        ("run --log-level loud", "loud"),
        ("run --sample soon", "`3 days`"),
        ("run --event-time-start 2024-01-01", "give both"),
        ("run --warn-error --warn-error-options '{error: all}'", "cannot be used with"),
        ("run --project-dir absent", "is not a folder"),
        ("run -r profile.out", "`--record-timing-info` is not supported"),
    ];
    let project = project();
    for (arguments, reason) in cases {
        project.rabbet(arguments).exits_with(2).prints("Usage:").prints(reason);
    }
    project.rabbet_with_env("run", &[("DBT_FULL_REFRESH", "maybe")]).exits_with(2).prints("DBT_FULL_REFRESH");
    assert!(!project.path("target").exists());
}

#[test]
fn a_warning_becomes_an_error_on_request() {
    let project = project().with_profile(json!({"threads": 1}));
    project.rabbet("ls -s a absent").exits_with(0).prints("[WARNING]: The selection criterion 'absent'");
    project.rabbet("--warn-error ls -s a absent").exits_with(2).prints("Encountered an error:");
    let silence = "ls -s a absent --warn-error-options '{error: all, silence: [NoNodesForSelectionCriteria]}'";
    project.rabbet(silence).exits_with(0).omits("absent");
}

#[test]
fn help_version_and_completions_need_no_project() {
    let project = project();
    std::fs::remove_file(project.path("dbt_project.yml")).unwrap();
    project.rabbet("--help").exits_with(0).prints("run-operation").prints("Examples:");
    project.rabbet("source freshness -h").exits_with(0).prints("--select").prints("DBT_TARGET");
    project.rabbet("--version").exits_with(0).prints("installed: 1.12.").prints(env!("CARGO_PKG_VERSION"));
    project.rabbet("completions bash").exits_with(0).prints("--full-refresh");
}

#[cfg(unix)]
#[test]
fn it_runs_when_linked_as_dbt() {
    let project = project();
    std::os::unix::fs::symlink(env!("CARGO_BIN_EXE_rabbet"), project.path("dbt")).unwrap();
    let dbt = |argument: &str| {
        Run::of(std::process::Command::new(project.path("dbt")).arg(argument).current_dir(project.path("")))
    };
    dbt("ls").exits_with(0).prints("demo.a");
    dbt("--help").exits_with(0).prints("Usage: dbt");
}
