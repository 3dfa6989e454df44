//! Holds rabbet to the names that Jinja can reach under dbt, which `tests/dbt-names` lists. Each has a value, or is an
//! error that names it. None is undefined, which would print as nothing.

use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde_json::json;

use crate::support::{Project, on_both, overlaid};

/// Added to every list, to show that a name which nothing knows is caught.
const UNKNOWN: &str = "no_such_name";

const CHECK: &str = "{% macro check(group, owner, name) %}{% if owner[name] is undefined %}
    {% do exceptions.raise_compiler_error('undefined <%s.%s>' % (group, name)) %}{% endif %}{% endmacro %}";

/// What gives each group's object while a model is parsed.
const OWNERS: [(&str, &str); 19] = [
    ("adapter", "adapter"),
    ("column", "api.Column.create('id', 'integer')"),
    ("config", "config"),
    ("exceptions", "exceptions"),
    ("flags", "flags"),
    ("modules.datetime", "modules.datetime"),
    ("modules.itertools", "modules.itertools"),
    ("modules.pytz", "modules.pytz"),
    ("modules.re", "modules.re"),
    ("project", "adapter.config"),
    ("relation", "this"),
    ("table", "table"),
    ("table.column", "table.columns[0]"),
    ("table.groups", "table.group_by('id')"),
    ("table.row", "table.rows[0]"),
    ("table.rows", "table.rows"),
    ("table.type", "table.column_types[0]"),
    ("target", "target"),
    ("variables", "context"),
];
const NODE_TYPES: [&str; 4] = ["model", "seed", "snapshot", "test"];
const RESULTS: [(&str, &str); 3] =
    [("result", "results[0]"), ("timing", "results[0].timing[0]"), ("response", "adapter.execute('select 1')[0]")];

#[derive(Deserialize)]
struct Names {
    macros: Vec<String>,
    #[serde(default)]
    variables: Vec<String>,
    members: BTreeMap<String, Vec<String>>,
}

fn names(list: &str) -> Names {
    let path = format!("{}/../../tests/dbt-names/{list}.json", env!("CARGO_MANIFEST_DIR"));
    let mut names: Names = serde_json::from_str(&std::fs::read_to_string(path).unwrap()).unwrap();
    if !names.variables.is_empty() {
        let public = names.variables.iter().filter(|name| !name.starts_with('_'));
        names.members.insert("variables".into(), public.cloned().collect());
    }
    names.members.values_mut().for_each(|members| members.push(UNKNOWN.into()));
    names
}

/// Parsing reports every node's error, so each name gets a node of its own.
#[track_caller]
fn assert_none_is_undefined<'a>(project: &Project, groups: impl Iterator<Item = &'a String>) {
    project.write("macros/check.sql", CHECK);
    let output = project.rabbet("parse").exits_with(2).stdout;
    let undefined = regex::Regex::new(r"undefined <([\w.]+)>").unwrap();
    let undefined: BTreeSet<_> = undefined.captures_iter(&output).map(|found| found[1].to_owned()).collect();
    assert_eq!(undefined, groups.map(|group| format!("{group}.{UNKNOWN}")).collect());
    let errors = output.matches("Compilation Error").count();
    assert_eq!(errors, undefined.len() + output.matches("` is not supported: dbt-core has it").count(), "{output}");
}

fn assert_members_are_known(project: Project, list: &str) {
    let (mut members, owners) = (names(list).members, BTreeMap::from(OWNERS));
    members.retain(|group, _| owners.contains_key(group.as_str()));
    for (number, (group, name)) in
        members.iter().flat_map(|(group, all)| all.iter().map(move |it| (group, it))).enumerate()
    {
        let table = "{% set table = adapter.execute('')[1].from_object([{'id': 1}]) %}";
        let check = format!("{{{{ check('{group}', {}, '{name}') }}}}", owners[group.as_str()]);
        project.write(&format!("models/m{number}.sql"), table.to_owned() + &check);
    }
    assert_none_is_undefined(&project, members.keys());
}

#[test]
fn every_group_of_names_is_checked() {
    let of_nodes = NODE_TYPES.iter().flat_map(|kind| [(*kind).to_owned(), format!("{kind}.config")]);
    let checked: BTreeSet<_> =
        OWNERS.iter().chain(&RESULTS).map(|(group, _)| (*group).to_owned()).chain(of_nodes).collect();
    assert_eq!(checked, names("core").members.into_keys().chain(names("postgres").members.into_keys()).collect());
}

#[test]
fn no_member_of_the_context_is_undefined() {
    assert_members_are_known(Project::on_duckdb(), "core");
}

