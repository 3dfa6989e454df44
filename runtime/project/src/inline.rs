//! SQL given on the command line, parsed against a loaded project.

use std::sync::Arc;

use rabbet_manifest::{Checksum, Node, NodeKind};
use rabbet_report::Result;

use crate::Loaded;
use crate::discover::fqn;
use crate::library::MacroCalls;
use crate::nodes::{Draft, Identity};
use crate::parser::Parser;
use crate::problems::Problems;
use crate::resolve::Resolver;

impl Loaded {
    /// Parses SQL from the command line as the node `inline_query`, and adds it to the manifest.
    pub fn add_inline(&mut self, sql: &str) -> Result<Arc<Node>> {
        let (problems, name) = (Problems::default(), "inline_query");
        let parser = Parser::new(&self.packages, &self.globals, std::iter::empty(), MacroCalls::default(), &problems);
        let (package, path) = (parser.root, format!("sql/{name}"));
        let identity = Identity {
            package,
            name,
            fqn: fqn(package, &path, &[name]),
            path,
            original_file_path: "from remote system.sql",
        };
        let mut draft = Draft::new(&parser, NodeKind::SqlOperation, identity);
        let node = draft.node_mut();
        node.raw_code = sql.to_owned();
        node.checksum = Checksum::sha256(rabbet_files::sha256_hex(sql.as_bytes()));
        let mut draft = draft.rendered_and_configured(&parser);
        draft.finish(&parser);
        let parents =
            Resolver { parser: &parser, manifest: &self.manifest, knows_all_sources: true }.of_node(&draft.node);
        draft.node_mut().depends_on.nodes = parents.ids;

        let node = draft.node;
        drop(parser);
        problems.finish().map_err(|mut error| {
            error.message = format!("Error parsing inline query: {}", error.message);
            error
        })?;
        self.manifest.nodes.insert(node.clone());
        Ok(node)
    }
}
