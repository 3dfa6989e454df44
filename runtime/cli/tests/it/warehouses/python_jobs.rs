//! Builds `tests/oracle/python` with dbt's own adapter and with rabbet, and compares their jobs and their rows.

use serde_json::Value;

use super::elsewhere::project_on;
use super::oracle::{assert_alike, dbt, journal, lay, seen};
use crate::support::Run;

/// `output` gives a profile in which all that is the tool's own has the name that it is given.
/// `is_listed` knows the facts that the adapter's page lists as differences.
pub fn assert_runs_python_as_dbt(warehouse: &str, output: impl Fn(&str) -> Value, is_listed: fn(&str) -> bool) {
    // One after the other, since a stand-in cannot tell whose job it runs.
    let [by_dbt, by_rabbet] = ["dbt", "rabbet"].map(|tool| {
        let who = format!("python_{tool}");
        let project = project_on(&output(&who));
        lay(&project, "common/macros", "macros");
        lay(&project, "common/seeds", "seeds");
        lay(&project, "python/common", ".");
        lay(&project, &format!("python/{warehouse}"), ".");
        [1, 2].map(|_| {
            let earlier = journal("python").len();
            let run = if tool == "dbt" {
                Run::of(&mut dbt(warehouse, &project, &["build"]))
            } else {
                project.rabbet("build")
            };
            let mut facts = seen(&run.exits_with(1));
            for result in project.artifact("run_results.json")["results"].as_array().unwrap() {
                let (node, message) =
                    (result["unique_id"].as_str().unwrap(), result["message"].as_str().unwrap_or_default());
                assert_eq!(result["status"] == "error", node.contains("broken"), "{tool}, {node}: {message}");
                let shows_cause = message.contains("division by zero") && !message.contains('\x1b');
                assert!(tool == "dbt" || shows_cause == node.contains("broken"), "{node}: {message}");
                facts.push(format!("{node}: {}", result["status"]));
            }
            facts.extend(journal("python").split_off(earlier).into_iter().map(|entry| entry.text));
            facts.extend(seen(&project.rabbet("run-operation print_relations").exits_with(0)));
            facts.iter_mut().for_each(|fact| *fact = fact.replace(&who, "tool").replace(&who.to_uppercase(), "TOOL"));
            facts.retain(|fact| !is_listed(fact));
            facts.sort();
            facts
        })
    });
    for ((dbt, rabbet), batch) in by_dbt.iter().zip(&by_rabbet).zip(1..) {
        assert_alike(dbt, rabbet, batch);
        println!("{warehouse}, Python, batch {batch}: {} facts alike.", dbt.len());
    }
}
