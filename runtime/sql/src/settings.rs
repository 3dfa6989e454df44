//! Finds what a statement may leave in a Postgres session even after `discard all`.
//!
//! A custom setting, such as `app.tenant`, is null in a new session but empty once it has been set or reset. The seed
//! of `random()` and dblink's connections stay too. A string can be a routine's body or dynamic SQL, so each is read
//! as code as well. A needless yes only costs a new connection.

use std::borrow::Cow;

use rabbet_contract::Syntax;

use crate::lexer::{Kind, Token, code, dollar_tag};

/// Strings within strings are read to this depth, which keeps the time linear.
const MAX_DEPTH: usize = 4;
/// Real names have two or three parts. This limit keeps the time linear too.
const MAX_NAME_PARTS: usize = 8;
const LASTING_FUNCTIONS: [&str; 3] = ["setseed", "dblink_connect", "dblink_connect_u"];
/// A text with none of these holds nothing to find.
const STEMS: [&str; 3] = ["set", "dblink", "create"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct LastingEffects {
    /// Only a new session is sure to be clean.
    pub survives_reset: bool,
    /// There may be a new function, which could have such effects whenever it is called.
    pub creates_routine: bool,
}

impl LastingEffects {
    /// Adds those of another text.
    pub fn add(&mut self, sql: &str, syntax: &Syntax) {
        self.scan(sql, syntax, 0);
    }

    fn scan(&mut self, sql: &str, syntax: &Syntax, depth: usize) {
        if depth > MAX_DEPTH {
            self.survives_reset = true;
            return;
        }
        let mut rest = code(sql, syntax);
        while let Some(token) = rest.next() {
            match token.kind {
                Kind::Word if token.is_any(&["set", "reset"]) => {
                    self.survives_reset |= names_custom_setting(rest.clone(), token.is("reset"));
                }
                Kind::Word if token.is("create") => {
                    let kind = rest.clone().take(3).find(|word| !word.is_any(&["or", "replace"]));
                    self.creates_routine |= kind.is_some_and(|it| it.is_any(&["function", "procedure", "extension"]));
                }
                Kind::Word | Kind::QuotedName if unquoted(&token).eq_ignore_ascii_case("set_config") => {
                    self.survives_reset |= !names_built_in_setting(rest.clone());
                }
                Kind::Word => self.survives_reset |= token.is_any(&LASTING_FUNCTIONS),
                Kind::String | Kind::QuotedName | Kind::Unclosed if has_stem(token.text) => {
                    self.scan(&contents(&token), syntax, depth + 1);
                }
                _ => {}
            }
        }
    }
}

fn has_stem(text: &str) -> bool {
    let has = |stem: &str| text.as_bytes().windows(stem.len()).any(|part| part.eq_ignore_ascii_case(stem.as_bytes()));
    STEMS.into_iter().any(has)
}

fn unquoted<'s>(token: &Token<'s>) -> &'s str {
    token.text.trim_matches('"')
}

/// What is between the quotes, as far as it must be unescaped to be read as code.
fn contents<'s>(token: &Token<'s>) -> Cow<'s, str> {
    let inside = |quote: &str| {
        let opened = token.text.split_once(quote).map_or(token.text, |(_, after)| after);
        opened.strip_suffix(quote).unwrap_or(opened)
    };
    match token.text.as_bytes() {
        _ if let Some(tag) = dollar_tag(token.text) => inside(tag).into(),
        [b'"', ..] => inside("\"").into(),
        [b'/', ..] => inside("/*").into(),
        [b'\'', ..] => inside("'").replace("''", "'").into(),
        _ => inside("'").replace(r"\'", "'").replace("''", "'").replace(r"\n", "\n").replace(r"\t", " ").into(),
    }
}

/// Takes what follows `set` or `reset`. A custom setting's name has a dot.
fn names_custom_setting<'s>(tokens: impl Iterator<Item = Token<'s>> + Clone, is_reset: bool) -> bool {
    let is_scope = |token: &Token| token.is_any(&["session", "local"]);
    let has_scope =
        tokens.clone().next().is_some_and(|it| is_scope(&it)) && !tokens.clone().take(2).any(|it| it.is("."));
    let mut tokens = tokens.skip(usize::from(has_scope)).peekable();
    let mut has_dot = false;
    for _ in 0..MAX_NAME_PARTS {
        let part = tokens.next_if(|part| matches!(part.kind, Kind::Word | Kind::QuotedName));
        // Dynamic SQL may add the rest of the name.
        let Some(part) = part else { return has_dot && tokens.next().is_none_or(|next| next.is("%")) };
        has_dot |= part.text.contains('.');
        if tokens.next_if(|token| token.is(".")).is_none() {
            let is_assigned = |next: Token| next.is_any(&["=", "to", "from"]);
            return has_dot && tokens.next().map_or(is_reset, |next| is_assigned(next) || (is_reset && next.is(";")));
        }
        has_dot = true;
    }
    true
}

/// Takes what follows `set_config`.
fn names_built_in_setting<'s>(mut tokens: impl Iterator<Item = Token<'s>>) -> bool {
    tokens.next().is_some_and(|token| token.is("("))
        && tokens.next().is_some_and(|name| name.text.starts_with('\'') && !name.text.contains('.'))
        && tokens.next().is_some_and(|token| token.is(","))
}
