//! Puts a subquery in the place of a relation, and finds a place in the old text again.

use std::ops::Range;

use rabbet_contract::{RelationRules, Syntax};

use crate::aliases::starts_with_alias;
use crate::lexer::code;
use crate::names::dotted_names;

/// As in `database.schema.table`.
const MOST_PARTS: usize = 3;

/// Words that follow a table in some dialects, and that nobody takes for an alias.
const UNRESERVED_CLAUSES: [&str; 11] = [
    "anti",
    "any",
    "array",
    "asof",
    "cluster",
    "distribute",
    "global",
    "match_recognize",
    "positional",
    "semi",
    "settings",
];

pub struct Substituted {
    pub sql: String,
    /// For each change in order, its range in the old text and in the new.
    edits: Vec<(Range<usize>, Range<usize>)>,
}

impl Substituted {
    /// A byte of a subquery leads to the name that it replaced.
    pub fn original_offset(&self, offset: usize) -> usize {
        match self.edits.iter().rfind(|(_, new)| new.start <= offset) {
            Some((old, new)) if offset < new.end => old.start,
            Some((old, new)) => old.end + offset - new.end,
            None => offset,
        }
    }
}

/// `query_for` is offered the stored parts of each dotted name. A subquery is given the table's name as its alias, so
/// that the columns which that qualifies are still found.
pub fn with_stand_ins<'q>(
    sql: &str,
    syntax: &Syntax,
    rules: &RelationRules,
    query_for: impl Fn(&[String]) -> Option<&'q str>,
) -> Substituted {
    let (mut new, mut edits, mut copied) = (String::new(), Vec::new(), 0);
    for (names, parts) in dotted_names(sql, syntax, rules, rules.letter_case) {
        let mut lengths = (2..=parts.len().min(MOST_PARTS)).rev();
        let Some((query, table)) = lengths.find_map(|length| Some((query_for(&parts[..length])?, names[length - 1])))
        else {
            continue;
        };
        let rest = &sql[table.end()..];
        let next = code(rest, syntax).next().map_or("", |token| token.text);
        // A call of a table function.
        if next == "(" {
            continue;
        }
        new.push_str(&sql[copied..names[0].start]);
        let start = new.len();
        if next == "." {
            new.push_str(table.text);
        } else if starts_with_alias(rest, syntax) && !UNRESERVED_CLAUSES.iter().any(|it| next.eq_ignore_ascii_case(it))
        {
            new.extend(["(", query, ") "]);
        } else {
            new.extend(["(", query, ") as ", table.text]);
        }
        edits.push((names[0].start..table.end(), start..new.len()));
        copied = table.end();
    }
    Substituted { sql: new + &sql[copied..], edits }
}

/// Whether it ends in `limit 0`, as a query does that is sent only for its columns.
pub fn takes_no_rows(sql: &str, syntax: &Syntax) -> bool {
    let words: Vec<_> = code(sql, syntax).filter(|token| !token.is(";")).collect();
    words.last_chunk().is_some_and(|[limit, count]| limit.is("limit") && count.is("0"))
}

/// Whether the text closes a bracket that it did not open, and then starts another statement.
pub fn leaves_its_brackets(sql: &str, syntax: &Syntax) -> bool {
    let mut depth = 0_isize;
    let mut outside = code(sql, syntax).skip_while(|token| {
        depth += isize::from(token.is("(")) - isize::from(token.is(")"));
        depth >= 0
    });
    outside.any(|token| token.is(";"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn replaced(sql: &str) -> Substituted {
        let query_for = |parts: &[String]| parts.ends_with(&["s".into(), "t".into()]).then_some("q");
        with_stand_ins(sql, &Syntax::default(), &RelationRules::default(), query_for)
    }

    #[test]
    fn a_subquery_keeps_the_tables_name_unless_it_has_an_alias() {
        assert_eq!(replaced(r#"select t.a from "d"."s"."t" where b"#).sql, r#"select t.a from (q) as "t" where b"#);
        assert_eq!(replaced("from s.t x join s.t as y using (a)").sql, "from (q)  x join (q)  as y using (a)");
        assert_eq!(replaced("from s.t asof join s.t(1)").sql, "from (q) as t asof join s.t(1)");
        assert_eq!(replaced("select d.s.t.a, s.t.*, 's.t' from s.t").sql, "select t.a, t.*, 's.t' from (q) as t");
    }

    #[test]
    fn a_place_leads_back_to_the_old_text() {
        let old = "select a from d.s.t join d.s.t u on b";
        let new = replaced(old);
        let back = |text: &str| &old[new.original_offset(new.sql.rfind(text).unwrap())..];
        assert_eq!([back("a from"), back("q"), back("b")], [&old[7..], "d.s.t u on b", "b"]);
    }
}
