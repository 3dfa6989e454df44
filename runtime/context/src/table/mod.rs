//! Tables of results and seeds, which Jinja sees as dbt's agate tables.

mod casts;
mod cells;
mod combine;
mod groups;
mod object;
mod reshape;
mod sequence;
mod text;

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use rabbet_jinja::{Value, unmetered};
use rabbet_report::{Diagnostic, Result};

pub use self::cells::CellType;
pub use self::text::TableLayout;
use crate::Json;

type Row = Arc<[Value]>;
type MakeRows = dyn Fn() -> Vec<Vec<Value>> + Send + Sync;

/// Immutable, and cheap to clone.
#[derive(Clone, Default)]
pub struct Table {
    names: Arc<[String]>,
    types: Arc<[CellType]>,
    len: usize,
    rows: Arc<OnceLock<Vec<Row>>>,
    make_rows: Option<Arc<MakeRows>>,
    payload: Option<Arc<dyn Any + Send + Sync>>,
    source_path: Option<Arc<str>>,
    row_names: Option<Arc<[Value]>>,
}

impl Table {
    /// Takes a query's rows as dbt does: each column gets one type, floats become decimals, lists and mappings
    /// become JSON text, and a repeated name gets a number.
    pub fn new(names: Vec<String>, mut rows: Vec<Vec<Value>>) -> Self {
        rows.iter_mut().for_each(|row| row.resize(names.len(), Value::none()));
        let types = (0..names.len()).map(|index| cells::unify_column(&mut rows, index)).collect();
        Self::from_parts(distinct_names(names), types, rows.into_iter().map(Row::from).collect())
    }

    /// A table whose rows are made only if someone reads them. `payload` comes back from [`Table::payload`].
    pub fn lazy(
        names: Vec<String>,
        types: Vec<CellType>,
        len: usize,
        payload: Arc<dyn Any + Send + Sync>,
        rows: impl Fn() -> Vec<Vec<Value>> + Send + Sync + 'static,
    ) -> Self {
        let (names, types) = (names.into(), types.into());
        Self { names, types, len, make_rows: Some(Arc::new(rows)), payload: Some(payload), ..Self::default() }
    }

    fn from_parts(names: Arc<[String]>, types: Arc<[CellType]>, rows: Vec<Row>) -> Self {
        Self { names, types, len: rows.len(), rows: Arc::new(rows.into()), ..Self::default() }
    }

    /// Sets what Jinja reads as `original_abspath`.
    pub fn with_source_path(self, path: String) -> Self {
        Self { source_path: Some(path.into()), ..self }
    }

    /// The table that a Jinja value holds.
    pub fn of(value: &Value) -> Result<Self> {
        let wrong = || Diagnostic::compilation(format!("a table is needed here, not {}", value.type_name()));
        value.downcast::<Self>().cloned().ok_or_else(wrong)
    }

    /// What [`Table::lazy`] was given. A table that a macro derived from that one has none.
    pub fn payload<T: Any + Send + Sync>(&self) -> Option<Arc<T>> {
        self.payload.clone()?.downcast().ok()
    }

    pub fn names(&self) -> &[String] {
        &self.names
    }

    pub fn types(&self) -> &[CellType] {
        &self.types
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    pub fn rows(&self) -> &[Arc<[Value]>] {
        self.rows.get_or_init(|| unmetered(|| self.make_rows.iter().flat_map(|make| make()).map(Row::from).collect()))
    }

    /// An object for each row. Decimals become floats, as in agate.
    pub fn to_json(&self) -> Json {
        let object = |row: &Row| self.names.iter().cloned().zip(row.iter().map(cells::to_json)).collect::<Json>();
        self.rows().iter().map(object).collect()
    }

    /// Its columns with no rows. A seed keeps the types that its file's rows gave it.
    pub(crate) fn emptied(self) -> Self {
        Self { len: 0, rows: Arc::new(Vec::new().into()), ..self }
    }

    fn with_rows_at(&self, positions: &[usize]) -> Self {
        let table = Self::from_parts(self.names.clone(), self.types.clone(), pick(self.rows(), positions).collect());
        Self { row_names: self.row_names.as_ref().map(|names| pick(names, positions).collect()), ..table }
    }

    fn cells(&self, column: usize) -> impl Iterator<Item = &Value> {
        self.rows().iter().filter_map(move |row| row.get(column))
    }
}

fn pick<T: Clone>(items: &[T], positions: &[usize]) -> impl Iterator<Item = T> {
    positions.iter().filter_map(|position| items.get(*position).cloned())
}

fn distinct_names(names: Vec<String>) -> Arc<[String]> {
    let mut distinct = indexmap::IndexSet::with_capacity(names.len());
    for name in names {
        let numbered = (2..).map(|number| format!("{name}_{number}"));
        let free = std::iter::once(name.clone()).chain(numbered).find(|name| !distinct.contains(name));
        distinct.extend(free);
    }
    distinct.into_iter().collect()
}

impl fmt::Debug for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<agate.Table: {} columns, {} rows>", self.names.len(), self.len)
    }
}
