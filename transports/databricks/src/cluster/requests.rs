//! The requests of Databricks' `TCLIService`. The fields' numbers are those of its Python driver.

use std::collections::BTreeMap;

use rabbet_transport::Fetch;

use super::wire::{Struct, Value};
use crate::profile::Profile;
use crate::session::Query;

const SPARK_PROTOCOL_V7: i64 = 42247;
const PAGE_ROWS: i64 = 100_000;
const PAGE_BYTES: i64 = 10 << 20;
const TYPED_TIMESTAMPS: (&str, &str) = ("spark.thriftserver.arrowBasedRowSet.timestampAsString", "false");

pub fn open_session(profile: &Profile) -> Struct {
    const CONFIGURATION: i16 = 4;
    const CLIENT_PROTOCOL: i16 = 1282;
    const INITIAL_NAMESPACE: i16 = 1284;
    const CAN_USE_MULTIPLE_CATALOGS: i16 = 1285;
    let properties = profile.session_properties.iter().map(|(name, value)| (name.as_str(), value.as_str()));
    let namespace = (1..).zip([&profile.catalog, &profile.schema]);
    Struct::of([
        (CONFIGURATION, Value::texts(properties.chain([TYPED_TIMESTAMPS]))),
        (CLIENT_PROTOCOL, Value::I64(SPARK_PROTOCOL_V7)),
        (
            INITIAL_NAMESPACE,
            Value::of(namespace.filter_map(|(field, name)| Some((field, Value::text(name.as_ref()?))))),
        ),
        (CAN_USE_MULTIPLE_CATALOGS, Value::Bool(true)),
    ])
}

/// A short statement's answer has its state and its first rows too. Rows come in answers, and never from storage.
pub fn execute_statement(session: &Struct, query: &Query<'_>) -> Struct {
    const STATEMENT: i16 = 2;
    const CONF_OVERLAY: i16 = 3;
    const RUN_ASYNC: i16 = 4;
    const GET_DIRECT_RESULTS: i16 = 1281;
    const CAN_READ_ARROW_RESULT: i16 = 1282;
    const CAN_DOWNLOAD_RESULT: i16 = 1283;
    const CAN_DECOMPRESS_LZ4_RESULT: i16 = 1284;
    /// For timestamps, decimals and nested types.
    const USE_ARROW_NATIVE_TYPES: i16 = 1286;
    const RESULT_ROW_LIMIT: i16 = 1287;
    let tags = listed(query.tags);
    let overlay = [TYPED_TIMESTAMPS, ("query_tags", &tags)].into_iter().filter(|(_, value)| !value.is_empty());
    let limit = if let Fetch::First(rows @ 1..) = query.fetch { i64::try_from(rows).ok() } else { None };
    let mut request = about(session);
    request.0.extend([
        (STATEMENT, Value::text(query.sql)),
        (CONF_OVERLAY, Value::texts(overlay)),
        (RUN_ASYNC, Value::Bool(true)),
        (GET_DIRECT_RESULTS, Value::of([(1, Value::I64(PAGE_ROWS)), (2, Value::I64(PAGE_BYTES))])),
        (CAN_READ_ARROW_RESULT, Value::Bool(true)),
        (CAN_DOWNLOAD_RESULT, Value::Bool(false)),
        (CAN_DECOMPRESS_LZ4_RESULT, Value::Bool(false)),
        (USE_ARROW_NATIVE_TYPES, Value::of([1, 2, 3].map(|field| (field, Value::Bool(true))))),
    ]);
    request.0.extend(limit.map(|rows| (RESULT_ROW_LIMIT, Value::I64(rows))));
    request
}

pub fn fetch_results(operation: &Struct) -> Struct {
    const ORIENTATION: i16 = 2;
    const MAX_ROWS: i16 = 3;
    const MAX_BYTES: i16 = 1281;
    const NEXT: Value = Value::I32(0);
    let mut request = about(operation);
    request.0.extend([(ORIENTATION, NEXT), (MAX_ROWS, Value::I64(PAGE_ROWS)), (MAX_BYTES, Value::I64(PAGE_BYTES))]);
    request
}

/// A request that has only the handle of a session or of an operation.
pub fn about(handle: &Struct) -> Struct {
    Struct::of([(1, Value::Struct(handle.clone()))])
}

/// As `key:value,key:value`.
fn listed(tags: &BTreeMap<String, String>) -> String {
    let escaped = |text: &str| text.replace('\\', r"\\").replace(':', r"\:").replace(',', r"\,");
    tags.iter().map(|(key, value)| format!("{}:{}", escaped(key), escaped(value))).collect::<Vec<_>>().join(",")
}
