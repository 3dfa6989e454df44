//! Works out how the `external` materialization writes a file, and reads it back.

use std::collections::BTreeMap;

use rabbet_sdk::Fault;
use rabbet_sdk::serde_json::{self, Value, json};
use rabbet_sdk::sql::{commas, literal};
use serde::Deserialize;

/// By lower-case name.
type Options = BTreeMap<String, String>;

const COMPRESSIONS: [(&str, &str); 2] = [("gzip", "gz"), ("zstd", "zst")];
const FORMATS: [&str; 3] = ["csv", "json", "parquet"];

/// Each read option of a CSV file, with the write options that it must agree with.
const CSV_MIRRORS: [(&str, &[&str]); 6] = [
    ("delim", &["delim", "delimiter", "sep"]),
    ("dateformat", &["dateformat", "date_format"]),
    ("timestampformat", &["timestampformat", "timestamp_format"]),
    ("quote", &["quote"]),
    ("escape", &["escape"]),
    ("nullstr", &["nullstr", "null"]),
];

#[derive(Deserialize)]
struct Request {
    /// Given by the model, or else made from `stem`.
    location: Option<String>,
    stem: String,
    write_options: BTreeMap<String, Value>,
    /// By format.
    read_options: BTreeMap<String, Option<BTreeMap<String, Value>>>,
    columns: Vec<String>,
    /// What to read, if not what was written at `location`.
    files: Option<String>,
}

pub fn text_of(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn unquoted(value: &str) -> String {
    match value.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')) {
        Some(inner) => inner.replace("''", "'"),
        None => value.to_owned(),
    }
}

fn is_off(value: &str) -> bool {
    matches!(unquoted(value).to_lowercase().as_str(), "false" | "0" | "f" | "no" | "n")
}

/// Gives `location`, `write_options` and `reader` as SQL, and `keeps_columns`: whether a file with no rows still
/// tells its columns. `path`, `files`, `format` and the settled `options` are plain text.
pub fn describe(request: &Value) -> Result<Value, Fault> {
    let request: Request = serde_json::from_value(request.clone())
        .map_err(|error| Fault::new(format!("the `external` config is not valid: {error}")))?;
    let mut options: Options = request.write_options.iter().map(|(k, v)| (k.to_lowercase(), text_of(v))).collect();
    if options.len() < request.write_options.len() {
        return Err(Fault::new("`options` sets one option twice, in different letter case"));
    }
    let location = request.location.clone().unwrap_or_else(|| match options.contains_key("partition_by") {
        true => request.stem.clone(),
        false => format!("{}.{}", request.stem, options.get("format").map_or("parquet", String::as_str)),
    });
    let format = settle_format(&location, &mut options)?;
    let files = request.files.clone().unwrap_or_else(|| files_of(&location, &format, &options));
    let arguments = read_options(&request, &format, &options).into_iter().map(|(name, sql)| format!("{name} = {sql}"));
    Ok(json!({
        "location": literal(&location),
        "write_options": commas(options.iter().map(|(name, value)| write_option(name, value))),
        "reader": format!("read_{format}({})", commas([literal(&files)].into_iter().chain(arguments))),
        "keeps_columns": format == "parquet" && files == location,
        "path": location,
        "files": files,
        "format": format,
        "options": options,
    }))
}

/// Fills in the format and compression that the file's name implies.
fn settle_format(location: &str, options: &mut Options) -> Result<String, Fault> {
    if !options.contains_key("format") {
        let name = location.rsplit('/').next().unwrap_or_default().to_lowercase();
        let mut extensions: Vec<_> = name.split('.').skip(1).collect();
        if let Some((compression, _)) = COMPRESSIONS.iter().find(|(_, ending)| extensions.last() == Some(ending)) {
            extensions.pop();
            options.entry("compression".into()).or_insert(compression.to_string());
        }
        let fallback = if options.contains_key("delimiter") { "csv" } else { "parquet" };
        options.insert("format".into(), extensions.last().unwrap_or(&fallback).to_string());
    }
    let format = unquoted(&options["format"]).to_lowercase();
    if !FORMATS.contains(&format.as_str()) {
        return Err(Fault::new(format!("`external` cannot read the format `{format}` back"))
            .hint(format!("set `format` to one of {}", commas(FORMATS))));
    }
    if format == "csv" {
        options.entry("header".into()).or_insert("true".into());
    }
    Ok(format)
}

fn write_option(name: &str, value: &str) -> String {
    match name {
        "delimiter" | "quote" | "escape" | "null" => format!("{name} {}", literal(&unquoted(value))),
        "partition_by" if !value.starts_with('(') => format!("{name} ({value})"),
        _ => format!("{name} {value}"),
    }
}

fn partition_columns(options: &Options) -> Vec<String> {
    let names = options.get("partition_by").map(|list| list.split(',')).into_iter().flatten();
    names.map(|name| name.trim_matches(['(', ')', '"', ' ']).to_lowercase()).collect()
}

/// The location, or a pattern for the files under it.
fn files_of(location: &str, format: &str, options: &Options) -> String {
    let depth = partition_columns(options).len();
    let is_split = options.get("per_thread_output").is_some_and(|value| !is_off(value))
        || ["file_size_bytes", "row_groups_per_file"].iter().any(|name| options.contains_key(*name));
    if depth == 0 && !is_split {
        return location.to_owned();
    }
    let extension = options.get("file_extension").map_or(format.to_owned(), |extension| unquoted(extension));
    let compression = options.get("compression").map(|name| unquoted(name).to_lowercase());
    let ending = COMPRESSIONS
        .iter()
        .find(|(name, ending)| {
            format != "parquet" && compression.as_deref() == Some(name) && !extension.ends_with(ending)
        })
        .map(|(_, ending)| format!(".{ending}"));
    format!("{location}{}/*.{}{}", "/*".repeat(depth), extension.trim_start_matches('.'), ending.unwrap_or_default())
}

fn as_sql(value: &Value) -> String {
    match value {
        Value::String(text) => literal(text),
        Value::Array(items) => format!("[{}]", commas(items.iter().map(as_sql))),
        Value::Object(map) => {
            format!("{{{}}}", commas(map.iter().map(|(k, v)| format!("{}: {}", literal(k), as_sql(v)))))
        }
        other => other.to_string(),
    }
}

/// The model's read options as SQL, over those that follow from how the file was written.
fn read_options(request: &Request, format: &str, written: &Options) -> Options {
    let given = request.read_options.get(format).into_iter().flatten().flatten();
    let mut options: Options = given.map(|(name, value)| (name.to_lowercase(), as_sql(value))).collect();
    if let Some(compression) = written.get("compression").filter(|_| format != "parquet") {
        options.entry("compression".into()).or_insert(literal(&unquoted(compression)));
    }
    if format != "csv" {
        return options;
    }
    for (name, spellings) in CSV_MIRRORS {
        let value = spellings.iter().find_map(|spelling| written.get(*spelling));
        if let Some(value) = value.filter(|_| !spellings.iter().any(|spelling| options.contains_key(*spelling))) {
            options.insert(name.into(), literal(&unquoted(value)));
        }
    }
    if written.get("header").is_some_and(|header| is_off(header)) && !options.contains_key("header") {
        options.insert("header".into(), "false".into());
        let partitions = partition_columns(written);
        let names: Vec<_> = request.columns.iter().filter(|name| !partitions.contains(&name.to_lowercase())).collect();
        if !names.is_empty() && !["names", "column_names", "columns"].iter().any(|name| options.contains_key(*name)) {
            options.insert("names".into(), as_sql(&json!(names)));
        }
    }
    options
}
