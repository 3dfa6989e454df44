//! Tells a success from an exception in the server's answers.

use std::io::{BufRead, BufReader, Read};

use rabbet_net::http::{Interrupt, Request, Resend, Response, ResponseKind, Stream};
use rabbet_transport::{Error, ErrorKind, Result, TextRow};

use crate::profile::Profile;
use crate::text::Table;

pub const EXCEPTION_HEADER: &str = "X-ClickHouse-Exception-Code";
/// The session still serves an earlier request, so this one has not started.
pub const SESSION_IS_LOCKED: &str = "373";
const QUERY_WAS_CANCELLED: &str = "394";
/// An unknown user, a wrong or a missing password, and a failed sign-in.
const REFUSED_SIGN_IN: [&str; 4] = ["192", "193", "194", "516"];
const MAX_ERROR_BYTES: u64 = 64 << 10;
const EXCERPT_CHARACTERS: usize = 300;

/// The first row of a statement that is harmless to repeat. It runs outside any session.
pub fn look_up(profile: &Profile, sql: &str, interrupt: &Interrupt) -> Result<Vec<String>> {
    first_row(profile, profile.request(Resend::Freely, sql.as_bytes()), interrupt)
}

pub fn first_row(profile: &Profile, request: Request<'_>, interrupt: &Interrupt) -> Result<Vec<String>> {
    // ClickHouse answers its own exceptions with 500 or 503 too.
    let classify =
        |response: &Response| response.header(EXCEPTION_HEADER).map_or(response.kind(), |_| ResponseKind::Final);
    let answer = succeeded(profile.client.send(&request.classified_by(classify), interrupt)?.into_stream())?;
    let mut row = TextRow::default();
    Table::open(BufReader::new(answer.body))?.fill(&mut row)?;
    Ok(row.cells().flatten().map(str::to_owned).collect())
}

/// An answer that began with progress headers has status 200, whatever happened next.
pub fn succeeded(answer: Stream) -> Result<Stream> {
    let (status, code) = (answer.status, answer.header(EXCEPTION_HEADER).map(str::to_owned));
    if answer.is_success() && code.is_none() {
        return Ok(answer);
    }
    let lines = BufReader::new(answer.body.take(MAX_ERROR_BYTES)).split(b'\n').map_while(Result::ok);
    let lines = lines.map(|line| String::from_utf8_lossy(&line).into_owned());
    let text = lines.take_while(|line| !line.starts_with("Stack trace")).collect::<Vec<_>>().join("\n");
    let text = text.find("Code: ").map_or(text.trim(), |start| text[start..].trim());
    Err(match code {
        Some(code) => exception(code, text),
        None => {
            let kind = if matches!(status, 408 | 500..) { ErrorKind::Lost } else { ErrorKind::Connect };
            let excerpt: String = text.chars().take(EXCERPT_CHARACTERS).collect();
            Error::new(kind, format!("the server answered HTTP {status}, and not as ClickHouse does: {excerpt}"))
                .hint("check `host`, `port` and `secure` in profiles.yml, and any proxy in between")
        }
    })
}

pub fn exception(code: String, text: &str) -> Error {
    let mut error = match code.as_str() {
        QUERY_WAS_CANCELLED => Error::new(ErrorKind::Cancelled, text),
        code if REFUSED_SIGN_IN.contains(&code) => {
            Error::connect(text.lines().next().unwrap_or_default()).hint("check `user` and `password` in profiles.yml")
        }
        _ => Error::statement(text),
    };
    error.code = Some(code);
    error
}
