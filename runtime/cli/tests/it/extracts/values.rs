//! Values arrive exact, between any two warehouses.

use serde_json::json;

use super::extracting;
use crate::support::Project;

const WAREHOUSES: [fn() -> Project; 3] = [Project::on_duckdb, Project::on_postgres, Project::on_mysql];
const AWKWARD: &str = "tab\there\r\n'日本🙂' \\N \\x41 ? ";
const DOCUMENT: &str = r#"{"a": [1, "é"], "b": null}"#;

/// How a warehouse spells what the tests need.
struct Spelling {
    quote: char,
    instant: &'static str,
    bytes: &'static str,
    /// Of the column `raw`, in lower case.
    hex: &'static str,
    /// The column `seen`, on UTC's clock.
    utc: &'static str,
}

fn spelling(project: &Project) -> Spelling {
    match project.warehouse() {
        "postgres" => Spelling {
            quote: '"',
            instant: "timestamptz",
            bytes: "bytea",
            hex: "encode(raw, 'hex')",
            utc: "seen at time zone 'UTC'",
        },
        "duckdb" => Spelling {
            quote: '"',
            instant: "timestamptz",
            bytes: "blob",
            hex: "lower(hex(raw))",
            utc: "seen at time zone 'UTC'",
        },
        _ => Spelling { quote: '`', instant: "timestamp(6) null", bytes: "blob", hex: "lower(hex(raw))", utc: "seen" },
    }
}

fn fill(origin: &Project) {
    let Spelling { quote, instant, bytes, .. } = spelling(origin);
    let text = AWKWARD.replace('\'', "''");
    let (setting, naive, seen, raw, text) = match origin.warehouse() {
        "postgres" => ("", "timestamp", "+05:30", r"'\x005c78ff'", text),
        "duckdb" => ("", "timestamp", "+05:30", "unhex('005c78ff')", text),
        _ => ("set time_zone = '+05:30';", "datetime(6)", "", "x'005c78ff'", text.replace('\\', r"\\")),
    };
    origin.execute(&format!(
        "{setting} create table odd (id int, amount decimal(38, 10), big bigint, ratio double precision, born date,
           naive {naive}, seen {instant}, raw {bytes}, doc json, {quote}Note, 'quoted'{quote} text);
         insert into odd values
           (1, -1234567890123456789012345678.0123456789, -9223372036854775808, 0.30000000000000004e0, '1000-02-28',
            '9999-12-31 23:59:59.999999', '2024-03-31 02:30:00.123456{seen}', {raw}, '{DOCUMENT}', '{text}'),
           (2, null, null, null, null, null, null, '', 'null', ''),
           (3, null, null, null, null, null, null, null, null, null)"
    ));
}

#[test]
pub fn common_types_arrive_exact_between_any_two_warehouses() {
    for origin in WAREHOUSES.map(|make| make()) {
        fill(&origin);
        for target in WAREHOUSES {
            let project = extracting(target(), &origin, &["odd"], json!({}));
            println!("--- from {} to {}", origin.warehouse(), project.warehouse());
            project.rabbet_with_env("extract", &[("TZ", "Asia/Tokyo"), ("PGTZ", "America/Lima")]).exits_with(0);
            let Spelling { quote, hex, utc, .. } = spelling(&project);
            let doc = if project.warehouse() == "postgres" { "doc::text" } else { "doc" };
            let rows = project.rows(&format!(
                "select amount, big, ratio, born, naive, {utc}, {hex}, {doc}, {quote}Note, 'quoted'{quote} from app__odd order by id"
            ));
            let first = [
                "-1234567890123456789012345678.0123456789",
                "-9223372036854775808",
                "0.30000000000000004",
                "1000-02-28",
                "9999-12-31 23:59:59.999999",
                "2024-03-30 21:00:00.123456",
                "005c78ff",
                DOCUMENT,
                AWKWARD,
            ];
            assert_eq!(rows, [first, ["NULL", "NULL", "NULL", "NULL", "NULL", "NULL", "", "null", ""], ["NULL"; 9]]);
        }
    }
}

/// Copies the one row of `own`, and compares each column with an expression in the target.
fn arrives(origin: &Project, target: Project, checks: &[&str]) {
    let project = extracting(target, origin, &["own"], json!({}));
    project.rabbet("extract").exits_with(0);
    for check in checks {
        assert_eq!(project.rows(&format!("select count(*) from app__own where {check}")), [["1"]], "{check}");
    }
}

