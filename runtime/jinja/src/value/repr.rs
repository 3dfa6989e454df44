//! Python's `str` and `repr`.

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt::{self, Write};

use crate::limits::{MAX_DATA_DEPTH, MAX_TEXT_BYTES};
use crate::{Value, View};

impl Value {
    /// Python's `str`.
    pub(crate) fn text(&self) -> Cow<'_, str> {
        match self.view() {
            View::Str(text) => text.into(),
            View::Undefined => "".into(),
            View::Object(object) => object.str().into(),
            _ => self.repr().into(),
        }
    }

    pub fn repr(&self) -> String {
        match self.view() {
            View::Undefined => "Undefined".into(),
            View::None => "None".into(),
            View::Bool(flag) => if flag { "True" } else { "False" }.into(),
            View::Int(n) => n.to_string(),
            View::Float(x) => float(x),
            View::Str(text) if self.is_markup() => format!("Markup({})", quoted(text)),
            View::Str(text) => quoted(text),
            View::Object(object) => object.repr(),
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.text())
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.repr())
    }
}

pub(crate) fn float(x: f64) -> String {
    if !x.is_finite() {
        return x.to_string().to_lowercase();
    }
    if x != 0.0 && !(1e-4..1e16).contains(&x.abs()) {
        return with_signed_exponent(&format!("{x:e}"));
    }
    if x.fract() == 0.0 { format!("{x}.0") } else { x.to_string() }
}

/// Turns Rust's `1e5` into Python's `1e+05`.
pub(crate) fn with_signed_exponent(scientific: &str) -> String {
    let (mantissa, exponent) = scientific.split_once('e').unwrap_or((scientific, "0"));
    format!("{mantissa}e{:+03}", exponent.parse::<i32>().unwrap_or_default())
}

pub(crate) fn is_printable(c: char) -> bool {
    let invisible = matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}'
        | '\u{e000}'..='\u{f8ff}' | '\u{feff}');
    c == ' ' || !(c.is_control() || c.is_whitespace() || invisible)
}

pub(crate) fn push_escaped(out: &mut String, c: char) {
    let _ = match u32::from(c) {
        code @ ..0x100 => write!(out, "\\x{code:02x}"),
        code @ ..0x10000 => write!(out, "\\u{code:04x}"),
        code => write!(out, "\\U{code:08x}"),
    };
}

pub fn quoted(text: &str) -> String {
    let quote = if text.contains('\'') && !text.contains('"') { '"' } else { '\'' };
    let mut out = String::with_capacity(text.len() + 2);
    out.push(quote);
    for c in text.chars() {
        match c {
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            _ if c == quote || c == '\\' => out.extend(['\\', c]),
            _ if is_printable(c) => out.push(c),
            _ => push_escaped(&mut out, c),
        }
    }
    out.push(quote);
    out
}

/// Python's `ascii`, given a `repr`.
pub(crate) fn ascii(repr: &str) -> String {
    let mut out = String::new();
    repr.chars().for_each(|c| if c.is_ascii() { out.push(c) } else { push_escaped(&mut out, c) });
    out
}

thread_local! {
    static PRINTING: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Prints a container's parts between its brackets, or `...` for one that is inside itself.
pub(crate) fn container<T>(owner: &T, open: &str, parts: impl Iterator<Item = String>, close: &str) -> String {
    let address = std::ptr::from_ref(owner).addr();
    if PRINTING.with_borrow(|outer| outer.contains(&address) || outer.len() > MAX_DATA_DEPTH) {
        return format!("{open}...{close}");
    }
    PRINTING.with_borrow_mut(|outer| outer.push(address));
    let mut out = open.to_owned();
    for (index, part) in parts.enumerate() {
        out.push_str(if index > 0 { ", " } else { "" });
        out.push_str(&part);
        // Text past the limit is refused wherever it is used, so the rest need not be made.
        if out.len() > MAX_TEXT_BYTES {
            break;
        }
    }
    PRINTING.with_borrow_mut(Vec::pop);
    out + close
}
