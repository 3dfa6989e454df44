//! Python's built-in types, and their methods.

mod big_integer;
mod bytes;
mod decimal;
mod dict;
mod format_spec;
mod interpolate;
mod iterators;
mod list;
mod number;
mod set;
pub(crate) mod string;
mod tuple;

pub(crate) use self::big_integer::BigInteger;
pub(crate) use self::bytes::Bytes;
pub use self::decimal::Decimal;
pub use self::dict::Dict;
pub(crate) use self::dict::{DictView, mapping_method};
pub(crate) use self::interpolate::percent_format;
pub use self::iterators::Generator;
pub(crate) use self::iterators::Range;
pub use self::list::List;
pub(crate) use self::number::{number_attr, number_method, parse_float, parse_int, round, truncate};
pub use self::set::Set;
pub(crate) use self::string::string_method;
pub(crate) use self::tuple::NamedTuple;
pub use self::tuple::Tuple;
