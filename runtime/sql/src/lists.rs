//! Takes lists apart at the commas that are outside brackets, quotes and comments.

use rabbet_contract::Syntax;

use crate::lexer::code;

/// A key written as one text can be a list, with or without brackets: `a, b`.
pub fn key_expressions<'s>(key: &'s str, syntax: &Syntax) -> Vec<&'s str> {
    let listed = inside_brackets(key, syntax).and_then(|inner| split(inner, ",", syntax));
    listed.or_else(|| split(key, ",", syntax)).unwrap_or_else(|| vec![key])
}

/// The name, as it is written, and the type of each member of `STRUCT(a INTEGER, "b c" STRUCT(…))` or of
/// `STRUCT<a INT64>`. Any other type has none, a list of structs too.
pub fn struct_fields<'s>(data_type: &'s str, syntax: &Syntax) -> Vec<(&'s str, &'s str)> {
    let keyword = code(data_type, syntax).next().filter(|word| word.is("struct"));
    let members = keyword.and_then(|word| {
        let rest = data_type[word.end()..].trim();
        let angled = rest.strip_prefix('<').and_then(|inner| inner.strip_suffix('>'));
        split_within(angled.or_else(|| inside_brackets(rest, syntax))?, ",", true, syntax)
    });
    let field = |member: &'s str| code(member, syntax).next().map(|name| (name.text, member[name.end()..].trim()));
    members.into_iter().flatten().filter_map(field).collect()
}

/// Each item runs from its first token to its last, so it never ends in a comment that would swallow what a caller
/// puts after it. None if a bracket closes that did not open.
pub(crate) fn split<'s>(list: &'s str, separator: &str, syntax: &Syntax) -> Option<Vec<&'s str>> {
    split_within(list, separator, false, syntax)
}

/// In a type, `<` and `>` are brackets too.
fn split_within<'s>(list: &'s str, separator: &str, is_type: bool, syntax: &Syntax) -> Option<Vec<&'s str>> {
    let (mut items, mut depth, mut item) = (Vec::new(), 0_usize, None);
    let text = |item: Option<(usize, usize)>| item.map_or("", |(start, end)| &list[start..end]);
    for token in code(list, syntax) {
        if depth == 0 && token.is(separator) {
            items.push(text(item.take()));
            continue;
        }
        match token.text {
            "(" | "[" | "{" => depth += 1,
            ")" | "]" | "}" => depth = depth.checked_sub(1)?,
            "<" if is_type => depth += 1,
            ">" if is_type => depth = depth.checked_sub(1)?,
            _ => {}
        }
        item = Some((item.map_or(token.start, |(start, _)| start), token.end()));
    }
    items.push(text(item));
    Some(items)
}

fn inside_brackets<'s>(sql: &'s str, syntax: &Syntax) -> Option<&'s str> {
    let mut tokens = code(sql, syntax);
    let open = tokens.next().filter(|token| token.is("("))?;
    let close = tokens.last().filter(|token| token.is(")"))?;
    Some(&sql[open.end()..close.start])
}
