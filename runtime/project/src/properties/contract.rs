//! A model's constraints, and the checksum by which `state:modified.contract` knows its contract.

use rabbet_manifest::{Constraint, ConstraintKind, Language, Node, NodeKind};
use rabbet_report::{Diagnostic, Result, Warning};

use crate::nodes::Draft;
use crate::parser::Parser;
use crate::python_text::{repr, repr_list};

pub fn apply_constraints(parser: &Parser, draft: &mut Draft, given: &[Constraint]) -> Result<()> {
    let with_columns =
        |given: &Constraint| Constraint { columns: Some(given.columns.clone().unwrap_or_default()), ..given.clone() };
    let constraints: Vec<_> = given.iter().map(with_columns).collect();
    let node = &draft.node;
    check_one_primary_key(node, &constraints)?;
    if node.contract.enforced {
        check_enforceable(parser, node)?;
    }
    let checksum = node.contract.enforced.then(|| checksum(node, &constraints));

    let all = constraints.iter().chain(node.columns.iter().flat_map(|column| &column.constraints));
    let foreign = all.filter(|constraint| constraint.kind == ConstraintKind::ForeignKey);
    let targets: Vec<_> = foreign.filter_map(|constraint| constraint.to.clone()).collect();
    for to in targets {
        let references = parser.references_in(draft.package, &to)?;
        if references.refs.len() + references.sources.len() != 1 {
            return Err(Diagnostic::parsing(format!(
                "a foreign key's `to` must be a `ref()` or a `source()`, not `{to}`"
            )));
        }
        draft.add_references(references);
    }

    let node = draft.node_mut();
    node.contract.checksum = checksum;
    if let NodeKind::Model(model) = &mut node.kind {
        model.constraints = constraints;
    }
    Ok(())
}

fn check_one_primary_key(node: &Node, of_model: &[Constraint]) -> Result<()> {
    let has_key = |constraints: &[Constraint]| constraints.iter().any(|it| it.kind == ConstraintKind::PrimaryKey);
    let keyed: Vec<_> = node.columns.iter().filter(|it| has_key(&it.constraints)).map(|it| it.name.as_str()).collect();
    let problem = match keyed[..] {
        [] => return Ok(()),
        [_] if !has_key(of_model) => return Ok(()),
        [column] => format!("both the model and its column `{column}` have a primary key constraint"),
        _ => format!("several columns have a primary key constraint: {}", keyed.join(", ")),
    };
    Err(Diagnostic::parsing(problem).hint("give the model one `primary_key` constraint that lists its `columns`"))
}

fn check_enforceable(parser: &Parser, node: &Node) -> Result<()> {
    if node.columns.is_empty() {
        return Err(Diagnostic::parsing("its contract is enforced, but it lists no columns")
            .hint("list each under `columns`, with its `data_type`"));
    }
    if node.language != Language::Sql {
        return Err(Diagnostic::parsing("a contract can be enforced only on a SQL model"));
    }
    let mut constraints = node.columns.iter().flat_map(|column| &column.constraints);
    if !node.config.holds_constraints() && constraints.any(|constraint| constraint.warn_unsupported) {
        let message = format!(
            "The constraints of {} have no effect, as it is materialized as {}. Set `warn_unsupported: false` on them to hide this.",
            node.subject(),
            node.config.materialized
        );
        parser.problems.warn(Warning::UnsupportedConstraintMaterialization, message);
    }
    Ok(())
}

/// The text is dbt's, so that each tool finds the other's contract unchanged.
fn checksum(node: &Node, of_model: &[Constraint]) -> String {
    let mut columns: Vec<_> = node.columns.iter().collect();
    columns.sort_by_key(|column| &column.name);
    let mut state = String::new();
    for column in columns {
        let data_type = column.data_type.as_deref().unwrap_or("None");
        state += &format!("|{}{data_type}{}", column.name, as_python(&column.constraints));
    }
    if node.config.holds_constraints() {
        state += &format!("{}{}", node.config.materialized, as_python(of_model));
    }
    rabbet_files::sha256_hex(state.as_bytes())
}

fn as_python(constraints: &[Constraint]) -> String {
    repr_list(constraints.iter().map(|it| {
        let (level, columns) = match &it.columns {
            Some(columns) => ("Model", format!(", columns={}", repr(columns))),
            None => ("Column", String::new()),
        };
        format!(
            "{level}LevelConstraint(type=<ConstraintType.{kind}: '{kind}'>, name={}, expression={}, warn_unenforced={}, \
             warn_unsupported={}, to={}, to_columns={}{columns})",
            repr(&it.name),
            repr(&it.expression),
            repr(&it.warn_unenforced),
            repr(&it.warn_unsupported),
            repr(&it.to),
            repr(&it.to_columns),
            kind = it.kind.as_str(),
        )
    }))
}
