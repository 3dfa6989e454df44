//! A write to one table that Postgres passes on to another.

use super::*;

const NOTE: &str = "create function main.note() returns trigger language plpgsql as
    'begin insert into main.audit values (null); return new; end';";

/// `later` reads `audit` after `log` has run, and `earlier` before. Its count must follow the table's.
fn is_seen_by_later_models(setup: &str) {
    let project = with_models(
        with_sources(Project::on_postgres(), &["audit"]),
        &[
            ("earlier", "select count(*) as n from @audit"),
            (
                "log",
                "{{ config(materialized='incremental', unique_key='id') }} select 1 as id, {{ var('n', 0) }} as n from #earlier",
            ),
            ("later", "select count(*) as n from @audit -- #log"),
        ],
    );
    project.execute("create table main.audit as select 1 as id");
    project.rabbet(SKIPPING).exits_with(0);
    project.execute(setup);
    for n in 1..=2 {
        project.rabbet(&format!("{SKIPPING} --vars '{{n: {n}}}'")).exits_with(0);
        assert_eq!(project.rows("select n from later"), project.rows("select count(*) from audit"));
        assert_ne!(project.rows("select n from later"), [["1"]]);
    }
}

#[test]
fn a_triggers_write_is_seen() {
    is_seen_by_later_models(&format!("{NOTE} create trigger note after insert on log execute function note()"));
}

#[test]
fn a_partitions_trigger_is_too() {
    is_seen_by_later_models(&format!(
        "{NOTE} drop table log; create table log (id int, n int) partition by list (id);
        create table part partition of log default;
        create trigger note before insert on part for each row execute function note()"
    ));
}

#[test]
fn a_rules_write_is_seen() {
    is_seen_by_later_models("create rule note as on insert to log do also insert into main.audit values (2)");
}

#[test]
fn a_cascading_delete_is_seen() {
    is_seen_by_later_models(
        "alter table log add unique (id); alter table audit add foreign key (id) references log (id) on delete cascade",
    );
}

#[test]
fn an_event_triggers_write_is_seen() {
    is_seen_by_later_models(
        "create function main.note() returns event_trigger language plpgsql as
            'begin if current_query() like ''%1 as id%'' then insert into main.audit values (2); end if; end';
        create event trigger note on ddl_command_end execute function note()",
    );
}

#[test]
fn rows_that_a_trigger_changed_do_not_outlast_it() {
    let project = Project::on_postgres().with_file("seeds/rates.csv", "rate\n2\n");
    project.rabbet(SKIPPING).exits_with(0);
    project.execute(
        "create function main.raise() returns trigger language plpgsql as 'begin new.rate = 3; return new; end';
        create trigger raise before insert on rates for each row execute function main.raise()",
    );
    for (rate, change) in [("3", "drop trigger raise on rates"), ("2", "select 1")] {
        assert_eq!(ran(&project), ["rates"]);
        assert_eq!(project.rows("select rate from rates"), [[rate]]);
        project.execute(change);
    }
}

#[test]
fn a_tests_write_is_seen() {
    let stored = "{{ config(store_failures=true, severity='warn') }} select n from #earlier , generate_series(0, n)";
    for test in [stored, "select 1 from #earlier where not main.note()"] {
        let project = with_models(
            with_sources(Project::on_postgres(), &["audit"]),
            &[
                ("earlier", "select count(*) as n from @audit"),
                ("later", "select count(*) as n from @audit , #earlier"),
            ],
        )
        .with_file("macros/schema.sql", "{% macro generate_schema_name(name, node) %}main{% endmacro %}");
        project.execute(
            "create table main.audit (n bigint);
            create function main.note() returns bool language sql as 'insert into main.audit values (1) returning true'",
        );
        project.rabbet(SKIPPING).exits_with(0);
        project.write(if test == stored { "tests/audit.sql" } else { "tests/noting.sql" }, expanded(test));
        assert_eq!(ran(&project), ["later"]);
        assert_eq!(project.rows("select n from later"), [["1"]]);
    }
}
