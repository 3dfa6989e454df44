//! `validate`: what it finds, what it leaves alone, and what it admits that it could not check.

use crate::background::Running;
use crate::support::{Project, on_both};

const SOURCES: &str = "sources: [{name: app, schema: main, tables: [{name: raw}]}]";
const ORDERS: &str = "select id, cents / 100.0 as amount, placed_on from {{ source('app', 'raw') }}";

/// A source, and over it `orders` and then `daily`, neither built.
fn shop(project: Project) -> Project {
    project.execute("create schema if not exists main");
    project.execute("create table main.raw as select 1 as id, 250 as cents, date '2024-01-31' as placed_on");
    project
        .with_file("models/sources.yml", SOURCES)
        .with_table_model("orders", ORDERS)
        .with_model("daily", "select placed_on,\n  sum(orders.amount) as total\nfrom {{ ref('orders') }} group by 1")
}

fn relations(project: &Project) -> Vec<Vec<String>> {
    project.rows("select table_name from information_schema.tables where table_schema like 'main%' order by 1")
}

#[test]
fn it_needs_only_the_sources_and_makes_nothing() {
    on_both(|project| {
        let hook = "create table main.hooked as select 1 as n";
        let project = shop(project)
            .with_settings(&format!("on-run-start: ['{hook}']\nmodels: {{+pre-hook: '{hook}'}}"))
            .with_file("seeds/rates.csv", "day,rate\n2024-01-31,1.5\n")
            .with_model("inlined", "{{ config(materialized='ephemeral') }} select * from {{ ref('daily') }}")
            .with_model(
                "converted",
                "{{ config(schema='other') }} select 1 / coalesce(r.rate, 0) as inverse
                {% for it in adapter.get_columns_in_relation(ref('daily')) %}, d.{{ it.name }}{% endfor %}
                from {{ ref('inlined') }} d join {{ ref('rates') }} as r on r.day = d.placed_on",
            )
            .with_file("tests/positive.sql", "select * from {{ ref('converted') }} where total < 0");
        project.rabbet("validate").exits_with(0).prints("Validated 6 nodes, passed: 6, faulty: 0, not checked: 0.");
        assert_eq!(relations(&project), [["raw"]]);
        assert!(!project.path("target/run_results.json").exists());
    });
}

#[test]
fn it_reads_no_rows() {
    on_both(|project| {
        let project =
            shop(project).with_model("whole", "select cast('x' || id as integer) as n from {{ source('app', 'raw') }}");
        project.rabbet("validate").exits_with(0);
        project.rabbet("show -s whole").exits_with(2);
    });
}

#[test]
fn all_faults_come_at_once_each_at_its_line() {
    on_both(|project| {
        let project = shop(project)
            .with_model("column", "\n\n{# why #}\nselect id,\n  amuont\nfrom {{ ref('orders') }}")
            .with_model("function", "select\n  rond(amount) as n from {{ ref('orders') }}")
            .with_model("kind", "select id\nfrom {{ ref('orders') }}\nwhere abs(placed_on) > 1")
            .with_model("syntax", "select id from {{ ref('column') }}\nwhere (id > 1")
            .with_model("jinja", "select {{ 1 + none if execute }}")
            .with_model("below", "select id from {{ ref('column') }}")
            .with_file(
                "models/tests.yml",
                "models:\n  - name: orders\n    columns:\n      - {name: idd, data_tests: [unique]}",
            );
        let run = project.rabbet("validate").exits_with(1).prints("passed: 2, faulty: 6, not checked: 1.");
        let places =
            ["column.sql:5:3", "function.sql:2:3", "kind.sql:3:7", "syntax.sql:2:", "jinja.sql:1:", "tests.yml:4:"];
        let run = places.iter().fold(run, |run, place| run.prints(&format!("models/{place}")));
        run.prints("did you mean `amount`?").prints("model below: model column has a fault, and is not built");
    });
}

#[test]
fn a_renamed_column_shows_in_each_child_that_it_breaks() {
    on_both(|project| {
        let project = shop(project)
            .with_model("all_orders", "select * from {{ ref('orders') }}")
            .with_model("large", "select id from {{ ref('all_orders') }} where amount > 9");
        project.rabbet("build").exits_with(0);
        project.rewrite_model("orders", &ORDERS.replace("amount", "revenue"));
        let hint = "`amount` is no longer a column of orders; it now has `revenue`";
        project.rabbet("validate").exits_with(1).prints(hint).prints("in model large").prints("passed: 2, faulty: 2");
        project.rabbet("validate -s large").exits_with(1).omits("daily").prints("passed: 0, faulty: 1");
    });
}

