//! The `merge` strategy, with the `merge_*` options that dbt-duckdb reads.

use std::collections::BTreeMap;

use rabbet_sdk::serde_json::{self, Map, Value};
use rabbet_sdk::sql::{all_of, commas, literal};
use rabbet_sdk::upsert::{self, SOURCE, TARGET};
use rabbet_sdk::{Batch, Fault};
use serde::Deserialize;
use serde::de::DeserializeOwned;

type Assignments = BTreeMap<String, Value>;

pub struct Options {
    using: Vec<String>,
    returning: Vec<String>,
    when_matched: Vec<Clause>,
    when_not_matched: Vec<Clause>,
}

#[derive(Default, Deserialize)]
struct Clauses {
    when_matched: Option<Vec<Clause>>,
    when_not_matched: Option<Vec<Clause>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Clause {
    action: Option<Action>,
    mode: Mode,
    by: Option<String>,
    condition: Option<OneOrMany>,
    update: Update,
    insert: Insert,
    set_expressions: Assignments,
    error_message: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum OneOrMany {
    One(String),
    Many(Vec<String>),
}

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Action {
    Update,
    Insert,
    Delete,
    DoNothing,
    Error,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Mode {
    #[default]
    ByName,
    ByPosition,
    Star,
    Explicit,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Update {
    include: Vec<String>,
    exclude: Vec<String>,
    set_expressions: Assignments,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Insert {
    columns: Vec<String>,
    values: Vec<Value>,
}

/// The options that `merge_clauses` replaces.
const SHORTHANDS: [&str; 5] = [
    "merge_update_condition",
    "merge_insert_condition",
    "merge_update_columns",
    "merge_exclude_columns",
    "merge_update_set_expressions",
];

fn option<T: DeserializeOwned>(config: &Map<String, Value>, name: &str) -> Result<Option<T>, Fault> {
    serde_json::from_value(config.get(name).cloned().unwrap_or_default())
        .map_err(|error| Fault::new(format!("`{name}` is not valid: {error}")))
}

fn is_set(value: &Value) -> bool {
    !(value.is_null() || value.as_array().is_some_and(Vec::is_empty) || value.as_object().is_some_and(Map::is_empty))
}

impl Options {
    pub fn read(config: &Map<String, Value>) -> Result<Self, Fault> {
        let clauses: Option<Clauses> = option(config, "merge_clauses")?;
        if let Some(Clauses { when_matched, when_not_matched }) = &clauses {
            if let Some(name) = SHORTHANDS.iter().find(|name| config.get(**name).is_some_and(is_set)) {
                return Err(Fault::new(format!("`{name}` cannot be set beside `merge_clauses`"))
                    .hint("say the same inside `merge_clauses`"));
            }
            let lists = || [when_matched, when_not_matched].into_iter().flatten();
            if lists().next().is_none() || lists().any(Vec::is_empty) {
                return Err(Fault::new("`merge_clauses` needs `when_matched` or `when_not_matched`, with a clause"));
            }
        }
        let clauses = clauses.unwrap_or_default();
        let update = Clause {
            action: Some(Action::Update),
            mode: Mode::Explicit,
            condition: option(config, "merge_update_condition")?,
            update: Update {
                set_expressions: option(config, "merge_update_set_expressions")?.unwrap_or_default(),
                ..Update::default()
            },
            ..Clause::default()
        };
        let condition = option(config, "merge_insert_condition")?;
        let insert = Clause { action: Some(Action::Insert), condition, ..Clause::default() };
        Ok(Self {
            using: option(config, "merge_on_using_columns")?.unwrap_or_default(),
            returning: option(config, "merge_returning_columns")?.unwrap_or_default(),
            when_matched: clauses.when_matched.unwrap_or(vec![update]),
            when_not_matched: clauses.when_not_matched.unwrap_or(vec![insert]),
        })
    }

    /// Whether the merge can change old rows that the batch lacks.
    pub fn reaches_unmatched_rows(&self) -> bool {
        self.when_not_matched
            .iter()
            .any(|clause| clause.by.as_ref().is_some_and(|by| !by.eq_ignore_ascii_case("target")))
    }

    pub fn statement(&self, batch: &Batch) -> Result<String, Fault> {
        let mut matches = match &self.using[..] {
            [] => upsert::key_matches(batch, upsert::not_distinct),
            using => using.iter().map(|column| format!("{SOURCE}.{column} = {TARGET}.{column}")).collect(),
        };
        if matches.is_empty() {
            matches.push("false".into());
        }
        let on = all_of(matches.iter().chain(&batch.predicates));
        let mut sql = format!("merge into {} as {TARGET}\nusing {} as {SOURCE}\non {on}", batch.target, batch.staged);
        for (when, clauses) in [("matched", &self.when_matched), ("not matched", &self.when_not_matched)] {
            for clause in clauses {
                sql += &format!("\nwhen {when}{} then {}", clause.filter(), clause.action(batch)?);
            }
        }
        if !self.returning.is_empty() {
            sql += &format!("\nreturning {}", commas(&self.returning));
        }
        Ok(sql)
    }
}

impl Clause {
    fn filter(&self) -> String {
        let by = self.by.as_ref().map(|by| format!(" by {by}")).unwrap_or_default();
        match &self.condition {
            Some(OneOrMany::One(condition)) if !condition.is_empty() => format!("{by} and {}", all_of([condition])),
            Some(OneOrMany::Many(conditions)) if !conditions.is_empty() => format!("{by} and {}", all_of(conditions)),
            _ => by,
        }
    }

    fn action(&self, batch: &Batch) -> Result<String, Fault> {
        let action = self.action.ok_or_else(|| Fault::new("each of `merge_clauses` needs an `action`"))?;
        let every_column = || batch.columns.iter().map(|column| column.sql.clone()).collect();
        Ok(match (action, self.mode) {
            (Action::Update, _) if !self.set_expressions.is_empty() => update(Vec::new(), &self.set_expressions),
            (Action::Update, Mode::ByName) => update(every_column(), &Assignments::new()),
            (Action::Update, Mode::ByPosition) => "update by position".into(),
            (Action::Update, Mode::Star) => "update set *".into(),
            (Action::Update, Mode::Explicit) => update(self.update.columns(batch)?, &self.update.set_expressions),
            (Action::Insert, Mode::ByName) => {
                format!("insert ({}) values ({})", commas(&batch.columns), upsert::source_columns(&batch.columns))
            }
            (Action::Insert, Mode::ByPosition) => "insert by position".into(),
            (Action::Insert, Mode::Star) => "insert *".into(),
            (Action::Insert, Mode::Explicit) => {
                let values = commas(self.insert.values.iter().map(expression));
                format!("insert ({}) values ({values})", commas(&self.insert.columns))
            }
            (Action::Delete, _) => "delete".into(),
            (Action::DoNothing, _) => "do nothing".into(),
            (Action::Error, _) => format!("error {}", self.error_message.as_deref().map(literal).unwrap_or_default()),
        })
    }
}

impl Update {
    fn columns(&self, batch: &Batch) -> Result<Vec<String>, Fault> {
        match (&self.include[..], &self.exclude[..]) {
            ([], excluded) => {
                let is_kept = |column: &&String| !excluded.iter().any(|name| is_same_column(name, column));
                Ok(batch.updated.iter().filter(is_kept).cloned().collect())
            }
            (included, []) => Ok(included.to_vec()),
            _ => Err(Fault::new("a merge clause's `update` takes `include` or `exclude`, not both")),
        }
    }
}

fn is_same_column(a: &str, b: &str) -> bool {
    a.trim_matches('"').eq_ignore_ascii_case(b.trim_matches('"'))
}

fn expression(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Copies `columns` from the batch, except those that `expressions` set.
fn update(mut columns: Vec<String>, expressions: &Assignments) -> String {
    columns.retain(|column| !expressions.keys().any(|name| is_same_column(name, column)));
    let set = expressions.iter().map(|(column, value)| format!("{column} = {}", expression(value)));
    let all: Vec<_> = set.chain(columns.iter().map(|column| format!("{column} = {SOURCE}.{column}"))).collect();
    if all.is_empty() { "do nothing".into() } else { format!("update set {}", commas(all)) }
}
