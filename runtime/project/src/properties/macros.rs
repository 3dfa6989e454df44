//! What a property file says about a macro.

use indexmap::IndexMap;
use rabbet_manifest::{Macro, MacroArgument};
use rabbet_report::{Diagnostic, Result, Warning};

use super::read::Entry;
use super::shapes::MacroProperties;
use crate::library::ParsedMacro;
use crate::parser::Parser;

pub fn patch_macro(
    parser: &Parser,
    macros: &mut IndexMap<String, ParsedMacro>,
    entry: &Entry<MacroProperties>,
) -> Result<()> {
    let (properties, package) = (&entry.body, entry.file.package);
    let Some(ParsedMacro { entry: found, .. }) = macros.get_mut(&format!("macro.{}.{}", package.name, properties.name))
    else {
        let message = format!("No macro is named `{}`, which {} describes", properties.name, entry.location());
        parser.problems.warn(Warning::MacroNotFoundForPatch, message);
        return Ok(());
    };
    if let Some(first) = found.patch_path.replace(entry.file.id()) {
        return Err(Diagnostic::compilation(format!(
            "the macro `{}` is described twice: here, and in {first}",
            found.name
        )));
    }
    found.meta = properties.meta.clone();
    found.meta.extend(properties.config.meta.clone());
    found.docs = properties.config.docs.clone().or(properties.docs.clone()).unwrap_or_default();
    found.description = properties.description.clone();
    if !properties.arguments.is_empty() {
        if parser.root.flags.validate_macro_args {
            for fault in argument_faults(found, &properties.arguments) {
                let message = format!("The macro `{}` {fault} in {}", found.name, entry.location());
                parser.problems.warn(Warning::InvalidMacroAnnotation, message);
            }
        }
        found.arguments = properties.arguments.clone();
    }
    parser.describe(package, &mut found.description)?;
    found.arguments.iter_mut().try_for_each(|argument| parser.describe(package, &mut argument.description).map(drop))
}

/// How the described arguments differ from those that the macro has.
fn argument_faults(found: &Macro, described: &[MacroArgument]) -> Vec<String> {
    let names = |arguments: &[MacroArgument]| arguments.iter().map(|it| &*it.name).collect::<Vec<_>>().join(", ");
    let (written, listed) = (names(&found.arguments), names(described));
    let mismatch = (written != listed).then(|| format!("takes ({written}), but is described with ({listed})"));
    let unknown_type = |argument: &MacroArgument| {
        let kind: String = argument.kind.as_ref()?.split_whitespace().collect();
        let known = kind.is_empty() || after_type(&kind) == Some("");
        (!known).then(|| format!("has the unknown type `{kind}` for `{}`", argument.name))
    };
    mismatch.into_iter().chain(described.iter().filter_map(unknown_type)).collect()
}

/// What follows the type, such as `dict[str,list[int]]`, with which the text starts.
fn after_type(text: &str) -> Option<&str> {
    let (name, rest) = text.split_at(text.find(['[', ']', ',']).unwrap_or(text.len()));
    let first_parameter = || after_type(rest.strip_prefix('[')?);
    match name {
        "str" | "string" | "bool" | "int" | "integer" | "float" | "any" | "relation" | "column" => Some(rest),
        "list" | "optional" => first_parameter()?.strip_prefix(']'),
        "dict" => after_type(first_parameter()?.strip_prefix(',')?)?.strip_prefix(']'),
        _ => None,
    }
}
