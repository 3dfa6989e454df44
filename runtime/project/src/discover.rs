//! Finds a package's files, in order of their names.

use std::collections::{HashMap, HashSet};
use std::io::ErrorKind;
use std::path::Path;
use std::time::SystemTime;

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use rabbet_files::{Stamp, Text, read_text};
use rabbet_report::{Diagnostic, Location, Result};
use rayon::prelude::*;

use crate::Project;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Macros,
    GenericTests,
    Docs,
    Properties,
    Fixture,
    Model,
    Snapshots,
    Analysis,
    SingularTest,
    Seed,
    Function,
    /// Semantic models, in the format of the Open Semantic Interchange.
    Osi,
}

pub struct File<'a> {
    pub package: &'a Project,
    pub role: Role,
    /// From the package's root, with `/` between folders.
    pub original: String,
    /// Taken before the file is read, so that a save during the parse shows in the next.
    pub stamp: Option<Stamp>,
    folder_length: usize,
}

struct Listed {
    path: String,
    stamp: Option<Stamp>,
}

impl File<'_> {
    /// The path from the resource folder, such as `models`.
    pub fn relative(&self) -> &str {
        &self.original[self.folder_length + 1..]
    }

    pub fn stem(&self) -> &str {
        let name = without_jinja_ending(&self.original).rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem)
    }

    pub fn has_extension(&self, extension: &str) -> bool {
        has_extension(without_jinja_ending(&self.original), extension)
    }

    pub fn read(&self) -> Result<Text> {
        read_text(&self.package.root.join(&self.original))
    }

    pub fn shown(&self) -> String {
        self.package.shown(&self.original)
    }

    /// As `patch_path` gives it.
    pub fn id(&self) -> String {
        format!("{}://{}", self.package.name, self.original)
    }
}

fn has_extension(path: &str, wanted: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| extension.eq_ignore_ascii_case(wanted))
}

/// `orders.sql` for `orders.sql.j2`.
fn without_jinja_ending(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((plain, "j2" | "jinja" | "jinja2")) if has_extension(plain, "sql") || has_extension(plain, "md") => plain,
        _ => path,
    }
}

/// The package's name, the folders of `path`, then `names`.
pub fn fqn(package: &Project, path: &str, names: &[&str]) -> Vec<String> {
    let folders = path.rsplit_once('/').into_iter().flat_map(|(folders, _)| folders.split('/'));
    [package.name.as_str()].into_iter().chain(folders).chain(names.iter().copied()).map(str::to_owned).collect()
}

/// The fqn of a test that a property file lists. As in dbt, only the first folder of the file's path is left out,
/// even if the resource folder lies deeper.
pub fn test_fqn(file: &File, names: &[&str]) -> Vec<String> {
    let parts = file.original.split('/').enumerate();
    // An absolute path starts with an empty part.
    let parts = parts.filter(|(place, part)| *part != "." && (*place == 0 || !part.is_empty()));
    fqn(file.package, &parts.skip(1).map(|(_, part)| part).collect::<Vec<_>>().join("/"), names)
}

