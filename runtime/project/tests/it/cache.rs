//! A project that is loaded through the parse cache equals one that is parsed whole, whatever was done to it.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use fastrand::Rng;
use rabbet_context::RunInfo;
use rabbet_manifest::{Compiled, Manifest, Value};
use rabbet_project::{CacheRequest, Loaded};
use rabbet_report::Result;
use serde_json::json;

use crate::support::{Folder, json, project};

const MODELS: usize = 6;

/// A volatile read in one project keeps the parses that are under way in the same process from being saved.
static ALONE: Mutex<()> = Mutex::new(());

/// Each list has a file's usual text first.
const OTHER_FILES: [(&str, &[&str]); 8] = [
    (
        "dbt_project.yml",
        &[
            "name: demo\nvars: {n: 1}\non-run-end: [\"select '{{ invocation_id }}'\"]",
            "name: demo\nvars: {n: 2}\nmodels: {+post-hook: \"{{ config(meta={'size': model.raw_code | length}) }}\"}",
            "name: demo\nvars: {n: 1}\nmodels: {demo: {+tags: all, +pre-hook: \"{{ ref('m0') if 'x' in model.raw_code }}\"}}",
        ],
    ),
    (
        "macros/all.sql",
        &[
            "{% macro label() %}{{ return('a' ~ var('n')) }}{% endmacro %}",
            "{% macro label() %}{{ return('b' ~ flags.FULL_REFRESH) }}{% endmacro %}
             {% macro generate_alias_name(custom, node) %}{{ node.name }}{{ node.raw_code | length % 2 }}{% endmacro %}",
        ],
    ),
    (
        "models/schema.yml",
        &[
            "sources: [{name: raw, tables: [{name: t, config: {enabled: true}}]}]
groups: [{name: g, owner: {name: o}}]
exposures: [{name: e, type: ml, owner: {name: o}, depends_on: [\"ref('m1')\"], config: {tags: [x]}}]
unit_tests: [{name: u, model: m3, given: [], expect: {rows: []}, config: {tags: [x]}}]
models:
  - {name: m0, config: {event_time: at}, deprecation_date: 2999-01-01}
  - {name: m1, description: \"{{ doc('d') }}\", columns: [{name: id, data_tests: [unique, not_null]}]}
  - {name: m2, config: {tags: [y], materialized: view}, constraints: [{type: primary_key, columns: [id]}]}
  - {name: m4, latest_version: 1, versions: [{v: 1, defined_in: m4}]}",
            "sources: [{name: raw, tables: [{name: t}]}]\ngroups: [{name: g, owner: {name: o}}]
models: [{name: m1, config: {meta: {which: \"{{ flags.WHICH }}\"}}, columns: [{name: id, data_tests: [unique]}]}]",
            "sources: [{name: raw, tables: [{name: t}]}]\nmodels: [{name: m1, config: {tags: \"{{ invocation_id }}\"}}]",
        ],
    ),
    ("models/docs.md", &["{% docs d %}One{% enddocs %}", "{% docs d %}Two{% enddocs %}"]),
    ("seeds/s.csv", &["id\r\n1\r\n", "id\n2\n"]),
    ("tests/t.sql", &["select * from {{ ref('m1') }}", "select * from {{ ref('m2') }}", "{{ ref('nowhere') }}"]),
    ("analyses/a.sql", &["select 1", "select {{ ref('m0') }}"]),
    (
        "snapshots/p.sql",
        &[
            "{% snapshot p %}{{ config(strategy='check', unique_key='id', check_cols='all') }}1{% endsnapshot %}",
            "{% snapshot p %}{{ config(strategy='check', unique_key='id', check_cols=['a']) }}2{% endsnapshot %}",
            "{% snapshot p %}{{ config(strategy='check') }}{% endsnapshot %}",
            "{% snapshot q %}{{ config(strategy='check', unique_key='id', check_cols='all') }}1{% endsnapshot %}",
        ],
    ),
];

/// What nothing but the model itself shows.
const USUAL_HEADS: [&str; 10] = [
    "",
    "\n\n",
    "\u{feff}-- saved on Windows\r\n",
    "{{ config(materialized='table', tags=[label()]) }}",
    "{{ config(materialized='ephemeral', enabled=true) }}",
    "{{ config(tags=[invocation_id]) }}",
    "{{ config(meta={'at': run_started_at ~ '', 'which': invocation_args_dict.which}) }}",
    "{{ config(materialized='table' if flags.FULL_REFRESH else 'view') }}",
    "{{ source('raw', 't') }} {{ ref('s') }}",
    "-- @materialized: table\n",
];

const RARE_HEADS: [&str; 15] = [
    "{{ config(enabled=false) }}",
    "{{ config(enabled=flags.FULL_REFRESH) }}{{ invocation_id }}",
    "{{ config(alias='m0') }}",
    "{{ config(schema='other') }}",
    "{{ config(group='g', access='private') }}",
    "{{ config(group='g') }}",
    "{{ config(materialised='table') }}",
    "{{ config(materialized='ephemeral', access='public') }}",
    "{{ config(contract={'enforced': true}) }}",
    "{{ config(materialized='incremental', incremental_strategy='microbatch', event_time='at', batch_size='day', \
     begin='2024-01-01') }}",
    "-- @grain: id\n",
    "select 0\n-- @grain: id\n",
    "{{ is_incremental() }}",
    "{{ ref('nowhere') }}",
    "{{ oops",
];

fn model(dice: &mut Rng, number: usize, may_be_rare: bool) -> String {
    let heads: &[&str] = if may_be_rare && dice.u8(..3) == 0 { &RARE_HEADS } else { &USUAL_HEADS };
    let parent = dice.choice(0..number).map(|parent| format!("{{{{ ref('m{parent}') }}}}")).unwrap_or_default();
    format!("{}select {} from {parent}", heads[dice.usize(..heads.len())], dice.choice(["x", "y", "xy"]).unwrap())
}

fn run(number: usize, is_full_refresh: bool, which: &str) -> RunInfo {
    let map = |fields: Value| fields.as_object().unwrap().clone();
    RunInfo {
        invocation_id: format!("run{number}"),
        started_at: jiff::Timestamp::from_second(1_700_000_000 + number as i64).unwrap(),
        flags: map(json!({"FULL_REFRESH": is_full_refresh, "WHICH": which})),
        args: map(json!({"which": which})),
        ..RunInfo::default()
    }
}

/// As a command on a few nodes does. Says whether the saved parse served.
fn load_cached(folder: &Folder, run: RunInfo) -> Result<(Manifest, bool)> {
    let cache = CacheRequest { folder: folder.path().join("target"), settings: String::new(), reuses: true };
    let Loaded { manifest, basis, .. } = folder.load_with(Arc::new(run), Some(cache))?;
    basis.inspect(|basis| basis.save(&manifest));
    let is_saved = manifest.nodes.keys().any(|id| manifest.nodes[id].created_at < manifest_time(&manifest));
    Ok((manifest, is_saved))
}

fn manifest_time(manifest: &Manifest) -> f64 {
    manifest.metadata.generated_at.parse::<jiff::Timestamp>().unwrap().as_duration().as_secs_f64() - 1e-5
}

/// The artifact, with one node compiled, and all that is held in memory.
fn contents(manifest: &Manifest) -> Vec<String> {
    let (mut bytes, compiled) = (Vec::new(), Compiled { compiled_code: Some("sql".into()), ..Compiled::default() });
    manifest.write_json(&mut bytes, |id| (id == "model.demo.m2").then_some(&compiled)).unwrap();
    let artifact: Value = serde_json::from_slice(&bytes).unwrap();
    let resources: Vec<_> = manifest.resources().map(|it| (json(&it), format!("{:?}", **it.config()))).collect();
    let outlines: Vec<_> = manifest.outlines().map(|it| json(&it)).collect();
    let Manifest { nodes, macros, docs, groups, .. } = manifest;
    let all = format!("{artifact:#}{:#}{:#?}", json!([resources, outlines]), (nodes, macros, docs, groups));
    all.lines().filter(|line| !line.contains("created_at") && !line.contains("generated_at")).map(Into::into).collect()
}

fn let_files_settle() {
    std::thread::sleep(Duration::from_millis(25));
}

#[test]
fn after_any_edits_the_manifest_equals_a_fresh_one() {
    let _alone = ALONE.lock();
    let (mut served, mut steps) = (0, 0);
    for seed in 0..8 {
        let mut dice = Rng::with_seed(seed);
        let mut files: BTreeMap<_, _> = OTHER_FILES.map(|(path, texts)| (path.to_owned(), texts[0].to_owned())).into();
        files.extend((0..MODELS).map(|number| (format!("models/m{number}.sql"), model(&mut dice, number, false))));
        let folder = project(&files.iter().map(|(path, text)| (&**path, &**text)).collect::<Vec<_>>());
        let (mut is_full_refresh, mut which) = (false, "compile");
        for step in 0..20 {
            let number = dice.usize(..MODELS);
            let (path, text) = match dice.u8(..12) {
                0 | 1 => {
                    let (path, texts) = OTHER_FILES[dice.usize(..OTHER_FILES.len())];
                    (path.to_owned(), texts[dice.usize(..texts.len())].to_owned())
                }
                2 => ("models/extra.sql".to_owned(), model(&mut dice, MODELS, true)),
                _ => (format!("models/m{number}.sql"), model(&mut dice, number, true)),
            };
            is_full_refresh ^= dice.u8(..12) == 0;
            which = if dice.u8(..12) == 0 { "run" } else { which };
            std::fs::write(folder.path().join(&path), &text).unwrap();
            // Now and then the next write comes within the same tick of the clock.
            if dice.u8(..5) > 0 {
                let_files_settle();
            }

            let cached = load_cached(&folder, run(step, is_full_refresh, which));
            let fresh = folder.load_with(Arc::new(run(step, is_full_refresh, which)), None);
            let at = format!("seed {seed}, step {step}, {path}: {text}");
            match (cached, fresh) {
                (Ok((cached, is_saved)), Ok(fresh)) => {
                    let (cached, fresh) = (contents(&cached), contents(&fresh.manifest));
                    let difference = cached.iter().zip(&fresh).find(|(cached, fresh)| cached != fresh);
                    assert_eq!((difference, cached.len()), (None, fresh.len()), "{at}");
                    (served, steps) = (served + usize::from(is_saved), steps + 1);
                    files.insert(path, text);
                }
                (cached, fresh) => {
                    let errors = [cached.err(), fresh.err()].map(|error| error.map(|it| it.to_string()));
                    assert_eq!(errors[0], errors[1], "{at}");
                    let path_on_disk = folder.path().join(&path);
                    files
                        .get(&path)
                        .map_or(std::fs::remove_file(&path_on_disk), |old| std::fs::write(path_on_disk, old))
                        .unwrap();
                }
            }
        }
    }
    assert!(served * 5 > steps, "the saved parse served only {served} of {steps} loads");
}

#[test]
fn an_edit_that_keeps_the_size_and_the_time_of_a_file_is_seen() {
    let _alone = ALONE.lock();
    let folder = project(&[("models/a.sql", "select 1"), ("models/b.sql", "select 1")]);
    let_files_settle();
    load_cached(&folder, RunInfo::default()).unwrap();

    let path = folder.path().join("models/a.sql");
    let modified = path.metadata().unwrap().modified().unwrap();
    std::fs::write(&path, "select 2").unwrap();
    std::fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
    let_files_settle();
    let (manifest, is_saved) = load_cached(&folder, RunInfo::default()).unwrap();
    assert_eq!((manifest.nodes["model.demo.a"].raw_code.as_str(), is_saved), ("select 2", true));
}

#[test]
fn a_damaged_cache_is_replaced() {
    let _alone = ALONE.lock();
    for name in ["index.v1", "manifest.json"] {
        let folder = project(&[("models/a.sql", "select 1")]);
        let_files_settle();
        load_cached(&folder, RunInfo::default()).unwrap();
        let path = folder.path().join("target").join(name);
        let text = std::fs::read(&path).unwrap();
        std::fs::write(&path, &text[..text.len() / 2]).unwrap();
        let served = [(); 2].map(|()| load_cached(&folder, RunInfo::default()).unwrap().1);
        assert_eq!(served, [false, true], "{name}");
    }
}
