//! The keys that each kind of resource always has in its config, with dbt's defaults and in dbt's order.

use std::sync::LazyLock;

use serde_json::json;

use crate::{Map, Value};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ConfigKind {
    /// Analyses, operations and inline SQL.
    #[default]
    Node,
    Model,
    Seed,
    Snapshot,
    Function,
    Test,
    UnitTest,
    Source,
    Exposure,
    /// Metrics and semantic models.
    Semantic,
    SavedQuery,
    /// No defaults: a config that was read from an artifact holds all its keys.
    Bare,
}

impl ConfigKind {
    pub(crate) const ALL: [Self; 12] = [
        Self::Node,
        Self::Model,
        Self::Seed,
        Self::Snapshot,
        Self::Function,
        Self::Test,
        Self::UnitTest,
        Self::Source,
        Self::Exposure,
        Self::Semantic,
        Self::SavedQuery,
        Self::Bare,
    ];

    pub fn defaults(self) -> &'static Map {
        static DEFAULTS: LazyLock<[Map; 12]> = LazyLock::new(|| ConfigKind::ALL.map(ConfigKind::build_defaults));
        &DEFAULTS[self as usize]
    }

    fn build_defaults(self) -> Map {
        let shared = || {
            json!({
                "enabled": true, "alias": null, "schema": null, "database": null, "tags": [], "meta": {},
                "group": null, "static_analysis": null,
            })
        };
        let node = || {
            json!({
                "materialized": "view", "incremental_strategy": null, "batch_size": null, "lookback": 1,
                "begin": null, "persist_docs": {}, "post-hook": [], "pre-hook": [], "quoting": {},
                "column_types": {}, "full_refresh": null, "unique_key": null, "on_schema_change": "ignore",
                "on_configuration_change": "apply", "grants": {}, "packages": [],
                "docs": {"show": true, "node_color": null}, "contract": {"enforced": false, "alias_types": true},
                "event_time": null, "concurrent_batches": null,
            })
        };
        let own = match self {
            Self::Node | Self::Bare => json!({}),
            Self::Model => json!({
                "access": "protected", "freshness": null, "on_error": null,
                "latest_version_pointer": {"enabled": null, "alias": null},
            }),
            Self::Seed => json!({"materialized": "seed", "delimiter": ",", "quote_columns": null}),
            Self::Snapshot => json!({
                "materialized": "snapshot", "strategy": null, "target_schema": null, "target_database": null,
                "updated_at": null, "check_cols": null,
                "snapshot_meta_column_names": {
                    "dbt_valid_to": null, "dbt_valid_from": null, "dbt_scd_id": null, "dbt_updated_at": null,
                    "dbt_is_deleted": null,
                },
                "dbt_valid_to_current": null,
            }),
            Self::Function => json!({
                "materialized": "function", "type": "scalar", "volatility": null, "runtime_version": null,
                "entry_point": null, "snowflake": {"quote_args": true},
            }),
            Self::Test => json!({
                "schema": "dbt_test__audit", "materialized": "test", "severity": "ERROR", "store_failures": null,
                "store_failures_as": null, "sql_header": null, "where": null, "limit": null,
                "fail_calc": "count(*)", "warn_if": "!= 0", "error_if": "!= 0",
            }),
            Self::UnitTest => json!({"tags": [], "meta": {}, "enabled": true, "static_analysis": null}),
            Self::Source => json!({
                "enabled": true, "event_time": null, "freshness": crate::Freshness::unset(),
                "loaded_at_field": null, "loaded_at_query": null, "meta": {}, "tags": [], "static_analysis": null,
            }),
            Self::Exposure => json!({"enabled": true, "tags": [], "meta": {}}),
            Self::Semantic => json!({"enabled": true, "group": null, "meta": {}}),
            Self::SavedQuery => json!({
                "enabled": true, "group": null, "meta": {}, "export_as": null, "schema": null,
                "cache": {"enabled": false},
            }),
        };
        let layers = match self {
            Self::Node | Self::Model | Self::Seed | Self::Snapshot | Self::Function => vec![shared(), node(), own],
            Self::Test => vec![shared(), own],
            _ => vec![own],
        };
        let entries = |layer| if let Value::Object(map) = layer { map } else { Map::new() };
        layers.into_iter().flat_map(entries).collect()
    }
}
