//! Leads an error back from the statement that was sent, through the compiled code, to the file that the user wrote.

use rabbet_manifest::{Compiled, Node};
use rabbet_report::{Diagnostic, Heading, Location, MacroFrame, Origin};

use crate::results::NodeProgress;
use crate::run::Run;
use crate::workspace::Workspace;

impl Workspace {
    /// The built-in macros only passed on what the warehouse refused.
    pub fn without_own_frames(&self, mut error: Diagnostic) -> Diagnostic {
        let is_users = |call: &MacroFrame| {
            let mut users = self.manifest.macros.values().filter(|it| !self.globals.is_built_in(&it.package_name));
            users.any(|it| it.name == call.name && call.at.file.ends_with(&it.original_file_path))
        };
        if error.heading != Heading::Compilation {
            error.calls.retain(is_users);
        }
        error
    }
}

impl Run<'_> {
    pub fn blame(&self, node: Option<&Node>, progress: &NodeProgress, error: Diagnostic) -> Diagnostic {
        let mut error = self.workspace.without_own_frames(error);
        if let Some((node, compiled)) = node.zip(progress.compiled.as_deref()) {
            self.follow_place(node, compiled, &mut error);
        }
        error
    }

    fn follow_place(&self, node: &Node, compiled: &Compiled, error: &mut Diagnostic) {
        let (Some(place), Some(path), Some(code)) =
            (&mut error.in_sql, &compiled.compiled_path, &compiled.compiled_code)
        else {
            return;
        };
        place.narrow_to(path, code);
        let Some(offset) = place.file.as_ref().map(|_| place.offset) else { return };
        // The fault is in the node's own SQL, so the macros that sent it are of no interest.
        error.calls.clear();
        // A generic test's code is in no file.
        let found =
            self.origin(node, compiled, code, offset).filter(|(node, _)| node.original_file_path.ends_with(".sql"));
        let Some((node, origin @ (Origin::Written(offset) | Origin::Printed(offset)))) = found else { return };
        let mut at = Location::of_offset(&node.original_file_path, &node.raw_code, offset);
        at.line = at.line.map(|line| line + node.lines_before_code);
        error.in_source = Some(at);
        // What a tag printed is only in the compiled file, so that place stays too.
        error.in_sql.take_if(|_| matches!(origin, Origin::Written(_)));
    }

    /// The node whose code is at the offset: this one, or an ephemeral parent.
    fn origin<'n>(
        &'n self,
        node: &'n Node,
        compiled: &Compiled,
        code: &str,
        offset: usize,
    ) -> Option<(&'n Node, Origin)> {
        let mut own_offset = offset;
        for cte in &compiled.extra_ctes {
            let Some(within) = offset.checked_sub(code.find(&cte.sql)?) else { break };
            if within < cte.sql.len() {
                let (parent, map) =
                    (self.workspace.manifest.nodes.get(&cte.id)?, &self.ephemerals.done(&cte.id)?.own.source_map);
                return Some((parent, map.origin(within.checked_sub(cte.sql.find('\n')? + 1)?)?));
            }
            own_offset = (offset + compiled.source_map.length).saturating_sub(code.len());
        }
        Some((node, compiled.source_map.origin(own_offset)?))
    }
}
