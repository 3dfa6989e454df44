//! Change tokens: each kind of change is seen, and a table that has none is left out.

use rabbet_transport::Fetch;
use serde_json::json;

use super::{extracting, fresh, let_the_second_pass, settles_on};
use crate::support::Project;

/// Each table is made by its first SQL. After its second, the copy must be made again.
fn sees_each_change(origin: &Project, cases: &[(&str, &str, &str)]) {
    origin.execute("create table still (n int); insert into still values (1)");
    cases.iter().for_each(|(_, creation, _)| origin.execute(creation));
    let mut tables: Vec<_> = cases.iter().map(|(name, ..)| *name).chain(["still"]).collect();
    tables.sort_unstable();
    let project = extracting(Project::on_duckdb(), origin, &tables, json!({}));
    let_the_second_pass(origin);
    settles_on(&project, &tables);

    cases.iter().for_each(|(.., change)| origin.execute(change));
    let_the_second_pass(origin);
    project.rabbet("extract").exits_with(0);
    assert!(fresh(&project).iter().all(|name| name == "still"), "{:?}", fresh(&project));
    settles_on(&project, &tables);
}

/// The rows that came with the first row are only counted.
#[test]
fn postgres_sees_changes_that_keep_the_number_of_rows() {
    let changes = [
        ("first_updated", "update {} set n = 0 where n = 1"),
        ("other_updated", "update {} set n = 0 where n = 2"),
        ("later_updated", "update {} set n = 0 where n = 4"),
        ("replaced", "delete from {} where n = 2; insert into {} values (0)"),
        ("later_replaced", "delete from {} where n = 4; insert into {} values (0)"),
    ];
    let filled = "begin; create table {} as select generate_series(1, 3) as n; commit; insert into {} values (4)";
    let cases = changes.map(|(name, change)| (name, filled.replace("{}", name), change.replace("{}", name)));
    let cases: Vec<_> = cases.iter().map(|(name, creation, change)| (*name, &**creation, &**change)).collect();
    sees_each_change(&Project::on_postgres(), &cases);
}

#[test]
fn postgres_sees_changes_that_write_no_row() {
    sees_each_change(
        &Project::on_postgres(),
        &[
            (
                "labels",
                "create type mood as enum ('a'); create table labels as select 'a'::mood",
                "alter type mood rename value 'a' to 'b'",
            ),
            ("renamed", "create table renamed as select 1 as n", "alter table renamed rename n to m"),
            ("refilled", "create table refilled as select 1 as n, 2 as m", "alter table refilled drop m, add m int"),
            (
                "summed",
                "create table parts as select 1 as n; create materialized view summed as table parts",
                "update parts set n = 2; refresh materialized view summed",
            ),
            (
                "parted",
                "create table parted (n int) partition by list (n); create table one partition of parted default; insert into parted values (1)",
                "update one set n = 2",
            ),
        ],
    );
}

#[test]
fn duckdb_sees_changes_that_keep_counts_and_sums() {
    sees_each_change(
        &Project::on_duckdb(),
        &[
            (
                "swapped",
                "create table swapped as from (values (1, 2), (3, 4)) as v (a, b)",
                "update swapped set b = 6 - b",
            ),
            ("shifted", "create table shifted as select 'ab' as a, 'c' as b", "update shifted set a = 'a', b = 'bc'"),
            ("nulled", "create table nulled as select 'NULL' as a", "update nulled set a = null"),
            ("retyped", "create table retyped as select 1 as a", "alter table retyped alter a type bigint"),
        ],
    );
}

#[test]
pub fn mysql_sees_changes_that_leave_the_time_of_update_alone() {
    sees_each_change(
        &Project::on_mysql(),
        &[
            ("emptied", "create table emptied (n int); insert into emptied values (1)", "truncate emptied"),
            ("made", "create table made as select 1 as n", "update made set n = 2"),
            (
                "refilled",
                "create table refilled as select 1 as n, 2 as m",
                "alter table refilled drop m; alter table refilled add m int",
            ),
            (
                "swapped",
                "create table swapped as select 1 as n; create table twin as select 2 as n",
                "rename table swapped to aside, twin to swapped",
            ),
            (
                "parted",
                "create table parted (n int, a text, b text) partition by hash (n); insert into parted values (1, 'ab', 'c')",
                "update parted set a = 'a', b = 'bc'",
            ),
        ],
    );
}

#[test]
pub fn a_transaction_that_commits_late_is_seen() {
    for origin in [Project::on_postgres(), Project::on_mysql()] {
        let table = format!("{}.events", origin.database().schema());
        origin.execute("create table events (n int primary key); insert into events values (1), (2)");
        let project = extracting(Project::on_duckdb(), &origin, &["events"], json!({}));
        let (mut late, mut early) = (origin.database().connect(), origin.database().connect());
        late.run(&format!("begin; update {table} set n = 10 where n = 1"), Fetch::Nothing).unwrap();
        early.run(&format!("update {table} set n = 20 where n = 2"), Fetch::Nothing).unwrap();
        let_the_second_pass(&origin);
        project.rabbet("extract").exits_with(0);
        late.run("commit", Fetch::Nothing).unwrap();
        project.rabbet("extract").exits_with(0);
        assert_eq!(project.rows("select sum(n) from app__events"), [["30"]]);
    }
}

#[test]
fn what_has_no_token_is_always_copied_and_the_log_says_why() {
    let origin = Project::on_postgres();
    origin.execute(
        "create table guarded (n int); alter table guarded enable row level security; create view seen as select 1",
    );
    let project = extracting(Project::on_duckdb(), &origin, &["guarded", "seen"], json!({}));
    project.rabbet("extract").exits_with(0);
    let run = project.rabbet("extract").exits_with(0).omits("SKIPPED");
    run.prints("app.guarded: it has row security").prints("app.seen: it is a view");
}

#[test]
pub fn a_mysql_user_who_may_only_select_still_gets_tokens() {
    let origin = Project::on_mysql();
    let user = format!("{}@'127.0.0.1'", origin.database().schema());
    origin.execute(&format!(
        "create table kept as select 1 as n; create table moved as select 1 as n; create table plain engine = MyISAM as select 1 as n;
         create user {user} identified by 'secret'; grant select on * to {user}"
    ));
    let mut output = origin.database().output();
    (output["user"], output["password"]) = (origin.database().schema().into(), "secret".into());
    let project = extracting(Project::on_duckdb(), &origin, &["kept", "moved", "plain"], json!({})).with_origin(output);
    let first = project.rabbet("extract");
    origin.execute("update moved set n = 2");
    let second = project.rabbet("extract");
    origin.execute(&format!("drop user {user}"));
    first.exits_with(0);
    second.exits_with(0).prints("its engine is MyISAM");
    assert_eq!(fresh(&project), ["kept"]);
    assert!(!project.rows("select origin from _rabbet_extracts")[0][0].contains("secret"));
}
