//! Where a node's statements run, and the tags that they carry. The call `configure` sets both until the node ends.

use std::collections::BTreeMap;

use rabbet_contract::ServiceCall;
use rabbet_transport::{Error, Result};
use serde::Deserialize;

use crate::profile::{Compute, Profile};

pub struct Route {
    pub compute: Compute,
    pub query_tags: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(tag = "method", rename_all = "snake_case")]
enum Call {
    Configure { compute: Option<String>, query_tags: BTreeMap<String, String> },
}

impl Route {
    pub fn of_profile(profile: &Profile) -> Self {
        Self { compute: profile.default_compute.clone(), query_tags: profile.query_tags.clone() }
    }

    pub fn configured(profile: &Profile, call: &ServiceCall) -> Result<Self> {
        let Call::Configure { compute, query_tags } = serde_json::to_value(call)
            .and_then(serde_json::from_value)
            .map_err(|error| Error::statement(format!("this is no call of Databricks' API: {error}")))?;
        let mut route = Self::of_profile(profile);
        route.query_tags.extend(query_tags);
        if let Some(name) = compute {
            let path = profile.compute.get(&name).ok_or_else(|| {
                Error::config(format!("the profile's `compute` has no `{name}`"))
                    .hint("add it there with an `http_path`, or change the model's `databricks_compute`")
            })?;
            route.compute = Compute::at(path)?;
        }
        Ok(route)
    }
}
