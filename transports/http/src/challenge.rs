//! Signs a person in at the page that the server names, and polls for the token.

use std::time::Duration;

use parking_lot::Mutex;
use rabbet_contract::Challenge;
use rabbet_net::browser;
use rabbet_net::http::{Client, Interrupt, Request, Response, poll};
use rabbet_net::token_cache::CachedToken;
use rabbet_transport::{Error, Fields, Result};
use serde_json::Value;

use crate::origins::Origins;

const PATIENCE: Duration = Duration::from_secs(300);
const UNAUTHORIZED: u16 = 401;

pub struct Person {
    challenge: Challenge,
    opens_page: bool,
    /// Held through a sign-in, so that many threads cause one.
    token: Mutex<CachedToken>,
}

impl Person {
    pub fn new(challenge: Challenge, opens_page: bool, fields: Fields<'_>) -> Result<Self> {
        let text = |slot| fields.text(slot).map(Option::unwrap_or_default);
        let token = CachedToken::of(&["http", &text("host")?, &text("port")?, &text("user")?]);
        Ok(Self { challenge, opens_page, token: Mutex::new(token) })
    }

    /// Also gives the token that was sent. A request that is refused for its token has run nothing.
    pub fn send(
        &self,
        client: &Client,
        request: &Request<'_>,
        origins: &Origins,
        interrupt: &Interrupt,
    ) -> Result<(Response, Option<String>)> {
        let send = |token: Option<String>| {
            let request = token.iter().fold(request.clone(), |request, token| request.bearer(token));
            Ok((client.send(&request, interrupt)?, token))
        };
        let first = self.token.lock().get();
        let (refusal, refused) = send(first)?;
        if refusal.status != UNAUTHORIZED {
            return Ok((refusal, refused));
        }
        let mut cached = self.token.lock();
        if cached.get() == refused {
            cached.forget();
            cached.set(&self.sign_in(&refusal, client, origins, interrupt)?);
        }
        let renewed = cached.get();
        drop(cached);
        send(renewed)
    }

    fn sign_in(&self, refusal: &Response, client: &Client, origins: &Origins, interrupt: &Interrupt) -> Result<String> {
        let Challenge { page_parameter, poll_parameter, token_key, next_key } = &self.challenge;
        let address = |name: &str| {
            let offers = refusal.headers().filter(|(header, _)| *header == "www-authenticate");
            let link = offers.into_iter().find_map(|(_, offer)| parameter(&offer, name));
            link.map(|link| origins.follow(&origins.own, &link)).transpose()
        };
        let mut next = address(poll_parameter)?.ok_or_else(|| {
            Error::connect("the server offers no sign-in with a browser").hint("check `method` in the profile")
        })?;
        match address(page_parameter)? {
            Some(page) if self.opens_page => browser::open(page.as_str())?,
            Some(page) => drop(browser::announce(page.as_str())?),
            None => {}
        }
        let waiting = interrupt.within(PATIENCE);
        poll(&waiting, || {
            let answer: Value = client.send(&Request::get(next.as_str()), &waiting)?.json()?;
            match (answer[token_key].as_str(), answer[next_key].as_str()) {
                (Some(token), _) => return Ok(Some(token.to_owned())),
                (None, Some(link)) => next = origins.follow(&next, link)?,
                (None, None) => return Err(Error::connect("the sign-in with a browser has failed")),
            }
            Ok(None)
        })
    }
}

/// Of `Bearer name="value", other="value"`.
fn parameter(offer: &str, name: &str) -> Option<String> {
    Some(offer.split_once(&format!("{name}=\""))?.1.split_once('"')?.0.to_owned())
}
