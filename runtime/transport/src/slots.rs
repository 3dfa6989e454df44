//! The named values that open a transport, and how they are read.
//!
//! `env_var` gives text, so a number or a switch may come as either. A message never quotes a slot's value.

use std::time::Duration;

use serde_json::{Map, Value};

use crate::{Error, Result};

/// Values by slot name. A null counts as absent.
pub type Slots = Map<String, Value>;

#[derive(Debug)]
pub struct Slot {
    pub name: &'static str,
    /// Its value may hold a credential, so it must reach no adapter, log or artifact.
    pub secret: bool,
    /// It says where credentials go or what code is loaded, so it takes no default from a descriptor.
    pub is_endpoint: bool,
    /// Rows or safety depend on it, so a profile that sets it cannot be used over a transport that lacks it.
    pub is_binding: bool,
}

impl Slot {
    pub const fn public(name: &'static str) -> Self {
        Self { name, secret: false, is_endpoint: false, is_binding: false }
    }

    pub const fn secret(name: &'static str) -> Self {
        Self { secret: true, ..Self::public(name) }
    }

    pub const fn endpoint(self) -> Self {
        Self { is_endpoint: true, ..self }
    }

    pub const fn binding(self) -> Self {
        Self { is_binding: true, ..self }
    }
}

/// A scalar as SQL or a driver would be given it.
pub fn scalar_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

/// Reads typed values from the slots, or from a mapping inside one.
#[derive(Clone, Copy)]
pub struct Fields<'a>(pub &'a Slots);

impl<'a> Fields<'a> {
    fn read<T>(self, name: &str, expected: &str, convert: impl FnOnce(&'a Value) -> Option<T>) -> Result<Option<T>> {
        let wrong = || Error::config(format!("`{name}` in the profile must be {expected}"));
        self.0.get(name).filter(|value| !value.is_null()).map(|value| convert(value).ok_or_else(wrong)).transpose()
    }

    /// Empty text counts as absent.
    pub fn text(self, name: &str) -> Result<Option<String>> {
        let text =
            self.read(name, "text", |value| (!value.is_array() && !value.is_object()).then(|| scalar_text(value)));
        Ok(text?.filter(|text| !text.is_empty()))
    }

    pub fn required_text(self, name: &str, within: &str) -> Result<String> {
        self.text(name)?.ok_or_else(|| Error::config(format!("an entry of `{within}` in the profile has no `{name}`")))
    }

    pub fn number(self, name: &str) -> Result<Option<u32>> {
        self.read(name, "a whole number, zero or more", |value| scalar_text(value).trim().parse().ok())
    }

    pub fn seconds(self, name: &str) -> Result<Option<Duration>> {
        Ok(self.number(name)?.map(|seconds| Duration::from_secs(seconds.into())))
    }

    pub fn switch(self, name: &str) -> Result<Option<bool>> {
        self.read(name, "true or false", |value| scalar_text(value).to_ascii_lowercase().parse().ok())
    }

    pub fn list(self, name: &str) -> Result<&'a [Value]> {
        Ok(self.read(name, "a list", Value::as_array)?.map_or(&[], Vec::as_slice))
    }

    pub fn mapping(self, name: &str) -> Result<Option<Self>> {
        Ok(self.read(name, "a mapping", Value::as_object)?.map(Self))
    }

    pub fn mappings(self, name: &str) -> Result<Vec<Self>> {
        let each = |value: &'a Value| value.as_array()?.iter().map(|item| item.as_object().map(Self)).collect();
        Ok(self.read(name, "a list of mappings", each)?.unwrap_or_default())
    }

    /// The entries that are not null.
    pub fn entries(self) -> impl Iterator<Item = (&'a str, &'a Value)> {
        self.0.iter().filter(|(_, value)| !value.is_null()).map(|(name, value)| (name.as_str(), value))
    }
}
