//! Property files: what YAML says about nodes, and the resources that only YAML defines.

mod columns;
mod contract;
mod exposures;
mod extracts;
mod fixtures;
mod generic_test;
mod macros;
mod matching;
mod patch;
mod read;
mod shapes;
mod snapshots;
mod source_freshness;
mod sources;
mod test_name;
mod unit_tests;
mod versions;

pub use exposures::{exposure, group};
pub use macros::patch_macro;
pub use patch::{apply_properties, patch_drafts};
pub use read::Properties;
pub use shapes::{ColumnProperties, NodeProperties};
pub use snapshots::yaml_snapshot;
pub use sources::sources;
pub use unit_tests::add_unit_tests;
