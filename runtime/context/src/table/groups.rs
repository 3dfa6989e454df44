//! What `group_by` gives: a sequence of tables that are also found by their keys.

use rabbet_jinja::{Args, Dict, Error, Iter, Method, Object, Result, Value, sequence_index};

use super::Table;
use crate::unsupported;
use crate::values::{getter, given, or_none};

/// A table's methods that give a table. Each is applied to every group.
const FOR_EACH: &str = "select exclude where limit order_by distinct join pivot normalize denormalize homogenize";

pub(super) struct TableSet {
    pub tables: Vec<(Value, Table)>,
    pub key_name: String,
    /// A table with the groups' columns, since there may be no group.
    pub sample: Table,
}

impl TableSet {
    fn values(&self) -> impl Iterator<Item = Value> {
        self.tables.iter().map(|(_, table)| table.clone().into())
    }

    fn named(&self, key: &Value) -> Option<Value> {
        self.tables.iter().find(|(known, _)| known == key).map(|(_, table)| table.clone().into())
    }

    fn for_each(&self, method: &str, args: &Args) -> Result<Value> {
        let apply = |table: &Table| -> Result<_> {
            Ok(Table::of(&Value::from(table.clone()).call_method(method, args.clone())?)?)
        };
        let tables = self.tables.iter().map(|(key, table)| Ok((key.clone(), apply(table)?))).collect::<Result<_>>()?;
        Ok(Self { tables, key_name: self.key_name.clone(), sample: apply(&self.sample)? }.into())
    }

    fn key_table(&self) -> Table {
        Table::new(vec![self.key_name.clone()], self.tables.iter().map(|(key, _)| vec![key.clone()]).collect())
    }

    /// A template cannot make an aggregation, so all that it can ask for is a table of the keys.
    fn aggregate(&self, args: Args) -> Result<Value> {
        let ([aggregations], []) = args.bind("aggregate", ["aggregations"], [])?;
        if aggregations.is_true() {
            return Err(Error::new("aggregate() takes agate's aggregations, which a template cannot make"));
        }
        Ok(self.key_table().into())
    }

    /// One table again, with each row's key in a first column.
    fn merge(&self, args: Args) -> Result<Value> {
        let ([], [keys, name, _]) = args.bind("merge", [], ["groups", "group_name", "group_type"])?;
        let own_keys = || Ok(self.tables.iter().map(|(key, _)| key.clone()).collect());
        let keys: Vec<_> = given(keys).map_or_else(own_keys, |keys| keys.to_vec())?;
        if keys.len() != self.tables.len() {
            return Err(Error::new(format!("merge() got {} keys for {} groups", keys.len(), self.tables.len())));
        }
        let name = given(name).map_or_else(|| self.key_name.clone(), |name| name.to_string());
        let rows = keys.iter().zip(&self.tables).flat_map(|(key, (_, table))| {
            table.rows().iter().map(move |row| std::iter::once(key).chain(row.iter()).cloned().collect())
        });
        Ok(Table::new(std::iter::once(name).chain(self.sample.names.iter().cloned()).collect(), rows.collect()).into())
    }
}

impl Object for TableSet {
    fn type_name(&self) -> &str {
        "TableSet"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::GROUPS.has(name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        match name {
            "key_name" => Ok(Some(self.key_name.as_str().into())),
            "key_type" => Ok(self.key_table().types.first().copied().map(Value::from)),
            "column_names" | "column_types" => self.sample.attr(name),
            _ => Ok(None),
        }
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "keys" => getter(|this: &Self| Value::tuple(this.tables.iter().map(|(key, _)| key.clone()))),
            "values" => getter(|this: &Self| Value::tuple(this.values())),
            "items" => getter(|this: &Self| {
                Value::tuple(this.tables.iter().map(|(key, table)| Value::tuple([key.clone(), table.clone().into()])))
            }),
            "dict" => Method::new(|this: &Self, _| {
                let dict = Dict::default();
                this.tables.iter().try_for_each(|(key, table)| dict.insert_key(key.clone(), table.clone().into()))?;
                Ok(dict.into())
            }),
            "get" => Method::new(|this: &Self, args| {
                let ([key], [default]) = args.bind("get", ["key"], ["default"])?;
                Ok(or_none(this.named(&key).or(default.filter(Value::is_true))))
            }),
            "merge" => Method::new(Self::merge),
            "aggregate" => Method::new(Self::aggregate),
            _ => {
                let name = FOR_EACH.split(' ').find(|known| *known == name)?;
                Method::new(move |this: &Self, args| this.for_each(name, &args))
            }
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        Ok(sequence_index(key, self.tables.len()).map_or_else(|| self.named(key), |at| self.values().nth(at)))
    }

    fn length(&self) -> Option<usize> {
        Some(self.tables.len())
    }

    fn iter(&self) -> Option<Iter> {
        Some(rabbet_jinja::iterate(self.values().collect()))
    }
}
