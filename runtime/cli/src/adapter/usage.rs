//! `rabbet adapter` as `clap` sees it. It takes none of dbt's flags.

use clap::{Arg, ArgAction, ArgGroup, Command, ValueHint, value_parser};

use crate::commands::examples;

const EXAMPLES: [&str; 4] = [
    "adapter new mydb --parent postgres",
    "adapter build mydb",
    "adapter install mydb/mydb.wasm --pin",
    "adapter test --profile warehouse --select incremental snapshots",
];

pub fn command() -> Command {
    let command = Command::new("adapter").about("Write, test and install adapters").after_help(examples(&EXAMPLES));
    command.subcommand_required(true).defer(|command| command.subcommands(subcommands()))
}

fn option(name: &'static str, value: &'static str, help: &'static str) -> Arg {
    let hint = if value == "PATH" { ValueHint::AnyPath } else { ValueHint::Other };
    Arg::new(name).long(name).value_name(value).value_hint(hint).help(help)
}

fn switch(name: &'static str, help: &'static str) -> Arg {
    Arg::new(name).long(name).action(ArgAction::SetTrue).help(help)
}

fn subcommands() -> [Command; 9] {
    let name = |help: &'static str| Arg::new("name").value_name("NAME").required(true).help(help);
    let project_dir = option("project-dir", "PATH", "The project's folder [env: DBT_PROJECT_DIR]");
    let parent = option("parent", "NAME", "An adapter to extend").conflicts_with("transport");
    let new_folder = option("path", "PATH", "The folder to make [default: NAME]");
    let checksum = option("sha256", "CHECKSUM", "Refuse any other file; a URL needs it");
    let tag = option("tag", "TAG", "The git tag [default: that of the latest release]");
    let cases = |name, help| option(name, "CASE", help).num_args(1..).action(ArgAction::Append);
    [
        Command::new("new").about("Start an adapter, in a folder that builds as it is").args([
            name("What a profile will give as its `type`"),
            option("transport", "NAME", "The wire protocol [default: postgres]"),
            parent.clone(),
            new_folder.clone(),
        ]),
        Command::new("port").about("Start an adapter from one of dbt's, and list what is left to write").args([
            Arg::new("package").value_name("PATH").required(true).help("The Python package, which is never run"),
            option("name", "NAME", "The new adapter's name [default: the package's]"),
            option("transport", "NAME", "The wire protocol [default: odbc, unless the package extends an adapter]"),
            parent,
            new_folder,
        ]),
        Command::new("build")
            .about("Build an adapter's code and macros into one file")
            .arg(Arg::new("path").value_name("PATH").default_value(".").help("The adapter's folder")),
        Command::new("test").about("Run the conformance suite against a profile's target").args([
            option("profile", "NAME", "The profile [default: the project's, or the only one] [env: DBT_PROFILE]"),
            option("target", "NAME", "The profile's target [env: DBT_TARGET]").short('t'),
            option("profiles-dir", "PATH", "The folder of profiles.yml [env: DBT_PROFILES_DIR]"),
            project_dir.clone(),
            cases("select", "The cases or groups to run").short('s'),
            cases("exclude", "The cases or groups to leave out"),
            option("format", "FORMAT", "How to report").value_parser(["table", "junit", "json"]).default_value("table"),
            option("seed", "NUMBER", "The seed of the property cases")
                .value_parser(value_parser!(u64))
                .default_value("1"),
            option("cases", "PATH", "A folder of your own cases, to run in place of the built-in ones"),
            switch("keep", "Leave the scratch schemas and projects in place"),
        ]),
        Command::new("install")
            .about("Install an adapter, or those that the project pins")
            .args([
                Arg::new("source").value_name("FILE_OR_URL").help("The adapter's file"),
                option("git", "URL", "The adapter's git repository"),
                tag.clone().requires("git"),
                checksum.clone().requires("from"),
                switch("pin", "Hold the project to this file, in adapter-lock.yml").requires("from"),
                project_dir.clone(),
            ])
            .group(ArgGroup::new("from").args(["source", "git"])),
        Command::new("upgrade").about("Move the project's pin of an adapter to a later build").args([
            name("The adapter's name"),
            tag,
            option("url", "URL", "The new build's address").conflicts_with("tag"),
            checksum,
            project_dir,
        ]),
        Command::new("list").about("List the built-in and the installed adapters"),
        Command::new("inspect")
            .about("Show what an adapter declares, as JSON")
            .arg(name("An adapter's name, file or URL")),
        Command::new("remove").about("Remove an installed adapter").arg(name("The adapter's name")),
    ]
}
