//! Statements and transactions.

use rabbet_context::{Context, Relation};
use rabbet_jinja::{Args, Value};
use rabbet_report::Result;

use super::{Method, done, is_set, one, relation_argument};
use crate::{Execute, Session, cells};

pub(super) fn method(name: &str) -> Option<Method> {
    Some(match name {
        "execute" => execute,
        "add_query" => add_query,
        "begin" => |session, _, _| {
            session.begin();
            Ok(Value::none())
        },
        "commit" | "commit_if_has_connection" => |session, _, _| session.commit().map(|()| "".into()),
        "lock_relation" => |session, _, args| {
            let ([relation], [commits_early]) = args.bind("lock_relation", ["relation"], ["commits_early"])?;
            session.lock_relation(&Relation::of(&relation)?)?;
            if is_set(commits_early, false) {
                session.hold_turn_for_session();
            }
            Ok(Value::none())
        },
        "leave_snapshot" => |session, _, _| Ok(session.leave_snapshot()?.into()),
        "is_in_snapshot" => |session, _, _| Ok(session.node().link.is_in_snapshot.into()),
        // For an adapter's own SQL, which leaves nothing on the connection.
        "queue" => |session, _, args| done(session.node().link.enqueue(&one(args, "queue", "sql")?.to_string())),
        "queue_statements" => |session, _, args| {
            let link = &mut session.node().link;
            link.is_queueing = one(args, "queue_statements", "on")?.is_true();
            // Only an open transaction is sure to end in a commit that takes the rest along.
            done(if link.is_queueing || link.is_in_transaction() { Ok(()) } else { link.run_all(&[]).map(drop) })
        },
        "reset_after_node" => |session, _, _| {
            session.reset_after_node();
            Ok(Value::none())
        },
        "run_sql_header" => {
            |session, _, args| done(session.run_header(&one(args, "run_sql_header", "sql")?.to_string()))
        }
        "drop_after_node" => |session, _, args| {
            session.drop_after_node(&relation_argument(args, "drop_after_node")?);
            Ok(Value::none())
        },
        "keep_after_node" => |session, _, args| {
            session.keep_after_node(&relation_argument(args, "keep_after_node")?);
            Ok(Value::none())
        },
        _ => return None,
    })
}

fn execute(session: &Session, _: &Context, args: Args) -> Result<Value> {
    let ([sql], [auto_begin, fetch, limit]) = args.bind("execute", ["sql"], ["auto_begin", "fetch", "limit"])?;
    let limit = limit.and_then(|limit| usize::try_from(limit.as_i64()?).ok());
    let options = Execute { auto_begin: is_set(auto_begin, false), fetch: is_set(fetch, false), limit };
    let (response, table) = session.execute(&sql.to_string(), options)?;
    Ok(Value::tuple([Value::from(response), table.into()]))
}

/// dbt returns its driver's connection and cursor, which have no counterpart here.
fn add_query(session: &Session, _: &Context, args: Args) -> Result<Value> {
    let optional = ["auto_begin", "bindings", "abridge_sql_log"];
    let ([sql], [auto_begin, bindings, _]) = args.bind("add_query", ["sql"], optional)?;
    let sql = match bindings.filter(Value::is_true) {
        Some(bindings) => cells::bind(&sql.to_string(), &bindings.to_vec()?, &session.descriptor().syntax)?,
        None => sql.to_string(),
    };
    session.execute(&sql, Execute { auto_begin: is_set(auto_begin, true), ..Execute::default() })?;
    Ok(Value::tuple([Value::none(), Value::none()]))
}
