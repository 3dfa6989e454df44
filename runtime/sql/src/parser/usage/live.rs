//! Finds a query's mentions, less those of some select items, by reading it again with `null` in their place.
//!
//! The parser keeps no sure span for an expression, so an item is found from its alias, backwards. A cut may fall
//! short of the item, which only leaves a mention too many. It must never reach past it.

use std::collections::HashSet;

use sqlparser::keywords::Keyword;
use sqlparser::tokenizer::{Span, Token, TokenWithSpan};

use crate::parser::{Mentions, Reader, walk};

/// None if there is nothing to leave out, or if the rest cannot be read.
pub fn without_items(reader: &Reader, tokens: Vec<TokenWithSpan>, aliases: &HashSet<Span>) -> Option<Mentions> {
    if aliases.is_empty() {
        return None;
    }
    let mut kept: Vec<TokenWithSpan> = Vec::with_capacity(tokens.len());
    for token in tokens {
        match aliases.contains(&token.span).then(|| item_start(&kept)).flatten() {
            Some(start) => {
                kept.truncate(start);
                // `replace` needs an alias. The item's own could be taken for an impure word.
                kept.extend(["null", "as", "unread"].map(|word| TokenWithSpan::wrap(Token::make_keyword(word))));
            }
            None => kept.push(token),
        }
    }
    let (query, _, mentions) = reader.parse_tokens(kept, true).ok()?;
    walk::collect(&query, reader, mentions).ok()
}

/// Where the item starts whose alias comes next.
fn item_start(before: &[TokenWithSpan]) -> Option<usize> {
    let is = |at: usize, keyword| matches!(before.get(at).map(|it| &it.token), Some(Token::Word(it)) if it.keyword == keyword);
    let mut depth = 0_usize;
    let edge = (0..before.len()).rev().find(|at| match before[*at].token {
        Token::RParen | Token::RBracket | Token::RBrace => {
            depth += 1;
            false
        }
        Token::LParen | Token::LBracket | Token::LBrace if depth > 0 => {
            depth -= 1;
            false
        }
        Token::LParen | Token::LBracket | Token::LBrace | Token::Comma => depth == 0,
        _ => depth == 0 && is(*at, Keyword::SELECT),
    })?;
    // What follows `distinct on` is no part of the first item. DuckDB's `alias: value` has nothing before its alias.
    let start = (edge + 1..before.len()).find(|at| !matches!(before[*at].token, Token::Whitespace(_)))?;
    (!is(start, Keyword::DISTINCT)).then_some(start)
}
