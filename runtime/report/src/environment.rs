//! The environment variables, read once. Every read in the host goes through here, and so does the list of secrets.

use std::borrow::Cow;
use std::ffi::OsString;
use std::path::Path;
use std::sync::LazyLock;

/// Variables whose names start so hold secrets.
pub const SECRET_PREFIX: &str = "DBT_ENV_SECRET_";

/// Variables whose names start so are copied into artifacts and JSON logs.
const CUSTOM_PREFIX: &str = "DBT_ENV_CUSTOM_ENV_";

/// The variables that the process started with.
pub fn environment() -> &'static Environment {
    #[expect(clippy::disallowed_methods, reason = "the one read of the environment")]
    static PROCESS: LazyLock<Environment> = LazyLock::new(|| std::env::vars_os().collect());
    &PROCESS
}

/// It has no `Debug`, as it holds secrets.
pub struct Environment {
    variables: Vec<Variable>,
    /// Windows ignores a name's case. There, as in Python, names are kept in upper case.
    ignores_case: bool,
}

struct Variable {
    name: String,
    /// With U+FFFD for bytes that are not UTF-8.
    text: String,
    raw: OsString,
}

impl<N: Into<OsString>, V: Into<OsString>> FromIterator<(N, V)> for Environment {
    fn from_iter<I: IntoIterator<Item = (N, V)>>(variables: I) -> Self {
        Self::new(variables.into_iter().map(|(name, value)| (name.into(), value.into())), cfg!(windows))
    }
}

impl Environment {
    fn new(variables: impl IntoIterator<Item = (OsString, OsString)>, ignores_case: bool) -> Self {
        let mut environment = Self { variables: Vec::new(), ignores_case };
        for (name, raw) in variables {
            let name = environment.canonical(&name.to_string_lossy()).into_owned();
            environment.variables.push(Variable { name, text: raw.to_string_lossy().into_owned(), raw });
        }
        environment
    }

    /// The value, which may be empty.
    pub fn get(&self, name: &str) -> Option<&str> {
        self.find(name).map(|variable| variable.text.as_str())
    }

    /// For a setting that an empty value leaves at its default.
    pub fn non_empty(&self, name: &str) -> Option<&str> {
        self.get(name).filter(|value| !value.is_empty())
    }

    /// As [`Self::non_empty`], but bytes that are not UTF-8 are kept.
    pub fn path(&self, name: &str) -> Option<&Path> {
        self.find(name).filter(|variable| !variable.raw.is_empty()).map(|variable| Path::new(&variable.raw))
    }

    /// Whether the name is that of a secret, set or not.
    pub fn is_secret(&self, name: &str) -> bool {
        self.canonical(name).starts_with(SECRET_PREFIX)
    }

    /// The `DBT_ENV_CUSTOM_ENV_*` variables, named without that prefix.
    pub fn custom(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter_map(|(name, value)| Some((name.strip_prefix(CUSTOM_PREFIX)?, value)))
    }

    pub(crate) fn secrets(&self) -> impl Iterator<Item = (&str, &str)> {
        self.iter().filter(|(name, _)| self.is_secret(name))
    }

    pub fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.variables.iter().map(|variable| (variable.name.as_str(), variable.text.as_str()))
    }

    fn find(&self, name: &str) -> Option<&Variable> {
        let name = self.canonical(name);
        self.variables.iter().find(|variable| variable.name == name)
    }

    fn canonical<'a>(&self, name: &'a str) -> Cow<'a, str> {
        if self.ignores_case { name.to_uppercase().into() } else { name.into() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn where_case_is_ignored_a_secret_is_one_under_any_spelling() {
        let variables = || [("dbt_env_secret_key".into(), "hunter2".into())];
        let windows = Environment::new(variables(), true);
        assert_eq!(windows.get("DBT_ENV_SECRET_Key"), Some("hunter2"));
        assert!(windows.is_secret("Dbt_Env_Secret_Key"));
        assert_eq!(windows.secrets().collect::<Vec<_>>(), [("DBT_ENV_SECRET_KEY", "hunter2")]);

        let unix = Environment::new(variables(), false);
        assert_eq!((unix.get("DBT_ENV_SECRET_KEY"), unix.secrets().count()), (None, 0));
    }

    #[test]
    fn an_empty_value_is_set_but_is_no_setting() {
        let environment = Environment::from_iter([("A", "")]);
        assert_eq!((environment.get("A"), environment.non_empty("A"), environment.path("A")), (Some(""), None, None));
    }

    #[cfg(unix)]
    #[test]
    fn bytes_that_are_not_utf_8_stay_whole_in_a_path() {
        let latin_1: OsString = std::os::unix::ffi::OsStringExt::from_vec(b"caf\xe9".into());
        let environment = Environment::from_iter([("A".into(), &latin_1), (latin_1.clone(), &latin_1)]);
        assert_eq!(environment.path("A"), Some(Path::new(&latin_1)));
        assert_eq!(environment.get("A"), Some("caf\u{fffd}"));
    }
}
