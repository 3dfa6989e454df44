//! The calls of the REST API that an adapter can make. Each gives resources as BigQuery sent them.
//!
//! They are free. `INFORMATION_SCHEMA` bills each query, and fails for a dataset that is absent.

use rabbet_contract::ServiceCall;
use rabbet_net::http::{Backoff, Request, Resend};
use rabbet_transport::{Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::{JobSettings, answer};
use crate::jobs::Jobs;
use crate::python::PythonJob;
use crate::values;

const REQUESTS_AT_ONCE: usize = 8;
const CHANGED_MEANWHILE: u16 = 412;

/// A dataset, or a table in it.
#[derive(Clone, Deserialize, Serialize)]
pub struct Name {
    project: String,
    dataset: String,
    table: Option<String>,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
pub enum Call {
    /// The entries of a project's list of datasets.
    Datasets {
        project: String,
    },
    /// For each dataset, `of`, which is its name as it was given, and `tables`, the entries of its list of tables.
    Contents {
        of: Vec<Name>,
    },
    /// For each name, its resource, or null.
    Resources {
        of: Vec<Name>,
    },
    /// The resource of each table that is named, and of each table in a dataset that is. Absent ones are left out.
    Tables {
        of: Vec<Name>,
    },
    RowPolicies {
        of: Name,
    },
    /// The grants on a table or a view itself.
    AccessPolicy {
        of: Name,
    },
    /// A small table's rows, each as the list of its cells.
    Rows {
        of: Name,
    },
    /// The schema of a query's result, or nothing if a dry run does not tell it.
    DryRun {
        sql: String,
    },
    /// Copies tables, or partitions as `table$20240131`, over the destination or onto its end.
    Copy {
        sources: Vec<Name>,
        destination: Name,
        appends: bool,
    },
    /// Runs a Python model to its end, and gives its job's id.
    RunPython(PythonJob),
    /// Changes parts of a table's resource.
    Patch {
        of: Name,
        with: Value,
    },
    /// Adds an entry to a dataset's access list.
    Authorize {
        of: Name,
        entry: Value,
    },
    /// Holds for the connection's jobs until it is reset.
    Configure(JobSettings),
}

impl Call {
    pub fn read(call: &ServiceCall) -> Result<Self> {
        let unknown = |error| Error::statement(format!("this is no call of BigQuery's API: {error}"));
        serde_json::to_value(call).and_then(serde_json::from_value).map_err(unknown)
    }

    pub fn answer(self, jobs: &Jobs, settings: &mut JobSettings) -> Result<Vec<Value>> {
        match self {
            Self::Datasets { project } => list(jobs, &jobs.api.url(&project, &["datasets"]), "datasets"),
            Self::Contents { of } => {
                for_each(&of, |dataset| Ok(json!({"of": dataset, "tables": dataset.contents(jobs)?})))
            }
            Self::Resources { of } => for_each(&of, |name| Ok(name.find(jobs)?.unwrap_or_default())),
            Self::Tables { of } => {
                let tables = for_each(&of, |name| name.tables(jobs))?.concat();
                Ok(for_each(&tables, |name| name.find(jobs))?.into_iter().flatten().collect())
            }
            Self::RowPolicies { of } => list(jobs, &format!("{}/rowAccessPolicies", of.url(jobs)), "rowAccessPolicies"),
            Self::AccessPolicy { of } => {
                let request = Request::post(format!("{}:getIamPolicy", of.url(jobs)), Resend::Freely).json(&json!({}));
                Ok(vec![answer(&jobs.api.send(request, &jobs.interrupt)?)?])
            }
            Self::Rows { of } => {
                let cells =
                    |row: Value| Value::Array(row.as_object().cloned().map(values::members).unwrap_or_default());
                Ok(list(jobs, &format!("{}/data", of.url(jobs)), "rows")?.into_iter().map(cells).collect())
            }
            Self::DryRun { sql } => Ok(jobs.schema_of(&sql)?.into_iter().collect()),
            Self::Copy { sources, destination, appends } => {
                let sources: Vec<_> = sources.iter().map(Name::reference).collect();
                let disposition = if appends { "WRITE_APPEND" } else { "WRITE_TRUNCATE" };
                let destination = destination.reference();
                jobs.copy(
                    json!({"sourceTables": sources, "destinationTable": destination, "writeDisposition": disposition}),
                )?;
                Ok(Vec::new())
            }
            Self::RunPython(job) => Ok(vec![job.run(&jobs.api, &jobs.interrupt)?.into()]),
            Self::Patch { of, with } => Ok(vec![answer(&jobs.api.send(of.patch(jobs, &with), &jobs.interrupt)?)?]),
            Self::Authorize { of, entry } => of.authorize(jobs, entry).map(|()| Vec::new()),
            Self::Configure(given) => {
                *settings = given;
                Ok(Vec::new())
            }
        }
    }
}

impl Name {
    fn url(&self, jobs: &Jobs) -> String {
        match &self.table {
            Some(table) => jobs.api.url(&self.project, &["datasets", &self.dataset, "tables", table]),
            None => jobs.api.url(&self.project, &["datasets", &self.dataset]),
        }
    }

    fn reference(&self) -> Value {
        json!({"projectId": self.project, "datasetId": self.dataset, "tableId": self.table})
    }

    fn find(&self, jobs: &Jobs) -> Result<Option<Value>> {
        jobs.api.find(Request::get(self.url(jobs)), &jobs.interrupt)
    }

    fn patch(&self, jobs: &Jobs, changes: &Value) -> Request<'static> {
        Request::patch(self.url(jobs), Resend::Freely).json(changes)
    }

    fn contents(&self, jobs: &Jobs) -> Result<Vec<Value>> {
        list(jobs, &format!("{}/tables", self.url(jobs)), "tables")
    }

    /// Itself, if it is a table.
    fn tables(&self, jobs: &Jobs) -> Result<Vec<Self>> {
        if self.table.is_some() {
            return Ok(vec![self.clone()]);
        }
        let entries = self.contents(jobs)?;
        let names = entries.iter().filter_map(|entry| entry["tableReference"]["tableId"].as_str());
        Ok(names.map(|name| Self { table: Some(name.to_owned()), ..self.clone() }).collect())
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
        // A table's rows have it under the second name.
        let next = page["nextPageToken"].as_str().or(page["pageToken"].as_str());
        token = next.filter(|token| !token.is_empty()).map(str::to_owned);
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
