//! What `--skip-unchanged` rests on. Each query needs compute, so one asks the catalog about all the relations, and one
//! more asks for their histories.

use std::collections::{BTreeMap, HashMap};

use rabbet_sdk::serde_json::json;
use rabbet_sdk::sql::{commas, escaped_literal, joined};
use rabbet_sdk::survey::{Replies, words};
use rabbet_sdk::{Need, Relation, RelationFacts, ScannedColumn, SessionFacts, Survey, Token};
use serde::{Deserialize, Serialize};

use crate::history::{self, Commit};
use crate::metadata::{INFORMATION, in_schema};
use crate::pure;

const HISTORIES_A_QUERY: usize = 50;
/// Parts of the names of the settings that can change a result. A cluster has thousands of others.
const RELEVANT: [&str; 8] =
    ["ansi", "legacy", "timezone", "collation", "casesensitive", "decimal", "timestamptype", "storeassignment"];
/// A view of `information_schema`, and a [`Fact`]'s last four cells.
const FACTS: [(&str, &str); 8] = [
    ("tables", "'table', table_type, data_source_format, comment"),
    ("tables", "'altered', cast(last_altered as string), '', ''"),
    ("views", "'view', view_definition, '', ''"),
    ("columns", "'column', cast(ordinal_position as string), column_name, full_data_type"),
    ("columns", "'attached', 'comment', column_name, comment"),
    ("table_privileges", "'attached', 'grant', grantee, privilege_type"),
    ("column_masks", "'policy', 'it has a column mask', '', ''"),
    ("row_filters", "'policy', 'it has a row filter', '', ''"),
];
/// These name a relation's catalog and schema otherwise. Only an administrator is shown the policies that tags bring.
const TAG_FACTS: [(&str, &str); 2] = [
    ("table_tags", "'attached', 'tag', tag_name, tag_value"),
    ("column_tags", "'policy', 'a column has a tag, which may bring a policy with it', '', ''"),
];

#[derive(Deserialize, Serialize, PartialEq, Eq, PartialOrd, Ord)]
struct Setting {
    key: String,
    value: Option<String>,
}

/// One thing that the catalog says of a relation.
#[derive(Deserialize)]
struct Fact {
    catalog: String,
    schema: String,
    table: String,
    kind: FactKind,
    first: Option<String>,
    second: Option<String>,
    third: Option<String>,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
enum FactKind {
    Table,
    Altered,
    View,
    Column,
    Attached,
    Policy,
}

#[derive(Deserialize)]
struct Detail {
    #[serde(rename = "sizeInBytes")]
    bytes: Option<u64>,
}

pub fn session(survey: &Survey) -> Result<SessionFacts, Need> {
    let version = "select current_version().dbsql_version, current_version().dbr_version, current_timezone()";
    let [version, settings] = Replies::of(survey).ask([version.into(), "set -v".into()])?;
    let mut settings = settings.rows::<Setting>()?;
    settings.retain(|setting| RELEVANT.iter().any(|part| setting.key.to_lowercase().contains(part)));
    settings.sort();
    Ok(SessionFacts {
        settings: json!([version.text()?, settings]).to_string(),
        pure_functions: words(pure::VALUES),
        pure_table_functions: words(pure::TABLES),
        ..SessionFacts::default()
    })
}

pub fn relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
    let mut replies = Replies::of(survey);
    let relations: Vec<_> = survey.subjects.iter().map(|subject| &subject.relation).collect();
    let mut listed = HashMap::<_, Vec<_>>::new();
    for reply in replies.ask_each(catalog(&relations).into_iter().collect())? {
        for fact in reply.rows::<Fact>()? {
            listed
                .entry([&fact.catalog, &fact.schema, &fact.table].map(|it| it.to_lowercase()))
                .or_default()
                .push(fact);
        }
    }
    let read = |relation: &&Relation| match place_of(relation) {
        Some(_) => from_catalog(listed.get(&name_of(relation)).map_or(&[], Vec::as_slice)),
        None => (Token::unknown("it is outside Unity Catalog").into(), false),
    };
    let (mut facts, is_delta): (Vec<_>, Vec<_>) = relations.iter().map(read).unzip();

