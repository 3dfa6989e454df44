//! Matches a resource by its qualified name, its place on disk, or a config's value.

use std::path::Path;

use rabbet_manifest::{Outline, Resource, Value};

use super::wildcard::{components, has_wildcard, matches, matching_prefixes};

/// The value of an `fqn:` criterion.
pub(super) struct QualifiedName<'a> {
    whole: &'a str,
    /// The leading parts that have no wildcard.
    exact: Vec<&'a str>,
    /// All that follows them.
    wild: Option<&'a str>,
    /// The last two parts as one word, so that `orders.v2` and `orders_v2` are alike.
    versioned: String,
}

impl<'a> QualifiedName<'a> {
    pub fn new(whole: &'a str) -> Self {
        let parts: Vec<_> = whole.split('.').collect();
        let exact: Vec<_> = parts.iter().copied().take_while(|part| !has_wildcard(part)).collect();
        let wild = whole.splitn(exact.len() + 1, '.').nth(exact.len());
        Self { whole, exact, wild, versioned: parts[parts.len().saturating_sub(2)..].join("_") }
    }

    pub fn matches(&self, member: &Outline) -> bool {
        let mut from_end = member.fqn.iter().rev();
        let name = match (from_end.next(), from_end.next()) {
            (Some(version), Some(name)) if member.is_versioned => {
                if format!("{name}_{version}") == self.versioned {
                    return true;
                }
                name
            }
            (Some(name), _) => name,
            (None, _) => return false,
        };
        name == self.whole
            || (!self.whole.contains('.') && self.wild.is_some() && matches(self.whole, name))
            || self.is_prefix_of(member.fqn.iter())
            || self.is_prefix_of(member.fqn.iter().skip(1))
    }

    fn is_prefix_of<'f>(&self, fqn: impl Iterator<Item = &'f str>) -> bool {
        let mut parts = fqn.flat_map(|segment| segment.split('.'));
        self.exact.iter().all(|exact| parts.next() == Some(exact))
            && self.wild.is_none_or(|wild| {
                let rest: Vec<_> = parts.collect();
                !rest.is_empty() && matches(wild, &rest.join("."))
            })
    }
}

/// The value of a `path:` criterion.
pub(super) struct PathPattern<'a> {
    parts: Vec<&'a str>,
    project_dir: &'a Path,
    root_package: Option<&'a str>,
}

impl<'a> PathPattern<'a> {
    pub fn new(pattern: &'a str, project_dir: &'a Path, root_package: Option<&'a str>) -> Self {
        let relative = Path::new(pattern).strip_prefix(project_dir).ok().and_then(Path::to_str).unwrap_or(pattern);
        Self { parts: components(relative), project_dir, root_package }
    }

    /// True for a file that it names, for all under a folder that it names, and for what a named YAML file describes.
    pub fn matches(&self, member: &Outline) -> bool {
        // A package's paths start at its own root. As in dbt, they count only if the project has the same path.
        let is_in_project = |path: &[&str]| {
            self.root_package.is_none_or(|root| root == member.package_name)
                || self.project_dir.join(path.join("/")).exists()
        };
        let file = components(member.original_file_path);
        let matched = matching_prefixes(&self.parts, &file);
        if (0..matched.len()).any(|length| matched[length] && is_in_project(&file[..length])) {
            return true;
        }
        member.patch_path.and_then(|path| path.split_once("://")).is_some_and(|(_, path)| {
            let file = components(path);
            matching_prefixes(&self.parts, &file)[file.len()] && is_in_project(&file)
        })
    }
}

pub(super) fn file_name_matches(member: &Outline, pattern: &str) -> bool {
    let name = member.original_file_path.rsplit(['/', '\\']).next().unwrap_or_default();
    matches(pattern, name) || name.rsplit_once('.').is_some_and(|(stem, _)| matches(pattern, stem))
}

/// Whether the config under `keys` is `wanted`, or is a list that holds it.
pub(super) fn config_matches(member: Resource, keys: &[String], wanted: &str) -> bool {
    let is_wanted = |value: &Value| match value {
        Value::String(text) if keys == ["severity"] => text.eq_ignore_ascii_case(wanted),
        Value::String(text) => text == wanted,
        Value::Bool(_) | Value::Number(_) => value.to_string().eq_ignore_ascii_case(wanted),
        _ => false,
    };
    let value = keys
        .split_first()
        .and_then(|(first, rest)| rest.iter().try_fold(member.config().get(first)?, |value, key| value.get(key)));
    value.is_some_and(|value| value.as_array().map_or_else(|| is_wanted(value), |items| items.iter().any(is_wanted)))
}
