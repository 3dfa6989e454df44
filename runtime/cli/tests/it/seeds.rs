//! Loading a seed again: the table holds the file's values, and what hangs on it stays.

use crate::support::{Project, on_both};

const FILE: &str = "seeds/rates.csv";

fn load(project: &Project, text: &str) {
    project.write(FILE, text);
    project.rabbet("seed").exits_with(0);
}

fn declare(project: &Project, config: &str) {
    project.write("seeds/seeds.yml", format!("seeds: [{{name: rates, config: {config}}}]"));
}

/// Whether the hand-made index is still there, as it is on a table that was kept.
fn has_index(project: &Project) -> bool {
    !project.rows("select 1 from pg_indexes where indexname = 'by_hand'").is_empty()
}

#[test]
fn a_reload_holds_the_files_values_whatever_the_table_had() {
    let changes = [
        ("1", "1.6", "1.6"),
        ("1", "3000000000", "3000000000"),
        ("1", "007", "007"),
        ("1", "true", "true"),
        ("0.5", "9007199254740993", "9007199254740993"),
        ("true", "yes", "yes"),
        ("2024-01-02", "2024-01-02 03:04:05", "2024-01-02 03:04:05"),
        ("2024-01-02 03:04:05", "2024-01-02 03:04+02", "2024-01-02 03:04+02"),
        ("", "word", "word"),
        ("word", "1.0", "1.0"),
        ("word", "$1,200", "$1,200"),
    ];
    on_both(|project| {
        let names = || (0..changes.len()).map(|index| format!("seeds/s{index}.csv"));
        names().zip(changes).for_each(|(file, (old, ..))| project.write(&file, format!("id,x\n1,\"{old}\"\n")));
        project.rabbet("seed").exits_with(0);
        names().zip(changes).for_each(|(file, (_, new, _))| project.write(&file, format!("id,x\n1,\"{new}\"\n")));
        project.rabbet("seed").exits_with(0);
        for (index, (.., held)) in changes.into_iter().enumerate() {
            assert_eq!(project.rows(&format!("select x::text from main.s{index}")), [[held]]);
        }
    });
}

#[test]
fn a_table_that_holds_the_values_stays() {
    on_both(|project| {
        declare(&project, "{column_types: {code: varchar(3), price: 'decimal(6, 2)'}}");
        load(&project, "code,price,rate,seen,note\nA,1.5,0.5,2024-01-02 03:04:05,x\n");
        project.execute("create index by_hand on main.rates (code)");
        load(&project, "note,seen,rate,price,code\n,2024-02-03 04:05:06,2,2.25,B\n");
        let held = project.rows("select code, price::text, rate::integer, note from main.rates");
        assert_eq!(held, [["B", "2.25", "2", "NULL"]]);
        assert!(has_index(&project));
    });
}

#[test]
fn new_column_types_and_columns_take_effect_and_the_views_stay() {
    on_both(|project| {
        let config =
            |scale| format!("{{column_types: {{rate: 'decimal(6, {scale})'}}, indexes: [{{columns: [code]}}]}}");
        declare(&project, &config(1));
        load(&project, "code,rate,old\nA,1.5,x\n");
        project.execute("create view main.report as select code, rate from main.rates");
        declare(&project, &config(3));
        load(&project, "code,rate,old\nA,1.625,x\n");
        assert_eq!(project.rows("select rate::text from main.report"), [["1.625"]]);
        load(&project, "code,rate\nB,1\n");
        assert_eq!(project.rows("select * from main.rates")[0].len(), 2);
        load(&project, "code,rate,new\nC,1,y\n");
        assert_eq!(project.rows("select new from main.rates join main.report using (code)"), [["y"]]);
        assert_eq!(project.rows("select count(*) from pg_indexes where tablename = 'rates'"), [["1"]]);
    });
}

#[test]
fn a_reload_that_fails_leaves_the_old_rows() {
    for project in [Project::on_duckdb(), Project::on_postgres(), Project::on_mysql()] {
        declare(&project, "{column_types: {rate: 'numeric(6)'}}");
        load(&project, "code,rate\nA,1\n");
        for bad in ["code,rate\nB,many\n", "code,rate,note\nB,many,x\n"] {
            project.write(FILE, bad);
            project.rabbet("seed").exits_with(1);
            assert_eq!(project.rows(&format!("select code from {}.rates", project.database().schema())), [["A"]]);
        }
    }
}

#[test]
fn a_post_hook_can_name_a_constraint_at_each_full_refresh() {
    let project = Project::on_postgres();
    declare(
        &project,
        "{full_refresh: true, post_hook: 'alter table {{ this }} add constraint one primary key (code)'}",
    );
    load(&project, "code\nA\n");
    load(&project, "code\nB\n");
    assert_eq!(
        project.rows("select conname::text from pg_constraint where conrelid = 'main.rates'::regclass"),
        [["one"]]
    );
}

