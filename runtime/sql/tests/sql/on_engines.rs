//! Holds the resolver to real engines: nothing that it calls unread may change a wanted value.

use std::collections::BTreeSet;

use rabbet_sql::{Columns, Reader, Wanted, meaning};
use rabbet_test_support::{Queries, open};
use rabbet_transport::{Cell, Connection, Fetch};
use serde_json::json;

use crate::descriptor;
use crate::dice::Dice;
use crate::random_queries::{Author, TABLES};

const QUERIES: usize = 200;
const ROWS: usize = 7;

/// For each table, its columns' values.
type Data = [[[&'static str; ROWS]; 6]; 2];

fn values(dice: &mut Dice) -> [&'static str; ROWS] {
    [(); ROWS].map(|()| dice.pick(&["0", "1", "1", "2", "2", "3", "11", "null"]))
}

fn fill(db: &mut Box<dyn Connection>, data: &Data) {
    let statements = TABLES.iter().zip(data).map(|((name, _), columns)| {
        let rows = (0..ROWS).map(|row| format!("({})", columns.map(|column| column[row]).join(", ")));
        format!("delete from {name}; insert into {name} values {};", Vec::from_iter(rows).join(", "))
    });
    db.exec(&String::from_iter(statements));
}

fn columns_of(parts: &[String]) -> Option<Vec<String>> {
    TABLES.iter().find(|(name, _)| parts == [*name]).map(|(_, columns)| columns.map(str::to_owned).to_vec())
}

/// The given columns of a view, in a fixed order of rows.
fn wanted_rows(db: &mut Box<dyn Connection>, kept: &[usize]) -> Option<Vec<String>> {
    let shown = |row: &Vec<Cell>| format!("{:?}", Vec::from_iter(kept.iter().map(|at| &row[*at])));
    let mut rows: Vec<_> = db.run("select * from v", Fetch::All).ok()?.rows.iter().map(shown).collect();
    rows.sort();
    Some(rows)
}

fn unread_columns_change_nothing(adapter: &str, mut db: Box<dyn Connection>, view_text: &str) {
    let descriptor = descriptor(adapter);
    let reader = Reader::new(&descriptor);
    for (name, columns) in TABLES {
        db.exec(&format!("create temporary table {name} ({} int)", columns.join(" int, ")));
    }
    let (mut compared, mut with_unread, mut forgiven) = (0, 0, 0);
    for seed in 0..QUERIES {
        let dice = &mut Dice(seed as u64);
        let sql = Author {
            dice,
            is_duckdb: adapter == "duckdb",
            has_ties: seed.is_multiple_of(2),
            ctes: Vec::new(),
            sources: 0,
        }
        .statement();
        let create = |sql: &str| format!("drop view if exists v; create temporary view v as {sql}");
        let Ok(reply) = db.run(&format!("{}; select * from v", create(&sql)), Fetch::Nothing) else { continue };
        let (kept, rest): (Vec<_>, Vec<_>) = (0..reply.columns.len()).partition(|_| dice.below(2) == 0);
        let names = |all: &[usize]| BTreeSet::from_iter(all.iter().map(|at| reply.columns[*at].name.clone()));
        let wanted = if dice.below(2) == 0 { Wanted::Only(names(&kept)) } else { Wanted::Except(names(&rest)) };
        let usage = match db.cell(view_text) {
            Cell::Text(stored) if dice.below(3) == 0 => reader.view_usage(&stored, &wanted, &columns_of, &|_| false),
            _ => reader.usage(&sql, &wanted, &columns_of, &|_| false),
        };
        let is_steady = |usage: &rabbet_sql::Usage| usage.live.calls.iter().all(|call| call.name != "random");
        let Some(usage) = usage.ok().filter(is_steady) else { continue };

        let mut data: Data = [(); 2].map(|()| [(); 6].map(|()| values(dice)));
        fill(&mut db, &data);
        let Some(before) = wanted_rows(&mut db, &kept) else { continue };
        let mut has_unread = false;
        for ((name, columns), data) in TABLES.iter().zip(&mut data) {
            let Some(Columns::Only(read)) = usage.reads.get(&vec![(*name).to_owned()]) else { continue };
            for (_, column) in columns.iter().zip(data).filter(|(name, _)| !read.iter().any(|it| it == *name)) {
                (*column, has_unread) = (values(dice), true);
            }
        }
        fill(&mut db, &data);
        // The canonical text is SQL too, and must mean the same.
        db.exec(&create(&meaning(&sql, &descriptor.syntax)));
        assert_eq!(wanted_rows(&mut db, &kept), Some(before), "seed {seed}: {sql}\n{wanted:?}\n{:?}", usage.reads);
        compared += 1;
        with_unread += usize::from(has_unread);
        forgiven += usize::from(sql.contains("random"));
    }
    let counts =
        format!("{compared} compared, {with_unread} with unread columns, {forgiven} with an unread `random()`");
    println!("{adapter}: {counts}");
    assert!(compared > QUERIES / 2 && with_unread > compared * 2 / 3 && forgiven > compared / 20, "{counts}");
}

#[test]
fn unread_columns_change_nothing_on_duckdb() {
    let mut db = open(&rabbet_transport_duckdb::PROTOCOL, json!({})).connect().unwrap();
    // With one thread, a tie in `limit` or `distinct on` is settled alike each time.
    db.exec("set threads = 1");
    unread_columns_change_nothing("duckdb", db, "select sql from duckdb_views() where view_name = 'v'");
}

#[test]
fn unread_columns_change_nothing_on_postgres() {
    let setting = |name, default: &str| std::env::var(name).unwrap_or_else(|_| default.to_owned());
    let slots = json!({
        "host": setting("PGHOST", "127.0.0.1"),
        "port": setting("PGPORT", "5432").parse::<u16>().unwrap(),
        "user": setting("PGUSER", "root"),
        "password": setting("PGPASSWORD", "password"),
        "database": "postgres",
    });
    let connection = open(&rabbet_transport_postgres::PROTOCOL, slots).connect();
    let mut db = connection.expect("this test needs Postgres, found through PGHOST, PGPORT, PGUSER and PGPASSWORD");
    // It takes the tables for large ones, and would compile each query.
    db.exec("set jit = off");
    unread_columns_change_nothing("postgres", db, "select pg_get_viewdef('v')");
}