#[test]
fn an_ephemeral_models_fault_is_told_once_in_its_own_file() {
    let project = shop(Project::on_duckdb())
        .with_model("inlined", "{{ config(materialized='ephemeral') }}\nselect nothing from {{ ref('orders') }}")
        .with_model("reader", "select * from {{ ref('inlined') }}");
    project.rabbet("validate").exits_with(1).prints("faulty: 1").prints("model reader: model inlined has a fault");
    project.rabbet("validate -s reader").exits_with(1).prints("--> models/inlined.sql:2:8");
}

#[test]
fn contracts_and_described_columns_are_held_to_the_query() {
    on_both(|project| {
        let yaml = |id_type: &str| {
            format!(
                "models:
  - name: keys
    config: {{contract: {{enforced: true}}}}
    columns: [{{name: id, data_type: {id_type}}}]
  - name: daily
    columns:
      - name: totl"
            )
        };
        let project = shop(project).with_table_model("keys", "select id from {{ ref('orders') }}");
        project.write("models/described.yml", yaml("integer"));
        let warning = "describes the column `totl`";
        project.rabbet("validate").exits_with(0).prints(warning).prints("described.yml:7:").prints("mean `total`?");
        project.rabbet("validate --warn-error").exits_with(1).prints(warning);
        project.write("models/described.yml", yaml("date"));
        project.rabbet("validate").exits_with(1).prints("in model keys (models/described.yml:2:").prints("faulty: 1");
    });
}

#[test]
fn an_incremental_model_is_held_to_its_table() {
    on_both(|project| {
        let model = |mode: &str, columns: &str| {
            let config = format!("materialized='incremental', unique_key='id', on_schema_change='{mode}'");
            format!("{{{{ config({config}) }}}}\nselect {columns} from {{{{ ref('orders') }}}}")
        };
        let project = shop(project).with_model("log", &model("ignore", "id, amount"));
        project.rabbet("build").exits_with(0);
        project.write("models/reader.sql", "select placed_on from {{ ref('log') }}");
        for (mode, columns, flags, fault) in [
            ("ignore", "id, amount, placed_on", "", Some("in model reader")),
            ("ignore", "id, placed_on", "", Some("its table has `amount`")),
            ("fail", "id, amount, placed_on", "", Some("its query has `placed_on`")),
            ("sync_all_columns", "amount, placed_on", "", Some("`unique_key` names `id`")),
            ("ignore", "id, amount, placed_on", "--full-refresh", None),
            ("append_new_columns", "id, placed_on", "", None),
        ] {
            project.write("models/log.sql", model(mode, columns));
            let status = i32::from(fault.is_some());
            project.rabbet(&format!("validate {flags}")).exits_with(status).prints(fault.unwrap_or("faulty: 0"));
            project.rabbet(&format!("build -s log+ {flags}")).exits_with(status);
        }
    });
}

#[test]
fn a_snapshot_gives_its_own_columns_and_needs_those_that_it_names() {
    on_both(|project| {
        let snapshot = |column: &str| {
            let config = format!("{{strategy: check, unique_key: id, check_cols: [{column}]}}");
            format!("snapshots: [{{name: history, relation: \"ref('orders')\", config: {config}}}]")
        };
        let project =
            shop(project).with_model("open", "select id from {{ ref('history') }} where dbt_valid_to is null");
        project.write("snapshots/history.yml", snapshot("amount"));
        project.rabbet("validate").exits_with(0).prints("passed: 4");
        project.write("snapshots/history.yml", snapshot("amont"));
        project.rabbet("validate").exits_with(1).prints("in snapshot history").prints("did you mean `amount`?");
    });
}

#[test]
fn what_it_cannot_check_is_listed_and_does_not_pass() {
    on_both(|project| {
        let asking = |sql: &str| format!("select {{{{ run_query({sql})[0][0] if execute else 0 }}}} as n");
        let project = shop(project)
            .with_model("reads", &asking("'select max(id) from ' ~ source('app', 'raw')"))
            .with_model("writes", &asking("'create table main.made as select 1 as n'"))
            .with_model("escapes", "select 1 as n) as a; drop table main.raw; select * from (select 1 as n")
            .with_model(
                "hooked",
                "{{ config(pre_hook='create table main.aside as select 1 as n') }} select n from main.aside",
            )
            .with_file("models/scored.py", "def model(dbt, session):\n    return dbt.ref('orders')")
            .with_model("by_name", "select id from main.orders")
            .with_model("ranked", "select score from {{ ref('scored') }}");
        let run = project.rabbet("validate").exits_with(0).prints("passed: 2, faulty: 0, not checked: 7.");
        run.prints("reads: its Jinja reads rows")
            .prints("hooked: it needs `aside`")
            .prints("ranked: model scored is not built");
        project.rabbet("validate --warn-error").exits_with(1);
        project.rabbet("validate --introspect").exits_with(0).prints("passed: 3, faulty: 0, not checked: 6.");
        assert_eq!(relations(&project), [["raw"]]);

        project.write("models/reads.sql", asking("'select max(idd) from ' ~ source('app', 'raw')"));
        project.rabbet("validate -s reads").exits_with(1).prints("idd");
    });
}

