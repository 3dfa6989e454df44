//! The metadata of `manifest.json`, and reading one back for `--state`.

use rabbet_report::{Diagnostic, Location, Result};
use serde::{Deserialize, Serialize};

use crate::{DBT_VERSION, Manifest, Map, Quoting};

pub const MANIFEST_SCHEMA: &str = "https://schemas.getdbt.com/dbt/manifest/v12.json";

/// Manifests since dbt-core 1.6 differ from v12 only by fields that have defaults.
const OLDEST_READABLE: u32 = 10;
const NEWEST_READABLE: u32 = 12;

/// Times are ISO text.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(default)]
pub struct Metadata {
    pub dbt_schema_version: String,
    pub dbt_version: String,
    pub generated_at: String,
    pub invocation_id: Option<String>,
    pub invocation_started_at: Option<String>,
    /// The `DBT_ENV_CUSTOM_ENV_*` variables.
    pub env: Map,
    pub project_name: Option<String>,
    pub project_id: Option<String>,
    pub user_id: Option<String>,
    pub send_anonymous_usage_stats: Option<bool>,
    pub adapter_type: Option<String>,
    pub quoting: Option<Quoting>,
    pub run_started_at: Option<String>,
}

impl Default for Metadata {
    fn default() -> Self {
        Self {
            dbt_schema_version: MANIFEST_SCHEMA.into(),
            dbt_version: DBT_VERSION.into(),
            generated_at: String::new(),
            invocation_id: None,
            invocation_started_at: None,
            env: Map::new(),
            project_name: None,
            project_id: None,
            user_id: None,
            send_anonymous_usage_stats: Some(false),
            adapter_type: None,
            quoting: None,
            run_started_at: None,
        }
    }
}

impl Manifest {
    /// Reads a manifest that rabbet or dbt-core wrote. `file` names it in errors.
    pub fn from_json(json: &[u8], file: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Head {
            metadata: Versioned,
        }
        #[derive(Deserialize)]
        struct Versioned {
            dbt_schema_version: String,
        }

        let refuse = |problem: String| {
            Diagnostic::runtime(problem).at(Location::file(file)).hint("write it again with `rabbet parse`")
        };
        let unreadable = |error: serde_json::Error| refuse(format!("this is not a readable manifest: {error}"));
        let schema = serde_json::from_slice::<Head>(json).map_err(unreadable)?.metadata.dbt_schema_version;
        let version = schema.rsplit_once("/manifest/v").and_then(|(_, end)| end.strip_suffix(".json")?.parse().ok());
        if !version.is_some_and(|version| (OLDEST_READABLE..=NEWEST_READABLE).contains(&version)) {
            let known = format!("v{OLDEST_READABLE} to v{NEWEST_READABLE}");
            return Err(refuse(format!("its schema version is {schema}, and rabbet reads manifests {known}")));
        }
        serde_json::from_slice(json).map_err(unreadable)
    }
}
