//! Reads a dbt-bigquery profile, and carries requests to the API that it names.

use std::sync::OnceLock;
use std::time::Duration;

use rabbet_net::http::{Client, Interrupt, MAX_OUTAGE, Options, Request, Response, ResponseKind, encode};
use rabbet_transport::{Error, ErrorKind, Fields, Result, Slots};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::credentials::{self, Credentials};

pub const RATE_LIMITS: [&str; 2] = ["rateLimitExceeded", "jobRateLimitExceeded"];
pub const SERVICE_FAULTS: [&str; 4] = ["backendError", "internalError", "jobBackendError", "jobInternalError"];
const RETRY_DEADLINE: Duration = Duration::from_secs(600);
const CREATION_TIMEOUT: Duration = Duration::from_secs(60);

pub struct Api {
    pub client: Client,
    pub slots: Slots,
    /// Read at the first connection, so that commands with none work without the key.
    credentials: OnceLock<Result<Credentials>>,
    quota_project: Option<String>,
    pub endpoint: String,
    /// The project that runs the jobs, and pays for them.
    pub project: String,
    pub location: Option<String>,
    pub is_batch: bool,
    pub maximum_bytes_billed: Option<u64>,
    pub defaults: JobSettings,
    pub job_retries: u32,
    pub retry_deadline: Duration,
    pub creation_timeout: Duration,
}

/// What a model may set for its own jobs.
#[derive(Clone, Default, Deserialize)]
pub struct JobSettings {
    pub timeout_seconds: Option<f64>,
    pub reservation: Option<String>,
}

/// Why a request or a job failed.
#[derive(Clone, Default, Deserialize)]
#[serde(default)]
pub struct ApiError {
    pub reason: String,
    pub message: String,
}

#[derive(Deserialize)]
struct ErrorResponse {
    error: ErrorDetails,
}

#[derive(Deserialize)]
struct ErrorDetails {
    message: String,
    #[serde(default)]
    errors: Vec<ApiError>,
}

impl Api {
    pub fn read(slots: &Slots) -> Result<Self> {
        let fields = Fields(slots);
        let seconds = |slot| Ok::<_, Error>(fields.number(slot)?.filter(|seconds| *seconds > 0));
        let duration = |slot| Ok::<_, Error>(seconds(slot)?.map(|seconds| Duration::from_secs(seconds.into())));
        let bytes = fields.text("maximum_bytes_billed")?.map(|bytes| bytes.trim().parse::<u64>()).transpose();
        let bytes = bytes.map_err(|_| Error::config("`maximum_bytes_billed` in the profile must be a whole number"))?;
        let is_batch = match fields.text("priority")?.as_deref() {
            None | Some("interactive") => false,
            Some("batch") => true,
            Some(_) => return Err(Error::config("`priority` in the profile must be `interactive` or `batch`")),
        };
        let endpoint = fields.text("api_endpoint")?.unwrap_or_else(|| "bigquery.googleapis.com".into());
        let scheme = if endpoint.contains("://") { "" } else { "https://" };
        let max_outage = fields.seconds("max_outage_seconds")?.unwrap_or(MAX_OUTAGE);
        Ok(Self {
            client: Client::new(Options { max_outage, ..Options::default() }),
            slots: slots.clone(),
            credentials: OnceLock::new(),
            quota_project: fields.text("quota_project")?,
            endpoint: format!("{scheme}{}", endpoint.trim_end_matches('/')),
            project: fields.text("execution_project")?.or(fields.text("database")?).unwrap_or_default(),
            location: fields.text("location")?,
            is_batch,
            maximum_bytes_billed: bytes.filter(|bytes| *bytes > 0),
            defaults: JobSettings {
                timeout_seconds: seconds("job_execution_timeout_seconds")?.map(f64::from),
                reservation: fields.text("reservation")?,
            },
            job_retries: fields.number("job_retries")?.unwrap_or(1),
            retry_deadline: duration("job_retry_deadline_seconds")?.unwrap_or(RETRY_DEADLINE),
            creation_timeout: duration("job_creation_timeout_seconds")?.unwrap_or(CREATION_TIMEOUT),
        })
    }

    pub fn credentials(&self) -> Result<&Credentials> {
        self.credentials
            .get_or_init(|| credentials::read(Fields(&self.slots), &self.client))
            .as_ref()
            .map_err(Error::clone)
    }

