//! `overrides`: the requests that an adapter with a parent answers itself.

use std::path::Path;

use rabbet_contract::Descriptor;
use rabbet_report::{Diagnostic, Result};
use regex::Regex;

/// Each function of `Dialect` that answers a request by itself, with the contract's name for that request.
const FUNCTIONS: [(&str, &str); 21] = [
    ("metadata", "metadata"),
    ("metadata_call", "metadata-call"),
    ("metadata_rows", "metadata-rows"),
    ("lock", "lock"),
    ("upsert", "upsert"),
    ("merge", "upsert.merge"),
    ("delete_insert", "upsert.delete+insert"),
    ("microbatch", "upsert.microbatch"),
    ("keyed_upsert", "upsert.auto"),
    ("first_build", "first-build"),
    ("probe", "probe"),
    ("widen", "widen"),
    ("bulk_load", "bulk-load"),
    ("tokens", "tokens"),
    ("proof", "ask"),
    ("survey_session", "survey-session"),
    ("survey_relations", "survey-relations"),
    ("read", "read"),
    ("land", "land"),
    ("advance", "advance"),
    ("call", "call"),
];
/// The other functions of `Dialect`, each of which is a part of one of those.
const PARTS: [(&str, &str); 5] = [
    ("lock_session", "lock"),
    ("look_up", "lock"),
    ("null_safe_equal", "upsert"),
    ("index_key", "first-build"),
    ("empty_batch_is_harmless", "probe"),
];
const METADATA: [&str; 7] = ["schemas", "relations", "dependents", "columns", "indexes", "catalog", "grants"];
const QUESTIONS: [&str; 7] = ["surroundings", "functions", "fittings", "digests", "commits", "snapshot", "read_only"];

/// An entry may have the trait's name for a function, or the contract's.
pub fn in_contract(entry: &str) -> Result<String> {
    let (function, kind) = entry.split_at(entry.find('.').unwrap_or(entry.len()));
    if let Some((_, named)) = FUNCTIONS.iter().find(|(own, named)| *own == function || *named == function) {
        return Ok(format!("{named}{kind}"));
    }
    let (error, names) = (format!("`overrides` cannot list `{entry}`"), FUNCTIONS.map(|(own, _)| own));
    Err(match PARTS.iter().find(|(part, _)| *part == function) {
        Some((_, whole)) => Diagnostic::parsing(error).hint(format!("it is a part of `{whole}`, so list that")),
        None => Diagnostic::parsing(error).hint(format!("it can list: {}", names.join(", "))).suggest(function, names),
    })
}

/// Fails if what follows a dot is no kind of that request.
pub fn check_kinds(descriptor: &Descriptor) -> Result<()> {
    for (function, kind) in descriptor.overrides.iter().filter_map(|entry| entry.split_once('.')) {
        let kinds: Vec<&str> = match function {
            "metadata" => METADATA.into(),
            "ask" => QUESTIONS.into(),
            "upsert" | "first-build" | "probe" => descriptor.capabilities.strategies.iter().map(|it| &**it).collect(),
            "call" => descriptor.methods.iter().map(String::as_str).collect(),
            _ => Vec::new(),
        };
        if !kinds.contains(&kind) {
            let hint = if kinds.is_empty() {
                format!("list `{function}` alone")
            } else {
                format!("it has: {}", kinds.join(", "))
            };
            let error = Diagnostic::parsing(format!("`overrides` lists `{function}.{kind}`, which is never asked"));
            return Err(error.hint(hint).suggest(kind, kinds));
        }
    }
    Ok(())
}

/// A warning for each function that the adapter's Rust has, and that its parent would answer all the same.
pub fn unlisted(folder: &Path, descriptor: &Descriptor) -> Result<Vec<String>> {
    let Some(parent) = &descriptor.parent else { return Ok(Vec::new()) };
    let implementation = Regex::new(r"(?s)impl\s+(\w+::)?Dialect\s+for.*?(\n\}|\z)");
    let implementation = implementation.map_err(|error| Diagnostic::runtime(error.to_string()))?;
    let mut code = String::new();
    for file in crate::macros::files_under(&folder.join("src"), "rs")? {
        code.extend(implementation.find_iter(rabbet_files::read_text(&file)?.as_str()).map(|found| found.as_str()));
    }
    let is_listed = |named: &str| {
        let is_within = |narrow: &str, wide: &str| narrow.split('.').next() == Some(wide) || narrow == wide;
        descriptor.overrides.iter().any(|entry| is_within(entry, named) || is_within(named, entry))
    };
    let written = FUNCTIONS.iter().chain(&PARTS).filter(|(own, _)| code.contains(&format!("fn {own}(")));
    let warning = |(own, named): &(&str, &str)| {
        format!("`{own}` is never called: `{parent}` answers in its place, until `overrides` lists `{named}`")
    };
    Ok(written.filter(|(_, named)| !is_listed(named)).map(warning).collect())
}
