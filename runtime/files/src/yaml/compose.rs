//! Builds the tree from the parser's events: types, aliases, merge keys, and the limits on all of them.
//!
//! Only an error's excerpt quotes the file, so that leaving it out keeps a password private.

use std::borrow::Cow;
use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use libyaml_safer::{Event, EventData, Mark, Parser, ScalarStyle};
use rabbet_report::{Diagnostic, Location, Result};

use super::{Node, Yaml, scalar};

/// How deep lists and maps may nest.
pub const MAX_DEPTH: usize = 100;
/// How much memory the copies that aliases stand for may take, in one file.
const MAX_ALIAS_BYTES: usize = 128 << 20;

const STANDARD_TAG: &str = "tag:yaml.org,2002:";

/// Reads and parses a file.
pub fn read(path: &Path) -> Result<Node> {
    parse(crate::read_text(path)?.as_str(), &path.display().to_string())
}

pub struct Document {
    pub root: Node,
    /// Each key that its map already had. Its value replaces the earlier one.
    pub repeated_keys: Vec<Node>,
}

/// Parses one document; an empty one is null. `file` names it in errors.
pub fn parse(text: &str, file: &str) -> Result<Node> {
    Ok(parse_document(text, file)?.root)
}

pub fn parse_document(text: &str, file: &str) -> Result<Document> {
    let text = text.trim_start_matches('\u{feff}');
    // The parser cannot end a block scalar without a line end.
    let input = if text.ends_with('\n') { Cow::Borrowed(text) } else { Cow::Owned(format!("{text}\n")) };
    let mut parser = Parser::new();
    parser.set_input(input.as_bytes());
    let composer =
        Composer { parser, text, file, anchors: HashMap::new(), bytes: 0, alias_bytes: 0, repeated_keys: Vec::new() };
    // It also panics on a few malformed tags.
    catch_unwind(AssertUnwindSafe(|| composer.document())).unwrap_or_else(|_| {
        let error = Diagnostic::parsing("this is not valid YAML").at(Location::file(file));
        Err(error.hint("put quotes around each value that starts with `!`"))
    })
}

struct Anchor {
    node: Node,
    bytes: usize,
    height: usize,
}

struct Composer<'a> {
    parser: Parser<&'a [u8]>,
    text: &'a str,
    file: &'a str,
    anchors: HashMap<String, Anchor>,
    /// The size of all nodes so far.
    bytes: usize,
    alias_bytes: usize,
    repeated_keys: Vec<Node>,
}

