//! Version pointers and overloads, and what else runs or does not run around a node.

use crate::support::{Project, on_both};

fn versions(latest: u8, pointer: &str) -> String {
    format!(
        "models: [{{name: people, latest_version: {latest}, versions: [{{v: 1}}, {{v: 2}}], \
         config: {{materialized: table, post_hook: 'insert into {{{{ this }}}} select * from {{{{ this }}}}', \
         latest_version_pointer: {pointer}}}}}]"
    )
}

#[test]
fn a_pointer_follows_the_latest_version_through_a_change_of_columns() {
    on_both(|project| {
        let project = project
            .with_model("people_v1", "select 1 as v")
            .with_model("people_v2", "select 2 as v")
            .with_file("models/people.yml", versions(1, "true"));
        project.rabbet("run").exits_with(0);
        assert_eq!(project.rows("select v from main.people"), [["1"], ["1"]]);
        project.write("models/people_v1.sql", "select 'a' as name");
        project.rabbet("run --skip-unchanged").exits_with(0);
        assert_eq!(project.rows("select name from main.people"), [["a"], ["a"]]);

        project.write("models/people.yml", versions(2, "{enabled: true, alias: everyone}"));
        project.rabbet("run").exits_with(0);
        assert_eq!(project.rows("select v from main.everyone"), [["2"], ["2"]]);
        project.write("models/people.yml", versions(2, "{enabled: true, alias: people_v2}"));
        project.rabbet("run").exits_with(1).prints("would have its own name");
        assert_eq!(project.relation_type("people_v2").unwrap(), "BASE TABLE");
    });
}

#[test]
fn an_overload_is_built_with_its_function_and_after_what_it_reads() {
    let functions = "functions: [{name: sized, arguments: [{name: x, data_type: integer}], returns: {data_type: bigint}, \
                     overloads: [{defined_in: sized_text, arguments: [{name: x, data_type: text}]}]}]";
    let project = Project::on_postgres()
        .with_table_model("names", "select 'ab' as name")
        .with_file("functions/sized.sql", "select x::bigint")
        .with_file("functions/sized_text.sql", "select count(*) from {{ ref('names') }} where name = x")
        .with_file("functions/functions.yml", functions)
        .with_model("sizes", "select {{ function('sized') }}(5) as a, {{ function('sized') }}('ab'::text) as b");
    project.rabbet("build --select +sizes").exits_with(0);
    assert_eq!(project.statuses(), ["names: success", "sized: success", "sizes: success"]);
    assert_eq!(project.rows("select a, b from main.sizes"), [["5", "1"]]);
}

#[test]
fn only_a_model_with_on_error_continue_lets_its_children_run() {
    let child = |parent: &str| format!("-- {{{{ ref('{parent}') }}}}\nselect 1 as id");
    let project = Project::on_duckdb()
        .with_model("lenient", "{{ config(on_error='continue') }} select * from absent")
        .with_model("strict", "select * from absent")
        .with_model("a", &child("lenient"))
        .with_model("b", &format!("-- {{{{ ref('strict') }}}}\n{}", child("lenient")));
    project.rabbet("run").exits_with(1);
    assert_eq!(project.statuses(), ["a: success", "b: skipped", "lenient: error", "strict: error"]);
}

#[test]
fn an_operation_may_be_a_statement_and_it_is_committed() {
    on_both(|project| {
        let project = project.with_model("m", "select 5 as id");
        project.rabbet("run").exits_with(0);
        project
            .rabbet("run-operation --sql \"begin; create table main.kept as select * from {{ ref('m') }}\"")
            .exits_with(0);
        assert_eq!(project.rows("select id from main.kept"), [["5"]]);
        project.rabbet("run-operation --sql 'select absent'").exits_with(1).prints("absent");
        project.rabbet("run-operation some_macro --sql 'select 1'").exits_with(2).prints("not both");
    });
}

#[test]
fn an_empty_seed_has_the_types_of_its_file() {
    on_both(|project| {
        let project = project.with_file("seeds/s.csv", "id,name\n9000000000,a\n");
        for (arguments, count) in [("seed --empty", "0"), ("seed", "1"), ("build --empty", "0")] {
            project.rabbet(arguments).exits_with(0);
            assert_eq!(project.rows("select count(*) from main.s"), [[count]]);
        }
        project.execute("insert into main.s values (9000000000, 'b')");
    });
}

#[test]
fn without_introspection_a_model_that_runs_sql_does_not_compile() {
    let project = Project::on_duckdb().with_model("m", "{% do run_query('delete from main.visits') %} select 1 as id");
    project.execute("create table main.visits as select 1 as id");
    project.rabbet("compile --no-introspect").exits_with(2).prints("needs to query the warehouse");
    assert_eq!(project.rows("select count(*) from main.visits"), [["1"]]);
}

#[test]
fn json_scalars_from_postgres_are_values() {
    let show = r#"{% macro show() %}{{ print(run_query("select '\"a\"'::jsonb, '7'::json, 'false'::jsonb, 'null'::jsonb, '[1]'::jsonb")[0] | list) }}{% endmacro %}"#;
    let project = Project::on_postgres().with_file("macros/show.sql", show);
    project.rabbet("run-operation show").exits_with(0).prints("['a', 7, False, None, '[1]']");
}