#[test]
fn a_reload_into_a_new_table_has_the_old_ones_grants_and_no_others() {
    let project = Project::on_postgres();
    load(&project, "rate\n1\n");
    project.execute("grant insert on main.rates to public");
    project.execute("alter default privileges in schema main grant select on tables to public");
    load(&project, "rate\n1.5\n");
    let granted = "select privilege_type::text from information_schema.table_privileges \
                   where table_name = 'rates' and grantee = 'PUBLIC'";
    assert_eq!(project.rows(granted), [["INSERT"]]);
}

#[test]
fn a_reload_deletes_no_row_of_another_table() {
    let project = Project::on_postgres();
    load(&project, "code\nA\n");
    project.execute(
        "alter table main.rates add primary key (code);
         create table main.uses (code text references main.rates on delete cascade); insert into main.uses values ('A')",
    );
    project.write(FILE, "code\nB\n");
    project.rabbet("seed").exits_with(1).prints("uses");
    assert_eq!(project.rows("select code from main.uses join main.rates using (code)"), [["A"]]);
}

#[test]
fn a_reader_with_an_older_snapshot_never_sees_an_empty_seed() {
    let project = Project::on_postgres();
    load(&project, "rate\n1\n");
    for text in ["rate\n2\n", "rate\n2.5\n"] {
        let mut reader = project.database().connect();
        let mut count = |sql| reader.run(sql, rabbet_transport::Fetch::All).unwrap().rows.len();
        count("begin isolation level repeatable read; select 1");
        load(&project, text);
        assert_eq!(count("select * from main.rates"), 1);
    }
}

#[test]
fn a_projects_own_macros_make_the_new_table_too() {
    on_both(|project| {
        let project = project.with_file(
            "macros/seeds.sql",
            "{% macro default__create_csv_table(model, table) %}
               {% set columns = rabbet_seed_columns(table)[:-1] ~ ', made_by text default \\'us\\')' %}
               {% call statement() %}create table {{ this }} {{ columns }}{% endcall %}
             {% endmacro %}",
        );
        load(&project, "rate\n1\n");
        project.execute("create view main.report as select rate, made_by from main.rates");
        project.execute("create index by_hand on main.rates (rate)");
        load(&project, "rate\n2\n");
        assert!(has_index(&project));
        load(&project, "rate\n2.5\n");
        assert_eq!(project.rows("select rate::text, made_by from main.report"), [["2.5", "us"]]);
    });
}

#[test]
fn a_projects_own_reset_that_keeps_too_coarse_a_table_fails() {
    on_both(|project| {
        let project = project.with_file(
            "macros/seeds.sql",
            "{% macro reset_csv_table(model, full_refresh, old, table) %}
               {% call statement() %}delete from {{ old }} where rate > 1{% endcall %}
             {% endmacro %}",
        );
        load(&project, "rate\n1\n2\n");
        load(&project, "rate\n3\n");
        project.write(FILE, "rate\n3.5\n");
        project.rabbet("seed").exits_with(1).prints("cannot hold the file's values");
        assert_eq!(project.rows("select rate from main.rates order by 1"), [["1"], ["3"]]);
    });
}

#[test]
fn a_seed_in_a_named_encoding_loads_is_compared_and_feeds_a_unit_test() {
    let test = "unit_tests: [{name: t, model: towns, given: [{input: ref('rates')}], expect: {rows: [{town: Łódź}]}}]";
    let project = Project::on_duckdb()
        .with_file(FILE, b"id;town\n1;\xa3\xf3d\x9f\n")
        .with_model("towns", "select town from {{ ref('rates') }}")
        .with_file("models/tests.yml", test);
    declare(&project, "{encoding: windows-1250}");
    project.rabbet("build --target-path before").exits_with(0).prints("PASS=3");
    assert_eq!(project.rows("select town from towns"), [["Łódź"]]);
    project.write(FILE, b"id;town\n2;\xa3\xf3d\x9f\n");
    project.rabbet("ls --select state:modified --state before").exits_with(0).prints("demo.rates");
}

#[test]
fn a_full_refresh_takes_the_projects_views_only_if_nothing_else_needs_them() {
    let project =
        Project::on_postgres().with_file(FILE, "rate\n1\n").with_model("latest", "select rate from {{ ref('rates') }}");
    project.rabbet("build").exits_with(0);
    project.rabbet("seed --full-refresh").exits_with(0).prints("until its model runs");
    assert_eq!(project.relation_type("latest"), None);
    project.rabbet("run").exits_with(0);
    project.rabbet("build --full-refresh").exits_with(0);

    project.execute("create view main.report as select rate from main.latest");
    project.write(FILE, "rate\n2\n");
    project.rabbet("seed --full-refresh").exits_with(0);
    assert_eq!(project.rows("select rate from main.report"), [["2"]]);
}
