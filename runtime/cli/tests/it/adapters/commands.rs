//! `adapter new`, `build`, `install`, `list`, `inspect` and `remove`, and a project's pins.

use serde_json::{Value, json};

use super::Workshop;
use crate::support::Project;
use rabbet_test_support::http_server::{Answer, HttpServer};

const ANSWER: &str = "{% macro odd__type_string() %}'first'{% endmacro %}";

fn workshop() -> Workshop {
    let project = Project::on_duckdb()
        .with_table_model("seen", "select {{ dbt.type_string() }} as word, {{ dbt.right(\"'ab'\", 1) }} as ending");
    let workshop = Workshop::for_odd(project);
    workshop.build(json!({}), ANSWER).exits_with(0);
    workshop
}

fn checksum(workshop: &Workshop) -> String {
    rabbet_files::sha256_hex(&std::fs::read(workshop.0.path("odd/odd.wasm")).unwrap())
}

/// Serves the built adapter on loopback, and gives its URL.
fn serve(workshop: &Workshop) -> String {
    let body = std::fs::read(workshop.0.path("odd/odd.wasm")).unwrap();
    HttpServer::start(move |_| Answer::new(200, body.clone())).url + "/odd.wasm"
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
fn a_download_needs_the_right_checksum() {
    let workshop = workshop();
    let url = serve(&workshop);
    workshop.rabbet(&format!("adapter install {url}")).exits_with(2).prints("needs a checksum");
    workshop
        .rabbet(&format!("adapter install {url} --sha256 {}", "0".repeat(64)))
        .exits_with(2)
        .prints("nothing was installed");
    workshop.rabbet("adapter list").omits("odd");
    workshop.rabbet(&format!("adapter install {url} --sha256 {}", checksum(&workshop))).exits_with(0);
    workshop.rabbet("run").exits_with(0);
}

#[test]
fn a_pin_refuses_another_file_and_fetches_its_own() {
    let workshop = workshop();
    let (url, pinned) = (serve(&workshop), checksum(&workshop));
    workshop.rabbet(&format!("adapter install {url} --sha256 {pinned} --pin")).exits_with(0);
    let lock = format!("version: 1\nadapters:\n  odd:\n    sha256: \"{pinned}\"\n    source: \"{url}\"\n");
    assert_eq!(workshop.0.read("adapter-lock.yml"), lock);

    workshop.build(json!({}), &ANSWER.replace("first", "second")).exits_with(0);
    workshop.rabbet("adapter install odd/odd.wasm").exits_with(0);
    workshop.rabbet("run").exits_with(2).prints(&format!("not {pinned}"));
    workshop.rabbet("adapter install").exits_with(0);
    workshop.rabbet("run").exits_with(0);
    assert_eq!(workshop.0.rows("select word from seen"), [["first"]]);

    workshop.0.write("adapter-lock.yml", lock.replace("version: 1", "version: 2"));
    workshop.rabbet("run").exits_with(2).prints("upgrade rabbet");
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
        (json!({}), "\n{% macro odd__broken() %}{{ 1 + }}{% endmacro %}", "macros/odd.sql:2"),
    ] {
        workshop.build(differences, macros).exits_with(2).prints(complaint);
    }
    assert!(!workshop.0.path("odd/odd.wasm").exists());
    workshop.rabbet("adapter new odd").exits_with(2).prints("is taken");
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
