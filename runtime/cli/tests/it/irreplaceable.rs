//! A node never replaces a source's rows, or a history, by accident.

use crate::support::{Project, on_both};

fn with_source(project: Project) -> Project {
    project.with_file("models/sources.yml", "sources: [{name: shop, schema: main, tables: [{name: orders}]}]")
}

#[test]
fn a_model_with_the_name_of_a_source_fails_whether_or_not_it_reads_it() {
    on_both(|project| {
        let project =
            with_source(project).with_model("staged", "select id, amount from {{ source('shop', 'orders') }}");
        project.execute("create table main.orders as select 1 as id, 5 as amount");
        for sql in
            ["select * from {{ ref('staged') }} where false", "select * from main.orders where false", "select 2 as id"]
        {
            project.write("models/orders.sql", format!("{{{{ config(materialized='table') }}}} {sql}"));
            for command in ["run", "run --full-refresh"] {
                project.rabbet(command).exits_with(1).prints("which is the source `shop.orders`");
                assert_eq!(project.rows("select * from orders"), [["1", "5"]]);
            }
        }
    });
}

#[test]
fn a_model_that_is_declared_as_a_source_is_still_rebuilt() {
    on_both(|project| {
        let project = with_source(project).with_table_model("orders", "select 2 as {{ var('name') }}");
        // As dbt would have left it.
        project.execute("create table main.orders as select 1 as id");
        for name in ["id", "code", "number"] {
            project.rabbet(&format!("run --vars '{{name: {name}}}'")).exits_with(0);
            assert_eq!(project.rows(&format!("select {name} from orders")), [["2"]]);
        }
    });
}

#[test]
fn a_keyed_model_that_an_earlier_one_reads_as_a_source_goes_on_from_dbts_table() {
    on_both(|project| {
        let sources = "sources: [{name: shop, schema: main, tables: [{name: orders}, {name: events}]}]";
        let project = project.with_file("models/sources.yml", sources);
        project.execute("create table main.orders as select 1 as id; create table main.events as select 2 as id");
        let (done, events) = ("select id from {{ source('shop', 'orders') }}", "{{ source('shop', 'events') }}");
        let pending = format!("select id from {events} where id not in ({done})");
        let run = |pending: &str, config: &str, columns: &str, command: &str| {
            project.write("models/pending.sql", format!("{{{{ config(materialized='ephemeral') }}}} {pending}"));
            let config = format!("{{{{ config(materialized='incremental', {config}) }}}}");
            project.write("models/orders.sql", format!("{config} select {columns} from {{{{ ref('pending') }}}}"));
            project.rabbet(command)
        };
        for refused in [
            run(done, "unique_key='id'", "id", "run"),
            run(&pending, "unique_key=none", "id", "run"),
            run(&pending, "unique_key='id'", "id, 5 as amount", "run"),
            run(&pending, "unique_key='id'", "id", "run --full-refresh"),
        ] {
            refused.exits_with(1).prints("which is the source `shop.orders`");
        }
        run(&pending, "unique_key='id'", "id", "run").exits_with(0);
        assert_eq!(project.rows("select id from orders order by id"), [["1"], ["2"]]);
    });
}

#[test]
fn a_seed_loads_a_source_but_does_not_replace_another_table_of_that_name() {
    on_both(|project| {
        let project = with_source(project).with_file("seeds/orders.csv", "id\n2\n");
        project.execute("create table main.orders as select 1 as id, 5 as amount");
        project.rabbet("seed").exits_with(1).prints("which is the source `shop.orders`");
        assert_eq!(project.rows("select * from orders"), [["1", "5"]]);

        project.execute("drop table main.orders");
        project.rabbet("seed").exits_with(0);
        project.write("seeds/orders.csv", "code\n3\n");
        project.rabbet("seed --full-refresh").exits_with(0);
        project.rabbet("seed").exits_with(0);
        assert_eq!(project.rows("select code from orders"), [["3"]]);
    });
}

#[test]
fn a_mark_outlives_docs_adds_no_table_and_goes_with_its_table() {
    on_both(|project| {
        let kept = "{{ config(materialized='incremental', full_refresh=false, persist_docs={'relation': true}) }}";
        let project = project
            .with_model("events", &format!("{kept} select 1 as id"))
            .with_file("models/schema.yml", "models: [{name: events, description: All events}]");
        project.rabbet("run").exits_with(0);
        project.rabbet("run").exits_with(0);
        assert_eq!(
            project.rows("select table_name from information_schema.tables where table_schema = 'main'"),
            [["events"]]
        );

        project.write("models/events.sql", "{{ config(materialized='table', full_refresh=false) }} select 2 as id");
        project.rabbet("run --full-refresh").exits_with(1).prints("drop the table");
        assert_eq!(project.rows("select id from events"), [["1"], ["1"]]);

        project.execute("drop table events");
        project.rabbet("run").exits_with(0);
        project.rabbet("run").exits_with(0);
    });
}

#[test]
fn neither_a_seed_nor_an_incremental_model_takes_over_a_snapshot() {
    on_both(|project| {
        let snapshot = "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
            select 1 as id{% endsnapshot %}";
        let project = project.with_file("snapshots/history.sql", snapshot);
        project.rabbet("build").exits_with(0);
        std::fs::remove_file(project.path("snapshots/history.sql")).unwrap();
        let model = "{{ config(materialized='incremental', unique_key='id', on_schema_change='sync_all_columns') }} select 1 as id";
        for (path, text) in [("models/history.sql", model), ("seeds/history.csv", "id\n2\n")] {
            project.write(path, text);
            project.rabbet("build").exits_with(1).prints("was built by a snapshot");
            assert_eq!(project.rows("select id from history where dbt_scd_id is not null"), [["1"]]);
            std::fs::remove_file(project.path(path)).unwrap();
        }
    });
}

#[test]
fn a_sample_closes_no_row_of_a_snapshot() {
    on_both(|project| {
        let snapshot = "{% snapshot history %}
            {{ config(unique_key='id', strategy='check', check_cols='all', hard_deletes='new_record') }}
            select * from {{ source('shop', 'orders') }}{% endsnapshot %}";
        let sources = "sources: [{name: shop, schema: main, tables: [{name: orders, config: {event_time: placed}}]}]";
        let project = project.with_file("snapshots/history.sql", snapshot).with_file("models/sources.yml", sources);
        project.execute("create table main.orders as select 1 as id, timestamp '2020-01-01' as placed");
        project.rabbet("build").exits_with(0);
        project.rabbet("build --sample '3 days'").exits_with(0);
        assert_eq!(project.rows("select id, dbt_valid_to is null from history"), [["1", "true"]]);
    });
}