    let tables: Vec<_> = relations.iter().copied().enumerate().filter(|(place, _)| is_delta[*place]).collect();
    let groups: Vec<_> = tables.chunks(HISTORIES_A_QUERY).collect();
    let mut histories = Vec::new();
    for (group, reply) in groups.iter().zip(replies.ask_each(groups.iter().map(|it| history::query(it)).collect())?) {
        // One table that this user may not read fails the query for all.
        let alone = group.chunks(1).filter(|_| reply.error().is_some() && group.len() > 1);
        let again = replies.ask_each(alone.map(history::query).collect())?;
        histories.extend(again.into_iter().chain([reply]).flat_map(|it| it.rows::<Commit>().unwrap_or_default()));
    }
    for (place, table) in tables {
        facts[place].token =
            history::token(histories.iter().filter(|it| it.place == place).collect(), survey.build.as_ref());
        if survey.wants_bytes {
            let [detail] = replies.ask([format!("describe detail {table}")])?;
            facts[place].bytes = detail.named::<Detail>()?.pop().and_then(|detail| detail.bytes);
        }
    }
    Ok(facts)
}

fn name_of(relation: &Relation) -> [String; 3] {
    let part = |part: &Option<String>| part.as_deref().unwrap_or_default().to_lowercase();
    [part(&relation.database), part(&relation.schema), relation.name.to_lowercase()]
}

fn place_of(relation: &Relation) -> Option<String> {
    in_schema(relation.database.as_deref(), relation.schema.as_deref()?)
}

/// None if none of them is in Unity Catalog.
fn catalog(relations: &[&Relation]) -> Option<String> {
    let mut names = BTreeMap::<_, Vec<_>>::new();
    for (place, relation) in relations.iter().filter_map(|relation| Some((place_of(relation)?, relation))) {
        names.entry(place).or_default().push(escaped_literal(&relation.name.to_lowercase()));
    }
    let among =
        joined(names.iter().map(|(place, names)| format!("({place} and table_name in ({}))", commas(names))), " or ");
    let plain = FACTS.map(|(view, cells)| (format!("{INFORMATION}.`{view}`"), cells));
    let tagged = TAG_FACTS.map(|(view, cells)| {
        let renamed = "catalog_name as table_catalog, schema_name as table_schema, table_name, tag_name, tag_value";
        (format!("(select {renamed} from {INFORMATION}.`{view}`)"), cells)
    });
    let select = |(view, cells): (String, &str)| {
        let names = ["kind", "first", "second", "third"];
        let cells = commas(cells.splitn(4, ", ").zip(names).map(|(cell, name)| format!("{cell} as {name}_cell")));
        format!("select table_catalog, table_schema, table_name, {cells} from {view} where {among}")
    };
    (!names.is_empty()).then(|| joined(plain.into_iter().chain(tagged).map(select), "\nunion all\n"))
}

/// Also says whether its history will give its token.
fn from_catalog(facts: &[Fact]) -> (RelationFacts, bool) {
    let all = |kind: FactKind| facts.iter().filter(move |fact| fact.kind == kind);
    let text = |kind| all(kind).next().map(|fact| fact.first.clone().unwrap_or_default());
    let Some(table) = all(FactKind::Table).next() else { return (Token::Absent.into(), false) };
    let mut columns: Vec<_> = all(FactKind::Column).collect();
    columns.sort_by_key(|column| column.first.as_ref().and_then(|place| place.parse::<u32>().ok()));
    let scanned = |it: &Fact| Some(ScannedColumn { name: it.second.clone()?, data_type: it.third.clone()? });
    let mut attached: Vec<_> = all(FactKind::Attached).map(|it| [&it.first, &it.second, &it.third]).collect();
    attached.sort();

    let kind = table.first.as_deref().unwrap_or_default();
    let is_stored = kind.starts_with("MANAGED") || kind.starts_with("EXTERNAL");
    let view_query = text(FactKind::View).filter(|_| kind == "VIEW").unwrap_or_default();
    let (token, is_delta) = match text(FactKind::Policy) {
        Some(policy) => (Token::unknown(policy), false),
        None if !view_query.is_empty() => {
            (Token::View { definition: json!([text(FactKind::Altered), view_query]).to_string() }, false)
        }
        None if kind == "VIEW" => (Token::unknown("its definition is shown only to its owner"), false),
        None if !is_stored => (Token::unknown(format!("it is a {}", kind.to_lowercase().replace('_', " "))), false),
        None => (Token::unknown("it is not a Delta table"), table.second.as_deref() == Some("DELTA")),
    };
    let columns = columns.into_iter().map(scanned).collect::<Option<_>>().unwrap_or_default();
    (
        RelationFacts { view_query, columns, attached: json!([table.third, attached]).to_string(), ..token.into() },
        is_delta,
    )
}
