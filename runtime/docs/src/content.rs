//! What the page shows. `page/types.d.ts` describes the same shapes to the script.
//!
//! Fields whose names end in `html` are safe markup. The script treats all others as text.

use std::borrow::Cow;
use std::collections::HashMap;

use rabbet_manifest::{Column, Macro, Manifest, Map, Resource, ResourceType};
use rabbet_report::mask_secrets;
use serde::Serialize;

use crate::LastRun;
use crate::markdown::{is_safe_link, to_html};

/// What the manifest does not know. Maps are by `unique_id`.
#[derive(Default)]
pub struct Observed<'a> {
    pub columns: HashMap<&'a str, Vec<BuiltColumn<'a>>>,
    pub compiled_code: HashMap<&'a str, &'a str>,
    pub last_run: Option<LastRun>,
}

/// A column as the warehouse has it.
pub struct BuiltColumn<'a> {
    pub name: &'a str,
    pub data_type: &'a str,
    pub comment: Option<&'a str>,
}

#[derive(Serialize)]
pub struct Content<'a> {
    project: &'a str,
    adapter: &'a str,
    generated_at: &'a str,
    overview_html: String,
    entries: Vec<Entry<'a>>,
    tests: Vec<Test<'a>>,
    last_run: Option<&'a LastRun>,
}

/// Something with a page of its own.
#[derive(Default, Serialize)]
struct Entry<'a> {
    id: &'a str,
    kind: ResourceType,
    name: String,
    package: &'a str,
    path: &'a str,
    materialized: Option<&'a str>,
    relation: Option<Cow<'a, str>>,
    url: Option<&'a str>,
    description_html: String,
    tags: Vec<Cow<'a, str>>,
    facts: Vec<(&'a str, String)>,
    parents: &'a [String],
    /// For a macro, its arguments.
    columns: Vec<Field<'a>>,
    code: Option<Cow<'a, str>>,
    compiled_code: Option<Cow<'a, str>>,
}

#[derive(Serialize)]
struct Field<'a> {
    name: &'a str,
    data_type: Option<Cow<'a, str>>,
    description_html: String,
}

#[derive(Serialize)]
struct Test<'a> {
    id: &'a str,
    name: &'a str,
    /// The generic test's name, `singular` or `unit`.
    kind: &'a str,
    column: Option<&'a str>,
    subjects: &'a [String],
}

impl<'a> Content<'a> {
    pub fn new(manifest: &'a Manifest, observed: &'a Observed) -> Self {
        let project = manifest.metadata.project_name.as_deref().unwrap_or_default();
        let adapter = manifest.metadata.adapter_type.as_deref().unwrap_or_default();
        let macros = manifest.macros.values().filter(|it| it.docs.show && !it.is_built_in);
        let overview = manifest.docs.values().find(|doc| doc.name == "__overview__" && doc.package_name == project);
        let resources = manifest.resources().filter(|it| has_page(*it)).map(|it| Entry::of_resource(it, observed));
        Self {
            project,
            adapter,
            generated_at: &manifest.metadata.generated_at,
            overview_html: overview.map(|doc| to_html(&doc.block_contents)).unwrap_or_default(),
            entries: resources.chain(macros.map(|it| Entry::of_macro(it))).collect(),
            tests: manifest.resources().filter_map(Test::of).collect(),
            last_run: observed.last_run.as_ref(),
        }
    }
}

fn has_page(resource: Resource) -> bool {
    use ResourceType::{Operation, Test, UnitTest};
    !matches!(resource.resource_type(), Test | UnitTest | Operation) && resource.as_node().is_none_or(|it| it.docs.show)
}

impl<'a> Entry<'a> {
    fn bare(id: &'a str, kind: ResourceType, name: &str, package: &'a str, path: &'a str) -> Self {
        Self { id, kind, name: name.to_owned(), package, path, ..Self::default() }
    }

