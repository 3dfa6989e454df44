//! A case: a small project, the steps played on it, and what must hold. `conformance-tests/README.md` has the format.

mod find;
mod needs;

use std::path::Path;

use indexmap::IndexMap;
pub use needs::Declared;
use rabbet_contract::Strategy;
use rabbet_report::{Diagnostic, Location, Result};
use serde::Deserialize;
use serde_json::{Map, Value};

static BUILT_IN: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/cases.rs"));

/// Stands for each of a case's `strategies` that the adapter has.
const STRATEGY: &str = "$strategy";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Case {
    #[serde(skip)]
    pub name: String,
    pub about: String,
    pub needs: Map<String, Value>,
    pub strategies: Vec<Strategy>,
    /// Added to `dbt_project.yml`.
    pub project: Map<String, Value>,
    pub files: IndexMap<String, String>,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "Map<String, Value>")]
pub enum Step {
    Run(Box<Run>),
    Write(IndexMap<String, String>),
    Ask(Ask),
}

/// One run of the binary. A node that `statuses` leaves out must succeed.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Run {
    pub run: String,
    pub batch: Option<usize>,
    pub vars: Map<String, Value>,
    pub exit: Option<i32>,
    pub statuses: IndexMap<String, String>,
    pub skips: IndexMap<String, Option<String>>,
    /// How many statements a node sends.
    pub statements: IndexMap<String, usize>,
    pub prints: Vec<String>,
}

/// A statement or a question, put to the warehouse from a process of its own.
#[derive(Clone, Debug)]
pub struct Ask {
    pub subject: Subject,
    /// The node whose statements explain a wrong answer.
    pub node: Option<String>,
    /// In any order. None if the answer does not matter.
    pub rows: Option<Vec<Vec<Value>>>,
}

#[derive(Clone, Debug)]
pub enum Subject {
    /// With Jinja in it.
    Sql(String),
    /// A Jinja expression that gives a list.
    List(String),
}

impl Ask {
    pub fn table(node: &str, columns: &str, rows: Vec<Vec<Value>>) -> Self {
        let subject = Subject::Sql(format!("select {columns} from {{{{ ref('{node}') }}}}"));
        Self { subject, node: Some(node.to_owned()), rows: Some(rows) }
    }
}

impl TryFrom<Map<String, Value>> for Step {
    type Error = serde_json::Error;

    fn try_from(step: Map<String, Value>) -> Result<Self, Self::Error> {
        #[derive(Deserialize)]
        #[serde(
            untagged,
            deny_unknown_fields,
            expecting = "a step must be a `run`, `write`, `sql`, `table`, `query` or `list`"
        )]
        enum Other {
            Write { write: IndexMap<String, String> },
            Sql { sql: String },
            Table { table: String, columns: String, rows: Vec<Vec<Value>> },
            Query { query: String, rows: Vec<Vec<Value>> },
            List { list: String, rows: Vec<Vec<Value>> },
        }

        if step.contains_key("run") {
            return serde_json::from_value(step.into()).map(Self::Run);
        }
        let ask = |subject, rows| Self::Ask(Ask { subject, node: None, rows });
        Ok(match serde_json::from_value(step.into())? {
            Other::Write { write } => Self::Write(write),
            Other::Sql { sql } => ask(Subject::Sql(sql), None),
            Other::Table { table, columns, rows } => Self::Ask(Ask::table(&table, &columns, rows)),
            Other::Query { query, rows } => ask(Subject::Sql(query), Some(rows)),
            Other::List { list, rows } => ask(Subject::List(list), Some(rows)),
        })
    }
}

impl Case {
    pub fn built_in(declared: &Declared) -> Result<Vec<Self>> {
        BUILT_IN.iter().map(|(name, text)| Self::parse(name, text, name, declared)).collect()
    }

    pub fn in_folder(folder: &Path, declared: &Declared) -> Result<Vec<Self>> {
        let unreadable = |error| Diagnostic::runtime(format!("{} cannot be read: {error}", folder.display()));
        let read = |(name, path): &(String, std::path::PathBuf)| {
            Self::parse(name, rabbet_files::read_text(path)?.as_str(), &path.display().to_string(), declared)
        };
        find::case_files(folder).map_err(unreadable)?.iter().map(read).collect()
    }

