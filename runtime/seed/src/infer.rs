//! Chooses the first type that fits all of a column's cells, and puts the cells in that type's form.

use std::collections::HashSet;

use jiff::tz::TimeZone;
use rabbet_contract::SeedRules;

use crate::Kind;
use crate::cells::{Cells, is_null};
use crate::moment::{self, Moment};
use crate::number::{Number, plain_integer};

pub fn kind(cells: &Cells, index: usize) -> Kind {
    let values = || cells.values(index).map(|(_, value)| value);
    if let Some(kind) = number_kind(values()) {
        if kind == Kind::Double && are_versions(values()) { Kind::Text } else { kind }
    } else if values().all(|value| moment::date(value).is_some()) {
        Kind::Date
    } else if values().all(|v| Moment::spaced(v).is_some()) || values().all(|v| Moment::iso(v).is_some()) {
        Kind::Timestamp
    } else if values().all(is_boolean) {
        Kind::Boolean
    } else {
        Kind::Text
    }
}

pub fn is_boolean(value: &str) -> bool {
    value.eq_ignore_ascii_case("true") || value.eq_ignore_ascii_case("false")
}

/// None unless a type of number holds each value with nothing lost.
fn number_kind<'a>(values: impl Iterator<Item = &'a str> + Clone) -> Option<Kind> {
    let (mut all_whole, mut needs_64_bits, mut widest) = (true, false, 0);
    let (mut first_unit, mut has_plus, mut has_minus) = (None, false, false);
    let mut digits = String::new();
    for value in values.clone() {
        let (mut small, mut unit) = (plain_integer(value), None);
        has_minus |= value.starts_with('-');
        if small.is_none() {
            let number = Number::parse(value).filter(|number| !number.is_code)?;
            (unit, has_plus, has_minus) = (number.unit, has_plus || number.has_plus, has_minus || number.negative);
            digits.clear();
            all_whole = all_whole && number.write_whole(&mut digits);
            small = digits.parse().ok();
        }
        if *first_unit.get_or_insert(unit) != unit {
            return None;
        }
        match small {
            Some(small) => needs_64_bits |= i32::try_from(small).is_err(),
            None => widest = widest.max(digits.trim_start_matches('-').len()),
        }
    }
    // Beside a minus, a plus is a sign. Alone, it starts a telephone number.
    if has_plus && !has_minus {
        return None;
    }
    match (all_whole, widest, needs_64_bits) {
        (false, ..) => values.into_iter().all(survives_as_double).then_some(Kind::Double),
        (true, 0, false) => Some(Kind::Integer),
        (true, 0, true) => Some(Kind::BigInt),
        (true, digits, _) => Some(Kind::WideInteger { digits }),
    }
}

pub fn survives_as_double(value: &str) -> bool {
    value.len() <= f64::DIGITS as usize || Number::parse(value).is_some_and(Number::survives_as_double)
}

/// `1.1` beside `1.10`, which as numbers would be one.
fn are_versions<'a>(mut values: impl Iterator<Item = &'a str> + Clone) -> bool {
    let tenths: HashSet<_> = values.clone().filter_map(|value| value.strip_suffix(".10")).collect();
    !tenths.is_empty() && values.any(|value| value.strip_suffix(".1").is_some_and(|major| tenths.contains(major)))
}

pub fn normalize(cells: &mut Cells, index: usize, kind: Kind, rules: &SeedRules) {
    cells.rewrite(index, |cell, out| {
        let value = cell.trim();
        match kind {
            Kind::Text if !rules.blank_is_null => is_null(cell),
            _ if is_null(value) => true,
            Kind::Text => false,
            Kind::Integer | Kind::BigInt | Kind::WideInteger { .. } => {
                plain_integer(cell).is_none() && Number::parse(value).is_some_and(|number| number.write_whole(out))
            }
            Kind::Double => {
                Number::parse(cell).filter(|number| !number.is_plain).map(|number| number.write_double(out)).is_some()
            }
            Kind::Boolean if matches!(cell, "true" | "false") => false,
            Kind::Boolean => {
                out.push_str(&value.to_ascii_lowercase());
                true
            }
            Kind::Date if cell == value && cell.len() == "2024-01-02".len() => false,
            Kind::Date => moment::date(value).map(|date| out.push_str(&date.to_string())).is_some(),
            Kind::Timestamp if is_normal_timestamp(cell) => false,
            Kind::Timestamp => {
                let Some(mut moment) = Moment::iso(value).or_else(|| Moment::spaced(value)) else { return false };
                if !rules.keeps_offsets {
                    moment = moment.in_zone(&TimeZone::UTC).unwrap_or(moment);
                }
                moment.write(out);
                true
            }
        }
    });
}

fn is_normal_timestamp(cell: &str) -> bool {
    matches!(
        cell.as_bytes(),
        [
            b'0'..=b'9',
            _,
            _,
            _,
            b'-',
            _,
            _,
            b'-',
            _,
            b'0'..=b'9',
            b' ',
            b'0'..=b'9',
            _,
            b':',
            _,
            _,
            b':',
            _,
            b'0'..=b'9'
        ]
    )
}
