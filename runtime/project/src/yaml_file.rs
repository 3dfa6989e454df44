//! Renders the Jinja in YAML values and gives them types, with errors that point at the line.

use std::path::Path;

use rabbet_context::YamlRenderer;
use rabbet_files::yaml::{self, Node, Yaml};
use rabbet_files::{Text, read_text};
use rabbet_manifest::{Map, Value};
use rabbet_report::{Diagnostic, Location, Result};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_path_to_error::Segment;

/// Stands for a list's item in a path of keys.
pub const ITEM: &str = "[]";

/// Says, from the keys that lead to a value, whether it stays as written.
pub type KeepRaw<'a> = &'a dyn Fn(&[&str]) -> bool;

pub struct YamlFile {
    /// As errors name it.
    name: String,
    pub text: Text,
    /// A map, or null if the file is empty.
    pub root: Node,
    repeated_keys: Vec<Node>,
}

impl YamlFile {
    /// As in dbt, the space around the text is dropped: the first line may be indented, and a `|` block at the very
    /// end has no line end.
    pub fn read(path: &Path, name: String) -> Result<Self> {
        Self::read_with(path, name, |text, name| {
            let body = text.trim_start();
            let blank_lines = "\n".repeat(text[..text.len() - body.len()].matches('\n').count());
            yaml::parse_document(text.trim_end(), name)
                .or_else(|error| yaml::parse_document(&(blank_lines + body.trim_end()), name).or(Err(error)))
        })
    }

    /// For profiles, where a key's last line end may matter.
    pub fn read_untrimmed(path: &Path, name: String) -> Result<Self> {
        Self::read_with(path, name, yaml::parse_document)
    }

    fn read_with(path: &Path, name: String, parse: impl Fn(&str, &str) -> Result<yaml::Document>) -> Result<Self> {
        let text = read_text(path)?;
        let yaml::Document { root, repeated_keys } = parse(text.as_str(), &name)?;
        let file = Self { root, name, text, repeated_keys };
        if file.root.is_null() || file.root.as_map().is_some() {
            return Ok(file);
        }
        Err(file.error(&file.root, format!("the file must hold a map of keys, not {}", file.root.kind())))
    }

    pub fn read_if_present(path: &Path, name: String) -> Result<Option<Self>> {
        path.is_file().then(|| Self::read(path, name)).transpose()
    }

    pub fn location(&self, node: &Node) -> Location {
        node.location(&self.name).quoting(self.text.as_str())
    }

    /// Where a map has a key twice, and what that does.
    pub fn repeats(&self) -> impl Iterator<Item = (Location, String)> {
        let problem = |key: &Node| format!("`{}` is written twice, and only the last one counts", key.key_text());
        self.repeated_keys.iter().map(move |key| (Location::line(&self.name, key.line), problem(key)))
    }

    pub fn error(&self, node: &Node, message: impl Into<String>) -> Diagnostic {
        Diagnostic::parsing(message).at(self.location(node))
    }

    /// The items under a top-level key; none if it is absent or empty.
    pub fn list(&self, key: &str) -> Result<&[Node]> {
        match self.root.get(key).filter(|node| !node.is_null()) {
            Some(node) => {
                node.as_list().ok_or_else(|| self.error(node, format!("`{key}` must be a list, not {}", node.kind())))
            }
            None => Ok(&[]),
        }
    }

    pub fn render(&self, node: &Node, renderer: &YamlRenderer, keep_raw: KeepRaw) -> Result<Value> {
        self.render_at(node, &mut Vec::new(), renderer, keep_raw)
    }

    fn render_at<'n>(
        &self,
        node: &'n Node,
        path: &mut Vec<&'n str>,
        renderer: &YamlRenderer,
        keep_raw: KeepRaw,
    ) -> Result<Value> {
        if keep_raw(path) {
            return Ok(node.to_json());
        }
        let mut child = |step: &'n str, child: &'n Node| {
            path.push(step);
            let rendered = self.render_at(child, path, renderer, keep_raw);
            path.pop();
            rendered
        };
        match &node.value {
            Yaml::Text(text) => renderer.render(text).map_err(|mut error| {
                error.at = Some(self.location(node));
                error
            }),
            Yaml::Timestamp(timestamp) => Ok(timestamp.iso().into()),
            Yaml::List(items) => items.iter().map(|item| child(ITEM, item)).collect(),
            Yaml::Map(entries) => entries
                .iter()
                .map(|(key, value)| Ok((key.key_text().into_owned(), child(key.as_str().unwrap_or(""), value)?)))
                .collect::<Result<Map>>()
                .map(Value::Object),
            _ => Ok(node.to_json()),
        }
    }

    /// Gives a type to `value`, which was rendered from `node`.
    pub fn typed<T: DeserializeOwned>(&self, node: &Node, value: &Value) -> Result<T> {
        // Tracking the path costs time, so it is done only to explain a failure.
        T::deserialize(value).or_else(|_| {
            serde_path_to_error::deserialize(value).map_err(|error| {
                let culprit = error.path().iter().fold(node, |node, segment| {
                    match segment {
                        Segment::Seq { index } => node.as_list().and_then(|items| items.get(*index)),
                        Segment::Map { key } => node.get(key),
                        _ => None,
                    }
                    .unwrap_or(node)
                });
                let what =
                    if error.path().iter().len() == 0 { "this entry".into() } else { format!("`{}`", error.path()) };
                self.error(culprit, format!("{what} is not valid: {}", in_yaml_terms(error.inner())))
            })
        })
    }
}

fn in_yaml_terms(error: &serde_json::Error) -> String {
    let message = error.to_string().replace("invalid type:", "found").replace("sequence", "list");
    match message.split_once("expected struct ") {
        Some((found, _)) => format!("{found}expected a map"),
        None => message.replace("unknown variant", "found").replace("missing field", "it lacks the key"),
    }
}

/// Reads text, a list of texts or nothing as a list.
pub fn one_or_many<'de, D: serde::Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    match Value::deserialize(from)? {
        Value::Null => Ok(Vec::new()),
        Value::String(one) => Ok(vec![one]),
        many => Vec::deserialize(many).map_err(serde::de::Error::custom),
    }
}

pub fn into_map(value: Value) -> Map {
    if let Value::Object(map) = value { map } else { Map::new() }
}
