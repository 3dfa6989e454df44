//! An integer that does not fit in 128 bits. Smaller ones are plain values.

use std::cmp::Ordering;
use std::fmt;

use bigdecimal::num_bigint::BigInt;
use bigdecimal::{Signed, ToPrimitive, Zero};

use crate::error::fail;
use crate::{Object, Operator, Result, Value, View};

/// About the 4,300 digits that Python will print.
const MAX_BITS: u64 = 14_284;

pub(crate) struct BigInteger(BigInt);

impl BigInteger {
    /// None for a literal that fits in 128 bits, or is no integer.
    pub fn of_literal(text: &str) -> Option<Self> {
        let (digits, base) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        Self::parse(digits, base)
    }

    /// None for a number that fits in 128 bits, or is past the limit.
    pub fn parse(text: &str, base: u32) -> Option<Self> {
        let text = text.trim();
        let digits = text.strip_prefix("0x").filter(|_| base == 16).unwrap_or(text);
        let is_readable = (2..=36).contains(&base) && digits.len() as u64 <= MAX_BITS;
        let number = is_readable.then(|| BigInt::parse_bytes(digits.as_bytes(), base))??;
        (number.to_i128().is_none() && number.bits() <= MAX_BITS).then_some(Self(number))
    }

    fn operand(value: &Value) -> Option<BigInt> {
        value.as_int().map(BigInt::from).or_else(|| Some(value.downcast::<Self>()?.0.clone()))
    }

    pub fn apply(op: Operator, a: &BigInt, b: &BigInt) -> Result<Value> {
        if b.is_zero() && op.divides() {
            fail!("division by zero");
        }
        // Python's remainder has the divisor's sign.
        let remainder = || (a % b + b) % b;
        let float = |number: &BigInt| Value::from(number.to_f64().unwrap_or(f64::NAN));
        let result = match op {
            Operator::Add => Some(a + b),
            Operator::Sub => Some(a - b),
            Operator::Mul => Some(a * b),
            Operator::FloorDiv => Some((a - remainder()) / b),
            Operator::Rem => Some(remainder()),
            Operator::Pow if !b.is_negative() => b
                .to_u32()
                .filter(|power| a.bits().saturating_sub(1) * u64::from(*power) <= MAX_BITS)
                .map(|it| a.pow(it)),
            Operator::Div | Operator::Pow => return float(a).binary(op, &float(b)),
        };
        match result.filter(|number| number.bits() <= MAX_BITS) {
            Some(number) => Ok(number.to_i128().map_or_else(|| Value::object(Self(number)), Value::from)),
            None => fail!("the integer has more than 4,300 digits, which is the limit"),
        }
    }
}

impl fmt::Display for BigInteger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

impl Object for BigInteger {
    fn type_name(&self) -> &str {
        "int"
    }

    fn is_number(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        self.to_string()
    }

    fn compare(&self, other: &Value) -> Option<Ordering> {
        match Self::operand(other) {
            Some(other) => Some(self.0.cmp(&other)),
            None => self.0.to_f64()?.partial_cmp(&other.as_f64()?),
        }
    }

    fn hash_key(&self) -> Option<String> {
        Some(self.to_string())
    }

    fn binary(&self, op: Operator, other: &Value, reflected: bool) -> Result<Option<Value>> {
        let result = match (Self::operand(other), other.view()) {
            (Some(other), _) if reflected => Self::apply(op, &other, &self.0),
            (Some(other), _) => Self::apply(op, &self.0, &other),
            (None, View::Float(_)) => {
                let own = Value::from(self.0.to_f64().unwrap_or(f64::NAN));
                if reflected { other.binary(op, &own) } else { own.binary(op, other) }
            }
            _ => return Ok(None),
        };
        result.map(Some)
    }
}
