//! What widely installed packages lean on, beyond what dbt documents.

use crate::support::Project;

#[test]
fn a_macro_in_a_tests_arguments_may_query_without_checking_execute() {
    let test = "models: [{name: pets, columns: [{name: kind, data_tests: \
                [{accepted_values: {arguments: {values: '{{ kinds() }}'}}}]}]}]";
    let kinds = "{% macro kinds() %}{{ return(run_query(\"select 'cat'\").columns[0].values()) }}{% endmacro %}";
    let project = Project::on_duckdb()
        .with_model("pets", "select 'cat' as kind union all select 'eel'")
        .with_file("models/pets.yml", test)
        .with_file("macros/kinds.sql", kinds);
    project.rabbet("build").exits_with(1).prints("Got 1 result");
}

#[test]
fn described_arguments_are_checked_against_the_macro() {
    let describe = |arguments| format!("macros: [{{name: pad, arguments: {arguments}}}]");
    let project = Project::on_duckdb()
        .with_settings("flags: {validate_macro_args: true}")
        .with_file("macros/pad.sql", "{% macro pad(text) %}{% endmacro %}")
        .with_file("macros/pad.yml", describe("[{name: text, type: 'dict[str, list[int]]'}]"));
    project.rabbet("parse --warn-error").exits_with(0);

    project.write("macros/pad.yml", describe("[{name: words, type: list}]"));
    project.rabbet("parse").exits_with(0).prints("takes (text), but is described with (words)").prints("type `list`");
}

#[test]
fn a_setting_that_a_results_node_lacks_is_none() {
    let hook = "{% for result in results %}{% set it = result.node.config %}\
                {{ print([it.full_refresh, it.get('absent', 1), 'absent' in it, it.severity]) }}{% endfor %}";
    let project = Project::on_duckdb()
        .with_settings(&format!("on-run-end: \"{hook}\""))
        .with_file("tests/nothing.sql", "select 1 where false");
    project.rabbet("test").exits_with(0).prints("[None, 1, False, 'ERROR']");
}

#[test]
fn a_columns_type_turns_its_cells_into_json() {
    let show = "{% macro show() %}{% for column in run_query(\"select 1, 1.50, timestamp '2024-01-02', 'a'\").columns %}\
                {{ print('as ' ~ tojson(column.data_type.jsonify(column[0]))) }}{% endfor %}{% endmacro %}";
    let run = Project::on_duckdb().with_file("macros/show.sql", show).rabbet("run-operation show -q").exits_with(0);
    assert_eq!(run.lines(), ["as 1", "as 1.5", "as \"2024-01-02T00:00:00\"", "as \"a\""]);
}

#[test]
fn an_override_calls_the_original_by_its_adapters_name() {
    let macros = "{% macro duckdb__last_day(date, part) %}{{ dbt.duckdb__last_day(date, part) }} + 1{% endmacro %}\
                  {% materialization mine, default %}{{ return(dbt.materialization_table_duckdb()) }}{% endmaterialization %}";
    let model =
        "{{ config(materialized='mine') }} select ({{ last_day(\"date '2024-02-03'\", 'month') }})::text as day";
    let project = Project::on_duckdb().with_file("macros/mine.sql", macros).with_model("days", model);
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select day from days"), [["2024-03-01"]]);
}

#[test]
fn a_materialization_is_built_from_dbts_parts() {
    let own = "{% materialization kept, default %}
        {% set old, new = load_cached_relation(this), this.incorporate(type='materialized_view') %}
        {% set spare = [make_backup_relation(new, new.type), make_intermediate_relation(new)] %}
        {% do materialized_view_setup(spare[0], spare[1], pre_hooks) %}
        {% do materialized_view_execute_build_sql(materialized_view_get_build_sql(old, new, *spare), old, new, post_hooks) %}
        {% do materialized_view_teardown(spare[0], spare[1], post_hooks) %}
        {% do check_time_data_types('select current_date as dbt_updated_at') %}
        {{ return({'relations': [new]}) }}
    {% endmaterialization %}";
    let model = "{{ config(materialized='kept', hard_deletes='invalidate') }} select count(*) as n from main.events";
    let project = Project::on_postgres().with_file("macros/kept.sql", own).with_model("total", model);
    project.execute("create table main.events as select 1 as id");
    project.rabbet("run").exits_with(0).prints("updated_at");
    project.execute("insert into main.events values (2)");
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select n from total"), [["2"]]);
}

