//! The nearest `.env` file, read as python-dotenv reads it. The crates for this format expand `$NAME` too, which would
//! change passwords.

use std::path::Path;

use rabbet_report::Result;

/// Sets the variables that the shell has not. Gives a warning for each line that it cannot read.
///
/// # Safety
///
/// No other thread may be running.
#[expect(clippy::disallowed_methods, reason = "this comes before the environment is read")]
pub unsafe fn load() -> Result<Vec<String>> {
    let is_off = |word: String| ["1", "true", "t", "yes", "y"].contains(&word.to_lowercase().as_str());
    let here = std::env::current_dir().ok().filter(|_| !std::env::var("PYTHON_DOTENV_DISABLED").is_ok_and(is_off));
    let nearest = |here: &Path| here.ancestors().map(|folder| folder.join(".env")).find(|file| file.is_file());
    let Some(file) = here.as_deref().and_then(nearest) else { return Ok(Vec::new()) };
    let text = rabbet_files::read_text(&file)?;
    let (entries, faulty_lines) = parse(text.as_str(), &|name| std::env::var(name).ok());
    for (name, value) in entries.iter().rev() {
        if std::env::var_os(name).is_none() {
            // SAFETY: the caller has only this thread, and `parse` lets no `=` or NUL into a name, nor NUL into a value.
            unsafe { std::env::set_var(name, value) };
        }
    }
    // The line itself may hold a secret.
    let warning = |line| format!("{}:{line} is ignored; write it as NAME=value, or NAME='value'", file.display());
    Ok(faulty_lines.into_iter().map(warning).collect())
}

type Entry = (String, String);

/// The entries, and the numbers of the lines that are none.
fn parse(text: &str, shell: &dyn Fn(&str) -> Option<String>) -> (Vec<Entry>, Vec<usize>) {
    let (mut entries, mut faulty_lines, mut rest) = (Vec::<Entry>::new(), Vec::new(), text.trim_start());
    while !rest.is_empty() {
        let next_line = rest.split_once('\n').map_or("", |(_, next)| next);
        let after = match entry(rest) {
            _ if rest.starts_with('#') => next_line,
            Some((name, value, after)) => {
                let earlier = |name: &str| entries.iter().rfind(|(known, _)| known == name).map(|it| it.1.clone());
                let value = value.map(|value| expanded(&value, &|name| shell(name).or_else(|| earlier(name))));
                entries.extend(value.map(|value| (name.to_owned(), value)));
                after
            }
            None => {
                faulty_lines.push(text[..text.len() - rest.len()].matches('\n').count() + 1);
                next_line
            }
        };
        rest = after.trim_start();
    }
    (entries, faulty_lines)
}

fn without_blanks(text: &str) -> &str {
    text.trim_start_matches(|c: char| c != '\n' && c.is_whitespace())
}

/// The name, the value unless the name stands alone, and the text after the entry's last line.
fn entry(text: &str) -> Option<(&str, Option<String>, &str)> {
    let text = text.strip_prefix("export").filter(|rest| rest.starts_with([' ', '\t'])).map_or(text, without_blanks);
    let (name, rest) =
        text.split_at(text.find(|c: char| "=#\0".contains(c) || c.is_whitespace()).unwrap_or(text.len()));
    let (value, rest) = match without_blanks(rest).strip_prefix('=').map(without_blanks) {
        None => (None, rest),
        Some(rest) if rest.starts_with(['\'', '"']) => quoted(rest).map(|(value, rest)| (Some(value), rest))?,
        Some(rest) => {
            let (line, rest) = rest.split_at(rest.find('\n').unwrap_or(rest.len()));
            let comment = line.match_indices('#').find(|(at, _)| line[..*at].ends_with(char::is_whitespace));
            (Some(line[..comment.map_or(line.len(), |(at, _)| at)].trim_end().to_owned()), rest)
        }
    };
    let (end, after) = rest.split_once('\n').unwrap_or((rest, ""));
    let is_sound = !name.is_empty() && value.as_ref().is_none_or(|value| !value.contains('\0'));
    (is_sound && end.trim_start().chars().next().is_none_or(|c| c == '#')).then_some((
        name.trim_matches('\''),
        value,
        after,
    ))
}

/// The value between quotes, and the text after them.
fn quoted(text: &str) -> Option<(String, &str)> {
    let (mut chars, mut value) = (text.chars(), String::new());
    let quote = chars.next()?;
    let escapes = if quote == '"' { "\\'\"abfnrtv" } else { "\\'" };
    loop {
        match chars.next()? {
            c if c == quote => return Some((value, chars.as_str())),
            '\\' => match chars.as_str().chars().next().and_then(|next| escapes.find(next)) {
                Some(place) => {
                    value.extend("\\'\"\x07\x08\x0c\n\r\t\x0b".chars().nth(place));
                    chars.next();
                }
                None => value.push('\\'),
            },
            c => value.push(c),
        }
    }
}

/// Fills in `${NAME}` and `${NAME:-default}`.
fn expanded(mut value: &str, find: &dyn Fn(&str) -> Option<String>) -> String {
    let mut whole = String::new();
    while let Some((before, (inside, after))) = value.split_once("${").and_then(|(a, b)| Some((a, b.split_once('}')?)))
    {
        let (name, default) = inside.split_once(":-").unwrap_or((inside, ""));
        whole += before;
        whole += &find(name).unwrap_or_else(|| default.to_owned());
        value = after;
    }
    whole + value
}
