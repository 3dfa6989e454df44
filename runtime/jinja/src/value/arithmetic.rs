//! Python's arithmetic operators.

use crate::builtins::escape;
use crate::error::fail;
use crate::limits::{check_items, check_text};
use crate::types::{BigInteger, percent_format};
use crate::{Decimal, Error, Result, TimeDelta, Value, View};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Add,
    Sub,
    Mul,
    Div,
    FloorDiv,
    Rem,
    Pow,
}

impl Operator {
    fn symbol(self) -> &'static str {
        match self {
            Self::Add => "+",
            Self::Sub => "-",
            Self::Mul => "*",
            Self::Div => "/",
            Self::FloorDiv => "//",
            Self::Rem => "%",
            Self::Pow => "**",
        }
    }

    pub(crate) fn divides(self) -> bool {
        matches!(self, Self::Div | Self::FloorDiv | Self::Rem)
    }

    pub(crate) fn on_ints(self, a: i128, b: i128) -> Result<Value> {
        if b == 0 && self.divides() {
            fail!("division by zero");
        }
        let rounds_up = |rest: i128| rest != 0 && (rest < 0) != (b < 0);
        let result = match self {
            Self::Add => a.checked_add(b),
            Self::Sub => a.checked_sub(b),
            Self::Mul => a.checked_mul(b),
            Self::FloorDiv => a.checked_rem(b).map(|rest| a / b - i128::from(rounds_up(rest))),
            Self::Rem => a.checked_rem(b).map(|rest| if rounds_up(rest) { rest + b } else { rest }),
            Self::Pow if b >= 0 => u32::try_from(b).ok().and_then(|b| a.checked_pow(b)),
            Self::Div | Self::Pow => return self.on_floats(a as f64, b as f64),
        };
        result.map_or_else(|| BigInteger::apply(self, &a.into(), &b.into()), |number| Ok(number.into()))
    }

    fn on_floats(self, a: f64, b: f64) -> Result<Value> {
        if (b == 0.0 && self.divides()) || (self == Self::Pow && a == 0.0 && b < 0.0) {
            fail!("division by zero");
        }
        let remainder = || match a % b {
            0.0 => 0.0_f64.copysign(b),
            rest if (rest < 0.0) != (b < 0.0) => rest + b,
            rest => rest,
        };
        Ok(Value::from(match self {
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div => a / b,
            Self::FloorDiv => ((a - remainder()) / b).round(),
            Self::Rem => remainder(),
            Self::Pow => match a.powf(b) {
                power if !power.is_finite() && a.is_finite() && b.is_finite() => {
                    fail!("{a} ** {b} is out of range or not a real number")
                }
                power => power,
            },
        }))
    }

    /// `+` and `*` on a list's or tuple's items. `alike` holds the other operand's, if it is of the same type.
    pub(crate) fn on_items(
        self,
        items: &[Value],
        alike: Option<&[Value]>,
        other: &Value,
    ) -> Result<Option<Vec<Value>>> {
        Ok(match (self, alike, other.as_i64()) {
            (Self::Add, Some(more), _) => {
                check_items(items.len() + more.len())?;
                Some([items, more].concat())
            }
            (Self::Mul, _, Some(times)) => {
                let count = items.len().saturating_mul(times.max(0) as usize);
                check_items(count)?;
                Some(items.iter().cycle().take(count).cloned().collect())
            }
            _ => None,
        })
    }
}

impl Error {
    pub(crate) fn integer_overflow() -> Self {
        Self::new("the integer does not fit in 128 bits, which is the limit for this operation")
    }
}

fn repeat(text: &str, times: i64) -> Result<Value> {
    let times = times.max(0) as usize;
    check_text(text.len().saturating_mul(times))?;
    Ok(text.repeat(times).into())
}

impl Value {
    pub fn binary(&self, op: Operator, right: &Self) -> Result<Self> {
        if let (Some(a), Some(b)) = (self.as_int(), right.as_int()) {
            return op.on_ints(a, b);
        }
        match (self.view(), op, right.view()) {
            (View::Str(_), Operator::Add, View::Str(_)) if self.is_markup() || right.is_markup() => {
                let (a, b) = (escape(self), escape(right));
                return check_text(a.len() + b.len()).map(|()| Self::markup(a + &b));
            }
            (View::Str(a), Operator::Add, View::Str(b)) => {
                return check_text(a.len() + b.len()).map(|()| [a, b].concat().into());
            }
            (View::Str(text), Operator::Mul, View::Int(_) | View::Bool(_)) => return repeat(text, right.try_i64()?),
            (View::Int(_) | View::Bool(_), Operator::Mul, View::Str(text)) => return repeat(text, self.try_i64()?),
            (View::Str(format), Operator::Rem, _) => return percent_format(format, right).map(Self::from),
            (View::Object(_), ..) | (.., View::Object(_)) => {
                for (this, other, reflected) in [(self, right, false), (right, self, true)] {
                    if let Some(object) = this.as_object()
                        && let Some(result) = object.binary(op, other, reflected)?
                    {
                        return Ok(result);
                    }
                }
            }
            _ => {
                if let (Some(a), Some(b)) = (self.as_f64(), right.as_f64()) {
                    return op.on_floats(a, b);
                }
            }
        }
        self.require_defined()?;
        right.require_defined()?;
        fail!("unsupported operand type(s) for {}: '{}' and '{}'", op.symbol(), self.type_name(), right.type_name())
    }

    pub(crate) fn negated(&self) -> Result<Self> {
        if let Some(n) = self.as_int() {
            Operator::Sub.on_ints(0, n)
        } else if self.downcast::<BigInteger>().is_some() {
            Self::from(0).binary(Operator::Sub, self)
        } else if let Some(decimal) = self.downcast::<Decimal>() {
            Ok(decimal.negated().into())
        } else if let Some(delta) = self.downcast::<TimeDelta>() {
            Ok(TimeDelta { microseconds: -delta.microseconds }.into())
        } else {
            Ok((-self.try_f64()?).into())
        }
    }
}
