//! Parses unit tests: one for each tested version of the model.

use std::collections::HashMap;
use std::sync::Arc;

use rabbet_manifest::{
    ConfigKind, Disabled, Fixture, FixtureFormat, Manifest, Map, Node, ResourceType, UnitTest, UnitTestInput,
    UnitTestOverrides, VersionFilter, or_default,
};
use rabbet_report::{Diagnostic, Result};
use serde::Deserialize;

use super::fixtures::Fixtures;
use super::read::Entry;
use crate::config::ConfigOwner;
use crate::discover::{File, test_fqn};
use crate::index::ResourceIndex;
use crate::parser::Parser;
use crate::python_text::{repr, repr_list, to_json, to_str};

#[derive(Deserialize)]
pub struct UnitTestProperties {
    name: String,
    model: String,
    #[serde(deserialize_with = "or_default")]
    given: Vec<UnitTestInput>,
    expect: Fixture,
    #[serde(default, deserialize_with = "or_default")]
    description: String,
    overrides: Option<UnitTestOverrides>,
    #[serde(default, deserialize_with = "or_default")]
    config: Map,
    versions: Option<VersionFilter>,
}

/// Models by package and name, with all their versions.
type Models<'m> = HashMap<(&'m str, &'m str), Vec<&'m Node>>;

pub fn add_unit_tests(parser: &Parser, files: &[File], entries: &[Entry<UnitTestProperties>], manifest: &mut Manifest) {
    if entries.is_empty() {
        return;
    }
    let fixtures = Fixtures::new(parser, files);
    let mut models = Models::new();
    let disabled = manifest.disabled.values().flatten().filter_map(|it| it.resource().as_node());
    for node in manifest.nodes.values().chain(disabled).filter(|node| node.as_model().is_some()) {
        models.entry((&node.package_name, &node.name)).or_default().push(node);
    }
    let parse = |entry: &Entry<UnitTestProperties>| {
        let tests = define(parser, &fixtures, manifest, entry).and_then(|test| for_each_version(test, &models));
        parser
            .problems
            .keep(tests.map_err(|error| entry.locate_error(error).about(format!("unit test {}", entry.body.name))))
    };
    let tests: Vec<_> = entries.iter().filter_map(parse).flatten().collect();
    let mut index = ResourceIndex { parser, enabled: &mut manifest.unit_tests, disabled: &mut manifest.disabled };
    tests.into_iter().for_each(|test| index.add(Arc::new(test), Disabled::UnitTest));
}

fn define(
    parser: &Parser,
    fixtures: &Fixtures,
    manifest: &Manifest,
    entry: &Entry<UnitTestProperties>,
) -> Result<UnitTest> {
    let (file, package, properties) = (entry.file, entry.file.package, &entry.body);
    let fqn = test_fqn(file, &[&properties.model, &properties.name]);
    let subject = ConfigOwner { resource_type: ResourceType::UnitTest, package, fqn: &fqn };
    let mut test = UnitTest {
        config: parser.config(ConfigKind::UnitTest, subject, &[&properties.config])?,
        model: properties.model.clone(),
        given: properties.given.clone(),
        expect: properties.expect.clone(),
        name: properties.name.clone(),
        package_name: package.name.clone(),
        path: file.relative().to_owned(),
        original_file_path: file.original.clone(),
        unique_id: format!("unit_test.{}.{}.{}", package.name, properties.model, properties.name),
        description: properties.description.clone(),
        overrides: properties.overrides.clone(),
        versions: properties.versions.clone(),
        created_at: parser.now,
        fqn,
        ..UnitTest::default()
    };
    for UnitTestInput { input, fixture } in &mut test.given {
        fixtures.fill(manifest, package, Some(input), fixture)?;
    }
    fixtures.fill(manifest, package, None, &mut test.expect)?;
    test.checksum = Some(checksum(&test));
    Ok(test)
}

