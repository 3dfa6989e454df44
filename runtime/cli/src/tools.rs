//! The binary's side of the Python package. None of it is for other callers, so it is not in the help.
//!
//! Requests and answers are JSON, one to a line.

use std::io::{BufRead, BufReader, stdin};
use std::path::PathBuf;

use rabbet_engine::{Invocation, ManifestSelection, Outcome};
use rabbet_report::{Diagnostic, Result, environment, mask_secrets};
use serde::Serialize;
use serde_json::json;

use crate::Status;

/// Selects from the manifest on standard input.
pub const SELECT: &str = "select-from-manifest";
/// Takes the flags of `compile`, and renders each text on standard input.
pub const RENDER: &str = "render-on-request";

/// If it is set, each event also goes to standard error, and the folder gets the run's own copy of each artifact.
/// Another run may replace those under `target`.
pub fn report_folder() -> Option<PathBuf> {
    environment().path("RABBET_REPORT_FOLDER").map(PathBuf::from)
}

/// Adds what no artifact has.
pub fn report(outcome: &Outcome) -> Result<()> {
    let (Some(folder), Outcome::Listed(lines)) = (report_folder(), outcome) else { return Ok(()) };
    let lines: Vec<_> = lines.iter().map(|line| mask_secrets(line)).collect();
    rabbet_files::write_text(&folder.join("Listed.json"), &json!(lines).to_string())
}

pub fn select() -> Status {
    let selection = serde_json::from_reader(BufReader::new(stdin())).map_err(unreadable);
    conclude(selection.and_then(|it: ManifestSelection| it.unique_ids()).map(|ids| answer(json!({"selected": ids}))))
}

pub fn render(invocation: Invocation) -> Status {
    let lines = BufReader::new(stdin()).lines().map_while(std::io::Result::ok);
    let requests = lines.map(|line| serde_json::from_str(&line).map_err(unreadable));
    conclude(rabbet_engine::render_each(invocation, requests, answer))
}

fn answer(answer: impl Serialize) {
    crate::print(&format!("{}\n", json!(answer)));
}

fn conclude(outcome: Result<()>) -> Status {
    let Err(error) = outcome else { return Status::Succeeded };
    answer(json!({"failure": error.to_string()}));
    Status::CouldNotRun
}

fn unreadable(error: serde_json::Error) -> Diagnostic {
    Diagnostic::runtime(format!("the request cannot be read: {error}"))
}
