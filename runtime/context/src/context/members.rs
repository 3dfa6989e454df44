//! The names of a context that are not macros.

use std::sync::atomic::Ordering;

use rabbet_files::yaml::{self, Yaml};
use rabbet_jinja::{Args, Dict, Error, Result, Template, Undefined, Value, has_jinja, note_impure, unmetered};
use rabbet_manifest::{Hook, Language, Node, NodeKind};
use rabbet_report::{Diagnostic, mask_secrets};

use super::mappings::Names;
use super::purity::note_member;
use super::{Context, Setting, Subject};
use crate::adapter::Adapter;
use crate::base::env::{self, EnvVar};
use crate::base::vars::{Var, VarScope, yaml_value};
use crate::column::ColumnClass;
use crate::config::ConfigObject;
use crate::exceptions::{Exceptions, validation};
use crate::model::{drop_nulls, model_value};
use crate::permissions::Permissions;
use crate::relation::RelationClass;
use crate::run_config::ReferenceFunction;
use crate::values::{Attributes, check_nesting, nothing, text};
use crate::{Json, base, references, results};

/// With the base names, all that [`Context::member`] may answer.
const NAMES: &str = "ref source metric function config adapter api column exceptions validation execute target env \
    project_name database schema model graph selected_resources invocation_args_dict dbt_metadata_envs sql \
    pre_hooks post_hooks sql_now render write load_result store_result store_raw_result load_agate_table \
    try_or_compiler_error context_macro_stack submit_python_job adapter_macro context builtins";

impl Context {
    /// Whether Jinja has this name without any macro.
    pub fn is_member(name: &str) -> bool {
        NAMES.split(' ').chain(base::NAMES.split(' ')).any(|member| member == name)
    }

    pub(super) fn member(&self, name: &str) -> Result<Option<Value>> {
        let found = self.unwatched_member(name)?;
        if found.is_some() || matches!(name, "this" | "source_node" | "compiled_code" | "defer_relation") {
            note_member(name);
        }
        Ok(found.map(|value| self.watched(name, value)))
    }

    fn unwatched_member(&self, name: &str) -> Result<Option<Value>> {
        let (globals, node) = (self.globals(), self.node());
        let reference = |resolve| Value::from(ReferenceFunction { context: self.clone(), resolve });
        Ok(Some(match name {
            "ref" => reference(references::reference),
            "source" => reference(references::source),
            "metric" => reference(references::metric),
            "function" => reference(references::function),
            "config" => ConfigObject(self.clone()).into(),
            "var" => Var(self.clone()).into(),
            "env_var" => self.function("env_var", Self::env_var),
            "adapter" => Adapter(self.clone()).into(),
            "api" => Value::dict([("Relation", self.relation_class()), ("Column", self.column_class())]),
            "column" => self.column_class(),
            "exceptions" => Exceptions.into(),
            "validation" => validation(),
            "context" => Names::All(self.clone()).into(),
            "builtins" => Names::Members(self.clone()).into(),

            "execute" => self.running().is_some().into(),
            "target" | "env" => globals.target_value(),
            "project_name" => globals.project().name.as_str().into(),
            "database" => node.map_or(&globals.target().database, |node| &node.database).as_deref().into(),
            "schema" => node.map_or(&globals.target().schema, |node| &node.schema).into(),
            "model" => self.kept("model", || self.model()),
            "graph" => self.running().map_or_else(|| self.kept("graph", empty_dict), |it| it.runtime.graph()),
            "selected_resources" => {
                self.running().map_or_else(|| Value::from(Vec::<Value>::new()), |it| it.runtime.selected_resources())
            }
            "invocation_args_dict" => self.kept(name, || globals.run().read_args().into()),
            "dbt_metadata_envs" if self.0.permissions == Permissions::Project => env::metadata(),
            "dbt_metadata_envs" => empty_dict(),
            "sql" => node.filter(|node| node.language == Language::Sql).and_then(|it| self.compiled_code(it)).into(),
            "pre_hooks" => node.map(|node| self.hooks(name, &node.config.pre_hook)).into(),
            "post_hooks" => node.map(|node| self.hooks(name, &node.config.post_hook)).into(),
            "sql_now" => "current_timestamp".into(),
            "context_macro_stack" => self.macro_stack(),

            "render" => self.function("render", Self::render_argument),
            "write" => self.function("write", Self::write),
            "load_result" => self.function("load_result", results::load),
            "store_result" => self.function("store_result", results::store),
            "store_raw_result" => self.function("store_raw_result", results::store_raw),
            "load_agate_table" => self.function("load_agate_table", Self::load_agate_table),
            "try_or_compiler_error" => Value::function("try_or_compiler_error", try_or_compiler_error),
            "submit_python_job" => self.function("submit_python_job", Self::submit_python_job),
            "adapter_macro" => refusal("dbt no longer has `adapter_macro`; call `adapter.dispatch`"),
            _ => return Ok(self.subject_member(name)?.or_else(|| base::member(globals.run(), name))),
        }))
    }

