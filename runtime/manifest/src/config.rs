//! A resource's final config: every key as data, and typed fields for those that rabbet itself reads.
//!
//! Only the keys that were set are stored; the defaults are shared. A clone is a reference count.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::fmt;
use std::ops::Deref;
use std::sync::{Arc, LazyLock};

use rabbet_contract::Strategy;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ConfigKind, Map, Quoting, Value};

const RECENT_CONFIGS: usize = 8;

thread_local! {
    static RECENT: RefCell<VecDeque<Config>> = const { RefCell::new(VecDeque::new()) };
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Hook {
    pub sql: String,
    pub transaction: bool,
    pub index: Option<i64>,
}

impl Default for Hook {
    fn default() -> Self {
        Self { sql: String::new(), transaction: true, index: None }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct ContractConfig {
    pub enforced: bool,
    pub alias_types: bool,
}

impl Default for ContractConfig {
    fn default() -> Self {
        Self { enforced: false, alias_types: true }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Severity {
    Warn,
    #[default]
    Error,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum BatchSize {
    Hour,
    Day,
    Month,
    Year,
}

/// The typed keys. One that the resource's kind lacks has its type's default.
#[derive(Clone, Debug, Default)]
pub struct ConfigFields {
    pub enabled: bool,
    pub alias: Option<String>,
    pub schema: Option<String>,
    pub database: Option<String>,
    pub tags: Vec<String>,
    pub group: Option<String>,
    pub materialized: String,
    pub incremental_strategy: Option<Strategy>,
    pub full_refresh: Option<bool>,
    /// One name becomes a list of one.
    pub unique_key: Vec<String>,
    pub pre_hook: Vec<Hook>,
    pub post_hook: Vec<Hook>,
    pub quoting: Quoting,
    pub contract: ContractConfig,
    pub persist_relation_docs: bool,
    pub persist_column_docs: bool,

    pub event_time: Option<String>,
    /// A date or a time, in ISO form.
    pub begin: Option<String>,
    pub batch_size: Option<BatchSize>,
    pub lookback: u32,
    pub concurrent_batches: Option<bool>,

    pub delimiter: String,
    pub quote_columns: Option<bool>,

    pub severity: Severity,
    pub store_failures: Option<bool>,
    pub store_failures_as: Option<String>,
}

#[derive(Debug)]
struct Stored {
    kind: ConfigKind,
    set: Map,
    fields: ConfigFields,
}

#[derive(Clone, Debug)]
pub struct Config(Arc<Stored>);

/// A key whose value has the wrong shape.
#[derive(Clone, Debug)]
pub struct ConfigError {
    pub key: String,
    pub problem: String,
}

impl fmt::Display for ConfigError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the config `{}` is not valid: {}", self.key, self.problem)
    }
}

impl std::error::Error for ConfigError {}

impl From<ConfigError> for rabbet_report::Diagnostic {
    fn from(error: ConfigError) -> Self {
        Self::parsing(error.to_string())
    }
}

impl Config {
    /// `set` holds merged values in their final form: hooks as mappings, under `pre-hook` and `post-hook`.
    pub fn new(kind: ConfigKind, set: Map) -> Result<Self, ConfigError> {
        if set.is_empty() {
            return Ok(Self::defaults(kind));
        }
        // Neighbours mostly have the same config, and then share it.
        RECENT.with_borrow_mut(|recent| {
            if let Some(same) = recent.iter().find(|it| it.0.kind == kind && is_same_map(&it.0.set, &set)) {
                return Ok(same.clone());
            }
            let fields = Reader { defaults: kind.defaults(), set: &set }.fields()?;
            let config = Self(Arc::new(Stored { kind, set, fields }));
            recent.truncate(RECENT_CONFIGS - 1);
            recent.push_front(config.clone());
            Ok(config)
        })
    }

    /// The config of a resource that sets nothing.
    pub fn defaults(kind: ConfigKind) -> Self {
        static SHARED: LazyLock<[Config; 12]> = LazyLock::new(|| {
            ConfigKind::ALL.map(|kind| {
                let fields = Reader { defaults: kind.defaults(), set: &Map::new() }.fields().unwrap_or_default();
                Config(Arc::new(Stored { kind, set: Map::new(), fields }))
            })
        });
        SHARED[kind as usize].clone()
    }

    /// The keys that were set, without the defaults.
    pub fn explicit(&self) -> &Map {
        &self.0.set
    }

    /// A copy with one key replaced.
    pub fn with(&self, key: &str, value: Value) -> Result<Self, ConfigError> {
        let mut set = self.0.set.clone();
        set.insert(key.to_owned(), value);
        Self::new(self.0.kind, set)
    }

    pub fn kind(&self) -> ConfigKind {
        self.0.kind
    }

    /// Any key by its name in the manifest. `pre_hook` and `post_hook` are found too.
    pub fn get(&self, key: &str) -> Option<&Value> {
        let key = match key {
            "pre_hook" => "pre-hook",
            "post_hook" => "post-hook",
            key => key,
        };
        self.0.set.get(key).or_else(|| self.0.kind.defaults().get(key))
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        self.get(key)?.as_str()
    }

    /// A key that holds a mapping, such as `meta`, `grants` or `column_types`; empty if it holds none.
    pub fn mapping(&self, key: &str) -> &Map {
        static EMPTY: LazyLock<Map> = LazyLock::new(Map::new);
        self.get(key).and_then(Value::as_object).unwrap_or(&EMPTY)
    }

    /// Whether dbt declares this key for the resource's kind.
    pub fn declares(&self, key: &str) -> bool {
        self.0.kind.defaults().contains_key(key)
    }

    /// The declared keys in dbt's order, then the others.
    pub fn iter(&self) -> impl Iterator<Item = (&String, &Value)> {
        let (defaults, set) = (self.0.kind.defaults(), &self.0.set);
        let declared = defaults.iter().map(|(key, default)| (key, set.get(key).unwrap_or(default)));
        declared.chain(set.iter().filter(|(key, _)| !defaults.contains_key(*key)))
    }

    /// Whether what it builds is a table, which alone can have constraints.
    pub fn holds_constraints(&self) -> bool {
        matches!(self.materialized.as_str(), "table" | "incremental")
    }

    pub fn is_microbatch(&self) -> bool {
        self.materialized == "incremental" && self.incremental_strategy == Some(Strategy::Microbatch)
    }

    /// Gives a config that was read from an artifact its kind, and with it its typed fields.
    pub(crate) fn into_kind(self, kind: ConfigKind) -> Result<Self, ConfigError> {
        let defaults = kind.defaults();
        let differing = self.0.set.iter().filter(|(key, value)| defaults.get(*key) != Some(value));
        Self::new(kind, differing.map(|(key, value)| (key.clone(), value.clone())).collect())
    }
}

impl Default for Config {
    fn default() -> Self {
        Self::defaults(ConfigKind::Node)
    }
}

impl Deref for Config {
    type Target = ConfigFields;

    fn deref(&self) -> &ConfigFields {
        &self.0.fields
    }
}

impl PartialEq for Config {
    fn eq(&self, other: &Self) -> bool {
        let within = |a: &Self, b: &Self| a.iter().all(|(key, value)| b.get(key) == Some(value));
        within(self, other) && within(other, self)
    }
}

impl Serialize for Config {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.collect_map(self.iter())
    }
}

impl<'de> Deserialize<'de> for Config {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Self::new(ConfigKind::Bare, Map::deserialize(from)?).map_err(serde::de::Error::custom)
    }
}

/// As Python judges it, and so the macros that read a config: any text but the empty one is true.
pub fn is_true(value: &Value) -> bool {
    match value {
        Value::Null => false,
        Value::Bool(value) => *value,
        Value::Number(number) => number.as_f64() != Some(0.0),
        Value::String(text) => !text.is_empty(),
        Value::Array(items) => !items.is_empty(),
        Value::Object(entries) => !entries.is_empty(),
    }
}

/// Unlike `==`, it minds the order of keys.
fn is_same_map(one: &Map, other: &Map) -> bool {
    one.len() == other.len() && one.iter().zip(other).all(|(a, b)| a.0 == b.0 && is_same(a.1, b.1))
}

fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Object(one), Value::Object(other)) => is_same_map(one, other),
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(a, b)| is_same(a, b))
        }
        _ => one == other,
    }
}

