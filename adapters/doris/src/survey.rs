//! What `--skip-unchanged` rests on.
//!
//! Only an administrator may list row policies, so they are looked for in the plan of `select *`, as masks are.

use rabbet_sdk::serde_json::json;
use rabbet_sdk::sql::{escaped_literal, joined};
use rabbet_sdk::survey::{Replies, inquiry, words};
use rabbet_sdk::{Need, RelationFacts, ScannedColumn, SessionFacts, Subject, Survey, Token};
use serde::{Deserialize, Serialize};

use crate::{changes, pure};

/// Parts of the names of the variables that can change a result.
const RELEVANT: [&str; 12] = [
    "time_zone",
    "sql_mode",
    "version",
    "decimal",
    "strict",
    "precision",
    "group_concat",
    "_limit",
    "skip_",
    "hidden",
    "udf",
    "dialect",
];
/// Under these, a query may mean something else than it seems to.
const FORBIDDEN: [(&str, &str); 2] = [("prefer_udf_over_builtin", "false"), ("sql_dialect", "doris")];
/// Doris adds this condition itself, for a table with a unique key.
const DELETE_SIGN: &str = "__DORIS_DELETE_SIGN__";

#[derive(Deserialize, Serialize)]
struct Variable {
    name: String,
    value: Option<String>,
}

#[derive(Deserialize)]
struct Line {
    text: String,
}

#[derive(Deserialize)]
struct Size {
    rows: Option<u64>,
}

pub fn session(survey: &Survey) -> Result<SessionFacts, Need> {
    let [variables] = Replies::of(survey).ask(["show variables".into()])?;
    let mut variables = variables.rows::<Variable>()?;
    variables.retain(|variable| RELEVANT.iter().any(|part| variable.name.contains(part)));
    for (name, usual) in FORBIDDEN {
        if variables.iter().any(|it| it.name == name && it.value.as_deref() != Some(usual)) {
            return Err(Need::Doubt(format!("`{name}` is not `{usual}`")));
        }
    }
    Ok(SessionFacts {
        settings: json!(variables).to_string(),
        default_database: Some("internal".into()),
        pure_functions: words(pure::VALUES),
        pure_table_functions: words(pure::TABLES),
        ..SessionFacts::default()
    })
}

pub fn relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
    let mut replies = Replies::of(survey);
    let tokens = replies.tokens(&mut inquiry(survey), changes::tokens)?;
    survey.subjects.iter().zip(tokens).map(|(subject, token)| facts(subject, token, &mut replies)).collect()
}

fn facts(Subject { relation, is_built }: &Subject, token: Token, replies: &mut Replies) -> Result<RelationFacts, Need> {
    if matches!(token, Token::Absent | Token::Unknown { .. }) {
        return Ok(token.into());
    }
    if relation.database.as_deref().is_some_and(|catalog| catalog != "internal") {
        return Ok(Token::unknown("it is in an external catalog").into());
    }
    let (schema, name) =
        (escaped_literal(relation.schema.as_deref().unwrap_or_default()), escaped_literal(&relation.name));
    let listed = |cells: &str, view: &str| {
        format!("select {cells} from information_schema.{view} where table_schema = {schema} and table_name = {name}")
    };
    let queries =
        [format!("describe {relation}"), format!("explain select * from {relation}"), listed("table_rows", "tables")];
    let [columns, plan, size] = replies.ask(queries)?;
    let plan = plan.rows::<Line>()?;
    let lines = |label: &'static str| plan.iter().filter_map(move |line| Some(line.text.split_once(label)?.1));
    // A filter on the column that a table is partitioned by may show only in the partitions that are read.
    let shown_as = joined(["PREDICATES:", "projections:", "partitions="].into_iter().flat_map(lines), "\n");
    let is_filtered =
        lines("PREDICATES:").any(|it| !it.contains(DELETE_SIGN) || it.contains(" AND ") || it.contains(", "));

    let mut facts = RelationFacts { columns: columns.rows::<ScannedColumn>()?, ..RelationFacts::default() };
    facts.estimated_rows = size.rows::<Size>()?.pop().and_then(|size| size.rows);
    facts.token = match token {
        Token::View { definition } => {
            (facts.view_query, facts.shown_as) = (definition.clone(), shown_as);
            Token::View { definition }
        }
        _ if is_filtered => Token::unknown("a row policy filters it"),
        _ if lines("projections:").any(|line| line.contains('(')) => Token::unknown("a column is masked"),
        Token::Rows { value, modified_at } => {
            let has_default = value.contains("DEFAULT CURRENT_") || value.contains("AUTO_INCREMENT");
            facts.upkeep = has_default.then(|| "a column has a default".into());
            Token::Rows { value: format!("{value}\n{shown_as}"), modified_at }
        }
        other => other,
    };
    if *is_built {
        let [grants] = replies.ask([listed("grantee, privilege_type", "table_privileges") + " order by 1, 2"])?;
        facts.attached = grants.text().unwrap_or_default();
    }
    Ok(facts)
}
