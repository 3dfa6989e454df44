//! Tables that are turned and filled. Each expected value is what agate 1.9 gives.

use rabbet_context::{Context, Table};

use crate::support::{Project, assert_prints, failure, render};

fn with_table() -> Context {
    let rows = [("n", "a", 3, 1), ("s", "b", 4, 0), ("n", "b", 5, 1), ("n", "a", 6, 1)];
    let rows = rows.map(|(area, kind, amount, flag)| vec![area.into(), kind.into(), amount.into(), flag.into()]);
    let context = Project::new().run().no_node();
    context.set("t", Table::new(["area", "kind", "amount", "flag"].map(String::from).into(), rows.into()).into());
    context
}

#[test]
fn a_table_is_reshaped_as_agate_reshapes_it() {
    let cases = [
        ("t.pivot('area')", "area Count|n 3|s 1"),
        ("t.pivot('area', key_name='zone')", "zone Count|n 3|s 1"),
        ("t.pivot(['area', 'kind'])", "area kind Count|n a 2|n b 1|s b 1"),
        ("t.pivot('area', 'kind')", "area a b|n 2 1|s 0 1"),
        ("t.pivot('area', 'kind', default_value=none)", "area a b|n 2 1|s None 1"),
        ("t.pivot(pivot='kind')", "a b|2 2"),
        (
            "t.limit(2).normalize('area', ['amount', 'flag'])",
            "area property value|n amount 3|n flag 1|s amount 4|s flag 0",
        ),
        (
            "t.limit(2).normalize(['area', 'kind'], 'flag', value_column='is_set')",
            "area kind property is_set|n a flag True|s b flag False",
        ),
        ("t.denormalize('area', 'kind', 'amount')", "area a b|n 6 5|s None 4"),
        ("t.denormalize('area', 'kind', 'flag', default_value=none)", "area a b|n True True|s None False"),
        ("t.denormalize(none, 'area', 'kind')", "n s|a b"),
        ("t.limit(1).homogenize('area', ['n', 'w'])", "area kind amount flag|n a 3 1|w None None None"),
        ("t.limit(1).homogenize(['area', 'kind'], [['n', 'z']], [9, 0])", "area kind amount flag|n a 3 1|n z 9 0"),
        (
            "t.from_object([{'a': {'b': 2, 'c': ['x', 'n/a']}}, {'d': '2024-01-02', 'a': {'b': '3.5'}}])",
            "a/b a/c/0 a/c/1 d|2 x None None|3.5 None None 2024-01-02",
        ),
        ("t.group_by('area').aggregate([])", "area|n|s"),
        ("t.group_by('area').pivot('kind').merge()", "area kind Count|n a 2|n b 1|s b 1"),
    ];
    let (context, grid) =
        (with_table(), "{{ r.column_names | join(' ') }}{% for row in r %}|{{ row | join(' ') }}{% endfor %}");
    for (table, expected) in cases {
        assert_eq!(render(&context, &format!("{{% set r = {table} %}}{grid}")), expected, "{table}");
    }
}

#[test]
fn a_columns_type_casts_as_agates() {
    let context = with_table();
    assert_prints(
        &context,
        &[
            ("t.column_types[0].cast(5)", "5"),
            ("t.column_types[2].test('5')", "False"),
            ("t.pivot('area').column_types[1].cast(' $1,200.50 ')", "1200.50"),
            ("t.pivot('area').rows['s'][1]", "1"),
            ("t.group_by('area').key_type.cast(1)", "1"),
        ],
    );
    assert!(failure(&context, "{{ t.column_types[2].cast('x') }}").contains("'x' cannot be cast to Integer"));
}
