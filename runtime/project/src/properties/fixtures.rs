//! Fills a unit test's rows from CSV text, fixture files and seeds.

use std::collections::HashMap;

use rabbet_files::python_strip;
use rabbet_manifest::{Fixture, FixtureFormat, FixtureRows, Manifest, Map, NodeKind, Value};
use rabbet_report::{Diagnostic, Location, Result};
use rabbet_seed::{Options, Seed};

use crate::Project;
use crate::discover::{File, Role};
use crate::parser::Parser;
use crate::problems::defined_twice;

pub struct Fixtures<'f> {
    parser: &'f Parser<'f>,
    /// By package and name.
    files: HashMap<(&'f str, &'f str), &'f File<'f>>,
}

impl<'f> Fixtures<'f> {
    pub fn new(parser: &'f Parser<'f>, files: &'f [File<'f>]) -> Self {
        let mut by_name = HashMap::new();
        for file in files.iter().filter(|file| file.role == Role::Fixture) {
            if let Some(first) = by_name.insert((file.package.name.as_str(), file.stem()), file) {
                let [first, second] = [first, file].map(|it| Location::file(it.shown()));
                parser.problems.error(defined_twice("fixture", file.stem(), first, second));
            }
        }
        Self { parser, files: by_name }
    }

    /// `input` is what the rows stand in for; the expected rows have none.
    pub fn fill(
        &self,
        manifest: &Manifest,
        package: &Project,
        input: Option<&str>,
        fixture: &mut Fixture,
    ) -> Result<()> {
        let from_file = fixture.fixture.as_deref().filter(|_| fixture.format != FixtureFormat::Dict);
        let rows =
            from_file.map(|name| self.read(package, name)).transpose()?.map(FixtureRows::Text).or(fixture.rows.take());
        let mut records = match (fixture.format, rows, input) {
            (FixtureFormat::Sql, Some(FixtureRows::Text(sql)), _) => {
                fixture.rows = Some(FixtureRows::Text(sql));
                return Ok(());
            }
            (FixtureFormat::Csv, Some(FixtureRows::Text(csv)), _) => records(&csv)?,
            (FixtureFormat::Dict, Some(FixtureRows::Records(records)), _) => records,
            (FixtureFormat::Dict, None, Some(input)) if fixture.fixture.is_none() => {
                self.seed_rows(manifest, package, input)?
            }
            (FixtureFormat::Dict, ..) => {
                return Err(Diagnostic::parsing("`rows` must be a list of maps")
                    .hint("for text or a `fixture` file, add `format: csv` or `format: sql`"));
            }
            _ => return Err(Diagnostic::parsing("the formats `csv` and `sql` need `rows` as text, or a `fixture`")),
        };
        // Some warehouses take a union's types from its first row.
        if let Some(complete) = records.iter().position(|record| !record.values().any(Value::is_null)) {
            records.swap(0, complete);
        }
        fixture.rows = Some(FixtureRows::Records(records));
        Ok(())
    }

    fn read(&self, package: &Project, name: &str) -> Result<String> {
        let file = self.files.get(&(package.name.as_str(), name)).ok_or_else(|| {
            let own = self.files.keys().filter(|(owner, _)| *owner == package.name);
            Diagnostic::parsing(format!("no file under tests/fixtures is named `{name}`"))
                .suggest(name, own.map(|(_, name)| *name))
        })?;
        Ok(python_strip(file.read()?.as_str()).to_owned())
    }

    fn seed_rows(&self, manifest: &Manifest, package: &Project, input: &str) -> Result<Vec<Map>> {
        let references = self.parser.references_in(package, input)?;
        let node = references.refs.first().map(|wanted| manifest.resolve_ref(wanted, &package.name)).transpose()?;
        let seed = node.filter(|node| matches!(node.kind, NodeKind::Seed { .. })).ok_or_else(|| {
            Diagnostic::parsing(format!("the input `{input}` has no `rows`, and only a seed can do without"))
        })?;
        let (home, file) = (self.parser.package(&seed.package_name), &seed.original_file_path);
        let options = Options::of(&seed.config, &self.parser.globals.target().descriptor.seeds);
        let table = Seed::read(&home.root.join(file), &home.shown(file), &options)?;
        let names = || table.columns.iter().map(|column| column.name.clone());
        Ok(table.rows().map(|row| names().zip(row.map(Value::from)).collect()).collect())
    }
}

/// An empty or missing cell is null.
fn records(text: &str) -> Result<Vec<Map>> {
    let invalid = |problem: String| Diagnostic::parsing(format!("its CSV rows cannot be read: {problem}"));
    let mut reader = csv::ReaderBuilder::new().flexible(true).from_reader(text.as_bytes());
    let header = reader.headers().map_err(|error| invalid(error.to_string()))?.clone();
    let to_record = |(index, row): (usize, csv::Result<csv::StringRecord>)| {
        let row = row.map_err(|error| invalid(error.to_string()))?;
        if row.len() > header.len() {
            return Err(invalid(format!("row {} has more cells than the header", index + 1)));
        }
        let cell = |at| Value::from(row.get(at).filter(|cell| !cell.is_empty()));
        Ok(header.iter().enumerate().map(|(at, name)| (name.to_owned(), cell(at))).collect())
    };
    reader.records().enumerate().map(to_record).collect()
}
