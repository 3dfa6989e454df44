//! A project in a temporary folder, and the few built-in macros that parsing needs.

use std::path::Path;
use std::sync::Arc;

use rabbet_context::{RunInfo, TargetFacts};
use rabbet_contract::Descriptor;
use rabbet_manifest::{Manifest, Map, Value};
use rabbet_project::{BuiltInMacroFile, CacheRequest, LoadRequest, Loaded, ProjectFile, load};
use rabbet_report::Result;
use tempfile::TempDir;

const BUILT_IN: &str = "
{% macro generate_database_name(custom, node) %}{{ custom or target.database }}{% endmacro %}
{% macro generate_schema_name(custom, node) %}{{ target.schema }}{{ '_' ~ custom if custom }}{% endmacro %}
{% macro generate_alias_name(custom, node) %}{{ custom or node.name ~ ('_v' ~ node.version if node.version else '') }}{% endmacro %}
{% macro get_where_subquery(relation) %}{{ relation }}{% endmacro %}
{% macro is_incremental() %}{{ return(false) }}{% endmacro %}
{% test unique(model, column_name) %}{% endtest %}
{% test not_null(model, column_name) %}{% endtest %}
{% test relationships(model, column_name, to, field) %}{% endtest %}
{% test accepted_values(model, column_name, values) %}{% endtest %}
";

pub struct Folder(TempDir);

/// The project `demo`, unless the files hold another `dbt_project.yml`.
pub fn project(files: &[(&str, &str)]) -> Folder {
    let folder = Folder(TempDir::new().unwrap());
    for (path, text) in [("dbt_project.yml", "name: demo")].iter().chain(files) {
        let path = folder.path().join(path);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, text).unwrap();
    }
    folder
}

pub fn run() -> Arc<RunInfo> {
    Arc::default()
}

pub fn json(value: &impl serde::Serialize) -> Value {
    serde_json::to_value(value).unwrap()
}

impl Folder {
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    pub fn load(&self) -> Result<Loaded> {
        self.load_with(run(), None)
    }

    pub fn load_with(&self, run: Arc<RunInfo>, cache: Option<CacheRequest>) -> Result<Loaded> {
        let values: Map = serde_json::from_str(r#"{"name": "dev", "database": "db", "schema": "main"}"#).unwrap();
        let project = ProjectFile::read(self.path())?.render(&run, Some(&values))?;
        let descriptor = Arc::new(Descriptor { name: "plain".into(), ..Descriptor::default() });
        let target =
            TargetFacts { descriptor, values, database: Some("db".into()), schema: "main".into(), offline: None };
        let built_in_macros = vec![BuiltInMacroFile { package: "dbt", path: "macros/all.sql", text: BUILT_IN }];
        load(LoadRequest { project: &project, run, target, built_in_macros, version_check: true, cache })
    }

    pub fn manifest(&self) -> Manifest {
        self.load().unwrap_or_else(|error| panic!("{error}")).manifest
    }

    #[track_caller]
    pub fn fails_with(&self, phrases: &[&str]) -> String {
        let error = self.load().err().expect("the project should not parse").to_string();
        phrases.iter().for_each(|phrase| assert!(error.contains(phrase), "`{phrase}` is not in:\n{error}"));
        error
    }
}
