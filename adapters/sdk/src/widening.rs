//! Finds a type of number or time that holds every value of two others, for [`Dialect::widen`](crate::Dialect::widen).
//!
//! ```
//! use rabbet_sdk::widening::wider;
//!
//! assert_eq!(wider("integer", "decimal(6,2)", 38).unwrap(), "decimal(12,2)");
//! assert_eq!(wider("date[]", "timestamp(3)[]", 38).unwrap(), "timestamp(3)[]");
//! assert_eq!(wider("real", "integer", 38).unwrap(), "double precision");
//! // The first holds the second already.
//! assert_eq!(wider("bigint", "decimal(18,0)", 38), None);
//! // No type holds both.
//! assert_eq!(wider("bigint", "double precision", 38), None);
//! assert_eq!(wider("decimal(38,0)", "decimal(3,2)", 38), None);
//! ```

use crate::sql::sizes;

/// The values that a type holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Range {
    Integer {
        bits: u32,
        is_signed: bool,
    },
    Decimal {
        whole: u32,
        scale: u32,
    },
    /// A decimal of any size.
    Numeric,
    Float {
        mantissa_bits: u32,
    },
    Date,
    /// `digits` are those after the seconds.
    Timestamp {
        digits: u32,
        is_zoned: bool,
    },
    Time {
        digits: u32,
        is_zoned: bool,
    },
}

const DOUBLE: Range = Range::Float { mantissa_bits: 53 };

impl Range {
    /// Reads a standard name, or one of its common other spellings.
    pub fn of(data_type: &str) -> Option<Self> {
        let name = data_type.to_lowercase();
        let (sizes, is_zoned) = (sizes(&name), name.ends_with(" with time zone"));
        let digits = sizes.first().copied().unwrap_or(6);
        let integer = |bits| Self::Integer { bits, is_signed: !name.starts_with('u') };
        Some(match (name.split(['(', ' ']).next()?, &sizes[..]) {
            ("tinyint" | "utinyint", _) => integer(8),
            ("smallint" | "usmallint", _) => integer(16),
            ("int" | "integer" | "uinteger", _) => integer(32),
            ("bigint" | "ubigint", _) => integer(64),
            ("hugeint" | "uhugeint", _) => integer(128),
            ("numeric" | "decimal", []) => Self::Numeric,
            ("numeric" | "decimal", &[all, scale]) => Self::Decimal { whole: all.checked_sub(scale)?, scale },
            ("real" | "float", _) => Self::Float { mantissa_bits: 24 },
            ("double", _) => DOUBLE,
            ("date", _) => Self::Date,
            ("timestamp", _) => Self::Timestamp { digits, is_zoned },
            ("timestamp_s", _) => Self::Timestamp { digits: 0, is_zoned },
            ("timestamp_ms", _) => Self::Timestamp { digits: 3, is_zoned },
            ("timestamp_ns", _) => Self::Timestamp { digits: 9, is_zoned },
            ("time", _) => Self::Time { digits, is_zoned },
            _ => return None,
        })
    }

    pub fn holds(self, other: Self) -> bool {
        use Range::*;
        match (self, other) {
            (Integer { bits, is_signed }, Integer { bits: other_bits, is_signed: other_is_signed }) => {
                if is_signed == other_is_signed { bits >= other_bits } else { is_signed && bits > other_bits }
            }
            (Integer { is_signed: true, .. }, Decimal { whole, scale: 0 }) => self.digits() > Some((whole, 0)),
            (Decimal { whole, scale }, _) => other.digits().is_some_and(|other| whole >= other.0 && scale >= other.1),
            (Numeric, Integer { .. } | Decimal { .. }) | (Timestamp { .. }, Date) => true,
            (Float { mantissa_bits }, Integer { bits, .. } | Float { mantissa_bits: bits }) => mantissa_bits >= bits,
            (Timestamp { digits, is_zoned }, Timestamp { digits: other_digits, is_zoned: other_is_zoned })
            | (Time { digits, is_zoned }, Time { digits: other_digits, is_zoned: other_is_zoned }) => {
                digits >= other_digits && is_zoned == other_is_zoned
            }
            _ => self == other,
        }
    }

    /// The most digits before and after the point.
    fn digits(self) -> Option<(u32, u32)> {
        match self {
            Self::Integer { bits, is_signed } => {
                Some(((u128::MAX >> (128 - bits.clamp(2, 128) + u32::from(is_signed))).ilog10() + 1, 0))
            }
            Self::Decimal { whole, scale } => Some((whole, scale)),
            _ => None,
        }
    }

    /// The precision and scale of the least decimal that holds both.
    pub fn common_decimal(self, other: Self) -> Option<(u32, u32)> {
        let (own, other) = (self.digits()?, other.digits()?);
        let scale = own.1.max(other.1);
        Some((own.0.max(other.0) + scale, scale))
    }
}

/// None if `current` holds `incoming` already, or no type holds both. A decimal can have `max_digits`.
pub fn wider(current: &str, incoming: &str, max_digits: u32) -> Option<String> {
    if let Some((current, incoming)) = current.strip_suffix("[]").zip(incoming.strip_suffix("[]")) {
        return wider(current, incoming, max_digits).map(|item| format!("{item}[]"));
    }
    let range = |name: &str| Range::of(name).filter(|_| !name.ends_with(']'));
    let (held, new) = (range(current)?, range(incoming)?);
    match held.common_decimal(new) {
        _ if held.holds(new) => None,
        _ if new.holds(held) => Some(incoming.to_owned()),
        Some((precision, scale)) => (precision <= max_digits).then(|| format!("decimal({precision},{scale})")),
        None => (DOUBLE.holds(held) && DOUBLE.holds(new)).then(|| "double precision".to_owned()),
    }
}
