//! What the page shows. `page/types.d.ts` describes the same shapes to the script.
//!
//! Fields whose names end in `html` are safe markup. The script treats all others as text.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use rabbet_manifest::{Compiled, Macro, Manifest, Map, Node, Resource, ResourceType, Value};
use rabbet_report::mask_secrets;
use serde::Serialize;

use crate::fields::{self, BuiltColumn, Field};
use crate::markdown::{is_safe_link, to_html};
use crate::{ColumnLineage, LastRun, Parents};

/// What `config.KEY:` can select by. Any other may hold what a shared page should not.
const SELECTABLE_CONFIGS: [&str; 9] = [
    "materialized",
    "incremental_strategy",
    "unique_key",
    "on_schema_change",
    "database",
    "schema",
    "alias",
    "access",
    "group",
];

/// What the manifest does not know. Maps are by `unique_id`.
pub struct Observed<'a> {
    pub columns: HashMap<&'a str, Vec<BuiltColumn<'a>>>,
    pub compiled: &'a HashMap<&'a str, Result<Arc<Compiled>, String>>,
    pub lineage: &'a ColumnLineage,
    pub last_run: Option<LastRun>,
}

#[derive(Serialize)]
pub struct Content<'a> {
    project: &'a str,
    adapter: &'a str,
    generated_at: &'a str,
    overview_html: String,
    entries: Vec<Entry<'a>>,
    selectable_configs: &'static [&'static str],
    last_run: Option<&'a LastRun>,
}

/// A label and its text.
pub type Fact<'a> = (&'a str, String);

#[derive(Default, Serialize)]
struct Entry<'a> {
    id: &'a str,
    kind: ResourceType,
    name: String,
    /// It has no page, and the lineage shows only that something is there.
    is_hidden: bool,
    package: &'a str,
    path: &'a str,
    fqn: &'a [String],
    config: BTreeMap<String, Vec<String>>,
    materialized: Option<&'a str>,
    relation: Option<Cow<'a, str>>,
    url: Option<&'a str>,
    description_html: String,
    tags: Vec<Cow<'a, str>>,
    facts: Vec<Fact<'a>>,
    parents: &'a [String],
    /// Those that it calls itself.
    macros: Vec<&'a str>,
    columns: Vec<Field<'a>>,
    /// The columns that choose its rows.
    rows: Option<&'a Parents>,
    /// Why some of its columns are not known.
    unknown: Option<&'a str>,
    test: Option<Test<'a>>,
    code: Option<Cow<'a, str>>,
    compiled_code: Option<Cow<'a, str>>,
    compile_error: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct Test<'a> {
    /// The generic test's name, `singular` or `unit`.
    kind: &'a str,
    column: Option<&'a str>,
    subjects: Vec<&'a str>,
}

impl<'a> Content<'a> {
    pub fn new(manifest: &'a Manifest, observed: &'a Observed) -> Self {
        let project = manifest.metadata.project_name.as_deref().unwrap_or_default();
        let adapter = manifest.metadata.adapter_type.as_deref().unwrap_or_default();
        let macros = manifest.macros.values().filter(|it| it.docs.show && !it.is_built_in);
        let overview = manifest.docs.values().find(|doc| doc.name == "__overview__" && doc.package_name == project);
        let resources = manifest.resources().filter(|it| it.resource_type() != ResourceType::Operation);
        let resources = resources.map(|it| Entry::of_resource(it, manifest, observed));
        Self {
            project,
            adapter,
            generated_at: &manifest.metadata.generated_at,
            overview_html: overview.map(|doc| to_html(&doc.block_contents)).unwrap_or_default(),
            entries: resources.chain(macros.map(|it| Entry::of_macro(it))).collect(),
            selectable_configs: &SELECTABLE_CONFIGS,
            last_run: observed.last_run.as_ref(),
        }
    }
}

fn text(value: &Value) -> String {
    mask_secrets(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)).into_owned()
}

pub fn facts(meta: &Map) -> impl Iterator<Item = Fact<'_>> {
    meta.iter().map(|(key, value)| (key.as_str(), text(value)))
}

/// Each key's value, or its items if that is a list.
fn selectable_config(resource: Resource) -> BTreeMap<String, Vec<String>> {
    let config = resource.config();
    let own = SELECTABLE_CONFIGS.iter().filter_map(|key| Some((key.to_string(), config.get(key)?)));
    let meta = config.get("meta").and_then(Value::as_object).into_iter().flatten();
    let set = own.chain(meta.map(|(key, value)| (format!("meta.{key}"), value))).filter(|(_, value)| !value.is_null());
    set.map(|(key, value)| {
        (key, value.as_array().map_or_else(|| vec![text(value)], |items| items.iter().map(text).collect()))
    })
    .collect()
}

impl<'a> Entry<'a> {
    fn bare(id: &'a str, kind: ResourceType, name: &str, package: &'a str, path: &'a str) -> Self {
        Self { id, kind, name: name.to_owned(), package, path, ..Self::default() }
    }

