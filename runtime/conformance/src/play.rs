//! Plays a case's steps, up to the first that fails.

use std::sync::atomic::{AtomicBool, Ordering};

use rabbet_report::{Diagnostic, Result};
use serde::Deserialize;
use serde_json::Value;

use rabbet_sql::TransactionControl::{Begin, Rollback};
use rabbet_sql::{Syntax, transaction_control};

use crate::case::{Ask, Case, Run, Step, Subject};
use crate::report::Failure;
use crate::rows::{self, Row};
use crate::scratch::{Scratch, Transcript};

const GOOD_STATUSES: [&str; 2] = ["success", "pass"];
const FAILING_STATUSES: [&str; 3] = ["error", "fail", "partial success"];

pub fn play(case: &Case, scratch: &Scratch, stop: &AtomicBool) -> Result<Option<Failure>> {
    case.files.iter().try_for_each(|(path, text)| scratch.write(path, text))?;
    let (mut last_run, mut label) = (Transcript::default(), "before any run".to_owned());
    for (place, group) in case.steps.chunk_by(|a, b| matches!((a, b), (Step::Ask(_), Step::Ask(_)))).enumerate() {
        let failure = match group {
            [Step::Write(files)] => {
                files.iter().try_for_each(|(path, text)| scratch.write(path, text)).map(|()| None)?
            }
            [Step::Run(run)] => {
                let mut vars = run.vars.clone();
                vars.extend(run.batch.map(|batch| ("batch".to_owned(), batch.into())));
                let vars = Value::Object(vars).to_string();
                let given = ["--vars", &vars].into_iter().filter(|_| vars != "{}");
                let arguments: Vec<_> = run.run.split_whitespace().chain(given).collect();
                label = format!("after `rabbet {}`", arguments.join(" "));
                last_run = scratch.run(arguments)?;
                judge_run(run, &last_run).err()
            }
            _ => {
                let asks = group.iter().filter_map(|step| if let Step::Ask(ask) = step { Some(ask) } else { None });
                put(&asks.collect::<Vec<_>>(), place == 0, scratch, &last_run)?
            }
        };
        if stop.load(Ordering::SeqCst) {
            return Err(Diagnostic::runtime("the suite was interrupted"));
        }
        if let Some(failure) = failure {
            return Ok(Some(Failure { when: label, ..*failure }));
        }
    }
    Ok(None)
}

fn judge_run(run: &Run, ran: &Transcript) -> Result<(), Box<Failure>> {
    let fail = |node: &str, problem| {
        Err(Box::new(Failure { problem, statements: ran.statements_of(node), ..Failure::default() }))
    };
    // A node that failed explains those that were skipped for it.
    let mut results: Vec<_> = ran.results.iter().collect();
    results.sort_by_key(|result| result.status == "skipped");
    for result in results {
        let (node, status) = (result.name(), result.status.as_str());
        let wanted = run.statuses.get(node).map(String::as_str);
        if wanted.map_or(!GOOD_STATUSES.contains(&status), |wanted| wanted != status) {
            let (wanted, message) = (wanted.unwrap_or("success"), result.message.as_deref().unwrap_or_default());
            return fail(node, format!("`{node}` ended in `{status}`, not `{wanted}`\n{message}"));
        }
    }
    let fails = run.statuses.values().any(|status| FAILING_STATUSES.contains(&status.as_str()));
    let exit = run.exit.unwrap_or(fails.into());
    if ran.exit != Some(exit) {
        let found = ran.exit.map_or("none".into(), |status| status.to_string());
        return fail("master", format!("the exit status was {found}, not {exit}\n{}", ran.errors));
    }
    let mut named = run.statuses.keys().chain(run.skips.keys()).chain(run.statements.keys());
    if let Some(node) = named.find(|node| ran.result(node).is_none()) {
        return fail(node, format!("`{node}` did not run"));
    }
    for (node, wanted) in &run.skips {
        let found = ran.result(node).and_then(|result| result.adapter_response.skip_reason.as_deref());
        if found != wanted.as_deref() {
            let word = |reason: Option<&str>| reason.map_or("no skip".into(), |reason| format!("the skip `{reason}`"));
            return fail(node, format!("`{node}` gave {}, not {}", word(found), word(wanted.as_deref())));
        }
    }
    for (node, wanted) in &run.statements {
        let is_work = |sql: &&String| !matches!(transaction_control(sql, &Syntax::default()), Some(Begin | Rollback));
        let found = ran.statements_of(node).iter().filter(is_work).count();
        if found != *wanted {
            return fail(node, format!("`{node}` sent {found} statements, not {wanted}"));
        }
    }
    let output = ran.output.clone() + &ran.printed.join("\n");
    match run.prints.iter().find(|text| !output.to_lowercase().contains(&text.to_lowercase())) {
        Some(text) => fail("", format!("the output lacks `{text}`:\n{output}")),
        None => Ok(()),
    }
}

/// What `support.sql` prints before and after each question.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Printed {
    Asked(String),
    Answer(Vec<Row>),
}

/// Puts neighbouring questions in one process.
fn put(asks: &[&Ask], is_first: bool, scratch: &Scratch, last_run: &Transcript) -> Result<Option<Box<Failure>>> {
    let jinja = |ask: &&Ask| match &ask.subject {
        Subject::Sql(sql) => format!("{{% call conformance_query() %}}{sql}{{% endcall %}}\n"),
        Subject::List(list) => format!("{{% do conformance_list({}, ({list})) %}}\n", Value::from(list.as_str())),
    };
    let opening = if is_first { "{% do conformance_create_schema() %}\n" } else { "" };
    let ran = scratch.operate(&format!("{opening}{}", asks.iter().map(jinja).collect::<String>()))?;
    let mut printed = ran.printed.iter().filter_map(|text| serde_json::from_str(text).ok());
    for ask in asks {
        let query = if let Some(Printed::Asked(sql)) = printed.next() { Some(sql) } else { None };
        let statements = ask.node.as_ref().map(|node| last_run.statements_of(node)).unwrap_or_default();
        let mut failure =
            Failure { query, statements, expected: ask.rows.as_deref().map(rows::as_text), ..Failure::default() };
        match printed.next() {
            Some(Printed::Answer(found)) if ask.rows.as_ref().is_none_or(|rows| rows::are_same(rows, &found)) => {
                continue;
            }
            Some(Printed::Answer(found)) => (failure.problem, failure.found) = ("the rows differ".into(), Some(found)),
            _ => failure.problem = format!("the query failed\n{}", ran.errors),
        }
        return Ok(Some(Box::new(failure)));
    }
    Ok(None)
}
