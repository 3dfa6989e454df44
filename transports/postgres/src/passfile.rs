//! libpq's password file: lines of `host:port:database:user:password`, where `*` matches anything.

use std::fs;
use std::path::Path;

pub fn look_up(file: &Path, key: [&str; 4]) -> Option<String> {
    let text = fs::read_to_string(file).ok()?;
    if is_exposed(file) {
        let message = format!("The password file {} is not used: others can read it. `chmod 600` it.", file.display());
        rabbet_report::warn(message);
        return None;
    }
    text.lines().filter(|line| !line.starts_with('#')).map(fields).find_map(|fields| {
        let matches = fields.iter().zip(key).all(|(field, wanted)| field == "*" || field == wanted);
        fields.into_iter().nth(key.len()).filter(|_| matches)
    })
}

fn fields(line: &str) -> Vec<String> {
    let (mut fields, mut field, mut characters) = (Vec::new(), String::new(), line.chars());
    while let Some(character) = characters.next() {
        match character {
            ':' => fields.push(std::mem::take(&mut field)),
            '\\' => field.push(characters.next().unwrap_or('\\')),
            _ => field.push(character),
        }
    }
    fields.push(field);
    fields
}

#[cfg(unix)]
fn is_exposed(file: &Path) -> bool {
    use std::os::unix::fs::MetadataExt;

    fs::metadata(file).is_ok_and(|metadata| metadata.mode() & 0o077 != 0)
}

#[cfg(not(unix))]
fn is_exposed(_: &Path) -> bool {
    false
}
