//! libpq's `target_session_attrs`: which kind of server, among the profile's hosts, will do.

use rabbet_transport::{Cell, Connection, Error, Fetch, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SessionAttrs {
    Any,
    ReadWrite,
    ReadOnly,
    Primary,
    Standby,
}

impl SessionAttrs {
    /// All the hosts are tried for the first kind, and then for the next.
    pub fn in_order(setting: Option<&str>) -> Result<&'static [Self]> {
        Ok(match setting {
            None | Some("any") => &[Self::Any],
            Some("read-write") => &[Self::ReadWrite],
            Some("read-only") => &[Self::ReadOnly],
            Some("primary") => &[Self::Primary],
            Some("standby") => &[Self::Standby],
            Some("prefer-standby") => &[Self::Standby, Self::Any],
            Some(other) => {
                return Err(Error::config(format!("`{other}` is no value of PGTARGETSESSIONATTRS"))
                    .hint("use any, read-write, read-only, primary, standby or prefer-standby"));
            }
        })
    }

    /// What is wrong with the server, if it is of another kind.
    pub fn mismatch(self, connection: &mut dyn Connection) -> Result<Option<&'static str>> {
        const IS_READ_ONLY: &str = "select pg_catalog.current_setting('transaction_read_only')::boolean";
        const IS_STANDBY: &str = "select pg_catalog.pg_is_in_recovery()";
        let (sql, wanted, fault) = match self {
            Self::Any => return Ok(None),
            Self::ReadWrite => (IS_READ_ONLY, false, "it is read-only"),
            Self::ReadOnly => (IS_READ_ONLY, true, "it is not read-only"),
            Self::Primary => (IS_STANDBY, false, "it is a standby"),
            Self::Standby => (IS_STANDBY, true, "it is not a standby"),
        };
        Ok((connection.run(sql, Fetch::All)?.rows != [[Cell::Bool(wanted)]]).then_some(fault))
    }
}
