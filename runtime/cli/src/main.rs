//! The `rabbet` binary: it reads the flags, prints what the engine reports, and gives the exit status.

mod adapter;
mod commands;
mod dotenv;
mod flags;
mod init;
mod job;
mod log;
mod request;
mod run;
mod signals;
mod tools;

use std::io::Write;
use std::process::ExitCode;

use mimalloc::MiMalloc;
use rabbet_jinja::Metered;
use request::Request;

#[global_allocator]
static ALLOCATOR: Metered<MiMalloc> = Metered(MiMalloc);

/// The exit statuses, which are dbt's.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Status {
    Succeeded = 0,
    NodeFailed = 1,
    CouldNotRun = 2,
}

/// Prints outside a run. Like logs, errors go to standard output. A closed pipe leaves nobody to tell.
fn print(text: &str) {
    let _ = anstream::stdout().write_all(rabbet_report::mask_secrets(text).as_bytes());
}

fn status_or_print_error(outcome: rabbet_report::Result<Status>) -> Status {
    outcome.unwrap_or_else(|error| {
        print(&format!("Encountered an error:\n{error}\n"));
        Status::CouldNotRun
    })
}

fn main() -> ExitCode {
    // SAFETY: no thread has been started.
    let warnings = match unsafe { dotenv::load() } {
        Ok(warnings) => warnings,
        Err(error) => return ExitCode::from(status_or_print_error(Err(error)) as u8),
    };
    let status = match Request::read(std::env::args_os().collect()) {
        Request::Run(mut job) => {
            job.warnings.extend(warnings);
            run::run(*job)
        }
        Request::Render(job) => tools::render(job.invocation),
        Request::Select => tools::select(),
        Request::Init(typed) => status_or_print_error(init::run(&typed)),
        Request::Adapter(typed) => status_or_print_error(adapter::run(&typed)),
        Request::Print(text, status) => {
            print(&text);
            status
        }
    };
    ExitCode::from(status as u8)
}
