//! The identity that a cloud gives the machine or the job that rabbet runs on.
//!
//! Nothing here is asked unless a profile names that way to sign in.

pub mod aws;
pub mod aws_profile;
pub mod azure;
pub mod google;

use crate::http::{Client, Interrupt, Request};
use crate::{ErrorKind, Result};

fn variable(name: &str) -> Option<&'static str> {
    rabbet_report::environment().non_empty(name)
}

/// A metadata server's answer, as text.
fn ask(client: &Client, request: &Request<'_>, interrupt: &Interrupt, advice: &str) -> Result<String> {
    let response = client.send(request, interrupt).map_err(|error| error.hint(advice))?;
    if !response.is_success() {
        return Err(response.unexpected(ErrorKind::Connect).hint(advice));
    }
    Ok(String::from_utf8_lossy(&response.body).trim().to_owned())
}
