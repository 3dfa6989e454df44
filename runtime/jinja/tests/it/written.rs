//! Syntax that minijinja lacks, and calls as they were written. Each expected text is dbt-core's.

use rabbet_jinja::{Undefined, written_keywords};
use serde_json::json;

use crate::support::render_with;

#[track_caller]
fn assert_renders(cases: &[(&str, &str)]) {
    for (template, expected) in cases {
        assert_eq!(render_with(template, Undefined::Normal).unwrap(), *expected, "{template}");
    }
}

#[test]
fn the_print_tag_writes_its_expressions() {
    assert_renders(&[("a {%- print 6 * 7, [1, 2] -%} b", "a42[1, 2]b"), ("{% print({'a': 1}) %}", "{'a': 1}")]);
}

#[test]
fn a_subscript_with_a_comma_is_a_tuple() {
    assert_renders(&[
        ("{{ {(1, 2): 'found'}[1, 2] }}", "found"),
        ("{% set d = {(1,): {(2, 3): 4}} %}{{ d[1,][2, 3] }}", "4"),
        ("{{ [1, 2] is equalto [1, 2] }} {{ [1, 2] is not eq [1, 2] }} {{ 2 in [1, 2] }}", "True False True"),
        ("{% if [1, 2][0] %}{% print [1, 2] %}{% endif %}", "[1, 2]"),
    ]);
}

#[test]
fn an_integer_may_pass_128_bits() {
    let largest = "115792089237316195423570985008687907853269984665640564039457584007913129639935";
    assert_renders(&[
        (&format!("{{{{ {largest} }}}}"), largest),
        (&format!("{{{{ 0x{} }}}}", "f".repeat(64)), largest),
        ("{{ 2 ** 256 - 1 }}", largest),
        ("{{ 170141183460469231731687303715884105728 }}", "170141183460469231731687303715884105728"),
        (&format!("{{{{ '{largest}' | int + 1 == 2 ** 256 }}}}"), "True"),
        (
            "{{ [-(2 ** 200) // 2 ** 199, -(2 ** 200 + 1) % 7, 2 ** 200 / 2 ** 199, 2 ** 200 > 5] }}",
            "[-2, 2, 2.0, True]",
        ),
        ("{{ [(2 ** 200) is integer, {2 ** 200: 'a'}[2 ** 200]] }}", "[True, 'a']"),
    ]);
    let error = render_with("{{ 9 ** 99999999 }}", Undefined::Normal).unwrap_err();
    assert!(error.message.contains("4,300 digits"), "{error}");
}

#[test]
fn a_calls_arguments_are_kept_as_dbt_keeps_them() {
    let template = r#"-- {{ other.config(x=1) }}
        {{ config(a='t' if env_var('S') == 'live' else 'v', b=[this.name, -1, 1.5, none, {'k': target.name ~ '_a' ~ "it's"}],
          c=x is not defined, d=l[1:2], e=1 < 2 <= 3, f='%s' % a, g=a not in b, h=not a, post_hook=after_commit('x'),
          i=a | default('b', boolean=true)) }} {{ config(tags='later') }}"#;
    let no_arguments = "args=[], kwargs=[], dyn_args=None, dyn_kwargs=None";
    let expected = json!({
        "a": "CondExpr(test=Compare(expr=Call(node=Name(name='env_var', ctx='load'), args=[Const(value='S')], kwargs=[], \
              dyn_args=None, dyn_kwargs=None), ops=[Operand(op='eq', expr=Const(value='live'))]), \
              expr1=Const(value='t'), expr2=Const(value='v'))",
        "b": ["this.name", -1, 1.5, null, {"k": "target.name ~ '_a' ~ \"it's\""}],
        "c": format!("not Test(node=Name(name='x', ctx='load'), name='defined', {no_arguments})"),
        "d": "l[Slice(start=Const(value=1), stop=Const(value=2), step=None)]",
        "e": "1 < 2 <= 3",
        "f": "Mod(left=Const(value='%s'), right=Name(name='a', ctx='load'))",
        "g": "a not in b",
        "h": "not a",
        "post_hook": "after_commit('x')",
        "i": "Filter(node=Name(name='a', ctx='load'), name='default', args=[Const(value='b')], \
              kwargs=[Keyword(key='boolean', value=Const(value=True))], dyn_args=None, dyn_kwargs=None)",
    });
    assert_eq!(json!(written_keywords(template, "config")), expected);
    assert_eq!(written_keywords("select config(1) {{ a }}", "config"), None);
}
