//! Moves rows from the origin's stream into the target's bulk load, counting them against the caps.

use std::time::{Duration, Instant};

use rabbet_contract::{Column, Kind, Landing, LetterCase, Reading, RelationRules};
use rabbet_manifest::Extract;
use rabbet_report::{Diagnostic, Event, Result};
use rabbet_transport::TextRow;
use rabbet_warehouse::{Rows, Session};

use crate::origin::blame_origin;

const PROGRESS_PAUSE: Duration = Duration::from_secs(5);
const ROWS_BETWEEN_CLOCKS: u64 = 256;

pub struct Pump<'a> {
    name: &'a str,
    extract: &'a Extract,
    reading: &'a Reading,
    landings: Vec<Landing>,
    /// For each column of bytes, its current value as the target wants it spelled.
    spelled: Vec<Option<String>>,
    has_bytes: bool,
    rows: u64,
    bytes: u64,
    reported_at: Instant,
}

impl<'a> Pump<'a> {
    pub fn new(target: &Session, name: &'a str, extract: &'a Extract, reading: &'a Reading) -> Result<Self> {
        let kinds: Vec<_> = reading.columns.iter().map(|column| column.kind).collect();
        Ok(Self {
            name,
            extract,
            reading,
            landings: target.landings(&kinds)?,
            spelled: kinds.iter().map(|kind| (*kind == Kind::Bytes).then(String::new)).collect(),
            has_bytes: kinds.contains(&Kind::Bytes),
            rows: 0,
            bytes: 0,
            reported_at: Instant::now(),
        })
    }

    /// The copy's columns.
    pub fn columns(&self, rules: &RelationRules, names: &[String]) -> Vec<Column> {
        let types = self.reading.columns.iter().zip(&self.landings);
        let types = types.map(|(carried, landing)| carried.own_type.as_ref().unwrap_or(&landing.data_type).clone());
        let column = |(name, data_type): (&String, _)| Column { name: name.clone(), sql: rules.quote(name), data_type };
        names.iter().zip(types).map(column).collect()
    }

    pub fn run(&mut self, reader: &Session, load: &mut Rows<'_>) -> Result<()> {
        let mut is_origins_fault = true;
        let streamed =
            reader.stream(self.reading, |row| self.take(row, load).inspect_err(|_| is_origins_fault = false));
        streamed.map_err(|error| if is_origins_fault { blame_origin(self.extract, error) } else { error })
    }

    /// The rows and bytes copied, given the number of rows that the target says it took.
    pub fn finish(self, loaded: Result<u64>) -> Result<(u64, u64)> {
        match loaded? {
            rows if rows == self.rows => Ok((rows, self.bytes)),
            rows => Err(Diagnostic::database(format!("the target took {rows} of the {} rows sent", self.rows))),
        }
    }

    fn take(&mut self, row: &TextRow, load: &mut Rows<'_>) -> Result<()> {
        if row.cells().len() != self.landings.len() {
            return Err(Diagnostic::runtime("the origin's adapter reads other columns than it describes"));
        }
        self.rows += 1;
        self.bytes += row.size() as u64;
        if self.has_bytes {
            self.spell_bytes(row)?;
        }
        self.check_caps()?;
        if self.rows.is_multiple_of(ROWS_BETWEEN_CLOCKS) && self.reported_at.elapsed() >= PROGRESS_PAUSE {
            self.report();
        }
        let cells = row.cells().zip(&self.spelled);
        load.add(cells.map(|(cell, spelled)| cell.map(|text| spelled.as_deref().unwrap_or(text))))
    }

    fn spell_bytes(&mut self, row: &TextRow) -> Result<()> {
        for ((cell, spelled), landing) in row.cells().zip(&mut self.spelled).zip(&self.landings) {
            let Some((digits, spelled)) = cell.zip(spelled.as_mut()) else { continue };
            if !digits.len().is_multiple_of(2) || !digits.bytes().all(|digit| digit.is_ascii_hexdigit()) {
                return Err(Diagnostic::database(format!("the origin cannot send a value's bytes: {digits:.60}")));
            }
            self.bytes -= digits.len() as u64 / 2;
            spelled.clone_from(&landing.value_prefix);
            for start in (0..digits.len()).step_by(2) {
                spelled.push_str(&landing.byte_prefix);
                spelled.push_str(&digits[start..start + 2]);
            }
        }
        Ok(())
    }

    fn check_caps(&self) -> Result<()> {
        let caps = [("rows", self.extract.max_rows, self.rows), ("bytes", self.extract.max_bytes, self.bytes)];
        for (unit, cap, count) in caps {
            if let Some(cap) = cap.filter(|cap| count > *cap) {
                let message = format!("it has more than its `max_{unit}` of {cap}, so nothing was copied");
                return Err(
                    Diagnostic::runtime(message).hint(format!("raise `max_{unit}`, or extract a narrower view"))
                );
            }
        }
        Ok(())
    }

    fn report(&mut self) {
        let Self { name, rows, bytes, .. } = *self;
        Event::ExtractProgress { source: name.to_owned(), rows, bytes }.emit();
        self.reported_at = Instant::now();
    }
}

/// A column's name as the target must store it, so that one that needs no quotes in the origin needs none there.
pub fn respelled(name: &str, origin: &RelationRules, target: &RelationRules) -> String {
    let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
    let (lower, upper) = (name.to_ascii_lowercase(), name.to_ascii_uppercase());
    match (origin.letter_case, target.letter_case) {
        (LetterCase::Upper, LetterCase::Lower) if is_word && name == upper => lower,
        (LetterCase::Lower, LetterCase::Upper) if is_word && name == lower => upper,
        (LetterCase::Ignored | LetterCase::Kept, LetterCase::Upper) if is_word => upper,
        _ => name.to_owned(),
    }
}
