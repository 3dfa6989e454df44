//! Code on an all-purpose cluster, through the Command Execution API.

use rabbet_net::http::{Interrupt, Resend};
use rabbet_transport::{Error, Result, Wait, python_failure};
use serde::Deserialize;
use serde_json::json;

use super::Workspace;

const LONGEST_START_SECONDS: f64 = 900.0;
/// A cluster that has just started may fail its first contexts.
const CONTEXT_TRIES: usize = 5;

#[derive(Deserialize)]
struct Created {
    id: String,
}

#[derive(Deserialize)]
struct Cluster {
    state: String,
    #[serde(default)]
    state_message: String,
}

#[derive(Deserialize)]
struct Libraries {
    #[serde(default)]
    library_statuses: Vec<Progress>,
}

#[derive(Deserialize)]
struct Progress {
    status: String,
    results: Option<Results>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Results {
    result_type: Option<String>,
    cause: Option<String>,
}

impl Workspace<'_> {
    pub fn run_command(&self, cluster: &str, code: &str, wait: Wait<'_>) -> Result<()> {
        let starting = Wait::new(self.interrupt, Some(LONGEST_START_SECONDS))?;
        self.start_cluster(cluster, starting)?;
        let context = self.open_context(cluster, starting)?;
        let outcome = self.execute(cluster, &context, code, wait);
        self.destroy_context(cluster, &context);
        outcome
    }

    fn start_cluster(&self, id: &str, wait: Wait<'_>) -> Result<()> {
        let mut asked = None;
        wait.until(|| {
            let Cluster { state, state_message } = self.get("2.1/clusters/get", &[("cluster_id", id)])?;
            match (state.as_str(), &asked) {
                ("RUNNING" | "RESIZING", _) => return Ok(Some(())),
                // This is refused if another thread has just started it, so only the next state tells.
                ("TERMINATED", None) => {
                    asked = Some(self.tell("2.1/clusters/start", &json!({"cluster_id": id}), self.interrupt))
                }
                ("TERMINATED", Some(Err(refusal))) => return Err(refusal.clone()),
                ("TERMINATED" | "ERROR", _) => {
                    return Err(Error::statement(format!("the cluster {id} did not start: {state_message}")));
                }
                _ => {}
            }
            Ok(None)
        })?;
        wait.until(|| {
            let Libraries { library_statuses } = self.get("2.0/libraries/cluster-status", &[("cluster_id", id)])?;
            let is_coming = |library: &Progress| matches!(&*library.status, "PENDING" | "RESOLVING" | "INSTALLING");
            Ok((!library_statuses.iter().any(is_coming)).then_some(()))
        })
    }

    fn open_context(&self, cluster: &str, wait: Wait<'_>) -> Result<String> {
        for _ in 0..CONTEXT_TRIES {
            let body = json!({"clusterId": cluster, "language": "python"});
            let Created { id } = self.post("1.2/contexts/create", Resend::IfRefused, &body)?;
            let is_running = wait.until(|| {
                let Progress { status, .. } =
                    self.get("1.2/contexts/status", &[("clusterId", cluster), ("contextId", &id)])?;
                Ok((status != "Pending").then_some(status == "Running"))
            });
            if matches!(is_running, Ok(true)) {
                return Ok(id);
            }
            self.destroy_context(cluster, &id);
            is_running?;
            self.interrupt.sleep(std::time::Duration::from_secs(5))?;
        }
        Err(Error::statement(format!("the cluster {cluster} gives no context to run Python in")))
    }

    fn destroy_context(&self, cluster: &str, context: &str) {
        let body = json!({"clusterId": cluster, "contextId": context});
        if let Err(error) = self.tell("1.2/contexts/destroy", &body, &Interrupt::cleanup()) {
            rabbet_report::debug(format!("The context {context} was not destroyed: {}", error.message));
        }
    }

    fn execute(&self, cluster: &str, context: &str, code: &str, wait: Wait<'_>) -> Result<()> {
        let body = json!({"clusterId": cluster, "contextId": context, "language": "python", "command": code});
        let Created { id } = self.post("1.2/commands/execute", Resend::IfRefused, &body)?;
        let ids = [("clusterId", cluster), ("contextId", context), ("commandId", &id)];
        let has_ended = |command: &Progress| matches!(&*command.status, "Finished" | "Error" | "Cancelled");
        let Progress { status, results } = wait.until_or_cancel(
            || Ok(Some(self.get("1.2/commands/status", &ids)?).filter(has_ended)),
            |interrupt| self.tell("1.2/commands/cancel", &ids.into_iter().collect(), interrupt),
        )?;
        match results.filter(|results| results.result_type.as_deref() == Some("error")) {
            Some(results) => Err(python_failure(&results.cause.unwrap_or_default())),
            None if status == "Finished" => Ok(()),
            None => Err(python_failure(&format!("The command ended as `{status}`."))),
        }
    }
}
