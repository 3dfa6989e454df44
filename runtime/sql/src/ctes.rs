//! Puts the CTEs of ephemeral models at the head of a query, spaced as dbt spaces them.

use rabbet_contract::Syntax;

use crate::lexer::{is_space, leading_code};

/// `ctes` are each of the form ` name as (…)`, parents first.
pub fn inject_ctes<'a>(sql: &str, ctes: impl IntoIterator<Item = &'a str>, syntax: &Syntax) -> String {
    let ctes = ctes.into_iter().collect::<Vec<_>>().join(", ");
    if ctes.is_empty() {
        return sql.to_owned();
    }
    let keywords_end = own_with_clause(sql, syntax);
    let rest = sql[keywords_end.unwrap_or(0)..].trim_start_matches(is_space);
    let head = &sql[..sql.len() - rest.len()];
    match keywords_end {
        Some(_) => format!("{head}{ctes}, {rest}"),
        None => format!("{head}with{ctes} {rest}"),
    }
}

/// Where the `with` or `with recursive` ends that the query opens with.
fn own_with_clause(sql: &str, syntax: &Syntax) -> Option<usize> {
    let mut words = leading_code(sql, syntax);
    let with = words.next().filter(|word| word.is("with"))?;
    // Where the word is not reserved, `recursive as (…)` is a CTE.
    let recursive = words.next().filter(|word| word.is("recursive") && !words.next().is_some_and(|next| next.is("as")));
    Some(recursive.unwrap_or(with).end())
}
