//! Words a transport's error for the user.

use rabbet_contract::Descriptor;
use rabbet_report::{Diagnostic, SqlPlace};
use rabbet_transport::{Error, ErrorKind};

pub(crate) fn diagnose(error: Error) -> Diagnostic {
    diagnose_in(&error, "")
}

/// With the line of `sql` that the warehouse pointed at.
pub(crate) fn diagnose_in(error: &Error, sql: &str) -> Diagnostic {
    let mut message = error.message.clone();
    let offset = error.position.and_then(|position| sql.char_indices().nth(position.checked_sub(1)?));
    if let Some(own_excerpt) = offset.and(message.find("\n\nLINE ")) {
        message.truncate(own_excerpt);
    }
    for (label, text) in [("DETAIL", &error.detail), ("CONTEXT", &error.context)] {
        message.extend(text.iter().map(|text| format!("\n{label}: {text}")));
    }
    let mut diagnostic = match error.kind {
        ErrorKind::Config => Diagnostic::runtime(message),
        _ => Diagnostic::database(message),
    };
    diagnostic.hint = error.hint.clone();
    diagnostic.in_sql = offset.map(|(offset, _)| SqlPlace { file: None, sql: sql.to_owned(), offset });
    diagnostic
}

/// Reads the place out of the message, for a protocol that has no field for it.
pub(crate) fn with_place(mut error: Error, sql: &str, descriptor: &Descriptor) -> Error {
    let read = || {
        let found = regex::Regex::new(descriptor.error_place.as_ref()?).ok()?.captures(&error.message)?;
        let number = |group| found.name(group)?.as_str().parse::<usize>().ok();
        let column = number("column").or_else(|| number("offset")?.checked_add(1))?;
        rabbet_transport::position_of(sql, number("line")?, column)
    };
    error.position = error.position.or_else(read);
    error
}
