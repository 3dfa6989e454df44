//! Gives each flag its value: from the command line, else a variable, else the project's `flags:`, else its default.

use std::collections::HashMap;

use clap::ArgMatches;
use serde_json::{Map, Value};

use super::{Flag, Kind, table};

/// Variables from older releases of dbt, each with its flag and whether it means the opposite.
const OLDER_VARIABLES: [(&str, &str, bool); 4] = [
    ("DBT_DEFER_TO_STATE", "defer", false),
    ("DBT_FAVOR_STATE_MODE", "favor_state", false),
    ("DBT_ARTIFACT_STATE_PATH", "state", false),
    ("DBT_NO_PRINT", "print", true),
];

/// Every variable that sets a flag.
pub fn variables() -> impl Iterator<Item = String> {
    table::all().flat_map(Flag::variables).chain(OLDER_VARIABLES.map(|(name, ..)| name.to_owned()))
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The command line or a variable.
    User,
    Project,
    Default,
}

/// Values under dbt's names for them.
pub struct Settings {
    flags: Vec<&'static Flag>,
    pub values: Map<String, Value>,
    origins: HashMap<&'static str, Origin>,
}

impl Settings {
    /// `levels` holds what was typed before the command's name, and then what was typed after it.
    pub fn read(command: &str, levels: &[&ArgMatches]) -> Result<Self, String> {
        let mut settings =
            Self { flags: table::of_command(command).collect(), values: Map::new(), origins: HashMap::new() };
        for flag in settings.flags.clone() {
            let typed = levels.iter().rev().find_map(|matches| typed(flag, matches));
            if let Some(value) = typed.or_else(|| from_variable(flag)) {
                settings.set(flag.name, value?, Origin::User);
            } else if let Some(default) = flag.default {
                settings.set(flag.name, flag.parse(default)?, Origin::Default);
            }
        }
        let is_on = |flag: &&Flag| settings.values.get(flag.name).is_some_and(|value| *value != false);
        match table::UNSUPPORTED.iter().find(is_on) {
            Some(flag) => Err(format!("`--{}` is not supported by rabbet", flag.long())),
            None => Ok(settings),
        }
    }

    /// Fills in from a `flags:` block. Returns a warning for each value that cannot be used, as dbt runs without them.
    pub fn add_project_flags(&mut self, block: &Map<String, Value>) -> Vec<String> {
        let mut warnings = Vec::new();
        for flag in self.flags.clone() {
            let open = flag.in_project && self.origin(flag.name) != Origin::User;
            let Some(value) = block.get(flag.name).filter(|value| open && !value.is_null()) else { continue };
            match flag.parse(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)) {
                Ok(value) => self.set(flag.name, value, Origin::Project),
                Err(problem) => warnings.push(format!("The project's flag `{}` is ignored: {problem}", flag.name)),
            }
        }
        warnings
    }

    pub fn set(&mut self, name: &'static str, value: impl Into<Value>, origin: Origin) {
        self.values.insert(name.to_owned(), value.into());
        self.origins.insert(name, origin);
    }

    pub fn origin(&self, name: &str) -> Origin {
        self.origins.get(name).copied().unwrap_or(Origin::Default)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        self.values.get(name)?.as_str()
    }
}

fn typed(flag: &Flag, matches: &ArgMatches) -> Option<Result<Value, String>> {
    if flag.kind == Kind::Switch {
        let is_set = |id: &str| matches!(matches.try_get_one::<bool>(id), Ok(Some(true)));
        return (is_set(flag.name) || is_set(&flag.negation())).then(|| Ok(is_set(flag.name).into()));
    }
    let texts = matches.try_get_many::<String>(flag.name).ok()??;
    let joined = texts.map(|text| flag.parse(text)).reduce(|earlier, later| {
        Ok(match (earlier?, later?) {
            (Value::Array(earlier), Value::Array(later)) => earlier.into_iter().chain(later).collect(),
            (_, later) => later,
        })
    });
    Some(joined?.map_err(|problem| format!("invalid value for `--{}`: {problem}", flag.long())))
}

fn from_variable(flag: &Flag) -> Option<Result<Value, String>> {
    let older = OLDER_VARIABLES.iter().filter(|(_, name, _)| *name == flag.name);
    let older = older.map(|(variable, _, opposite)| ((*variable).to_owned(), *opposite));
    flag.variables().map(|variable| (variable, false)).chain(older).find_map(|(variable, opposite)| {
        let text = rabbet_report::environment().non_empty(&variable)?;
        let value = flag.parse(text).map(|value| if opposite { (value == false).into() } else { value });
        Some(value.map_err(|problem| format!("invalid value in {variable}: {problem}")))
    })
}
