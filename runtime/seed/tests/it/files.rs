//! Quoting, line ends, encodings, headers, and what is said of a faulty file.

use rabbet_seed::{Options, Seed};

use crate::{LENIENT, names, options, read, read_with, rows};

#[test]
fn quotes_and_odd_characters_stay_text() {
    let seed = read("a,\"say \"\"hi\"\"\"\n\"one, two\r\nthree\",#5 is a 3\" nail\n\\N,\"xy\" \n'q',\"\"\"\"").unwrap();
    assert_eq!(names(&seed), ["a", "say \"hi\""]);
    assert_eq!(rows(&seed), [["one, two\r\nthree", "#5 is a 3\" nail"], ["\\N", "xy"], ["'q'", "\""]]);
    assert_eq!(seed.warnings, [""; 0]);
    assert_eq!(rows(&read_with("a\n\"b\r\nc\"", ",", &[], &LENIENT).unwrap()), [["b\nc"]]);
}

#[test]
fn each_way_of_saving_gives_the_clean_files_table() {
    let utf16 = "\u{feff}id,town\r\n1,Lund\r\n2,Malmö\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    let texts = [
        "\u{feff}\"id\",town\r\n1,Lund\r\n2,Malmö\r\n",
        "\n,\nid,town\r1,Lund\n\n  \r\n2,Malmö\n\n ",
        "id;town\n1;Lund\n2;Malmö\n;\n",
        "\"id\";\"town\"\n\"1\";\"Lund\"\n\"2\";\"Malmö\"\n\"\";\"\"\n",
        "id\ttown\n1\tLund\n2\tMalmö",
        "id|town\n1|Lund\n2|Malmö",
        "sep=;\r\nid;town\r\n1;Lund\r\n2;Malmö",
        "id, town\n1, \"Lund\"\n2, Malmö",
        " id ,town \n1,Lund\n2,Malmö",
        "id,town,\n1,Lund,\n2,Malmö\n,,\r\n,,,,\n",
        "id,town\n1,Lund,\n2,Malmö,\n",
        ",id,,town\n,1,,Lund\n,2,,Malmö\n",
    ];
    for form in texts.map(Vec::from).into_iter().chain([utf16]) {
        let seed = read(form).unwrap();
        assert_eq!((names(&seed), rows(&seed)), (vec!["id", "town"], vec![vec!["1", "Lund"], vec!["2", "Malmö"]]));
        assert_eq!(seed.warnings, [""; 0]);
    }
}

#[test]
fn an_encoding_is_named_and_never_guessed() {
    let named = |bytes: &[u8], label: &str| {
        let options = Options { encoding: Some(label.to_owned()), ..options(None, &[], &LENIENT) };
        Seed::from_bytes(bytes.to_vec(), "seeds/a.csv", &options)
    };
    let polish = b"town\nLund\n\xa3\xf3d\x9f\n";
    let message = read(polish).unwrap_err().to_string();
    assert!(message.contains("seeds/a.csv:3") && message.contains("`encoding:"), "{message}");
    assert_eq!(rows(&named(polish, "windows-1250").unwrap()), [["Lund"], ["Łódź"]]);
    assert_eq!(rows(&named(b"town\n\x93\x8c\x8b\x9e", "Shift_JIS").unwrap()), [["東京"]]);
    assert_eq!(rows(&named(b"a\0\n\0b\0", "utf-16le").unwrap()), [["b"]]);
    assert_eq!(rows(&named("\u{feff}town\nŁódź".as_bytes(), "windows-1250").unwrap()), [["Łódź"]]);
    assert!(named(polish, "shift_jis").unwrap_err().to_string().contains("not valid Shift_JIS"));
    assert!(named(polish, "ansi").unwrap_err().to_string().contains("`ansi`"));
}

#[test]
fn nulls_make_rows_but_at_the_end() {
    assert_eq!(rows(&read("a,b\n,\n\n1,\n,").unwrap()), [["∅", "∅"], ["1", "∅"]]);
    assert_eq!(rows(&read("a\n1\n\n2\n\"\"\n\n\n").unwrap()), [["1"], ["∅"], ["2"], ["∅"]]);
    assert_eq!(rows(&read("a,b\nnull,\n").unwrap()), [["∅", "∅"]]);
    assert!(read("a,b").unwrap().is_empty());
}

