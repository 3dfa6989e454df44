//! Finds all that a query mentions: relations, functions and words. What it does not understand is an error.

mod casts;
pub mod usage;
mod walk;

use std::collections::BTreeSet;

pub use casts::TimeTypes;
use rabbet_contract::{Descriptor, LetterCase, ProofRules, Syntax};
use sqlparser::ast::{Ident, Query, Statement};
use sqlparser::dialect::{Dialect, dialect_from_str};
use sqlparser::parser::Parser;
use sqlparser::tokenizer::{Token, TokenWithSpan, Tokenizer};

use crate::lexer::is_in_word;
use crate::meaning::EXECUTABLE;
use crate::{Error, Kind, Result, stored_name};

/// Deeper than real queries nest, and well within a worker's stack.
const MAX_NESTING: usize = 120;
/// Besides a time zone's name, the words that a time or a list of times can hold. Those of three letters also start
/// longer ones, as for months and weekdays.
const TIME_WORDS: &str = "t z at on am pm ad bc dst allballs epoch infinity null jan feb mar apr may jun jul aug sep \
    oct nov dec mon tue wed thu fri sat sun";
const OPERATOR_SIGNS: &str = "+-*/<>=~!@#%^&|`?";

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Call {
    /// In lower case, without its schema.
    pub name: String,
    pub arguments: usize,
    pub is_table: bool,
}

#[derive(Clone, Debug, Default)]
pub struct Mentions {
    /// The stored parts of each name that is not a CTE's.
    pub relations: BTreeSet<Vec<String>>,
    pub calls: BTreeSet<Call>,
    /// In lower case, the whole name of each call that has a prefix or quotes, and so may not be the built-in function.
    pub qualified_calls: BTreeSet<String>,
    /// The `f` of each `(x).f`, and of each `x.f` where `x` is a function's result. Any function may be called so.
    pub fields: BTreeSet<String>,
    /// The `f` of any other `x.f`. It is nearly always a column.
    pub columns: BTreeSet<String>,
    /// Each word before a bracket, since the parser takes some calls, such as `floor(x)`, for syntax.
    pub applied: BTreeSet<String>,
    /// The words in the type of each cast of something other than a plain constant.
    pub cast_types: BTreeSet<String>,
    /// Those in the types that a function in `from` is told to give.
    pub result_types: BTreeSet<String>,
    /// Each run of signs. The parser does not know every operator, so one may hold several.
    pub signs: BTreeSet<String>,
    /// Every name and keyword in order, in lower case.
    pub words: Vec<String>,
    pub strings: Vec<String>,
}

/// Parses queries in an adapter's dialect.
#[derive(Clone)]
pub struct Reader {
    rules: ProofRules,
    letter_case: LetterCase,
    syntax: Syntax,
}

impl Reader {
    pub fn new(descriptor: &Descriptor) -> Self {
        Self {
            rules: descriptor.proof.clone(),
            letter_case: descriptor.relations.letter_case,
            syntax: descriptor.syntax,
        }
    }

    /// Passes one query that does not write.
    pub fn query(&self, sql: &str) -> Result<Mentions> {
        self.read(sql, false)
    }

    /// A view's stored query, which may come as the statement that made the view.
    pub fn view(&self, sql: &str) -> Result<Mentions> {
        self.read(sql, true)
    }

    /// Refuses the words and strings that read the clock, the session or a row's place.
    pub fn check_words(&self, mentions: &Mentions) -> Result<()> {
        for phrase in &self.rules.impure_words {
            let run: Vec<_> = phrase.split(' ').collect();
            if mentions.words.windows(run.len()).any(|words| words == run) {
                return Err(Error::ImpureWord(phrase.clone()));
            }
        }
        mentions.strings.iter().try_for_each(|text| self.check_string(text))
    }

    /// A string may be cast to a time anywhere later, so only one that cannot be a time is safe.
    pub fn check_string(&self, text: &str) -> Result<()> {
        let clock = &self.rules.clock_words;
        let words = || text.split(|c: char| !c.is_alphabetic() && !"/_".contains(c)).filter(|word| !word.is_empty());
        let clock_word = |word: &str| clock.iter().find(|clock| clock.eq_ignore_ascii_case(word));
        let Some(found) = words().find_map(clock_word) else { return Ok(()) };
        let is_of_time = |word: &String| {
            let matches = |known: &str| word == known || known.len() == 3 && word.starts_with(known);
            clock.contains(word) || TIME_WORDS.split(' ').any(matches)
        };
        let others: BTreeSet<_> = words().map(str::to_lowercase).filter(|word| !is_of_time(word)).collect();
        if others.len() > 1 { Ok(()) } else { Err(Error::ClockString(found.clone())) }
    }

