//! Writes the connection string. A value is always quoted as one, so none can add a keyword.

use rabbet_report::MASK;

use super::psqlodbc;
use crate::slots::{Fields, scalar_text};
use crate::{Error, ErrorKind, Result, Slots, without_credentials};

type Keywords = Vec<(String, String)>;

pub struct Profile {
    pub connection_string: String,
    pub connect_timeout: Option<u32>,
    secrets: Vec<String>,
    /// Those of `odbc_options`, any of which may be a credential.
    options: Keywords,
}

impl Profile {
    pub fn read(slots: &Slots) -> Result<Self> {
        let fields = Fields(slots);
        let given = fields.text("connection_string")?;
        let mut keywords = named(fields, &[("DSN", "dsn"), ("Driver", "driver")])?;
        if keywords.is_empty() && given.is_none() {
            return Err(Error::config("the profile names no ODBC driver")
                .hint("set `driver` to a name from `odbcinst -q -d` or to the driver's file, or set `dsn`"));
        }
        keywords.extend(match fields.text("http_path")? {
            Some(_) => thrift_over_http(fields)?,
            None => named(
                fields,
                &[("Server", "host"), ("Port", "port"), ("Database", "database"), ("UID", "user"), ("PWD", "password")],
            )?,
        });
        // A DSN or a connection string may hold a stricter mode, which a default must not replace.
        let bare_driver =
            fields.text("driver")?.filter(|_| given.is_none() && !keywords.iter().any(|(it, _)| it == "DSN"));
        let ssl_mode = fields.text("sslmode")?.or_else(|| psqlodbc::default_ssl_mode(&bare_driver?));
        keywords.extend(ssl_mode.map(|mode| ("SSLMode".to_owned(), mode)));
        let mut options = Keywords::new();
        for (keyword, value) in fields.mapping("odbc_options")?.into_iter().flat_map(Fields::entries) {
            if keyword.contains([';', '=', '{', '}']) {
                return Err(Error::config("a key of `odbc_options` in the profile holds `;`, `=` or a brace"));
            }
            keywords.retain(|(held, _)| !held.eq_ignore_ascii_case(keyword));
            let value = value.as_bool().map_or_else(|| scalar_text(value), |is_on| u8::from(is_on).to_string());
            keywords.push((keyword.to_owned(), value.clone()));
            options.push((keyword.to_owned(), value));
        }
        let given = given.map(|text| format!("{};", text.trim_end().trim_end_matches(';')));
        let pairs = keywords.iter().map(|(keyword, value)| format!("{keyword}={};", quoted(value)));
        let secrets = ["password", "token", "client_secret", "connection_string"].map(|name| fields.text(name));
        Ok(Self {
            connection_string: given.into_iter().chain(pairs).collect(),
            connect_timeout: fields.number("connect_timeout")?,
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
        let lacks_driver = matches!(&*state, "IM002" | "IM003") || error.message.contains("Can't open lib");
        error.kind = if lacks_driver { ErrorKind::Config } else { ErrorKind::Connect };
        error.hint(match &*state {
            _ if lacks_driver => {
                "install the ODBC driver, and set `driver` to its name from `odbcinst -q -d` or to its file; \
                 a `dsn` must be listed by `odbcinst -q -s`"
            }
            "28000" | "28P01" => "check the user and the password or token in profiles.yml",
            _ => "check that the server is up, and the host, port, database and credentials in profiles.yml",
        })
    }
}

/// Masks a secret where it follows `=`. Masking it in prose would show what a short one is.
fn masked(text: &str, secret: &str) -> String {
    let text = text.replace(&format!("={}", quoted(secret)), &format!("={MASK}"));
    if secret.len() > 16 { text.replace(secret, MASK) } else { text }
}

fn named(fields: Fields<'_>, slots: &[(&str, &str)]) -> Result<Keywords> {
    let pair = |(keyword, slot): &(&str, &str)| Ok(fields.text(slot)?.map(|value| ((*keyword).to_owned(), value)));
    slots.iter().map(pair).filter_map(Result::transpose).collect()
}

/// The keywords of drivers that reach a HiveServer2 endpoint over HTTPS.
fn thrift_over_http(fields: Fields<'_>) -> Result<Keywords> {
    let port = fields.text("port")?.unwrap_or_else(|| "443".into());
    let host = fields.text("host")?.unwrap_or_default();
    let mut fixed = vec![
        ("Host", host.trim_start_matches("https://").trim_end_matches('/')),
        ("Port", &port),
        ("SSL", "1"),
        ("ThriftTransport", "2"),
        ("SparkServerType", "3"),
        ("UseNativeQuery", "1"),
    ];
    let mut slots = vec![("HTTPPath", "http_path"), ("Catalog", "database"), ("Schema", "schema")];
    if fields.text("token")?.is_some() {
        fixed.extend([("AuthMech", "3"), ("UID", "token")]);
        slots.push(("PWD", "token"));
    } else if fields.text("client_secret")?.is_some() {
        fixed.extend([("AuthMech", "11"), ("Auth_Flow", "1"), ("Auth_Scope", "all-apis")]);
        slots.extend([("Auth_Client_ID", "client_id"), ("Auth_Client_Secret", "client_secret")]);
    }
    let fixed = fixed.into_iter().map(|(keyword, value)| (keyword.to_owned(), value.to_owned()));
    Ok(fixed.chain(named(fields, &slots)?).collect())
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
        Profile::read(slots.as_object().unwrap()).unwrap()
    }

    #[test]
    fn a_value_cannot_add_a_keyword_and_an_option_outranks_a_field() {
        let slots =
            json!({"driver": "D", "port": 1, "password": "x};Driver=E", "odbc_options": {"port": 2, "A": true}});
        assert_eq!(profile(slots).connection_string, "Driver=D;PWD={x}};Driver=E};port=2;A=1;");
    }

    #[test]
    fn a_cluster_is_told_where_to_look_up_bare_names() {
        let profile = profile(json!({"driver": "D", "http_path": "/p", "database": "main", "schema": "shop"}));
        assert!(profile.connection_string.contains("Catalog=main;Schema=shop;"));
    }

    #[test]
    fn an_error_that_quotes_the_connection_string_shows_no_secret() {
        let profile = profile(json!({"driver": "D", "host": "h", "http_path": "/p", "token": "dapi;1"}));
        let error = profile.explain(Error::statement(format!("cannot use {}", profile.connection_string)));
        assert!(error.message.contains("HTTPPath=/p") && !error.message.contains("dapi"), "{error}");
    }

    #[test]
    fn nor_does_it_show_an_option_or_the_password_of_a_given_string() {
        let given = "DSN=shop;PWD={a}};hunter2} ";
        let profile = profile(json!({"connection_string": given, "odbc_options": {"SecretAccessKey": "b;hunter2"}}));
        let error = profile.explain(Error::statement(format!("cannot use {}", profile.connection_string)));
        assert!(error.message.contains("DSN=shop") && !error.message.contains("hunter2"), "{error}");
    }
}
