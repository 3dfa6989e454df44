//! Splits a file on the delimiter that its config, its `sep=` line or all of its lines agree on.

use rabbet_report::{Diagnostic, Location, Result};

use crate::records::{Flaw, Records, Scanner};

pub const COMMON: [char; 4] = [',', ';', '\t', '|'];

pub fn split(text: &str, configured: Option<&str>, unify_line_ends: bool, file: &str) -> Result<Records> {
    let configured = configured.map(|it| one_character(it, file)).transpose()?;
    let announced = announced(text);
    let scanner = |delimiter| {
        let mut scanner = Scanner::new(text, delimiter, unify_line_ends);
        if announced.is_some() {
            scanner.skip_line();
        }
        scanner
    };
    let read = |delimiter| scanner(delimiter).records().map_err(|flaw| explain(flaw, delimiter, file));
    let fault = |message: String| Diagnostic::compilation(message).at(Location::line(file, 1));

    let usual = announced.or(configured).unwrap_or(',');
    let width = scanner(usual).width().unwrap_or(0);
    let mut rivals: Vec<_> = (COMMON.into_iter().filter(|other| *other != usual))
        .filter_map(|other| Some((scanner(other).width().filter(|found| *found >= width.max(2))?, other)))
        .collect();
    rivals.sort_by_key(|(width, _)| std::cmp::Reverse(*width));
    let likeliest = rivals.first().filter(|_| width < 2).map(|(_, other)| *other);

    if let Some(configured) = configured {
        return match announced.filter(|it| *it != configured).or(likeliest) {
            Some(other) => Err(fault(format!(
                "CSV syntax error: the header is separated by {}, but `delimiter` is {}",
                quoted(other),
                quoted(configured)
            ))
            .hint(format!("set `delimiter: {}`, or put double quotes around a name that holds one", quoted(other)))),
            None => read(configured),
        };
    }
    if announced.is_some() || rivals.is_empty() {
        return read(usual);
    }
    let candidates = (width > 1).then_some(usual).into_iter().chain(rivals.iter().map(|(_, other)| *other));
    let mut agreeing = candidates.filter_map(|delimiter| scanner(delimiter).records().ok());
    match (agreeing.next(), agreeing.next()) {
        (Some(only), None) => Ok(only),
        (Some(one), Some(other)) => {
            let (one, other) = (quoted(one.delimiter), quoted(other.delimiter));
            Err(fault(format!("every line splits alike on {one}, and on {other} too"))
                .hint(format!("set `delimiter: {one}` or `delimiter: {other}` in the seed's config")))
        }
        (None, _) => read(likeliest.unwrap_or(usual)),
    }
}

fn one_character(configured: &str, file: &str) -> Result<char> {
    let mut characters = configured.chars();
    match (characters.next(), characters.next()) {
        (Some(only), None) if !matches!(only, '"' | '\n' | '\r') => Ok(only),
        _ => Err(Diagnostic::compilation(format!("`delimiter` must be one character, not `{configured}`"))
            .at(Location::file(file))
            .hint(r#"for a tab, write `delimiter: "\t"` with double quotes"#)),
    }
}

/// A first line such as `sep=;`, which tells a spreadsheet the delimiter.
fn announced(text: &str) -> Option<char> {
    let line = text.split(['\n', '\r']).next()?.trim_matches('"').strip_prefix("sep=")?;
    line.parse().ok()
}

/// As YAML takes it.
fn quoted(delimiter: char) -> String {
    format!("\"{}\"", delimiter.escape_debug())
}

fn explain(flaw: Flaw, delimiter: char, file: &str) -> Diagnostic {
    const DOUBLE_IT: &str = r#"put double quotes around the whole cell, and write each quote inside it twice, as """#;
    let fault = |line, message: String| Diagnostic::compilation(message).at(Location::line(file, line));
    match flaw {
        Flaw::Empty => Diagnostic::compilation("the seed is empty")
            .at(Location::file(file))
            .hint("write the names of its columns on the first line, or delete the file"),
        Flaw::UnclosedQuote { line } => {
            fault(line, "a quote opens here and never closes".into()).hint(format!("close it, or {DOUBLE_IT}"))
        }
        Flaw::TextAfterQuote { opened, closed } => {
            let place = if opened == closed { String::new() } else { format!(" on line {closed}") };
            fault(opened, format!("a quote opens here, and text follows the quote that closes it{place}"))
                .hint(format!("remove the stray quotes, or {DOUBLE_IT}"))
        }
        Flaw::Ragged { line, found, wanted, header_line, is_first_row } => {
            let delimiter = quoted(delimiter);
            let fix = if found < wanted {
                format!("write a {delimiter} for each empty cell, or remove the line if it is no row")
            } else if is_first_row || wanted == 1 {
                format!(
                    "if line {header_line} is a title or a note, remove all above the header; \
                     else put double quotes around a cell that holds {delimiter}"
                )
            } else {
                format!("remove the extra cells, or put double quotes around a cell that holds {delimiter}")
            };
            fault(line, format!("this row has {found} cell(s), but the header has {wanted}")).hint(fix)
        }
    }
}
