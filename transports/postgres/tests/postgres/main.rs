//! What is particular to Postgres: signing in, round trips, notices and lost connections.
#![allow(clippy::disallowed_methods, reason = "tests take their settings from variables")]
#![cfg(unix)]

mod server;
mod tls;

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;

use rabbet_test_support::behaviour::Engine;
use rabbet_transport::Cell::{self, Int};
use rabbet_transport::{Connection, ErrorKind, Fetch, TransactionState};
use serde_json::json;

use crate::server::SERVER;
use rabbet_test_support::{Queries, requests, text};

/// A relay to the server that counts each time the client speaks after the server has.
fn counting_relay() -> (u16, Arc<AtomicUsize>) {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (port, trips) = (listener.local_addr().unwrap().port(), Arc::new(AtomicUsize::new(0)));
    let counter = trips.clone();
    thread::spawn(move || {
        let (client, server) = (listener.accept().unwrap().0, TcpStream::connect(("127.0.0.1", SERVER.port)).unwrap());
        let answered = AtomicBool::new(true);
        let pump = |mut from: &TcpStream, mut to: &TcpStream, from_server: bool| {
            let mut buffer = [0; 8192];
            while let Ok(count @ 1..) = from.read(&mut buffer) {
                if answered.swap(from_server, SeqCst) && !from_server {
                    counter.fetch_add(1, SeqCst);
                }
                to.write_all(&buffer[..count]).unwrap();
            }
        };
        thread::scope(|scope| {
            scope.spawn(|| pump(&server, &client, true));
            pump(&client, &server, false);
        });
    });
    (port, trips)
}

