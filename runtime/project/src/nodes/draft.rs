//! A node while it is parsed: rendered, then configured (again, if a property file says more), then named.

use std::sync::Arc;

use rabbet_context::{Context, NamePart, Recorded};
use rabbet_manifest::{Access, Config, ConfigError, Docs, Map, Node, NodeKind, Value};
use rabbet_report::{Diagnostic, Location, Result, Warning};
use serde::Deserialize;

use super::header::Header;
use crate::Project;
use crate::config::{ConfigOwner, add_config_call};
use crate::parser::{Parser, References, push_new};

/// Where a node is, and what it is called.
pub struct Identity<'a, 'n> {
    pub package: &'a Project,
    pub name: &'n str,
    pub path: String,
    pub original_file_path: &'n str,
    pub fqn: Vec<String>,
}

pub struct Draft<'a> {
    /// Shared with Jinja only while a template runs, so that changing it copies nothing.
    pub node: Arc<Node>,
    pub package: &'a Project,
    /// Its `config()` calls, folded together.
    pub calls: Map,
    /// The first of them with its Jinja as written, where that is not the same and the project's flags ask for it.
    written_call: Option<Map>,
    pub(super) header: Header,
    /// What the naming macros are given for the database, the schema and the alias.
    custom_names: [Option<String>; 3],
    pub traces: Traces,
}

/// What parsing a node met, that decides whether the parse cache may keep it.
#[derive(Clone, Copy, Default)]
pub struct Traces {
    /// Its Jinja read the clock, chance or the run's id.
    pub is_volatile: bool,
    pub has_warned: bool,
}

impl Traces {
    pub fn watch<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let ((result, has_warned), is_volatile) = rabbet_jinja::is_volatile(|| crate::problems::warns(work));
        self.is_volatile |= is_volatile;
        self.has_warned |= has_warned;
        result
    }
}

impl<'a> Draft<'a> {
    pub fn new(parser: &Parser, kind: NodeKind, identity: Identity<'a, '_>) -> Self {
        let Identity { package, name, path, original_file_path, fqn } = identity;
        let (target, resource_type) = (parser.globals.target(), kind.resource_type());
        // A fault in it is reported when the node is configured.
        let config = parser.config(kind.config_kind(), ConfigOwner { resource_type, package, fqn: &fqn }, &[]);
        let node = Node {
            config: config.unwrap_or_else(|_| Config::defaults(kind.config_kind())),
            kind,
            unique_id: format!("{resource_type}.{}.{name}", package.name),
            name: name.to_owned(),
            package_name: package.name.clone(),
            path,
            original_file_path: original_file_path.to_owned(),
            fqn,
            database: target.database.clone(),
            schema: target.schema.clone(),
            alias: name.to_owned(),
            created_at: parser.now,
            ..Node::default()
        };
        Self {
            node: Arc::new(node),
            package,
            calls: Map::new(),
            written_call: None,
            header: Header::default(),
            custom_names: Default::default(),
            traces: Traces::default(),
        }
    }

    pub fn node_mut(&mut self) -> &mut Node {
        Arc::make_mut(&mut self.node)
    }

    pub fn location(&self) -> Location {
        Location::file(self.package.shown(&self.node.original_file_path))
    }

    /// Notes an error about this node. Parsing goes on, so that what refers to the node still finds it.
    pub fn report(&self, parser: &Parser, result: Result<()>) {
        if let Err(error) = result {
            parser.problems.error(error.about(self.node.subject()).at(self.location()));
        }
    }

    /// Runs its code, to learn what it refers to and how it configures itself.
    pub fn render(&mut self, parser: &Parser) -> Result<()> {
        if !rabbet_jinja::has_jinja(&self.node.raw_code) {
            return Ok(());
        }
        let at = Location { line: Some(self.node.lines_before_code + 1), ..self.location() };
        self.record(parser, |context, node| context.render(&node.raw_code, &at).map(drop))?;
        self.keep_written_call(parser);
        Ok(())
    }

    /// Where its code has a `config()` call, that alone is compared with a state, and not what its macros add.
    pub fn keep_written_call(&mut self, parser: &Parser) {
        if parser.root.flags.state_modified_compare_more_unrendered_values && !self.calls.is_empty() {
            let written = rabbet_jinja::written_keywords(&self.node.raw_code, "config");
            self.written_call = written.filter(|written| !written.is_empty() && *written != self.calls);
        }
    }

