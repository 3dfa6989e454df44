//! dbt's run-time configuration. It is not documented, but packages reach it as `adapter.config` and `ref.config`.

use rabbet_files::yaml::Node;
use rabbet_jinja::{Args, Dict, Object, Result, Value};

use crate::relation::policy_value;
use crate::unsupported::PROJECT;
use crate::values::Attributes;
use crate::{Context, Globals, PackageFacts, yaml_value};

pub(crate) fn run_config(globals: &Globals) -> Value {
    let project = globals.project();
    let of_target = |key| Value::from(globals.target().values.get(key));
    let args = globals.run().read_args().iter().map(|(name, value)| (name, value.into()));
    let packages =
        project.packages.iter().map(|it| (&it.name, Attributes::lacking("Project", PROJECT, package_fields(it))));
    let root = PackageFacts { name: project.name.clone(), ..PackageFacts::default() };
    let of_run = [
        ("profile_name", of_target("profile_name")),
        ("target_name", of_target("name")),
        ("threads", of_target("threads")),
        ("credentials", globals.target_value()),
        ("quoting", policy_value(globals.quoting())),
        ("cli_vars", as_dict(&globals.run().cli_vars)),
        ("flags", project.flags.as_written().into()),
        ("args", Attributes::value("Flags", args)),
        ("dependencies", Value::dict(packages)),
    ];
    let of_root = package_fields(globals.package(&project.name).unwrap_or(&root));
    Attributes::lacking("RuntimeConfig", PROJECT, of_root.chain(of_run))
}

fn package_fields(package: &PackageFacts) -> impl Iterator<Item = (&str, Value)> {
    let own = [
        ("project_name", (&package.name).into()),
        ("project_root", (&package.root).into()),
        ("version", package.version.as_ref().into()),
        ("restrict_access", package.restrict_access.into()),
        ("vars", declared_vars(package.vars.clone())),
    ];
    own.into_iter().chain(package.paths.iter().map(|(name, folders)| (name.as_str(), folders.into())))
}

fn declared_vars(vars: Node) -> Value {
    let copy = as_dict(&vars);
    Attributes::value(
        "VarProvider",
        [("vars", copy), ("to_dict", Value::function("to_dict", move |_| Ok(as_dict(&vars))))],
    )
}

fn as_dict(vars: &Node) -> Value {
    if vars.is_null() { Dict::default().into() } else { yaml_value(vars) }
}

/// `ref` or one of its kin: a function that also holds the configuration and the node.
pub(crate) struct ReferenceFunction {
    pub context: Context,
    pub resolve: fn(&Context, Args) -> Result<Value>,
}

impl Object for ReferenceFunction {
    fn type_name(&self) -> &str {
        "function"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(match name {
            "config" => Some(run_config(self.context.globals())),
            "model" => self.context.node().map(crate::node_value),
            "current_project" => Some((&self.context.globals().project().name).into()),
            _ => None,
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        (self.resolve)(&self.context, args)
    }
}
