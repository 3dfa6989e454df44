//! Users' text stays text, and secrets stay out of all that is written.

use std::path::Path;

use serde_json::json;

use crate::support::{Project, on_both};

const ODD: &str = r#"a'; drop table x; -- "b" \ $$ */ %s ?"#;

#[test]
fn odd_characters_in_cells_names_descriptions_and_comments_stay_text() {
    on_both(|project| {
        let cell = format!("\"{}\"", ODD.replace('"', "\"\""));
        let comment = json!(ODD.replace("*/", "/*"));
        let properties = json!({"seeds": [{"name": "odd", "description": ODD, "columns": [{"name": ODD, "quote": true, "description": ODD}]}]});
        let project = project
            .with_settings(&format!(
                "query-comment: {comment}\nseeds: {{+persist_docs: {{relation: true, columns: true}}}}"
            ))
            .with_file("seeds/odd.csv", format!("{cell}\n{cell}\n"))
            .with_file("seeds/odd.yml", properties.to_string());
        for _ in 0..2 {
            project.rabbet("seed").exits_with(0);
        }
        assert_eq!(project.rows(&format!("select {cell} from odd")), [[ODD]]);
        project.rabbet("docs generate").exits_with(0);
        assert_eq!(project.artifact("catalog.json")["nodes"]["seed.demo.odd"]["columns"][ODD]["comment"], ODD);

        let project = project.with_settings("query-comment: '*/ drop table odd; /*'");
        project.rabbet("seed").exits_with(2).prints("would end it early");
    });
}

fn assert_absent(secret: &str, folder: &Path) {
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        match path.is_dir() {
            true => assert_absent(secret, &path),
            false => {
                assert!(!String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(secret), "{}", path.display())
            }
        }
    }
}

#[test]
fn a_secret_reaches_no_log_error_or_artifact() {
    let secret = "s3cr3t_word";
    let project = Project::on_postgres()
        .with_model("fine", "{{ log(var('key'), info=true) }} select '{{ var('key') }}' as a")
        .with_model("broken", "select {{ var('key') }}")
        .with_file("models/schema.yml", "models: [{name: fine, description: \"{{ var('key') }}\"}]");
    for command in ["build --debug", "build --log-format json", "docs generate"] {
        let arguments = format!("{command} --vars '{{key: {secret}}}'");
        project.rabbet_with_env(&arguments, &[("DBT_ENV_SECRET_KEY", secret)]).prints("*****").omits(secret);
    }
    ["target", "logs"].iter().for_each(|folder| assert_absent(secret, &project.path(folder)));

    let project = project.with_profile(json!({"password": secret}));
    for command in ["debug", "run -s fine --debug", "docs generate --no-compile"] {
        project
            .rabbet(&format!("{command} --vars '{{key: a}}'"))
            .prints("password authentication failed")
            .omits(secret);
    }
    project.write("profiles.yml", format!("demo: {{outputs: [password: {secret}}}"));
    project.rabbet("run").exits_with(2).prints("profiles.yml:1").omits(secret);
    ["target", "logs"].iter().for_each(|folder| assert_absent(secret, &project.path(folder)));
}
