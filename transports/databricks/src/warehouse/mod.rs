//! A session of the Statement Execution API, which serves only SQL warehouses.

mod history;
mod results;
mod statements;

use std::collections::HashSet;
use std::sync::Arc;

use rabbet_net::http::{Interrupt, Request, Resend, encode};
use rabbet_transport::{Fetch, Result};
use serde::Deserialize;
use serde_json::json;

use self::history::Submission;
use self::results::Format;
use self::statements::{Delivery, Disposition};
use crate::service::Service;
use crate::session::{Outcome, Query, RowHandler, Session};

pub struct ApiSession {
    service: Arc<Service>,
    warehouse: String,
    id: String,
    /// Of all that ran in it.
    statement_ids: HashSet<String>,
}

impl ApiSession {
    pub fn open(service: &Arc<Service>, warehouse: &str, interrupt: &Interrupt) -> Result<Self> {
        #[derive(Deserialize)]
        struct Opened {
            session_id: String,
        }
        let profile = &service.profile;
        let mut body = json!({"warehouse_id": warehouse, "session_confs": profile.session_properties});
        for (name, value) in [("catalog", &profile.catalog), ("schema", &profile.schema)] {
            if let Some(value) = value {
                body[name] = value.as_str().into();
            }
        }
        let request = Request::post(service.url("sql/sessions"), Resend::Freely).json(&body);
        let Opened { session_id: id } = service.ask(request, interrupt)?;
        Ok(Self { service: service.clone(), warehouse: warehouse.to_owned(), id, statement_ids: HashSet::new() })
    }
}

impl Session for ApiSession {
    fn run(&mut self, query: &Query<'_>, interrupt: &Interrupt, take: RowHandler<'_>) -> Result<Outcome> {
        let (format, disposition) = match query.fetch {
            _ if query.is_export => (Format::JsonArray, Disposition::ExternalLinks),
            Fetch::Nothing => (Format::JsonArray, Disposition::Inline),
            _ => (Format::ArrowStream, Disposition::InlineOrExternalLinks),
        };
        let row_limit = if let Fetch::First(rows @ 1..) = query.fetch { Some(rows) } else { None };
        let service = &*self.service;
        let submission = Submission {
            service,
            warehouse: &self.warehouse,
            session: &self.id,
            earlier_ids: &self.statement_ids,
            query,
            sent_at: jiff::Timestamp::now(),
        };
        let statement = statements::submit(&submission, Delivery { format, disposition, row_limit }, interrupt)?;
        self.statement_ids.insert(statement.statement_id.clone());
        let statement = statements::wait_for(service, statement, interrupt)?.succeeded()?;
        let (columns, rows_affected) = (statement.columns(), statement.rows_affected());
        if query.fetch == Fetch::All {
            statement.expect_whole()?;
        }
        if query.fetch.limit() > 0 {
            statement.read(service, interrupt, |row| take(&columns, row))?;
        }
        Ok(Outcome { columns, rows_affected })
    }
}

impl Drop for ApiSession {
    fn drop(&mut self) {
        let url = self.service.url(&format!("sql/sessions/{}", encode(&self.id)));
        // One that stays open expires.
        drop(self.service.send(Request::delete(url).query("warehouse_id", &self.warehouse), &Interrupt::cleanup()));
    }
}