#[test]
fn the_own_types_of_postgres_arrive_whole() {
    let origin = Project::on_postgres();
    origin.execute(
        "create type mood as enum ('calm'); create domain price as numeric(6, 2);
         create table own as select 1e40 + 0.5 as huge, 'calm'::mood as mood, array['calm'::mood] as moods, 1.5::price as price,
           array[1, null] as list, interval '-14 months -1 day 02:00:00.5' as span, 'infinity'::timestamptz as never,
           true as flag, 0.1::real as small, 'NaN'::float8 as nan, '2.50'::money as fee, 'ab'::varchar(5) as code",
    );
    let both = [
        "cast(huge as text) = '10000000000000000000000000000000000000000.5'",
        "mood = 'calm' and cast(moods as text) = '[\"calm\"]' and cast(price as text) = '1.50'",
        "span = interval '-14 months' + interval '-1 day' + interval '7200.5 seconds'",
        "never = 'infinity' and flag and small = cast('0.1' as real) and nan = 'NaN' and cast(fee as text) = '2.50'",
    ];
    arrives(&origin, Project::on_postgres(), &[&both[..], &["list = array[1, null]"]].concat());
    arrives(&origin, Project::on_duckdb(), &[&both[..], &["cast(list as text) = '[1,null]'"]].concat());
    arrives(origin_without_infinities(&origin), Project::on_mysql(), &["flag = 1 and huge like '1000%0.5'"]);
}

fn origin_without_infinities(origin: &Project) -> &Project {
    let refusing = extracting(Project::on_mysql(), origin, &["own"], json!({}));
    refusing.rabbet("extract").exits_with(1).prints("never");
    origin.execute("alter table own drop never, drop nan");
    origin
}

#[test]
fn a_date_before_the_common_era_is_never_taken_for_one_in_it() {
    let origin = Project::on_postgres();
    origin.execute("create table own as select date '0044-03-15 BC' as day, timestamp '0044-03-15 12:00 BC' as noon, timestamptz '0044-03-15 12:00+00 BC' as instant");
    let early = ["day < date '0001-01-01' and noon < date '0001-01-01' and instant < date '0001-01-01'"];
    let between = extracting(Project::on_duckdb(), &origin, &["own"], json!({}));
    between.rabbet("extract").exits_with(0);
    between.execute("create table own as from app__own");
    assert_eq!(between.rows(&format!("select count(*) from own where {}", early[0])), [["1"]]);
    arrives(&between, Project::on_postgres(), &early);
}

#[test]
fn the_own_types_of_duckdb_arrive_whole() {
    let origin = Project::on_duckdb();
    origin.execute(
        "create table own as select 170141183460469231731687303715884105727 as huge, ['a, b', 'NULL', null] as list,
           {'n': 12345678901234567890.123456789} as record, timestamp_ns '2024-01-01 00:00:00.123456789' as fine,
           interval '14 months -1 day 2 hours' as span, cast(null as int[]) as absent",
    );
    let both = [
        "cast(huge as text) = '170141183460469231731687303715884105727' and absent is null",
        "cast(fine as text) = '2024-01-01 00:00:00.123456789'",
        "span = interval '14 months' + interval '-22 hours'",
        "cast(record as text) like '%12345678901234567890.123456789%'",
    ];
    arrives(
        &origin,
        Project::on_duckdb(),
        &[&both[..], &["list is not distinct from ['a, b', 'NULL', null]"]].concat(),
    );
    arrives(&origin, Project::on_postgres(), &[&both[..], &[r#"list::text = '["a, b","NULL",null]'"#]].concat());
}

#[test]
pub fn the_own_types_of_mysql_arrive_whole() {
    let origin = Project::on_mysql();
    origin.execute(
        "create table own (top bigint unsigned, flag boolean, bits bit(10), span time(6), small float, era year,
           size enum('s', 'm'), old varchar(5) character set latin1, padded int(5) zerofill, day date);
         insert into own values (18446744073709551615, 5, b'1000000001', '-838:59:58.5', 16777215, 2024, 'm', 'é', 7, null)",
    );
    let all = "top = 18446744073709551615 and flag = 5 and bits = 513 and small = 16777215 and era = 2024
               and size = 'm' and old = 'é' and padded = 7";
    for target in [Project::on_duckdb(), Project::on_postgres()] {
        arrives(&origin, target, &[all, "span = interval '-3020398.5 seconds'"]);
    }
    arrives(&origin, Project::on_mysql(), &[all, "span = '-838:59:58.5'"]);

    origin.execute("set sql_mode = ''; update own set day = '0000-00-00'");
    for target in [Project::on_duckdb(), Project::on_postgres()] {
        extracting(target, &origin, &["own"], json!({})).rabbet("extract").exits_with(1).prints("0000-00-00");
    }
}
