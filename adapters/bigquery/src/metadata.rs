//! Asks BigQuery's API what the warehouse holds, and shapes its resources into the rows that the host expects.

use rabbet_sdk::serde_json::{Value, json};
use rabbet_sdk::{Fault, Metadata, MetadataRows, Relation, Schema, ServiceCall};
use serde::Deserialize;

use crate::catalog;
use crate::table::{Field, Reference, Table};

pub fn call(question: &Metadata, only: &[Relation]) -> Option<ServiceCall> {
    let datasets = |schemas: &[Schema]| -> Vec<_> {
        schemas.iter().map(|schema| json!({"project": schema.database, "dataset": schema.name})).collect()
    };
    Some(match question {
        Metadata::Schemas { database } => {
            ServiceCall::new("datasets").with("project", database.as_deref().map(|name| name.trim_matches('`')))
        }
        Metadata::Relations { schemas } => ServiceCall::new("contents").with("of", datasets(schemas)),
        Metadata::Catalog { schemas } if only.is_empty() => ServiceCall::new("tables").with("of", datasets(schemas)),
        Metadata::Catalog { .. } => ServiceCall::new("tables").with("of", names(only)),
        Metadata::Columns { relation } => ServiceCall::new("tables").with("of", names(std::slice::from_ref(relation))),
        _ => return None,
    })
}

/// A relation with no name stands for its dataset.
pub fn names(relations: &[Relation]) -> Vec<Value> {
    let name = |relation: &Relation| {
        let table = Some(&relation.name).filter(|name| !name.is_empty());
        json!({"project": relation.database, "dataset": relation.schema, "table": table})
    };
    relations.iter().map(name).collect()
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Dataset {
    dataset_reference: Reference,
}

#[derive(Deserialize)]
struct Contents {
    of: DatasetName,
    tables: Vec<Table>,
}

/// As the host asked for it. BigQuery may spell it otherwise, as when a project is given by its number.
#[derive(Deserialize)]
struct DatasetName {
    project: String,
    dataset: String,
}

pub fn rows(question: &Metadata, resources: &[Value]) -> Result<MetadataRows, Fault> {
    let named = |names: &[&str]| names.iter().map(|name| (*name).to_owned()).collect();
    let mut rows = Vec::new();
    let columns = match question {
        Metadata::Schemas { .. } => {
            rows.extend(read::<Dataset>(resources)?.into_iter().map(|it| vec![it.dataset_reference.dataset_id.into()]));
            named(&["name"])
        }
        Metadata::Relations { .. } => {
            for Contents { of, tables } in read(resources)? {
                rows.extend(tables.iter().map(|table| {
                    let name = &table.table_reference.table_id;
                    [&of.project, name, &of.dataset, &table.lower_case_kind()].map(|text| json!(text)).to_vec()
                }));
            }
            named(&["database", "name", "schema", "type"])
        }
        Metadata::Columns { .. } => {
            let tables = read::<Table>(resources)?;
            for field in tables.iter().flat_map(Table::fields) {
                let (name, whole, unknown) = (json!(field.name), json!(field.whole_type()), Value::Null);
                let sizes = [unknown.clone(), unknown.clone(), unknown];
                rows.push([&[name, whole.clone()][..], &sizes, &[whole, json!(field.is_required())]].concat());
            }
            named(&["name", "type", "size", "precision", "scale", "whole_type", "is_required"])
        }
        Metadata::Catalog { .. } => {
            rows.extend(read::<Table>(resources)?.iter().flat_map(catalog::rows));
            catalog::columns()
        }
        _ => return Err(Fault::new("no call of BigQuery's API answers this question")),
    };
    Ok(MetadataRows { columns, rows })
}

/// The name and the whole type of each field of a query's or a table's schema.
pub fn columns_of_schema(schema: &Value) -> Result<Value, Fault> {
    let fields = read::<Field>(schema["fields"].as_array().map_or(&[], Vec::as_slice))?;
    Ok(fields.iter().map(|field| json!([field.name, field.whole_type()])).collect())
}

fn read<'a, T: Deserialize<'a>>(resources: &'a [Value]) -> Result<Vec<T>, Fault> {
    let unreadable = |error| Fault::new(format!("BigQuery gave a resource that cannot be read: {error}"));
    resources.iter().map(|resource| T::deserialize(resource).map_err(unreadable)).collect()
}
