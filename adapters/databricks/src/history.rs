//! Reads a Delta table's last commits: for its token, and to see that a build's were the only ones.

use rabbet_sdk::sql::joined;
use rabbet_sdk::{Build, Relation, Token};
use serde::Deserialize;

const COMMITS_READ: usize = 30;
/// These change no row, and Databricks runs them by itself.
const UPKEEP: [&str; 3] = ["OPTIMIZE", "VACUUM START", "VACUUM END"];
/// Parts of the names of the operations that write rows.
const WRITES: [&str; 9] =
    ["WRITE", "MERGE", "UPDATE", "DELETE", "TRUNCATE", "RESTORE", "CLONE", "COPY INTO", " AS SELECT"];
/// How the statements start that make one such commit at most.
const WRITING: [&str; 8] =
    ["insert", "merge", "update", "delete", "truncate", "copy", "create table", "create or replace table"];

#[derive(Deserialize)]
pub struct Commit {
    pub place: usize,
    version: u64,
    milliseconds: i64,
    operation: String,
    is_own_users: Option<bool>,
}

/// Each row is a [`Commit`].
pub fn query(tables: &[(usize, &Relation)]) -> String {
    let commits = |(place, table): &(usize, &Relation)| {
        format!(
            "select {place} as place, version, unix_millis(timestamp) as at, operation, userName = current_user() as is_own
from (describe history {table} limit {COMMITS_READ})"
        )
    };
    joined(tables.iter().map(commits), "\nunion all\n")
}

impl Commit {
    /// With its time, since a table that is made anew counts from 0.
    fn name(&self) -> String {
        format!("{}@{}", self.version, self.milliseconds)
    }

    fn is_upkeep(&self) -> bool {
        UPKEEP.contains(&&*self.operation)
    }
}

pub fn token(mut commits: Vec<&Commit>, build: Option<&Build>) -> Token {
    commits.sort_by_key(|commit| std::cmp::Reverse(commit.version));
    match commits.iter().find(|commit| !commit.is_upkeep()).or(commits.last()) {
        None => Token::unknown("it has no history"),
        Some(_) if build.is_some_and(|build| !are_all_own(&commits, build)) => {
            Token::unknown("someone else has written to it since its build began")
        }
        Some(last) => Token::Rows { value: last.name(), modified_at: None },
    }
}

/// A commit does not name its statement. So they must all be this user's, and no more than the build can have made.
fn are_all_own(commits: &[&Commit], build: &Build) -> bool {
    let since: Vec<_> = commits.iter().take_while(|commit| Some(commit.name()) != build.earlier).collect();
    let is_whole = since.len() < commits.len() || since.last().is_some_and(|oldest| oldest.version == 0);
    let writes = since.iter().filter(|commit| WRITES.iter().any(|name| commit.operation.contains(name)));
    let sent = build.openings.iter().filter(|opening| WRITING.iter().any(|start| opening.starts_with(start)));
    is_whole && since.iter().all(|it| it.is_upkeep() || it.is_own_users == Some(true)) && writes.count() <= sent.count()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Of a table with these commits from version 0, each with whether it is the session's user's.
    fn token_after(history: &[(&str, bool)], sent: &[&str]) -> Option<String> {
        let commit = |((operation, is_own), version): (&(&str, bool), u64)| Commit {
            place: 0,
            version,
            milliseconds: 5,
            operation: operation.to_string(),
            is_own_users: Some(*is_own),
        };
        let commits: Vec<_> = history.iter().zip(0..).map(commit).collect();
        let build = Build { earlier: Some("0@5".into()), openings: sent.iter().map(|it| it.to_string()).collect() };
        match token(commits.iter().collect(), Some(&build)) {
            Token::Rows { value, .. } => Some(value),
            _ => None,
        }
    }

    #[test]
    fn a_build_gets_a_token_only_if_no_other_write_came_with_it() {
        let (made, merged, sent) = (("WRITE", false), ("MERGE", true), ["create or replace temporary", "merge into"]);
        assert_eq!(token_after(&[made, merged, ("OPTIMIZE", false)], &sent).as_deref(), Some("1@5"));
        assert_eq!(token_after(&[made, merged, ("CHANGE COLUMN", true)], &sent).as_deref(), Some("2@5"));
        assert_eq!(token_after(&[made, merged, ("DELETE", true)], &sent), None);
        assert_eq!(token_after(&[made, ("DELETE", false)], &sent), None);
    }
}
