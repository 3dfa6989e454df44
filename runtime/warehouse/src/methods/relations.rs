//! Finding and changing relations and schemas. Changes go through macros, so that a project's overrides apply.

use rabbet_context::{Context, Relation, RelationKind, Table};
use rabbet_contract::{Metadata, Schema, Token};
use rabbet_jinja::{Args, Value};
use rabbet_manifest::NodeKind;
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::Reply;

use super::{Method, done, is_set, one, relation_argument, relation_pair, text};
use crate::metadata::{CatalogRow, MetadataRow};
use crate::{Session, cells, names};

pub(super) fn method(name: &str) -> Option<Method> {
    Some(match name {
        "get_relation" => get_relation,
        "already_exists" => |session, context, args| {
            let ([schema, name], []) = args.bind("already_exists", ["schema", "name"], [])?;
            Ok((!get_relation(session, context, Args::of([Value::none(), schema, name]))?.is_none()).into())
        },
        "list_relations" => |session, context, args| {
            let ([database, schema], []) = args.bind("list_relations", ["database", "schema"], [])?;
            let schema = context.globals().relation(text(database).as_deref(), text(schema).as_deref(), None);
            Ok(Value::list(session.list_relations(context, &schema)?))
        },
        "list_schemas" => |_, context, args| Ok(Value::list(schemas(context, one(args, "list_schemas", "database")?)?)),
        "check_schema_exists" => |_, context, args| {
            let ([database, schema], []) = args.bind("check_schema_exists", ["database", "schema"], [])?;
            let wanted = schema.to_string().to_lowercase();
            Ok(schemas(context, database)?.iter().any(|name| name.to_lowercase() == wanted).into())
        },
        "create_schema" => |session, context, args| {
            done(session.change_schema(context, "create_schema", &relation_argument(args, "create_schema")?))
        },
        "drop_schema" => |session, context, args| {
            let schema = relation_argument(args, "drop_schema")?;
            session.change_schema(context, "drop_schema", &schema)?;
            silently(|| session.cache_schema_dropped(&schema))
        },
        "drop_relation" => drop_relation,
        "drop_in_turn" => |session, context, args| {
            // An open transaction could hold a lock that the drop before this one waits for.
            session.commit()?;
            let _turn = session.warehouse.dropping.lock();
            drop_relation(session, context, args).and_then(|dropped| session.commit().map(|()| dropped))
        },
        "rename_relation" => |session, context, args| {
            let (from, to) = relation_pair(args, "rename_relation")?;
            context.call_macro("rename_relation", Args::of([from.clone().into(), to.clone().into()]))?;
            silently(|| session.cache_renamed(&from, &to))
        },
        "truncate_relation" => |_, context, args| context.call_macro("truncate_relation", args).map(|_| "".into()),
        "cache_added" | "cache_new_relation" => |session, _, args| {
            let relation = relation_argument(args, "cache_added")?;
            silently(|| session.cache_added(&relation))
        },
        "cache_dropped" => |session, _, args| {
            let relation = relation_argument(args, "cache_dropped")?;
            silently(|| session.cache_dropped(&relation))
        },
        "cache_renamed" => |session, _, args| {
            let (from, to) = relation_pair(args, "cache_renamed")?;
            silently(|| session.cache_renamed(&from, &to))
        },
        "has_dependents" => {
            |session, _, args| Ok((!session.dependents(&relation_argument(args, "has_dependents")?).is_empty()).into())
        }
        "cache_dependents_moved" => |session, _, args| {
            let (from, to) = relation_pair(args, "cache_dependents_moved")?;
            silently(|| session.cache_dependents_moved(&from, &to))
        },
        "outlived_its_input" => {
            |session, _, args| Ok(session.outlived_its_input(&relation_argument(args, "outlived_its_input")?).into())
        }
        "forget_dropped_dependents" => |session, _, args| {
            done(session.forget_dropped_dependents(&relation_argument(args, "forget_dropped_dependents")?))
        },
        "node_built_as" => |_, context, args| {
            let ([schema, name], []) = args.bind("node_built_as", ["schema", "identifier"], [])?;
            let node = context.node_built_as(&schema.to_string(), &name.to_string());
            Ok(node.map_or_else(Value::none, |node| {
                let config = Value::dict([("full_refresh", Value::from(node.config.full_refresh))]);
                let is_pointer = node.pointer().is_some_and(|pointer| pointer.eq_ignore_ascii_case(&name.to_string()));
                let materialized = if is_pointer { "view" } else { &node.config.materialized }.into();
                Value::dict([
                    ("unique_id", node.unique_id.as_str().into()),
                    ("materialized", materialized),
                    ("config", config),
                ])
            }))
        },
        "metadata_sql" => |session, _, args| {
            let ([kind, subject], []) = args.bind("metadata_sql", ["kind", "subject"], [])?;
            Ok(session.metadata_sql(&question(session, &kind, subject)?)?.into())
        },
        "query_metadata" => query_metadata,
        "get_change_token" => |session, _, args| {
            Ok(match session.change_tokens(&[relation_argument(args, "get_change_token")?])?.pop() {
                Some(Token::Rows { value, .. }) => value.into(),
                _ => Value::none(),
            })
        },
        _ => return None,
    })
}

