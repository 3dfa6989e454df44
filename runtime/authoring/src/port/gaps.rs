//! What a dbt adapter has in Python, or expects of dbt, that its port still lacks.

use std::collections::BTreeMap;

use rabbet_contract::Descriptor;
use rabbet_report::Result;

use super::python::{Kind, Member, Package};
use crate::macros::Library;

/// The members of dbt's own `Relation` and `Column`, which a subclass can only override.
const USUAL_MEMBERS: &str = "create create_from data_type from_description include_policy incorporate information_schema \
    is_float is_integer is_number is_numeric is_string literal numeric_type quote_character quote_policy quoted \
    relation_max_name_length render string_size string_type translate_type type";

pub struct Gaps {
    methods: Vec<String>,
    members: Vec<String>,
    overridden: Vec<String>,
    idle: Vec<String>,
    profile: Vec<String>,
    /// Offered to projects, and called by none of the adapter's macros.
    pub unused_methods: Vec<String>,
}

impl Gaps {
    /// `known` is the parent's descriptor.
    pub fn find(package: &Package, library: &Library, known: &Descriptor, profile: Vec<String>) -> Result<Self> {
        let exists = |name: &str| {
            rabbet_warehouse::is_common_method(name)
                || known.methods.iter().any(|own| own == name)
                || library.dispatches(&format!("adapter_{name}"))
        };
        let mut called = BTreeMap::new();
        for definition in &library.own {
            for call in definition.signature()?.calls {
                let name = call.callee.strip_prefix("adapter.").filter(|name| !name.contains('.'));
                if let Some(name) = name.filter(|name| !exists(name) && !["Column", "Relation"].contains(name)) {
                    called.entry(name.to_owned()).or_insert(format!("{}:{}", definition.block().file, call.line));
                }
            }
        }
        let functions = || package.members_of("Adapter").filter(|it| matches!(it.kind, Kind::Function { .. }));
        let method = |(name, place): (&String, &String)| {
            let written = functions().find(|it| it.name == *name).map(|it| format!(", and written at {}", it.place));
            format!("`adapter.{name}` is called at {place}{}", written.unwrap_or_default())
        };
        let is_unused =
            |it: &&Member| it.is_decorated("available") && !exists(&it.name) && !called.contains_key(&it.name);
        let is_override = |it: &&Member| exists(&it.name) && it.name != "valid_incremental_strategies";

        let (mut members, mut overridden) = (Vec::new(), Vec::new());
        overridden.extend(functions().filter(is_override).map(|it| format!("`adapter.{}`, at {}", it.name, it.place)));
        for class in ["Relation", "Column"] {
            for member in package.members_of(class).filter(|it| !it.name.starts_with('_')) {
                let (name, owner) = (&member.name, class.to_lowercase());
                let is_read = library.own.iter().any(|it| it.block().body().contains(&format!(".{name}")));
                if USUAL_MEMBERS.split_whitespace().any(|usual| usual == name) {
                    overridden.push(format!("`{owner}.{name}`, at {}", member.place));
                } else if is_read {
                    members.push(format!("`{owner}.{name}` is written at {}", member.place));
                }
            }
        }
        Ok(Self {
            methods: called.iter().map(method).collect(),
            unused_methods: functions().filter(is_unused).map(|it| it.name.clone()).collect(),
            idle: library.idle(known).iter().map(ToString::to_string).collect(),
            members,
            overridden,
            profile,
        })
    }

    /// As Markdown.
    pub fn list(&self, name: &str) -> String {
        let unused = self.unused_methods.iter().map(|name| format!("`adapter.{name}`")).collect();
        let sections = [
            (
                "Methods that the macros call, and rabbet lacks",
                format!("Write each as the macro `{name}__adapter_<method>`, or answer it in `Dialect::call`."),
                &self.methods,
            ),
            (
                "Members of relations and columns",
                format!(
                    "List each under `relations.members` or `columns.members`, and write the macro \
                     `{name}__relation_<member>` or `{name}__column_<member>`."
                ),
                &self.members,
            ),
            (
                "Macros that would never be called",
                "Delete each, unless projects call it. Move a query for metadata to `Dialect::metadata`.".into(),
                &self.idle,
            ),
            (
                "Python that changes what dbt does",
                "rabbet has its own version of each. Read what the package changes, and say that in the descriptor."
                    .into(),
                &self.overridden,
            ),
            (
                "Methods that only projects call",
                "These are under `unsupported` in the descriptor, so a call fails by name until you write them.".into(),
                &unused,
            ),
            ("The profile", "Check each field in `descriptor.json`.".into(), &self.profile),
        ];
        let mut text = String::from(
            "# What is left to port\n\nThe macros are copied from dbt's adapter, and keep its licence. When you have been \
             through this list, run `rabbet adapter build` and `rabbet adapter test`.\n",
        );
        for (heading, advice, items) in sections.iter().filter(|(.., items)| !items.is_empty()) {
            text += &format!("\n## {heading}\n\n{advice}\n\n");
            text.extend(items.iter().map(|item| format!("- {item}\n")));
        }
        text
    }
}
