//! Reads a dbt-postgres profile, and fills its gaps as libpq does: from a service, `PG*` variables and default files.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Once;
use std::time::Duration;

use crate::passfile;
use crate::service::Service;
use crate::session_attrs::SessionAttrs;
use crate::traces::Functions;
use rabbet_net::tls::{Roots, Trust};
use rabbet_transport::Fields;
use rabbet_transport::{Error, Result, Slots};

/// Variables that would change where or how safely libpq connects, with the values that change nothing.
const UNSUPPORTED_VARIABLES: [(&str, &[&str]); 7] = [
    ("PGSSLCRL", &[]),
    ("PGSSLCRLDIR", &[]),
    ("PGREQUIREPEER", &[]),
    ("PGREQUIREAUTH", &[]),
    ("PGSSLCERTMODE", &["allow"]),
    ("PGSSLMINPROTOCOLVERSION", &["TLSv1", "TLSv1.1", "TLSv1.2"]),
    ("PGGSSENCMODE", &["disable", "prefer"]),
];

/// Where packages of libpq keep `pg_service.conf`, unless `PGSYSCONFDIR` says otherwise.
const SYSTEM_FOLDERS: [&str; 3] = ["/etc/postgresql-common", "/etc/sysconfig/pgsql", "/etc"];

pub struct Profile {
    /// What messages call the server.
    pub product: &'static str,
    /// Tried in order.
    pub servers: Vec<Server>,
    pub user: String,
    /// Those of the startup message.
    pub parameters: Vec<(&'static str, String)>,
    /// SQL, as in dbt-postgres.
    pub role: Option<String>,
    /// Whether transactions are held to `read committed`.
    pub sets_isolation: bool,
    pub connect_timeout: Option<Duration>,
    pub keepalives_idle: Option<Duration>,
    pub retries: u32,
    pub ssl: Ssl,
    pub session_attrs: &'static [SessionAttrs],
    pub functions: Functions,
    pub warnings: Vec<String>,
}

#[derive(Clone)]
pub struct Server {
    /// A name, an address, or the folder of a Unix socket.
    pub host: String,
    /// Reached in place of `host`, which then only names the certificate.
    pub address: Option<String>,
    pub port: u16,
    pub password: Option<String>,
}

impl Server {
    pub fn socket_file(&self) -> Option<PathBuf> {
        let is_folder = self.host.starts_with('/') && self.address.is_none();
        is_folder.then(|| Path::new(&self.host).join(format!(".s.PGSQL.{}", self.port)))
    }
}

impl fmt::Display for Server {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.socket_file() {
            Some(file) => write!(f, "{}", file.display()),
            None => write!(f, "{}, port {}", self.host, self.port),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum SslMode {
    Disable,
    Allow,
    Prefer,
    Require,
    VerifyCa,
    VerifyFull,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    Disable,
    Prefer,
    Require,
}

pub struct Ssl {
    pub mode: SslMode,
    /// Of the files that exist. Given roots, any mode checks the server's certificate.
    pub trust: Trust,
    pub channel_binding: Binding,
    /// Every connection may fall back to plain text, but one warning is enough.
    pub plain_text_warning: Once,
}

struct Sources<'a> {
    fields: Fields<'a>,
    environment: &'a dyn Fn(&str) -> Option<String>,
    service: Service,
}

impl Sources<'_> {
    fn variable(&self, name: &str) -> Option<String> {
        self.service.settings.get(name).cloned().or_else(|| (self.environment)(name)).filter(|value| !value.is_empty())
    }

    /// The user's file, and then the system's.
    fn service_files(&self) -> Result<Vec<PathBuf>> {
        let named = self.variable("PGSERVICEFILE").map(PathBuf::from);
        if let Some(file) = named.as_ref().filter(|file| !file.exists()) {
            return Err(Error::config(format!("PGSERVICEFILE names {}, which does not exist", file.display())));
        }
        let own = named.or_else(|| self.default_file(".pg_service.conf", "postgresql/.pg_service.conf"));
        let in_folder = |folder: &str| Path::new(folder).join("pg_service.conf");
        let system = match self.variable("PGSYSCONFDIR") {
            Some(folder) => Some(in_folder(&folder)),
            None => SYSTEM_FOLDERS.into_iter().map(in_folder).find(|file| file.exists()),
        };
        Ok(own.into_iter().chain(system).collect())
    }

