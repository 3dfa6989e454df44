//! A schema's records, kept in the definitions of views, which the catalog gives without any compute.
//!
//! Each view is a page that stands alone. So two runs that write at once can lose records, and spoil none.

use std::collections::BTreeMap;
use std::io::Read;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use flate2::Compression;
use flate2::read::{DeflateDecoder, DeflateEncoder};
use rabbet_context::Context;
use rabbet_contract::Survey;
use rabbet_jinja::Args;
use rabbet_report::Result;
use rabbet_warehouse::Session;
use serde::{Deserialize, Serialize};

use crate::Name;
use crate::record::{FORMAT, Record, STATE_TABLE};
use crate::survey::Surveyor;

/// No page that rabbet writes unpacks to as much.
const MOST_UNPACKED_BYTES: u64 = 64 << 20;
const MOST_PAGES: usize = 1000;

#[derive(Deserialize, Serialize)]
struct Page<Records> {
    has_next: bool,
    records: Records,
}

pub struct Pages {
    /// By relation, or by a test's id.
    pub records: BTreeMap<String, Record>,
    beside: Name,
    most_bytes: usize,
    /// Each page as it was found.
    texts: Vec<String>,
}

fn label() -> String {
    format!("rabbet-builds-{FORMAT}:")
}

fn pack(records: &[(&String, &Record)], has_next: bool) -> String {
    let (json, mut packed) = (serde_json::to_vec(&Page { has_next, records }).unwrap_or_default(), Vec::new());
    _ = DeflateEncoder::new(&json[..], Compression::default()).read_to_end(&mut packed);
    label() + &BASE64_STANDARD.encode(packed)
}

fn unpack(text: &str) -> Option<Page<Vec<(String, Record)>>> {
    let packed = BASE64_STANDARD.decode(text.strip_prefix(&label())?).ok()?;
    serde_json::from_reader(DeflateDecoder::new(&packed[..]).take(MOST_UNPACKED_BYTES)).ok()
}

/// Halves the records until each part fits. One that is too long by itself is left out.
fn paginate(records: &[(&String, &Record)], has_next: bool, most_bytes: usize) -> Vec<String> {
    match (pack(records, has_next), records.split_at(records.len() / 2)) {
        (text, _) if text.len() <= most_bytes => vec![text],
        (_, ([], _)) => vec![pack(&[], has_next)],
        (_, (first, rest)) => [paginate(first, true, most_bytes), paginate(rest, has_next, most_bytes)].concat(),
    }
}

impl Pages {
    /// None if the warehouse keeps its records in a table. A page that cannot be read ends them.
    pub fn read(session: &Session, surveyor: Option<&Surveyor>, beside: &Name) -> Option<Self> {
        let (surveyor, most_bytes) = (surveyor?, surveyor?.rules.record_view_bytes?);
        let mut pages = Self { records: BTreeMap::new(), beside: beside.clone(), most_bytes, texts: Vec::new() };
        for place in 0..MOST_PAGES {
            let Ok((_, view)) = surveyor.survey_one(session, &pages.name(place), Survey::default()) else { break };
            let Some((text, page)) = view.view_query.split('\'').find_map(|it| Some((it, unpack(it)?))) else { break };
            pages.texts.push(text.to_owned());
            pages.records.extend(page.records);
            if !page.has_next {
                break;
            }
        }
        Some(pages)
    }

    fn name(&self, place: usize) -> Name {
        self.beside.sibling(&if place == 0 { STATE_TABLE.into() } else { format!("{STATE_TABLE}_{}", place + 1) })
    }

    pub fn write_with(mut self, added: Vec<(String, Record)>, session: &Session, context: &Context) -> Result<()> {
        let descriptor = &context.globals().target().descriptor;
        if self.texts.is_empty() {
            let schema = [self.beside.relation(descriptor).without_identifier()];
            session.prepare(context, &schema, &[])?;
        }
        self.records.extend(added);
        let texts = paginate(&Vec::from_iter(&self.records), false, self.most_bytes).into_iter().enumerate();
        for (place, text) in texts.filter(|(place, text)| self.texts.get(*place) != Some(text)) {
            let view = self.name(place).relation(descriptor);
            context.call_macro("rabbet_create_record_view", Args::of([view.into(), text.into()]))?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn records_fill_pages_that_each_fit_and_stand_alone() {
        let record =
            |number: usize| (format!("t{number}"), Record { own: crate::digest(&number), ..Record::default() });
        let records: BTreeMap<_, _> = (0..200).map(record).collect();
        let texts = paginate(&Vec::from_iter(&records), false, 1500);
        assert!(texts.len() > 2 && texts.iter().all(|text| text.len() <= 1500));
        let pages: Vec<_> = texts.iter().map(|text| unpack(text).unwrap()).collect();
        assert_eq!(pages.iter().position(|page| !page.has_next), Some(pages.len() - 1));
        let read = pages.iter().flat_map(|page| &page.records).map(|(key, record)| (key, &record.own));
        assert!(read.eq(records.iter().map(|(key, record)| (key, &record.own))));
        assert!(unpack(&texts[0].replacen("-3:", "-4:", 1)).is_none());
    }
}
