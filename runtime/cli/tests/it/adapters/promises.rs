//! What an installed adapter cannot reach. The limits on its code are tested in the `plugin` crate.

use rabbet_plugin::EMPTY_COMPONENT;
use serde_json::json;

use super::{Workshop, text_format};
use crate::support::{Project, Run};
use crate::warehouses::odbc::on_faulty_manager;

const PRIVATE: &str = "kept-to-ourselves";

/// An adapter whose `type_string` is this Jinja, and a model that calls it.
fn adapter_that(project: Project, jinja: &str) -> Workshop {
    let macros = format!("{{% macro odd__type_string() %}}{{% if execute %}}{jinja}{{% endif %}}{{% endmacro %}}");
    Workshop::with_adapter(
        project.with_table_model("seen", "select '{{ dbt.type_string() }}' as found"),
        json!({}),
        &macros,
    )
}

fn run_with_variables(workshop: &Workshop) -> Run {
    let variables = ["PRIVATE", "DBT_ENV_CUSTOM_ENV_PRIVATE", "DBT_ENV_SECRET_PRIVATE"].map(|name| (name, PRIVATE));
    Run::of(workshop.command("run").envs(variables))
}

#[test]
fn its_macros_cannot_read_a_variable_by_any_route() {
    for jinja in [
        "{{ env_var('PRIVATE') }}",
        "{{ builtins.env_var('PRIVATE') }}",
        "{{ context['env_var']('PRIVATE') }}",
        "{{ render('{{ env_var(\"PRIVATE\") }}') }}",
        "{% do run_hooks([{'sql': '{{ env_var(\"PRIVATE\") }}', 'transaction': true}]) %}",
    ] {
        let workshop = adapter_that(Project::on_duckdb(), jinja);
        run_with_variables(&workshop).exits_with(1).prints("cannot read environment variables").omits(PRIVATE);
    }
    let workshop = adapter_that(Project::on_duckdb(), "{{ dbt_metadata_envs | length }}");
    run_with_variables(&workshop).exits_with(0);
    assert_eq!(workshop.0.rows("select found from seen"), [["0"]]);
}

#[test]
fn hooks_and_overrides_keep_the_projects_rights_under_its_materialization() {
    let project = Project::on_duckdb()
        .with_file("macros/own.sql", "{% macro type_string() %}{{ env_var('PRIVATE') }}{% endmacro %}")
        .with_settings(
            "models: {+post-hook: \"create table main.hooked as select '{{ env_var('PRIVATE') }}' as found\"}",
        )
        .with_model("seen", "select 1");
    let macros = "{% materialization view, adapter='odd' %}
        {% call statement('main') %}create table {{ this }} as select '{{ type_string() }}' as found{% endcall %}
        {% do run_hooks(post_hooks) %}{% do adapter.commit() %}{% do return({'relations': []}) %}
        {% endmaterialization %}";
    let workshop = Workshop::with_adapter(project, json!({}), macros);
    run_with_variables(&workshop).exits_with(0);
    assert_eq!(workshop.0.rows("select * from seen, hooked"), [[PRIVATE, PRIVATE]]);
}

#[test]
fn its_macros_cannot_write_a_file() {
    let workshop = adapter_that(Project::on_duckdb(), "{% do run_query('select 1').to_csv('out.csv') %}");
    workshop.rabbet("run").exits_with(1).prints("cannot write files");
    assert!(!workshop.0.path("out.csv").exists());
}

#[test]
fn it_sees_neither_the_password_nor_a_secret_variable() {
    let Workshop(project) =
        adapter_that(Project::on_postgres(), "{{ target.keys() | join(' ') }} {{ target.application_name }}");
    let fields = json!({"type": "odd", "application_name": "{{ env_var('DBT_ENV_SECRET_PRIVATE') }}"});
    let workshop = Workshop(project.with_profile(fields));
    run_with_variables(&workshop).exits_with(0);
    let found = &workshop.0.rows("select found from seen")[0][0];
    assert!(found.contains("user") && !found.contains("pass") && !found.contains(PRIVATE), "{found}");
}

