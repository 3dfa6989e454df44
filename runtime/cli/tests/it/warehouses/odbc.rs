//! The ODBC transport: under the Postgres adapter, and on a stand-in for the driver manager.

use std::process::Command;

use rabbet_transport::{Cell, Connection, Fetch};
use serde_json::{Value, json};

use super::elsewhere::project_on;
use crate::extracts::extracting;
use crate::support::{Project, Run};

fn project() -> Project {
    Project::on_postgres().with_profile(json!({"driver": "PostgreSQL Unicode"}))
}

/// Gives the run, and its connection string.
pub fn on_faulty_manager(project: &Project, mut command: Command) -> (Run, String) {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/stand-ins/odbc_manager.c");
    let library = project.path("manager.so");
    assert!(Command::new("cc").args(["-shared", "-fPIC", source, "-o"]).arg(&library).status().unwrap().success());
    let run = Run::of(command.env("RABBET_ODBC_LIBRARY", library).env("ODBC_LOG", project.path("odbc.log")));
    (run, project.read("odbc.log"))
}

fn connect(project: &Project, options: Value) -> Box<dyn Connection> {
    let mut slots = project.database().output();
    let names = ["host", "port", "user", "password", "database"];
    slots.as_object_mut().unwrap().retain(|name, _| names.contains(&name.as_str()));
    (slots["driver"], slots["odbc_options"]) = ("PostgreSQL Unicode".into(), options);
    open(slots)
}

fn open(slots: Value) -> Box<dyn Connection> {
    rabbet_test_support::open(rabbet_warehouse::protocol_named("odbc").unwrap(), slots).connect().unwrap()
}

/// An exported function would take the place of the driver's own, wherever the driver calls itself.
#[test]
#[cfg(target_os = "linux")]
fn the_binary_neither_needs_a_driver_manager_nor_exports_its_functions() {
    let readelf =
        Command::new("readelf").args(["--wide", "--dynamic", "--dyn-syms", env!("CARGO_BIN_EXE_rabbet")]).output();
    let listing = String::from_utf8(readelf.unwrap().stdout).unwrap();
    assert!(listing.contains("NEEDED") && listing.contains("dlopen"), "{listing}");
    assert!(!listing.contains("libodbc") && !listing.contains(" SQL"), "{listing}");
}

#[test]
fn a_driver_that_breaks_the_standard_causes_a_database_error() {
    let project = project().with_table_model("one", "select 1 as id");
    let (run, _) = on_faulty_manager(&project, project.command("show --inline 'select 1'"));
    run.exits_with(2).prints("Database Error").prints("an answer that ODBC does not allow");
}

#[test]
fn a_cluster_gets_the_keywords_of_its_adapter() {
    let address = "Driver=D;Catalog=main;HTTPPath=/p;Host=h;Port=443;SSL=1;Schema=shop;\
                   SparkServerType=3;ThriftTransport=2;UseNativeQuery=1;";
    let by_client = "AuthMech=11;Auth_Client_ID=app;Auth_Client_Secret={hunter;3};Auth_Flow=1;Auth_Scope=all-apis;";
    for (token, sign_in) in [("hunter2", "AuthMech=3;PWD=hunter2;UID=token;"), ("", by_client)] {
        let project = project_on(&json!({
            "type": "databricks", "driver": "D", "host": "https://h/", "http_path": "/p", "catalog": "main",
            "schema": "shop", "token": token, "client_id": "app", "client_secret": "hunter;3",
        }));
        let (run, keywords) = on_faulty_manager(&project, project.command("debug --connection"));
        run.omits("hunter");
        assert_eq!(keywords, format!("{address}{sign_in}"));
    }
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

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn a_cell_of_any_length_arrives_whole_from_two_drivers() {
    let project = project();
    let postgres = (connect(&project, json!({})), "bytea", "repeat('a', N)", "decode(repeat('00', N), 'hex')");
    let sqlite = open(json!({"driver": "SQLite3", "database": ":memory:"}));
    let sqlite = (sqlite, "blob", "replace(hex(zeroblob(N)), '00', 'a')", "zeroblob(N)");
    for (mut connection, binary, letters, zeros) in [postgres, sqlite] {
        connection.run(&format!("create table t (\"é🐇\" text, b text, c {binary})"), Fetch::Nothing).unwrap();
        // Around the sizes of the buffers.
        for length in [0_usize, 1, 255, 256, 257, 2043, 2044, 2045, 2046, 2047, 2048, 2049, 4096, 1_000_000] {
            let row = format!("{letters} || '🐇', {letters}, {zeros}").replace('N', &length.to_string());
            connection.run("delete from t", Fetch::Nothing).unwrap();
            connection.run(&format!("insert into t values ({row}), (null, 'end', null)"), Fetch::Nothing).unwrap();
            let [first, second] = ["a".repeat(length) + "🐇", "a".repeat(length)];
            let reply = connection.run("select * from t", Fetch::All).unwrap();
            assert_eq!(reply.columns[0].name, "é🐇");
            let long = [Cell::Text(first.clone()), Cell::Text(second.clone()), Cell::Bytes(vec![0; length])];
            assert!(reply.rows == [long, [Cell::Null, Cell::Text("end".into()), Cell::Null]], "{binary}: {length}");

            let mut streamed = Vec::new();
            let read = connection.stream("select \"é🐇\", b from t", &mut |row| {
                streamed.extend(row.cells().flatten().map(str::to_owned));
                true
            });
            assert!(read.is_ok() && streamed == [&first, &second, "end"], "{binary}: {length}");
        }
    }
}

#[test]
#[ignore = "needs unixODBC: scripts/test-warehouse odbc"]
fn results_notices_and_failures_all_come_back() {
    let project = project();
    let mut connection = connect(&project, json!({}));
    let written = connection.run("create table t as select generate_series(1, 3) as n", Fetch::All).unwrap();
    assert_eq!(written.rows_affected, Some(3));
    assert_eq!(connection.run("delete from t where false", Fetch::All).unwrap().rows_affected, Some(0));
    assert_eq!(connection.run("select 1; select 2", Fetch::All).unwrap().rows, [[Cell::Int(2)]]);
    connection.run("do $$ begin raise notice 'héllo'; end $$", Fetch::All).unwrap();
    assert!(connection.take_notices()[0].message.contains("héllo"));
    assert!(connection.run("select 1\0; drop table t", Fetch::All).unwrap_err().message.contains("NUL"));
    assert!(connection.server()["server_version"].starts_with(|c: char| c.is_ascii_digit()));

    // With a cursor, the failure comes from a fetch.
    let mut connection = connect(&project, json!({"UseDeclareFetch": true, "Fetch": 1}));
    let error = connection.stream("select 1 / (3 - n) from t", &mut |_| true).unwrap_err();
    assert!(error.message.contains("division by zero"), "{error}");
    let error = connection.run("select pg_terminate_backend(pg_backend_pid())", Fetch::All).unwrap_err();
    assert!(!error.message.contains("does not allow"), "{error}");
}
