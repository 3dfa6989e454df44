//! Incremental strategies: finding their macros, and reaching the adapter's plans.

use rabbet_context::{Column, Context, Relation};
use rabbet_contract::{self as contract, Batch, Key, Plan, Probe, Strategy};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};
use serde_json::Map;

use super::{Method, done, one, relation_argument, text, typed};
use crate::batch::column_for_adapter;
use crate::listing::is_overridden;
use crate::nullable_key::nulls_match;
use crate::{Execute, Session, names};

/// dbt's name for the macro that picks a strategy for a model that names none.
const DEFAULT_STRATEGY: &str = "default";

pub(super) fn method(name: &str) -> Option<Method> {
    Some(match name {
        "get_incremental_strategy_macro" => strategy_macro,
        "is_overridden" => |session, context, args| {
            let names = one(args, "is_overridden", "macros")?.to_vec()?;
            let descriptor = session.descriptor();
            let prefixes = [&descriptor.name].into_iter().chain(&descriptor.parents).map(|name| format!("{name}__"));
            let prefixes: Vec<_> = prefixes.chain(["default__".into(), String::new()]).collect();
            let mut spellings =
                names.iter().flat_map(|name| prefixes.iter().map(move |prefix| format!("{prefix}{name}")));
            Ok(spellings.any(|name| is_overridden(context, &name)).into())
        },
        "probe_sql" => |session, context, args| {
            let ([select], [strategy]) = args.bind("probe_sql", ["select"], ["strategy"])?;
            let strategy = strategy.and_then(text).map(Strategy::from);
            let probe = Probe { select: select.to_string(), strategy, config: config(context) };
            Ok(session.adapter().probe(&probe)?.into())
        },
        "probe" => |session, _, args| Ok(session.probe(&one(args, "probe", "sql")?.to_string())?.into()),
        "key_expressions" => |session, _, args| {
            Ok(Value::list(session.key_expressions(&unique_key(Some(one(args, "key_expressions", "unique_key")?))?)))
        },
        "nulls_match" => |_, context, _| Ok(nulls_match(context).into()),
        "nullable_key" => |session, context, args| {
            let ([strategy, key, target, staged], []) =
                args.bind("nullable_key", ["strategy", "unique_key", "target", "source"], [])?;
            let (strategy, key) = (strategy.try_str()?.into(), unique_key(Some(key))?);
            Ok(Value::from_serialize(&session.nullable_key(context, &strategy, &key, [&target, &staged])?)?)
        },
        "stage" => |session, _, args| {
            let ([creation, staged], [target]) = args.bind("stage", ["sql", "staged"], ["target"])?;
            let target = target.as_ref().map(Relation::of).transpose()?;
            done(session.stage(&creation.to_string(), &Relation::of(&staged)?, target.as_ref()))
        },
        "unstage" => |session, _, args| done(session.unstage(&relation_argument(args, "unstage")?)),
        "check_key" => |session, _, args| {
            let ([key, staged], []) = args.bind("check_key", ["unique_key", "relation"], [])?;
            done(session.check_key(&unique_key(Some(key))?, &Relation::of(&staged)?))
        },
        "get_stale_key_indexes" => |session, context, args| {
            let (batch, table) = whole_table(context, args, "get_stale_key_indexes")?;
            Ok(session.stale_key_indexes(&batch, &table)?.into())
        },
        "check_batch" => |session, context, args| {
            done(session.pass_guards(first_build(session, context, args, "check_batch")?).map(drop))
        },
        "prepare_for_batches" => prepare_for_batches,
        "upsert_sql" => upsert_sql,
        _ => return None,
    })
}

/// A strategy is the adapter's, or else a macro of the project's.
fn strategy_macro(session: &Session, context: &Context, args: Args) -> Result<Value> {
    let ([_, strategy], []) = args.bind("get_incremental_strategy_macro", ["model_context", "strategy"], [])?;
    let strategy = Strategy::from(text(strategy).as_deref().unwrap_or(DEFAULT_STRATEGY));
    let (adapter, valid) = (&session.descriptor().name, &session.descriptor().capabilities.strategies);
    let identifier = strategy.as_identifier();
    let macro_name = format!("get_incremental_{identifier}_sql");
    let is_valid = strategy == DEFAULT_STRATEGY || valid.iter().any(|it| it.as_identifier() == identifier);
    let valid: Vec<_> = valid.iter().map(Strategy::as_str).collect();
    match context.macro_named(&macro_name) {
        Some(found) if is_valid || !context.globals().is_built_in(&found.package) => Ok(context.macro_value(&found)),
        None if is_valid => {
            let plan = context.macro_value(&context.dispatched("rabbet_declared_strategy_sql", Some("dbt"))?);
            Ok(Value::function("get_incremental_sql", move |mut args| {
                args.positional.insert(0, strategy.as_str().into());
                plan.call(args)
            }))
        }
        _ => Err(Diagnostic::runtime(format!(
            "The incremental strategy '{strategy}' is not valid for this adapter\n\
             {adapter} has: {}. \
             dbt could not find an incremental strategy macro with the name \"{macro_name}\" in the project either.",
            valid.join(", ")
        ))
        .suggest(&strategy, valid)),
    }
}

