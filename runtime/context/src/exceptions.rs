//! `exceptions` and `validation`: how macros fail and warn.

use rabbet_jinja::{Args, Error, Method, Object, Result, Value};
use rabbet_report::{Diagnostic, Heading, Warning, warn_or_error};

use crate::values::{field, nothing, or_none};
use crate::{Table, TableLayout};

pub(crate) struct Exceptions;

/// A function that always fails: its name, heading, parameters, and the message with those in braces.
/// A parameter that the message does not name is optional.
type Failure = (&'static str, Heading, [&'static str; 3], &'static str);

const FAILURES: &[Failure] = {
    use Heading::{Compilation, Database, Runtime};
    &[
        ("raise_compiler_error", Compilation, ["msg", "node", ""], "{msg}"),
        ("raise_database_error", Database, ["msg", "node", ""], "{msg}"),
        ("raise_fail_fast_error", Runtime, ["msg", "node", ""], "{msg}"),
        ("raise_dependency_error", Runtime, ["msg", "", ""], "{msg}"),
        ("raise_not_implemented", Runtime, ["msg", "", ""], "{msg}"),
        ("raise_cache_inconsistent", Runtime, ["message", "", ""], "the relation cache is wrong: {message}"),
        ("missing_config", Compilation, ["model", "name", ""], "{model} needs the config `{name}`"),
        (
            "missing_materialization",
            Compilation,
            ["model", "adapter_type", ""],
            "the materialization of {model} does not exist for {adapter_type}",
        ),
        ("missing_relation", Compilation, ["relation", "model", ""], "the relation {relation} was not found"),
        (
            "relation_wrong_type",
            Compilation,
            ["relation", "expected_type", "model"],
            "{relation} should be a {expected_type}, but exists as another type; drop it, or use --full-refresh",
        ),
        (
            "column_type_missing",
            Compilation,
            ["column_names", "", ""],
            "Contracted models require data_type to be defined for each column. These have none: {column_names}",
        ),
        (
            "raise_ambiguous_alias",
            Compilation,
            ["node_1", "node_2", "duped_name"],
            "{node_1} and {node_2} would be built under the same name",
        ),
        (
            "raise_ambiguous_catalog_match",
            Compilation,
            ["unique_id", "match_1", "match_2"],
            "{unique_id} matches two relations in the warehouse: {match_1} and {match_2}",
        ),
        ("raise_dataclass_not_dict", Compilation, ["obj", "", ""], "{obj} is not a dictionary"),
        (
            "raise_dep_not_found",
            Compilation,
            ["node", "node_description", "required_pkg"],
            "{node_description} needs the package `{required_pkg}`, which is not installed; run `rabbet deps`",
        ),
        (
            "raise_duplicate_patch_name",
            Compilation,
            ["patch_1", "existing_patch_path", ""],
            "{patch_1} is already described in {existing_patch_path}",
        ),
        ("raise_duplicate_resource_name", Compilation, ["node_1", "node_2", ""], "{node_1} and {node_2} share a name"),
        ("raise_invalid_property_yml_version", Compilation, ["path", "issue", ""], "{path} is not valid: {issue}"),
    ]
};

fn fail(&(name, heading, parameters, message): &Failure, args: Args) -> Result<Value> {
    let ([], arguments) = args.bind(name, [], parameters)?;
    let mut pieces = message.split(['{', '}']);
    let mut text = pieces.next().unwrap_or_default().to_owned();
    while let (Some(parameter), Some(after)) = (pieces.next(), pieces.next()) {
        let argument = parameters.iter().position(|known| *known == parameter).and_then(|at| arguments[at].as_ref());
        let argument = argument.ok_or_else(|| Error::new(format!("{name}() needs the argument `{parameter}`")))?;
        // A node is shown by its id, not by all its fields.
        let id = field(argument, "unique_id").filter(|_| message != "{msg}");
        text.extend([&id.as_ref().unwrap_or(argument).to_string(), after]);
    }
    Err(Diagnostic::new(heading, text).into())
}

fn warn(args: Args) -> Result<Value> {
    let ([message], [_]) = args.bind("warn", ["msg"], ["node"])?;
    warn_or_error(Warning::JinjaLogWarning, message.to_string())?;
    Ok(nothing())
}

fn warn_of_snapshot_types(args: Args) -> Result<Value> {
    let parameters = ["snapshot_time_data_type", "updated_at_data_type"];
    let ([own, updated_at], []) = args.bind("warn_snapshot_timestamp_data_types", parameters, [])?;
    let warning = format!("the snapshot's times are of type {own}, but its `updated_at` is of type {updated_at}");
    warn_or_error(Warning::SnapshotTimestampWarning, warning)?;
    Ok(Value::none())
}

/// Fails with a table of the columns in which a model and its contract differ.
fn raise_contract_error(args: Args) -> Result<Value> {
    let ([promised, selected], []) = args.bind("raise_contract_error", ["yaml_columns", "sql_columns"], [])?;
    let types_by_name = |columns: Value| -> Result<indexmap::IndexMap<_, _>> {
        let text = |column: &Value, key| or_none(field(column, key)).to_string();
        Ok(columns.to_vec()?.iter().map(|column| (text(column, "name"), text(column, "data_type"))).collect())
    };
    let (promised, selected) = (types_by_name(promised)?, types_by_name(selected)?);
    if promised.is_empty() {
        return Err(Error::new("the model's contract is enforced, but lists no `columns`"));
    }
    let names: std::collections::BTreeSet<_> = promised.keys().chain(selected.keys()).collect();
    let rows = names.into_iter().filter_map(|name| {
        let (actual, wanted) = (selected.get(name), promised.get(name));
        let reason = match (actual, wanted) {
            _ if actual == wanted => return None,
            (None, _) => "missing in definition",
            (_, None) => "missing in contract",
            _ => "data type mismatch",
        };
        let [actual, wanted] = [actual, wanted].map(|kind| kind.map_or("", String::as_str));
        Some([name, actual, wanted, reason].map(Value::from).into())
    });
    let headings = ["column_name", "definition_type", "contract_type", "mismatch_reason"];
    let table = Table::new(headings.map(String::from).into(), rows.collect()).to_text(TableLayout::WHOLE);
    let broken = Diagnostic::compilation(format!("the model's columns break its enforced contract:\n{table}"));
    Err(broken.hint("change the SQL or the contract, so that names and types agree").into())
}

impl Object for Exceptions {
    fn type_name(&self) -> &str {
        "exceptions"
    }

    fn method(&self, name: &str) -> Option<Method> {
        let function = match name {
            "warn" => warn,
            "warn_snapshot_timestamp_data_types" => warn_of_snapshot_types,
            "raise_contract_error" => raise_contract_error,
            _ => {
                let failure = FAILURES.iter().find(|(known, ..)| *known == name)?;
                return Some(Method::new(move |_: &Self, args| fail(failure, args)));
            }
        };
        Some(Method::new(move |_: &Self, args| function(args)))
    }
}

/// `validation.any[…]` is undefined, as in dbt, where only `validation.any(…)` checks anything.
pub(crate) fn validation() -> Value {
    let any = Value::function("any", |allowed: Args| {
        Ok(Value::function("validator", move |args| {
            let ([value], []) = args.bind("validator", ["value"], [])?;
            if allowed.positional.contains(&value) {
                return Ok(Value::none());
            }
            let allowed: Vec<_> = allowed.positional.iter().map(Value::repr).collect();
            Err(Error::new(format!("{} is not one of {}", value.repr(), allowed.join(", "))))
        }))
    });
    Value::dict([("any", any)])
}
