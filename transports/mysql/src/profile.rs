//! Reads where a MySQL server is, and how to sign in to it.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use rabbet_net::tls::{Roots, Trust};
use rabbet_transport::Fields;
use rabbet_transport::{Error, Result, Slots};

use crate::stream_load::StreamLoad;

const DEFAULT_PORT: u32 = 3306;
const DEFAULT_CONNECT_TIMEOUT_SECONDS: u32 = 10;

pub struct Profile {
    pub address: Address,
    pub user: String,
    pub password: String,
    /// The session's default, if it exists.
    pub schema: Option<String>,
    pub collation: Option<String>,
    /// Runs at the start of each session.
    pub session_sql: Option<String>,
    pub connect_timeout: Option<Duration>,
    /// None if TLS is not wanted.
    pub tls: Option<Trust>,
    pub requires_tls: bool,
    pub stream_load: Option<StreamLoad>,
    pub warnings: Vec<String>,
}

pub enum Address {
    Tcp { host: String, port: u16 },
    Unix(PathBuf),
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } => write!(f, "{host}, port {port}"),
            Self::Unix(file) => write!(f, "{}", file.display()),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum SslMode {
    Disabled,
    Preferred,
    Required,
    VerifyCa,
    VerifyIdentity,
}

impl Profile {
    pub fn read(slots: &Slots) -> Result<Self> {
        let fields = Fields(slots);
        let (database, schema) = (fields.text("database")?, fields.text("schema")?);
        if database.as_ref().zip(schema.as_ref()).is_some_and(|(database, schema)| database != schema) {
            return Err(Error::config("on this server a database is a schema, and the profile names two")
                .hint("remove `database`, or give it the value of `schema`"));
        }
        let port = u16::try_from(fields.number("port")?.unwrap_or(DEFAULT_PORT));
        let port = port.map_err(|_| Error::config("`port` in the profile must be a number up to 65535"))?;
        let address = match (fields.text("host")?, fields.text("unix_socket")?) {
            (None, Some(file)) => Address::Unix(file.into()),
            (host, _) => Address::Tcp { host: host.unwrap_or_else(|| "127.0.0.1".to_owned()), port },
        };
        let mode = ssl_mode(fields)?;
        // A Unix socket does not leave this machine.
        let is_local = matches!(address, Address::Unix(_)) && mode == SslMode::Preferred;
        let other_charset = fields.text("charset")?.filter(|name| !name.to_lowercase().starts_with("utf8"));
        let unused = |name| format!("The profile's `charset: {name}` is not used: text always travels as utf8mb4.");
        let seconds = fields.number("connect_timeout")?.unwrap_or(DEFAULT_CONNECT_TIMEOUT_SECONDS);
        Ok(Self {
            address,
            user: fields.text("user")?.unwrap_or_default(),
            password: fields.text("password")?.unwrap_or_default(),
            schema: schema.or(database),
            collation: fields.text("collation")?,
            session_sql: fields.text("session_sql")?,
            connect_timeout: (seconds > 0).then(|| Duration::from_secs(seconds.into())),
            tls: (mode != SslMode::Disabled && !is_local).then(|| trust(fields, mode)).transpose()?,
            requires_tls: mode >= SslMode::Required,
            stream_load: StreamLoad::read(fields, mode >= SslMode::Required)?,
            warnings: other_charset.map(unused).into_iter().collect(),
        })
    }
}

fn ssl_mode(fields: Fields<'_>) -> Result<SslMode> {
    let is_disabled = fields.switch("ssl_disabled")? == Some(true);
    let mode = match fields.text("ssl_mode")?.map(|mode| mode.to_lowercase().replace('-', "_")).as_deref() {
        None if is_disabled => SslMode::Disabled,
        None if fields.text("ssl_ca")?.is_some() => SslMode::VerifyCa,
        None | Some("preferred") => SslMode::Preferred,
        Some("disabled") => SslMode::Disabled,
        Some("required") => SslMode::Required,
        Some("verify_ca") => SslMode::VerifyCa,
        Some("verify_identity") => SslMode::VerifyIdentity,
        Some(other) => {
            return Err(Error::config(format!("`{other}` is no `ssl_mode`"))
                .hint("use disabled, preferred, required, verify_ca or verify_identity"));
        }
    };
    if is_disabled && mode != SslMode::Disabled {
        return Err(Error::config("the profile sets both `ssl_disabled` and `ssl_mode`").hint("keep one"));
    }
    Ok(mode)
}

fn trust(fields: Fields<'_>, mode: SslMode) -> Result<Trust> {
    let roots = match fields.text("ssl_ca")? {
        Some(file) => Some(Roots::File(file.into())),
        None if mode == SslMode::VerifyCa => return Err(Error::config("`ssl_mode: verify_ca` needs an `ssl_ca`")),
        None => (mode == SslMode::VerifyIdentity).then_some(Roots::System),
    };
    let identity = match (fields.text("ssl_cert")?, fields.text("ssl_key")?) {
        (Some(certificate), Some(key)) => Some((certificate.into(), key.into())),
        (None, None) => None,
        _ => return Err(Error::config("the profile must set both `ssl_cert` and `ssl_key`, or neither")),
    };
    let slots = ["ssl_ca", "ssl_cert", "ssl_key"];
    Ok(Trust { roots, checks_name: mode == SslMode::VerifyIdentity, identity, slots })
}
