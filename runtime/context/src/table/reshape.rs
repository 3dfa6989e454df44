//! Turns rows into columns and back: agate's `pivot`, `normalize`, `denormalize`, `homogenize` and `from_object`.

use indexmap::{IndexMap, IndexSet};
use rabbet_jinja::{Args, Decimal, Error, Result, Value};

use super::casts::guessed;
use super::{CellType, Row, Table, distinct_names, pick};
use crate::values::{given, one_or_many};

/// A column of a new table. Without a type, agate guesses one from its cells.
struct Column {
    name: String,
    kind: Option<CellType>,
    cells: Vec<Value>,
}

fn table_of(columns: Vec<Column>) -> Result<Table> {
    let (mut names, mut types, mut by_column) = (Vec::new(), Vec::new(), Vec::new());
    for Column { name, kind, cells } in columns {
        let (kind, cells) = match kind {
            Some(kind) => (kind, cells.iter().map(|cell| kind.cast(cell)).collect::<Result<_>>()?),
            None => guessed(&cells),
        };
        names.push(name);
        types.push(kind);
        by_column.push(cells);
    }
    let row = |index| by_column.iter().filter_map(|cells| cells.get(index).cloned()).collect();
    let rows = (0..by_column.first().map_or(0, Vec::len)).map(row).collect();
    Ok(Table::from_parts(distinct_names(names), types.into(), rows))
}

/// The types that the caller gave for the new columns, in turn. Past their end, there are none.
fn given_types(types: Option<Value>) -> Result<impl FnMut() -> Option<CellType>> {
    let mut types = given(types).map_or(Ok(Vec::new()), |types| types.to_vec())?.into_iter();
    Ok(move || types.next()?.downcast::<CellType>().copied())
}

fn name_or(name: Option<Value>, default: &str) -> String {
    given(name).map_or_else(|| default.to_owned(), |name| name.to_string())
}

fn number(count: usize) -> Value {
    Decimal::parse(&count.to_string()).into()
}

/// Each leaf of nested lists and mappings, under its path.
fn flatten(value: &Value, path: &str, leaves: &mut IndexMap<String, Value>) -> Result<()> {
    const MAX_PATH: usize = 1000;
    if path.len() > MAX_PATH {
        return Err(Error::new("from_object() got values that nest too deep"));
    }
    let children = match value.type_name() {
        "dict" => value.pairs()?,
        "list" | "tuple" => (0_usize..).map(Value::from).zip(value.to_vec()?).collect(),
        _ => {
            leaves.insert(path.trim_matches('/').to_owned(), value.clone());
            return Ok(());
        }
    };
    children.iter().try_for_each(|(key, child)| flatten(child, &format!("{path}{key}/"), leaves))
}

impl Table {
    /// These columns, with the cells of the rows at these positions.
    fn key_columns(&self, columns: &[usize], positions: &[usize]) -> Vec<Column> {
        let column = |index: &usize| Column {
            name: self.names[*index].clone(),
            kind: Some(self.types[*index]),
            cells: pick(self.rows(), positions).filter_map(|row| row.get(*index).cloned()).collect(),
        };
        columns.iter().map(column).collect()
    }

    fn names_rows_by(self, keys: usize) -> Self {
        let name = |row: &Row| if keys == 1 { row[0].clone() } else { Value::tuple(&row[..keys]) };
        Self { row_names: Some(self.rows().iter().map(name).collect()), ..self }
    }

    pub(super) fn normalize(&self, args: Args) -> Result<Value> {
        let ([key, properties], [property_column, value_column, types]) =
            args.bind("normalize", ["key", "properties"], ["property_column", "value_column", "column_types"])?;
        let (properties, mut next_type) = (self.column_indexes(&properties)?, given_types(types)?);
        let positions: Vec<_> = (0..self.len).flat_map(|row| std::iter::repeat_n(row, properties.len())).collect();
        let names = self.rows().iter().flat_map(|_| pick(&self.names, &properties).map(Value::from)).collect();
        let values = self.rows().iter().flat_map(|row| pick(row, &properties)).collect();
        let mut columns = self.key_columns(&self.column_indexes(&key)?, &positions);
        columns.push(Column { name: name_or(property_column, "property"), kind: next_type(), cells: names });
        columns.push(Column { name: name_or(value_column, "value"), kind: next_type(), cells: values });
        Ok(table_of(columns)?.into())
    }

    pub(super) fn denormalize(&self, args: Args) -> Result<Value> {
        let names = ["key", "property_column", "value_column", "default_value", "column_types"];
        let ([], [key, property, value, default, types]) = args.bind("denormalize", [], names)?;
        let key = given(key).unwrap_or_else(|| Value::list(Vec::<Value>::new()));
        let property = self.column_index(&name_or(property, "property").into())?;
        let value = self.column_index(&name_or(value, "value").into())?;
        let default = default.unwrap_or_else(|| (self.types[value] == CellType::Number).then(|| number(0)).into());
        let (groups, key, mut next_type) = (self.groups(&key)?, self.column_indexes(&key)?, given_types(types)?);

        let firsts: Vec<_> = groups.iter().filter_map(|(_, rows)| rows.first().copied()).collect();
        let mut columns = self.key_columns(&key, &firsts);
        let empty = |name: &Value| (name.to_string(), vec![default.clone(); groups.len()]);
        let mut spread: IndexMap<_, _> = self.cells(property).map(empty).collect();
        for (group, (_, rows)) in groups.iter().enumerate() {
            for row in pick(self.rows(), rows) {
                spread[&row[property].to_string()][group] = row[value].clone();
            }
        }
        columns.extend(spread.into_iter().map(|(name, cells)| Column { name, kind: next_type(), cells }));
        Ok(table_of(columns)?.names_rows_by(key.len()).into())
    }

