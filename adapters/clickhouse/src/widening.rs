//! Finds a type that holds the values of two. Whether it takes a null is for the table's column to say.

use rabbet_sdk::sql::sizes;
use rabbet_sdk::widening::Range;

use crate::types;

const MOST_DIGITS: u32 = 76;
const DOUBLE: Range = Range::Float { mantissa_bits: 53 };

pub fn wider(current: &str, incoming: &str) -> Option<String> {
    let (held, new) = (types::bare(current), types::bare(incoming));
    let bare = match types::inside("Array", held).zip(types::inside("Array", new)) {
        Some((held, new)) => format!("Array({})", wider(held, new)?),
        None => wider_number(held, new).or_else(|| wider_time(held, new))?,
    };
    Some(if types::is_nullable(current) { format!("Nullable({bare})") } else { bare })
}

fn number(bare: &str) -> Option<Range> {
    Some(match (bare, &sizes(bare)[..]) {
        ("Float32", _) => Range::Float { mantissa_bits: 24 },
        ("Float64", _) => DOUBLE,
        (_, &[all, scale]) if bare.starts_with("Decimal(") => Range::Decimal { whole: all.checked_sub(scale)?, scale },
        _ => {
            let bits = bare.trim_start_matches('U').strip_prefix("Int")?.parse().ok().filter(|bits| *bits <= 128)?;
            Range::Integer { bits, is_signed: !bare.starts_with('U') }
        }
    })
}

fn wider_number(current: &str, incoming: &str) -> Option<String> {
    let (held, new) = (number(current)?, number(incoming)?);
    match (held, new) {
        _ if held.holds(new) => None,
        _ if new.holds(held) => Some(incoming.to_owned()),
        (Range::Integer { bits, is_signed: false }, Range::Integer { .. })
        | (Range::Integer { .. }, Range::Integer { bits, is_signed: false }) => Some(format!("Int{}", bits * 2)),
        _ => match held.common_decimal(new) {
            Some((all, scale)) => (all <= MOST_DIGITS).then(|| format!("Decimal({all}, {scale})")),
            None => (DOUBLE.holds(held) && DOUBLE.holds(new)).then(|| "Float64".into()),
        },
    }
}

/// Whether it has a time of day, whether it reaches from 1900 to 2299, and its digits after the seconds.
fn time(bare: &str) -> Option<(bool, bool, u32)> {
    Some(match bare.split('(').next()? {
        "Date" => (false, false, 0),
        "Date32" => (false, true, 0),
        "DateTime" => (true, false, 0),
        "DateTime64" => (true, true, sizes(bare).first().copied()?),
        _ => return None,
    })
}

fn wider_time(current: &str, incoming: &str) -> Option<String> {
    let (held, new) = (time(current)?, time(incoming)?);
    let zone = types::zone(if held.0 { current } else { incoming }).map(|zone| format!(", {zone}")).unwrap_or_default();
    match (held.0 || new.0, held.1 || new.1, held.2.max(new.2)) {
        both if both == held => None,
        (true, true, digits) => Some(format!("DateTime64({digits}{zone})")),
        _ => Some(incoming.to_owned()),
    }
}
