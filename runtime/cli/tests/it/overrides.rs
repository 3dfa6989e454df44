//! A project's own version of one of dbt's helper macros is called, or else the node fails and says so.

use crate::support::{Project, on_both};

fn with_macro(project: Project, signature: &str, body: &str) -> Project {
    project.with_file("macros/own.sql", format!("{{% macro {signature} -%}}{body}{{%- endmacro %}}"))
}

fn with_every_kind_of_node(project: Project) -> Project {
    let snapshot = "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
        select 1 as id{% endsnapshot %}";
    let described = "models: [{name: kept, description: Kept, config: {persist_docs: {relation: true}}}]";
    let project = (project.with_table_model("kept", "select 1 as id"))
        .with_model("grown", "{{ config(materialized='incremental', unique_key='id') }} select 1 as id")
        .with_file("models/schema.yml", described)
        .with_file("seeds/codes.csv", "id\n1\n")
        .with_file("snapshots/history.sql", snapshot);
    match project.warehouse() {
        "postgres" => project.with_model("stored", "{{ config(materialized='materialized_view') }} select 1 as id"),
        _ => project.with_model("written", "{{ config(materialized='external') }} select 1 as id"),
    }
}

#[test]
fn an_override_of_a_helper_is_called_by_the_node_that_would_call_it_under_dbt() {
    let on_each = [
        ("kept", "drop_relation_if_exists"),
        ("grown", "get_quoted_csv sql_convert_columns_in_relation get_columns_in_relation"),
        ("history", "get_or_create_relation unique_key_is_null unique_key_is_not_null"),
    ];
    let on_postgres = [
        ("kept", "postgres_escape_comment postgres__make_relation_with_suffix drop_table"),
        ("codes", "get_batch_size get_binding_char get_seed_column_quoted_csv"),
        ("stored", "materialized_view_setup materialized_view_get_build_sql materialized_view_teardown"),
    ];
    let on_duckdb = [
        ("kept", "duckdb_escape_comment create_table_options duckdb__get_partitioned_by drop_indexes_on_relation"),
        ("written", "external_location render_write_options write_to_file"),
    ];
    on_both(|project| {
        let project = with_every_kind_of_node(project);
        let own = if project.warehouse() == "postgres" { &on_postgres[..] } else { &on_duckdb };
        let helpers =
            || on_each.iter().chain(own).flat_map(|(node, names)| names.split(' ').map(move |name| (node, name)));
        let wrapper = |(_, name)| {
            format!(
                "{{% macro {name}() %}}{{{{ print('{name} for ' ~ model.name) }}}}\
                 {{{{ return(dbt.{name}(*varargs, **kwargs)) }}}}{{% endmacro %}}"
            )
        };
        project.write("macros/own.sql", helpers().map(wrapper).collect::<String>());
        project.rabbet("build").exits_with(0);
        let run = project.rabbet("build").exits_with(0);
        helpers().fold(run, |run, (node, name)| run.prints(&format!("{name} for {node}\n")));
        for relation in ["kept", "grown", "codes", "history"] {
            assert_eq!(project.rows(&format!("select id from main.{relation}")), [["1"]]);
        }
    });
}

#[test]
fn a_projects_list_of_columns_keeps_a_generated_one_out_of_a_batch() {
    let body = "{{ return(dbt.get_columns_in_relation(relation) | rejectattr('name', 'eq', 'twice') | list) }}";
    let project = with_macro(Project::on_postgres(), "get_columns_in_relation(relation)", body);
    let project = project.with_model("grown", "{{ config(materialized='incremental') }} select 2 as id");
    project.rabbet("run").exits_with(0);
    project.execute("alter table main.grown add column twice int generated always as (id * 2) stored");
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select twice from main.grown"), [["4"], ["4"]]);
}

#[test]
fn a_seed_is_inserted_in_batches_of_the_projects_size() {
    let project = with_macro(Project::on_postgres(), "get_batch_size()", "{{ return(2) }}");
    let project = project.with_file("seeds/codes.csv", "id,100%\n1,it's\n2,%s\n3,\n");
    project.rabbet("seed").exits_with(0);
    let rows = project.rows("select *, count(*) over (partition by cmin::text) from main.codes order by id");
    assert_eq!(rows, [["1", "it's", "2"], ["2", "%s", "2"], ["3", "NULL", "1"]]);
}

#[test]
fn a_file_is_written_where_the_projects_macro_says() {
    let project =
        with_macro(Project::on_duckdb(), "external_location(relation, config)", "own_{{ relation.name }}.csv");
    let project = project.with_model("written", "{{ config(materialized='external') }} select 7 as id");
    project.rabbet("run").exits_with(0);
    assert_eq!(project.read("own_written.csv"), "id\n7\n");
}

#[test]
fn a_drop_that_cascades_never_gets_a_table_that_others_depend_on() {
    let project = with_macro(Project::on_postgres(), "drop_table(relation)", "drop table {{ relation }} cascade");
    let project = project.with_table_model("kept", "select 1 as id");
    project.rabbet("run").exits_with(0);
    project.execute("create view main.theirs as select * from main.kept");
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select id from main.theirs"), [["1"]]);
}

#[test]
fn an_override_that_cannot_be_called_fails_just_the_nodes_that_would_call_it() {
    let project =
        with_macro(with_every_kind_of_node(Project::on_duckdb()), "external_read_function()", "read_csv('x')");
    project.rabbet("build").exits_with(1).prints("overriding `external_read_function` is not supported");
    assert_eq!(
        project.statuses(),
        ["codes: success", "grown: success", "history: success", "kept: success", "written: error"]
    );

    let project = with_macro(project, "get_quoted_csv(names)", "id, other");
    project.rabbet("build").exits_with(1).prints("`get_quoted_csv` writes another list");
    assert_eq!(project.result("grown")["status"], "error");
}

#[test]
fn a_projects_materialization_can_use_dbt_duckdbs_helpers() {
    let swap = "{% materialization plain, adapter='duckdb' %}
        {% set old = load_cached_relation(this) %}
        {% set options = render_write_options(config) %}
        {% set staged = duckdb__dispatch_temporary_relation(this, adapter.batch_id_for_model(model)).relation %}
        {{ print('facts %s' % [adapter.catalog_supports_rename(this), adapter.is_ducklake(this), adapter.is_motherduck(),
                               has_foreign_key_constraints(old), may_be_foreign_key_target(old)]) }}
        {% do run_query(create_table_as(true, staged, sql, 'sql', partitioned_by=none, table_options='')) %}
        {% do write_to_file(staged, 'out.csv.gz', adapter.external_write_options('out.csv.gz', options)) %}
        {% set files = adapter.external_read_location('out.csv.gz', options) %}
        {% set reader = external_read_function(files, external_read_format(config, options), config, options) %}
        {% do restore_foreign_key_dependents(drop_relation_for_rebuild(old) if old else []) %}
        {% call statement('main') %}
          create table {{ this }} (id int primary key);
          insert into {{ this }} select * from {{ reader }} {{ external_sentinel_filter(['id']) }}
        {% endcall %}
        {% do adapter.commit() %}{{ return({'relations': [this.incorporate(type='table')]}) }}
        {% endmaterialization %}";
    let project = Project::on_duckdb().with_file("macros/plain.sql", swap);
    let project = project.with_model("one", "{{ config(materialized='plain') }} select unnest([1, null]) as id");
    project.rabbet("run").exits_with(0).prints("facts [True, False, False, False, False]");
    project.rabbet("run").exits_with(0).prints("facts [True, False, False, False, True]");
    assert_eq!(project.rows("select id from main.one"), [["1"]]);
}
