//! Where a node's SQL is kept under the target folder.

use std::fs;
use std::path::{Component, Path, PathBuf};

use rabbet_manifest::{Compiled, Node};
use rabbet_report::{Diagnostic, Location, Result, mask_secrets};

use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub enum Folder {
    /// The node's query.
    Compiled,
    /// The statement that built it.
    Run,
}

/// The usual limit on a file's name, in bytes.
const LONGEST_NAME: usize = 255;

/// A test's name, which can be any text, names its file.
fn file_name(name: &str) -> String {
    let name = name.replace(|c| cfg!(windows) && r#"<>:"|?*"#.contains(c), "_");
    if name.len() <= LONGEST_NAME {
        return name;
    }
    let hash = rabbet_files::sha256_hex(name.as_bytes());
    format!("{}_{}.sql", &name[..name.floor_char_boundary(LONGEST_NAME - 40)], &hash[..32])
}

/// With `/` between folders on every system, as a node's other paths have.
pub fn as_in_artifacts(path: &Path) -> String {
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
}

impl Workspace {
    /// The node's file as artifacts name it: relative to the project, unless the target path is absolute.
    pub fn sql_path(&self, folder: Folder, node: &Node, batch: Option<&str>) -> PathBuf {
        let mut path = self.target_path.join(match folder {
            Folder::Compiled => "compiled",
            Folder::Run => "run",
        });
        path.push(&node.package_name);
        // Model paths may lie outside the project; their output must not leave the target folder.
        path.extend(Path::new(&node.output_path()).components().filter_map(|part| match part {
            Component::Normal(name) => Some(file_name(&name.to_string_lossy())),
            _ => None,
        }));
        if let Some(batch) = batch {
            path.set_extension("");
            path.push(format!("{}_{batch}.sql", path.file_name().unwrap_or_default().to_string_lossy()));
        }
        path
    }

    /// Writes the compiled code and records where. Nothing reads these files back, so a plain write will do.
    pub fn write_compiled(&self, node: &Node, batch: Option<&str>, compiled: &mut Compiled) -> Result<()> {
        let Some(sql) = compiled.compiled_code.as_deref().filter(|sql| !sql.is_empty()) else { return Ok(()) };
        let (sql, path) = (mask_secrets(sql), self.sql_path(Folder::Compiled, node, batch));
        let (file, shown) = (self.project.root.join(&path), as_in_artifacts(&path));
        let write = || fs::write(&file, sql.as_bytes());
        write().or_else(|_| file.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| write())).map_err(
            |error| Diagnostic::runtime(format!("the file cannot be written: {error}")).at(Location::file(&shown)),
        )?;
        compiled.compiled_path = Some(shown);
        Ok(())
    }
}
