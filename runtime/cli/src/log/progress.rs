//! The lines that open and close each node, batch and hook.

use rabbet_report::{Colour, NodeType, Position, Status, StepResult, Style};

const MAX_WIDTH: usize = 1000;

pub struct ProgressLines {
    style: Style,
    width: usize,
}

impl ProgressLines {
    pub fn new(style: Style, width: usize) -> Self {
        Self { style, width: width.min(MAX_WIDTH) }
    }

    pub fn started(&self, at: Position, description: &str) -> String {
        self.line(at, &format!("START {description}"), (Colour::Plain, "RUN"), None)
    }

    pub fn skipped(&self, at: Position, description: &str) -> String {
        self.line(at, &format!("SKIP {description}"), (Colour::Yellow, "SKIP"), None)
    }

    pub fn finished(&self, at: Position, node: &NodeType, description: &str, result: &StepResult) -> String {
        let twice = |word: String| (word.clone(), word);
        let capitals = result.status.as_str().to_uppercase();
        let (word, status) = match (node, result.status) {
            (NodeType::Model | NodeType::Function, _) => build_words(result, "creating", "created"),
            (NodeType::Seed { .. }, _) => build_words(result, "loading", "loaded"),
            (NodeType::Snapshot, _) => build_words(result, "snapshotting", "snapshotted"),
            (NodeType::Extract { .. }, _) => build_words(result, "extracting", "extracted"),
            (NodeType::Test { failures, .. }, Status::Fail | Status::Warn) => twice(format!("{capitals} {failures}")),
            (NodeType::Freshness { .. }, Status::Error) => twice("ERROR STALE".into()),
            (NodeType::Freshness { .. }, Status::RuntimeError) => twice("ERROR".into()),
            (NodeType::Test { .. } | NodeType::Freshness { .. }, _) => twice(capitals),
            (NodeType::NoOp, _) => twice("NO-OP".into()),
        };
        self.line(at, &format!("{word} {description}"), (colour(result.status), &status), Some(result.seconds))
    }

    pub fn batch_finished(&self, at: Position, description: &str, result: &StepResult) -> String {
        format!("Batch {}", self.finished(at, &NodeType::Model, description, result))
    }

    pub fn hook_finished(&self, at: Position, name: &str, status: Status, seconds: f64) -> String {
        let word = match status {
            Status::Success => "OK",
            Status::Skipped => "SKIP",
            _ => "ERROR",
        };
        self.line(at, &format!("{word} hook: {name}"), (colour(status), word), Some(seconds))
    }

    /// `3 of 9 OK created … ...... [SELECT 1 in 0.02s]`
    fn line(&self, at: Position, what: &str, (colour, status): (Colour, &str), seconds: Option<f64>) -> String {
        let what = format!("{} of {} {what} ", at.index, at.total);
        let took = seconds.map(|seconds| format!(" in {seconds:.2}s")).unwrap_or_default();
        format!("{what:.<width$} [{}{took}]", self.style.paint(colour, status), width = self.width)
    }
}

fn colour(status: Status) -> Colour {
    match status {
        Status::Success | Status::Pass => Colour::Green,
        Status::Skipped | Status::NoOp | Status::PartialSuccess | Status::Warn => Colour::Yellow,
        Status::Error | Status::Fail | Status::RuntimeError => Colour::Red,
    }
}

/// The word before a built node's description, and the text in brackets after it.
fn build_words(result: &StepResult, doing: &str, done: &str) -> (String, String) {
    let message = result.message.clone();
    match result.status {
        Status::Error => (format!("ERROR {doing}"), "ERROR".into()),
        Status::Skipped => ("SKIP".into(), "SKIPPED".into()),
        Status::PartialSuccess => (format!("PARTIALLY {done}"), message),
        _ if result.skip_reason.is_some() => ("SKIPPED".into(), message),
        _ => (format!("OK {done}"), message),
    }
}
