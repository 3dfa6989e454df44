//! A Postgres session, less what Redshift lacks: pipelines, `copy` from the client, and a reset.

use std::collections::BTreeMap;
use std::sync::Arc;

use rabbet_transport::{Cancel, Connection, Error, Fetch, Notice, Reply, Result, TextRow, TransactionState};

pub struct Session(pub Box<dyn Connection>);

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.0.run(sql, fetch)
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        self.0.stream(sql, take)
    }

    fn transaction(&self) -> TransactionState {
        self.0.transaction()
    }

    fn reset(&mut self) -> Result<()> {
        Err(Error::statement("only a new session is free of an earlier node's settings and temporary tables"))
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        self.0.cancel_handle()
    }

    fn take_notices(&mut self) -> Vec<Notice> {
        self.0.take_notices()
    }

    fn server(&self) -> &BTreeMap<String, String> {
        self.0.server()
    }
}