impl Composer<'_> {
    fn document(mut self) -> Result<Document> {
        let mut root = None;
        loop {
            let event = self.next()?;
            match event.data {
                EventData::StreamEnd => {
                    return Ok(Document { root: root.unwrap_or_default(), repeated_keys: self.repeated_keys });
                }
                EventData::DocumentStart { .. } if root.is_some() => {
                    let error = self.error(event.start_mark, "a second YAML document starts here");
                    return Err(error.hint("a file holds one document: remove this `---`"));
                }
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } | EventData::DocumentEnd { .. } => {}
                _ => root = Some(self.node(event, 0)?),
            }
        }
    }

    fn next(&mut self) -> Result<Event> {
        self.parser.parse().map_err(|error| self.syntax_error(&error))
    }

    fn node(&mut self, event: Event, depth: usize) -> Result<Node> {
        let mark = event.start_mark;
        self.check_depth(depth, mark)?;
        let bytes_before = self.bytes;
        self.bytes += size_of::<Node>();
        let (anchor, value) = match event.data {
            EventData::Alias { anchor } => return self.alias(&anchor, depth, mark),
            EventData::Scalar { anchor, tag, mut value, style, .. } => {
                if matches!(style, ScalarStyle::Literal | ScalarStyle::Folded) && self.ends_unbroken(event.end_mark) {
                    value.truncate(value.strip_suffix('\n').unwrap_or(&value).len());
                }
                self.bytes += value.len();
                (anchor, self.scalar(value, tag.as_deref(), style, mark)?)
            }
            EventData::SequenceStart { anchor, tag, .. } => {
                self.check_tag(tag.as_deref(), "seq", mark)?;
                (anchor, self.list(depth)?)
            }
            EventData::MappingStart { anchor, tag, .. } => {
                self.check_tag(tag.as_deref(), "map", mark)?;
                (anchor, self.map(depth)?)
            }
            _ => return Err(self.error(mark, "a value is missing")),
        };
        let node = Node { value, line: mark.line as usize + 1, column: mark.column as usize + 1 };
        if let Some(name) = anchor {
            let bytes = self.bytes - bytes_before;
            self.count_copy(bytes, mark)?;
            self.anchors.insert(name, Anchor { node: node.clone(), bytes, height: height(&node) });
        }
        Ok(node)
    }

    /// Whether a block scalar took in the line end that was added for the parser's sake.
    fn ends_unbroken(&self, end: Mark) -> bool {
        let last_line = self.text.rsplit('\n').next().unwrap_or_default();
        end.index as usize > self.text.len() && !last_line.trim().is_empty()
    }

    fn scalar(&self, text: String, tag: Option<&str>, style: ScalarStyle, mark: Mark) -> Result<Yaml> {
        match tag {
            None if style != ScalarStyle::Plain => Ok(Yaml::Text(text)),
            None | Some("!") => Ok(scalar::resolve(&text).unwrap_or(Yaml::Text(text))),
            Some(tag) => tag
                .strip_prefix(STANDARD_TAG)
                .and_then(|name| scalar::tagged(name, &text))
                .ok_or_else(|| self.tag_error(mark)),
        }
    }

    fn list(&mut self, depth: usize) -> Result<Yaml> {
        let mut items = Vec::new();
        loop {
            match self.next()? {
                Event { data: EventData::SequenceEnd, .. } => return Ok(Yaml::List(items)),
                event => items.push(self.node(event, depth + 1)?),
            }
        }
    }

    fn map(&mut self, depth: usize) -> Result<Yaml> {
        let (mut merged, mut own) = (Vec::new(), Vec::new());
        loop {
            let event = self.next()?;
            let mark = event.start_mark;
            let merges = match &event.data {
                EventData::MappingEnd => break,
                EventData::Scalar { value, style: ScalarStyle::Plain, .. } => value == "<<",
                _ => false,
            };
            let key = self.node(event, depth + 1)?;
            if matches!(key.value, Yaml::List(_) | Yaml::Map(_)) {
                let error = self.error(mark, &format!("{} cannot be a key", key.kind()));
                return Err(error.hint("if this is Jinja, put quotes around the whole value: \"{{ ... }}\""));
            }
            let event = self.next()?;
            let value = self.node(event, depth + 1)?;
            if merges {
                merged.extend(self.merged_entries(value, mark)?);
            } else {
                own.push((key, value));
            }
        }
        let own = last_value_wins(own, &mut self.repeated_keys);
        if merged.is_empty() {
            return Ok(Yaml::Map(own));
        }
        merged.extend(own);
        Ok(Yaml::Map(last_value_wins(merged, &mut Vec::new())))
    }

    /// Of several maps the first wins, so its entries come last.
    fn merged_entries(&self, value: Node, mark: Mark) -> Result<Vec<(Node, Node)>> {
        let maps = if let Yaml::List(maps) = value.value { maps } else { vec![value] };
        let mut all = Vec::new();
        for map in maps.into_iter().rev() {
            match map.value {
                Yaml::Map(entries) => all.extend(entries),
                _ => return Err(self.error(mark, &format!("`<<` takes a map or a list of maps, not {}", map.kind()))),
            }
        }
        Ok(all)
    }

    fn alias(&mut self, name: &str, depth: usize, mark: Mark) -> Result<Node> {
        let Some(&Anchor { bytes, height, .. }) = self.anchors.get(name) else {
            let error = self.error(mark, "no anchor of this name ends before this alias");
            let error = error.hint("if the value is text that starts with `*`, put quotes around it");
            return Err(error.suggest(name, self.anchors.keys().map(String::as_str)));
        };
        self.check_depth(depth + height, mark)?;
        self.count_copy(bytes, mark)?;
        self.bytes += bytes;
        Ok(self.anchors[name].node.clone())
    }

    fn count_copy(&mut self, bytes: usize, mark: Mark) -> Result<()> {
        self.alias_bytes += bytes;
        if self.alias_bytes <= MAX_ALIAS_BYTES {
            return Ok(());
        }
        Err(self.error(mark, &format!("this file's aliases expand past the limit of {} MiB", MAX_ALIAS_BYTES >> 20)))
    }

    fn check_depth(&self, depth: usize, mark: Mark) -> Result<()> {
        if depth <= MAX_DEPTH {
            return Ok(());
        }
        Err(self.error(mark, &format!("values nest deeper than the limit of {MAX_DEPTH} levels")))
    }

    fn check_tag(&self, tag: Option<&str>, fitting: &str, mark: Mark) -> Result<()> {
        match tag {
            Some(tag) if tag != "!" && tag.strip_prefix(STANDARD_TAG) != Some(fitting) => Err(self.tag_error(mark)),
            _ => Ok(()),
        }
    }

    fn tag_error(&self, mark: Mark) -> Diagnostic {
        self.error(mark, "this tag is not supported on this value")
            .hint("if the value is text that starts with `!`, put quotes around it")
    }

    fn error(&self, mark: Mark, message: &str) -> Diagnostic {
        let at = Location::line(self.file, mark.line as usize + 1);
        Diagnostic::parsing(message).at(Location { column: Some(mark.column as usize + 1), ..at }.quoting(self.text))
    }

    fn syntax_error(&self, error: &libyaml_safer::Error) -> Diagnostic {
        let mut message = format!("invalid YAML: {}", error.problem());
        if let (Some(context), Some(mark)) = (error.context().filter(|text| !text.is_empty()), error.context_mark()) {
            message += &format!(", {context} that starts on line {}", mark.line + 1);
        }
        let Some(mark) = error.problem_mark().filter(|_| error.kind() != libyaml_safer::ErrorKind::Reader) else {
            let unprintable = |c: char| c.is_control() && !c.is_whitespace();
            let line = self.text.lines().position(|line| line.contains(unprintable)).map(|index| index + 1);
            return Diagnostic::parsing(message).at(Location { line, ..Location::file(self.file) });
        };
        let error = self.error(mark, &message);
        let line = self.text.lines().nth(mark.line as usize).unwrap_or_default();
        if line.trim_start_matches(' ').starts_with('\t') {
            error.hint("indent with spaces, not tabs")
        } else if line.contains("{{") || line.contains("{%") {
            error.hint("put quotes around a value that holds Jinja")
        } else {
            error
        }
    }
}

fn height(node: &Node) -> usize {
    match &node.value {
        Yaml::List(items) => items.iter().map(height).max().map_or(0, |most| most + 1),
        Yaml::Map(entries) => entries.iter().map(|(_, value)| height(value)).max().map_or(0, |most| most + 1),
        _ => 0,
    }
}

/// As in a Python dict, a key keeps its first place and its last value.
fn last_value_wins(entries: Vec<(Node, Node)>, repeated_keys: &mut Vec<Node>) -> Vec<(Node, Node)> {
    let is_new = |(index, (key, _)): (usize, &(Node, Node))| entries[..index].iter().all(|(other, _)| other != key);
    if entries.len() <= 16 && entries.iter().enumerate().all(is_new) {
        return entries;
    }
    let mut places = HashMap::with_capacity(entries.len());
    let mut unique: Vec<(Node, Node)> = Vec::with_capacity(entries.len());
    for (key, value) in entries {
        let place = *places.entry((key.kind(), key.key_text().into_owned())).or_insert(unique.len());
        match unique.get_mut(place) {
            Some(entry) => {
                entry.1 = value;
                repeated_keys.push(key);
            }
            None => unique.push((key, value)),
        }
    }
    unique
}
