//! What `--skip-unchanged` rests on.
//!
//! A table's version is a digest of its rows, since InnoDB's clock says nothing of the second in which it was built. Once
//! that second is over, the clock's token is a stamp that spares the scan.

use rabbet_sdk::serde_json::json;
use rabbet_sdk::sql::{commas, literal};
use rabbet_sdk::survey::{Replies, inquiry, words};
use rabbet_sdk::{Inquiry, Need, Relation, RelationFacts, ScannedColumn, SessionFacts, Survey, Token};
use serde::Deserialize;

use crate::changes::{self, listing};
use crate::pure;

const VARIABLES: &str = "version sql_mode old_mode time_zone system_time_zone collation_connection collation_server \
    div_precision_increment group_concat_max_len lc_time_names default_week_format max_sort_length max_allowed_packet \
    sql_select_limit default_storage_engine explicit_defaults_for_timestamp default_regex_flags";
const NAMES: [&str; 2] = ["table_schema", "table_name"];
/// A write in the second of the last would not move `update_time`. The list of transactions lags by a tenth.
const WAIT: &str = "do sleep(1.15 - microsecond(now(6)) / 1e6)";

#[derive(Deserialize)]
struct Routine {
    name: String,
}

/// One thing that the catalog says of a relation.
#[derive(Deserialize)]
struct Fact {
    schema: String,
    table: String,
    first: Option<String>,
    second: Option<String>,
    third: Option<String>,
}

impl Fact {
    fn cells(&self) -> [&str; 3] {
        [&self.first, &self.second, &self.third].map(|cell| cell.as_deref().unwrap_or_default())
    }
}

/// The server may keep names in lower case.
fn about<'f>(facts: &'f [Fact], relation: &Relation) -> Vec<[&'f str; 3]> {
    let schema = relation.schema.as_deref().unwrap_or_default();
    let named = |same: fn(&str, &str) -> bool| -> Vec<_> {
        facts.iter().filter(|it| same(&it.schema, schema) && same(&it.table, &relation.name)).map(Fact::cells).collect()
    };
    Some(named(str::eq)).filter(|found| !found.is_empty()).unwrap_or_else(|| named(str::eq_ignore_ascii_case))
}

pub fn session(survey: &Survey) -> Result<SessionFacts, Need> {
    let [variables, routines] = Replies::of(survey).ask([
        format!("show variables where variable_name in ({})", commas(VARIABLES.split(' ').map(literal))),
        "select distinct lower(routine_name) from information_schema.routines
where routine_type = 'FUNCTION' and routine_schema <> 'sys'"
            .into(),
    ])?;
    let settings = variables.text()?;
    if ["ANSI_QUOTES", "NO_BACKSLASH_ESCAPES", "ORACLE"].iter().any(|mode| settings.contains(mode)) {
        return Err(Need::Doubt("its `sql_mode` changes how SQL is read".into()));
    }
    let added_functions = routines.rows::<Routine>()?.into_iter().map(|routine| routine.name).collect();
    Ok(SessionFacts { settings, pure_functions: words(pure::VALUES), added_functions, ..SessionFacts::default() })
}

pub fn relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
    let mut replies = Replies::of(survey);
    let mut inquiry = Inquiry { after_writes: survey.build.is_some(), ..inquiry(survey) };
    let relations = inquiry.relations.clone();
    if !changes::is_mariadb(&inquiry) {
        replies.ask(["set session information_schema_stats_expiry = 0".into()])?;
    }
    // Such a column gets today's date when it is read as a moment.
    let whole_type = "concat_ws(' ', column_type, collation_name, if(data_type = 'time', curdate(), null))";
    let is_filled =
        "concat_ws(' ', extra, column_default) regexp 'auto_increment|generated|timestamp|now|uuid|rand|next'";
    let [tables, columns] = replies.ask([
        listing(
            &relations,
            "concat_ws(' ', create_time, update_time), table_rows, update_time >= now()",
            "tables",
            NAMES,
        ),
        listing(&relations, &format!("column_name, {whole_type}, {is_filled}, ordinal_position"), "columns", NAMES)
            + "\norder by 6",
    ])?;
    let (tables, columns) = (tables.rows::<Fact>()?, columns.rows::<Fact>()?);
    let mut others = survey.subjects.iter().filter(|subject| !subject.is_built);
    if survey.may_wait && others.any(|it| about(&tables, &it.relation).iter().any(|[.., is_fresh]| *is_fresh == "1")) {
        replies.ask([WAIT.into()])?;
    }
    let stamps = replies.tokens(&mut inquiry, changes::tokens)?;

    let built: Vec<_> = survey.subjects.iter().filter(|it| it.is_built).map(|it| it.relation.clone()).collect();
    let mut fittings = Vec::new();
    for reply in replies.ask_each(if built.is_empty() { Vec::new() } else { fitting_queries(&built) })? {
        fittings.extend(reply.rows::<Fact>()?);
    }
    let facts = |((relation, stamp), token): ((&Relation, Token), Token)| {
        let (table, columns, mut fittings) =
            (about(&tables, relation).pop(), about(&columns, relation), about(&fittings, relation));
        fittings.sort();
        let scanned = |[name, kind, _]: &[&str; 3]| ScannedColumn { name: (*name).into(), data_type: (*kind).into() };
        let is_view = matches!(token, Token::View { .. });
        RelationFacts {
            stamp: if let Token::Rows { value, .. } = stamp { Some(value) } else { None },
            activity: table.map(|[times, ..]| times.to_owned()),
            view_query: if let Token::View { definition } = &token { definition.clone() } else { String::new() },
            columns: columns.iter().map(scanned).collect(),
            attached: json!(fittings).to_string(),
            effect: fittings.iter().find(|[kind, ..]| *kind == "effect").map(|[_, effect, _]| (*effect).into()),
            upkeep: columns.iter().any(|[.., it]| *it == "1" && !is_view).then(|| "a column has a default".into()),
            estimated_rows: table.and_then(|[_, rows, _]| rows.parse().ok()),
            ..token.into()
        }
    };
    Ok(relations.iter().zip(stamps).zip(changes::scan_tokens(&inquiry)).map(facts).collect())
}

fn fitting_queries(built: &[Relation]) -> Vec<String> {
    let own = |(fields, view): (&str, &str)| listing(built, fields, view, NAMES);
    let attached = [
        ("'comment', '', table_comment", "tables"),
        ("'comment', column_name, concat_ws(' ', is_nullable, column_comment)", "columns"),
        ("'index', index_name, concat_ws(' ', seq_in_index, column_name, non_unique)", "statistics"),
        ("'constraint', constraint_name, constraint_type", "table_constraints"),
        ("'grant', grantee, privilege_type", "table_privileges"),
    ];
    let effects = [
        ("'effect', 'it has a trigger', trigger_name", "triggers", ["event_object_schema", "event_object_table"]),
        (
            "'effect', 'a foreign key refers to it', ''",
            "referential_constraints",
            ["unique_constraint_schema", "referenced_table_name"],
        ),
    ];
    attached
        .map(own)
        .into_iter()
        .chain(effects.map(|(fields, view, names)| listing(built, fields, view, names)))
        .collect()
}