    fn text(&self, slot: &str, variable: &str) -> Result<Option<String>> {
        Ok(self.fields.text(slot)?.or_else(|| self.variable(variable)))
    }

    /// For these, an empty text in the profile asks for libpq's own default, and hides the variable.
    fn overriding(&self, slot: &str, variable: &str) -> Result<Option<String>> {
        if self.fields.0.get(slot).is_some_and(|value| value == "") { Ok(None) } else { self.text(slot, variable) }
    }

    fn default_file(&self, unix: &str, windows: &str) -> Option<PathBuf> {
        let (home, file) = if cfg!(windows) { ("APPDATA", windows) } else { ("HOME", unix) };
        self.variable(home).map(|home| Path::new(&home).join(file))
    }

    fn ssl_file(&self, name: &str) -> Option<PathBuf> {
        self.default_file(".postgresql", "postgresql").map(|folder| folder.join(name))
    }
}

impl Profile {
    pub fn read(slots: &Slots, environment: &dyn Fn(&str) -> Option<String>) -> Result<Self> {
        let fields = Fields(slots);
        let mut sources = Sources { fields, environment, service: Service::default() };
        if let Some(name) = sources.variable("PGSERVICE") {
            sources.service = Service::find(&name, &sources.service_files()?)?;
        }
        for (name, harmless) in UNSUPPORTED_VARIABLES {
            if sources.variable(name).is_some_and(|value| !harmless.contains(&value.as_str())) {
                let origin = if sources.service.settings.contains_key(name) { " by the service" } else { "" };
                return Err(Error::config(format!("{name} is set{origin}, and rabbet does not support it"))
                    .hint("unset it, and put the connection's settings in the profile"));
            }
        }
        let user = (sources.overriding("user", "PGUSER")?)
            .or_else(|| ["USER", "LOGNAME", "USERNAME"].into_iter().find_map(|name| sources.variable(name)))
            .ok_or_else(|| Error::config("the profile names no `user`"))?;
        let database = sources.overriding("database", "PGDATABASE")?.unwrap_or_else(|| user.clone());
        let search_path = fields.text("search_path")?;
        let options =
            search_path.map(|path| format!("-c search_path={}", path.replace('\\', r"\\").replace(' ', r"\ ")));
        let parameters = [
            ("user", Some(user.clone())),
            ("database", Some(database.clone())),
            ("client_encoding", Some("UTF8".to_owned())),
            ("application_name", sources.text("application_name", "PGAPPNAME")?),
            ("options", options.or_else(|| sources.variable("PGOPTIONS"))),
            ("timezone", sources.variable("PGTZ")),
            ("datestyle", sources.variable("PGDATESTYLE")),
        ];
        let seconds = |seconds: Option<u32>| seconds.filter(|s| *s > 0).map(|s| Duration::from_secs(s.into()));
        let timeout = fields.number("connect_timeout")?.or_else(|| sources.variable("PGCONNECT_TIMEOUT")?.parse().ok());
        Ok(Self {
            product: "Postgres",
            sets_isolation: true,
            servers: servers(&sources, &database, &user)?,
            user,
            parameters: parameters.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            role: fields.text("role")?,
            connect_timeout: seconds(timeout.or(Some(10))),
            keepalives_idle: seconds(fields.number("keepalives_idle")?),
            retries: fields.number("retries")?.unwrap_or(1),
            ssl: ssl(&sources)?,
            session_attrs: SessionAttrs::in_order(sources.variable("PGTARGETSESSIONATTRS").as_deref())?,
            functions: Functions::default(),
            warnings: sources.service.warnings,
        })
    }
}

fn servers(sources: &Sources<'_>, database: &str, user: &str) -> Result<Vec<Server>> {
    let addresses = sources.variable("PGHOSTADDR");
    let hosts = sources.overriding("host", "PGHOST")?.or_else(|| addresses.clone()).unwrap_or_default();
    let ports = sources.text("port", "PGPORT")?.unwrap_or_else(|| "5432".to_owned());
    let password = sources.overriding("password", "PGPASSWORD")?;
    let file = sources.variable("PGPASSFILE").map(PathBuf::from);
    let file = file.or_else(|| sources.default_file(".pgpass", "postgresql/pgpass.conf"));
    let server = |(index, host): (usize, &str)| {
        let port = port(ports.split(',').nth(index).unwrap_or(&ports))?;
        let host = Some(host.trim()).filter(|host| !host.is_empty()).unwrap_or(default_host());
        let key = [if host == default_host() { "localhost" } else { host }, &port.to_string(), database, user];
        let password = password.clone().or_else(|| passfile::look_up(file.as_ref()?, key));
        let address = addresses.as_ref().and_then(|list| list.split(',').nth(index)).map(str::to_owned);
        Ok(Server { host: host.to_owned(), address, port, password })
    };
    hosts.split(',').enumerate().map(server).collect()
}

fn port(text: &str) -> Result<u16> {
    text.trim().parse().map_err(|_| Error::config("`port` in the profile must be a number up to 65535"))
}

fn default_host() -> &'static str {
    ["/var/run/postgresql", "/tmp"]
        .into_iter()
        .find(|folder| cfg!(unix) && Path::new(folder).is_dir())
        .unwrap_or("localhost")
}

