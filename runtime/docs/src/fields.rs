//! A table's columns on the page, from the warehouse, the YAML and the lineage.

use std::borrow::Cow;

use rabbet_manifest::{Column, Macro};
use rabbet_report::mask_secrets;
use serde::Serialize;

use crate::content::{Fact, facts};
use crate::markdown::to_html;
use crate::{NodeLineage, Parents};

/// A column as the warehouse has it.
pub struct BuiltColumn<'a> {
    pub name: &'a str,
    pub data_type: &'a str,
    pub comment: Option<&'a str>,
}

/// A column, or a macro's argument.
#[derive(Default, Serialize)]
pub struct Field<'a> {
    name: &'a str,
    data_type: Option<Cow<'a, str>>,
    description_html: String,
    tags: Vec<Cow<'a, str>>,
    facts: Vec<Fact<'a>>,
    /// The YAML or the SQL has it, and the table does not.
    is_absent: bool,
    parents: Option<&'a Parents>,
}

fn is_named(column: &Column, name: &str) -> bool {
    column.name.trim_matches(['"', '`']).to_lowercase() == name.to_lowercase()
}

/// The warehouse's columns in its order, then those that only the SQL has, then those that are only described.
pub fn columns<'a>(
    described: &'a [Column],
    built: &'a [BuiltColumn],
    lineage: Option<&'a NodeLineage>,
) -> Vec<Field<'a>> {
    let field = |name: &'a str, built: Option<&'a BuiltColumn>| {
        let own = described.iter().find(|column| is_named(column, name) || column.name == name);
        let description = own.map(|it| it.description.as_str()).filter(|text| !text.is_empty());
        let traced = lineage.and_then(|it| it.column(name));
        Field {
            name: traced.map_or(name, |(name, _)| name),
            data_type: built.map(|it| it.data_type).or_else(|| own?.data_type.as_deref()).map(mask_secrets),
            description_html: to_html(description.or_else(|| built?.comment).unwrap_or_default()),
            tags: own.iter().flat_map(|it| &it.tags).map(|tag| mask_secrets(tag)).collect(),
            facts: own.map(|it| facts(&it.meta).collect()).unwrap_or_default(),
            is_absent: false,
            parents: traced.map(|(_, parents)| parents),
        }
    };
    let mut fields: Vec<_> = built.iter().map(|column| field(column.name, Some(column))).collect();
    let is_built = |name: &str| built.iter().any(|column| column.name.to_lowercase() == name.to_lowercase());
    for (name, _) in lineage.iter().flat_map(|it| &it.columns).filter(|(name, _)| !is_built(name)) {
        fields.push(Field { is_absent: !built.is_empty(), ..field(name, None) });
    }
    let are_all_known = !built.is_empty() || lineage.is_some_and(|it| it.unknown.is_none());
    let others: Vec<_> = described.iter().filter(|it| !fields.iter().any(|field| is_named(it, field.name))).collect();
    for column in others {
        let is_in_record = column.name.split_once('.').is_some_and(|(record, _)| is_built(record));
        fields.push(Field { is_absent: are_all_known && !is_in_record, ..field(&column.name, None) });
    }
    fields
}

pub fn arguments(of: &Macro) -> Vec<Field<'_>> {
    let fields = of.arguments.iter().map(|argument| Field {
        name: &argument.name,
        data_type: argument.kind.as_deref().map(mask_secrets),
        description_html: to_html(&argument.description),
        ..Field::default()
    });
    fields.collect()
}
