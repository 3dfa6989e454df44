//! Cuts macros and docs blocks out of their files.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use indexmap::IndexMap;
use indexmap::map::Entry;
use parking_lot::Mutex;
use rabbet_context::{Globals, LibraryMacro};
use rabbet_files::python_strip;
use rabbet_jinja::{Block, BlockKind, Dict, MacroDef, Signature, Template, Undefined, cut_blocks};
use rabbet_manifest::{Doc, Language, Macro, MacroArgument, Value};
use rabbet_report::{Location, Result};
use rayon::prelude::*;
use serde::Deserialize;

use crate::discover::{File, Role};
use crate::problems::{Problems, defined_twice};

/// A Jinja file that comes with rabbet or with an adapter.
#[derive(Clone, Copy)]
pub struct BuiltInMacroFile<'a> {
    pub package: &'a str,
    /// Starts with `macros/`.
    pub path: &'a str,
    pub text: &'a str,
}

/// A macro's entry in the manifest, and its code.
pub struct ParsedMacro {
    pub entry: Macro,
    definition: Arc<MacroDef>,
}

impl ParsedMacro {
    fn new(package: &str, path: &str, block: Block, created_at: f64) -> Self {
        let name = block.macro_name();
        let language = |name: &String| Language::deserialize(Value::from(name.as_str())).ok();
        let entry = Macro {
            unique_id: format!("macro.{package}.{name}"),
            name,
            package_name: package.to_owned(),
            path: path.to_owned(),
            original_file_path: path.to_owned(),
            macro_sql: block.text().to_owned(),
            created_at,
            supported_languages: (block.kind == BlockKind::Materialization).then(|| {
                block
                    .supported_languages
                    .as_ref()
                    .map_or(vec![Language::Sql], |all| all.iter().filter_map(language).collect())
            }),
            line: block.line,
            ..Macro::default()
        };
        Self { definition: MacroDef::new(entry.unique_id.clone(), block), entry }
    }

    fn location(&self) -> Location {
        Location::line(&*self.definition.block().file, self.entry.line)
    }

    pub fn for_library(&self) -> LibraryMacro {
        LibraryMacro {
            unique_id: self.entry.unique_id.clone(),
            package: self.entry.package_name.clone(),
            name: self.entry.name.clone(),
            definition: self.definition.clone(),
        }
    }

    /// Notes whether it is built in and which macros it calls. It checks the syntax of one that is not.
    pub fn link(&mut self, globals: &Globals) -> Result<()> {
        self.entry.is_built_in = globals.is_built_in(&self.entry.package_name);
        // Parsing the built-in ones would be a quarter of a small project's parse.
        let Signature { parameters, calls } =
            if self.entry.is_built_in { self.definition.scanned_signature()? } else { self.definition.signature()? };
        self.entry.depends_on.macros = globals.macros_called(&self.entry.unique_id, &calls);
        if globals.project().flags.validate_macro_args {
            let argument = |name| MacroArgument { name, kind: None, description: String::new() };
            self.entry.arguments = parameters.into_iter().map(argument).collect();
        }
        Ok(())
    }
}

/// Which macros call which, by `unique_id`.
#[derive(Default)]
pub struct MacroCalls {
    callees: HashMap<String, Vec<String>>,
    /// The macro that wraps every test's subject.
    subject_wrapper: Option<String>,
    of_tests: Mutex<HashMap<Option<String>, Arc<HashSet<String>>>>,
}

impl MacroCalls {
    pub fn new(macros: &IndexMap<String, ParsedMacro>, globals: &Globals) -> Self {
        let callees = macros.iter().map(|(id, found)| (id.clone(), found.entry.depends_on.macros.clone())).collect();
        let subject_wrapper = globals.find_macro(None, "get_where_subquery").map(|found| found.unique_id.clone());
        Self { callees, subject_wrapper, of_tests: Mutex::default() }
    }

    /// A generic test's macro, the wrapper of its subject, and all that those call at any depth.
    pub fn reached_by_test(&self, test_macro: Option<&String>) -> Arc<HashSet<String>> {
        let walk = || {
            let mut reached = HashSet::new();
            let mut pending: Vec<_> = test_macro.into_iter().chain(&self.subject_wrapper).collect();
            while let Some(id) = pending.pop() {
                if reached.insert(id.clone()) {
                    pending.extend(self.callees.get(id).into_iter().flatten());
                }
            }
            Arc::new(reached)
        };
        self.of_tests.lock().entry(test_macro.cloned()).or_insert_with(walk).clone()
    }
}

/// The macros of the project and its packages, then the built-in ones, by `unique_id`.
pub fn read_macros(
    files: &[File],
    built_in: &[BuiltInMacroFile],
    created_at: f64,
    problems: &Problems,
) -> IndexMap<String, ParsedMacro> {
    let cut = |package: &str, path: &str, blocks: Result<Vec<Block>>| -> Vec<ParsedMacro> {
        let blocks = problems.keep(blocks).into_iter().flatten();
        blocks.map(|block| ParsedMacro::new(package, path, block, created_at)).collect()
    };
    let own = files.par_iter().flat_map_iter(|file| {
        let kinds: &[BlockKind] = match file.role {
            Role::Macros => &BlockKind::MACROS[..],
            Role::GenericTests => &[BlockKind::Test, BlockKind::DataTest],
            _ => return Vec::new(),
        };
        cut(
            &file.package.name,
            &file.original,
            file.read().and_then(|text| cut_blocks(&file.shown(), text.as_str().trim_end(), kinds)),
        )
    });
    let built_in = built_in
        .par_iter()
        .flat_map_iter(|file| cut(file.package, file.path, cut_blocks(file.path, file.text, &BlockKind::MACROS[..])));

    let mut macros = IndexMap::<String, ParsedMacro>::new();
    for found in own.chain(built_in).collect::<Vec<_>>() {
        match macros.entry(found.entry.unique_id.clone()) {
            Entry::Vacant(slot) => drop(slot.insert(found)),
            Entry::Occupied(first) => {
                problems.error(defined_twice("macro", &found.entry.name, first.get().location(), found.location()));
            }
        }
    }
    macros
}

pub fn read_docs(files: &[File], problems: &Problems) -> IndexMap<String, Doc> {
    let files = files.par_iter().filter(|file| file.role == Role::Docs);
    let found: Vec<_> = files.flat_map_iter(|file| problems.keep(docs_in(file)).unwrap_or_default()).collect();
    let mut docs = IndexMap::<String, Doc>::new();
    for (doc, at) in found {
        let name = doc.name.clone();
        if let Some(first) = docs.insert(doc.unique_id.clone(), doc) {
            problems.error(defined_twice("docs block", &name, Location::file(first.original_file_path), at));
        }
    }
    docs
}

fn docs_in(file: &File) -> Result<Vec<(Doc, Location)>> {
    let shown = file.shown();
    let to_doc = |block: Block| {
        let template = Template::starting_at(&shown, block.body_line, block.body())?;
        let doc = Doc {
            block_contents: python_strip(&template.render(Arc::new(Dict::default()), Undefined::Normal)?).to_owned(),
            unique_id: format!("doc.{}.{}", file.package.name, block.name),
            name: block.name.clone(),
            package_name: file.package.name.clone(),
            path: file.relative().to_owned(),
            original_file_path: file.original.clone(),
        };
        Ok((doc, Location::line(&shown, block.line)))
    };
    cut_blocks(&shown, file.read()?.as_str(), &[BlockKind::Docs])?.into_iter().map(to_doc).collect()
}
