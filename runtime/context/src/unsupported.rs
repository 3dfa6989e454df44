//! The members that dbt's objects have on every adapter, and rabbet's lack. Reading one is an error that names it.
//!
//! `tests/dbt-names` has all of dbt's names, and a test holds these lists to them.

/// Names, parted by spaces.
#[derive(Clone, Copy)]
pub struct Members(&'static [&'static str]);

impl Members {
    pub const NONE: Self = Self(&[]);

    pub fn has(self, name: &str) -> bool {
        self.0.iter().flat_map(|names| names.split(' ')).any(|known| known == name)
    }
}

/// What dbt's classes inherit, for reading and writing themselves.
const SERIALIZING: &str = "ADDITIONAL_PROPERTIES Config from_dict from_msgpack json_schema to_msgpack validate";

pub(crate) const ADAPTER: Members =
    Members(&["build_catalog_relation get_catalog_integration get_partitions_metadata run_sql_for_tests"]);

pub(crate) const RELATION: Members = Members(&[SERIALIZING]);

pub(crate) const RESPONSE: Members = Members(&[SERIALIZING]);

/// Of a node's result, and of its timings.
pub const RESULT: Members =
    Members(&[SERIALIZING, "begin end from_node overload_results state_decision_id to_msg_dict"]);

pub(crate) const NODE: Members = Members(&[
    SERIALIZING,
    "all_constraints build_contract_checksum clear_event_status config_call_dict direct_parents empty file_id \
     from_args from_resource get_target_write_path has_this infer_primary_key is_past_deprecation_date \
     materialization_enforces_constraints node_info previous_batch_results quoting_dict resource_class same_body \
     same_config same_contents same_contract same_contract_removed same_database_representation same_fqn \
     same_persisted_description same_ref_representation same_seeds set_cte test_node_type to_resource \
     unrendered_config_call_dict update_event_status write_node",
]);

pub(crate) const NODE_CONFIG: Members = Members(&[
    SERIALIZING,
    "compare_key final_validate finalize_and_validate mergebehavior replace same_contents \
     snapshot_table_column_names update_from",
]);

/// Of `adapter.config`, and of each package in its `dependencies`.
pub(crate) const PROJECT: Members = Members(&[
    "all_source_paths analyses clear_dependencies collect_parts config_version data_tests dbt_cloud dbt_version \
     dispatch exposures fixture_paths from_args from_credentials from_parts from_project_root from_raw_profile_info \
     from_raw_profiles functions generic_test_paths get_default_selector_name get_macro_search_order get_metadata \
     get_profile get_resource_config_paths get_selector hashed_name load_dependencies load_projects log_cache_events \
     manifest_selectors metrics models new_project on_run_end on_run_start packages packages_specified_path \
     pick_profile_name profile_env_vars project_env_vars project_target_path query_comment render render_profile \
     saved_queries seeds selectors semantic_models serialize snapshots sources to_profile_info to_project_config \
     to_target_dict unit_tests unrendered validate vars_from_file warn_for_unused_resource_config_paths",
]);

const CHARTS: &str = "bar_chart bins column_chart line_chart scatterplot";

/// `aggregate` and `compute` take Python objects that no template can make.
pub(crate) const TABLE: Members = Members(&[CHARTS, "aggregate compute from_csv from_fixed from_json print_bars"]);

pub(crate) const GROUPS: Members =
    Members(&[CHARTS, "compute count find from_csv from_json group_by having index print_structure to_csv to_json"]);

pub(crate) const CELL_TYPE: Members = Members(&["false_values null_values true_values"]);
