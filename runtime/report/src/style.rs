//! Colours and plurals, for the text of events and errors.

use std::fmt::Display;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Colour {
    Plain,
    Green,
    Yellow,
    Red,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Style {
    pub coloured: bool,
}

impl Style {
    pub fn paint(self, colour: Colour, text: impl Display) -> String {
        let code = match colour {
            Colour::Green if self.coloured => 32,
            Colour::Yellow if self.coloured => 33,
            Colour::Red if self.coloured => 31,
            _ => return text.to_string(),
        };
        format!("\x1b[{code}m{text}\x1b[0m")
    }
}

/// `1 seed`, `2 seeds`.
pub fn counted<N: Display + PartialEq + From<u8>>(count: N, noun: &str) -> String {
    match noun.as_bytes() {
        _ if count == N::from(1) => format!("1 {noun}"),
        [.., b'i', b's'] => format!("{count} {}es", &noun[..noun.len() - 2]),
        [.., b's'] => format!("{count} {noun}es"),
        [.., b'r', b'y'] => format!("{count} {}ies", &noun[..noun.len() - 1]),
        _ => format!("{count} {noun}s"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nouns_take_their_plurals() {
        let plurals = ["analysis", "saved query", "partial success", "seed"].map(|noun| counted(2usize, noun));
        assert_eq!(plurals, ["2 analyses", "2 saved queries", "2 partial successes", "2 seeds"]);
    }
}
