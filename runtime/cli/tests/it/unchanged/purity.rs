//! What must run every time, and what ordinary SQL may do and still be left out.

use super::*;
use crate::support::on_both;

/// Each query becomes a table, a view and a table on that view. The second run must leave out all or none, but
/// for a view that is only volatile, whose definition alone counts.
#[track_caller]
fn assert_purity(project: Project, pure: &[&str], impure: &[&str]) {
    let (mut project, mut expected) = (with_sources(project, &[]), Vec::new());
    for (place, sql) in pure.iter().chain(impure).enumerate() {
        let [table, view, over] = ["table", "view", "over"].map(|kind| format!("m{place:02}_{kind}"));
        let as_view = format!("{{{{ config(materialized='view') }}}} {sql}");
        project = with_models(project, &[(&table, sql), (&view, &as_view), (&over, &format!("select * from #{view}"))]);
        expected.extend([over, table, view].into_iter().filter(|_| place < pure.len()));
        expected.extend(VOLATILE.contains(sql).then(|| format!("m{place:02}_view")));
    }
    project.rabbet(SKIPPING).exits_with(0);
    let plan = project.rabbet("plan").exits_with(0).stdout;
    assert_eq!(skipped(&project), expected, "\n{plan}");
}

const PURE: [&str; 3] = [
    "select 'now() and random()' as words, coalesce(nullif(id, 0), 1) as id, concat('a', amount) as joined, \
     trim(upper(' a ')) || substring('abc' from 2) as word, split_part('a-b', '-', 1) as part, \
     case when id in (1, 2) and 'a' not like 'b%' then greatest(id, 2) end as chosen, \
     round(cast(amount as decimal(10, 2)) / 3, 1) as third, md5('a') as hashed from @raw -- current_date",
    "select date_trunc('month', timestamp '2024-02-03') + interval '1 day' as next, \
     extract(year from date '2024-02-03') as y, age(timestamp '2024-02-03', timestamp '2020-01-01') as gap, \
     count(*) filter (where id is not null) as n, row_number() over (order by max(id)) as place from @raw",
    "with recursive n (i) as (select 1 union all select i + 1 from n where i < 3) \
     select i, s.j from n left join generate_series(1, 2) as s (j) on j = i where exists (select 1 from @raw )",
];

const VOLATILE: [&str; 4] = [
    "select id from @raw where random() < 2",
    "select cast(localtimestamp as text) as seen",
    "select (select cast(now() as text)) as seen",
    "select cast(current_localtimestamp() as text) as seen",
];

const IMPURE: [&str; 7] = [
    VOLATILE[0],
    VOLATILE[1],
    VOLATILE[2],
    "select cast(age(timestamp '2020-01-01') as text) as gap",
    "select * from @raw tablesample bernoulli (100) ",
    "with raw as (select * from main.raw) select * from raw",
    "select count(*) as n from information_schema.tables",
];

#[test]
fn duckdb_says_what_is_pure() {
    let project = Project::on_duckdb();
    project.execute("create macro twice(x, k := 2) as x * k; create type mood as enum ('ok'); create sequence turns");
    let file = project.path("rows.csv");
    project.write("rows.csv", "n\n1\n");
    let [by_name, by_call] =
        [format!("select * from '{}'", file.display()), format!("select * from read_csv('{}')", file.display())];
    let pure =
        ["select * exclude (id), if(id = 1, [1, 2], []) as l, {'a': 1} as s from @raw qualify rank() over () = 1"];
    let impure = [
        &by_name,
        &by_call,
        "select twice(1) as n",
        "select 'ok'::mood as m",
        "select nextval('turns') as n",
        "select * from @raw using sample 1",
        "select cast(ago(interval 1 day) as text) as seen",
        VOLATILE[3],
        "select cast(current_localtime() as text) as seen",
        "select (id / 10).setseed() is null as n from @raw",
        "select * from query_table('main.raw')",
    ];
    let shared = IMPURE.map(|sql| sql.replace("(100)", "(100 percent)"));
    let impure: Vec<_> = shared.iter().map(String::as_str).chain(impure).collect();
    assert_purity(project, &[&PURE[..], &pure].concat(), &impure);
}

