//! Lays an event out as dbt does: a plain line, a debug line, or a line of JSON.

use std::borrow::Cow;
use std::io;

use jiff::Timestamp;
use rabbet_report::{Event, Level, Record, environment, mask_secrets};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use super::data::data;
use super::names::name_and_code;

/// An event that has been put into words.
pub struct Entry<'a> {
    pub record: &'a Record,
    pub level: Level,
    time: Timestamp,
    message: String,
}

impl<'a> Entry<'a> {
    pub fn new(record: &'a Record, message: String) -> Self {
        Self { record, level: record.event.level(), time: Timestamp::now(), message }
    }

    fn level_name(&self) -> &'static str {
        match self.level {
            Level::Debug => "debug",
            Level::Info => "info",
            Level::Warn => "warn",
            Level::Error => "error",
        }
    }

    fn text(&self, colours: bool) -> Cow<'_, str> {
        let message = if colours { Cow::Borrowed(self.message.as_str()) } else { without_colours(&self.message) };
        // Progress lines and the summary have their own wording for a warning.
        let is_warning = matches!(self.record.event, Event::Warning { .. } | Event::Note { level: Level::Warn, .. });
        let needs_tag = is_warning && !message.is_empty() && !message.contains("WARNING");
        match (needs_tag, colours) {
            (false, _) => message,
            (true, false) => format!("[WARNING]: {message}").into(),
            (true, true) => format!("[\x1b[33mWARNING\x1b[0m]: {message}").into(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Format {
    Text,
    Debug,
    Json,
    Default,
}

impl Format {
    pub fn or(self, default: Self) -> Self {
        if self == Self::Default { default } else { self }
    }
}

pub struct Layout {
    format: Format,
    colours: bool,
    invocation_id: String,
    extra: Map<String, Value>,
}

impl Layout {
    pub fn new(format: Format, colours: bool, invocation_id: &str) -> Self {
        let extra = environment().custom().map(|(name, value)| (name.to_owned(), mask_secrets(value).into()));
        Self { format, colours, invocation_id: invocation_id.to_owned(), extra: extra.collect() }
    }

    /// Ends with a line break.
    pub fn line(&self, entry: &Entry) -> String {
        match self.format {
            Format::Json => self.json(entry),
            Format::Debug => self.debug(entry),
            _ if entry.record.event.is_answer() => format!("{}\n", entry.text(self.colours)),
            _ => format!("{}  {}\n", entry.time.strftime("%H:%M:%S"), entry.text(self.colours)),
        }
    }

    fn debug(&self, entry: &Entry) -> String {
        let time = entry.time.strftime("%H:%M:%S%.6f");
        let line = format!("{time} [{:<5}] [{}]: {}\n", entry.level_name(), thread_name(), entry.text(self.colours));
        if !matches!(entry.record.event, Event::CommandStarted) {
            return line;
        }
        format!("\n\n{rule} {time} | {} {rule}\n{line}", self.invocation_id, rule = "=".repeat(30))
    }

    fn json(&self, entry: &Entry) -> String {
        let (name, code) = name_and_code(&entry.record.event);
        let info = json!({
            "category": "",
            "code": code,
            "extra": self.extra,
            "invocation_id": self.invocation_id,
            "level": entry.level_name(),
            "msg": entry.text(false),
            "name": name,
            "pid": std::process::id(),
            "thread": thread_name(),
            "ts": format!("{:.6}", entry.time),
        });
        let mut line = Vec::new();
        // Writing JSON values to memory cannot fail.
        let _ = json!({ "data": data(entry.record, &entry.message), "info": info })
            .serialize(&mut serde_json::Serializer::with_formatter(&mut line, Spaced));
        String::from_utf8_lossy(&line).into_owned() + "\n"
    }
}

fn thread_name() -> String {
    std::thread::current().name().filter(|name| *name != "main").unwrap_or("MainThread").to_owned()
}

pub fn without_colours(text: &str) -> Cow<'_, str> {
    if text.contains('\x1b') { anstream::adapter::strip_str(text).to_string().into() } else { text.into() }
}

/// Python's spacing, since scripts search the log for text such as `"level": "error"`.
struct Spaced;

impl serde_json::ser::Formatter for Spaced {
    fn begin_array_value<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        writer.write_all(if first { b"" } else { b", " })
    }

    fn begin_object_key<W: ?Sized + io::Write>(&mut self, writer: &mut W, first: bool) -> io::Result<()> {
        self.begin_array_value(writer, first)
    }

    fn begin_object_value<W: ?Sized + io::Write>(&mut self, writer: &mut W) -> io::Result<()> {
        writer.write_all(b": ")
    }
}
