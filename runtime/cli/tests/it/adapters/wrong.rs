//! The conformance suite fails an adapter that is wrong in one way, and says how.

use serde_json::{Value, json};

use super::{Workshop, text_format};
use crate::support::Project;

fn merging_with(sql: &str) -> Workshop {
    let macros =
        format!("{{% macro odd__get_merge_sql(target, source, key, columns, predicates=none) %}}{sql}{{% endmacro %}}");
    Workshop::with_adapter(Project::on_duckdb(), json!({}), &macros)
}

#[test]
fn one_that_drops_updates() {
    let workshop = merging_with(
        "insert into {{ target }} by name from {{ source }} where id not in (select id from {{ target }})",
    );
    let run = workshop.rabbet("adapter test --select incremental/keyed property/one-key seeds/reload").exits_with(1);
    let run = run.prints("FAIL  incremental/keyed").prints("FAIL  property/one-key").prints("pass  seeds/reload");
    let run = run.prints("where id not in").prints("expected:\n  1 | 2 | NULL\n").prints("found:\n  1 | 1 | new\n");
    run.prints("odd: 1 passed, 2 failed, 0 skipped");
}

#[test]
fn one_that_doubles_rows() {
    let workshop = merging_with("insert into {{ target }} by name from {{ source }}");
    let run = workshop.rabbet("adapter test --select incremental/keyed --format json").exits_with(1);
    let failure = &serde_json::from_str::<Value>(&run.stdout).unwrap()["cases"][0]["failure"];
    assert_eq!(["expected", "found"].map(|rows| failure[rows].as_array().unwrap().len()), [4, 9]);
}

#[test]
fn one_that_misquotes() {
    let workshop = Workshop::with_adapter(
        Project::on_duckdb(),
        json!({}),
        "{% macro odd__get_merge_update_columns(listed, excluded, columns) %}{% do return(get_list_of_column_names(columns)) %}{% endmacro %}",
    );
    let run = workshop.rabbet("adapter test --select quoting incremental/keyed --format junit").exits_with(1);
    let run = run.prints(r#"tests="4" failures="2""#).prints("Parser Error").prints("&quot;Order&quot;");
    assert!(run.stdout.starts_with("<?xml") && run.stdout.ends_with("</testsuite>\n"));
}

#[test]
fn one_whose_change_token_misses_a_change() {
    // It watches the tables' columns, and not their rows.
    let sql = "select count(*) from duckdb_columns()";
    let finding = json!({"step": "tokens", "tokens": [{"kind": "scan", "facts": "", "sql": sql, "opening": ""}]});
    let workshop = Workshop::for_odd(Project::on_duckdb());
    workshop
        .smuggle(text_format::answering("changes", "tokens", &finding.to_string()), json!({"overrides": ["tokens"]}));
    let run = workshop.rabbet("adapter test --select tokens").exits_with(1).prints("0 passed, 2 failed");
    run.prints("found:\n  update %s set amount").omits("\n  alter table %s");
}

#[test]
fn one_that_declares_less_skips_those_cases() {
    let workshop =
        Workshop::with_adapter(Project::on_duckdb(), json!({"capabilities": {"strategies": ["append"]}}), "");
    let run = workshop.rabbet("adapter test --select incremental/append incremental/keyed microbatch").exits_with(0);
    run.prints("needs the strategy merge or").prints("1 passed, 0 failed");
}

fn answering(interface: &str, function: &str, reply: Value, overridden: &str) -> Workshop {
    let workshop = Workshop::for_odd(Project::on_postgres());
    workshop
        .smuggle(text_format::answering(interface, function, &reply.to_string()), json!({"overrides": [overridden]}));
    workshop
}

#[test]
fn one_that_calls_every_function_pure() {
    let reply = json!(["select distinct lower(proname), null, null, 'pure' from pg_proc"]);
    let run = answering("proof", "ask", reply, "ask.functions").rabbet("adapter test --select unchanged").exits_with(1);
    run.prints("FAIL  unchanged/purity").prints("`clock` gave the skip `unchanged`").prints("4 passed, 1 failed");
}

#[test]
fn one_whose_settings_have_no_digest_leaves_nothing_out() {
    for (digest, skip_reason) in [("'same'", json!("unchanged")), ("null", Value::Null)] {
        let reply = json!([format!("select {digest}, current_database()::text")]);
        let workshop = answering("proof", "ask", reply, "ask.surroundings");
        workshop.0.write("models/one.sql", "{{ config(materialized='table') }} select 1 as id");
        workshop.rabbet("run --skip-unchanged").exits_with(0);
        workshop.rabbet("run --skip-unchanged").exits_with(0);
        assert_eq!(
            workshop.0.artifact("run_results.json")["results"][0]["adapter_response"]["skip_reason"],
            skip_reason
        );
    }
}

#[test]
fn one_that_lists_a_relation_with_no_name_builds_nothing() {
    let reply = json!("select current_database(), null, 'main', 'table'");
    let workshop = answering("dialect", "metadata", reply, "metadata.relations");
    workshop.0.write("models/one.sql", "select 1 as id");
    workshop.rabbet("run").exits_with(2).prints("list of relations cannot be read, in column 2 (`name`)");
}

#[test]
fn one_that_crashes_when_it_is_read() {
    let workshop = Workshop::for_odd(Project::on_postgres());
    workshop
        .smuggle(text_format::exporting("copying", "read", "", "unreachable", "", ""), json!({"overrides": ["read"]}));
    workshop.rabbet("adapter test --select extracts").exits_with(1).prints("crashed").prints("0 passed, 2 failed");
}

#[test]
fn one_without_proof_or_extracts_skips_those_cases() {
    let fault = json!({"message": "no"}).to_string();
    let refusal = text_format::exporting("copying", "land", &fault, &text_format::answer(1, fault.len()), "", "");
    let workshop = Workshop::for_odd(Project::on_postgres());
    workshop.smuggle(refusal, json!({"overrides": ["land"], "capabilities": {"transactional_ddl": false}}));
    let run = workshop.rabbet("adapter test --select extracts unchanged").exits_with(0);
    run.prints("needs extracts: true").prints("needs proof: true").prints("0 passed, 0 failed, 7 skipped");
}

#[test]
fn one_that_lands_decimals_as_floats() {
    // The macro stands for a wrong `land`, whose answer must be as long as each question.
    let macros = "{% macro odd__rabbet_create_empty_table(relation, columns) %}
        {% call statement() %}create table {{ relation }} ({% for column in columns %}{{ ', ' if not loop.first }}
          {{ column.quoted }} {{ 'float8' if column.dtype.startswith('numeric') else column.dtype }}{% endfor %}){% endcall %}
    {% endmacro %}";
    let workshop = Workshop::with_adapter(Project::on_postgres(), json!({}), macros);
    workshop.rabbet("adapter test --select extracts/values").exits_with(1).prints("the rows differ");
}
