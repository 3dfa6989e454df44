use std::fs;
use std::io::{self, Write};

use rabbet_files::{write_atomically, write_derived, write_text};

#[test]
fn a_write_that_fails_midway_leaves_the_earlier_file_and_no_other() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("target/manifest.json");
    write_text(&path, "earlier").unwrap();

    let error = write_atomically(&path, |writer| {
        writer.write_all(&vec![b'x'; 1 << 20])?;
        Err(io::ErrorKind::StorageFull.into())
    });
    assert!(error.unwrap_err().to_string().contains("manifest.json"));
    assert_eq!(fs::read_to_string(&path).unwrap(), "earlier");
    assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
}

#[test]
fn the_file_has_the_permissions_of_any_other() {
    let folder = tempfile::tempdir().unwrap();
    let [ours, plain] = ["ours", "plain"].map(|name| folder.path().join(name));
    write_text(&ours, "").unwrap();
    fs::write(&plain, "").unwrap();
    assert_eq!(ours.metadata().unwrap().permissions(), plain.metadata().unwrap().permissions());
}

#[test]
fn a_large_file_is_replaced_by_just_what_was_written_whether_that_is_less_or_more() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("manifest.json");
    for (byte, length) in [(b'a', 2 << 20), (b'b', (2 << 20) + 1), (b'c', 3 << 20), (b'd', 10)] {
        write_derived(&path, |writer| writer.write_all(&vec![byte; length])).unwrap();
        assert!(fs::read(&path).unwrap() == vec![byte; length], "{length}");
    }
}
