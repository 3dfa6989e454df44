//! The one error type that reaches a user. A crate's own errors convert to it at the crate's edge.

use std::fmt;
use std::ops::Deref;

use crate::{Location, SqlPlace, mask_secrets};

pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// dbt's classes of error. Scripts match on their wording.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Heading {
    Parsing,
    Compilation,
    Database,
    Runtime,
}

impl fmt::Display for Heading {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Parsing => "Parsing Error",
            Self::Compilation => "Compilation Error",
            Self::Database => "Database Error",
            Self::Runtime => "Runtime Error",
        })
    }
}

/// A macro that was running when the error arose.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct MacroFrame {
    pub name: String,
    pub at: Location,
}

/// The fields of a [`Diagnostic`].
#[derive(Clone, Debug)]
pub struct Details {
    pub heading: Heading,
    pub message: String,
    /// What failed, such as `model orders`.
    pub subject: Option<String>,
    pub at: Option<Location>,
    /// The place in the user's file that a warehouse's error leads back to.
    pub in_source: Option<Location>,
    pub in_sql: Option<SqlPlace>,
    pub hint: Option<String>,
    /// Innermost first.
    pub calls: Vec<MacroFrame>,
    /// Further errors found in the same pass.
    pub others: Vec<Diagnostic>,
}

/// An error with its cause, place and fix. Boxed, so that a `Result` stays small.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

impl Diagnostic {
    pub fn new(heading: Heading, message: impl Into<String>) -> Self {
        let (subject, at, in_source, in_sql, hint, calls, others) = Default::default();
        Self(Box::new(Details {
            heading,
            message: message.into(),
            subject,
            at,
            in_source,
            in_sql,
            hint,
            calls,
            others,
        }))
    }

    pub fn parsing(message: impl Into<String>) -> Self {
        Self::new(Heading::Parsing, message)
    }

    pub fn compilation(message: impl Into<String>) -> Self {
        Self::new(Heading::Compilation, message)
    }

    pub fn database(message: impl Into<String>) -> Self {
        Self::new(Heading::Database, message)
    }

    pub fn runtime(message: impl Into<String>) -> Self {
        Self::new(Heading::Runtime, message)
    }

    /// Names what failed, unless a caller nearer the cause already has.
    pub fn about(mut self, subject: impl Into<String>) -> Self {
        self.0.subject.get_or_insert_with(|| subject.into());
        self
    }

    /// Gives the place, unless a caller nearer the cause already has.
    pub fn at(mut self, location: Location) -> Self {
        self.0.at.get_or_insert(location);
        self
    }

    pub fn hint(mut self, hint: impl Into<String>) -> Self {
        self.0.hint = Some(hint.into());
        self
    }

    /// Hints at the candidate nearest to a mistyped name, if one is near.
    pub fn suggest<'a>(self, typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(typed, candidates) {
            Some(name) => self.hint(format!("did you mean `{name}`?")),
            None => self,
        }
    }

    /// Reports several errors as one; `Ok` if there are none.
    pub fn all(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut errors = errors.into_iter();
        errors.next().map_or(Ok(()), |mut first| {
            first.0.others.extend(errors);
            Err(first)
        })
    }
}

impl Deref for Diagnostic {
    type Target = Details;

    fn deref(&self) -> &Details {
        &self.0
    }
}

impl std::ops::DerefMut for Diagnostic {
    fn deref_mut(&mut self) -> &mut Details {
        &mut self.0
    }
}

/// The layout is here, not in `cli`, because `run_results.json` holds the same text.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.heading)?;
        if let Some(subject) = &self.subject {
            write!(f, " in {subject}")?;
        }
        if let Some(at) = &self.at {
            write!(f, " ({at})")?;
        }
        // Once indented, a secret of several lines would no longer be found.
        mask_secrets(&self.message).lines().try_for_each(|line| write!(f, "\n  {line}"))?;
        let places: Vec<_> =
            self.in_source.clone().into_iter().chain(self.in_sql.iter().map(SqlPlace::location)).collect();
        places.iter().try_for_each(|at| write!(f, "\n  --> {at}").and_then(|()| at.write_excerpt(f)))?;
        self.at.iter().filter(|_| places.is_empty()).try_for_each(|at| at.write_excerpt(f))?;
        self.calls.iter().try_for_each(|call| write!(f, "\n  > in macro {} ({})", call.name, call.at))?;
        if let Some(hint) = &self.hint {
            write!(f, "\n  hint: {hint}")?;
        }
        self.others.iter().try_for_each(|other| write!(f, "\n\n{other}"))
    }
}

impl std::error::Error for Diagnostic {}

/// The candidate that `typed` is most likely a slip for.
pub fn nearest<'a>(typed: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let allowed = (typed.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .map(|candidate| (strsim::damerau_levenshtein(&typed, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= allowed)
        .min()
        .map(|(_, candidate)| candidate)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_shows_its_line_and_the_nearest_name() {
        let at = Location { column: Some(6), ..Location::line("models/a.sql", 2) }.quoting("select *\nfrom ordrs\n");
        let error = Diagnostic::compilation("no model is named `ordrs`").about("model a").at(at);
        assert_eq!(
            error.suggest("ordrs", ["customers", "orders"]).to_string(),
            "Compilation Error in model a (models/a.sql:2:6)\n  no model is named `ordrs`\n  2 | from ordrs\n    \
             |      ^\n  hint: did you mean `orders`?"
        );
    }

    #[test]
    fn a_secret_of_several_lines_is_masked() {
        crate::register_secret("first half\r\nsecond half\n");
        let error = Diagnostic::runtime("`first half\r\nsecond half` is no key");
        assert_eq!(error.to_string(), "Runtime Error\n  `*****` is no key");
    }

    #[test]
    fn a_far_name_is_not_suggested() {
        assert_eq!(nearest("payments", ["orders"]), None);
    }
}