    /// The positions of the rows that share all these columns. As in agate, groups nest by each column in turn.
    fn nested_groups(&self, columns: &[usize]) -> Result<Vec<Vec<usize>>> {
        let mut groups = vec![(0..self.len).collect::<Vec<_>>()];
        for column in columns {
            let mut inner = Vec::new();
            for rows in groups {
                let parts = self.with_rows_at(&rows).groups(&(*column).into())?;
                inner.extend(parts.into_iter().map(|(_, part)| pick(&rows, &part).collect()));
            }
            groups = inner;
        }
        Ok(groups)
    }

    /// It counts rows. Any other aggregation is a Python object, which a template cannot make.
    pub(super) fn pivot(&self, args: Args) -> Result<Value> {
        let names = ["key", "pivot", "aggregation", "computation", "default_value", "key_name"];
        let ([], [key, pivot, aggregation, computation, default, key_name]) = args.bind("pivot", [], names)?;
        if given(aggregation).or(given(computation)).is_some() {
            return Err(Error::new("pivot() only counts; it takes no `aggregation` or `computation`"));
        }
        let key = given(key).map_or(Ok(Vec::new()), |key| self.column_indexes(&key))?;
        let pivot = given(pivot).map(|pivot| self.column_index(&pivot)).transpose()?;
        let grouping: Vec<_> = key.iter().copied().chain(pivot).collect();
        let groups = self.nested_groups(&grouping)?;

        let firsts: Vec<_> = groups.iter().filter_map(|rows| rows.first().copied()).collect();
        let mut columns = self.key_columns(&grouping, &firsts);
        if let (Some(name), [only], Some(column)) = (given(key_name), &key[..], columns.first_mut()) {
            column.name = name_or(Some(name), &self.names[*only]);
        }
        let counts = groups.iter().map(|rows| number(rows.len())).collect();
        columns.push(Column { name: "Count".into(), kind: Some(CellType::Number), cells: counts });
        let counted = table_of(columns)?.names_rows_by(grouping.len());
        if pivot.is_none() {
            return Ok(counted.into());
        }
        let [property, value] = [0, 1].map(|after| Value::from(&counted.names[key.len() + after]));
        let args = Args::of([Value::list(0..key.len()), property, value, default.unwrap_or_else(|| number(0))]);
        counted.denormalize(args.with("column_types", Value::list(vec![CellType::Number; counted.len])))
    }

    /// Adds a row for each of the given keys that no row has.
    pub(super) fn homogenize(&self, args: Args) -> Result<Value> {
        let ([key, wanted], [default]) = args.bind("homogenize", ["key", "compare_values"], ["default_row"])?;
        let (columns, default, mut held) = (self.column_indexes(&key)?, given(default), self.keys(&key)?);
        let cast = |(cell, kind): (&Value, CellType)| kind.cast(cell);
        let mut rows = self.rows().to_vec();
        for key in wanted.to_vec()? {
            let parts = if matches!(key.type_name(), "list" | "tuple") { one_or_many(&key)? } else { vec![key] };
            let key = parts.iter().zip(pick(&self.types, &columns)).map(cast).collect::<Result<Vec<_>>>()?;
            if held.contains(&key) {
                continue;
            }
            let cells = match &default {
                Some(make) if make.is_callable() => make.call(Args::of([Value::tuple(&key)]))?.to_vec()?,
                _ => {
                    let mut others = default.as_ref().map_or(Ok(Vec::new()), Value::to_vec)?.into_iter();
                    let of_key = |index| key.get(columns.iter().position(|column| *column == index)?).cloned();
                    (0..self.names.len()).map(|index| of_key(index).or_else(|| others.next()).into()).collect()
                }
            };
            if cells.len() != self.names.len() {
                return Err(Error::new(format!(
                    "a new row has {} cells for {} columns",
                    cells.len(),
                    self.names.len()
                )));
            }
            rows.push(cells.iter().zip(self.types.iter().copied()).map(cast).collect::<Result<_>>()?);
            held.push(key);
        }
        Ok(Self::from_parts(self.names.clone(), self.types.clone(), rows).into())
    }

    pub(super) fn from_object(args: Args) -> Result<Value> {
        let ([objects], [row_names, types]) = args.bind("from_object", ["obj"], ["row_names", "column_types"])?;
        let leaves = |object: &Value| {
            let mut leaves = IndexMap::new();
            flatten(object, "", &mut leaves).map(|()| leaves)
        };
        let (rows, mut next_type) =
            (objects.to_vec()?.iter().map(leaves).collect::<Result<Vec<_>>>()?, given_types(types)?);
        let names: IndexSet<_> = rows.iter().flat_map(IndexMap::keys).collect();
        let column = |name: &String| {
            let cells = rows.iter().map(|row| row.get(name).cloned().into()).collect();
            Column { name: name.clone(), kind: next_type(), cells }
        };
        let table = Value::from(table_of(names.into_iter().map(column).collect())?);
        table.call_method("rename", Args::default().with("row_names", row_names))
    }
}
