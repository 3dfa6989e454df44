//! The ODBC transport, under the Postgres adapter.

use serde_json::json;

use crate::extracts::extracting;
use crate::support::Project;

fn project() -> Project {
    Project::on_postgres().with_profile(json!({"driver": "PostgreSQL Unicode"}))
}

#[test]
fn a_missing_driver_manager_is_named() {
    let missing = [("RABBET_ODBC_LIBRARY", "no-such-library")];
    project().rabbet_with_env("debug", &missing).exits_with(1).prints("no ODBC driver manager").prints("unixodbc");
}

#[test]
fn a_safeguard_that_the_driver_would_not_get_is_an_error() {
    for field in ["role", "sslrootcert"] {
        let project = project().with_profile(json!({"driver": "PostgreSQL Unicode", field: "x"}));
        project.rabbet("run").exits_with(2).prints(&format!("`{field}`")).prints("odbc_options");
    }
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn it_encrypts_where_libpq_would() {
    let sql = "select ssl, current_setting('ssl')::boolean as is_offered from pg_stat_ssl where pid = pg_backend_pid()";
    let project = project().with_table_model("seen", sql);
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select ssl = is_offered from seen"), [["true"]]);
    let project = project.with_profile(json!({"driver": "PostgreSQL Unicode", "sslmode": "disable"}));
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select ssl from seen"), [["false"]]);
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn an_instant_keeps_its_offset_or_fails() {
    let body = r#"{% do run_query("set timezone = 'Europe/Paris'") %}
        {{ print(run_query("select timestamptz '" ~ at ~ "'")[0][0].isoformat()) }}"#;
    let project = project().with_file("macros/m.sql", format!("{{% macro m(at) %}}{body}{{% endmacro %}}"));
    project.rabbet("run-operation m --args '{at: 2024-07-01 00:00Z}'").exits_with(0).prints("T02:00:00+02:00");
    project.rabbet("run-operation m --args '{at: 2024-10-27 00:30Z}'").exits_with(1).prints("without its offset");
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn a_node_meets_neither_anothers_settings_nor_a_stricter_isolation() {
    let seen = "current_setting('timezone') <> 'Asia/Tokyo' as is_own, current_setting('transaction_isolation')";
    let project = project()
        .with_table_model("one", "select main.change() as n")
        .with_table_model("two", &format!("select {seen} from {{{{ ref('one') }}}}"));
    project.execute(&format!(
        "create function main.change() returns int language sql as $$ set timezone = 'Asia/Tokyo'; select 1 $$;
         alter database {} set default_transaction_isolation = 'repeatable read'",
        project.database().output()["database"]
    ));
    project.rabbet("run --threads 1").exits_with(0);
    assert_eq!(project.rows("select * from two"), [["true", "read committed"]]);
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn an_extract_keeps_offsets_eras_and_infinity() {
    let (origin, target) = (Project::on_postgres(), Project::on_postgres());
    let values = "timestamptz '2024-01-01 00:00Z' as a, date '0044-03-15 BC' as b, 'infinity'::timestamp as c";
    origin.execute(&format!("create table times as select {values}"));
    target.execute(&format!("alter database {} set timezone = 'Asia/Tokyo'", target.database().output()["database"]));
    let mut output = origin.database().output();
    output["driver"] = "PostgreSQL Unicode".into();
    let target = extracting(target, &origin, &["times"], json!({})).with_origin(output);
    target.rabbet("extract").exits_with(0);
    assert_eq!(
        target.rows(&format!("select count(*) from (table app__times intersect select {values}) same")),
        [["1"]]
    );
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn the_conformance_suite_passes() {
    project().rabbet("adapter test").exits_with(0);
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn a_failed_connection_says_what_to_fix_and_shows_no_secret() {
    for (fields, advice) in [
        (json!({"driver": "No Such Driver"}), "install the ODBC driver"),
        (json!({"driver": "PostgreSQL Unicode", "password": "hunter2;x"}), "password"),
        (json!({"driver": "PostgreSQL Unicode", "port": 1}), "check that the server is up"),
    ] {
        Project::on_postgres().with_profile(fields).rabbet("debug").exits_with(1).prints(advice).omits("hunter2");
    }
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn long_and_exact_values_arrive_whole() {
    let query =
        "select repeat('é🐇', 3000), 12345678901234567890.123456789012345678, true, '', null, decode('00ff', 'hex')";
    let shown = "row[0] == 'é🐇' * 3000, row[1] | string, row[2], row[3], row[4]";
    let body = format!("{{% set row = run_query(\"{query}\")[0] %}}{{{{ print([{shown}] ~ row[5]) }}}}");
    let project = project().with_file("macros/m.sql", format!("{{% macro m() %}}{body}{{% endmacro %}}"));
    let expected = r"[True, '12345678901234567890.123456789012345678', True, '', None]b'\x00\xff'";
    project.rabbet("run-operation m").exits_with(0).prints(expected);
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn fail_fast_cancels_a_running_statement() {
    let project = project()
        .with_table_model("slow", "select 1 as id from pg_sleep(600)")
        .with_table_model("failing", "select 1 / length(pg_sleep(1)::text) as id");
    project.rabbet("run --fail-fast").exits_with(1).prints("division by zero");
    assert_eq!(project.relation_type("slow"), None);
}
