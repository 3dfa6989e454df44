//! Starts jobs, follows them to their end, and cancels them.
//!
//! Each job's id is chosen here. BigQuery refuses an id that it has seen, so a request that is sent again runs once.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rabbet_net::http::{
    Interrupt, MAY_STILL_RUN, Outage, Request, Resend, Response, ResponseKind, encode, poll, unique_id,
};
use rabbet_transport::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use crate::api::{Api, ApiError, answer, api_error, failure, is_passing};
use crate::values::Field;

/// How long BigQuery may hold a poll open.
const WAIT_MILLISECONDS: &str = "10000";
/// Time for a job to be created, so that its cancel does not come first.
const CANCEL_DELAY: Duration = Duration::from_secs(2);
const CONFLICT: u16 = 409;

#[derive(Clone, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reference {
    pub job_id: String,
    pub location: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Job {
    pub job_reference: Reference,
    pub statistics: Statistics,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Statistics {
    pub query: QueryStatistics,
    load: LoadStatistics,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QueryStatistics {
    statement_type: Option<String>,
    pub total_bytes_billed: Option<String>,
    pub total_slot_ms: Option<String>,
    pub ddl_target_table: Option<TableReference>,
    /// Only a dry run has it.
    schema: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LoadStatistics {
    output_rows: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct TableReference {
    pub project_id: String,
    pub dataset_id: String,
    pub table_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    state: String,
    error_result: Option<ApiError>,
}

impl Job {
    pub fn statement_type(&self) -> Option<&str> {
        self.statistics.query.statement_type.as_deref()
    }

    fn is_done(&self) -> bool {
        self.status.state == "DONE"
    }

    pub fn error(&self) -> Option<&ApiError> {
        self.status.error_result.as_ref()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Page {
    job_complete: bool,
    pub schema: Schema,
    pub rows: Vec<Map<String, Value>>,
    pub page_token: Option<String>,
    pub total_rows: Option<String>,
    pub num_dml_affected_rows: Option<String>,
    pub total_bytes_processed: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Schema {
    pub fields: Vec<Field>,
}

/// One connection's jobs, which run one at a time.
pub struct Jobs {
    pub api: Arc<Api>,
    pub interrupt: Interrupt,
    /// For each job that starts.
    pub labels: Map<String, Value>,
}

/// A job that has been asked for.
struct Started {
    reference: Reference,
    /// Whether BigQuery has said that it has the job.
    is_confirmed: bool,
}

impl Jobs {
    pub fn new(api: Arc<Api>) -> Self {
        Self { api, interrupt: Interrupt::default(), labels: Map::new() }
    }

    /// Runs a query to its end. Gives the job, and unless that failed, the first page of its result.
    pub fn query(&self, configuration: &Value, rows: usize) -> Result<(Job, Page)> {
        self.as_one_job(configuration, |body, started| {
            let mut job = self.insert(body, started)?;
            let mut outage = Outage::new(self.api.client.options().max_outage);
            let page = poll(&self.interrupt, || self.first_page(&mut job, rows, &mut outage))?;
            // Only a finished job says what it cost. The statement has run, whether or not that can be learnt.
            let finished = (!job.is_done()).then(|| self.finished(&job.job_reference)).flatten();
            Ok((finished.unwrap_or(job), page))
        })
    }

    fn finished(&self, job: &Reference) -> Option<Job> {
        let request = located(Request::get(self.api.url(&self.api.project, &["jobs", &job.job_id])), job);
        self.api.find(request, &self.interrupt.for_probe()).ok().flatten().filter(Job::is_done)
    }

    fn insert(&self, body: &Value, started: &mut Started) -> Result<Job> {
        let request = Request::post(self.api.url(&self.api.project, &["jobs"]), Resend::Freely).json(body);
        let request = request.read_timeout(self.api.creation_timeout).starting_work().delaying_cancel(CANCEL_DELAY);
        self.adopt(&self.api.send(request, &self.interrupt)?, started)
    }

    /// The schema of a query's result, from a dry run, which is free and no job. None for a script, or a wrong query.
    pub fn schema_of(&self, sql: &str) -> Result<Option<Value>> {
        let configuration = json!({"dryRun": true, "query": {"query": sql, "useLegacySql": false}});
        let reference = json!({"projectId": self.api.project, "location": self.api.location});
        let request = Request::post(self.api.url(&self.api.project, &["jobs"]), Resend::Freely);
        let request = request.json(&json!({"jobReference": reference, "configuration": configuration}));
        let job = answer::<Job>(&self.api.send(request, &self.interrupt)?).ok();
        Ok(job.and_then(|job| job.statistics.query.schema))
    }

    /// Runs a copy job to its end.
    pub fn copy(&self, copy: Value) -> Result<()> {
        let job =
            self.as_one_job(&json!({"copy": copy}), |body, started| self.await_end(self.insert(body, started)?))?;
        job.error().map_or(Ok(()), |failed| Err(failed.error()))
    }

    fn await_end(&self, job: Job) -> Result<Job> {
        if job.is_done() {
            return Ok(job);
        }
        poll(&self.interrupt, || Ok(Some(self.look_up(&job.job_reference)?).filter(Job::is_done)))
    }

    /// None while the job runs. For one that failed it is empty, and `job` says why.
    fn first_page(&self, job: &mut Job, rows: usize, outage: &mut Outage) -> Result<Option<Page>> {
        if job.error().is_some() {
            return Ok(Some(Page::default()));
        }
        let request = self.results(&job.job_reference, rows).query("timeoutMs", WAIT_MILLISECONDS);
        let (sent, response) = (Instant::now(), self.api.send_once(request, &self.interrupt)?);
        if response.is_success() {
            outage.end();
            return Ok(Some(response.json::<Page>()?).filter(|page| page.job_complete));
        }
        let is_transient = is_passing(&response) || response.kind() != ResponseKind::Final;
        if is_transient && api_error(&response).is_none() {
            return Err(failure(&response));
        }
        // The poll and the job fail in the same words. The job itself tells them apart.
        *job = self.look_up(&job.job_reference)?;
        match job.error() {
            Some(_) => Ok(Some(Page::default())),
            None if is_transient && !(job.is_done() && outage.is_too_long(sent)) => Ok(None),
            None => Err(Error::new(ErrorKind::Lost, failure(&response).message.clone())),
        }
    }

    pub fn page(&self, job: &Reference, token: &str, rows: usize) -> Result<Page> {
        answer(&self.api.send(self.results(job, rows).query("pageToken", token), &self.interrupt)?)
    }

    /// Adds a file's rows to a table, and gives their count. BigQuery starts the job only once it has the whole file.
    pub fn load(&self, table: &Value, format: &str, file: Vec<u8>) -> Result<Option<u64>> {
        let load = json!({"destinationTable": table, "sourceFormat": format, "writeDisposition": "WRITE_APPEND"});
        let job = self.as_one_job(&json!({"load": load}), |body, started| {
            let url = format!("{}/upload/bigquery/v2/projects/{}/jobs", self.api.endpoint, encode(&self.api.project));
            let request = Request::post(url, Resend::Freely).query("uploadType", "resumable").json(body);
            let opened =
                self.api.send(request.header("X-Upload-Content-Length", file.len().to_string()), &self.interrupt)?;
            let url = opened.header("Location").filter(|_| opened.is_success()).ok_or_else(|| failure(&opened))?;
            let range = format!("bytes 0-{}/{}", file.len().saturating_sub(1), file.len());
            let request = Request::put(url).header("Content-Range", range).body("application/octet-stream", file);
            self.await_end(self.adopt(&self.api.send_to(url, request.starting_work(), &self.interrupt)?, started)?)
        })?;
        let rows = job.statistics.load.output_rows.as_ref().and_then(|digits| digits.parse().ok());
        job.error().map_or(Ok(rows), |failed| Err(failed.error()))
    }

    fn as_one_job<T>(&self, configuration: &Value, work: impl FnOnce(&Value, &mut Started) -> Result<T>) -> Result<T> {
        let job = Reference { job_id: unique_id(), location: self.api.location.clone() };
        let mut reference = json!({"projectId": self.api.project, "jobId": job.job_id});
        if let Some(location) = &job.location {
            reference["location"] = json!(location);
        }
        let mut configuration = configuration.clone();
        if !self.labels.is_empty() {
            configuration["labels"] = json!(self.labels);
        }
        let mut started = Started { reference: job, is_confirmed: false };
        // A job that is no longer followed must not run on unseen.
        work(&json!({"jobReference": reference, "configuration": configuration}), &mut started).map_err(|error| {
            let may_run = started.is_confirmed || matches!(error.kind, ErrorKind::Cancelled | ErrorKind::Lost);
            if may_run && !self.stop(&started.reference) { error.hint(MAY_STILL_RUN) } else { error }
        })
    }

    /// The job that a request started, now or when it was sent before.
    fn adopt(&self, response: &Response, started: &mut Started) -> Result<Job> {
        let job: Job = if response.status == CONFLICT {
            started.is_confirmed = true;
            // The message names it as `project:location.id`.
            let (own, message) = (&mut started.reference, api_error(response).unwrap_or_default().message);
            let named = message.split_once(&format!(".{}", own.job_id)).and_then(|(start, _)| start.rsplit_once(':'));
            own.location = own.location.take().or(named.map(|(_, location)| location.to_owned()));
            self.look_up(own)?
        } else {
            answer(response)?
        };
        *started = Started { reference: job.job_reference.clone(), is_confirmed: true };
        Ok(job)
    }

    fn look_up(&self, job: &Reference) -> Result<Job> {
        let request = Request::get(self.api.url(&self.api.project, &["jobs", &job.job_id]));
        answer(&self.api.send(located(request, job).following_work(), &self.interrupt)?)
    }

    fn results(&self, job: &Reference, rows: usize) -> Request<'static> {
        let request = Request::get(self.api.url(&self.api.project, &["queries", &job.job_id])).following_work();
        let request = located(request, job).query("formatOptions.useInt64Timestamp", "true");
        match i32::try_from(rows) {
            Ok(rows) => request.query("maxResults", &rows.to_string()),
            Err(_) => request,
        }
    }

    /// Says whether BigQuery took the request.
    fn stop(&self, job: &Reference) -> bool {
        let request = Request::post(self.api.url(&self.api.project, &["jobs", &job.job_id, "cancel"]), Resend::Freely);
        self.api.send(located(request, job), &Interrupt::cleanup()).is_ok_and(|response| response.is_success())
    }
}

fn located<'a>(request: Request<'a>, job: &Reference) -> Request<'a> {
    job.location.iter().fold(request, |request, location| request.query("location", location))
}
