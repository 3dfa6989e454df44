//! Streams rows out of a warehouse, as text, in bounded memory, and asks how another stores their kinds.

use rabbet_context::Relation;
use rabbet_contract::{Kind, Landing, OriginColumn, Read, Reading};
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::{Fetch, TextRow};

use crate::batch::column_for_adapter;
use crate::{Session, names};

impl Session {
    /// The names of a relation's columns, and how to read them. None if it is absent.
    pub fn plan_reading(&self, relation: &Relation, same_adapter: bool) -> Result<Option<(Vec<String>, Reading)>> {
        let describe = |(plain, exact): (rabbet_context::Column, rabbet_context::Column)| OriginColumn {
            column: column_for_adapter(&exact),
            precision: plain.numeric_precision.and_then(|digits| digits.try_into().ok()),
            scale: plain.numeric_scale.and_then(|digits| digits.try_into().ok()),
            base_type: plain.dtype,
        };
        let columns: Vec<_> = self.plain_and_exact_columns(relation)?.into_iter().map(describe).collect();
        if columns.is_empty() {
            return Ok(None);
        }
        let names: Vec<_> = columns.iter().map(|origin| origin.column.name.clone()).collect();
        let reading = self.adapter().read(&Read { relation: names::for_adapter(relation), columns, same_adapter })?;
        self.expect_one_each(names.len(), reading.columns.len())?;
        Ok(Some((names, reading)))
    }

    /// Hands over each row as it arrives. An error from `take` ends the read.
    pub fn stream(&self, reading: &Reading, mut take: impl FnMut(&TextRow) -> Result<()>) -> Result<()> {
        let connection = &mut self.node().connection;
        connection.needs_reset = true;
        let mut settings = self.warehouse.statements(&reading.sql);
        let query = settings.pop().unwrap_or_default();
        settings.iter().try_for_each(|sql| connection.run(sql, Fetch::Nothing).map(drop))?;
        connection.log(query);
        let mut taken = Ok(());
        let streamed = connection.with_connection(|connection| {
            connection.stream(query, &mut |row| {
                taken = take(row);
                taken.is_ok()
            })
        });
        taken.and(streamed)
    }

    /// How this warehouse stores each kind of column.
    pub fn landings(&self, kinds: &[Kind]) -> Result<Vec<Landing>> {
        let landings = self.adapter().land(kinds)?;
        self.expect_one_each(kinds.len(), landings.len()).map(|()| landings)
    }

    fn expect_one_each(&self, asked: usize, answered: usize) -> Result<()> {
        if asked == answered {
            return Ok(());
        }
        let name = &self.descriptor().name;
        Err(Diagnostic::runtime(format!("the adapter `{name}` answered for {answered} of {asked} columns")))
    }
}
