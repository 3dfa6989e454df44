use rabbet_contract::RelationRules;
use rabbet_sql::{Kind, LastingEffects, Syntax, code, statements, tokens};

use crate::dice::Dice;
use crate::{ADAPTERS, syntax};

const PIECES: [&str; 48] = [
    "'",
    "'",
    "\"",
    "`",
    "'''",
    "\\",
    "--",
    "#",
    "//",
    "/*",
    "*/",
    "/*!",
    "*",
    "/",
    "$",
    "$$",
    "$é$",
    "$1",
    "e",
    "r",
    "[",
    "]",
    "(",
    ")",
    ";",
    ";",
    ",",
    ".",
    ":",
    "?",
    "%",
    "%s",
    " ",
    " ",
    "\n",
    "\r",
    "\0",
    "\u{feff}",
    "\u{a0}",
    "é",
    "😀",
    "1",
    " begin ",
    " end ",
    " case ",
    " create function ",
    " set ",
    " with ",
];

fn syntaxes() -> Vec<Syntax> {
    let others = [Syntax::default(), Syntax { bracket_names: true, raw_strings: true, ..syntax("bigquery") }];
    ADAPTERS.into_iter().map(syntax).chain(others).collect()
}

fn soup(dice: &mut Dice) -> String {
    (0..dice.below(24)).map(|_| dice.pick(&PIECES)).collect()
}

fn ask_everything(sql: &str, syntax: &Syntax) {
    statements(sql, syntax).for_each(|statement| assert!(sql[statement.start..].starts_with(statement.text)));
    LastingEffects::default().add(sql, syntax);
    rabbet_sql::append_comment(sql, "/* c */", syntax);
    rabbet_sql::bare_transaction_control(sql, syntax);
    rabbet_sql::may_change_session_besides_its_table(sql, syntax);
    rabbet_sql::inject_ctes(sql, [" a as (1)"], syntax);
    rabbet_sql::drop_doubled_aliases(sql, &["é"], syntax);
    rabbet_sql::key_expressions(sql, syntax);
    rabbet_sql::column_names(sql, &RelationRules::default());
    rabbet_sql::mentions_relation(sql, ["é", "e"], syntax);
    let _ = rabbet_sql::bind(sql, &["1".into()], syntax);
}

#[test]
fn any_text_is_the_sum_of_its_tokens_and_every_question_has_an_answer() {
    let mut dice = Dice(1);
    for syntax in syntaxes() {
        for sql in (0..2000).map(|_| soup(&mut dice)) {
            assert!(tokens(&sql, &syntax).all(|token| !token.text.is_empty()), "{sql:?}");
            assert_eq!(tokens(&sql, &syntax).map(|token| token.text).collect::<String>(), sql);
            ask_everything(&sql, &syntax);
        }
    }
}

#[test]
fn cutting_a_text_loses_no_code_but_semicolons() {
    let mut dice = Dice(2);
    let squeezed = |sql: &str, syntax: &Syntax| -> String {
        let kept = code(sql, syntax).flat_map(|token| token.text.chars());
        kept.filter(|c| *c != ';' && !c.is_whitespace()).collect()
    };
    // In SQL that MySQL would refuse, a cut can part the marks of `/*! ; */`, or make a comment of `--;`.
    let cuttable = |syntax| Syntax { executable_comments: false, spaced_dash_comments: false, ..syntax };
    for syntax in syntaxes().into_iter().map(cuttable) {
        for sql in (0..2000).map(|_| soup(&mut dice) + " x") {
            let parts: String = statements(&sql, &syntax).map(|it| squeezed(it.text, &syntax)).collect();
            assert_eq!(parts, squeezed(&sql, &syntax), "{sql:?}");
        }
    }
}

#[test]
fn any_literal_is_one_string() {
    let mut dice = Dice(3);
    for syntax in syntaxes() {
        for literal in (0..2000).map(|_| syntax.literal(&soup(&mut dice))) {
            assert_eq!(tokens(&literal, &syntax).map(|token| token.kind).collect::<Vec<_>>(), [Kind::String]);
        }
    }
}

/// Work that grew with the square of the length would take many minutes here.
#[test]
fn a_long_text_of_any_one_opening_is_read_to_its_end() {
    let syntax = Syntax { executable_comments: true, atomic_blocks_only: false, ..syntax("postgres") };
    for piece in ["/*", "/*!", "$a", "$a$ set ", "e''\n", "(", "a;", "begin ", "set a.", "create ", "'set'", "%%"] {
        let sql = piece.repeat(50_000);
        assert_eq!(tokens(&sql, &syntax).last().map(|token| token.end()), Some(sql.len()));
        ask_everything(&sql, &syntax);
    }
}
