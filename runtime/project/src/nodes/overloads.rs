//! Makes the files that a function lists under `overloads` part of that function.

use rabbet_manifest::{Node, NodeKind};
use rabbet_report::{Diagnostic, Result};

use super::Draft;
use crate::parser::{Parser, References, push_new};

pub fn absorb_overloads(parser: &Parser, drafts: &mut Vec<Draft>) {
    let has_overloads = |draft: &Draft| draft.node.as_function().is_some_and(|it| !it.overloads.is_empty());
    let mut owners: Vec<_> = drafts.extract_if(.., |draft| has_overloads(draft)).collect();
    for owner in &mut owners {
        let outcome = absorb(owner, drafts);
        owner.report(parser, outcome);
    }
    drafts.append(&mut owners);
}

fn absorb(owner: &mut Draft, others: &mut Vec<Draft>) -> Result<()> {
    let mut overloads = owner.node.as_function().map(|it| it.overloads.clone()).unwrap_or_default();
    for overload in &mut overloads {
        let id = format!("function.{}.{}", owner.node.package_name, overload.defined_in);
        let place = others.iter().position(|draft| draft.node.unique_id == id).ok_or_else(|| {
            Diagnostic::parsing(format!("its overload `{}` has no file of its own", overload.defined_in))
                .hint("`defined_in` names a file among the functions that no other function or overload uses")
        })?;
        let Node { raw_code, refs, sources, metrics, functions, depends_on, .. } =
            Node::clone(&others.remove(place).node);
        overload.raw_body = Some(raw_code);
        owner.add_references(References { refs, sources, metrics, functions });
        depends_on.macros.iter().for_each(|id| push_new(&mut owner.node_mut().depends_on.macros, id));
    }
    if let NodeKind::Function(function) = &mut owner.node_mut().kind {
        function.overloads = overloads;
    }
    Ok(())
}
