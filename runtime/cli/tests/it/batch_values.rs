//! A batch's values arrive as they are: null keys, finer types, and what a probe must not touch.

use crate::support::{Project, on_both};

fn with_model(project: Project, config: &str) -> Project {
    project
        .with_model("held", &format!("{{{{ config(materialized='incremental', {config}) }}}} select * from main.raw"))
}

fn load(project: &Project, select: &str) -> crate::support::Run {
    project.execute(&format!("drop table if exists main.raw; create table main.raw as {select}"));
    project.rabbet("run")
}

#[test]
fn several_rows_with_no_key_come_again_unchanged_or_fail() {
    for strategy in ["merge", "delete+insert"] {
        on_both(|project| {
            let project = with_model(project, &format!("unique_key='id', incremental_strategy='{strategy}'"));
            let rows = |values| format!("select * from (values {values}) t (id, amount)");
            load(&project, &rows("(1, 1.50), (null, 2.00), (null, 2.00), (null, 3.00)")).exits_with(0);
            load(&project, &rows("(1, 4), (null, 2), (null, 2), (null, 3)")).exits_with(0);
            load(&project, &rows("(1, 5), (null, 2), (null, 3)")).exits_with(1).prints("whose key is null too");
            assert_eq!(project.rows("select count(*), cast(sum(amount) as int) from held"), [["4", "11"]]);
        });
    }
}

#[test]
fn nulls_match_in_a_key_of_expressions_or_of_other_types() {
    for key in ["'shop, id'", "['lower(shop)', 'id + 0']"] {
        on_both(|project| {
            let project = with_model(project, &format!("unique_key={key}"));
            load(
                &project,
                "select * from (values (null, 1::bigint, 1), ('a'::text, null, 2), ('', 1, 4)) t (shop, id, n)",
            )
            .exits_with(0);
            load(&project, "select * from (values (null, 1, 10), ('a'::varchar(3), null, 20)) t (shop, id, n)")
                .exits_with(0);
            assert_eq!(project.rows("select n from held order by n"), [["4"], ["10"], ["20"]]);
        });
    }
}

#[test]
fn postgres_joins_on_a_null_key_by_hashing() {
    let sql =
        "{{ run_query('explain select from a join b on ' ~ rabbet_null_safe_equal('a.id', 'b.id'))[0][0] if execute }}";
    let project = Project::on_postgres().with_table_model("plan", &format!("select '{sql}' as step"));
    project.execute(
        "create table public.a as select generate_series(1, 9999) as id; create table public.b (id bigint); analyze",
    );
    project.rabbet("run").exits_with(0);
    assert!(!project.rows("select step from plan")[0][0].starts_with("Nested Loop"));
}

#[test]
fn a_column_changes_its_type_only_for_a_value_that_it_would_change() {
    let cases = [
        ("5", "7::bigint", "5 7", Some("integer")),
        ("5", "5000000000", "5 5000000000", Some("bigint")),
        ("1.5::decimal(2, 1)", "100.25::decimal(5, 2)", "1.50 100.25", None),
        ("5::bigint", "19.99::float8", "5 19.99", None),
        ("0.5::real", "0.123456789012::float8", "0.5 0.123456789012", None),
        ("date '2024-01-01'", "timestamp '2024-01-02'", "2024-01-01 2024-01-02", Some("date")),
        ("date '2024-01-01'", "timestamp '2024-01-02 10:30:00'", "2024-01-01 00:00:00 2024-01-02 10:30:00", None),
        ("array[5]", "array[1.5::decimal(2, 1)]", "5.0 1.5", None),
    ];
    on_both(|project| {
        let project = with_model(project, "indexes=[{'columns': ['id']}]");
        for (first, later, expected, data_type) in cases {
            project.execute("drop table if exists main.held cascade; drop view if exists main.report");
            load(&project, &format!("select 1 as id, {first} as v")).exits_with(0);
            project.execute("create view main.report as select id, v from main.held");
            load(&project, &format!("select 2 as id, {later} as v")).exits_with(0);
            let found = project.rows("select cast(v as text) from report order by id").concat().join(" ");
            assert_eq!(found.replace(['[', ']', '{', '}'], "").replace("5.0 19", "5 19"), expected);
            let types = "select lower(data_type) from information_schema.columns where table_name = 'held' and column_name = 'v'";
            assert!(data_type.is_none_or(|name| project.rows(types) == [[name]]), "{later}");
        }
    });
}

