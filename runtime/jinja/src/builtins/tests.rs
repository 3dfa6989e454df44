//! Jinja2's tests, as in `x is mapping`.

use super::{Test, filter};
use crate::types::{DictView, string};
use crate::value::Comparison;
use crate::{Args, Object, Operator, Result, Set, Value, View};

/// A test without arguments.
macro_rules! property {
    (|$value:ident| $holds:expr) => {
        |$value, args| {
            args.none("the test")?;
            Ok($holds)
        }
    };
}

pub(crate) fn test(name: &str) -> Option<Test> {
    Some(match name {
        "defined" => property!(|value| !value.is_undefined()),
        "undefined" => property!(|value| value.is_undefined()),
        "none" => property!(|value| value.is_none()),
        "boolean" => property!(|value| value.as_bool().is_some()),
        "true" => property!(|value| value.as_bool() == Some(true)),
        "false" => property!(|value| value.as_bool() == Some(false)),
        "integer" => property!(|value| value.type_name() == "int"),
        "float" => property!(|value| matches!(value.view(), View::Float(_))),
        "number" => property!(|value| value.as_object().map_or_else(|| value.as_f64().is_some(), Object::is_number)),
        "string" => property!(|value| value.as_str().is_some()),
        "mapping" => property!(|value| value.is_mapping()),
        "sequence" => property!(|value| is_sequence(value)),
        "iterable" => property!(|value| value.as_str().is_some() || value.iter().is_ok()),
        "callable" => property!(|value| value.is_callable() || value.is_undefined()),
        "escaped" => property!(|value| value.is_markup()),
        "lower" => property!(|value| string::is_lower(&value.text())),
        "upper" => property!(|value| string::is_upper(&value.text())),
        "filter" => property!(|value| value.as_str().and_then(filter).is_some()),
        "test" => property!(|value| value.as_str().and_then(test).is_some()),
        "odd" => property!(|value| leaves(value, &2.into(), 1)?),
        "even" => property!(|value| leaves(value, &2.into(), 0)?),
        "divisibleby" => |value, args| leaves(value, &args.one("divisibleby", "num")?, 0),
        "sameas" => |value, args| Ok(is_same(value, &args.one("sameas", "other")?)),
        "in" => |value, args| args.one("in", "seq")?.contains(value),
        "==" | "eq" | "equalto" => |value, args| compare(Comparison::Eq, value, args),
        "!=" | "ne" => |value, args| compare(Comparison::Ne, value, args),
        "<" | "lt" | "lessthan" => |value, args| compare(Comparison::Lt, value, args),
        "<=" | "le" => |value, args| compare(Comparison::Le, value, args),
        ">" | "gt" | "greaterthan" => |value, args| compare(Comparison::Gt, value, args),
        ">=" | "ge" => |value, args| compare(Comparison::Ge, value, args),
        _ => return None,
    })
}

fn compare(comparison: Comparison, value: &Value, args: Args) -> Result<bool> {
    comparison.holds(value, &args.one("the test", "other")?)
}

fn leaves(value: &Value, divisor: &Value, remainder: i32) -> Result<bool> {
    Ok(value.binary(Operator::Rem, divisor)? == remainder.into())
}

/// Whatever has a length and can be indexed, mappings included.
fn is_sequence(value: &Value) -> bool {
    value.length().is_ok() && value.downcast::<Set>().is_none() && value.downcast::<DictView>().is_none()
}

fn is_same(value: &Value, other: &Value) -> bool {
    match (value.address(), other.address()) {
        (None, None) => !value.is_undefined() && value.type_name() == other.type_name() && value == other,
        (this, that) => this == that,
    }
}