#[test]
fn no_member_of_an_adapter_its_relations_or_its_columns_is_undefined() {
    let at = |fields: serde_json::Value| overlaid(json!({"host": "127.0.0.1", "port": 9, "schema": "s"}), fields);
    let outputs = [
        json!({"type": "duckdb"}),
        at(json!({"type": "postgres", "user": "u", "password": "p", "dbname": "d"})),
        at(json!({"type": "snowflake", "account": "a", "user": "u", "password": "p", "database": "d"})),
        at(json!({"type": "clickhouse"})),
        at(json!({"type": "doris", "username": "u", "password": "p"})),
        json!({"type": "bigquery", "method": "oauth-secrets", "token": "t", "project": "p", "schema": "s"}),
        json!({"type": "databricks", "host": "127.0.0.1", "http_path": "/sql/1.0/warehouses/w", "token": "t", "schema": "s"}),
    ];
    for output in outputs {
        let adapter = output["type"].as_str().unwrap();
        println!("--- on {adapter}");
        let profiles = json!({"demo": {"target": "dev", "outputs": {"dev": output}}});
        assert_members_are_known(Project::on_duckdb().with_file("profiles.yml", profiles.to_string()), adapter);
    }
}

#[test]
fn no_member_of_a_node_is_undefined() {
    let naming = "{% macro generate_alias_name(custom, node) %}{% if '__' in node.name %}
        {% set _, part, name = node.name.split('__') %}
        {% do check(node.resource_type ~ part.replace('config', '.config'), node.config if part else node, name) %}
        {% endif %}{{ node.name }}{% endmacro %}";
    let project = Project::on_duckdb().with_file("macros/naming.sql", naming).with_model("base", "select 1");
    let mut members = names("core").members;
    members.retain(|group, _| NODE_TYPES.contains(&group.trim_end_matches(".config")));
    let mut tests = Vec::new();
    for (group, name) in members.iter().flat_map(|(group, all)| all.iter().map(move |it| (group, it))) {
        let (kind, part) = group.split_once('.').unwrap_or((group, ""));
        let node = format!("{kind}__{part}__{name}");
        match kind {
            "model" => project.write(&format!("models/{node}.sql"), "select 1"),
            "seed" => project.write(&format!("seeds/{node}.csv"), "id\n1\n"),
            "test" => tests.push(json!({"unique": {"name": node, "column_name": "id"}})),
            _ => {
                let config = "{{ config(unique_key='id', strategy='check', check_cols='all') }}";
                project.write(
                    &format!("snapshots/{node}.sql"),
                    format!("{{% snapshot {node} %}}{config}{{% endsnapshot %}}"),
                );
            }
        }
    }
    project.write("models/tests.yml", json!({"models": [{"name": "base", "data_tests": tests}]}).to_string());
    // As in dbt, a config gives none for a setting that it does not have.
    assert_none_is_undefined(&project, members.keys().filter(|group| !group.ends_with(".config")));
}

/// These exist only at the end of a run, where the first error stops all. So each run starts after the last error.
#[test]
fn no_member_of_a_result_is_undefined() {
    let members = names("core").members;
    let checks = RESULTS.iter().flat_map(|(group, owner)| members[*group].iter().map(move |name| (group, owner, name)));
    let (mut checks, mut undefined) = (checks.collect::<Vec<_>>(), Vec::new());
    let project = Project::on_duckdb().with_model("base", "select 1 as id");
    let project = project.with_settings("on-run-end: '{{ checks() if execute }}'");
    while !checks.is_empty() {
        let line = |(group, owner, name): &(&&str, &&str, &String)| {
            format!("{{% do print('<%s {group}.{name}>' % ('undefined' if {owner}.{name} is undefined else 'has')) %}}")
        };
        let lines: String = checks.iter().map(line).collect();
        project.write("macros/checks.sql", format!("{{% macro checks() %}}{lines}{{% endmacro %}}"));
        let run = project.rabbet("run");
        let printed: Vec<_> = run.stdout.lines().filter(|line| line.starts_with('<')).map(str::to_owned).collect();
        checks.drain(..printed.len());
        undefined.extend(printed.into_iter().filter(|line| line.starts_with("<undefined")));
        if !checks.is_empty() {
            run.prints(&format!(".{}` is not supported", checks.remove(0).2));
        }
    }
    assert_eq!(undefined, RESULTS.map(|(group, _)| format!("<undefined {group}.{UNKNOWN}>")));
}

#[test]
fn a_macro_or_a_method_that_is_missing_fails_its_node_alone_and_is_named() {
    let macros: Vec<_> = ["core", "duckdb"].into_iter().flat_map(|list| names(list).macros).collect();
    let listing = format!("{{% for name in {macros:?} if name not in context %}}{{{{ print(name) }}}}{{% endfor %}}");
    let project =
        Project::on_duckdb().with_file("macros/list.sql", format!("{{% macro missing() %}}{listing}{{% endmacro %}}"));
    let run = project.rabbet("run-operation missing --quiet").exits_with(0);
    let calls = run.lines().into_iter().map(|name| (name, name.to_owned()));
    let calls: Vec<_> = calls.chain([("get_catalog_integration", "adapter.get_catalog_integration".into())]).collect();
    for (name, callee) in &calls {
        project.write(&format!("models/{name}.sql"), format!("select 1 {{{{ {callee}('x') }}}}"));
    }
    project.write("models/plain.sql", "select 1 as id");
    project.rabbet("run").exits_with(1);
    assert_eq!(project.result("plain")["status"], "success");
    for (name, callee) in &calls {
        let message = project.result(name)["message"].as_str().unwrap().to_owned();
        assert!(
            [format!("'{callee}' is undefined"), format!("`{callee}` is not supported")]
                .iter()
                .any(|it| message.contains(it)),
            "{message}"
        );
    }
}

