//! Runs a text as a query job, and reads its result page by page.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Instant;

use serde_json::{Map, Value, json};

use crate::api::{Api, JobSettings, RATE_LIMITS, SERVICE_FAULTS};
use crate::calls::Call;
use crate::jobs::{Job, Jobs, Page};
use crate::values;
use rabbet_contract::{Load, LoadMethod, ServiceCall};
use rabbet_net::http::{Backoff, Interrupt, Request};
use rabbet_transport::{
    Cancel, Connection, Error, Fetch, ParquetFile, Reply, Result, RowStream, TextRow, TransactionState, Uploaded,
};

const LABEL_CHARACTERS: usize = 63;

pub struct Session {
    jobs: Jobs,
    settings: JobSettings,
    server: BTreeMap<String, String>,
    statistics: Map<String, Value>,
}

impl Session {
    pub fn open(api: Arc<Api>) -> Result<Self> {
        let jobs = Jobs::new(api);
        jobs.api.sign_in(&Interrupt::on_shutdown())?;
        let server = BTreeMap::from([("server_version".to_owned(), "v2".to_owned())]);
        Ok(Self { jobs, settings: JobSettings::default(), server, statistics: Map::new() })
    }

    fn configuration(&self, sql: &str) -> Value {
        let api = &self.jobs.api;
        let priority = if api.is_batch { "BATCH" } else { "INTERACTIVE" };
        let mut configuration = json!({"query": {"query": sql, "useLegacySql": false, "priority": priority}});
        if let Some(bytes) = api.maximum_bytes_billed {
            configuration["query"]["maximumBytesBilled"] = bytes.to_string().into();
        }
        if let Some(seconds) = self.settings.timeout_seconds.or(api.defaults.timeout_seconds) {
            configuration["jobTimeoutMs"] = format!("{:.0}", seconds * 1000.0).into();
        }
        if let Some(reservation) = self.settings.reservation.as_ref().or(api.defaults.reservation.as_ref()) {
            configuration["reservation"] = json!(reservation);
        }
        configuration
    }

    fn query(&mut self, sql: &str, rows: usize) -> Result<(Job, Page)> {
        let (jobs, configuration, started) = (&self.jobs, self.configuration(sql), Instant::now());
        let (mut retries, mut pause) = (0..jobs.api.job_retries, Backoff::RETRY);
        loop {
            let (job, page) = jobs.query(&configuration, rows)?;
            let Some(failed) = job.error() else {
                self.statistics = statistics(&jobs.api, &job, &page);
                return Ok((job, page));
            };
            jobs.interrupt.check()?;
            // A lone statement that met a rate limit has changed nothing. A script may have got half-way.
            let is_harmless = match job.statement_type() {
                None | Some("SCRIPT") => false,
                Some("SELECT") if SERVICE_FAULTS.contains(&failed.reason.as_str()) => true,
                Some(_) => RATE_LIMITS.contains(&failed.reason.as_str()),
            };
            if !is_harmless || started.elapsed() > jobs.api.retry_deadline || retries.next().is_none() {
                let mut error = failed.error();
                let location = job.job_reference.location.as_deref().unwrap_or_default();
                error.context = Some(format!("job {}:{location}.{}", jobs.api.project, job.job_reference.job_id));
                return Err(error);
            }
            pause.wait(&jobs.interrupt)?;
        }
    }

    /// Of the table that the job has made from a query. That has run, whether or not the count can be learnt.
    fn created_rows(&self, job: &Job) -> Option<u64> {
        let is_filled = job.statement_type() == Some("CREATE_TABLE_AS_SELECT");
        let table = job.statistics.query.ddl_target_table.as_ref().filter(|_| is_filled)?;
        let url = self.jobs.api.url(&table.project_id, &["datasets", &table.dataset_id, "tables", &table.table_id]);
        let resource: Value = self.jobs.api.find(Request::get(url), &self.jobs.interrupt.for_probe()).ok()??;
        number(resource["numRows"].as_str())
    }

    /// Holds one page at a time, and fetches none that `limit` leaves out.
    fn each_row(
        &self,
        job: &Job,
        mut page: Page,
        limit: usize,
        mut take: impl FnMut(Vec<Value>) -> Result<()>,
    ) -> Result<()> {
        let (total, mut taken) = (number(page.total_rows.as_deref()), 0);
        loop {
            for row in page.rows.into_iter().take(limit - taken) {
                taken += 1;
                take(values::members(row))?;
            }
            match page.page_token.filter(|token| !token.is_empty()) {
                _ if taken == limit => return Ok(()),
                Some(token) => page = self.jobs.page(&job.job_reference, &token, limit - taken)?,
                None => break,
            }
        }
        // A statement that makes a table counts that table's rows, and gives none.
        match total.filter(|total| *total > taken as u64 && (taken > 0 || job.statement_type() == Some("SELECT"))) {
            Some(total) => Err(Error::statement(format!("the result has {total} rows, but only {taken} arrived"))),
            None => Ok(()),
        }
    }
}

