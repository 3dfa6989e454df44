//! Skipping and cloning on any warehouse, with a project in portable SQL and a database that only rabbet reaches.

mod racing;
mod reuse;

use serde_json::{Value, json};

pub use self::racing::skipping_equals_a_full_run;
pub use self::reuse::a_slim_run_clones;
use super::{SKIPPING, expanded};
use crate::support::Project;
use crate::warehouses::elsewhere::project_on;

/// The first config of each is the one that it starts with. `busy` and `growing` are written while runs go on, so what
/// reads them must come out the same whenever a row arrived.
const MODELS: [(&str, &[&str], &str); 11] = [
    ("staged", &["materialized='view'", "materialized='table'"], "select id, amount from @raw where amount >= N"),
    (
        "joined",
        &["materialized='table'", "materialized='view'"],
        "select id, amount * rate + N as price from #staged cross join #rates",
    ),
    ("totals", &["materialized='table'"], "select count(*) + N as n, sum(price) as total from #joined"),
    ("upserted", &[KEYED], "select id, max(amount) + N as most from #staged group by id"),
    (
        "newer",
        &["materialized='incremental', incremental_strategy='append'"],
        "select id, amount + N as more from @raw {% if is_incremental() %} where id > (select max(id) from {{ this }} ) {% endif %}",
    ),
    (
        "recent",
        &[KEYED],
        "select id, max(amount) + N as most from @raw \
         {% if is_incremental() %} where id >= (select max(id) - 1 from {{ this }} ) {% endif %} group by id",
    ),
    (
        "stamped",
        &["materialized='table', audit_columns=['built_at']"],
        "select id, most + N as more, {{ current_timestamp() }} as built_at from #recent",
    ),
    ("ids", &["materialized='table'"], "select id + N as next_id from #stamped"),
    ("watched", &["materialized='view'", "materialized='table'"], "select id, amount + N as more from @busy"),
    ("busy_total", &["materialized='table'"], "select count(*) + N as n, sum(more) as total from #watched"),
    ("caught_up", &[KEYED], "select id, amount + N as more from @growing"),
];
/// Trino's default strategy ignores a key.
const KEYED: &str =
    "materialized='incremental', unique_key='id', incremental_strategy='merge' if target.type == 'trino' else none";
const SNAPSHOT: &str = "snapshots: [{name: history, relation: ref('upserted'), \
    config: {unique_key: id, strategy: check, check_cols: [most]}}]";
const TESTS: &str =
    "models: [{name: watched, columns: [{name: id, data_tests: [{unique: {config: {severity: warn}}}]}]}, \
    {name: upserted, columns: [{name: id, data_tests: [not_null]}]}]
unit_tests: [{name: counts, model: ids, given: [{input: ref('stamped'), rows: []}], expect: {rows: []}}]";
const MACROS: &str = "
{% macro send(statements) %}
  {% for sql in statements %}{% do run_query(render(sql)) %}{% endfor %}
  {% do adapter.commit() %}
{% endmacro %}
{% macro remove(name, rows_only) %}
  {% for found in adapter.list_relations(target.database, target.schema) if found.identifier | lower == name %}
    {% if not rows_only %}{% do adapter.drop_relation(found.quote(identifier=true)) %}
    {% elif found.is_table %}{% do run_query('delete from %s where 1 = 1' % found) %}{% endif %}
  {% endfor %}
  {% do adapter.commit() %}
{% endmacro %}
{% macro dump() %}
  {% for found in adapter.list_relations(target.database, target.schema) if not found.identifier.lower().startswith('_rabbet') %}
    {% set name = found.identifier | lower %}
    {% set columns = {'stamped': 'id, more', 'history': 'id, most, case when dbt_valid_to is null then 1 else 0 end'}.get(name, '*') %}
    {% do print(name) %}
    {% for row in run_query('select %s from %s' % (columns, found)) if found.is_table %}{% do print([name] + row | list) %}{% endfor %}
  {% endfor %}
{% endmacro %}";

/// Gives a profile's output for a schema of this name.
pub type Output<'a> = &'a (dyn Fn(&str) -> Value + Sync);