#[test]
fn every_result_has_a_node_with_to_dict_and_a_count_only_where_rows_were_written() {
    let hook = "{% for it in results %}{{ print([it.node.to_dict().name, it.adapter_response]) }}{% endfor %}";
    let exposure = "exposures: [{name: board, type: dashboard, owner: {name: a}, depends_on: [\"ref('kept')\"]}]";
    let project = Project::on_duckdb()
        .with_settings(&format!("on-run-end: \"{hook}\""))
        .with_table_model("kept", "select 1 as id")
        .with_model("seen", "select 1 as id")
        .with_file("models/board.yml", exposure);
    let run = project.rabbet("build").exits_with(0).prints("['board', {}]").prints("['seen', {'_message': 'OK'}]");
    run.prints("['kept', {'_message': 'OK 1', 'rows_affected': 1}]");
}

#[test]
fn a_macro_is_not_taken_for_a_variable_of_a_built_in_one() {
    let project = Project::on_postgres()
        .with_file("macros/own.sql", "{% macro backup() %}{% endmacro %}{% macro named() %}{% endmacro %}")
        .with_model("stored", "{{ config(materialized='materialized_view') }} select 1 as id")
        .with_model(
            "appended",
            "{{ config(materialized='incremental', incremental_strategy='append', skip_merge_on_empty_source=true) }}
            select 1 as id",
        );
    project.rabbet("run").exits_with(0);
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select count(*) from appended"), [["2"]]);
}

#[test]
fn an_overwriting_merge_replaces_the_rows_that_pass_its_predicates() {
    let overwrite = "{% macro overwrite(predicates) %}
        {% set kept = api.Relation.create(target.database, 'main', 'kept') %}
        {% set columns = adapter.get_columns_in_relation(kept) %}
        {% do run_query(get_insert_overwrite_merge_sql(kept, 'main.fresh', columns, predicates)) %}
        {% endmacro %}";
    let project = Project::on_duckdb().with_file("macros/own.sql", overwrite);
    project.execute(
        "create table kept as from (values (1, 'old'), (2, 'old'), (2, 'older')) t (day, state);
        create table fresh as select 'new' as state, 2 as day",
    );
    project.rabbet("run-operation overwrite --args '{predicates: [DBT_INTERNAL_DEST.day = 2]}'").exits_with(0);
    assert_eq!(project.rows("select day, state from kept order by 1"), [["1", "old"], ["2", "new"]]);
    project.rabbet("run-operation overwrite --args '{predicates: null}'").exits_with(0);
    assert_eq!(project.rows("select day, state from kept"), [["2", "new"]]);
}

#[test]
fn a_projects_own_view_can_take_the_place_of_a_table() {
    let view = "{% materialization view, default %}
        {% do handle_existing_table(should_full_refresh(), load_cached_relation(this)) %}
        {% call statement('main') %}{{ get_create_view_as_sql(this, sql) }}{% endcall %}
        {% do adapter.commit() %}
        {% do return({'relations': [this.incorporate(type='view')]}) %}
        {% endmaterialization %}";
    let project = Project::on_postgres().with_file("macros/own.sql", view).with_model("totals", "select 7 as amount");
    project.execute("create table totals as select 1 as amount");
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select amount from totals"), [["7"]]);
}

#[test]
fn a_private_package_is_cloned_from_its_providers_ssh_address() {
    let project = Project::on_duckdb()
        .with_file("host/acme/kit.git/dbt_project.yml", "name: kit")
        .with_file("packages.yml", "packages: [{private: acme/kit, provider: gitlab, revision: v1}]");
    for arguments in ["init", "add .", "-c user.name=a -c user.email=a@example.com commit -m first", "tag v1"] {
        let mut git = std::process::Command::new("git");
        let done = git.current_dir(project.path("host/acme/kit.git")).args(arguments.split(' ')).output().unwrap();
        assert!(done.status.success(), "{done:?}");
    }
    // git swaps the address for a folder, and may use no other protocol.
    let key = format!("url.{}/.insteadOf", project.path("host").display());
    let swap = [
        ("GIT_CONFIG_COUNT", "1"),
        ("GIT_CONFIG_KEY_0", &key),
        ("GIT_CONFIG_VALUE_0", "git@gitlab.com:"),
        ("GIT_ALLOW_PROTOCOL", "file"),
    ];
    project.rabbet_with_env("deps", &swap).exits_with(0);
    assert!(project.path("dbt_packages/kit/dbt_project.yml").exists());
    project.rabbet_with_env("deps", &swap).exits_with(0);

    project.write("packages.yml", "packages: [{private: '../kit'}]");
    project.rabbet_with_env("deps", &swap).exits_with(2).prints("is not a private package's name");
}
