//! `adapter new`, `build`, `install`, `list`, `inspect` and `remove`.

use serde_json::{Value, json};

use super::Workshop;
use crate::support::Project;

pub const ANSWER: &str = "{% macro odd__type_string() %}'first'{% endmacro %}";

pub fn workshop() -> Workshop {
    let project = Project::on_duckdb()
        .with_table_model("seen", "select {{ dbt.type_string() }} as word, {{ dbt.right(\"'ab'\", 1) }} as ending");
    let workshop = Workshop::for_odd(project);
    workshop.build(json!({}), ANSWER).exits_with(0);
    workshop
}

pub fn checksum(workshop: &Workshop) -> String {
    rabbet_files::sha256_hex(&std::fs::read(workshop.0.path("odd/odd.wasm")).unwrap())
}

#[test]
fn an_adapter_is_installed_used_listed_inspected_and_removed() {
    let workshop = workshop();
    workshop.rabbet("run").exits_with(2).prints("no adapter is named `odd`");
    workshop.rabbet("adapter install odd/odd.wasm").exits_with(0).prints(&checksum(&workshop));
    workshop.rabbet("run").exits_with(0);
    assert_eq!(workshop.0.rows("select * from seen"), [["first", "b"]]);

    workshop.rabbet("adapter list").exits_with(0).prints("built in").prints(&checksum(&workshop));
    let facts: Value = serde_json::from_str(&workshop.rabbet("adapter inspect odd").exits_with(0).stdout).unwrap();
    assert_eq!([&facts["descriptor"]["transport"], &facts["macros"][0]["text"]], ["duckdb", ANSWER]);

    workshop.rabbet("adapter remove odd").exits_with(0);
    workshop.rabbet("adapter remove odd").exits_with(2).prints("no adapter is named `odd`");
    workshop.rabbet("adapter remove duckdb").exits_with(2).prints("built in");
    workshop.rabbet("run").exits_with(2);
}

#[test]
fn the_macros_of_its_parent_count_as_built_in() {
    let workshop = workshop();
    workshop.rabbet("adapter install odd/odd.wasm").exits_with(0);
    workshop.rabbet("docs generate").exits_with(0);
    assert!(!workshop.0.read("target/index.html").contains("macro.dbt_duckdb."));

    let mut earlier = workshop.0.artifact("manifest.json");
    earlier["macros"] = json!({});
    workshop.0.write("saved/manifest.json", earlier.to_string());
    workshop.rabbet("ls --select state:modified --state saved").exits_with(0).omits("demo.seen");
}

#[test]
fn the_capabilities_of_the_first_contract_still_build_and_answer() {
    let differences = json!({"capabilities": {"grants": true, "keyed_microbatch": true}});
    let workshop = Workshop::with_adapter(Project::on_duckdb(), differences, "");
    let names = "['grants', 'keyed_microbatch', 'keyed_tables', 'microbatch']";
    let answers = format!("{{% for name in {names} %}}{{{{ adapter.capability(name) }}}} {{% endfor %}}");
    workshop.0.write("models/one.sql", format!("select '{answers}' as answers"));
    workshop.rabbet("run").exits_with(0);
    assert_eq!(workshop.0.rows("select answers from one"), [["True True False merge_on_key "]]);
}

#[test]
fn a_build_names_the_authors_mistake() {
    let workshop = Workshop::for_odd(Project::on_duckdb());
    for (differences, macros, complaint) in [
        (json!({"capabilities": {"indices": true}}), "", "`capabilities.indices` is no key"),
        (json!({"name": "../up"}), "", "cannot be named"),
        (json!({"name": "postgres"}), "", "is built in"),
        (json!({"parent": "postgress"}), "", "cannot load its parent"),
        (json!({"transport": "pigeon"}), "", "no transport is named `pigeon`"),
        (json!({"overrides": ["probe"]}), "", "overrides `probe`, which its code does not export"),
        (json!({"overrides": ["mrege"]}), "", "did you mean `merge`"),
        (json!({"proof": {"parser": "nope"}}), "", "no dialect of sqlparser's"),
        (json!({"version": "one"}), "", "three numbers"),
        (json!({"least_rabbet": "999.0.0"}), "", "needs rabbet 999.0.0 or later"),
        (json!({"profile": [{"name": "place", "slot": "pth"}]}), "", "`slot` cannot name `pth`"),
        (json!({}), "\n{% macro odd__broken() %}{{ 1 + }}{% endmacro %}", "macros/odd.sql:2"),
    ] {
        workshop.build(differences, macros).exits_with(2).prints(complaint);
    }
    assert!(!workshop.0.path("odd/odd.wasm").exists());
    workshop.rabbet("adapter new odd").exits_with(2).prints("is taken");
}

#[test]
fn a_build_warns_of_macros_that_nothing_would_call() {
    let macros = "{% macro odd__datadd() %}{% endmacro %}{% macro odd__list_schemas() %}{% endmacro %}";
    let built = Workshop::for_odd(Project::on_duckdb()).build(json!({}), &format!("{macros}{ANSWER}")).exits_with(0);
    built.prints("did you mean `odd__dateadd`").prints("`Metadata::Schemas`").omits("type_string");
}

#[test]
fn it_adds_members_to_relations_and_columns() {
    let members = json!({"relations": {"members": ["shout", "beside()"]}, "columns": {"members": ["is_key"]}});
    let macros = "{% macro odd__relation_shout(it) %}{% do return(it.identifier | upper) %}{% endmacro %}
        {% macro odd__relation_beside(it, name) %}{% do return(it.incorporate(path={'identifier': name})) %}{% endmacro %}
        {% macro odd__column_is_key(it) %}{% do return(it.name == 'id') %}{% endmacro %}";
    let model = "select '{{ this.beside('other').shout }} {{ api.Column('id', 'int').is_key }}' as found";
    let workshop = Workshop::with_adapter(Project::on_duckdb().with_table_model("seen", model), members, macros);
    workshop.rabbet("run").exits_with(0);
    assert_eq!(workshop.0.rows("select found from seen"), [["OTHER True"]]);
}

#[test]
fn a_file_that_is_no_adapter_is_not_installed_and_a_damaged_one_can_be_removed() {
    let workshop = Workshop::for_odd(Project::on_duckdb().with_file("page.wasm", "<html>"));
    workshop.rabbet("adapter install page.wasm").exits_with(2).prints("is not a WebAssembly component");
    workshop.smuggle(rabbet_plugin::EMPTY_COMPONENT.to_vec(), json!({"parent": "odd"}));
    workshop.rabbet("adapter list").exits_with(0).prints("unusable").prints("extends itself");
    workshop.rabbet("adapter remove odd").exits_with(0);
}

/// Each was `rabbet adapter new released`, built against its version of the contract, and is never built again.
#[test]
fn an_adapter_of_each_released_contract_still_works() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/contracts");
    assert!(std::path::Path::new(&format!("{folder}/{}.wasm", rabbet_contract::CONTRACT_VERSION)).exists());
    for file in std::fs::read_dir(folder).unwrap() {
        let workshop = Workshop(Project::on_postgres().with_profile(json!({"type": "released"})));
        workshop.rabbet(&format!("adapter install '{}'", file.unwrap().path().display())).exits_with(0);
        workshop.rabbet("adapter test --select basics/catalog property/one-key tokens/writes").exits_with(0);
    }
}