fn ssl(sources: &Sources<'_>) -> Result<Ssl> {
    let root = sources.text("sslrootcert", "PGSSLROOTCERT")?;
    let uses_system = root.as_deref() == Some("system");
    let mode = match sources.text("sslmode", "PGSSLMODE")?.as_deref() {
        None if uses_system => SslMode::VerifyFull,
        None if sources.variable("PGREQUIRESSL").is_some_and(|flag| flag.starts_with('1')) => SslMode::Require,
        Some("disable") => SslMode::Disable,
        Some("allow") => SslMode::Allow,
        Some("prefer") | None => SslMode::Prefer,
        Some("require") => SslMode::Require,
        Some("verify-ca") => SslMode::VerifyCa,
        Some("verify-full") => SslMode::VerifyFull,
        Some(other) => {
            return Err(Error::config(format!("`{other}` is no `sslmode`"))
                .hint("use disable, allow, prefer, require, verify-ca or verify-full"));
        }
    };
    if uses_system && mode != SslMode::VerifyFull {
        return Err(Error::config("`sslrootcert: system` proves nothing without `sslmode: verify-full`"));
    }
    let root = root.map(PathBuf::from).or_else(|| sources.ssl_file("root.crt")).unwrap_or_default();
    let roots = if uses_system { Some(Roots::System) } else { root.exists().then(|| Roots::File(root.clone())) };
    if roots.is_none() && mode >= SslMode::VerifyCa {
        return Err(Error::config(format!("the root certificate {} does not exist", root.display()))
            .hint("name the file in `sslrootcert`, or trust the system's roots with `sslrootcert: system`"));
    }
    if let Some(list) = sources.ssl_file("root.crl").filter(|list| roots.is_some() && list.exists()) {
        return Err(Error::config(format!("rabbet cannot check the revocation list {}", list.display())));
    }
    let file = |slot, variable, name| {
        Result::<_>::Ok(sources.text(slot, variable)?.map(PathBuf::from).or_else(|| sources.ssl_file(name)))
    };
    let certificate: Option<PathBuf> = file("sslcert", "PGSSLCERT", "postgresql.crt")?;
    let identity = certificate.filter(|file| file.exists()).zip(file("sslkey", "PGSSLKEY", "postgresql.key")?);
    let channel_binding = match sources.variable("PGCHANNELBINDING").as_deref() {
        Some("disable") => Binding::Disable,
        Some("prefer") | None => Binding::Prefer,
        Some("require") => Binding::Require,
        Some(_) => return Err(Error::config("PGCHANNELBINDING must be disable, prefer or require")),
    };
    let slots = ["sslrootcert", "sslcert", "sslkey"];
    let trust = Trust { roots, checks_name: mode == SslMode::VerifyFull, identity, slots };
    Ok(Ssl { mode, trust, channel_binding, plain_text_warning: Once::new() })
}

