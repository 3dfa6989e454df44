//! Downloads, git tags, pins and upgrades.

use std::process::Command;

use rabbet_test_support::http_server::{Answer, HttpServer};
use serde_json::json;

use super::Workshop;
use super::commands::{ANSWER, checksum, workshop};
use crate::support::{Project, Run};

/// Serves the built adapter on loopback, and gives its URL.
fn serve(workshop: &Workshop) -> String {
    let body = std::fs::read(workshop.0.path("odd/odd.wasm")).unwrap();
    HttpServer::start(move |_| Answer::new(200, body.clone())).url + "/odd.wasm"
}

/// Builds a release whose answer is its version, and gives its URL and its checksum.
fn release(workshop: &Workshop, version: &str) -> (String, String) {
    let about = json!({"version": version, "homepage": "https://example.com/odd"});
    workshop.build(about, &ANSWER.replace("first", version)).exits_with(0);
    (serve(workshop), checksum(workshop))
}

fn answer(workshop: &Workshop) -> String {
    workshop.rabbet("run").exits_with(0);
    workshop.0.rows("select word from seen")[0][0].clone()
}

fn forget_installed(workshop: &Workshop) {
    std::fs::remove_dir_all(workshop.0.path("data")).unwrap();
}

#[test]
fn a_download_needs_the_right_checksum() {
    let workshop = workshop();
    let url = serve(&workshop);
    workshop.rabbet(&format!("adapter inspect {url}")).exits_with(0).prints(&checksum(&workshop));
    workshop.rabbet(&format!("adapter install {url}")).exits_with(2).prints("needs a checksum");
    let wrong = format!("adapter install {url} --pin --sha256 {}", "0".repeat(64));
    workshop.rabbet(&wrong).exits_with(2).prints("nothing was installed");
    assert!(!workshop.0.path("data").exists() && !workshop.0.path("adapter-lock.yml").exists());
    workshop.rabbet(&format!("adapter install {url} --sha256 {}", checksum(&workshop))).exits_with(0);
    workshop.rabbet("run").exits_with(0);
}

#[test]
fn each_lock_file_gets_the_build_that_it_pins() {
    let workshop = workshop();
    let locks = ["1.0.0", "2.0.0"].map(|version| {
        let (url, sha256) = release(&workshop, version);
        workshop.rabbet(&format!("adapter install {url} --sha256 {sha256} --pin")).exits_with(0);
        let pin = format!("    version: \"{version}\"\n    sha256: \"{sha256}\"\n    source: \"{url}\"\n");
        assert_eq!(workshop.0.read("adapter-lock.yml"), format!("version: 2\nadapters:\n  odd:\n{pin}"));
        (version, workshop.0.read("adapter-lock.yml"))
    });
    for (version, lock) in &locks {
        workshop.0.write("adapter-lock.yml", lock);
        assert_eq!(answer(&workshop), *version);
        workshop.rabbet("adapter list").exits_with(0).prints(version).prints("https://example.com/odd");
    }
    workshop.0.write("adapter-lock.yml", locks[0].1.replace("version: 2", "version: 3"));
    workshop.rabbet("run").exits_with(2).prints("upgrade rabbet");
}

#[test]
fn deps_installs_the_pins_and_an_upgrade_moves_them() {
    let workshop = workshop();
    let (url, sha256) = release(&workshop, "1.0.0");
    workshop.rabbet(&format!("adapter install {url} --sha256 {sha256} --pin")).exits_with(0);
    forget_installed(&workshop);
    workshop.rabbet("run").exits_with(2).prints("`odd` 1.0.0 is not installed").prints("rabbet deps");
    workshop.rabbet("deps").exits_with(0).prints("odd 1.0.0");
    assert_eq!(answer(&workshop), "1.0.0");

    let (lock, (later_url, later)) = (workshop.0.read("adapter-lock.yml"), release(&workshop, "1.1.0"));
    workshop.rabbet(&format!("adapter upgrade odd --url {later_url} --sha256 {sha256}")).exits_with(2);
    assert_eq!(workshop.0.read("adapter-lock.yml"), lock);
    workshop.rabbet(&format!("adapter upgrade odd --url {later_url} --sha256 {later}")).exits_with(0);
    assert_eq!(answer(&workshop), "1.1.0");

    forget_installed(&workshop);
    workshop.0.write("adapter-lock.yml", lock.replace(&url, &later_url));
    workshop.rabbet("deps").exits_with(2).prints("nothing was installed");
    assert!(!workshop.0.path("data").exists());
}

#[test]
fn a_git_tag_is_installed_and_upgraded_to_the_latest_release() {
    let workshop = workshop();
    let tag = |version| {
        release(&workshop, version);
        let script = "rm odd.wasm && git init -q && git add . &&
            git -c user.name=t -c user.email=t@example.com commit -qm release && git tag v$0";
        Run::of(Command::new("sh").args(["-c", script, version]).current_dir(workshop.0.path("odd"))).exits_with(0);
    };
    ["1.9.0", "1.10.0", "2.0.0-rc.1"].into_iter().for_each(tag);
    workshop.rabbet("adapter install --git ./odd --tag v1.9.0 --pin").exits_with(0);
    assert_eq!(answer(&workshop), "1.9.0");
    workshop.rabbet("adapter upgrade odd").exits_with(0).prints("odd 1.10.0");
    forget_installed(&workshop);
    workshop.rabbet("deps").exits_with(0);
    assert_eq!(answer(&workshop), "1.10.0");
}

#[test]
fn the_first_lock_file_and_the_first_layout_still_work() {
    let workshop = workshop();
    workshop.0.write("data/rabbet/adapters/odd.wasm", std::fs::read(workshop.0.path("odd/odd.wasm")).unwrap());
    workshop
        .0
        .write("adapter-lock.yml", format!("version: 1\nadapters:\n  odd:\n    sha256: \"{}\"\n", checksum(&workshop)));
    assert_eq!(answer(&workshop), "first");
    release(&workshop, "2.0.0");
    workshop.rabbet("adapter install odd/odd.wasm").exits_with(0);
    assert_eq!(answer(&workshop), "first");
}

#[test]
fn an_installed_adapter_keeps_a_name_that_is_now_built_in() {
    let project = Project::on_duckdb().with_table_model("seen", "select {{ dbt.type_string() }} as word");
    let workshop = Workshop(project.with_profile(json!({"type": "redshift"})));
    workshop.build(json!({"name": "redshift"}), &ANSWER.replace("odd", "redshift")).exits_with(0);
    workshop.rabbet("adapter install odd/redshift.wasm").exits_with(0);
    assert_eq!(answer(&workshop), "first");
    workshop.rabbet("adapter remove redshift").exits_with(0);
    workshop.rabbet("adapter remove redshift").exits_with(2).prints("built in");
}
