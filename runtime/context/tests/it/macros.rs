//! How macros are found, and what they may reach.

use std::sync::Arc;

use rabbet_context::{DispatchOrder, NamePart};
use rabbet_manifest::Node;
use serde_json::json;

use crate::support::{Project, assert_prints, failure, model, render};

fn in_package(package: &str) -> Node {
    Node { package_name: package.into(), ..model("a", json!({}), &[]) }
}

#[test]
fn a_bare_name_means_the_own_package_then_the_root_then_the_adapter_then_dbt() {
    let run = (Project::new().stubs("dbt", &["a", "b", "c", "d"]).stubs("dbt_postgres", &["a", "b", "c"]))
        .stubs("shop", &["a", "b"])
        .stubs("utils", &["a", "e"])
        .run();
    let names = "{{ a() }} {{ b() }} {{ c() }} {{ d() }} {{ dbt.a() }} {{ e is defined }}";
    assert_eq!(
        render(&run.node(in_package("utils")), names),
        "utils.a shop.b dbt_postgres.c dbt.d dbt_postgres.a True"
    );
    assert_eq!(render(&run.node(in_package("shop")), names), "shop.a shop.b dbt_postgres.c dbt.d dbt_postgres.a False");
    assert_prints(
        &run.no_node(),
        &[
            ("context['utils']['e']()", "utils.e"),
            ("[utils.nope is defined, context.get('nope'), 'a' in context, 'e' in utils]", "[False, None, True, True]"),
            ("utils.keys() | list", "['a', 'e']"),
            ("context.keys() | reject('in', context) | list", "[]"),
        ],
    );
}

#[test]
fn dispatch_tries_each_package_and_in_it_each_adapter() {
    let mut project = (Project::new().package("plain", json!({})).package("ordered", json!({})))
        .stubs("shop", &["default__one", "default__three"])
        .stubs("plain", &["postgres__one", "ancestor__two", "default__two"])
        .stubs("shim", &["default__three"])
        .stubs("ordered", &["postgres__three"])
        .stubs("dbt", &["default__four"]);
    let search_order = vec!["absent".into(), "shim".into(), "ordered".into()];
    project.facts.dispatch.push(DispatchOrder { namespace: "ordered".into(), search_order });
    let context = project.run().no_node();
    assert_prints(
        &context,
        &[
            ("adapter.dispatch('one', 'plain')()", "shop.default__one"),
            ("adapter.dispatch(macro_name='two', macro_namespace='plain')()", "plain.ancestor__two"),
            ("adapter.dispatch('three', 'ordered')()", "shim.default__three"),
            (
                "adapter.dispatch('four')() ~ ' ' ~ adapter.dispatch('four', 'dbt')()",
                "dbt.default__four dbt.default__four",
            ),
        ],
    );
    assert!(failure(&context, "{{ adapter.dispatch('two') }}").contains("postgres__two, ancestor__two, default__two"));
}

