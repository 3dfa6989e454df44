//! Opens a `manifest.json` that this program wrote after parsing, by a table of its contents, and reads little of it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_files::Stamp;
use rabbet_report::{Diagnostic, Location};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::{
    Config, ConfigKind, EarlierForm, HeaderDoubt, Layout, Manifest, Map, Node, NodeKind, Nodes, Outline, Resource,
    ResourceType,
};

/// Where each part of a written manifest is, and what the artifact leaves out of each node.
#[derive(Debug, Serialize, Deserialize)]
pub struct Contents<'a> {
    stamp: Stamp,
    invocation_id: Option<&'a str>,
    /// The sections between the nodes and the edges, the edges, and those between the edges and the functions.
    pub(crate) sections: [Range<u64>; 3],
    metadata: Range<u64>,
    #[serde(borrow)]
    nodes: Vec<Chunk<'a>>,
    functions: Vec<Chunk<'a>>,
}

/// Up to [`CHUNK`] encoded records, so that all cores can share the work.
#[derive(Debug, Serialize, Deserialize)]
struct Chunk<'a>(#[serde(borrow, serialize_with = "as_bytes")] Cow<'a, [u8]>);

const CHUNK: usize = 512;
const COPY_BYTES: u64 = 1 << 20;

fn as_bytes<S: serde::Serializer>(bytes: &[u8], to: S) -> Result<S::Ok, S::Error> {
    to.serialize_bytes(bytes)
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Record<'a> {
    #[serde(borrow)]
    pub outline: Outline<'a>,
    /// Its key and its value.
    pub text: Range<u64>,
    lines_before_code: usize,
    /// The keys that its config sets, with a NUL after each.
    #[serde(borrow)]
    config_keys: Cow<'a, str>,
    /// [`Details`] as JSON, or nothing.
    #[serde(borrow)]
    details: Cow<'a, str>,
}

/// What few nodes have.
#[derive(Default, PartialEq, Serialize, Deserialize)]
struct Details {
    /// `raw_code` and `saved_code`, where reading would not give them back.
    code: Option<(String, Option<String>)>,
    earlier_form: Option<Box<EarlierForm>>,
    header_config: Map,
    grain: Vec<String>,
    header_doubt: Option<HeaderDoubt>,
    pointer: Option<String>,
}

impl<'a> Record<'a> {
    fn new(node: &'a Arc<Node>, text: &Range<u64>) -> serde_json::Result<Self> {
        let reads_back =
            node.saved_code.is_none() && !node.raw_code.contains('\r') && !node.raw_code.starts_with('\u{feff}');
        let mut details = Details {
            code: (!reads_back).then(|| (node.raw_code.clone(), node.saved_code.clone())),
            earlier_form: node.earlier_form.clone(),
            ..Details::default()
        };
        if let Some(model) = node.as_model() {
            (details.header_config, details.grain) = (model.header_config.clone(), model.grain.clone());
            (details.header_doubt, details.pointer) = (model.header_doubt.clone(), model.pointer.clone());
        }
        Ok(Self {
            outline: Resource::Node(node).outline(),
            text: text.clone(),
            lines_before_code: node.lines_before_code,
            config_keys: node.config.explicit().keys().flat_map(|key| [key, "\0"]).collect(),
            details: if details == Details::default() { "".into() } else { serde_json::to_string(&details)?.into() },
        })
    }

    fn node(&self, text: &[u8]) -> io::Result<Node> {
        let entry = serde_json::from_slice::<indexmap::IndexMap<String, Node>>(&[b"{", text, b"}"].concat())?;
        let mut node = entry.into_values().next().ok_or(io::ErrorKind::InvalidData)?;
        let keys = self.config_keys.split_terminator('\0');
        let set = keys.filter_map(|key| Some((key.to_owned(), node.config.iter().find(|it| it.0 == key)?.1.clone())));
        node.config = Config::new(node.config.kind(), set.collect()).map_err(io::Error::other)?;
        node.lines_before_code = self.lines_before_code;
        // The artifact has none for a seed.
        node.depends_on.nodes = self.outline.parents.iter().map(str::to_owned).collect();
        if self.details.is_empty() {
            return Ok(node);
        }
        let Details { code, earlier_form, header_config, grain, header_doubt, pointer } =
            serde_json::from_str(&self.details)?;
        if let Some(code) = code {
            (node.raw_code, node.saved_code) = code;
        }
        node.earlier_form = earlier_form;
        if let NodeKind::Model(model) = &mut node.kind {
            (model.header_config, model.grain, model.header_doubt, model.pointer) =
                (header_config, grain, header_doubt, pointer);
        }
        Ok(node)
    }
}

#[derive(Debug)]
pub(crate) struct SavedFile {
    path: PathBuf,
    file: Mutex<File>,
    pub contents: &'static Contents<'static>,
}

