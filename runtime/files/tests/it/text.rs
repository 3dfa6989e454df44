use rabbet_files::{Text, read_bytes, read_text};

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn every_way_of_saving_reads_as_the_same_text() {
    let saved = [
        b"select '\xc3\xa9\xe2\x82\xac'\n1\n".to_vec(),
        b"\xef\xbb\xbfselect '\xc3\xa9\xe2\x82\xac'\r\n1\r\n".to_vec(),
        "select 'é€'\r1\r".into(),
        utf16("\u{feff}select 'é€'\r\n1\r\n", u16::to_le_bytes),
        utf16("\u{feff}select 'é€'\n1\n", u16::to_be_bytes),
    ];
    for bytes in saved {
        assert_eq!(Text::from_bytes(&bytes).unwrap().as_str(), "select 'é€'\n1\n");
    }
}

#[test]
fn another_encoding_is_refused_with_its_line() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, b"-- caf\xc3\xa9\r\n\rselect 'caf\xe9'").unwrap();
    let error = read_text(file.path()).unwrap_err().to_string();
    assert!(error.contains(&format!("{}:3", file.path().display())) && error.contains("save it as UTF-8"), "{error}");
}

#[test]
fn the_checksum_is_of_the_words_and_not_of_the_space_between_them() {
    let checksum = |bytes: &[u8]| Text::from_bytes(bytes).unwrap().checksum();
    assert_eq!(checksum(b"\n abc\r\n"), "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
    assert_eq!(checksum(b"a \r\n\tb"), checksum(b"a b"));
    assert_ne!(checksum(b"a b"), checksum(b"ab"));
}

#[test]
fn a_file_past_the_limit_is_refused_by_name() {
    let file = tempfile::NamedTempFile::new().unwrap();
    file.as_file().set_len((1 << 20) + 1).unwrap();
    let error = read_bytes(file.path(), 1 << 20).unwrap_err().to_string();
    assert!(error.contains("limit of 1 MiB") && error.contains(file.path().to_str().unwrap()), "{error}");
}
