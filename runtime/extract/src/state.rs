//! `_rabbet_extracts`: which tables in a schema are copies, and what each was made from.
//!
//! A row says: "this state of the origin gave the table that has this token". So it never turns false, whatever
//! happens to the copy. A table with no row is someone else's, so from the moment that a copy exists it must have one.

use std::sync::OnceLock;

use jiff::Timestamp;
use rabbet_context::{Context, Globals, Relation};
use rabbet_contract::{Kind, Token};
use rabbet_manifest::{EXTRACT_STATE_TABLE, Extract, Source};
use rabbet_report::Result;
use rabbet_warehouse::{Session, StateTable};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// A row of another version shows whose the table is, and proves nothing else. The next copy replaces it.
const FORMAT_VERSION: u32 = 2;
const COLUMNS: &[(&str, Kind)] = &[
    ("source", Kind::Text),
    ("extracted_at", Kind::Instant),
    ("source_modified_at", Kind::Instant),
    ("rows", Kind::BigInteger),
    ("origin", Kind::Text),
    ("declaration", Kind::Text),
    ("columns", Kind::Text),
    ("token", Kind::Text),
    ("format_version", Kind::Integer),
];

/// What a copy made now would be made from.
pub struct Provenance {
    /// `<source>.<table>`.
    pub source: String,
    /// The copy's name.
    table: String,
    origin: String,
    declaration: String,
    /// It covers the origin's columns too.
    pub token: Option<String>,
    pub modified_at: Option<i64>,
}

impl Provenance {
    /// `refresh` is no part of the declaration: it says when to copy, and not what.
    pub fn new(source: &Source, extract: &Extract, origin: &str, from: &Relation) -> Self {
        let declaration = json!({
            "from": from.render(),
            "to": source.identifier,
            "max_rows": extract.max_rows,
            "max_bytes": extract.max_bytes,
            "portable_types": extract.portable_types,
        });
        Self {
            source: format!("{}.{}", source.source_name, source.name),
            table: source.identifier.clone(),
            origin: origin.to_owned(),
            declaration: declaration.to_string(),
            token: None,
            modified_at: None,
        }
    }

    fn pending_key(&self) -> String {
        format!("{} (landing)", self.source)
    }
}

/// What a copy came to.
pub struct Copied<'a> {
    pub at: Timestamp,
    pub rows: u64,
    pub columns: &'a [String],
    /// The copy's own.
    pub token: Option<String>,
}

pub enum Freshness {
    Fresh,
    /// With the reason to copy.
    Stale(String),
}

/// The column `token`.
#[derive(Deserialize, Serialize)]
struct Tokens {
    origin: Option<String>,
    copy: Option<String>,
}

#[derive(Serialize)]
struct NewRow<'a> {
    source: &'a str,
    extracted_at: String,
    source_modified_at: Option<String>,
    rows: u64,
    origin: &'a str,
    declaration: &'a str,
    columns: &'a [String],
    token: Tokens,
    format_version: u32,
}

/// The columns of a row that say whose a copy is, and whether it is fresh.
#[derive(Deserialize)]
struct Record {
    source: String,
    format_version: Option<u32>,
    origin: Option<String>,
    declaration: Option<String>,
    token: Option<String>,
}

impl Record {
    /// None in a row of another version.
    fn tokens(&self) -> Option<Tokens> {
        serde_json::from_str(self.token.as_ref().filter(|_| self.format_version == Some(FORMAT_VERSION))?).ok()
    }

    /// A source that is renamed may keep its copy's name.
    fn is_about_copy_of(&self, provenance: &Provenance) -> bool {
        let declaration: Value =
            serde_json::from_str(self.declaration.as_deref().unwrap_or_default()).unwrap_or_default();
        self.source == provenance.source
            || declaration["to"].as_str().is_some_and(|to| to.eq_ignore_ascii_case(&provenance.table))
    }
}

/// The copy's change token, or why it has none.
pub fn copy_token(token: Option<Token>) -> Result<String, String> {
    match token {
        Some(Token::Rows { value, .. }) => Ok(value),
        Some(Token::Unknown { reason }) => Err(format!("nothing proves its copy unchanged: {reason}")),
        _ => Err("its copy is gone".to_owned()),
    }
}

/// One schema's state table. It is read once a run, and made only when there is something to record.
pub struct ExtractState {
    table: StateTable,
    /// Those of this run.
    pub copies: Vec<Relation>,
    /// What the catalog says of each copy. Only its own extract writes one, and that comes after.
    unscanned: OnceLock<Result<Vec<Token>>>,
    records: OnceLock<Result<Vec<Record>>>,
    created: OnceLock<Result<()>>,
}