#[test]
fn any_one_character_can_be_the_delimiter() {
    assert_eq!(rows(&read_with("a§b\n©,1§\"§\"\n", "§", &[], &LENIENT).unwrap()), [["©,1", "§"]]);
    assert!(read_with("a", "\\t", &[], &LENIENT).unwrap_err().to_string().contains("one character"));
}

#[test]
fn each_column_gets_a_name_of_its_own() {
    let seed = read("a,a,,a_2, a\n1,2,3,4,5").unwrap();
    assert_eq!(names(&seed), ["a", "a_2", "c", "a_2_2", "a_3"]);
    assert_eq!(names(&read(",town\n0,Lund").unwrap()), ["a", "town"]);
}

#[test]
fn a_file_in_doubt_fails_with_its_line_and_cause() {
    let cases = [
        ("", "", "first line"),
        ("PK\x03\x04", "", "export it as CSV"),
        ("i\0d\0\n\x001\0", ":1", "UTF-16"),
        ("code,rate\n\"A\r\nB\",1\n\nB,2,surplus\n", ":5", "double quotes"),
        ("id,name,note\n1,Lee, Ann,\n2,Bob,x\n", ":2", "4 cell(s)"),
        ("id,name,age\n1,Ann,30\n2,40\n", ":3", "2 cell(s)"),
        ("id;name\n1;Ann\n2\n", ":3", "1 cell(s)"),
        ("item;price, net\ntea;1,50\n", ":1", "`delimiter: \";\"`"),
        ("a,b\n1,\"open\n2,b\n", ":2", "never closes"),
        ("a,b\n1,2\n3,\"open\n", ":3", "never closes"),
        ("a,b\n1,\"x\n2,y\n3,\"z\n", ":2", "closes it on line 4"),
        ("a,b\n1,\"Big\" Joe\n", ":2", "text follows"),
        ("Quarterly export\ncode,rate\nA,1\n", ":2", "title"),
        ("Quarterly export,,\n,,\ncode,2023,2024\nA,1,2\n", ":1", "title"),
        ("Quarterly export\ncode;rate\nA;1\n", ":1", "title"),
        ("Quarterly export\nrate\n1\n2\n", ":1", "title"),
        ("Who,,Where,\nfirst,last,town,land\nAnn,Lee,Lund,SE\n", ":1", "row of groups"),
        ("Who,Who,Where\nfirst,last,town\nAnn,Lee,Lund\n", ":1", "row of groups"),
        ("Where,Sales,\nland,2023,2024\nSE,1,2\n", ":1", "row of groups"),
        ("Key,Measure\nid,weight\n1,5\n2,6\n", ":2", "second header"),
        ("item,weight\n,-\ntea,5\nrice,6\n", ":2", "units"),
        ("item,weight\nname,kg\ntea,5\nrice,6\n", ":2", "`kg` alone makes `weight` text"),
        ("1,Ann\n2,Bob\n", ":1", "add a header"),
        ("id,name\n1,Ann\nid,name\n2,Bob\n", ":3", "repeats the header"),
        ("item,cost\ntea,1.1\nrice,2.2\nTOTAL:,3.3\n", ":4", "total"),
        ("item,cost\ntea,5\nTotal cost,5\n", ":3", "total"),
        ("id,cost\n1,10\n2,25\n,35\n", ":4", "total"),
        ("id,cost\n1,10\n2,25\nYhteensä,35\n", ":4", "total"),
        ("id,cost\n1,10\n2,25\nSource: the till,\n", ":4", "a note"),
        ("item;cost\ntea;1,200\nrice;3\n", ":2", "thousands or a fraction"),
        ("item;units;cost\ntea;1.200;0,5\n", ":2", "thousands or a fraction"),
    ];
    for (text, line, cause) in cases {
        let message = read(text).expect_err(text).to_string();
        assert!(message.contains(&format!("seeds/a.csv{line})")) && message.contains(cause), "{text:?}\n{message}");
    }
    let message = read_with("a|b\n1|2\n", ";", &[], &LENIENT).unwrap_err().to_string();
    assert!(message.contains("`delimiter: \"|\"`"), "{message}");
}

