//! What is particular to DuckDB: its types, its profile, its files and its confinement.
#![allow(clippy::disallowed_methods, reason = "tests take their settings from variables")]

mod storage;

use std::io::{BufRead, BufReader, Read};
use std::path::Path;
use std::process::{Command, Stdio};
use std::{env, fs, thread};

use rabbet_report::without_credentials;
use rabbet_test_support::behaviour::Engine;
use rabbet_transport::Cell::{self, Int, List, Null};
use rabbet_transport::{Access, Connection, Error, Fetch, TransactionState};
use rabbet_transport_duckdb::PROTOCOL;
use serde_json::{Value, json};

use rabbet_test_support::{Queries, open, text};

fn connect(slots: Value) -> Box<dyn Connection> {
    open(&PROTOCOL, slots).connect().unwrap()
}

fn refusal(slots: Value) -> Error {
    let transport = rabbet_test_support::try_open(&PROTOCOL, &slots, Access::Full);
    transport.and_then(|transport| transport.connect()).err().unwrap()
}

rabbet_test_support::test_behaviour!(Engine {
    db: open(&PROTOCOL, json!({})).connect().unwrap(),
    method: rabbet_contract::LoadMethod::Append,
});

#[test]
fn its_own_types_are_read_and_named_as_it_names_them() {
    let mut db = connect(json!({}));
    let decimal = |digits: &str| Cell::Decimal(digits.into());
    let cases = [
        ("(-170141183460469231731687303715884105728)::hugeint", Int(i128::MIN)),
        ("340282366920938463463374607431768211455::uhugeint", decimal("340282366920938463463374607431768211455")),
        ("('-1' || repeat('0', 50))::bignum", decimal(&format!("-1{}", "0".repeat(50)))),
        ("300::bignum", Int(300)),
        ("255::utinyint", Int(255)),
        ("'b'::enum('a', 'b')", text("b")),
        ("'10101'::bit", text("10101")),
        ("[1, null]::int[2]", List(vec![Int(1), Null])),
        (
            "{'a b': [1.5], c: null::json}",
            Cell::Struct(vec![("a b".into(), List(vec![decimal("1.5")])), ("c".into(), Null)]),
        ),
        ("map {'k': 1, 'l': 2}", Cell::Map(vec![(text("k"), Int(1)), (text("l"), Int(2))])),
        ("'x'::union(n int, s varchar)", text("x")),
        (
            "'1970-01-01 00:00:00.000000001'::timestamp_ns",
            Cell::Timestamp(jiff::civil::datetime(1970, 1, 1, 0, 0, 0, 1), None),
        ),
        ("null", Null),
    ];
    for (sql, expected) in cases {
        let reply = db.run(&format!("select {sql}, typeof({sql}) from range(3)"), Fetch::All).unwrap();
        assert_eq!(reply.rows[2], [expected, text(reply.columns[0].type_name.as_ref().unwrap())], "{sql}");
    }
    assert!(db.run("select 1::variant", Fetch::All).unwrap_err().message.contains("VARIANT"));
}

#[test]
fn every_type_is_fetched_or_refused_without_a_crash() {
    let mut db = connect(json!({}));
    let columns = db.run("from test_all_types()", Fetch::Nothing).unwrap().columns;
    assert!(columns.len() > 40);
    for column in columns {
        let kind = column.type_name.unwrap();
        match db.run(&format!("select \"{}\" from test_all_types()", column.name), Fetch::All) {
            Ok(reply) => assert_eq!(reply.rows.last().unwrap(), &[Null], "{kind}"),
            Err(_) => assert!(["DATE", "TIMESTAMP", "VARIANT"].iter().any(|name| kind.contains(name)), "{kind}"),
        }
    }
}

#[test]
fn a_statement_that_duckdb_expands_leaves_no_transaction_behind() {
    let mut db = connect(json!({}));
    db.exec("create table t as select 'a' as k, 'x' as v");
    assert_eq!(db.row("pivot t on k using first(v)"), [text("x")]);
    assert_eq!(db.transaction(), TransactionState::Idle);
    for sql in ["pivot t on k using sum(v::int)", "alter table t add column n int default (random()::text || 'x')::int"]
    {
        assert!(db.run(sql, Fetch::All).is_err());
        assert_eq!(db.transaction(), TransactionState::Idle, "{sql}");
    }
}

