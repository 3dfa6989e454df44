//! Statements and transactions.

use rabbet_context::{AdapterResponse, Context, Relation};
use rabbet_contract::ServiceCall;
use rabbet_jinja::{Args, Object, Value};
use rabbet_report::Result;

use super::{Method, done, is_set, one, relation_argument};
use crate::{Execute, Session, cells};

pub(super) fn method(name: &str) -> Option<Method> {
    Some(match name {
        "execute" => execute,
        "execute_guarded" => {
            |session, _, args| Ok(session.execute_guarded(&one(args, "execute_guarded", "sql")?.to_string())?.into())
        }
        "add_query" => add_query,
        "call_service" => call_service,
        "submit_python_job" => |_, context, args| Ok(context.submit_python_job(args)?),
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
        "is_in_snapshot" => |session, _, _| Ok(session.node().connection.is_in_snapshot.into()),
        // For an adapter's own SQL, which leaves nothing on the connection.
        "queue" => |session, _, args| done(session.node().connection.enqueue(&one(args, "queue", "sql")?.to_string())),
        "queue_statements" => |session, _, args| {
            let connection = &mut session.node().connection;
            connection.is_queueing = one(args, "queue_statements", "on")?.is_true();
            // Only an open transaction is sure to end in a commit that takes the rest along.
            done(if connection.is_queueing || connection.is_in_transaction() {
                Ok(())
            } else {
                connection.run_all(&[]).map(drop)
            })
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
        "drop_earlier_stages" => {
            |session, _, args| done(session.sweep_earlier_stages(&relation_argument(args, "drop_earlier_stages")?))
        }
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

fn call_service(session: &Session, _: &Context, mut args: Args) -> Result<Value> {
    let keywords = std::mem::take(&mut args.keywords);
    let arguments =
        keywords.iter().map(|(name, value)| Ok((name.to_string(), value.to_json()?))).collect::<Result<_>>()?;
    let call = ServiceCall { method: one(args, "call_service", "method")?.to_string(), arguments };
    Ok(Value::list(session.call_service(&call)?))
}

/// dbt returns its driver's connection and cursor. Only the cursor's count of rows has a counterpart here.
fn add_query(session: &Session, _: &Context, args: Args) -> Result<Value> {
    let optional = ["auto_begin", "bindings", "abridge_sql_log"];
    let ([sql], [auto_begin, bindings, _]) = args.bind("add_query", ["sql"], optional)?;
    let sql = match bindings.filter(Value::is_true) {
        Some(bindings) => cells::bind(&sql.to_string(), &bindings.to_vec()?, &session.descriptor().syntax)?,
        None => sql.to_string(),
    };
    let (response, _) =
        session.execute(&sql, Execute { auto_begin: is_set(auto_begin, true), ..Execute::default() })?;
    Ok(Value::tuple([Value::none(), Value::object(Cursor(response))]))
}

struct Cursor(AdapterResponse);

impl Object for Cursor {
    fn type_name(&self) -> &str {
        "cursor"
    }

    fn attr(&self, name: &str) -> rabbet_jinja::Result<Option<Value>> {
        Ok((name == "rowcount").then(|| self.0.rows_affected.unwrap_or(-1).into()))
    }

    fn is_unsupported(&self, _: &str) -> bool {
        true
    }
}
