//! Turns documented columns into the manifest's.

use rabbet_manifest::{Column, ColumnConfig, Columns, Constraint};

use super::shapes::ColumnProperties;
use crate::parser::push_new;

impl ColumnProperties {
    pub fn all_tags(&self) -> Vec<String> {
        let mut tags = Vec::new();
        self.tags.iter().chain(&self.config.tags).for_each(|tag| push_new(&mut tags, tag));
        tags
    }

    fn to_column(&self) -> Column {
        let (mut meta, tags) = (self.meta.clone(), self.all_tags());
        meta.extend(self.config.meta.clone());
        let mut extra = self.extra.clone();
        extra.retain(|key, _| key != "docs" && key != "doc_blocks");
        Column {
            name: self.name.clone(),
            description: self.description.clone(),
            data_type: self.data_type.clone(),
            constraints: self.constraints.iter().map(|given| Constraint { columns: None, ..given.clone() }).collect(),
            quote: self.quote,
            config: ColumnConfig { meta: meta.clone(), tags: tags.clone(), ..ColumnConfig::default() },
            meta,
            tags,
            granularity: self.granularity.clone(),
            dimension: self.dimension.as_ref().map(|part| part.as_dimension_of(&self.name).into()),
            entity: self.entity.as_ref().map(|part| part.as_entity_of(&self.name).into()),
            doc_blocks: Vec::new(),
            extra,
        }
    }
}

/// A column that is listed again keeps its first place and takes its last properties.
pub fn to_columns(properties: &[ColumnProperties]) -> Columns {
    let by_name: indexmap::IndexMap<_, _> = properties.iter().map(|column| (&column.name, column)).collect();
    // `collect` would make room for at least four, and each is large.
    let mut columns = Vec::with_capacity(by_name.len());
    columns.extend(by_name.into_values().map(ColumnProperties::to_column));
    Columns(columns)
}
