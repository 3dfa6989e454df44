//! DuckDB, inside this process, through its makers' shared library.

mod appender;
mod cursor;
mod database;
mod errors;
mod fetch;
mod ffi;
mod handover;
mod library;
mod profile;
mod python;
mod retries;
mod session;
mod statement;
mod storage;
mod stream;
mod transport;
mod types;
mod values;

use rabbet_transport::{InsertLimits, Protocol, Settings, Slot};

pub static PROTOCOL: Protocol = Protocol {
    name: "duckdb",
    slots: &[
        Slot::public("path"),
        Slot::public("extensions"),
        Slot::public("extension_repositories"),
        Slot::public("retries"),
        Slot::public("use_credential_provider"),
        Slot::public("module_paths"),
        Slot::secret("config_options"),
        Slot::secret("settings"),
        Slot::secret("secrets"),
        Slot::secret("attach"),
        Slot::secret("motherduck_token"),
        Slot::secret("plugins"),
        Slot::secret("filesystems"),
        Slot::secret("remote"),
    ],
    has_sessions: true,
    is_embedded: true,
    insert_limits: InsertLimits::CAUTIOUS,
    create: |Settings { slots, access, .. }| {
        Ok(Box::new(transport::DuckDb::new(profile::Profile::read(slots)?, access)))
    },
};

fn quote_name(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

fn quote_text(text: &str) -> String {
    format!("'{}'", text.replace('\'', "''"))
}
