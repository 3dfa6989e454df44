//! What `--skip-unchanged` rests on. It is read without `information_schema`, which would wake a warehouse.

use rabbet_sdk::serde_json::json;
use rabbet_sdk::sql::{escaped_literal, joined, quoted};
use rabbet_sdk::survey::{Replied, Replies, words};
use rabbet_sdk::{Need, RelationFacts, ScannedColumn, SessionFacts, Subject, Survey, Token};
use serde::{Deserialize, Serialize};

use crate::changes::last_commit;
use crate::pure;

/// Parts of the names of parameters that differ between runs, and change no result. Any other counts.
const IRRELEVANT: [&str; 8] =
    ["QUERY_TAG", "CLIENT_", "JDBC_", "ODBC_", "_TIMEOUT", "RESULT_FORMAT", "_LEVEL", "CACHED"];
/// The steps of `select *` on a table that nothing filters. `Generator` stands for one that is empty.
const PLAIN_STEPS: [&str; 4] = ["GlobalStats", "Result", "TableScan", "Generator"];
const POLICY_STEP: &str = "DynamicSecureView";

#[derive(Deserialize, Serialize)]
struct Parameter {
    key: String,
    value: Option<String>,
}

#[derive(Deserialize)]
struct Context {
    version: String,
    database: Option<String>,
}

#[derive(Deserialize)]
struct Database {
    name: String,
    origin: Option<String>,
}

/// A row of `show tables` or of `show views`.
#[derive(Deserialize)]
struct Object {
    name: String,
    created_on: String,
    comment: Option<String>,
    cluster_by: Option<String>,
    bytes: Option<u64>,
    text: Option<String>,
    is_external: Option<String>,
    is_event: Option<String>,
    is_hybrid: Option<String>,
    is_iceberg: Option<String>,
    is_dynamic: Option<String>,
    is_materialized: Option<String>,
}

#[derive(Deserialize)]
struct Column {
    name: String,
    #[serde(rename = "type")]
    data_type: String,
    default: Option<String>,
    expression: Option<String>,
    comment: Option<String>,
    #[serde(rename = "policy name")]
    policy: Option<String>,
}

#[derive(Deserialize)]
struct PlanStep {
    operation: String,
    expressions: Option<String>,
}

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Grant {
    privilege: String,
    grant_on: Option<String>,
    grantee_name: String,
}

#[derive(Deserialize)]
struct Value {
    value: String,
}

pub fn session(survey: &Survey) -> Result<SessionFacts, Need> {
    let queries = ["show parameters", "select current_version(), current_database()", "show databases"];
    let [parameters, context, databases] = Replies::of(survey).ask(queries.map(String::from))?;
    let mut parameters = parameters.named::<Parameter>()?;
    parameters.retain(|it| !IRRELEVANT.iter().any(|part| it.key.contains(part)));
    let context = context.rows::<Context>()?.pop().ok_or_else(|| Need::Doubt("Snowflake names no version".into()))?;
    let borrowed = databases.named::<Database>()?.into_iter().filter(|it| is_set(&it.origin));
    Ok(SessionFacts {
        settings: json!([context.version, parameters]).to_string(),
        default_database: context.database,
        pure_functions: words(pure::VALUES),
        pure_table_functions: words(pure::TABLES),
        memo: borrowed.map(|database| database.name).collect(),
        ..SessionFacts::default()
    })
}

pub fn relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
    let mut replies = Replies::of(survey);
    survey.subjects.iter().map(|subject| facts(survey, subject, &mut replies)).collect()
}

fn is_set(cell: &Option<String>) -> bool {
    cell.as_ref().is_some_and(|text| !text.is_empty())
}

/// `like` ignores case, and takes `_` for any letter.
fn find(listing: Replied, name: &str) -> Result<Option<Object>, Need> {
    if listing.error().is_some_and(|error| error.contains("does not exist")) {
        return Ok(None);
    }
    Ok(listing.named::<Object>()?.into_iter().find(|object| object.name == name))
}

