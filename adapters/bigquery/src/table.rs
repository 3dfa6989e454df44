//! A table's resource, as BigQuery's API gives it.

use rabbet_sdk::serde_json::Value;
use serde::Deserialize;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Table {
    pub table_reference: Reference,
    #[serde(rename = "type")]
    pub kind: Option<String>,
    pub schema: Option<Schema>,
    pub description: Option<String>,
    pub num_rows: Option<String>,
    pub num_bytes: Option<String>,
    pub time_partitioning: Option<Partitioning>,
    pub range_partitioning: Option<Partitioning>,
    pub clustering: Option<Clustering>,
    pub creation_time: Value,
    pub last_modified_time: Option<String>,
    pub view: Option<View>,
    pub streaming_buffer: Option<Value>,
    pub max_staleness: Option<Value>,
    pub biglake_configuration: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reference {
    pub project_id: String,
    pub dataset_id: String,
    pub table_id: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Schema {
    fields: Vec<Field>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Partitioning {
    pub field: Option<String>,
    pub expiration_ms: Option<Value>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Clustering {
    pub fields: Vec<String>,
}

#[derive(Deserialize)]
pub struct View {
    #[serde(default)]
    pub query: Value,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Field {
    pub name: String,
    pub description: Option<String>,
    pub fields: Vec<Field>,
    #[serde(rename = "type")]
    kind: String,
    mode: Option<String>,
    range_element_type: Option<Box<Field>>,
    policy_tags: PolicyTags,
    data_policies: Vec<Value>,
    default_value_expression: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PolicyTags {
    names: Vec<String>,
}

impl Table {
    pub fn fields(&self) -> &[Field] {
        self.schema.as_ref().map_or(&[], |schema| &schema.fields)
    }

    pub fn lower_case_kind(&self) -> String {
        self.kind.as_deref().unwrap_or("table").to_lowercase()
    }
}

impl Field {
    /// The API keeps the names of legacy SQL.
    fn base_type(&self) -> &str {
        match self.kind.as_str() {
            "INTEGER" => "INT64",
            "FLOAT" => "FLOAT64",
            "BOOL" => "BOOLEAN",
            "RECORD" => "STRUCT",
            other => other,
        }
    }

    pub fn has_policy(&self) -> bool {
        !self.policy_tags.names.is_empty() || !self.data_policies.is_empty() || self.fields.iter().any(Self::has_policy)
    }

    pub fn has_default(&self) -> bool {
        self.default_value_expression.is_some()
    }

    pub fn is_required(&self) -> bool {
        self.mode.as_deref() == Some("REQUIRED")
    }

    /// As a `cast` takes it, and so without sizes.
    pub fn whole_type(&self) -> String {
        let item = match (self.base_type(), &self.range_element_type) {
            ("STRUCT", _) => {
                let members = self.fields.iter().map(|field| format!("`{}` {}", field.name, field.whole_type()));
                format!("STRUCT<{}>", members.collect::<Vec<_>>().join(", "))
            }
            ("RANGE", Some(bound)) => format!("RANGE<{}>", bound.base_type()),
            (plain, _) => plain.to_owned(),
        };
        if self.mode.as_deref() == Some("REPEATED") { format!("ARRAY<{item}>") } else { item }
    }
}
