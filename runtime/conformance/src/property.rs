//! Random batches of inserts, updates, empty batches and added columns, against a table kept in memory.
//!
//! Every strategy gets the same batches, with the skip flag on and off. A seed always gives the same case.

use std::ops::Range;

use fastrand::Rng;
use rabbet_contract::{Microbatch, Strategy};
use serde_json::{Value, json};

use crate::case::{Ask, Case, Declared, Run, Step};

/// A row's values. The first two are its key, and a model starts with the first four.
const COLUMNS: [&str; 7] = ["shop", "id", "seen_at", "amount", "note", "weight", "tag"];
const FIRST_WIDTH: usize = 4;
const WORDS: [&str; 5] = ["a", "it's", "longer than before", "back\\slash", "ünï"];
const BATCHES: usize = 7;
const DAYS: usize = 3;

#[derive(Clone)]
struct Row {
    day: usize,
    cells: Vec<Value>,
}

struct Batch {
    rows: Vec<Row>,
    /// How many of the columns the models select.
    width: usize,
    /// The days that a microbatch loads.
    days: Range<usize>,
}

/// What a model's table must hold.
struct Table {
    strategy: Strategy,
    skips: bool,
    is_keyed: bool,
    /// Whether a microbatch replaces only the days that it has rows for.
    is_partitioned: bool,
    rows: Vec<Row>,
    width: usize,
}

pub fn cases(declared: &Declared, seed: u64) -> Vec<Case> {
    let mut random = Rng::with_seed(seed);
    [("one-key", 1), ("two-keys", 2)].map(|(name, shops)| case(name, shops, declared, &mut random)).into()
}

fn case(name: &str, shops: u32, declared: &Declared, random: &mut Rng) -> Case {
    let batches = batches(shops, random);
    let mut tables = Vec::new();
    for strategy in Strategy::STANDARD.iter().filter(|strategy| declared.has_strategy(strategy)) {
        let (is_keyed, is_partitioned) = match (strategy, declared.microbatch) {
            (Strategy::Append, _) | (Strategy::Microbatch, Microbatch::ReplaceWindow) => (false, false),
            (Strategy::Microbatch, Microbatch::ReplacePartitions) => (false, true),
            _ => (true, false),
        };
        let table =
            |skips| Table { strategy: strategy.clone(), skips, is_keyed, is_partitioned, rows: Vec::new(), width: 0 };
        tables.extend([false, true].map(table));
    }
    let mut case = Case {
        name: format!("property/{name}"),
        about: "Random batches leave the same rows as a table kept in memory, with the skip flag on and off.".into(),
        strategies: Strategy::STANDARD.into(),
        ..Case::default()
    };
    case.project.insert("seeds".into(), json!({"+quote_columns": false, "+event_time": "seen_at"}));
    case.files.insert("seeds/changes.csv".into(), csv(&batches));
    let key = if shops == 1 { "'id'" } else { "['shop', 'id']" };
    case.files.extend(tables.iter().map(|table| (format!("models/{}.sql", table.name()), table.model(key))));

    for (number, batch) in batches.iter().enumerate() {
        let (command, Range { start, end }) = (if number == 0 { "build" } else { "run" }, &batch.days);
        let mut run = Run {
            run: format!("{command} --event-time-start {} --event-time-end {}", date(*start), date(*end)),
            batch: Some(number + 1),
            ..Run::default()
        };
        run.vars.insert("columns".into(), COLUMNS[..batch.width].join(", ").into());
        for table in &mut tables {
            let is_skipped = table.apply(batch);
            run.skips.insert(table.name(), is_skipped.then(|| "empty_source".to_owned()));
        }
        case.steps.push(Step::Run(Box::new(run)));
        case.steps.extend(tables.iter().map(Table::check));
    }
    case
}

