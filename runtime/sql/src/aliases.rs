//! Removes a generated alias of a subquery wherever the user's own follows it.

use rabbet_contract::Syntax;

use crate::lexer::{Kind, code, is_in_word};

/// Reserved words that can follow a table in a query. Any other word there is an alias.
const CLAUSE_WORDS: &str = "cross do except fetch for from full group having inner intersect into join lateral left \
    limit minus natural offset on order outer pivot qualify returning right set straight_join tablesample union \
    unpivot using when where window with";

/// A generated alias stands one space after its bracket. It is looked for inside strings too, which may hold SQL.
///
/// None if the text has no generated alias.
pub fn drop_doubled_aliases(sql: &str, prefixes: &[&str], syntax: &Syntax) -> Option<String> {
    if !prefixes.iter().any(|prefix| sql.contains(prefix)) {
        return None;
    }
    let mut kept = String::with_capacity(sql.len());
    let mut rest = sql;
    while let Some((before, after)) = rest.split_once(") ") {
        let (word, after_word) = after.split_at(after.find(|c| !is_in_word(c)).unwrap_or(after.len()));
        let is_doubled =
            prefixes.iter().any(|prefix| word.starts_with(prefix)) && starts_with_alias(after_word, syntax);
        kept.extend([before, if is_doubled { ")" } else { ") " }]);
        rest = if is_doubled { after_word } else { after };
    }
    Some(kept + rest)
}

pub(crate) fn starts_with_alias(sql: &str, syntax: &Syntax) -> bool {
    code(sql, syntax).next().is_some_and(|token| match token.kind {
        Kind::Word | Kind::Number => !CLAUSE_WORDS.split_whitespace().any(|clause| token.is(clause)),
        kind => kind == Kind::QuotedName,
    })
}
