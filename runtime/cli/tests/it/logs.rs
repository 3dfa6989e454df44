//! What is printed, and what `logs/dbt.log` keeps.

use std::process::Stdio;

use crate::support::{Project, Run};

fn project() -> Project {
    Project::on_duckdb()
        .with_model("a", "{% if execute %}{{ log('aside') }}{{ print('answer') }}{% endif %} select 1 as n")
}

#[test]
fn levels_decide_what_is_printed_and_the_file_keeps_debug_lines() {
    let project = project();
    project.rabbet("run").exits_with(0).prints("Running with dbt=").prints("\nanswer\n").omits("aside");
    assert!(project.read("logs/dbt.log").contains("]: aside"));
    project.rabbet("run --debug").prints("aside");
    assert_eq!(project.rabbet("run --quiet").lines(), ["answer"]);
    assert_eq!(project.rabbet("run --log-level none").stdout, "");
}

#[test]
fn colour_is_for_a_terminal_or_on_request_and_stays_out_of_the_file() {
    let project = project();
    project.rabbet("run").exits_with(0).omits("\x1b[");
    project.rabbet("run --use-colors").prints("\x1b[32m");
    project.rabbet("run --use-colors --log-format json").omits("\\u001b");
    assert!(!project.read("logs/dbt.log").contains('\x1b'));
}

#[test]
fn json_lines_have_dbts_names_codes_and_node_info() {
    let project = project();
    let run = project.rabbet_with_env("--log-format json run", &[("DBT_ENV_CUSTOM_ENV_JOB", "7")]).exits_with(0);
    let result = &run.events("LogModelResult")[0];
    assert_eq!(result["info"]["code"], "Q012");
    assert_eq!(result["info"]["extra"]["JOB"], "7");
    assert_eq!(result["info"]["invocation_id"], project.artifact("run_results.json")["metadata"]["invocation_id"]);
    assert_eq!(result["data"]["node_info"]["unique_id"], "model.demo.a");
    assert_eq!(result["data"]["node_info"]["node_status"], "success");
    assert_eq!(run.events("PrintEvent")[0]["data"]["msg"], "answer");
    assert!(project.read("logs/dbt.log").contains(r#""name": "CommandCompleted""#));
}

#[test]
fn the_log_file_can_be_moved_rotated_or_left_out() {
    let project = project();
    project.rabbet("ls --log-level-file none").exits_with(0);
    for _ in 0..8 {
        project.rabbet("ls --log-path kept --log-file-max-bytes 400").exits_with(0);
    }
    assert!(!project.path("logs").exists());
    assert!(project.read("kept/dbt.log").contains("succeeded"));
    assert!(project.path("kept/dbt.log.5").exists() && !project.path("kept/dbt.log.6").exists());
}

#[test]
fn a_secret_is_masked_on_screen_and_in_the_file() {
    let project = project();
    project.rabbet_with_env("ls -s hunter2", &[("DBT_ENV_SECRET_KEY", "hunter2")]).prints("'*****'").omits("hunter2");
    assert!(!project.read("logs/dbt.log").contains("hunter2"));
}

#[test]
fn a_secret_is_masked_in_json_data_whether_it_is_a_text_a_key_or_a_number() {
    let meta = "{'text': 'pin 73914682', '73914682': 'key', 'number': 73914682}";
    let project = Project::on_duckdb().with_model("a", &format!("{{{{ config(meta={meta}) }}}} select 73914682 as n"));
    let run = project.rabbet_with_env("--log-format json --debug run", &[("DBT_ENV_SECRET_PIN", "73914682")]);
    let run = run.exits_with(0).prints("select ***** as n").omits("73914682");
    assert_eq!(
        run.events("LogModelResult")[0]["data"]["node_info"]["meta"],
        serde_json::json!({"text": "pin *****", "*****": "key", "number": "*****"})
    );
}

#[cfg(unix)]
#[test]
fn variables_that_are_not_utf_8_are_read_and_their_secrets_masked() {
    let bytes = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes;
    let project =
        Project::on_duckdb().with_model("a", "{{ print(env_var('PLACE') ~ ' ' ~ env_var('COPY')) }} select 1");
    let mut command = project.command("--log-format json compile");
    command.env(bytes(b"DBT_ENV_CUSTOM_ENV_\xff"), "1").env("PLACE", bytes(b"caf\xe9"));
    command.env("DBT_ENV_SECRET_KEY", bytes(b"hunter\xff2")).env("COPY", bytes(b"hunter\xff2"));
    Run::of(&mut command).exits_with(0).prints("caf\u{fffd} *****").omits("hunter");
}

#[test]
fn the_run_outlives_a_closed_pipe_and_a_log_that_cannot_be_written() {
    let project = project().with_file("logs", "a file is in the folder's way");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let run = Run::of(project.command("run").stdout(Stdio::from(writer))).exits_with(0);
    assert!(run.stderr.contains("standard output cannot") && run.stderr.contains("dbt.log cannot"), "{}", run.stderr);
    assert_eq!(project.rows("select n from a"), [["1"]]);
}

#[cfg(target_os = "linux")]
#[test]
fn an_answer_lost_to_a_full_disk_is_a_failure() {
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    Run::of(project().command("ls").stdout(full)).exits_with(2);
}
