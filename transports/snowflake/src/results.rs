//! A statement's result: the rows that come with the answer, then chunks that lie in cloud storage.

use std::collections::BTreeMap;
use std::io::Read;

use rabbet_net::http::Request;
use rabbet_transport::{Error, ErrorKind, Result};
use serde::Deserialize;

use crate::channel::Channel;
use crate::values::Field;

type Row = Vec<Option<String>>;

const WRITES: std::ops::Range<u64> = 0x3000..0x4000;
const DEFINITIONS: std::ops::Range<u64> = 0x6000..0x7000;
const GZIP_MARK: [u8; 2] = [0x1f, 0x8b];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Results {
    #[serde(deserialize_with = "or_default")]
    pub rowtype: Vec<Field>,
    pub total: Option<u64>,
    pub parameters: Parameters,
    pub query_id: Option<String>,
    /// A count to report in place of the statement's own.
    #[serde(skip)]
    pub reported: Option<u64>,
    #[serde(deserialize_with = "or_default")]
    rowset: Vec<Row>,
    #[serde(deserialize_with = "or_default")]
    chunks: Vec<Chunk>,
    chunk_headers: Option<BTreeMap<String, String>>,
    /// The key of the chunks, where no headers are given.
    qrmk: Option<String>,
    statement_type_id: Option<u64>,
    query_result_format: Option<String>,
}

pub fn or_default<'de, D: serde::Deserializer<'de>, T: Default + Deserialize<'de>>(from: D) -> Result<T, D::Error> {
    Option::deserialize(from).map(Option::unwrap_or_default)
}

/// The session's parameters, which a sign-in lists, and a statement if they may have changed.
#[derive(Clone, Default, Deserialize)]
pub struct Parameters(Option<Vec<Parameter>>);

#[derive(Clone, Deserialize)]
struct Parameter {
    name: String,
    #[serde(default)]
    value: serde_json::Value,
}

impl Parameters {
    pub fn time_zone(&self) -> Option<String> {
        self.0.iter().flatten().find(|it| it.name == "TIMEZONE")?.value.as_str().map(str::to_owned)
    }
}

#[derive(Deserialize)]
struct Chunk {
    url: String,
}

impl Results {
    pub fn check_format(&mut self) -> Result<()> {
        match self.query_result_format.take().filter(|format| !format.eq_ignore_ascii_case("json")) {
            Some(format) => {
                Err(Error::statement(format!("Snowflake answered in {format}, and rabbet reads only JSON"))
                    .hint("unset QUERY_RESULT_FORMAT for this user"))
            }
            None => Ok(()),
        }
    }

    /// Whether the statement was DDL, which commits.
    pub fn is_definition(&self) -> bool {
        self.statement_type_id.is_some_and(|id| DEFINITIONS.contains(&id))
    }

    /// How many rows the statement wrote, if it is one that writes rows.
    pub fn written(&self) -> Option<u64> {
        let is_count = |field: &Field| field.name.starts_with("number of rows") || field.name == "rows_loaded";
        let cells = self.rowset.iter().flat_map(|row| self.rowtype.iter().zip(row));
        let counts =
            cells.filter(|(field, _)| is_count(field)).filter_map(|(_, cell)| cell.as_ref()?.parse::<u64>().ok());
        self.statement_type_id.filter(|id| WRITES.contains(id)).map(|_| counts.sum())
    }

    /// Holds one chunk at a time, and fetches none that `limit` leaves out.
    pub fn each_row(mut self, channel: &Channel, limit: usize, mut take: impl FnMut(Row) -> Result<()>) -> Result<()> {
        let (mut rows, mut chunks, mut taken) = (std::mem::take(&mut self.rowset), self.chunks.iter(), 0);
        loop {
            for row in rows.into_iter().take(limit - taken) {
                taken += 1;
                take(row)?;
            }
            match chunks.next() {
                _ if taken == limit => return Ok(()),
                Some(chunk) => rows = self.download(chunk, channel)?,
                None => break,
            }
        }
        match self.total.filter(|total| *total > taken as u64) {
            Some(total) => Err(Error::statement(format!("the result has {total} rows, but only {taken} arrived"))),
            None => Ok(()),
        }
    }

    /// The storage gets the chunk's own headers, and never the session's token.
    fn download(&self, chunk: &Chunk, channel: &Channel) -> Result<Vec<Row>> {
        let request = Request::get(&chunk.url).following_work();
        let request = match (&self.chunk_headers, &self.qrmk) {
            (Some(headers), _) => headers.iter().fold(request, |request, (name, value)| request.header(name, value)),
            (None, Some(key)) => request
                .header("x-amz-server-side-encryption-customer-algorithm", "AES256")
                .header("x-amz-server-side-encryption-customer-key", key),
            (None, None) => request,
        };
        let response = channel.profile.client.send(&request, &channel.interrupt)?;
        let broken = |reason: String| Error::new(ErrorKind::Statement, format!("a part of the result {reason}"));
        if !response.is_success() {
            return Err(broken(format!("cannot be fetched: the storage answered HTTP {}", response.status)));
        }
        // A chunk is a list of rows without its brackets.
        let mut list = vec![b'['];
        if response.body.starts_with(&GZIP_MARK) {
            let unpacked = flate2::read::MultiGzDecoder::new(response.body.as_slice()).read_to_end(&mut list);
            unpacked.map_err(|error| broken(format!("cannot be unpacked: {error}")))?;
        } else {
            list.extend(response.body);
        }
        list.push(b']');
        serde_json::from_slice(&list).map_err(|error| broken(format!("cannot be read at line {}", error.line())))
    }
}