impl SavedFile {
    /// Fails if the file has been written to, as dbt-core does with a `manifest.json` that is the same file.
    pub fn copy(&self, range: &Range<u64>, to: &mut impl Write) -> io::Result<()> {
        let mut file = self.file.lock();
        file.seek(SeekFrom::Start(range.start))?;
        let wanted = range.end.saturating_sub(range.start);
        let is_whole =
            io::copy(&mut BufReader::with_capacity(wanted.min(COPY_BYTES) as usize, (&*file).take(wanted)), to)?
                == wanted;
        if is_whole && Stamp::of_contents(&file.metadata()?) == Some(self.contents.stamp) {
            Ok(())
        } else {
            Err(io::Error::other("another program has changed it"))
        }
    }

    /// Callers cannot fail, and to leave the node out would be wrong. So a failure unwinds, with a [`Diagnostic`].
    pub fn node(&self, record: &Record) -> Node {
        let mut text = Vec::new();
        self.copy(&record.text, &mut text).and_then(|()| record.node(&text)).unwrap_or_else(|error| {
            let _ = std::fs::remove_file(&self.path);
            let error = Diagnostic::runtime(format!("the saved parse cannot be read: {error}"));
            let error = error.at(Location::file(self.path.display().to_string())).hint("run the command again");
            std::panic::resume_unwind(Box::new(error))
        })
    }
}

impl Manifest {
    /// `file` holds what [`Manifest::write_json`] made of this manifest, with nothing compiled.
    pub fn contents(&self, layout: &Layout, file: &Path) -> io::Result<Contents<'_>> {
        let chunk = |nodes: &[(&Arc<Node>, &Range<u64>)]| {
            let records = nodes.iter().map(|(node, text)| Record::new(node, text)).collect::<Result<Vec<_>, _>>()?;
            postcard::to_stdvec(&records).map(|bytes| Chunk(bytes.into())).map_err(io::Error::other)
        };
        let records = |nodes: &Nodes, texts: &[Range<u64>]| -> io::Result<_> {
            Vec::from_iter(nodes.values().zip(texts)).par_chunks(CHUNK).map(chunk).collect()
        };
        Ok(Contents {
            stamp: Stamp::of_contents(&file.metadata()?).ok_or(io::ErrorKind::Unsupported)?,
            invocation_id: self.metadata.invocation_id.as_deref(),
            sections: layout.sections.clone(),
            metadata: layout.metadata.clone(),
            nodes: records(&self.nodes, &layout.nodes)?,
            functions: records(&self.functions, &layout.functions)?,
        })
    }

    /// The manifest that `contents` describes, but for its macros' `line` and `is_built_in`.
    ///
    /// When it is written, all but its metadata, nodes, functions and edges is copied from the file.
    pub fn open_saved(path: &Path, contents: &'static Contents<'static>) -> io::Result<Self> {
        let file = Arc::new(SavedFile { path: path.to_owned(), file: Mutex::new(File::open(path)?), contents });
        let mut json = b"{".to_vec();
        let [before_edges, _, after_edges] = &contents.sections;
        [&contents.metadata, before_edges, after_edges].into_iter().try_for_each(|it| file.copy(it, &mut json))?;
        json.push(b'}');
        let nodes = |chunks: &'static [Chunk]| {
            let records = chunks.par_iter().map(|chunk| postcard::from_bytes(&chunk.0).map(|it: Vec<_>| &*it.leak()));
            Ok::<_, postcard::Error>(Nodes::saved(&file, &records.collect::<Result<Vec<_>, _>>()?))
        };
        let (rest, (nodes, functions)) =
            rayon::join(|| serde_json::from_slice(&json), || (nodes(&contents.nodes), nodes(&contents.functions)));
        let mut manifest: Self = rest?;
        if manifest.metadata.invocation_id.as_deref() != contents.invocation_id {
            return Err(io::Error::other("another run wrote it"));
        }
        manifest.restore_config_kinds().map_err(io::Error::other)?;
        (manifest.nodes, manifest.functions) = (nodes.map_err(io::Error::other)?, functions.map_err(io::Error::other)?);
        manifest.saved = Some(file);
        Ok(manifest)
    }

    fn restore_config_kinds(&mut self) -> Result<(), crate::ConfigError> {
        let semantic = self.metrics.values_mut().chain(self.semantic_models.values_mut());
        let semantic = semantic.chain(self.saved_queries.values_mut()).map(Arc::make_mut).map(|it| {
            let is_query = it.resource_type == ResourceType::SavedQuery;
            (&mut it.config, if is_query { ConfigKind::SavedQuery } else { ConfigKind::Semantic })
        });
        let exposures = self.exposures.values_mut().map(|it| (&mut Arc::make_mut(it).config, ConfigKind::Exposure));
        let tests = self.unit_tests.values_mut().map(|it| (&mut Arc::make_mut(it).config, ConfigKind::UnitTest));
        for (config, kind) in semantic.chain(exposures).chain(tests) {
            *config = config.clone().into_kind(kind)?;
        }
        Ok(())
    }
}
