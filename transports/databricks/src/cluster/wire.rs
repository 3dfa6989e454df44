//! Thrift's values, in its binary protocol. A struct keeps the fields that rabbet does not know, so a handle goes
//! back as it came.

use std::collections::BTreeMap;

use thrift::protocol::{
    TBinaryInputProtocol, TBinaryOutputProtocol, TFieldIdentifier, TInputProtocol, TListIdentifier, TMapIdentifier,
    TMessageIdentifier, TMessageType, TOutputProtocol, TType,
};
use thrift::{ProtocolErrorKind, Result, new_protocol_error};

const MAX_DEPTH: usize = 32;

#[derive(Clone)]
pub enum Value {
    Bool(bool),
    I8(i8),
    I16(i16),
    I32(i32),
    I64(i64),
    Double(f64),
    /// Text too.
    Bytes(Vec<u8>),
    Struct(Struct),
    List(TType, Vec<Value>),
    Map([TType; 2], Vec<(Value, Value)>),
}

/// By the fields' numbers.
#[derive(Clone, Default)]
pub struct Struct(pub BTreeMap<i16, Value>);

impl Struct {
    pub fn of(fields: impl IntoIterator<Item = (i16, Value)>) -> Self {
        Self(fields.into_iter().collect())
    }

    pub fn part(&self, field: i16) -> Option<&Self> {
        if let Value::Struct(part) = self.0.get(&field)? { Some(part) } else { None }
    }

    pub fn list(&self, field: i16) -> &[Value] {
        if let Some(Value::List(_, items)) = self.0.get(&field) { items } else { &[] }
    }

    pub fn parts(&self, field: i16) -> impl Iterator<Item = &Self> {
        self.list(field).iter().filter_map(|item| if let Value::Struct(part) = item { Some(part) } else { None })
    }

    pub fn bytes(&self, field: i16) -> Option<&[u8]> {
        if let Value::Bytes(bytes) = self.0.get(&field)? { Some(bytes) } else { None }
    }

    pub fn text(&self, field: i16) -> Option<&str> {
        str::from_utf8(self.bytes(field)?).ok()
    }

    pub fn number(&self, field: i16) -> Option<i64> {
        match self.0.get(&field)? {
            Value::I32(number) => Some((*number).into()),
            Value::I64(number) => Some(*number),
            _ => None,
        }
    }

    pub fn is_true(&self, field: i16) -> bool {
        matches!(self.0.get(&field), Some(Value::Bool(true)))
    }
}

impl Value {
    pub fn text(text: &str) -> Self {
        Self::Bytes(text.into())
    }

    pub fn texts<'a>(pairs: impl IntoIterator<Item = (&'a str, &'a str)>) -> Self {
        Self::Map([TType::String; 2], pairs.into_iter().map(|(key, it)| (Self::text(key), Self::text(it))).collect())
    }

    pub fn of(fields: impl IntoIterator<Item = (i16, Self)>) -> Self {
        Self::Struct(Struct::of(fields))
    }

    fn kind(&self) -> TType {
        match self {
            Self::Bool(_) => TType::Bool,
            Self::I8(_) => TType::I08,
            Self::I16(_) => TType::I16,
            Self::I32(_) => TType::I32,
            Self::I64(_) => TType::I64,
            Self::Double(_) => TType::Double,
            Self::Bytes(_) => TType::String,
            Self::Struct(_) => TType::Struct,
            Self::List(..) => TType::List,
            Self::Map(..) => TType::Map,
        }
    }
}

/// A call of a method that takes one struct.
pub fn encode_call(method: &str, request: Struct) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut output = TBinaryOutputProtocol::new(&mut bytes, true);
    output.write_message_begin(&TMessageIdentifier::new(method, TMessageType::Call, 0))?;
    write(&mut output, &Value::of([(1, Value::Struct(request))]))?;
    Ok(bytes)
}

