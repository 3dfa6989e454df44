//! Renders the Jinja in YAML values. These contexts have no macros and no node.

use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_files::yaml::Node;
use rabbet_jinja::{Args, Template, Undefined, Value, has_jinja};
use rabbet_report::{Diagnostic, Result};

use crate::base::env::{EnvVar, reveal_secrets};
use crate::base::vars::{Var, VarScope, yaml_value};
use crate::references::NamedCall;
use crate::values::as_native_text;
use crate::{Description, Docs, Globals, Json, JsonMap, RunInfo, base};

/// Its errors have no place, since only the caller knows where a value stands.
#[derive(Clone)]
pub struct YamlRenderer(Arc<Scope>);

#[derive(Clone)]
struct Scope {
    run: Arc<RunInfo>,
    file: File,
    allows_missing_vars: bool,
    docs: Option<Arc<DocsInUse>>,
    /// How many vars are being rendered inside one another.
    var_depth: usize,
}

#[derive(Clone)]
enum File {
    Secrets,
    Project { target: Option<Value> },
    Properties { globals: Arc<Globals>, package: Arc<str> },
}

struct DocsInUse {
    docs: Arc<Docs>,
    used: Mutex<Vec<String>>,
}

impl YamlRenderer {
    /// For `profiles.yml` and `packages.yml`, which alone may read secrets.
    pub fn for_secrets(run: &Arc<RunInfo>) -> Self {
        Self::new(run, File::Secrets)
    }

    /// For `dbt_project.yml` and `selectors.yml`.
    pub fn for_project(run: &Arc<RunInfo>, target: Option<&JsonMap>) -> Self {
        Self::new(run, File::Project { target: target.map(Value::from) })
    }

    /// For a package's property files.
    pub fn for_properties(globals: &Arc<Globals>, package: &str) -> Self {
        Self::new(globals.run(), File::Properties { globals: globals.clone(), package: package.into() })
    }

    fn new(run: &Arc<RunInfo>, file: File) -> Self {
        Self(Arc::new(Scope { run: run.clone(), file, allows_missing_vars: false, docs: None, var_depth: 0 }))
    }

    /// Makes a missing var none, for commands that need no vars.
    pub fn allowing_missing_vars(self) -> Self {
        Self(Arc::new(Scope { allows_missing_vars: true, ..Scope::clone(&self.0) }))
    }

    /// A lone expression keeps its type, and `as_bool`, `as_number` and `as_native` convert.
    pub fn render(&self, text: &str) -> Result<Json> {
        if !has_jinja(text) {
            return Ok(as_native_text(text).into());
        }
        let value = self.with_template(text, |template, scope| template.render_native(scope, Undefined::Normal))?;
        match value.as_str() {
            Some(text) => Ok(self.revealed(text).into()),
            None if value.is_undefined() => Ok("".into()),
            None => Ok(value.to_json()?),
        }
    }

    pub fn render_text(&self, text: &str) -> Result<String> {
        if !has_jinja(text) {
            return Ok(text.to_owned());
        }
        Ok(self.revealed(&self.with_template(text, |template, scope| template.render(scope, Undefined::Normal))?))
    }

    /// Renders with `doc()`.
    pub fn render_description(&self, text: &str, docs: &Arc<Docs>) -> Result<Description> {
        if !has_jinja(text) {
            return Ok(Description { text: text.to_owned(), doc_blocks: Vec::new() });
        }
        let docs = Arc::new(DocsInUse { docs: docs.clone(), used: Mutex::default() });
        let text = Self(Arc::new(Scope { docs: Some(docs.clone()), ..Scope::clone(&self.0) })).render_text(text)?;
        Ok(Description { text, doc_blocks: std::mem::take(&mut docs.used.lock()) })
    }

    fn with_template<T>(&self, text: &str, render: impl Fn(Template, Arc<Scope>) -> Result<T>) -> Result<T> {
        Template::new("", text).and_then(|template| render(template, self.0.clone())).map_err(|mut error| {
            error.at = None;
            error
        })
    }

    fn revealed(&self, text: &str) -> String {
        if matches!(self.0.file, File::Secrets) { reveal_secrets(text) } else { text.to_owned() }
    }
}

impl Scope {
    fn doc(&self, args: Args) -> rabbet_jinja::Result<Value> {
        let call = NamedCall::from_args("doc", args)?;
        let (Some(in_use), File::Properties { globals, package }) = (&self.docs, &self.file) else {
            return Err(Diagnostic::compilation("doc() works only in a description").into());
        };
        let block = in_use.docs.find(&call.name, call.package.as_deref(), [&globals.project().name, package])?;
        in_use.used.lock().push(block.unique_id.clone());
        Ok(block.contents.as_str().into())
    }
}

impl rabbet_jinja::Context for Scope {
    fn lookup(self: Arc<Self>, name: &str) -> rabbet_jinja::Result<Option<Value>> {
        Ok(match (name, &self.file) {
            ("env_var", File::Secrets) => {
                Some(Value::function("env_var", |args| EnvVar::from_args(args)?.public_or_placeholder()))
            }
            ("env_var", _) => Some(Value::function("env_var", move |args| EnvVar::from_args(args)?.public(&self.run))),
            ("var", _) => Some(Var(self).into()),
            ("doc", File::Properties { .. }) => Some(Value::function("doc", move |args| self.doc(args))),
            ("target", File::Project { target }) => target.clone(),
            ("target", File::Properties { globals, .. }) => Some(globals.target_value()),
            ("project_name", File::Properties { globals, .. }) => Some(globals.project().name.as_str().into()),
            _ => base::member(&self.run, name),
        })
    }
}

impl VarScope for Arc<Scope> {
    fn var_layers(&self) -> Vec<&Node> {
        match &self.file {
            File::Properties { globals, package } => globals.var_layers(package).collect(),
            _ => vec![&self.run.cli_vars],
        }
    }

    /// As in dbt, property files get a var's Jinja unrendered.
    fn var_value(&self, name: &str, written: &Node) -> rabbet_jinja::Result<Value> {
        match written.as_str() {
            Some(text) if has_jinja(text) && !matches!(self.file, File::Properties { .. }) => {
                crate::values::check_nesting(self.var_depth, || format!("the var `{name}`"))?;
                let inner = Arc::new(Scope { var_depth: self.var_depth + 1, ..Scope::clone(self) });
                Ok(Template::new("", text)?.render(inner, Undefined::Normal)?.into())
            }
            _ => Ok(yaml_value(written)),
        }
    }

    fn missing_var_is_none(&self) -> bool {
        self.allows_missing_vars
    }
}
