//! BigFrames, in a notebook that Vertex AI runs.

use rabbet_net::http::{Request, Resend, encode, unique_id};
use rabbet_transport::{Error, Result, python_failure};
use serde::Deserialize;
use serde_json::json;

use super::{Named, Region};

const ENDS: [&str; 5] = ["SUCCEEDED", "PARTIALLY_SUCCEEDED", "FAILED", "CANCELLED", "EXPIRED"];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Job {
    job_state: String,
    status: Status,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Status {
    message: String,
}

#[derive(Deserialize)]
struct Notebook {
    cells: Vec<Cell>,
}

#[derive(Deserialize)]
struct Cell {
    #[serde(default)]
    outputs: Vec<Output>,
}

#[derive(Deserialize)]
struct Output {
    #[serde(default)]
    traceback: Vec<String>,
}

pub fn run(
    region: &Region<'_>,
    file: &str,
    code: &str,
    name: Option<String>,
    template: Option<String>,
) -> Result<String> {
    let parent = region.parent("locations");
    let template = match template {
        Some(id) => format!("{parent}/notebookRuntimeTemplates/{id}"),
        None => default_template(region)?,
    };
    let cell = json!({"id": "model", "cell_type": "code", "source": code, "metadata": {}, "outputs": [], "execution_count": null});
    let notebook = json!({"nbformat": 4, "nbformat_minor": 5, "metadata": {}, "cells": [cell]});
    let (uri, (role, address)) = (region.upload(file, notebook.to_string())?, runner(region)?);
    let job = json!({
        "displayName": name.unwrap_or_else(unique_id),
        "notebookRuntimeTemplateResourceName": template,
        "gcsNotebookSource": {"uri": uri},
        "gcsOutputUri": format!("{uri}/logs"),
        "labels": {"aiplatform.googleapis.com/notebook_runtime_out_of_org_warning": "ack"},
        role: address,
    });
    let jobs = region.url("aiplatform", &format!("v1/{parent}/notebookExecutionJobs"))?;
    let operation: Named = region.ask(Request::post(&jobs, Resend::IfRefused).json(&job))?;
    let id = operation.name.split("/operations/").next().and_then(|job| job.rsplit('/').next()).unwrap_or_default();
    let url = format!("{jobs}/{}", encode(id));
    let state = |job: &Job| job.job_state.trim_start_matches("JOB_STATE_").to_owned();
    let job: Job = region.wait.until_or_cancel(
        || Ok(Some(region.ask(Request::get(&url))?).filter(|job| ENDS.contains(&state(job).as_str()))),
        // The API stops a job only by deleting it.
        |interrupt| region.cancel(Request::delete(&url), interrupt),
    )?;
    if state(&job) == "SUCCEEDED" {
        return Ok(id.to_owned());
    }
    let traceback = traceback(region, file, id).unwrap_or_default();
    Err(python_failure(&format!(
        "The notebook's job {id} ended as {}. {}\n{traceback}",
        state(&job),
        job.status.message
    )))
}

/// Whom the notebook runs as, and the job's field for one of that kind.
fn runner(region: &Region<'_>) -> Result<(&'static str, String)> {
    #[derive(Deserialize)]
    struct User {
        email: String,
    }
    let address = match &region.api.credentials()?.account {
        Some(account) => account.clone(),
        None => region.ask::<User>(Request::get(region.url("www", "oauth2/v2/userinfo")?))?.email,
    };
    Ok((if address.ends_with(".gserviceaccount.com") { "serviceAccount" } else { "executionUser" }, address))
}

/// The region's own, or else a new one that cannot reach the internet.
fn default_template(region: &Region<'_>) -> Result<String> {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Templates {
        #[serde(default)]
        notebook_runtime_templates: Vec<Named>,
    }
    #[derive(Deserialize)]
    struct Creation {
        name: String,
        response: Option<Named>,
        error: Option<Status>,
    }
    let url = region.url("aiplatform", &format!("v1/{}/notebookRuntimeTemplates", region.parent("locations")))?;
    let found: Templates = region.ask(Request::get(&url).query("filter", "notebookRuntimeType = ONE_CLICK"))?;
    if let Some(template) = found.notebook_runtime_templates.into_iter().next() {
        return Ok(template.name);
    }
    rabbet_report::info(
        "Making a notebook template without internet access. To use another, set `notebook_template_id`.",
    );
    let template = json!({
        "displayName": "default-one-click-notebook",
        "notebookRuntimeType": "ONE_CLICK",
        "machineSpec": {"machineType": "e2-standard-4"},
        "networkSpec": {
            "network": format!("projects/{}/global/networks/default", region.api.project),
            "subnetwork": format!("{}/subnetworks/default", region.parent("regions")),
        },
    });
    let started: Creation = region.ask(Request::post(url, Resend::IfRefused).json(&template))?;
    let operation = region.url("aiplatform", &format!("v1/{}", started.name))?;
    region.wait.until(|| match region.ask(Request::get(&operation))? {
        Creation { error: Some(error), .. } => {
            Err(Error::statement(format!("no notebook template: {}", error.message)))
        }
        Creation { response, .. } => Ok(response.map(|template| template.name)),
    })
}

/// From the notebook as it ran, which the service leaves in the bucket.
fn traceback(region: &Region<'_>, file: &str, id: &str) -> Result<String> {
    let object = format!("{file}/logs/{id}/{}", file.rsplit('/').next().unwrap_or_default());
    let url = region.url("storage", &format!("storage/v1/b/{}/o/{}", encode(&region.bucket), encode(&object)))?;
    let ran: Notebook = region.ask(Request::get(url).query("alt", "media"))?;
    Ok(ran
        .cells
        .into_iter()
        .flat_map(|cell| cell.outputs)
        .flat_map(|output| output.traceback)
        .collect::<Vec<_>>()
        .join("\n"))
}
