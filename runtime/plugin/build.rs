//! Embeds each `adapters/<name>/<name>.wasm`, with its descriptor and macros attached, and the shared `macros/`.
#![allow(clippy::disallowed_methods, reason = "cargo speaks to a build script through variables")]

use std::error::Error;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

#[path = "src/sections/append.rs"]
mod append;

fn main() -> Result<(), Box<dyn Error>> {
    let repo = PathBuf::from(env::var("CARGO_MANIFEST_DIR")?).join("../..");
    let out = PathBuf::from(env::var("OUT_DIR")?);

    let mut code = String::from("pub static ADAPTERS: &[(&str, &[u8])] = &[\n");
    // Watching the whole folder would watch its `target` too. A new adapter changes the lock file.
    watch(&repo.join("adapters/Cargo.lock"));
    for folder in entries(&repo.join("adapters"))?.iter().filter(|folder| folder.join("descriptor.json").exists()) {
        watch(folder);
        let name = file_name(folder);
        let component = folder.join(format!("{name}.wasm"));
        if component.exists() {
            let packed = out.join(format!("{name}.wasm"));
            fs::write(&packed, attach(fs::read(component)?, folder)?)?;
            writeln!(code, "    ({name:?}, include_bytes!({packed:?})),")?;
        }
    }

    code.push_str("];\npub static MACROS: &[EmbeddedFile] = &[\n");
    watch(&repo.join("macros"));
    for (path, text) in macro_files(&repo.join("macros"), "macros")? {
        writeln!(code, "    EmbeddedFile {{ path: {path:?}, text: {text:?} }},")?;
    }
    code.push_str("];\n");
    Ok(fs::write(out.join("embedded.rs"), code)?)
}

fn attach(mut component: Vec<u8>, folder: &Path) -> io::Result<Vec<u8>> {
    let macros = macro_files(&folder.join("macros"), "macros")?.into_iter();
    let macros: Vec<_> = macros.map(|(path, text)| serde_json::json!({"path": path, "text": text})).collect();
    append::custom_section(&mut component, "rabbet:descriptor", &fs::read(folder.join("descriptor.json"))?);
    append::custom_section(&mut component, "rabbet:macros", &serde_json::to_vec(&macros)?);
    Ok(component)
}

/// Each `.sql` file under a folder: its path, starting with `shown`, and its text.
fn macro_files(folder: &Path, shown: &str) -> io::Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for entry in entries(folder)? {
        let path = format!("{shown}/{}", file_name(&entry));
        if entry.is_dir() {
            files.extend(macro_files(&entry, &path)?);
        } else if path.ends_with(".sql") {
            files.push((path, fs::read_to_string(entry)?.replace("\r\n", "\n")));
        }
    }
    Ok(files)
}

/// Sorted and without hidden files; none if the folder is absent.
fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    if !folder.is_dir() {
        return Ok(Vec::new());
    }
    let mut entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    entries.retain(|entry| !file_name(entry).starts_with('.'));
    entries.sort();
    Ok(entries)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}
