//! What the names of types say: which holds which, and what a `cast` calls them.

use rabbet_sdk::sql::sizes;
use rabbet_sdk::widening::Range;

const MAX_DIGITS: u32 = 65;
/// In a row of utf8mb4.
const BYTES_A_CHARACTER: u32 = 4;

/// `decimal` of `decimal(10,2) unsigned`.
pub fn base(data_type: &str) -> &str {
    match data_type.strip_prefix("character varying") {
        Some(_) => "varchar",
        None => data_type.split(['(', ' ']).next().unwrap_or_default(),
    }
}

fn size(data_type: &str) -> u32 {
    sizes(data_type).first().copied().unwrap_or(0)
}

/// Whether it is text, and not bytes; and the most bytes that a value can take.
fn capacity(data_type: &str) -> Option<(bool, u32)> {
    let base = base(data_type);
    let bytes = match base {
        "char" | "varchar" => size(data_type).saturating_mul(BYTES_A_CHARACTER),
        "binary" | "varbinary" => size(data_type),
        "tinytext" | "tinyblob" => 0xff,
        "text" | "blob" => 0xffff,
        "mediumtext" | "mediumblob" => 0xff_ffff,
        "longtext" | "longblob" => u32::MAX,
        _ => return None,
    };
    Some((base.ends_with("char") || base.ends_with("text"), bytes))
}

/// A table made from a query gets types that just fit its first rows, and would refuse or round later ones.
pub fn widen(current: &str, incoming: &str) -> Option<String> {
    let is_of_null = |data_type| matches!(data_type, "binary(0)" | "varbinary(0)" | "null");
    let grows = match (base(current), base(incoming)) {
        _ if is_of_null(current) || is_of_null(incoming) => !is_of_null(incoming),
        ("decimal", "decimal") => return widen_decimal(current, incoming),
        (old @ ("datetime" | "timestamp" | "time"), new) if old == new => size(incoming) > size(current),
        ("date", "datetime" | "timestamp") => return Some(format!("datetime({})", size(incoming))),
        ("datetime", "timestamp") if size(incoming) <= size(current) => false,
        ("datetime" | "timestamp", "datetime" | "timestamp") => {
            return Some(format!("datetime({})", size(current).max(size(incoming))));
        }
        _ if number(current).is_some() => return widen_number(current, incoming),
        // A `varchar` counts characters, so one that gives way to a `text` needs room for the widest.
        ("char" | "varchar", "tinytext" | "text") if capacity(current) > capacity(incoming) => {
            return Some("mediumtext".to_owned());
        }
        _ => capacity(current).zip(capacity(incoming)).is_some_and(|(old, new)| old.0 == new.0 && new.1 > old.1),
    };
    // These two would pad the values that the table already holds.
    grows.then(|| match base(incoming) {
        padded @ ("char" | "binary") => format!("var{padded}({})", size(incoming)),
        _ => incoming.to_owned(),
    })
}

fn number(data_type: &str) -> Option<Range> {
    let range = if base(data_type) == "mediumint" {
        Range::Integer { bits: 24, is_signed: true }
    } else {
        Range::of(data_type)?
    };
    match range {
        Range::Integer { bits, .. } => Some(Range::Integer { bits, is_signed: !data_type.contains("unsigned") }),
        Range::Decimal { .. } | Range::Float { .. } => Some(range),
        _ => None,
    }
}

fn widen_number(current: &str, incoming: &str) -> Option<String> {
    let (held, new) = (number(current)?, number(incoming)?);
    let both = |data_type: &&str| number(data_type).is_some_and(|range| range.holds(held) && range.holds(new));
    let decimal = held.common_decimal(new).filter(|(all, _)| *all <= MAX_DIGITS);
    let decimal = decimal.map(|(all, scale)| format!("decimal({all},{scale})")).unwrap_or_default();
    let wider = [current, incoming, "bigint", &decimal, "double"].into_iter().find(both)?;
    (wider != current).then(|| wider.to_owned())
}

fn widen_decimal(current: &str, incoming: &str) -> Option<String> {
    let digits = |data_type| match sizes(data_type)[..] {
        [precision, scale] => Some((precision.saturating_sub(scale), scale)),
        _ => None,
    };
    let (old, new) = (digits(current)?, digits(incoming)?);
    let scale = old.1.max(new.1);
    let whole = old.0.max(new.0).min(MAX_DIGITS.saturating_sub(scale));
    ((whole, scale) != old).then(|| format!("decimal({},{scale})", whole + scale))
}

/// The most that a column can add to an index's entry. None if it cannot be indexed whole.
pub fn key_bytes(data_type: &str) -> Option<u32> {
    let base = base(data_type);
    if base.ends_with("text") || base.ends_with("blob") || base == "json" || sizes(data_type) == [0] {
        return None;
    }
    Some(capacity(data_type).map_or(32, |(_, bytes)| bytes))
}

/// `cast` takes only a few names. A size is dropped where it would cut a value short.
pub fn for_cast(data_type: &str) -> String {
    let data_type = data_type.trim().to_lowercase();
    let sized = |name: &str, default: &str| match data_type.find('(').zip(data_type.find(')')) {
        Some((open, close)) if open < close => format!("{name}{}", &data_type[open..=close]),
        _ => format!("{name}{default}"),
    };
    match base(&data_type) {
        "tinyint" | "smallint" | "mediumint" | "int" | "integer" | "bigint" | "year" | "bit" | "bool" | "boolean" => {
            if data_type.contains("unsigned") { "unsigned" } else { "signed" }.into()
        }
        "varchar" | "tinytext" | "text" | "mediumtext" | "longtext" | "string" | "enum" | "set" => "char".into(),
        "varbinary" | "tinyblob" | "blob" | "mediumblob" | "longblob" => "binary".into(),
        "decimal" | "numeric" => sized("decimal", "(38,9)"),
        "timestamp" | "datetime" => sized("datetime", "(6)"),
        "double" | "real" | "float8" => "double".into(),
        _ => data_type,
    }
}
