//! Two copies of a project get the same random changes. One skips, one never does, and their tables and their
//! tests' verdicts must stay equal.
//!
//! `RABBET_SEEDS=N` plays N seeds on each warehouse.

use std::collections::BTreeSet;

use super::*;
use crate::dice::Dice;

const ROUNDS: usize = 14;
const MODELS: [(&str, &str); 15] = [
    ("staged", "select * from @raw where amount >= N"),
    ("inline", "select id, amount + N as amount from @other"),
    ("joined", "select id, s.amount * rate + i.amount + N as amount from #staged s join #inline i using (id), #rates"),
    ("totals", "select 1 as id, cast(sum(amount) as integer) + N as amount from #joined"),
    ("upserted", "select id, max(amount) + N as amount from #staged group by id"),
    ("replaced", "select id, amount + N as amount from @other"),
    (
        "newer",
        "select id, amount + N as amount from @raw \
         {% if is_incremental() %} where id > (select max(id) from {{ this }} ) {% endif %}",
    ),
    ("wide", "select *, N as n from #staged"),
    ("report", "select count(*) + N as n from #upserted , #newer , #replaced"),
    ("stamped", "select id, amount + N as amount, now() as built_at from #staged"),
    (
        "ids",
        "with everything as (select * from #stamped ) select id + N as id, current_date > date '2000-01-01' as is_late from everything",
    ),
    (
        "recent",
        "select id, max(amount) + N as amount from @raw where id is not null \
         {% if is_incremental() %} and id >= (select max(id) - 1 from {{ this }} ) {% endif %} group by id",
    ),
    ("latest", "select id, max(amount) + N as amount from #wide where id is not null group by id"),
    (
        "timed",
        "select id, max(amount) + N as amount, timestamp '2024-01-01' + id * interval '1 day' as seen_at from @raw \
         where id is not null group by id",
    ),
    ("batched", "select id, amount + N as amount, seen_at from #timed"),
];
const CONFIGS: [&[&str]; 15] = [
    &["materialized='view'", "materialized='table'", "materialized='ephemeral'"],
    &["materialized='ephemeral'", "materialized='view'"],
    &["materialized='view'", "materialized='table'"],
    &["materialized='table'", "materialized='incremental', unique_key='id'", "materialized='incremental'"],
    &[
        "materialized='incremental', unique_key='id', incremental_strategy='merge'",
        "materialized='incremental', unique_key='id', incremental_strategy='auto'",
    ],
    &["materialized='incremental', unique_key='id'", "materialized='incremental', unique_key='amount'"],
    &["materialized='incremental'", "materialized='incremental', skip_merge_on_empty_source=true"],
    &["materialized='table'", "materialized='view'"],
    &["materialized='table'", "materialized='table', alias='summary'"],
    &["audit_columns=['built_at']", "materialized='table'", "materialized='view'"],
    &["materialized='table'", "post_hook='analyze {{ this }}'", "post_hook='delete from {{ this }} where id = 1'"],
    &[
        "materialized='incremental', unique_key='id'",
        "materialized='incremental', unique_key='id', pre_hook='analyze main.raw'",
    ],
    &[
        "materialized='table'",
        "materialized='view'",
        "post_hook='update main.other set amount = 1 - amount where id = 3'",
    ],
    &["event_time='seen_at'", "event_time='seen_at', materialized='view'"],
    &["materialized='incremental', incremental_strategy='microbatch', event_time='seen_at', begin='2024-01-01', \
       batch_size='day', unique_key='id' if target.type == 'postgres' else none"],
];
/// It fails, and holds `report` back, unless both have the same number.
const UNIT_TEST: &str = "unit_tests: [{name: counts, model: report, expect: {rows: [{n: N}]}, given: [\
    {input: ref('upserted'), rows: []}, {input: ref('newer'), rows: []}, {input: ref('replaced'), rows: []}]}]";
/// They warn, so that what follows them still runs.
const TESTS: [&str; 3] = [
    "select id from #ids group by id having count(*) > 1 + N",
    "select * from #recent where amount > N",
    "select id from @other where id is null or amount = N",
];
const SNAPSHOT: &str = "snapshots: [{name: history, relation: ref('latest'), \
    config: {unique_key: id, strategy: check, check_cols: [amount], hard_deletes: invalidate}}]";

