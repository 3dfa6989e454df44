//! Reads an adapter's macros, and finds those that nothing would call.

use std::collections::BTreeSet;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rabbet_contract::{Descriptor, MacroFile};
use rabbet_jinja::{BlockKind, MacroDef, cut_blocks};
use rabbet_plugin::Adapter;
use rabbet_report::{Diagnostic, Result, nearest};
use walkdir::WalkDir;

/// For its own work rabbet asks `Dialect::metadata` this kind of question, and not these macros.
const ASKED_OF_RUST: [(&str, &str); 4] = [
    ("get_columns_in_relation", "Columns"),
    ("list_relations_without_caching", "Relations"),
    ("list_schemas", "Schemas"),
    ("check_schema_exists", "Schemas"),
];

/// Sorted, so that the same sources give the same checksum. None if the folder is absent.
pub fn files_under(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let is_shown = |entry: &walkdir::DirEntry| !entry.file_name().to_string_lossy().starts_with(['.', '#', '~']);
    let walk = WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter();
    let entries = walk.filter_entry(is_shown).collect::<Result<Vec<_>, _>>();
    let entries = entries.map_err(|error| Diagnostic::runtime(error.to_string()))?;
    let files = entries.into_iter().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
    Ok(files.filter(|file| file.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))).collect())
}

pub fn read_files(folder: &Path) -> Result<Vec<MacroFile>> {
    let read = |file: &PathBuf| {
        let within = file.strip_prefix(folder).unwrap_or(file).to_string_lossy().replace('\\', "/");
        let file = MacroFile { path: format!("macros/{within}"), text: rabbet_files::read_text(file)?.into_string() };
        // Reading a macro's arguments parses it.
        definitions(&file.path, &file.text)?.iter().try_for_each(|definition| definition.signature().map(drop))?;
        Ok(file)
    };
    files_under(folder, "sql")?.iter().map(read).collect()
}

fn definitions(path: &str, text: &str) -> Result<Vec<Arc<MacroDef>>> {
    Ok(cut_blocks(path, text, &BlockKind::MACROS[..])?.into_iter().map(|block| MacroDef::new(path, block)).collect())
}

pub fn words(definition: &MacroDef) -> impl Iterator<Item = &str> {
    definition.block().body().split(|c: char| !c.is_alphanumeric() && c != '_')
}

/// An adapter's macros, and those that it builds on.
pub struct Library {
    prefix: String,
    pub own: Vec<Arc<MacroDef>>,
    inherited: Vec<Arc<MacroDef>>,
}

/// A macro that rabbet would not call.
pub struct Idle {
    definition: Arc<MacroDef>,
    pub is_prefixed: bool,
    why: String,
}

impl fmt::Display for Idle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let block = self.definition.block();
        write!(f, "`{}` ({}:{}) {}", self.definition.name(), block.file, block.line, self.why)
    }
}

impl Library {
    pub fn of(name: &str, own: &[MacroFile], parent: Option<&Adapter>) -> Result<Self> {
        let all = |files: Vec<(&str, &str)>| {
            Ok(files.iter().map(|(path, text)| definitions(path, text)).collect::<Result<Vec<_>>>()?.concat())
        };
        let parents = parent.into_iter().flat_map(Adapter::lineage).flat_map(Adapter::macros);
        let core = rabbet_plugin::core_macros().iter().map(|file| (file.path, file.text));
        let inherited: Result<_> = all(parents.map(|file| (&*file.path, &*file.text)).chain(core).collect());
        let own = all(own.iter().map(|file| (&*file.path, &*file.text)).collect())?;
        Ok(Self { prefix: format!("{name}__"), own, inherited: inherited? })
    }

    /// Whether `adapter.dispatch` would find a macro for this name.
    pub fn dispatches(&self, name: &str) -> bool {
        let all = self.own.iter().chain(&self.inherited);
        all.into_iter().any(|it| it.name().split_once("__").is_some_and(|(_, short)| short == name))
    }

    /// A name counts as called wherever it is a word of a macro that is, since it may reach `adapter.dispatch`.
    pub fn idle(&self, descriptor: &Descriptor) -> Vec<Idle> {
        let stem = |name: &'_ str| name.strip_prefix("default__").unwrap_or(name).to_owned();
        let offered: BTreeSet<String> = self.inherited.iter().map(|it| stem(it.name())).collect();
        let mut named: BTreeSet<String> = self.inherited.iter().flat_map(|it| words(it)).map(str::to_owned).collect();
        named.extend(offered.iter().cloned());
        for (owner, members) in [("relation", &descriptor.relations.members), ("column", &descriptor.columns.members)] {
            named.extend(members.iter().map(|member| format!("{owner}_{}", member.trim_end_matches("()"))));
        }
        let mut waiting: Vec<_> = self.own.iter().collect();
        loop {
            let is_called = |it: &mut &Arc<MacroDef>| {
                let short = self.short(it.name());
                let is_entry = ["adapter_", "get_incremental_"].iter().any(|start| short.starts_with(start));
                is_entry || it.block().kind != BlockKind::Macro || named.contains(short) || named.contains(it.name())
            };
            let called: Vec<_> = waiting.extract_if(.., is_called).collect();
            if called.is_empty() {
                break;
            }
            named.extend(called.into_iter().flat_map(|it| words(it)).map(str::to_owned));
        }

        let idle = |definition: &Arc<MacroDef>, why| Idle {
            definition: definition.clone(),
            is_prefixed: definition.name().starts_with(&self.prefix),
            why,
        };
        let uncalled = waiting.into_iter().map(|definition| {
            let meant = nearest(self.short(definition.name()), offered.iter().map(String::as_str));
            let meant = meant.map(|name| format!("; did you mean `{}{name}`?", self.prefix)).unwrap_or_default();
            idle(definition, format!("is called by no macro of rabbet's or of this adapter's{meant}"))
        });
        let outranked = self.own.iter().filter_map(|definition| {
            let short = definition.name().strip_prefix(&self.prefix)?;
            let (_, kind) = ASKED_OF_RUST.iter().find(|(name, _)| *name == short)?;
            Some(idle(definition, format!("gives way, in rabbet's own work, to the query for `Metadata::{kind}`")))
        });
        uncalled.chain(outranked).collect()
    }

    fn short<'n>(&self, name: &'n str) -> &'n str {
        name.strip_prefix(&self.prefix).or(name.strip_prefix("default__")).unwrap_or(name)
    }
}