#[test]
fn an_overriding_ref_reaches_the_original_through_builtins() {
    let text = "{% macro ref(name) %}{{ return(builtins.ref(name).include(schema=false)) }}{% endmacro %}";
    let run = Project::new().macros("shop", text).node(model("b", json!({}), &[])).run();
    assert_eq!(render(&run.node(model("a", json!({}), &["b"])), "{{ ref('b') }}"), r#""b""#);
}

#[test]
fn a_change_to_context_is_seen_by_later_macros() {
    let context = Project::new().macros("dbt", "{% macro show() %}{{ sql }}{% endmacro %}").run().no_node();
    assert_eq!(render(&context, "{{ show() }} {% do context.update({'sql': 'new'}) %}{{ show() }}"), "None new");
}

#[test]
fn a_package_replaces_a_built_in_materialization_only_by_flag() {
    let materialization =
        |name, adapter| format!("{{% materialization {name}, {adapter} %}}{{% endmaterialization %}}");
    let mut project = Project::new()
        .macros("dbt", &[materialization("view", "default"), materialization("table", "default")].concat())
        .macros("dbt_postgres", &materialization("table", "adapter='postgres'"))
        .macros("shop", &materialization("table", "default"))
        .macros("utils", &[materialization("view", "default"), materialization("lake", "default")].concat());
    let owners = |project: &Project| {
        ["view", "table", "lake"].map(|name| project.globals().materialization(name).unwrap().package.clone())
    };
    assert_eq!(owners(&project), ["dbt", "dbt_postgres", "utils"]);
    project.facts.flags.require_explicit_package_overrides_for_builtin_materializations = false;
    assert_eq!(owners(&project), ["utils", "dbt_postgres", "utils"]);
    assert_eq!(
        project.globals().materialization("tabel").err().unwrap().hint.as_deref(),
        Some("did you mean `table`?")
    );
}

#[test]
fn two_macros_of_one_name_in_a_package_are_an_error() {
    let error = Project::new().stubs("shop", &["a", "a"]).try_globals().err().unwrap();
    assert!(error.message.contains("two macros named `a`"));
}

#[test]
fn a_macros_dependencies_are_read_from_its_text() {
    let text = "{% macro top() %}{{ adapter.dispatch('top', 'dbt')() }}{{ utils.x() }}{{ log(y()) }}{{ top() }}\
                {{ y() }}{{ unknown() }}{% endmacro %}";
    let project = Project::new().macros("shop", text).stubs("dbt", &["default__top", "y"]).stubs("utils", &["x"]);
    let expected = ["macro.dbt.default__top", "macro.utils.x", "macro.dbt.y"];
    let globals = project.globals();
    let calls = globals.find_macro(None, "top").unwrap().definition.signature().unwrap().calls;
    assert_eq!(globals.macros_called("macro.shop.top", &calls), expected);
}

#[test]
fn an_adapters_macros_cannot_reach_the_environment_but_hooks_and_vars_can() {
    const READ: &str = "{{ env_var('SURELY_NOT_SET', 'read') }}";
    let adapter = "{% macro direct() %}{{ env_var('PATH') }}{% endmacro %}\
        {% macro by_builtins() %}{{ builtins.env_var('PATH') }}{% endmacro %}\
        {% macro by_context() %}{{ context['env_var']('PATH') }}{% endmacro %}\
        {% macro by_render() %}{{ render(\"{{ env_var('PATH') }}\") }}{% endmacro %}\
        {% macro by_core() %}{{ run_hooks([{'sql': \"{{ env_var('PATH') }}\"}]) }}{% endmacro %}\
        {% macro by_planting() %}{{ context.update(pre_hooks=[]) }}{% endmacro %}\
        {% macro by_file() %}{{ store_result('r', '') }}{{ load_result('r').table.to_csv('') }}{% endmacro %}\
        {% macro fair() %}{{ run_hooks(pre_hooks) }} {{ var('v') }} {{ own() }}{% endmacro %}";
    let run = (Project::new().package("shop", json!({"v": READ})).macros("dbt_postgres", adapter))
        .macros("dbt", "{% macro run_hooks(hooks) %}{{ render(hooks[0].sql) }}{% endmacro %}")
        .macros("shop", &format!("{{% macro own() %}}{READ}{{% endmacro %}}"))
        .run();
    let context = run.node(model("a", json!({"pre-hook": [{"sql": READ}]}), &[]));
    for way in ["direct", "by_builtins", "by_context", "by_render", "by_core", "by_planting", "by_file"] {
        assert!(failure(&context, &format!("{{{{ {way}() }}}}")).contains("an adapter's macros cannot"), "{way}");
    }
    assert_eq!(render(&context, "{{ fair() }}"), "read read read");
}

#[test]
fn names_come_from_the_nodes_package_then_the_root_and_follow_the_node() {
    let namer = |part, body| format!("{{% macro generate_{part}_name(custom, node) %}}\n {body} \n{{% endmacro %}}");
    let core = [namer("alias", "{{ custom or node.name }}"), namer("schema", "{{ custom }}")];
    let globals =
        (Project::new().macros("dbt", &core.concat()).macros("dbt", &namer("database", "{{ return(none) }}")))
            .macros("utils", &namer("schema", "{{ target.schema }}_{{ node.config.materialized }}"))
            .globals();
    let name = |part, custom, node: Node| globals.generate_name(part, custom, &Arc::new(node)).unwrap();
    assert_eq!(name(NamePart::Alias, None, model("a", json!({}), &[])).unwrap(), "a");
    assert_eq!(name(NamePart::Alias, None, model("b", json!({}), &[])).unwrap(), "b");
    assert_eq!(name(NamePart::Schema, Some("x"), in_package("shop")).unwrap(), "x");
    assert_eq!(name(NamePart::Schema, Some("x"), in_package("utils")).unwrap(), "main_view");
    assert_eq!(name(NamePart::Database, None, in_package("shop")), None);
}

#[test]
fn a_query_comment_may_return_and_cannot_leave_its_delimiters() {
    let (globals, node) = (Project::new().globals(), Arc::new(in_package("shop")));
    let comment = |template| globals.query_comment(template, "master", Some(&node));
    let returned = comment("no {{ return([connection_name, node.unique_id, node.nope] | join('|')) }}");
    assert_eq!(returned.unwrap().unwrap(), "master|model.shop.a|");
    assert_eq!(comment(" {{ '' }} ").unwrap(), None);
    assert_eq!(comment("a /* b").unwrap().unwrap(), "a / * b");
    assert!(comment("*/ drop").is_err());
}
