//! What statements gave: `store_result`, `store_raw_result` and `load_result`.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use rabbet_jinja::{Args, Error, Iter, Method, Object, Result, Value, iterate};

use crate::values::{field, getter, given, nothing, or_none};
use crate::{Context, Json, JsonMap, Table, unsupported};

/// The statement whose result is the node's, and which may be loaded any number of times.
const MAIN: &str = "main";

/// What the warehouse said of a statement.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AdapterResponse {
    pub message: String,
    pub code: Option<String>,
    pub rows_affected: Option<i64>,
    /// Further fields, such as `skip_reason`.
    pub extra: JsonMap,
}

impl AdapterResponse {
    /// Also reads what a macro passed in place of a response: a mapping of its fields, or a message.
    pub fn of(value: &Value) -> Self {
        if let Some(response) = value.downcast::<Self>() {
            return response.clone();
        }
        let Ok(Json::Object(mut extra)) = value.to_json() else {
            return Self { message: value.to_string(), ..Self::default() };
        };
        extra.retain(|name, _| !matches!(name.as_str(), "_message" | "message" | "code" | "rows_affected"));
        let text = |name| field(value, name).map(|text| text.to_string());
        Self {
            message: text("_message").or_else(|| text("message")).unwrap_or_default(),
            code: text("code"),
            rows_affected: text("rows_affected").and_then(|rows| rows.parse().ok()),
            extra,
        }
    }

    /// `adapter_response` in `run_results.json`.
    pub fn to_json(&self) -> Json {
        self.fields().into_iter().filter(|(_, value)| !value.is_null()).collect()
    }

    fn fields(&self) -> JsonMap {
        let own = [
            ("_message", Json::from(self.message.as_str())),
            ("code", self.code.as_deref().into()),
            ("rows_affected", self.rows_affected.into()),
        ];
        own.into_iter().map(|(name, value)| (name.to_owned(), value)).chain(self.extra.clone()).collect()
    }
}

impl Object for AdapterResponse {
    fn type_name(&self) -> &str {
        "AdapterResponse"
    }

    fn is_unsupported(&self, name: &str) -> bool {
        unsupported::RESPONSE.has(name)
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(self.fields().get(name).map(Value::from).or_else(|| (name == "query_id").then(Value::none)))
    }

    fn method(&self, name: &str) -> Option<Method> {
        (name == "to_dict").then(|| Method::new(|this: &Self, _| Ok(this.to_json().into())))
    }

    fn str(&self) -> String {
        self.message.clone()
    }

    fn repr(&self) -> String {
        let fields: Vec<_> = self.fields().iter().map(|(name, it)| format!("{name}={:?}", Value::from(it))).collect();
        format!("AdapterResponse({})", fields.join(", "))
    }

    fn to_json(&self) -> Option<Json> {
        Some(self.to_json())
    }
}

#[derive(Clone, Debug, Default)]
pub struct StoredResult {
    pub response: AdapterResponse,
    pub table: Table,
}

/// By name. An entry is emptied when it is loaded.
#[derive(Default)]
pub(crate) struct Results(HashMap<String, Option<Arc<Entry>>>);

impl Results {
    pub fn stored(&self, name: &str) -> Option<StoredResult> {
        let entry = self.0.get(name)?.as_ref()?;
        Some(StoredResult { response: AdapterResponse::of(&entry.response), table: entry.table.clone() })
    }
}

/// What `load_result` gives. `data` is made on first use, so that storing a seed's table reads none of its rows.
struct Entry {
    response: Value,
    table: Table,
    data: OnceLock<Value>,
}

impl Entry {
    const KEYS: [&str; 3] = ["response", "data", "table"];

    fn as_dict(&self) -> Value {
        Value::dict(Self::KEYS.map(|key| (key, self.part(key))))
    }

    fn part(&self, key: &str) -> Option<Value> {
        let tuples = || self.table.rows().iter().map(|row| Value::tuple(row.iter())).collect();
        match key {
            "response" => Some(self.response.clone()),
            "data" => Some(self.data.get_or_init(tuples).clone()),
            "table" => Some(self.table.clone().into()),
            _ => None,
        }
    }
}

impl Object for Entry {
    fn type_name(&self) -> &str {
        "AttrDict"
    }

    fn method(&self, name: &str) -> Option<Method> {
        (name == "copy").then(|| getter(Self::as_dict))
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        Ok(key.as_str().and_then(|key| self.part(key)))
    }

    fn length(&self) -> Option<usize> {
        Some(Self::KEYS.len())
    }

    fn iter(&self) -> Option<Iter> {
        Some(iterate(Self::KEYS.map(Value::from).into()))
    }

    fn is_mapping(&self) -> bool {
        true
    }

    fn repr(&self) -> String {
        self.as_dict().repr()
    }
}

pub(crate) fn load(context: &Context, args: Args) -> Result<Value> {
    let ([name], []) = args.bind("load_result", ["name"], [])?;
    let name = name.to_string();
    let mut results = context.results();
    let Some(slot) = results.0.get_mut(&name) else { return Ok(Value::none()) };
    let entry = if name == MAIN { slot.clone() } else { slot.take() };
    let spent = || Error::new(format!("the result `{name}` was loaded before; keep it in a variable to use it twice"));
    Ok(Value::shared(entry.ok_or_else(spent)?))
}

pub(crate) fn store(context: &Context, args: Args) -> Result<Value> {
    let ([name, response], [table]) = args.bind("store_result", ["name", "response"], ["agate_table"])?;
    keep(context, &name, response, table)
}

/// Keywords beyond dbt's become further fields of the response.
pub(crate) fn store_raw(context: &Context, args: Args) -> Result<Value> {
    let ([name], [message, code, rows, table], extra) =
        args.bind_rest("store_raw_result", ["name"], ["message", "code", "rows_affected", "agate_table"])?;
    let own = [("message", message), ("code", code), ("rows_affected", rows)];
    let own = own.into_iter().map(|(name, value)| (Arc::from(name), or_none(value)));
    keep(context, &name, AdapterResponse::of(&Value::dict(own.chain(extra.keywords))).into(), table)
}

fn keep(context: &Context, name: &Value, response: Value, table: Option<Value>) -> Result<Value> {
    let table = given(table).as_ref().map(Table::of).transpose()?.unwrap_or_default();
    context.results().0.insert(name.to_string(), Some(Arc::new(Entry { response, table, data: OnceLock::new() })));
    Ok(nothing())
}
