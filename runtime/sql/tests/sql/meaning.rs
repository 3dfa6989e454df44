use rabbet_sql::meaning;

use crate::syntax;

fn check(adapters: &[&str], is_same: bool, pairs: &[(&str, &str)]) {
    for adapter in adapters {
        let syntax = syntax(adapter);
        for (a, b) in pairs {
            assert_eq!(meaning(a, &syntax) == meaning(b, &syntax), is_same, "{adapter}: {a:?} and {b:?}");
        }
    }
}

#[test]
fn comments_and_layout_change_nothing() {
    check(
        &crate::ADAPTERS,
        true,
        &[
            ("select a, b from t", "-- why\nselect\n\ta ,b /* it's */\r\nfrom t -- end"),
            ("select f(a+1,'x')as b from t where c>=2", "select f( a + 1, 'x' ) as b\nfrom t\nwhere c >= 2"),
            ("select t.a,* from(select 1 as a)t", "select t.a, * from( select 1 as a ) t"),
        ],
    );
    check(
        &["duckdb", "postgres"],
        true,
        &[
            ("select count(*), a-1, b::int from t", "select count (*) , a - 1, b :: int /* a /* b */ c */ from t"),
            (
                "SELECT a AS b FROM t LEFT JOIN u ON TRUE GROUP BY a",
                "select a as b from t left join u on true group by a",
            ),
        ],
    );
}

#[test]
fn what_an_engine_may_notice_is_kept() {
    check(
        &crate::ADAPTERS,
        false,
        &[
            ("select 'a  b' as c", "select 'a b' as c"),
            ("select '-- a' as c", "select '-- b' as c"),
            ("select a as Total", "select a as total"),
            ("select 1 as End, t.From", "select 1 as end, t.From"),
            ("select t.From", "select t.from"),
            ("select f(Full := 1) as c", "select f(full := 1) as c"),
            ("select /*+ fast */ a", "select a"),
            ("select /*! 1 + */ 2 as c", "select 2 as c"),
            ("select 'a'\n'b' as c", "select 'a' 'b' as c"),
            ("select a <= b as c", "select a < = b as c"),
            ("select a </**/= b as c", "select a <= b as c"),
            ("select E'x' as c", "select E 'x' as c"),
            ("select x'41' as c", "select x '41' as c"),
            ("select U&'a' as c", "select U & 'a' as c"),
            ("select 1e5", "select 1 e5"),
            ("select 1e+5 as c", "select 1e +5 as c"),
            ("select 1e+5 as c", "select 1e+ 5 as c"),
            ("select 1 - - 1 as c", "select 1 -- 1 as c"),
            ("select a\u{a0}b", "select a b"),
            ("select a -- x\n, b", "select a -- x , b"),
            ("select 1 as c /* open", "select 1 as c"),
        ],
    );
    check(&["postgres"], false, &[("select E'a' -- x\n'\\' -- b'", "select E'a' -- x\n'\\' -- c'")]);
    check(&["bigquery"], false, &[("select a from my-project.t", "select a from my - project.t")]);
    check(
        &["mysql"],
        false,
        &[
            ("select count(a) as n", "select count (a) as n"),
            ("select a+1 from t", "select a + 1 from t"),
            ("select * from (select b, f(a,1) from t) z", "select * from (select b, f(a, 1) from t) z"),
            ("select a is distinct from  b", "select a is distinct from b"),
            ("select (select  1 as a)", "select (select 1 as a)"),
        ],
    );
}
