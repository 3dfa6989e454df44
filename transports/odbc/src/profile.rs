//! Writes the connection string. A value is always quoted as one, so none can add a keyword.

use rabbet_contract::OdbcDriver;
use rabbet_report::{MASK, without_credentials};
use rabbet_transport::{Error, ErrorKind, Fields, Result, Slots, scalar_text};

use crate::keywords::{self, Keywords};

/// The SQLSTATEs of "data source not found" and "driver could not be loaded".
const MISSING_DRIVER_STATES: [&str; 2] = ["IM002", "IM003"];
/// Those of "invalid authorization" and "invalid password".
const REFUSED_SIGN_IN_STATES: [&str; 2] = ["28000", "28P01"];
/// A secret of up to this length could also be a word of a message.
const MAX_WORD_LENGTH: usize = 16;

pub struct Profile {
    pub connection_string: String,
    pub connect_timeout: Option<u32>,
    /// Whether the next node may use a connection as it is.
    pub reuses_sessions: bool,
    secrets: Vec<String>,
    /// Those of `odbc_options`, any of which may be a credential.
    options: Keywords,
}

impl Profile {
    pub fn read(slots: &Slots, drivers: &[OdbcDriver]) -> Result<Self> {
        let fields = Fields(slots);
        let given = fields.text("connection_string")?;
        let mut keywords = keywords::from_slots(fields, &keywords::DATA_SOURCE)?;
        if keywords.is_empty() && given.is_none() {
            return Err(Error::config("the profile names no ODBC driver")
                .hint("set `driver` to a name from `odbcinst -q -d` or to the driver's file, or set `dsn`"));
        }
        let driver = drivers.iter().find(|driver| keywords::is_set(fields, &driver.when_set));
        keywords.extend(match driver {
            Some(driver) => keywords::for_driver(fields, driver)?,
            None => keywords::from_slots(fields, &keywords::USUAL)?,
        });
        keywords.extend(ssl_mode(fields)?.map(|mode| ("SSLMode".to_owned(), mode)));
        let options = options(fields)?;
        for (keyword, value) in &options {
            keywords.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(keyword));
            keywords.push((keyword.clone(), value.clone()));
        }
        let given = given.map(|text| format!("{};", text.trim_end().trim_end_matches(';')));
        let pairs = keywords.iter().map(|(keyword, value)| format!("{keyword}={};", quoted(value)));
        let secrets = ["password", "token", "client_secret", "connection_string"].map(|name| fields.text(name));
        Ok(Self {
            connection_string: given.into_iter().chain(pairs).collect(),
            connect_timeout: fields.number("connect_timeout")?,
            reuses_sessions: driver.is_some_and(|driver| driver.reuses_sessions),
            secrets: secrets.into_iter().filter_map(Result::transpose).collect::<Result<_>>()?,
            options,
        })
    }

    /// Says what to fix after a failed connection. Some drivers quote the connection string in their errors.
    pub fn explain(&self, mut error: Error) -> Error {
        let masked = self.secrets.iter().fold(error.message.clone(), |text, secret| masked(&text, secret));
        let masked = self.options.iter().fold(masked, |text, (keyword, value)| {
            text.replace(&format!("{keyword}={}", quoted(value)), &format!("{keyword}={MASK}"))
        });
        error.message = without_credentials(&masked);
        let state = error.code.clone().unwrap_or_default();
        let lacks_driver = MISSING_DRIVER_STATES.contains(&&*state) || error.message.contains("Can't open lib");
        error.kind = if lacks_driver { ErrorKind::Config } else { ErrorKind::Connect };
        error.hint(match &*state {
            _ if lacks_driver => {
                "install the ODBC driver, and set `driver` to its name from `odbcinst -q -d` or to its file; \
                 a `dsn` must be listed by `odbcinst -q -s`"
            }
            state if REFUSED_SIGN_IN_STATES.contains(&state) => {
                "check the user and the password or token in profiles.yml"
            }
            _ => "check that the server is up, and the host, port, database and credentials in profiles.yml",
        })
    }
}

/// Masks a secret where it follows `=`. Masking it in prose would show what a short one is.
fn masked(text: &str, secret: &str) -> String {
    let text = text.replace(&format!("={}", quoted(secret)), &format!("={MASK}"));
    if secret.len() > MAX_WORD_LENGTH { text.replace(secret, MASK) } else { text }
}

fn ssl_mode(fields: Fields<'_>) -> Result<Option<String>> {
    // A DSN or a connection string may hold a stricter mode, which a default must not replace.
    let may_hold_mode = keywords::is_set(fields, "dsn") || keywords::is_set(fields, "connection_string");
    let driver = fields.text("driver")?.filter(|_| !may_hold_mode);
    Ok(fields.text("sslmode")?.or_else(|| keywords::default_ssl_mode(&driver?)))
}

fn options(fields: Fields<'_>) -> Result<Keywords> {
    let mut options = Keywords::new();
    for (keyword, value) in fields.mapping("odbc_options")?.into_iter().flat_map(Fields::entries) {
        if keyword.contains([';', '=', '{', '}']) {
            return Err(Error::config("a key of `odbc_options` in the profile holds `;`, `=` or a brace"));
        }
        let value = value.as_bool().map_or_else(|| scalar_text(value), |is_on| u8::from(is_on).to_string());
        options.push((keyword.to_owned(), value));
    }
    Ok(options)
}

/// Braces go only where they are needed, since some drivers keep them as part of a value.
fn quoted(value: &str) -> String {
    let is_plain = !value.contains([';', '{', '}']) && value.trim() == value;
    if is_plain { value.to_owned() } else { format!("{{{}}}", value.replace('}', "}}")) }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn profile(slots: serde_json::Value) -> Profile {
        Profile::read(slots.as_object().unwrap(), &[]).unwrap()
    }

    #[test]
    fn a_value_cannot_add_a_keyword_and_an_option_outranks_a_field() {
        let slots =
            json!({"driver": "D", "port": 1, "password": "x};Driver=E", "odbc_options": {"port": 2, "A": true}});
        assert_eq!(profile(slots).connection_string, "Driver=D;PWD={x}};Driver=E};port=2;A=1;");
    }

    #[test]
    fn an_error_that_quotes_the_connection_string_shows_no_secret() {
        let profile = profile(json!({"driver": "D", "host": "h", "password": "hunter;2"}));
        let error = profile.explain(Error::statement(format!("cannot use {}", profile.connection_string)));
        assert!(error.message.contains("Server=h") && !error.message.contains("hunter"), "{error}");
    }

    #[test]
    fn nor_does_it_show_an_option_or_the_password_of_a_given_string() {
        let given = "DSN=shop;PWD={a}};hunter2} ";
        let profile = profile(json!({"connection_string": given, "odbc_options": {"SecretAccessKey": "b;hunter2"}}));
        let error = profile.explain(Error::statement(format!("cannot use {}", profile.connection_string)));
        assert!(error.message.contains("DSN=shop") && !error.message.contains("hunter2"), "{error}");
    }
}
