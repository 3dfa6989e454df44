//! `rabbet init`: starts a project, or gives one that exists a profile. It never replaces a file or a profile.

mod output;
mod profiles_file;
mod questions;

use std::fs;
use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use rabbet_files::yaml::{self, Node};
use rabbet_project::check_project_name;
use rabbet_report::{Diagnostic, Result};
use serde_json::json;

use crate::{Status, commands, print};
use output::Output;
use profiles_file::ProfilesFile;
use questions::Questions;

const PROFILES_FILE: &str = "profiles.yml";

const STARTER: [(&str, &str); 7] = [
    ("dbt_project.yml", include_str!("../../starter/dbt_project.yml")),
    (".gitignore", include_str!("../../starter/gitignore")),
    ("seeds/raw_orders.csv", include_str!("../../starter/seeds/raw_orders.csv")),
    ("models/schema.yml", include_str!("../../starter/models/schema.yml")),
    ("models/staging/stg_orders.sql", include_str!("../../starter/models/staging/stg_orders.sql")),
    ("models/marts/orders.sql", include_str!("../../starter/models/marts/orders.sql")),
    ("models/marts/product_sales.sql", include_str!("../../starter/models/marts/product_sales.sql")),
];

pub fn command() -> Command {
    let option = |name: &'static str, value: &'static str| Arg::new(name).long(name).value_name(value);
    let examples = [
        "init demo",
        "init shop --adapter postgres --set host=localhost port=5432 user=me dbname=shop schema=dev",
        "init shop --profile warehouse",
    ];
    Command::new("init")
        .about("Start a project, or set up the profile of this one")
        .args([
            Arg::new("name").value_name("NAME").help("The project's name, and its new folder's"),
            option("adapter", "NAME")
                .help("The kind of warehouse. With this or --set, nothing is asked [default: duckdb]"),
            option("set", "FIELD=VALUE").num_args(1..).action(ArgAction::Append).help("Fields of the profile"),
            option("profiles-dir", "PATH")
                .value_parser(value_parser!(PathBuf))
                .help("Add the profile to this folder's profiles.yml, not the project's [env: DBT_PROFILES_DIR]"),
            option("profile", "NAME")
                .conflicts_with_all(["adapter", "set"])
                .help("Use a profile that you have already"),
            // dbt's `init` ends with `debug`, and rabbet's connects to nothing.
            Arg::new("skip-debug").long("skip-debug").action(ArgAction::SetTrue).hide(true),
            Arg::new("skip-profile-setup")
                .long("skip-profile-setup")
                .short('s')
                .action(ArgAction::SetTrue)
                .conflicts_with_all(["adapter", "set"])
                .help("Write no profile"),
        ])
        .after_help(commands::examples(&examples))
}

/// Writes nothing until every answer is in.
pub fn run(typed: &ArgMatches) -> Result<Status> {
    let text = |name: &str| typed.get_one::<String>(name).cloned();
    let questions = Questions::new(!typed.contains_id("adapter") && !typed.contains_id("set"));
    let here = std::env::current_dir().ok().and_then(|folder| rabbet_project::find_project_dir(&folder));
    let project = match (text("name"), here) {
        (None, Some(folder)) => Project::existing(folder)?,
        (Some(name), _) => Project::new(&name, text("profile"))?,
        (None, None) => Project::new(&questions.ask("Project name", None)?.unwrap_or_default(), text("profile"))?,
    };
    let mut profile = None;
    if !typed.get_flag("skip-profile-setup") && !typed.contains_id("profile") {
        let from_variable = rabbet_report::environment().path("DBT_PROFILES_DIR").map(PathBuf::from);
        let named = typed.get_one::<PathBuf>("profiles-dir").cloned().or(from_variable);
        let folder = named.unwrap_or_else(|| project.profiles_dir());
        let file = ProfilesFile::without(&project.profile, folder.join(PROFILES_FILE))?;
        let settings = typed.get_many::<String>("set").into_iter().flatten();
        profile = Some((file, Output::gather(text("adapter"), settings, &project.profile, &questions)?));
    }

    let mut lines = Vec::new();
    if let Some(name) = &project.new_name {
        project.write(name)?;
        lines.push(format!("Created the project {name}."));
    }
    if let Some((file, output)) = profile {
        lines.push(format!("Wrote the profile {} to {}.", project.profile, file.path.display()));
        lines.extend(output.variables.iter().map(|name| format!("It reads a secret from {name}: set that first.")));
        file.add(&project.profile, output.fields.into())?;
    }
    lines.push("\nNext:".into());
    lines.extend(project.new_name.iter().map(|name| format!("  cd {name}")));
    lines.push("  rabbet build\n".into());
    print(&lines.join("\n"));
    Ok(Status::Succeeded)
}

struct Project {
    folder: PathBuf,
    profile: String,
    /// None for a project that exists.
    new_name: Option<String>,
}

impl Project {
    fn new(name: &str, profile: Option<String>) -> Result<Self> {
        if name.is_empty() {
            return Err(Diagnostic::runtime("the project needs a name").hint("give one, as in `rabbet init demo`"));
        }
        check_project_name(name)?;
        let folder = PathBuf::from(name);
        if folder.exists() && !fs::read_dir(&folder).is_ok_and(|mut entries| entries.next().is_none()) {
            return Err(Diagnostic::runtime(format!("`{name}` exists already")).hint("choose another name"));
        }
        Ok(Self { folder, profile: profile.unwrap_or_else(|| name.to_owned()), new_name: Some(name.to_owned()) })
    }

    fn existing(folder: PathBuf) -> Result<Self> {
        let file = yaml::read(&folder.join("dbt_project.yml"))?;
        let profile = file.get("profile").and_then(Node::as_str).filter(|name| !name.contains("{{"));
        let profile = profile.ok_or_else(|| {
            Diagnostic::runtime("this project does not name its profile in plain text")
                .hint("set `profile:` in dbt_project.yml, or start another project with `rabbet init NAME`")
        })?;
        Ok(Self { profile: profile.to_owned(), folder, new_name: None })
    }

    /// An existing project may be under version control, so its profile goes where it is looked for.
    fn profiles_dir(&self) -> PathBuf {
        if self.new_name.is_some() { self.folder.clone() } else { rabbet_project::find_profiles_dir(&self.folder) }
    }

    fn write(&self, name: &str) -> Result<()> {
        STARTER.iter().try_for_each(|(path, text)| {
            let text = text.replace(": PROFILE\n", &format!(": {}\n", json!(self.profile)));
            rabbet_files::write_text(&self.folder.join(path), &text.replace("\"PROJECT\"", &json!(name).to_string()))
        })
    }
}
