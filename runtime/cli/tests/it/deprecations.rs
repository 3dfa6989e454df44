//! What dbt has deprecated still works, gets one warning for each kind, and fails under `--warn-error`.

use crate::support::Project;

fn with_properties(yaml: &str) -> Project {
    Project::on_duckdb().with_model("orders", "select 1 as id").with_file("models/schema.yml", yaml)
}

#[test]
fn each_deprecation_warns_and_can_be_made_an_error() {
    let test = |test: &str| {
        with_properties(&format!("models: [{{name: orders, columns: [{{name: id, data_tests: [{test}]}}]}}]"))
    };
    let cases = [
        ("MissingArgumentsPropertyInGenericTestDeprecation", test("{accepted_values: {values: [1]}}")),
        ("PropertyMovedToConfigDeprecation", test("{unique: {severity: warn}}")),
        (
            "DuplicateYAMLKeysDeprecation",
            with_properties("models:\n- name: orders\n  description: a\n  description: b"),
        ),
        ("DuplicateYAMLKeysDeprecation", with_properties("").with_settings("vars: {a: 1}\nvars: {b: 2}")),
        ("ExposureNameDeprecation", with_properties("exposures: [{name: a b, type: ml, owner: {name: x}}]")),
        ("ConfigTargetPathDeprecation", with_properties("").with_settings("target-path: out")),
        ("ConfigLogPathDeprecation", with_properties("").with_settings("log-path: out")),
        (
            "ModulesItertoolsUsageDeprecation",
            with_properties("").with_model("pairs", "{{ modules.itertools.chain() }}"),
        ),
    ];
    for (name, project) in cases {
        println!("--- {name}");
        assert_eq!(project.rabbet("parse --log-format json").exits_with(0).events(name).len(), 1);
        project.rabbet("parse --warn-error").exits_with(2);
        project.rabbet("parse --warn-error-options '{error: [Deprecations]}'").exits_with(2);
        project.rabbet(&format!("parse --warn-error-options '{{error: all, silence: [{name}]}}'")).exits_with(0);
    }
}

#[test]
fn many_of_one_kind_give_one_warning_with_their_number() {
    let tests = "[{accepted_values: {values: [1]}}, {accepted_values: {values: [1, 2]}}, {accepted_values: {arguments: {values: [3]}}}]";
    let project = with_properties(&format!("models:\n- name: orders\n  columns: [{{name: id, data_tests: {tests}}}]"));
    let run = project.rabbet("parse").exits_with(0).prints("models/schema.yml:2, and 1 more");
    assert_eq!(run.stdout.matches("put `values` under `arguments`").count(), 1);
}

#[test]
fn a_key_that_replaces_a_merged_one_is_not_a_repeat() {
    let yaml = "anchors: [&base {name: x, description: a}]\nmodels: [{<<: *base, name: orders}]";
    with_properties(yaml).rabbet("parse --warn-error").exits_with(0);
}