    pub fn rendered_and_configured(mut self, parser: &Parser) -> Self {
        let outcome = self.render(parser).and_then(|()| self.configure(parser));
        self.report(parser, outcome);
        self
    }

    /// Runs templates in the node's context, and keeps what they asked for.
    pub fn record(&mut self, parser: &Parser, run: impl FnOnce(&Context, &Node) -> Result<()>) -> Result<()> {
        let context = Context::for_parsing(parser.globals, self.node.clone());
        let outcome = run(&context, &self.node);
        let recorded = context.take_recorded();
        drop(context);
        self.add_recorded(recorded);
        outcome
    }

    fn add_recorded(&mut self, recorded: Recorded) {
        self.add_references(References::from(&recorded));
        let node = self.node_mut();
        recorded.macros.iter().for_each(|id| push_new(&mut node.depends_on.macros, id));
        recorded.configs.into_iter().for_each(|call| add_config_call(&mut self.calls, call.values));
    }

    pub fn add_references(&mut self, references: References) {
        let node = self.node_mut();
        node.refs.extend(references.refs);
        node.sources.extend(references.sources);
        node.metrics.extend(references.metrics);
        node.functions.extend(references.functions);
    }

    /// Configures it from the project files and its own code.
    pub fn configure(&mut self, parser: &Parser) -> Result<()> {
        self.configure_with(parser, self.package, &Map::new(), &Map::new()).map_err(|error| {
            let own = self.calls.contains_key(&error.key)
                || self.node.as_model().is_some_and(|model| model.header_config.contains_key(&error.key));
            let file = if own { &self.node.original_file_path } else { crate::settings::PROJECT_FILE };
            let at = self.package.locate(file, 1, &error.key);
            Diagnostic::from(error).at(at)
        })
    }

    /// `properties` is a property file's config. As in dbt, that file's `package` then counts as the node's own.
    pub fn configure_with(
        &mut self,
        parser: &Parser,
        package: &Project,
        properties: &Map,
        unrendered_properties: &Map,
    ) -> Result<(), ConfigError> {
        let node = &*self.node;
        let (kind, none) = (node.kind.config_kind(), Map::new());
        let header = node.as_model().map_or(&none, |model| &model.header_config);
        let implied: Map =
            node.is_python_model().then(|| ("materialized".into(), "table".into())).into_iter().collect();

        let subject = ConfigOwner { resource_type: node.resource_type(), package, fqn: &node.fqn };
        let mut merged = parser.merged_config(kind, subject, &[&implied, properties, header, &self.calls])?;
        let written_call = self.written_call.as_ref().unwrap_or(&self.calls);
        let unrendered = parser.unrendered_config(subject, &[&implied, unrendered_properties, header, written_call]);
        let as_rendered = (self.written_call.is_some() || unrendered_properties != properties)
            .then(|| parser.unrendered_config(subject, &[&implied, properties, header, &self.calls]));
        let mut doubt = None;
        if !self.header.is_empty() {
            let for_dbt = parser.merged_config(kind, subject, &[&implied, properties, &self.calls])?;
            doubt = self.header.doubt(&merged, &for_dbt, &self.calls);
        }

        let defaults = kind.defaults();
        self.custom_names = ["database", "schema", "alias"]
            .map(|key| merged.get(key).or(defaults.get(key)).and_then(Value::as_str).map(str::to_owned));
        // In dbt a null clears a custom name, but leaves the config itself as it was.
        merged.retain(|key, value| !value.is_null() || !defaults.contains_key(key));
        for (key, value) in node.config.explicit() {
            if !merged.contains_key(key) && defaults.get(key).is_none_or(Value::is_null) {
                merged.insert(key.clone(), value.clone());
            }
        }
        let config = Config::new(kind, merged)?;

        let node = self.node_mut();
        config.tags.iter().for_each(|tag| push_new(&mut node.tags, tag));
        let set = config.explicit();
        if let Some(Value::Object(meta)) = set.get("meta") {
            node.meta = meta.clone();
        }
        node.docs = set.get("docs").and_then(|docs| Docs::deserialize(docs).ok()).unwrap_or_default();
        node.group = config.group.clone().or(node.group.take());
        (node.contract.enforced, node.contract.alias_types) = (config.contract.enforced, config.contract.alias_types);
        if let NodeKind::Model(model) = &mut node.kind {
            model.header_doubt = doubt;
            model.access = set.get("access").and_then(|access| Access::deserialize(access).ok()).unwrap_or_default();
        }
        (node.config, node.unrendered_config) = (config, unrendered);
        if as_rendered.is_some() {
            node.earlier_form.get_or_insert_default().unrendered_config = as_rendered;
        }
        Ok(())
    }