/// A label for each key of a comment in JSON, or one for the whole text, in the characters that BigQuery allows.
fn labels(comment: &str) -> Map<String, Value> {
    let fitted = |text: &str| -> String {
        let allowed = |c: char| if c.is_ascii_alphanumeric() || c == '-' { c.to_ascii_lowercase() } else { '_' };
        text.trim().chars().map(allowed).take(LABEL_CHARACTERS).collect()
    };
    let whole = |_| Map::from_iter([("query_comment".to_owned(), comment.into())]);
    let entries: Map<String, Value> = serde_json::from_str(comment).unwrap_or_else(whole);
    entries.iter().map(|(key, value)| (fitted(key), fitted(&rabbet_transport::scalar_text(value)).into())).collect()
}

fn number(digits: Option<&str>) -> Option<u64> {
    digits?.parse().ok()
}

fn statistics(api: &Api, job: &Job, page: &Page) -> Map<String, Value> {
    let facts = [
        ("bytes_processed", json!(number(page.total_bytes_processed.as_deref()))),
        ("bytes_billed", json!(number(job.statistics.query.total_bytes_billed.as_deref()))),
        ("slot_ms", json!(number(job.statistics.query.total_slot_ms.as_deref()))),
        ("location", json!(job.job_reference.location)),
        ("project_id", json!(api.project)),
        ("job_id", json!(job.job_reference.job_id)),
    ];
    facts.into_iter().filter(|(_, fact)| !fact.is_null()).map(|(name, fact)| (name.to_owned(), fact)).collect()
}

impl Connection for Session {
    fn run(&mut self, sql: &str, fetch: Fetch) -> Result<Reply> {
        self.jobs.interrupt.clear();
        self.statistics.clear();
        let (job, mut page) = self.query(sql, fetch.limit())?;
        let verb = job.statement_type().unwrap_or("OK").trim_end_matches("_AS_SELECT").replace('_', " ");
        let selected = page.total_rows.as_deref().filter(|_| verb == "SELECT");
        let rows_affected = number(page.num_dml_affected_rows.as_deref().filter(|_| verb != "SELECT").or(selected));
        let rows_affected = self.created_rows(&job).or(rows_affected);
        let status = rows_affected.map_or_else(|| verb.clone(), |rows| format!("{verb} {rows}"));
        let (fields, mut rows) = (std::mem::take(&mut page.schema.fields), Vec::new());
        self.each_row(&job, page, fetch.limit(), |row| {
            rows.push(fields.iter().zip(row).map(|(field, value)| field.cell(value)).collect());
            Ok(())
        })?;
        Ok(Reply { columns: fields.iter().map(values::Field::column).collect(), rows, rows_affected, status })
    }

    fn call(&mut self, call: &ServiceCall) -> Result<Vec<Value>> {
        self.jobs.interrupt.clear();
        Call::read(call)?.answer(&self.jobs, &mut self.settings)
    }

    fn stream(&mut self, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
        self.jobs.interrupt.clear();
        let ((job, page), mut texts) = (self.query(sql, usize::MAX)?, TextRow::default());
        self.each_row(&job, page, usize::MAX, |row| {
            texts.clear();
            for value in row {
                texts.push(
                    (!value.is_null()).then(|| rabbet_transport::scalar_text(&value)).as_deref().map(str::as_bytes),
                )?;
            }
            if take(&texts) { Ok(()) } else { Err(Error::abandoned()) }
        })
    }

    fn transaction(&self) -> TransactionState {
        TransactionState::Idle
    }

    fn stream_into(&mut self, load: &Load, method: &LoadMethod) -> Result<Option<Box<dyn RowStream + '_>>> {
        self.jobs.interrupt.clear();
        let Load { target, .. } = load;
        let table =
            serde_json::json!({"projectId": target.database, "datasetId": target.schema, "tableId": target.name});
        // A load job is free.
        let send = move |file: String| self.jobs.load(&table, "NEWLINE_DELIMITED_JSON", file.into());
        Ok(matches!(method, LoadMethod::Append).then(|| Box::new(rabbet_transport::JsonRows::new(load, send)) as _))
    }

    /// `place` is a table that exists, as `project.dataset.table`. Only the project can hold a dot.
    fn upload(&mut self, file: ParquetFile, place: &str) -> Result<Option<Uploaded>> {
        let mut parts = place.rsplitn(3, '.');
        let table = json!({"tableId": parts.next(), "datasetId": parts.next(), "projectId": parts.next()});
        self.jobs.load(&table, "PARQUET", file.bytes)?;
        Ok(Some(Uploaded::at(place.to_owned())))
    }

    fn reset(&mut self) -> Result<()> {
        self.settings = JobSettings::default();
        Ok(())
    }

    fn cancel_handle(&self) -> Arc<dyn Cancel> {
        Arc::new(self.jobs.interrupt.clone())
    }

    fn server(&self) -> &BTreeMap<String, String> {
        &self.server
    }

    fn label_jobs(&mut self, invocation_id: Option<&str>, comment: Option<&str>) {
        self.jobs.labels = comment.map(labels).unwrap_or_default();
        self.jobs.labels.extend(invocation_id.map(|id| ("dbt_invocation_id".to_owned(), id.into())));
    }

    fn statistics(&self) -> Map<String, Value> {
        self.statistics.clone()
    }
}
