//! Takes in an edit to one file's SQL, where that cannot change anything else that parsing found.

use std::sync::Arc;

use rabbet_context::{Context, Globals, Recorded};
use rabbet_files::Text;
use rabbet_manifest::{Language, Node, NodeKind};
use rabbet_report::Location;

use crate::nodes::set_code;

/// The model or singular test with its file's new text. None if the project must be parsed again.
pub fn with_new_code(globals: &Arc<Globals>, node: &Arc<Node>, text: &Text) -> Option<Arc<Node>> {
    let mut edited = Node::clone(node);
    set_code(&mut edited, text);
    let edited = Arc::new(edited);
    let is_plain = node.language == Language::Sql && matches!(node.kind, NodeKind::Model(_) | NodeKind::SingularTest);
    (is_plain && header(node) == header(&edited) && calls(globals, node)? == calls(globals, &edited)?).then_some(edited)
}

/// What its Jinja asks for, whatever the lines.
fn calls(globals: &Arc<Globals>, node: &Arc<Node>) -> Option<impl PartialEq + use<>> {
    let context = Context::for_parsing(globals, node.clone());
    context.render(&node.raw_code, &Location::file(&node.original_file_path)).ok()?;
    let Recorded { mut refs, mut sources, mut metrics, mut functions, mut configs, macros: _, ctes: _ } =
        context.take_recorded();
    refs.iter_mut().for_each(|call| call.line = None);
    sources.iter_mut().for_each(|call| call.line = None);
    metrics.iter_mut().chain(&mut functions).for_each(|call| call.line = None);
    configs.iter_mut().for_each(|call| call.line = None);
    Some((refs, sources, metrics, functions, configs))
}

/// The code up to its last line that could be a header comment, since what stands before one decides if it is.
fn header(node: &Node) -> &str {
    let code = node.raw_code.as_str();
    let end_of_line = |at: usize| code[at..].find('\n').map_or(code.len(), |length| at + length);
    &code[..code.rfind('@').map_or(0, end_of_line)]
}
