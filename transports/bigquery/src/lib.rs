//! BigQuery's REST API. Each text is one job, and nothing lasts from one job to the next.

mod api;
mod calls;
mod credentials;
mod jobs;
mod python;
mod session;
mod values;

use std::sync::Arc;

use self::api::Api;
use rabbet_transport::{Connection, InsertLimits, Protocol, Result, Settings, Slot, Transport};

pub static PROTOCOL: Protocol = Protocol {
    name: "bigquery-rest",
    slots: &[
        Slot::public("method").endpoint(),
        Slot::public("database"),
        Slot::public("execution_project"),
        Slot::public("quota_project"),
        Slot::public("location"),
        Slot::public("api_endpoint").endpoint(),
        Slot::public("priority"),
        Slot::public("maximum_bytes_billed"),
        Slot::public("reservation"),
        Slot::public("job_retries"),
        Slot::public("job_retry_deadline_seconds"),
        Slot::public("job_creation_timeout_seconds"),
        Slot::public("job_execution_timeout_seconds"),
        Slot::public("max_outage_seconds"),
        Slot::public("impersonate_service_account").endpoint(),
        Slot::public("service_account_impersonation_url").endpoint(),
        Slot::public("scopes"),
        Slot::secret("keyfile").endpoint(),
        Slot::secret("keyfile_json").endpoint(),
        Slot::secret("token"),
        Slot::secret("refresh_token"),
        Slot::public("client_id"),
        Slot::secret("client_secret"),
        Slot::public("token_uri").endpoint(),
        Slot::public("workload_pool_provider_path"),
        Slot::secret("token_endpoint").endpoint(),
        Slot::public("compute_region").endpoint(),
        Slot::public("gcs_bucket").endpoint(),
        Slot::public("dataproc_batch"),
        Slot::public("service_endpoints").endpoint(),
    ],
    has_sessions: false,
    is_embedded: false,
    // Far below the limit on a query's length: a long list of values is "too complex" well before that.
    insert_limits: InsertLimits { bytes: 100_000, rows: 10_000 },
    create: |Settings { slots, .. }| Ok(Box::new(BigQuery(Arc::new(Api::read(slots)?)))),
};

struct BigQuery(Arc<Api>);

impl Transport for BigQuery {
    fn connect(&self) -> Result<Box<dyn Connection>> {
        Ok(Box::new(session::Session::open(self.0.clone())?))
    }
}