/// Files have no stamp unless `stamps` is set.
pub fn discover<'a>(package: &'a Project, root: &Project, stamps: bool) -> Result<Vec<File<'a>>> {
    let paths = &package.paths;
    let under_tests = |name: &str| paths.tests.iter().map(|folder| format!("{folder}/{name}")).collect::<Vec<_>>();
    let searches: [(Role, &[String], &[&str]); 12] = [
        (Role::Macros, &paths.macros, &["sql"]),
        (Role::GenericTests, &under_tests("generic"), &["sql"]),
        (Role::Docs, &paths.docs, &["md"]),
        (Role::Properties, &paths.resources(), &["yml", "yaml"]),
        (Role::Fixture, &under_tests("fixtures"), &["csv", "sql"]),
        (Role::Model, &paths.models, &["sql", "py"]),
        (Role::Snapshots, &paths.snapshots, &["sql"]),
        (Role::Analysis, &paths.analyses, &["sql"]),
        (Role::SingularTest, &paths.tests, &["sql"]),
        (Role::Seed, &paths.seeds, &["csv"]),
        (Role::Function, &paths.functions, &["sql", "py", "js"]),
        (Role::Osi, if package.name == root.name { &paths.osi } else { &[] }, &["json"]),
    ];
    let ignored = read_ignore_rules(package)?;
    let mut listings: HashMap<&str, Vec<Listed>> = HashMap::new();
    let mut files = Vec::new();
    for (role, folders, extensions) in searches {
        // One listed folder may lie inside another.
        let mut seen = HashSet::new();
        for folder in folders {
            if !listings.contains_key(folder.as_str()) {
                let mut listing = list_files(&package.root, folder, stamps)?;
                listing.retain(|file| !is_ignored(&ignored, &file.path));
                listings.insert(folder, listing);
            }
            let wanted = |Listed { path, .. }: &&Listed| {
                let path = if root.flags.allow_jinja_file_extensions { without_jinja_ending(path) } else { path };
                extensions.iter().any(|extension| has_extension(path, extension))
            };
            for Listed { path, stamp } in listings[folder.as_str()].iter().filter(wanted) {
                let file = File { package, role, original: path.clone(), stamp: *stamp, folder_length: folder.len() };
                let is_test_support = ["generic/", "fixtures/"].iter().any(|name| file.relative().starts_with(name));
                if !(role == Role::SingularTest && is_test_support) && (folders.len() == 1 || seen.insert(path.clone()))
                {
                    files.push(file);
                }
            }
        }
    }
    Ok(files)
}

/// A folder's own files come before those of its subfolders. As in dbt, links to folders are not followed.
fn list_files(root: &Path, folder: &str, stamps: bool) -> Result<Vec<Listed>> {
    let unreadable =
        |error| Diagnostic::runtime(format!("the folder cannot be read: {error}")).at(Location::file(folder));
    let entries = match std::fs::read_dir(root.join(folder)) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => return Ok(Vec::new()),
        entries => entries.map_err(unreadable)?,
    };
    let (mut files, mut subfolders, now) = (Vec::new(), Vec::new(), SystemTime::now());
    for entry in entries {
        let entry = entry.map_err(unreadable)?;
        let (name, kind) = (entry.file_name(), entry.file_type().map_err(unreadable)?);
        let name = name.to_string_lossy();
        if kind.is_dir() {
            subfolders.push(format!("{folder}/{name}"));
        } else if !name.starts_with(['.', '#', '~']) && (kind.is_file() || entry.path().is_file()) {
            // What a listing says of a file can be out of date on Windows.
            let metadata =
                stamps.then(|| if cfg!(unix) && kind.is_file() { entry.metadata() } else { entry.path().metadata() });
            let stamp = metadata.and_then(|metadata| Stamp::settled(&metadata.ok()?, now));
            files.push(Listed { path: [folder, "/", &name].concat(), stamp });
        }
    }
    files.sort_unstable_by(|one, other| one.path.cmp(&other.path));
    subfolders.sort_unstable();
    for below in subfolders.par_iter().map(|subfolder| list_files(root, subfolder, stamps)).collect::<Vec<_>>() {
        files.append(&mut below?);
    }
    Ok(files)
}

fn read_ignore_rules(package: &Project) -> Result<Gitignore> {
    let path = package.root.join(".dbtignore");
    if !path.is_file() {
        return Ok(Gitignore::empty());
    }
    let invalid = |error: ignore::Error, at| Diagnostic::parsing(format!("the pattern is not valid: {error}")).at(at);
    let mut rules = GitignoreBuilder::new(".");
    for (index, line) in read_text(&path)?.as_str().lines().enumerate() {
        rules
            .add_line(None, line)
            .map_err(|error| invalid(error, Location::line(package.shown(".dbtignore"), index + 1)))?;
    }
    rules.build().map_err(|error| invalid(error, Location::file(package.shown(".dbtignore"))))
}

fn is_ignored(rules: &Gitignore, path: &str) -> bool {
    !rules.is_empty() && Path::new(path).is_relative() && rules.matched_path_or_any_parents(path, false).is_ignore()
}
