//! How a warehouse's SQL is lexed, as far as the host must know it to write strings and to tell code from text.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Syntax {
    /// The warehouse takes one statement at a time, so the host cuts each text into its statements.
    pub single_statements: bool,
    /// A backslash in a string escapes the next character.
    pub backslash_escapes: bool,
    /// The warehouse replaces `${name}`, even inside a string.
    pub substitutes_variables: bool,
    /// `# comment`.
    pub hash_comments: bool,
    /// `// comment`.
    pub slash_comments: bool,
    pub nested_comments: bool,
    /// `--` starts a comment only before white space, so `1--1` is a subtraction.
    pub spaced_dash_comments: bool,
    /// A carriage return ends a line comment, as a line feed does.
    pub cr_ends_comments: bool,
    /// The warehouse runs what is inside `/*! */`.
    pub executable_comments: bool,
    /// `$tag$ text $tag$`, and `E'text'` with escapes.
    pub dollar_quotes: bool,
    /// `'''text'''`.
    pub triple_quotes: bool,
    /// `r'text'`, in which a backslash does not keep a quote from ending the string.
    pub raw_strings: bool,
    /// A backslash between double quotes escapes nothing, whatever `backslash_escapes` says.
    pub plain_double_quotes: bool,
    pub backticks: Backticks,
    /// `[name]`.
    pub bracket_names: bool,
    /// The only block of statements is `begin atomic … end`, so any other `begin` opens none.
    pub atomic_blocks_only: bool,
}

/// What a backtick means.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Backticks {
    /// It quotes a name.
    #[default]
    Names,
    /// It quotes a name, in which a backslash escapes the next character.
    EscapedNames,
    /// It quotes nothing.
    Operators,
}

impl Syntax {
    /// Writes text as a string.
    pub fn literal(&self, text: &str) -> String {
        if !self.backslash_escapes {
            return format!("'{}'", text.replace('\'', "''"));
        }
        let text = text.replace('\\', r"\\").replace('\'', r"\'").replace('\n', r"\n").replace('\r', r"\r");
        format!("'{}'", if self.substitutes_variables { text.replace("${", r"\u0024{") } else { text })
    }
}
