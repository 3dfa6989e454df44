//! `env_var`, and the rule that secrets are read only for a connection or a package's address.

use rabbet_jinja::{Args, Result, Value};
use rabbet_report::{Diagnostic, environment};

use crate::values::text;
use crate::{RunInfo, RunInput};

/// While a value is rendered, a secret is only its name between these. No filter can then turn it into something
/// that the logs would fail to mask.
const SECRET_START: &str = "$$$DBT_SECRET_START$$$";
const SECRET_END: &str = "$$$DBT_SECRET_END$$$";

/// One call of `env_var`.
pub(crate) struct EnvVar {
    pub name: String,
    default: Option<Value>,
}

impl EnvVar {
    pub fn from_args(args: Args) -> Result<Self> {
        let ([name], [default]) = args.bind("env_var", ["var"], ["default"])?;
        Ok(Self { name: text(&name, "a variable's name")?, default: default.filter(|default| !default.is_none()) })
    }

    pub fn public(self, run: &RunInfo) -> Result<Value> {
        if environment().is_secret(&self.name) {
            let refusal = format!("`{}` is a secret, so only profiles.yml and packages.yml may read it", self.name);
            return Err(Diagnostic::parsing(refusal).into());
        }
        run.note(RunInput::EnvVar(self.name.clone()));
        self.public_or_placeholder()
    }

    /// The caller passes the finished text through [`reveal_secrets`].
    pub fn public_or_placeholder(self) -> Result<Value> {
        let Self { name, default } = self;
        match environment().get(&name) {
            Some(_) if environment().is_secret(&name) => Ok(format!("{SECRET_START}{name}{SECRET_END}").into()),
            value => value.map(Value::from).or(default).ok_or_else(|| {
                let missing = Diagnostic::parsing(format!("Env var required but not provided: '{name}'"));
                missing.hint(format!("set it, or give a default: env_var('{name}', '…')")).into()
            }),
        }
    }
}

pub(crate) fn reveal_secrets(text: &str) -> String {
    let mut pieces = text.split(SECRET_START);
    let mut revealed = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        match piece.split_once(SECRET_END).and_then(|(name, after)| Some((environment().get(name)?, after))) {
            Some((secret, after)) => revealed.extend([secret, after]),
            None => revealed.extend([SECRET_START, piece]),
        }
    }
    revealed
}

/// Jinja's `dbt_metadata_envs`.
pub(crate) fn metadata() -> Value {
    Value::dict(environment().custom())
}
