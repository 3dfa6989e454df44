//! Python models on DuckDB, in a real Python.

use std::process::Command;

use serde_json::json;

use crate::background::{finish, start, wait_for};
use crate::support::{Project, Run};

const SALES: &str = "select * from (values (1, 10), (2, 20), (3, 30)) as sales (id, amount)";

fn python(body: &str) -> String {
    format!("def model(dbt, session):\n    {}\n", body.replace('\n', "\n    "))
}

fn with_python(project: Project, name: &str, body: &str) -> Project {
    project.with_file(&format!("models/{name}.py"), python(body))
}

fn shop() -> Project {
    Project::on_duckdb().with_table_model("sales", SALES)
}

fn one(project: &Project, sql: &str) -> String {
    project.rows(sql)[0].join(" ")
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn each_kind_of_data_frame_becomes_a_table() {
    let kinds = [
        ("relation", "rows"),
        ("by_sql", "session.sql('select * from numbers')"),
        ("pandas", "rows.df()"),
        ("polars", "rows.pl()"),
        ("lazy", "rows.pl(lazy=True)"),
        ("arrow", "rows.to_arrow_table()"),
        ("stream", "rows.to_arrow_reader(1000)"),
        (
            "generated",
            "(lambda read: pa.RecordBatchReader.from_batches(read.schema, iter(read)))(rows.to_arrow_reader(1000))",
        ),
        ("after_a_peek", "(session.execute('select * from numbers').fetchone(), rows)[1]"),
    ];
    let project = Project::on_duckdb().with_table_model("numbers", "select range as n from range(300000)");
    for (name, frame) in kinds {
        project.write(
            &format!("models/{name}.py"),
            python(&format!("import pyarrow as pa\nrows = dbt.ref('numbers')\nreturn {frame}")),
        );
    }
    project.rabbet("run").exits_with(0);
    for (name, _) in kinds {
        assert_eq!(one(&project, &format!("select count(*), max(n) from \"{name}\"")), "300000 299999", "{name}");
    }
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn the_argument_dbt_has_its_members() {
    let properties = "sources: [{name: raw, schema: main, tables: [{name: limits}]}]
models:
  - {name: facts, config: {alias: \"it's\", meta: {label: \"a \\\\ 'b' \\\"c\\\" 😀\"}}}
  - {name: sales, versions: [{v: 2, defined_in: sales}]}";
    let body = "import helper\nprint('no new line', end='')
facts = [dbt.config.meta_get('label'), dbt.config.meta_get('absent', 'usual'), dbt.config.get('materialized'), dbt.this.identifier,
    str(dbt.this).split('.', 1)[1], dbt.is_incremental, helper.ANSWER, dbt.source('raw', 'limits').fetchall(), len(dbt.ref('demo', 'sales', v=2))]
return session.sql('select ? as facts', params=[' '.join(map(str, facts))])";
    let project = with_python(shop(), "facts", body)
        .with_file("models/properties.yml", properties)
        .with_file("lib/helper.py", "ANSWER = 42")
        .with_file("duckdb.py", "raise SystemExit('a file of the project was imported')")
        .with_profile(json!({"module_paths": ["lib"]}));
    project.execute("create table main.limits as select 5 as most");
    let run = project.rabbet("run --log-format json").exits_with(0).prints("no new line");
    assert!(run.lines().iter().all(|line| line.starts_with('{')), "{}", run.stdout);
    let expected = r#"a \ 'b' "c" 😀 usual table it's "main"."it's" False 42 [(5,)] 3"#;
    assert_eq!(one(&project, "select * from \"it's\""), expected);
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn an_incremental_model_merges_and_a_failure_undoes_its_hooks() {
    let model = |rows: &str| {
        python(&format!(
            "dbt.config(materialized='incremental', unique_key='id', on_schema_change='append_new_columns',
    pre_hook='create or replace table main.touched as select count(*) as n from main.sales')
assert session.sql('select n from main.touched').fetchall() == [(3,)]
if not dbt.is_incremental:\n    return dbt.ref('sales')
session.execute(f'delete from {{dbt.this}} where id = 1')\nreturn {rows}"
        ))
    };
    let project =
        shop().with_file("models/totals.py", model("session.sql('select 3 as id, 33 as amount, 1 as added')"));
    project.rabbet("run").exits_with(0);
    project.rabbet("run").exits_with(0);
    assert_eq!(one(&project, "select count(*), sum(amount), sum(added) from totals"), "2 53 1");

    project.execute("insert into totals values (1, 10, null); drop table touched");
    for failing in
        ["1 / 0", "session.sql(\"select 9 as id, 'x'::int as amount\")", "__import__('os')._exit(0)", "exit()"]
    {
        project.write("models/totals.py", model(failing));
        project.rabbet("run --select totals").exits_with(1);
        assert_eq!(one(&project, "select count(*), sum(amount) from totals"), "3 63", "{failing}");
        assert_eq!(project.relation_type("touched"), None, "{failing}");
    }
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn an_exception_shows_the_models_own_file_and_line() {
    let code =
        format!("\n\ndef ratio():\n    return 1 / 0\n\n\n{}", python("print(open('key').read())\nreturn ratio()"));
    let project = shop().with_file("models/fitted.py", code).with_file("key", "hunter2-hunter2");
    project
        .rabbet_with_env("run", &[("DBT_ENV_SECRET_KEY", "hunter2-hunter2")])
        .exits_with(1)
        .prints("File \"models/fitted.py\", line 9, in model")
        .prints("File \"models/fitted.py\", line 4, in ratio")
        .prints("return 1 / 0")
        .prints("ZeroDivisionError")
        .omits("<string>")
        .omits("in macro")
        .omits("hunter2");
    project.write("models/fitted.py", python("return None"));
    project.rabbet("run").exits_with(1).prints("returned None");
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn other_threads_lose_nothing_even_to_a_crash() {
    let project = with_python(shop(), "crashing", "import os\nos.kill(os.getpid(), 9)\nreturn dbt.ref('sales')");
    for number in 0..4 {
        project.write(&format!("models/copy_{number}.py"), python(&format!("return dbt.ref('slow_{number}')")));
        let slow =
            "{{ config(materialized='table') }} select count(distinct hash(range)) > 0 as found from range(3000000)";
        project.write(&format!("models/slow_{number}.sql"), slow);
        project.write(&format!("models/after_{number}.sql"), format!("select * from {{{{ ref('copy_{number}') }}}}"));
    }
    for flags in ["", "--skip-unchanged", "--skip-unchanged"] {
        project.rabbet(&format!("run --threads 4 {flags}")).exits_with(1).prints("the Python process ended early");
        let failed: Vec<_> = project.statuses().into_iter().filter(|it| !it.ends_with("success")).collect();
        assert_eq!(failed, ["crashing: error"]);
    }
    assert_eq!(one(&project, "select * from after_0, after_1, after_2, after_3"), "true true true true");
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn databases_in_memory_and_what_a_hook_set_go_along() {
    let hooks = "on-run-start:
  - attach ':memory:' as scratch; attach 'other.duckdb' as other; set default_order = 'desc'
  - create table scratch.main.rates as select 2 as rate
  - create table other.main.fees as select 1 as fee
on-run-end: \"{{ print('TOTAL ' ~ run_query('from again, scratch.main.rates, other.main.fees')[0] | join(' ')) if execute }}\"";
    let doubling = "dbt.ref('viewed')
return session.sql('select amount * rate + fee from viewed, scratch.main.rates, other.main.fees order by id limit 1')";
    let project = with_python(with_python(shop(), "doubled", doubling), "again", "return dbt.ref('doubled')")
        .with_model("viewed", "select * from {{ ref('sales') }}")
        .with_settings(hooks)
        .with_profile(json!({"path": ":memory:"}));
    project.rabbet("run").exits_with(0).prints("TOTAL 61 2 1");
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn external_and_a_projects_own_materialization_take_python() {
    let own = "{% materialization own, default, supported_languages=['python'] %}
        {% call statement('main', language='python') %}{{ create_table_as(false, this, compiled_code, 'python') }}{% endcall %}
        {% set row = run_query(\"select 1.50, 2.5::double, date '2024-02-29', timestamp '2024-02-29 01:02:03', [1, null], 'x', true\")[0] %}
        {% do print(row | join(' ')) %}{% do adapter.commit() %}{{ return({'relations': [this]}) }}{% endmaterialization %}";
    let project = with_python(shop(), "exported", "dbt.config(materialized='external')\nreturn dbt.ref('sales').df()");
    let project = with_python(project, "owned", "dbt.config(materialized='own')\nreturn dbt.ref('exported')");
    let project = project.with_file("macros/own.sql", own);
    project.rabbet("run").exits_with(0).prints("1.50 2.5 2024-02-29 2024-02-29 01:02:03 [1, null] x True");
    assert_eq!(one(&project, "select sum(amount) from owned"), "60");
    assert!(project.path("exported.parquet").is_file());
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn an_older_duckdb_gets_a_file_that_it_can_read() {
    let older = [("RABBET_PYTHON", &*std::env::var("OLDER_PYTHON").unwrap())];
    let body = "dbt.config(materialized='incremental', unique_key='id')\nreturn dbt.ref('viewed').execute()";
    let fitted = |project| with_python(project, "fitted", body).with_model("viewed", "from {{ ref('sales') }}");
    let project = fitted(shop());
    for command in ["run --select sales", "run", "run --skip-unchanged"] {
        project.rabbet_with_env(command, &older).exits_with(0);
    }
    assert_eq!(one(&project, "select count(*), sum(amount) from fitted"), "3 60");
    fitted(shop()).with_profile(json!({"path": ":memory:"})).rabbet_with_env("run", &older).exits_with(0);

    let project = shop();
    project.rabbet("run").exits_with(0);
    let project = fitted(project).with_model("later", "select * from {{ ref('viewed') }}");
    project.rabbet_with_env("run --threads 1", &older).exits_with(1).prints("Python has DuckDB 1.4.5");
    assert_eq!(project.statuses(), ["fitted: error", "later: success", "sales: success", "viewed: success"]);
}

#[test]
#[ignore = "needs Python: scripts/test-warehouse python"]
fn a_signal_stops_the_child_and_so_does_a_kill() {
    let project = with_python(shop(), "slow", "return dbt.ref('sales')");
    project.rabbet("run").exits_with(0);
    let sleeping = "import time\nsession.execute('delete from slow')\nopen('started', 'w')\ntime.sleep(600)\nreturn dbt.ref('sales')";
    project.write("models/slow.py", python(sleeping));
    for signal in ["INT", "KILL"] {
        let rabbet = start(&project, "run");
        wait_for(|| std::fs::remove_file(project.path("started")).ok());
        Run::of(Command::new("sh").args(["-c", &format!("kill -s {signal} {}", rabbet.id())])).exits_with(0);
        finish(rabbet);
        // The child holds the file's lock for as long as it lives.
        let rows = wait_for(|| {
            let shown = project.command("show --inline 'from main.slow' --output json --quiet").output().unwrap();
            serde_json::from_slice::<serde_json::Value>(&shown.stdout).ok()
        });
        assert_eq!(rows["show"].as_array().unwrap().len(), 3, "{signal}");
    }
}

#[test]
fn what_python_cannot_do_is_refused_before_any_hook() {
    let refusals = [
        ("materialized='view'", "the materialization `view` does not support Python"),
        ("materialized='ephemeral'", "a Python model cannot be ephemeral"),
        (
            "materialized='incremental', incremental_strategy='microbatch', event_time='at', begin='2024-01-01', batch_size='day'",
            "`microbatch` is not supported",
        ),
    ];
    for (config, message) in refusals {
        let body =
            format!("dbt.config({config}, pre_hook='create table main.touched (n int)')\nreturn dbt.ref('sales')");
        let project = with_python(shop(), "fitted", &body).with_model("reader", "select * from {{ ref('fitted') }}");
        project.rabbet("run").exits_with(1).prints(message);
        assert_eq!(project.relation_type("touched"), None);
    }
    let project = with_python(Project::on_duckdb(), "fitted", "return dbt.ref('inlined')")
        .with_model("inlined", "{{ config(materialized='ephemeral') }} select 1");
    project.rabbet("compile").exits_with(2).prints("is ephemeral, so only SQL can read it");
    project.rabbet("show --select fitted").exits_with(2).prints("`show` is not supported");
    let project = with_python(Project::on_postgres(), "fitted", "return session");
    project.rabbet("run").exits_with(1).prints("a Python model is not supported by the postgres adapter");
}

#[test]
fn a_file_is_read_as_python_reads_it() {
    let body = "'dbt.ref(\"in_text\")'  # dbt.ref('in_comment')
dbt . config(tags=['a' 'b', r'c\\d'], meta={'n': -1_000, 'x': (1.5, None)})
frames = [dbt.ref(\n'sales'\n) for _ in f\"{dbt.ref('other')}\"]\nreturn frames[0]";
    let project = with_python(shop(), "fitted", body).with_model("other", "select 1");
    project.rabbet("parse").exits_with(0);
    let node = &project.artifact("manifest.json")["nodes"]["model.demo.fitted"];
    assert_eq!(node["depends_on"]["nodes"], json!(["model.demo.sales", "model.demo.other"]));
    assert_eq!([&node["tags"], &node["meta"]], [&json!(["ab", "c\\d"]), &json!({"n": -1000, "x": [1.5, null]})]);

    let deep = format!("return {}1{}", "[".repeat(5000), "]".repeat(5000));
    let faults = [
        (python("return (1"), "this is not valid Python"),
        (python("name = 'sales'\nreturn dbt.ref(name)"), "models/fitted.py:3:20"),
        (python("return dbt.ref('absent')"), "models/fitted.py:2"),
        (python("return '{{ var(\"x\") }}'"), "cannot hold Jinja"),
        (python("return 1, 2"), "must end by returning one data frame"),
        (python("return dbt.config.get()"), "key"),
        (python(&deep), "which is the limit"),
        ("def model(context, session):\n    return 1".to_owned(), "the first is named `dbt`"),
        ("def helper():\n    return 1".to_owned(), "defines no function `model`"),
    ];
    for (code, message) in faults {
        project.write("models/fitted.py", code);
        project.rabbet("parse").exits_with(2).prints(message);
    }
}