#[test]
fn what_only_a_table_has_is_no_fault() {
    let project =
        shop(Project::on_postgres()).with_model("places", "select ctid::text as place from {{ ref('orders') }}");
    project.rabbet("validate").exits_with(0).prints("places: `ctid` needs a real table");
    project.rabbet("run -s orders").exits_with(0);
    project.rabbet("validate").exits_with(0).prints("passed: 3");
}

#[test]
fn types_of_the_users_own_stand_in_and_a_doubled_name_is_a_fault() {
    let project = shop(Project::on_postgres())
        .with_model("moods", "select cast('sad' as main.mood) as mood")
        .with_model("glad", "select mood from {{ ref('moods') }} where mood = 'glad'")
        .with_model("doubled", "select id, amount as id from {{ ref('orders') }}");
    project.execute("create type main.mood as enum ('sad')");
    project.rabbet("validate").exits_with(1).prints("enum").prints("two columns named `id`").prints("faulty: 2");
}

#[test]
fn a_warehouse_out_of_reach_is_one_error() {
    let project = shop(Project::on_postgres()).with_profile(serde_json::json!({"password": "wrong"}));
    project.rabbet("validate").exits_with(2).omits("Validated");
}

#[test]
fn a_watch_checks_what_each_save_affects() {
    let project = shop(Project::on_duckdb()).with_model("apart", "select nothing");
    let mut watch = Running::start(&project, "validate --watch");
    let mut answer = || {
        let lines = watch.lines.by_ref().map(Result::unwrap);
        lines.take_while(|line| !line.contains("Watching")).collect::<Vec<_>>().join("\n")
    };
    assert!(answer().contains("passed: 2, faulty: 1"));
    // The file is free between saves.
    project.rabbet("run -s orders").exits_with(0);
    // In one step, so that no save is seen half done.
    let mut save = |path: &str, text: &str| {
        project.write(".saving", text);
        std::fs::rename(project.path(".saving"), project.path(path)).unwrap();
        answer()
    };
    let renamed = project.read("models/orders.sql").replace("amount", "revenue");
    let said = save("models/orders.sql", &renamed);
    assert!(
        said.contains("daily.sql:2:") && said.contains("passed: 1, faulty: 2") && !said.contains("apart"),
        "{said}"
    );
    assert!(save("models/daily.sql", "select {{ ref('absent') }}").contains("`absent`"));
    assert!(save("models/daily.sql", "select revenue from {{ ref('orders') }}").contains("passed: 2, faulty: 1"));
    assert!(save("models/apart.sql", "select revenue from {{ ref('daily') }}").contains("passed: 3, faulty: 0"));
    assert!(save("models/new.sql", "select 1 as n").contains("passed: 4"));
}

#[test]
fn a_pivot_takes_its_columns_from_the_built_table() {
    let project = shop(Project::on_duckdb())
        .with_table_model("wide", "pivot {{ ref('orders') }} on placed_on using sum(amount)")
        .with_table_model("picked", "select \"2024-01-31\" as day from (pivot {{ ref('orders') }} on placed_on)")
        .with_model("narrow", "select \"2024-01-31\" as day from {{ ref('wide') }}");
    project.rabbet("validate").exits_with(0).prints("narrow: model wide is not built");
    project.rabbet("build").exits_with(0);
    project.rabbet("validate").exits_with(0).prints("passed: 5");
}

#[test]
fn on_mysql_each_family_of_types_stands_in() {
    let columns = "1 as n, 1.5 as exact, 1e0 as float_n, now() as at, curdate() as day, curtime() as hour, 'a' as word, \
        null as nothing, b'1' as bits, unhex('61') as bytes, json_object() as fields";
    let project = Project::on_mysql()
        .with_model("kinds", &format!("select {columns}"))
        .with_model("copy", "select * from {{ ref('kinds') }}")
        .with_model("slip", "select n,\n  wrod from {{ ref('copy') }}");
    project
        .rabbet("validate")
        .exits_with(1)
        .prints("slip.sql:2:3")
        .prints("mean `word`?")
        .prints("passed: 2, faulty: 1");
}

#[test]
fn with_defer_an_unselected_parent_is_read_from_the_other_environment() {
    let project = shop(Project::on_duckdb());
    project.rabbet("build --target-path prod").exits_with(0);
    let project = project.with_profile(serde_json::json!({"schema": "dev"}));
    project.rewrite_model("orders", "select nothing");
    project.rabbet("validate -s daily --defer --state prod").exits_with(0).prints("passed: 1");
    project.rewrite_model("orders", &ORDERS.replace("amount", "revenue"));
    project.rabbet("validate -s state:modified+ --defer --state prod").exits_with(1).prints("in model daily");
}
