//! Carries one connection's requests to where they may go, and brings back what the adapter may see.

use std::collections::BTreeMap;
use std::time::Duration;

use rabbet_contract::{HttpMethod, HttpRequest};
use rabbet_net::http::{Interrupt, Method, Request, Resend, Response, ResponseKind, Url};
use rabbet_transport::{Error, ErrorKind, Result};

use crate::profile::Profile;

const MAX_ANSWER_MIB: u64 = 100;
const MAX_REDIRECTS: usize = 5;
/// The answer to a statement's first request may hold the only address at which it can be cancelled.
const CANCEL_DELAY: Duration = Duration::from_secs(5);
/// How the names start of the headers that say who is asking, which site is meant, or how the bytes are framed.
const RESERVED: [&str; 14] = [
    "accept-encoding",
    "authorization",
    "connection",
    "content-length",
    "cookie",
    "forwarded",
    "host",
    "proxy-",
    "range",
    "transfer-encoding",
    "upgrade",
    "x-forwarded-",
    "x-http-method",
    "x-original-",
];
/// How the names end of an answer's headers that have to do with signing in.
const HIDDEN: [&str; 4] = ["authenticate", "authentication-info", "authorization", "cookie"];

/// Gateways keep a session on one server by a cookie.
#[derive(Default)]
pub struct Courier {
    cookies: BTreeMap<String, String>,
}

pub fn is_reserved(header: &str) -> bool {
    RESERVED.iter().any(|start| header.to_lowercase().replace('_', "-").starts_with(start))
}

pub fn shown_headers(response: &Response) -> Vec<(String, String)> {
    let shown = response.headers().filter(|(name, _)| !HIDDEN.iter().any(|end| name.ends_with(end)));
    shown.map(|(name, value)| (name.to_owned(), value.into_owned())).collect()
}

/// Whether the sign-in was refused. Such an answer never reaches the adapter.
pub fn is_refusal(response: &Response) -> bool {
    matches!(response.status, 401 | 407)
}

impl Courier {
    pub fn send(&mut self, profile: &Profile, wanted: &HttpRequest, interrupt: &Interrupt) -> Result<Response> {
        if let Some((name, _)) = wanted.headers.iter().find(|(name, _)| is_reserved(name)) {
            return Err(Error::statement(format!("the adapter may not set the header `{name}`"))
                .hint("put a header that signs in or picks a site under `http_headers` in the profile"));
        }
        let mut url = profile.origins.follow(&profile.origins.own, &wanted.url)?;
        for _ in 0..=MAX_REDIRECTS {
            let response = self.send_to(profile, &url, wanted, interrupt)?;
            let is_get = wanted.method == HttpMethod::Get;
            // After the others, a request that is no GET may have run.
            let is_redirect = matches!(response.status, 307 | 308) || (is_get && matches!(response.status, 301..=303));
            match response.header("Location").filter(|_| is_redirect) {
                Some(location) => url = profile.origins.follow(&url, location)?,
                None => return checked(response),
            }
        }
        Err(Error::statement(format!("the server redirects a request more than {MAX_REDIRECTS} times")))
    }

    fn send_to(
        &mut self,
        profile: &Profile,
        url: &Url,
        wanted: &HttpRequest,
        interrupt: &Interrupt,
    ) -> Result<Response> {
        if !profile.origins.is_own(url) {
            return Ok(profile.anonymous_client.send(&request(url, wanted, wanted.headers.clone()), interrupt)?);
        }
        let mut headers = profile.credentials.with_profiles_headers(wanted.headers.clone());
        let cookies: Vec<_> = self.cookies.iter().map(|(name, value)| format!("{name}={value}")).collect();
        headers.extend((!cookies.is_empty()).then(|| ("Cookie".into(), cookies.join("; "))));
        let response =
            profile.credentials.send(&profile.client, request(url, wanted, headers), &profile.origins, interrupt)?;
        for (_, cookie) in response.headers().filter(|(name, _)| *name == "set-cookie") {
            let pair = cookie.split(';').next().and_then(|pair| pair.split_once('='));
            self.cookies.extend(pair.map(|(name, value)| (name.trim().to_owned(), value.trim().to_owned())));
        }
        Ok(response)
    }
}

fn request(url: &Url, wanted: &HttpRequest, headers: Vec<(String, String)>) -> Request<'static> {
    let method = match wanted.method {
        HttpMethod::Get => Method::GET,
        HttpMethod::Post => Method::POST,
        HttpMethod::Put => Method::PUT,
        HttpMethod::Patch => Method::PATCH,
        HttpMethod::Delete => Method::DELETE,
    };
    let mut request = match wanted.may_repeat {
        true => Request::new(method, url.as_str(), Resend::Freely),
        false => Request::new(method, url.as_str(), Resend::IfRefused).delaying_cancel(CANCEL_DELAY),
    };
    if !wanted.body.is_empty() {
        request = request.untyped_body(wanted.body.clone().into());
    }
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(&name, value));
    request.reading_at_most((MAX_ANSWER_MIB << 20) + 1)
}

fn checked(response: Response) -> Result<Response> {
    if response.body.len() as u64 > MAX_ANSWER_MIB << 20 {
        return Err(Error::statement(format!("an answer of the server is larger than {MAX_ANSWER_MIB} MiB")));
    }
    if is_refusal(&response) {
        let error = Error::from(response.unexpected(rabbet_net::ErrorKind::Connect));
        return Err(error.hint("the sign-in was refused; check `method`, `user` and the credentials in the profile"));
    }
    // A 500 can be the warehouse's own way to report an error. These others are a gateway's.
    if response.kind() != ResponseKind::Final && response.status != 500 {
        let mut error = Error::from(response.unexpected(rabbet_net::ErrorKind::Connect));
        if response.kind() == ResponseKind::Uncertain {
            error.kind = ErrorKind::Lost;
            error = error.hint("the statement may have run; look in the warehouse's query history");
        }
        return Err(error);
    }
    Ok(response)
}