#[test]
fn a_batch_fails_where_no_type_holds_both() {
    on_both(|project| {
        let project = with_model(project, "unique_key='id'");
        load(&project, "select 1 as id, 9007199254740993 as v").exits_with(0);
        load(&project, "select 2 as id, 0.5::float8 as v")
            .exits_with(1)
            .prints("Neither type holds the values of both");
        assert_eq!(project.rows("select v from held"), [["9007199254740993"]]);
    });
    let project = with_model(Project::on_duckdb(), "unique_key='id'");
    load(&project, "select 1 as id, 5 as v").exits_with(0);
    load(&project, "select 2 as id, '6' as v").exits_with(0);
    load(&project, "select 3 as id, '1.6' as v").exits_with(1).prints("Neither type");
}

#[test]
fn a_column_follows_its_contract_to_a_finer_type() {
    on_both(|project| {
        let project = with_model(project, "on_schema_change='append_new_columns', contract={'enforced': true}");
        for (data_type, value) in [("decimal(6, 1)", "1.5"), ("decimal(8, 3)", "1.125")] {
            let columns = format!("[{{name: v, data_type: '{data_type}'}}]");
            project.write("models/schema.yml", format!("models: [{{name: held, columns: {columns}}}]"));
            load(&project, &format!("select cast({value} as {data_type}) as v")).exits_with(0);
        }
        assert_eq!(project.rows("select cast(v as text) from held order by 1"), [["1.125"], ["1.500"]]);
    });
}

#[test]
fn a_snapshot_keeps_finer_values_and_heals_a_key_that_it_held_twice() {
    on_both(|project| {
        let snapshot =
            "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all', updated_at='seen') }}
            select * from main.raw{% endsnapshot %}";
        let project = project.with_file("snapshots/history.sql", snapshot);
        let take = |amount: &str, seen: &str| {
            project.execute(&format!(
                "drop table if exists main.raw; create table main.raw as select 1 as id, {amount} as amount, {seen}::timestamp as seen"
            ));
            project.rabbet("snapshot")
        };
        take("5", "'2024-01-01'").exits_with(0);
        project.execute("insert into main.history select * from main.history");
        take("19.99", "'2024-01-02'").exits_with(0);
        take("7", "null").exits_with(1).prints("its `updated_at` is null");
        assert_eq!(project.rows("select cast(amount as text) from history where dbt_valid_to is null"), [["19.99"]]);
    });
}

#[test]
fn a_probe_takes_no_number_from_a_sequence() {
    for hook in ["[]", "'select 1'"] {
        on_both(|project| {
            let project = project.with_model(
                "numbered",
                &format!(
                    "{{{{ config(materialized='incremental', skip_merge_on_empty_source=true, pre_hook={hook}) }}}}
                     select nextval('main.numbers') as id"
                ),
            );
            project.execute("create sequence main.numbers");
            project.rabbet("run").exits_with(0);
            project.rabbet("run").exits_with(0);
            assert_eq!(project.rows("select id from numbered order by id"), [["1"], ["2"]]);
        });
    }
}

#[test]
fn a_probe_in_a_projects_own_materialization_takes_no_row_off_a_queue() {
    let macros = "{% materialization own, default %}{% do run_hooks(pre_hooks) %}
        {% if source_has_rows(sql) %}{% call statement('main') %}insert into main.taken {{ sql }}{% endcall %}{% endif %}
        {% do adapter.commit() %}{% do return({'relations': []}) %}{% endmaterialization %}";
    let project = Project::on_postgres()
        .with_file("macros/own.sql", macros)
        .with_model("events", "{{ config(materialized='own', pre_hook=var('hook')) }} select * from main.take()");
    project.execute(
        "create table queue (id int); create table taken (id int);
         create function take() returns table (id int) language sql as 'delete from main.queue returning id'",
    );
    for hook in ["[]", "select 1"] {
        project.execute("insert into queue values (1), (2)");
        project.rabbet(&format!("run --vars '{{hook: {hook}}}'")).exits_with(0);
    }
    assert_eq!(project.rows("select count(*) from taken"), [["4"]]);
}

#[test]
fn a_snapshots_macros_can_read_the_names_of_its_columns() {
    let snapshot = "{% snapshot history %}
        {{ config(unique_key='id', strategy='check', check_cols='all', snapshot_meta_column_names={'dbt_scd_id': 'version'}) }}
        select 1 as id, '{{ config.get('snapshot_table_column_names').values() | join(' ') if execute }}' as names
        {% endsnapshot %}";
    let project = Project::on_duckdb().with_file("snapshots/history.sql", snapshot);
    project.rabbet("snapshot").exits_with(0);
    let names = "dbt_valid_from dbt_valid_to version dbt_updated_at dbt_is_deleted";
    assert_eq!(project.rows("select names from history where version is not null"), [[names]]);
}
