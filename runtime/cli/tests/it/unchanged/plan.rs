//! `rabbet plan`.

use super::*;
use crate::support::on_both;

fn lines(project: &Project, arguments: &str, status: i32) -> Vec<String> {
    let run = project.rabbet(&format!("plan --quiet {arguments}")).exits_with(status);
    let squeezed = run.stdout.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    let seconds = regex::Regex::new(r"\d+\.\d\ds").unwrap();
    squeezed.filter(|line| !line.is_empty()).map(|line| seconds.replace(&line, "Ns").into_owned()).collect()
}

#[test]
fn a_plan_gives_each_nodes_fate_and_the_tables_that_no_node_owns() {
    on_both(|project| {
        let project = with_models(
            with_sources(project, &[]).with_file("seeds/rates.csv", "rate\n2\n"),
            &[
                ("staged", "{{ config(materialized='view') }} select * from @raw"),
                ("revenue", "select sum(amount * rate) as total from #staged , #rates"),
                ("report", "select * from #revenue"),
                ("dice", "select random() as r"),
                ("retired", "select 1 as n"),
            ],
        )
        .with_file("tests/positive.sql", "select * from {{ ref('report') }} where total < 0");
        project.rabbet(SKIPPING).exits_with(0);
        project.execute("update main.raw set amount = 11");
        std::fs::rename(project.path("models/retired.sql"), project.path("models/fresh.sql")).unwrap();
        assert_eq!(
            lines(&project, "", 0),
            [
                "run model dice its SQL calls `random`, which is not known to be pure; that costs Ns a run; \
                 if that only fills a column that need not be fresh, list the column under `audit_columns`",
                "run model fresh it does not exist",
                "skip model staged unchanged",
                "skip seed rates unchanged",
                "run model revenue main.raw changed",
                "maybe model report it runs if the work on main.revenue changes that",
                "maybe test positive it runs if the work on main.report changes that",
                "Planned 7 nodes, run: 3, maybe: 2, skip: 2.",
                "What sets the work off:",
                "main.raw changed: 1 to run, and 2 more that may",
                "revenue, report, positive",
                "it does not exist: 1 to run",
                "fresh",
                "it can never be skipped: 1 to run",
                "dice",
                "In the project's schemas, and owned by no node:",
                "table main.retired",
            ]
        );
        assert_eq!(
            lines(&project, "--select rates --full-refresh", 0)[0],
            "run seed rates a full refresh was asked for"
        );
    });
}

#[test]
fn a_plan_changes_nothing() {
    on_both(|project| {
        project.execute("create sequence main.turns");
        let jinja = |sql: &str| format!("{{% if execute %}}{{% do run_query(\"{sql}\") %}}{{% endif %}} select 1 as n");
        let project = with_models(
            with_sources(project, &[]),
            &[
                ("writes", &jinja("delete from main.raw")),
                ("draws", &jinja("select nextval('main.turns')")),
                ("elsewhere", "{{ config(schema='other') }} select 1 as n"),
                ("looks", "{% do run_query('select * from ' ~ ref('elsewhere')) %} select 1 as n"),
                ("broken", "{{ 1 / 0 if execute }}"),
                ("after", "select * from #broken"),
            ],
        )
        .with_settings("on-run-start: delete from main.raw");
        let held = "select table_schema::text, table_name::text from information_schema.tables \
            union all select schema_name::text, '' from information_schema.schemata order by 1, 2";
        let before = project.rows(held);

        let plan = lines(&project, "", 1).join("\n");
        for line in [
            "run model writes its Jinja runs SQL that is not a pure query",
            "run model looks it cannot be compiled until main_other.elsewhere has run",
            "fail model broken Compilation Error",
            "blocked model after",
            "run hooks were not run",
        ] {
            assert!(plan.contains(line), "{line}\n{plan}");
        }
        assert_eq!(project.rows(held), before);
        assert_eq!(project.rows("select count(*), nextval('main.turns') from main.raw"), [["1", "1"]]);
        assert!(!project.path("target").exists());
    });
}
