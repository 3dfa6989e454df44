//! Gives a fault its line in the user's file, and a guess at what was meant.

use std::sync::{Arc, LazyLock};

use rabbet_files::yaml;
use rabbet_manifest::Compiled;
use rabbet_report::{Diagnostic, Heading, Location, SqlPlace, nearest};
use rabbet_sql::dotted_names;
use regex::Regex;

use super::Check;

/// Warehouses quote the name that they could not find.
static QUOTED_NAME: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(r#"["'`]([\w$.]+)["'`]"#).ok());

impl Check<'_, '_, '_> {
    pub(super) fn pointed(&self, mut error: Diagnostic) -> Diagnostic {
        let (run, mut progress) = (self.worker.run, self.progress.clone());
        if let (Heading::Database, Some(compiled)) = (error.heading, &mut progress.compiled) {
            let culprits = self.culprits(&error);
            error.in_sql = error.in_sql.take().or_else(|| place_of(compiled, self.first_use(culprits.first()?)?));
            error.hint = culprits.iter().take(2).find_map(|name| self.suggestion(name)).or(error.hint.take());
            // Without the file, the error shows the statement instead.
            _ = run.workspace.write_compiled(self.node, None, Arc::make_mut(compiled));
        }
        let mut error = run.blame(Some(self.node), &progress, error);
        if let Some(test) = self.node.as_generic_test().filter(|_| error.in_source.is_none()) {
            let tested = test.file_key_name.iter().filter_map(|key| Some(key.split_once('.')?.1));
            let names: Vec<_> = tested.chain(test.column_name.as_deref()).collect();
            error.in_source = self.in_yaml(&self.node.package_name, &self.node.original_file_path, &names);
        }
        self.about(error)
    }

    /// The names that the error is most likely about: those that it quotes, and the one that it points at.
    pub(super) fn culprits(&self, error: &Diagnostic) -> Vec<String> {
        let headline = error.message.lines().next().unwrap_or_default();
        let quoted = QUOTED_NAME.iter().flat_map(|pattern| pattern.captures_iter(headline));
        let quoted = quoted.filter_map(|found| Some(found.get(1)?.as_str().rsplit('.').next()?.to_owned()));
        let pointed = error.in_sql.as_ref().and_then(|place| {
            let mut names = self.names_in(&place.sql).into_iter();
            names.find(|(range, _)| range.contains(&place.offset)).map(|(_, name)| name)
        });
        pointed.into_iter().chain(quoted).collect()
    }

    /// The bytes of each dotted name, and its last part.
    fn names_in(&self, sql: &str) -> Vec<(std::ops::Range<usize>, String)> {
        let descriptor = self.worker.run.workspace.warehouse.descriptor();
        let names = dotted_names(sql, &descriptor.syntax, &descriptor.relations, descriptor.relations.letter_case);
        let spanned = names
            .into_iter()
            .map(|(tokens, mut parts)| Some((tokens.first()?.start..tokens.last()?.end(), parts.pop()?)));
        spanned.flatten().collect()
    }

    fn first_use(&self, name: &str) -> Option<usize> {
        let mut names = self.names_in(self.progress.compiled_code()?).into_iter();
        names.find(|(_, used)| used.eq_ignore_ascii_case(name)).map(|(range, _)| range.start)
    }

    fn suggestion(&self, name: &str) -> Option<String> {
        let names = |columns: Vec<rabbet_warehouse::TypedColumn>| Vec::from_iter(columns.into_iter().map(|it| it.name));
        let has = |columns: &[String], name: &str| columns.iter().any(|column| column.eq_ignore_ascii_case(name));
        let mut known = Vec::new();
        for parent in &self.parents {
            let built = parent.relation.as_ref().and_then(|it| self.built_columns(it)).map(names).unwrap_or_default();
            let now = parent.shape.as_ref().map_or_else(|| built.clone(), |shape| names(shape.columns.clone()));
            if has(&built, name) && !has(&now, name) {
                let added: Vec<_> = now.iter().filter(|it| !has(&built, it)).map(|it| format!("`{it}`")).collect();
                let instead =
                    if added.is_empty() { String::new() } else { format!("; it now has {}", added.join(", ")) };
                return Some(format!("`{name}` is no longer a column of {}{instead}", parent.resource.name()));
            }
            known.extend(now);
        }
        let meant = nearest(name, known.iter().map(String::as_str)).filter(|_| !has(&known, name))?;
        Some(format!("did you mean `{meant}`?"))
    }

    pub(super) fn last_mention(&self, word: &str) -> Option<Location> {
        let node = self.node;
        let offset = node.raw_code.to_ascii_lowercase().rfind(&word.to_ascii_lowercase())?;
        let at = Location::of_offset(&node.original_file_path, &node.raw_code, offset);
        Some(Location { line: at.line.map(|line| line + node.lines_before_code), ..at })
    }

    /// The node's entry in its property file, or that of one of its columns.
    pub(super) fn in_properties(&self, column: &[&str]) -> Option<Location> {
        let (package, path) = self.node.patch_path.as_ref()?.split_once("://")?;
        self.in_yaml(package, path, &[&[self.node.name.as_str()], column].concat())
    }

    /// The entry with the last of these names, each of which is under the one before.
    fn in_yaml(&self, package: &str, path: &str, names: &[&str]) -> Option<Location> {
        let package = self.worker.run.workspace.packages.iter().find(|it| it.name == package)?;
        let text = rabbet_files::read_text(&package.root.join(path)).ok()?;
        let file = yaml::parse(text.as_str(), path).ok()?;
        let entry = names.iter().fold(&file, |within, name| entry_named(within, name).unwrap_or(within));
        Some(entry.get("name")?.location(&package.shown(path)).quoting(text.as_str()))
    }
}

fn place_of(compiled: &Compiled, offset: usize) -> Option<SqlPlace> {
    Some(SqlPlace { file: None, sql: compiled.compiled_code.clone()?, offset })
}

/// The nearest such entry of any list.
fn entry_named<'y>(within: &'y yaml::Node, name: &str) -> Option<&'y yaml::Node> {
    let entries = || within.as_map().into_iter().flatten().flat_map(|(_, value)| value.as_list().unwrap_or_default());
    let is_named = |entry: &&yaml::Node| entry.get("name").and_then(|it| it.as_str()) == Some(name.trim_matches('"'));
    entries().find(is_named).or_else(|| entries().find_map(|entry| entry_named(entry, name)))
}
