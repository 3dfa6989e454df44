use crate::support::project;

const PETS: &str = r#"
models:
  - name: pets
    tests:
      - same_size: {other: ref('kinds')}
    columns:
      - name: id
        tags: [keys]
        data_tests:
          - not_null
          - at_most: {name: top_from_var, arguments: {top: "{{ var('top', 1) + 1 }}", spare: [3]}}
      - name: kind
        data_tests:
          - relationships: {to: ref('kinds'), field: kind, config: {where: id < 3}}
          - accepted_values:
              arguments: {values: [cat, dog, a rather long name of an animal, and one more to pass the limit]}
              config: {store_failures: true}
"#;

#[test]
fn names_hashes_and_edges_are_dbts() {
    let manifest = project(&[
        ("models/pets.sql", "select 1"),
        ("models/kinds.sql", "select 1"),
        ("tests/generic/at_most.sql", "{% test at_most(model, column_name, top, spare) %}{% endtest %}"),
        ("macros/old.sql", "{% macro test_same_size(model, other) %}{{ config(severity='warn') }}{% endmacro %}"),
        ("models/schema.yml", PETS),
    ])
    .manifest();
    let test = |id: &str| &manifest.nodes[&*format!("test.demo.{id}")];
    assert_eq!(test("not_null_pets_id.8d255ea3c0").tags, ["keys"]);
    assert_eq!(
        test("top_from_var.8e8a9ebd1d").depends_on.macros,
        ["macro.demo.test_at_most", "macro.dbt.get_where_subquery"]
    );
    assert_eq!(test("same_size_pets_ref_kinds_.9dd2e10496").config.severity, rabbet_manifest::Severity::Warn);
    let related = test("relationships_pets_kind__kind__ref_kinds_.4708d258d0");
    assert_eq!(related.depends_on.nodes, ["model.demo.kinds", "model.demo.pets"]);
    assert_eq!(related.as_generic_test().unwrap().attached_node.as_deref(), Some("model.demo.pets"));

    let long = test(
        "accepted_values_pets_kind__cat__dog__a_rather_long_name_of_an_animal__and_one_more_to_pass_the_limit.add0e5c515",
    );
    assert!(long.alias.len() < 64 && long.alias.starts_with("accepted_values_pets_"));
    assert_eq!(long.relation_name, Some(format!(r#""db"."main_dbt_test__audit"."{}""#, long.alias)));
    assert_eq!(long.config.store_failures_as.as_deref(), Some("table"));
}

#[test]
fn a_test_of_a_disabled_or_missing_model_is_switched_off() {
    let manifest = project(&[
        ("models/a.sql", "{{ config(enabled=false) }}"),
        ("models/s.yml", "models: [{name: a, columns: &c [{name: id, tests: [unique]}]}, {name: b, columns: *c}]"),
    ])
    .manifest();
    assert_eq!(manifest.nodes.values().map(|test| test.config.enabled).collect::<Vec<_>>(), [false, false]);
}

#[test]
fn a_key_is_inferred_from_unique_and_not_null() {
    let columns = "models: [{name: a, columns: [{name: x, tests: [unique]}, {name: y, tests: [unique, not_null]}]}]";
    let manifest = project(&[("models/a.sql", "select 1"), ("models/s.yml", columns)]).manifest();
    assert_eq!(manifest.nodes["model.demo.a"].as_model().unwrap().primary_key, ["y"]);
}
