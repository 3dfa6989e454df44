//! The server keeps no session. Each answer says what a statement has changed, and each statement says it all again.

use std::collections::BTreeMap;

use rabbet_sdk::serde_json::Value;
use rabbet_sdk::sql::joined;
use rabbet_sdk::{Exchange, Fault, ServiceCall};
use serde::{Deserialize, Serialize};

/// A resource group's selector may look for dbt-trino's own name.
const SOURCE: &str = "dbt-trino-rabbet";
/// Without the first, the server cuts each time to milliseconds.
const CAPABILITIES: &str = "PARAMETRIC_DATETIME,PATH,SESSION_AUTHORIZATION";
/// A model's `http_headers` cannot hold these, which other settings write.
const OWN_HEADERS: &str = "catalog client-capabilities client-tags extra-credential original-user prepared-statement \
    query-data-encoding role schema session source time-zone transaction-id user";

/// The values in the maps are encoded as the headers want them.
#[derive(Default, Deserialize, Serialize)]
pub struct Session {
    /// Who has signed in, if the profile says, and who the statements run as if that is someone else.
    user: Option<String>,
    impersonated: Option<String>,
    authorized: Option<String>,
    catalog: Option<String>,
    schema: Option<String>,
    path: Option<String>,
    time_zone: Option<String>,
    properties: BTreeMap<String, String>,
    roles: BTreeMap<String, String>,
    prepared: BTreeMap<String, String>,
    client_tags: Vec<String>,
    http_headers: BTreeMap<String, String>,
}

impl Session {
    pub fn of(exchange: &Exchange) -> Result<Self, Fault> {
        if let Ok(session) = Self::deserialize(&exchange.session) {
            return Ok(session);
        }
        let given = |name: &str| exchange.profile.get(name).filter(|value| !value.is_null() && *value != "");
        let entries = |name: &str| match given(name) {
            None => Ok(Vec::new()),
            Some(Value::Object(entries)) => Ok(entries.iter().map(|(key, value)| (key.clone(), text(value))).collect()),
            Some(role) if name == "roles" => Ok(vec![("system".into(), text(role))]),
            Some(_) => Err(Fault::new(format!("`{name}` in the profile must be a mapping"))),
        };
        let role = |name: String| match &*name {
            "ALL" | "NONE" => name,
            named if named.starts_with("ROLE{") => name,
            _ => format!("ROLE{{{name}}}"),
        };
        Ok(Self {
            user: given("user").map(text),
            impersonated: given("impersonation_user").map(text),
            catalog: given("database").map(text),
            schema: given("schema").map(text),
            time_zone: given("timezone").map(text).or(exchange.time_zone.clone()),
            properties: entries("session_properties")?.into_iter().map(|(key, value)| (key, encoded(&value))).collect(),
            roles: entries("roles")?.into_iter().map(|(catalog, name)| (catalog, encoded(&role(name)))).collect(),
            client_tags: given("client_tags").map_or(Ok(Vec::new()), tags)?,
            ..Self::default()
        })
    }

    /// A model's configs, which hold until the connection is reset.
    pub fn configure(&mut self, call: &ServiceCall) -> Result<(), Fault> {
        if call.method != "configure" {
            return Err(Fault::new(format!("Trino has no call `{}`", call.method)));
        }
        let given = |name: &str| call.arguments.get(name).filter(|value| !value.is_null());
        if let Some(list) = given("client_tags") {
            self.client_tags = tags(list)?;
        }
        if let Some(headers) = given("http_headers") {
            self.http_headers = BTreeMap::deserialize(headers)
                .map_err(|_| Fault::new("`http_headers` must be a mapping of names to texts"))?;
        }
        let is_own = |name: &&String| OWN_HEADERS.split(' ').any(|own| name.to_lowercase() == format!("x-trino-{own}"));
        self.http_headers.keys().find(is_own).map_or(Ok(()), |name| {
            Err(Fault::new(format!("`http_headers` cannot set {name}")).hint("use the setting that writes that header"))
        })
    }

    /// What every request carries. The host names the profile's own user.
    pub fn identity(&self) -> Vec<(String, String)> {
        let original = self.impersonated.as_ref().or(self.user.as_ref()).filter(|_| self.authorized.is_some());
        let headers = [
            ("User", self.authorized.as_ref().or(self.impersonated.as_ref()).cloned()),
            ("Original-User", original.cloned()),
            ("Source", Some(SOURCE.into())),
            ("Client-Tags", Some(self.client_tags.join(","))),
        ];
        named(headers).chain(self.http_headers.clone()).collect()
    }

    /// What a statement carries.
    pub fn headers(&self) -> Vec<(String, String)> {
        let list = |entries: &BTreeMap<_, _>| joined(entries.iter().map(|(key, value)| format!("{key}={value}")), ",");
        let headers = [
            ("Client-Capabilities", Some(CAPABILITIES.into())),
            ("Catalog", self.catalog.clone()),
            ("Schema", self.schema.clone()),
            ("Path", self.path.clone()),
            ("Time-Zone", self.time_zone.clone()),
            ("Session", Some(list(&self.properties))),
            ("Role", Some(list(&self.roles))),
            ("Prepared-Statement", Some(list(&self.prepared))),
        ];
        named(headers).chain(self.identity()).collect()
    }

    pub fn learn(&mut self, headers: &[(String, String)]) {
        for (name, value) in headers {
            // A proxy may join several headers of one name.
            let items = || value.split(',').map(str::trim);
            let entries = || items().filter_map(|item| item.split_once('=')).map(|(key, it)| (key.into(), it.into()));
            match name.strip_prefix("x-trino-").unwrap_or_default() {
                "set-catalog" => self.catalog = Some(value.clone()),
                "set-schema" => self.schema = Some(value.clone()),
                "set-path" => self.path = Some(value.clone()),
                "set-authorization-user" => (self.authorized, self.roles) = (Some(value.clone()), BTreeMap::new()),
                "reset-authorization-user" => (self.authorized, self.roles) = (None, BTreeMap::new()),
                "set-session" => self.properties.extend(entries()),
                "clear-session" => items().for_each(|key| drop(self.properties.remove(key))),
                "set-role" => self.roles.extend(entries()),
                "added-prepare" => self.prepared.extend(entries()),
                "deallocated-prepare" => items().for_each(|key| drop(self.prepared.remove(key))),
                _ => {}
            }
        }
    }
}

fn named<const N: usize>(headers: [(&str, Option<String>); N]) -> impl Iterator<Item = (String, String)> {
    headers
        .into_iter()
        .filter_map(|(name, value)| Some((format!("X-Trino-{name}"), value.filter(|it| !it.is_empty())?)))
}

fn text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

fn tags(list: &Value) -> Result<Vec<String>, Fault> {
    let tags = Vec::<String>::deserialize(list).ok().filter(|tags| tags.iter().all(|tag| !tag.contains(',')));
    tags.ok_or_else(|| Fault::new("`client_tags` must be a list of texts that have no commas"))
}
