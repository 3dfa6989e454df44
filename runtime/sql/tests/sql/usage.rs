use rabbet_sql::{Columns, Reader, Usage, Wanted};

use crate::descriptor;

const BOTH: &[&str] = &["duckdb", "postgres"];

fn columns_of(parts: &[String]) -> Option<Vec<String>> {
    let names = match parts.last()?.as_str() {
        "t" => "a b c d",
        "u" => "a x y",
        "mixed" => "Id id Total",
        _ => return None,
    };
    Some(names.split(' ').map(str::to_owned).collect())
}

/// `*` is all, and `-a b` all but those.
fn wanted(names: &str) -> Wanted {
    let set = |names: &str| names.split_whitespace().map(str::to_owned).collect();
    match names.strip_prefix('-') {
        Some(names) => Wanted::Except(set(names)),
        None if names == "*" => Wanted::All,
        None => Wanted::Only(set(names)),
    }
}

fn usage(adapter: &str, sql: &str, names: &str) -> Usage {
    let reader = Reader::new(&descriptor(adapter));
    let usage = reader.view_usage(sql, &wanted(names), &columns_of, &|name| name == "sign");
    usage.unwrap_or_else(|error| panic!("{adapter}: {sql}: {error}"))
}

fn shown(usage: &Usage) -> String {
    let show = |(parts, columns): (&Vec<String>, &Columns)| match columns {
        Columns::All => format!("{}(*)", parts.join(".")),
        Columns::Only(names) => format!("{}({})", parts.join("."), names.join(" ")),
    };
    let mark = usage.unplaced.as_ref().map(|_| "unplaced".to_owned());
    usage.reads.iter().map(show).chain(mark).collect::<Vec<_>>().join(" ")
}

