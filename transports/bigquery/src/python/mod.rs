//! Runs a Python model in another of Google's services, from a file in the profile's bucket.

mod dataproc;
mod notebook;

use rabbet_net::http::{Interrupt, Request, Resend, encode};
use rabbet_transport::{Error, Fields, Result, Wait};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};

use crate::api::{Api, answer};

#[derive(Deserialize)]
pub struct PythonJob {
    code: String,
    /// Its name in the bucket.
    file: String,
    runner: Runner,
    timeout_seconds: Option<f64>,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Runner {
    Batch { id: Option<String>, jar: String },
    Cluster { name: String },
    Notebook { id: Option<String>, template: Option<String> },
}

/// Where the profile says that Python runs.
struct Region<'a> {
    api: &'a Api,
    name: String,
    bucket: String,
    wait: Wait<'a>,
}

impl PythonJob {
    pub fn run(self, api: &Api, interrupt: &Interrupt) -> Result<String> {
        let needed = |slot| {
            Fields(&api.slots)
                .text(slot)?
                .ok_or_else(|| Error::config(format!("a Python model needs `{slot}` in the profile")))
        };
        let wait = Wait::new(interrupt, self.timeout_seconds.or(api.defaults.timeout_seconds))?;
        let region = Region { api, name: needed("compute_region")?, bucket: needed("gcs_bucket")?, wait };
        // It becomes part of a host's name, to which the token goes.
        if !region.name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-') {
            return Err(Error::config("`compute_region` in the profile must be a region, such as `us-central1`"));
        }
        match self.runner {
            Runner::Batch { id, jar } => dataproc::run_batch(&region, &region.upload(&self.file, self.code)?, id, &jar),
            Runner::Cluster { name } => {
                dataproc::run_on_cluster(&region, &region.upload(&self.file, self.code)?, &name)
            }
            Runner::Notebook { id, template } => notebook::run(&region, &self.file, &self.code, id, template),
        }
    }
}

impl Region<'_> {
    /// `service` is its key in the profile's `service_endpoints`.
    fn url(&self, service: &str, path: &str) -> Result<String> {
        let given = Fields(&self.api.slots).mapping("service_endpoints")?.map(|it| it.text(service)).transpose()?;
        let origin = given.flatten().unwrap_or_else(|| match service {
            "dataproc" | "aiplatform" => format!("https://{}-{service}.googleapis.com", self.name),
            _ => format!("https://{service}.googleapis.com"),
        });
        Ok(format!("{}/{path}", origin.trim_end_matches('/')))
    }

    /// The region's own name as a resource. `kind` is `locations`, or in older APIs `regions`.
    fn parent(&self, kind: &str) -> String {
        format!("projects/{}/{kind}/{}", encode(&self.api.project), self.name)
    }

    fn ask<T: DeserializeOwned>(&self, request: Request<'_>) -> Result<T> {
        answer(&self.api.send(request, self.wait.interrupt)?)
    }

    fn cancel(&self, request: Request<'_>, interrupt: &Interrupt) -> Result<()> {
        answer::<IgnoredAny>(&self.api.send(request, interrupt)?).map(drop)
    }

    /// Gives the file's URI.
    fn upload(&self, file: &str, text: String) -> Result<String> {
        let url = self.url("storage", &format!("upload/storage/v1/b/{}/o", encode(&self.bucket)))?;
        let request = Request::post(url, Resend::Freely).query("uploadType", "media").query("name", file);
        self.ask::<IgnoredAny>(request.body("text/plain", text))
            .map_err(|error| error.hint("check `gcs_bucket` in the profile, and your right to write to it"))?;
        Ok(format!("gs://{}/{file}", self.bucket))
    }
}

/// A resource, or an operation on one.
#[derive(Deserialize)]
struct Named {
    name: String,
}
