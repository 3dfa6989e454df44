//! A test's own database, reached without the binary.

use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};

use rabbet_transport::{Cell, Connection, Fetch, Result, Transport};
use serde_json::{Value, json};

pub struct Database {
    protocol: &'static str,
    /// The transport's slots. They serve as the profile's fields too.
    slots: Value,
}

impl Database {
    pub fn duckdb(folder: &Path) -> Self {
        Self { protocol: "duckdb", slots: json!({ "path": folder.join("demo.duckdb") }) }
    }

    /// MariaDB or MySQL, whichever the variables name. The schema has a name of its own.
    pub fn mysql() -> Self {
        let name = unique_name();
        let slots = json!({
            "host": setting("MYSQL_HOST", "127.0.0.1"),
            "port": setting("MYSQL_TCP_PORT", "3306").parse::<u16>().unwrap(),
            "user": setting("MYSQL_USER", "rabbet"),
            "password": setting("MYSQL_PWD", "password"),
            "schema": name,
        });
        let database = Self { protocol: "mysql", slots };
        if let Err(error) = database.run(&format!("drop database if exists {name}; create database {name}")) {
            panic!(
                "these tests need MariaDB, found through MYSQL_HOST, MYSQL_TCP_PORT, MYSQL_USER and MYSQL_PWD: {error}"
            );
        }
        database
    }

    pub fn postgres() -> Self {
        let name = unique_name();
        let server = Self::on_server("postgres");
        // A test that was killed may have left one.
        for sql in [format!("drop database if exists {name} with (force)"), format!("create database {name}")] {
            if let Err(error) = server.run(&sql) {
                panic!("these tests need Postgres, found through PGHOST, PGPORT, PGUSER and PGPASSWORD: {error}");
            }
        }
        let database = Self::on_server(&name);
        database.run("create schema main").unwrap();
        database
    }

    fn on_server(database: &str) -> Self {
        let slots = json!({
            "host": setting("PGHOST", "127.0.0.1"),
            "port": setting("PGPORT", "5432").parse::<u16>().unwrap(),
            "user": setting("PGUSER", "root"),
            "password": setting("PGPASSWORD", "password"),
            "database": database,
        });
        Self { protocol: "postgres", slots }
    }

    pub fn kind(&self) -> &'static str {
        self.protocol
    }

    pub fn schema(&self) -> &str {
        self.slots["schema"].as_str().unwrap_or("main")
    }

    fn open(&self) -> Box<dyn Transport> {
        rabbet_test_support::open(rabbet_warehouse::protocol_named(self.protocol).unwrap(), self.slots.clone())
    }

    /// A connection that lasts, to a server.
    pub fn connect(&self) -> Box<dyn Connection> {
        let transport = self.open();
        transport.connect().unwrap()
    }

    /// An entry of `outputs` in `profiles.yml`.
    pub fn output(&self) -> Value {
        let mut output = self.slots.clone();
        output["type"] = self.protocol.into();
        output["schema"] = self.schema().into();
        output["threads"] = 2.into();
        output
    }

    pub fn while_connected<T>(&self, work: impl FnOnce() -> T) -> T {
        let transport = self.open();
        let connection = transport.connect().unwrap();
        let outcome = work();
        drop(connection);
        transport.close().unwrap();
        outcome
    }

    /// Connects anew each time, since DuckDB's file must be free for the binary.
    pub fn run(&self, sql: &str) -> Result<Vec<Vec<String>>> {
        let transport = self.open();
        let reply = {
            let mut connection = transport.connect()?;
            if self.protocol == "postgres" {
                connection.run("set search_path = main, public", Fetch::Nothing)?;
            }
            connection.run(sql, Fetch::All)
        };
        transport.close()?;
        Ok(reply?.rows.iter().map(|row| row.iter().map(text).collect()).collect())
    }
}

impl Drop for Database {
    fn drop(&mut self) {
        if self.protocol == "mysql" {
            let _ = self.run(&format!("drop database {}", self.schema()));
        }
        if let Some(name) = self.slots["database"].as_str().filter(|name| name.starts_with("rabbet_test_")) {
            let _ = Self::on_server("postgres").run(&format!("drop database {name} with (force)"));
        }
    }
}

fn unique_name() -> String {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    format!("rabbet_test_{}_{}", std::process::id(), COUNT.fetch_add(1, Ordering::Relaxed))
}

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.to_owned())
}

fn text(cell: &Cell) -> String {
    match cell {
        Cell::Null => "NULL".into(),
        Cell::Bool(value) => value.to_string(),
        Cell::Int(value) => value.to_string(),
        Cell::Float(value) => value.to_string(),
        Cell::Decimal(text) | Cell::Text(text) | Cell::Json(text) => text.clone(),
        Cell::Date(date) => date.to_string(),
        Cell::Time(time, None) => time.to_string(),
        Cell::Timestamp(time, None) => format!("{} {}", time.date(), time.time()),
        other => panic!("cast this column to text in the query: {other:?}"),
    }
}
