//! Fills in a profile's output from what the adapter says of its fields.
//!
//! A secret is never asked for: the profile reads it from a variable, so that the file can be shared.

use rabbet_contract::{Descriptor, ProfileField};
use rabbet_plugin::Registry;
use rabbet_report::{Diagnostic, Result, SECRET_PREFIX};
use rabbet_warehouse::is_secret_field;
use serde_json::{Map, Value};

use super::questions::Questions;

/// It needs no server.
const DEFAULT_ADAPTER: &str = "duckdb";
const DEFAULT_THREADS: u32 = 4;

pub struct Output {
    descriptor: Descriptor,
    pub fields: Map<String, Value>,
    /// Those that the fields read.
    pub variables: Vec<String>,
}

impl Output {
    /// Each of `settings` is `field=value`.
    pub fn gather<'a>(
        adapter: Option<String>,
        settings: impl Iterator<Item = &'a String>,
        profile: &str,
        questions: &Questions,
    ) -> Result<Self> {
        let registry = Registry::for_user();
        let question = format!("Warehouse ({})", registry.names().join(", "));
        let default = adapter.as_deref().unwrap_or(DEFAULT_ADAPTER);
        let descriptor = questions.ask_until_valid(&question, Some(default), |name| {
            Ok(registry.find(&name.unwrap_or_default())?.descriptor().clone())
        })?;
        let fields = Map::from_iter([("type".to_owned(), descriptor.name.as_str().into())]);
        let mut output = Self { descriptor, fields, variables: Vec::new() };
        settings.into_iter().try_for_each(|setting| output.set(setting))?;
        output.ask_for_needed_fields(profile, questions)?;
        output.ask_for_other_fields(questions)?;
        output.fields.entry("threads").or_insert(DEFAULT_THREADS.into());
        Ok(output)
    }

    fn ask_for_needed_fields(&mut self, profile: &str, questions: &Questions) -> Result<()> {
        let mut missing = Vec::new();
        for field in self.descriptor.profile.clone() {
            let is_file = self.descriptor.profile.iter().any(|it| it.named_after_file.as_ref() == Some(&field.name));
            if self.fields.contains_key(&field.name) || !(field.required || is_file) {
                continue;
            }
            if is_secret_field(&self.descriptor, &field) {
                self.put(&field, None);
                continue;
            }
            let default = is_file.then(|| format!("{profile}.{}", self.descriptor.name));
            let mut answer = questions.ask(&field.name, default.as_deref())?;
            while answer.is_none() && questions.is_asking {
                answer = questions.ask(&format!("{} (it cannot be left out)", field.name), None)?;
            }
            match answer {
                Some(answer) => self.put(&field, Some(&answer)),
                None => missing.push(field.name),
            }
        }
        if missing.is_empty() {
            return Ok(());
        }
        let flags: Vec<_> = missing.iter().map(|name| format!("{name}=VALUE")).collect();
        Err(Diagnostic::runtime(format!("a {} profile needs: {}", self.descriptor.name, missing.join(", ")))
            .hint(format!("add --set {}", flags.join(" "))))
    }

    fn ask_for_other_fields(&mut self, questions: &Questions) -> Result<()> {
        let others: Vec<_> = self.names().filter(|name| !self.fields.contains_key(*name)).collect();
        questions.tell(&format!("Optional: {}. For a secret, type its name alone.", others.join(", ")));
        let mut set = |answer: Option<String>| answer.map(|setting| self.set(&setting)).transpose();
        while questions.ask_until_valid("field=value, or Enter to finish", None, &mut set)?.is_some() {}
        Ok(())
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        self.descriptor.profile.iter().map(|field| field.name.as_str()).chain(["threads"])
    }

    fn set(&mut self, setting: &str) -> Result<()> {
        let (name, value) = setting.split_once('=').map_or((setting, None), |(name, value)| (name.trim(), Some(value)));
        let threads = ProfileField { name: "threads".into(), ..ProfileField::default() };
        let is_named = |it: &&ProfileField| it.name == name || it.aliases.iter().any(|alias| alias == name);
        let field = self.descriptor.profile.iter().chain([&threads]).find(is_named).cloned();
        let Some(field) = field else {
            let error = Diagnostic::runtime(format!("a {} profile has no field `{name}`", self.descriptor.name));
            let all = self.names().collect::<Vec<_>>().join(", ");
            return Err(error.hint(format!("its fields are: {all}")).suggest(name, self.names()));
        };
        if value.is_none() && !is_secret_field(&self.descriptor, &field) {
            return Err(Diagnostic::runtime(format!("`{name}` needs a value, as in `{name}=VALUE`")));
        }
        self.put(&field, value);
        Ok(())
    }

    /// With no text, the field reads a variable.
    fn put(&mut self, field: &ProfileField, text: Option<&str>) {
        let value = match text {
            None => {
                let variable = format!("{SECRET_PREFIX}{}", field.name.to_uppercase());
                let call = format!("{{{{ env_var(\"{variable}\") }}}}");
                self.variables.push(variable);
                call.into()
            }
            Some(text) => match (text.parse::<u32>(), text.parse::<bool>()) {
                _ if is_secret_field(&self.descriptor, field) => text.into(),
                (Ok(number), _) if number.to_string() == text => number.into(),
                (_, Ok(switch)) => switch.into(),
                _ => text.into(),
            },
        };
        self.fields.insert(field.name.clone(), value);
    }
}
