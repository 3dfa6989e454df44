//! Finds YAML keys that look like a typo of a known one. dbt passes over unknown keys, so these only warn.

use rabbet_files::yaml::Node;
use rabbet_report::nearest;

use crate::yaml_file::YamlFile;

const PROJECT_KEYS: &str = "name version config-version profile model-paths source-paths seed-paths data-paths \
    macro-paths test-paths analysis-paths snapshot-paths function-paths osi-paths docs-paths asset-paths clean-targets \
    target-path log-path packages-install-path flags vars quoting dispatch require-dbt-version restrict-access \
    on-run-start on-run-end query-comment semantic-models saved-queries";

const SECTIONS: &str = "version models seeds snapshots analyses functions data_tests sources macros exposures groups \
    unit_tests metrics semantic_models saved_queries";

/// The sections whose entries are checked.
const CHECKED_SECTIONS: [&str; 4] = ["models", "seeds", "snapshots", "sources"];

/// The keys of those entries and of their tables, versions and columns.
const PROPERTIES: &str = "name description config columns tests data_tests meta tags docs group contract access \
    constraints versions version latest_version deprecation_date time_spine relation quote_columns v defined_in include \
    exclude data_type quote granularity tables database schema identifier loader loaded_at_field loaded_at_query \
    freshness quoting external overrides enabled semantic_model agg_time_dimension primary_entity derived_semantics \
    metrics entity dimension";

pub fn project_keys(file: &YamlFile, sections: &[&str]) -> Vec<String> {
    likely_typos(file, &file.root, PROJECT_KEYS.split_whitespace().chain(sections.iter().copied()))
}

pub fn property_keys(file: &YamlFile) -> Vec<String> {
    let mut warnings = likely_typos(file, &file.root, SECTIONS.split_whitespace());
    let known: Vec<_> = PROPERTIES.split_whitespace().collect();
    let mut entries = items_under(&file.root, &CHECKED_SECTIONS);
    while let Some(entry) = entries.pop() {
        warnings.extend(likely_typos(file, entry, known.iter().copied()));
        entries.extend(items_under(entry, &["tables", "versions", "columns"]));
    }
    warnings
}

fn items_under<'a>(node: &'a Node, keys: &[&str]) -> Vec<&'a Node> {
    keys.iter().filter_map(|key| node.get(key)?.as_list()).flatten().collect()
}

fn likely_typos<'a>(file: &YamlFile, map: &Node, known: impl Iterator<Item = &'a str> + Clone) -> Vec<String> {
    let slip = |key: &Node| {
        let typed = key.as_str().filter(|typed| !known.clone().any(|name| name == *typed))?;
        let meant = nearest(typed, known.clone()).filter(|meant| meant.len() > 1 && map.get(meant).is_none())?;
        Some(format!("The key `{typed}` ({}) has no effect; did you mean `{meant}`?", file.location(key)))
    };
    map.as_map().unwrap_or_default().iter().filter_map(|(key, _)| slip(key)).collect()
}
