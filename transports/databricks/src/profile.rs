//! Reads the slots as dbt-databricks reads its profile.

use std::collections::BTreeMap;

use rabbet_net::http::{MAX_OUTAGE, Options, Trust};
use rabbet_transport::{Error, Fields, Result, Slots, scalar_text};

use crate::sign_in::SignIn;

/// A JSON object, by which a job marks the queries that are its own.
const HEADERS_VARIABLE: &str = "DBT_DATABRICKS_HTTP_SESSION_HEADERS";
/// A warehouse that is starting turns requests away for minutes.
const BUSY_RETRIES: u32 = 30;

/// What an `http_path` names.
#[derive(Clone, PartialEq, Eq)]
pub enum Compute {
    /// By its id.
    Warehouse(String),
    /// By its path, with no slash at the start.
    Cluster(String),
}

pub struct Profile {
    /// The workspace's URL, with no slash at its end.
    pub origin: String,
    pub default_compute: Compute,
    /// The `http_path` of each other warehouse or cluster that a model can name.
    pub compute: BTreeMap<String, String>,
    pub catalog: Option<String>,
    /// Where a bare name is looked up.
    pub schema: Option<String>,
    pub sign_in: SignIn,
    /// For each request to the workspace.
    pub headers: Vec<(String, String)>,
    pub session_properties: BTreeMap<String, String>,
    pub query_tags: BTreeMap<String, String>,
    /// A folder in a volume, as `/Volumes/catalog/schema/volume`.
    pub staging_folder: Option<String>,
    pub http: Options,
    pub warnings: Vec<String>,
}

impl Profile {
    pub fn read(slots: &Slots) -> Result<Self> {
        let fields = Fields(slots);
        let http_path = fields.text("http_path")?.unwrap_or_default();
        let query = http_path.split_once('?').unwrap_or_default().1;
        // An account's own host serves many workspaces.
        let workspace = query.split('&').find_map(|pair| pair.strip_prefix("o="));
        let mut profile = Self {
            origin: origin(&fields.text("host")?.unwrap_or_default())?,
            default_compute: Compute::at(&http_path)?,
            catalog: fields.text("database")?,
            schema: fields.text("schema")?,
            sign_in: SignIn::read(fields)?,
            compute: compute(fields)?,
            headers: workspace.map(|id| ("X-Databricks-Org-Id".to_owned(), id.to_owned())).into_iter().collect(),
            session_properties: texts(fields.mapping("session_properties")?),
            query_tags: query_tags(fields)?,
            staging_folder: fields.text("staging_volume")?.as_deref().map(staging_folder).transpose()?,
            http: Options::default(),
            warnings: Vec::new(),
        };
        if let Some(text) = rabbet_report::environment().non_empty(HEADERS_VARIABLE) {
            let headers: serde_json::Map<_, _> = serde_json::from_str(text)
                .map_err(|_| Error::config(format!("{HEADERS_VARIABLE} must hold a JSON object")))?;
            profile.headers.extend(headers.iter().map(|(name, value)| (name.clone(), scalar_text(value))));
        }
        if profile.session_properties.contains_key("databricks.catalog") {
            return Err(Error::config("`databricks.catalog` in `session_properties` is not supported")
                .hint("name the catalog in the profile's `catalog`"));
        }
        if let Some(limit) = fields.seconds("connect_timeout")?.filter(|limit| !limit.is_zero()) {
            profile.http.connect_timeout = limit;
        }
        profile.http.network_retries = fields.number("connect_retries")?.unwrap_or(profile.http.network_retries);
        profile.http.busy_retries = BUSY_RETRIES;
        profile.http.max_outage = fields.seconds("max_outage_seconds")?.unwrap_or(MAX_OUTAGE);
        fields.mapping("connection_parameters")?.map_or(Ok(()), |given| profile.read_connection_parameters(given))?;
        Ok(profile)
    }

    fn read_connection_parameters(&mut self, given: Fields<'_>) -> Result<()> {
        for (name, _) in given.entries() {
            match name {
                "http_headers" => self.headers.extend(texts(given.mapping(name)?)),
                "_tls_trusted_ca_file" => {
                    self.http.trust = given.text(name)?.map_or(Trust::Usual, |file| Trust::Bundle(file.into()));
                }
                "_retry_stop_after_attempts_count" => {
                    self.http.busy_retries = given.number(name)?.unwrap_or_default().saturating_sub(1);
                }
                _ => self.warnings.push(format!("profiles.yml: the connection parameter `{name}` has no effect.")),
            }
        }
        Ok(())
    }
}

fn texts(mapping: Option<Fields<'_>>) -> BTreeMap<String, String> {
    mapping.into_iter().flat_map(Fields::entries).map(|(name, value)| (name.to_owned(), scalar_text(value))).collect()
}

fn origin(host: &str) -> Result<String> {
    let (scheme, rest) = host.trim().split_once("://").unwrap_or(("https", host.trim()));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let is_local = matches!(authority.split(':').next(), Some("localhost" | "127.0.0.1"));
    if authority.is_empty() || authority.contains('@') || !(scheme == "https" || (scheme == "http" && is_local)) {
        return Err(Error::config("`host` in the profile is not the name of a host that speaks HTTPS")
            .hint("copy the server hostname from the warehouse's connection details"));
    }
    Ok(format!("{scheme}://{authority}"))
}

impl Compute {
    pub fn at(http_path: &str) -> Result<Self> {
        let http_path = http_path.trim();
        let path = http_path.split('?').next().unwrap_or_default();
        match path.trim_end_matches('/').rsplit('/').collect::<Vec<_>>()[..] {
            [id, "warehouses" | "endpoints", ..] => Ok(Self::Warehouse(id.to_owned())),
            _ if path.contains("/protocolv1/") => Ok(Self::Cluster(http_path.trim_start_matches('/').to_owned())),
            _ => Err(Error::config("`http_path` in the profile names no SQL warehouse and no cluster").hint(
                "it looks like /sql/1.0/warehouses/0123456789abcdef, or /sql/protocolv1/o/123/0101-123456-abcdefgh",
            )),
        }
    }
}

fn compute(fields: Fields<'_>) -> Result<BTreeMap<String, String>> {
    let listed = fields.mapping("compute")?.into_iter().flat_map(Fields::entries);
    Ok(listed.map(|(name, it)| (name.to_owned(), it["http_path"].as_str().unwrap_or_default().to_owned())).collect())
}

fn query_tags(fields: Fields<'_>) -> Result<BTreeMap<String, String>> {
    let parse = |text: String| {
        serde_json::from_str(&text).map_err(|_| {
            Error::config("`query_tags` in the profile must be a JSON object of strings")
                .hint(r#"write it as '{"team": "finance"}'"#)
        })
    };
    fields.text("query_tags")?.map_or(Ok(BTreeMap::new()), parse)
}

/// The path goes into a URL and into SQL, so it may hold nothing that either would read as its own.
fn staging_folder(volume: &str) -> Result<String> {
    let is_plain =
        |part: &&str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric() || "_-".contains(c));
    let parts: Vec<_> = volume.split('.').collect();
    if parts.len() != 3 || !parts.iter().all(is_plain) {
        return Err(Error::config("`staging_volume` in the profile must be written as catalog.schema.volume"));
    }
    Ok(format!("/Volumes/{}", parts.join("/")))
}
