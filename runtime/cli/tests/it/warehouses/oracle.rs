//! Builds `tests/oracle` with dbt's own adapter and with rabbet, on one stand-in, and compares the two.

use std::path::Path;
use std::process::Command;

use serde::Deserialize;
use serde_json::Value;

use super::elsewhere::project_on;
use crate::support::{Project, Run};

/// A line of the stand-in's journal.
#[derive(Deserialize)]
pub struct Entry {
    who: String,
    pub kind: String,
    pub is_billed: bool,
    pub text: String,
}

/// All that a user has sent, or all that a project has run. Empty if the stand-in keeps no journal.
pub fn journal(who: &str) -> Vec<Entry> {
    let lines = std::env::var("JOURNAL").ok().and_then(|file| std::fs::read_to_string(file).ok()).unwrap_or_default();
    // Another test's line may be half written.
    lines.lines().filter_map(|line| serde_json::from_str(line).ok()).filter(|entry: &Entry| entry.who == who).collect()
}

struct Build {
    /// Statuses, places, rows and what the project printed, with the tool's name left out.
    facts: Vec<String>,
    billed: Vec<String>,
    sign_ins: usize,
}

/// `output` gives a profile in which all that is the tool's own has the name that it is given.
/// `is_listed` knows the facts and the billed statements that the adapter's page lists as differences.
pub fn assert_builds_as_dbt(warehouse: &str, output: impl Fn(&str) -> Value + Sync, is_listed: fn(&str) -> bool) {
    let build = |tool| {
        let mut both = builds(warehouse, tool, &output(&format!("by_{tool}")));
        both.iter_mut().for_each(|build| build.facts.retain(|fact| !is_listed(fact)));
        both
    };
    let (by_dbt, by_rabbet) = std::thread::scope(|scope| {
        let (by_dbt, by_rabbet) = (scope.spawn(|| build("dbt")), build("rabbet"));
        (by_dbt.join().unwrap(), by_rabbet)
    });
    for ((dbt, rabbet), batch) in by_dbt.iter().zip(&by_rabbet).zip(1..) {
        assert_alike(&dbt.facts, &rabbet.facts, batch);
        let [ours, theirs] = [rabbet, dbt].map(|it| format!("{} billed, {} sign-ins", it.billed.len(), it.sign_ins));
        println!("{warehouse}, batch {batch}: {} facts alike. dbt: {theirs}. rabbet: {ours}.", dbt.facts.len());
        let unlisted = rabbet.billed.iter().filter(|sql| !is_listed(sql)).count();
        assert!(unlisted <= dbt.billed.len() && rabbet.sign_ins <= dbt.sign_ins, "{}", rabbet.billed.join("\n\n"));
    }
}

#[track_caller]
pub fn assert_alike(by_dbt: &[String], by_rabbet: &[String], batch: usize) {
    let only = |one: &[String], other: &[String]| {
        let count = |facts: &[String], fact: &String| facts.iter().filter(|it| *it == fact).count();
        one.iter().filter(|fact| count(one, fact) > count(other, fact)).cloned().collect::<Vec<_>>().join("\n")
    };
    assert!(
        by_dbt == by_rabbet,
        "batch {batch}, dbt:\n{}\n\nrabbet:\n{}",
        only(by_dbt, by_rabbet),
        only(by_rabbet, by_dbt)
    );
}

/// Lays a folder of `tests/oracle` over the project's own.
pub fn lay(project: &Project, folder: &str, over: &str) {
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/oracle").join(folder).join(".");
    Run::of(Command::new("cp").arg("-R").arg(source).arg(project.path(over))).exits_with(0);
}

fn builds(warehouse: &str, tool: &str, output: &Value) -> [Build; 2] {
    let (project, who) = (project_on(output), format!("by_{tool}"));
    lay(&project, "common", ".");
    lay(&project, warehouse, ".");
    if tool == "rabbet" {
        project.rabbet("adapter test --select basics/validate").exits_with(0).prints("1 passed");
    }
    [1, 2].map(|batch| {
        let (earlier, variables) = (journal(&who).len(), format!("{{batch: {batch}}}"));
        let run = match tool {
            "dbt" => Run::of(&mut dbt(warehouse, &project, &["build", "--vars", &variables])),
            _ => project.rabbet(&format!("build --vars '{variables}'")),
        };
        let mut facts = seen(&run.exits_with(1).prints("SEEN expression 1"));
        for result in project.artifact("run_results.json")["results"].as_array().unwrap() {
            let (node, status) = (result["unique_id"].as_str().unwrap(), &result["status"]);
            assert!(
                status != "error" || node == "model.demo.broken",
                "{tool}, {node}: {}",
                result["message"].as_str().unwrap()
            );
            // dbt leaves out the place of a node that it has skipped.
            facts.push(format!(
                "{node}: {status} {}",
                if status == "success" { &result["relation_name"] } else { &result["failures"] }
            ));
        }
        let sent = journal(&who).split_off(earlier);
        let listing = format!("run-operation print_relations --vars '{variables}' --target-path listing");
        facts.extend(seen(&project.rabbet(&listing).exits_with(0)));
        facts.iter_mut().for_each(|fact| *fact = fact.replace(&who, "tool").replace(&who.to_uppercase(), "TOOL"));
        facts.sort();
        let sign_ins = sent.iter().filter(|entry| entry.kind == "sign_in").count();
        Build { facts, billed: sent.into_iter().filter(|it| it.is_billed).map(|it| it.text).collect(), sign_ins }
    })
}

pub fn dbt(warehouse: &str, project: &Project, arguments: &[&str]) -> Command {
    let mut command = Command::new(std::env::var(format!("DBT_{}", warehouse.to_uppercase())).unwrap());
    command.args(arguments).args(["--no-use-colors", "--profiles-dir", "."]).current_dir(project.path("."));
    command.envs([("DO_NOT_TRACK", "1"), ("SNOWFLAKE_DISABLE_PLATFORM_DETECTION", "true"), ("NO_GCE_CHECK", "true")]);
    command.env("HOME", project.path("."));
    command
}

pub fn seen(run: &Run) -> Vec<String> {
    run.stdout.lines().filter_map(|line| line.strip_prefix("SEEN ")).map(str::to_owned).collect()
}
