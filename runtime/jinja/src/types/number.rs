//! Python's `int` and `float`: their members, parsing and rounding.

use crate::args::Optional;
use crate::error::fail;
use crate::limits::check_text;
use crate::{Args, Decimal, Error, Method, Operator, Result, Value, View};

pub(crate) fn number_attr(number: &Value, name: &str) -> Option<Value> {
    match (number.as_int(), name) {
        (Some(n), "real" | "numerator") => Some(n.into()),
        (Some(_), "imag") => Some(0.into()),
        (Some(_), "denominator") => Some(1.into()),
        (None, "real") => Some(number.clone()),
        (None, "imag") => Some(0.0.into()),
        _ => None,
    }
}

pub(crate) fn number_method(number: &Value, name: &str) -> Option<Method> {
    let result: Value = match (number.as_int(), name) {
        (_, "conjugate") => number_attr(number, "real")?,
        (Some(n), "bit_length") => (128 - n.unsigned_abs().leading_zeros()).into(),
        (Some(n), "bit_count") => n.unsigned_abs().count_ones().into(),
        (Some(n), "as_integer_ratio") => Value::tuple([n, 1]),
        (Some(n), "to_bytes") => return Some(Method::on_value(move |_, args| to_bytes(n, args))),
        (None, "is_integer") => (number.as_f64()?.fract() == 0.0).into(),
        (None, "hex") => float_hex(number.as_f64()?).into(),
        (None, "as_integer_ratio") => return Some(Method::on_value(|this, _| integer_ratio(this.try_f64()?))),
        _ => return None,
    };
    Some(Method::on_value(move |_, args| args.none("a number's method").map(|()| result.clone())))
}

fn to_bytes(n: i128, args: Args) -> Result<Value> {
    let ([], [length, order, signed]) = args.bind("to_bytes", [], ["length", "byteorder", "signed"])?;
    let Ok(length) = usize::try_from(length.int_or(1)?) else {
        fail!("to_bytes() needs a length that is not negative")
    };
    check_text(length)?;
    let is_signed = signed.is_some_and(|signed| signed.is_true());
    let bits = 128 - (if n < 0 { !n } else { n }).leading_zeros() as usize + usize::from(is_signed && n != 0);
    if bits > length * 8 || (n < 0 && !is_signed) {
        fail!("{n} does not fit {length} {} bytes", if is_signed { "signed" } else { "unsigned" });
    }
    let padding = std::iter::repeat(if n < 0 { u8::MAX } else { 0 });
    let mut bytes: Vec<_> = n.to_le_bytes().into_iter().chain(padding).take(length).collect();
    match order.str_or("big")? {
        "big" => bytes.reverse(),
        "little" => {}
        other => fail!("the byte order is 'big' or 'little', not '{other}'"),
    }
    Ok(Value::bytes(bytes))
}

fn float_hex(x: f64) -> String {
    let sign = if x.is_sign_negative() { "-" } else { "" };
    let (exponent, fraction) = ((x.to_bits() >> 52 & 0x7ff) as i32, x.to_bits() & ((1 << 52) - 1));
    match (exponent, fraction) {
        (0x7ff, _) => Value::from(x).repr(),
        (0, 0) => format!("{sign}0x0.0p+0"),
        (0, _) => format!("{sign}0x0.{fraction:013x}p-1022"),
        _ => format!("{sign}0x1.{fraction:013x}p{:+}", exponent - 1023),
    }
}

fn integer_ratio(mut x: f64) -> Result<Value> {
    let mut denominator = 1_i128;
    while x.is_finite() && x.fract() != 0.0 {
        x *= 2.0;
        denominator = denominator.checked_mul(2).ok_or_else(Error::integer_overflow)?;
    }
    Ok(Value::tuple([truncate(&x.into())?, denominator]))
}

/// Drops the underscores that Python allows between digits.
fn without_underscores(text: &str) -> Option<String> {
    let digit = |c: Option<char>| c.is_some_and(|c| c.is_ascii_hexdigit());
    let between = |(at, _)| digit(text[..at].chars().next_back()) && digit(text[at + 1..].chars().next());
    text.match_indices('_').all(between).then(|| text.replace('_', ""))
}

/// Python's `int(text, base)`. The outer error is for a number that is well written but too large.
pub(crate) fn parse_int(text: &str, base: i64) -> Result<Option<i128>> {
    let text = text.trim().to_lowercase();
    let (sign, digits) = text.split_at(usize::from(text.starts_with(['+', '-'])));
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((digits.strip_prefix(prefix).filter(|_| base == radix || base == 0)?, radix)));
    let (digits, base) = prefixed.unwrap_or((digits, if base == 0 { 10 } else { base }));
    let Some(digits) = without_underscores(digits).filter(|digits| !digits.starts_with(['+', '-'])) else {
        return Ok(None);
    };
    if !(2..=36).contains(&base) || digits.is_empty() || !digits.chars().all(|c| c.is_digit(base as u32)) {
        return Ok(None);
    }
    i128::from_str_radix(&format!("{sign}{digits}"), base as u32).map(Some).map_err(|_| Error::integer_overflow())
}

/// Python's `float(text)`.
pub(crate) fn parse_float(text: &str) -> Option<f64> {
    without_underscores(text.trim())?.parse().ok()
}

/// Python's `int(number)`.
pub(crate) fn truncate(number: &Value) -> Result<i128> {
    if let Some(decimal) = number.downcast::<Decimal>() {
        return decimal.truncated();
    }
    match number.view() {
        View::Float(x) if !x.is_finite() => fail!("cannot convert {number} to an integer"),
        View::Float(x) if x.abs() >= i128::MAX as f64 => Err(Error::integer_overflow()),
        View::Float(x) => Ok(x as i128),
        _ => number.as_int().ok_or_else(|| number.unexpected("a number")),
    }
}

/// Python's `round(number, digits)`: exact, with ties going to the even digit.
pub(crate) fn round(number: &Value, digits: i64) -> Result<Value> {
    let digits = digits.clamp(-400, 400);
    if let Some(decimal) = number.downcast::<Decimal>() {
        return Ok(decimal.rounded(digits).into());
    }
    if let Some(n) = number.as_int() {
        return Operator::Add.on_ints(if digits < 0 { Decimal::from(n).rounded(digits).truncated()? } else { n }, 0);
    }
    let x = number.try_f64()?;
    Ok(Decimal::from_f64(x).map_or(x, |exact| exact.rounded(digits).to_f64().copysign(x)).into())
}