#[test]
fn data_that_only_resembles_a_stray_line_loads() {
    let texts = [
        "code,label\nX,Unknown\n1,One\n2,Two\n",
        "name,low,high\nAnn,n/a,n/a\nBob,1,2\nCy,3,4\n",
        "id,name\n1,Ann\n2,Bob\n3,\n",
        "label,place\nMen,1\nWomen,5\nTotal,9\n",
        "item,cost\nTotal,3\ntea,1\nrice,2\n",
        "land,2023,2024\nSE,1,2\nNO,3,4\nDK,4,6\n",
        "team,points,,note\nA,119,OT,x\nB,98,,y\nC,104,,z\n",
        "tags\na;b\nc;d\ne;f\n",
        "\"a;b\"\n1;2\n3\n4;5\n",
    ];
    texts.into_iter().for_each(|text| assert_eq!(read(text).expect(text).len(), 3));
    assert_eq!(read_with("item,size\ntea,big\nrice,5\nsalt,6\n", ",", &["size"], &LENIENT).unwrap().len(), 3);
}

#[test]
fn a_column_that_nearly_has_a_type_loads_as_written_and_says_why() {
    let cases = [
        (["1", "n/a", "3"], ":3", "`n/a` is not a number"),
        (["2024-01-02", "2024-01-03", "2024-02-30"], ":4", "`2024-02-30` is not a date"),
        (["31/01/2024", "1/2/2024", "3 Feb 2024"], ":2", "is not a date"),
        (["7", "1,5", "1.234,5"], ":3", "`1,5` is not a number"),
        (["(7)", "−2", "3-"], ":2", "`(7)` is not a number"),
        (["$1", "$2", "€3"], ":4", "currency"),
        (["0.5", "0.12345678901234567890123", "1"], ":3", "more digits"),
    ];
    for (cells, line, cause) in cases {
        let seed = read(format!("id;x\n1;{}\n2;{}\n4;{}\n", cells[0], cells[1], cells[2])).unwrap();
        assert_eq!(rows(&seed).iter().map(|row| row[1]).collect::<Vec<_>>(), cells);
        let [warning] = &seed.warnings[..] else { panic!("{:?}", seed.warnings) };
        assert!(warning.starts_with(&format!("seeds/a.csv{line}: `x`")) && warning.contains(cause), "{warning}");
    }
    let seed = read_with("postcode\n1\n", ",", &["postcod"], &LENIENT).unwrap();
    assert!(seed.warnings[0].contains("did you mean `postcode`"));
}

fn random_text(random: &mut fastrand::Rng, pieces: &[&str]) -> String {
    (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}

#[test]
fn any_cells_survive_being_written_and_read() {
    let mut random = fastrand::Rng::with_seed(7);
    let long = "x".repeat(200_000);
    let mut cell = || format!("{}x", random_text(&mut random, &["\"", ",", "\n", "\r", " ", "é", "1", "\\"]));
    let mut table: Vec<Vec<String>> = (0..2000).map(|_| vec![cell(), cell()]).collect();
    table.push(vec![long.clone(), long]);
    let write = |cell: &String| match cell.starts_with('"') || cell.contains([',', '\n', '\r']) {
        true => format!("\"{}\"", cell.replace('"', "\"\"")),
        false => cell.clone(),
    };
    let lines: String = table.iter().map(|row| format!("{},{}\r\n", write(&row[0]), write(&row[1]))).collect();
    assert!(rows(&read(format!("a,b\n{lines}")).unwrap()) == table);
}

#[test]
fn any_text_gives_a_whole_table_or_a_placed_error() {
    let mut random = fastrand::Rng::with_seed(7);
    let pieces = [
        "\"",
        ",",
        "\n",
        "\r",
        " ",
        "é",
        "€",
        "1",
        "0",
        "e",
        "-",
        ".",
        "%",
        "T",
        ":",
        "2024-01-02",
        "\0",
        "32767",
        ";",
        "\t",
        "sep=",
    ];
    for round in 0..20_000 {
        let text = ["", "a\n", "a,b\n"][round % 3].to_owned() + &random_text(&mut random, &pieces);
        match if round % 2 == 0 { read_with(text.clone(), ",", &[], &LENIENT) } else { read(text.clone()) } {
            Ok(seed) => assert!(rows(&seed).iter().all(|row| row.len() == seed.columns.len()), "{text:?}"),
            Err(error) => assert!(error.at.is_some() && error.hint.is_some(), "{text:?}"),
        }
    }
}
