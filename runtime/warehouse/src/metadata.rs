//! The rows that answer each kind of [`Metadata`](rabbet_contract::Metadata). The contract fixes their columns by
//! position, so the order of the fields must not change.

use rabbet_context::RelationKind;
use rabbet_contract::rows::{from_rows, or_none};
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::Reply;
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::cells;

pub(crate) type TextRows = Vec<Vec<Option<String>>>;

pub(crate) trait MetadataRow: DeserializeOwned {
    /// What the rows list, for an error to say.
    const LIST: &str;

    fn from_texts(rows: &TextRows) -> Result<Vec<Self>> {
        from_rows(rows).map_err(|error| {
            Diagnostic::database(format!("a row in the list of {} cannot be read, in {error}", Self::LIST))
                .hint("correct the adapter's query, or the project's macro that takes its place")
        })
    }

    fn from_reply(reply: Reply) -> Result<Vec<Self>> {
        Self::from_texts(&cells::texts(reply))
    }
}

#[derive(Deserialize)]
pub(crate) struct SchemaRow {
    pub name: String,
}

impl MetadataRow for SchemaRow {
    const LIST: &str = "schemas";
}

#[derive(Deserialize)]
pub(crate) struct RelationRow {
    pub database: Option<String>,
    pub name: String,
    pub schema: Option<String>,
    kind: Option<String>,
    pub format: Option<String>,
}

impl RelationRow {
    /// As in dbt, a relation of a type that has no name here is external.
    pub fn kind(&self) -> RelationKind {
        self.kind.as_ref().and_then(|kind| kind.parse().ok()).unwrap_or(RelationKind::External)
    }
}

impl MetadataRow for RelationRow {
    const LIST: &str = "relations";
}

#[derive(Deserialize)]
pub(crate) struct DependentRow {
    pub view_schema: Option<String>,
    pub view: String,
    pub referenced_schema: Option<String>,
    pub referenced: String,
}

impl MetadataRow for DependentRow {
    const LIST: &str = "dependent views";
}

/// Some catalogs give a size of -1 to a type that has none.
#[derive(Deserialize)]
pub(crate) struct ColumnRow {
    pub name: String,
    pub data_type: Option<String>,
    #[serde(deserialize_with = "or_none")]
    pub char_size: Option<u64>,
    #[serde(deserialize_with = "or_none")]
    pub precision: Option<u64>,
    #[serde(deserialize_with = "or_none")]
    pub scale: Option<i64>,
    pub whole_type: Option<String>,
    #[serde(deserialize_with = "or_none")]
    pub is_required: Option<bool>,
}

impl MetadataRow for ColumnRow {
    const LIST: &str = "columns";
}

/// What an adapter gives in place of a [`ColumnRow`], if its `columns` are `described`.
#[derive(Deserialize)]
pub(crate) struct DescribedRow {
    pub name: String,
    pub whole_type: Option<String>,
}

impl MetadataRow for DescribedRow {
    const LIST: &str = "columns";
}

#[derive(Deserialize)]
pub(crate) struct IndexRow {
    pub index: String,
    pub is_unique: Option<bool>,
    pub method: Option<String>,
    /// None for an expression.
    pub column: Option<String>,
    pub arbitrates: Option<bool>,
}

impl MetadataRow for IndexRow {
    const LIST: &str = "indexes";
}

/// The start of a row. The rest is for Jinja.
#[derive(Deserialize)]
pub(crate) struct CatalogRow {
    _database: IgnoredAny,
    pub schema: Option<String>,
    pub table: Option<String>,
}

impl MetadataRow for CatalogRow {
    const LIST: &str = "the catalog's columns";
}

#[cfg(test)]
mod tests {
    use super::*;

    fn one_row(cells: &[Option<&str>]) -> TextRows {
        vec![cells.iter().map(|cell| cell.map(str::to_owned)).collect()]
    }

    #[test]
    fn a_relation_with_no_name_is_an_error_and_not_an_absence() {
        let error = RelationRow::from_texts(&one_row(&[None, None, Some("main"), Some("table")])).err().unwrap();
        assert_eq!(
            error.message,
            "a row in the list of relations cannot be read, in column 2 (`name`): it is null or missing"
        );
    }

    #[test]
    fn a_size_that_is_no_size_is_left_out() {
        let rows = one_row(&[Some("note"), Some("varchar"), Some("-1"), Some("9"), Some("-2")]);
        let ColumnRow { char_size, precision, scale, .. } = ColumnRow::from_texts(&rows).unwrap().remove(0);
        assert_eq!((char_size, precision, scale), (None, Some(9), Some(-2)));
    }
}
