//! Redshift's form of PostgreSQL's wire protocol: one statement at a time, no reset, and passwords from IAM.

mod iam;
mod session;

use std::time::Duration;

use rabbet_contract::Syntax;
use rabbet_net::tls::{Roots, Trust};
use rabbet_transport::{
    Connection, Error, Fetch, Fields, InsertLimits, Protocol, Result, Settings, Slot, Slots, Transport,
};
use rabbet_transport_postgres::kindred::{self, Login};

use self::iam::Iam;
use self::session::Session;

const USUAL_PORT: u32 = 5439;
/// A paused serverless workgroup takes a while to answer.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(60);
/// Below the time after which AWS's gateways forget a silent connection.
const KEEPALIVE_IDLE: Duration = Duration::from_secs(200);

pub static PROTOCOL: Protocol = Protocol {
    name: "redshift",
    slots: &[
        Slot::public("host"),
        Slot::public("port"),
        Slot::public("database"),
        Slot::public("method"),
        Slot::public("user"),
        Slot::secret("password"),
        Slot::public("sslmode").binding(),
        Slot::public("sslrootcert").binding(),
        Slot::public("connect_timeout"),
        Slot::public("tcp_keepalive"),
        Slot::public("tcp_keepalive_idle"),
        Slot::public("retries"),
        Slot::public("role").binding(),
        Slot::public("query_group"),
        Slot::public("cluster_id"),
        Slot::public("region"),
        Slot::public("iam_profile"),
        Slot::public("access_key_id"),
        Slot::secret("secret_access_key"),
        Slot::public("autocreate"),
        Slot::public("db_groups"),
        Slot::public("is_serverless"),
        Slot::public("serverless_work_group"),
    ],
    has_sessions: true,
    is_embedded: false,
    // Each statement costs a commit's worth of time, and one may have 16 MB.
    insert_limits: InsertLimits { bytes: 4 << 20, rows: 10_000 },
    create: |Settings { slots, syntax, .. }| {
        Ok(Box::new(Redshift { slots: slots.clone(), syntax: *syntax, iam: Iam::default() }))
    },
};

struct Redshift {
    slots: Slots,
    syntax: Syntax,
    iam: Iam,
}

impl Transport for Redshift {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        self.connect_after_first(&|| true)
    }

    fn connect_after_first(&self, accepted: &dyn Fn() -> bool) -> Result<Box<dyn Connection>> {
        let fields = Fields(&self.slots);
        let port = fields.number("port")?.unwrap_or(USUAL_PORT).try_into();
        let port = port.map_err(|_| Error::config("`port` in the profile must be a number up to 65535"))?;
        let (user, password) = match fields.text("method")?.as_deref() {
            None | Some("database") => (needed(fields, "user")?, needed(fields, "password")?),
            Some(method @ ("iam" | "iam_role")) => self.iam.login(fields, method == "iam_role")?,
            Some(other) => {
                return Err(Error::config(format!("rabbet does not support `method: {other}` on Redshift"))
                    .hint("use database, iam or iam_role"));
            }
        };
        let keeps_alive = fields.switch("tcp_keepalive")? != Some(false);
        let login = Login {
            product: "Redshift",
            host: needed(fields, "host")?,
            port,
            user,
            password,
            database: needed(fields, "database")?,
            tls: tls(fields)?,
            connect_timeout: fields.seconds("connect_timeout")?.or(Some(CONNECT_TIMEOUT)).filter(|it| !it.is_zero()),
            keepalives_idle: fields.seconds("tcp_keepalive_idle")?.or(Some(KEEPALIVE_IDLE)).filter(|_| keeps_alive),
            retries: fields.number("retries")?.unwrap_or(1),
        };
        let mut connection = kindred::connect(login, accepted)?;
        if let Some(role) = fields.text("role")? {
            connection.run(&format!("set role {}", quoted(&role)), Fetch::Nothing)?;
        }
        if let Some(group) = fields.text("query_group")? {
            connection.run(&format!("set query_group to {}", self.syntax.literal(&group)), Fetch::Nothing)?;
        }
        Ok(Box::new(Session(connection)))
    }

    fn takes_scripts(&self) -> bool {
        false
    }
}

/// A name that the profile has not quoted is folded, as the server would fold it.
fn quoted(name: &str) -> String {
    let inner = name.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    format!("\"{}\"", inner.map_or(name.to_lowercase(), str::to_owned).replace('"', "\"\""))
}

fn needed(fields: Fields<'_>, slot: &str) -> Result<String> {
    fields.text(slot)?.ok_or_else(|| Error::config(format!("the profile's way to sign in needs a `{slot}`")))
}

/// As in dbt-redshift, every mode but `disable` checks the certificate, and only `verify-full` checks its name.
fn tls(fields: Fields<'_>) -> Result<Option<Trust>> {
    let checks_name = match fields.text("sslmode")?.as_deref() {
        Some("disable") => return Ok(None),
        None | Some("allow" | "prefer" | "require" | "verify-ca") => false,
        Some("verify-full") => true,
        Some(other) => {
            return Err(Error::config(format!("`{other}` is no `sslmode`"))
                .hint("use disable, allow, prefer, require, verify-ca or verify-full"));
        }
    };
    let roots = fields.text("sslrootcert")?.map_or(Roots::System, |file| Roots::File(file.into()));
    Ok(Some(Trust { roots: Some(roots), checks_name, identity: None, slots: ["sslrootcert", "", ""] }))
}
