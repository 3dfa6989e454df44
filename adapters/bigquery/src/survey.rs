//! What `--skip-unchanged` rests on. It is read from the API, which bills nothing.

use rabbet_sdk::serde_json::{Value, json};
use rabbet_sdk::survey::{Replies, words};
use rabbet_sdk::{Need, Relation, RelationFacts, ScannedColumn, ServiceCall, SessionFacts, Subject, Survey, Token};
use serde::Deserialize;

use crate::metadata::names;
use crate::table::{Field, Table};
use crate::{changes, pure};

pub fn session(survey: &Survey) -> Result<SessionFacts, Need> {
    let [zone] = Replies::of(survey).ask(["select @@time_zone".into()])?;
    let plain = words(pure::VALUES);
    let safe = plain.iter().map(|name| format!("safe.{name}")).collect();
    Ok(SessionFacts { settings: zone.text()?, pure_functions: [plain, safe].concat(), ..SessionFacts::default() })
}

pub fn relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
    let mut replies = Replies::of(survey);
    survey.subjects.iter().map(|subject| facts(subject, &mut replies)).collect()
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Dataset {
    linked_dataset_source: Option<Value>,
    external_dataset_reference: Option<Value>,
}

fn facts(Subject { relation, is_built }: &Subject, replies: &mut Replies) -> Result<RelationFacts, Need> {
    let unreadable = |error: rabbet_sdk::serde_json::Error| Need::Doubt(format!("a resource cannot be read ({error})"));
    let both = names(&[relation.clone(), Relation { name: String::new(), ..relation.clone() }]);
    let about = |method| ServiceCall::new(method).with("of", both.first().cloned());
    let found = replies.call(ServiceCall::new("resources").with("of", both.clone()))?.resources::<Value>()?;
    let [resource, dataset] = &found[..] else { return Err(Need::Doubt("BigQuery left out a resource".into())) };
    let Some(table) = Option::<Table>::deserialize(resource).map_err(unreadable)? else {
        return Ok(Token::Absent.into());
    };
    let dataset = Option::<Dataset>::deserialize(dataset).map_err(unreadable)?.unwrap_or_default();

    let scanned = |field: &Field| ScannedColumn { name: field.name.clone(), data_type: field.whole_type() };
    let mut facts = RelationFacts {
        columns: table.fields().iter().map(scanned).collect(),
        exact_rows: table.num_rows.as_ref().and_then(|rows| rows.parse().ok()),
        bytes: table.num_bytes.as_ref().and_then(|bytes| bytes.parse().ok()),
        ..RelationFacts::default()
    };
    facts.token = match changes::token_of(&relation.name, resource).map_err(unreadable)? {
        _ if dataset.linked_dataset_source.is_some() => Token::unknown("its dataset is a share"),
        _ if dataset.external_dataset_reference.is_some() => Token::unknown("its dataset lies outside BigQuery"),
        _ if table.fields().iter().any(Field::has_policy) => Token::unknown("a column has a policy"),
        Token::View { .. } if resource["view"]["useLegacySql"] == true => Token::unknown("it is in legacy SQL"),
        Token::View { definition } => {
            facts.view_query = resource["view"]["query"].as_str().unwrap_or_default().to_owned();
            // A view's schema is as it was when the view was made, while its stars follow its tables.
            facts.columns.retain(|_| !definition.contains('*'));
            Token::View { definition: json!([table.last_modified_time, definition]).to_string() }
        }
        token @ Token::Rows { .. } => match replies.call(about("row_policies"))? {
            policies if policies.error().is_some() => Token::unknown(
                "its row access policies cannot be listed, which takes `bigquery.rowAccessPolicies.list`",
            ),
            policies if !policies.answer().rows.is_empty() => Token::unknown("it has a row access policy"),
            _ => token,
        },
        token => token,
    };
    // The time of ingestion is a value that no column holds.
    if table.time_partitioning.as_ref().is_some_and(|it| it.field.is_none()) {
        facts.columns.clear();
    }
    if *is_built {
        let policy = replies.call(about("access_policy"))?.resources::<Value>()?.pop().unwrap_or_default();
        facts.attached = json!([policy["bindings"], table.description, resource["labels"]]).to_string();
        facts.upkeep = match resource.get("expirationTime") {
            Some(_) => Some("it expires, which a build puts off".into()),
            None => table.fields().iter().any(Field::has_default).then(|| "a column has a default".into()),
        };
    }
    Ok(facts)
}