/// The sources, in a project of their own.
struct Sources(Project);

impl Sources {
    fn load(output: &Value) -> Self {
        let project = project_on(output).with_file("macros/own.sql", MACROS);
        for name in ["raw", "busy", "growing"] {
            project.write(&format!("seeds/{name}.csv"), "id,amount\n1,1\n2,2\n");
        }
        project.rabbet("seed").exits_with(0);
        Self(project)
    }

    /// `#name` is a source.
    fn send(&self, sql: &str) {
        let calls = json!({"statements": sql.split("; ").map(expanded).collect::<Vec<_>>()});
        let mut command = self.0.command("run-operation send --args");
        crate::support::Run::of(command.arg(calls.to_string())).exits_with(0);
    }
}

fn project(output: &Value, sources: &Value) -> Project {
    let tables = json!([{"name": "raw"}, {"name": "busy"}, {"name": "growing"}]);
    let project = project_on(output)
        .with_file(
            "models/app.yml",
            json!({"sources": [{"name": "app", "schema": sources["schema"], "tables": tables}]}).to_string(),
        )
        .with_file("models/tests.yml", TESTS)
        .with_file("snapshots/history.yml", SNAPSHOT)
        .with_file("seeds/rates.csv", "rate\n2\n")
        .with_file("macros/own.sql", MACROS);
    (0..MODELS.len()).for_each(|place| write_model(&project, place, 0, 0));
    project
}

fn write_model(project: &Project, place: usize, config: usize, number: usize) {
    let (name, configs, sql) = MODELS[place];
    let sql = expanded(&sql.replace(" N", &format!(" {number}")));
    project.write(&format!("models/{name}.sql"), format!("{{{{ config({}) }}}} {sql}", configs[config]));
}

fn remove(project: &Project, name: &str, rows_only: bool) {
    project.rabbet(&format!("run-operation remove --args '{{name: {name}, rows_only: {rows_only}}}'")).exits_with(0);
}

/// Each relation's name, and each table's rows.
fn dump(project: &Project) -> Vec<String> {
    let run = project.rabbet("run-operation dump --quiet --target-path dump").exits_with(0);
    let mut lines: Vec<_> = run.stdout.lines().map(str::to_owned).collect();
    lines.sort();
    lines
}

/// The last run's nodes that have this `skip_reason`, which may be null.
fn with_reason(project: &Project, reason: impl Into<Value>) -> Vec<String> {
    let (results, reason) = (project.artifact("run_results.json"), reason.into());
    let results =
        results["results"].as_array().unwrap().iter().filter(|it| it["adapter_response"]["skip_reason"] == reason);
    let mut names: Vec<_> =
        results.map(|it| it["unique_id"].as_str().unwrap().split('.').nth(2).unwrap().to_owned()).collect();
    names.sort();
    names
}

/// Builds until a run has nothing left to do. A model that reads its own table takes a few.
fn settle(project: &Project) {
    let is_quiet = |_| {
        let run = project.rabbet(&format!("{SKIPPING} --debug")).exits_with(0);
        let reasons: Vec<_> =
            run.stdout.lines().filter(|line| line.contains("Running ") || line.contains("proves")).collect();
        println!("{}", reasons.join("\n"));
        with_reason(project, Value::Null).is_empty()
    };
    assert!((0..5).any(is_quiet), "{:?} still run", with_reason(project, Value::Null));
}

/// A source to which `protect` adds what leaves it with no token. `plan` must say so in these words.
pub fn always_runs_over(output: Output, protect: &str, reason: &str) {
    let home = output("guarded");
    let sources = Sources::load(&home);
    let project = sources.0.with_table_model("reader", "select id from {{ ref('raw') }}");
    project.rabbet("run --skip-unchanged").exits_with(0);
    project.rabbet("plan --select reader").exits_with(0).prints("skip ");
    let sources = Sources(project);
    sources.send(protect);
    sources.0.rabbet("plan --select reader").exits_with(0).prints("run ").prints(reason);
}
