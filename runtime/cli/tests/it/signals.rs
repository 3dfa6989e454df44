//! Ctrl-C, SIGTERM and SIGHUP.

use std::time::Duration;

use rabbet_test_support::http_server::{Answer, HttpServer};
use serde_json::json;

use crate::background::{Running, is_asleep, wait_until_asleep};
use crate::support::Project;

#[test]
fn a_signal_cancels_the_statement_and_keeps_the_earlier_rows() {
    let project = Project::on_postgres().with_table_model("slow", "select 1 as n");
    project.rabbet("run").exits_with(0);
    project.rewrite_model("slow", "select 2 as n from pg_sleep(60)");
    for signal in ["INT", "TERM", "HUP"] {
        let mut running = Running::start(&project, "run");
        wait_until_asleep(&project, &mut running.child);
        running.send(signal);
        assert_eq!(running.child.wait().unwrap().code(), Some(2));
        assert!(!is_asleep(&project));
        assert_eq!(project.rows("select n from slow"), [["1"]]);
    }
}

#[test]
fn a_hangup_that_was_ignored_stays_ignored() {
    let project = Project::on_postgres().with_table_model("slow", "select 2 as n from pg_sleep(2)");
    let mut running = Running::of(project.command_after("trap '' HUP", "run"));
    wait_until_asleep(&project, &mut running.child);
    running.send("HUP");
    assert_eq!(running.child.wait().unwrap().code(), Some(0));
    assert_eq!(project.rows("select n from slow"), [["2"]]);
}

#[test]
fn a_second_signal_ends_a_run_that_cannot_be_cancelled() {
    // A server that never answers.
    let server = std::net::TcpListener::bind("127.0.0.1:0").unwrap();
    let packages = format!("packages: [{{git: 'git://{}/kit.git', revision: v1}}]", server.local_addr().unwrap());
    let project = Project::on_duckdb().with_file("packages.yml", packages);
    let mut running = Running::start(&project, "deps --debug");
    let _held = server.accept().unwrap();
    running.send("INT");
    running.wait_for("Interrupt again");
    while running.child.try_wait().unwrap().is_none() {
        running.send("INT");
        std::thread::sleep(Duration::from_millis(100));
    }
    assert_eq!(running.child.wait().unwrap().code(), Some(2));
    let log = project.read("logs/dbt.log");
    assert!(log.contains("Interrupt again") && !log.contains("Encountered an error"), "{log}");
}

#[test]
fn one_signal_ends_a_download_from_a_silent_proxy() {
    let (origin, proxy) = (HttpServer::start(|_| Answer::new(404, "")), HttpServer::start(|_| Answer::never()));
    let packages = format!("packages: [{{tarball: '{}/kit.tar.gz', name: kit}}]", origin.url);
    let project = Project::on_duckdb().with_file("packages.yml", packages);
    let mut command = project.command("deps");
    command.env("http_proxy", &proxy.url).env("no_proxy", "other.test");
    let mut running = Running::of(command);
    proxy.wait_for("kit.tar.gz");
    running.send("TERM");
    assert_eq!(running.child.wait().unwrap().code(), Some(2));
    assert_eq!((proxy.received("/").len(), origin.received("/").len()), (1, 0));
}

#[test]
fn one_signal_ends_a_wait_on_a_silent_warehouse_during_the_sign_in_or_a_statement() {
    for answered in [0, 1] {
        let server = HttpServer::start(move |request| match request.repeat < answered {
            true => Answer::new(200, "v\tz\nString\tString\n26.9\tUTC\n"),
            false => Answer::never(),
        });
        let output = json!({"type": "clickhouse", "port": server.port, "schema": "shop", "send_receive_timeout": 0});
        let profiles = json!({"demo": {"target": "dev", "outputs": {"dev": output}}});
        let project =
            Project::on_duckdb().with_file("profiles.yml", profiles.to_string()).with_model("one", "select 1");
        let mut running = Running::start(&project, "run");
        while server.received("/").len() <= answered {
            assert!(running.child.try_wait().unwrap().is_none());
            std::thread::sleep(Duration::from_millis(10));
        }
        running.send("TERM");
        assert_eq!(running.child.wait().unwrap().code(), Some(2));
        assert_eq!(server.received("/").iter().any(|request| request.text().starts_with("kill query")), answered > 0);
    }
}