    fn of_resource(resource: Resource<'a>, observed: &'a Observed) -> Self {
        let (id, path) = (resource.unique_id(), resource.original_file_path());
        let built = observed.columns.get(id).map_or(&[][..], Vec::as_slice);
        let mut entry = Self::bare(id, resource.resource_type(), resource.name(), resource.package_name(), path);
        entry.tags = resource.tags().iter().map(|tag| mask_secrets(tag)).collect();
        entry.parents = resource.parents();
        entry.add_fact("group", resource.group());
        match resource {
            Resource::Node(node) => {
                entry.name = node.search_name();
                entry.materialized = node.as_model().map(|_| node.config.materialized.as_str());
                entry.relation = node.relation_name.as_deref().map(mask_secrets);
                entry.columns = fields(&node.columns, built);
                entry.code = Some(mask_secrets(&node.raw_code)).filter(|code| !code.is_empty());
                entry.compiled_code = observed.compiled_code.get(id).map(|code| mask_secrets(code));
                entry.add_fact("strategy", node.config.text("incremental_strategy"));
                entry.add_fact("contract", node.config.contract.enforced.then_some("enforced"));
                entry.describe(&node.description, &node.meta);
            }
            Resource::Source(source) => {
                entry.name = format!("{}.{}", source.source_name, source.name);
                entry.relation = source.relation_name.as_deref().map(mask_secrets);
                entry.columns = fields(&source.columns, built);
                entry.add_fact("loader", Some(&source.loader));
                let own = Some(&source.description).filter(|text| !text.is_empty());
                entry.describe(own.unwrap_or(&source.source_description), &source.meta);
            }
            Resource::Exposure(exposure) => {
                entry.url = exposure.url.as_deref().filter(|url| is_safe_link(url) && mask_secrets(url) == *url);
                entry.add_fact("owner", exposure.owner.name.as_deref().or(exposure.owner.email.as_str()));
                entry.describe(&exposure.description, &exposure.meta);
            }
            Resource::Semantic(semantic) => {
                let description = semantic.definition.get("description").and_then(|text| text.as_str());
                entry.description_html = to_html(description.unwrap_or_default());
            }
            Resource::UnitTest(_) => {}
        }
        entry
    }

    fn of_macro(it: &'a Macro) -> Self {
        let mut entry =
            Self::bare(&it.unique_id, ResourceType::Macro, &it.name, &it.package_name, &it.original_file_path);
        let arguments = it.arguments.iter().map(|argument| Field {
            name: &argument.name,
            data_type: argument.kind.as_deref().map(mask_secrets),
            description_html: to_html(&argument.description),
        });
        (entry.columns, entry.code) = (arguments.collect(), Some(mask_secrets(it.macro_sql.trim())));
        entry.describe(&it.description, &it.meta);
        entry
    }

    fn describe(&mut self, description: &str, meta: &'a Map) {
        self.description_html = to_html(description);
        for (key, value) in meta {
            self.add_fact(key, Some(&value.as_str().map_or_else(|| value.to_string(), str::to_owned)));
        }
    }

    fn add_fact(&mut self, label: &'a str, text: Option<&str>) {
        self.facts.extend(text.filter(|text| !text.is_empty()).map(|text| (label, mask_secrets(text).into_owned())));
    }
}

/// The warehouse's columns in its order, and then those that are only described.
fn fields<'a>(described: &'a [Column], built: &'a [BuiltColumn]) -> Vec<Field<'a>> {
    let is_same = |column: &Column, built: &BuiltColumn| column.name.trim_matches('"').eq_ignore_ascii_case(built.name);
    let in_warehouse = built.iter().map(|built| {
        let description = described.iter().find(|column| is_same(column, built)).map(|it| it.description.as_str());
        let description = description.filter(|text| !text.is_empty()).or(built.comment).unwrap_or_default();
        Field {
            name: built.name,
            data_type: Some(mask_secrets(built.data_type)),
            description_html: to_html(description),
        }
    });
    let others = described.iter().filter(|column| !built.iter().any(|built| is_same(column, built))).map(|column| {
        let description_html = to_html(&column.description);
        Field { name: &column.name, data_type: column.data_type.as_deref().map(mask_secrets), description_html }
    });
    in_warehouse.chain(others).collect()
}

impl<'a> Test<'a> {
    fn of(resource: Resource<'a>) -> Option<Self> {
        let generic = resource.as_node().and_then(|node| node.as_generic_test());
        let kind = match resource.resource_type() {
            ResourceType::Test => generic.map_or("singular", |test| &test.test_metadata.name),
            ResourceType::UnitTest => "unit",
            _ => return None,
        };
        let attached = generic.and_then(|test| test.attached_node.as_ref());
        Some(Self {
            id: resource.unique_id(),
            name: resource.name(),
            kind,
            column: generic.and_then(|test| test.column_name.as_deref()),
            // A test on a source is attached to nothing, and names it last.
            subjects: match (attached, resource.parents()) {
                (Some(id), _) => std::slice::from_ref(id),
                (None, [.., source]) if generic.is_some() => std::slice::from_ref(source),
                (None, parents) => parents,
            },
        })
    }
}
