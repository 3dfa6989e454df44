//! What `--skip-unchanged` rests on, from the `system` tables.

use rabbet_sdk::serde_json::{from_str, json};
use rabbet_sdk::sql::{commas, escaped_literal};
use rabbet_sdk::survey::{Replies, inquiry, words};
use rabbet_sdk::{Need, Relation, RelationFacts, ScannedColumn, SessionFacts, Survey, Token};
use serde::Deserialize;

use crate::metadata::database_of;
use crate::{changes, pure};

/// A time that is read from text with no year gets this one.
const SETTINGS: &str = "select version(), timezone(), toYear(today()), toString(arraySort(groupArray((name, value)))),
  countIf(name like 'additional%filter%') as filters
from system.settings where changed and not match(name, '^database$|log|thread|memory|timeout|http|progress|priority|workload')";
/// Such a name can differ from a built-in one in letter case alone.
const ADDED_FUNCTIONS: &str = "select lower(name) from system.functions where origin != 'System'";

#[derive(Deserialize)]
struct Settings {
    _version: String,
    _zone: String,
    _year: String,
    _changed: String,
    filters: u64,
}

#[derive(Deserialize)]
struct Function {
    name: String,
}

#[derive(Deserialize)]
struct Table {
    database: String,
    name: String,
    engine: String,
    query: String,
    rows: Option<u64>,
    readers: u64,
    /// As JSON: each one's name, type and kind of default.
    columns: String,
    /// Which replica answered, and whether it first caught up with the others.
    host: String,
    is_in_step: u8,
}

/// A policy, or a grant. One with no table is on all of its database's.
#[derive(Deserialize)]
struct Rule {
    database: String,
    table: Option<String>,
    text: String,
}

pub fn session(survey: &Survey) -> Result<SessionFacts, Need> {
    let [settings, functions] = Replies::of(survey).ask([SETTINGS.into(), ADDED_FUNCTIONS.into()])?;
    if settings.rows::<Settings>()?.iter().any(|it| it.filters > 0) {
        return Err(Need::Doubt("a setting adds a filter to every query".into()));
    }
    Ok(SessionFacts {
        settings: settings.text()?,
        pure_functions: pure::functions(),
        added_functions: functions.rows::<Function>()?.into_iter().map(|function| function.name).collect(),
        pure_table_functions: words(pure::TABLES),
        ..SessionFacts::default()
    })
}

pub fn relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
    let (mut replies, mut inquiry) = (Replies::of(survey), inquiry(survey));
    let tokens = replies.tokens(&mut inquiry, changes::tokens)?;
    let [tables, row_policies, masks, grants] = replies.ask(queries(&inquiry.relations))?;
    let (tables, grants) = (tables.rows::<Table>()?, grants.rows::<Rule>().unwrap_or_default());
    let has_no_masks = masks.error().is_some_and(|error| error.contains("UNKNOWN_TABLE"));
    let masks = if has_no_masks { Some(Vec::new()) } else { masks.rows::<Rule>().ok() };
    let policies =
        row_policies.rows::<Rule>().ok().zip(masks).map(|(rows, masks)| Vec::from_iter(rows.into_iter().chain(masks)));
    let facts = |(relation, token): (&Relation, Token)| {
        let is_asked =
            |table: &&Table| Some(&table.database) == relation.schema.as_ref() && table.name == relation.name;
        match tables.iter().find(is_asked) {
            Some(table) => table.facts(token, policies.as_deref(), &grants),
            None if token == Token::Absent => token.into(),
            None => Token::unknown("it went away while it was checked").into(),
        }
    };
    Ok(inquiry.relations.iter().zip(tokens).map(facts).collect())
}

fn queries(relations: &[Relation]) -> [String; 4] {
    let databases = changes::databases(relations);
    let pairs = commas(relations.iter().map(|it| format!("({}, {})", database_of(it), escaped_literal(&it.name))));
    let tables = format!(
        "select t.database, t.name, t.engine, t.as_select, toString(t.total_rows), toString(t.readers), c.list, hostName(),
  toString(toUInt8(getSetting('select_sequential_consistency')))
from (
  select database, name, engine, as_select, total_rows, length(dependencies_table) as readers from system.tables
  where database in ({databases}) and has([{pairs}], (database, name))
) as t
join (
  select database, table,
    toJSONString(arrayMap(it -> [it.2, it.3, it.4], arraySort(groupArray((position, name, type, default_kind))))) as list
  from system.columns where database in ({databases}) and has([{pairs}], (database, table)) group by database, table
) as c on c.database = t.database and c.table = t.name"
    );
    let rules = |view: &str, text: &str| {
        format!(
            "select database, nullIf(table, ''), {text} as text from system.{view} where database in ({databases}) order by text"
        )
    };
    [
        tables,
        rules("row_policies", "name"),
        rules("masking_policies", "name"),
        rules("grants", "toString((user_name, role_name, access_type, column))"),
    ]
}

impl Table {
    fn is_under(&self, rule: &Rule) -> bool {
        rule.database == self.database && rule.table.as_ref().is_none_or(|table| *table == self.name)
    }

    fn facts(&self, token: Token, policies: Option<&[Rule]>, grants: &[Rule]) -> RelationFacts {
        let columns: Vec<[String; 3]> = from_str(&self.columns).unwrap_or_default();
        let has_default = |kinds: &[&str]| columns.iter().any(|[.., kind]| kinds.contains(&kind.as_str()));
        let token = match policies {
            None => Token::unknown("policies cannot be listed without `show row policies` and `show masking policies`"),
            Some(policies) if policies.iter().any(|policy| self.is_under(policy)) => {
                Token::unknown("it has a row policy or a masking policy")
            }
            _ if columns.is_empty() || has_default(&["ALIAS"]) => {
                Token::unknown("a column is computed when it is read")
            }
            _ if self.engine.starts_with("Shared") && self.is_in_step == 0 => {
                Token::unknown("a replica may lag, unless the profile has `database_engine: Shared`")
            }
            _ => token,
        };
        // In any other engine, which rows `final` keeps depends on columns that the query does not name.
        let is_plain = ["View", "MergeTree", "ReplicatedMergeTree", "SharedMergeTree"].contains(&self.engine.as_str());
        let scanned =
            |[name, data_type, _]: &[String; 3]| ScannedColumn { name: name.clone(), data_type: data_type.clone() };
        let grants: Vec<_> =
            grants.iter().filter(|it| it.table.is_some() && self.is_under(it)).map(|it| &it.text).collect();
        RelationFacts {
            activity: Some(self.host.clone()),
            view_query: self.query.clone(),
            columns: columns.iter().filter(|_| is_plain && !has_default(&["EPHEMERAL"])).map(scanned).collect(),
            attached: json!(grants).to_string(),
            effect: (self.readers > 0).then(|| "a materialized view reads what is written to it".into()),
            upkeep: has_default(&["DEFAULT", "MATERIALIZED"]).then(|| "a column has a default".into()),
            estimated_rows: self.rows,
            ..token.into()
        }
    }
}
