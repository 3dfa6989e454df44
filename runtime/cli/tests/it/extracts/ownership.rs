//! An extract replaces only a table that an extract made.

use serde_json::json;

use super::copies::{TARGETS, origin};
use super::{extracting, fresh};
use crate::support::Project;

#[test]
fn a_table_or_view_of_someone_elses_is_left_alone() {
    for target in TARGETS {
        let origin = origin();
        let project = extracting(target(), &origin, &["orders", "other"], json!({}));
        project.execute("create table app__orders as select 7 as id; create view app__other as select 8 as n");
        for command in ["extract", "extract --full-refresh"] {
            project.rabbet(command).exits_with(1).prints("is in the way");
            assert_eq!(project.statuses(), ["app.orders: error", "app.other: error"]);
            assert_eq!(project.rows("select * from app__orders, app__other"), [["7", "8"]]);
        }
        project.execute("drop table app__orders; drop view app__other");
        project.rabbet("extract").exits_with(0);
    }
}

#[test]
fn a_copy_with_a_row_of_the_first_format_is_copied_once_more() {
    for target in TARGETS {
        let origin = origin();
        let project = extracting(target(), &origin, &["orders"], json!({}));
        project.rabbet("extract").exits_with(0);
        project.execute(
            r#"update _rabbet_extracts set format_version = 1, token = '0cc175b9c0f1b6a831c399e269772661',
              declaration = '{"from":"orders","to":"app__orders","max_rows":null,"max_bytes":null}'"#,
        );
        for expected in [&[][..], &["orders"]] {
            project.rabbet("extract").exits_with(0);
            assert_eq!(fresh(&project), expected);
        }
        assert_eq!(project.rows("select source, format_version from _rabbet_extracts"), [["app.orders", "2"]]);
    }
}

/// The run stops after the swap, where the source's earlier row has gone and its new one is not yet written.
#[test]
fn without_transactions_a_copy_whose_row_was_never_written_is_still_a_copy() {
    let stop = "{% macro default__rabbet_delete_rows(relation, condition) %}
        {% do run_query('delete from %s where %s' % (relation, condition)) %}
        {% if var('stops', false) %}{% do exceptions.raise_compiler_error('stopped') %}{% endif %}
    {% endmacro %}";
    let targets = [
        Project::on_duckdb().with_profile(json!({"disable_transactions": true})),
        Project::on_postgres().with_profile(json!({"autocommit": true})),
        Project::on_mysql(),
    ];
    for target in targets {
        let origin = origin();
        let project = extracting(target, &origin, &["orders"], json!({})).with_file("macros/stop.sql", stop);
        for state in ["paid", "sent"] {
            origin.execute(&format!("update orders set state = '{state}'"));
            project.rabbet("extract --vars '{stops: true}'").exits_with(1).prints("stopped");
            assert_eq!(project.rows("select state from app__orders"), [[state]]);
            project.rabbet("extract").exits_with(0).omits("SKIPPED");
            assert_eq!(project.rows("select source from _rabbet_extracts"), [["app.orders"]]);
        }
    }
}
