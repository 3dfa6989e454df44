//! Trino: on its own server, and on scripted ones for what that server cannot be made to do.

mod protocol;

use std::process::Command;

use serde_json::{Value, json};

use super::elsewhere::{self, project_on, row};
use super::oracle::assert_builds_as_dbt;
use super::third_party::{build, repo};
use crate::adapters::Workshop;
use crate::support::{Run, overlaid};
use crate::unchanged::anywhere;

fn server(schema: &str) -> Value {
    let port: u16 = std::env::var("TRINO_PORT").unwrap().parse().unwrap();
    json!({"type": "trino", "host": "127.0.0.1", "port": port, "user": "admin", "catalog": "ice", "schema": schema, "threads": 3})
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn the_oracle_agrees() {
    assert_builds_as_dbt("trino", |schema| overlaid(server(schema), json!({"timezone": "Asia/Tokyo"})), |_| false);
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn the_suite_passes() {
    println!("{}", project_on(&server("shop")).rabbet("adapter test").exits_with(0).stdout);
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn a_copy_under_another_name_builds_alone_and_passes_the_suite() {
    let workshop = Workshop(project_on(&overlaid(server("shop"), json!({"type": "lakeside"}))));
    workshop.rabbet("adapter new lakeside --transport http").exits_with(0);
    let copy = "rm -r macros src && cp -R \"$0\"/{descriptor.json,macros,src} . &&
        sed -i 's/trino__/lakeside__/g; s/\"name\": \"trino\"/\"name\": \"lakeside\"/' descriptor.json macros/* &&
        sed -i 's/^rabbet-sdk.*/&\\nform_urlencoded = \"1\"\\nserde = { version = \"1\", features = [\"derive\"] }/' Cargo.toml";
    let mut command = Command::new("bash");
    Run::of(command.args(["-c", copy]).arg(repo("adapters/trino")).current_dir(workshop.0.path("lakeside")))
        .exits_with(0);
    build(&workshop, "lakeside").omits("Warning");
    workshop.rabbet("adapter install lakeside/lakeside.wasm").exits_with(0);
    println!("{}", workshop.rabbet("adapter test").exits_with(0).prints("lakeside: ").stdout);
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn own_cases_pass_on_iceberg_and_on_hive() {
    elsewhere::passes_own_cases(&server("shop"), "trino/iceberg");
    let on_hive = overlaid(server("shop"), json!({"catalog": "hive", "roles": {"hive": "admin"}}));
    elsewhere::passes_own_cases(&on_hive, "trino/hive");
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn own_rows_pass_through_extracts() {
    elsewhere::is_target_and_origin_of_extracts(&server("copied"));
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn own_session_follows_the_profile_and_ends_with_its_node() {
    let fields = json!({"session_properties": {"query_max_run_time": "7m"}, "impersonation_user": "ann", "threads": 1});
    let limit = "{{ run_query(\"show session like 'query_max_run_time'\")[0][1] if execute }}";
    let project = project_on(&overlaid(server("session"), fields))
        .with_model("first", "{{ config(pre_hook=\"set session query_max_run_time = '9m'\", post_hook='use ice.information_schema') }} select 1 as id")
        .with_table_model("second", &format!("select '{limit}' as most, current_user as who, current_schema as place from {{{{ ref('first') }}}}"));
    project.rabbet("run").exits_with(0);
    assert_eq!(
        row(&project, "select * from {{ ref('second') }}"),
        json!({"most": "7m", "who": "ann", "place": "session"})
    );
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn skipping_equals_a_full_run() {
    anywhere::skipping_equals_a_full_run(&server, 4, "");
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn skipping_clones_in_a_slim_run() {
    anywhere::a_slim_run_clones(&server);
}

#[test]
#[ignore = "needs the server: scripts/test-warehouse trino"]
fn skipping_stops_at_a_filter_and_a_mask() {
    let mut project = project_on(&overlaid(server("guarded"), json!({"user": "filtered"})));
    for name in ["narrowed", "masked", "plain"] {
        project = project
            .with_table_model(name, "select * from unnest(array[1, 2]) as t (id)")
            .with_table_model(&format!("from_{name}"), &format!("select id from {{{{ ref('{name}') }}}}"));
    }
    for _ in 0..2 {
        project.rabbet("run --skip-unchanged").exits_with(0);
    }
    let reason = |name| project.result(name)["adapter_response"]["skip_reason"].clone();
    assert_eq!(
        ["from_narrowed", "from_masked", "from_plain"].map(reason),
        [Value::Null, Value::Null, json!("unchanged")]
    );
}
