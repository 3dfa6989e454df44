//! Writes `manifest.json` as a stream. Its entries are made on all cores, or copied if a saved file holds them.

use std::borrow::Borrow;
use std::io::{self, Write};
use std::ops::Range;

use indexmap::IndexMap;
use rayon::prelude::*;
use serde::Serialize;

use crate::saved::SavedFile;
use crate::{Compiled, Manifest, Nodes};

/// How many entries one thread makes at a time, and how many such chunks are held before they are written.
const CHUNK: usize = 32;
const CHUNKS_A_THREAD: usize = 2;

/// Where the parts of a written manifest are.
#[derive(Debug, Default)]
pub struct Layout {
    pub(crate) metadata: Range<u64>,
    pub(crate) nodes: Vec<Range<u64>>,
    pub(crate) sections: [Range<u64>; 3],
    pub(crate) functions: Vec<Range<u64>>,
}

impl Manifest {
    /// Give it a buffered writer. `compiled` finds a node's compiled fields by `unique_id`.
    pub fn write_json<C: Borrow<Compiled>>(
        &self,
        writer: &mut impl Write,
        compiled: impl Fn(&str) -> Option<C> + Sync,
    ) -> io::Result<Layout> {
        let saved = self.saved.as_deref();
        let mut json = Json { writer, position: 0, saved };
        json.put(b"{")?;
        let metadata = json.part(None, |json| json.put(&entry("metadata", &self.metadata)?))?;
        let nodes = json.nodes("nodes", &self.nodes, &compiled)?;

        let before_edges = json.part(saved.map(|it| &it.contents.sections[0]), |json| {
            json.map("sources", &self.sources)?;
            json.map("macros", &self.macros)?;
            json.map("docs", &self.docs)?;
            json.map("exposures", &self.exposures)?;
            json.map("metrics", &self.metrics)?;
            json.map("groups", &self.groups)?;
            json.put(b",")?;
            json.put(&entry("selectors", &self.selectors)?)?;
            json.map("disabled", &self.disabled)
        })?;
        let has_saved_edges = self.nodes.has_saved_edges && self.functions.has_saved_edges;
        let edges = json.part(saved.filter(|_| has_saved_edges).map(|it| &it.contents.sections[1]), |json| {
            let (parents, children) =
                rayon::join(|| entry("parent_map", &self.parent_map()), || entry("child_map", &self.child_map()));
            let maps = [parents?, children?, entry("group_map", &self.group_map())?];
            maps.iter().try_for_each(|map| json.put(b",").and_then(|()| json.put(map)))
        })?;
        let after_edges = json.part(saved.map(|it| &it.contents.sections[2]), |json| {
            json.map("saved_queries", &self.saved_queries)?;
            json.map("semantic_models", &self.semantic_models)?;
            json.map("unit_tests", &self.unit_tests)
        })?;

        let functions = json.nodes("functions", &self.functions, &compiled)?;
        json.put(b"}")?;
        Ok(Layout { metadata, nodes, sections: [before_edges, edges, after_edges], functions })
    }
}

fn entry(key: &str, value: &impl Serialize) -> io::Result<Vec<u8>> {
    let mut text = Vec::new();
    add_entry(&mut text, key, value).map(|()| text)
}

fn add_entry(text: &mut Vec<u8>, key: &str, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer(&mut *text, key)?;
    text.push(b':');
    Ok(serde_json::to_writer(text, value)?)
}

/// Entries with a comma between them, and where each is.
#[derive(Default)]
struct Chunk {
    text: Vec<u8>,
    places: Vec<Range<usize>>,
}

struct Json<'a, W> {
    writer: &'a mut W,
    position: u64,
    saved: Option<&'a SavedFile>,
}

