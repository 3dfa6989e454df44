//! Reads the class and the place of an error out of DuckDB's message.

use rabbet_transport::{Error, ErrorKind};

use crate::statement::syntax;

/// A message starts with its class: `Catalog Error: …`.
pub fn engine_error(message: Option<String>) -> Error {
    let message = message.unwrap_or_else(|| "DuckDB failed, and gave no reason".to_owned());
    let class = message.split_once(" Error: ").map(|(class, _)| class).filter(|class| class.len() < 32);
    let kind = match class {
        Some("INTERRUPT") => ErrorKind::Cancelled,
        Some("FATAL") => ErrorKind::Lost,
        _ => ErrorKind::Statement,
    };
    let mut error = Error::new(kind, &message);
    error.code = class.map(str::to_owned);
    error
}

pub fn located(mut error: Error, sql: &str) -> Error {
    error.position = position(&error.message, sql);
    error
}

/// After a text's first statement, DuckDB points at the wrong place.
pub fn without_excerpt(mut error: Error) -> Error {
    if let Some(start) = error.message.find("\n\nLINE ") {
        error.message.truncate(start);
    }
    error.position = None;
    error
}

/// Reads the place back from the excerpt and caret that end a message.
fn position(message: &str, sql: &str) -> Option<usize> {
    let (quoted, carets) = message.rsplit_once("\nLINE ")?.1.split_once('\n')?;
    let (number, excerpt) = quoted.split_once(": ")?;
    let cut = if excerpt.starts_with("...") { "...".len() } else { 0 };
    let column = carets.find('^')?.checked_sub("LINE : ".len() + number.len() + cut)?;
    let line_start: usize =
        sql.split_inclusive('\n').take(number.parse::<usize>().ok()?.checked_sub(1)?).map(str::len).sum();
    let excerpt_start = sql[line_start..].lines().next()?.find(excerpt[cut..].trim_end_matches("..."))?;
    Some(sql[..line_start + excerpt_start].chars().count() + column + 1)
}

/// DuckDB 2.0.0 cannot parse `set session time zone`. This gives the text with that
/// setting spelt another way, if it is where the parser stopped.
pub fn with_time_zone_respelt(error: &Error, sql: &str) -> Option<String> {
    let (at, _) = sql.char_indices().nth(error.position?.checked_sub(1)?)?;
    let words: Vec<_> = rabbet_sql::code(sql, &syntax()).take_while(|word| word.start <= at).collect();
    let [session, time, zone] = words.last_chunk()?;
    (session.is("session") && time.is("time") && zone.is("zone") && error.code.as_deref() == Some("Parser"))
        .then(|| format!("{}zone to{}", &sql[..time.end()], &sql[zone.end()..]))
}
