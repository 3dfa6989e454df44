//! The lexer against real engines, and the features that rest on it.

use rabbet_plugin::Registry;
use rabbet_sql::statements;

use crate::dice::Dice;
use crate::support::{Project, on_both};

/// Each expression has the value `;'`, and each gap is nothing to the engine.
const EXPRESSIONS: [&str; 1] = ["';'''"];
const GAPS: [&str; 5] = [" ", "\r\n", " /* ; ' \" */ ", " -- ; ' /* é\n", " /**/ "];

/// Cuts random scripts, and lets the engine say that each piece is one whole statement.
fn cuts_as_the_engine_does(project: &Project, own_expressions: &[&str], own_gaps: &[&str]) {
    let syntax = Registry::for_user().find(project.warehouse()).unwrap().descriptor().syntax;
    let (expressions, gaps) = ([&EXPRESSIONS, own_expressions].concat(), [&GAPS, own_gaps].concat());
    let (mut dice, mut connection) = (Dice(14), project.database().connect());
    let mut statement = |number: usize| {
        let [a, b, c] = [(); 3].map(|()| dice.pick(&gaps));
        format!("{a}select{b}concat({}, '{number}'){c};", dice.pick(&expressions))
    };
    let script: String = (0..300).map(&mut statement).collect();
    let pieces: Vec<_> = statements(&script, &syntax).collect();
    assert_eq!(pieces.len(), 300);
    for (number, piece) in pieces.into_iter().enumerate() {
        let reply = connection.run(piece.text, rabbet_transport::Fetch::All);
        let reply = reply.unwrap_or_else(|error| panic!("{:?}: {error}", piece.text));
        assert_eq!(reply.rows[0][0].as_str(), Some(&*format!(";'{number}")), "{:?}", piece.text);
    }
}

const DOLLARS_AND_ESCAPES: [&str; 4] = [r"e';\''", "$$;'$$", "left($é$;'$$;$é$, 2)", r"left(';''\', 2)"];
const NESTED_OR_ENDED_BY_CR: [&str; 3] = [" /* /* ; */ ' ; */ ", " --;'\r", " /*! ;' */ "];

#[test]
fn a_script_is_cut_as_postgres_reads_it() {
    let expressions = [&DOLLARS_AND_ESCAPES[..], &["e';'\n'\\''", r#"(select ';''' as "\")"#]].concat();
    cuts_as_the_engine_does(&Project::on_postgres(), &expressions, &NESTED_OR_ENDED_BY_CR);
}

#[test]
fn a_script_is_cut_as_duckdb_reads_it() {
    let expressions = [&DOLLARS_AND_ESCAPES[..], &["left(';''x', 4 // 2)", "(select ';''' as `;'`)"]].concat();
    cuts_as_the_engine_does(&Project::on_duckdb(), &expressions, &NESTED_OR_ENDED_BY_CR);
}

#[test]
fn a_script_is_cut_as_mysql_reads_it() {
    let expressions = [r"';\''", r#"";'""#, "left(';''x', 1--1)", r"(select ';''' as `\`)", "left(/*! ';''*/' */, 2)"];
    cuts_as_the_engine_does(&Project::on_mysql(), &expressions, &[" # ; '\n", " -- \r; '\n", " /* /* ; */ "]);
}

#[test]
fn an_ephemeral_model_joins_a_with_clause_behind_a_nested_comment() {
    on_both(|project| {
        let project =
            project.with_model("inner", "{{ config(materialized='ephemeral') }} select 7 as n").with_table_model(
                "totals",
                "/* old: /* draft */ select 1 */ with own as (select n from {{ ref('inner') }}) select n from own",
            );
        project.rabbet("run").exits_with(0);
        assert_eq!(project.rows("select n from totals"), [["7"]]);
    });
}

#[test]
fn a_question_mark_in_a_string_or_a_comment_takes_no_binding() {
    on_both(|project| {
        let project = project.with_file(
            "macros/ask.sql",
            "{% macro ask() %}
               {% do adapter.add_query(\"create table main.asked as select 'why?' as a, /* ? */ ? as b, '%smith' as c\",
                                       auto_begin=false, bindings=[\"it's\"]) %}
             {% endmacro %}",
        );
        project.rabbet("run-operation ask").exits_with(0);
        assert_eq!(project.rows("select * from asked"), [["why?", "it's", "%smith"]]);
    });
}

#[test]
fn a_subquery_keeps_its_alias_before_a_hash_comment() {
    let project = Project::on_mysql()
        .with_table_model("one", "select 1 as n")
        .with_table_model("two", "select n from {{ ref('one') }} # where from\n o where o.n = 1")
        .with_table_model("three", "select n from {{ ref('one') }} # the first\n where n = 1");
    project.rabbet("run --empty").exits_with(0);
    assert_eq!(project.rows("select count(*) from (select n from two union all select n from three) t"), [["0"]]);
}

#[test]
fn a_custom_setting_that_was_only_reset_or_set_behind_a_comment_is_null_in_the_next_node() {
    for hook in ["reset app.tenant", "set /* for audits */ app.tenant = 1"] {
        let project = Project::on_postgres()
            .with_settings(&format!("models: {{demo: {{one: {{pre-hook: '{hook}'}}}}}}"))
            .with_table_model("one", "select 1 as n")
            .with_table_model("two", "select current_setting('app.tenant', true) as seen from {{ ref('one') }}");
        project.rabbet("run --threads 1").exits_with(0);
        assert_eq!(project.rows("select seen from two"), [["NULL"]], "{hook}");
    }
}
