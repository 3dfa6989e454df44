//! Makes up for what Postgres's ODBC driver does unlike libpq.

use jiff::tz::{AmbiguousOffset, TimeZone};

use crate::{Cell, Connection, Error, Fetch, Reply, Result};

/// Unless it is told otherwise, the driver never encrypts, and it passes over `PGSSLMODE`.
pub fn default_ssl_mode(driver: &str) -> Option<String> {
    let is_psqlodbc = ["postgres", "psqlodbc"].iter().any(|name| driver.to_lowercase().contains(name));
    let named = std::env::var("PGSSLMODE").ok().filter(|mode| !mode.is_empty());
    is_psqlodbc.then(|| named.unwrap_or_else(|| "prefer".to_owned()))
}

/// The driver gives a `timestamptz` as the time on the session's clock, without its offset.
pub fn restore_offsets(reply: &mut Reply, connection: &mut dyn Connection) -> Result<()> {
    let cells = reply.rows.iter_mut().flat_map(|row| row.iter_mut().zip(&reply.columns));
    let mut zone = None;
    for (cell, column) in cells.filter(|(_, column)| column.type_name.as_deref() == Some("timestamptz")) {
        let Cell::Timestamp(time, offset @ None) = cell else { continue };
        let zone = match &zone {
            Some(zone) => zone,
            None => zone.insert(session_zone(connection)?),
        };
        let Some(AmbiguousOffset::Unambiguous { offset: found }) =
            zone.as_ref().map(|zone| zone.to_ambiguous_timestamp(*time).offset())
        else {
            let problem = format!("the ODBC driver gives {time} in `{}` without its offset", column.name);
            return Err(Error::statement(problem).hint("cast the column to text, or connect without ODBC"));
        };
        *offset = Some(found);
    }
    Ok(())
}

fn session_zone(connection: &mut dyn Connection) -> Result<Option<TimeZone>> {
    let reply = connection.run("select current_setting('timezone')", Fetch::All)?;
    let Some(Cell::Text(name)) = reply.rows.iter().flatten().next() else { return Ok(None) };
    Ok(TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok())
}
