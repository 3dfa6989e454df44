//! What a run sends, as the server hears it.

use super::relay::Relay;

/// The statements that reset a connection, which travel with a node's first.
const RESET: usize = 4;
/// The probe, between its `begin` and its `rollback`.
const PROBE: usize = 3;

/// Statements and round trips. The run's own are taken out by adding a second model.
fn cost(skips: bool, has_rows: bool) -> (usize, usize) {
    let relay = Relay::start();
    let model = format!(
        "{{{{ config(materialized='incremental', incremental_strategy='merge', unique_key='id', skip_merge_on_empty_source={skips}) }}}}
         select 1 as id, {{{{ is_incremental() }}}} as is_later where {has_rows} or not {{{{ is_incremental() }}}}"
    );
    let project = relay.project().with_model("one", &model).with_model("two", &model);
    project.rabbet("run").exits_with(0);
    relay.settle();
    let [one, both] = ["run --select one", "run"].map(|command| {
        project.rabbet(command).exits_with(0);
        relay.settle()
    });
    assert_eq!(project.rows("select is_later from two"), [[has_rows.to_string()]]);
    println!("{:#?}", &both.statements[one.statements.len()..]);
    (both.statements.len() - one.statements.len(), both.round_trips - one.round_trips)
}

#[test]
fn a_skipped_model_costs_one_round_trip() {
    assert_eq!(cost(true, false), (RESET + PROBE, 1));
}

#[test]
fn an_idle_model_costs_what_a_merging_one_does_and_the_probe_adds_one() {
    let (statements, round_trips) = cost(false, true);
    assert!(statements <= RESET + 11 && round_trips <= 4, "{statements} statements in {round_trips} round trips");
    assert_eq!(cost(false, false), (statements, round_trips));
    assert_eq!(cost(true, true), (statements + PROBE, round_trips + 1));
}

#[test]
fn the_threads_sign_in_together_and_a_wrong_password_is_sent_once() {
    let relay = Relay::start();
    let project = (0..6).fold(relay.project(), |project, number| project.with_model(&format!("m{number}"), "select 1"));
    for (command, connections) in [("run --threads 4", 4), ("run --threads 4 --select m0 m1", 2)] {
        project.rabbet(command).exits_with(0);
        let traffic = relay.settle();
        assert_eq!((traffic.connections, traffic.proofs), (connections, connections));
    }

    let mut profile = relay.profile();
    profile["password"] = "wrong".into();
    project.with_profile(profile).rabbet("run --threads 4").exits_with(2).prints("password");
    let traffic = relay.settle();
    assert_eq!((traffic.connections, traffic.proofs), (4, 1));
}

#[test]
fn a_run_that_skips_everything_takes_far_fewer_round_trips_than_it_has_nodes() {
    let relay = Relay::start();
    let project = (0..70).fold(relay.project(), |project, number| {
        let test = format!("select * from {{{{ ref('m{number}') }}}} where id is null");
        project
            .with_table_model(&format!("m{number}"), "select 1 as id")
            .with_file(&format!("tests/t{number}.sql"), test)
    });
    project.rabbet("build --skip-unchanged").exits_with(0);
    relay.settle();
    project.rabbet("build --skip-unchanged").exits_with(0).prints("(unchanged: 140)");
    let round_trips = relay.settle().round_trips;
    assert!(round_trips <= 30, "{round_trips} round trips");
}