    fn of_resource(resource: Resource<'a>, manifest: &'a Manifest, observed: &'a Observed) -> Self {
        let (id, path) = (resource.unique_id(), resource.original_file_path());
        let built = observed.columns.get(id).map_or(&[][..], Vec::as_slice);
        let lineage = observed.lineage.0.get(id);
        let mut entry = Self::bare(id, resource.resource_type(), resource.name(), resource.package_name(), path);
        (entry.parents, entry.fqn, entry.test) = (resource.parents(), resource.fqn(), Test::of(resource, manifest));
        (entry.rows, entry.unknown) = (lineage.map(|it| &it.rows), lineage.and_then(|it| it.unknown.as_deref()));
        entry.tags = resource.tags().iter().map(|tag| mask_secrets(tag)).collect();
        if entry.test.is_none() {
            entry.config = selectable_config(resource);
        }
        if resource.as_node().is_some_and(|node| !node.docs.show) {
            return Self { is_hidden: true, columns: fields::columns(&[], &[], lineage), ..entry };
        }
        entry.add_fact("group", resource.group());
        match resource {
            Resource::Node(node) => {
                entry.columns = fields::columns(&node.columns, built, lineage);
                entry.add_node(node, observed.compiled.get(id));
            }
            Resource::Source(source) => {
                entry.name = format!("{}.{}", source.source_name, source.name);
                entry.relation = source.relation_name.as_deref().map(mask_secrets);
                entry.columns = fields::columns(&source.columns, built, lineage);
                entry.add_fact("loader", Some(&source.loader));
                let own = Some(&source.description).filter(|text| !text.is_empty());
                entry.describe(own.unwrap_or(&source.source_description), &source.meta);
            }
            Resource::Exposure(exposure) => {
                entry.url = exposure.url.as_deref().filter(|url| is_safe_link(url) && mask_secrets(url) == *url);
                entry.add_fact("label", exposure.label.as_deref());
                entry.add_fact("owner", exposure.owner.name.as_deref().or(exposure.owner.email.as_str()));
                entry.describe(&exposure.description, &exposure.meta);
            }
            Resource::Semantic(semantic) => {
                let field = |name: &str| semantic.definition.get(name).and_then(|text| text.as_str());
                entry.add_fact("label", field("label"));
                entry.description_html = to_html(field("description").unwrap_or_default());
            }
            Resource::UnitTest(test) => entry.description_html = to_html(&test.description),
        }
        entry
    }

    fn add_node(&mut self, node: &'a Node, compiled: Option<&'a Result<Arc<Compiled>, String>>) {
        self.name = node.search_name();
        self.materialized = node.as_model().map(|_| node.config.materialized.as_str());
        self.relation = node.relation_name.as_deref().map(mask_secrets);
        // A generic test's own code is only a call.
        self.code =
            Some(mask_secrets(&node.raw_code)).filter(|code| !code.is_empty() && node.as_generic_test().is_none());
        self.macros = node.depends_on.macros.iter().map(String::as_str).collect();
        match compiled {
            Some(Ok(compiled)) => {
                self.compiled_code = compiled.compiled_code.as_deref().map(mask_secrets);
                self.macros.extend(
                    compiled.macros.iter().filter(|id| !node.depends_on.macros.contains(id)).map(String::as_str),
                );
            }
            Some(Err(error)) => self.compile_error = Some(mask_secrets(error)),
            None => {}
        }
        self.add_fact("alias", Some(node.alias.as_str()).filter(|alias| node.is_refable() && *alias != node.name));
        self.add_fact("strategy", node.config.text("incremental_strategy"));
        self.add_fact("contract", node.config.contract.enforced.then_some("enforced"));
        self.add_fact("severity", node.config.text("severity").map(str::to_lowercase).as_deref());
        self.describe(&node.description, &node.meta);
    }

    fn of_macro(it: &'a Macro) -> Self {
        let mut entry =
            Self::bare(&it.unique_id, ResourceType::Macro, &it.name, &it.package_name, &it.original_file_path);
        (entry.columns, entry.code) = (fields::arguments(it), Some(mask_secrets(it.macro_sql.trim())));
        entry.macros = it.depends_on.macros.iter().map(String::as_str).collect();
        entry.describe(&it.description, &it.meta);
        entry
    }

    fn describe(&mut self, description: &str, meta: &'a Map) {
        self.description_html = to_html(description);
        self.facts.extend(facts(meta));
    }

    fn add_fact(&mut self, label: &'a str, text: Option<&str>) {
        self.facts.extend(text.filter(|text| !text.is_empty()).map(|text| (label, mask_secrets(text).into_owned())));
    }
}

impl<'a> Test<'a> {
    fn of(resource: Resource<'a>, manifest: &Manifest) -> Option<Self> {
        let generic = resource.as_node().and_then(|node| node.as_generic_test());
        let kind = match resource.resource_type() {
            ResourceType::Test => generic.map_or("singular", |test| &test.test_metadata.name),
            ResourceType::UnitTest => "unit",
            _ => return None,
        };
        // A test on a source is attached to nothing, and has that source as its `model`.
        let is_subject =
            |id: &&str| match generic.map(|test| (&test.attached_node, test.test_metadata.kwargs.get("model"))) {
                Some((Some(attached), _)) => attached == id,
                Some((None, Some(Value::String(model)))) => manifest
                    .sources
                    .get(*id)
                    .is_some_and(|it| model.contains(&format!("source('{}', '{}')", it.source_name, it.name))),
                _ => true,
            };
        let subjects = resource.parents().iter().map(String::as_str).filter(is_subject).collect();
        Some(Self { kind, column: generic.and_then(|test| test.column_name.as_deref()), subjects })
    }
}
