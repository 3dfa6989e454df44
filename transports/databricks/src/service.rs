//! Requests to the workspace: its address, its token, and the wording of its refusals.

use rabbet_net::http::{Client, Interrupt, Request, Response, Tokens};
use rabbet_transport::{Error, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::profile::Profile;

pub struct Service {
    pub profile: Profile,
    pub client: Client,
    tokens: Tokens,
}

/// The body of a refusal, and the error of a failed statement.
#[derive(Default, Deserialize)]
pub struct ApiError {
    pub error_code: Option<serde_json::Value>,
    pub message: Option<String>,
}

impl Service {
    pub fn new(profile: Profile) -> Self {
        let client = Client::new(profile.http.clone());
        let tokens = profile.sign_in.tokens(&profile, &client);
        Self { profile, client, tokens }
    }

    pub fn url(&self, path: &str) -> String {
        format!("{}/api/2.0/{path}", self.profile.origin)
    }

    /// Any answer but a success is an error.
    pub fn send(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<Response> {
        let response = self.tokens.send(&self.client, &with_headers(request, &self.profile.headers), interrupt)?;
        if response.is_success() { Ok(response) } else { Err(refusal(&response)) }
    }

    pub fn ask<T: DeserializeOwned>(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<T> {
        Ok(self.send(request, interrupt)?.json()?)
    }
}

pub fn with_headers<'a>(request: Request<'a>, headers: &[(String, String)]) -> Request<'a> {
    headers.iter().fold(request, |request, (name, value)| request.header(name, value))
}

/// The session may be what was refused, so the error says that it is lost.
fn refusal(response: &Response) -> Error {
    let mut error = Error::from(response.unexpected(rabbet_net::ErrorKind::Lost));
    if let Some(message) = response.json::<ApiError>().ok().and_then(|body| body.message) {
        error.message = format!("{}: {}", error.message, rabbet_report::mask_secrets(&message));
        error.detail = None;
    }
    match response.status {
        401 | 403 => error.hint(
            "check the token or the client secret in the profile, which may have expired, and its rights to the warehouse",
        ),
        429 | 503 => error.hint("the warehouse stayed busy: try again later, or with fewer threads"),
        _ => error,
    }
}

/// Whether the workspace itself turned the request down, which then ran nothing.
pub fn is_client_error(error: &Error) -> bool {
    const REQUEST_TIMEOUT: &str = "408";
    error.code.as_deref().is_some_and(|status| status.starts_with('4') && status != REQUEST_TIMEOUT)
}