fn for_each_version(mut test: UnitTest, models: &Models) -> Result<Vec<UnitTest>> {
    if !test.config.enabled {
        return Ok(vec![test]);
    }
    let name = test.model.split_whitespace().next().unwrap_or_default();
    let named = models.get(&(test.package_name.as_str(), name)).cloned().ok_or_else(|| {
        Diagnostic::parsing(format!("no model in `{}` is named `{name}`", test.package_name))
            .suggest(name, models.keys().map(|(_, name)| *name).filter(|other| *other != name))
    })?;
    let enabled: Vec<_> = named.into_iter().filter(|model| model.config.enabled).collect();
    let Some(latest) = enabled.iter().find(|model| model.is_latest_version()).or(enabled.first()) else {
        test.config = test.config.with("enabled", false.into())?;
        return Ok(vec![test]);
    };
    check_incremental_override(&test, latest)?;
    test.schema = Some(latest.schema.clone());

    let VersionFilter { include, exclude } = test.versions.clone().unwrap_or_default();
    let (include, exclude) = (include.unwrap_or_default(), exclude.unwrap_or_default());
    if !include.is_empty() && !exclude.is_empty() {
        return Err(Diagnostic::parsing("`versions` takes `include` or `exclude`, not both"));
    }
    let is_tested = |model: &&&Node| match model.version() {
        Some(version) => (include.is_empty() || include.contains(version)) && !exclude.contains(version),
        None => include.is_empty() && exclude.is_empty(),
    };
    let for_model = |model: &&Node| {
        let mut test = UnitTest { version: model.version().cloned(), ..test.clone() };
        test.depends_on.nodes = vec![model.unique_id.clone()];
        test.unique_id.extend(model.version().map(|version| format!("_v{version}")));
        test
    };
    let tests: Vec<_> = enabled.iter().filter(is_tested).map(for_model).collect();
    if tests.is_empty() {
        return Err(Diagnostic::parsing(format!("its `versions` match no version of `{}`", latest.name)));
    }
    Ok(tests)
}

fn check_incremental_override(test: &UnitTest, model: &Node) -> Result<()> {
    if !model.depends_on.macros.iter().any(|id| id == "macro.dbt.is_incremental") {
        return Ok(());
    }
    match test.overrides.as_ref().and_then(|overrides| overrides.macros.get("is_incremental")?.as_bool()) {
        None => Err(Diagnostic::parsing(format!(
            "`{}` calls `is_incremental()`, and the test does not say what it gives",
            model.name
        ))
        .hint("add `overrides: {macros: {is_incremental: false}}`")),
        Some(true) if !test.given.iter().any(|given| given.input == "this") => {
            Err(Diagnostic::parsing("a test of an incremental run needs the table's earlier rows")
                .hint("give an `input: this`"))
        }
        Some(_) => Ok(()),
    }
}

/// The text is dbt's, so that each tool finds the other's unit tests unchanged.
fn checksum(test: &UnitTest) -> String {
    let fields = |fixture: &Fixture| {
        let format = match fixture.format {
            FixtureFormat::Csv => "CSV: 'csv'",
            FixtureFormat::Dict => "Dict: 'dict'",
            FixtureFormat::Sql => "SQL: 'sql'",
        };
        format!("rows={}, format=<UnitTestFormat.{format}>, fixture={}", repr(&fixture.rows), repr(&fixture.fixture))
    };
    let input = |given: &UnitTestInput| {
        format!("UnitTestInputFixture(input={}, {})", repr(&given.input), fields(&given.fixture))
    };
    let versions = test.versions.as_ref().map_or("None".into(), |it| {
        format!("UnitTestNodeVersions(include={}, exclude={})", repr(&it.include), repr(&it.exclude))
    });
    let overrides = test.overrides.as_ref().map_or("None".into(), |it| {
        format!(
            "UnitTestOverrides(macros={}, vars={}, env_vars={})",
            repr(&it.macros),
            repr(&it.vars),
            repr(&it.env_vars)
        )
    });
    let (given, expected) = (repr_list(test.given.iter().map(input)), fields(&test.expect));
    let mut text = format!("{}-{versions}-{given}-UnitTestOutputFixture({expected})-{overrides}", test.model);
    for given in test.given.iter().filter(|given| given.fixture.fixture.is_some()) {
        text += &format!("-{}", to_str(&to_json(&given.fixture.rows)));
    }
    rabbet_files::sha256_hex(text.as_bytes())
}
