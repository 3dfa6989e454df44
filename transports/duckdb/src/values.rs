//! Reads cells out of DuckDB's vectors.

use std::slice;

use jiff::SignedDuration;
use jiff::civil::{DateTime, Time, date};
use jiff::tz::{Offset, TimeZone};

use crate::ffi::{Api, Handle};
use crate::types::{Layout, Type, Width};
use rabbet_transport::{Cell, Error, Interval, Result};

const NANOSECONDS_A_DAY: i128 = 86_400_000_000_000;
/// A `TIMETZ` keeps this minus its offset, in seconds, so that it sorts.
const MAX_OFFSET: i32 = 16 * 3600 - 1;

pub struct Reader<'a> {
    pub api: &'a Api,
    pub zone: TimeZone,
}

impl Reader<'_> {
    /// # Safety
    /// `vector` is live, has the type `kind`, and has more than `row` rows.
    pub unsafe fn cell(&self, vector: Handle, kind: &Type, row: usize) -> Result<Cell> {
        unsafe {
            let api = self.api;
            if self.is_null(vector, row) {
                return Ok(Cell::Null);
            }
            let field = |parent: Handle, index: usize| (api.struct_vector_get_child)(parent, index as u64);
            let items = || {
                let [offset, length]: [u64; 2] = self.read(vector, row);
                ((api.list_vector_get_child)(vector), offset as usize..(offset + length) as usize)
            };
            Ok(match &kind.layout {
                Layout::List(item) => {
                    let (child, rows) = items();
                    Cell::List(rows.map(|row| self.cell(child, item, row)).collect::<Result<_>>()?)
                }
                Layout::Array(item, size) => {
                    let (child, rows) = ((api.array_vector_get_child)(vector), row * size..(row + 1) * size);
                    Cell::List(rows.map(|row| self.cell(child, item, row)).collect::<Result<_>>()?)
                }
                Layout::Map(key, value) => {
                    let (child, rows) = items();
                    let entry =
                        |row| Ok((self.cell(field(child, 0), key, row)?, self.cell(field(child, 1), value, row)?));
                    Cell::Map(rows.map(entry).collect::<Result<_>>()?)
                }
                Layout::Struct(fields) => {
                    let cells = fields.iter().enumerate().map(|(i, (_, kind))| self.cell(field(vector, i), kind, row));
                    let cells = cells.collect::<Result<Vec<_>>>()?;
                    if fields.iter().any(|(name, _)| name.is_empty()) {
                        Cell::List(cells)
                    } else {
                        Cell::Struct(fields.iter().map(|(name, _)| name.clone()).zip(cells).collect())
                    }
                }
                Layout::Union(members) => {
                    let tag = usize::from(self.read::<u8>(field(vector, 0), row));
                    members.get(tag).map_or(Ok(Cell::Null), |(_, kind)| self.cell(field(vector, tag + 1), kind, row))?
                }
                layout => self.scalar(vector, layout, row).ok_or_else(|| {
                    Error::statement(format!("rabbet cannot fetch this value of type {}", kind.name))
                        .hint("cast the column to VARCHAR or JSON in the query")
                })?,
            })
        }
    }

    /// # Safety
    /// `vector` is live, and has more than `row` rows.
    pub unsafe fn is_null(&self, vector: Handle, row: usize) -> bool {
        unsafe {
            let validity = (self.api.vector_get_validity)(vector);
            !validity.is_null() && *validity.add(row / 64) & (1 << (row % 64)) == 0
        }
    }

    unsafe fn scalar(&self, vector: Handle, layout: &Layout, row: usize) -> Option<Cell> {
        unsafe {
            let text = || String::from_utf8_lossy(self.bytes(vector, row)).into_owned();
            Some(match layout {
                Layout::Null => Cell::Null,
                Layout::Boolean => Cell::Bool(self.read::<u8>(vector, row) != 0),
                Layout::Integer(width) => match (self.integer(vector, *width, row), width) {
                    (wrapped @ ..0, Width::U128) => Cell::Decimal(wrapped.cast_unsigned().to_string()),
                    (value, _) => Cell::Int(value),
                },
                Layout::Float => Cell::Float(self.read::<f32>(vector, row).into()),
                Layout::Double => Cell::Float(self.read(vector, row)),
                Layout::Decimal { width, scale } => Cell::Decimal(decimal(self.integer(vector, *width, row), *scale)),
                Layout::BigNumber => big_number(self.bytes(vector, row))?,
                Layout::Text => Cell::Text(text()),
                Layout::Json => Cell::Json(text()),
                Layout::Bytes => Cell::Bytes(self.bytes(vector, row).to_vec()),
                Layout::Bits => {
                    let (padding, bytes) = self.bytes(vector, row).split_first()?;
                    let bits: String = bytes.iter().map(|byte| format!("{byte:08b}")).collect();
                    Cell::Text(bits.get(usize::from(*padding)..)?.to_owned())
                }
                Layout::Uuid => {
                    // The top bit is stored flipped.
                    let hex = format!("{:032x}", self.integer(vector, Width::I128, row) ^ i128::MIN);
                    Cell::Text([&hex[..8], &hex[8..12], &hex[12..16], &hex[16..20], &hex[20..]].join("-"))
                }
                Layout::Date => match self.read::<i32>(vector, row) {
                    days if days.unsigned_abs() >= i32::MAX.unsigned_abs() => infinity(days < 0),
                    days => Cell::Date(since_epoch(i128::from(days) * NANOSECONDS_A_DAY)?.date()),
                },
                Layout::Time { tick } => time(self.read::<i64>(vector, row).checked_mul(*tick)?, None),
                Layout::TimeWithZone => {
                    let packed: u64 = self.read(vector, row);
                    let offset = Offset::from_seconds(MAX_OFFSET - (packed & 0xff_ffff) as i32).ok()?;
                    time((packed >> 24) as i64 * 1_000, Some(offset))
                }
                Layout::Timestamp { tick, zoned } => self.timestamp(self.read(vector, row), *tick, *zoned)?,
                Layout::Interval => {
                    #[repr(C)]
                    struct Stored(i32, i32, i64);
                    let Stored(months, days, microseconds) = self.read(vector, row);
                    Cell::Interval(Interval { months, days, microseconds })
                }
                Layout::Enum { width, labels } => {
                    Cell::Text(labels.get(self.integer(vector, *width, row) as usize)?.clone())
                }
                _ => return None,
            })
        }
    }

    fn timestamp(&self, ticks: i64, tick: i64, zoned: bool) -> Option<Cell> {
        if ticks.unsigned_abs() >= i64::MAX.unsigned_abs() {
            return Some(infinity(ticks < 0));
        }
        let utc = since_epoch(i128::from(ticks) * i128::from(tick))?;
        // The last hours of 9999, a common mark for "never", are past jiff's instants.
        Some(match Offset::UTC.to_timestamp(utc).ok().filter(|_| zoned) {
            Some(instant) => Cell::Timestamp(self.zone.to_datetime(instant), Some(self.zone.to_offset(instant))),
            None => Cell::Timestamp(utc, zoned.then_some(Offset::UTC)),
        })
    }

    unsafe fn read<T>(&self, vector: Handle, row: usize) -> T {
        unsafe { (self.api.vector_get_data)(vector).cast::<T>().add(row).read_unaligned() }
    }

    unsafe fn integer(&self, vector: Handle, width: Width, row: usize) -> i128 {
        unsafe {
            match width {
                Width::I8 => self.read::<i8>(vector, row).into(),
                Width::I16 => self.read::<i16>(vector, row).into(),
                Width::I32 => self.read::<i32>(vector, row).into(),
                Width::I64 => self.read::<i64>(vector, row).into(),
                Width::U8 => self.read::<u8>(vector, row).into(),
                Width::U16 => self.read::<u16>(vector, row).into(),
                Width::U32 => self.read::<u32>(vector, row).into(),
                Width::U64 => self.read::<u64>(vector, row).into(),
                Width::I128 | Width::U128 => {
                    let [lower, upper]: [u64; 2] = self.read(vector, row);
                    (u128::from(upper) << 64 | u128::from(lower)).cast_signed()
                }
            }
        }
    }

    /// A `duckdb_string_t` is 16 bytes: a length, then up to 12 bytes in place, or else a prefix and a pointer.
    pub(super) unsafe fn bytes(&self, vector: Handle, row: usize) -> &[u8] {
        unsafe {
            let entry = (self.api.vector_get_data)(vector).cast::<u8>().add(row * 16);
            let length = entry.cast::<u32>().read_unaligned() as usize;
            let start = if length <= 12 { entry.add(4) } else { entry.add(8).cast::<*const u8>().read_unaligned() };
            slice::from_raw_parts(start, length)
        }
    }
}

