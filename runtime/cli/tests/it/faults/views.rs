//! A rebuild dies at a random statement. Each table and all that depends on it then agree, and the next run ends the job.

use std::net::Shutdown;

use super::relay::Relay;
use crate::background::{finish, start, wait_for};
use crate::dice::Dice;

const DEATHS: usize = 100;
/// Each model, with the objects that show its value.
const READERS: [(&str, &str); 4] = [
    ("(select n from orders)", "(select n from listed), (select n from stored), (select n from shown), latest()"),
    ("(select max(n) from events)", "(select n from last_event), (select count(*) from events)"),
    ("(select n from rates)", "(select n from rate)"),
    ("(select n from history where dbt_valid_to is null)", "(select count(*) from history)"),
];

#[test]
fn a_hundred_kills_and_cuts_leave_no_table_or_view_half_changed() {
    let relay = Relay::start();
    let project = relay
        .project()
        .with_table_model("orders", "select n from main.raw")
        .with_model("shown", "select n from {{ ref('orders') }}")
        .with_model(
            "events",
            "{{ config(materialized='incremental', unique_key='n') }}
             select generate_series(1, n) as n from main.raw",
        )
        .with_file(
            "snapshots/history.sql",
            "{% snapshot history %}{{ config(unique_key='id', strategy='check', check_cols='all') }}
             select 1 as id, n from main.raw{% endsnapshot %}",
        );
    let commands = ["build", "build --full-refresh"];
    let advance = |n: usize| {
        project.execute(&format!("create table if not exists raw as select 0 as n; update raw set n = {n}"));
        project.write("seeds/rates.csv", format!("n\n{n}\n"));
    };
    advance(1);
    project.rabbet(commands[0]).exits_with(0);
    project.execute(
        "create view listed as select n from orders; create materialized view stored as select n from listed, orders o (m);
         create function latest() returns int language sql return (select n from orders);
         create view last_event as select max(n) as n from events; create view rate as select n from rates;
         create policy recent on raw as restrictive using (n >= (select n from orders))",
    );
    relay.settle();
    let mut n = 1;
    let lengths = commands.map(|command| {
        n += 1;
        advance(n);
        project.rabbet(command).exits_with(0);
        relay.settle().statements.len()
    });

    let (mut dice, mut outcomes) = (Dice(13), [[0; 2]; READERS.len()]);
    for death in 0..DEATHS {
        let kind = dice.below(commands.len());
        n += 1;
        advance(n);
        relay.stop_after(1 + dice.below(lengths[kind]));
        let mut child = start(&project, commands[kind]);
        let client = wait_for(|| relay.take_stalled());
        if dice.below(2) == 0 {
            child.kill().unwrap();
        } else {
            client.shutdown(Shutdown::Both).unwrap();
        }
        finish(child);
        relay.settle();
        for ((model, readers), outcomes) in READERS.iter().zip(&mut outcomes) {
            let found = project.rows(&format!("select {model}, {readers}")).remove(0);
            let is_all = |n: usize| found.iter().all(|cell| *cell == n.to_string());
            assert!(is_all(n - 1) || is_all(n), "death {death}, at {n}: {model} gives {found:?}");
            outcomes[usize::from(is_all(n))] += 1;
        }
        let others =
            "select (select count(*) from pg_policy), count(*) from pg_class where relname ~ '__dbt_(tmp|backup)$'";
        assert_eq!(project.rows(others), [["1", "0"]], "death {death}");

        project.rabbet(commands[kind]).exits_with(0);
        relay.settle();
    }
    assert!(outcomes.as_flattened().iter().all(|count| *count > 0), "{outcomes:?}");
}