#[test]
fn a_part_of_the_profile_that_can_hold_secrets_is_an_error_and_not_empty() {
    let project = Project::on_duckdb().with_profile(json!({"settings": {"threads": 1}}));
    project
        .rabbet("compile --inline '{{ target.attach }} {{ target.get(\"name\") }}'")
        .exits_with(0)
        .prints("None dev");
    project.rabbet("compile --inline '{{ target.settings.threads }}'").exits_with(2).prints("`target.settings` is not");
}

#[test]
fn what_python_has_no_form_for_is_as_in_dbt_or_an_error() {
    on_both(|project| {
        let shown = |expression: &str| {
            project
                .write("macros/show.sql", format!("{{% macro show() %}}{{{{ print({expression}) }}}}{{% endmacro %}}"));
            project.rabbet("run-operation show")
        };
        let endless =
            r#"run_query("select 'infinity'::date, '-infinity'::timestamp, 'infinity'::text")[0] | join('|')"#;
        shown(endless).prints("9999-12-31|0001-01-01 00:00:00|infinity");
        shown("'<%s>' % api.Relation.get_relation_type('view')").prints("<view>");
        shown("adapter.add_query('select 1')[1].rowcount is number").prints("True");
        shown("adapter.add_query('select 1')[1].description")
            .exits_with(1)
            .prints("`cursor.description` is not supported");
        shown("fromjson('[NaN]')").exits_with(1).prints("not supported in fromjson()");
        shown("fromyaml('!!set {a}')").exits_with(1).prints("not supported in fromyaml()");
        shown("'<%s>' % fromjson('NaN, or worse', 7)").prints("<7>");
    });
}

const CLOUD_ADAPTERS: [&str; 5] = ["snowflake", "bigquery", "databricks", "clickhouse", "doris"];

/// A project's override is called if rabbet has a macro of that name, or dispatches to it. Any other must be told of.
#[test]
fn each_macro_of_a_cloud_adapter_is_there_or_is_listed() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for adapter in CLOUD_ADAPTERS {
        let mut search = std::process::Command::new("grep");
        search.args(["-rhoE", r"\{% macro \w+", "macros", &format!("adapters/{adapter}/macros")]).current_dir(&root);
        let found = crate::support::Run::of(&mut search).exits_with(0).stdout;
        let defined: BTreeSet<_> = found.lines().filter_map(|line| line.rsplit(' ').next()).collect();
        let descriptor = std::fs::read_to_string(root.join(format!("adapters/{adapter}/descriptor.json"))).unwrap();
        let unsupported = serde_json::from_str::<rabbet_contract::Descriptor>(&descriptor).unwrap().unsupported;
        let listed: BTreeSet<_> = unsupported.overrides.values().flatten().chain(&unsupported.helpers).collect();
        let is_there = |name: &String| {
            let bare = [adapter, "spark"].iter().find_map(|prefix| name.strip_prefix(&format!("{prefix}__")));
            let is_dispatched =
                |bare| ["default", adapter].iter().any(|prefix| defined.contains(format!("{prefix}__{bare}").as_str()));
            name.starts_with("materialization_") || defined.contains(name.as_str()) || bare.is_some_and(is_dispatched)
        };
        let silent: Vec<_> =
            names(adapter).macros.into_iter().filter(|it| !is_there(it) && !listed.contains(it)).collect();
        assert_eq!(silent, [""; 0], "{adapter}");
    }
}

#[test]
fn an_override_of_a_helper_that_is_never_called_gets_a_warning() {
    let profiles =
        json!({"demo": {"target": "dev", "outputs": {"dev": {"type": "clickhouse", "port": 9, "retries": 0}}}});
    let project = Project::on_duckdb()
        .with_file("profiles.yml", profiles.to_string())
        .with_file("macros/own.sql", "{% macro clickhouse__get_catalog_results_sql() %}select 1{% endmacro %}")
        .with_model("plain", "select 1");
    let warning = "macros/own.sql: the macro `clickhouse__get_catalog_results_sql` has no effect";
    project.rabbet("compile --no-introspect --no-populate-cache").prints(warning);
    project.rewrite_model("plain", "{{ clickhouse__get_catalog_results_sql() }}");
    project.rabbet("compile --no-introspect --no-populate-cache").omits(warning);
}
