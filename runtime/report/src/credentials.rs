//! Keeps credentials that are part of a longer text out of messages and artifacts.

use std::sync::LazyLock;

use regex::Regex;

use crate::MASK;

/// Masks the credentials that a path or a connection string may carry: `token=…`, `password=…`, `user:…@host`.
pub fn without_credentials(text: &str) -> String {
    static CREDENTIAL: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let key = r"(?i-u:token|password|passwd|pwd|secret)=";
        let value = r#"'[^']*'|\{(?:\}\}|[^}])*\}|[^ \n&;"']+"#;
        Regex::new(&format!("({key})(?:{value})|(://[^ /:@]*:)[^ /@]+(@)")).ok()
    });
    match text.contains(['=', '@']).then(|| CREDENTIAL.as_ref()).flatten() {
        Some(credential) => credential.replace_all(text, format!("${{1}}${{2}}{MASK}${{3}}")).into_owned(),
        None => text.to_owned(),
    }
}
