//! A warehouse that extracts read. It is opened once, and asked for all its sources' tokens together.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use md5::{Digest, Md5};
use rabbet_context::{PolicyChange, Relation};
use rabbet_contract::Token;
use rabbet_manifest::{Extract, Quoting, Refresh, Source};
use rabbet_report::{Diagnostic, Result, mask_secrets};
use rabbet_warehouse::protocol_named;
use rabbet_warehouse::{Session, Warehouse};
use serde_json::{Map, Value};

use crate::Opener;

#[derive(Default)]
pub struct Origin {
    sources: Vec<Arc<Source>>,
    /// Set before the tokens are asked for, so that a cancel can reach that work.
    warehouse: OnceLock<Arc<Warehouse>>,
    opened: OnceLock<Result<Opened>>,
}

pub struct Opened {
    pub warehouse: Arc<Warehouse>,
    /// Which warehouse this is, and as whom it is read. It holds no secret.
    pub identity: String,
    /// By `unique_id`.
    tokens: HashMap<String, Token>,
}

impl Origin {
    pub fn add(&mut self, source: &Arc<Source>) {
        self.sources.push(source.clone());
    }

    pub fn warehouse(&self) -> Option<&Arc<Warehouse>> {
        self.warehouse.get()
    }

    /// A failure is kept too, so that each source does not wait for a dead server again.
    pub fn open(&self, extract: &Extract, open: &Opener, target: &Arc<Warehouse>) -> Result<&Opened> {
        let opened = self.opened.get_or_init(|| {
            let warehouse = open(&extract.connection, extract.target.as_deref())?;
            let warehouse = if is_same_file(&warehouse, target) { target.clone() } else { warehouse };
            self.read_tokens(self.warehouse.get_or_init(|| warehouse))
        });
        opened.as_ref().map_err(|error| blame_origin(extract, error.clone()))
    }

    fn read_tokens(&self, warehouse: &Arc<Warehouse>) -> Result<Opened> {
        let mut opened = Opened { warehouse: warehouse.clone(), identity: identity(warehouse), tokens: HashMap::new() };
        let named =
            |source: &Arc<Source>| Some((source.unique_id.clone(), opened.relation(source.extract.as_ref()?).ok()?));
        let (ids, relations): (Vec<_>, Vec<_>) = self.sources.iter().filter_map(named).unzip();
        opened.tokens = ids.into_iter().zip(warehouse.session().catalog_tokens(&relations)?).collect();
        Ok(opened)
    }
}

impl Opened {
    pub fn relation(&self, extract: &Extract) -> Result<Relation> {
        let (descriptor, table) = (self.warehouse.descriptor(), &extract.origin);
        let has_databases = descriptor.relations.include.database;
        match &table.database {
            Some(database) if has_databases => self.warehouse.verify_database(database)?,
            Some(database) if *database != table.schema => {
                let message = format!("the origin has schemas alone, and the source names the database `{database}`");
                return Err(Diagnostic::runtime(message).hint("name it under `schema`"));
            }
            _ => {}
        }
        let database = table.database.as_deref().or(self.warehouse.database()).filter(|_| has_databases);
        let mut relation = Relation::new(descriptor, database, Some(&table.schema), Some(&table.identifier));
        let Quoting { database, schema, identifier, .. } = table.quoting;
        relation.quote = PolicyChange { database, schema, identifier }.applied_to(relation.quote);
        Ok(relation)
    }

    /// A token that needs the rows is read in the transaction that will copy them, so it speaks for just those rows.
    pub fn token(&self, reader: &Session, source: &Source, refresh: Refresh) -> Token {
        reader.begin_node(&source.unique_id, None);
        match self.tokens.get(&source.unique_id).cloned().unwrap_or(Token::Absent) {
            scan @ Token::Scan { .. } if refresh == Refresh::OnChange => {
                let token = reader.scan_and_hold(scan).unwrap_or_else(|error| Token::unknown(error.message.clone()));
                if !matches!(token, Token::Rows { .. }) {
                    reader.begin_node(&source.unique_id, None);
                }
                token
            }
            other => other,
        }
    }
}

/// A database in a file cannot be open for reading alone and for writing at once, so the target serves as the origin.
/// A server is never taken for the target: a secret, such as a connection string, may be all that tells them apart.
fn is_same_file(origin: &Warehouse, target: &Warehouse) -> bool {
    let is_embedded = protocol_named(&origin.descriptor().transport).is_ok_and(|protocol| protocol.is_embedded);
    is_embedded && identity(origin) == identity(target)
}

/// The profile's `schema` is left out: it is where the profile would write.
fn identity(warehouse: &Warehouse) -> String {
    let mut fields = Map::from_iter([("type".to_owned(), warehouse.descriptor().name.as_str().into())]);
    fields.extend(warehouse.connection_info().into_iter().filter(|(name, value)| name != "schema" && !value.is_null()));
    let whole = Value::Object(fields).to_string();
    match mask_secrets(&whole) {
        masked if masked == whole => whole.clone(),
        masked => format!("{masked} {:x}", Md5::digest(&whole)),
    }
}

pub fn blame_origin(extract: &Extract, mut error: Diagnostic) -> Diagnostic {
    error.message = format!("in the origin `{}`: {}", extract.connection, error.message);
    error
}
