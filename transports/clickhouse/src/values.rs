//! Types a cell's text by its column's ClickHouse type. What has no other [`Cell`] stays text.

use jiff::civil::DateTime;
use jiff::tz::TimeZone;
use rabbet_transport::Cell;

use crate::text::{NULL, unescaped};

/// A type with more brackets is read as text, so that a server cannot exhaust the stack.
const MOST_BRACKETS: usize = 256;

pub enum Type {
    Boolean,
    Integer,
    Float,
    Decimal,
    Date,
    /// With the zone that it is printed in, unless that is UTC.
    Timestamp(Option<TimeZone>),
    Array(Box<Type>),
    Tuple(Vec<(Option<String>, Type)>),
    Map(Box<[Type; 2]>),
    Text,
}

impl Type {
    pub fn parse(name: &str, server_zone: Option<&TimeZone>) -> Self {
        if name.matches('(').count() > MOST_BRACKETS {
            return Self::Text;
        }
        let (head, inside) = name.trim().split_once('(').unwrap_or((name.trim(), ""));
        let arguments = items(inside.strip_suffix(')').unwrap_or_default().as_bytes(), b',');
        let arguments: Vec<_> = arguments.into_iter().filter_map(|it| Some(str::from_utf8(it).ok()?.trim())).collect();
        let parse = |name: &str| Self::parse(name, server_zone);
        match (head, &arguments[..]) {
            ("Nullable" | "LowCardinality" | "SimpleAggregateFunction", [.., inner]) => parse(inner),
            ("Array", [item]) => Self::Array(Box::new(parse(item))),
            ("Map", [key, value]) => Self::Map(Box::new([parse(key), parse(value)])),
            ("Tuple", members) => Self::Tuple(members.iter().map(|member| named(member, parse)).collect()),
            ("Bool", _) => Self::Boolean,
            ("Date" | "Date32", _) => Self::Date,
            ("Decimal", _) => Self::Decimal,
            ("Float32" | "Float64" | "BFloat16", _) => Self::Float,
            ("DateTime" | "DateTime64", _) => {
                let own =
                    arguments.last().and_then(|it| TimeZone::get(it.strip_prefix('\'')?.strip_suffix('\'')?).ok());
                let is_utc = |zone: &TimeZone| zone.iana_name().is_some_and(|name| name.ends_with("UTC"));
                Self::Timestamp(own.or_else(|| server_zone.cloned()).filter(|zone| !is_utc(zone)))
            }
            _ if head.trim_start_matches('U').strip_prefix("Int").is_some_and(|it| it.parse::<u16>().is_ok()) => {
                Self::Integer
            }
            _ => Self::Text,
        }
    }

    /// Reads a cell of a row. Arrays, tuples and maps are written there as in SQL.
    pub fn cell(&self, escaped: &[u8]) -> Cell {
        let inside = || items(escaped.get(1..escaped.len().saturating_sub(1)).unwrap_or_default(), b',').into_iter();
        match self {
            _ if escaped == NULL => Cell::Null,
            Self::Array(item) => Cell::List(inside().map(|text| item.member(text)).collect()),
            Self::Map(types) => {
                let entry = |text| match items(text, b':')[..] {
                    [key, value] => (types[0].member(key), types[1].member(value)),
                    _ => (Self::Text.member(text), Cell::Null),
                };
                Cell::Map(inside().map(entry).collect())
            }
            Self::Tuple(members) => {
                let cells = inside().zip(members).map(|(text, (_, kind))| kind.member(text));
                match members.iter().map(|(name, _)| name.clone()).collect::<Option<Vec<_>>>() {
                    Some(names) => Cell::Struct(names.into_iter().zip(cells).collect()),
                    None => Cell::List(cells.collect()),
                }
            }
            _ => match String::from_utf8(unescaped(escaped).into_owned()) {
                Ok(text) => self.scalar(&text).unwrap_or(Cell::Text(text)),
                Err(error) => Cell::Bytes(error.into_bytes()),
            },
        }
    }

    fn member(&self, text: &[u8]) -> Cell {
        match text {
            b"NULL" => Cell::Null,
            [b'\'', inside @ .., b'\''] => self.cell(inside),
            _ => self.cell(text),
        }
    }

    fn scalar(&self, text: &str) -> Option<Cell> {
        Some(match self {
            Self::Boolean => Cell::Bool(text.parse().ok()?),
            Self::Integer => text.parse().map_or_else(|_| Cell::Decimal(text.to_owned()), Cell::Int),
            Self::Float => Cell::Float(text.parse().ok()?),
            Self::Decimal => Cell::Decimal(text.to_owned()),
            Self::Date => Cell::Date(text.parse().ok()?),
            Self::Timestamp(zone) => {
                let local: DateTime = text.parse().ok()?;
                Cell::Timestamp(
                    local,
                    zone.as_ref().and_then(|zone| Some(zone.to_zoned_datetime(local).ok()?.offset())),
                )
            }
            _ => return None,
        })
    }
}

/// A tuple's member, which may start with its name.
fn named(member: &str, parse: impl Fn(&str) -> Type) -> (Option<String>, Type) {
    let first = items(member.as_bytes(), b' ').first().map_or(0, |first| first.len());
    match member.split_at_checked(first) {
        Some((name, kind)) if !kind.is_empty() => (Some(name.trim_matches('`').to_owned()), parse(kind)),
        _ => (None, parse(member)),
    }
}

/// Splits at each separator that is outside quotes and brackets.
fn items(text: &[u8], separator: u8) -> Vec<&[u8]> {
    let (mut depth, mut quote, mut is_escaped) = (0_usize, None, false);
    let pieces = text.split(|byte| {
        match (*byte, quote) {
            _ if std::mem::take(&mut is_escaped) => {}
            (b'\\', _) => is_escaped = true,
            (byte, Some(open)) => quote = quote.filter(|_| byte != open),
            (b'\'' | b'`' | b'"', None) => quote = Some(*byte),
            (b'(' | b'[' | b'{', None) => depth += 1,
            (b')' | b']' | b'}', None) => depth = depth.saturating_sub(1),
            (byte, None) => return byte == separator && depth == 0,
        }
        false
    });
    if text.is_empty() { Vec::new() } else { pieces.collect() }
}