    /// The names that a context without a node lacks.
    fn subject_member(&self, name: &str) -> Result<Option<Value>> {
        Ok(Some(match (name, self.subject()) {
            ("this", Subject::Node(node)) => references::this(self, node),
            ("this", Subject::Source(source)) => self.globals().source_relation(source)?.into(),
            ("source_node", Subject::Source(_)) => self.model(),
            ("compiled_code", Subject::Node(node)) => self.compiled_code(node).into(),
            ("defer_relation", Subject::Node(node)) => {
                node.deferred.as_ref().map(|deferred| self.globals().node_relation(deferred)).into()
            }
            _ => return Ok(None),
        }))
    }

    pub(super) fn member_names(&self) -> impl Iterator<Item = &'static str> {
        let of_subject: &[&str] = match self.subject() {
            Subject::None => &[],
            Subject::Node(_) => &["this", "compiled_code", "defer_relation"],
            Subject::Source(_) => &["this", "source_node"],
        };
        base::NAMES.split(' ').chain(NAMES.split(' ')).chain(of_subject.iter().copied())
    }

    pub(crate) fn relation_class(&self) -> Value {
        RelationClass::new(&self.globals().target().descriptor, self.globals().quoting()).into()
    }

    pub(crate) fn column_class(&self) -> Value {
        ColumnClass(self.globals().target().descriptor.clone()).into()
    }

    fn model(&self) -> Value {
        match self.subject() {
            Subject::Node(node) => model_value(node, &self.globals().target().descriptor, self.batch()),
            Subject::Source(source) => without_nulls(source),
            // dbt shows the macro that it was asked to run.
            Subject::None => {
                let outermost = self.state().running_macros.lock().first().cloned();
                Value::dict([
                    ("name", outermost.as_ref().map(|it| it.name())),
                    ("unique_id", outermost.as_ref().map(|it| it.id())),
                    ("resource_type", Some("macro")),
                    ("package_name", Some(self.package())),
                ])
            }
        }
    }

    fn compiled_code(&self, node: &Node) -> Option<String> {
        let cloning = self.globals().run().is_clone;
        match node.deferred.as_ref().filter(|_| cloning) {
            Some(original) => {
                let name = original.relation_name.clone();
                let name = name.unwrap_or_else(|| self.globals().node_relation(original).render());
                Some(format!("select * from {name}"))
            }
            None => node.compiled_code().map(str::to_owned),
        }
    }

    /// An adapter gets a copy, so that it cannot add a hook that would run with the project's permissions.
    fn hooks(&self, name: &str, hooks: &[Hook]) -> Value {
        if self.0.permissions == Permissions::Project {
            self.kept(name, || without_nulls(&hooks))
        } else {
            without_nulls(&hooks)
        }
    }

    fn macro_stack(&self) -> Value {
        let ids: Vec<_> = self.state().running_macros.lock().iter().map(|it| Value::from(it.id())).collect();
        Attributes::value("MacroStack", [("depth", ids.len().into()), ("call_stack", ids.into())])
    }

    /// Hands the code to the adapter. The model's own part of it is on the lines that it has in its file.
    pub fn submit_python_job(&self, args: Args) -> Result<Value> {
        let ([_, code], []) = args.bind("submit_python_job", ["parsed_model", "compiled_code"], [])?;
        let node = self.node().filter(|node| node.is_python_model());
        let node = node.ok_or_else(|| Error::new("only a Python model's materialization can submit a Python job"))?;
        let code = "\n".repeat(node.lines_before_code) + code.try_str()?.trim_start();
        let last_line = node.lines_before_code + node.raw_code.lines().count();
        Ok(self.call_macro("rabbet_submit_python", Args::of([code.into(), last_line.into()]))?)
    }

    fn env_var(&self, args: Args) -> Result<Value> {
        self.0.permissions.require_project("read environment variables")?;
        let wanted = EnvVar::from_args(args)?;
        self.note(|| Setting::EnvVar(wanted.name.clone()));
        match self.unit_test().and_then(|setup| setup.env_vars.get(&wanted.name)) {
            Some(replaced) => Ok(replaced.into()),
            None => wanted.public(self.globals().run()),
        }
    }

    /// What the project wrote in the node's config, such as a hook, keeps the project's permissions whoever renders it.
    fn render_argument(&self, args: Args) -> Result<Value> {
        let ([source], []) = args.bind("render", ["string"], [])?;
        let source = source.to_string();
        let is_configured = || self.node().is_some_and(|node| node.config.iter().any(|(_, it)| holds(it, &source)));
        let permissions = if self.0.permissions == Permissions::Project || is_configured() {
            Permissions::Project
        } else {
            Permissions::Adapter
        };
        self.with_permissions(permissions).render_nested("the text given to render()", &source)
    }

    /// Renders text that was itself found while rendering. `label` stands for its file in errors.
    fn render_nested(&self, label: &str, source: &str) -> Result<Value> {
        if !has_jinja(source) {
            return Ok(source.into());
        }
        let depth = &self.state().nested_renders;
        check_nesting(depth.load(Ordering::Relaxed), || label.to_owned())?;
        let template = Template::new(label, source)?;
        depth.fetch_add(1, Ordering::Relaxed);
        let rendered = template.render(self.jinja(), Undefined::Normal);
        depth.fetch_sub(1, Ordering::Relaxed);
        Ok(self.drop_doubled_aliases(rendered?).into())
    }

    fn write(&self, args: Args) -> Result<Value> {
        let ([payload], []) = args.bind("write", ["payload"], [])?;
        if self.node().is_none() {
            return Err(Error::new("write() needs a node; a macro or a source has no file under target/run"));
        }
        if let Some(path) = self.running().and_then(|running| running.options.run_path.as_ref()) {
            rabbet_files::write_text(path, &mask_secrets(&self.drop_doubled_aliases(payload.to_string())))?;
            self.state().has_written.store(true, Ordering::Relaxed);
        }
        Ok(nothing())
    }

    fn load_agate_table(&self, args: Args) -> Result<Value> {
        args.bind("load_agate_table", [], [])?;
        let seed = self.node().filter(|node| matches!(node.kind, NodeKind::Seed { .. }));
        let seed = seed.ok_or_else(|| Error::new("load_agate_table() works only while a seed is being loaded"))?;
        let table =
            self.running().map(|running| unmetered(|| running.adapter.load_agate_table(self, seed))).transpose()?;
        let table = table.unwrap_or_default();
        Ok(if self.globals().run().empty { table.emptied() } else { table }.into())
    }
}

