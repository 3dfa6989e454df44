//! Holds the manual to the code. It reads the sources as text, so that it builds none of rabbet.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::path::{Path, PathBuf};

use regex::Regex;

const REFERENCE: &str = "docs/adapter-reference.md";
const DISPATCH: &str = r#"dispatch\(\s*['"](rabbet_\w+)"#;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn read(path: impl AsRef<Path>) -> String {
    let path = root().join(path);
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{}: {error}", path.display()))
}

/// The files under a folder whose names end so, without those that a build writes.
fn files(folder: impl AsRef<Path>, ending: &str) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for entry in std::fs::read_dir(root().join(folder)).unwrap().map(Result::unwrap) {
        let name = entry.file_name().to_string_lossy().into_owned();
        if !entry.file_type().unwrap().is_dir() {
            found.extend(name.ends_with(ending).then(|| entry.path()));
        } else if !name.starts_with('.') && !["target", "node_modules", "dbt_packages"].contains(&name.as_str()) {
            found.extend(files(entry.path(), ending));
        }
    }
    found
}

fn read_all(folder: &str, ending: &str) -> String {
    files(folder, ending).iter().map(read).collect()
}

fn captures<const N: usize>(pattern: &str, text: &str) -> Vec<[String; N]> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|found| found.extract().1.map(str::to_owned)).collect()
}

fn words(pattern: &str, text: &str) -> Vec<String> {
    captures(pattern, text).into_iter().map(|[word]| word).collect()
}

#[track_caller]
fn assert_same<T: Ord + Debug>(on_page: impl IntoIterator<Item = T>, in_code: impl IntoIterator<Item = T>) {
    let (on_page, in_code) = (BTreeSet::from_iter(on_page), BTreeSet::from_iter(in_code));
    let (only_page, only_code) =
        (Vec::from_iter(on_page.difference(&in_code)), Vec::from_iter(in_code.difference(&on_page)));
    assert!(!in_code.is_empty(), "the code has moved, and this test must follow it");
    assert!(on_page == in_code, "only in {REFERENCE}: {only_page:#?}\nonly in the code: {only_code:#?}");
}

fn section(heading: &str) -> String {
    let page = read(REFERENCE);
    let (_, rest) = page.split_once(&format!("\n## {heading}\n")).unwrap();
    rest.split("\n## ").next().unwrap().to_owned()
}

/// The arguments of each method that has a row, by name.
fn listed_signatures() -> BTreeMap<String, String> {
    let rows = captures(r"(?m)^\| `adapter\.(\w+)\((.*?)\)` \|", &section("rabbet's methods"));
    rows.into_iter().map(|[name, arguments]| (name, arguments)).collect()
}

fn listed_methods() -> BTreeSet<String> {
    let of_dbt = words(r"(?m)^\|(.*)", &section("dbt's methods")).concat();
    words(r"`(\w+)`", &of_dbt).into_iter().chain(listed_signatures().into_keys()).collect()
}

/// Each macro's name, its arguments, and whether it can be overridden.
fn listed_macros() -> Vec<[String; 3]> {
    captures(r"(?m)^\| `(rabbet_\w+)\((.*?)\)` \| (\w+) \|", &section("rabbet's macros"))
}

/// The prefix, the name and the arguments of each `rabbet_*` macro that the Jinja defines.
fn defined_macros(jinja: &str) -> Vec<[String; 3]> {
    captures(r"(?s)\{%-?\s*macro\s+(\w+?__|)(rabbet_\w+)\((.*?)\)\s*-?%\}", jinja)
}

fn method_sources() -> String {
    read_all("runtime/warehouse/src/methods", ".rs") + &read("runtime/context/src/adapter.rs")
}

fn adapters_jinja() -> String {
    ["adapters", "examples/sqlite_adapter", "runtime/authoring/template"].map(|it| read_all(it, ".sql")).concat()
}

