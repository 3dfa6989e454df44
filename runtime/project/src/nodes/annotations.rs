//! Finds the `@word: value` lines in a model's comments, and says where each stands.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// `-- @word: value`, above the SQL.
    Header,
    /// Above the SQL too, but in a form that prose takes: in `/* */`, after `---`, or with no colon.
    Loose,
    /// Below the start of the SQL, or in a Jinja comment.
    Elsewhere,
}

#[derive(Debug, PartialEq, Eq)]
pub struct Annotation<'a> {
    pub line: usize,
    pub word: &'a str,
    pub value: &'a str,
    pub place: Place,
}

pub fn annotations(code: &str) -> Vec<Annotation<'_>> {
    let (mut found, mut rest, mut line) = (Vec::new(), code, 1);
    loop {
        let text = rest.trim_start();
        line += rest[..rest.len() - text.len()].matches('\n').count();
        let comments = [("--", "\n", Place::Header), ("/*", "*/", Place::Loose), ("{#", "#}", Place::Elsewhere)];
        let comment = comments.iter().find_map(|(open, close, place)| Some((text.strip_prefix(open)?, close, *place)));
        rest = if let Some((body, close, place)) = comment {
            let (comment, after) = body.split_once(close).unwrap_or((body, ""));
            found.extend(comment.lines().zip(line..).filter_map(|(text, line)| annotation(text, line, place)));
            after
        } else if let Some(after) = after_silent_jinja(text) {
            after
        } else {
            let commented = text.lines().zip(line..).filter(|(text, _)| text.trim_start().starts_with("--"));
            found.extend(commented.filter_map(|(text, line)| annotation(text, line, Place::Elsewhere)));
            return found;
        };
        line += text[..text.len() - rest.len()].matches('\n').count();
    }
}

fn annotation(text: &str, line: usize, mut place: Place) -> Option<Annotation<'_>> {
    let rest = text.trim_start_matches(|c: char| c.is_whitespace() || "-*".contains(c)).strip_prefix('@')?;
    let (word, rest) = rest.trim_start().split_once(|c: char| c.is_whitespace() || ":=".contains(c))?;
    let has_colon = text.split_once(':').is_some_and(|(before, _)| before.trim_end().ends_with(word));
    if place == Place::Header && !(has_colon && text.trim_start().starts_with('@')) {
        place = Place::Loose;
    }
    let value = rest.trim_start().trim_start_matches([':', '=']);
    Some(Annotation { line, word, value: value.split(" --").next().unwrap_or(value).trim(), place })
}

/// Passes over one `{{ config() }}`, `{% set %}` or `{% do %}`. None of them prints SQL.
fn after_silent_jinja(text: &str) -> Option<&str> {
    let inside = |open| Some(text.strip_prefix(open)?.trim_start_matches(['-', '+']).trim_start());
    let keyword = |tag: &'_ str| tag.split(|c: char| !c.is_alphanumeric() && c != '_').next().map(str::to_owned);
    if let Some(call) = inside("{{") {
        return split_tag(call, "}}").filter(|_| keyword(call).as_deref() == Some("config")).map(|(_, after)| after);
    }
    let (tag, after) = split_tag(inside("{%")?, "%}")?;
    match keyword(tag)?.as_str() {
        "set" if !tag.contains('=') => Some(after.split_once("endset")?.1.split_once("%}")?.1),
        "set" | "do" => Some(after),
        _ => None,
    }
}

/// Cuts at the `close` that stands outside all strings and braces.
fn split_tag<'a>(text: &'a str, close: &str) -> Option<(&'a str, &'a str)> {
    let (mut quote, mut depth, mut characters) = (None, 0_usize, text.char_indices());
    while let Some((at, c)) = characters.next() {
        match (quote, c) {
            (Some(_), '\\') => drop(characters.next()),
            (Some(open), _) => quote = quote.filter(|_| c != open),
            _ if depth == 0 && text[at..].starts_with(close) => return Some((&text[..at], &text[at + close.len()..])),
            (None, '\'' | '"') => quote = Some(c),
            (None, '{') => depth += 1,
            (None, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::Place::*;
    use super::*;

    #[test]
    fn the_header_runs_on_below_jinja_that_prints_nothing() {
        let code = "/* a\n * @x: 0 */\n\n-- @a: 1 -- why\n{# @b: 2 #}\n{{- config(meta={'a': {'b': '}}'}}) }}\n\
                    --@c : 2, 3\n{% set s %}select{% endset %}{% set t = '%}' %}\n--- @d: 4\n-- @e 10:00\nselect 1\n-- @f: 6";
        let found: Vec<_> = annotations(code).iter().map(|it| (it.line, it.word, it.value, it.place)).collect();
        let expected = [
            (2, "x", "0", Loose),
            (4, "a", "1", Header),
            (5, "b", "2", Elsewhere),
            (7, "c", "2, 3", Header),
            (9, "d", "4", Loose),
            (10, "e", "10:00", Loose),
            (12, "f", "6", Elsewhere),
        ];
        assert_eq!(found, expected);
    }

    #[test]
    fn any_mix_of_comment_marks_can_be_read() {
        let pieces = [
            "--", " @grain:", "@begin ", "/*", "*/", "{#", "#}", "\n", " ", "é", "\\", "\"", "'", "{{config", "}}",
            "{%set ", "%}", "endset",
        ];
        let mut state = 7_u64;
        let mut draw = || {
            state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
            pieces[(state >> 33) as usize % pieces.len()]
        };
        for _ in 0..5000 {
            let code: String = (0..12).map(|_| draw()).collect();
            for Annotation { line, word, .. } in annotations(&code) {
                assert!(code.lines().nth(line - 1).is_some_and(|text| text.contains(word)), "{code:?}");
            }
        }
    }
}