/// Values come from small ranges, so that things often return to what they were.
#[derive(Debug)]
enum Change {
    Sql(String),
    /// On Postgres it begins before this round's run, and commits after it.
    LateInsert(String),
    Model {
        place: usize,
        config: usize,
        number: &'static str,
    },
    Comment(&'static str),
    Test {
        place: usize,
        number: &'static str,
    },
    UnitTest(&'static str),
    Seed(usize),
    Drop(&'static str),
    Tamper(&'static str),
}

impl Change {
    fn draw(dice: &mut Dice) -> Self {
        let (source, id, amount) = (dice.pick(&["raw", "other"]), dice.pick(&["1", "2", "3", "null"]), dice.below(3));
        let insert = format!("insert into main.{source} (id, amount) values ({id}, {amount})");
        let place = dice.below(MODELS.len());
        let config = dice.below(CONFIGS[place].len());
        match dice.below(19) {
            0 | 1 => Self::Sql(insert),
            2 | 3 => Self::Sql(format!("update main.{source} set amount = {amount} where id = {id}")),
            4 => Self::Sql(format!("delete from main.{source} where id = {id}")),
            5 => Self::Sql(format!("truncate main.{source}; {insert}")),
            6 => Self::Sql(format!("alter table main.raw add column if not exists extra{amount} integer")),
            7 => Self::LateInsert(insert),
            8 | 9 => Self::Model { place, config, number: dice.pick(&["0", "1"]) },
            10 => Self::Model { place, config, number: "no_such_column" },
            11 => Self::Seed(amount),
            12 => Self::Drop(dice.pick(&[MODELS[place].0, MODELS[place].0, "rates", "_rabbet_builds"])),
            13 => Self::Comment(MODELS[place].0),
            14 => Self::Test { place: dice.below(TESTS.len()), number: dice.pick(&["0", "1"]) },
            15 => Self::Sql(format!("update main.{source} set id = {id} where amount = {amount}")),
            16 => Self::Sql(format!(
                "alter table main.raw add column if not exists extra0 integer; update main.raw set extra0 = {id}"
            )),
            17 => Self::UnitTest(dice.pick(&["0", "1"])),
            _ => Self::Tamper(MODELS[place].0),
        }
    }
}

struct Copy {
    late: Vec<Writer>,
    project: Project,
}

impl Copy {
    fn new(project: Project) -> Self {
        let mut copy = Self { project: with_sources(project, &["other"]), late: Vec::new() };
        copy.project.execute("create table main.other as select 1 as id, 1 as amount");
        (0..MODELS.len()).for_each(|place| copy.apply(&Change::Model { place, config: 0, number: "0" }));
        (0..TESTS.len()).for_each(|place| copy.apply(&Change::Test { place, number: "0" }));
        copy.project.write("snapshots/history.yml", SNAPSHOT);
        copy.apply(&Change::UnitTest("0"));
        copy.apply(&Change::Seed(1));
        copy
    }

    fn apply(&mut self, change: &Change) {
        let project = &self.project;
        match change {
            Change::LateInsert(sql) if project.warehouse() == "postgres" => {
                self.late.push(Writer::of(project));
                self.late.last_mut().unwrap().execute(&format!("begin; {sql}"));
            }
            Change::Sql(sql) | Change::LateInsert(sql) => project.execute(sql),
            Change::Model { place, config, number } => {
                let ((name, sql), config) = (MODELS[*place], CONFIGS[*place][*config]);
                let sql = expanded(&sql.replace('N', number));
                project.write(&format!("models/{name}.sql"), format!("{{{{ config({config}) }}}} {sql}"));
            }
            Change::Comment(name) => {
                let path = format!("models/{name}.sql");
                project.write(&path, format!("{}\n/* A note. */", project.read(&path)));
            }
            Change::Test { place, number } => {
                let sql = expanded(&TESTS[*place].replace('N', number));
                project.write(&format!("tests/check_{place}.sql"), format!("{{{{ config(severity='warn') }}}} {sql}"));
            }
            Change::UnitTest(number) => project.write("models/counts.yml", UNIT_TEST.replace('N', number)),
            Change::Seed(rate) => project.write("seeds/rates.csv", format!("rate\n{}\n", rate + 2)),
            Change::Drop(name) => {
                if let Some(kind) = project.relation_type(name) {
                    project.execute(&format!("drop {} main.{name} cascade", kind.trim_start_matches("BASE ")));
                }
            }
            Change::Tamper(name) if project.relation_type(name).as_deref() == Some("BASE TABLE") => {
                project.execute(&format!("delete from main.{name}"));
            }
            Change::Tamper(_) => {}
        }
    }

    /// Each node's status, and each table's rows.
    fn run(&mut self, arguments: &str) -> (Vec<String>, Vec<Vec<String>>) {
        let project = &self.project;
        let run = project.rabbet(arguments);
        assert!(matches!(run.status, Some(0 | 1)), "{}{}", run.stdout, run.stderr);
        self.late.drain(..).for_each(|mut writer| writer.execute("commit"));
        let tables = project.rows(
            "select table_name::text from information_schema.tables \
             where table_schema = 'main' and table_type = 'BASE TABLE' and table_name not like '_rabbet_%'",
        );
        let select = |name: &String| {
            let columns = match name.as_str() {
                "stamped" => "id, amount",
                "history" => "id, amount, dbt_valid_to is null as is_current",
                _ => "*",
            };
            format!(
                "select '{name}', cast(t as text) from (select {columns} from main.{name}) t union all select '{name}', ''"
            )
        };
        let selects: Vec<_> = tables.iter().flatten().map(select).collect();
        (project.statuses(), project.rows(&format!("{} order by 1, 2", selects.join(" union all "))))
    }
}

fn play(project: fn() -> Project, first_seed: u64) {
    let seeds = std::env::var("RABBET_SEEDS").map_or(1, |count| count.parse().unwrap());
    let mut left_out = Vec::new();
    for seed in (first_seed..).take(seeds) {
        let (mut dice, mut history) = (Dice(seed), Vec::new());
        let (mut skipping, mut full) = (Copy::new(project()), Copy::new(project()));
        let mut repairs = Vec::new();
        for round in 0..ROUNDS {
            let mut changes = std::mem::take(&mut repairs);
            changes.extend((0..dice.below(4).min(round)).map(|_| Change::draw(&mut dice)));
            // An open transaction would block a truncation.
            changes.sort_by_key(|change| matches!(change, Change::LateInsert(_)));
            for change in &changes {
                [&mut skipping, &mut full].into_iter().for_each(|copy| copy.apply(change));
                if let Change::Model { place, config, number: "no_such_column" } = *change {
                    repairs.push(Change::Model { place, config, number: "0" });
                }
            }
            let extra = match dice.below(10) {
                0 => format!("--exclude {}", MODELS[dice.below(MODELS.len())].0),
                1 => "--full-refresh".into(),
                2 => "--no-skip-unchanged".into(),
                _ => String::new(),
            };
            let last_day = if round < ROUNDS / 2 { 4 } else { 5 };
            let extra = format!("{extra} --event-time-start 2024-01-02 --event-time-end 2024-01-0{last_day}");
            history.push(format!("{changes:?} {extra}"));
            let (found, expected) = (skipping.run(&format!("{SKIPPING} {extra}")), full.run(&format!("build {extra}")));
            assert_eq!(found, expected, "\nseed {seed}, after:\n{}", history.join("\n"));
            let results = skipping.project.artifact("run_results.json");
            let results = results["results"].as_array().unwrap().iter();
            let skips = results.filter(|result| result["adapter_response"]["skip_reason"] == "unchanged");
            left_out.extend(skips.map(|result| result["unique_id"].as_str().unwrap().to_owned()));
        }
    }
    assert!(left_out.len() >= seeds * ROUNDS, "only {} nodes were left out, so the test shows little", left_out.len());
    let left_out = BTreeSet::from_iter(left_out);
    for kind in ["seed.", "snapshot.", "test.", "unit_test.", "model.demo.batched", "model.demo.recent"] {
        assert!(left_out.iter().any(|id| id.starts_with(kind)), "no {kind} was left out, so the test shows little");
    }
}

#[test]
fn skipping_leaves_the_tables_of_a_full_run_on_duckdb() {
    play(Project::on_duckdb, 1);
}

#[test]
fn skipping_leaves_the_tables_of_a_full_run_on_postgres() {
    play(Project::on_postgres, 1001);
}
