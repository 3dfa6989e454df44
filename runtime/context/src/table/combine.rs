//! Makes one table of several: agate's `join` and `merge`.

use indexmap::IndexMap;
use rabbet_jinja::{Args, Dict, Error, List, Result, Value};

use super::{Row, Table, distinct_names, pick};
use crate::values::{count, given, is_set};

impl Table {
    /// With no key, rows are joined by their positions.
    fn join_keys(&self, key: Option<&Value>) -> Result<Vec<Value>> {
        match key {
            Some(key) => Ok(self.keys(key)?.into_iter().map(Value::tuple).collect()),
            None => Ok((0..self.len).map(Value::from).collect()),
        }
    }

    pub(super) fn join(&self, args: Args) -> Result<Value> {
        let names = ["left_key", "right_key", "inner", "full_outer", "require_match", "columns"];
        let ([right], [left_key, right_key, inner, full_outer, require_match, columns]) =
            args.bind("join", ["right_table"], names)?;
        let (right, left_key, columns) = (Self::of(&right)?, given(left_key), given(columns));
        let right_key = given(right_key).or(left_key.clone());
        let [is_inner, is_full, needs_match] = [inner, full_outer, require_match].map(is_set);
        if is_inner && is_full {
            return Err(Error::new("a join cannot be both `inner` and `full_outer`"));
        }
        let key_columns = right_key.as_ref().filter(|key| !key.is_callable()).map(|key| right.column_indexes(key));
        let key_columns = key_columns.transpose()?.unwrap_or_default();
        let mut kept = columns
            .as_ref()
            .filter(|_| !is_full)
            .map_or(Ok((0..right.names.len()).collect()), |it| right.column_indexes(it))?;
        kept.sort_unstable();
        kept.retain(|column| is_full || columns.is_some() || !key_columns.contains(column));

        let matches = Dict::default();
        for (position, key) in right.join_keys(right_key.as_ref())?.into_iter().enumerate() {
            match matches.get_key(&key)?.as_ref().and_then(Value::downcast::<List>) {
                Some(positions) => positions.push(position.into()),
                None => matches.insert_key(key, Value::list([position]))?,
            }
        }
        let nulls = |width| std::iter::repeat_n(Value::none(), width);
        let (mut rows, mut is_matched) = (Vec::<Row>::new(), vec![false; right.len]);
        for (row, key) in self.rows().iter().zip(self.join_keys(left_key.as_ref())?) {
            let found = matches.get_key(&key)?.map_or(Ok(Vec::new()), |positions| positions.to_vec())?;
            if found.is_empty() && needs_match {
                return Err(Error::new(format!("the key {} has no match in the right table", key.repr())));
            }
            if found.is_empty() && !is_inner {
                rows.push(row.iter().cloned().chain(nulls(kept.len())).collect());
            }
            for position in found.iter().map(count).collect::<Result<Vec<_>>>()? {
                is_matched[position] = true;
                rows.push(row.iter().cloned().chain(pick(&right.rows()[position], &kept)).collect());
            }
        }
        let unmatched = right.rows().iter().zip(is_matched).filter(|(_, is_matched)| is_full && !is_matched);
        rows.extend(unmatched.map(|(row, _)| nulls(self.names.len()).chain(pick(row, &kept)).collect()));

        let added = pick(&right.names, &kept).map(|name| if self.names.contains(&name) { name + "2" } else { name });
        let names = distinct_names(self.names.iter().cloned().chain(added).collect());
        Ok(Self::from_parts(names, self.types.iter().copied().chain(pick(&right.types, &kept)).collect(), rows).into())
    }

    /// The rows of all the tables, with null for a column that one lacks.
    pub(super) fn merge(args: Args) -> Result<Value> {
        let ([tables], [row_names, column_names]) = args.bind("merge", ["tables"], ["row_names", "column_names"])?;
        let tables = tables.to_vec()?.iter().map(|it| Ok(Self::of(it)?)).collect::<Result<Vec<_>>>()?;
        let wanted = given(column_names).map(|names| names.to_vec()).transpose()?;
        let mut columns = IndexMap::new();
        for (name, kind) in tables.iter().flat_map(|table| table.names.iter().zip(table.types.iter())) {
            if wanted.as_ref().is_none_or(|names| names.contains(&name.into()))
                && *columns.entry(name).or_insert(*kind) != *kind
            {
                return Err(Error::new(format!("the tables to merge have other types in the column `{name}`")));
            }
        }
        let mut rows = Vec::new();
        for table in &tables {
            let places: Vec<_> = columns.keys().map(|name| table.names.iter().position(|own| own == *name)).collect();
            let cell = |row: &Row, place: &Option<usize>| Value::from(place.and_then(|place| row.get(place).cloned()));
            rows.extend(table.rows().iter().map(|row| places.iter().map(|place| cell(row, place)).collect::<Row>()));
        }
        let names = columns.keys().map(|name| (*name).clone()).collect();
        let merged = Value::from(Self::from_parts(names, columns.values().copied().collect(), rows));
        merged.call_method("rename", Args::default().with("row_names", row_names))
    }
}
