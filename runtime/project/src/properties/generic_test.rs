//! Makes a node of each generic test that a property file lists.

use std::sync::Arc;

use rabbet_manifest::{GenericTest, Map, Node, NodeKind, RefArgs, TestMetadata, Value, Version, is_true};
use rabbet_report::{Diagnostic, Location, Result, Warning};

use super::read::Entry;
use super::shapes::{ColumnProperties, tests_of};
use super::test_name::{self, TestName};
use crate::Project;
use crate::discover::test_fqn;
use crate::nodes::{Draft, Identity};
use crate::parser::{Parser, push_new, sorted_set};
use crate::python_text::to_str;
use crate::yaml_file::into_map;

/// Configs that may stand among a test's arguments, in the order in which dbt writes them.
const CONFIG_KEYS: [&str; 15] = [
    "severity",
    "tags",
    "enabled",
    "where",
    "limit",
    "warn_if",
    "error_if",
    "fail_calc",
    "store_failures",
    "store_failures_as",
    "sql_header",
    "meta",
    "database",
    "schema",
    "alias",
];

/// These call nothing but their subject, so they need no rendering to be parsed.
const PLAIN_TESTS: [&str; 2] = ["macro.dbt.test_not_null", "macro.dbt.test_unique"];

/// What a test is on.
pub enum TestTarget<'t> {
    Node { name: &'t str, version: Option<&'t Version>, node: Option<&'t Node> },
    Source { source: &'t str, table: &'t str, tags: &'t [String] },
}

impl TestTarget<'_> {
    fn call(&self) -> String {
        match self {
            Self::Node { name, version: Some(version), .. } => format!("ref('{name}', version='{version}')"),
            Self::Node { name, .. } => format!("ref('{name}')"),
            Self::Source { source, table, .. } => format!("source('{source}', '{table}')"),
        }
    }

    fn name_stem(&self, test: &TestMetadata) -> String {
        let namespace = test.namespace.as_ref().map(|namespace| format!("{namespace}_")).unwrap_or_default();
        let test = &test.name;
        match self {
            Self::Node { name, version: Some(version), .. } => format!("{namespace}{test}_{name}_v{version}"),
            Self::Node { name, .. } => format!("{namespace}{test}_{name}"),
            Self::Source { source, table, .. } => format!("{namespace}source_{test}_{source}_{table}"),
        }
    }

    /// The name of its entry in the property file.
    fn entry_name(&self) -> &str {
        let (Self::Node { name, .. } | Self::Source { source: name, .. }) = self;
        name
    }
}

/// The tests of the columns, then those of the whole relation.
pub fn generic_tests<T>(
    parser: &Parser,
    entry: &Entry<T>,
    tested: &TestTarget,
    columns: &[ColumnProperties],
    own_tests: &[Value],
    quote_columns: Option<bool>,
) -> Vec<Arc<Node>> {
    let mut tests = Vec::new();
    let mut add = |written: &Value, column_name: Option<String>, tags: Vec<String>| {
        let test = Definition::read(parser, entry, written, column_name)
            .and_then(|definition| definition.into_node(parser, entry, tested, tags));
        tests.extend(parser.problems.keep(test.map_err(|error| {
            let word =
                written.as_object().and_then(|map| map.keys().next().cloned()).unwrap_or_else(|| to_str(written));
            error.about(format!("a test of {}", tested.entry_name())).at(entry.locate(&word))
        })));
    };
    for column in columns {
        let listed = tests_of(&column.tests, &column.data_tests).map_err(|error| error.at(entry.locate(&column.name)));
        for written in parser.problems.keep(listed).flatten().unwrap_or_default() {
            let name = match column.quote.or(quote_columns) {
                Some(true) => parser.globals.target().descriptor.relations.quote(&column.name),
                _ => column.name.clone(),
            };
            add(written, Some(name), column.all_tags());
        }
    }
    own_tests.iter().for_each(|written| add(written, None, Vec::new()));
    tests
}

/// A test as it is written, taken apart.
struct Definition {
    metadata: TestMetadata,
    config: Map,
    column_name: Option<String>,
    custom_name: Option<String>,
    description: String,
}

