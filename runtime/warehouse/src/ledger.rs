//! What a node has sent, and what the warehouse has billed for it.

use rabbet_sql::{Kind, Syntax, code};
use serde_json::{Map, Value};

/// Enough for `create or replace table`.
const OPENING_WORDS: usize = 4;

#[derive(Clone, Debug, Default)]
pub struct Ledger {
    /// The first words of each statement, in lower case.
    pub openings: Vec<String>,
    pub bytes_billed: u64,
}

impl Ledger {
    pub(crate) fn sent(&mut self, sql: &str, syntax: &Syntax) {
        let words = code(sql, syntax).take_while(|token| token.kind == Kind::Word).take(OPENING_WORDS);
        self.openings.push(words.map(|word| word.text.to_lowercase()).collect::<Vec<_>>().join(" "));
    }

    pub(crate) fn billed(&mut self, statistics: &Map<String, Value>) {
        let bytes = statistics.get("bytes_billed").and_then(Value::as_u64);
        self.bytes_billed = self.bytes_billed.saturating_add(bytes.unwrap_or_default());
    }
}
