//! Loads rows by load jobs, which are free. They go as JSON, which tells a null from an empty text.

use rabbet_contract::Load;
use rabbet_transport::{Result, RowStream};
use serde_json::{Map, Value, json};

use crate::jobs::Jobs;

/// A file is held in memory until it is sent.
const FILE_BYTES: usize = 64 << 20;

pub struct JsonRows<'a> {
    jobs: &'a Jobs,
    table: Value,
    names: Vec<String>,
    file: String,
    loaded: Option<u64>,
}

impl<'a> JsonRows<'a> {
    pub fn new(jobs: &'a Jobs, Load { target, columns, .. }: &Load) -> Self {
        let table = json!({"projectId": target.database, "datasetId": target.schema, "tableId": target.name});
        let names = columns.iter().map(|column| column.name.clone()).collect();
        Self { jobs, table, names, file: String::new(), loaded: Some(0) }
    }

    fn send(&mut self) -> Result<()> {
        let rows = self.jobs.load(&self.table, "NEWLINE_DELIMITED_JSON", std::mem::take(&mut self.file).into())?;
        self.loaded = self.loaded.zip(rows).map(|(before, rows)| before.saturating_add(rows));
        Ok(())
    }
}

impl RowStream for JsonRows<'_> {
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        let row: Map<_, _> = self.names.iter().cloned().zip(cells.map(Value::from)).collect();
        self.file.extend([Value::Object(row).to_string().as_str(), "\n"]);
        if self.file.len() < FILE_BYTES { Ok(()) } else { self.send() }
    }

    fn finish(mut self: Box<Self>) -> Result<Option<u64>> {
        if !self.file.is_empty() {
            self.send()?;
        }
        Ok(self.loaded)
    }
}
