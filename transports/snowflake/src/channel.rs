//! Signs in, carries requests under a session's token, and renews that token when it expires.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use rabbet_net::http::{Interrupt, Request, Resend, Response, ResponseKind, unique_id};
use rabbet_transport::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::value::RawValue;
use serde_json::{Value, json};

use crate::profile::Profile;
use crate::results::Parameters;
use crate::sign_in::SignIn;
use crate::traces::Place;

const TOKEN_EXPIRED: &str = "390112";
/// No request has come for hours, and the session can no longer be renewed.
pub const SESSION_EXPIRED: &str = "390114";
const NOT_RUNNING: &str = "000605";
/// A sign-in that took longer has waited out a gap, and the token in it may have expired meanwhile.
const SLOW_SIGN_IN: Duration = Duration::from_secs(30);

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
    pub fn of(response: &Response, kind: rabbet_net::ErrorKind) -> Result<Self> {
        match response.json::<Self>() {
            // The tries are used up, and one of them may have started the statement.
            _ if classify(response) != ResponseKind::Final => Err(response.unexpected(kind).into()),
            Ok(envelope) if response.is_success() || envelope.code.is_some() => Ok(envelope),
            Err(error) if response.is_success() => Err(error.into()),
            _ => Err(response.unexpected(kind).into()),
        }
    }

    pub fn data<T: DeserializeOwned>(&self) -> Result<T> {
        let text = self.data.as_deref().map_or("{}", RawValue::get);
        serde_json::from_str(text).map_err(|error| {
            let message = format!("Snowflake's answer has a form that rabbet cannot read (column {})", error.column());
            Error::new(ErrorKind::Lost, message)
        })
    }

    pub fn refusal(&self, kind: ErrorKind, what: &str) -> Error {
        let mut error = Error::new(kind, format!("{what}: {}", self.message.as_deref().unwrap_or("no reason given")));
        error.code = self.code.clone();
        error
    }
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
struct SessionTokens {
    #[serde(alias = "sessionToken")]
    token: String,
    #[serde(default)]
    parameters: Parameters,
    #[serde(default)]
    master_token: String,
    #[serde(default)]
    server_version: String,
    session_info: Option<Place>,
}

pub struct Channel {
    pub profile: Arc<Profile>,
    pub interrupt: Interrupt,
    pub time_zone: Option<String>,
    /// Where the session began.
    pub first_place: Place,
    tokens: Option<SessionTokens>,
}

impl Channel {
    pub fn new(profile: Arc<Profile>) -> Self {
        Self { profile, interrupt: Interrupt::default(), time_zone: None, first_place: Place::default(), tokens: None }
    }

    pub fn is_signed_in(&self) -> bool {
        self.tokens.is_some()
    }

    /// Gives what the server says of itself.
    pub fn sign_in(&mut self, interrupt: &Interrupt) -> Result<BTreeMap<String, String>> {
        let mut retries = 1..=u64::from(self.profile.connect_retries);
        loop {
            let started = Instant::now();
            let (error, is_transient) = match (SignIn { profile: &self.profile, interrupt }).send() {
                Ok(envelope) if envelope.success => {
                    let tokens: SessionTokens = envelope.data()?;
                    let server = BTreeMap::from([("server_version".to_owned(), tokens.server_version.clone())]);
                    self.time_zone = tokens.parameters.time_zone();
                    self.first_place = tokens.session_info.clone().unwrap_or_default();
                    self.tokens = Some(tokens);
                    return Ok(server);
                }
                Ok(refused) => {
                    let error = refused.refusal(ErrorKind::Connect, "Snowflake refused the sign-in");
                    let credential = &self.profile.credential;
                    let may_have_expired = started.elapsed() > SLOW_SIGN_IN && !credential.is_interactive();
                    (error.hint(credential.advice()), self.profile.retries_refusals || may_have_expired)
                }
                Err(error) if matches!(error.kind, ErrorKind::Config | ErrorKind::Cancelled) => return Err(error),
                Err(error) => (error, true),
            };
            let attempt = retries.next().filter(|_| is_transient).ok_or(error)?;
            interrupt.sleep(self.profile.connect_pause.unwrap_or(Duration::from_secs(attempt * attempt)))?;
        }
    }

    /// Ends the session, which rolls back and drops its temporary tables. One that is not told ends by itself.
    pub fn sign_out(&mut self) {
        let Some(tokens) = self.tokens.take() else { return };
        let request = Request::post(self.url("/session"), Resend::IfRefused).query("delete", "true").json(&json!({}));
        let _ = self.send_as(&tokens.token, &request, &Interrupt::cleanup());
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}{path}", self.profile.origin)
    }

    /// A request that Snowflake runs once, however often it comes under this id.
    pub fn post(&self, path: &str, id: &str, body: &Value) -> Request<'static> {
        Request::post(self.url(path), Resend::Freely).query("requestId", id).counting_retries("retryCount").json(body)
    }

    pub fn send(&mut self, request: &Request<'_>, interrupt: &Interrupt) -> Result<Envelope> {
        let tokens = self.tokens.clone().ok_or_else(|| Error::new(ErrorKind::Lost, "the session has ended"))?;
        let envelope = self.send_as(&tokens.token, request, interrupt)?;
        if envelope.code.as_deref() != Some(TOKEN_EXPIRED) {
            return Ok(envelope);
        }
        let body = json!({"oldSessionToken": tokens.token, "requestType": "RENEW"});
        let renewal = self.post("/session/token-request", &unique_id(), &body).header("Accept", "application/json");
        let renewal = self.send_as(&tokens.master_token, &renewal.following_work(), interrupt)?;
        if !renewal.success {
            return Err(renewal.refusal(ErrorKind::Lost, "the session could not be renewed"));
        }
        let mut renewed: SessionTokens = renewal.data()?;
        if renewed.master_token.is_empty() {
            renewed.master_token = tokens.master_token;
        }
        self.tokens = Some(renewed.clone());
        self.send_as(&renewed.token, request, interrupt)
    }

    fn send_as(&self, token: &str, request: &Request<'_>, interrupt: &Interrupt) -> Result<Envelope> {
        let request = request.clone().header("Authorization", format!("Snowflake Token=\"{token}\""));
        Envelope::of(
            &self.profile.client.send(&request.classified_by(classify), interrupt)?,
            rabbet_net::ErrorKind::Lost,
        )
    }

    /// Says whether Snowflake confirmed that the statement of this `requestId` runs no more.
    pub fn abort(&mut self, id: &str) -> bool {
        let request = self.post("/queries/v1/abort-request", &unique_id(), &json!({"requestId": id}));
        let answer = self.send(&request.header("Accept", "application/json"), &Interrupt::cleanup());
        answer.is_ok_and(|envelope| envelope.success || envelope.code.as_deref() == Some(NOT_RUNNING))
    }
}

/// Snowflake's own drivers take these for passing faults of what stands before the service, and so try again.
fn classify(response: &Response) -> ResponseKind {
    let is_explained = || response.json::<Envelope>().is_ok_and(|envelope| envelope.code.is_some());
    match (response.kind(), response.status) {
        (ResponseKind::Final, 307 | 308 | 400 | 403 | 405 | 500..) if !is_explained() => ResponseKind::Uncertain,
        (kind, _) => kind,
    }
}
