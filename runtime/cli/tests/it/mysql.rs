//! The MySQL adapter and its transport. These run on MariaDB, and `warehouses::mysql` runs them on MySQL.

use std::time::Duration;

use rabbet_transport::{Cell, ErrorKind, Fetch, TransactionState};
use serde_json::json;

use crate::support::Project;
use crate::unchanged::anywhere;

#[test]
pub fn it_conforms() {
    Project::on_mysql().rabbet("adapter test").exits_with(0).prints(" 0 failed");
}

#[test]
pub fn it_passes_its_own_cases() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases");
    Project::on_mysql()
        .rabbet(&format!("adapter test --cases '{folder}' --select mysql"))
        .exits_with(0)
        .prints(" 0 failed");
}

/// Runs the test in schemas that are named after a project's own, and then drops them.
fn in_own_schemas<T>(test: impl FnOnce(anywhere::Output) -> T) {
    let project = Project::on_mysql();
    let (home, prefix) = (project.database().output(), project.database().schema());
    test(&|schema| {
        let mut output = home.clone();
        output["schema"] = format!("{prefix}_of_{schema}").into();
        output
    });
    for schema in project.rows(&format!("show databases like '{prefix}\\_of\\_%'")).concat() {
        project.execute(&format!("drop database {schema}"));
    }
}

#[test]
pub fn skipping_equals_a_full_run() {
    in_own_schemas(|output| anywhere::skipping_equals_a_full_run(output, 7, ""));
}

#[test]
pub fn a_slim_run_clones() {
    in_own_schemas(anywhere::a_slim_run_clones);
}

#[test]
pub fn the_type_mariadb_takes_its_own_macros_and_then_those_of_mysql() {
    let project = Project::on_mysql()
        .with_profile(json!({"type": "mariadb"}))
        .with_file("macros/own.sql", "{% macro mariadb__one() %}1{% endmacro %}{% macro mysql__two() %}2{% endmacro %}")
        .with_table_model("t", "select '{{ target.type }}' as a, {{ adapter.dispatch('one')() }} as b, {{ adapter.dispatch('two')() }} as c");
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select * from t"), [["mariadb", "1", "2"]]);
    project.with_profile(json!({"database": "other"})).rabbet("run").exits_with(2).prints("a database is a schema");
}

/// An account that is named after the project's schema, and dropped with it.
struct Account<'a>(&'a Project);

impl<'a> Account<'a> {
    fn new(project: &'a Project, identified: &str) -> Self {
        let account = Self(project);
        project.execute(&format!("create user {} identified {identified}", account.name()));
        account
    }

    fn name(&self) -> String {
        format!("'{}'@'127.0.0.1'", self.0.database().schema())
    }
}

impl Drop for Account<'_> {
    fn drop(&mut self) {
        let _ = self.0.database().run(&format!("drop user {}", self.name()));
    }
}

#[test]
pub fn grants_are_given_and_taken_back_across_rebuilds() {
    let project = Project::on_mysql();
    let account = Account::new(&project, "by 'secret'");
    let held = format!(
        "select privilege_type from information_schema.table_privileges where table_schema = '{}'",
        project.database().schema()
    );
    for (grants, expected) in [("select", "SELECT"), ("insert", "INSERT")] {
        let config = json!({grants: [account.name()]});
        project
            .write("models/t.sql", format!("{{{{ config(materialized='table', grants={config}) }}}} select 1 as id"));
        project.rabbet("run").exits_with(0);
        assert_eq!(project.rows(&held), [[expected]]);
    }
}

#[test]
pub fn each_way_to_sign_in_works_with_and_without_tls() {
    let owner = Project::on_mysql();
    let is_mariadb = owner.rows("select version()")[0][0].contains("MariaDB");
    let methods: &[&str] = if is_mariadb {
        owner.execute("install soname 'auth_ed25519'");
        &["by 'sécret'", "via ed25519 using password('sécret')"]
    } else {
        &["with caching_sha2_password by 'sécret'", "with sha256_password by 'sécret'"]
    };
    for (method, ssl_mode) in methods.iter().flat_map(|method| [(method, "disabled"), (method, "preferred")]) {
        let _account = Account::new(&owner, method);
        // The second time, MySQL has the password in its cache.
        for (password, status) in [("sécret", 0), ("sécret", 0), ("wrong", 1)] {
            let mut output = owner.database().output();
            (output["user"], output["password"]) = (owner.database().schema().into(), password.into());
            output["ssl_mode"] = ssl_mode.into();
            owner.write("profiles.yml", json!({"demo": {"target": "dev", "outputs": {"dev": output}}}).to_string());
            owner.rabbet("debug --connection").exits_with(status).omits("sécret");
        }
    }
    let strict = Project::on_mysql().with_profile(json!({"ssl_mode": "verify_identity"}));
    strict.rabbet("debug --connection").exits_with(1).prints("cannot sign in");
}

