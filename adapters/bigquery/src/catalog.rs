//! Lays a table's resource out as rows of the catalog: one for each column, and each field within it.

use rabbet_sdk::serde_json::{Value, json};

use crate::table::{Field, Reference, Table};

const COLUMNS: &str = "table_database table_schema table_name table_type table_comment \
                       column_name column_index column_type column_comment table_owner";

struct Statistic {
    id: &'static str,
    label: &'static str,
    description: &'static str,
    /// Null where it does not apply.
    value: fn(&Table) -> Value,
}

const STATISTICS: [Statistic; 4] = [
    Statistic {
        id: "num_rows",
        label: "# Rows",
        description: "How many rows the table has, without those still streaming in",
        value: |table| count(table, &table.num_rows),
    },
    Statistic {
        id: "num_bytes",
        label: "Approximate Size",
        description: "The table's size in bytes",
        value: |table| count(table, &table.num_bytes),
    },
    Statistic {
        id: "partitioning_type",
        label: "Partitioned By",
        description: "The column that the table is partitioned by",
        value: |table| {
            json!(table.time_partitioning.iter().chain(&table.range_partitioning).find_map(|it| it.field.as_ref()))
        },
    },
    Statistic {
        id: "clustering_fields",
        label: "Clustered By",
        description: "The columns that the table is clustered by",
        value: |table| json!(table.clustering.as_ref().map(|it| it.fields.join(", "))),
    },
];

/// A view reports sizes of 0.
fn count(table: &Table, digits: &Option<String>) -> Value {
    json!(digits.as_ref().filter(|_| table.kind.as_deref() == Some("TABLE")).and_then(|it| it.parse::<u64>().ok()))
}

pub fn columns() -> Vec<String> {
    let parts = |Statistic { id, .. }: &Statistic| {
        ["label", "value", "description", "include"].map(|part| format!("stats:{id}:{part}"))
    };
    COLUMNS.split_whitespace().map(str::to_owned).chain(STATISTICS.iter().flat_map(parts)).collect()
}

pub fn rows(table: &Table) -> Vec<Vec<Value>> {
    let Reference { project_id, dataset_id, table_id } = &table.table_reference;
    let kind = table.lower_case_kind().replace('_', " ");
    let start = [json!(project_id), json!(dataset_id), json!(table_id), json!(kind), json!(table.description)];
    let cells = |Statistic { label, description, value, .. }: &Statistic| {
        let value = value(table);
        [json!(label), value.clone(), json!(description), json!(!value.is_null())]
    };
    let statistics: Vec<_> = STATISTICS.iter().flat_map(cells).collect();
    let mut paths = Vec::new();
    flatten("", table.fields(), &mut paths);
    let row = |((path, field), index): ((String, &Field), u64)| {
        let owner = Value::Null;
        let own = [json!(path), json!(index), json!(field.whole_type()), json!(field.description), owner];
        [&start[..], &own, &statistics].concat()
    };
    paths.into_iter().zip(1..).map(row).collect()
}

fn flatten<'a>(prefix: &str, fields: &'a [Field], paths: &mut Vec<(String, &'a Field)>) {
    for field in fields {
        paths.push((format!("{prefix}{}", field.name), field));
        flatten(&format!("{prefix}{}.", field.name), &field.fields, paths);
    }
}