    fn parse(name: &str, text: &str, file: &str, declared: &Declared) -> Result<Self> {
        let invalid =
            |reason: String| Diagnostic::parsing(format!("this is no valid case: {reason}")).at(Location::file(file));
        let mut tree = rabbet_files::yaml::parse(text, file)?.to_json();
        let listed = tree["strategies"].as_array().cloned().unwrap_or_default();
        let mut held: Vec<_> = listed.iter().filter_map(Value::as_str).map(Strategy::from).collect();
        held.retain(|strategy| declared.has_strategy(strategy));
        for_each_strategy(&mut tree, &held);
        let case: Self = serde_json::from_value(tree).map_err(|error| invalid(error.to_string()))?;
        declared.lack(&case).map_err(&invalid)?;
        if case.steps.is_empty() {
            return Err(invalid("it has no `steps`".into()));
        }
        Ok(Self { name: name.to_owned(), ..case })
    }
}

/// Repeats each entry whose key holds the placeholder, and each step but a run that does, once for each strategy.
fn for_each_strategy(value: &mut Value, strategies: &[Strategy]) {
    match value {
        Value::Object(entries) => {
            for (key, mut value) in std::mem::take(entries) {
                if key.contains(STRATEGY) {
                    let copy = |it: &Strategy| (key.replace(STRATEGY, &it.as_identifier()), filled(&value, it));
                    entries.extend(strategies.iter().map(copy));
                } else {
                    for_each_strategy(&mut value, strategies);
                    entries.insert(key, value);
                }
            }
        }
        Value::Array(items) => {
            for mut item in std::mem::take(items) {
                for_each_strategy(&mut item, strategies);
                if item.is_object() && item.to_string().contains(STRATEGY) {
                    items.extend(strategies.iter().map(|it| filled(&item, &it.as_identifier())));
                } else {
                    items.push(item);
                }
            }
        }
        _ => {}
    }
}

fn filled(value: &Value, strategy: &str) -> Value {
    match value {
        Value::String(text) => text.replace(STRATEGY, strategy).into(),
        Value::Object(entries) => entries.iter().map(|(key, value)| (key.clone(), filled(value, strategy))).collect(),
        Value::Array(items) => items.iter().map(|item| filled(item, strategy)).collect(),
        other => other.clone(),
    }
}

#[cfg(test)]
mod tests {
    use rabbet_contract::Descriptor;

    use super::*;

    fn declared(strategies: &[&str]) -> Declared {
        let mut descriptor = Descriptor::default();
        descriptor.capabilities.strategies = strategies.iter().map(|name| (*name).into()).collect();
        Declared::of(&descriptor)
    }

    #[test]
    fn a_case_is_repeated_for_the_strategies_that_the_adapter_has() {
        let text = "strategies: [merge, delete+insert, auto]
files: {models/by_$strategy.sql: $strategy}
steps: [{run: run, statuses: {by_$strategy: error}}, {table: by_$strategy, columns: id, rows: [[$strategy]]}]";
        let case = Case::parse("x", text, "x", &declared(&["delete+insert", "auto"])).unwrap();
        let files: Vec<_> = case.files.iter().map(|(path, text)| format!("{path}: {text}")).collect();
        assert_eq!(files, ["models/by_delete_insert.sql: delete+insert", "models/by_auto.sql: auto"]);
        assert!(matches!(&case.steps[..], [Step::Run(run), Step::Ask(_), Step::Ask(_)] if run.statuses.len() == 2));
        assert!(matches!(&case.steps[2], Step::Ask(ask) if ask.rows == Some(vec![vec!["auto".into()]])));
        assert!(declared(&["append"]).lack(&case).unwrap().is_some());
    }

    #[test]
    fn a_mistyped_key_or_need_is_refused() {
        for text in
            ["steps: [{run: run, skip: {}}]", "steps: [{query: x}]", "{needs: {indices: true}, steps: [{run: run}]}"]
        {
            assert!(Case::parse("x", text, "x", &declared(&[])).is_err(), "{text}");
        }
    }
}
