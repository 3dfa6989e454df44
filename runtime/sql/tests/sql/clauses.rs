//! CTEs, aliases, lists and names.

use rabbet_sql::{
    Syntax, column_names, drop_doubled_aliases, inject_ctes, key_expressions, mentions_relation, name_parts,
    struct_fields,
};

use crate::{descriptor, syntax};

fn with_two(sql: &str) -> String {
    inject_ctes(sql, [" a as (1)", " b as (2)"], &syntax("postgres"))
}

#[test]
fn a_plain_query_gains_a_with_clause() {
    assert_eq!(with_two("\n-- note\nselect 'with x'"), "\nwith a as (1),  b as (2) -- note\nselect 'with x'");
    assert_eq!(with_two("within"), "with a as (1),  b as (2) within");
    assert_eq!(with_two("/* /* */ with */ select 1"), "with a as (1),  b as (2) /* /* */ with */ select 1");
}

#[test]
fn an_own_with_clause_is_extended_after_its_keywords() {
    for head in ["/* é */ WITH ", "with -- why\nrecursive ", "/* /* */ */ with ", "-- a\rwith\r", "\u{feff}# a\nwith "]
    {
        assert_eq!(with_two(&format!("{head}c as (3) x")), format!("{head} a as (1),  b as (2), c as (3) x"));
    }
    assert_eq!(with_two("with recursive_c x"), "with  a as (1),  b as (2), recursive_c x");
    assert_eq!(with_two("with recursive as (3) x"), "with  a as (1),  b as (2), recursive as (3) x");
}

#[test]
fn a_generated_alias_gives_way_only_to_the_users_own() {
    for (adapter, after, is_dropped) in [
        ("postgres", " o", true),
        ("postgres", " /* /* */ where */ as o", true),
        ("postgres", " -- a\r\"O\"", true),
        ("mysql", " # where\n`o`", true),
        ("postgres", " /* /* */ o */ where x", false),
        ("mysql", " # the orders\nwhere x", false),
        ("mysql", " straight_join u", false),
        ("postgres", ") o", false),
    ] {
        let sql = drop_doubled_aliases(&format!("from (t) _made_t{after}"), &["_made_"], &syntax(adapter)).unwrap();
        assert_eq!(sql, format!("from (t){}{after}", if is_dropped { "" } else { " _made_t" }));
    }
}

#[test]
fn a_key_splits_only_at_its_own_commas() {
    let parts = |key| key_expressions(key, &syntax("postgres"));
    assert_eq!(parts(r#"(shop, "a,b")"#), ["shop", r#""a,b""#]);
    assert_eq!(parts("coalesce(a, ','), b[1, 2], $$,$$"), ["coalesce(a, ',')", "b[1, 2]", "$$,$$"]);
    assert_eq!(parts("(a) || (b)"), ["(a) || (b)"]);
    assert_eq!(parts("a /* it's, first */, b -- or, not"), ["a", "b"]);
    assert_eq!(key_expressions(r"concat(a, '\''), b", &syntax("mysql")), [r"concat(a, '\'')", "b"]);
}

#[test]
fn a_list_gives_its_names_unless_it_has_an_expression() {
    let names = |adapter, list| {
        let columns = column_names(list, &descriptor(adapter).relations);
        columns.map(|columns| columns.into_iter().map(|column| column.name).collect::<Vec<_>>())
    };
    assert_eq!(names("postgres", r#"ID, "Row, ""Id""", größe$"#).unwrap(), ["id", r#"Row, "Id""#, "größe$"]);
    assert_eq!(names("snowflake", "id").unwrap(), ["ID"]);
    assert_eq!(names("mysql", "`a,b`, Id").unwrap(), ["a,b", "Id"]);
    for list in ["a || b", r#""a" || "b""#, "coalesce(a, b)", "a, current_date", "1", "'a'", "a,", "a --1"] {
        assert_eq!(names("postgres", list), None, "{list}");
    }
    assert_eq!(name_parts(r#""a.b".c."d""#, &descriptor("postgres").relations), [r#""a.b""#, "c", r#""d""#]);
}

#[test]
fn a_relation_is_mentioned_in_any_spelling_but_not_by_a_comment_or_a_longer_name() {
    let mentions = |sql| mentions_relation(sql, ["main", "orders"], &syntax("duckdb"));
    for sql in
        [r#"from"db"."main"."orders""#, "from MAIN /* a */ . orders o", "from `p.main.orders`", "f('main.orders')"]
    {
        assert!(mentions(sql), "{sql}");
    }
    for sql in ["select 1 -- was main.orders", "from main.orders_raw", "from domain.orders"] {
        assert!(!mentions(sql), "{sql}");
    }
}

#[test]
fn a_struct_gives_its_own_members() {
    let fields = |data_type| struct_fields(data_type, &Syntax::default());
    let nested = [("a", "DECIMAL(9, 2)"), (r#""b, c""#, "STRUCT(d ENUM(')'))")];
    assert_eq!(fields(r#"STRUCT(a DECIMAL(9, 2), "b, c" STRUCT(d ENUM(')')))"#), nested);
    assert!(fields("STRUCT(a INTEGER)[]").is_empty() && fields("MAP(TEXT, INTEGER)").is_empty());
}