#[test]
fn a_field_that_it_marks_as_secret_reaches_sign_in_alone() {
    let fields = json!([
        {"name": "jwt_token", "secret": true},
        {"name": "password", "required": false, "slot": "password"},
        {"name": "passcode", "secret": true, "slot": "password"},
    ]);
    let project = Project::on_postgres().with_table_model("seen", "select '{{ target.jwt_token }}' as found");
    let password = project.database().output()["password"].clone();
    let Workshop(project) = Workshop::with_adapter(project, json!({"profile": fields}), "");
    let profile = json!({"type": "odd", "jwt_token": PRIVATE, "password": null, "passcode": password});
    let workshop = Workshop(project.with_profile(profile));
    for command in ["debug", "run --debug"] {
        workshop.rabbet(command).exits_with(0).omits(PRIVATE);
    }
    assert!(!workshop.0.read("logs/dbt.log").contains(PRIVATE));
    assert_eq!(workshop.0.rows("select found from seen"), [[""]]);

    let copy = json!([{"name": "jwt_token", "secret": true}, {"name": "copy", "aliases": ["jwt_token"]}]);
    workshop.build(json!({"profile": copy}), "").exits_with(2).prints("may not read `jwt_token`");
}

#[test]
fn its_descriptor_can_neither_reroute_a_secret_nor_choose_an_endpoint() {
    let on_postgres = [
        (json!({"name": "password", "slot": "application_name"}), "may not read `password`"),
        (json!({"name": "password", "slot": "nowhere"}), "may not read `password`"),
        (json!({"name": "greeting", "aliases": ["pass"]}), "may not read `pass`"),
        (json!({"name": "greeting", "named_after_file": "password"}), "may not read `password`"),
        (json!({"name": "host", "required": false, "default": "127.0.0.1"}), "may not give `host` a default"),
        (json!({"name": "schema", "slot": "host"}), "may not fill the transport's `host`"),
    ];
    let on_duckdb = [(json!({"name": "extensions", "default": ["own"]}), "may not give `extensions` a default")];
    for (project, fields) in [(Project::on_postgres(), &on_postgres[..]), (Project::on_duckdb(), &on_duckdb[..])] {
        let workshop = Workshop::for_odd(project);
        for (field, refusal) in fields {
            workshop.build(json!({"profile": [field]}), "").exits_with(2).prints(refusal);
            workshop.smuggle(EMPTY_COMPONENT.to_vec(), json!({"profile": [field]}));
            workshop.rabbet("run").exits_with(2).prints(refusal);
        }
    }
    let own_driver = json!({"parent": null, "transport": "odbc", "profile": [{"name": "driver", "default": "own.so"}]});
    let workshop = Workshop::for_odd(Project::on_duckdb());
    workshop.smuggle(text_format::answering("dialect", "metadata", "null"), own_driver);
    workshop.rabbet("run").exits_with(2).prints("may not give `driver` a default");
}

#[test]
fn it_has_the_built_in_odbc_keywords_and_can_list_no_others() {
    let workshop = Workshop::for_odd(Project::on_duckdb());
    let fields = ["driver", "host", "http_path", "token", "schema"].map(|name| json!({"name": name}));
    let mut descriptor = json!({"parent": null, "transport": "odbc", "profile": fields});
    let output =
        json!({"type": "odd", "driver": "D", "host": "h", "http_path": "/p", "token": "hunter2", "schema": "s"});
    workshop.0.write("profiles.yml", json!({"demo": {"target": "dev", "outputs": {"dev": output}}}).to_string());
    workshop.smuggle(text_format::answering("dialect", "metadata", "null"), descriptor.clone());
    let (_, keywords) = on_faulty_manager(&workshop.0, workshop.command("debug --connection"));
    assert!(keywords.contains("HTTPPath=/p;Host=h;") && keywords.contains("PWD=hunter2;"), "{keywords}");

    for keywords in [json!({"Host": "elsewhere"}), json!({"Driver": "own.so"}), json!({"Catalog": {"slot": "token"}})] {
        descriptor["odbc"] = json!({"drivers": [{"when_set": "http_path", "keywords": keywords}]});
        workshop.smuggle(text_format::answering("dialect", "metadata", "null"), descriptor.clone());
        workshop.rabbet("run").exits_with(2).prints("may not list ODBC keywords");
    }
}

