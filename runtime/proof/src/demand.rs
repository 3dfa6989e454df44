//! What the records say of each table: what its readers will ask of it, and how it has been stored.

use std::collections::HashMap;

use crate::Name;
use crate::catalog::TableAttributes;
use crate::record::Record;
use crate::scan::{ColumnSet, Scanned};

/// A large table's digest is taken for a node that costs this many times as much as a scan.
const DIGEST_MARGIN: u64 = 4;
/// A scan is given up only if it costs this many times as much as the nodes that it could spare, since times are noisy.
const SCAN_MARGIN: u64 = 2;

#[derive(Default)]
pub struct Demand {
    readers: HashMap<Name, Vec<Reader>>,
    /// By storage digest.
    versions: HashMap<String, String>,
}

struct Reader {
    sets: Vec<ColumnSet>,
    /// Whether it has a digest of the very columns that it reads.
    has_own_digest: bool,
    activity: Option<String>,
    node_millis: u64,
    scan_millis: u64,
}

impl Demand {
    /// `names` has each label's relation.
    pub fn of<'r>(records: impl Iterator<Item = &'r Record>, names: &HashMap<String, Name>) -> Self {
        let mut demand = Self::default();
        for record in records {
            demand.versions.extend(record.stored_as.clone());
            for (name, input) in record.inputs.iter().filter_map(|(label, input)| Some((names.get(label)?, input))) {
                let digested = input.values.as_ref().map(|(set, _)| set);
                demand.readers.entry(name.clone()).or_default().push(Reader {
                    sets: input.columns_read.iter().chain(digested).cloned().collect(),
                    has_own_digest: digested == input.columns_read.as_ref(),
                    activity: input.activity.clone(),
                    node_millis: record.millis,
                    scan_millis: input.scan_millis,
                });
            }
        }
        demand
    }

    fn readers(&self, name: &Name) -> impl Iterator<Item = &Reader> {
        self.readers.get(name).into_iter().flatten()
    }

    /// The sets that readers are likely to need the digests of, and that are worth adding to a scan.
    pub fn sets(&self, name: &Name, table: &TableAttributes, is_written: bool) -> impl Iterator<Item = &ColumnSet> {
        let seems_moved =
            move |reader: &Reader| is_written || table.activity.is_none() || reader.activity != table.activity;
        let readers = self.readers(name).filter(move |reader| seems_moved(reader) || !reader.has_own_digest);
        let readers = readers.filter(move |it| table.is_small() || digest_pays(it.scan_millis, it.node_millis));
        readers.flat_map(|reader| &reader.sets)
    }

    /// The nodes after those readers are not counted: a rebuild that gives the same rows spares them too.
    pub fn scan_pays(&self, name: &Name) -> bool {
        let scan = self.readers(name).map(|reader| reader.scan_millis).min().unwrap_or_default();
        scan <= self.readers(name).map(|reader| reader.node_millis).sum::<u64>().saturating_mul(SCAN_MARGIN)
    }

    /// What a scan found when a table was last stored so.
    pub fn stored_as(&self, storage: &str) -> Option<Scanned> {
        Some(Scanned { version: self.versions.get(storage)?.clone(), ..Scanned::default() })
    }
}

pub fn digest_pays(scan_millis: u64, node_millis: u64) -> bool {
    scan_millis.saturating_mul(DIGEST_MARGIN) < node_millis
}
