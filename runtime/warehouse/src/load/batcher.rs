//! Loads rows as batches of `insert … values`.

use std::cell::Cell;

use rabbet_contract::{LoadMethod, StagedLoad, Syntax};
use rabbet_transport::{Connection, Error, InsertLimits, Result, RowStream};

use super::{Loader, add_count};

pub(super) struct Batcher<'a> {
    pub connection: &'a mut dyn Connection,
    syntax: &'a Syntax,
    is_staged: bool,
    limits: InsertLimits,
    inserts: &'a Cell<usize>,
    /// For each column, the SQL around the places of its cell.
    templates: Vec<Vec<&'a str>>,
    /// The statement's start, and then the rows that wait.
    statement: String,
    prefix_length: usize,
    waiting: u64,
    /// The row in hand, as SQL.
    tuple: String,
    loaded: Option<u64>,
}

impl<'a> Batcher<'a> {
    /// An adapter that asked for another transport's stream gets standard inserts.
    pub fn new(connection: &'a mut dyn Connection, loader: &Loader<'a>) -> Self {
        let Loader { load, method, syntax, mut limits, inserts } = *loader;
        if let LoadMethod::InsertOrUpload { batch_rows, .. } = method {
            limits.rows = *batch_rows;
        }
        let (prefix, values) = match method {
            LoadMethod::Insert { prefix, values }
            | LoadMethod::InsertOrUpload { prefix, values, .. }
            | LoadMethod::Staged(StagedLoad { prefix, values, .. }) => {
                (prefix.clone(), values.iter().map(String::as_str).collect())
            }
            LoadMethod::Stream { .. } | LoadMethod::Append => {
                let columns: Vec<_> = load.columns.iter().map(|column| column.sql.as_str()).collect();
                (format!("insert into {} ({}) values", load.target, columns.join(", ")), vec!["?"; columns.len()])
            }
        };
        Self {
            connection,
            syntax,
            is_staged: matches!(method, LoadMethod::Staged(_)),
            limits,
            inserts,
            templates: values.into_iter().map(|value: &str| rabbet_sql::split_at_placeholders(value, syntax)).collect(),
            prefix_length: prefix.len(),
            statement: prefix,
            waiting: 0,
            tuple: String::new(),
            loaded: Some(0),
        }
    }

    /// Adds a row to the batch, and says whether it fitted. If not, send or discard the batch next.
    pub fn try_add(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<bool> {
        self.write_tuple(cells)?;
        let bytes = self.statement.len() - self.prefix_length + self.tuple.len();
        let fits = self.waiting == 0 || (self.waiting < self.limits.rows && bytes <= self.limits.bytes);
        if fits {
            self.take_tuple();
        }
        Ok(fits)
    }

    /// Whether the batch is one row that is too long by itself.
    pub fn is_overfull(&self) -> bool {
        self.waiting == 1 && self.statement.len() - self.prefix_length > self.limits.bytes
    }

    /// Sends the batch. A row that did not fit starts the next.
    fn send(&mut self) -> Result<()> {
        if self.waiting > 0 {
            add_count(&mut self.loaded, self.connection.insert(&self.statement)?);
            self.inserts.update(|count| count + 1);
            self.statement.truncate(self.prefix_length);
            self.waiting = 0;
        }
        if !self.tuple.is_empty() {
            self.take_tuple();
        }
        Ok(())
    }

    /// Forgets the rows that have not been sent.
    pub fn discard(&mut self) {
        self.statement.truncate(self.prefix_length);
        self.tuple.clear();
        self.waiting = 0;
    }

    pub fn send_rest(&mut self) -> Result<Option<u64>> {
        self.send().map(|()| self.loaded)
    }

    fn take_tuple(&mut self) {
        self.statement.extend([if self.waiting == 0 { "\n" } else { ",\n" }, &self.tuple]);
        self.tuple.clear();
        self.waiting += 1;
    }

    fn literal(&self, text: &str) -> String {
        match self.connection.literal(text) {
            Some(literal) => literal,
            // That method's strings have backslash escapes, whatever the descriptor says.
            None if self.is_staged => {
                Syntax { backslash_escapes: true, ..Syntax::default() }.literal(text).replace('\0', r"\x00")
            }
            None => self.syntax.literal(text),
        }
    }

    fn write_tuple(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        self.tuple.push('(');
        for (place, cell) in cells.enumerate() {
            let template = self.templates.get(place);
            let template = template.ok_or_else(|| Error::config("the adapter's `bulk_load` has too few `values`"))?;
            let literal = cell.map(|text| self.literal(text));
            self.tuple.extend((place > 0).then_some(", "));
            for (index, piece) in template.iter().enumerate() {
                self.tuple.extend((index > 0).then(|| literal.as_deref().unwrap_or("null")));
                self.tuple.push_str(piece);
            }
        }
        self.tuple.push(')');
        Ok(())
    }
}

impl RowStream for Batcher<'_> {
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        if self.try_add(cells)? { Ok(()) } else { self.send() }
    }

    fn finish(mut self: Box<Self>) -> Result<Option<u64>> {
        self.send_rest()
    }
}
