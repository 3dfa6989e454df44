//! Reads a query's rows a chunk at a time, while DuckDB makes them.

use jiff::tz::TimeZone;

use crate::errors::engine_error;
use crate::ffi::{Owned, copy_text};
use crate::statement::{Contents, Link};
use crate::types::{Layout, Type};
use crate::values::Reader;
use rabbet_transport::{Error, Result, TextRow};

pub fn read(link: &Link, sql: &str, take: &mut dyn FnMut(&TextRow) -> bool) -> Result<()> {
    let (api, contents) = (link.api, &mut Contents::default());
    let extracted = link.extract(sql, contents)?;
    let Some(last) = contents.statements.checked_sub(1) else { return Ok(()) };
    for index in 0..last {
        link.prepare_and_execute(&extracted, index, contents, api.execute_prepared)?;
    }
    let mut outcome = link.prepare_and_execute(&extracted, last, contents, api.execute_prepared_streaming)?;
    let (raw, reader, mut row) = (&mut outcome.raw, Reader { api, zone: TimeZone::UTC }, TextRow::default());
    // SAFETY: the result is live, each index is below its count, and each vector has been found to hold text.
    unsafe {
        let columns = (api.column_count)(raw);
        let mut types = (0..columns).map(|index| Type::take(api, (api.column_logical_type)(raw, index)));
        if let Some(kind) = types.find(|kind| !matches!(kind.layout, Layout::Text | Layout::Json)) {
            return Err(Error::statement(format!("a streamed column must be cast to VARCHAR, not {}", kind.name)));
        }
        loop {
            let chunk = Owned::new((api.fetch_chunk)(*raw), api.destroy_data_chunk);
            if chunk.handle.is_null() {
                // A failure ends the chunks just as the last row does.
                return copy_text((api.result_error)(raw)).map_or(Ok(()), |text| Err(engine_error(Some(text))));
            }
            let vectors: Vec<_> = (0..columns).map(|index| (api.data_chunk_get_vector)(chunk.handle, index)).collect();
            for place in 0..(api.data_chunk_get_size)(chunk.handle) as usize {
                row.clear();
                for vector in &vectors {
                    row.push((!reader.is_null(*vector, place)).then(|| reader.bytes(*vector, place)))?;
                }
                if !take(&row) {
                    return Err(Error::abandoned());
                }
            }
        }
    }
}
