//! `var`, over whatever scopes a context has.

use rabbet_files::yaml::Node;
use rabbet_jinja::{Args, Method, Object, Result, Value};
use rabbet_report::Diagnostic;

/// A var or an argument as Jinja gets it. Dates stay dates, and keys keep their types, which JSON would lose.
pub fn yaml_value(written: &Node) -> Value {
    super::data::from_yaml(written).unwrap_or_else(|| (&written.to_json()).into())
}

pub(crate) trait VarScope: Send + Sync + 'static {
    /// Maps, the strongest first.
    fn var_layers(&self) -> Vec<&Node>;
    /// What Jinja gets for a var's value as it was written.
    fn var_value(&self, name: &str, written: &Node) -> Result<Value>;
    fn missing_var_is_none(&self) -> bool;
    /// Told of each name that is asked for, set or not.
    fn note_var(&self, _name: &str) {}
}

pub(crate) struct Var<S>(pub S);

impl<S: VarScope> Var<S> {
    fn written(&self, name: &Value) -> Option<&Node> {
        let name = name.as_str()?;
        self.0.note_var(name);
        self.0.var_layers().into_iter().find_map(|layer| layer.get(name))
    }
}

impl<S: VarScope> Object for Var<S> {
    fn type_name(&self) -> &str {
        "Var"
    }

    fn method(&self, name: &str) -> Option<Method> {
        (name == "has_var").then(|| {
            Method::new(|this: &Self, args| {
                let ([name], []) = args.bind("has_var", ["var_name"], [])?;
                Ok(this.written(&name).is_some().into())
            })
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        let ([name], [default]) = args.bind("var", ["var_name"], ["default"])?;
        if let Some(written) = self.written(&name) {
            return self.0.var_value(name.try_str()?, written);
        }
        default.or_else(|| self.0.missing_var_is_none().then(Value::none)).ok_or_else(|| {
            let known = self.0.var_layers().into_iter().filter_map(Node::as_map).flatten();
            let known = known.filter_map(|(name, _)| name.as_str());
            Diagnostic::compilation(format!("Required var '{name}' not found"))
                .hint(format!("pass it with --vars, or give a default: var('{name}', …)"))
                .suggest(&name.to_string(), known)
                .into()
        })
    }
}
