//! Asks the warehouse what it holds, by the adapter's query or by a call of the warehouse's API.

use rabbet_contract::{CallRequest, Metadata, MetadataRows, Relation, RowsRequest, ServiceCall};
use rabbet_plugin::Interface;
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::{Cell, Column, Fetch, Reply, Request};
use serde_json::Value;

use crate::Session;

/// A whole schema's resources could pass the sandbox's limit on memory.
const RESOURCES_PER_REQUEST: usize = 50;

/// How a question is answered.
pub(crate) enum Lookup {
    Query(String),
    Call { call: ServiceCall, question: Metadata },
}

impl Lookup {
    /// Equal for lookups that ask the same.
    pub fn key(&self) -> String {
        match self {
            Self::Query(sql) => sql.clone(),
            Self::Call { call, question } => serde_json::json!([call, question]).to_string(),
        }
    }
}

impl Session {
    /// None if the warehouse has no such thing. If `only` names relations, the rows of others are not needed.
    pub(crate) fn lookup_of(&self, question: &Metadata, only: Vec<Relation>) -> Result<Option<Lookup>> {
        if let Some(sql) = self.adapter().metadata(question)? {
            return Ok(Some(Lookup::Query(sql)));
        }
        if !self.warehouse.adapter().exports(Interface::Services)? {
            return Ok(None);
        }
        let request = CallRequest { question: question.clone(), only };
        Ok(self.adapter().metadata_call(&request)?.map(|call| Lookup::Call { call, question: request.question }))
    }

    pub(crate) fn optional_lookup(&self, question: &Metadata) -> Result<Option<Lookup>> {
        self.lookup_of(question, Vec::new())
    }

    pub(crate) fn lookup(&self, question: &Metadata) -> Result<Lookup> {
        self.optional_lookup(question)?.ok_or_else(|| self.cannot_look_up(question))
    }

    pub(crate) fn metadata_sql(&self, question: &Metadata) -> Result<String> {
        self.adapter().metadata(question)?.ok_or_else(|| self.cannot_look_up(question))
    }

    pub(crate) fn cannot_look_up(&self, question: &Metadata) -> Diagnostic {
        let kind = serde_json::to_value(question).unwrap_or_default()["kind"].clone();
        Diagnostic::compilation(format!("the {} adapter has no query for {kind}", self.descriptor().name))
    }

    /// Asks the warehouse, unless nothing has run since it last answered the same.
    pub(crate) fn ask(&self, lookup: Lookup) -> Result<Reply> {
        let key = lookup.key();
        if let Some(reply) = self.node().answers.get(&key) {
            return Ok(reply.clone());
        }
        let reply = self.ask_all(None, &[lookup])?.pop().unwrap_or_default();
        let mut node = self.node();
        // Outside a transaction, another node's work can outdate it at any time.
        if node.connection.is_in_transaction() {
            node.answers.insert(key, reply.clone());
        }
        Ok(reply)
    }

    /// Gives a reply for each lookup. The queries go in one round trip, after the statement `first`.
    pub(crate) fn ask_all(&self, first: Option<&str>, lookups: &[Lookup]) -> Result<Vec<Reply>> {
        let queries = lookups.iter().filter_map(|lookup| match lookup {
            Lookup::Query(sql) => Some(Request { sql, fetch: Fetch::All }),
            Lookup::Call { .. } => None,
        });
        let requests: Vec<_> =
            first.map(|sql| Request { sql, fetch: Fetch::Nothing }).into_iter().chain(queries).collect();
        let mut replies = self.node().connection.run_all(&requests)?.into_iter().skip(first.iter().len());
        let answer = |lookup: &Lookup| match lookup {
            Lookup::Query(_) => Ok(replies.next().unwrap_or_default()),
            Lookup::Call { call, question } => self.answer_by_call(call, question),
        };
        lookups.iter().map(answer).collect()
    }

    fn answer_by_call(&self, call: &ServiceCall, question: &Metadata) -> Result<Reply> {
        let mut resources = self.node().connection.call(call)?.into_iter().peekable();
        let mut reply = Reply::default();
        loop {
            let share = resources.by_ref().take(RESOURCES_PER_REQUEST).collect();
            let request = RowsRequest { question: question.clone(), resources: share };
            let MetadataRows { columns, rows } = self.adapter().metadata_rows(&request)?;
            reply.rows.extend(rows.into_iter().map(|row| row.into_iter().map(cell).collect()));
            if resources.peek().is_none() {
                reply.columns =
                    columns.into_iter().map(|name| Column { name, type_name: None, type_code: None }).collect();
                return Ok(reply);
            }
        }
    }

    /// Makes a macro's call of the warehouse's API.
    pub(crate) fn call_service(&self, call: &ServiceCall) -> Result<Vec<Value>> {
        // Whatever vets the node's statements must see any other call, and doubt it.
        let only_reads = self.warehouse.survey_rules().is_some_and(|rules| rules.reading_calls.contains(&call.method));
        let statement_check = self.node().statement_check.clone().filter(|_| !only_reads);
        statement_check.map_or(Ok(()), |statement_check| statement_check(self, &log_text(call)))?;
        let mut node = self.node();
        node.answers.clear();
        node.connection.call(call)
    }
}

pub(crate) fn log_text(call: &ServiceCall) -> String {
    rabbet_report::without_credentials(&format!("API {}", serde_json::json!(call)))
}

fn cell(value: Value) -> Cell {
    match value {
        Value::Null => Cell::Null,
        Value::Bool(flag) => Cell::Bool(flag),
        Value::String(text) => Cell::Text(text),
        other => other.as_i64().map_or_else(|| Cell::Json(other.to_string()), |number| Cell::Int(number.into())),
    }
}