fn infinity(negative: bool) -> Cell {
    Cell::Text(if negative { "-infinity" } else { "infinity" }.to_owned())
}

fn since_epoch(nanoseconds: i128) -> Option<DateTime> {
    let seconds = i64::try_from(nanoseconds / 1_000_000_000).ok()?;
    date(1970, 1, 1).at(0, 0, 0, 0).checked_add(SignedDuration::new(seconds, (nanoseconds % 1_000_000_000) as i32)).ok()
}

fn time(nanoseconds: i64, offset: Option<Offset>) -> Cell {
    match Time::midnight().checked_add(SignedDuration::from_nanos(nanoseconds)) {
        Ok(time) => Cell::Time(time, offset),
        Err(_) => Cell::Text(format!("24:00:00{}", offset.map(|offset| offset.to_string()).unwrap_or_default())),
    }
}

fn decimal(unscaled: i128, scale: usize) -> String {
    let digits = format!("{:0width$}", unscaled.unsigned_abs(), width = scale + 1);
    let (whole, fraction) = digits.split_at(digits.len() - scale);
    format!("{}{whole}{}{fraction}", if unscaled < 0 { "-" } else { "" }, if scale > 0 { "." } else { "" })
}

/// Three bytes of sign and length, then the magnitude, most significant byte first. A negative has every bit flipped.
fn big_number(stored: &[u8]) -> Option<Cell> {
    let is_negative = stored.first()? & 0x80 == 0;
    let magnitude: Vec<u8> = stored.get(3..)?.iter().map(|byte| if is_negative { !byte } else { *byte }).collect();
    let digits = format!("{}{}", if is_negative { "-" } else { "" }, num_bigint::BigUint::from_bytes_be(&magnitude));
    Some(digits.parse().map_or(Cell::Decimal(digits), Cell::Int))
}
