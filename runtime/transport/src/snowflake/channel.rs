//! Signs in, carries requests under a session's token, and renews that token when it expires.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use super::profile::Profile;
use super::results::Parameters;
use crate::http::{Interrupt, Request, Resend, Response, unique_id};
use crate::{Cancel, Error, ErrorKind, Result};

const TOKEN_EXPIRED: &str = "390112";
/// No request has come for hours, and the session can no longer be renewed.
pub const SESSION_EXPIRED: &str = "390114";
const FAREWELL: Duration = Duration::from_secs(5);

/// What every answer is wrapped in. A failure is HTTP 200 too.
#[derive(Deserialize)]
pub struct Envelope {
    #[serde(default)]
    pub success: bool,
    pub code: Option<String>,
    pub message: Option<String>,
    data: Option<Box<RawValue>>,
}

impl Envelope {
    fn of(response: &Response, kind: ErrorKind) -> Result<Self> {
        match response.json::<Self>() {
            Ok(envelope) if response.is_success() || envelope.code.is_some() => Ok(envelope),
            Err(error) if response.is_success() => Err(error),
            _ => Err(response.unexpected(kind)),
        }
    }

    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        let text = self.data.as_deref().map_or("{}", RawValue::get);
        serde_json::from_str(text).map_err(|error| {
            let message = format!("Snowflake's answer has a form that rabbet cannot read (column {})", error.column());
            Error::new(ErrorKind::Lost, message)
        })
    }

    fn refusal(&self, kind: ErrorKind, what: &str) -> Error {
        let mut error = Error::new(kind, format!("{what}: {}", self.message.as_deref().unwrap_or("no reason given")));
        error.code = self.code.clone();
        error
    }
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Keys {
    #[serde(alias = "sessionToken")]
    token: String,
    #[serde(default)]
    parameters: Parameters,
    #[serde(default)]
    master_token: String,
    #[serde(default)]
    server_version: String,
}

pub struct Channel {
    pub profile: Arc<Profile>,
    pub interrupt: Interrupt,
    /// The `requestId` of the statement under way.
    pub running: Mutex<Option<String>>,
    pub time_zone: Mutex<Option<String>>,
    keys: Mutex<Option<Keys>>,
}

impl Channel {
    pub fn new(profile: Arc<Profile>) -> Self {
        Self {
            profile,
            interrupt: Interrupt::default(),
            running: Mutex::new(None),
            time_zone: Mutex::default(),
            keys: Mutex::new(None),
        }
    }

    pub fn is_signed_in(&self) -> bool {
        self.keys.lock().is_some()
    }

    /// Gives what the server says of itself.
    pub fn sign_in(&self) -> Result<BTreeMap<String, String>> {
        let profile = &self.profile;
        let mut retries = 1..=u64::from(profile.connect_retries);
        loop {
            let (error, may_pass) = match self.ask_for_keys() {
                Ok(envelope) if envelope.success => {
                    let keys: Keys = envelope.data()?;
                    let server = BTreeMap::from([("server_version".to_owned(), keys.server_version.clone())]);
                    *self.time_zone.lock() = keys.parameters.time_zone();
                    *self.keys.lock() = Some(keys);
                    return Ok(server);
                }
                Ok(refused) => {
                    let error = refused.refusal(ErrorKind::Connect, "Snowflake refused the sign-in");
                    (error.hint(profile.advice()), profile.retries_refusals)
                }
                Err(error) if matches!(error.kind, ErrorKind::Config | ErrorKind::Cancelled) => return Err(error),
                Err(error) => (error, true),
            };
            let attempt = retries.next().filter(|_| may_pass).ok_or(error)?;
            self.interrupt.sleep(profile.connect_pause.unwrap_or(Duration::from_secs(attempt * attempt)))?;
        }
    }

    fn ask_for_keys(&self) -> Result<Envelope> {
        let request = self.profile.sign_in(&self.interrupt)?;
        let answer = self.profile.client.send(&request, &self.interrupt);
        answer.and_then(|response| Envelope::of(&response, ErrorKind::Connect)).map_err(|mut error| {
            if matches!(error.kind, ErrorKind::Connect | ErrorKind::Lost) && !error.message.contains("secure") {
                error.kind = ErrorKind::Connect;
                error = error
                    .hint("check `account` (such as `myorg-myaccount`) and `host` in the profile, and the network");
            }
            error
        })
    }

    /// Ends the session, which rolls back and drops its temporary tables. One that is not told ends by itself.
    pub fn sign_out(&self) {
        let Some(keys) = self.keys.lock().take() else { return };
        let request = Request::post(self.url("/session"), Resend::IfRefused).query("delete", "true").json(&json!({}));
        let request = request.refused_if(|_| false).patience(FAREWELL);
        let _ = self.send_as(&keys.token, &request, &Interrupt::default());
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.profile.origin)
    }

    /// A request that Snowflake runs once, however often it comes under this id.
    pub fn post(&self, path: &str, id: &str, body: &Value) -> Request<'static> {
        Request::post(self.url(path), Resend::Freely).query("requestId", id).counting_repeats("retryCount").json(body)
    }

    pub fn send(&self, request: &Request<'_>, interrupt: &Interrupt) -> Result<Envelope> {
        let keys = self.keys.lock().clone().ok_or_else(|| Error::new(ErrorKind::Lost, "the session has ended"))?;
        let envelope = self.send_as(&keys.token, request, interrupt)?;
        if envelope.code.as_deref() != Some(TOKEN_EXPIRED) {
            return Ok(envelope);
        }
        let body = json!({"oldSessionToken": keys.token, "requestType": "RENEW"});
        let renewal = self.post("/session/token-request", &unique_id()?, &body).header("Accept", "application/json");
        let renewal = self.send_as(&keys.master_token, &renewal.persistent(), interrupt)?;
        if !renewal.success {
            return Err(renewal.refusal(ErrorKind::Lost, "the session could not be renewed"));
        }
        let renewed: Keys = renewal.data()?;
        *self.keys.lock() = Some(renewed.clone());
        self.send_as(&renewed.token, request, interrupt)
    }

    fn send_as(&self, token: &str, request: &Request<'_>, interrupt: &Interrupt) -> Result<Envelope> {
        let request = request.borrowed().header("Authorization", format!("Snowflake Token=\"{token}\""));
        Envelope::of(&self.profile.client.send(&request, interrupt)?, ErrorKind::Lost)
    }

    pub fn abort(&self, id: &str) -> Result<()> {
        let request = self.post("/queries/v1/abort-request", &unique_id()?, &json!({"requestId": id}));
        self.send(&request.header("Accept", "application/json").patience(FAREWELL), &Interrupt::default()).map(drop)
    }
}

impl Cancel for Channel {
    fn cancel(&self) -> Result<()> {
        self.interrupt.raise();
        let running = self.running.lock().clone();
        running.map_or(Ok(()), |id| self.abort(&id))
    }
}
