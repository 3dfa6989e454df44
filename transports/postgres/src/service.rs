//! libpq's connection service file: named groups of settings, of which `PGSERVICE` chooses one.
//!
//! A message never quotes a line, since it may hold a password.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rabbet_transport::{Error, Result};

/// A setting outranks the variable of the same meaning, so it is looked up under that variable's name.
const VARIABLES: [(&str, &str); 23] = [
    ("application_name", "PGAPPNAME"),
    ("channel_binding", "PGCHANNELBINDING"),
    ("connect_timeout", "PGCONNECT_TIMEOUT"),
    ("dbname", "PGDATABASE"),
    ("gssencmode", "PGGSSENCMODE"),
    ("host", "PGHOST"),
    ("hostaddr", "PGHOSTADDR"),
    ("options", "PGOPTIONS"),
    ("passfile", "PGPASSFILE"),
    ("password", "PGPASSWORD"),
    ("port", "PGPORT"),
    ("require_auth", "PGREQUIREAUTH"),
    ("requirepeer", "PGREQUIREPEER"),
    ("ssl_min_protocol_version", "PGSSLMINPROTOCOLVERSION"),
    ("sslcert", "PGSSLCERT"),
    ("sslcertmode", "PGSSLCERTMODE"),
    ("sslcrl", "PGSSLCRL"),
    ("sslcrldir", "PGSSLCRLDIR"),
    ("sslkey", "PGSSLKEY"),
    ("sslmode", "PGSSLMODE"),
    ("sslrootcert", "PGSSLROOTCERT"),
    ("target_session_attrs", "PGTARGETSESSIONATTRS"),
    ("user", "PGUSER"),
];

/// libpq's keywords that change neither where a connection goes nor how safe it is.
const TUNING: [&str; 15] = [
    "client_encoding",
    "fallback_application_name",
    "gssdelegation",
    "gsslib",
    "keepalives",
    "keepalives_count",
    "keepalives_idle",
    "keepalives_interval",
    "krbsrvname",
    "load_balance_hosts",
    "ssl_max_protocol_version",
    "sslcompression",
    "sslnegotiation",
    "sslsni",
    "tcp_user_timeout",
];

#[derive(Default)]
pub struct Service {
    /// By the name of the variable that each setting stands for.
    pub settings: HashMap<&'static str, String>,
    pub warnings: Vec<String>,
}

impl Service {
    /// Takes the group from the first file that has it.
    pub fn find(name: &str, files: &[PathBuf]) -> Result<Self> {
        for file in files.iter().filter(|file| file.exists()) {
            let text = std::fs::read_to_string(file)
                .map_err(|error| Error::config(format!("{} cannot be read: {error}", file.display())))?;
            if let Some(service) = Self::read(name, file, &text)? {
                return Ok(service);
            }
        }
        let places: Vec<_> = files.iter().map(|file| file.display().to_string()).collect();
        Err(Error::config(format!("PGSERVICE names the service `{name}`, which is not in {}", places.join(" or ")))
            .hint("add it there, name its file in PGSERVICEFILE, or unset PGSERVICE"))
    }

    fn read(name: &str, file: &Path, text: &str) -> Result<Option<Self>> {
        let mut lines = text.trim_start_matches('\u{feff}').lines().map(str::trim).zip(1..);
        let heading = format!("[{name}]");
        if !lines.any(|(line, _)| line.starts_with(&heading)) {
            return Ok(None);
        }
        let mut service = Self::default();
        let group = lines.take_while(|(line, _)| !line.starts_with('['));
        for (line, number) in group.filter(|(line, _)| !line.is_empty() && !line.starts_with('#')) {
            let place = format!("{}, line {number}", file.display());
            let setting = line.split_once('=').map(|(keyword, value)| (keyword.trim(), value.trim_start()));
            let (keyword, value) = setting.ok_or_else(|| Error::config(format!("{place} is not `keyword=value`")))?;
            match VARIABLES.iter().find(|(known, _)| *known == keyword) {
                Some((_, variable)) => _ = service.settings.entry(variable).or_insert_with(|| value.to_owned()),
                None if TUNING.contains(&keyword) => {
                    service.warnings.push(format!("{place}: `{keyword}` is not used."))
                }
                None => return Err(Error::config(format!("{place} has a keyword that rabbet does not support"))),
            }
        }
        Ok(Some(service))
    }
}
