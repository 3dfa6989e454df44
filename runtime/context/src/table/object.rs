//! A table as Jinja sees it: agate's attributes, and its methods that need no Python callback.

use std::path::Path;
use std::sync::Arc;

use rabbet_jinja::{Args, Dict, Error, Iter, JsonStyle, List, Method, Object, Result, Value};
use rabbet_jinja::{json_dumps, sequence_index, sort_by_key};
use rabbet_report::Diagnostic;

use super::groups::TableSet;
use super::sequence::{Sequence, nulls_last};
use super::{Table, TableLayout, distinct_names, pick};
use crate::base::print;
use crate::permissions::Permissions;
use crate::unsupported;
use crate::values::{count, given, is_set, one_or_many, text};

impl Table {
    pub(super) fn column_index(&self, key: &Value) -> Result<usize> {
        let index = match key.as_str() {
            Some(name) => self.names.iter().position(|known| known == name),
            None => sequence_index(key, self.names.len()),
        };
        index.ok_or_else(|| {
            let missing = Diagnostic::compilation(format!("the table has no column {}", key.repr()));
            missing.hint(format!("its columns are {}", self.names.join(", "))).into()
        })
    }

    pub(super) fn column_indexes(&self, keys: &Value) -> Result<Vec<usize>> {
        one_or_many(keys)?.iter().map(|key| self.column_index(key)).collect()
    }

    fn with_columns(&self, columns: &[usize]) -> Self {
        let rows = self.rows().iter().map(|row| pick(row, columns).collect()).collect();
        let table = Self::from_parts(pick(&self.names, columns).collect(), pick(&self.types, columns).collect(), rows);
        Self { row_names: self.row_names.clone(), ..table }
    }

    fn select(&self, args: Args) -> Result<Value> {
        let ([keys], []) = args.bind("select", ["key"], [])?;
        Ok(self.with_columns(&self.column_indexes(&keys)?).into())
    }

    fn exclude(&self, args: Args) -> Result<Value> {
        let ([keys], []) = args.bind("exclude", ["key"], [])?;
        let dropped = one_or_many(&keys)?;
        let kept = self.names.iter().enumerate().filter(|(_, name)| !dropped.contains(&Value::from(*name)));
        Ok(self.with_columns(&kept.map(|(index, _)| index).collect::<Vec<_>>()).into())
    }

    fn rename(&self, args: Args) -> Result<Value> {
        let ([], [names, row_names, slug_columns, slug_rows]) =
            args.bind("rename", [], ["column_names", "row_names", "slug_columns", "slug_rows"])?;
        if is_set(slug_columns) || is_set(slug_rows) {
            return Err(Error::new("rename() supports `column_names` and `row_names` only"));
        }
        let row_names = given(row_names).map(|names| self.named_rows(&names)).transpose()?.or(self.row_names.clone());
        let Some(names) = given(names) else { return Ok(Self { row_names, ..self.clone() }.into()) };
        let renamed = |old: &String| Ok(names.item(&old.into())?.given().unwrap_or_else(|| old.into()));
        let names =
            if names.is_mapping() { self.names.iter().map(renamed).collect::<Result<_>>()? } else { names.to_vec()? };
        if names.len() != self.names.len() {
            return Err(Error::new(format!("rename() got {} names for {} columns", names.len(), self.names.len())));
        }
        let names = distinct_names(names.iter().map(Value::to_string).collect());
        Ok(Self { names, row_names, payload: None, ..self.clone() }.into())
    }

    /// `given` is the names, a column that holds them, or a mapping from the present names to new ones.
    fn named_rows(&self, given: &Value) -> Result<Arc<[Value]>> {
        let renamed = |old: &Value| Ok(given.item(old)?.given().unwrap_or_else(|| old.clone()));
        let names: Vec<_> = match &self.row_names {
            Some(names) if given.is_mapping() => names.iter().map(renamed).collect::<Result<_>>()?,
            _ if given.as_str().is_some() => self.keys(given)?.concat(),
            _ => given.to_vec()?,
        };
        if names.len() != self.len {
            return Err(Error::new(format!("rename() got {} names for {} rows", names.len(), self.len)));
        }
        Ok(names.into())
    }

