//! Reads a view's definition as a catalog gives it.

use rabbet_contract::Syntax;

use crate::lexer::{Kind, code};

/// A `create view` statement with only its columns' names and its query, since each dialect has clauses of its own
/// there. Any other text stays as it is.
pub fn plain_view(definition: &str, syntax: &Syntax) -> String {
    let mut tokens = code(definition, syntax).peekable();
    if !tokens.peek().is_some_and(|first| first.is("create")) {
        return definition.to_owned();
    }
    let mut tokens = tokens.skip_while(|token| !token.is("view")).skip(1).peekable();
    while tokens.next_if(|token| token.is_any(&["if", "not", "exists"])).is_some() {}
    tokens.next();
    while tokens.next_if(|token| token.is(".")).is_some() {
        tokens.next();
    }
    let (mut is_in_columns, mut columns) = (tokens.peek().is_some_and(|token| token.is("(")), Vec::new());
    let (mut depth, mut starts_item) = (0_usize, false);
    for token in tokens {
        if std::mem::take(&mut starts_item) && matches!(token.kind, Kind::Word | Kind::QuotedName) {
            columns.push(token.text);
        }
        depth = (depth + usize::from(token.is("("))).saturating_sub(token.is(")").into());
        is_in_columns &= depth > 0;
        starts_item = is_in_columns && depth == 1 && token.is_any(&["(", ","]);
        if depth == 0 && token.is("as") {
            let columns = if columns.is_empty() { String::new() } else { format!(" ({})", columns.join(", ")) };
            return format!("create view plain{columns} as{}", &definition[token.end()..]);
        }
    }
    definition.to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_columns_and_the_query_are_kept() {
        let plain = |sql| plain_view(sql, &Syntax::default());
        assert_eq!(
            plain(
                "create or replace secure view a.b.\"as\" (\"X\" comment 'a, (as', y with tag (t = 'v', u = 'w')) copy grants as (select 1, 2)"
            ),
            "create view plain (\"X\", y) as (select 1, 2)"
        );
        assert_eq!(plain("/* c */ CREATE VIEW v with policy p on (a) AS select a"), "create view plain as select a");
        assert_eq!(plain("select 1 as view"), "select 1 as view");
    }
}
