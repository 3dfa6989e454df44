//! Gathers rows of text by column, and writes them as Parquet. The warehouse casts the texts.

use std::sync::Arc;

use bytes::Bytes;
use parquet::basic::{Compression, LogicalType, Repetition, Type as PhysicalType};
use parquet::data_type::{ByteArray, ByteArrayType};
use parquet::errors::Result;
use parquet::file::properties::{EnabledStatistics, WriterProperties};
use parquet::file::writer::SerializedFileWriter;
use parquet::schema::types::Type;

const ROWS_PER_WRITE: usize = 4096;

pub(super) struct TextColumns {
    names: Vec<String>,
    columns: Vec<TextColumn>,
    bytes: usize,
}

#[derive(Clone, Default)]
struct TextColumn {
    text: String,
    /// Of each cell in `text`. None is a null.
    lengths: Vec<Option<usize>>,
}

impl TextColumn {
    fn cells(&self) -> impl Iterator<Item = Option<&str>> {
        let mut rest = self.text.as_str();
        self.lengths.iter().map(move |length| {
            let (cell, after) = rest.split_at_checked((*length)?)?;
            rest = after;
            Some(cell)
        })
    }
}

impl TextColumns {
    pub fn new(names: impl Iterator<Item = String>) -> Self {
        let names: Vec<_> = names.collect();
        Self { columns: vec![TextColumn::default(); names.len()], names, bytes: 0 }
    }

    pub fn add(&mut self, cells: &mut dyn Iterator<Item = Option<&str>>) {
        for column in &mut self.columns {
            let cell = cells.next().flatten();
            column.text.push_str(cell.unwrap_or_default());
            column.lengths.push(cell.map(str::len));
            self.bytes += cell.map_or(0, str::len) + size_of::<Option<usize>>();
        }
    }

    /// The memory that the rows take.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn is_empty(&self) -> bool {
        self.bytes == 0
    }

    pub fn clear(&mut self) {
        self.columns.fill(TextColumn::default());
        self.bytes = 0;
    }

    pub fn each_row<E>(
        &self,
        mut take: impl FnMut(&mut dyn Iterator<Item = Option<&str>>) -> Result<(), E>,
    ) -> Result<(), E> {
        let mut cells: Vec<_> = self.columns.iter().map(TextColumn::cells).collect();
        let rows = self.columns.first().map_or(0, |column| column.lengths.len());
        (0..rows).try_for_each(|_| take(&mut cells.iter_mut().map(|column| column.next().flatten())))
    }

    /// A file of one row group.
    pub fn to_parquet(&self) -> Result<Vec<u8>> {
        let field = |name: &String| {
            let field = Type::primitive_type_builder(name, PhysicalType::BYTE_ARRAY);
            field
                .with_repetition(Repetition::OPTIONAL)
                .with_logical_type(Some(LogicalType::String))
                .build()
                .map(Arc::new)
        };
        let fields = self.names.iter().map(field).collect::<Result<_>>()?;
        let schema = Type::group_type_builder("schema").with_fields(fields).build()?;
        let properties = WriterProperties::builder()
            .set_compression(Compression::SNAPPY)
            .set_statistics_enabled(EnabledStatistics::None);
        let mut file = SerializedFileWriter::new(Vec::new(), schema.into(), properties.build().into())?;
        let mut group = file.next_row_group()?;
        for TextColumn { text, lengths } in &self.columns {
            let Some(mut writer) = group.next_column()? else { break };
            let mut text = Bytes::from(text.clone());
            for lengths in lengths.chunks(ROWS_PER_WRITE) {
                let values: Vec<ByteArray> =
                    lengths.iter().flatten().map(|length| text.split_to(*length).into()).collect();
                let is_present: Vec<i16> = lengths.iter().map(|length| length.is_some().into()).collect();
                writer.typed::<ByteArrayType>().write_batch(&values, Some(&is_present), None)?;
            }
            writer.close()?;
        }
        group.close()?;
        file.into_inner()
    }
}
