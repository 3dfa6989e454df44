//! Type names, and the wrappers around them. A column holds no null unless its type says so.

/// The types that cannot be made `Nullable`, by the start of their names in lower case.
const COMPOSITES: [&str; 15] = [
    "array",
    "map",
    "tuple",
    "nested",
    "aggregatefunction",
    "simpleaggregatefunction",
    "variant",
    "dynamic",
    "json",
    "object",
    "point",
    "ring",
    "linestring",
    "polygon",
    "multi",
];

/// What a wrapper such as `Array` is around.
pub fn inside<'a>(wrapper: &str, data_type: &'a str) -> Option<&'a str> {
    data_type.trim().strip_prefix(wrapper)?.trim_start().strip_prefix('(')?.strip_suffix(')')
}

/// The type less `LowCardinality` and `Nullable`.
pub fn bare(data_type: &str) -> &str {
    let inner = inside("LowCardinality", data_type).unwrap_or(data_type);
    inside("Nullable", inner).unwrap_or(inner).trim()
}

pub fn is_nullable(data_type: &str) -> bool {
    inside("Nullable", inside("LowCardinality", data_type).unwrap_or(data_type)).is_some()
}

pub fn is_scalar(data_type: &str) -> bool {
    let name = bare(data_type).to_lowercase();
    !COMPOSITES.iter().any(|composite| name.starts_with(composite))
}

pub fn is_integer(data_type: &str) -> bool {
    bare(data_type).trim_start_matches('U').strip_prefix("Int").is_some_and(|bits| bits.parse::<u16>().is_ok())
}

/// The type that also holds a null, if there is one.
pub fn nullable(data_type: &str) -> Option<String> {
    let nullable = format!("Nullable({})", bare(data_type));
    let has_dictionary = inside("LowCardinality", data_type).is_some();
    is_scalar(data_type).then(|| if has_dictionary { format!("LowCardinality({nullable})") } else { nullable })
}

/// The quoted zone of a `DateTime` or `DateTime64`, if it has its own.
pub fn zone(data_type: &str) -> Option<&str> {
    data_type.get(data_type.find('\'')?..=data_type.rfind('\'')?)
}
