//! `catalog.json`: the warehouse's own account of the project's tables and sources.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use rabbet_docs::BuiltColumn;
use rabbet_manifest::{Map, Resource, Value};
use rabbet_report::{Diagnostic, Result, mask_secrets, mask_secrets_within};
use serde::{Serialize, Serializer};
use serde_json::json;

use super::{Metadata, ParsedSecrets};
use crate::workspace::Workspace;

pub const KIND: &str = "CatalogArtifact";

/// Database, schema and name, in lower case.
type Key = [Option<String>; 3];

fn key(parts: [Option<&str>; 3]) -> Key {
    parts.map(|part| part.map(str::to_lowercase))
}

#[derive(Default)]
pub struct Catalog {
    tables: HashMap<Key, Vec<Table>>,
    errors: Vec<String>,
}

#[derive(Clone, Serialize)]
struct Table {
    metadata: TableMetadata,
    #[serde(serialize_with = "by_name")]
    columns: Vec<Column>,
    stats: Map,
}

#[derive(Clone, PartialEq, Serialize)]
struct TableMetadata {
    r#type: String,
    schema: String,
    name: String,
    database: Option<String>,
    comment: Option<String>,
    owner: Option<String>,
}

#[derive(Clone, Serialize)]
struct Column {
    r#type: String,
    index: i64,
    name: String,
    comment: Option<String>,
}

impl Table {
    /// Its database and schema are hidden later, as in every artifact.
    fn without_secrets(&self, secrets: &ParsedSecrets) -> Self {
        let mut table = self.clone();
        let mask = |text: &mut Option<String>| *text = text.as_deref().map(|text| mask_secrets(text).into_owned());
        secrets.hide_in_name(&mut table.metadata.name);
        mask(&mut table.metadata.owner);
        mask(&mut table.metadata.comment);
        table.stats.values_mut().filter_map(|stat| stat.get_mut("value")).for_each(mask_secrets_within);
        for column in &mut table.columns {
            mask(&mut column.comment);
            // A type of the user's own is named with its schema.
            if column.r#type.contains('.') {
                secrets.hide_in_name(&mut column.r#type);
            }
        }
        table
    }
}

fn by_name<S: Serializer>(columns: &[Column], to: S) -> Result<S::Ok, S::Error> {
    to.collect_map(columns.iter().map(|column| (&column.name, column)))
}

#[derive(Serialize)]
struct Entry<'a> {
    #[serde(flatten)]
    table: Table,
    unique_id: &'a str,
}

#[derive(Serialize)]
struct Artifact<'a> {
    metadata: Metadata<'a>,
    nodes: BTreeMap<&'a str, Entry<'a>>,
    sources: BTreeMap<&'a str, Entry<'a>>,
    errors: Option<&'a [String]>,
}

/// Gathers a row's `stats:<id>:<field>` cells.
fn stats(row: &Value) -> Map {
    let names = row.as_object().into_iter().flat_map(Map::keys);
    let ids = names.filter_map(|name| name.strip_prefix("stats:")?.strip_suffix(":include"));
    let field = |id: &str, field: &str| &row[format!("stats:{id}:{field}")];
    let stat = |id: &str| {
        let [label, value, description] = ["label", "value", "description"].map(|name| field(id, name));
        (id.to_owned(), json!({"id": id, "label": label, "value": value, "include": true, "description": description}))
    };
    let mut stats: Map = ids.filter(|id| *field(id, "include") == true).map(stat).collect();
    let description = "Indicates whether there are statistics for this table";
    let has_stats = json!({
        "id": "has_stats", "label": "Has Stats?", "value": !stats.is_empty(), "include": false,
        "description": description,
    });
    stats.insert("has_stats".into(), has_stats);
    stats
}

impl Catalog {
    /// Takes a row for one column, with dbt's `table_*`, `column_*` and `stats:*` names.
    pub fn add_row(&mut self, row: &Value) -> Result<()> {
        let missing_config =
            |name: &str| Diagnostic::compilation(format!("a row of the catalog query has no `{name}`"));
        let optional = |name: &str| row[name].as_str().map(str::to_owned);
        let required = |name: &str| optional(name).ok_or_else(|| missing_config(name));
        let metadata = TableMetadata {
            r#type: required("table_type")?,
            schema: required("table_schema")?,
            name: required("table_name")?,
            database: optional("table_database"),
            comment: optional("table_comment"),
            owner: optional("table_owner"),
        };
        let index = row["column_index"].as_f64().or_else(|| row["column_index"].as_str()?.parse().ok());
        let column = Column {
            r#type: required("column_type")?,
            index: index.ok_or_else(|| missing_config("column_index"))? as i64,
            name: required("column_name")?,
            comment: optional("column_comment"),
        };
        let place = key([metadata.database.as_deref(), Some(&metadata.schema), Some(&metadata.name)]);
        let namesakes = self.tables.entry(place).or_default();
        match namesakes.iter_mut().find(|table| table.metadata == metadata) {
            Some(table) => table.columns.push(column),
            None => namesakes.push(Table { metadata, columns: vec![column], stats: stats(row) }),
        }
        Ok(())
    }

    pub fn add_error(&mut self, error: &Diagnostic) {
        self.errors.push(mask_secrets(&error.to_string()).into_owned());
    }

    pub fn errors(&self) -> &[String] {
        &self.errors
    }

    pub fn columns(&self, resource: Resource) -> Option<Vec<BuiltColumn<'_>>> {
        let columns = self.find(resource)?.columns.iter();
        let built =
            columns.map(|it| BuiltColumn { name: &it.name, data_type: &it.r#type, comment: it.comment.as_deref() });
        Some(built.collect())
    }

    /// Letter case counts only among tables that differ in nothing else.
    fn find(&self, resource: Resource) -> Option<&Table> {
        let (database, schema, name) = match resource {
            Resource::Node(it) => (it.database.as_deref(), it.schema.as_str(), it.alias.as_str()),
            Resource::Source(it) => (it.database.as_deref(), it.schema.as_str(), it.identifier.as_str()),
            _ => return None,
        };
        let namesakes = self.tables.get(&key([database, Some(schema), Some(name)]))?;
        namesakes.iter().find(|it| it.metadata.schema == schema && it.metadata.name == name).or(namesakes.first())
    }
}

impl Workspace {
    /// Writes the entries of those resources that the warehouse has, and says where.
    pub fn write_catalog(&self, catalog: &Catalog, resources: &[Resource]) -> Result<PathBuf> {
        let errors = Some(catalog.errors()).filter(|errors| !errors.is_empty());
        let metadata = self.artifact_metadata("catalog/v1");
        let mut artifact = Artifact { metadata, nodes: BTreeMap::new(), sources: BTreeMap::new(), errors };
        for resource in resources {
            let entries =
                if matches!(resource, Resource::Source(_)) { &mut artifact.sources } else { &mut artifact.nodes };
            let unique_id = resource.unique_id();
            let table = catalog.find(*resource).map(|table| table.without_secrets(&self.secrets));
            entries.extend(table.map(|table| (unique_id, Entry { table, unique_id })));
        }
        let path = self.target_dir.join("catalog.json");
        self.write_artifact(KIND, &path, &artifact)?;
        Ok(path)
    }
}
