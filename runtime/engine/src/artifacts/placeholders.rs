//! Stands in an artifact for a secret that `--state` must read back, as in `${DBT_ENV_SECRET_SCHEMA:3f9a}_staging`.
//!
//! The digits check the value. Production and CI often give one variable different values, and `--defer` would
//! otherwise read the wrong schema in silence. They are too few to single out a value.

use std::borrow::Cow;
use std::sync::LazyLock;

use rabbet_report::{SECRET_PREFIX, SecretVariable, mask_secrets, register_name, secret_variables};
use regex::{Captures, Regex};

const CHECK_DIGITS: usize = 4;

static PLACEHOLDER: LazyLock<Option<Regex>> =
    LazyLock::new(|| Regex::new(&format!(r#"\$\{{({SECRET_PREFIX}[^:"]*):([0-9a-f]{{{CHECK_DIGITS}}})\}}"#)).ok());

fn check_digits(value: &str) -> String {
    rabbet_files::sha256_hex(value.as_bytes())[..CHECK_DIGITS].to_owned()
}

pub fn hide(text: &mut String, secrets: &[SecretVariable]) {
    let mut found: Vec<_> = secrets
        .iter()
        .flat_map(|secret| secret.places_in(text).into_iter().map(move |place| (place, secret)))
        .collect();
    found.sort_by_key(|(place, _)| (place.start, usize::MAX - place.end));
    found.dedup_by(|(next, _), (last, _)| next.start < last.end);
    for (place, secret) in found.into_iter().rev() {
        text.replace_range(place.clone(), &format!("${{{}:{}}}", secret.name, check_digits(&text[place])));
    }
}

/// For words from compiled SQL, whose letter case reading may have changed.
pub fn without_secrets(text: String) -> String {
    let mut text = mask_secrets(&text).into_owned();
    hide(&mut text, &secret_variables());
    text
}

/// Puts values back into a JSON text. A placeholder stays if its variable is unset, or has another value now.
pub fn reveal(json: &str) -> Cow<'_, str> {
    let Some(pattern) = json.contains(SECRET_PREFIX).then(|| PLACEHOLDER.as_ref()).flatten() else {
        return json.into();
    };
    let variables = secret_variables();
    let value_of = |found: &Captures| {
        let values = variables.iter().filter(|it| it.name == found[1]).flat_map(|it| [&*it.value, it.value.trim()]);
        let mut cases = values.flat_map(|value| [value.to_owned(), value.to_lowercase(), value.to_uppercase()]);
        let value = cases.find(|case| check_digits(case) == found[2])?;
        register_name(&value);
        let quoted = serde_json::Value::from(value).to_string();
        Some(quoted[1..quoted.len() - 1].to_owned())
    };
    pattern.replace_all(json, |found: &Captures| value_of(found).unwrap_or_else(|| found[0].to_owned()))
}

/// The variable of the first placeholder that the text still holds.
pub fn hidden_variable(text: &str) -> Option<&str> {
    let pattern = text.contains(SECRET_PREFIX).then(|| PLACEHOLDER.as_ref())??;
    Some(pattern.captures(text)?.get(1)?.as_str())
}
