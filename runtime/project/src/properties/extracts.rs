//! Reads a source's `extract` config, and points the source at its copy.

use rabbet_manifest::{Extract, OriginTable, Refresh, Source, Value};
use rabbet_report::{Diagnostic, Result};

use crate::parser::Parser;
use crate::python_text::md5_hex;

const KEYS: [&str; 7] = ["connection", "target", "schema", "refresh", "max_rows", "max_bytes", "types"];

/// `database` is the one that the property file gives, if any.
pub fn redirect(parser: &Parser, source: &mut Source, database: Option<String>) -> Result<()> {
    let settings = match source.config.get("extract") {
        None | Some(Value::Null | Value::Bool(false)) => return Ok(()),
        Some(Value::Object(settings)) => settings.clone(),
        Some(_) => {
            return Err(
                Diagnostic::parsing("`extract` must be a mapping").hint("write `extract: {connection: PROFILE}`")
            );
        }
    };
    if let Some(key) = settings.keys().find(|key| !KEYS.contains(&key.as_str())) {
        let error = Diagnostic::parsing(format!("`extract` has no setting `{key}`"));
        return Err(error.hint(format!("its settings are: {}", KEYS.join(", "))).suggest(key, KEYS));
    }
    let wrong = |key: &str, wanted: &str| {
        Diagnostic::parsing(format!(
            "`extract.{key}` must be {wanted}, not {}",
            settings.get(key).unwrap_or(&Value::Null)
        ))
    };
    // `env_var` gives text, so a number may come as either.
    let text = |key: &str| match settings.get(key) {
        None | Some(Value::Null) => Ok(None),
        Some(Value::String(text)) if !text.trim().is_empty() => Ok(Some(text.trim().to_owned())),
        Some(Value::Number(number)) => Ok(Some(number.to_string())),
        Some(_) => Err(wrong(key, "a name")),
    };
    let cap = |key: &str| {
        let number = text(key).ok().and_then(|text| text.map(|text| text.parse::<u64>()).transpose().ok());
        number.ok_or_else(|| wrong(key, "a whole number, zero or more"))
    };
    let connection = text("connection")?.ok_or_else(|| {
        Diagnostic::parsing("`extract` has no `connection`").hint("name the origin's profile in profiles.yml")
    })?;
    let refresh = match text("refresh").as_ref().map(Option::as_deref) {
        Ok(None | Some("always")) => Refresh::Always,
        Ok(Some("on_change")) => Refresh::OnChange,
        _ => return Err(wrong("refresh", "`always` or `on_change`")),
    };

    let portable_types = match text("types").as_ref().map(Option::as_deref) {
        Ok(None | Some("own")) => false,
        Ok(Some("portable")) => true,
        _ => return Err(wrong("types", "`own` or `portable`")),
    };

    let target = parser.globals.target();
    let fit = |name: String| shortened(name, target.descriptor.relations.max_name_length);
    let schema = fit(text("schema")?.unwrap_or_else(|| format!("{connection}_ext")));
    let origin = OriginTable {
        database,
        schema: std::mem::replace(&mut source.schema, schema),
        identifier: std::mem::replace(&mut source.identifier, fit(format!("{}__{}", source.source_name, source.name))),
        quoting: source.quoting,
    };
    let (max_rows, max_bytes) = (cap("max_rows")?, cap("max_bytes")?);
    source.extract =
        Some(Extract { connection, target: text("target")?, refresh, max_rows, max_bytes, portable_types, origin });
    source.database = target.database.clone();

    // Every way to reach the copy must spell it alike, and a name such as `my-db_ext` needs its quotes.
    let usual = target.descriptor.relations.quoting;
    let is_odd = |name: &str| !name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    source.quoting.database = Some(usual.database);
    source.quoting.schema = Some(usual.schema || is_odd(&source.schema));
    source.quoting.identifier = Some(usual.identifier || is_odd(&source.identifier));
    Ok(())
}

/// A name that is too long is cut, and marked with a hash, so that no two meet.
fn shortened(name: String, most: Option<usize>) -> String {
    match most.filter(|most| name.len() > *most) {
        Some(most) => format!("{}_{}", &name[..name.floor_char_boundary(most.saturating_sub(9))], &md5_hex(&name)[..8]),
        None => name,
    }
}
