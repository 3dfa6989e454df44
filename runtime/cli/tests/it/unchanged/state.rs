//! The records in the warehouse.

use super::*;
use crate::support::on_both;

fn totals(project: Project) -> Project {
    with_models(with_sources(project, &[]), &[("totals", "select amount + {{ var('extra', 0) }} as total from @raw")])
}

#[test]
fn runs_without_the_flag_and_failed_ones_outdate_nothing_in_silence() {
    on_both(|project| {
        let project = totals(project);
        project.rabbet("run").exits_with(0);
        assert_eq!(project.relation_type("_rabbet_builds"), None);
        assert_eq!(ran(&project), ["totals"]);
        project.rabbet("run --vars '{extra: 1}'").exits_with(0);
        assert_eq!(ran(&project), ["totals"]);
        (0..2).for_each(|_| drop(project.rabbet("run --skip-unchanged --vars '{extra: nonsense}'").exits_with(1)));

        std::fs::remove_dir_all(project.path("target")).unwrap();
        assert_eq!(ran(&project), NONE);
        project.rabbet("run --skip-unchanged --empty").exits_with(0);
        assert_eq!(ran(&project), ["totals"]);
        assert_eq!(project.rows("select total from main.totals"), [["10"]]);
    });
}

#[test]
fn a_record_of_another_format_or_a_damaged_one_proves_nothing() {
    on_both(|project| {
        let project = totals(project);
        assert_eq!(ran(&project), ["totals"]);
        for damage in ["format = 1", "format = 2", "format = 99", "record = '{'"] {
            project.execute(&format!("update main._rabbet_builds set {damage}"));
            assert_eq!(ran(&project), ["totals"]);
        }
        assert_eq!(project.rows("select relation, format from main._rabbet_builds"), [["totals", "3"]]);

        project.execute("drop table main._rabbet_builds; create table main._rabbet_builds (other integer)");
        project.rabbet(SKIPPING).exits_with(0).prints("could not be recorded");
    });
}

#[test]
fn the_projects_flag_turns_it_on_and_the_command_line_off() {
    let project = totals(Project::on_duckdb()).with_settings("flags: {skip_unchanged: true}");
    for (command, left_out) in [("run", 0), ("run", 1), ("run --no-skip-unchanged", 0)] {
        project.rabbet(command).exits_with(0);
        assert_eq!(names_where(&project, true).len(), left_out, "{command}");
    }
}

#[test]
fn without_transactions_everything_runs() {
    let project = totals(Project::on_duckdb()).with_profile(serde_json::json!({"disable_transactions": true}));
    (0..2).for_each(|_| assert_eq!(ran(&project), ["totals"]));
}
