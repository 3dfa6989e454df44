//! The behaviour flags under `flags:` in `dbt_project.yml`, each with its default.
//!
//! Flags that the command line can set too, such as `fail_fast`, are in `cli`'s table.

use crate::{Json, JsonMap};

const NULLS_MATCH: &str = "enable_truthy_nulls_equals_macro";

macro_rules! project_flags {
    ($($name:ident = $default:literal,)*) => {
        /// Each field has its key's name. A value that is neither true nor false leaves the default.
        #[derive(Clone, Debug)]
        pub struct ProjectFlags {
            $(pub $name: bool,)*
            /// Whether a null key matches a null. It has no default, as rabbet decides by the rows where it is unset.
            pub enable_truthy_nulls_equals_macro: Option<bool>,
            written: JsonMap,
        }

        impl ProjectFlags {
            pub const NAMES: &[&str] = &[$(stringify!($name),)* NULLS_MATCH];
        }

        impl From<JsonMap> for ProjectFlags {
            fn from(written: JsonMap) -> Self {
                let chosen = |name: &str| written.get(name).and_then(Json::as_bool);
                Self {
                    $($name: chosen(stringify!($name)).unwrap_or($default),)*
                    enable_truthy_nulls_equals_macro: chosen(NULLS_MATCH),
                    written,
                }
            }
        }
    };
}

project_flags! {
    allow_jinja_file_extensions = false,
    latest_version_pointer_enabled_by_default = false,
    require_all_warnings_handled_by_warn_error = true,
    require_batched_execution_for_custom_microbatch_strategy = true,
    require_corrected_analysis_fqns = false,
    require_explicit_package_overrides_for_builtin_materializations = true,
    require_generic_test_arguments_property = true,
    require_ref_searches_node_package_before_root = false,
    require_resource_names_without_spaces = true,
    require_source_and_semantic_model_names_without_spaces = false,
    require_unique_project_resource_names = false,
    require_valid_schema_from_generate_schema_name = false,
    skip_nodes_if_on_run_start_fails = true,
    source_freshness_run_project_hooks = true,
    state_modified_compare_more_unrendered_values = true,
    validate_macro_args = true,
}

impl Default for ProjectFlags {
    fn default() -> Self {
        JsonMap::new().into()
    }
}

impl ProjectFlags {
    /// The whole block, for macros and for the flags that an adapter declares.
    pub fn as_written(&self) -> &JsonMap {
        &self.written
    }

    /// What `adapter.behavior` has: the adapter's own flags, given with their defaults, then those of every adapter.
    pub(crate) fn behavior<'a>(
        &'a self,
        declared: impl Iterator<Item = (&'a str, bool)>,
    ) -> impl Iterator<Item = (&'a str, bool)> {
        let chosen = |(name, default)| (name, self.written.get(name).and_then(Json::as_bool).unwrap_or(default));
        declared.map(chosen).chain([
            (NULLS_MATCH, self.enable_truthy_nulls_equals_macro == Some(true)),
            (
                "require_batched_execution_for_custom_microbatch_strategy",
                self.require_batched_execution_for_custom_microbatch_strategy,
            ),
        ])
    }

    /// As written, the flags that can change a table's rows: those that the adapter declares, then rabbet's own.
    pub fn affecting_rows<'a>(&self, declared: impl Iterator<Item = &'a str>) -> Vec<Option<&Json>> {
        declared.chain([NULLS_MATCH]).map(|name| self.written.get(name)).collect()
    }
}
