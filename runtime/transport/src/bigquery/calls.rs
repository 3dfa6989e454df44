//! The calls of the REST API that an adapter can make, each written as `API {"method": …}` in place of SQL.
//!
//! They are free and need no job. `INFORMATION_SCHEMA` bills each query, and fails for a dataset that is absent.

use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{JobSettings, answer};
use super::catalog::{self, Table};
use super::jobs::Jobs;
use crate::comments::after_comments;
use crate::http::{Backoff, Request, Resend};
use crate::{Cell, Column, Error, Reply, Result};

const REQUESTS_AT_ONCE: usize = 8;
const CHANGED_MEANWHILE: u16 = 412;

/// A dataset, or a table in it.
#[derive(Clone, Deserialize)]
pub struct Name {
    project: String,
    dataset: String,
    table: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Call {
    /// Each dataset's name.
    Datasets { project: String },
    /// Project, name, dataset and type of all that the datasets hold.
    Contents { of: Vec<Name> },
    /// For each name, its resource as JSON, or null.
    Resources { of: Vec<Name> },
    /// Name and type of each of a table's columns.
    Columns { of: Name },
    /// The catalog's rows for tables, and for whole datasets.
    Catalog { of: Vec<Name> },
    /// The name of each of a table's row access policies.
    RowPolicies { of: Name },
    /// Changes parts of a table's resource.
    Patch { of: Name, with: Value },
    /// Adds an entry to a dataset's access list.
    Authorize { of: Name, entry: Value },
    /// Holds for the connection's jobs until it is reset.
    Configure(JobSettings),
}

impl Call {
    pub fn in_text(sql: &str) -> Result<Option<Self>> {
        let Some(text) = after_comments(sql).strip_prefix("API ") else { return Ok(None) };
        // A comment may follow.
        let call = serde_json::Deserializer::from_str(text).into_iter().next().transpose();
        call.map_err(|error| Error::statement(format!("this is no call of BigQuery's API: {error}")))
    }

    pub fn answer(self, jobs: &Jobs, settings: &mut JobSettings) -> Result<Reply> {
        let text = |value: &Value| value.as_str().map_or(Cell::Null, |text| Cell::Text(text.to_owned()));
        let (names, rows): (&[&str], Vec<Vec<Cell>>) = match self {
            Self::Datasets { project } => {
                let found = list(jobs, &jobs.api.url(&project, &["datasets"]), "datasets")?;
                (&["name"], found.iter().map(|it| vec![text(&it["datasetReference"]["datasetId"])]).collect())
            }
            Self::Contents { of } => {
                let found = for_each(&of, |dataset| dataset.contents(jobs))?.into_iter().flatten();
                let row =
                    |(name, kind): (Name, String)| [name.project, name.table.unwrap_or_default(), name.dataset, kind];
                (&["database", "name", "schema", "type"], found.map(|it| row(it).map(Cell::Text).to_vec()).collect())
            }
            Self::Resources { of } => {
                let found = for_each(&of, |name| name.find::<Value>(jobs))?.into_iter();
                (&["resource"], found.map(|it| vec![it.map_or(Cell::Null, |it| Cell::Json(it.to_string()))]).collect())
            }
            Self::Columns { of } => {
                let fields = of.find::<Table>(jobs)?.unwrap_or_default().schema.fields;
                let row =
                    |field: &super::values::Field| vec![Cell::Text(field.name.clone()), Cell::Text(field.whole_type())];
                (&["name", "type"], fields.iter().map(row).collect())
            }
            Self::Catalog { of } => {
                let named = for_each(&of, |name| match name.table {
                    Some(_) => Ok(vec![name.clone()]),
                    None => Ok(name.contents(jobs)?.into_iter().map(|(name, _)| name).collect()),
                })?;
                let tables = for_each(&named.concat(), |name| name.find::<Table>(jobs))?;
                return Ok(reply(catalog::names(), tables.iter().flatten().flat_map(Table::catalog_rows).collect()));
            }
            Self::RowPolicies { of } => {
                let found = list(jobs, &format!("{}/rowAccessPolicies", of.url(jobs)), "rowAccessPolicies")?;
                (&["name"], found.iter().map(|it| vec![text(&it["rowAccessPolicyReference"]["policyId"])]).collect())
            }
            Self::Patch { of, with } => {
                answer::<Value>(&jobs.api.send(of.patch(jobs, &with), &jobs.interrupt)?)?;
                (&[], Vec::new())
            }
            Self::Authorize { of, entry } => of.authorize(jobs, entry).map(|()| (&[][..], Vec::new()))?,
            Self::Configure(given) => {
                *settings = given;
                (&[], Vec::new())
            }
        };
        Ok(reply(names.iter().map(|name| (*name).to_owned()), rows))
    }
}

fn reply(names: impl Iterator<Item = String>, rows: Vec<Vec<Cell>>) -> Reply {
    let columns = names.map(|name| Column { name, type_name: None, type_code: None }).collect();
    Reply { columns, rows, rows_affected: None, status: "OK".into() }
}

impl Name {
    fn url(&self, jobs: &Jobs) -> String {
        match &self.table {
            Some(table) => jobs.api.url(&self.project, &["datasets", &self.dataset, "tables", table]),
            None => jobs.api.url(&self.project, &["datasets", &self.dataset]),
        }
    }