struct Reader<'a> {
    defaults: &'a Map,
    set: &'a Map,
}

impl Reader<'_> {
    /// A key that the kind does not declare is the user's own, whatever it holds.
    fn declared(&self, key: &str) -> &Value {
        self.defaults.get(key).map_or(&Value::Null, |default| self.set.get(key).unwrap_or(default))
    }

    fn typed<T: DeserializeOwned + Default>(&self, key: &str) -> Result<T, ConfigError> {
        match self.declared(key) {
            Value::Null => Ok(T::default()),
            value => T::deserialize(value).map_err(|error| ConfigError { key: key.into(), problem: error.to_string() }),
        }
    }

    fn names(&self, key: &str) -> Result<Vec<String>, ConfigError> {
        self.declared(key).as_str().map_or_else(|| self.typed(key), |name| Ok(vec![name.to_owned()]))
    }

    fn fields(&self) -> Result<ConfigFields, ConfigError> {
        let persists = |what: &str| self.declared("persist_docs").get(what).is_some_and(is_true);
        let warns = self.declared("severity").as_str().is_some_and(|severity| severity.eq_ignore_ascii_case("warn"));
        Ok(ConfigFields {
            enabled: self.typed::<Option<bool>>("enabled")?.unwrap_or(self.set.get("enabled") != Some(&false.into())),
            alias: self.typed("alias")?,
            schema: self.typed("schema")?,
            database: self.typed("database")?,
            tags: self.names("tags")?,
            group: self.typed("group")?,
            materialized: self.typed("materialized")?,
            incremental_strategy: self.typed("incremental_strategy")?,
            full_refresh: self.typed("full_refresh")?,
            unique_key: self.names("unique_key")?,
            pre_hook: self.typed("pre-hook")?,
            post_hook: self.typed("post-hook")?,
            contract: self.typed("contract")?,
            persist_relation_docs: persists("relation"),
            persist_column_docs: persists("columns"),
            // dbt lets these hold anything, except on a microbatch model, which the parser checks.
            quoting: self.typed("quoting").unwrap_or_default(),
            event_time: self.typed("event_time").unwrap_or_default(),
            begin: self.typed("begin").unwrap_or_default(),
            batch_size: self.typed("batch_size").unwrap_or_default(),
            lookback: self.typed::<Option<u32>>("lookback").unwrap_or_default().unwrap_or(1),
            concurrent_batches: self.typed("concurrent_batches").unwrap_or_default(),
            delimiter: self.typed("delimiter")?,
            quote_columns: self.typed("quote_columns")?,
            severity: if warns { Severity::Warn } else { Severity::Error },
            store_failures: self.typed("store_failures")?,
            store_failures_as: self.typed("store_failures_as")?,
        })
    }
}
