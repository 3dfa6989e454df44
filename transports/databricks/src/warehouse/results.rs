//! What the API says of a statement, and the chunks of its rows.
//!
//! Rows are counted against the manifest, so that a result that is cut short never passes for a whole one.

use std::collections::BTreeMap;

use base64::Engine;
use rabbet_net::http::{Interrupt, Request, Response, encode};
use rabbet_transport::{Column, Error, Result, scalar_text};
use serde::{Deserialize, Serialize};

use crate::arrow;
use crate::service::{ApiError, Service};
use crate::session::{Row, failure, has_counts};

#[derive(Deserialize)]
pub struct Statement {
    pub statement_id: String,
    pub status: Status,
    #[serde(default)]
    manifest: Manifest,
    #[serde(default)]
    result: Chunk,
}

#[derive(Deserialize)]
pub struct Status {
    pub state: State,
    #[serde(default)]
    error: ApiError,
    sql_state: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum State {
    Pending,
    Running,
    Succeeded,
    Failed,
    Canceled,
    /// It succeeded, and its result is gone.
    Closed,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Manifest {
    format: Format,
    schema: Schema,
    total_row_count: Option<u64>,
    truncated: bool,
}

#[derive(Clone, Copy, Default, Deserialize, Serialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Format {
    /// It cuts times to milliseconds.
    #[default]
    JsonArray,
    ArrowStream,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Schema {
    columns: Vec<ColumnInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ColumnInfo {
    name: String,
    type_text: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Chunk {
    data_array: Vec<Row>,
    /// A small Arrow result, in Base64.
    attachment: Option<String>,
    external_links: Vec<Link>,
    next_chunk_internal_link: Option<String>,
}

#[derive(Deserialize)]
struct Link {
    #[serde(default)]
    chunk_index: u64,
    external_link: String,
    #[serde(default)]
    http_headers: BTreeMap<String, String>,
    next_chunk_internal_link: Option<String>,
}

impl Statement {
    /// One of which only the id is known.
    pub fn pending(statement_id: String) -> Self {
        let status = Status { state: State::Pending, error: ApiError::default(), sql_state: None };
        Self { statement_id, status, manifest: Manifest::default(), result: Chunk::default() }
    }

    pub fn is_running(&self) -> bool {
        matches!(self.status.state, State::Pending | State::Running)
    }

    pub fn succeeded(self) -> Result<Self> {
        let Status { state, error: ApiError { error_code, message }, sql_state } = &self.status;
        let message = match state {
            State::Succeeded => return Ok(self),
            State::Canceled => Some("the statement was cancelled in the warehouse"),
            State::Closed => Some("the statement ran, but the warehouse no longer has its result"),
            _ => message.as_deref(),
        };
        Err(failure(message, sql_state.clone().or_else(|| error_code.as_ref().map(scalar_text))))
    }

    /// Types are named without their sizes or members, as the vendor's driver names them.
    pub fn columns(&self) -> Vec<Column> {
        let column = |ColumnInfo { name, type_text }: &ColumnInfo| Column {
            name: name.clone(),
            type_name: type_text.split(['(', '<', ' ']).next().map(str::to_lowercase),
            type_code: None,
        };
        self.manifest.schema.columns.iter().map(column).collect()
    }

    pub fn rows_affected(&self) -> Option<u64> {
        has_counts(&self.columns()).then_some(())?;
        self.result.inline_rows().ok()?.first()?.first()?.as_ref()?.parse().ok()
    }

    pub fn expect_whole(&self) -> Result<()> {
        if self.manifest.truncated {
            return Err(Error::statement("the warehouse cut the result short, at its limit on a result's size"));
        }
        Ok(())
    }

    /// Hands over each row, until `take` says false.
    pub fn read(
        self,
        service: &Service,
        interrupt: &Interrupt,
        mut take: impl FnMut(Row) -> Result<bool>,
    ) -> Result<()> {
        let (mut chunk, mut count) = (self.result, 0);
        loop {
            let last_link = chunk.external_links.last().and_then(|link| link.next_chunk_internal_link.clone());
            let linked = chunk.external_links.iter().map(|link| {
                let response = download(service, &self.statement_id, link, interrupt)?;
                match self.manifest.format {
                    Format::JsonArray => Ok(response.json()?),
                    Format::ArrowStream => arrow::rows(&response.body),
                }
            });
            for rows in [chunk.inline_rows()].into_iter().chain(linked) {
                for row in rows? {
                    count += 1;
                    if !take(row)? {
                        return Ok(());
                    }
                }
            }
            // The link is a path. Anything else could send the token to another host.
            let Some(path) = last_link.or(chunk.next_chunk_internal_link).filter(|path| path.starts_with('/')) else {
                break;
            };
            chunk =
                service.ask(Request::get(format!("{}{path}", service.profile.origin)).following_work(), interrupt)?;
        }
        match self.manifest.total_row_count {
            Some(total) if total != count => {
                Err(Error::statement(format!("the warehouse sent {count} rows of a result that has {total}")))
            }
            _ => Ok(()),
        }
    }
}

impl Chunk {
    fn inline_rows(&self) -> Result<Vec<Row>> {
        let Some(attachment) = &self.attachment else { return Ok(self.data_array.clone()) };
        let stream = base64::prelude::BASE64_STANDARD.decode(attachment);
        arrow::rows(&stream.map_err(|_| Error::statement("the result's attachment is not Base64"))?)
    }
}

/// A link leads to cloud storage, which must not see the token. It lasts minutes, so one that is refused is renewed.
fn download(service: &Service, statement: &str, link: &Link, interrupt: &Interrupt) -> Result<Response> {
    let follow = |link: &Link| {
        let headers = link.http_headers.iter();
        let request = headers.fold(Request::get(&link.external_link), |it, (name, value)| it.header(name, value));
        service.client.send(&request.following_work(), interrupt)
    };
    let mut response = follow(link)?;
    if !response.is_success() {
        let url = service.url(&format!("sql/statements/{}/result/chunks/{}", encode(statement), link.chunk_index));
        let renewed: Chunk = service.ask(Request::get(url).following_work(), interrupt)?;
        if let Some(link) = renewed.external_links.iter().find(|renewed| renewed.chunk_index == link.chunk_index) {
            response = follow(link)?;
        }
    }
    if !response.is_success() {
        // The storage's own answer can quote the link's signature.
        return Err(Error::statement(format!("the result's storage answered HTTP {}", response.status))
            .hint("check that this machine may reach the workspace's cloud storage"));
    }
    Ok(response)
}
