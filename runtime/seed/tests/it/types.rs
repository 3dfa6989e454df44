//! Type inference, and the form that it gives the cells.

use rabbet_contract::SeedRules;
use rabbet_seed::Kind::{self, *};
use rabbet_seed::Seed;

use crate::{LENIENT, read_with, rows};

/// One column, whose cells are parted by `|` here.
fn column(cells: &str, rules: &SeedRules) -> Seed {
    read_with(format!("c\n\"{}\"\n", cells.replace('|', "\"\n\"")), ",", &[], rules).unwrap()
}

#[track_caller]
fn gives(cells: &str, kind: Kind, expected: &str) {
    let seed = column(cells, &SeedRules::default());
    assert_eq!((seed.columns[0].kind, rows(&seed).concat().join("|").as_str()), (kind, expected));
}

#[test]
fn whole_numbers_are_integers_however_they_are_written() {
    gives("1.0|-2|1e3|+5| 6 |-0|2.50e1|5.|100e-2|1,200|1,20,000", Integer, "1|-2|1000|5|6|0|25|5|1|1200|120000");
    gives("$5|$1,200|-$3|$-4|7 $", Integer, "5|1200|-3|-4|7");
    gives("10%|-5%", Integer, "10|-5");
    gives("|null|NULL| ", Integer, "∅|∅|∅|∅");
}

#[test]
fn a_column_is_text_if_a_type_would_change_one_value() {
    let columns = [
        "10001|02134",
        "-01|2",
        "00.5|1.5",
        "+4420|1555",
        "$5|€5",
        "10%|0.5",
        "$5|5",
        "12E3|45",
        "0e12|3",
        "1.1|1.9|1.10",
        "9007199254740993|0.5",
        "0.12345678901234567890123",
        "1|Null",
        "2024-01-02T03:04:05.123456789",
    ];
    columns.into_iter().for_each(|cells| gives(cells, Text, cells));
}

#[test]
fn whole_numbers_widen_and_stay_exact() {
    gives("2147483647|-2147483648", Integer, "2147483647|-2147483648");
    gives("1|2147483648", BigInt, "1|2147483648");
    gives("9007199254740993.0|-9223372036854775808", BigInt, "9007199254740993|-9223372036854775808");
    gives("-9223372036854775809|1", WideInteger { digits: 19 }, "-9223372036854775809|1");
    gives("6.02e23", WideInteger { digits: 24 }, "602000000000000000000000");
}

#[test]
fn one_fraction_makes_a_column_of_doubles() {
    gives("2|0.5|.5|1e-3|1,234.50| 3.25|5E-01|1e100", Double, "2|0.5|.5|1e-3|1234.50|3.25|5E-01|1e100");
    let as_programs_print_them = "0.30000000000000004|0.10000000000000001|1.500000000000000000|1.10";
    gives(as_programs_print_them, Double, as_programs_print_them);
}

#[test]
fn what_only_resembles_a_type_stays_text() {
    let lookalikes = [
        "2024_01",
        "1,5",
        "0,125",
        "1,2,3",
        "Nan",
        "Infinity",
        "inf",
        "12E345",
        "1e",
        "-",
        ".",
        "$",
        "--5",
        "0x1F",
        "1 2",
        "yes",
        "t",
        "2024-01",
        "01/02/2024",
        "2023-02-29",
        "0000-01-01",
        "2024-01-02 03:04",
        "2024-01-02 03:04:05.25",
        "2024-01-02 03:04:05+02:00",
        "2024-01-02T25:00:00",
        "20T10",
        "None",
        "N/A",
        "1|A1",
        "1|true",
        "2024-01-02|2024-01-02 03:04:05",
        "2024-01-02T03:04:05|2024-01-02 03:04:05",
    ];
    lookalikes.into_iter().for_each(|cells| gives(cells, Text, cells));
}

#[test]
fn dates_timestamps_and_booleans_take_one_form() {
    gives("2024-01-02|2024-1-2| 2024-1-2 |null", Date, "2024-01-02|2024-01-02|2024-01-02|∅");
    gives("2024-01-02 03:04:05|2024-1-2 3:04:05", Timestamp, "2024-01-02 03:04:05|2024-01-02 03:04:05");
    gives("2024-01-02T03:04:06.25|20240102T0304", Timestamp, "2024-01-02 03:04:06.250000|2024-01-02 03:04:00");
    gives("2024-01-02T03:04:05.123456000Z", Timestamp, "2024-01-02 03:04:05.123456");
    gives("true|FALSE| True", Boolean, "true|false|true");
}

#[test]
fn an_offset_is_shifted_to_utc_or_to_the_connections_zone() {
    let cells = "2024-01-02T03:00:00+02:00|2024-07-02T03:00:00Z|2024-01-02T03:00:00";
    gives(cells, Timestamp, "2024-01-02 01:00:00|2024-07-02 03:00:00|2024-01-02 03:00:00");
    let mut seed = column(cells, &LENIENT);
    assert!(seed.shift_to_zone("Nowhere/Land").unwrap_err().message.contains("Nowhere/Land"));
    seed.shift_to_zone("America/New_York").unwrap();
    assert_eq!(rows(&seed).concat(), ["2024-01-01 20:00:00", "2024-07-01 23:00:00", "2024-01-02 03:00:00"]);
}

#[test]
fn the_rules_say_which_texts_are_null() {
    let cells = " padded |  |null|NULL|Null| null|";
    gives(cells, Text, " padded |  |∅|∅|Null| null|∅");
    assert_eq!(rows(&column(cells, &LENIENT)).concat().join("|"), " padded |∅|∅|∅|Null|∅|∅");
}

#[test]
fn a_declared_column_is_left_as_written() {
    let seed = read_with("zip,flag,n\n01234,True,1.0\nnull,,2\n", ",", &["zip", "flag"], &LENIENT).unwrap();
    assert_eq!(seed.columns.iter().map(|column| column.kind).collect::<Vec<_>>(), [Text, Text, Integer]);
    assert_eq!(rows(&seed), [["01234", "True", "1"], ["∅", "∅", "2"]]);
}