    fn find<T: serde::de::DeserializeOwned>(&self, jobs: &Jobs) -> Result<Option<T>> {
        jobs.api.find(Request::get(self.url(jobs)), &jobs.interrupt)
    }

    fn patch(&self, jobs: &Jobs, changes: &Value) -> Request<'static> {
        Request::patch(self.url(jobs), Resend::Freely).json(changes)
    }

    fn contents(&self, jobs: &Jobs) -> Result<Vec<(Self, String)>> {
        let tables = list(jobs, &format!("{}/tables", self.url(jobs)), "tables")?;
        let named = |table: &Value| {
            let name = Self { table: table["tableReference"]["tableId"].as_str().map(str::to_owned), ..self.clone() };
            (name, table["type"].as_str().unwrap_or("table").to_lowercase())
        };
        Ok(tables.iter().map(named).collect())
    }

    /// The list is replaced whole, so a change by another run in between means starting again.
    fn authorize(&self, jobs: &Jobs, entry: Value) -> Result<()> {
        let (mut tries, mut pause) = (0..10, Backoff::RETRY);
        loop {
            let dataset: Value = answer(&jobs.api.send(Request::get(self.url(jobs)), &jobs.interrupt)?)?;
            let mut access = dataset["access"].as_array().cloned().unwrap_or_default();
            if access.contains(&entry) {
                return Ok(());
            }
            access.push(entry.clone());
            let request = self.patch(jobs, &json!({"access": access}));
            let request = request.header("If-Match", dataset["etag"].as_str().unwrap_or("*"));
            match jobs.api.send(request, &jobs.interrupt)? {
                response if response.status == CHANGED_MEANWHILE && tries.next().is_some() => {
                    pause.wait(&jobs.interrupt)?
                }
                response => return answer::<Value>(&response).map(drop),
            }
        }
    }
}

/// All pages of a collection. One that is absent is empty.
fn list(jobs: &Jobs, url: &str, key: &str) -> Result<Vec<Value>> {
    let (mut items, mut token) = (Vec::new(), None::<String>);
    loop {
        let request = Request::get(url).query("maxResults", "1000");
        let request = token.iter().fold(request, |request, token| request.query("pageToken", token));
        let page: Value = jobs.api.find(request, &jobs.interrupt)?.unwrap_or_default();
        items.extend(page[key].as_array().into_iter().flatten().cloned());
        token = page["nextPageToken"].as_str().filter(|token| !token.is_empty()).map(str::to_owned);
        if token.is_none() {
            return Ok(items);
        }
    }
}

/// The answers come in the order of the names.
fn for_each<T: Send>(names: &[Name], ask: impl Fn(&Name) -> Result<T> + Sync) -> Result<Vec<T>> {
    std::thread::scope(|scope| {
        let shares = names.chunks(names.len().div_ceil(REQUESTS_AT_ONCE).max(1));
        let threads: Vec<_> = shares.map(|share| scope.spawn(|| share.iter().map(&ask).collect::<Vec<_>>())).collect();
        let failed = |_| vec![Err(Error::statement("a request to BigQuery ended without an answer"))];
        threads.into_iter().flat_map(|thread| thread.join().unwrap_or_else(failed)).collect()
    })
}