#[test]
fn connections_share_one_database_and_transports_do_not() {
    let transport = open(&PROTOCOL, json!({"path": ":memory:"}));
    transport.connect().unwrap().exec("create table t as select 7 as n");
    assert_eq!(transport.connect().unwrap().cell("select n from t"), Int(7));
    assert!(connect(json!({})).run("select n from t", Fetch::All).is_err());
}

#[test]
fn the_profile_sets_the_database_up() {
    let folder = tempfile::tempdir().unwrap();
    let other = folder.path().join("it's.duckdb");
    connect(json!({"path": other})).exec("create table t as select 7 as n");
    let mut db = connect(json!({
        "config_options": {"threads": 3, "autoinstall_known_extensions": false},
        "extensions": ["json"],
        "settings": {"TimeZone": "Asia/Tokyo", "search_path": "extra.main"},
        "secrets": [{"type": "http", "scope": ["a://", "b://"], "bearer_token": "it's", "extra_http_headers": {"k": "v"}}],
        "attach": [{"path": other, "alias": "extra", "read_only": true, "options": {"type": "duckdb"}}],
    }));
    db.exec("set TimeZone = 'UTC'");
    db.reset().unwrap();
    let found = db.row("select n, current_setting('threads'), current_setting('TimeZone') from t");
    assert_eq!(found, [Int(7), Int(3), text("Asia/Tokyo")]);
    assert_eq!(
        db.row("select name, scope from duckdb_secrets()"),
        [text("_dbt_secret_1"), List(vec![text("a://"), text("b://")])]
    );
    assert!(db.run("insert into t values (1)", Fetch::All).unwrap_err().message.contains("read-only"));
}

#[test]
fn a_faulty_profile_is_named_and_its_secrets_are_not() {
    let cases = [
        ("secrets", json!([{"type": "http", "bearer_token": "hunter2", "not a key": 1}])),
        ("settings", json!({"not a name": "hunter2"})),
        ("config_options", json!({"access_mode": "hunter2"})),
        ("attach", json!([{"path": "/absent/db password=hunter2", "alias": "a"}])),
        ("attach", json!("hunter2")),
        ("remote", json!({"password": "hunter2"})),
        ("use_credential_provider", json!("other")),
    ];
    for (field, value) in cases {
        let message = refusal(json!({field: value})).to_string();
        assert!(message.contains(field) && !message.contains("hunter2"), "{message}");
    }
    assert_eq!(
        without_credentials("md:a?motherduck_token=b&c=d x://u:p@h"),
        "md:a?motherduck_token=*****&c=d x://u:*****@h"
    );
}

#[test]
fn a_registered_extension_repository_must_match_the_profile() {
    let folder = tempfile::tempdir().unwrap();
    let key = Command::new("sh").args(["-c", "openssl genrsa 2048 | openssl rsa -pubout"]).output().unwrap().stdout;
    let key = String::from_utf8(key).unwrap();
    let slots = |prefix: &str| {
        json!({
            "config_options": {"extension_repository_directory": folder.path()},
            "extension_repositories": [{"name": "Ours", "prefix": folder.path().join(prefix), "public_key": key}],
        })
    };
    let sql = "select count(*) from duckdb_extension_repositories() where repository_name = 'ours'";
    assert_eq!([connect(slots("a")).cell(sql), connect(slots("a/")).cell(sql)], [Int(1), Int(1)]);
    assert!(refusal(slots("b")).message.contains("another prefix or key"));
}

#[test]
fn python_only_fields_warn_and_sql_still_runs() {
    let slots = json!({"plugins": [{"module": "excel"}], "filesystems": [{"fs": "s3"}]});
    let transport = open(&PROTOCOL, slots);
    let warnings = transport.warnings().join("\n");
    assert!(["`excel`", "`s3`"].iter().all(|name| warnings.contains(name)), "{warnings}");
    assert_eq!(transport.connect().unwrap().cell("select 1"), Int(1));
}