impl VarScope for Context {
    fn var_layers(&self) -> Vec<&yaml::Node> {
        let replaced = self.unit_test().map(|setup| &setup.vars);
        replaced.into_iter().chain(self.globals().var_layers(self.package())).collect()
    }

    /// The project wrote the var, so it has the project's permissions, whoever reads it.
    fn var_value(&self, name: &str, written: &yaml::Node) -> Result<Value> {
        match &written.value {
            Yaml::Text(text) if has_jinja(text) => {
                self.with_permissions(Permissions::Project).render_nested(&format!("the var `{name}`"), text)
            }
            Yaml::List(_) | Yaml::Map(_) => {
                // This node may have changed its copy.
                note_impure();
                Ok(self.kept(&format!("var {name}"), || yaml_value(written)))
            }
            _ => Ok(yaml_value(written)),
        }
    }

    fn note_var(&self, name: &str) {
        self.note(|| Setting::Var(name.to_owned()));
    }

    fn missing_var_is_none(&self) -> bool {
        self.is_parsing()
    }
}

fn holds(data: &Json, text: &str) -> bool {
    match data {
        Json::Array(items) => items.iter().any(|item| holds(item, text)),
        Json::Object(entries) => entries.values().any(|value| holds(value, text)),
        _ => data == text,
    }
}

fn empty_dict() -> Value {
    Dict::default().into()
}

fn without_nulls(data: &impl serde::Serialize) -> Value {
    let mut fields = serde_json::to_value(data).unwrap_or_default();
    drop_nulls(&mut fields);
    fields.into()
}

fn refusal(message: &'static str) -> Value {
    Value::function("function", move |_| Err(Error::new(message)))
}

fn try_or_compiler_error(args: Args) -> Result<Value> {
    let ([message, function], [], rest) =
        args.bind_rest("try_or_compiler_error", ["message_if_exception", "func"], [])?;
    let message = text(&message, "the message")?;
    function.call(rest).map_err(|_| Diagnostic::compilation(message).into())
}
