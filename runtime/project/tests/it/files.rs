use crate::support::project;

#[test]
fn hidden_and_ignored_files_are_passed_over() {
    let broken = "{% if";
    let manifest = project(&[
        (".dbtignore", "drafts/\n*_old.sql\n!kept_old.sql"),
        ("models/drafts/a.sql", broken),
        ("models/b_old.sql", broken),
        ("models/.c.sql", broken),
        ("models/#d.sql", broken),
        ("models/kept_old.sql", "select 1"),
        ("models/two words/LOUD.SQL", "select 1"),
        ("models/s.YAML", "models: [{name: LOUD, description: found}]"),
        ("tests/fixtures/rows.sql", "select 1"),
    ])
    .manifest();
    assert_eq!(manifest.nodes.keys().collect::<Vec<_>>(), ["model.demo.kept_old", "model.demo.LOUD"]);
    assert_eq!(manifest.nodes[1].fqn, ["demo", "two words", "LOUD"]);
    assert_eq!(manifest.nodes[1].description, "found");
}

#[test]
fn code_runs_clean_and_is_written_as_saved() {
    let manifest = project(&[("models/a.sql", "\u{feff}select 1\r\nfrom x\r\n")]).manifest();
    assert_eq!(manifest.nodes[0].raw_code, "select 1\nfrom x");
    assert_eq!(crate::support::json(&manifest.nodes[0])["raw_code"], "\u{feff}select 1\r\nfrom x");
}

#[cfg(unix)]
#[test]
fn a_package_may_be_a_link_to_a_folder_that_holds_the_project() {
    let repository = project(&[
        ("dbt_project.yml", "name: outer"),
        ("models/a.sql", "select 1"),
        ("dbt_packages/.keep", ""),
        ("inner/dbt_project.yml", "name: inner"),
        ("inner/models/b.sql", "{{ ref('a') }}"),
    ]);
    std::os::unix::fs::symlink("../inner", repository.path().join("dbt_packages/inner")).unwrap();
    std::os::unix::fs::symlink("..", repository.path().join("models/loop")).unwrap();
    assert_eq!(repository.manifest().nodes["model.inner.b"].depends_on.nodes, ["model.outer.a"]);
}

#[test]
fn a_python_model_has_its_edges_and_configs() {
    let code = "def model(dbt, session):\n    # dbt.ref('no')\n    dbt.config(tags=['py'],  # why\n      alias='p')\n    \
                text = \"dbt.ref('nor')\"\n    return dbt.ref(\"a\").join(f\"{dbt.ref('b')}\")";
    let manifest = project(&[("models/a.sql", ""), ("models/b.sql", ""), ("models/p.py", code)]).manifest();
    let node = &manifest.nodes["model.demo.p"];
    assert_eq!(node.depends_on.nodes, ["model.demo.b", "model.demo.a"]);
    assert_eq!((node.config.materialized.as_str(), &node.tags[0][..]), ("table", "py"));
}

#[test]
fn the_space_around_a_property_file_is_dropped() {
    let properties = "\n version: 2\nmodels:\n  - name: pets\n    description: |\n      All of them.\n\n";
    let manifest = project(&[("models/pets.sql", "select 1"), ("models/pets.yml", properties)]).manifest();
    assert_eq!(manifest.nodes["model.demo.pets"].description, "All of them.");
}

#[test]
fn a_dot_in_a_resource_path_is_no_part_of_a_tests_fqn() {
    let properties = "models: [{name: a, data_tests: [{unique: {name: t, column_name: id}}]}]
unit_tests: [{name: u, model: a, given: [], expect: {rows: []}}]";
    let manifest = project(&[
        ("dbt_project.yml", "name: demo\nmodel-paths: [./models]"),
        ("models/marts/a.sql", ""),
        ("models/marts/a.yml", properties),
    ])
    .manifest();
    assert_eq!(manifest.nodes[1].fqn, ["demo", "marts", "t"]);
    assert_eq!(manifest.unit_tests[0].fqn, ["demo", "marts", "a", "u"]);
}
