//! DuckDB's logical types: their names, and how their vectors are laid out.

use crate::ffi::{Api, Handle, Owned};

pub const VARCHAR: u32 = 17;

pub struct Type {
    /// As `typeof` spells it.
    pub name: String,
    pub layout: Layout,
}

pub enum Layout {
    Null,
    Boolean,
    Integer(Width),
    Float,
    Double,
    Decimal {
        width: Width,
        scale: usize,
    },
    BigNumber,
    Text,
    Json,
    Bytes,
    Bits,
    Uuid,
    Date,
    /// In ticks of so many nanoseconds.
    Time {
        tick: i64,
    },
    TimeWithZone,
    Timestamp {
        tick: i64,
        zoned: bool,
    },
    Interval,
    Enum {
        width: Width,
        labels: Vec<String>,
    },
    List(Box<Type>),
    Array(Box<Type>, usize),
    Map(Box<Type>, Box<Type>),
    Struct(Vec<(String, Type)>),
    /// Stored as a struct whose first field says which of the others is set.
    Union(Vec<(String, Type)>),
    Unreadable,
}

#[derive(Clone, Copy)]
pub enum Width {
    I8,
    I16,
    I32,
    I64,
    I128,
    U8,
    U16,
    U32,
    U64,
    U128,
}

impl Type {
    /// # Safety
    /// `handle` is a logical type that the caller owns, and gives up.
    pub unsafe fn take(api: &Api, handle: Handle) -> Self {
        unsafe {
            let _owner = Owned::new(handle, api.destroy_logical_type);
            let (name, layout) = describe(api, handle);
            match api.take_text((api.logical_type_get_alias)(handle)) {
                Some(name) if name == "JSON" && matches!(layout, Layout::Text) => Self { name, layout: Layout::Json },
                alias => Self { name: alias.unwrap_or(name), layout },
            }
        }
    }
}

/// The numbers are those of `duckdb_type`.
unsafe fn describe(api: &Api, handle: Handle) -> (String, Layout) {
    unsafe {
        let child = |get: unsafe extern "C" fn(Handle) -> Handle| Box::new(Type::take(api, get(handle)));
        let width = |get: unsafe extern "C" fn(Handle) -> u32| match scalar(get(handle)).1 {
            Layout::Integer(width) => Some(width),
            _ => None,
        };
        let fields = || -> Vec<(String, Type)> {
            let field = |index| {
                let name = api.take_text((api.struct_type_child_name)(handle, index)).unwrap_or_default();
                (name, Type::take(api, (api.struct_type_child_type)(handle, index)))
            };
            (0..(api.struct_type_child_count)(handle)).map(field).collect()
        };
        match (api.get_type_id)(handle) {
            19 => {
                let (digits, scale) = ((api.decimal_width)(handle), usize::from((api.decimal_scale)(handle)));
                let layout = width(api.decimal_internal_type).map(|width| Layout::Decimal { width, scale });
                (format!("DECIMAL({digits},{scale})"), layout.unwrap_or(Layout::Unreadable))
            }
            23 => {
                let label = |index: u32| api.take_text((api.enum_dictionary_value)(handle, index.into()));
                let labels: Vec<_> = (0..(api.enum_dictionary_size)(handle)).filter_map(label).collect();
                let quoted: Vec<_> = labels.iter().map(|label| format!("'{}'", label.replace('\'', "''"))).collect();
                let layout = width(api.enum_internal_type).map(|width| Layout::Enum { width, labels });
                (format!("ENUM({})", quoted.join(", ")), layout.unwrap_or(Layout::Unreadable))
            }
            24 => {
                let item = child(api.list_type_child_type);
                (format!("{}[]", item.name), Layout::List(item))
            }
            25 => {
                let fields = fields();
                (format!("STRUCT({})", field_list(&fields)), Layout::Struct(fields))
            }
            26 => {
                let (key, value) = (child(api.map_type_key_type), child(api.map_type_value_type));
                (format!("MAP({}, {})", key.name, value.name), Layout::Map(key, value))
            }
            28 => {
                let members: Vec<_> = fields().into_iter().skip(1).collect();
                (format!("UNION({})", field_list(&members)), Layout::Union(members))
            }
            33 => {
                let (item, size) = (child(api.array_type_child_type), (api.array_type_array_size)(handle) as usize);
                (format!("{}[{size}]", item.name), Layout::Array(item, size))
            }
            id => {
                let (name, layout) = scalar(id);
                (name.to_owned(), layout)
            }
        }
    }
}

fn scalar(id: u32) -> (&'static str, Layout) {
    match id {
        1 => ("BOOLEAN", Layout::Boolean),
        2 => ("TINYINT", Layout::Integer(Width::I8)),
        3 => ("SMALLINT", Layout::Integer(Width::I16)),
        4 => ("INTEGER", Layout::Integer(Width::I32)),
        5 => ("BIGINT", Layout::Integer(Width::I64)),
        6 => ("UTINYINT", Layout::Integer(Width::U8)),
        7 => ("USMALLINT", Layout::Integer(Width::U16)),
        8 => ("UINTEGER", Layout::Integer(Width::U32)),
        9 => ("UBIGINT", Layout::Integer(Width::U64)),
        10 => ("FLOAT", Layout::Float),
        11 => ("DOUBLE", Layout::Double),
        12 => ("TIMESTAMP", Layout::Timestamp { tick: 1_000, zoned: false }),
        13 => ("DATE", Layout::Date),
        14 => ("TIME", Layout::Time { tick: 1_000 }),
        15 => ("INTERVAL", Layout::Interval),
        16 => ("HUGEINT", Layout::Integer(Width::I128)),
        VARCHAR => ("VARCHAR", Layout::Text),
        18 => ("BLOB", Layout::Bytes),
        20 => ("TIMESTAMP_S", Layout::Timestamp { tick: 1_000_000_000, zoned: false }),
        21 => ("TIMESTAMP_MS", Layout::Timestamp { tick: 1_000_000, zoned: false }),
        22 => ("TIMESTAMP_NS", Layout::Timestamp { tick: 1, zoned: false }),
        27 => ("UUID", Layout::Uuid),
        29 => ("BIT", Layout::Bits),
        30 => ("TIME WITH TIME ZONE", Layout::TimeWithZone),
        31 => ("TIMESTAMP WITH TIME ZONE", Layout::Timestamp { tick: 1_000, zoned: true }),
        32 => ("UHUGEINT", Layout::Integer(Width::U128)),
        35 => ("BIGNUM", Layout::BigNumber),
        36 => ("\"NULL\"", Layout::Null),
        39 => ("TIME_NS", Layout::Time { tick: 1 }),
        40 => ("GEOMETRY", Layout::Bytes),
        41 => ("VARIANT", Layout::Unreadable),
        42 => ("TIMESTAMPTZ_NS", Layout::Timestamp { tick: 1, zoned: true }),
        _ => ("UNKNOWN", Layout::Unreadable),
    }
}

fn field_list(fields: &[(String, Type)]) -> String {
    let spell = |(name, kind): &(String, Type)| {
        let is_plain = name
            .chars()
            .enumerate()
            .all(|(at, c)| c.is_ascii_alphabetic() || c == '_' || (at > 0 && c.is_ascii_digit()));
        let name = if is_plain { name.clone() } else { crate::quote_name(name) };
        format!("{name} {}", kind.name).trim_start().to_owned()
    };
    fields.iter().map(spell).collect::<Vec<_>>().join(", ")
}