    pub fn sign_in(&self, interrupt: &Interrupt) -> Result<()> {
        Ok(self.credentials()?.tokens.current(interrupt).map(drop)?)
    }

    /// The address of a resource within a project.
    pub fn url(&self, project: &str, segments: &[&str]) -> String {
        let path: String = segments.iter().map(|segment| format!("/{}", encode(segment))).collect();
        format!("{}/bigquery/v2/projects/{}{path}", self.endpoint, encode(project))
    }

    /// Waits out rate limits and faults of the service. As for Google's client, the reason counts and not the status.
    pub fn send(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<Response> {
        let classify = |response: &Response| match response.kind() {
            _ if has_reason(response, &RATE_LIMITS) => ResponseKind::Refused,
            ResponseKind::Final if has_reason(response, &SERVICE_FAULTS) => ResponseKind::Uncertain,
            kind => kind,
        };
        self.send_with_token(request.classified_by(classify), interrupt)
    }

    /// As [`Self::send`], but each failure in BigQuery's own words is handed back.
    pub fn send_once(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<Response> {
        let classify = |response: &Response| api_error(response).map_or(response.kind(), |_| ResponseKind::Final);
        self.send_with_token(request.classified_by(classify), interrupt)
    }

    fn send_with_token(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<Response> {
        let credentials = self.credentials()?;
        let request = match self.quota_project.as_ref().or(credentials.quota_project.as_ref()) {
            Some(project) => request.header("x-goog-user-project", project),
            None => request,
        };
        Ok(credentials.tokens.send(&self.client, &request, interrupt)?)
    }

    /// None if there is no such resource.
    pub fn find<T: DeserializeOwned>(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<Option<T>> {
        match self.send(request, interrupt)? {
            // Any other 404 comes from a server that is not BigQuery.
            response if response.status == 404 && response.json::<ErrorResponse>().is_ok() => Ok(None),
            response => answer(&response).map(Some),
        }
    }

    /// For an address that BigQuery gave. It gets the token only if it is BigQuery's own.
    pub fn send_to(&self, url: &str, request: Request<'_>, interrupt: &Interrupt) -> Result<Response> {
        let is_own = url.strip_prefix(&self.endpoint).is_some_and(|path| path.starts_with('/'));
        if is_own { self.send(request, interrupt) } else { Ok(self.client.send(&request, interrupt)?) }
    }
}

pub fn is_passing(response: &Response) -> bool {
    has_reason(response, &RATE_LIMITS) || has_reason(response, &SERVICE_FAULTS)
}

fn has_reason(response: &Response, reasons: &[&str]) -> bool {
    api_error(response).is_some_and(|error| reasons.contains(&error.reason.as_str()))
}

pub fn api_error(response: &Response) -> Option<ApiError> {
    let ErrorDetails { message, errors } = response.json::<ErrorResponse>().ok()?.error;
    Some(ApiError { message, reason: errors.into_iter().next().unwrap_or_default().reason })
}

pub fn answer<T: DeserializeOwned>(response: &Response) -> Result<T> {
    if response.is_success() { Ok(response.json()?) } else { Err(failure(response)) }
}

pub fn failure(response: &Response) -> Error {
    match api_error(response) {
        _ if response.status == 401 => Error::connect("BigQuery refused the access token")
            .hint("renew the profile's `token`, or sign in by a method that can refresh it"),
        Some(own) if response.kind() == ResponseKind::Final && !has_reason(response, &SERVICE_FAULTS) => own.error(),
        // The tries are used up, and one of them may have started a job.
        Some(own) => Error::new(ErrorKind::Lost, own.message),
        None => response
            .unexpected(rabbet_net::ErrorKind::Lost)
            .hint("check `api_endpoint` in the profile, and any proxy")
            .into(),
    }
}

impl ApiError {
    pub fn error(&self) -> Error {
        let mut error = Error::statement(&self.message);
        if self.reason == "bytesBilledLimitExceeded" {
            error = error.hint("read fewer bytes, or raise `maximum_bytes_billed` in the profile");
        }
        error.code = Some(self.reason.clone()).filter(|reason| !reason.is_empty());
        error
    }
}
