//! Keeps secrets out of logs and artifacts.

use std::borrow::Cow;
use std::cell::LazyCell;
use std::ops::Range;
use std::sync::LazyLock;

use parking_lot::RwLock;

use crate::environment;

pub const MASK: &str = "*****";

/// An environment variable, or one of `--vars`, whose name starts with [`crate::SECRET_PREFIX`].
#[derive(Clone, PartialEq, Eq)]
pub struct SecretVariable {
    pub name: String,
    pub value: String,
}

impl SecretVariable {
    /// Where the text holds the value, in any letter case.
    pub fn places_in(&self, text: &str) -> Vec<Range<usize>> {
        let folded = text.to_ascii_lowercase();
        joined(folded_forms(&self.value).iter().flat_map(|form| places(&folded, form)).collect())
    }

    pub fn is_in(&self, text: &str) -> bool {
        !self.places_in(text).is_empty()
    }
}

#[derive(Default)]
struct Secrets {
    variables: Vec<SecretVariable>,
    exact: Vec<String>,
    /// In lower case as far as ASCII goes, which keeps each byte in its place.
    folded: Vec<String>,
}

static SECRETS: LazyLock<RwLock<Secrets>> = LazyLock::new(|| {
    let mut secrets = Secrets::default();
    for (name, value) in environment().secrets() {
        secrets.exact.extend(forms(value));
        secrets.variables.push(SecretVariable { name: name.to_owned(), value: value.to_owned() });
    }
    RwLock::new(secrets)
});

/// Plain and escaped for JSON. One that was read from a file often ends in a line break, which a message loses.
fn forms(secret: &str) -> Vec<String> {
    let with_json = |form: &str| {
        let in_json = serde_json::Value::from(form).to_string();
        [form.to_owned(), in_json[1..in_json.len() - 1].to_owned()]
    };
    let whole_and_trimmed = [secret, secret.trim()].into_iter().filter(|form| !form.trim().is_empty());
    distinct(whole_and_trimmed.flat_map(with_json).collect())
}

fn folded_forms(secret: &str) -> Vec<String> {
    let cases = [secret.to_owned(), secret.to_lowercase(), secret.to_uppercase()];
    distinct(cases.iter().flat_map(|case| forms(case)).map(|form| form.to_ascii_lowercase()).collect())
}

fn distinct(mut forms: Vec<String>) -> Vec<String> {
    forms.sort();
    forms.dedup();
    forms
}

fn places<'a>(text: &'a str, form: &'a str) -> impl Iterator<Item = Range<usize>> + 'a {
    text.match_indices(form).map(|(start, found)| start..start + found.len())
}

/// In order, with those that overlap made one.
fn joined(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, last| {
        let overlaps = next.start < last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    places
}

/// Masks this text from now on, beside the values of `DBT_ENV_SECRET_*`.
pub fn register_secret(secret: &str) {
    SECRETS.write().exact.extend(forms(secret));
}

/// For one of `--vars`. SQL can make a name of it, so it is masked in any letter case.
pub fn register_secret_variable(name: &str, value: &str) {
    let mut secrets = SECRETS.write();
    secrets.folded.extend(folded_forms(value));
    secrets.variables.push(SecretVariable { name: name.to_owned(), value: value.to_owned() });
}

pub fn secret_variables() -> Vec<SecretVariable> {
    SECRETS.read().variables.clone()
}

/// From now on, the secrets that this name holds are masked in any letter case, since warehouses fold names.
pub fn register_name(name: &str) {
    let Secrets { variables, folded, .. } = &mut *SECRETS.write();
    folded.extend(variables.iter().filter(|it| it.is_in(name)).flat_map(|it| folded_forms(&it.value)));
}

/// Replaces each known secret, whether plain or escaped for JSON.
pub fn mask_secrets(text: &str) -> Cow<'_, str> {
    let (secrets, folded) = (SECRETS.read(), LazyCell::new(|| text.to_ascii_lowercase()));
    let exact = secrets.exact.iter().flat_map(|form| places(text, form));
    let found = joined(exact.chain(secrets.folded.iter().flat_map(|form| places(&folded, form))).collect());
    if found.is_empty() {
        return Cow::Borrowed(text);
    }
    let (mut masked, mut copied) = (String::new(), 0);
    for place in found {
        masked.extend([&text[copied..place.start], MASK]);
        copied = place.end;
    }
    Cow::Owned(masked + &text[copied..])
}

/// Masks each text in the value, however deep. Keys stay.
pub fn mask_secrets_within(value: &mut serde_json::Value) {
    match value {
        serde_json::Value::String(text) => *text = mask_secrets(text).into_owned(),
        serde_json::Value::Array(items) => items.iter_mut().for_each(mask_secrets_within),
        serde_json::Value::Object(fields) => fields.values_mut().for_each(mask_secrets_within),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_secret_is_masked_whole_and_inside_json() {
        register_secret("hunter");
        register_secret("hunter\"2");
        assert_eq!(mask_secrets(r#"a hunter"2 b hunter\"2 HUNTER"#), "a ***** b ***** HUNTER");
    }

    #[test]
    fn a_secret_that_can_be_a_name_is_masked_in_any_letter_case() {
        register_secret_variable("DBT_ENV_SECRET_SCHEMA", "ÜberÄll\n");
        assert_eq!(mask_secrets("İ überäll_a ÜBERÄLL ÜberÄll.b"), "İ *****_a ***** *****.b");
    }
}
