//! How mistakes are shown.

use rabbet_test_support::http_server::{Answer, HttpServer};
use serde_json::{Value, json};

use crate::support::{Project, on_both};
use crate::warehouses::elsewhere::project_on;

#[test]
fn a_database_error_points_into_the_users_file() {
    on_both(|project| {
        let project = project.with_model("inner", "{{ config(materialized='ephemeral') }}\nselect 'é' as a");
        for materialized in ["table", "view", "incremental"] {
            project.write("models/totals.sql", "select 1 as a");
            let config =
                format!("\r\n{{{{ config(materialized='{materialized}') }}}}\r\n{{% do [].append(+1) -%}}\r\n\r\n");
            project.rabbet("run").exits_with(0);
            let select = "select {% for n in range(3) %}\r\n{{ n }} as n{{ n }},{% endfor %}\r\n  'é', amuont\r\nfrom {{ ref('inner') }}";
            project.write("models/totals.sql", config + select);
            let run = project.rabbet("run").exits_with(1).prints("Database Error in model totals (models/totals.sql)");
            run.prints("--> models/totals.sql:7:8\n  7 |   'é', amuont\n    |        ^\n")
                .omits("LINE")
                .omits("--> target");
        }
    });
}

#[test]
fn a_database_error_leads_to_an_ephemeral_parent_or_to_the_call_of_a_macro() {
    on_both(|project| {
        let project = project
            .with_file("macros/own.sql", "{% macro amount() %}\n1 +\n amuont{% endmacro %}{% macro look() %}{% do run_query('select x') %}{% endmacro %}")
            .with_model("first", "{{ config(materialized='ephemeral') }}\nselect 1 as a")
            .with_model("second", "{{ config(materialized='ephemeral') }}\nselect\n  b from {{ ref('first') }}")
            .with_model("totals", "-- Totals.\nwith own as (select * from {{ ref('second') }}) select * from own")
            .with_model("called", "select\n  {{ amount() }} as a")
            .with_model("looking", "select 1 {{ look() }}");
        let run =
            project.rabbet("run").exits_with(1).prints("--> models/second.sql:3:3\n  3 |   b from {{ ref('first') }}");
        let run = run.prints("--> models/called.sql:2:6\n").prints("--> target/compiled/demo/models/called.sql:4:2\n");
        run.prints("> in macro look (macros/own.sql:3:")
            .omits("run_query (")
            .omits("statement (")
            .omits("materialization_");
        project.rabbet("show --select totals").exits_with(2).prints("--> models/second.sql:3:3");
    });
}

#[test]
fn a_place_that_only_the_message_gives_is_followed_too() {
    let server = HttpServer::start(|request| {
        let job: Value = serde_json::from_str(&request.text()).unwrap_or_default();
        let sql = job["configuration"]["query"]["query"].as_str().unwrap_or_default();
        let Some((line, text)) = sql.lines().enumerate().find(|(_, text)| text.contains("amuont")) else {
            return Answer::json(json!({"jobReference": {"jobId": "j"}, "jobComplete": true}));
        };
        let message = format!("Unrecognized name: amuont at [{}:{}]", line + 1, text.find("amuont").unwrap() + 1);
        Answer::new(400, json!({"error": {"message": message, "errors": [{"reason": "invalidQuery"}]}}).to_string())
    });
    let output = json!({"type": "bigquery", "method": "oauth-secrets", "token": "stand-in-token", "project": "p", "schema": "s", "api_endpoint": server.url});
    let project = project_on(&output).with_model("totals", "{# Totals. #}\nselect {{ 1 }}, amuont");
    project.rabbet("run").exits_with(1).prints("--> models/totals.sql:2:17");
}

#[test]
fn every_parse_error_comes_at_once_with_its_caret_and_macros() {
    Project::on_duckdb()
        .with_file(
            "macros/m.sql",
            "{% macro outer() %}{{ inner(1) }}{% endmacro %}\n{% macro inner(n) %}\n{{ n.a.b }}{% endmacro %}",
        )
        .with_model("first", "select {{ outer() }}")
        .with_model("second", &format!("select {}{{{{ ref('frist') }}}}", "1, ".repeat(500)))
        .with_file("models/schema.yml", "models: [")
        .rabbet("parse")
        .exits_with(2)
        .prints("3 | {{ n.a.b }}{% endmacro %}\n    |    ")
        .prints("> in macro inner (macros/m.sql:3:")
        .prints("> in macro outer (macros/m.sql:1:")
        .prints("1 | ...")
        .omits(&"1, ".repeat(100))
        .prints("did you mean `first`?")
        .prints("Parsing Error (models/schema.yml:");
}

#[test]
fn mistyped_keys_get_suggestions_and_do_not_fail_the_run() {
    let project = Project::on_duckdb()
        .with_settings("modle-paths: [sql]\nmy-own-key: 1\nmodels: {+materialised: table}")
        .with_model("orders", "select 1 as id")
        .with_file("models/a.yml", "sorces: []\nmodels:\n- {name: orders, columns: [{name: id, data_test: [unique]}]}");
    let mut run = project.rabbet("parse --warn-error").exits_with(0).omits("my-own-key");
    for meant in ["model-paths", "materialized", "sources", "data_tests"] {
        run = run.prints(&format!("did you mean `{meant}`?"));
    }
    let mistyped = project.with_profile(json!({"type": "postgres", "hots": "localhost"}));
    mistyped.rabbet("parse").exits_with(2).prints("Did you mean `host`?").prints("lacks `host`");
}