/// The struct that the method returned.
pub fn decode_reply(bytes: &[u8]) -> Result<Struct> {
    let mut input = TBinaryInputProtocol::new(bytes, true);
    if input.read_message_begin()?.message_type == TMessageType::Exception {
        return Err(thrift::Error::read_application_error_from_in_protocol(&mut input)?.into());
    }
    match read_struct(&mut input, 0)?.0.remove(&0) {
        Some(Value::Struct(reply)) => Ok(reply),
        _ => Err(new_protocol_error(ProtocolErrorKind::InvalidData, "the reply has no result")),
    }
}

fn write(output: &mut dyn TOutputProtocol, value: &Value) -> Result<()> {
    match value {
        Value::Bool(value) => output.write_bool(*value),
        Value::I8(value) => output.write_i8(*value),
        Value::I16(value) => output.write_i16(*value),
        Value::I32(value) => output.write_i32(*value),
        Value::I64(value) => output.write_i64(*value),
        Value::Double(value) => output.write_double(*value),
        Value::Bytes(bytes) => output.write_bytes(bytes),
        Value::Struct(Struct(fields)) => {
            for (number, value) in fields {
                output.write_field_begin(&TFieldIdentifier {
                    name: None,
                    field_type: value.kind(),
                    id: Some(*number),
                })?;
                write(output, value)?;
            }
            output.write_field_stop()
        }
        Value::List(kind, items) => {
            output.write_list_begin(&TListIdentifier::new(*kind, size(items)?))?;
            items.iter().try_for_each(|item| write(output, item))
        }
        Value::Map([key, value], pairs) => {
            output.write_map_begin(&TMapIdentifier::new(*key, *value, size(pairs)?))?;
            pairs.iter().try_for_each(|(key, value)| write(output, key).and_then(|()| write(output, value)))
        }
    }
}

fn size<T>(items: &[T]) -> Result<i32> {
    items.len().try_into().map_err(|_| new_protocol_error(ProtocolErrorKind::SizeLimit, "too many items"))
}

fn read_struct(input: &mut dyn TInputProtocol, depth: usize) -> Result<Struct> {
    let mut fields = BTreeMap::new();
    loop {
        let TFieldIdentifier { field_type, id, .. } = input.read_field_begin()?;
        if field_type == TType::Stop {
            return Ok(Struct(fields));
        }
        fields.insert(id.unwrap_or_default(), read(input, field_type, depth + 1)?);
    }
}

fn read(input: &mut dyn TInputProtocol, kind: TType, depth: usize) -> Result<Value> {
    Ok(match kind {
        _ if depth > MAX_DEPTH => return Err(new_protocol_error(ProtocolErrorKind::DepthLimit, "nested too deeply")),
        TType::Bool => Value::Bool(input.read_bool()?),
        TType::I08 => Value::I8(input.read_i8()?),
        TType::I16 => Value::I16(input.read_i16()?),
        TType::I32 => Value::I32(input.read_i32()?),
        TType::I64 => Value::I64(input.read_i64()?),
        TType::Double => Value::Double(input.read_double()?),
        TType::String => Value::Bytes(input.read_bytes()?),
        TType::Struct => Value::Struct(read_struct(input, depth)?),
        TType::List | TType::Set => {
            let TListIdentifier { element_type, size } = input.read_list_begin()?;
            Value::List(element_type, (0..size).map(|_| read(input, element_type, depth + 1)).collect::<Result<_>>()?)
        }
        TType::Map => {
            let TMapIdentifier { key_type, value_type, size } = input.read_map_begin()?;
            let [key, value] = [key_type, value_type].map(|kind| kind.unwrap_or(TType::Void));
            let pairs = (0..size).map(|_| Ok((read(input, key, depth + 1)?, read(input, value, depth + 1)?)));
            Value::Map([key, value], pairs.collect::<Result<_>>()?)
        }
        other => {
            return Err(new_protocol_error(ProtocolErrorKind::InvalidData, format!("a value of the type {other}")));
        }
    })
}
