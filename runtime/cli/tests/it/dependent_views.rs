//! On Postgres, the views on a model outlive its rebuild.

use crate::support::Project;

/// A table `orders`, whose columns are the var `columns`.
fn project() -> Project {
    let project = Project::on_postgres().with_table_model("orders", "select {{ var('columns') }}");
    rebuild(&project, "1 as id, 10 as amount");
    project
}

fn rebuild(project: &Project, columns: &str) -> crate::support::Run {
    project.rabbet(&format!("run -s orders --vars '{{columns: \"{columns}\"}}'")).exits_with(0)
}

fn relations(project: &Project) -> Vec<String> {
    project.rows("select relname::text from pg_class where relnamespace = 'main'::regnamespace order by 1").concat()
}

#[test]
fn a_view_reads_the_new_rows_and_keeps_its_rights_and_options() {
    let project = project();
    project.execute(
        "create schema other;
         create view other.\"Big Orders\" with (security_barrier) as select amount, 'orders__dbt_backup' as note from orders;
         create view above as select amount + 1 as amount from other.\"Big Orders\";
         grant select on other.\"Big Orders\" to pg_monitor",
    );
    let facts = "select pg_get_viewdef(oid), reloptions::text, relacl::text from pg_class where relname = 'Big Orders'";
    let before = project.rows(facts);
    rebuild(&project, "true as added, 20 as amount, 1 as id").omits("WARNING");
    assert_eq!(project.rows("select * from other.\"Big Orders\""), [["20", "orders__dbt_backup"]]);
    assert_eq!(project.rows("select amount from above"), [["21"]]);
    assert_eq!(project.rows(facts), before);
    assert_eq!(relations(&project), ["above", "orders"]);
}

#[test]
fn a_view_that_uses_the_models_name_for_something_else_keeps_its_meaning() {
    let project = project();
    project.execute(
        "create view shadowed as with orders as (select 5 as id) select
           (select count(*) from main.orders where id = outer_row.id) as matches from orders outer_row;
         create view correlated as select (select max(amount) from main.orders where id <> other.id) as amount
           from (select 5 as id) orders, lateral (select orders.id) other;
         create view captured as with orders as (select 5 as wanted)
           select (select count(*) from main.orders where id < wanted) as smaller from orders;
         create view twice as select (select sum(amount) from orders) + b.amount as amount from orders, orders b",
    );
    for amount in [20, 30] {
        rebuild(&project, &format!("2 as id, {amount} as amount, 0 as wanted_{amount}")).omits("WARNING");
        let all = "select matches, correlated.amount, smaller, twice.amount from shadowed, correlated, captured, twice";
        assert_eq!(project.rows(all), [["0".into(), amount.to_string(), "1".into(), (2 * amount).to_string()]]);
    }
}

#[test]
fn views_follow_a_change_of_type_and_gain_no_grant() {
    let project = project();
    project.execute(
        "create view amounts as select amount from orders;
         comment on view amounts is 'it''s kept';
         create view doubled as select amount * 2 as amount from amounts;
         grant select on doubled to pg_signal_backend;
         create materialized view stored as select amount from orders;
         alter default privileges grant select on tables to pg_monitor",
    );
    rebuild(&project, "2.5 as amount").omits("WARNING");
    assert_eq!(relations(&project), ["amounts", "doubled", "orders", "stored"]);
    let kept = "select d.amount, s.amount, obj_description('amounts'::regclass) from doubled d, stored s";
    assert_eq!(project.rows(kept), [["5.0", "2.5", "it's kept"]]);
    let can_read = |role| project.rows(&format!("select has_table_privilege('{role}', 'doubled', 'select')"));
    assert_eq!([can_read("pg_signal_backend"), can_read("pg_monitor")], [[["true"]], [["false"]]]);
}

#[test]
fn only_a_view_of_the_projects_own_may_lose_its_column() {
    let project = project().with_model("ids", "select id from {{ ref('orders') }}");
    project.rabbet("run -s ids --vars '{columns: 1}'").exits_with(0);
    project.execute("create view by_hand as select id from ids");
    let drop_id = "run -s orders --vars '{columns: 20 as amount}'";
    project.rabbet(drop_id).exits_with(1).prints("view main.by_hand cannot be kept");
    assert_eq!(project.rows("select amount, by_hand.id from orders, by_hand"), [["10", "1"]]);
    assert_eq!(relations(&project), ["by_hand", "ids", "orders"]);

    project.execute("drop view by_hand");
    project.rabbet(drop_id).exits_with(0).prints("view main.ids cannot be kept");
    assert_eq!(relations(&project), ["orders"]);
}

