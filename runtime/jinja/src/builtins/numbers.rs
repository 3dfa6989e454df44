//! The filters that take or make numbers.

use crate::args::Optional;
use crate::error::fail;
use crate::types::{self, parse_float, parse_int, truncate};
use crate::{Args, Result, TimeDelta, Value, View};

pub(super) fn abs(value: Value, args: Args) -> Result<Value> {
    args.none("abs")?;
    let negative = match value.downcast::<TimeDelta>() {
        Some(delta) => delta.microseconds < 0,
        None => value.try_f64()?.is_sign_negative(),
    };
    if negative { value.negated() } else { Ok(value.as_int().map_or(value, Value::from)) }
}

fn to_float(value: &Value) -> Result<Option<f64>> {
    value.require_defined()?;
    Ok(value.as_str().map_or_else(|| value.as_f64(), parse_float))
}

pub(super) fn float(value: Value, args: Args) -> Result<Value> {
    let ([], [default]) = args.bind("float", [], ["default"])?;
    Ok(to_float(&value)?.map(Value::from).or(default).unwrap_or_else(|| 0.0.into()))
}

pub(super) fn int(value: Value, args: Args) -> Result<Value> {
    let ([], [default, base]) = args.bind("int", [], ["default", "base"])?;
    let base = base.int_or(10)?;
    if value.downcast::<types::BigInteger>().is_some() {
        return Ok(value);
    }
    if let Some(big) = value.as_str().and_then(|text| types::BigInteger::parse(text, base.try_into().ok()?)) {
        return Ok(Value::object(big));
    }
    if let Some(text) = value.as_str()
        && let Some(whole) = parse_int(text, base)?
    {
        return Ok(whole.into());
    }
    match (to_float(&value)?.filter(|x| !x.is_nan()), value.view()) {
        (Some(x), View::Str(_)) if x.is_finite() => truncate(&x.into()).map(Value::from),
        (None, _) | (_, View::Str(_)) => Ok(default.unwrap_or_else(|| 0.into())),
        (Some(_), _) => truncate(&value).map(Value::from),
    }
}

pub(super) fn round(value: Value, args: Args) -> Result<Value> {
    let ([], [precision, method]) = args.bind("round", [], ["precision", "method"])?;
    let precision = precision.int_or(0)?;
    let step: fn(f64) -> f64 = match method.str_or("common")? {
        "common" => return types::round(&value, precision),
        "ceil" => f64::ceil,
        "floor" => f64::floor,
        _ => fail!("the method of round must be common, ceil or floor"),
    };
    let scale = 10_f64.powf(precision as f64);
    // A decimal is scaled exactly, or 1.1 would round up to 1.11.
    let scaled = match u32::try_from(precision).ok().and_then(|precision| 10_i128.checked_pow(precision)) {
        Some(exact) if value.as_f64().is_some() => value.binary(crate::Operator::Mul, &exact.into())?.try_f64()?,
        _ => value.try_f64()? * scale,
    };
    Ok(((step(scaled) + 0.0) / scale).into())
}

pub(super) fn filesizeformat(value: Value, args: Args) -> Result<Value> {
    let ([], [binary]) = args.bind("filesizeformat", [], ["binary"])?;
    let mut size = to_float(&value)?.ok_or_else(|| value.unexpected("a number"))?;
    let base = if binary.flag() { 1024.0 } else { 1000.0 };
    if size < base {
        return Ok(if size == 1.0 { "1 Byte".to_owned() } else { format!("{} Bytes", size as i64) }.into());
    }
    let mut prefix = 'K';
    for next in "KMGTPEZY".chars() {
        (prefix, size) = (next, size / base);
        if size < base {
            break;
        }
    }
    let unit = match (binary.flag(), prefix) {
        (true, _) => format!("{prefix}iB"),
        (false, 'K') => "kB".to_owned(),
        (false, _) => format!("{prefix}B"),
    };
    Ok(format!("{size:.1} {unit}").into())
}
