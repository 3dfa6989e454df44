//! ClickHouse's tab-separated format. An answer's first line names its columns, and its second types them.

use std::borrow::Cow;
use std::io::BufRead;

use rabbet_transport::{Column, Error, ErrorKind, Result, TextRow};

pub const NULL: &[u8] = br"\N";
const ESCAPES: [(u8, u8); 7] =
    [(b'\\', b'\\'), (b'\t', b't'), (b'\n', b'n'), (b'\r', b'r'), (0, b'0'), (8, b'b'), (12, b'f')];

pub struct Table<R> {
    names: Vec<String>,
    pub types: Vec<String>,
    reader: R,
    line: Vec<u8>,
}

impl<R: BufRead> Table<R> {
    /// An empty answer has no columns.
    pub fn open(reader: R) -> Result<Self> {
        let mut table = Self { names: Vec::new(), types: Vec::new(), reader, line: Vec::new() };
        if table.read_line()? {
            table.names = table.texts();
            if table.next_row()?.is_none() {
                return Err(broken(table.names.concat().as_bytes()));
            }
            table.types = table.texts();
        }
        Ok(table)
    }

    pub fn columns(&self) -> Vec<Column> {
        let column = |(name, kind): (&String, &String)| Column {
            name: name.clone(),
            type_name: Some(kind.clone()),
            type_code: None,
        };
        self.names.iter().zip(&self.types).map(column).collect()
    }

    /// The cells are still escaped.
    pub fn next_row(&mut self) -> Result<Option<impl Iterator<Item = &[u8]>>> {
        if !self.read_line()? {
            return Ok(None);
        }
        // Totals and extremes follow an empty line.
        if self.line.is_empty() && self.names.len() > 1 {
            return Ok(None);
        }
        if self.cells().count() == self.names.len() { Ok(Some(self.cells())) } else { Err(broken(&self.line)) }
    }

    /// Says whether there was another row.
    pub fn fill(&mut self, row: &mut TextRow) -> Result<bool> {
        row.clear();
        let Some(mut cells) = self.next_row()? else { return Ok(false) };
        cells.try_for_each(|cell| row.push((cell != NULL).then(|| unescaped(cell)).as_deref())).map(|()| true)
    }

    fn cells(&self) -> impl Iterator<Item = &[u8]> {
        self.line.split(|byte| *byte == b'\t')
    }

    fn texts(&self) -> Vec<String> {
        self.cells().map(|cell| String::from_utf8_lossy(&unescaped(cell)).into_owned()).collect()
    }

    fn read_line(&mut self) -> Result<bool> {
        self.line.clear();
        self.reader.read_until(b'\n', &mut self.line).map_err(|error| broken(error.to_string().as_bytes()))?;
        match self.line.pop() {
            None => Ok(false),
            Some(b'\n') => Ok(true),
            Some(_) => Err(broken(b"it ends inside a row")),
        }
    }
}

/// A server that fails after its answer began writes the exception into it, or hangs up.
fn broken(rest: &[u8]) -> Error {
    let rest = String::from_utf8_lossy(rest);
    let reason = if rest.contains("DB::Exception") || !rest.contains('\t') { &rest } else { "a row has other columns" };
    Error::new(ErrorKind::Lost, format!("ClickHouse's answer broke off: {reason}"))
}

pub fn unescaped(text: &[u8]) -> Cow<'_, [u8]> {
    if !text.contains(&b'\\') {
        return text.into();
    }
    let (mut bytes, mut plain) = (text.iter().copied(), Vec::with_capacity(text.len()));
    while let Some(byte) = bytes.next() {
        plain.push(match (byte == b'\\').then(|| bytes.next()).flatten() {
            Some(letter) => ESCAPES.iter().find(|escape| escape.1 == letter).map_or(letter, |escape| escape.0),
            None => byte,
        });
    }
    plain.into()
}

pub fn write_row<'a>(cells: impl Iterator<Item = Option<&'a str>>, out: &mut Vec<u8>) {
    for (place, cell) in cells.enumerate() {
        out.extend((place > 0).then_some(b'\t'));
        let Some(text) = cell else {
            out.extend(NULL);
            continue;
        };
        for byte in text.bytes() {
            match ESCAPES.iter().find(|escape| escape.0 == byte) {
                Some(escape) => out.extend([b'\\', escape.1]),
                None => out.push(byte),
            }
        }
    }
    out.push(b'\n');
}

pub fn quoted(name: &str) -> String {
    format!("`{}`", name.replace('\\', r"\\").replace('`', r"\`"))
}
