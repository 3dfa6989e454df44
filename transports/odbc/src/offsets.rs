//! Restores the offsets of a type that a driver gives as the time on the session's clock.

use jiff::tz::{AmbiguousOffset, TimeZone};
use rabbet_contract::ZonedTimestamps;
use rabbet_transport::{Cell, Error, Reply, Result};

pub fn restore(reply: &mut Reply, zoned: &ZonedTimestamps, mut query: impl FnMut(&str) -> Result<Reply>) -> Result<()> {
    let cells = reply.rows.iter_mut().flat_map(|row| row.iter_mut().zip(&reply.columns));
    let mut zone = None;
    for (cell, column) in cells.filter(|(_, column)| column.type_name.as_ref() == Some(&zoned.type_name)) {
        let Cell::Timestamp(time, offset @ None) = cell else { continue };
        let zone = match &zone {
            Some(zone) => zone,
            None => zone.insert(time_zone(&query(&zoned.time_zone_query)?)),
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

fn time_zone(reply: &Reply) -> Option<TimeZone> {
    let name = reply.rows.first()?.first()?.as_str()?;
    TimeZone::get(name).or_else(|_| TimeZone::posix(name)).ok()
}
