//! Rows as files of JSON lines, which tell a null from any text.

use rabbet_contract::Load;
use serde_json::{Map, Value};

use crate::{Result, RowStream};

/// A file is held in memory until it is sent.
const FILE_BYTES: usize = 64 << 20;

pub struct JsonRows<Loader> {
    /// Loads a file, and gives its number of rows if the warehouse says it.
    send: Loader,
    names: Vec<String>,
    file: String,
    loaded: Option<u64>,
}

impl<Loader: FnMut(String) -> Result<Option<u64>>> JsonRows<Loader> {
    pub fn new(load: &Load, send: Loader) -> Self {
        let names = load.columns.iter().map(|column| column.name.clone()).collect();
        Self { send, names, file: String::new(), loaded: Some(0) }
    }

    fn send_file(&mut self) -> Result<()> {
        let rows = (self.send)(std::mem::take(&mut self.file))?;
        self.loaded = self.loaded.zip(rows).map(|(before, rows)| before.saturating_add(rows));
        Ok(())
    }
}

impl<Loader: FnMut(String) -> Result<Option<u64>>> RowStream for JsonRows<Loader> {
    fn row(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) -> Result<()> {
        let row: Map<_, _> = self.names.iter().cloned().zip(cells.map(Value::from)).collect();
        self.file.extend([Value::Object(row).to_string().as_str(), "\n"]);
        if self.file.len() < FILE_BYTES { Ok(()) } else { self.send_file() }
    }

    fn finish(mut self: Box<Self>) -> Result<Option<u64>> {
        if !self.file.is_empty() {
            self.send_file()?;
        }
        Ok(self.loaded)
    }
}
