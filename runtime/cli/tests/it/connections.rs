//! What a node may do to its connection, and that none of it reaches the next node.

use std::io::{self, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use serde_json::json;

use crate::support::{Project, on_both};

#[test]
fn a_setting_or_temporary_table_ends_with_its_node() {
    on_both(|project| {
        let select = "{% do run_query('create temp table scratch as select 1 as a') %} select a from scratch";
        let project = project
            .with_table_model("one", select)
            .with_table_model("two", &format!("-- {{{{ ref('one') }}}}\n{select}"));
        project.rabbet("run --threads 1").exits_with(0);
        assert_eq!(project.rows("select a from two"), [["1"]]);
    });
}

#[test]
fn asking_for_the_columns_of_an_absent_table_leaves_the_transaction_whole() {
    on_both(|project| {
        let width = "{{ adapter.get_columns_in_relation(this.incorporate(path={'identifier': name})) | length }}";
        let hook = format!(
            "{{% for name in ['absent', 'made'] %}} insert into {{{{ this }}}} values ({width}); {{% endfor %}}"
        );
        let hooks = format!(r#"["create table main.made (a int, b int)", "{hook}"]"#);
        let project = project
            .with_model("widths", &format!("{{{{ config(materialized='table', post_hook={hooks}) }}}} select 9 as n"));
        project.rabbet("run").exits_with(0);
        assert_eq!(project.rows("select n from widths order by n"), [["0"], ["2"], ["9"]]);
    });
}

#[test]
fn a_role_that_a_hook_sets_does_not_reach_the_next_model() {
    let project = Project::on_postgres()
        .with_model("one", "{{ config(post_hook='set role pg_monitor') }} select 1 as id")
        .with_table_model("two", "select current_user = session_user as is_own from {{ ref('one') }}");
    project.rabbet("run --threads 1").exits_with(0);
    assert_eq!(project.rows("select is_own from two"), [["true"]]);
}

/// Each way in which a node can call `change()` unseen, followed by a model that selects `seen`.
fn seen_after_each_caller(body: &str, seen: &str) -> Vec<String> {
    let project = Project::on_postgres()
        .with_model("m0", "{% do run_query('select main.change()') %} select 1 as n")
        .with_table_model("m2", "select main.change() as n from {{ ref('m1') }}")
        .with_model("m4", "{% do run_query('insert into main.log values (1)') %} select 1 as n from {{ ref('m3') }}")
        .with_file("tests/m6.sql", "select 1 from {{ ref('m5') }} where main.change() = 0");
    for (name, parent) in [("m1", "m0"), ("m3", "m2"), ("m5", "m4"), ("m7", "m5")] {
        let sql = format!("{{{{ config(materialized='table') }}}} select {seen} as seen -- {{{{ ref('{parent}') }}}}");
        project.write(&format!("models/{name}.sql"), sql);
    }
    project.execute(&format!(
        "create function main.change() returns int language plpgsql as $$ begin {body}; return 1; end $$;
         create function main.fire() returns trigger language plpgsql as $$ begin perform main.change(); return new; end $$;
         create table main.log (n int);
         create trigger fire before insert on main.log for each row execute function main.fire()"
    ));
    project.rabbet("build --threads 1").exits_with(0);
    project.rows("table m1 union table m3 union table m5 union table m7").concat()
}

#[test]
fn what_a_function_or_a_trigger_sets_ends_with_its_node() {
    let is_own_zone = "current_setting('timezone') <> 'Asia/Tokyo'";
    assert_eq!(seen_after_each_caller("set timezone = 'Asia/Tokyo'", is_own_zone), ["true"]);
    let makes_table = "create temp table if not exists leftover (n int)";
    assert_eq!(seen_after_each_caller(makes_table, "to_regclass('leftover') is null"), ["true"]);
}

#[test]
fn a_setting_of_the_users_own_is_null_again_in_the_next_node() {
    let (sets, seen) = ("set_config('app.tenant', 'a', false)", "current_setting('app.tenant', true)");
    assert_eq!(seen_after_each_caller(&format!("perform {sets}"), seen), ["NULL"]);

    let makes_function = "create function main.f() returns int language sql set app.tenant = 1 as $$ select 1 $$";
    for (hook, call) in [("set local app.tenant to 1", "1"), ("select 1", sets), (makes_function, "main.f()")] {
        let project = Project::on_postgres()
            .with_settings(&format!("models: {{demo: {{one: {{pre-hook: '{hook}'}}}}}}"))
            .with_table_model("one", &format!("select {call} as n"))
            .with_table_model("two", &format!("select {seen} as seen from {{{{ ref('one') }}}}"));
        project.rabbet("run --threads 1").exits_with(0);
        assert_eq!(project.rows("select seen from two"), [["NULL"]], "{hook}");
    }
}

#[test]
fn postgres_variables_are_honoured_and_stop_no_command_that_does_not_connect() {
    let project = Project::on_postgres().with_table_model("t", "select current_setting('work_mem') as memory");
    project.write("services.conf", "[shop]\noptions=-c work_mem=7MB\ntarget_session_attrs=read-write\n");
    let service = [("PGSERVICEFILE", "services.conf"), ("PGSERVICE", "shop")];
    project.rabbet_with_env("run", &service).exits_with(0);
    assert_eq!(project.rows("select * from t"), [["7MB"]]);
    for kind in ["any", "primary", "prefer-standby"] {
        project.rabbet_with_env("run", &[("PGTARGETSESSIONATTRS", kind)]).exits_with(0);
    }
    for (variable, value, reason) in [
        ("PGTARGETSESSIONATTRS", "standby", "not a standby"),
        ("PGTARGETSESSIONATTRS", "read-only", "not read-only"),
        ("PGTARGETSESSIONATTRS", "other", "no value of"),
        ("PGSERVICE", "absent", "`absent`"),
        ("PGSSLCRL", "list", "PGSSLCRL"),
        ("PGSSLMODE", "verify-full", "certificate"),
    ] {
        project.rabbet_with_env("ls", &[(variable, value)]).exits_with(0);
        project.rabbet_with_env("run", &[(variable, value)]).exits_with(2).prints(reason);
    }
}

#[test]
fn a_failed_handshake_that_leads_to_plain_text_is_told_once() {
    let project = Project::on_postgres().with_table_model("t", "select 1 as n");
    let output = project.database().output();
    let server = format!("{}:{}", output["host"].as_str().unwrap(), output["port"]);
    let front = TcpListener::bind("127.0.0.1:0").unwrap();
    let project = project.with_profile(json!({"host": "127.0.0.1", "port": front.local_addr().unwrap().port()}));
    // It offers TLS and then hangs up, and passes plain connections on.
    thread::spawn(move || {
        for mut client in front.incoming().flatten() {
            let mut head = [0; 8];
            client.read_exact(&mut head).unwrap();
            if head[..4] == 8_u32.to_be_bytes() {
                client.write_all(b"S").unwrap();
                continue;
            }
            let mut server = TcpStream::connect(&server).unwrap();
            server.write_all(&head).unwrap();
            for (from, to) in [(&client, &server), (&server, &client)] {
                let (mut from, mut to) = (from.try_clone().unwrap(), to.try_clone().unwrap());
                thread::spawn(move || io::copy(&mut from, &mut to));
            }
        }
    });
    assert_eq!(project.rabbet("run").exits_with(0).stdout.matches("not encrypted").count(), 1);
}

#[test]
fn hooks_can_leave_the_transaction_to_vacuum() {
    let project = Project::on_postgres()
        .with_model(
            "marked",
            "{{ config(materialized='table', post_hook=after_commit('vacuum {{ this }}')) }} select 1 as id",
        )
        .with_model(
            "by_hand",
            "{{ config(materialized='table', post_hook=['commit', 'vacuum {{ this }}']) }} select 1 as id",
        );
    project.rabbet("run").exits_with(0);
    assert_eq!(
        project.rows("select count(*) from pg_class where relname in ('marked', 'by_hand') and reltuples = 1"),
        [["2"]]
    );
}

#[test]
fn a_header_runs_once_although_the_probe_needs_it_too() {
    on_both(|project| {
        let project = project.with_model(
            "events",
            "{{ config(materialized='incremental', skip_merge_on_empty_source=true) }}
             {% call set_sql_header(config) %}create temp table inbox as select * from main.raw;{% endcall %}
             select id from inbox {% if is_incremental() %} where id > (select max(id) from {{ this }}) {% endif %}",
        );
        project.execute("create table main.raw as select 1 as id");
        project.rabbet("run").exits_with(0);
        project.rabbet("run").exits_with(0);
        assert_eq!(project.result("events")["adapter_response"]["skip_reason"], "empty_source");

        project.execute("insert into main.raw values (2)");
        project.rabbet("run").exits_with(0);
        assert_eq!(project.rows("select id from events order by id"), [["1"], ["2"]]);
    });
}

#[test]
fn a_projects_own_seed_loader_can_bind_its_cells() {
    on_both(|project| {
        let project = project.with_file("seeds/words.csv", "id,word\n-1,it's 100%s\n2,\n").with_file(
            "macros/load.sql",
            "{% macro default__load_csv_rows(model, table) %}
               {% for row in table.rows %}
                 {% do adapter.add_query('insert into ' ~ this ~ ' values (%s * 2, %s)', bindings=row | list) %}
               {% endfor %}
             {% endmacro %}",
        );
        project.rabbet("seed").exits_with(0);
        assert_eq!(project.rows("select * from words order by id"), [["-2", "it's 100%s"], ["4", "NULL"]]);
    });
}

#[test]
fn a_password_is_not_in_target_and_a_mistyped_field_is_named() {
    let project = Project::on_postgres()
        .with_profile(json!({"sslmod": "disable"}))
        .with_table_model("seen", "select '{{ target.password }}{{ target.pass }}' as password, '{{ target.dbname }}' = current_database() as is_named");
    project.rabbet("run").exits_with(0).prints("Did you mean `sslmode`?");
    assert_eq!(project.rows("select * from seen"), [["", "true"]]);
}
