//! What the transports' tests share: a scripted HTTP server, keys, and the behaviour that every engine shows.

pub mod behaviour;
pub mod http_server;
pub mod keys;

use rabbet_contract::{Descriptor, LoadMethod};
use rabbet_transport::{
    Access, Cell, Connection, Fetch, ParquetFile, Protocol, Request, Result, RowStream, Settings, Transport,
};
use serde_json::{Value, json};

pub fn open(protocol: &Protocol, slots: Value) -> Box<dyn Transport> {
    try_open(protocol, &slots, Access::Full).unwrap()
}

/// With the syntax of the built-in adapter that the transport is named after. ODBC's tests run on Postgres.
pub fn try_open(protocol: &Protocol, slots: &Value, access: Access) -> Result<Box<dyn Transport>> {
    let adapter = protocol.name.split('-').next().unwrap().replace("odbc", "postgres");
    let file = format!("{}/../../adapters/{adapter}/descriptor.json", env!("CARGO_MANIFEST_DIR"));
    let Descriptor { syntax, odbc, .. } = serde_json::from_slice(&std::fs::read(file).unwrap()).unwrap();
    protocol.open(Settings {
        slots: slots.as_object().unwrap(),
        access,
        syntax: &syntax,
        odbc: &odbc,
        own_protocol: None,
    })
}

pub trait Queries {
    fn row(&mut self, sql: &str) -> Vec<Cell>;
    fn cell(&mut self, sql: &str) -> Cell {
        self.row(sql).remove(0)
    }
    fn exec(&mut self, sql: &str);
}

impl Queries for Box<dyn Connection> {
    fn row(&mut self, sql: &str) -> Vec<Cell> {
        self.run(sql, Fetch::All).unwrap().rows.remove(0)
    }

    fn exec(&mut self, sql: &str) {
        self.run(sql, Fetch::Nothing).unwrap();
    }
}

pub fn text(text: &str) -> Cell {
    Cell::Text(text.into())
}

pub fn requests<'a>(texts: &[&'a str]) -> Vec<Request<'a>> {
    texts.iter().map(|sql| Request { sql, fetch: Fetch::All }).collect()
}

/// Starts a load of two columns of `loaded`, in another order than the table's.
pub fn stream_into<'c>(connection: &'c mut dyn Connection, method: &LoadMethod) -> Box<dyn RowStream + 'c> {
    let column = |name: &str| json!({"name": name, "sql": "", "data_type": ""});
    let load = json!({"target": {"name": "loaded", "sql": "loaded"}, "columns": [column("Odd \"Name"), column("id")]});
    connection.stream_into(&serde_json::from_value(load).unwrap(), method).unwrap().unwrap()
}

pub fn statement_method(statement: &str) -> LoadMethod {
    LoadMethod::Stream { statement: statement.to_owned() }
}

pub fn parquet_file() -> ParquetFile {
    ParquetFile { name: "part_1.parquet".into(), bytes: b"PAR1".to_vec() }
}
