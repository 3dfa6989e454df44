//! Loading a seed.

use rabbet_context::{Context, Relation, Table};
use rabbet_jinja::{Args, Value};
use rabbet_report::{Diagnostic, Result};

use super::{Method, is_set};
use crate::Session;
use crate::seed_fit::SeedReload;

pub(super) fn method(name: &str) -> Option<Method> {
    Some(match name {
        "load_seed" => load_seed,
        "fit_seed" => fit_seed,
        "makes_own_seed_tables" => |_, context, _| {
            Ok((context.dispatched("create_csv_table", Some("dbt"))?.name != "default__create_csv_table").into())
        },
        _ => return None,
    })
}

fn load_seed(session: &Session, _: &Context, args: Args) -> Result<Value> {
    let ([relation, table], [quote, is_new]) =
        args.bind("load_seed", ["relation", "table"], ["quote_columns", "is_new"])?;
    let quotes_columns = is_set(quote.and_then(Value::given), !session.descriptor().seeds.unquoted_columns);
    Ok(session
        .load_table(&Relation::of(&relation)?, &Table::of(&table)?, quotes_columns, is_set(is_new, false))?
        .into())
}

fn fit_seed(session: &Session, context: &Context, args: Args) -> Result<Value> {
    let ([existing, table], [fresh, allows_extras]) =
        args.bind("fit_seed", ["relation", "table"], ["fresh", "allows_extras"])?;
    let node = context.node().ok_or_else(|| Diagnostic::compilation("only a seed can call `fit_seed`"))?;
    let reload = SeedReload {
        node,
        table: &Table::of(&table)?,
        existing: &Relation::of(&existing)?,
        fresh: fresh.and_then(Value::given).map(|fresh| Relation::of(&fresh)).transpose()?,
        allows_extras: is_set(allows_extras, false),
    };
    Ok(session.fit_seed(&reload)?.map_or_else(Value::none, Value::from))
}
