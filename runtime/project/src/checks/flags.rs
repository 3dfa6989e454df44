//! Warns of names under `flags:` that have no effect.

use rabbet_context::ProjectFlags;
use rabbet_report::{Warning, nearest};

use crate::parser::Parser;
use crate::settings::PROJECT_FILE;

/// Those that the command line can set too.
const OF_COMMANDS: &str = "cache_selected_only debug fail_fast hints_enabled indirect_selection log_format \
    log_format_file log_level log_level_file maximum_seed_size_mib partial_parse populate_cache printer_width \
    require_sql_header_in_test_configs send_anonymous_usage_stats skip_unchanged snowflake_projects_otel static_parser \
    use_colors use_colors_file use_experimental_parser use_v2_parser v2_parser verify_skips version_check warn_error \
    warn_error_options write_json";
/// These steer checks and messages of dbt-core's that rabbet does without.
const WITHOUT_EFFECT: &str = "enable_grouped_warn_error_parser_logs require_event_names_in_deprecations \
    require_nested_cumulative_type_params require_yaml_configuration_for_mf_time_spines state_modified_compare_vars";
/// rabbet behaves as if these were false.
const ALWAYS_OFF: &str = "builtin_macros_prefer_overrides support_custom_ref_kwargs use_catalogs_v2";

pub fn warn(parser: &Parser) {
    let adapters = parser.globals.target().descriptor.behavior_flags.keys().map(String::as_str);
    let lists = [OF_COMMANDS, WITHOUT_EFFECT, ALWAYS_OFF].into_iter().flat_map(str::split_whitespace);
    let known: Vec<_> = lists.chain(ProjectFlags::NAMES.iter().copied()).chain(adapters).collect();
    for (name, value) in parser.root.flags.as_written() {
        let problem = match nearest(name, known.iter().copied()) {
            _ if ALWAYS_OFF.split(' ').any(|it| it == name) && *value == true => "is not supported".into(),
            _ if known.contains(&name.as_str()) => continue,
            Some(meant) => format!("has no effect; did you mean `{meant}`?"),
            None => "has no effect".to_owned(),
        };
        let at = parser.root.locate(PROJECT_FILE, 1, name);
        parser.problems.warn_only(Warning::CustomKeyInObjectDeprecation, format!("The flag `{name}` ({at}) {problem}"));
    }
}