/// The first has rows on each day. Of the others, at least one is empty and at least one adds a column.
fn batches(shops: u32, random: &mut Rng) -> Vec<Batch> {
    let (empty, wider) = (random.usize(1..BATCHES - 1), random.usize(1..BATCHES));
    let mut width = FIRST_WIDTH;
    let batch = |number| {
        let grows = number == wider || (number > 0 && random.u8(..4) == 0);
        width = (width + usize::from(grows)).min(COLUMNS.len());
        let is_empty = number == empty || (number > 0 && random.u8(..6) == 0);
        let keys = (0..shops).flat_map(|shop| (0..3 + 2 * number).map(move |id| (shop, id)));
        let keys: Vec<_> = keys.filter(|_| !is_empty && (number == 0 || random.bool())).collect();
        let start = if number == 0 { 0 } else { random.usize(..DAYS) };
        let end = if number == 0 { DAYS } else { random.usize(start + 1..=DAYS) };
        Batch { rows: keys.into_iter().map(|key| row(key, number == 0, random)).collect(), width, days: start..end }
    };
    (0..BATCHES).map(batch).collect()
}

/// The first batch has no nulls, so that the seed's columns get their types.
fn row((shop, id): (u32, usize), is_full: bool, random: &mut Rng) -> Row {
    let day = id % DAYS;
    let mut cells = vec![json!(shop), json!(id), json!(format!("{} {:02}:30:00", date(day), random.u8(..24)))];
    for place in cells.len()..COLUMNS.len() {
        let value =
            if place % 2 == 0 { json!(WORDS[random.usize(..WORDS.len())]) } else { json!(random.i32(-99..100)) };
        cells.push(if is_full || random.u8(..5) > 0 { value } else { Value::Null });
    }
    Row { day, cells }
}

fn date(day: usize) -> String {
    format!("2024-03-{:02}", day + 1)
}

fn csv(batches: &[Batch]) -> String {
    let mut text = format!("batch_no,{}\n", COLUMNS.join(","));
    for (number, batch) in batches.iter().enumerate() {
        for row in crate::rows::as_text(&batch.rows.iter().map(|row| row.cells.clone()).collect::<Vec<_>>()) {
            let cells: Vec<_> = row.into_iter().map(Option::unwrap_or_default).collect();
            text += &format!("{},{}\n", number + 1, cells.join(","));
        }
    }
    text
}

impl Table {
    fn name(&self) -> String {
        format!("by_{}{}", self.strategy.as_identifier(), if self.skips { "_skipping" } else { "" })
    }

    fn model(&self, key: &str) -> String {
        let (strategy, skips, key) = (&self.strategy, self.skips, if self.is_keyed { key } else { "none" });
        let windows = if *strategy == Strategy::Microbatch {
            ", event_time='seen_at', batch_size='day', begin='2024-03-01'"
        } else {
            ""
        };
        let partitions =
            if self.is_partitioned { ", partition_by={'field': 'seen_at', 'data_type': 'datetime'}" } else { "" };
        format!(
            "{{{{ config(materialized='incremental', incremental_strategy='{strategy}', unique_key={key},
  on_schema_change='append_new_columns', skip_merge_on_empty_source={skips}{windows}{partitions}) }}}}
{{{{ batch_of(ref('changes'), var('columns', '*')) }}}}"
        )
    }

    /// Gives whether the run is skipped, which still adds a new column.
    fn apply(&mut self, batch: &Batch) -> bool {
        let days = if self.strategy == Strategy::Microbatch { batch.days.clone() } else { 0..DAYS };
        let replaces_days = self.strategy == Strategy::Microbatch && !self.is_keyed && !self.is_partitioned;
        let mut new: Vec<_> = batch.rows.iter().filter(|row| days.contains(&row.day)).cloned().collect();
        self.width = batch.width;
        if self.skips && new.is_empty() && !replaces_days {
            return true;
        }
        new.iter_mut().for_each(|row| row.cells[batch.width..].fill(Value::Null));
        let is_twin = |row: &Row, old: &Row| match self.is_partitioned {
            true => row.day == old.day,
            false => self.is_keyed && row.cells[..2] == old.cells[..2],
        };
        let has_twin = |old: &Row| new.iter().any(|row| is_twin(row, old));
        self.rows.retain(|old| if replaces_days { !days.contains(&old.day) } else { !has_twin(old) });
        self.rows.extend(new);
        false
    }

    fn check(&self) -> Step {
        let rows = self.rows.iter().map(|row| row.cells[..self.width].to_vec()).collect();
        Step::Ask(Ask::table(&self.name(), &COLUMNS[..self.width].join(", "), rows))
    }
}
