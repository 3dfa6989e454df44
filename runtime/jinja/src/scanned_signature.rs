//! A macro's parameters and calls, read from its tokens alone. That is several times as fast as parsing it.

use crate::syntax::decode_string;
use crate::syntax::scan::{Kind, Scanner, Token};
use crate::{Block, BlockKind, Signature, StaticCall, Value};

/// These stand before a bracket that is no call's.
const KEYWORDS: [&str; 9] = ["and", "elif", "else", "if", "in", "is", "not", "or", "do"];

/// None if its tags do not close.
pub(crate) fn scanned_signature(block: &Block) -> Option<Signature> {
    let mut scanner = Scanner::new(block.text());
    let head = scanner.next_tag().ok()??.tokens;
    let is_parameter = |pair: &&[Token]| {
        pair[1].depth == 1 && pair[1].kind == Kind::Word && matches!((pair[0].text, pair[0].depth), ("(", 0) | (",", 1))
    };
    let pairs = head.windows(2).filter(|_| block.kind != BlockKind::Materialization);
    let parameters = pairs.filter(is_parameter).map(|pair| pair[1].text.to_owned()).collect();

    let mut calls = Vec::from_iter((3..head.len()).filter_map(|open| call_at(head, open, block.line)));
    while let Some(tag) = scanner.next_tag().ok()? {
        let tokens = &tag.tokens[usize::from(tag.is_statement).min(tag.tokens.len())..];
        calls.extend((1..tokens.len()).filter_map(|open| call_at(tokens, open, block.line)));
    }
    Some(Signature { parameters, calls })
}

fn call_at(tokens: &[Token], open: usize, line: usize) -> Option<StaticCall> {
    if tokens[open].text != "(" || tokens[open - 1].kind != Kind::Word || KEYWORDS.contains(&tokens[open - 1].text) {
        return None;
    }
    let mut start = open - 1;
    while start >= 2 && tokens[start - 1].text == "." && tokens[start - 2].kind == Kind::Word {
        start -= 2;
    }
    // A method of something that is no name, a filter, or a test.
    if let [.., Token { text: "." | "|" | "is", .. }] | [.., Token { text: "is", .. }, Token { text: "not", .. }] =
        tokens[..start]
    {
        return None;
    }
    let callee = tokens[start..open].iter().map(|token| token.text).collect();
    let mut call = StaticCall { callee, positional: Vec::new(), keywords: Vec::new(), line };
    let depth = tokens[open].depth + 1;
    let inside = tokens[open + 1..].split(|token| token.depth < depth).next()?;
    for argument in inside.split(|token| token.depth == depth && token.text == ",") {
        match argument {
            [] | [Token { text: "*", .. }, ..] => {}
            [name, Token { text: "=", .. }, value @ ..] if value.first().is_some_and(|it| it.text != "=") => {
                call.keywords.push((name.text.to_owned(), text_of(value)));
            }
            value => call.positional.push(text_of(value)),
        }
    }
    Some(call)
}

fn text_of(value: &[Token]) -> Option<Value> {
    let [Token { kind: Kind::String, text, .. }] = value else { return None };
    decode_string(text).ok().map(Value::from)
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;
    use std::path::Path;

    use crate::{BlockKind, MacroDef, Signature, Value, cut_blocks};

    fn macros_under(folder: &Path) -> Vec<std::sync::Arc<MacroDef>> {
        let paths = folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path());
        let in_file = |path: &Path| {
            let blocks = cut_blocks("", &std::fs::read_to_string(path).unwrap(), &BlockKind::MACROS[..]).unwrap();
            blocks.into_iter().map(|block| MacroDef::new("", block)).collect()
        };
        paths.flat_map(|path| if path.is_dir() { macros_under(&path) } else { in_file(&path) }).collect()
    }

    /// Of the arguments, only those of `dispatch` are ever read.
    fn as_read(Signature { parameters, calls }: Signature) -> (Vec<String>, BTreeSet<String>) {
        let text = |value: &Option<Value>| value.as_ref().and_then(Value::as_str).map(str::to_owned);
        let calls = calls.into_iter().map(|call| {
            let positional: Vec<_> = call.positional.iter().map(text).collect();
            let keywords: Vec<_> = call.keywords.iter().map(|(name, value)| (name, text(value))).collect();
            if call.callee == "adapter.dispatch" { format!("{positional:?}{keywords:?}") } else { call.callee }
        });
        (parameters, calls.collect())
    }

    #[test]
    fn scanning_finds_what_parsing_does_in_every_built_in_macro() {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
        let adapters = root.join("adapters").read_dir().unwrap().map(|entry| entry.unwrap().path().join("macros"));
        let macros: Vec<_> = adapters.chain([root.join("macros")]).flat_map(|folder| macros_under(&folder)).collect();
        assert!(macros.len() > 1000);
        for found in macros {
            let (scanned, parsed) = (found.scanned_signature().unwrap(), found.signature().unwrap());
            assert_eq!(as_read(scanned), as_read(parsed), "{}", found.name());
        }
    }
}