impl Definition {
    fn read<T>(parser: &Parser, entry: &Entry<T>, written: &Value, column_name: Option<String>) -> Result<Self> {
        let (package, (test, mut kwargs)) = (entry.file.package, name_and_arguments(written)?);
        for (kind, fix) in deprecations(&kwargs, parser.root.flags.require_generic_test_arguments_property) {
            parser.problems.deprecated(kind, entry.location(), format!("in the test `{test}`, {fix}"));
        }
        if let Some(column) = &column_name {
            kwargs.insert("column_name".into(), column.as_str().into());
        }
        if parser.root.flags.require_generic_test_arguments_property {
            let nested = kwargs.shift_remove("arguments").map(into_map);
            kwargs.extend(nested.unwrap_or_default());
        }
        if kwargs.contains_key("model") {
            return Err(Diagnostic::parsing("a test cannot have an argument named `model`, which holds its subject"));
        }
        let config = take_config(parser, package, &mut kwargs)?;
        let mut take_text = |key| kwargs.shift_remove(key).filter(|value| !value.is_null()).as_ref().map(to_str);
        let (custom_name, description) = (take_text("name"), take_text("description").unwrap_or_default());

        // As in dbt, what follows the name is passed over, such as a stray colon.
        let mut parts =
            test.split(|c: char| !c.is_ascii_alphanumeric() && !"_.".contains(c)).next().unwrap_or_default().split('.');
        let (namespace, name) = match (parts.next().unwrap_or_default(), parts.next()) {
            (package, Some(name)) if !name.is_empty() => (Some(package), name),
            (name, _) => (None, name),
        };
        if name.is_empty() || namespace == Some("") {
            return Err(
                Diagnostic::parsing(format!("`{test}` cannot name a test")).hint("write `name` or `package.name`")
            );
        }
        let metadata = TestMetadata { name: name.to_owned(), kwargs, namespace: namespace.map(str::to_owned) };
        Ok(Self { metadata, config, column_name, custom_name, description })
    }

    fn into_node<T>(
        self,
        parser: &Parser,
        entry: &Entry<T>,
        tested: &TestTarget,
        mut tags: Vec<String>,
    ) -> Result<Arc<Node>> {
        let Self { mut metadata, mut config, column_name, custom_name, description } = self;
        let (package, original_file_path) = (entry.file.package, &entry.file.original);
        metadata.kwargs.insert("model".into(), format!("{{{{ get_where_subquery({}) }}}}", tested.call()).into());
        let TestName { full: name, short } = match custom_name {
            Some(name) => TestName { short: name.clone(), full: name },
            None => test_name::synthesize(&tested.name_stem(&metadata), &metadata.kwargs),
        };
        if short != name && !config.contains_key("alias") {
            config.insert("alias".into(), short.as_str().into());
        }
        if let TestTarget::Source { tags: of_source, .. } = tested {
            tags.extend_from_slice(of_source);
        }
        tags.extend(config.get("tags").and_then(|tags| crate::yaml_file::one_or_many(tags).ok()).unwrap_or_default());

        let (hash, raw_code) = (test_name::hash(&name, &metadata), raw_code(&metadata, &config));
        let test_macro = parser.globals.resolve_macro(&package.name, &format!("test_{}", metadata.name));
        let subject = if let TestTarget::Node { node, .. } = tested { *node } else { None };
        let kind = NodeKind::GenericTest(Box::new(GenericTest {
            test_metadata: metadata,
            column_name,
            file_key_name: Some(format!("{}.{}", entry.section, tested.entry_name())),
            attached_node: subject.map(|node| node.unique_id.clone()),
        }));
        let fqn = test_fqn(entry.file, &[&name]);
        let mut draft = Draft::new(
            parser,
            kind,
            Identity { package, name: &name, path: format!("{short}.sql"), original_file_path, fqn },
        );
        let node = draft.node_mut();
        node.unique_id = format!("{}.{hash}", node.unique_id);
        (node.raw_code, node.tags, node.description) = (raw_code, sorted_set(tags), description);
        node.lines_before_code = entry.line.saturating_sub(1);
        if let Some(found) = test_macro {
            push_new(&mut node.depends_on.macros, &found.unique_id);
        }
        draft.calls = config;

        if test_macro.is_some_and(|found| PLAIN_TESTS.contains(&found.unique_id.as_str())) {
            refer_to(draft.node_mut(), tested);
        } else {
            render(parser, &mut draft, &entry.location())?;
        }
        draft.configure(parser)?;
        let node = draft.node_mut();
        if let Some(subject) = subject {
            node.group = subject.group.clone();
        }
        if node.config.enabled {
            node.doc_blocks = parser.describe(package, &mut node.description)?;
        }
        draft.finish(parser);
        Ok(draft.node)
    }
}

