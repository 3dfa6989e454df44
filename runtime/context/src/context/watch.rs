//! Notes what a materialization reads besides its node's SQL and config, so that a change to it is seen.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_jinja::{Iter, Object, Result, Value, iterate};
use rabbet_manifest::Node;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::Context;
use crate::permissions::Permissions;
use crate::{Globals, Json};

/// Something that a macro can read. The names are stored.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    TargetField(String),
    WholeTarget,
    Var(String),
    EnvVar(String),
    Flag(String),
    /// The run's id or start.
    Invocation,
    /// What property files say of the node and its columns.
    Properties,
}

pub(super) type SettingsRead = Arc<Mutex<BTreeSet<Setting>>>;

impl Setting {
    /// A var is as it was written: whatever its Jinja reads is noted too.
    pub fn value(&self, globals: &Globals, node: &Node) -> Json {
        match self {
            Self::TargetField(name) => json!(globals.target().values.get(name).map(|value| [value])),
            Self::WholeTarget => json!(globals.target().values),
            Self::Var(name) => {
                let written = globals.var_layers(&node.package_name).find_map(|layer| layer.get(name));
                json!(written.map(|value| [value.to_json()]))
            }
            Self::EnvVar(name) => json!(rabbet_report::environment().get(name)),
            Self::Flag(name) => json!(globals.run().flags.get(name)),
            Self::Invocation => json!(globals.run().invocation_id),
            Self::Properties => json!([node.description, node.columns, node.as_model().map(|it| &it.constraints)]),
        }
    }
}

impl std::fmt::Display for Setting {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::TargetField(name) => write!(f, "`target.{name}`"),
            Self::WholeTarget => write!(f, "`target`"),
            Self::Var(name) => write!(f, "the var `{name}`"),
            Self::EnvVar(name) => write!(f, "the environment variable `{name}`"),
            Self::Flag(name) => write!(f, "`flags.{name}`"),
            Self::Invocation => write!(f, "the run's id or start"),
            Self::Properties => write!(f, "its description, columns or constraints"),
        }
    }
}

impl Context {
    /// From now on, notes each [`Setting`] that is read.
    pub fn watch_settings(&self) {
        self.state().settings_read.get_or_init(SettingsRead::default);
    }

    pub fn settings_read(&self) -> BTreeSet<Setting> {
        self.state().settings_read.get().map(|noted| noted.lock().clone()).unwrap_or_default()
    }

    pub(super) fn note(&self, setting: impl FnOnce() -> Setting) {
        if let Some(noted) = self.state().settings_read.get() {
            noted.lock().insert(setting());
        }
    }

    /// The member of this name, or a stand-in that notes which of its fields are read.
    ///
    /// The core macros read `model` only for what the node's config turns on, which is compared anyway. A build that
    /// runs a user's macro proves nothing, so those get the real values.
    pub(super) fn watched(&self, name: &str, value: Value) -> Value {
        let Some(noted) = self.state().settings_read.get().filter(|_| !self.ran_users_macros()) else { return value };
        match name {
            "target" | "env" => return Value::object(Target { fields: value, noted: noted.clone() }),
            "flags" => return Value::object(Flags { flags: value, noted: noted.clone() }),
            "invocation_id" | "run_started_at" => self.note(|| Setting::Invocation),
            "model" if self.0.permissions == Permissions::Adapter => self.note(|| Setting::Properties),
            _ => {}
        }
        value
    }
}

struct Target {
    fields: Value,
    noted: SettingsRead,
}

impl Target {
    fn whole(&self) -> &Value {
        self.noted.lock().insert(Setting::WholeTarget);
        &self.fields
    }
}

impl Object for Target {
    fn type_name(&self) -> &str {
        "dict"
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        self.noted.lock().insert(Setting::TargetField(key.to_string()));
        Ok(Some(self.fields.item(key)?).filter(|value| !value.is_undefined()))
    }

    fn length(&self) -> Option<usize> {
        self.whole().to_vec().ok().map(|keys| keys.len())
    }

    fn iter(&self) -> Option<Iter> {
        self.whole().to_vec().ok().map(iterate)
    }

    fn is_true(&self) -> bool {
        true
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        self.whole().repr()
    }
}

struct Flags {
    flags: Value,
    noted: SettingsRead,
}

impl Object for Flags {
    fn type_name(&self) -> &str {
        "Namespace"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        // A full refresh is never left out, and what it built stands for the runs after it.
        if name != "FULL_REFRESH" {
            self.noted.lock().insert(Setting::Flag(name.to_owned()));
        }
        Ok(Some(self.flags.attr(name)?).filter(|value| !value.is_undefined()))
    }
}
