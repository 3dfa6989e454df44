//! Stream Load, the bulk load over HTTP that Doris has beside MySQL's protocol.
//!
//! Each file is one transaction with a label of its own, so one that is sent again is stored once.

use std::time::Duration;

use rabbet_contract::Load;
use rabbet_net::http::{Client, Interrupt, Options, Request, Response, Trust, encode, poll, unique_id};
use rabbet_transport::{Error, Fields, JsonRows, Result, RowStream};
use serde::Deserialize;
use url::Url;

/// Doris's own limit on a load is shorter by default.
const LOAD_TIMEOUT: Duration = Duration::from_secs(3600);
const TEMPORARY_REDIRECT: u16 = 307;

pub struct StreamLoad {
    origin: Url,
    user: String,
    password: String,
    client: Client,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct Answer {
    /// A frontend's refusal has these two in another form.
    #[serde(alias = "status")]
    status: String,
    #[serde(alias = "msg")]
    message: String,
    existing_job_status: String,
    number_loaded_rows: Option<u64>,
    #[serde(rename = "ErrorURL")]
    error_url: Option<String>,
}

impl StreamLoad {
    pub fn read(fields: Fields<'_>, requires_tls: bool) -> Result<Option<Self>> {
        let Some(address) = fields.text("stream_load_url")? else { return Ok(None) };
        let origin =
            Url::parse(&address).ok().filter(|url| matches!(url.scheme(), "http" | "https")).ok_or_else(|| {
                Error::config("`stream_load_url` in the profile is no HTTP address")
                    .hint("write it as https://HOST:PORT")
            })?;
        if requires_tls && origin.scheme() != "https" {
            return Err(Error::config("the profile requires TLS, and its `stream_load_url` has none")
                .hint("use an https address, or remove `stream_load_url`"));
        }
        let trust = fields.text("ssl_ca")?.map_or(Trust::Usual, |file| Trust::Bundle(file.into()));
        let client = Client::new(Options { trust, read_timeout: Some(LOAD_TIMEOUT), ..Options::default() });
        let (user, password) = (fields.text("user")?.unwrap_or_default(), fields.text("password")?.unwrap_or_default());
        Ok(Some(Self { origin, user, password, client }))
    }

    pub fn rows<'a>(&'a self, load: &Load, interrupt: &'a Interrupt) -> impl RowStream + use<'a> {
        let [database, table] = [load.target.schema.as_deref().unwrap_or_default(), &load.target.name].map(encode);
        let url = format!("{}/api/{database}/{table}/_stream_load", self.origin.as_str().trim_end_matches('/'));
        JsonRows::new(load, move |file| self.send(&url, file, interrupt))
    }

    /// A row that does not fit fails the load. An instant is stored as its time in UTC.
    fn request(&self, url: &str, file: String) -> Request<'static> {
        let request = Request::put(url).basic(&self.user, &self.password).body("application/json", file);
        let headers = [
            ("Expect", "100-continue"),
            ("format", "json"),
            ("read_json_by_line", "true"),
            ("strict_mode", "true"),
            ("max_filter_ratio", "0"),
            ("timezone", "UTC"),
            ("label", &format!("rabbet-{}", unique_id())),
        ];
        headers.into_iter().fold(request, |request, (name, value)| request.header(name, value))
    }

    /// A frontend takes no rows, and names a backend. Any other server takes them itself.
    fn backend(&self, url: &str, interrupt: &Interrupt) -> Result<String> {
        let response = self.client.send(&self.request(url, String::new()), interrupt).map_err(apart)?;
        if response.status != TEMPORARY_REDIRECT {
            return Ok(url.to_owned());
        }
        let named = response.header("Location").and_then(|location| Url::parse(location).ok());
        let named = named.filter(|it| it.scheme() == "https" || it.scheme() == self.origin.scheme());
        let named = named.ok_or_else(|| {
            Error::statement("the frontend named no backend that is reached as safely as `stream_load_url`")
                .hint("name a backend or a load balancer in `stream_load_url`")
        })?;
        // The frontend puts the password in front of the host.
        Ok(format!("{}{}", named.origin().ascii_serialization(), &named[url::Position::BeforePath..]))
    }

    /// Gives the number of rows, unless only the table can tell it.
    fn send(&self, url: &str, file: String, interrupt: &Interrupt) -> Result<Option<u64>> {
        let request = self.request(&self.backend(url, interrupt)?, file).starting_work();
        poll(interrupt, || {
            let answer = answer(&self.client.send(&request, interrupt).map_err(apart)?)?;
            match (answer.status.as_str(), answer.existing_job_status.as_str()) {
                ("Success", _) => Ok(Some(answer.number_loaded_rows)),
                ("Publish Timeout", _) | ("Label Already Exists", "FINISHED") => Ok(Some(None)),
                ("Label Already Exists", "RUNNING") => Ok(None),
                _ => {
                    let error = Error::statement(format!("Stream Load failed: {}", answer.message.trim()));
                    Err(answer.error_url.into_iter().fold(error, |it, url| it.hint(format!("the rows are at {url}"))))
                }
            }
        })
    }
}

fn answer(response: &Response) -> Result<Answer> {
    if response.is_success() {
        return response.json().map_err(apart);
    }
    Err(apart(response.unexpected(rabbet_net::ErrorKind::Lost)).hint("check `stream_load_url` in the profile"))
}

/// The session lives on, whatever becomes of a request beside it.
fn apart(cause: rabbet_net::Error) -> Error {
    let mut error = Error::from(cause);
    if error.kind != rabbet_transport::ErrorKind::Cancelled {
        error.kind = rabbet_transport::ErrorKind::Statement;
    }
    error
}
