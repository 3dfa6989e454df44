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
const FORMAT_VERSION: &str = "2";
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
pub struct Claim {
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

impl Claim {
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

    fn announcement(&self) -> String {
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

pub enum Standing {
    /// With the copy's own token.
    Fresh(String),
    /// With the reason to copy.
    Stale(String),
}

/// The column `token`.
#[derive(Deserialize, Serialize)]
struct Tokens {
    origin: Option<String>,
    copy: Option<String>,
}

struct Record {
    source: String,
    origin: String,
    declaration: String,
    /// None in a row of another version.
    tokens: Option<Tokens>,
}

impl Record {
    /// A source that is renamed may keep its copy's name.
    fn is_about_copy_of(&self, claim: &Claim) -> bool {
        let declaration: Value = serde_json::from_str(&self.declaration).unwrap_or_default();
        self.source == claim.source
            || declaration["to"].as_str().is_some_and(|to| to.eq_ignore_ascii_case(&claim.table))
    }
}

/// The copy's change token, or why it has none.
pub fn copy_token(session: &Session, copy: &Relation) -> Result<Result<String, String>> {
    Ok(match session.change_tokens(std::slice::from_ref(copy))?.pop() {
        Some(Token::Rows { value, .. }) => Ok(value),
        Some(Token::Unknown { reason }) => Err(format!("nothing proves its copy unchanged: {reason}")),
        _ => Err("its copy is gone".to_owned()),
    })
}

/// One schema's state table. It is read once a run, and made only when there is something to record.
pub struct Ledger {
    table: StateTable,
    records: OnceLock<Result<Vec<Record>>>,
    created: OnceLock<Result<()>>,
}

impl Ledger {
    pub fn beside(globals: &Globals, copy: &Source) -> Self {
        let mut relation = globals.relation(copy.database.as_deref(), Some(&copy.schema), Some(EXTRACT_STATE_TABLE));
        relation.quote = globals.source_relation(copy).map_or(relation.quote, |copy| copy.quote);
        Self { table: StateTable { relation, columns: COLUMNS }, records: OnceLock::new(), created: OnceLock::new() }
    }

    /// Whether the copy is proved to be what the claim would make.
    pub fn judge(&self, session: &Session, claim: &Claim, copy: &Relation) -> Result<Standing> {
        let own: Vec<_> = self.records(session)?.iter().filter(|record| record.source == claim.source).collect();
        // Two rows for one source come of two runs at once, where the warehouse has no lock.
        let [Record { origin, declaration, tokens: Some(tokens), .. }] = own[..] else {
            return Ok(Standing::Stale("no earlier copy is on record".to_owned()));
        };
        let objection = match &tokens.origin {
            _ if *origin != claim.origin => "its origin is another",
            _ if *declaration != claim.declaration => "its declaration has changed",
            None => "its last copy has no token",
            token if *token != claim.token => "its change token has moved",
            _ => match copy_token(session, copy)? {
                Ok(token) if tokens.copy.as_ref() == Some(&token) => return Ok(Standing::Fresh(token)),
                Ok(_) if tokens.copy.is_none() => "its last copy has no token",
                Ok(_) => "its copy may have been altered",
                Err(reason) => return Ok(Standing::Stale(reason)),
            },
        };
        Ok(Standing::Stale(objection.to_owned()))
    }

    /// Whether an extract made the table that has the copy's name. Another run may have just done so.
    pub fn owns_copy(&self, session: &Session, claim: &Claim) -> Result<bool> {
        let is_among = |records: &[Record]| records.iter().any(|record| record.is_about_copy_of(claim));
        Ok(is_among(self.records(session)?) || is_among(&self.read(session)?))
    }

    pub fn create(&self, session: &Session, context: &Context) -> Result<()> {
        self.created.get_or_init(|| session.create_state(context, &self.table)).clone()
    }

    /// Where a copy and its row cannot change in one transaction, a second row stands for the copy until
    /// [`Self::withdraw`]. A run that dies in between then leaves a table that the next one knows for a copy.
    pub fn announce(&self, session: &Session, claim: &Claim, copied: &Copied) -> Result<()> {
        self.insert(session, claim.announcement(), claim, copied)?;
        session.commit()
    }

    pub fn withdraw(&self, session: &Session, context: &Context, claim: &Claim) -> Result<()> {
        session.delete_state(context, &self.table, &[&claim.announcement()])
    }

    pub fn record(&self, session: &Session, context: &Context, claim: &Claim, copied: &Copied) -> Result<()> {
        session.delete_state(context, &self.table, &[&claim.source])?;
        self.insert(session, claim.source.clone(), claim, copied)
    }

    fn insert(&self, session: &Session, key: String, claim: &Claim, copied: &Copied) -> Result<()> {
        let instant = |time: Timestamp| time.strftime("%Y-%m-%d %H:%M:%S%.6f+00").to_string();
        let row = vec![
            Some(key),
            Some(instant(copied.at)),
            claim.modified_at.and_then(|seconds| Timestamp::from_second(seconds).ok()).map(instant),
            Some(copied.rows.to_string()),
            Some(claim.origin.clone()),
            Some(claim.declaration.clone()),
            Some(json!(copied.columns).to_string()),
            Some(json!(Tokens { origin: claim.token.clone(), copy: copied.token.clone() }).to_string()),
            Some(FORMAT_VERSION.to_owned()),
        ];
        session.insert_state(&self.table, &[row])
    }

    fn records(&self, session: &Session) -> Result<&[Record]> {
        self.records.get_or_init(|| self.read(session)).as_deref().map_err(Clone::clone)
    }

    fn read(&self, session: &Session) -> Result<Vec<Record>> {
        let names = ["source", "format_version", "origin", "declaration", "token"];
        let parse = |row: Vec<Option<String>>| {
            let mut cells = row.into_iter().map(Option::unwrap_or_default);
            let [source, version, origin, declaration, tokens] = names.map(|_| cells.next().unwrap_or_default());
            let tokens = serde_json::from_str(&tokens).ok().filter(|_| version == FORMAT_VERSION);
            Record { source, origin, declaration, tokens }
        };
        Ok(session.read_state(&self.table, &names)?.into_iter().map(parse).collect())
    }
}