impl<W: Write> Json<'_, W> {
    fn put(&mut self, text: &[u8]) -> io::Result<()> {
        self.position += text.len() as u64;
        self.writer.write_all(text)
    }

    fn copy(&mut self, range: &Range<u64>) -> io::Result<()> {
        self.position += range.end - range.start;
        self.saved.ok_or(io::ErrorKind::NotFound)?.copy(range, self.writer)
    }

    /// Copies `saved`, or else writes the part. Gives its place.
    fn part(
        &mut self,
        saved: Option<&Range<u64>>,
        write: impl FnOnce(&mut Self) -> io::Result<()>,
    ) -> io::Result<Range<u64>> {
        let start = self.position;
        match saved {
            Some(range) => self.copy(range)?,
            None => write(self)?,
        }
        Ok(start..self.position)
    }

    fn map<T: Serialize + Sync>(&mut self, name: &str, map: &IndexMap<String, T>) -> io::Result<()> {
        self.put(format!(",\"{name}\":{{").as_bytes())?;
        self.entries(&Vec::from_iter(map), &mut Vec::new(), |text, (key, value)| add_entry(text, key, value))?;
        self.put(b"}")
    }

    fn nodes<C: Borrow<Compiled>>(
        &mut self,
        name: &str,
        nodes: &Nodes,
        compiled: &(impl Fn(&str) -> Option<C> + Sync),
    ) -> io::Result<Vec<Range<u64>>> {
        self.put(format!(",\"{name}\":{{").as_bytes())?;
        let all: Vec<_> = nodes.saved_places().map(|(id, at)| (id, at.filter(|_| compiled(id).is_none()))).collect();
        let mut places = Vec::with_capacity(all.len());
        for run in all.chunk_by(|(_, one), (_, next)| match (one, next) {
            (Some(one), Some(next)) => one.end + 1 == next.start,
            _ => one.is_none() && next.is_none(),
        }) {
            let Some((first, last)) = run[0].1.as_ref().zip(run[run.len() - 1].1.as_ref()) else {
                self.entries(run, &mut places, |text, (id, _)| {
                    add_entry(text, id, &nodes[*id].with_compiled(compiled(id).as_ref().map(C::borrow)))
                })?;
                continue;
            };
            self.put(if places.is_empty() { b"" } else { b"," })?;
            let moved = |at: u64| at - first.start + self.position;
            places.extend(run.iter().flat_map(|(_, at)| at).map(|at| moved(at.start)..moved(at.end)));
            self.copy(&(first.start..last.end))?;
        }
        self.put(b"}").map(|()| places)
    }

    /// Adds to an object whose earlier entries are at `places`. The next chunks are made while some are written.
    fn entries<T: Sync>(
        &mut self,
        items: &[T],
        places: &mut Vec<Range<u64>>,
        add: impl Fn(&mut Vec<u8>, &T) -> io::Result<()> + Sync,
    ) -> io::Result<()> {
        let fill = |chunk: &mut Chunk, items: &[T]| {
            chunk.text.clear();
            chunk.text.reserve(items.len() << 12);
            chunk.places.clear();
            for item in items {
                chunk.text.extend(chunk.places.first().map(|_| b','));
                let start = chunk.text.len();
                add(&mut chunk.text, item)?;
                chunk.places.push(start..chunk.text.len());
            }
            io::Result::Ok(())
        };
        if items.len() <= CHUNK {
            let mut chunk = Chunk::default();
            return fill(&mut chunk, items).and_then(|()| self.put_chunks(&[chunk], places));
        }
        // The two sets of buffers take turns, since fresh memory costs more than filling it.
        let (mut ready, mut next) = (Vec::new(), Vec::new());
        for wave in items.chunks(CHUNK * CHUNKS_A_THREAD * rayon::current_num_threads()) {
            next.resize_with(wave.len().div_ceil(CHUNK), Chunk::default);
            let mut filled = Ok(());
            rayon::in_place_scope(|scope| {
                let pairs = next.par_iter_mut().zip(wave.par_chunks(CHUNK));
                scope.spawn(|_| filled = pairs.try_for_each(|(chunk, items)| fill(chunk, items)));
                self.put_chunks(&ready, places)
            })?;
            filled?;
            std::mem::swap(&mut ready, &mut next);
        }
        self.put_chunks(&ready, places)
    }

    fn put_chunks(&mut self, chunks: &[Chunk], places: &mut Vec<Range<u64>>) -> io::Result<()> {
        for chunk in chunks.iter().filter(|chunk| !chunk.places.is_empty()) {
            self.put(if places.is_empty() { b"" } else { b"," })?;
            places.extend(chunk.places.iter().map(|at| self.position + at.start as u64..self.position + at.end as u64));
            self.put(&chunk.text)?;
        }
        Ok(())
    }
}
