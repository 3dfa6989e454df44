//! `.env`, `vars.yml`, `user_settings.yml`, and the names under `flags:`.

use crate::support::Project;

#[test]
fn a_dotenv_file_is_read_as_python_reads_it_and_the_shell_wins() {
    let file = "\u{feff}# A note\r\nexport A=two words # more\r\nB='p$ss#1 \\' \\n'\r\nC=\"one\\ttwo\nthree\"\r\nD=${A}/${NONE:-x}/$A\r\n\
                E=file\r\nF=a#b\r\nG='unclosed secret\r\nF=${F}c\r\nDBT_TARGET_PATH=elsewhere\r\n";
    let show =
        "{% macro show() %}{% for name in 'ABCDEF' %}{{ print(tojson(env_var(name))) }}{% endfor %}{% endmacro %}";
    let project = Project::on_duckdb().with_file(".env", file).with_file("macros/show.sql", show);
    let run = project.rabbet_with_env("run-operation show", &[("E", "shell")]).exits_with(0);
    let values = r#""two words"|"p$ss#1 ' \\n"|"one\ttwo\nthree"|"two words/x/$A"|"shell"|"a#bc""#;
    run.prints(&values.replace('|', "\n")).prints(".env:9 is ignored").omits("unclosed secret");
    assert!(project.path("elsewhere/manifest.json").exists());
    project.rabbet_with_env("run-operation show", &[("PYTHON_DOTENV_DISABLED", "1")]).exits_with(1);
}

#[test]
fn vars_may_stand_in_a_file_of_their_own() {
    let settings = "models: {demo: {+materialized: \"{{ var('kind', 'view') }}\"}}";
    let project = Project::on_duckdb()
        .with_settings(settings)
        .with_file("vars.yml", "vars: {rate: 20, kind: table}")
        .with_model("tax", "select {{ var('rate', 0) }} as rate");
    for (arguments, rate, kind) in [("run", "20", "BASE TABLE"), ("run --vars '{rate: 7, kind: view}'", "7", "VIEW")] {
        project.rabbet(arguments).exits_with(0);
        assert_eq!(project.rows("select rate from tax"), [[rate]]);
        assert_eq!(project.relation_type("tax").unwrap(), kind);
    }
    let project = project.with_settings("vars: {other: 1}");
    project.rabbet("run").exits_with(2).prints("both here and in vars.yml");
}

#[cfg(unix)]
#[test]
fn the_users_flags_rank_below_the_projects() {
    let project = Project::on_duckdb()
        .with_file("home/.dbt/user_settings.yml", "flags: {warn_error: true}")
        .with_model("m", "{{ exceptions.warn('careful') }} select 1 as id");
    let home = project.path("home");
    let home = [("HOME", home.to_str().unwrap())];
    project.rabbet_with_env("parse", &home).exits_with(2).prints("careful");
    project.with_settings("flags: {warn_error: false}").rabbet_with_env("parse", &home).exits_with(0);
}

#[test]
fn an_unknown_flag_or_warning_is_named() {
    let flags = "flags: {fail_fest: true, partial_parse: false, use_catalogs_v2: true, \
                 warn_error_options: {silence: [NoNodesSelectd, NothingToDo], warn: [Deprecations]}}";
    let run = Project::on_duckdb().with_settings(flags).rabbet("parse").exits_with(0);
    let run =
        run.prints("did you mean `fail_fast`?").prints("did you mean `NoNodesSelected`?").prints("is not supported");
    run.omits("`partial_parse`").omits("`NothingToDo`").omits("`Deprecations`");
}

#[test]
fn a_warning_that_many_nodes_give_is_printed_once() {
    let model = "{{ exceptions.warn('careful') }} select 1 as id";
    let run = Project::on_duckdb().with_model("a", model).with_model("b", model).rabbet("run").exits_with(0);
    assert_eq!(run.stdout.matches("careful").count(), 1);
}

#[test]
fn a_file_may_end_in_j2_where_the_flag_allows() {
    let project = Project::on_duckdb()
        .with_file("macros/two.sql.jinja", "{% macro two() %}2{% endmacro %}")
        .with_file("models/a.sql.j2", "select {{ two() }} as n")
        .with_file("tests/t.sql.jinja2", "select * from {{ ref('a') }}");
    project.rabbet("ls").exits_with(0).omits("demo.a");
    let project = project.with_settings("flags: {allow_jinja_file_extensions: true}");
    project.rabbet("build").exits_with(1);
    assert_eq!(project.statuses(), ["a: success", "t: fail"]);
}
