//! Decides whether a seed's table can stay: whether its columns hold each of the file's values as it is.
//!
//! A wrong no costs a new table. A wrong yes rounds a value, so a type that is not known here does not fit.

use parking_lot::Mutex;
use rabbet_context::{Column, Relation, Table};
use rabbet_manifest::Node;
use rabbet_report::Result;
use rabbet_seed::{Kind, Seed};

use crate::{Session, names, seeds};

const DOUBLES: [&str; 4] = ["double", "double precision", "float8", "float64"];

pub(crate) struct SeedReload<'a> {
    pub node: &'a Node,
    pub table: &'a Table,
    pub existing: &'a Relation,
    /// An empty table with the types that a first load would give, as the warehouse spells them.
    pub fresh: Option<Relation>,
    /// Whether the table may have more columns than the file, since the project's own macros make it.
    pub allows_extras: bool,
}

impl Session {
    /// The rows as the existing table must be given them, if it holds them.
    pub(crate) fn fit_seed(&self, reload: &SeedReload<'_>) -> Result<Option<Table>> {
        let SeedReload { node, table, .. } = reload;
        let Some(seed) = table.payload::<Mutex<Seed>>() else { return Ok(None) };
        let (descriptor, columns) = (self.descriptor(), seed.lock().columns.clone());
        let held = self.exact_columns(reload.existing)?;
        let fresh = reload.fresh.as_ref().map(|it| self.exact_columns(it)).transpose()?.unwrap_or_default();
        if held.len() != columns.len() && !reload.allows_extras {
            return Ok(None);
        }
        let is_quoted = node.config.quote_columns.unwrap_or(!descriptor.seeds.unquoted_columns);
        let mut as_written = Vec::new();
        for (index, column) in columns.iter().enumerate() {
            let name = names::stored(&descriptor.relations, &column.name, is_quoted);
            let Some(held) = held.iter().find(|it| names::are_same(&descriptor.relations, &it.name, &name)) else {
                return Ok(None);
            };
            let wanted = match fresh.get(index) {
                Some(fresh) => fresh.data_type(),
                None => seeds::wanted_type(descriptor, node, table, index).unwrap_or_default().to_owned(),
            };
            if is_same_type(&wanted, &held.data_type()) {
                continue;
            }
            if column.is_declared {
                return Ok(None);
            }
            // `character(n)` pads its values.
            if held.is_string() && !["char", "character"].contains(&held.dtype.to_lowercase().as_str()) {
                as_written.push((index, held));
            } else if !self.holds(held, column.kind) && seed.lock().longest(index) > 0 {
                return Ok(None);
            }
        }

        let typed = as_written.iter().map(|(index, _)| &columns[*index]).filter(|it| it.kind != Kind::Text);
        let typed: Vec<_> = typed.map(|column| column.name.clone()).collect();
        let table = if typed.is_empty() { (*table).clone() } else { seeds::read_with_text(descriptor, node, typed)? };
        let longest = |index| table.payload::<Mutex<Seed>>().map_or(0, |seed| seed.lock().longest(index));
        let is_short_enough = |(index, held): &(usize, &Column)| {
            held.char_size.is_none_or(|size| usize::try_from(size).is_ok_and(|size| longest(*index) <= size))
        };
        Ok(as_written.iter().all(is_short_enough).then_some(table))
    }

    /// Whether a column of another type than a first load would give holds every value of a kind.
    fn holds(&self, held: &Column, kind: Kind) -> bool {
        let name = held.data_type().to_lowercase();
        let is_double = DOUBLES.contains(&name.as_str());
        let is_big = is_same_type(&name, &self.descriptor().seed_types.big_integer);
        let has_digits = |digits: usize| {
            let whole = |(all, fraction): (u64, i64)| i128::from(all) - i128::from(fraction);
            held.is_numeric() && held.numeric_precision.zip(held.numeric_scale).map(whole) >= Some(digits as i128)
        };
        match kind {
            Kind::Integer => is_double || is_big || has_digits(10),
            Kind::BigInt => is_big || has_digits(19),
            Kind::WideInteger { digits } => has_digits(digits),
            Kind::Double => is_double,
            Kind::Date => name == "timestamp" || is_same_type(&name, &self.descriptor().seed_types.timestamp),
            Kind::Timestamp | Kind::Boolean | Kind::Text => false,
        }
    }
}

fn is_same_type(a: &str, b: &str) -> bool {
    a.replace(' ', "").eq_ignore_ascii_case(&b.replace(' ', ""))
}
