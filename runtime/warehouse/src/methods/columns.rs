//! Columns and indexes.

use rabbet_context::{Column, Context, Relation};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};

use super::{Method, done, one, relation_argument, relation_pair, text};
use crate::{Session, names};

const SNAPSHOT_COLUMNS: [&str; 3] = ["dbt_scd_id", "dbt_valid_from", "dbt_valid_to"];

pub(super) fn method(name: &str) -> Option<Method> {
    Some(match name {
        "get_columns_in_relation" => |_, context, args| context.call_macro("get_columns_in_relation", args),
        "get_columns_in_table" => |session, context, args| {
            let ([schema, name], []) = args.bind("get_columns_in_table", ["schema", "identifier"], [])?;
            let database = session.warehouse.target.database.as_deref();
            let relation = context.globals().relation(database, text(schema).as_deref(), text(name).as_deref());
            Ok(Value::list(session.columns(&relation)?))
        },
        "query_columns" => {
            |session, _, args| Ok(Value::list(session.columns(&relation_argument(args, "query_columns")?)?))
        }
        "get_exact_columns" => {
            |session, _, args| Ok(Value::list(session.exact_columns(&relation_argument(args, "get_exact_columns")?)?))
        }
        "get_pseudocolumns_for_relation" => |_, _, _| Ok(Vec::<Value>::new().into()),
        "get_missing_columns" => missing_columns,
        "get_column_schema_from_query" => |session, _, args| {
            Ok(session.query_schema(&one(args, "get_column_schema_from_query", "sql")?.to_string())?.into())
        },
        "get_result_columns" => {
            |session, _, args| session.result_columns(&one(args, "get_result_columns", "sql")?.to_string())
        }
        "expand_target_column_types" => |_, context, args| {
            let (from, to) = relation_pair(args, "expand_target_column_types")?;
            done(context.call_macro("rabbet_fit_columns", Args::of([from.into(), to.into()])).map(drop))
        },
        "wider_type" => |session, _, args| {
            let ([held, new], []) = args.bind("wider_type", ["held", "new"], [])?;
            Ok(session.widened(&Column::of(&new)?, &Column::of(&held)?)?.into())
        },
        "string_fits" => |session, _, args| {
            let ([new, held], []) = args.bind("string_fits", ["new", "held"], [])?;
            Ok(session.string_fits(&Column::of(&new)?, &Column::of(&held)?)?.into())
        },
        "get_indexes" => {
            |session, _, args| Ok(Value::from_serialize(&session.indexes(&relation_argument(args, "get_indexes")?)?)?)
        }
        "valid_snapshot_target" | "assert_valid_snapshot_target_given_strategy" => check_snapshot_table,
        _ => return None,
    })
}

fn missing_columns(session: &Session, _: &Context, args: Args) -> Result<Value> {
    let (from, to) = relation_pair(args, "get_missing_columns")?;
    let (mut columns, held) = (session.exact_columns(&from)?, session.exact_columns(&to)?);
    let rules = &session.descriptor().relations;
    columns.retain(|column| !held.iter().any(|held| names::are_same(rules, &held.name, &column.name)));
    Ok(Value::list(columns))
}

fn check_snapshot_table(session: &Session, _: &Context, args: Args) -> Result<Value> {
    let ([relation], [renamed, strategy]) =
        args.bind("valid_snapshot_target", ["relation"], ["column_names", "strategy"])?;
    let entry = |map: &Option<Value>, key: &str| map.as_ref().and_then(|map| text(map.item(&key.into()).ok()?));
    let marks_deletes = entry(&strategy, "hard_deletes").is_some_and(|mode| mode == "new_record");
    let held = session.exact_columns(&Relation::of(&relation)?)?;
    let quote = session.descriptor().relations.quote_character;
    let missing: Vec<_> = (SNAPSHOT_COLUMNS.into_iter().chain(marks_deletes.then_some("dbt_is_deleted")))
        .map(|role| entry(&renamed, role).unwrap_or_else(|| role.to_owned()))
        .filter(|name| !held.iter().any(|column| column.name.eq_ignore_ascii_case(name.trim_matches(quote))))
        .collect();
    if missing.is_empty() {
        return Ok(Value::none());
    }
    Err(Diagnostic::compilation(format!("Snapshot target is missing configured columns: {}", missing.join(", ")))
        .hint(format!("add or rename them in {relation}, or correct `snapshot_meta_column_names`")))
}
