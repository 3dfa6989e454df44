//! Calls `generate_schema_name` and the other macros that name a node's relation.

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::RwLock;
use rabbet_jinja::{Args, Value};
use rabbet_manifest::Node;
use rabbet_report::{Diagnostic, Result};

use crate::context::{Phase, Subject};
use crate::library::CORE;
use crate::node::NodeObject;
use crate::{Context, Globals};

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

/// By part and custom name: the answers that came from built-in macros alone, without a look at the node.
pub(crate) type NameCache = RwLock<HashMap<(NamePart, Option<String>), Option<String>>>;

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
        let key = (part, custom.map(str::to_owned));
        if self.is_built_in(&namer.package)
            && let Some(known) = self.names.read().get(&key)
        {
            return Ok(known.clone());
        }

        let context = Context::new(self, &namer.package, Subject::None, Phase::Naming);
        let node = Arc::new(NodeObject::new(node));
        let named = context.call(namer, Args::of([custom.into(), Value::shared(node.clone())]))?;
        let named = named.given().map(|named| named.to_string().trim().to_owned());
        if !node.was_read() && !context.ran_users_macros() {
            self.names.write().insert(key, named.clone());
        }
        Ok(named)
    }
}