    pub fn has_field_calls(&self) -> bool {
        self.rules.field_calls
    }

    /// Forms of a query or a view's, of which one must run without an error if no cast in it reads the clock.
    pub fn clock_checks(&self, sql: &str, types: &TimeTypes) -> Result<Vec<String>> {
        let (query, _) = self.parse(sql, true)?;
        let changed = |check| casts::checked((*query).clone(), check, types, &self.rules.clock_words);
        Ok(self.rules.clock_checks.iter().map(changed).collect())
    }

    fn read(&self, sql: &str, may_create_view: bool) -> Result<Mentions> {
        let (query, mentions) = self.parse(sql, may_create_view)?;
        walk::collect(&query, self, mentions)
    }

    /// Also gives what the tokens alone tell.
    fn parse(&self, sql: &str, may_create_view: bool) -> Result<(Box<Query>, Mentions)> {
        let (query, _, mentions) = self.parse_tokens(self.tokenize(sql)?, may_create_view)?;
        Ok((query, mentions))
    }

    fn dialect(&self) -> Result<Box<dyn Dialect>> {
        self.rules.parser.as_ref().and_then(dialect_from_str).ok_or(Error::UnknownDialect)
    }

    fn tokenize(&self, sql: &str) -> Result<Vec<TokenWithSpan>> {
        self.refuse_hidden_reads(sql)?;
        Tokenizer::new(&*self.dialect()?, sql).tokenize_with_location().map_err(unparsed)
    }

