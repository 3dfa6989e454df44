//! Input past a limit is refused clearly, within a cap on memory and processor time.

use crate::support::{Project, Run};

/// Room for the 2 GiB that a template may hold, and for what the allocator reserves beyond that.
const CAPS: &str = "ulimit -d 3500000 -t 60";

#[track_caller]
fn refuses(project: Project, reason: &str) {
    let run = Run::of(project.command_after(CAPS, "parse").env("RAYON_NUM_THREADS", "2")).exits_with(2).prints(reason);
    assert!(run.stdout.len() < 20_000, "the refusal is {} bytes long", run.stdout.len());
}

fn with_sparse_file(path: &str, bytes: u64) -> Project {
    let project = Project::on_duckdb().with_file(path, "");
    std::fs::File::options().write(true).open(project.path(path)).unwrap().set_len(bytes).unwrap();
    project
}

#[test]
fn a_huge_file_is_refused_unread() {
    for path in ["models/huge.sql", "models/huge.yml", "macros/huge.sql", "dbt_project.yml", "profiles.yml"] {
        refuses(with_sparse_file(path, 8 << 30), "larger than the limit of 64 MiB");
    }
    let project = with_sparse_file("seeds/huge.csv", 8 << 30).with_file("seeds/small.csv", "n\n1\n");
    for command in ["seed", "seed --skip-unchanged"] {
        Run::of(&mut project.command_after("ulimit -t 60", command)).exits_with(1).prints("larger than the limit");
        assert_eq!(project.statuses(), ["huge: error", "small: success"]);
    }
}

#[test]
fn yaml_cannot_nest_or_expand_without_end() {
    let with_yaml = |text: String| Project::on_duckdb().with_file("models/schema.yml", text);
    refuses(with_yaml(format!("a: {}", "[".repeat(200_000))), "100 levels");
    refuses(with_yaml(format!("a:\n{}1", "- ".repeat(200_000))), "100 levels");
    let level = |n: usize| format!("a{n}: &a{n} [{}]\n", format!("*a{}, ", n - 1).repeat(10));
    refuses(with_yaml(format!("a0: &a0 x\n{}", (1..30).map(level).collect::<String>())), "alias");
}

#[test]
fn jinja_cannot_recurse_or_grow_without_end() {
    let growing = |start: &str, step: &str| {
        format!(
            "{{% set n = namespace(v={start}) %}}{{% for i in range(99999) %}}{{% set n.v = {step} %}}{{% endfor %}}{{{{ tojson(n.v) }}}}"
        )
    };
    let cases = [
        ("{{ again() }}".to_owned(), "nested more than 250"),
        ("{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}".into(), "nested more than"),
        (format!("{{{{ {}1 }}}}", "(".repeat(100_000)), "Compilation Error"),
        ("{% if 1 %}".repeat(100_000), "Compilation Error"),
        ("{% set s = 'x' * 1000000 %}{% for i in range(99999) %}{{ s }}{% endfor %}".into(), "128 MiB"),
        ("{{ 'x' * 99999999999 }}".into(), "128 MiB"),
        ("{{ (['x' * 1000000] * 99999) | join }}".into(), "128 MiB"),
        ("{{ toyaml(['x' * 1000000] * 99999) }}".into(), "128 MiB"),
        ("{{ config(meta={'a': ['x' * 1000000] * 99999}) }}".into(), "128 MiB"),
        ("{{ ('x' * 100000) | replace('x', 'y' * 100000) }}".into(), "128 MiB"),
        ("{% set l = [] %}{% for i in range(99999) %}{% do l.append('x' * 10000000) %}{% endfor %}".into(), "2 GiB"),
        ("{{ range(99999999999) | list }}".into(), "range"),
        (growing("'x'", "n.v ~ n.v"), "128 MiB"),
        (growing("[1]", "n.v + n.v"), "items"),
        (growing("[]", "[n.v]"), "nested more than"),
    ];
    for (template, reason) in cases {
        println!("--- {template:.90}");
        let project = Project::on_duckdb().with_file("macros/m.sql", "{% macro again() %}{{ again() }}{% endmacro %}");
        refuses(project.with_model("runaway", &template), reason);
    }
}

/// With its ancestors' SQL, the links of this chain would come to 400 MB.
#[test]
fn a_chain_of_ephemeral_models_is_held_once() {
    let padding = "x".repeat(10_000);
    let mut project = Project::on_postgres().with_settings("models: {+materialized: ephemeral}");
    for link in 0..200 {
        let parent = if link == 0 { "(select 7 as n) t".to_owned() } else { format!("{{{{ ref('e{}') }}}}", link - 1) };
        project = project.with_model(&format!("e{link}"), &format!("select n from {parent} -- {padding}"));
    }
    let project = project.with_table_model("last", "select n from {{ ref('e199') }}");
    let mut command = project.command_after("ulimit -d 350000", "run --no-write-json --threads 1");
    Run::of(command.env("RAYON_NUM_THREADS", "1")).exits_with(0);
    assert_eq!(project.rows("select n from last"), [["7"]]);
}