    fn limit(&self, args: Args) -> Result<Value> {
        let ([], bounds) = args.bind("limit", [], ["start_or_stop", "stop", "step"])?;
        let bounds = match bounds.map(given) {
            [stop, None, None] => [None, stop, None],
            bounds => bounds,
        };
        let [start, stop, step] = bounds.map(Value::from);
        let positions = Value::list(0..self.len).slice([&start, &stop, &step])?;
        Ok(self.with_rows_at(&positions.to_vec()?.iter().map(count).collect::<Result<Vec<_>>>()?).into())
    }

    /// For each row, what a macro gives for it, or else the cells of the named columns.
    pub(super) fn keys(&self, key: &Value) -> Result<Vec<Vec<Value>>> {
        if key.is_callable() {
            return self.row_values().map(|row| Ok(vec![key.call(Args::of([row?]))?])).collect();
        }
        let columns = self.column_indexes(key)?;
        Ok(self.rows().iter().map(|row| pick(row, &columns).collect()).collect())
    }

    fn matching_rows(&self, args: Args, function: &str) -> Result<Self> {
        let ([test], []) = args.bind(function, ["test"], [])?;
        let passed = self.keys(&test)?.into_iter().enumerate().filter(|(_, key)| key.iter().all(Value::is_true));
        Ok(self.with_rows_at(&passed.map(|(position, _)| position).collect::<Vec<_>>()))
    }

    fn order_by(&self, args: Args) -> Result<Value> {
        let ([key], [reverse]) = args.bind("order_by", ["key"], ["reverse"])?;
        let keys: Vec<_> = self.keys(&key)?.iter().map(|key| Value::tuple(key.iter().map(nulls_last))).collect();
        let positions = (0..keys.len()).map(Value::from).collect();
        let order = sort_by_key(positions, is_set(reverse), |position| Ok(keys[count(position)?].clone()))?;
        let order = order.iter().map(count).collect::<Result<Vec<_>>>()?;
        Ok(self.with_rows_at(&order).into())
    }

    /// The positions of the rows that share each key, in order of first appearance.
    pub(super) fn groups(&self, key: &Value) -> Result<Vec<(Value, Vec<usize>)>> {
        let positions = Dict::default();
        for (position, key) in self.keys(key)?.into_iter().enumerate() {
            let key = if let [only] = &key[..] { only.clone() } else { Value::tuple(key) };
            match positions.get_key(&key)?.as_ref().and_then(Value::downcast::<List>) {
                Some(group) => group.push(position.into()),
                None => positions.insert_key(key, Value::list([position]))?,
            }
        }
        let group =
            |(key, positions): (Value, Value)| Ok((key, positions.to_vec()?.iter().map(count).collect::<Result<_>>()?));
        positions.pairs().into_iter().map(group).collect()
    }

    fn distinct(&self, args: Args) -> Result<Value> {
        let ([], [key]) = args.bind("distinct", [], ["key"])?;
        let groups = self.groups(&given(key).unwrap_or_else(|| Value::list(self.names())))?;
        Ok(self.with_rows_at(&groups.iter().filter_map(|(_, group)| group.first().copied()).collect::<Vec<_>>()).into())
    }

    fn group_by(&self, args: Args) -> Result<Value> {
        let ([key], [key_name, _]) = args.bind("group_by", ["key"], ["key_name", "key_type"])?;
        let column = || self.names.get(self.column_index(&key).ok()?).cloned();
        let key_name = given(key_name).map(|name| name.to_string()).or_else(column).unwrap_or_else(|| "group".into());
        let tables = self.groups(&key)?.into_iter().map(|(key, rows)| (key, self.with_rows_at(&rows))).collect();
        Ok(TableSet { tables, key_name, sample: self.with_rows_at(&[]) }.into())
    }

    fn print(&self, args: Args, draw: fn(&Self, TableLayout, Option<usize>) -> String) -> Result<Value> {
        let names = ["max_rows", "max_columns", "output", "max_column_width", "locale", "max_precision"];
        let ([], [rows, columns, _, width, _, precision]) = args.bind("the method", [], names)?;
        let most = |chosen: Option<Value>, default| match chosen {
            Some(chosen) => chosen.given().as_ref().map(count).transpose(),
            None => Ok(default),
        };
        let default = TableLayout::default();
        let layout = TableLayout {
            max_rows: most(rows, default.max_rows)?,
            max_columns: most(columns, default.max_columns)?,
            max_column_width: most(width, default.max_column_width)?,
        };
        Ok(printed(&draw(self, layout, most(precision, Some(TableLayout::MAX_PRECISION))?)))
    }

