//! A macro's result is reused only where no template could tell.

use crate::support::Project;

/// What each of two models compiles to, where both have the same text.
fn compiled(macros: &str, sql: &str) -> [String; 2] {
    let project = Project::on_duckdb()
        .with_settings("vars: {items: [1], late: '{{ this.name }}'}")
        .with_file("macros/all.sql", macros)
        .with_model("a", sql)
        .with_model("b", sql);
    project.rabbet("compile --threads 1").exits_with(0);
    ["a", "b"].map(|name| project.read(&format!("target/compiled/demo/models/{name}.sql")))
}

#[test]
fn a_call_that_reads_its_node_runs_for_each() {
    for read in [
        "this.name",
        "model.name",
        "config.model.name",
        "context['this'].name",
        "builtins.this.name",
        "var('late')",
        "render('{{ this.name }}')",
        "adapter.dispatch('inner')()",
    ] {
        let macros = format!(
            "{{% macro outer() %}}{{{{ {read} }}}}{{% endmacro %}}
             {{% macro default__inner() %}}{{{{ this.name }}}}{{% endmacro %}}"
        );
        assert_eq!(compiled(&macros, "{{ outer() }}{{ outer() }}"), ["aa", "bb"], "{read}");
    }
}

#[test]
fn each_caller_gets_a_result_of_its_own_to_change() {
    let macros = "{% macro settings() %}{{ return(namespace(table={'rows': ([],)})) }}{% endmacro %}
                  {% macro twice() %}{% set one = [] %}{{ return([one, one]) }}{% endmacro %}";
    let sql = "{% for _ in 'xy' %}{% set s = settings() %}{% do s.table.rows[0].append(1) %}{{ s.table }}\
               {% set t = twice() %}{% do t[0].append(2) %}{{ t }}{% endfor %}";
    let each = "{'rows': ([1],)}[[2], [2]]".repeat(2);
    assert_eq!(compiled(macros, sql), [&*each, &*each]);
}

#[test]
fn a_call_that_changes_or_returns_an_argument_runs_each_time() {
    let macros = "{% macro add(items) %}{% do items.append(1) %}{% endmacro %}
                  {% macro same(items) %}{{ return(items) }}{% endmacro %}";
    let sql = "{% set items = [] %}{% do add(items) %}{% do same(items).append(2) %}{{ items }}";
    assert_eq!(compiled(macros, sql), ["[1, 2]", "[1, 2]"]);
}

#[test]
fn equal_arguments_of_other_types_are_other_calls() {
    let macros = "{% macro show(a, b=0) %}{{ a | e }}/{{ b }} {% endmacro %}";
    let sql = "{% for a in [1, 1.0, true, '1', [1], (1,), '<', '<' | safe] %}{{ show(a) }}{% endfor %}\
               {{ show(1, b=2) }}{{ show(b=1, a=2) }}";
    assert_eq!(compiled(macros, sql)[1], "1/0 1.0/0 True/0 1/0 [1]/0 (1,)/0 &lt;/0 </0 1/2 2/1 ");
}

#[test]
fn what_a_template_has_changed_since_the_last_call_shows() {
    let macros = "{% macro read() %}{{ extra }}{{ target.get('extra', '') }} {% endmacro %}
                  {% macro items() %}{{ var('items') }}{% endmacro %}";
    let sql = "{{ read() }}{% do context.update({'extra': 1}) %}{{ read() }}";
    assert_eq!(compiled(macros, sql)[1], " 1 ");
    let sql = "{% if execute %}{{ read() }}{% do target.update({'extra': 2}) %}{{ read() }}{% endif %}";
    assert_eq!(compiled(macros, sql)[0], " 2 ");
    assert_eq!(compiled(macros, "{{ items() }}{% do var('items').append(2) %}{{ items() }}")[1], "[1][1, 2]");
}

#[test]
fn the_phase_chance_and_the_clock_are_read_each_time() {
    assert_eq!(compiled("{% macro phase() %}{{ execute }}{% endmacro %}", "{{ phase() }}"), ["True", "True"]);
    for read in ["range(99999) | random", "modules.datetime.datetime.now()"] {
        let macros = format!("{{% macro draw() %}}{{{{ {read} }}}}{{% endmacro %}}");
        assert_eq!(compiled(&macros, "{{ [draw(), draw(), draw()] | unique | list | length > 1 }}")[0], "True");
    }
}

#[test]
fn each_call_has_its_effects() {
    let macros = "{% macro parent() %}{{ config(tags='child') }}{{ ref('base') }}{% endmacro %}
                  {% macro tell() %}{% if execute %}{{ log('told', info=true) }}{% endif %}{% endmacro %}
                  {% macro one() %}1{% endmacro %}";
    let sql = "select {{ one() }} from {{ parent() }}{{ tell() }}";
    let project = Project::on_duckdb().with_file("macros/all.sql", macros).with_model("base", "select 1");
    let project = project.with_model("a", sql).with_model("b", sql);
    let run = project.rabbet("compile").exits_with(0);
    assert_eq!(run.lines().iter().filter(|line| line.ends_with("told")).count(), 2);
    for name in ["a", "b"] {
        let node = &project.artifact("manifest.json")["nodes"][format!("model.demo.{name}")];
        assert_eq!((&node["tags"][0], &node["depends_on"]["nodes"][0]), (&"child".into(), &"model.demo.base".into()));
        assert_eq!(node["depends_on"]["macros"][0], "macro.demo.one");
    }
}
