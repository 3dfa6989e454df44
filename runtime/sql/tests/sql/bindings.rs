use rabbet_sql::{Error, Result, bind, split_at_placeholders};

use crate::syntax;

fn bound(sql: &str, literals: &[&str]) -> Result<String> {
    bind(sql, &literals.iter().map(|literal| literal.to_string()).collect::<Vec<_>>(), &syntax("postgres"))
}

#[test]
fn a_question_mark_in_quotes_or_a_comment_is_no_place() {
    let pieces = split_at_placeholders("f(?, '?\\'?', `?`) # ?\n+ ?", &syntax("mysql"));
    assert_eq!(pieces, ["f(", ", '?\\'?', `?`) # ?\n+ ", ""]);
    let sql = bound(r#"select ? as "why?" where a like '%smith' /* ? */ and b = ?"#, &["'?'", "2"]);
    assert_eq!(sql.unwrap(), r#"select '?' as "why?" where a like '%smith' /* ? */ and b = 2"#);
}

#[test]
fn format_marks_are_read_as_pythons_drivers_read_them() {
    let sql = bound("select %s, 7%%%s, j ? 'k', %s like '1%%s'", &["'it''s %s'", "(-1)", "null"]);
    assert_eq!(sql.unwrap(), "select 'it''s %s', 7%(-1), j ? 'k', null like '1%s'");
    assert_eq!(bound("select interval '%s days'", &["3"]).unwrap(), "select interval '3 days'");
}

#[test]
fn a_text_is_never_bound_where_it_would_become_code() {
    assert_eq!(bound("select '%s'", &["'; drop table t; --'"]), Err(Error::TextBoundInQuotes));
    assert_eq!(bound("select 1 -- %s", &["'\n; drop table t'"]), Err(Error::TextBoundInQuotes));
    assert_eq!(bound("select '?'", &["'a'"]), Err(Error::BindingCount { places: 0, given: 1 }));
    assert_eq!(bound("select %s, %s", &["1"]), Err(Error::BindingCount { places: 2, given: 1 }));
}