    /// The parser would take these for comments, names or constants.
    fn refuse_hidden_reads(&self, sql: &str) -> Result<()> {
        let Syntax { executable_comments, substitutes_variables, .. } = self.syntax;
        if substitutes_variables && sql.contains("${") {
            return Err(Error::Variable("${…}".into()));
        }
        if !executable_comments && self.rules.variable_signs.is_empty() {
            return Ok(());
        }
        let is_sign = |c: char| self.rules.variable_signs.contains(c);
        for token in crate::tokens(sql, &self.syntax) {
            match token.kind {
                Kind::Comment if executable_comments && EXECUTABLE.iter().any(|it| token.text.starts_with(it)) => {
                    return Err(Error::ExecutableComment);
                }
                Kind::Symbol | Kind::Word if token.text.starts_with(is_sign) => {
                    let name = sql[token.start..].chars().take_while(|c| is_sign(*c) || is_in_word(*c));
                    return Err(Error::Variable(name.collect()));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// The stored parts of a relation's name. One of a single part may be a CTE's.
    fn stored_parts(&self, idents: &[&Ident]) -> Vec<String> {
        let case = if self.rules.exact_table_names && idents.len() > 1 { LetterCase::Kept } else { self.letter_case };
        idents.iter().map(|ident| stored_name(case, &ident.value, ident.quote_style.is_some())).collect()
    }

    /// Also gives a view's column aliases.
    fn parse_tokens(
        &self,
        tokens: Vec<TokenWithSpan>,
        may_create_view: bool,
    ) -> Result<(Box<Query>, Vec<Ident>, Mentions)> {
        let (dialect, mentions) = (self.dialect()?, Mentions::of_tokens(tokens.iter().map(|it| &it.token)));
        let mut parser = Parser::new(&*dialect).with_recursion_limit(MAX_NESTING).with_tokens_with_locations(tokens);
        match <[Statement; 1]>::try_from(parser.parse_statements().map_err(unparsed)?) {
            Ok([Statement::Query(query)]) => Ok((query, Vec::new(), mentions)),
            Ok([Statement::CreateView(view)]) if may_create_view => {
                Ok((view.query, view.columns.into_iter().map(|column| column.name).collect(), mentions))
            }
            _ => Err(Error::NotOneQuery),
        }
    }
}

fn unparsed(error: impl std::error::Error) -> Error {
    Error::Unparsed(error.to_string().trim_start_matches("sql parser error: ").to_owned())
}

impl Mentions {
    fn of_tokens<'t>(tokens: impl Iterator<Item = &'t Token>) -> Self {
        let (mut mentions, mut signs, mut follows_word) = (Self::default(), String::new(), false);
        for token in tokens.chain([&Token::Comma]) {
            let text =
                if matches!(token, Token::Word(_) | Token::Whitespace(_)) { String::new() } else { token.to_string() };
            if !text.is_empty() && text.chars().all(|c| OPERATOR_SIGNS.contains(c)) {
                signs.push_str(&text);
            } else if !signs.is_empty() {
                mentions.signs.insert(std::mem::take(&mut signs));
            }
            match token {
                Token::Whitespace(_) => continue,
                Token::Word(word) => mentions.words.push(word.value.to_lowercase()),
                Token::LParen if follows_word => mentions.applied.extend(mentions.words.last().cloned()),
                _ => {}
            }
            follows_word = matches!(token, Token::Word(_));
        }
        mentions
    }
}

/// Whether a descriptor can name it as its `proof.parser`.
pub fn is_dialect(name: &str) -> bool {
    dialect_from_str(name).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reader(parser: &str) -> Reader {
        let rules = ProofRules {
            parser: Some(parser.into()),
            impure_words: vec!["localtime".into(), "using sample".into()],
            clock_words: vec!["now".into(), "today".into()],
            ..ProofRules::default()
        };
        Reader { rules, letter_case: LetterCase::Lower, syntax: Syntax::default() }
    }

    fn relations(sql: &str) -> Vec<String> {
        reader("postgres").query(sql).unwrap().relations.iter().map(|parts| parts.join(".")).collect()
    }

    #[test]
    fn a_cte_hides_a_table_only_where_it_is_in_scope() {
        assert_eq!(relations("with a as (select 1), b as (select * from A) select * from a, b, s.a"), ["s.a"]);
        assert_eq!(relations("with a as (select * from a) select * from a"), ["a"]);
        assert_eq!(relations("with a as (select * from b), b as (select 1) select * from a"), ["b"]);
        assert_eq!(relations("select * from (with a as (select 1) select * from a) x, a"), ["a"]);
        assert_eq!(relations(r#"with a as (select 1) select * from "A""#), ["A"]);
    }

    #[test]
    fn a_recursive_cte_sees_itself_only_after_its_anchor() {
        assert!(relations("with recursive a as (select 1 union all select * from a) select * from a").is_empty());
        assert_eq!(relations("with recursive a as (select * from a union select * from a) select 1"), ["a"]);
        assert_eq!(relations("with recursive a as (select * from a) select 1"), ["a"]);
    }

    #[test]
    fn relations_and_calls_are_found_in_every_clause() {
        let sql = "select (select f(1) from s.a), sum(g()) filter (where h(1, 2)) over (order by i()) \
            from j(1), lateral k(2) join s.b on x in (select 1 from s.c) order by l() limit (select m() from s.d)";
        assert_eq!(relations(sql), ["s.a", "s.b", "s.c", "s.d"]);
        let calls = reader("postgres").query(sql).unwrap().calls;
        let shown = |call: &Call| format!("{}/{}{}", call.name, call.arguments, if call.is_table { "t" } else { "" });
        let calls: Vec<_> = calls.iter().map(shown).collect();
        assert_eq!(calls, ["f/1", "g/0", "h/2", "i/0", "j/1t", "k/1t", "l/0", "m/0", "sum/1"]);
    }

    #[test]
    fn whatever_writes_or_hides_a_relation_is_refused() {
        for sql in [
            "with gone as (delete from s.a returning *) select * from gone",
            "select 1; select 2",
            "select 1 union all table s.a",
            "select 1 into s.a",
            "create view v as select 1",
            "select * from s.a tablesample system (1)",
            "selec 1",
        ] {
            assert!(reader("postgres").query(sql).is_err(), "{sql}");
        }
        assert!(reader("duckdb").query("with a as (select 1) select * from 'a'").is_err());
    }

    #[test]
    fn only_a_string_that_can_be_a_time_is_the_clock() {
        let reader = reader("postgres");
        let is_pure = |sql: &str| reader.check_words(&reader.query(sql).unwrap()).is_ok();
        for text in ["' Today '", "'now()'", "'today at 10:00 pm Europe/Rome'", "'{today,infinity}'", "$$now$$"] {
            assert!(!is_pure(&format!("select {text}")), "{text}");
        }
        assert!(!is_pure(r"select date 'today'") && !is_pure(r"select E'\x6eow'") && !is_pure("select LocalTime"));
        assert!(is_pure("select 'now() and random()', 'known', 'localtime' as sample -- localtime"));
    }
}