/// A test is its name, `{name: arguments}`, or its arguments with `test_name` among them.
fn name_and_arguments(written: &Value) -> Result<(String, Map)> {
    let mut entries = match written {
        Value::String(name) => return Ok((name.clone(), Map::new())),
        Value::Object(entries) => entries.clone(),
        other => return Err(Diagnostic::parsing(format!("a test must be a name or a map, not {other}"))),
    };
    if let Some(name) = entries.shift_remove("test_name") {
        return Ok((to_str(&name), entries));
    }
    let mut entries = entries.into_iter();
    match (entries.next(), entries.next()) {
        (Some((name, Value::Object(arguments))), None) => Ok((name, arguments)),
        (Some((name, Value::Null)), None) => Ok((name, Map::new())),
        (Some((name, other)), None) => {
            Err(Diagnostic::parsing(format!("the arguments of `{name}` must be a map, not {other}")))
        }
        _ => Err(Diagnostic::parsing("a test must have exactly one key, its name")
            .hint("indent its arguments under that key")),
    }
}

/// What dbt has deprecated in a test's keys, each with its fix.
fn deprecations(keys: &Map, nests_arguments: bool) -> Vec<(Warning, String)> {
    if !nests_arguments {
        let fix = || "`arguments` needs the project flag `require_generic_test_arguments_property`".to_owned();
        return Vec::from_iter(
            keys.get("arguments").map(|_| (Warning::ArgumentsPropertyInGenericTestDeprecation, fix())),
        );
    }
    let is_config = |key: &&String| CONFIG_KEYS.contains(&key.as_str());
    let is_own = |key: &String| ["arguments", "config", "column_name", "description", "name"].contains(&key.as_str());
    let config = keys.keys().find(is_config).map(|key| (Warning::PropertyMovedToConfigDeprecation, key, "config"));
    let argument =
        keys.keys().find(|key| !is_config(key) && !is_own(key) && !keys.get("arguments").is_some_and(is_true));
    let argument = argument.map(|key| (Warning::MissingArgumentsPropertyInGenericTestDeprecation, key, "arguments"));
    config.into_iter().chain(argument).map(|(kind, key, home)| (kind, format!("put `{key}` under `{home}`"))).collect()
}

fn take_config(parser: &Parser, package: &Project, arguments: &mut Map) -> Result<Map> {
    let mut nested = arguments.shift_remove("config").map(into_map);
    let mut config = Map::new();
    for key in CONFIG_KEYS {
        let beside = arguments.shift_remove(key);
        let value = match (beside, &mut nested) {
            (Some(value), Some(nested)) if is_true(&value) && nested.contains_key(key) => {
                return Err(Diagnostic::parsing(format!("`{key}` is set both under `config` and beside it")));
            }
            (beside, Some(nested)) => nested.shift_remove(key).or(beside),
            (beside, None) => beside,
        };
        config.extend(value.map(|value| (key.to_owned(), value)));
    }
    config.extend(nested.unwrap_or_default());
    for value in config.values_mut() {
        if let Value::String(text) = value {
            *value = parser.renderer(package).render(text).map_err(|mut error| {
                error.at = None;
                error
            })?;
        }
    }
    config.retain(|_, value| !value.is_null());
    Ok(config)
}

fn raw_code(test: &TestMetadata, config: &Map) -> String {
    let namespace = test.namespace.as_ref().map(|namespace| format!("{namespace}.")).unwrap_or_default();
    let call = format!("{{{{ {namespace}test_{}(**_dbt_generic_test_kwargs) }}}}", test.name);
    let argument = |(key, value): (&String, &Value)| match value {
        Value::String(text) => format!("{key}=\"{}\"", text.replace('"', "\\\"")),
        other => format!("{key}={}", to_str(other)),
    };
    let arguments: Vec<_> = config.iter().map(argument).collect();
    if arguments.is_empty() { call } else { format!("{call}{{{{ config({}) }}}}", arguments.join(",")) }
}

fn refer_to(test: &mut Node, tested: &TestTarget) {
    match *tested {
        TestTarget::Node { name, version, .. } => {
            test.refs = vec![RefArgs { name: name.to_owned(), package: None, version: version.cloned() }];
        }
        TestTarget::Source { source, table, .. } => test.sources = vec![vec![source.to_owned(), table.to_owned()]],
    }
}

/// As in dbt, a macro that only an argument calls is undefined until the test runs, so it need not check `execute`.
fn render(parser: &Parser, draft: &mut Draft, at: &Location) -> Result<()> {
    draft.record(parser, |context, node| {
        context.show_only_macros(parser.macro_calls.reached_by_test(node.depends_on.macros.first()));
        if let Some(test) = node.as_generic_test() {
            context.render_test_arguments(&test.test_metadata.kwargs, at)?;
        }
        context.render(&node.raw_code, at).map(drop)
    })?;
    draft.keep_written_call(parser);
    Ok(())
}
