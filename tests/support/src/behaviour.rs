//! Behaviour that every transport shows.

use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use jiff::civil::{date, time};
use jiff::tz::{Offset, offset};
use rabbet_contract::LoadMethod;
use rabbet_transport::Cell::{self, Bool, Int, List, Null};
use rabbet_transport::TransactionState::{Failed, Idle, Open};
use rabbet_transport::{Connection, ErrorKind, Fetch, Interval};

use crate::{Queries, requests, stream_into, text};

/// Makes a test of each function here, on the engine that the expression gives.
#[macro_export]
macro_rules! test_behaviour {
    ($engine:expr) => {
        $crate::test_behaviour!($engine;
            a_text_gives_its_last_statements_reply,
            cells_are_typed_and_exact,
            rows_can_be_limited_or_discarded,
            the_transaction_follows_whatever_sql_does,
            a_pipeline_stops_at_its_first_error,
            an_error_has_a_code_and_a_position,
            a_load_joins_the_transaction_and_keeps_text_as_it_is,
            a_refused_or_abandoned_load_leaves_no_rows,
            a_running_statement_can_be_cancelled,
        );
    };
    ($engine:expr; $($name:ident,)*) => {
        $(#[test] fn $name() { $crate::behaviour::$name($engine) })*
    };
}

pub struct Engine {
    pub db: Box<dyn Connection>,
    /// How to load the columns that [`stream_into`] names.
    pub method: LoadMethod,
}

const LOADED: &str = r#"create temp table loaded (id integer, kept integer default 7, "Odd ""Name" text)"#;

pub fn a_text_gives_its_last_statements_reply(Engine { mut db, .. }: Engine) {
    let reply = db.run("select 1 as a; create temp table t (n int); select 2 as b; -- end", Fetch::All).unwrap();
    assert_eq!((reply.columns[0].name.as_str(), reply.rows), ("b", vec![vec![Int(2)]]));
    assert_eq!(db.run("select 1; insert into t values (1), (2)", Fetch::Nothing).unwrap().rows_affected, Some(2));
    assert!(db.run("/* nothing */", Fetch::All).unwrap().columns.is_empty());
    assert!(db.run("select '\0'", Fetch::All).is_err());
    assert_eq!(db.cell("select 3"), Int(3));
}

pub fn cells_are_typed_and_exact(Engine { mut db, .. }: Engine) {
    db.exec("set timezone = 'Asia/Kolkata'");
    let decimal = |digits: &str| Cell::Decimal(digits.into());
    let india = Offset::from_seconds(19_800).ok();
    let interval = |months, days, microseconds| Cell::Interval(Interval { months, days, microseconds });
    let cases = [
        ("null::int", Null),
        ("true", Bool(true)),
        ("'-9223372036854775808'::bigint", Int(i64::MIN.into())),
        ("0.1::double precision", Cell::Float(0.1)),
        ("(-0.05)::numeric(4,3)", decimal("-0.050")),
        ("12345678901234567890123456789.123456789::numeric(38,9)", decimal("12345678901234567890123456789.123456789")),
        ("''", text("")),
        ("'a text of more than twelve bytes: 東京'", text("a text of more than twelve bytes: 東京")),
        (r"'\xff'::bytea", Cell::Bytes(vec![255])),
        (r#"'{"a": 1}'::json"#, Cell::Json(r#"{"a": 1}"#.into())),
        ("'80000000-0000-4000-8000-00000000000f'::uuid", text("80000000-0000-4000-8000-00000000000f")),
        ("date '1969-12-31'", Cell::Date(date(1969, 12, 31))),
        ("date 'infinity'", text("infinity")),
        ("time '03:04:05.25'", Cell::Time(time(3, 4, 5, 250_000_000), None)),
        ("time '24:00:00'", text("24:00:00")),
        ("timetz '03:04:05-08'", Cell::Time(time(3, 4, 5, 0), Some(offset(-8)))),
        ("timestamp '1960-01-02 03:04:05.000006'", Cell::Timestamp(date(1960, 1, 2).at(3, 4, 5, 6000), None)),
        ("timestamp '9999-12-31 23:59:59'", Cell::Timestamp(date(9999, 12, 31).at(23, 59, 59, 0), None)),
        ("timestamptz '2024-01-02 00:00:00+00'", Cell::Timestamp(date(2024, 1, 2).at(5, 30, 0, 0), india)),
        ("interval '14 months' - interval '3 days' - interval '1.5 seconds'", interval(14, -3, -1_500_000)),
        ("array[array[1, null], array[3, 4]]", List(vec![List(vec![Int(1), Null]), List(vec![Int(3), Int(4)])])),
        (r#"array['a,"b\', 'NULL', '', null]"#, List(vec![text(r#"a,"b\"#), text("NULL"), text(""), Null])),
        ("array[]::int[]", List(vec![])),
    ];
    for (sql, expected) in cases {
        assert_eq!(db.cell(&format!("select {sql}")), expected, "{sql}");
    }
}

pub fn rows_can_be_limited_or_discarded(Engine { mut db, .. }: Engine) {
    let sql = "select n from generate_series(1, 5000) as s(n) order by n";
    for (fetch, count) in [(Fetch::All, 5000), (Fetch::First(2049), 2049), (Fetch::Nothing, 0)] {
        let reply = db.run(sql, fetch).unwrap();
        assert_eq!((reply.columns.len(), reply.rows), (1, (1..=count).map(|n| vec![Int(n)]).collect()));
    }
    let fails_late = "select (case when n < 500000 then '1' else 'x' end)::int from generate_series(1, 500000) as s(n)";
    assert!(db.run(fails_late, Fetch::Nothing).is_err());
}

pub fn the_transaction_follows_whatever_sql_does(Engine { mut db, .. }: Engine) {
    let steps = [
        ("select 'begin'", Idle),
        ("begin", Open),
        ("select 1; commit; select 2", Idle),
        ("/* note */ begin transaction", Open),
        ("commit; begin; select 1", Open),
        ("select 'x'::int", Failed),
        ("rollback", Idle),
        ("select 'x'::int", Idle),
        ("begin; select 'x'::int; commit", Failed),
        ("-- note\ncommit", Idle),
        ("; begin", Open),
        ("/* a /* b */ select */ commit", Idle),
    ];
    for (sql, state) in steps {
        let _ = db.run(sql, Fetch::Nothing);
        assert_eq!(db.transaction(), state, "after {sql}");
    }
    db.exec("create temp table t (n int); begin");
    db.reset().unwrap();
    assert_eq!(db.transaction(), Idle);
    assert!(db.run("select * from t", Fetch::All).is_err());
}

pub fn a_pipeline_stops_at_its_first_error(Engine { mut db, .. }: Engine) {
    db.exec("create temp table t (n int)");
    let replies = db.pipeline(&requests(&["begin", "select 0; select ';'", "", "insert into t values (1); commit"]));
    assert_eq!(replies.as_ref().map(Vec::len).unwrap(), 4);
    assert_eq!(replies.unwrap()[1].rows, [[text(";")]]);

    let texts = ["begin; insert into t values (2); commit", "select 1; select nope", "insert into t values (3)"];
    let failure = db.pipeline(&requests(&texts)).unwrap_err();
    assert_eq!(failure.failed(), 1);
    assert_eq!(db.cell("select array_agg(n order by n) from t"), List(vec![Int(1), Int(2)]));
}

pub fn an_error_has_a_code_and_a_position(Engine { mut db, .. }: Engine) {
    let sql = format!("/* é */\n\nselect 'é',\n  {} nope, {} 2", "1, ".repeat(80), "3, ".repeat(80));
    let error = db.run(&sql, Fetch::All).unwrap_err();
    assert!(error.message.contains("nope") && error.code.is_some(), "{error:?}");
    assert!(sql.chars().skip(error.position.unwrap() - 1).collect::<String>().starts_with("nope"), "{error:?}");
    assert_eq!(error.kind, ErrorKind::Statement);
}

pub fn a_load_joins_the_transaction_and_keeps_text_as_it_is(Engine { mut db, method }: Engine) {
    db.exec(LOADED);
    db.exec("begin");
    let words = [Some("a\tb\r\nc \\N \\"), None, Some(""), Some("\\."), Some("'\"東")];
    let mut load = stream_into(&mut *db, &method);
    for (id, word) in words.iter().cycle().take(250_000).enumerate() {
        load.row(&mut [*word, Some(id.to_string().as_str())].into_iter()).unwrap();
    }
    assert_eq!(load.finish().unwrap(), Some(250_000));
    let expected = words.iter().zip(0..).map(|(word, id)| vec![Int(id), Int(7), word.map_or(Null, text)]);
    let found = db.run("select * from loaded where id < 5 order by id", Fetch::All).unwrap().rows;
    assert_eq!(found, expected.collect::<Vec<_>>());
    assert_eq!((db.cell("select count(*) from loaded"), db.transaction()), (Int(250_000), Open));
    db.exec("rollback");
    assert_eq!(db.cell("select count(*) from loaded"), Int(0));
}

pub fn a_refused_or_abandoned_load_leaves_no_rows(Engine { mut db, method }: Engine) {
    db.exec(LOADED);
    for rows_after in [0, 300_000] {
        db.exec("begin");
        let mut load = stream_into(&mut *db, &method);
        let mut ids = ["1", "two"].into_iter().chain(std::iter::repeat_n("3", rows_after));
        let error = ids.try_for_each(|id| load.row(&mut [None, Some(id)].into_iter())).and_then(|()| load.finish());
        assert!(error.unwrap_err().message.contains("two"));
        assert_eq!(db.transaction(), Failed);
        db.exec("rollback");
    }
    stream_into(&mut *db, &method).row(&mut [None, Some("1")].into_iter()).unwrap();
    assert_eq!(db.cell("select count(*) from loaded"), Int(0));
}

pub fn a_running_statement_can_be_cancelled(Engine { mut db, .. }: Engine) {
    let handle = db.cancel_handle();
    db.reset().unwrap();
    let has_ended = AtomicBool::new(false);
    let endless = "select sum(a + b + c) from generate_series(1, 9999) x(a), generate_series(1, 9999) y(b), \
                   generate_series(1, 9999) z(c)";
    let outcome = thread::scope(|scope| {
        scope.spawn(|| {
            while !has_ended.load(Ordering::SeqCst) {
                handle.cancel().unwrap();
                thread::sleep(Duration::from_millis(100));
            }
        });
        let outcome = db.run(endless, Fetch::All);
        has_ended.store(true, Ordering::SeqCst);
        outcome
    });
    assert_eq!(outcome.unwrap_err().kind, ErrorKind::Cancelled);
    assert_eq!(db.cell("select 1"), Int(1));
}