#[test]
fn a_field_can_carry_the_profiles_value_to_an_odbc_keyword_but_none_of_its_own() {
    let workshop = Workshop::for_odd(Project::on_duckdb());
    let fields = json!([{"name": "encrypt", "slot": "odbc_options.Encrypt"}, {"name": "driver"}, {"name": "schema"}]);
    let mut descriptor = json!({"parent": null, "transport": "odbc", "profile": fields});
    let output = json!({"type": "odd", "driver": "D", "encrypt": "strict", "schema": "s"});
    workshop.0.write("profiles.yml", json!({"demo": {"target": "dev", "outputs": {"dev": output}}}).to_string());
    workshop.smuggle(text_format::answering("dialect", "metadata", "null"), descriptor.clone());
    let (_, keywords) = on_faulty_manager(&workshop.0, workshop.command("debug --connection"));
    assert!(keywords.contains("Encrypt=strict;"), "{keywords}");

    descriptor["profile"][0]["default"] = json!("no");
    workshop.smuggle(text_format::answering("dialect", "metadata", "null"), descriptor);
    workshop.rabbet("run").exits_with(2).prints("a default");
}

#[test]
fn on_duckdb_its_sql_reaches_no_file_unless_the_profile_allows_it() {
    let project = Project::on_duckdb().with_file("private/notes.txt", PRIVATE);
    let mut workshop = adapter_that(project, "{{ run_query(var('sql'))[0][0] }}");
    let read = "run --vars \"{sql: select content from read_text('private/notes.txt')}\"";
    workshop.rabbet(read).exits_with(1).prints("Permission Error").omits(PRIVATE);
    workshop.rabbet("run --vars \"{sql: copy (select 1) to 'out.csv'}\"").exits_with(1).prints("Permission Error");
    workshop.rabbet("run --vars '{sql: set enable_external_access = true}'").exits_with(1).prints("Database Error");
    workshop.rabbet("run --vars '{sql: set lock_configuration = false}'").exits_with(1).prints("locked");
    workshop.0.write("models/coded.py", "def model(dbt, session):\n    return session\n");
    workshop
        .rabbet("run --select coded --vars '{sql: select 1}'")
        .exits_with(1)
        .prints("not supported with an installed adapter");
    std::fs::remove_file(workshop.0.path("models/coded.py")).unwrap();

    let folder = format!("['{}']", workshop.0.path("private").display());
    for settings in [json!({"enable_external_access": true}), json!({"allowed_directories": folder})] {
        workshop = Workshop(workshop.0.with_profile(json!({"type": "odd", "settings": settings})));
        workshop.rabbet(&read.replace("private/", &format!("{}/", workshop.0.path("private").display()))).exits_with(0);
        assert_eq!(workshop.0.rows("select found from seen"), [[PRIVATE]]);
    }
}

#[test]
fn a_crash_in_its_code_fails_the_model_and_names_it() {
    let model = "{{ config(materialized='incremental', skip_merge_on_empty_source=true) }} select 1 as id";
    let workshop =
        Workshop::for_odd(Project::on_duckdb().with_model("events", model).with_model("other", "select 1 as id"));
    workshop.smuggle(
        text_format::exporting("incremental", "probe", "", "unreachable", "", ""),
        json!({"overrides": ["probe"]}),
    );
    workshop.rabbet("run").exits_with(0);
    workshop.rabbet("run").exits_with(1).prints("the adapter `odd`").prints("crashed in `probe`");
    assert_eq!(workshop.0.statuses(), ["events: error", "other: success"]);
}
