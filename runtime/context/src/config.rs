//! `config`. Calling it records settings while parsing; reading from it works only afterwards.

use rabbet_jinja::{Args, Error, Method, Object, Result, Value, template_line};
use rabbet_manifest::{Config, NodeKind};
use rabbet_report::{Event, Warning};

use crate::context::Subject;
use crate::model::batch_configs;
use crate::node::node_value;
use crate::values::{getter, given, nothing, or_none};
use crate::{ConfigCall, Context, JsonMap};

const SNAPSHOT_COLUMNS: [&str; 5] =
    ["dbt_valid_from", "dbt_valid_to", "dbt_scd_id", "dbt_updated_at", "dbt_is_deleted"];

pub(crate) struct ConfigObject(pub Context);

type Lookup = fn(&ConfigObject, &str) -> Option<Value>;

impl ConfigObject {
    fn config(&self) -> Option<&Config> {
        match self.0.subject() {
            Subject::Node(node) => Some(&node.config),
            Subject::Source(source) => Some(&source.config),
            Subject::None => None,
        }
    }

    fn record(&self, settings: Vec<(String, Value)>) -> Result<Value> {
        if !self.0.is_parsing() {
            return Ok(nothing());
        }
        let mut values = JsonMap::new();
        for (key, value) in settings {
            let key = if matches!(key.as_str(), "pre_hook" | "post_hook") { key.replace('_', "-") } else { key };
            if values.insert(key.clone(), value.to_json()?).is_some() {
                let other = key.replace('-', "_");
                return Err(Error::new(format!("config() has both `{other}` and `{key}`, which are one setting")));
            }
        }
        self.0.recorded().configs.push(ConfigCall { values, line: template_line() });
        Ok(nothing())
    }

    fn setting(&self, name: &str) -> Option<Value> {
        let config = self.config()?;
        match config.get(name) {
            Some(value) if value.is_array() || value.is_object() => {
                Some(self.0.kept(&format!("config {name}"), || value.into()))
            }
            Some(value) => Some(value.into()),
            None if name == "snapshot_table_column_names" && self.is_snapshot() => {
                let renamed = config.mapping("snapshot_meta_column_names");
                let name_of = |role| renamed.get(role).and_then(|name| name.as_str()).unwrap_or(role);
                Some(Value::dict(SNAPSHOT_COLUMNS.map(|role| (role, name_of(role)))))
            }
            None => {
                if config.mapping("meta").contains_key(name) {
                    let message = format!("`{name}` is under `meta`, so read it with config.meta_get('{name}')");
                    Event::Warning { kind: Warning::GetMetaKeyWarning, message }.emit();
                }
                let mut of_batch = self.0.batch().into_iter().flat_map(batch_configs);
                of_batch.find(|(key, _)| *key == name).map(|(_, moment)| moment)
            }
        }
    }

    fn is_snapshot(&self) -> bool {
        self.0.node().is_some_and(|node| matches!(node.kind, NodeKind::Snapshot))
    }

    fn meta_setting(&self, name: &str) -> Option<Value> {
        self.config()?.mapping("meta").get(name).map(Value::from)
    }

    fn get(&self, args: Args, lookup: Lookup) -> Result<Value> {
        let ([name], [default, validator]) = args.bind("config.get", ["name"], ["default", "validator"])?;
        if self.0.is_parsing() {
            return Ok(nothing());
        }
        // As in dbt, only a setting with a default is validated.
        let validator = validator.filter(|_| default.as_ref().is_some_and(|default| !default.is_none()));
        validated(or_none(lookup(self, &name.to_string()).or(default)), validator)
    }

    fn require(&self, args: Args, lookup: Lookup) -> Result<Value> {
        let ([name], [validator]) = args.bind("config.require", ["name"], ["validator"])?;
        if self.0.is_parsing() {
            return Ok(nothing());
        }
        let missing = || Error::new(format!("the config `{name}` is required, but is not set"));
        validated(lookup(self, &name.to_string()).ok_or_else(missing)?, validator)
    }

    fn persists_docs(&self, of: &str) -> Value {
        let setting = self.config().filter(|_| !self.0.is_parsing()).and_then(|it| it.mapping("persist_docs").get(of));
        setting.map_or(false.into(), Value::from)
    }
}

fn validated(value: Value, validator: Option<Value>) -> Result<Value> {
    given(validator).map(|validator| validator.call(Args::of([value.clone()]))).transpose()?;
    Ok(value)
}

impl Object for ConfigObject {
    fn type_name(&self) -> &str {
        "config"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.0.node().filter(|_| name == "model").map(|node| self.0.kept("config.model", || node_value(node))))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "get" => Method::new(|this: &Self, args| this.get(args, Self::setting)),
            "meta_get" => Method::new(|this: &Self, args| this.get(args, Self::meta_setting)),
            "require" => Method::new(|this: &Self, args| this.require(args, Self::setting)),
            "meta_require" => Method::new(|this: &Self, args| this.require(args, Self::meta_setting)),
            "persist_relation_docs" => getter(|this: &Self| this.persists_docs("relation")),
            "persist_column_docs" => getter(|this: &Self| this.persists_docs("columns")),
            "set" => Method::new(|this: &Self, args| {
                let ([name, value], []) = args.bind("config.set", ["name", "value"], [])?;
                this.record(vec![(name.to_string(), value)])
            }),
            _ => return None,
        })
    }

    fn is_callable(&self) -> bool {
        true
    }

    fn call(&self, args: Args) -> Result<Value> {
        self.record(match (&args.positional[..], args.keywords.is_empty()) {
            _ if !self.0.is_parsing() => Vec::new(),
            ([], _) => args.keywords.into_iter().map(|(key, value)| (key.to_string(), value)).collect(),
            ([settings], true) if settings.is_mapping() => {
                settings.pairs()?.into_iter().map(|(key, value)| (key.to_string(), value)).collect()
            }
            _ => return Err(Error::new("config() takes either settings by name, or one mapping of them")),
        })
    }
}
