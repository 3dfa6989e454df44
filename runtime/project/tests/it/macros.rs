use serde_json::json;

use crate::support::{json, project};

#[test]
fn the_end_of_a_file_is_no_part_of_its_last_macro() {
    let manifest =
        project(&[("macros/m.sql", "{% macro a() %}{% endmacro -%}\n\n{% macro b() %}{% endmacro -%}\n")]).manifest();
    assert_eq!(manifest.macros["macro.demo.a"].macro_sql, "{% macro a() %}{% endmacro -%}\n\n");
    assert_eq!(manifest.macros["macro.demo.b"].macro_sql, "{% macro b() %}{% endmacro -%}");
}

#[test]
fn validated_macros_list_their_arguments() {
    let macros = ("macros/m.sql", "{% macro a(x, y=1) %}{% endmacro %}");
    let settings = ("dbt_project.yml", "name: demo\nflags: {validate_macro_args: false}");
    let arguments = |files: &[(&str, &str)]| json(&project(files).manifest().macros["macro.demo.a"].arguments);
    let argument = |name| json!({"name": name, "type": null, "description": ""});
    assert_eq!(arguments(&[macros]), json!([argument("x"), argument("y")]));
    assert_eq!(arguments(&[macros, settings]), json!([]));
}

#[test]
fn a_package_reads_its_version_and_the_vars_through_ref() {
    let model = "{% set run = builtins.ref.config %}\
                 {{ config(meta={'found': [run.dependencies['kit'].version, run.project_name, run.vars.to_dict()]}) }}";
    let manifest = project(&[
        ("dbt_project.yml", "name: demo\nvars: {size: 3}"),
        ("dbt_packages/kit/dbt_project.yml", "name: kit\nversion: 1.2.3"),
        ("dbt_packages/kit/models/about.sql", model),
    ])
    .manifest();
    assert_eq!(manifest.nodes["model.kit.about"].meta["found"], json!(["1.2.3", "demo", {"size": 3}]));
}

#[test]
fn while_a_test_is_parsed_its_packages_macros_need_no_prefix() {
    let macros =
        "{% test filled(model) %}{{ config(severity=level()) }}{% endtest %}{% macro level() %}warn{% endmacro %}";
    let manifest = project(&[
        ("dbt_packages/kit/dbt_project.yml", "name: kit"),
        ("dbt_packages/kit/macros/filled.sql", macros),
        ("models/pets.sql", "select 1"),
        ("models/pets.yml", "models: [{name: pets, data_tests: [kit.filled]}]"),
    ])
    .manifest();
    let test = manifest.nodes.values().find(|node| node.name == "kit_filled_pets_").unwrap();
    assert_eq!(json(&test.config)["severity"], "warn");
}