#[test]
fn postgres_says_what_is_pure() {
    let project = Project::on_postgres();
    project.execute(
        "create table main.hidden as select 1 as n;
        create function public.twice(n int) returns int immutable language sql as 'select n * 2';
        create function public.unmarked() returns int language sql as 'select 1';
        create function public.liar() returns int immutable language sql as 'select n from main.hidden';
        create function public.opaque() returns int immutable language plpgsql as 'begin return 1; end';
        create function public.lower(int) returns float language sql as 'select random()';
        create function public.dice(anyelement) returns float language sql as 'select random()'",
    );
    let pure = ["select twice(id) as n, to_char(date '2024-01-01', 'YYYY') as y, id = any(array[1, 2]) as listed, \
         jsonb_build_object('a', id) ->> 'a' as a, 'a'::varchar(3) as v from @raw"];
    let impure = [
        "select unmarked() as n",
        "select liar() as n",
        "select opaque() as n",
        "select lower(1) as n",
        "select r.dice from @raw r",
        "select current_setting('work_mem') as n",
        "select xmin::text as n from @raw",
    ];
    assert_purity(project, &[&PURE[..], &pure].concat(), &[&IMPURE[..], &impure].concat());
}

#[test]
fn postgres_reads_the_clock_in_strings_and_functions_can_be_replaced() {
    let project = with_models(
        with_sources(Project::on_postgres(), &[]).with_file("seeds/days.csv", "day\ntoday\n"),
        &[
            ("as_date", "select 'today'::date as day"),
            ("as_view", "{{ config(materialized='view') }} select 'today'::date as day"),
            ("over_view", "select * from #as_view"),
            ("implied", "select id from @raw where date '2020-01-01' < 'Yesterday'"),
            ("scaled", "select outer_scale(amount) as n from @raw"),
        ],
    );
    let scale = |by| {
        format!(
            "create or replace function public.scale(n int) returns int immutable language sql as 'select n * {by}'"
        )
    };
    project.execute(&scale(2));
    project
        .execute("create function public.outer_scale(n int) returns int immutable language sql as 'select scale(n)'");
    project.rabbet(SKIPPING).exits_with(0);
    assert_eq!(skipped(&project), ["scaled"]);
    project.execute(&scale(3));
    assert_eq!(skipped(&project), NONE);
    assert_eq!(project.rows("select n from main.scaled"), [["30"]]);

    project.execute("create operator public.### (function = scale, rightarg = int)");
    assert_eq!(skipped(&project), NONE);
}

#[test]
fn hooks_headers_and_custom_materializations_always_run() {
    on_both(|project| {
        let own = "{% materialization own, default %}{% call noop_statement('main', 'OK') %}{% endcall %}\
            {{ return({'relations': []}) }}{% endmaterialization %}";
        let looks = "{% set n = run_query('select max(id) from main.raw')[0][0] if execute %} select {{ n }} as n";
        let project = with_models(
            with_sources(project, &[]).with_file("macros/own.sql", own),
            &[
                ("before", "{{ config(pre_hook='select 1') }} select 1 as n"),
                ("headed", "{{ config(sql_header='select 1;') }} select 1 as n"),
                ("custom", "{{ config(materialized='own') }} select 1 as n"),
                ("dice", "{{ config(materialized='ephemeral') }} select random() as r"),
                ("over_dice", "select r < 2 as n from #dice"),
                ("stamped", "select '{{ invocation_id }}' as run"),
                ("looks", looks),
            ],
        );
        project.rabbet(SKIPPING).exits_with(0);
        assert_eq!(skipped(&project), ["looks"]);
        project.execute("update main.raw set id = 7");
        assert_eq!(skipped(&project), NONE);
    });
}
