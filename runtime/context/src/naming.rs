//! Calls `generate_schema_name` and the other macros that name a node's relation.

use std::sync::Arc;

use foldhash::HashMap;
use parking_lot::RwLock;
use rabbet_jinja::{Args, Value, is_pure};
use rabbet_manifest::Node;
use rabbet_report::{Diagnostic, Result};

use crate::context::{Phase, Subject};
use crate::library::CORE;
use crate::node::NodeObject;
use crate::{Context, Globals, LibraryMacro};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum NamePart {
    Database,
    Schema,
    Alias,
    Pointer,
}

impl NamePart {
    fn macro_name(self) -> &'static str {
        match self {
            Self::Database => "generate_database_name",
            Self::Schema => "generate_schema_name",
            Self::Alias => "generate_alias_name",
            Self::Pointer => "generate_latest_version_pointer_alias",
        }
    }
}

/// By macro and custom name: the answers of pure calls that took no look at the node.
pub(crate) type NameCache = RwLock<HashMap<(String, Option<String>), Option<String>>>;

impl Globals {
    /// What the naming macro gives, trimmed. That of the node's package wins, then the root project's.
    pub fn generate_name(
        self: &Arc<Self>,
        part: NamePart,
        custom: Option<&str>,
        node: &Arc<Node>,
    ) -> Result<Option<String>> {
        let name = part.macro_name();
        let namer = [&node.package_name, &self.project().name, CORE]
            .into_iter()
            .find_map(|package| self.library.namespace(package)?.get(name))
            .ok_or_else(|| Diagnostic::compilation(format!("the macro `{name}` is missing")))?;
        if part == NamePart::Alias && custom.is_none() && node.version().is_none() && self.has_usual_aliases(namer) {
            return Ok(Some(node.name.trim().to_owned()));
        }
        let key = (namer.unique_id.clone(), custom.map(str::to_owned));
        if let Some(known) = self.names.read().get(&key).filter(|_| !self.target_was_changed()) {
            return Ok(known.clone());
        }

        let context = Context::new(self, &namer.package, Subject::None, Phase::Naming);
        let node = Arc::new(NodeObject::new(node));
        let (named, is_pure) = is_pure(|| context.call(namer, Args::of([custom.into(), Value::shared(node.clone())])));
        let named = named?.given().map(|named| named.to_string().trim().to_owned());
        if is_pure && !node.was_read() {
            self.names.write().insert(key, named.clone());
        }
        Ok(named)
    }

    /// Whether nothing overrides the core macro, which gives a node its own name. Running it is a tenth of a parse.
    fn has_usual_aliases(&self, namer: &LibraryMacro) -> bool {
        let dispatched = || self.dispatch("generate_alias_name", Some(CORE), |_| None);
        namer.package == CORE && *self.usual_aliases.get_or_init(|| dispatched().is_ok_and(|it| it.package == CORE))
    }
}