rabbet_test_support::test_behaviour!(Engine {
    db: SERVER.admin(),
    method: rabbet_test_support::statement_method(r#"copy loaded ("Odd ""Name", id) from stdin"#),
});

#[test]
fn sign_in_costs_three_round_trips_and_each_request_one() {
    let (port, trips) = counting_relay();
    let mut db = SERVER.connect(json!({"port": port, "search_path": "a", "application_name": "b"})).unwrap();
    assert_eq!(trips.swap(0, SeqCst), 3);
    let reply = db.run("select 1.5::numeric(3,1), 'a'::varchar(5), array[now()::timestamp(3)]", Fetch::All).unwrap();
    let types: Vec<_> = reply.columns.iter().map(|c| (c.type_code.unwrap(), c.type_name.as_deref().unwrap())).collect();
    assert_eq!(
        types,
        [(1700, "numeric(3,1)"), (1043, "character varying(5)"), (1115, "timestamp(3) without time zone[]")]
    );
    assert_eq!((reply.status.as_str(), trips.swap(0, SeqCst)), ("SELECT 1", 1));
    db.pipeline(&requests(&["begin", "create temp table t as select 1; select * from t", "commit"])).unwrap();
    assert_eq!(trips.swap(0, SeqCst), 1);
}

#[test]
fn each_kind_of_password_signs_in_and_a_wrong_one_does_not() {
    for user in ["admin", "hashed", "clear"] {
        assert_eq!(SERVER.connect(json!({"user": user})).unwrap().cell("select current_user"), text(user));
        let error = SERVER.connect(json!({"user": user, "password": "guess"})).err().unwrap();
        assert_eq!((error.kind, error.code.as_deref()), (ErrorKind::Connect, Some("28P01")));
        assert!(!error.to_string().contains("guess"));
    }
    let error = SERVER.connect(json!({"database": "absent"})).err().unwrap();
    assert_eq!((error.kind, error.code.as_deref()), (ErrorKind::Connect, Some("3D000")));
}

#[test]
fn a_silent_server_times_out_once_for_each_try() {
    let silent = TcpListener::bind("127.0.0.1:0").unwrap();
    let port = silent.local_addr().unwrap().port();
    let error = SERVER.connect(json!({"port": port, "connect_timeout": 1, "retries": 1, "sslmode": "prefer"}));
    let error = error.err().unwrap();
    assert!(error.message.contains("connect_timeout"), "{error}");
    silent.set_nonblocking(true).unwrap();
    assert_eq!(silent.incoming().map_while(Result::ok).count(), 2);
}

#[test]
fn the_next_host_is_tried_when_one_is_down() {
    let hosts = format!("{},127.0.0.1", SERVER.file("absent"));
    assert_eq!(
        SERVER.connect(json!({"host": hosts})).unwrap().cell("select host(inet_server_addr())"),
        text("127.0.0.1")
    );
}

#[test]
fn a_reset_restores_the_profiles_role_and_settings() {
    let profile = json!({"role": "hashed", "search_path": "one, two", "application_name": "dbt", "keepalives_idle": 9});
    let mut db = SERVER.connect(profile).unwrap();
    let sql = "select current_user, current_setting('search_path'), current_setting('application_name')";
    let expected = [text("hashed"), text("one, two"), text("dbt")];
    assert_eq!(db.row(sql), expected);
    db.exec("set role clear; set search_path = other; set application_name = other; commit; begin");
    db.reset().unwrap();
    assert_eq!(db.row(sql), expected);
    assert!(SERVER.connect(json!({"role": "absent"})).err().unwrap().message.contains("absent"));
}

/// A connection to a new database, whose first reset has passed.
fn used_connection(database: &str, set_up: &str, mut profile: serde_json::Value) -> Box<dyn Connection> {
    SERVER.admin().exec(&format!("create database {database}"));
    SERVER.connect(json!({"database": database})).unwrap().exec(set_up);
    profile["database"] = database.into();
    let mut db = SERVER.connect(profile).unwrap();
    db.reset().unwrap();
    db
}

#[test]
fn side_effects_are_undone_at_no_round_trip_and_stay_undone() {
    let (port, trips) = counting_relay();
    let mut db = used_connection("undone", "", json!({"port": port, "role": "hashed"}));
    let (sql, expected) = ("select current_user, current_setting('timezone')", [text("hashed"), text("UTC")]);
    for next in [&["select 1"][..], &["begin", "rollback"], &["select 1", "select nope"], &["vacuum pg_am"], &["\0"]] {
        db.exec("set role clear; set timezone = 'Asia/Tokyo'");
        trips.store(0, SeqCst);
        db.undo_side_effects().unwrap();
        let _ = db.pipeline(&requests(next));
        assert!(trips.load(SeqCst) <= 1);
        assert_eq!(db.row(sql), expected);
    }
}

#[test]
fn nothing_runs_after_a_reset_that_fails() {
    let mut db = used_connection("unset", "create role passing; create table t (n int)", json!({"role": "passing"}));
    db.exec("select 1");
    db.undo_side_effects().unwrap();
    SERVER.admin().exec("drop role passing");
    let error = db.run("insert into t values (1)", Fetch::Nothing).unwrap_err();
    assert!(error.is_connection_lost() && error.message.contains("passing"), "{error}");
    assert_eq!(SERVER.connect(json!({"database": "unset"})).unwrap().cell("select count(*) from t"), Int(0));
}

#[test]
fn dates_are_read_whatever_the_servers_style() {
    SERVER.admin().exec("create user german; alter user german set datestyle = 'German, DMY'");
    let mut db = SERVER.connect(json!({"host": SERVER.folder, "user": "german"})).unwrap();
    assert_eq!(db.cell("select date '01.02.2024'"), Cell::Date(jiff::civil::date(2024, 2, 1)));
    assert_eq!(db.cell("select date '0044-03-15 BC'"), text("0044-03-15 BC"));
}

#[test]
fn a_pipeline_splits_statements_only_where_postgres_would() {
    let mut db = SERVER.admin();
    let tricky = r#";; create function pg_temp.f() returns text language sql
        begin atomic select 1; select case when true then 'x;' end; end; -- it's; a comment
        create temp table "a;""b" (a$b$ int); /* nested /* ; */ ' */
        create rule r as on update to "a;""b" do instead (notify a; notify b);
        select $t$;$$;$t$ || $$;$$ || E'\';' || 'c:\' || ';''' || pg_temp.f();; -- end"#;
    let replies = db.pipeline(&requests(&[tricky, "select 2"])).unwrap();
    assert_eq!((&replies[0].rows[0][0], &replies[1].rows[0][0]), (&text(r";$$;;';c:\;'x;"), &Int(2)));
    let unclosed = db.pipeline(&requests(&["select 1", "select 'a", "select 'b'"])).unwrap_err();
    assert_eq!(unclosed.failed(), 1);
    let unknown = db.pipeline(&requests(&["select 1", "select 'é'; select nope"])).unwrap_err();
    assert_eq!(unknown.error.position, Some(20));
}

#[test]
fn a_failure_at_the_closing_commit_is_the_last_texts() {
    let mut db = SERVER.admin();
    db.exec("create temp table t (n int unique deferrable initially deferred)");
    let failure = db.pipeline(&requests(&["select 1", "insert into t values (1), (1)"])).unwrap_err();
    assert_eq!((failure.failed(), failure.error.detail.as_deref()), (1, Some("Key (n)=(1) already exists.")));
}

#[test]
fn a_long_pipeline_with_long_answers_does_not_deadlock() {
    let sql = format!("select '{}'", "x".repeat(1 << 20));
    assert_eq!(SERVER.admin().pipeline(&requests(&[sql.as_str(); 8])).unwrap().len(), 8);
}

#[test]
fn notices_and_hints_are_passed_on() {
    let mut db = SERVER.admin();
    let error =
        db.run("do $$ begin raise warning 'mind'; raise 'no' using hint = 'so'; end $$", Fetch::All).unwrap_err();
    assert_eq!((error.message.as_str(), error.hint.as_deref()), ("no", Some("so")));
    let notices: Vec<_> = db.take_notices().into_iter().map(|notice| (notice.severity, notice.message)).collect();
    assert_eq!(notices, [("WARNING".to_owned(), "mind".to_owned())]);
}

#[test]
fn copy_with_the_client_is_an_error_and_not_a_hang() {
    let mut db = SERVER.admin();
    db.exec("create temp table t (n int)");
    for sql in ["copy t from stdin", "copy t to stdout"] {
        assert_eq!(db.run(sql, Fetch::All).unwrap_err().kind, ErrorKind::Statement);
    }
    assert_eq!(db.pipeline(&requests(&["select 1", "copy t from stdin"])).unwrap_err().failed(), 1);
}

#[test]
fn a_terminated_connection_is_reported_as_lost() {
    let mut db = SERVER.admin();
    let Int(process) = db.cell("begin; select pg_backend_pid()") else { panic!("no process id") };
    SERVER.admin().exec(&format!("select pg_terminate_backend({process}, 10000)"));
    for _ in 0..2 {
        let error = db.run("select 1", Fetch::All).unwrap_err();
        assert_eq!((error.is_connection_lost(), error.code.as_deref()), (true, Some("57P01")));
    }
    assert_eq!(db.transaction(), TransactionState::Idle);
}
