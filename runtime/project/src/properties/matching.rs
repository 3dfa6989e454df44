//! Finds the nodes that each entry of a property file describes.

use std::cell::OnceCell;
use std::collections::HashMap;

use rabbet_manifest::{ResourceType, Spellings};
use rabbet_report::{Diagnostic, Result, Warning, nearest};

use super::read::NodeEntry;
use super::versions::{Patch, patches};
use crate::discover::File;
use crate::nodes::Draft;
use crate::parser::Parser;

/// A patch and the drafts that it is for: one, or several disabled ones of the same name.
pub struct Match<'e, 'a> {
    pub entry: &'e NodeEntry<'a>,
    pub resource_type: ResourceType,
    pub patch: Patch<'e>,
    pub drafts: Vec<usize>,
}

pub struct Matcher<'m, 'a> {
    parser: &'m Parser<'m>,
    drafts: &'m [Draft<'a>],
    by_name: HashMap<&'m str, Vec<usize>>,
    spellings: OnceCell<Spellings>,
    /// The property file that has described a draft.
    described_in: HashMap<usize, &'a File<'a>>,
}

impl<'m, 'a> Matcher<'m, 'a> {
    pub fn new(parser: &'m Parser<'m>, drafts: &'m [Draft<'a>]) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        drafts.iter().enumerate().for_each(|(at, draft)| by_name.entry(draft.node.name.as_str()).or_default().push(at));
        Self { parser, drafts, by_name, spellings: OnceCell::new(), described_in: HashMap::new() }
    }

    pub fn match_all<'e>(mut self, entries: &'e [(ResourceType, NodeEntry<'a>)]) -> Vec<Match<'e, 'a>> {
        let (mut matches, problems) = (Vec::with_capacity(entries.len()), self.parser.problems);
        for (resource_type, entry) in entries {
            let locate_error =
                |error: Diagnostic| entry.locate_error(error).about(format!("{resource_type} {}", entry.body.name));
            for patch in problems.keep(patches(&entry.body).map_err(locate_error)).unwrap_or_default() {
                let drafts = problems.keep(self.claim(*resource_type, entry, &patch).map_err(locate_error));
                matches.extend(drafts.map(|drafts| Match { entry, resource_type: *resource_type, patch, drafts }));
            }
        }
        matches
    }

    fn claim(&mut self, resource_type: ResourceType, entry: &NodeEntry<'a>, patch: &Patch) -> Result<Vec<usize>> {
        let mut candidates = patch.file_names.iter().map(|name| self.find(resource_type, entry, name, patch));
        let Some(found) = candidates.find(|found| !found.is_empty()) else {
            self.warn_of_no_node(resource_type, entry, &patch.file_names[0]);
            return Ok(Vec::new());
        };
        if found.len() > 1 && patch.config.get("enabled").is_some_and(|enabled| enabled == true) {
            return Err(Diagnostic::parsing("several disabled nodes have this name, so this cannot enable one")
                .hint("enable it in its own file or in dbt_project.yml"));
        }
        for at in &found {
            if let Some(first) = self.described_in.insert(*at, entry.file)
                && self.drafts[*at].node.config.enabled
            {
                let message = format!("`{}` is described twice: here, and in {}", entry.body.name, first.shown());
                return Err(Diagnostic::compilation(message).hint("join the two entries into one"));
            }
        }
        Ok(found)
    }

    /// An enabled node of the entry's own package, else one of any package, else the package's disabled ones.
    fn find(&self, resource_type: ResourceType, entry: &NodeEntry, name: &str, patch: &Patch) -> Vec<usize> {
        let named = self.by_name.get(name).into_iter().flatten().copied();
        let named = named.filter(|at| self.drafts[*at].node.resource_type() == resource_type);
        let is_own = |at: &usize| self.drafts[*at].package.name == entry.file.package.name;
        let is_enabled = |at: &usize| self.drafts[*at].node.config.enabled;
        let own: Vec<_> = named.clone().filter(is_own).collect();
        let may_borrow =
            |at: &usize| patch.version.is_none() && (own.is_empty() || !self.described_in.contains_key(at));
        let enabled = own.iter().copied().find(is_enabled).or_else(|| named.filter(is_enabled).find(may_borrow));
        enabled.map_or(own, |at| vec![at])
    }

    fn warn_of_no_node(&self, wanted: ResourceType, entry: &NodeEntry, name: &str) {
        let (problems, section, at) = (self.parser.problems, entry.section, entry.location());
        let mut named = self.by_name.get(name).into_iter().flatten().map(|at| &self.drafts[*at].node);
        if let Some(node) = named.find(|node| node.is_refable()) {
            let message =
                format!("`{name}` is a {}, so its entry under `{section}` ({at}) is ignored", node.resource_type());
            return problems.warn(Warning::WrongResourceSchemaFile, message);
        }
        let spellings = self.spellings.get_or_init(|| Spellings::new(self.by_name.keys().copied()));
        let hint = nearest(name, spellings.near(name)).map(|name| format!("; did you mean `{name}`?"));
        let message = format!("No {wanted} is named `{name}`, which {at} describes{}", hint.unwrap_or_default());
        problems.warn(Warning::NoNodeForYamlKey, message);
    }
}
