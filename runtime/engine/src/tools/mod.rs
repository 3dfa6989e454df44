//! What the tools around dbt take from dbt-core's internals. The Python package asks for it in their place.

mod render;
mod select;

pub use render::{RenderAnswer, RenderRequest, render_each};
pub use select::ManifestSelection;
