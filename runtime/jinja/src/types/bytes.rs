//! Python's `bytes`, as `str.encode` and binary columns give them.

use std::cmp::Ordering;

use crate::args::Optional;
use crate::error::fail;
use crate::limits::check_text;
use crate::syntax::decode_string;
use crate::value::repr;
use crate::{Args, Error, Iter, Method, Object, Operator, Result, Value, iterate, sequence_index};

pub(crate) struct Bytes(pub Vec<u8>);

#[derive(Clone, Copy)]
enum Encoding {
    Utf8,
    /// With its last character.
    OneByte(char),
    /// Without an order, the text starts with a mark that gives it.
    Utf16 {
        is_big_endian: Option<bool>,
    },
    /// The text as a Python string would be written.
    Escaped,
}

/// The arguments of `encode` and `decode`.
struct Codec {
    encoding: Encoding,
    errors: String,
}

impl Codec {
    fn from_args(function: &str, args: Args) -> Result<Self> {
        let ([], [encoding, errors]) = args.bind(function, [], ["encoding", "errors"])?;
        let name = encoding.str_or("utf-8")?;
        let encoding = match name.to_lowercase().replace(['-', '_'], "").as_str() {
            "utf8" => Encoding::Utf8,
            "ascii" | "usascii" => Encoding::OneByte('\x7f'),
            "latin1" | "iso88591" => Encoding::OneByte('\u{ff}'),
            "utf16" => Encoding::Utf16 { is_big_endian: None },
            "utf16le" => Encoding::Utf16 { is_big_endian: Some(false) },
            "utf16be" => Encoding::Utf16 { is_big_endian: Some(true) },
            "unicodeescape" => Encoding::Escaped,
            _ => fail!("the encoding '{name}' is not supported; use utf-8, utf-16, ascii, latin-1 or unicode_escape"),
        };
        Ok(Self { encoding, errors: errors.str_or("strict")?.to_owned() })
    }

    fn substitute<T>(&self, replacement: T) -> Result<Option<T>> {
        match self.errors.as_str() {
            "ignore" => Ok(None),
            "replace" => Ok(Some(replacement)),
            _ => fail!("the text does not fit the encoding"),
        }
    }
}

pub(super) fn encode(text: &str, args: Args) -> Result<Value> {
    let codec = Codec::from_args("encode", args)?;
    Ok(Value::bytes(match codec.encoding {
        Encoding::Utf8 => text.into(),
        Encoding::OneByte(last) => {
            let bytes = text.chars().map(|c| if c <= last { Ok(Some(c as u8)) } else { codec.substitute(b'?') });
            bytes.filter_map(Result::transpose).collect::<Result<_>>()?
        }
        Encoding::Utf16 { is_big_endian } => {
            let units = is_big_endian.is_none().then_some(0xfeff).into_iter().chain(text.encode_utf16());
            units.flat_map(if is_big_endian == Some(true) { u16::to_be_bytes } else { u16::to_le_bytes }).collect()
        }
        Encoding::Escaped => {
            let escaped = |c: char| match c {
                '\\' | '\t' | '\n' | '\r' => c.escape_default().to_string(),
                '\0'..='\x1f' | '\x7f' => format!("\\x{:02x}", u32::from(c)),
                _ => c.to_string(),
            };
            repr::ascii(&text.chars().map(escaped).collect::<String>()).into()
        }
    }))
}

impl Bytes {
    fn decode(&self, args: Args) -> Result<Value> {
        let codec = Codec::from_args("decode", args)?;
        let mut text = String::new();
        let invalid = || codec.substitute(char::REPLACEMENT_CHARACTER);
        let latin1 = || self.0.iter().copied().map(char::from);
        match codec.encoding {
            Encoding::Utf8 => {
                for chunk in self.0.utf8_chunks() {
                    text.push_str(chunk.valid());
                    text.extend(if chunk.invalid().is_empty() { None } else { invalid()? });
                }
            }
            Encoding::OneByte(last) => {
                for c in latin1() {
                    text.extend(if c <= last { Some(c) } else { invalid()? });
                }
            }
            Encoding::Utf16 { is_big_endian } => {
                let (is_big_endian, bytes) = match (is_big_endian, &self.0[..]) {
                    (None, [0xfe, 0xff, rest @ ..]) => (true, rest),
                    (None, [0xff, 0xfe, rest @ ..]) => (false, rest),
                    (order, bytes) => (order == Some(true), bytes),
                };
                let (pairs, odd) = bytes.as_chunks();
                let units =
                    pairs.iter().copied().map(if is_big_endian { u16::from_be_bytes } else { u16::from_le_bytes });
                for c in char::decode_utf16(units).map(std::result::Result::ok).chain(odd.iter().map(|_| None)) {
                    text.extend(if c.is_some() { c } else { invalid()? });
                }
            }
            Encoding::Escaped => {
                text = decode_string(&format!("'{}'", String::from_iter(latin1()))).map_err(Error::new)?
            }
        }
        Ok(text.into())
    }
}

impl Object for Bytes {
    fn type_name(&self) -> &str {
        "bytes"
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "decode" => Method::new(Self::decode),
            "hex" => Method::plain(|this: &Self| this.0.iter().map(|byte| format!("{byte:02x}")).collect::<String>()),
            _ => return None,
        })
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        Ok(sequence_index(key, self.0.len()).map(|index| self.0[index].into()))
    }

    fn slice(&self, items: Vec<Value>) -> Value {
        Value::bytes(items.iter().filter_map(|item| item.as_int()?.try_into().ok()).collect())
    }

    fn length(&self) -> Option<usize> {
        Some(self.0.len())
    }

    fn iter(&self) -> Option<Iter> {
        Some(iterate(self.0.iter().copied().map(Value::from).collect()))
    }

    fn repr(&self) -> String {
        format!("b{}", repr::ascii(&repr::quoted(&self.0.iter().copied().map(char::from).collect::<String>())))
    }

    fn compare(&self, other: &Value) -> Option<Ordering> {
        other.downcast::<Self>().map(|other| self.0.cmp(&other.0))
    }

    fn hash_key(&self) -> Option<String> {
        Some(self.repr())
    }

    fn binary(&self, op: Operator, other: &Value, _reflected: bool) -> Result<Option<Value>> {
        let (Operator::Add, Some(other)) = (op, other.downcast::<Self>()) else { return Ok(None) };
        check_text(self.0.len() + other.0.len())?;
        Ok(Some(Value::bytes([&self.0[..], &other.0].concat())))
    }
}