/// Macros print these calls into their SQL, so they give no text.
fn silently(change: impl FnOnce()) -> Result<Value> {
    change();
    Ok("".into())
}

fn get_relation(session: &Session, context: &Context, args: Args) -> Result<Value> {
    let (parts, []) = args.bind("get_relation", ["database", "schema", "identifier"], [])?;
    let [database, schema, identifier] = parts.map(text);
    let relation = context.globals().relation(database.as_deref(), schema.as_deref(), identifier.as_deref());
    let is_function = context.node().is_some_and(|node| matches!(node.kind, NodeKind::Function(_)));
    Ok(match session.get_relation(context, &relation)? {
        None if is_function => session.get_relation(context, &relation.with_kind(RelationKind::Function))?.into(),
        found => found.into(),
    })
}

fn drop_relation(session: &Session, context: &Context, args: Args) -> Result<Value> {
    let relation = relation_argument(args, "drop_relation")?;
    if relation.kind.is_none() {
        return Err(Diagnostic::compilation(format!("{} cannot be dropped: it has no type", relation.render()))
            .hint("get it from `load_relation()`, or give it one with `incorporate(type='table')`"));
    }
    context.call_macro("drop_relation", Args::of([relation.clone().into()]))?;
    silently(|| session.cache_dropped(&relation))
}

fn schemas(context: &Context, database: Value) -> Result<Vec<String>> {
    let table = Table::of(&context.call_macro("list_schemas", Args::of([database]))?)?;
    Ok(table.rows().iter().filter_map(|row| row.first()).map(Value::to_string).collect())
}

fn relations(list: &Value) -> Result<Vec<Relation>> {
    list.to_vec()?.iter().map(Relation::of).collect()
}

fn question(session: &Session, kind: &Value, subject: Value) -> Result<Metadata> {
    let rules = &session.descriptor().relations;
    let relation = || Relation::of(&subject).map(|relation| names::for_adapter(&relation));
    let schemas = || {
        let mut schemas = Vec::new();
        for Relation { database, schema, quote, .. } in relations(&subject)? {
            let database = database.map(|name| names::database(rules, &name, quote.database));
            let schema = Schema { database, name: schema.unwrap_or_default() };
            schemas.extend((!schemas.contains(&schema)).then_some(schema));
        }
        Ok::<_, Diagnostic>(schemas)
    };
    Ok(match kind.try_str()? {
        "schemas" => Metadata::Schemas { database: text(subject).map(|name| names::database(rules, &name, false)) },
        "relations" => Metadata::Relations { schemas: schemas()? },
        "catalog" => Metadata::Catalog { schemas: schemas()? },
        "columns" => Metadata::Columns { relation: relation()? },
        "indexes" => Metadata::Indexes { relation: relation()? },
        "grants" => Metadata::Grants { relation: relation()? },
        other => return Err(Diagnostic::compilation(format!("there is no metadata of the kind `{other}`"))),
    })
}

/// With `only_named`, a catalog keeps just the relations of `subject`, not all of their schemas.
fn query_metadata(session: &Session, _: &Context, args: Args) -> Result<Value> {
    let ([kind, subject], [only_named]) = args.bind("query_metadata", ["kind", "subject"], ["only_named"])?;
    let only = if is_set(only_named, false) { Some(relations(&subject)?) } else { None };
    let mut reply = match question(session, &kind, subject.clone())? {
        Metadata::Relations { schemas } | Metadata::Catalog { schemas } if schemas.is_empty() => Reply::default(),
        question => {
            let lookup = session.lookup_of(&question, only.iter().flatten().map(names::for_adapter).collect())?;
            session.ask(lookup.ok_or_else(|| session.cannot_look_up(&question))?)?
        }
    };
    if let Some(only) = only {
        let folded = |name: Option<&str>| name.map(str::to_lowercase);
        let name_of = |it: &Relation| (folded(it.schema.as_deref()), folded(it.identifier.as_deref()));
        let named: std::collections::HashSet<_> = only.iter().map(name_of).collect();
        let is_named = |row: CatalogRow| {
            let schema = folded(row.schema.as_deref());
            named.contains(&(schema.clone(), folded(row.table.as_deref()))) || named.contains(&(schema, None))
        };
        let mut listed = CatalogRow::from_reply(reply.clone())?.into_iter();
        reply.rows.retain(|_| listed.next().is_some_and(is_named));
    }
    Ok(cells::table(reply).into())
}