    fn json_text(&self, args: Args) -> Result<String> {
        let ([], [key, newline, indent]) = args.bind("to_json", [], ["key", "newline", "indent"])?;
        let indent = given(indent).as_ref().map(count).transpose()?.map(|width| " ".repeat(width.min(100)));
        let style = JsonStyle { indent, ..JsonStyle::default() };
        let rows = Value::from(self.to_json());
        if is_set(newline) {
            return rows.iter()?.map(|row| Ok(json_dumps(&row?, &style)? + "\n")).collect();
        }
        let Some(key) = given(key) else { return json_dumps(&rows, &style) };
        let keys = self.keys(&key)?.into_iter().flatten().map(|key| key.to_string());
        let keyed = Value::dict(keys.zip(rows.to_vec()?));
        if keyed.length()? < self.len {
            return Err(Error::new(format!("the values of {} repeat, so they cannot be keys", key.repr())));
        }
        json_dumps(&keyed, &style)
    }

    fn csv_text(&self, args: Args) -> Result<String> {
        let ([], [delimiter]) = args.bind("to_csv", [], ["delimiter"])?;
        Ok(self.to_csv(&delimiter.map_or_else(|| ",".to_owned(), |delimiter| delimiter.to_string())))
    }

    fn save(&self, args: Args, format: fn(&Self, Args) -> Result<String>) -> Result<Value> {
        Permissions::of_running_macros().require_project("write files")?;
        let ([path], [], options) = args.bind_rest("the method", ["path"], [])?;
        rabbet_files::write_text(Path::new(&text(&path, "the path")?), &format(self, options)?)?;
        Ok(Value::none())
    }
}

fn printed(text: &str) -> Value {
    print(text.trim_end_matches('\n'));
    Value::none()
}

impl Object for Table {
    fn type_name(&self) -> &str {
        "Table"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::TABLE.has(name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match name {
            "rows" => Sequence::Rows(self.clone()).into(),
            "columns" => Sequence::Columns(self.clone()).into(),
            "column_names" => Value::tuple(self.names()),
            "column_types" => Value::tuple(self.types.iter().copied()),
            "row_names" => self.row_names.as_deref().map(Value::tuple).into(),
            "original_abspath" => return Ok(self.source_path.clone().map(Value::from)),
            _ => return Ok(None),
        }))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "select" => Method::new(Self::select),
            "exclude" => Method::new(Self::exclude),
            "rename" => Method::new(Self::rename),
            "limit" => Method::new(Self::limit),
            "order_by" => Method::new(Self::order_by),
            "distinct" => Method::new(Self::distinct),
            "group_by" => Method::new(Self::group_by),
            "join" => Method::new(Self::join),
            "merge" => Method::new(|_: &Self, args| Self::merge(args)),
            "pivot" => Method::new(Self::pivot),
            "normalize" => Method::new(Self::normalize),
            "denormalize" => Method::new(Self::denormalize),
            "homogenize" => Method::new(Self::homogenize),
            "from_object" => Method::new(|_: &Self, args| Self::from_object(args)),
            "where" => Method::new(|this: &Self, args| Ok(this.matching_rows(args, "where")?.into())),
            "find" => Method::new(|this: &Self, args| {
                Ok(this.matching_rows(args, "find")?.rows().first().map(|row| this.row_value(row)).into())
            }),
            "print_table" => Method::new(|this: &Self, args| this.print(args, Self::to_text_with)),
            "print_html" => Method::new(|this: &Self, args| this.print(args, Self::to_html)),
            "print_structure" => Method::new(|this: &Self, _| Ok(printed(&this.structure()))),
            "print_csv" => Method::new(|this: &Self, args| Ok(printed(&this.csv_text(args)?))),
            "print_json" => Method::new(|this: &Self, args| Ok(printed(&this.json_text(args)?))),
            "to_csv" => Method::new(|this: &Self, args| this.save(args, Self::csv_text)),
            "to_json" => Method::new(|this: &Self, args| this.save(args, Self::json_text)),
            _ => return None,
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        Ok(sequence_index(key, self.len).and_then(|index| self.rows().get(index)).map(|row| self.row_value(row)))
    }

    fn length(&self) -> Option<usize> {
        Some(self.len)
    }

    fn iter(&self) -> Option<Iter> {
        Some(self.row_values())
    }

    fn str(&self) -> String {
        self.structure()
    }

    fn repr(&self) -> String {
        format!("{self:?}")
    }
}