#[test]
fn a_failed_statement_is_retried_as_the_profile_says() {
    let mut db = connect(json!({"retries": {"query_attempts": 2, "retryable_exceptions": ["InvalidInputException"]}}));
    db.exec("create sequence tries");
    assert_eq!(db.cell("select case when nextval('tries') = 1 then error('not yet') else 'done' end"), text("done"));
}

#[test]
fn confined_sql_reaches_the_profiles_databases_and_no_other_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = |name: &str| folder.path().join(name).display().to_string();
    fs::write(file("private.csv"), "a\n1\n").unwrap();
    let slots = json!({
        "path": file("own.duckdb"), "attach": [{"path": file("extra.duckdb")}],
        "settings": {"TimeZone": "Asia/Tokyo", "search_path": "main"},
    });
    let transport = rabbet_test_support::try_open(&PROTOCOL, &slots, Access::Confined).unwrap();
    let mut db = transport.connect().unwrap();
    db.exec("create table t as select 1; create table extra.t as select 2");
    assert_eq!(db.cell("select current_setting('TimeZone')"), text("Asia/Tokyo"));
    let forbidden = [
        format!("from '{}'", file("private.csv")),
        format!("copy t to '{}'", file("out.csv")),
        format!("attach '{}'", file("third.duckdb")),
        "set enable_external_access = true".into(),
        "set lock_configuration = false".into(),
        "set allowed_directories = ['/']".into(),
    ];
    for sql in forbidden {
        assert!(db.run(&sql, Fetch::All).is_err(), "{sql}");
    }
    drop(db);
    transport.close().unwrap();

    let granted = json!({"config_options": {"enable_external_access": true}});
    let transport = rabbet_test_support::try_open(&PROTOCOL, &granted, Access::Confined).unwrap();
    assert_eq!(transport.connect().unwrap().cell(&format!("from '{}'", file("private.csv"))), Int(1));
}

#[test]
fn a_file_keeps_its_storage_version_and_closes_without_a_log() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("old.duckdb");
    let attach = format!("attach '{}' (storage_version 'v1.0.0'); create table old.t as select 1 as n", path.display());
    connect(json!({})).exec(&attach);
    let header = || fs::read(&path).unwrap()[8..20].to_vec();
    let before = header();

    let transport = open(&PROTOCOL, json!({"path": path}));
    let mut db = transport.connect().unwrap();
    let _kept = db.cancel_handle();
    db.exec("insert into t select * from range(200000)");
    db.exec("insert into t values (1)");
    db.exec("begin; delete from t");
    drop(db);
    transport.close().unwrap();
    assert_eq!((header(), fs::read_dir(folder.path()).unwrap().count()), (before, 1));
    let sql =
        "select count(*), (select tags['storage_version'] from duckdb_databases() where database_name = 'old') from t";
    assert_eq!(connect(json!({"path": path})).row(sql), [Int(200_002), text("v1.0.0+")]);
}

/// Another process is needed to hold the lock, so the test runs itself again as that holder.
#[test]
fn a_locked_file_is_explained_or_waited_for() {
    const HELD: &str = "RABBET_TEST_HELD_FILE";
    if let Some(path) = env::var_os(HELD) {
        let _db = connect(json!({"path": Path::new(&path)}));
        eprintln!("holding");
        std::io::stdin().read_to_end(&mut Vec::new()).unwrap();
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("held.duckdb");
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--nocapture", "a_locked_file_is_explained"]).env(HELD, &path);
    let mut holder = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
    BufReader::new(holder.stderr.as_mut().unwrap()).read_line(&mut String::new()).unwrap();

    let message = refusal(json!({"path": path})).to_string();
    assert!(message.contains("held.duckdb") && message.contains("only one program"), "{message}");
    let patient =
        thread::spawn(move || connect(json!({"path": path, "retries": {"connect_attempts": 6}})).cell("select 1"));
    thread::sleep(std::time::Duration::from_millis(300));
    holder.wait().unwrap();
    assert_eq!(patient.join().unwrap(), Int(1));
}

#[test]
fn the_sessions_time_zone_can_be_set_in_standard_sql() {
    let mut db = connect(json!({}));
    let reply = db.run("SET SESSION TIME ZONE 'Asia/Tokyo'; select current_setting('timezone')", Fetch::All);
    assert_eq!(reply.unwrap().rows, [[text("Asia/Tokyo")]]);
}
