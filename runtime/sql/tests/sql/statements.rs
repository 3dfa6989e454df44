use rabbet_sql::{Syntax, append_comment, statements};

use crate::{ADAPTERS, syntax};

fn cut<'s>(sql: &'s str, syntax: &Syntax) -> Vec<&'s str> {
    statements(sql, syntax).map(|statement| statement.text).collect()
}

/// Each is one whole statement, with the next right behind it.
#[track_caller]
fn are_whole(syntax: &Syntax, parts: &[&str]) {
    for part in parts {
        assert_eq!(cut(&format!("{part}; select 'next'"), syntax), [part, "select 'next'"]);
    }
}

#[test]
fn a_semicolon_in_quotes_or_comments_ends_nothing_anywhere() {
    for adapter in ADAPTERS {
        let parts = [r#"select 'é;''', ";""#, "select 1 -- it's;\n+ 1", "select /* it's; */ 1", "select 1 as größe"];
        are_whole(&syntax(adapter), &parts);
        assert_eq!(cut("\u{feff};a;;\r\n b\r\n; -- only this\n/* and; this */", &syntax(adapter)), ["a", "b"]);
    }
}

#[test]
fn each_adapter_has_its_own_quotes() {
    let postgres = [r"select '\'", r"select e'\';'", "select E'a'\n'\\';'", "select $é$;$$;'$é$, $1", "select a$b$"];
    are_whole(&syntax("postgres"), &postgres);
    are_whole(&syntax("postgres"), &["select 1 ` 2", r#"select "\""#, r"select type'\'"]);
    are_whole(&syntax("duckdb"), &[r"select '\'", r"select E'\';'", "select $$;'$$", "select 1 as `;'`"]);
    are_whole(&syntax("mysql"), &[r#"select '\';', "\";""#, r"select 1 as `\`", "select 1 as $$"]);
    are_whole(&syntax("snowflake"), &[r#"select 1 as "\""#, r"select '\';'", "select $$;'$$, $1, t.$2"]);
    are_whole(&syntax("clickhouse"), &[r"select 1 as `\`;`", r#"select 1 as "\";""#, "select $a$;'$a$"]);
    are_whole(&syntax("databricks"), &[r"select r'\'", r#"select R"\", '\';'"#, r"select 1 as `\`"]);
    let bigquery = ["select '''it's;'''", r#"select r""";";""""#, r"select r'\';', rb'\';'", r"select `\`;`, ''"];
    are_whole(&syntax("bigquery"), &bigquery);
    are_whole(&Syntax { bracket_names: true, ..Syntax::default() }, &["select [it's;]", "select [a]];]"]);
}

#[test]
fn each_adapter_has_its_own_comments() {
    let cases: [(&str, &[&str]); 6] = [
        ("select /* /* */ ; */ 1", &["clickhouse", "databricks", "doris", "duckdb", "postgres"]),
        ("select 1 # ;\n+ 1", &["bigquery", "clickhouse", "mysql"]),
        ("select 1 // ;\n+ 1", &["clickhouse", "snowflake"]),
        ("select 1 -- a\r;\n+ 1", &["clickhouse", "mysql", "snowflake"]),
        ("select 1 --1;\n+ 1", &["bigquery", "clickhouse", "databricks", "doris", "duckdb", "postgres", "snowflake"]),
        (
            "select 1 /*! ; */ + 1",
            &["bigquery", "clickhouse", "databricks", "doris", "duckdb", "postgres", "snowflake"],
        ),
    ];
    for (sql, hiding) in cases {
        let found: Vec<_> = ADAPTERS.into_iter().filter(|adapter| cut(sql, &syntax(adapter)).len() == 1).collect();
        assert_eq!(found, hiding, "{sql}");
    }
    are_whole(&syntax("mysql"), &["/*!40101 set names utf8 */", "select 1 /*M! , '*/;' */*2"]);
}

#[test]
fn a_block_holds_its_statements() {
    let blocks = [
        "begin select 1; begin end; end",
        "begin not atomic select case when a then 1. end for update; end",
        "outer: begin l: loop leave l; end loop l; repeat set a = 1; until a end repeat; end outer",
        "create trigger t after insert on u begin if a then b; end if; case a when 1 then b; end case; end",
        "create or replace definer = a@b procedure p() begin select t.end, 1 as end, begin from t; end",
        "create task t as begin (select 1); end",
    ];
    are_whole(&Syntax::default(), &blocks);
    let postgres = [
        "create function f() returns int begin atomic select case when a then 1 end as end; select begin b; end",
        "create rule r as on insert to t do (select 1; select 2)",
    ];
    are_whole(&syntax("postgres"), &postgres);
}

#[test]
fn a_transaction_or_a_column_named_begin_opens_no_block() {
    let parts = [
        "begin",
        "/* ; */ BEGIN TRANSACTION",
        "begin read only",
        "begin not deferrable",
        "select begin b from t",
        "create table event as select begin b from t",
        "create function f(begin date) returns table (begin date) as 'x'",
        "create trigger t before update of begin on u execute function f()",
    ];
    ADAPTERS.into_iter().for_each(|adapter| are_whole(&syntax(adapter), &parts));
}

#[test]
fn what_does_not_close_is_sent_whole_for_the_warehouse_to_refuse() {
    for open in ["'", "\"", "/*", "/* /* */", "$a$ $b$", r"e'\'", "("] {
        let sql = format!("{open} a; drop table t");
        assert_eq!(cut(&sql, &syntax("postgres")), [&sql]);
    }
}

#[test]
fn a_descriptor_with_only_the_first_releases_keys_still_steers_the_lexer() {
    let keys = r#"{"backslash_escapes": true, "hash_comments": true, "triple_quotes": true, "raw_strings": true}"#;
    let parts = [
        r#"select '\';', "\";", `;`"#,
        r"select r'\', '''it's;''' # ;
        + 1",
    ];
    are_whole(&serde_json::from_str(keys).unwrap(), &parts);
}

#[test]
fn a_comment_is_appended_before_the_closing_semicolon() {
    let appended = |sql| append_comment(sql, "/* c */", &syntax("postgres"));
    assert_eq!(appended("select 1; \n"), "select 1\n/* c */;");
    assert_eq!(appended("select 1; -- done"), "select 1\n/* c */; -- done");
    assert_eq!(appended("select 1 -- not this;"), "select 1 -- not this;\n/* c */");
}
