//! Fetches a file from wherever its address redirects.

use std::io::Read;
use std::time::Duration;

use reqwest::Url;

use super::{Client, Interrupt, Options, Request, Response, Stream};
use crate::{Error, Result};

const MAX_BYTES: u64 = 512 << 20;
const MAX_REDIRECTS: usize = 30;
const REDIRECTS: [u16; 5] = [301, 302, 303, 307, 308];
const RETRIES: u32 = 2;
const READ_TIMEOUT: Duration = Duration::from_secs(60);

/// Gives the last answer, whatever its status. A user and password in `url` are sent to its own host alone.
pub fn download(url: &str) -> Result<Response> {
    let client = Client::new(Options {
        read_timeout: Some(READ_TIMEOUT),
        network_retries: RETRIES,
        busy_retries: RETRIES,
        max_outage: Duration::ZERO,
        ..Options::default()
    });
    let read = |stream: Stream| stream.map_body(|body| Box::new(body.take(MAX_BYTES + 1)) as Box<dyn Read + Send>);
    let mut url = url.to_owned();
    for _ in 0..=MAX_REDIRECTS {
        let (request, interrupt) = (Request::get(&url), Interrupt::on_shutdown());
        let response = client.exchange(&request, &interrupt, |stream| read(stream).read_whole(), |other| other)?;
        if response.body.len() as u64 > MAX_BYTES {
            return Err(Error::config(format!("the file is larger than {} MiB", MAX_BYTES >> 20)));
        }
        let Some(location) = response.header("Location").filter(|_| REDIRECTS.contains(&response.status)) else {
            return Ok(response);
        };
        let invalid = || Error::connect(format!("{} redirects to an address that is not valid", response.host));
        url = redirected(&url, location).ok_or_else(invalid)?.into();
    }
    Err(Error::connect(format!("the address redirects more than {MAX_REDIRECTS} times")))
}

fn redirected(from: &str, location: &str) -> Option<Url> {
    let from = Url::parse(from).ok()?;
    let mut to = from.join(location).ok()?;
    let is_upgrade = to.scheme() == "https" && from.host() == to.host() && from.port().or(to.port()).is_none();
    if (from.origin() == to.origin() || is_upgrade) && to.username().is_empty() {
        to.set_username(from.username()).ok()?;
        to.set_password(from.password()).ok()?;
    }
    Some(to)
}
