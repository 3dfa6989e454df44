//! Methods that need no connection, and so work while parsing too.

use rabbet_context::{Context, Table};
use rabbet_jinja::{Args, Value};
use rabbet_plugin::capabilities_by_name;
use rabbet_report::{Diagnostic, Result};
use serde::Deserialize;

use super::{Method, is_set, one, text, typed};
use crate::constraints::{self, Constraint};
use crate::{Session, names, seeds};

pub(super) fn method(name: &str) -> Option<Method> {
    Some(match name {
        "verify_database" => |session, _, args| {
            let database = one(args, "verify_database", "database")?.to_string();
            session.warehouse.target.verify_database(&database).map(|()| "".into())
        },
        "valid_incremental_strategies" => {
            |session, _, _| Ok(Value::from_serialize(&session.descriptor().capabilities.strategies)?)
        }
        "capability" => |session, _, args| {
            let name = one(args, "capability", "name")?;
            let by_name = capabilities_by_name(session.warehouse.capabilities(), &session.descriptor().conformance);
            Ok(Value::from(by_name).item(&name)?)
        },
        "literal" => |session, _, args| {
            Ok(session.descriptor().syntax.literal(&one(args, "literal", "text")?.to_string()).into())
        },
        "name_key" => |session, _, args| {
            let name = one(args, "name_key", "name")?.to_string();
            Ok(names::comparison_key(&session.descriptor().relations, &name).into())
        },
        "fit_name" => |session, _, args| {
            let ([name, suffix], []) = args.bind("fit_name", ["name", "suffix"], [])?;
            Ok(names::with_suffix(&session.descriptor().relations, &name.to_string(), &suffix.to_string()).into())
        },
        "bind" => |_, _, args| {
            let ([method, owner], []) = args.bind("bind", ["macro", "owner"], [])?;
            Ok(Value::function("method", move |mut args| {
                args.positional.insert(0, owner.clone());
                method.call(args)
            }))
        },
        "warn_once" => |session, _, args| {
            session.warehouse.warn_once(&one(args, "warn_once", "msg")?.to_string());
            Ok("".into())
        },
        "quote_seed_column" => |session, _, args| {
            let ([name], [quote]) = args.bind("quote_seed_column", ["column"], ["quote_config"])?;
            let is_quoted = is_set(quote.and_then(Value::given), !session.descriptor().seeds.unquoted_columns);
            Ok(if is_quoted { session.descriptor().relations.quote(&name.to_string()).into() } else { name })
        },
        "convert_type" => |session, _, args| {
            let ([table, index], []) = args.bind("convert_type", ["agate_table", "col_idx"], [])?;
            let index = usize::try_from(index.try_i64()?).unwrap_or(usize::MAX);
            Ok(seeds::column_type(session.descriptor(), &Table::of(&table)?, index).into())
        },
        "render_raw_columns_constraints" => |session, _, args| {
            let columns = one(args, "render_raw_columns_constraints", "raw_columns")?.pairs()?;
            let definition = |(_, column): &(Value, Value)| {
                constraints::column_definition(session.descriptor(), &typed(column, "a column")?)
            };
            Ok(columns.iter().map(definition).collect::<Result<Vec<_>>>()?.into())
        },
        "render_raw_model_constraints" => |session, _, args| {
            let raw = one(args, "render_raw_model_constraints", "raw_constraints")?;
            let declared: Vec<Constraint> = typed(&raw, "`constraints`")?;
            let clauses = declared.iter().map(|it| constraints::table_constraint(session.descriptor(), it));
            Ok(clauses.filter_map(Result::transpose).collect::<Result<Vec<_>>>()?.into())
        },
        "get_hard_deletes_behavior" => hard_deletes,
        "parse_index" => parse_index,
        _ => return None,
    })
}

fn hard_deletes(_: &Session, _: &Context, args: Args) -> Result<Value> {
    let config = one(args, "get_hard_deletes_behavior", "config")?;
    let get = |key: &str| config.call_method("get", Args::of([key.into()]));
    match (text(get("hard_deletes")?), get("invalidate_hard_deletes")?.given()) {
        (Some(_), Some(_)) => Err(Diagnostic::compilation("set `hard_deletes` or `invalidate_hard_deletes`, not both")),
        (None, older) => Ok(if is_set(older, false) { "invalidate" } else { "ignore" }.into()),
        (Some(mode), None) if ["ignore", "invalidate", "new_record"].contains(&mode.as_str()) => Ok(mode.into()),
        (Some(mode), None) => Err(Diagnostic::compilation(format!("`hard_deletes` cannot be `{mode}`"))
            .hint("use `ignore`, `invalidate` or `new_record`")),
    }
}

#[derive(Deserialize)]
struct IndexConfig {
    columns: Vec<String>,
    #[serde(default)]
    unique: bool,
    r#type: Option<String>,
}

fn parse_index(_: &Session, _: &Context, args: Args) -> Result<Value> {
    let Some(raw) = one(args, "parse_index", "raw_index")?.given() else { return Ok(Value::none()) };
    let IndexConfig { columns, unique, r#type } = typed(&raw, "an entry of `indexes`")?;
    let identity = raw.repr();
    // The time is in the name because, during a rebuild, the old table's index still holds its own.
    let name = Value::function("render", move |args| {
        let relation = one(args, "render", "relation")?;
        rabbet_jinja::note_volatile();
        Ok(names::md5_hex(&format!("{identity} {relation} {}", jiff::Timestamp::now())).into())
    });
    Ok(Value::dict([("columns", columns.into()), ("unique", unique.into()), ("type", r#type.into()), ("render", name)]))
}
