use serde_json::json;

use crate::support::{json, project};

#[test]
fn layers_replace_append_and_merge_in_order() {
    let manifest = project(&[
        (
            "dbt_project.yml",
            "name: demo
models:
  +meta: {owner: all, limits: {low: 1, high: 2}}
  +grants: {select: [a], insert: [a]}
  demo:
    +tags: project
    +post-hook: select '{{ this }}'
    marts: {materialized: table, +alias: folder, +schema: \"{{ var('s', 'x') }}\", +flavour: mint}",
        ),
        (
            "models/marts/schema.yml",
            "models: [{name: m, meta: {limits: {low: 5}}, config: {alias: yaml, tags: yaml, grants: {+select: b, insert: b}}}]",
        ),
        ("models/marts/m.sql", "{{ config(alias='inline', tags='inline', post_hook={'sql': 'vacuum', 'transaction': false}) }}"),
    ])
    .manifest();
    let node = &manifest.nodes["model.demo.m"];
    assert_eq!(node.relation_name.as_deref(), Some(r#""db"."main_x"."inline""#));
    assert_eq!(node.config.tags, ["project", "yaml", "inline"]);
    assert_eq!(json(&node.meta), json!({"owner": "all", "limits": {"low": 5}}));
    assert_eq!(node.config.get("grants"), Some(&json!({"select": ["a", "b"], "insert": ["b"]})));
    let hooks: Vec<_> = node.config.post_hook.iter().map(|hook| (hook.sql.as_str(), hook.transaction)).collect();
    assert_eq!(hooks, [("select '{{ this }}'", true), ("vacuum", false)]);
    assert_eq!((node.config.materialized.as_str(), node.config.text("flavour")), ("table", Some("mint")));
    assert_eq!(node.unrendered_config["schema"], "{{ var('s', 'x') }}");
}

#[test]
fn the_root_project_outranks_a_packages_own_config_call() {
    let manifest = project(&[
        ("dbt_project.yml", "name: demo\nmodels: {shelf: {+materialized: table}}"),
        ("dbt_packages/shelf/dbt_project.yml", "name: shelf\nmodels: {shelf: {+alias: crate}}"),
        ("dbt_packages/shelf/models/boxed.sql", "{{ config(materialized='view') }}"),
    ])
    .manifest();
    let node = &manifest.nodes["model.shelf.boxed"];
    assert_eq!((node.config.materialized.as_str(), node.alias.as_str()), ("table", "crate"));
}

#[test]
fn a_property_file_can_enable_and_disable() {
    let manifest = project(&[
        ("dbt_project.yml", "name: demo\nmodels: {demo: {woken: {+enabled: \"{{ target.name == 'prod' }}\"}}}"),
        ("models/woken.sql", "select 1"),
        ("models/retired.sql", "select * from {{ ref('gone') }}"),
        ("models/s.yml", "models: [{name: woken, config: {enabled: true}}, {name: retired, config: {enabled: false}}]"),
    ])
    .manifest();
    assert_eq!(manifest.nodes.keys().collect::<Vec<_>>(), ["model.demo.woken"]);
    assert_eq!(manifest.disabled.keys().collect::<Vec<_>>(), ["model.demo.retired"]);
}

#[test]
fn a_ref_in_a_hook_is_an_edge() {
    let files = [("models/a.sql", "select 1"), ("models/b.sql", r#"{{ config(pre_hook="select {{ ref('a') }}") }}"#)];
    assert_eq!(project(&files).manifest().nodes["model.demo.b"].depends_on.nodes, ["model.demo.a"]);
}

#[test]
fn headers_rank_between_property_files_and_config_calls() {
    let header = "-- Events.\n-- @author: me\n-- @materialized: incremental\n-- @unique_key: a, b\n-- @alias: header\n\
                  -- @schema: the one for marts\n-- @grain: a, \"B b\"\n{{ config(alias='inline') }}\n-- @tags: late";
    let manifest =
        project(&[("models/m.sql", header), ("models/s.yml", "models: [{name: m, config: {materialized: table}}]")])
            .manifest();
    let node = &manifest.nodes["model.demo.m"];
    assert_eq!(
        (node.config.materialized.as_str(), node.alias.as_str(), node.schema.as_str()),
        ("incremental", "inline", "main")
    );
    assert_eq!(node.config.unique_key, ["a", "b"]);
    assert_eq!(node.tags, ["late"]);
    assert_eq!(
        node.as_model().unwrap().header_as_config_call().unwrap(),
        r#"{{ config(materialized="incremental", unique_key=["a","b"], alias="header", tags=["late"]) }}"#
    );
    let grain = &manifest.nodes["test.demo.grain_m"];
    assert_eq!(grain.depends_on.nodes, ["model.demo.m"]);
    assert!(grain.raw_code.contains("group by a, \"B b\""));
}

#[test]
fn snapshots_and_microbatch_models_need_their_keys() {
    let snapshot = "{% snapshot s %}{{ config(strategy='timestamp', unique_key='id') }}{% endsnapshot %}";
    let model = "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='t', \
                 begin='2024-01-02', batch_size='day') }}";
    project(&[("snapshots/s.sql", snapshot), ("models/m.sql", &model.replace("'day'", "'week'"))]).fails_with(&[
        "snapshot s (snapshots/s.sql)",
        "`updated_at`",
        "model m",
        "`batch_size`",
    ]);
    let manifest = project(&[("models/m.sql", model)]).manifest();
    assert_eq!(manifest.nodes["model.demo.m"].config.begin.as_deref(), Some("2024-01-02T00:00:00"));
}
