//! Gives a seed file to Jinja as a table, and streams that table into the warehouse.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_context::{CellType, Column, Relation, Table};
use rabbet_contract::{self as contract, Descriptor, Load, LoadMethod};
use rabbet_jinja::{Date, DateTime, Decimal, Value};
use rabbet_manifest::{Node, NodeKind};
use rabbet_report::{Diagnostic, Result};
use rabbet_seed::{Kind, Options, Seed};

use crate::{Session, names};

/// The most digits that the warehouses' sized decimals hold.
const WIDE_DIGITS: usize = 38;

pub(crate) fn read(descriptor: &Descriptor, node: &Node) -> Result<Table> {
    let (seed, path) = read_file(node, &Options::of(&node.config, &descriptor.seeds))?;
    seed.warnings.iter().for_each(rabbet_report::warn);
    Ok(as_table(seed, &path))
}

/// As [`read`], with these columns left as they are written.
pub(crate) fn read_with_text(descriptor: &Descriptor, node: &Node, columns: Vec<String>) -> Result<Table> {
    let mut options = Options::of(&node.config, &descriptor.seeds);
    options.declared.extend(columns);
    read_file(node, &options).map(|(seed, path)| as_table(seed, &path))
}

fn read_file(node: &Node, options: &Options<'_>) -> Result<(Seed, PathBuf)> {
    let NodeKind::Seed { root_path } = &node.kind else {
        return Err(Diagnostic::compilation("only a seed can call `load_agate_table`"));
    };
    let path = Path::new(root_path).join(&node.original_file_path);
    Ok((Seed::read(&path, &node.original_file_path, options)?, path))
}

/// Jinja's values are made only if a macro reads the rows.
fn as_table(seed: Seed, path: &Path) -> Table {
    let names = seed.columns.iter().map(|column| column.name.clone()).collect();
    let kinds: Vec<_> = seed.columns.iter().map(|column| column.kind).collect();
    let (types, length) = (kinds.iter().map(|kind| cell_type(*kind)).collect(), seed.len());
    let seed = Arc::new(Mutex::new(seed));
    let rows = {
        let seed = seed.clone();
        move || seed.lock().rows().map(|row| row.zip(&kinds).map(|(cell, kind)| value(cell, *kind)).collect()).collect()
    };
    Table::lazy(names, types, length, seed, rows).with_source_path(path.display().to_string())
}

fn cell_type(kind: Kind) -> CellType {
    match kind {
        Kind::Integer | Kind::BigInt | Kind::WideInteger { .. } => CellType::Integer,
        Kind::Double => CellType::Number,
        Kind::Boolean => CellType::Boolean,
        Kind::Date => CellType::Date,
        Kind::Timestamp => CellType::DateTime,
        Kind::Text => CellType::Text,
    }
}

fn value(cell: Option<&str>, kind: Kind) -> Value {
    let Some(text) = cell else { return Value::none() };
    let typed = match kind {
        Kind::Integer | Kind::BigInt => text.parse::<i64>().ok().map(Value::from),
        Kind::WideInteger { .. } | Kind::Double => Decimal::parse(text).map(Value::from),
        Kind::Boolean => Some((text == "true").into()),
        Kind::Date => text.parse().ok().map(|date| Date(date).into()),
        Kind::Timestamp => match text.parse() {
            Ok(moment) => Some(DateTime::utc(moment).into()),
            Err(_) => text.parse().ok().map(|local| DateTime::naive(local).into()),
        },
        Kind::Text => None,
    };
    typed.unwrap_or_else(|| text.into())
}

/// The warehouse's type for a table's column.
pub(crate) fn column_type<'a>(descriptor: &'a Descriptor, table: &Table, index: usize) -> Option<&'a str> {
    let types = &descriptor.seed_types;
    let kind = table.payload::<Mutex<Seed>>().and_then(|seed| seed.lock().columns.get(index).map(|it| it.kind));
    Some(match (kind, table.types().get(index)?) {
        (Some(Kind::BigInt), _) => &types.big_integer,
        (Some(Kind::WideInteger { digits }), _) if digits <= WIDE_DIGITS => &types.wide_integer,
        (Some(Kind::WideInteger { .. }), _) => &types.wider_integer,
        (_, CellType::Integer) => &types.integer,
        (_, CellType::Number) => &types.double,
        (_, CellType::Boolean) => &types.boolean,
        (_, CellType::Date) => &types.date,
        (_, CellType::DateTime) => &types.timestamp,
        (_, CellType::Text) => &types.text,
    })
}

/// The type that `column_types` gives a seed's column, or else [`column_type`].
pub(crate) fn wanted_type<'a>(
    descriptor: &'a Descriptor,
    node: &'a Node,
    table: &Table,
    index: usize,
) -> Option<&'a str> {
    match node.config.mapping("column_types").get(table.names().get(index)?) {
        Some(declared) => declared.as_str(),
        None => column_type(descriptor, table, index),
    }
}

impl Session {
    /// Loads the rows by column name, inside the node's transaction. Returns a line of SQL that says so.
    ///
    /// `is_new` promises that the same transaction has made or truncated the table.
    pub(crate) fn load_table(
        &self,
        relation: &Relation,
        table: &Table,
        quotes_columns: bool,
        is_new: bool,
    ) -> Result<String> {
        let rules = &self.descriptor().relations;
        let held = if self.descriptor().seeds.loads_by_type { self.exact_columns(relation)? } else { Vec::new() };
        let column = |name: &String| {
            let sql = if quotes_columns { rules.quote(name) } else { name.clone() };
            let found = held
                .iter()
                .find(|column| names::are_same(rules, &column.name, &names::stored(rules, name, quotes_columns)));
            contract::Column { name: name.clone(), sql, data_type: found.map(Column::data_type).unwrap_or_default() }
        };
        let columns = table.names().iter().map(column).collect();
        let is_new = is_new && self.warehouse.target.uses_transactions;
        let load = Load { target: names::for_adapter(relation), columns, is_new, is_seed: true, id: names::unique() };
        let method = self.adapter().bulk_load(&load)?;
        rabbet_report::debug(format!("Loading {} rows into {}", table.len(), load.target));

        self.node().connection.begin();
        let seed = table.payload::<Mutex<Seed>>().filter(|_| !table.is_empty());
        let zone =
            self.node().connection.with_connection(|connection| Ok(connection.server().get("TimeZone").cloned()))?;
        if let Some((seed, zone)) = seed.as_ref().zip(zone) {
            seed.lock().shift_to_zone(&zone)?;
        }
        self.load_by(&method, &load, |rows| match &seed {
            Some(seed) => seed.lock().rows().try_for_each(|row| rows.add(row)),
            None => table.rows().iter().try_for_each(|row| {
                let texts: Vec<_> = row.iter().map(|cell| (!cell.is_none()).then(|| cell.to_string())).collect();
                rows.add(texts.iter().map(Option::as_deref))
            }),
        })?;
        Ok(match method {
            LoadMethod::Stream { statement } => statement,
            _ => format!("-- {} rows appended", table.len()),
        })
    }
}
