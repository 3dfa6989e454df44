//! PySpark in Dataproc. Each request that starts work has an id, by which the service knows a repeat.

use rabbet_net::http::{Request, Resend, encode, unique_id};
use rabbet_transport::{Error, Fields, Result, python_failure};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Named, Region};

#[derive(Deserialize)]
struct Status {
    state: String,
    #[serde(default, alias = "stateMessage")]
    details: String,
}

#[derive(Deserialize)]
struct Job {
    status: Status,
}

impl Status {
    fn has_ended(&self) -> bool {
        matches!(self.state.as_str(), "SUCCEEDED" | "DONE" | "FAILED" | "ERROR" | "CANCELLED")
    }

    fn outcome(self, id: String) -> Result<String> {
        match self.state.as_str() {
            "SUCCEEDED" | "DONE" => Ok(id),
            state => Err(python_failure(&format!("Dataproc's job {id} ended as {state}. {}", self.details))),
        }
    }
}

pub fn run_batch(region: &Region<'_>, file: &str, id: Option<String>, jar: &str) -> Result<String> {
    let mut batch = json!({
        "runtimeConfig": {"version": "1.1", "properties": {"spark.executor.instances": "2"}},
        "pysparkBatch": {"mainPythonFileUri": file, "jarFileUris": [jar]},
    });
    for (name, value) in Fields(&region.api.slots).mapping("dataproc_batch")?.into_iter().flat_map(Fields::entries) {
        match (&mut batch[camel_case(name)], value) {
            (Value::Object(usual), Value::Object(given)) => {
                usual.extend(given.iter().map(|(name, value)| (camel_case(name), value.clone())));
            }
            (Value::Object(_), _) => {
                return Err(Error::config(format!("`{name}` in `dataproc_batch` must be a mapping")));
            }
            (unset, _) => *unset = value.clone(),
        }
    }
    let id = id.unwrap_or_else(|| format!("dbt-{}", unique_id()));
    let batches = region.url("dataproc", &format!("v1/{}/batches", region.parent("locations")))?;
    let request = Request::post(&batches, Resend::Freely).query("batchId", &id).query("requestId", &unique_id());
    let operation: Named = region.ask(request.json(&batch))?;
    let cancel = region.url("dataproc", &format!("v1/{}:cancel", operation.name))?;
    let status = region.wait.until_or_cancel(
        || Ok(Some(region.ask(Request::get(format!("{batches}/{}", encode(&id))))?).filter(Status::has_ended)),
        |interrupt| region.cancel(Request::post(cancel, Resend::Freely).json(&json!({})), interrupt),
    )?;
    status.outcome(id)
}

pub fn run_on_cluster(region: &Region<'_>, file: &str, cluster: &str) -> Result<String> {
    let (id, jobs) = (unique_id(), region.url("dataproc", &format!("v1/{}/jobs", region.parent("regions")))?);
    let job = json!({
        "reference": {"jobId": id},
        "placement": {"clusterName": cluster},
        "pysparkJob": {"mainPythonFileUri": file},
    });
    region.ask::<Job>(
        Request::post(format!("{jobs}:submit"), Resend::Freely).json(&json!({"job": job, "requestId": id})),
    )?;
    let status = region.wait.until_or_cancel(
        || Ok(Some(region.ask::<Job>(Request::get(format!("{jobs}/{id}")))?.status).filter(Status::has_ended)),
        |interrupt| {
            region.cancel(Request::post(format!("{jobs}/{id}:cancel"), Resend::Freely).json(&json!({})), interrupt)
        },
    )?;
    status.outcome(id)
}

/// The API takes either spelling of a field, but not both at once.
fn camel_case(name: &str) -> String {
    heck::AsLowerCamelCase(name).to_string()
}