/// Each case is a query, the wanted outputs, and what it reads.
fn check(adapters: &[&str], cases: &[(&str, &str, &str)]) {
    let mut wrong = Vec::new();
    for adapter in adapters {
        for (sql, names, expected) in cases {
            let usage = usage(adapter, sql, names);
            if shown(&usage) != *expected {
                wrong.push(format!("{adapter}: {sql}\n  {} {:?}, not {expected}", shown(&usage), usage.unplaced));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn columns_are_followed_through_ctes_subqueries_and_stars() {
    check(
        BOTH,
        &[
            ("select count(*) from s.t", "*", "s.t()"),
            ("with x as (select * from t) select sum(a) from x", "*", "t(a)"),
            ("with x as (select a + b as p, c as q from t), y as (select x.* from x) select * from y", "p", "t(a b)"),
            ("select * from t", "-b c", "t(a d)"),
            ("select a, b from t", "gone", "t(a b)"),
            ("select db.s.t.a, s.t.b, t.c from db.s.t", "a c", "db.s.t(a c)"),
            ("with unused as (select * from u where x = 1) select a from t", "*", "t(a) u()"),
            ("with t as (select b as a from t) select a from t", "*", "t(b)"),
            ("select q from (select a, b from t) z (p, q)", "*", "t(b)"),
            ("select a, b from t union all select x, y from u", "b", "t(b) u(y)"),
            ("select (select max(x) from u where u.a = t.b) as p, c from t", "p", "t(b) u(a x)"),
            ("select (select max(x) from u where u.a = t.b) as p, c from t", "c", "t(c) u()"),
            ("select b from t where exists (select * from u where a = c)", "*", "t(b c) u(a)"),
            ("select p from t, lateral (select b as p, c as q) z", "*", "t(b)"),
            ("select z from t, unknown", "*", "t() unknown(*)"),
            ("create view v (p, q) as select a, b from t", "q", "t(b)"),
            ("create view v (b, a) as select * from t", "a", "t(a b c d)"),
        ],
    );
}

#[test]
fn whatever_decides_the_rows_is_read() {
    check(
        BOTH,
        &[
            ("select b, c, y from t left join u on t.a = x where d > 0", "b", "t(a b d) u(x)"),
            ("select * from t full join u using (a)", "y", "t(a) u(a y)"),
            ("select b, sum(c) as p, sum(d) as q from t group by 1 having min(a) > 0", "p", "t(a b c)"),
            ("select b + 1 as p, sum(c) as q from t group by p", "q", "t(b c)"),
            ("select b, c, count(*) as n from t group by rollup (1, 2)", "n", "t(b c)"),
            ("select a, b, c from t order by (2) limit 1", "a", "t(a b)"),
            ("select a, b as p, c from t order by p, d limit 1", "a", "t(a b d)"),
            ("select * from t order by 2 limit 1", "a", "t(a b c d)"),
            ("select a, max(b) from t group by a order by max limit 1", "", "t(a b)"),
            ("select distinct a, b from t", "a", "t(a b)"),
            ("select distinct on (2) a, b, c from t", "a", "t(a b)"),
            ("select a, b from t union select x, y from u", "a", "t(a b) u(x y)"),
            ("select a, b from t except all select x, y from u", "a", "t(a b) u(x y)"),
            ("select a, b from t union all select x, y from u order by 2 limit 1", "a", "t(a b) u(x y)"),
            ("select a from t limit (select max(x) from u)", "a", "t(a) u(x)"),
            ("select 1 as p, max(b) as q from t", "p", "t(b)"),
            ("select a, sum(b) over (partition by c order by d) as p from t", "a", "t(a)"),
            ("select rank() over w as p from t window v as (partition by b), w as (v order by c)", "p", "t(b c)"),
            ("select a, generate_series(1, b) as p from t", "a", "t(a b)"),
            ("select a, 1 + unnest(b) as p from t", "a", "t(a b)"),
            ("select a, my_function(b) as p, sign(c) as q, abs(d) as r from t", "a", "t(a b c)"),
            ("select a from t, generate_series(1, b) g", "*", "t(a b)"),
            (
                "with recursive r (n, m) as (select a, b from t union all select m, n from r where n < 3) select n from r",
                "*",
                "t(a b)",
            ),
        ],
    );
}

#[test]
fn what_hides_its_columns_reads_them_all() {
    check(
        BOTH,
        &[
            ("select to_json(t) from t", "*", "t(*)"),
            ("select count(distinct z) from (select a, b from t) z", "*", "t(a b)"),
            ("select count(t.*) from t", "*", "t(*)"),
            ("select hash(*) from t", "*", "t(*)"),
            ("select t.row_to_json as p from t", "p", "t(*)"),
            ("select b from t natural join u", "*", "t(*) u(*)"),
            ("select p from t z (p)", "*", "t(*)"),
            ("select distinct * from t", "a", "t(a b c d)"),
            ("select * from t union all select *, 1 from u", "a", "t(a b c d) u(a x y)"),
            ("select nowhere as p, b from t, u", "b", "t(*) u(*) unplaced"),
            ("(select a from t) order by b limit 1", "*", "t(*) unplaced"),
            (
                "with recursive p as (select * from q), q as (select a from t) select * from p",
                "*",
                "q(*) t(*) unplaced",
            ),
        ],
    );
}

#[test]
fn duckdbs_own_forms_are_followed() {
    check(
        &["duckdb"],
        &[
            ("select * exclude (a, b) from t", "*", "t(c d)"),
            ("select * replace (c + 1 as a) from t", "a", "t(c)"),
            ("from t", "b", "t(b)"),
            ("select b + 1 as p, p * 2 as q, c from t", "q", "t(b)"),
            ("select b + 1 as p, c from t where p > 0", "c", "t(b c)"),
            ("select b as p, (select alias.p) as q from t", "q", "t(b)"),
            ("select a from t qualify rank() over (order by b) = 1", "a", "t(a b)"),
            ("select a, b, sum(c) as p from t group by all", "a", "t(a b c)"),
            ("select a, b from t order by all limit 1", "a", "t(a b)"),
            ("select b.field, t.c.field, d[a].field as p from t", "*", "t(a b c d)"),
            ("select b.upper() as p, t.c.upper() as q from t", "*", "t(b c)"),
            ("select if(b = 1, 2, 3) as p, c -> '$.k' as q from t", "*", "t(b c)"),
            ("select list_transform(b, lambda e: e + c) as p, {d: 1} as q from t", "*", "t(b c)"),
            ("select a, b from t union all by name select y as b, x as a from u", "b", "t(b) u(y)"),
            ("select * from t semi join u on b = x", "c", "t(b c) u(x)"),
            ("select p from t, (select b as p)", "*", "t(b)"),
            ("select a_1 from (select a, b as a, c as a_1 from t)", "*", "t(a b c)"),
            ("select z from (select a, unnest(b) from t)", "*", "t(b)"),
            ("select max(columns('a|b')) from t", "*", "t(*)"),
            ("select b.* from t", "*", "t(*)"),
            ("select TOTAL from MIXED", "Total", "mixed(id Total)"),
            ("select unnamed_subquery.a from (select a from t)", "*", "t(*) unplaced"),
            ("select * from t pivot (sum(a) for b in (1, 2))", "c", "t(*) unplaced"),
            ("with z as (select b from t) select * from query_table('z')", "*", "t(*) unplaced"),
        ],
    );
}

#[test]
fn postgress_own_forms_are_followed() {
    check(
        &["postgres"],
        &[
            (r#"select "Id", ID as p, "Total" from mixed"#, "Id", "mixed(Id)"),
            (r#"select "Id", ID as p, "Total" from mixed"#, "p", "mixed(id)"),
            ("select a, (b).unnest as p from t", "a", "t(a b)"),
            ("select make_interval(days => b) as p from t", "*", "t(b)"),
            (
                " SELECT t.b,\n    (u.x)::text AS p\n   FROM (s.t\n     JOIN s.u ON ((t.a = u.a)));",
                "b",
                "s.t(a b) s.u(a)",
            ),
            ("select convert(a, b, c) from t", "*", "t(a b c)"),
        ],
    );
}

#[test]
fn only_what_can_matter_is_live() {
    let cases = [
        ("select a, now() as built_at from t", "-built_at", false),
        ("select now() as built_at, a from t", "a", false),
        ("select a, now() as built_at from t", "*", true),
        ("with z as (select *, cast(now() as date) as day from t) select a from z", "*", false),
        ("with z as (select *, now() as seen from t) select a from z where seen > b", "*", true),
        ("select a, coalesce(b, (select max(now()) from u where x in (1, 2))) as p from t", "a", false),
        ("select now() as p, now() as q from t", "q", true),
        ("select distinct a, now() as built_at from t", "a", true),
        ("select a, now() as built_at from t order by 2", "a", true),
        ("select distinct on (now()) b as p, a from t", "a", true),
        ("select a, unnest(f(now())) as p from t", "a", true),
        ("select a, (select set_config('x', now(), true)) as p from t", "a", true),
        ("with recursive r as (select now() as n union all select n from r) select n from r", "*", true),
    ];
    for adapter in BOTH {
        for (sql, names, is_live) in cases {
            let Usage { live, reads, unplaced } = usage(adapter, sql, names);
            let has_call = live.calls.iter().any(|call| call.name == "now");
            let found = [has_call, live.applied.contains("now"), live.words.contains(&"now".to_owned())];
            assert_eq!((found, unplaced), ([is_live; 3], None), "{adapter}: {sql}");
            assert!(live.relations.iter().eq(reads.keys()), "{adapter}: {sql}");
        }
    }
    let reader = Reader::new(&descriptor("postgres"));
    let sql = r#"select a, current_date as "current_date", 'today' as p from t"#;
    let passes = |names| reader.check_words(&usage("postgres", sql, names).live).is_ok();
    assert_eq!(["a", "current_date", "p"].map(passes), [true, false, false]);
    assert!(usage("duckdb", "select * replace (now() as b) from t", "-b").live.calls.is_empty());
}

#[test]
fn a_long_chain_is_followed_and_a_runaway_width_is_not() {
    let chain = |length: usize, step: &str| {
        let step = |at: usize| format!(", c{} as ({})", at + 1, step.replace('_', &format!("c{at}")));
        format!("with c0 as (select * from t){} select a from c{length}", String::from_iter((0..length).map(step)))
    };
    check(
        &["duckdb"],
        &[
            (&chain(2000, "select * from _"), "*", "t(a)"),
            (&chain(500, "select l.a + r.a as a, l.b from _ l, _ r"), "*", "t(a)"),
            (&chain(100, "select * from _ l, _ r"), "*", "t(*) unplaced"),
        ],
    );
}

#[test]
fn a_chain_too_deep_for_the_stack_is_refused() {
    let read = || {
        let reader = Reader::new(&descriptor("postgres"));
        for (link, joint) in [("a", " + "), ("a from t", " union all select ")] {
            let usage = |length| {
                let sql = format!("select {} where true", vec![link; length].join(joint));
                reader.usage(&sql, &Wanted::All, &columns_of, &|_| false).map(drop).map_err(|error| error.to_string())
            };
            assert_eq!(usage(1900), Ok(()));
            assert_eq!(usage(20_000), Err("cannot be parsed (it nests too deeply)".to_owned()));
        }
    };
    // A worker's stack.
    std::thread::Builder::new().stack_size(64 << 20).spawn(read).unwrap().join().unwrap();
}
