//! Finds a statement in the query history, when the answer that held its id was lost.
//!
//! The history lags, so a statement that is not in it may have run all the same.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use jiff::Timestamp;
use rabbet_net::http::{Interrupt, Outage, Probe, Request, poll};
use rabbet_transport::{Error, Result};
use serde::Deserialize;

use crate::service::{Service, is_client_error};
use crate::session::Query;

/// How long a statement may take to show in the history.
const HISTORY_DELAY: Duration = Duration::from_secs(15);
/// How far this machine's clock may be ahead of the workspace's.
const CLOCK_SKEW_MILLISECONDS: i64 = 300_000;
const PAGE_SIZE: &str = "500";
const MAX_PAGES: usize = 20;

/// A session runs one statement at a time, so this one is its only one of this text whose id is not known.
pub struct Submission<'a> {
    pub service: &'a Service,
    pub warehouse: &'a str,
    pub session: &'a str,
    pub earlier_ids: &'a HashSet<String>,
    pub query: &'a Query<'a>,
    pub sent_at: Timestamp,
}

#[derive(Deserialize)]
struct Page {
    #[serde(default)]
    res: Vec<Entry>,
    next_page_token: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Entry {
    query_id: String,
    session_id: String,
    query_text: String,
}

impl Submission<'_> {
    pub fn probe(&self, interrupt: &Interrupt) -> Probe {
        match self.look_up(&interrupt.for_probe()) {
            Ok(Some(_)) => Probe::Settled,
            Ok(None) => Probe::NoTrace,
            Err(error) if is_client_error(&error) => Probe::NoTrace,
            Err(_) => Probe::Unreachable,
        }
    }

    /// The statement's id, if the history has it now or soon.
    pub fn find(&self, interrupt: &Interrupt) -> Result<Option<String>> {
        let mut absence = Outage::new(HISTORY_DELAY.min(self.service.profile.http.max_outage));
        poll(interrupt, || {
            let started = Instant::now();
            let found = self.look_up(interrupt)?;
            Ok::<_, Error>((found.is_some() || absence.is_too_long(started)).then_some(found))
        })
    }

    fn look_up(&self, interrupt: &Interrupt) -> Result<Option<String>> {
        let listing = || Request::get(self.service.url("sql/history/queries")).query("max_results", PAGE_SIZE);
        let since = self.sent_at.as_millisecond() - CLOCK_SKEW_MILLISECONDS;
        let mut request = listing()
            .query("filter_by.warehouse_ids", self.warehouse)
            .query("filter_by.query_start_time_range.start_time_ms", &since.to_string());
        for _ in 0..MAX_PAGES {
            let page: Page = self.service.ask(request, interrupt)?;
            if let Some(entry) = page.res.into_iter().find(|entry| self.is(entry)) {
                return Ok(Some(entry.query_id));
            }
            let Some(token) = page.next_page_token.filter(|token| !token.is_empty()) else { break };
            request = listing().query("page_token", &token);
        }
        Ok(None)
    }

    fn is(&self, entry: &Entry) -> bool {
        entry.session_id == self.session
            && entry.query_text.trim() == self.query.sql.trim()
            && !self.earlier_ids.contains(&entry.query_id)
    }
}
