//! The calls by which an adapter runs a Python model.

mod command;
mod jobs;

use base64::Engine;
use rabbet_contract::ServiceCall;
use rabbet_net::http::{Interrupt, Request, Resend};
use rabbet_transport::{Error, Result, Wait};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::{Map, Value, json};

use crate::service::Service;

/// Entries of an `access_control_list`, as the API takes them.
type Access = Vec<Value>;

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
enum Call {
    /// Gives the user's name.
    CurrentUser,
    ImportNotebook {
        path: String,
        code: String,
        access: Access,
    },
    /// Runs code on an all-purpose cluster, which it starts if need be.
    RunCommand {
        cluster_id: String,
        code: String,
        timeout_seconds: Option<f64>,
    },
    /// Runs tasks once.
    SubmitRun {
        settings: Map<String, Value>,
        access: Access,
        timeout_seconds: Option<f64>,
    },
    /// Makes or resets the job of that id, or else of that name, and runs it.
    RunWorkflow {
        settings: Map<String, Value>,
        job_id: Option<String>,
        access: Access,
        timeout_seconds: Option<f64>,
    },
}

struct Workspace<'a> {
    service: &'a Service,
    interrupt: &'a Interrupt,
}

pub fn answer(service: &Service, call: &ServiceCall, interrupt: &Interrupt) -> Result<Vec<Value>> {
    let call = serde_json::to_value(call).and_then(serde_json::from_value);
    let (workspace, wait) = (Workspace { service, interrupt }, |seconds| Wait::new(interrupt, seconds));
    match call.map_err(|error| Error::statement(format!("this is no call of Databricks' API: {error}")))? {
        Call::CurrentUser => return Ok(vec![workspace.user_name()?.into()]),
        Call::ImportNotebook { path, code, access } => workspace.import_notebook(&path, &code, &access),
        Call::RunCommand { cluster_id, code, timeout_seconds } => {
            workspace.run_command(&cluster_id, &code, wait(timeout_seconds)?)
        }
        Call::SubmitRun { settings, access, timeout_seconds } => {
            workspace.submit_run(settings, &access, wait(timeout_seconds)?)
        }
        Call::RunWorkflow { settings, job_id, access, timeout_seconds } => {
            workspace.run_workflow(settings, job_id, &access, wait(timeout_seconds)?)
        }
    }
    .map(|()| Vec::new())
}

impl Workspace<'_> {
    /// `path` starts with the API's version.
    fn url(&self, path: &str) -> String {
        format!("{}/api/{path}", self.service.profile.origin)
    }

    fn get<T: DeserializeOwned>(&self, path: &str, query: &[(&str, &str)]) -> Result<T> {
        let request = query.iter().fold(Request::get(self.url(path)), |request, (name, it)| request.query(name, it));
        self.service.ask(request, self.interrupt)
    }

    fn post<T: DeserializeOwned>(&self, path: &str, resend: Resend, body: &Value) -> Result<T> {
        self.service.ask(Request::post(self.url(path), resend).json(body), self.interrupt)
    }

    /// For a request that is harmless to repeat, and whose answer says nothing.
    fn tell(&self, path: &str, body: &Value, interrupt: &Interrupt) -> Result<()> {
        self.service.send(Request::post(self.url(path), Resend::Freely).json(body), interrupt).map(drop)
    }

    fn permit(&self, request: Request<'_>, access: &Access) -> Result<()> {
        self.service.ask::<IgnoredAny>(request.json(&json!({"access_control_list": access})), self.interrupt).map(drop)
    }

    fn user_name(&self) -> Result<String> {
        #[derive(Deserialize)]
        #[serde(rename_all = "camelCase")]
        struct User {
            user_name: String,
        }
        self.get::<User>("2.0/preview/scim/v2/Me", &[]).map(|user| user.user_name)
    }

    fn import_notebook(&self, path: &str, code: &str, access: &Access) -> Result<()> {
        #[derive(Deserialize)]
        struct Object {
            object_id: u64,
        }
        let folder = path.trim_end_matches(|c| c != '/');
        self.tell("2.0/workspace/mkdirs", &json!({"path": folder}), self.interrupt)?;
        let content = base64::prelude::BASE64_STANDARD.encode(code);
        let notebook =
            json!({"path": path, "content": content, "language": "PYTHON", "format": "SOURCE", "overwrite": true});
        self.tell("2.0/workspace/import", &notebook, self.interrupt)?;
        if access.is_empty() {
            return Ok(());
        }
        let Object { object_id } = self.get("2.0/workspace/get-status", &[("path", path)])?;
        self.permit(Request::put(self.url(&format!("2.0/permissions/notebooks/{object_id}"))), access)
    }
}
