//! The documentation page: one HTML file that holds its style, its script and the project's facts.
//!
//! The files in `page/` are embedded as they are, so building rabbet needs no JavaScript tools.

mod column_lineage;
mod content;
mod fields;
mod last_run;
mod markdown;
mod serve;

pub use column_lineage::{COLUMN_LINEAGE_FILE, ColumnId, ColumnLineage, NodeLineage, Parents};
pub use content::Observed;
pub use fields::BuiltColumn;
pub use last_run::{LastRun, Step};
use rabbet_manifest::Manifest;
use rabbet_report::{Diagnostic, Result};
pub use serve::Server;

pub const PAGE_FILE: &str = "index.html";

const FRAME: &str = include_str!("../page/index.html");
const STYLE: &str = include_str!("../page/style.css");
/// They share one scope, and each uses at its top level only those before it.
const SCRIPTS: [&str; 14] = [
    include_str!("../page/dom.js"),
    include_str!("../page/address.js"),
    include_str!("../page/project.js"),
    include_str!("../page/selectors.js"),
    include_str!("../page/layout.js"),
    include_str!("../page/steering.js"),
    include_str!("../page/graph.js"),
    include_str!("../page/lineage.js"),
    include_str!("../page/timeline.js"),
    include_str!("../page/code.js"),
    include_str!("../page/resource.js"),
    include_str!("../page/search.js"),
    include_str!("../page/sidebar.js"),
    include_str!("../page/main.js"),
];

pub fn page(manifest: &Manifest, observed: &Observed) -> Result<String> {
    let content = serde_json::to_string(&content::Content::new(manifest, observed));
    let content = content.map_err(|error| Diagnostic::runtime(format!("the docs page cannot be written: {error}")))?;
    // With no `<`, no text can end the element that holds it.
    let content = content.replace('<', r"\u003c");
    // Only a script with this nonce runs, and no text can hold its own hash.
    let nonce = rabbet_files::sha256_hex(content.as_bytes());
    let frame = FRAME.replace("{nonce}", &nonce).replace("/* style */", STYLE);
    Ok(frame.replace("/* script */", &SCRIPTS.join("\n")).replace("\"{content}\"", &content))
}
