//! A header comment is read, or the model fails. A view never takes its table's place unasked.

use crate::support::Project;

/// An incremental table whose one row nothing can make again.
fn with_history() -> Project {
    let project = Project::on_duckdb().with_model("events", "-- @materialized: incremental\nselect 1 as id");
    project.rabbet("run").exits_with(0);
    project
}

#[test]
fn each_way_of_writing_a_header_is_read() {
    let headers = [
        "{{ config(meta={'a': {'b': 1}}) }}\n-- @materialized: incremental",
        "{% set n = 2 %}\n-- @materialized: incremental",
        "/*\n * @materialized: incremental\n */",
        "--- @materialized: incremental",
        "-- @materialized incremental",
    ];
    let project = with_history();
    for header in headers {
        project.write("models/events.sql", format!("{header}\nselect 2 as id"));
        project.rabbet("run").exits_with(0);
    }
    assert_eq!(project.rows("select count(*), min(id) from events"), [["6", "1"]]);
}

#[test]
fn a_header_that_is_not_read_fails_its_model_before_any_change() {
    let models = [
        "\n-- @Materialized: incremental\nselect 2 as id",
        "\n-- @materialised: table\nselect 2 as id",
        "\n-- @materialized: incremental;\nselect 2 as id",
        "\n{# @materialized: incremental #}\nselect 2 as id",
        "select 2 as id\n-- @materialized: incremental",
        "-- @materialized: incremental\n-- @uniquekey: id\nselect 1 as id",
    ];
    let project = with_history();
    for model in models {
        project.write("models/events.sql", model);
        project.rabbet("run").exits_with(1).prints("(models/events.sql:2)").prints("is not read");
    }
    assert_eq!(project.rows("select id from events"), [["1"]]);
}

#[test]
fn a_comment_cannot_overrule_the_projects_config_where_rows_are_at_stake() {
    let project = with_history().with_settings("models: {+materialized: incremental, +unique_key: id}");
    for comment in ["@materialized: view", "@materialized: table", "@unique_key: other"] {
        project.write("models/events.sql", format!("-- {comment}\nselect 2 as id, 0 as other"));
        project.rabbet("run").exits_with(1).prints("the project's config sets it to");
    }
    project
        .write("models/events.sql", "-- @unique_key: [id]\n-- @Materialized: view\n-- @Schema: sales\nselect 2 as id");
    project.rabbet("run").exits_with(0);
    assert_eq!(project.rows("select id from events order by id"), [["1"], ["2"]]);
}
