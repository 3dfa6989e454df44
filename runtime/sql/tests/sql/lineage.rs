use rabbet_sql::{Origins, Reader};

use crate::descriptor;

fn shown(origins: &Origins) -> String {
    let known = origins.known.iter().map(|it| format!("{}.{}", it.relation.join("."), it.column));
    known.chain(origins.unknown.as_ref().map(|_| "?".to_owned())).collect::<Vec<_>>().join(" ")
}

/// Each case is a query, and then `output: origins` for each output, `…` if there may be more, and the rows' origins.
fn check(adapter: &str, cases: &[(&str, &str)]) {
    let columns_of = |parts: &[String]| {
        let (_, names) = [("t", "a b c"), ("u", "a x y")].into_iter().find(|(name, _)| parts == [*name])?;
        Some(names.split(' ').map(str::to_owned).collect())
    };
    for (sql, expected) in cases {
        let lineage = Reader::new(&descriptor(adapter)).lineage(sql, &columns_of).unwrap();
        let outputs =
            lineage.outputs.iter().map(|it| format!("{}: {}", it.name.as_deref().unwrap_or("_"), shown(&it.origins)));
        let parts: Vec<_> = outputs.chain(lineage.unknown.as_ref().map(|_| "…".into())).collect();
        assert_eq!(format!("{} | {}", parts.join(", "), shown(&lineage.rows)).trim(), *expected, "{sql}");
    }
}

#[test]
fn values_are_told_from_what_chooses_rows() {
    check(
        "postgres",
        &[
            ("with s as (select * from t) select b + 1 as n from s where c > 0", "n: t.b | t.c"),
            (
                "select x, sum(b) as n, count(*) from t join u on t.a = u.a group by 1",
                "x: u.x, n: t.b, _:  | t.a u.a u.x",
            ),
            ("select sum(b) as n from t", "n: t.b |"),
            ("select rank() over (partition by a order by b) as n from t", "n: t.a t.b |"),
            ("select (select max(x) from u where y = c) as n from t", "n: u.x | t.c u.y"),
        ],
    );
}

#[test]
fn a_name_has_its_nearest_meaning() {
    check(
        "duckdb",
        &[
            ("select b as a, a as n from t", "a: t.b, n: t.a |"),
            ("select b + 1 as m, m * 2 as n from t", "m: t.b, n: t.b |"),
            ("select * exclude (b, c) from t full join u using (a)", "a: t.a u.a, x: u.x, y: u.y | t.a u.a"),
            ("select * from t union all select * from u", "a: t.a u.a, b: t.b u.x, c: t.c u.y |"),
            ("select b from (select b::text, c::text from t)", "b: t.b |"),
            ("select e as n from t, unnest(b) as items(e)", "n: t.b | t.b"),
            ("select unnest(b) as n, c from t", "n: t.b, c: t.c |"),
            ("with recursive r as (select a, b from t union all select a + 1, b from r) select b from r", "b: t.b |"),
        ],
    );
}

#[test]
fn what_is_not_known_is_said_to_be_so_and_spoils_nothing_else() {
    check(
        "duckdb",
        &[
            ("select t.b, v.z from t, v", "b: t.b, z: ? |"),
            ("select b, v.* from t, v", "b: t.b, … |"),
            ("select z from read_csv('z.csv')", "z: ? | ?"),
            ("select b, nothing from t", "b: t.b, nothing: ? |"),
            ("with p as (select * from u pivot (sum(x) for y in (1))) select b, p.a from t, p", "b: t.b, a: ? | ?"),
            ("select a from t union all select * from v", "a: t.a ? | t.a ?"),
        ],
    );
}