fn config(context: &Context) -> Map<String, serde_json::Value> {
    let entries = context.node().into_iter().flat_map(|node| node.config.iter());
    entries.map(|(key, value)| (key.clone(), value.clone())).collect()
}

fn unique_key(value: Option<Value>) -> Result<Key> {
    value.filter(Value::is_true).map_or(Ok(Key::None), |key| typed(&key, "`unique_key`"))
}

fn texts(value: Option<Value>) -> Result<Vec<String>> {
    match value.filter(Value::is_true) {
        None => Ok(Vec::new()),
        Some(one) if one.as_str().is_some() => Ok(vec![one.to_string()]),
        Some(many) => Ok(many.to_vec()?.iter().map(Value::to_string).collect()),
    }
}

/// Custom materializations also pass a subquery, as text.
fn relation_or_sql(value: &Value) -> contract::Relation {
    let text = |_| contract::Relation { sql: value.to_string(), ..Default::default() };
    Relation::of(value).map_or_else(text, |relation| names::for_adapter(&relation))
}

fn column_or_name(session: &Session, value: &Value) -> Result<contract::Column> {
    let named = |_| Ok::<_, Diagnostic>(Column::new(session.descriptor(), &value.attr("name")?.to_string(), ""));
    Ok(column_for_adapter(&Column::of(value).or_else(named)?))
}

/// A batch whose staged rows are the table itself.
fn whole_table(context: &Context, args: Args, method: &str) -> Result<(Batch, Relation)> {
    let ([table, strategy], [key, predicates]) =
        args.bind(method, ["relation", "strategy"], ["unique_key", "predicates"])?;
    let table = Relation::of(&table)?;
    let batch = Batch {
        strategy: strategy.to_string().into(),
        target: names::for_adapter(&table),
        staged: names::for_adapter(&table),
        key: unique_key(key)?,
        predicates: texts(predicates)?,
        config: config(context),
        ..Batch::default()
    };
    Ok((batch, table))
}

fn first_build(session: &Session, context: &Context, args: Args, method: &str) -> Result<Plan> {
    let (mut batch, table) = whole_table(context, args, method)?;
    if batch.strategy == Strategy::Auto {
        session.resolve_key(&mut batch, Some(&table))?;
    }
    session.adapter().first_build(&batch)
}

fn prepare_for_batches(session: &Session, context: &Context, args: Args) -> Result<Value> {
    let plan = first_build(session, context, args, "prepare_for_batches")?;
    done(session.execute(&session.pass_guards(plan)?, Execute::default()).map(drop))
}

/// Runs the plan's guards, and gives its statements for the caller to run.
fn upsert_sql(session: &Session, context: &Context, args: Args) -> Result<Value> {
    let ([strategy, target, staged, columns], [key, predicates, updated, key_match, window]) = args.bind(
        "upsert_sql",
        ["strategy", "target", "source", "columns"],
        ["unique_key", "predicates", "updated", "key_match", "window"],
    )?;
    let mut batch = Batch {
        strategy: strategy.to_string().into(),
        target: relation_or_sql(&target),
        staged: relation_or_sql(&staged),
        columns: columns.to_vec()?.iter().map(|column| column_or_name(session, column)).collect::<Result<_>>()?,
        updated: texts(updated)?,
        key: unique_key(key)?,
        key_match: key_match.and_then(text),
        predicates: texts(predicates)?,
        window: window.map_or(Ok(None), |window| typed(&window, "a batch's window"))?,
        config: config(context),
        ..Batch::default()
    };
    let has_own_match = ["get_merge_unique_key_match", "equals"].iter().any(|name| is_overridden(context, name));
    if !(has_own_match && batch.key_match.is_some()) {
        batch.nullable_key = session.nullable_key(context, &batch.strategy, &batch.key, [&target, &staged])?;
        batch.key_match.take_if(|_| !batch.nullable_key.is_empty());
    }
    session.resolve_key(&mut batch, Relation::of(&target).ok().as_ref())?;
    let plan = session.adapter().upsert(&batch)?;
    Ok(session.pass_guards(plan)?.into())
}
