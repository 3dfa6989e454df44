//! Runs a model's SQL on fixed rows in place of its inputs, and compares what comes out.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use rabbet_context::{NodeOptions, Table, UnitTestSetup};
use rabbet_jinja::{Args, Decimal, Value};
use rabbet_manifest::{Config, ConfigKind, Fixture, FixtureRows, Map, Node, NodeKind, Resource, UnitTest};
use rabbet_report::{Diagnostic, Heading, Location, Result, Style};
use serde_json::json;

use super::row_diff::{self, Row};
use crate::compile::{Rendered, as_cte};
use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::Worker;

/// The column by which the `unit` materialization tells its two sets of rows apart.
const SIDE_COLUMN: &str = "actual_or_expected";

struct Input<'a> {
    resource: Resource<'a>,
    fixture: &'a Fixture,
}

impl Input<'_> {
    fn cte_name(&self) -> String {
        match self.resource {
            Resource::Source(source) => format!("{}__{}", source.source_name, source.name),
            Resource::Node(node) => node.alias.clone(),
            other => other.name().to_owned(),
        }
    }
}

fn records(fixture: &Fixture) -> &[Map] {
    if let Some(FixtureRows::Records(records)) = &fixture.rows { records } else { &[] }
}

fn query(fixture: &Fixture) -> Option<&str> {
    if let Some(FixtureRows::Text(sql)) = &fixture.rows { Some(sql) } else { None }
}

/// The model's code under the test's name, with none of the model's config.
fn node_under_test(test: &UnitTest, model: &Node, inputs: &[Input]) -> Result<Node> {
    let name = test.version.as_ref().map_or_else(|| test.name.clone(), |version| format!("{}_v{version}", test.name));
    let config = [
        ("materialized", json!("unit")),
        ("expected_rows", json!(records(&test.expect))),
        ("expected_sql", json!(query(&test.expect))),
    ];
    let mut depends_on = model.depends_on.clone();
    depends_on.nodes.extend(inputs.iter().map(|input| input.resource.unique_id().to_owned()));
    let folder = Path::new(&test.original_file_path).parent().unwrap_or(Path::new(""));
    Ok(Node {
        kind: NodeKind::UnitTest,
        unique_id: test.unique_id.clone(),
        package_name: test.package_name.clone(),
        path: folder.join(format!("{name}.sql")).to_string_lossy().into_owned(),
        original_file_path: test.original_file_path.clone(),
        fqn: test.fqn.clone(),
        database: model.database.clone(),
        schema: model.schema.clone(),
        alias: name.clone(),
        name,
        config: Config::new(ConfigKind::Node, config.into_iter().map(|(key, value)| (key.into(), value)).collect())?,
        raw_code: model.raw_code.clone(),
        depends_on,
        ..Node::default()
    })
}

/// `1.50` and `1.5` are one number.
fn comparable(cell: &Value) -> Option<String> {
    let text = cell.clone().given()?.to_string();
    let padded = cell.downcast::<Decimal>().is_some() && text.contains('.') && !text.contains('E');
    Some(if padded { text.trim_end_matches('0').trim_end_matches('.').to_owned() } else { text })
}

fn difference(table: &Table, style: Style) -> Result<Option<String>> {
    let mut columns: Vec<String> = table.names().iter().map(|name| name.to_lowercase()).collect();
    let side = columns.iter().position(|name| name == SIDE_COLUMN);
    let side =
        side.ok_or_else(|| Diagnostic::runtime(format!("the unit test's query gave no column `{SIDE_COLUMN}`")))?;
    columns.remove(side);
    let rows_of = |wanted: &str| -> Vec<Row> {
        let rows = table.rows().iter().filter(|row| row.get(side).and_then(Value::as_str) == Some(wanted));
        rows.map(|row| row[..side].iter().chain(&row[side + 1..]).map(comparable).collect()).collect()
    };
    Ok(row_diff::describe(&columns, &rows_of("expected"), &rows_of("actual"), style))
}

impl Worker<'_, '_> {
    pub(super) fn unit_test(&self, test: &UnitTest, progress: &mut NodeProgress) -> Result<NodeOutcome> {
        let workspace = self.run.workspace;
        let model = test.depends_on.nodes.first().and_then(|id| workspace.manifest.nodes.get(id));
        let model = model.ok_or_else(|| Diagnostic::compilation(format!("no model is named `{}`", test.model)))?;
        let inputs = test.given.iter().map(|given| {
            let resource = match given.input.trim() {
                "this" => Resource::Node(model),
                call => workspace.referenced_by(call, &test.package_name)?,
            };
            Ok(Input { resource, fixture: &given.fixture })
        });
        let inputs = inputs.collect::<Result<Vec<_>>>()?;
        let node = Arc::new(node_under_test(test, model, &inputs)?);

        let names: HashMap<_, _> =
            inputs.iter().map(|it| (it.resource.unique_id().to_owned(), it.cte_name())).collect();
        let overrides = test.overrides.clone().unwrap_or_default();
        let setup = UnitTestSetup {
            macros: overrides.macros,
            vars: (&json!(overrides.vars)).into(),
            env_vars: overrides.env_vars,
            this: names.contains_key(&model.unique_id).then(|| model.unique_id.clone()),
            inputs: names,
        };
        let context = self.context(node.clone(), NodeOptions { unit_test: Some(setup), ..NodeOptions::default() });
        let (rendered, ctes) = self.noting_statements(progress, || {
            let rendered = Rendered::of(&node, &context, &model.original_file_path)?;
            let used = inputs.iter().filter(|input| rendered.ctes.iter().any(|id| id == input.resource.unique_id()));
            let ctes = used.map(|it| Ok(as_cte(it.resource.unique_id(), &it.cte_name(), &self.fixture_sql(test, it)?)));
            let ctes = ctes.collect::<Result<_>>()?;
            Result::<_>::Ok((rendered, ctes))
        })?;
        *progress.compiled_mut() = rendered.with_ctes(ctes, workspace.syntax());
        workspace.write_compiled(&node, None, progress.compiled_mut())?;

        let ran = self.unless_unchanged(&node, progress, Status::Pass, |ran| {
            let main = ran.main()?;
            let (status, failures, message) = match difference(&main.table, workspace.style)? {
                Some(table) => (Status::Fail, 1, Some(format!("\n\nactual differs from expected:\n\n{table}\n"))),
                None => (Status::Pass, 0, None),
            };
            Ok(NodeOutcome { status, message, failures: Some(failures), ..NodeOutcome::from_response(&main.response) })
        });
        ran.map_err(|error| match error.heading {
            Heading::Database if error.hint.is_none() => {
                error.hint("check that the test's rows fit their columns' types")
            }
            _ => error,
        })
    }

    /// In the input's own context, `this` is the relation whose column types the rows take.
    fn fixture_sql(&self, test: &UnitTest, input: &Input) -> Result<String> {
        let context = match input.resource {
            Resource::Source(source) => self.source_context(source.clone()),
            other => self.context(other.as_node().cloned().unwrap_or_default(), NodeOptions::default()),
        };
        match query(input.fixture) {
            Some(sql) => context.render(sql, &Location::file(&test.original_file_path)),
            None => {
                let rows = Value::list(records(input.fixture));
                Ok(context.call_macro("get_fixture_sql", Args::of([rows, Value::none()]))?.to_string())
            }
        }
    }
}
