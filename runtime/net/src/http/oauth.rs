//! Access tokens: fetched once for all connections, and again before they expire or once they are refused.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use serde::Deserialize;

use super::{Client, Interrupt, Request, Response};
use crate::{Error, ErrorKind, Result};

/// A token is given up this long before it expires, or at half its life if that is sooner.
const MARGIN: Duration = Duration::from_secs(120);
/// For one request. A second or third is needed only if a token expires while the request waits out a gap.
const MAX_RENEWALS: usize = 3;
const LOCK_CHECK_INTERVAL: Duration = Duration::from_millis(50);
const UNAUTHORIZED: u16 = 401;
const FORBIDDEN: u16 = 403;

#[derive(Deserialize)]
struct Grant {
    access_token: Option<String>,
    refresh_token: Option<String>,
    expires_in: Option<Seconds>,
    error: Option<String>,
    error_description: Option<String>,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Seconds {
    Number(f64),
    /// As some providers send it.
    Text(String),
}

impl Seconds {
    fn duration(self) -> Option<Duration> {
        match self {
            Self::Number(seconds) => Duration::try_from_secs_f64(seconds).ok(),
            Self::Text(digits) => digits.parse().ok().map(Duration::from_secs),
        }
    }
}

#[derive(Clone)]
pub struct Token {
    pub text: String,
    /// Buys the next token, where the grant came with one.
    pub refresh_token: Option<String>,
    /// By the wall clock, which goes on while a laptop sleeps.
    renew_at: Option<SystemTime>,
}

impl Token {
    pub fn new(text: String, lifetime: Option<Duration>) -> Self {
        let renew_at = lifetime.and_then(|life| SystemTime::now().checked_add(life - MARGIN.min(life / 2)));
        Self { text, refresh_token: None, renew_at }
    }

    /// Sends a request to an OAuth token endpoint. `advice` says what to fix if it is refused.
    pub fn granted(client: &Client, request: &Request<'_>, interrupt: &Interrupt, advice: &str) -> Result<Self> {
        let response = client.send(request, interrupt)?;
        let Grant { access_token, refresh_token, expires_in, error, error_description } = match response.json() {
            Err(_) if !response.is_success() => return Err(response.unexpected(ErrorKind::Connect).hint(advice)),
            answer => answer?,
        };
        let Some(text) = access_token.filter(|_| response.is_success()) else {
            let reason = error_description.or(error).unwrap_or_else(|| format!("HTTP {}", response.status));
            let reason = rabbet_report::mask_secrets(&reason);
            return Err(Error::connect(format!("{} gave no access token: {reason}", response.host)).hint(advice));
        };
        Ok(Self { refresh_token, ..Self::new(text, expires_in.and_then(Seconds::duration)) })
    }

    fn is_due(&self) -> bool {
        self.renew_at.is_some_and(|moment| moment <= SystemTime::now())
    }
}

type Fetch = Box<dyn Fn(&Interrupt) -> Result<Token> + Send + Sync>;

/// Where a transport's tokens come from. Each is masked in logs from the moment it is known.
pub struct Tokens {
    fetch: Fetch,
    current: Mutex<Option<Token>>,
}

impl Tokens {
    pub fn fixed(text: String) -> Self {
        Self::fetched_by(move |_| Ok(Token::new(text.clone(), None)))
    }

    pub fn fetched_by(fetch: impl Fn(&Interrupt) -> Result<Token> + Send + Sync + 'static) -> Self {
        Self { fetch: Box::new(fetch), current: Mutex::new(None) }
    }

    pub fn current(&self, interrupt: &Interrupt) -> Result<String> {
        self.other_than(None, interrupt).map(|token| token.text)
    }

    /// Sends a request as the bearer of the token. If the token is refused, which runs nothing, it gets a new one.
    pub fn send(&self, client: &Client, request: &Request<'_>, interrupt: &Interrupt) -> Result<Response> {
        let (mut token, mut renewals) = (self.other_than(None, interrupt)?, 0);
        loop {
            let response = client.send(&request.clone().bearer(&token.text), interrupt)?;
            let needs_renewal = match response.status {
                UNAUTHORIZED => renewals == 0 || token.is_due(),
                // Some services answer an expired token so.
                FORBIDDEN => token.is_due(),
                _ => false,
            };
            if !needs_renewal || renewals == MAX_RENEWALS {
                return Ok(response);
            }
            let renewed = self.other_than(Some(&token.text), interrupt)?;
            if renewed.text == token.text {
                return Ok(response);
            }
            (token, renewals) = (renewed, renewals + 1);
        }
    }

    fn other_than(&self, refused: Option<&str>, interrupt: &Interrupt) -> Result<Token> {
        // Held through the fetch, so that many threads cause one.
        let mut current = loop {
            match self.current.try_lock_for(LOCK_CHECK_INTERVAL) {
                Some(current) => break current,
                None => interrupt.check()?,
            }
        };
        if let Some(token) = current.as_ref().filter(|token| refused != Some(&token.text) && !token.is_due()) {
            return Ok(token.clone());
        }
        let token = (self.fetch)(interrupt)?;
        rabbet_report::register_secret(&token.text);
        Ok(current.insert(token).clone())
    }
}