#[test]
fn a_view_that_the_role_may_not_touch_fails_the_model() {
    let project = Project::on_postgres()
        .with_profile(serde_json::json!({"role": "pg_monitor"}))
        .with_table_model("orders", "select {{ var('columns') }}");
    project.execute("grant all on schema main to pg_monitor");
    rebuild(&project, "10 as amount");
    project.execute("create view theirs as select amount from orders");
    project.rabbet("run --vars '{columns: 20 as amount}'").exits_with(1).prints("view main.theirs cannot be kept");
    assert_eq!(project.rows("select * from orders, theirs"), [["10", "10"]]);
}

#[test]
fn views_move_under_skip_unchanged_while_their_other_inputs_are_rebuilt() {
    let project = Project::on_postgres().with_profile(serde_json::json!({"threads": 4}));
    project.write("models/sources.yml", "sources: [{name: app, schema: main, tables: [{name: raw}]}]");
    for n in 0..4 {
        project.write(
            &format!("models/t{n}.sql"),
            "{{ config(materialized='table') }} select n from {{ source('app', 'raw') }}",
        );
    }
    project.execute("create table raw as select 1 as n");
    project.rabbet("run --skip-unchanged").exits_with(0);
    project.execute("create view total as select t0.n + t1.n + t2.n + t3.n as n from t0, t1, t2, t3");
    for n in 2..5 {
        project.execute("update raw set n = n + 1");
        project.rabbet("run --skip-unchanged").exits_with(0);
        assert_eq!(project.rows("select n from total"), [[(4 * n).to_string()]]);
    }
    project.rabbet("run --skip-unchanged").exits_with(0).prints("unchanged: 4");

    project.rewrite_model("t0", "{{ config(materialized='table') }} select n as m from {{ source('app', 'raw') }}");
    project.rabbet("run --skip-unchanged").exits_with(1).prints("view main.total cannot be kept");
    assert_eq!(project.relation_type("t0__dbt_tmp"), None);
}

#[test]
fn a_materialized_view_is_filled_again_with_its_owners_rights() {
    let project = project();
    project.execute(
        "create materialized view stored as select amount, current_user::text as reader from orders;
         alter materialized view stored owner to pg_read_all_data",
    );
    rebuild(&project, "20 as amount");
    assert_eq!(project.rows("select * from stored"), [["20", "pg_read_all_data"]]);
}

#[test]
fn the_next_run_finishes_what_a_killed_one_left() {
    let project = project();
    project.execute(
        "create view amounts as select amount from orders;
         alter table orders rename to orders__dbt_backup;
         create table orders as select 1 as id, 20 as amount",
    );
    rebuild(&project, "1 as id, 30 as amount");
    assert_eq!(project.rows("select amount from amounts"), [["30"]]);
    assert_eq!(relations(&project), ["amounts", "orders"]);
}

#[test]
fn a_kept_materialized_view_still_takes_its_new_sql() {
    let project = project().with_model(
        "stored",
        "{{ config(materialized='materialized_view') }} select amount * {{ var('factor', 1) }} as amount from {{ ref('orders') }}",
    );
    for (factor, expected) in [(1, "10"), (3, "30")] {
        project.rabbet(&format!("run --vars '{{columns: 10 as amount, factor: {factor}}}'")).exits_with(0);
        assert_eq!(project.rows("select amount from stored"), [[expected]]);
    }
}

#[test]
fn inputs_rebuilt_side_by_side_share_their_views_at_three_round_trips_each() {
    let project = Project::on_postgres().with_profile(serde_json::json!({"threads": 6}));
    for n in 0..6 {
        project.write(&format!("models/t{n}.sql"), "{{ config(materialized='table') }} select {{ var('n') }} as n");
        let next = (n + 1) % 6;
        let sql = format!("select a.n + b.n as n from {{{{ ref('t{n}') }}}} a, {{{{ ref('t{next}') }}}} b");
        project.write(&format!("models/v{n}.sql"), sql);
    }
    project.rabbet("run --vars '{n: 1}'").exits_with(0);
    project.rabbet("run -s config.materialized:table --vars '{n: 2}'").exits_with(0);
    assert_eq!(project.rows("select v0.n + v3.n + v5.n from v0, v3, v5"), [["12"]]);

    let run = project.rabbet("run --debug --log-format json --vars '{n: 3}'").exits_with(0);
    let of_nodes = run.events("SQLQueryStatus").into_iter().filter(|event| event["data"].get("node_info").is_some());
    // One node also reads the schema's marks.
    assert!((12..=3 * 12 + 1).contains(&of_nodes.count()));
    assert_eq!(relations(&project).len(), 12);
}
