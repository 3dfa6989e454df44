//! Postgres reads the clock when it casts a word such as `today` to a time, wherever the word comes from.

use super::*;

/// Each casts text from `ended`, by another road.
const CASTS: [(&str, &str); 11] = [
    ("array", "select cast('{' || ended || '}' as date[]) as days from @jobs"),
    ("called", "select date(ended) from @jobs"),
    ("domain", "select cast(ended as main.day) as day from @jobs"),
    ("filtered", "select note from @jobs where ended::timestamptz > timestamptz '2000-01-01'"),
    ("grouped", "select ended from (select j.ended::date, count(*) from @jobs j group by j.ended::date) counted"),
    ("joined", "select cast(left(ended, 2) || substr(ended, 3) as timestamp) as at from @jobs"),
    ("json", "select (jsonb_build_object('at', ended) ->> 'at')::timestamp as at from @jobs"),
    ("over_table", "select ended::date from #copied"),
    ("over_view", "select * from #staged"),
    ("range", "select daterange('[' || ended || ',)') as days from @jobs"),
    ("spread", "select unnest(array[ended])::date as day from @jobs"),
];

fn with_jobs() -> Project {
    let project = with_sources(Project::on_postgres(), &["jobs"]);
    project.execute(
        "create domain main.day as date;
        create table main.jobs as select '2020-01-01' as ended, 'today' as note, timestamp '2020-01-01' as begun",
    );
    project
}

#[test]
fn a_cast_runs_just_while_its_text_means_the_clock() {
    let others = [
        ("copied", "select * from @jobs"),
        ("staged", "{{ config(materialized='view') }} select ended::date as day from @jobs"),
        ("typed", "select begun::date, ended, generate_series(begun, begun, '1 day')::date as day from @jobs"),
    ];
    let project = with_models(with_jobs(), &[&CASTS[..], &others].concat());
    for (text, is_clock) in [("2021-02-03", false), (" Tomorrow ", true), ("2022-02-03", false)] {
        project.execute(&format!("update main.jobs set ended = '{text}'"));
        assert!(skipped(&project).iter().all(|name| name == "staged"));
        let expected: Vec<_> = CASTS.iter().map(|(name, _)| *name).filter(|_| is_clock).collect();
        (0..2).for_each(|_| assert_eq!(ran(&project), expected, "{text}"));
    }
}

#[test]
fn the_answer_is_kept_and_a_cast_of_no_text_reads_no_rows() {
    let project = with_models(with_jobs(), &[CASTS[1], ("typed", "select begun::date from @jobs")]);
    let checks =
        |ending: &str| project.rabbet("run --skip-unchanged --debug").exits_with(0).stdout.matches(ending).count();
    assert_eq!([0; 3].map(|_| checks("select count(rabbet_check")), [0, 1, 0]);
}

#[test]
fn a_cast_that_cannot_be_checked_always_runs() {
    let project = with_models(
        with_jobs(),
        &[
            ("field", "select (ended).date from @jobs"),
            ("record", "select r.ended from @jobs j, jsonb_to_record(to_jsonb(j)) as r (ended date)"),
            ("wrapped", "select parsed(ended) from @jobs"),
            ("spine", "select d.date from @jobs , generate_series(begun, begun, '1 day') as d (date)"),
        ],
    );
    project.execute("create function public.parsed(t text) returns date immutable language sql as 'select t::date'");
    assert_eq!(skipped(&project), NONE);
    assert_eq!(skipped(&project), ["spine"]);
}

#[test]
fn a_seed_that_holds_the_clock_is_loaded_whatever_its_delimiter() {
    let project = Project::on_postgres()
        .with_settings("seeds: {+column_types: {seen: timestamp}}")
        .with_file("seeds/visits.csv", "who;seen;place\nann;now;york\n");
    (0..2).for_each(|_| assert_eq!(ran(&project), ["visits"]));
}