    /// The last step: gives it its place in the warehouse, and reads its hooks.
    pub fn finish(&mut self, parser: &Parser) {
        let outcome = self.name(parser).and_then(|()| self.read_hooks(parser));
        self.report(parser, outcome);
    }

    fn name(&mut self, parser: &Parser) -> Result<()> {
        let [database, schema, alias] = std::mem::take(&mut self.custom_names);
        let globals = parser.globals;
        self.node_mut().database = globals.generate_name(NamePart::Database, database.as_deref(), &self.node)?;
        let schema = globals.generate_name(NamePart::Schema, schema.as_deref(), &self.node)?;
        if schema.is_none() {
            let problem = "`generate_schema_name` gives it no schema";
            if parser.root.flags.require_valid_schema_from_generate_schema_name {
                return Err(Diagnostic::parsing(problem).hint("have the macro return a name for every node"));
            }
            let message = format!("{}: {problem}", self.node.unique_id);
            parser.problems.warn(Warning::GenerateSchemaNameNullValueDeprecation, message);
        }
        self.node_mut().schema = schema.unwrap_or_default();
        self.node_mut().alias =
            globals.generate_name(NamePart::Alias, alias.as_deref(), &self.node)?.unwrap_or_default();

        let pointer = self.pointer(parser)?;
        let node = self.node_mut();
        if let NodeKind::Model(model) = &mut node.kind {
            model.pointer = pointer;
        }
        if matches!(node.kind, NodeKind::Snapshot) {
            let fixed = |key| node.config.text(key).filter(|name| !name.is_empty()).map(str::to_owned);
            node.database = fixed("target_database").or(node.database.take());
            node.schema = fixed("target_schema").unwrap_or_else(|| node.schema.clone());
        }
        let has_relation = match node.kind {
            NodeKind::SingularTest | NodeKind::GenericTest(_) => {
                globals.run().store_failures || node.config.store_failures == Some(true)
            }
            NodeKind::Function(_) => true,
            _ => node.is_refable() && !node.is_ephemeral(),
        };
        node.relation_name = has_relation.then(|| globals.node_relation(node).render());
        Ok(())
    }

    fn pointer(&self, parser: &Parser) -> Result<Option<String>> {
        let is_built = self.node.is_latest_version() && !self.node.is_ephemeral();
        let Some(pointer) = self.node.config.get("latest_version_pointer").filter(|_| is_built) else {
            return Ok(None);
        };
        if !pointer["enabled"].as_bool().unwrap_or(parser.root.flags.latest_version_pointer_enabled_by_default) {
            return Ok(None);
        }
        parser.globals.generate_name(NamePart::Pointer, pointer["alias"].as_str(), &self.node)
    }

    fn read_hooks(&mut self, parser: &Parser) -> Result<()> {
        let config = self.node.config.clone();
        let mut hooks = config
            .pre_hook
            .iter()
            .chain(&config.post_hook)
            .filter(|hook| rabbet_jinja::has_jinja(&hook.sql))
            .peekable();
        if hooks.peek().is_none() {
            return Ok(());
        }
        let at = Location::file(format!("a hook of {}", self.location()));
        self.record(parser, |context, _| hooks.try_for_each(|hook| context.render(&hook.sql, &at).map(drop)))?;

        let node = &self.node;
        if matches!(node.kind, NodeKind::Seed { .. }) && !(node.refs.is_empty() && node.sources.is_empty()) {
            return Err(Diagnostic::parsing("Seeds cannot depend on other nodes, and a hook of this one does")
                .hint("take `ref()` and `source()` out of its hooks and of the macros that they call"));
        }
        Ok(())
    }
}
