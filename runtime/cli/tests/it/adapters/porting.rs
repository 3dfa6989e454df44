//! `adapter port`, on a made-up adapter of dbt's, and the profiles that its users have.

use serde_json::json;

use super::Workshop;
use crate::support::Project;

const PYTHON: &str = r#"open("was_run", "w")
Plugin = AdapterPlugin(adapter=TideAdapter, dependencies=["postgres"])

class TideCredentials(PostgresCredentials):
    api_key: Optional[str] = None
    row_cap: int = 10
    _ALIASES = {"cap": "row_cap"}

class TideRelation(PostgresRelation):
    def shard(self): ...

class TideAdapter(PostgresAdapter):
    @available
    def drain(self): ...
    @available.parse_none
    def flood(self): ...
"#;
const MACROS: &str = "{% macro tide__type_string() %}{{ target.row_cap }}{% endmacro %}
{% macro tide__hash(field) %}{{ adapter.drain() }}{{ this.shard() }}{% endmacro %}
{% macro tide__get_columns_in_relation(relation) %}{% endmacro %}
{% macro tide__ebb() %}{% endmacro %}";

#[test]
fn a_port_builds_as_it_is_and_lists_what_is_left() {
    let project = Project::on_postgres()
        .with_profile(json!({"type": "odd", "cap": 7, "api_key": "kept-to-ourselves"}))
        .with_table_model("seen", "select {{ dbt.type_string() }} as found")
        .with_file("package/src/dbt/adapters/tide/__init__.py", PYTHON)
        .with_file("package/src/dbt/include/tide/macros/all.sql", MACROS);
    let workshop = Workshop(project);
    workshop.rabbet("adapter port models").exits_with(2).prints("holds no adapter");
    workshop.rabbet("adapter port package --name odd").exits_with(0);
    let list = workshop.0.read("odd/PORTING.md");
    for item in [
        "`adapter.drain` is called at macros/all.sql:2, and written at __init__.py:14",
        "`adapter.flood`",
        "`relation.shard`",
        "`odd__ebb` (macros/all.sql:4)",
        "`Metadata::Columns`",
    ] {
        assert!(list.contains(item), "{item} is not in {list}");
    }
    assert!(!list.contains("type_string") && !workshop.0.path("was_run").exists());

    // With a parent and no Rust, the build needs no toolchain.
    std::fs::remove_file(workshop.0.path("odd/Cargo.toml")).unwrap();
    workshop.rabbet("adapter build odd").exits_with(0);
    workshop.rabbet("adapter install odd/odd.wasm").exits_with(0);
    workshop.rabbet("debug").exits_with(0).omits("kept-to-ourselves");
    workshop.rabbet("run").exits_with(0);
    assert_eq!(workshop.0.rows("select found from seen"), [["7"]]);
}

#[test]
fn a_profile_keeps_its_own_words_and_its_default_port() {
    let project = Project::on_postgres();
    let usual = project.database().output();
    let fields = json!([
        {"name": "host", "aliases": ["server"]},
        {"name": "user", "aliases": ["UID"]},
        {"name": "password", "aliases": ["PWD"]},
        {"name": "port", "required": false, "default": usual["port"]},
    ]);
    let workshop = Workshop::with_adapter(project, json!({"profile": fields}), "");
    let output = json!({
        "type": "odd", "server": usual["host"], "UID": usual["user"], "PWD": usual["password"],
        "dbname": usual["database"], "schema": usual["schema"],
    });
    workshop.0.write("profiles.yml", json!({"demo": {"target": "dev", "outputs": {"dev": output}}}).to_string());
    workshop.rabbet("debug --connection").exits_with(0);
}
