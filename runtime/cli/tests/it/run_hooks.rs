//! `on-run-start` and `on-run-end`.

use crate::support::{Project, on_both};

#[test]
fn end_hooks_see_each_result_and_the_schemas_built_in() {
    let settings = "on-run-start: create table main.audit (line text)
on-run-end:
  - \"{% for r in results %}insert into main.audit values ('{{ r.node.name }} {{ r.status }} \
{{ r.to_dict().timing[1].name }} {{ r.timing[0].started_at.year > 2000 }}');{% endfor %}\"
  - insert into main.audit values ('in {{ schemas | join }}')";
    on_both(|project| {
        let project = project
            .with_settings(settings)
            .with_model("good", "select 1 as id")
            .with_model("bad", "{{ config(schema='other') }} select nothing_there");
        project.rabbet("run").exits_with(1).prints("OK hook: demo.on-run-end.1").prints("3 project hooks");
        let lines = project.rows("select line from audit order by 1");
        assert_eq!(lines, [["bad error execute True"], ["good success execute True"], ["in main"]]);
    });
}

#[test]
fn a_failed_start_hook_skips_later_hooks_and_by_default_the_nodes() {
    let hooks = "on-run-start: [select nothing_there, select 1]";
    let project = Project::on_duckdb().with_settings(hooks).with_model("plain", "select 1 as id");
    project.rabbet("run").exits_with(1).prints("nothing_there");
    assert_eq!(project.statuses(), ["demo-on-run-start-0: error", "demo-on-run-start-1: skipped", "plain: skipped"]);

    let project = project.with_settings(&format!("{hooks}\nflags: {{skip_nodes_if_on_run_start_fails: false}}"));
    project.rabbet("run").exits_with(1);
    assert_eq!(project.result("plain")["status"], "success");
}

#[test]
fn an_end_hook_that_does_not_compile_still_leaves_the_results() {
    let project = Project::on_duckdb()
        .with_settings("on-run-end: \"{{ exceptions.raise_compiler_error('too late') if execute }}\"")
        .with_model("plain", "select 1 as id");
    project.rabbet("run").exits_with(2).prints("too late");
    assert_eq!(project.statuses(), ["plain: success"]);
}
