//! The built-in adapters' digests, run on their engines: rows that differ must never share one.

use rabbet_contract::{ProofQuestion, Relation, ScannedColumn, TableScan};
use rabbet_plugin::Registry;

use crate::support::{Project, on_both};

/// A type, and values of it that all differ. A null is added to each.
type Values = (&'static str, &'static [&'static str]);

const FLOATS: &[&str] = &["'0.0'", "'-0.0'", "'nan'", "'infinity'", "'-infinity'", "1", "-1"];
const ON_BOTH: &[Values] = &[
    ("boolean", &["true", "false"]),
    ("smallint", &["0", "1", "-1"]),
    ("integer", &["0", "1", "-1"]),
    ("bigint", &["0", "1", "-1", "4294967295", "4294967296", "4294967297", "-4294967296"]),
    ("real", FLOATS),
    ("double precision", FLOATS),
    ("double precision", &["'0.3'", "'0.30000000000000004'"]),
    ("double precision[]", &["array['0.3']", "array['0.30000000000000004']", "array['0.0']", "array['-0.0']"]),
    ("decimal(18, 2)", &["0", "0.01", "-0.01"]),
    ("decimal(38, 0)", &["0", "1", "-1", "18446744073709551616", "18446744073709551617"]),
    ("text", &["''", "' '", "'a'", "'A'", "'a '", "'NULL'", "'é'", "'a long text'", "'a long texT'"]),
    ("bytea", &["''", "'a'", "'\\x00'"]),
    ("date", &["'1970-01-01'", "'2000-01-01'", "'infinity'"]),
    // 2^32 microseconds, and one more.
    ("timestamp", &["'2000-01-01'", "'2000-01-01 01:11:34.967296'", "'2000-01-01 01:11:34.967297'", "'infinity'"]),
    ("timestamptz", &["'2000-01-01 00:00:00+00'", "'2000-01-01 01:11:34.967297+00'"]),
    ("time", &["'00:00:00'", "'01:11:34.967297'", "'24:00:00'"]),
    ("timetz", &["'12:00:00+01'", "'11:00:00+00'", "'12:00:00+00'"]),
    ("interval", &["'0 days'", "'1 month'", "'30 days'", "'720 hours'", "'1 day'", "'1 microsecond'"]),
    ("interval[]", &["array['1 month']", "array['30 days']"]),
    ("json", &["'null'", "'1'", "'1.0'", r#"'{"a":1}'"#, r#"'{"a": 1}'"#]),
    ("text[]", &["array['a', 'b']", "array['a,b']", "array['a, b']", "array['NULL']", "array[null]", "array['']"]),
    ("main.mood", &["'sad'", "'SAD'", "''"]),
    (
        "uuid",
        &[
            "'80000000-0000-0000-0000-000000000000'",
            "'80000000-0000-0001-0000-000000000001'",
            "'80000000-0000-0001-0000-000000000002'",
            "'80000000-0000-0002-0000-000000000001'",
        ],
    ),
];
const ON_DUCKDB: &[Values] = &[
    ("hugeint", &["0", "1", "-1", "-18446744073709551616", "18446744073709551616", "18446744073709551617"]),
    ("uhugeint", &["0", "1", "18446744073709551616", "18446744073709551617"]),
    ("bignum", &["0", "1", "-1"]),
    ("timestamp_ns", &["'2000-01-01'", "'2000-01-01 00:00:00.000000001'"]),
    ("bit", &["'0'", "'1'", "'01'"]),
    ("text collate nocase", &["'a'", "'A'", "'a longer text'", "'A LONGER TEXT'"]),
    ("text collate noaccent", &["'e'", "'é'"]),
    ("int[][]", &["[]", "[[]]", "[null]", "[[0]]", "[[0, 0]]", "[[1], [2, 3]]", "[[1, 2], [3]]", "[[1, 2, 3]]"]),
    ("struct(a int[], b int[])", &["([1], [])", "([], [1])", "([], [])", "(null, null)"]),
    ("struct(a text, b text)", &["('x, ''b'': y', 'z')", "('x', 'y, ''b'': z')"]),
    ("map(text, text)", &["map {}", "map {'a': 'b=c'}", "map {'a=b': 'c'}", "map {'a': null}"]),
    ("int[2]", &["[0, 0]", "[0, 1]", "[1, 0]"]),
    (
        "union(a int, b int)",
        &["union_value(a := 1)", "union_value(b := 1)", "union_value(a := null::int)", "union_value(b := null::int)"],
    ),
    ("variant", &["1::int", "1::bigint", "'1'", "[1::int]", "[1::bigint]", "{'a': 1}", "{'a': '1'}"]),
    ("geometry", &["'point(0.3 1)'", "'point(0.30000000000000004 1)'", "'point(1 0.3)'", "'point empty'"]),
];
const ON_POSTGRES: &[Values] = &[
    ("numeric", &["0", "1", "-1", "1.0", "1.00", "'nan'"]),
    ("bpchar", &["''", "'a'", "'a '"]),
    ("varchar(5)", &["''", "'a'", "'a '"]),
    ("text collate main.any_case", &["'a'", "'A'"]),
    ("main.citext", &["'a'", "'A'"]),
    ("jsonb", &["'null'", "'1'", "'1.0'", "'[]'", "'{}'", "'[[1], 2]'", "'[1, [2]]'"]),
    ("xml", &["'<a/>'", "'<a></a>'", r#"'<?xml version="1.0"?><a/>'"#]),
    ("int[]", &["'{}'", "'{1,2}'", "'{{1,2}}'", "'{{1},{2}}'", "'[0:1]={1,2}'"]),
    ("main.pair", &["(null, null)", "('', null)", "(null, '')", "('a,', 'b')", "('a', ',b')"]),
    ("main.ratio", &["'0.3'", "'0.30000000000000004'"]),
    ("point", &["'(0.3,1)'", "'(0.30000000000000004,1)'", "'(1,0.3)'"]),
    ("numrange", &["'empty'", "'[1,2)'", "'[1.0,2)'", "'[1,2]'"]),
    ("inet", &["'10.0.0.1'", "'10.0.0.1/8'"]),
    ("varbit", &["''", "'0'", "'00'"]),
];
const POSTGRES_TYPES: &str = "create extension citext schema main; create type main.pair as (a text, b text);
    create domain main.ratio as float8;
    create collation main.any_case (provider = icu, locale = 'und-u-ks-level2', deterministic = false)";

fn run(project: &Project, sql: &str) -> Vec<Vec<String>> {
    project.database().run(sql).unwrap_or_else(|error| panic!("{error}\n{sql:.2000}"))
}

fn relation(name: &str) -> Relation {
    Relation { database: None, schema: Some("main".into()), name: name.into(), sql: format!("main.\"{name}\"") }
}

fn statements(project: &Project, questions: impl IntoIterator<Item = ProofQuestion>) -> Vec<String> {
    let mut adapter = Registry::for_user().find(project.warehouse()).unwrap().instance();
    questions.into_iter().flat_map(|question| adapter.proof(&question).unwrap()).collect()
}

/// The columns and the estimate of each relation.
fn shapes(project: &Project, names: &[&str]) -> Vec<(Option<Vec<ScannedColumn>>, Option<u64>)> {
    let relations = names.iter().copied().map(relation).collect();
    let mut rows = run(project, &statements(project, [ProofQuestion::Fittings { relations }]).concat());
    rows.sort_by_key(|row| row[0].parse::<usize>().unwrap());
    assert_eq!(rows.len(), names.len());
    rows.iter().map(|row| (serde_json::from_str(&row[4]).ok(), row[5].parse().ok())).collect()
}

/// Each table's count, version and digests. `settings` runs first.
fn scan(project: &Project, settings: &str, names: &[&str], is_ordered: bool, sets: &[&[usize]]) -> Vec<Vec<String>> {
    let questions = names.iter().zip(shapes(project, names)).map(|(name, (columns, _))| {
        let sets = sets.iter().map(|set| set.to_vec()).collect();
        ProofQuestion::Digests(TableScan { relation: relation(name), columns: columns.unwrap(), is_ordered, sets })
    });
    let queries = statements(project, questions);
    assert_eq!(queries.len(), names.len());
    let numbered: Vec<_> =
        queries.iter().enumerate().map(|(place, sql)| format!("select {place}, * from ({sql}) as digests")).collect();
    let rows = run(project, &format!("{settings} {} order by 1", numbered.join(" union all ")));
    rows.into_iter().map(|row| row[1..].to_vec()).collect()
}

/// Makes a table for each list of rows, and gives their names.
fn tables(project: &Project, prefix: &str, columns: &str, contents: &[impl AsRef<str>]) -> Vec<String> {
    let names: Vec<_> = (0..contents.len()).map(|place| format!("{prefix}_{place}")).collect();
    let create = |(name, rows): (&String, &str)| {
        format!("create table main.{name} ({columns}); insert into main.{name} values {rows};")
    };
    run(project, &names.iter().zip(contents.iter().map(AsRef::as_ref)).map(create).collect::<String>());
    names
}

fn refs(names: &[String]) -> Vec<&str> {
    names.iter().map(String::as_str).collect()
}

/// Compares the last cells, since a version on Postgres says nothing of another table.
#[track_caller]
fn assert_all_differ(rows: &[Vec<String>], labels: &[impl AsRef<str>]) {
    for (place, row) in rows.iter().enumerate() {
        for (earlier, label) in rows[..place].iter().zip(labels) {
            assert_ne!(row.last(), earlier.last(), "{} and {} share a digest", label.as_ref(), labels[place].as_ref());
        }
    }
}

#[test]
fn values_that_differ_have_different_digests() {
    on_both(|project| {
        run(&project, "create type main.mood as enum ('sad', 'SAD', '')");
        let (own, settings): (_, &[&str]) = if project.warehouse() == "duckdb" {
            (ON_DUCKDB, &[""])
        } else {
            run(&project, POSTGRES_TYPES);
            (ON_POSTGRES, &["", "set extra_float_digits = -3;"])
        };
        for (place, (data_type, values)) in ON_BOTH.iter().chain(own).enumerate() {
            let cast = data_type.split(" collate ").next().unwrap();
            let rows: Vec<_> = values.iter().chain(&["null"]).map(|it| format!("(cast({it} as {cast}))")).collect();
            let names = tables(&project, &format!("t{place}"), &format!("v {data_type}"), &rows);
            for settings in settings {
                assert_all_differ(&scan(&project, settings, &refs(&names), false, &[&[0]]), &rows);
            }
        }
    });
}

#[test]
fn values_that_move_or_repeat_change_the_digest() {
    let contents = [
        "(1, 2), (3, 4)",
        "(2, 1), (4, 3)",
        "(1, 4), (3, 2)",
        "(1, 1), (3, 3)",
        "(2, 2), (4, 4)",
        "(1, 2), (1, 2)",
        "(3, 4), (3, 4)",
        "(1, 2), (1, 2), (3, 4)",
        "(1, 2), (3, 4), (3, 4)",
        "(1, 2), (3, 4), (0, 0)",
        "(1, 2), (3, 4), (null, null)",
        "(1, null), (3, 4)",
        "(null, 1), (3, 4)",
        "(1, 23), (3, 4)",
        "(12, 3), (3, 4)",
    ];
    on_both(|project| {
        for data_type in ["integer", "bigint", "text", "float8"] {
            let names = tables(&project, data_type, &format!("a {data_type}, b {data_type}"), &contents);
            for is_ordered in [false, true] {
                assert_all_differ(&scan(&project, "", &refs(&names), is_ordered, &[&[0, 1]]), &contents);
            }
        }
    });
}

#[test]
fn order_counts_only_where_it_is_kept_and_asked_for() {
    on_both(|project| {
        let contents = ["(1, 'a'), (2, 'b'), (2, 'b')", "(2, 'b'), (1, 'a'), (2, 'b')"];
        let names = tables(&project, "t", "rowid int, place text", &contents);
        let [unordered, ordered] = [false, true].map(|it| scan(&project, "", &refs(&names), it, &[&[0, 1], &[1]]));
        assert_eq!(unordered[0][2..], unordered[1][2..]);
        if project.warehouse() == "duckdb" {
            assert_eq!([&unordered[0][1], &ordered[0][1]], [&unordered[0][2], &ordered[0][2]]);
            assert_eq!(unordered[0], unordered[1]);
            assert_all_differ(&ordered, &contents);
        } else {
            assert_eq!(ordered, unordered);
        }
    });
}

#[test]
fn a_digest_depends_on_its_own_columns_alone() {
    on_both(|project| {
        let names = tables(&project, "t", "a int, b text, c date", &["(1, 'a', null), (2, 'b', null)"]);
        let before = scan(&project, "", &refs(&names), true, &[&[], &[0, 1], &[1, 2]]).remove(0);
        assert_eq!([&before[0], &before[2]], ["2", "2"]);
        assert_eq!(scan(&project, "", &refs(&names), true, &[])[0], before[..2]);
        assert_eq!(scan(&project, "", &refs(&names), true, &[&[1, 0, 1]])[0][2], before[3]);

        run(&project, "create table wider as select 7 as first, * from t_0; update t_0 set c = '2026-01-01'");
        let after = scan(&project, "", &refs(&names), true, &[&[], &[0, 1], &[1, 2]]).remove(0);
        let is_same: Vec<_> = before.iter().zip(&after).map(|(before, after)| before == after).collect();
        assert_eq!(is_same, [true, false, true, true, false]);
        assert_eq!(scan(&project, "", &["wider"], true, &[&[1, 2]])[0][2], before[3]);

        run(&project, "delete from t_0");
        let empty = scan(&project, "", &refs(&names), true, &[&[0]]).remove(0);
        assert!(empty[0] == "0" && !empty.contains(&"NULL".to_owned()), "{empty:?}");
    });
}

#[test]
fn duckdb_tells_apart_strings_that_its_own_hash_does_not() {
    let project = Project::on_duckdb();
    for data_type in ["text", "blob"] {
        let pair = run(
            &project,
            &format!(
                "select min(s), max(s) from (
                   select 'invoice' || chr(a::int) || ' number' || chr(b::int) as s
                   from range(97, 123) as x (a), range(97, 123) as y (b)
                 ) group by hash(s::{data_type}) having count(*) > 1 limit 1"
            ),
        );
        let rows: Vec<_> = pair[0].iter().map(|text| format!("('{text}')")).collect();
        let names = tables(&project, data_type, &format!("v {data_type}"), &rows);
        assert_all_differ(&scan(&project, "", &refs(&names), false, &[]), &rows);
    }
}

#[test]
fn duckdb_tells_apart_the_signs_of_nan() {
    let project = Project::on_duckdb();
    // DuckDB stores a column of one NaN without its sign.
    let rows = ["('nan'), ('1')", "('-nan'), ('1')"];
    assert_all_differ(&scan(&project, "", &refs(&tables(&project, "t", "v double", &rows)), false, &[]), &rows);
}

#[test]
fn a_macro_named_hash_hides_no_change() {
    let project = Project::on_duckdb();
    run(&project, "create macro hash(x) as 1, (x, y) as 1");
    let rows = ["('a')", "('b')"];
    assert_all_differ(&scan(&project, "", &refs(&tables(&project, "t", "v text", &rows)), false, &[]), &rows);
}

#[test]
fn wide_tables_and_odd_names_are_read() {
    on_both(|project| {
        let odd = ["\"a \"\"b\"\", 'c' \\\"", "scanned", "value_1", "hash_0", "\"select\"", "system", "\"Größe\""];
        let names = odd.into_iter().map(String::from).chain((odd.len()..1600).map(|place| format!("c{place}")));
        let columns: Vec<_> = names.map(|name| format!("{name} int")).collect();
        let row = |first: &str, last: &str| format!("('{first}', {}'{last}')", "null, ".repeat(1598));
        let names = tables(&project, "t", &columns.join(", "), &[row("1", "1"), row("2", "1"), row("1", "2")]);
        let all: Vec<_> = (0..1600).collect();
        let rows: Vec<_> = names.iter().flat_map(|name| scan(&project, "", &[name], true, &[&all])).collect();
        assert_all_differ(&rows, &names);
    });
}

#[test]
fn a_set_with_an_unknown_column_has_no_answer() {
    on_both(|project| {
        let columns = vec![ScannedColumn { name: "a".into(), data_type: "text".into() }];
        let scan = TableScan { relation: relation("t"), columns, is_ordered: false, sets: vec![vec![1]] };
        assert_eq!(statements(&project, [ProofQuestion::Digests(scan)]), [""; 0]);
    });
}

#[test]
fn attributes_end_with_the_columns_and_an_estimate() {
    on_both(|project| {
        let collation = if project.warehouse() == "duckdb" { "nocase" } else { "\"C\"" };
        run(
            &project,
            &format!(
                "create table plain as select i::decimal(9, 2) as z, 'a'::text as a from generate_series(1, 5000) g(i);
                 create table other (z decimal(9, 3), gone int, a text collate {collation});
                 alter table other drop column gone; create view seen as select a, z as y from plain"
            ),
        );
        let [plain, other, view] = <[_; 3]>::try_from(shapes(&project, &["plain", "other", "seen"])).unwrap();
        let names = |columns: &[ScannedColumn]| columns.iter().map(|it| it.name.as_str()).collect::<String>();
        let columns = [plain.0, other.0, view.0].map(Option::unwrap);
        assert_eq!(columns.each_ref().map(|it| names(it)), ["za", "za", "ay"]);
        assert!(columns[0].iter().zip(&columns[1]).all(|(one, other)| one.data_type != other.data_type));
        assert!((2500..10_000).contains(&plain.1.unwrap()), "{:?}", plain.1);
        assert_eq!((other.1, view.1), (Some(0), None));

        run(&project, "analyze plain; insert into plain select plain.* from plain, generate_series(1, 9)");
        let grown = shapes(&project, &["plain"])[0].1.unwrap();
        assert!((40_000..60_000).contains(&grown), "{grown}");
    });
}

#[test]
fn duckdb_gives_no_columns_for_a_view_that_may_have_gained_some() {
    let project = Project::on_duckdb();
    run(&project, "create table t (a int); create view v as from t; alter table t add column b int");
    assert_eq!(shapes(&project, &["v"]), [(None, None)]);
}
