//! What `--skip-unchanged` rests on.

use rabbet_sdk::sql::joined;
use rabbet_sdk::survey::{Replies, inquiry, words};
use rabbet_sdk::{Build, Need, RelationFacts, ScannedColumn, SessionFacts, Subject, Survey, Token};
use serde::Deserialize;

use crate::metadata::rows_of;
use crate::{changes, pure};

/// How the statements start that add one snapshot to a table that exists.
const WRITES: [&str; 4] = ["insert", "merge", "delete", "update"];

#[derive(Deserialize)]
struct Surroundings {
    catalog: Option<String>,
}

#[derive(Deserialize)]
struct Snapshot {
    id: String,
    parent: Option<String>,
    records: Option<u64>,
    /// Whether it has files that hide some of those records.
    has_deletes: Option<bool>,
}

pub fn session(survey: &Survey) -> Result<SessionFacts, Need> {
    let facts = "select current_catalog, version(), current_timezone(), current_user, current_path";
    let [facts, properties] = Replies::of(survey).ask([facts.into(), "show session".into()])?;
    Ok(SessionFacts {
        settings: facts.text()? + &properties.text()?,
        default_database: facts.rows::<Surroundings>()?.pop().and_then(|it| it.catalog),
        pure_functions: words(pure::VALUES),
        pure_table_functions: words(pure::TABLES),
        ..SessionFacts::default()
    })
}

pub fn relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
    let mut replies = Replies::of(survey);
    let tokens = replies.tokens(&mut inquiry(survey), changes::tokens)?;
    let facts = |(subject, token)| facts(subject, token, survey.build.as_ref(), &mut replies);
    survey.subjects.iter().zip(tokens).map(facts).collect()
}

fn facts(subject: &Subject, token: Token, build: Option<&Build>, replies: &mut Replies) -> Result<RelationFacts, Need> {
    let Subject { relation, is_built } = subject;
    let mut facts = RelationFacts::from(token.clone());
    match token {
        Token::View { definition } => {
            facts.view_query = query_of(&definition);
            // Someone else's view reads with its owner's filters and masks, which only its own plan shows.
            if !is_built {
                let [plan] = replies.ask([changes::explain(relation)])?;
                let plan = changes::text(plan.answer()).unwrap_or_default();
                facts.shown_as = joined(plan.lines().filter(|line| !line.contains("Estimates:")), "\n");
                if plan.is_empty() || plan.lines().any(|line| line.contains("[table = ") && !line.contains("$data@")) {
                    facts.token = Token::unknown("it reads something that is no Iceberg table");
                }
            }
        }
        Token::Rows { value, .. } => {
            let current = snapshot_of(&value);
            let [columns, snapshots] = replies.ask([
                format!(
                    "select column_name, data_type from {} order by ordinal_position",
                    rows_of(relation, "columns")
                ),
                format!(
                    "select snapshot_id, parent_id, element_at(summary, 'total-records'),
  element_at(summary, 'total-delete-files') <> '0'
from {} order by committed_at desc limit 100",
                    changes::beside(relation, "snapshots")
                ),
            ])?;
            let snapshots = snapshots.rows::<Snapshot>()?;
            let find = |id: &str| snapshots.iter().find(|snapshot| snapshot.id == id);
            facts.columns = columns.rows::<ScannedColumn>()?;
            facts.estimated_rows = find(current).and_then(|it| it.records);
            facts.exact_rows = find(current).filter(|it| it.has_deletes == Some(false)).and_then(|it| it.records);
            // A rollback brings an earlier token back, and leaves the later snapshots listed.
            facts.activity = snapshots.first().map(|latest| latest.id.clone());
            if let Some(Build { earlier, openings }) = build {
                let earlier = earlier.as_deref().map(snapshot_of);
                let line = std::iter::successors(find(current), |it| find(it.parent.as_ref()?)).take(snapshots.len());
                let added = line.take_while(|it| Some(&*it.id) != earlier).filter(|it| it.parent.is_some()).count();
                if added > openings.iter().filter(|opening| WRITES.iter().any(|verb| opening.starts_with(verb))).count()
                {
                    facts.token = Token::unknown("something else wrote to it while it was built");
                }
            }
        }
        _ => return Ok(facts),
    }
    if *is_built {
        let [grants] = replies.ask([format!(
            "select grantee, privilege_type from {} order by 1, 2",
            rows_of(relation, "table_privileges")
        )])?;
        facts.attached = grants.text()?;
    }
    Ok(facts)
}

/// A table's token starts with its snapshot.
fn snapshot_of(token: &str) -> &str {
    token.lines().next().unwrap_or_default()
}

/// Trino prints a view's query after the line that ends so. Its comment comes before that, and may hold any text.
fn query_of(definition: &str) -> String {
    let starts = [" SECURITY DEFINER AS\n", " SECURITY INVOKER AS\n"];
    let outside_strings = |(at, _): &(usize, &str)| definition[..*at].matches('\'').count().is_multiple_of(2);
    let found = starts.iter().flat_map(|start| definition.match_indices(start)).filter(outside_strings).min();
    found.map(|(at, start)| definition[at + start.len()..].to_owned()).unwrap_or_default()
}
