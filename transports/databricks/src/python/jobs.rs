//! A notebook's run, through the Jobs API. Each request that starts one has a token, by which the API knows a repeat.

use rabbet_net::http::{Request, Resend, unique_id};
use rabbet_transport::{Error, Result, Wait, python_failure};
use serde::Deserialize;
use serde_json::{Map, Value, json};

use super::{Access, Workspace};

#[derive(Deserialize)]
struct Job {
    job_id: u64,
}

#[derive(Deserialize)]
struct Jobs {
    #[serde(default)]
    jobs: Vec<Job>,
}

/// Of a job, or of one of its tasks.
#[derive(Deserialize)]
struct Run {
    run_id: u64,
    #[serde(default)]
    state: State,
    #[serde(default)]
    tasks: Vec<Run>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct State {
    life_cycle_state: String,
    result_state: String,
    state_message: String,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Output {
    error: String,
    error_trace: String,
}

impl Workspace<'_> {
    pub fn submit_run(&self, mut settings: Map<String, Value>, access: &Access, wait: Wait<'_>) -> Result<()> {
        settings.insert("access_control_list".to_owned(), json!(access));
        settings.insert("idempotency_token".to_owned(), unique_id().into());
        self.follow(self.post("2.2/jobs/runs/submit", Resend::Freely, &settings.into())?, wait)
    }

    pub fn run_workflow(
        &self,
        settings: Map<String, Value>,
        id: Option<String>,
        access: &Access,
        wait: Wait<'_>,
    ) -> Result<()> {
        let id = match id {
            Some(id) => Some(id.parse().map_err(|_| Error::config("`existing_job_id` must be a number"))?),
            None => self.job_named(settings.get("name").and_then(Value::as_str).unwrap_or_default())?,
        };
        let id = match id {
            Some(id) => self
                .tell("2.2/jobs/reset", &json!({"job_id": id, "new_settings": settings}), self.interrupt)
                .map(|()| id)?,
            None => self.post::<Job>("2.2/jobs/create", Resend::IfRefused, &settings.into())?.job_id,
        };
        self.permit(Request::put(self.url(&format!("2.0/permissions/jobs/{id}"))), access)?;
        let run = json!({"job_id": id, "queue": {"enabled": true}, "idempotency_token": unique_id()});
        self.follow(self.post("2.2/jobs/run-now", Resend::Freely, &run)?, wait)
    }

    fn job_named(&self, name: &str) -> Result<Option<u64>> {
        match &self.get::<Jobs>("2.2/jobs/list", &[("name", name)])?.jobs[..] {
            [] => Ok(None),
            [only] => Ok(Some(only.job_id)),
            _ => Err(Error::config(format!("several jobs are named `{name}`"))
                .hint("set another `name`, or `existing_job_id`, in `python_job_config`")),
        }
    }

    fn follow(&self, Run { run_id, .. }: Run, wait: Wait<'_>) -> Result<()> {
        let has_ended = |run: &Run| matches!(&*run.state.life_cycle_state, "TERMINATED" | "SKIPPED" | "INTERNAL_ERROR");
        let Run { state, tasks, .. } = wait.until_or_cancel(
            || Ok(Some(self.get("2.2/jobs/runs/get", &[("run_id", &run_id.to_string())])?).filter(has_ended)),
            |interrupt| self.tell("2.2/jobs/runs/cancel", &json!({"run_id": run_id}), interrupt),
        )?;
        // Under `SUCCESS_WITH_FAILURES`, the task that failed may be the model.
        if state.result_state == "SUCCESS" {
            return Ok(());
        }
        let failed = tasks.iter().rfind(|task| task.state.result_state == "FAILED");
        let output =
            failed.and_then(|task| self.get("2.2/jobs/runs/get-output", &[("run_id", &task.run_id.to_string())]).ok());
        let Output { error, error_trace } = output.unwrap_or_default();
        let State { life_cycle_state, result_state, state_message } = state;
        let ending = if result_state.is_empty() { life_cycle_state } else { result_state };
        Err(python_failure(&format!("The run {run_id} ended as {ending}. {state_message}\n{error}\n{error_trace}")))
    }
}