impl Object {
    /// Such a table's rows can change outside Snowflake's sight, or by themselves.
    fn foreign_kind(&self) -> Option<&'static str> {
        let kinds = [
            (&self.is_external, "an external table"),
            (&self.is_event, "an event table"),
            (&self.is_hybrid, "a hybrid table"),
            (&self.is_iceberg, "an Iceberg table"),
            (&self.is_dynamic, "a dynamic table"),
            (&self.is_materialized, "a materialized view"),
        ];
        kinds.into_iter().find(|(flag, _)| matches!(flag.as_deref(), Some("Y" | "YES" | "true"))).map(|(_, kind)| kind)
    }
}

fn facts(
    survey: &Survey,
    Subject { relation, is_built }: &Subject,
    replies: &mut Replies,
) -> Result<RelationFacts, Need> {
    let unknown = |reason: &str| Ok(Token::unknown(reason).into());
    if survey.memo.as_array().is_some_and(|borrowed| borrowed.contains(&json!(relation.database))) {
        return unknown("its database is a share or a replica");
    }
    let schema = joined([&relation.database, &relation.schema].into_iter().flatten().map(|part| quoted(part)), ".");
    let mut show = |kinds: &str| {
        let [listing] =
            replies.ask([format!("show {kinds} like {} in schema {schema}", escaped_literal(&relation.name))])?;
        find(listing, &relation.name)
    };
    let (object, is_view) = match show("tables")? {
        Some(table) => (table, false),
        None => match show("views")? {
            Some(view) => (view, true),
            None if !is_built && show("streams")?.is_some() => return unknown("it is a stream"),
            None => return Ok(Token::Absent.into()),
        },
    };
    if let Some(kind) = object.foreign_kind() {
        return unknown(&format!("it is {kind}"));
    }

    let [columns, plan] =
        replies.ask([format!("describe table {relation}"), format!("explain select * from {relation}")])?;
    let (columns, plan) = (columns.named::<Column>()?, plan.named::<PlanStep>()?);
    // A mask that comes with a tag is in no listing that needs no warehouse. The plan has it in the column's place.
    let shown_as = joined(plan.iter().filter(|it| it.operation == "Result").flat_map(|it| &it.expressions), ",");
    let scanned = |column: &Column| ScannedColumn { name: column.name.clone(), data_type: column.data_type.clone() };
    let mut facts = RelationFacts { columns: columns.iter().map(scanned).collect(), ..RelationFacts::default() };
    facts.token = match object.text {
        _ if columns.iter().any(|column| is_set(&column.policy)) => Token::unknown("it has a masking policy"),
        Some(text) if is_view && !text.is_empty() => {
            let is_filtered = plan.iter().any(|step| step.operation == POLICY_STEP);
            if is_filtered {
                Token::unknown("it has a row access policy, or reads what has")
            } else {
                (facts.shown_as, facts.view_query) = (shown_as, text.clone());
                Token::View { definition: format!("{} {text}", object.created_on) }
            }
        }
        _ if is_view => Token::unknown("its definition is hidden"),
        _ if !plan.iter().all(|step| PLAIN_STEPS.contains(&&*step.operation)) => Token::unknown("a policy filters it"),
        _ if columns.iter().any(|column| is_set(&column.expression)) => Token::unknown("it has a virtual column"),
        _ => {
            let [commit] = replies.ask([format!("select {}", last_commit(relation))])?;
            let commit =
                commit.rows::<Value>()?.pop().ok_or_else(|| Need::Doubt("Snowflake names no commit".into()))?;
            let value = json!([object.created_on, commit.value, facts.columns, shown_as]).to_string();
            Token::Rows { value, modified_at: None }
        }
    };
    if survey.build.is_some() && matches!(facts.token, Token::Rows { .. }) {
        let [count] = replies.ask([format!("select count(*) from {relation}")])?;
        facts.exact_rows = count.rows::<Value>()?.pop().and_then(|count| count.value.parse().ok());
    }
    if *is_built {
        let [held, future] =
            replies.ask([format!("show grants on {relation}"), format!("show future grants in schema {schema}")])?;
        let mut grants = [held.named::<Grant>()?, future.named().unwrap_or_default()];
        grants.iter_mut().for_each(|grants| grants.sort());
        let comments: Vec<_> = columns.iter().map(|column| &column.comment).collect();
        facts.attached = json!([grants, object.comment, object.cluster_by, comments]).to_string();
        facts.upkeep = columns.iter().any(|column| is_set(&column.default)).then(|| "a column has a default".into());
    }
    Ok(RelationFacts { bytes: object.bytes, ..facts })
}
