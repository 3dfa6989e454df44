//! The commands as `clap` sees them, with their help.

use clap::{Arg, ArgAction, Command, value_parser};

use crate::flags;

/// Name, summary, and examples.
type Help = (&'static str, &'static str, &'static [&'static str]);

const COMMANDS: [Help; 21] = [
    (
        "build",
        "Run seeds, models, snapshots and tests, in dependency order",
        &[
            "build",
            "build --select +orders --exclude tag:slow",
            "build --select state:modified+ --defer --state prod-artifacts",
        ],
    ),
    ("run", "Build models", &["run --select staging", "run --select orders --full-refresh --vars '{region: eu}'"]),
    ("plan", "Show what build --skip-unchanged would do, and why", &["plan", "plan --select +orders --target prod"]),
    (
        "validate",
        "Find the errors that a build would meet, and build nothing",
        &["validate", "validate --select orders+", "validate --watch"],
    ),
    ("test", "Run data tests and unit tests", &["test --select orders", "test --select test_type:unit"]),
    ("seed", "Load CSV files into tables", &["seed --select countries --full-refresh"]),
    (
        "extract",
        "Copy sources from other warehouses",
        &["extract --select source:shop", "extract --select orders --full-refresh"],
    ),
    ("snapshot", "Record how rows have changed", &["snapshot --target prod"]),
    ("compile", "Render SQL into the target folder", &["compile --inline \"select * from {{ ref('orders') }}\""]),
    ("show", "Preview the rows of a model or a query", &["show --select orders --limit 20"]),
    (
        "list",
        "List the selected resources",
        &["ls --select tag:nightly", "ls --quiet --output json --output-keys name"],
    ),
    (
        "lineage",
        "Show what a column comes from, and what depends on it",
        &["lineage orders.amount", "lineage shop.payments.amount --quiet --output json"],
    ),
    ("parse", "Read the project and write manifest.json", &["parse --target prod --target-path prod-artifacts"]),
    (
        "run-operation",
        "Run a macro",
        &[
            "run-operation grant_select --args '{role: reporter}'",
            "run-operation --sql \"analyze {{ ref('orders') }}\"",
        ],
    ),
    ("retry", "Repeat the last command from where it failed", &["retry", "retry --threads 1"]),
    ("clone", "Clone relations from an earlier state into this target", &["clone --state prod-artifacts"]),
    ("deps", "Install the project's packages", &["deps --upgrade", "deps --add-package ../common --source local"]),
    ("clean", "Delete the folders listed in clean-targets", &["clean"]),
    ("debug", "Check the project, the profile and the connection", &["debug --connection"]),
    ("source", "Work with sources", &["source freshness --select source:shop"]),
    ("docs", "Work with the project's documentation", &["docs generate", "docs serve"]),
];

const OVERVIEW: [&str; 5] =
    ["init demo", "build", "run --select +orders --target prod", "test --select source:shop+", "help build"];

pub fn root() -> Command {
    let completions = Command::new("completions")
        .about("Print a shell's completion script")
        .arg(Arg::new("shell").required(true).value_parser(value_parser!(clap_complete::Shell)))
        .after_help(examples(&["completions bash > ~/.local/share/bash-completion/completions/rabbet"]));
    let root = Command::new("rabbet")
        .about(env!("CARGO_PKG_DESCRIPTION"))
        .args_override_self(true)
        .subcommand(crate::init::command())
        .subcommands(COMMANDS.into_iter().map(command))
        .subcommand(crate::adapter::command())
        .subcommand(completions)
        .after_help(examples(&OVERVIEW));
    with_flags(root)
}

fn command((name, summary, lines): Help) -> Command {
    let command = Command::new(name).about(summary).after_help(examples(lines)).defer(with_flags);
    match name {
        "list" => command.visible_alias("ls"),
        "lineage" => command.arg(Arg::new("column").value_name("MODEL.COLUMN").required(true).help("The column")),
        "run-operation" => {
            command.arg(Arg::new("macro").value_name("MACRO").required_unless_present("sql").help("The macro's name"))
        }
        "source" => command.subcommand_required(true).subcommand(
            self::command(("freshness", "Check how recent each source's rows are", &["source freshness -o ages.json"]))
                .alias("snapshot-freshness"),
        ),
        "docs" => command
            .subcommand_required(true)
            .subcommand(self::command((
                "generate",
                "Write the docs page, catalog.json and manifest.json",
                &["docs generate"],
            )))
            .subcommand(self::command((
                "serve",
                "Show the docs page on this machine",
                &["docs serve --port 8001 --no-browser"],
            ))),
        _ => command,
    }
}

/// Called only for the command that is used, to keep start-up short.
fn with_flags(command: Command) -> Command {
    let arguments: Vec<_> = flags::of_command(command.get_name()).flat_map(flags::Flag::arguments).collect();
    let version = Arg::new("version").long("version").short('V').short_alias('v').action(ArgAction::SetTrue);
    command.args(arguments).arg(version.help("Print the version"))
}

pub fn examples(lines: &[&str]) -> String {
    lines.iter().fold("Examples:".to_owned(), |text, line| format!("{text}\n  rabbet {line}"))
}