impl ExtractState {
    pub fn beside(globals: &Globals, copy: &Source) -> Self {
        let mut relation = globals.relation(copy.database.as_deref(), Some(&copy.schema), Some(EXTRACT_STATE_TABLE));
        relation.quote = globals.source_relation(copy).map_or(relation.quote, |copy| copy.quote);
        Self {
            table: StateTable { relation, columns: COLUMNS },
            copies: Vec::new(),
            unscanned: OnceLock::new(),
            records: OnceLock::new(),
            created: OnceLock::new(),
        }
    }

    /// Whether the copy is proved to have this provenance.
    pub fn freshness(&self, session: &Session, provenance: &Provenance, copy: &Relation) -> Result<Freshness> {
        let own: Vec<_> = self.records(session)?.iter().filter(|record| record.source == provenance.source).collect();
        // Two rows for one source come of two runs at once, where the warehouse has no lock.
        let only = own.first().filter(|_| own.len() == 1);
        let Some((record, tokens)) = only.and_then(|record| Some((record, record.tokens()?))) else {
            return Ok(Freshness::Stale("no earlier copy is on record".to_owned()));
        };
        let reason = match &tokens.origin {
            _ if record.origin.as_ref() != Some(&provenance.origin) => "its origin is another",
            _ if record.declaration.as_ref() != Some(&provenance.declaration) => "its declaration has changed",
            None => "its last copy has no token",
            token if *token != provenance.token => "its change token has moved",
            _ => match copy_token(self.token_of(session, copy)?) {
                Ok(token) if tokens.copy.as_ref() == Some(&token) => return Ok(Freshness::Fresh),
                Ok(_) if tokens.copy.is_none() => "its last copy has no token",
                Ok(_) => "its copy may have been altered",
                Err(reason) => return Ok(Freshness::Stale(reason)),
            },
        };
        Ok(Freshness::Stale(reason.to_owned()))
    }

    fn token_of(&self, session: &Session, copy: &Relation) -> Result<Option<Token>> {
        let tokens =
            self.unscanned.get_or_init(|| session.unscanned_tokens(&self.copies)).as_ref().map_err(Clone::clone)?;
        let is_named = |it: &Relation| (&it.database, &it.identifier) == (&copy.database, &copy.identifier);
        Ok(match self.copies.iter().zip(tokens).find(|(it, _)| is_named(it)) {
            // One copy that cannot be read must not put the others in doubt.
            None | Some((_, Token::Unknown { .. })) => session.change_tokens(std::slice::from_ref(copy))?.pop(),
            Some((_, token)) => Some(session.scan(token.clone())),
        })
    }

    /// Whether an extract made the table that has the copy's name. Another run may have just done so.
    pub fn owns_copy(&self, session: &Session, provenance: &Provenance) -> Result<bool> {
        let is_among = |records: &[Record]| records.iter().any(|record| record.is_about_copy_of(provenance));
        Ok(is_among(self.records(session)?) || is_among(&session.read_state::<Record>(&self.table)?))
    }

    pub fn create(&self, session: &Session, context: &Context) -> Result<()> {
        self.created.get_or_init(|| session.create_state(context, &self.table)).clone()
    }

    /// Where a copy and its row cannot change in one transaction, a second row stands for the copy until
    /// [`Self::clear_pending`]. A run that dies in between then leaves a table that the next one knows for a copy.
    pub fn record_pending(&self, session: &Session, provenance: &Provenance, copied: &Copied) -> Result<()> {
        self.insert(session, &provenance.pending_key(), provenance, copied)?;
        session.commit()
    }

    pub fn clear_pending(&self, session: &Session, context: &Context, provenance: &Provenance) -> Result<()> {
        session.delete_state(context, &self.table, &[&provenance.pending_key()])
    }

    pub fn record(&self, session: &Session, context: &Context, provenance: &Provenance, copied: &Copied) -> Result<()> {
        session.delete_state(context, &self.table, &[&provenance.source])?;
        self.insert(session, &provenance.source, provenance, copied)
    }

    fn insert(&self, session: &Session, key: &str, provenance: &Provenance, copied: &Copied) -> Result<()> {
        let instant = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M:%S%.6f+00").to_string();
        let row = NewRow {
            source: key,
            extracted_at: instant(copied.at),
            source_modified_at: provenance
                .modified_at
                .and_then(|seconds| Timestamp::from_second(seconds).ok())
                .map(instant),
            rows: copied.rows,
            origin: &provenance.origin,
            declaration: &provenance.declaration,
            columns: copied.columns,
            token: Tokens { origin: provenance.token.clone(), copy: copied.token.clone() },
            format_version: FORMAT_VERSION,
        };
        session.insert_state(&self.table, &[row])
    }

    fn records(&self, session: &Session) -> Result<&[Record]> {
        self.records.get_or_init(|| session.read_state(&self.table)).as_deref().map_err(Clone::clone)
    }
}