#[test]
fn the_reference_lists_just_the_methods_that_exist() {
    let matches = words(r"(?s)fn (?:method|attr)\([^\n]*\n\s*\w+\(match name \{(.*?)\n\s*_ =>", &method_sources());
    let arms = words(r#"(?m)^\s*((?:\|?\s*"\w+"\s*)+)=>"#, &matches.concat());
    let of_adapters = files("adapters", "descriptor.json").into_iter().flat_map(|path| {
        let descriptor: serde_json::Value = serde_json::from_str(&read(path)).unwrap();
        serde_json::from_value::<Option<Vec<String>>>(descriptor["methods"].clone()).unwrap().unwrap_or_default()
    });
    let as_macros = words(r"macro \w+?__adapter_(\w+)\(", &adapters_jinja());
    assert_same(listed_methods(), words(r#""(\w+)""#, &arms.concat()).into_iter().chain(of_adapters).chain(as_macros));
}

/// This covers the methods that bind their arguments under their own name, which most do.
#[test]
fn the_reference_gives_the_methods_arguments() {
    let source = method_sources();
    let quoted = |list: &str| words(r#""(\w+)""#, list);
    let bound = captures(r#"(?s)\.bind\(\s*"(\w+)",\s*\[(.*?)\],\s*\[(.*?)\]"#, &source);
    let bound = bound.into_iter().map(|[name, required, optional]| {
        let optional = quoted(&optional).into_iter().map(|argument| argument + "=");
        (name, quoted(&required).into_iter().chain(optional).collect())
    });
    let single = captures(r#"\bone\(args, "(\w+)", "(\w+)"\)"#, &source).into_iter().map(|[name, it]| (name, vec![it]));

    let listed = listed_signatures();
    let in_code: Vec<_> = bound.chain(single).filter(|(name, _)| listed.contains_key(name)).collect();
    let on_page = in_code.iter().map(|(name, _)| (name.clone(), words(r"(?:^|, )(\w+=?)", &listed[name])));
    assert_same(on_page, in_code.clone());
}

#[test]
fn the_reference_lists_just_the_macros_that_exist() {
    let jinja = read_all("macros", ".sql");
    let defined = defined_macros(&jinja);
    let dispatched = [words(DISPATCH, &jinja), words(r#"dispatched\("(\w+)""#, &method_sources())].concat();
    let is_callable = |name: &String| defined.iter().any(|[prefix, other, _]| prefix.is_empty() && other == name);
    let in_code = defined.iter().map(|[_, name, arguments]| {
        let can_override = match (dispatched.contains(name), is_callable(name)) {
            (true, true) => "Yes",
            (true, false) => "Only",
            (false, _) => "No",
        };
        [name.clone(), arguments.clone(), can_override.to_owned()]
    });
    assert_same(listed_macros(), in_code);
}

#[test]
fn the_adapters_use_only_what_the_reference_lists() {
    let jinja = adapters_jinja();
    let (methods, macros) = (listed_methods(), listed_macros());
    let called_methods = words(r"[^\w/-]adapter\.(\w+)", &jinja);
    let called_macros = [words(r"(?:\b|__)(rabbet_\w+)\(", &jinja), words(DISPATCH, &jinja)].concat();
    let overridden: Vec<_> = defined_macros(&jinja).into_iter().map(|[_, name, _]| name).collect();
    assert!(!called_methods.is_empty() && !called_macros.is_empty() && !overridden.is_empty());

    let row = |name: &String| macros.iter().find(|[listed, _, _]| listed == name);
    let unlisted = (called_methods.iter().filter(|name| !methods.contains(*name)))
        .chain(called_macros.iter().filter(|name| row(name).is_none()))
        .chain(overridden.iter().filter(|name| row(name).is_none_or(|[_, _, can_override]| can_override == "No")));
    assert_eq!(BTreeSet::from_iter(unlisted), BTreeSet::new(), "{REFERENCE} does not offer these");
}

#[test]
fn the_guide_shows_the_examples_own_descriptor() {
    assert!(read("docs/writing-an-adapter.md").contains(&read("examples/sqlite_adapter/descriptor.json")));
}

fn prose(page: &Path) -> String {
    read(page).split("```").step_by(2).collect()
}

/// As GitHub makes them of the headings.
fn anchors(page: &Path) -> Vec<String> {
    let is_kept = |c: &char| c.is_alphanumeric() || "-_".contains(*c);
    let anchor = |heading: String| heading.to_lowercase().replace(' ', "-").chars().filter(is_kept).collect();
    words(r"(?m)^#+ (.*)", &prose(page)).into_iter().map(anchor).collect()
}

#[test]
fn each_link_in_the_manual_leads_somewhere() {
    let pages = files("", ".md");
    assert!(pages.contains(&root().join(REFERENCE)));
    let mut broken = Vec::new();
    for page in pages {
        for [file, anchor] in captures(r"\]\(([^):#]*)#?([^):]*)\)", &prose(&page)) {
            let target = if file.is_empty() { page.clone() } else { page.parent().unwrap().join(&file) };
            if !target.exists() || !(anchor.is_empty() || anchors(&target).contains(&anchor)) {
                broken.push(format!("{}: {file}#{anchor}", page.display()));
            }
        }
    }
    assert!(broken.is_empty(), "{broken:#?}");
}
