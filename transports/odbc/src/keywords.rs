//! Chooses the keywords of the connection string: ODBC's usual ones, or those that an adapter lists for its driver.

use std::collections::BTreeMap;

use rabbet_contract::{KeywordValue, OdbcDriver};
use rabbet_transport::{Fields, Result};

pub type Keywords = Vec<(String, String)>;

/// Each with its slot.
pub const DATA_SOURCE: [(&str, &str); 2] = [("DSN", "dsn"), ("Driver", "driver")];
pub const USUAL: [(&str, &str); 5] =
    [("Server", "host"), ("Port", "port"), ("Database", "database"), ("UID", "user"), ("PWD", "password")];

/// Leaves out a keyword whose slot is empty.
pub fn from_slots(fields: Fields<'_>, table: &[(&str, &str)]) -> Result<Keywords> {
    let mut keywords = Keywords::new();
    for (keyword, slot) in table {
        keywords.extend(fields.text(slot)?.map(|value| ((*keyword).to_owned(), value)));
    }
    Ok(keywords)
}

pub fn is_set(fields: Fields<'_>, slot: &str) -> bool {
    fields.entries().any(|(name, value)| name == slot && value != "")
}

pub fn for_driver(fields: Fields<'_>, driver: &OdbcDriver) -> Result<Keywords> {
    let mut keywords = fill(fields, &driver.keywords)?;
    if let Some(sign_in) = driver.sign_ins.iter().find(|sign_in| is_set(fields, &sign_in.when_set)) {
        keywords.extend(fill(fields, &sign_in.keywords)?);
    }
    Ok(keywords)
}

fn fill(fields: Fields<'_>, listed: &BTreeMap<String, KeywordValue>) -> Result<Keywords> {
    let mut keywords = Keywords::new();
    for (keyword, source) in listed {
        let value = match source {
            KeywordValue::Fixed(value) => Some(value.clone()),
            KeywordValue::Slot { slot, default } => {
                let given = fields.text(slot)?.map(|text| if slot == "host" { bare_host(&text) } else { text });
                given.or_else(|| default.clone())
            }
        };
        keywords.extend(value.map(|value| (keyword.clone(), value)));
    }
    Ok(keywords)
}

/// People paste a host from their browser.
fn bare_host(host: &str) -> String {
    host.trim_start_matches("https://").trim_end_matches('/').to_owned()
}

/// A driver on libpq never encrypts unless it is told to, and passes over `PGSSLMODE`. This stays with the transport,
/// since an adapter cannot ask for a variable.
pub fn default_ssl_mode(driver: &str) -> Option<String> {
    let is_on_libpq = ["postgres", "psqlodbc"].iter().any(|name| driver.to_lowercase().contains(name));
    let chosen = rabbet_report::environment().non_empty("PGSSLMODE");
    is_on_libpq.then(|| chosen.unwrap_or("prefer").to_owned())
}