#[test]
pub fn a_connection_knows_its_transaction_and_can_be_cancelled() {
    let project = Project::on_mysql();
    project.execute("create table t (n int); insert into t values (1), (2)");
    let mut connection = project.database().connect();
    connection.run("begin; insert into t values (3)", Fetch::Nothing).unwrap();
    assert!(connection.run("select nothing", Fetch::All).is_err());
    assert_eq!(connection.transaction(), TransactionState::Open);
    connection.reset().unwrap();
    assert_eq!(connection.run("select count(*) from t", Fetch::All).unwrap().rows, [[Cell::Int(2)]]);

    let handle = connection.cancel_handle();
    let error = std::thread::scope(|scope| {
        let query = scope.spawn(|| connection.run("update t set n = sleep(60)", Fetch::All));
        while !query.is_finished() {
            std::thread::sleep(Duration::from_millis(50));
            handle.cancel().unwrap();
        }
        query.join().unwrap().unwrap_err()
    });
    assert_eq!(error.kind, ErrorKind::Cancelled);
}

#[test]
pub fn a_procedure_gives_its_first_rows() {
    let project = Project::on_mysql();
    project.execute("create procedure p() begin select 1; select 2; end; create procedure q() select 3");
    for (sql, expected) in [("/* note */ call p()", "1"), ("do 0; call q()", "3"), ("call p(); select 4", "4")] {
        assert_eq!(project.rows(sql), [[expected]]);
    }
    assert!(project.rows("call p(); do 0").is_empty());
}

#[test]
pub fn what_a_function_or_a_hook_sets_ends_with_its_node() {
    let project = Project::on_mysql();
    let role = project.database().schema().to_owned();
    let project = project
        .with_table_model("one", "select change_zone() as n")
        .with_table_model("two", "select @@time_zone = '+09:00' as zone, @mark as mark from {{ ref('one') }}")
        .with_model(
            "three",
            &format!("{{{{ config(post_hook='set role {role}') }}}} select * from {{{{ ref('two') }}}}"),
        )
        .with_table_model(
            "four",
            &format!("select coalesce(current_role(), '') like '%{role}%' as role from {{{{ ref('three') }}}}"),
        );
    project.execute(&format!(
        "create function change_zone() returns int deterministic begin set time_zone = '+09:00', @mark = 1; return 1; end;
         create role {role}; grant {role} to current_user"
    ));
    let run = project.rabbet("run --threads 1");
    project.execute(&format!("drop role {role}"));
    run.exits_with(0);
    assert_eq!(project.rows("select zone, mark is null, role from two, four"), [["0", "1", "0"]]);
}

#[test]
pub fn a_row_can_be_longer_than_a_packet() {
    let project = Project::on_mysql();
    let row = project.rows("select repeat('a', 9000000), repeat('b', 9000000), 'end'").remove(0);
    assert_eq!((row[0].len(), row[1].len(), row[2].as_str()), (9_000_000, 9_000_000, "end"));
}

#[test]
pub fn a_stored_function_a_trigger_and_a_name_in_another_case_are_seen() {
    let project = Project::on_mysql();
    let schema = project.database().schema().to_owned();
    project.execute(&format!(
        "use {schema}; create table Raw as select 1 as id; create table raw as select 5 as id;
        create function lower(a text) returns text deterministic return a"
    ));
    let project = project
        .with_file("models/app.yml", format!("sources: [{{name: app, schema: {schema}, tables: [{{name: Raw}}]}}]"))
        .with_table_model("fed", "select id from {{ source('app', 'Raw') }}")
        .with_table_model("calling", "select {{ this.schema }}.lower('A') as word")
        .with_model("keyed", "{{ config(materialized='incremental', unique_key='id') }} select 1 as id");
    let skipped = || {
        project.rabbet("run --skip-unchanged").exits_with(0);
        ["fed", "calling", "keyed"].map(|name| project.result(name)["adapter_response"]["skip_reason"] == "unchanged")
    };
    assert_eq!([skipped(), skipped()], [[false; 3], [true, false, true]]);
    let trigger = "create trigger noted before insert on keyed for each row set @n = 1";
    project.execute(&format!("use {schema}; update Raw set id = 2; {trigger}"));
    assert_eq!(skipped(), [false; 3]);
}