/// Checks what depends on the profile alone, and gives warnings.
pub fn check(slots: &Slots) -> Result<Vec<String>> {
    let fields = Fields(slots);
    fields.text("port")?.iter().flat_map(|ports| ports.split(',')).try_for_each(|text| port(text).map(drop))?;
    ["connect_timeout", "keepalives_idle", "retries"].iter().try_for_each(|slot| fields.number(slot).map(drop))?;
    let mut warnings = Vec::new();
    // libpq connects without these, and says nothing.
    for slot in ["sslrootcert", "sslcert"] {
        let missing = fields.text(slot)?.filter(|file| file != "system" && !Path::new(file).exists());
        warnings.extend(missing.map(|file| format!("The profile's `{slot}` is not used: {file} does not exist.")));
    }
    Ok(warnings)
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn read(slots: Value, variables: &[(&str, &str)]) -> Result<Profile> {
        let environment = |name: &str| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| (*value).into());
        Profile::read(slots.as_object().unwrap(), &environment)
    }

    #[test]
    fn variables_fill_only_what_the_profile_leaves_out() {
        let variables = [("PGHOST", "other"), ("PGUSER", "ann"), ("PGPASSWORD", "pw"), ("PGSSLMODE", "require")];
        let profile = read(json!({"host": "a, b", "port": "6543"}), &variables).unwrap();
        let servers: Vec<_> =
            profile.servers.iter().map(|s| (s.host.as_str(), s.port, s.password.as_deref())).collect();
        assert_eq!(servers, [("a", 6543, Some("pw")), ("b", 6543, Some("pw"))]);
        assert_eq!((profile.user.as_str(), profile.ssl.mode), ("ann", SslMode::Require));
        assert_ne!(read(json!({"host": ""}), &variables).unwrap().servers[0].host, "other");
    }

    #[test]
    fn a_service_ranks_between_the_profile_and_the_variables() {
        let folder = tempfile::tempdir().unwrap();
        let text = "[other]\nuser=no\n[shop]\r\n# note\nhost=db\nuser=ann\nsslmode=require\nsslsni=1\n[bad]\nhunter2\n";
        std::fs::write(folder.path().join(".pg_service.conf"), text).unwrap();
        std::fs::write(folder.path().join("pg_service.conf"), "[shop]\nuser=late\n[shared]\nuser=bob").unwrap();
        let home = folder.path().to_str().unwrap();
        let with = |service| {
            let variables = [("HOME", home), ("PGSYSCONFDIR", home), ("PGSERVICE", service), ("PGSSLMODE", "disable")];
            read(json!({"host": "a"}), &variables)
        };
        let shop = with("shop").unwrap();
        assert_eq!((&*shop.servers[0].host, &*shop.user, shop.ssl.mode), ("a", "ann", SslMode::Require));
        assert!(shop.warnings[0].ends_with("line 8: `sslsni` is not used."));
        assert_eq!(with("shared").unwrap().user, "bob");
        assert!(with("absent").err().unwrap().message.contains("`absent`"));
        assert!(with("bad").err().unwrap().message.ends_with("line 10 is not `keyword=value`"));
    }

    #[test]
    fn an_empty_password_is_looked_up_in_the_password_file() {
        let mut file = tempfile::NamedTempFile::new().unwrap();
        std::io::Write::write_all(
            &mut file,
            b"# a:*:*:*:no\na:5432:other:*:no\na:*:shop:ann:p\\:w\\\\\n*:*:*:*:late\n",
        )
        .unwrap();
        let slots = json!({"host": "a", "user": "ann", "database": "shop", "password": ""});
        let profile = read(slots, &[("PGPASSFILE", file.path().to_str().unwrap())]).unwrap();
        assert_eq!(profile.servers[0].password.as_deref(), Some("p:w\\"));
    }

    #[test]
    fn a_safeguard_that_cannot_be_honoured_is_never_dropped_in_silence() {
        let unverified = json!({"user": "a", "sslmode": "require", "sslrootcert": "absent.crt"});
        assert!(check(unverified.as_object().unwrap()).unwrap()[0].contains("absent.crt"));
        let message = |slots, variables| read(slots, variables).err().unwrap().message.clone();
        assert!(message(json!({"user": "a"}), &[("PGSSLCRL", "list")]).contains("PGSSLCRL"));
        assert!(message(json!({"user": "a", "sslmode": "verify-ca"}), &[]).contains("root certificate"));
        assert!(
            message(json!({"user": "a", "sslmode": "require", "sslrootcert": "system"}), &[]).contains("verify-full")
        );
    }
}
