//! By meaning and by column.

use super::*;
use crate::support::on_both;

#[test]
fn a_comment_or_a_new_layout_rebuilds_nothing() {
    on_both(|project| {
        let project =
            with_models(with_sources(project, &[]), &[("totals", "select 'a  b' as label, amount from @raw")]);
        assert_eq!(ran(&project), ["totals"]);
        project
            .rewrite_model("totals", &expanded("-- One row.\nselect\n  'a  b' as label,amount /* cents */\nfrom @raw"));
        assert_eq!(ran(&project), NONE);
        project.rewrite_model("totals", &expanded("select 'a b' as label, amount from @raw"));
        assert_eq!(ran(&project), ["totals"]);
    });
}

#[test]
fn only_the_readers_of_a_changed_column_run() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("staged", "{{ config(materialized='view') }} select id, amount * 2 as doubled from @raw"),
                ("copied", "select * from @raw"),
                ("counted", "select count(*) as n from #copied"),
                ("filtered", "select id from #staged where doubled > 20"),
                ("ids", "with everything as (select * from #staged ) select id from everything"),
                ("paired", "select max(id * amount) as best from #copied"),
            ],
        );
        project.execute("insert into main.raw values (2, 20)");
        assert_eq!(skipped(&project), NONE);
        // Each column keeps its values, in other rows.
        project.execute("update main.raw set amount = 30 - amount");
        assert_eq!(ran(&project), ["copied", "filtered", "paired"]);
        assert_eq!(project.rows("select id, best from main.filtered, main.paired"), [["1", "20"]]);
        assert_eq!(ran(&project), NONE);

        project.execute("alter table main.raw add column note text");
        assert_eq!(ran(&project), ["copied", "staged"]);
    });
}

#[test]
fn a_rebuild_that_gives_the_same_rows_in_another_order_stops_there() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("sorted", "select * from @raw order by id {{ var('way', 'asc') }}"),
                ("copied", "select * from #sorted"),
            ],
        );
        project.execute("insert into main.raw values (2, 20)");
        assert_eq!(skipped(&project), NONE);
        project.rabbet("run --skip-unchanged --vars '{way: desc}'").exits_with(0);
        assert_eq!(names_where(&project, false), ["sorted"]);
    });
}

#[test]
fn a_new_type_in_an_unread_column_fails_the_model_as_a_full_run_does() {
    on_both(|project| {
        let sql = "with priced as (select id, amount * 2 as doubled from @raw ) select id from priced";
        let project = with_models(with_sources(project, &[]), &[("ids", sql)]);
        assert_eq!(ran(&project), ["ids"]);
        project.execute("alter table main.raw alter amount type text");
        project.rabbet(SKIPPING).exits_with(1);
    });
}

#[test]
fn an_audit_column_need_not_be_fresh_where_the_user_says_so() {
    on_both(|project| {
        let stamped =
            |config: &str| format!("{{{{ config({config}) }}}} select id, amount, now() as built_at from @raw");
        let keyed = "materialized='incremental', audit_columns='built_at', unique_key";
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("listed", &stamped("audit_columns=['built_at']")),
                ("in_meta", &stamped("meta={'audit_columns': ['built_at']}")),
                ("upserted", &stamped(&format!("{keyed}='id'"))),
                ("keyed_by_it", &stamped(&format!("{keyed}='built_at'"))),
                ("filtering", &(stamped("audit_columns=['built_at']") + " where now() is not null")),
                ("unlisted", &stamped("")),
                ("reads_it", "select max(built_at) as latest from #unlisted"),
                ("reads_others", "select sum(amount) as total from #unlisted"),
            ],
        );
        assert_eq!(skipped(&project), NONE);
        assert_eq!(ran(&project), ["filtering", "keyed_by_it", "reads_it", "unlisted"]);
        project.execute("update main.raw set amount = 11");
        assert_eq!(skipped(&project), NONE);
    });
}

#[test]
fn an_audit_column_may_be_filled_by_jinja() {
    on_both(|project| {
        let stamped = |config: &str, rest: &str| {
            format!(
                "{{{{ config(audit_columns={config}) }}}} select id, '{{{{ invocation_id }}}}' as run_id, \
                 timestamp '{{{{ run_started_at.strftime('%Y-%m-%d %H:%M:%S') }}}}' as built_on, \
                 cast('{{{{ run_started_at }}}}' as timestamptz) as built_at from @raw {rest}"
            )
        };
        let all = "['run_id', 'built_on', 'built_at']";
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("listed", &stamped(all, "")),
                ("partly", &stamped("['built_on', 'built_at']", "")),
                ("filtering", &stamped(all, "where '{{ invocation_id }}' is not null")),
            ],
        );
        assert_eq!(skipped(&project), NONE);
        assert_eq!(ran(&project), ["filtering", "partly"]);
        project.execute("update main.raw set id = 2");
        assert_eq!(skipped(&project), NONE);
    });
}

#[test]
fn a_duckdb_table_that_is_stored_as_it_was_is_not_scanned() {
    let project = with_models(with_sources(Project::on_duckdb(), &[]), &[("copied", "select * from @raw")]);
    let scans = || project.rabbet("run --skip-unchanged --debug").exits_with(0).stdout.matches("as scanned").count();
    assert_eq!([scans(), scans(), scans()], [2, 1, 0]);
    assert_eq!(names_where(&project, true), ["copied"]);
    for change in ["update main.raw set amount = 11", "update main.copied set amount = 12"] {
        project.execute(change);
        assert_eq!(ran(&project), ["copied"]);
        assert_eq!(project.rows("select amount from main.copied"), [["11"]]);
        assert_eq!([scans(), scans()], [1, 0]);
    }
}

#[test]
fn a_large_table_is_scanned_once_in_a_run() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("ids", "select md5(id::text) as id from @raw"),
                ("sums", "select md5(amount::text) as amount from @raw"),
            ],
        );
        project.execute("insert into main.raw select n, n from generate_series(1, 110000) as g (n); analyze main.raw");
        project.rabbet(SKIPPING).exits_with(0);
        let log = project.rabbet("run --skip-unchanged --debug").exits_with(0).stdout;
        let scans = log.split("On model.").filter(|sent| sent.contains("count(*)") && sent.contains(r#""raw""#));
        assert!(scans.count() <= 1, "{log}");
        assert_eq!(names_where(&project, true), ["ids", "sums"]);
    });
}

#[test]
fn a_scan_that_costs_more_than_its_readers_is_not_made() {
    on_both(|project| {
        let project = with_models(with_sources(project, &[]), &[("peek", "select id from @raw where id = 1")]);
        project.execute("insert into main.raw select 2, n from generate_series(1, 110000) as g (n); analyze main.raw");
        assert_eq!(ran(&project), ["peek"]);
        project.execute(
            r#"update main._rabbet_builds set record = replace(record, '"scan_millis":', '"scan_millis":99999')"#,
        );
        for _ in 0..2 {
            project.rabbet("run --skip-unchanged --debug").exits_with(0).prints("checking main.raw would cost more");
            assert_eq!(names_where(&project, false), ["peek"]);
        }
    });
}
