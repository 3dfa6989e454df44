//! Runs one job: sets up logging and signals, calls the engine, and reports how it ended.

use rabbet_engine::{CancelHandle, Command, FinishedNode, Invocation, Outcome};
use rabbet_report::{Event, Moment, PlanAction};
use serde_json::Value;

use crate::job::Job;
use crate::log::Logger;
use crate::{Status, signals, tools};

pub fn run(Job { invocation, log_options, warnings }: Job) -> Status {
    let logger = Logger::install(&log_options, &invocation.id);
    let cancel = CancelHandle::default();
    signals::watch(cancel.clone(), logger.clone());
    log_start(&invocation);
    warnings.into_iter().for_each(rabbet_report::warn);

    // The engine makes an error of a panic. Its place goes to the log, where secrets are masked.
    std::panic::set_hook(Box::new(|info| Event::Panicked { report: info.to_string() }.emit()));
    let (command, started_at) = (command_line(&invocation.command), Moment(invocation.started_at));
    let status = match rabbet_engine::execute(invocation, &cancel)
        .and_then(|outcome| tools::report(&outcome).map(|()| outcome))
    {
        Ok(outcome) => {
            let status = exit_status(&outcome);
            // Freeing a large manifest takes a while, and the process is about to end.
            std::mem::forget(outcome);
            status
        }
        Err(error) => {
            Event::CommandFailed { error }.emit();
            Status::CouldNotRun
        }
    };
    let (completed_at, success) = (Moment::now(), status == Status::Succeeded);
    Event::CommandCompleted { command, success, completed_at, seconds: started_at.seconds_until(completed_at) }.emit();
    logger.flush();
    if success && logger.lost_output() { Status::CouldNotRun } else { status }
}

fn exit_status(outcome: &Outcome) -> Status {
    let has_failed = match outcome {
        Outcome::Cancelled => return Status::CouldNotRun,
        Outcome::Done | Outcome::Parsed(_) | Outcome::Listed(_) | Outcome::Queried(_) => false,
        Outcome::Ran(nodes) => nodes.iter().any(FinishedNode::fails_the_run),
        Outcome::Planned(nodes) => {
            nodes.iter().any(|node| matches!(node.action, PlanAction::Fail | PlanAction::Blocked))
        }
        Outcome::Documented { errors } => !errors.is_empty(),
        Outcome::Checked { failures } => !failures.is_empty(),
    };
    if has_failed { Status::NodeFailed } else { Status::Succeeded }
}

fn log_start(invocation: &Invocation) {
    Event::CommandStarted.emit();
    let as_text = |value: Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let flags = invocation.jinja_flags().into_iter().map(|(name, value)| (name.to_lowercase(), as_text(value)));
    Event::CommandFlags { flags: flags.collect() }.emit();
}

/// As dbt's logs give it.
fn command_line(command: &Command) -> String {
    let group = match command {
        Command::SourceFreshness { .. } => "source ",
        Command::DocsGenerate { .. } | Command::DocsServe { .. } => "docs ",
        _ => "",
    };
    format!("dbt {group}{}", command.which())
}
