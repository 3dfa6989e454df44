//! Two copies of a project get the same random changes, and one skips. Some writes land in the middle of its runs.
//!
//! `RABBET_SEEDS=N` plays N seeds.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use super::*;
use crate::dice::Dice;
use crate::warehouses::oracle::journal;

#[derive(Debug)]
enum Change {
    Source(String),
    Model { place: usize, config: usize, number: usize },
    Comment(&'static str),
    Seed(usize),
    Remove { name: &'static str, rows_only: bool },
}

impl Change {
    fn draw(dice: &mut Dice) -> Self {
        let (id, amount, place) = (dice.below(5), dice.below(3), dice.below(MODELS.len()));
        let (name, configs, _) = MODELS[place];
        let insert = format!("insert into #raw (id, amount) values ({id}, {amount})");
        match dice.below(10) {
            0 | 1 => Self::Source(insert),
            2 => Self::Source(format!("delete from #raw where id = {id}")),
            3 | 4 => Self::Source(format!("delete from #raw where id = {id}; {insert}")),
            5 | 6 => Self::Model { place, config: dice.below(configs.len()), number: dice.below(2) },
            7 => Self::Comment(name),
            8 => Self::Seed(amount),
            _ => Self::Remove { name, rows_only: dice.below(2) == 0 },
        }
    }

    fn apply(&self, sources: &Sources, copies: [&Project; 2]) {
        for project in copies {
            match self {
                Self::Source(sql) => return sources.send(sql),
                Self::Model { place, config, number } => {
                    // BigQuery's adapter lets no view take a table's place.
                    let (name, configs, _) = MODELS[*place];
                    if configs[*config].contains("view")
                        && !project.read(&format!("models/{name}.sql")).contains("'view'")
                    {
                        remove(project, name, false);
                    }
                    write_model(project, *place, *config, *number);
                }
                Self::Comment(name) => {
                    let path = format!("models/{name}.sql");
                    project.write(&path, format!("/* A note. */\n{}", project.read(&path)));
                }
                Self::Seed(rate) => project.write("seeds/rates.csv", format!("rate\n{}\n", rate + 2)),
                Self::Remove { name, rows_only } => remove(project, name, *rows_only),
            }
        }
    }
}

/// Builds, and sends each write while the run is held just after its log has shown each of the write's texts.
fn race(project: &Project, sources: &Sources, writes: &[(&[&str], String)]) {
    let signal = |run: &Child, name: &str| Command::new("kill").args([name, &run.id().to_string()]).status().unwrap();
    let mut run = project.command(&format!("{SKIPPING} --debug --threads 1")).stdout(Stdio::piped()).spawn().unwrap();
    let (mut lines, mut log) = (BufReader::new(run.stdout.take().unwrap()).lines().map(Result::unwrap), String::new());
    for (after, sql) in writes {
        for text in *after {
            let is_found = lines.by_ref().inspect(|line| log.extend([line, "\n"])).any(|line| line.contains(text));
            assert!(is_found, "no `{text}` in:\n{log}");
        }
        signal(&run, "-STOP");
        std::thread::scope(|scope| {
            let writer = scope.spawn(|| sources.send(sql));
            // The run may hold a lock that the writer needs.
            (0..300).take_while(|_| !writer.is_finished()).for_each(|_| std::thread::sleep(Duration::from_millis(10)));
            signal(&run, "-CONT");
        });
    }
    lines.for_each(|line| log.extend([&line, "\n"]));
    assert!(run.wait().unwrap().success(), "{log}");
}

/// `payer` is who the stand-in's journal says has run the skipping copy. Gives what a quiet run was billed for.
pub fn skipping_equals_a_full_run(output: Output, rounds: usize, payer: &str) -> Vec<String> {
    let seeds = std::env::var("RABBET_SEEDS").map_or(1, |count| count.parse().unwrap());
    (0..seeds).flat_map(|seed| play(output, seed, rounds, payer)).collect()
}

fn play(output: Output, seed: u64, rounds: usize, payer: &str) -> Vec<String> {
    let named = |name: &str| output(&if seed == 0 { name.into() } else { format!("{name}_{seed}") });
    let (mut dice, mut history, mut left_out) = (Dice(seed + 7), Vec::new(), 0);
    let (home, sources) = (named("sources"), Sources::load(&named("sources")));
    let [skipping, full] = ["skipping", "full"].map(|name| project(&named(name), &home));
    for round in 0..rounds {
        let changes: Vec<_> = (0..round.min(1) * (1 + dice.below(2))).map(|_| Change::draw(&mut dice)).collect();
        changes.iter().for_each(|change| change.apply(&sources, [&skipping, &full]));
        let insert = |table: &str| format!("insert into #{table} (id, amount) values ({}, 1)", round + 10);
        let writes: Vec<(&[&str], _)> = match round % 3 {
            // A row comes once the table's token has been read, and goes once the build has read it.
            1 => vec![
                (&["Running model.demo.busy_total"], insert("busy")),
                (&["sum(more)", "SQL status"], format!("delete from #busy where id = {}", round + 10)),
            ],
            2 if dice.below(2) == 0 => vec![(&["Running model.demo.caught_up"], insert("growing"))],
            2 => vec![(&["Running model.demo.caught_up", "as more from", "SQL status"], insert("growing"))],
            _ => Vec::new(),
        };
        history.push(format!("{changes:?} {writes:?}"));
        if let Some((_, sql)) = writes.first() {
            // So that the model which reads it has to run.
            sources.send(&sql.replace(&format!("({},", round + 10), &format!("({},", round + 100)));
            race(&skipping, &sources, &writes);
            full.rabbet("build").exits_with(0);
        }
        let [found, expected] = std::thread::scope(|scope| {
            [(&skipping, SKIPPING), (&full, "build")]
                .map(|(project, command)| {
                    scope.spawn(move || {
                        project.rabbet(command).exits_with(0);
                        (project.statuses(), dump(project))
                    })
                })
                .map(|copy| copy.join().unwrap())
        });
        assert_eq!(found, expected, "\nseed {seed}, after:\n{}", history.join("\n"));
        left_out += with_reason(&skipping, "unchanged").len();
    }
    assert!(left_out >= 3 * rounds, "only {left_out} nodes were left out, so the test shows little");

    settle(&skipping);
    let earlier = journal(payer).len();
    skipping.rabbet(SKIPPING).exits_with(0).prints("Skipping ");
    let billed = journal(payer).split_off(earlier).into_iter().filter(|it| it.is_billed).map(|it| it.text).collect();
    let verified = skipping.rabbet("build --verify-skips").exits_with(0).omits("is not verified").stdout;
    // Where no columns are compared, a model runs after one whose audit column got new values.
    assert!(["Verified 15 skips", "Verified 16 skips"].iter().any(|line| verified.contains(line)), "{verified}");
    billed
}
