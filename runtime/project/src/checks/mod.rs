//! What can be judged only once the whole manifest stands.

mod configs;
mod extracts;
mod flags;
mod names;
mod primary_keys;
mod unused;

pub use configs::{check_resource, complete};
use rabbet_manifest::Manifest;

use crate::parser::Parser;

pub fn complete_and_check(parser: &Parser, manifest: &mut Manifest) {
    primary_keys::infer(manifest);
    configs::check(parser, manifest);
    names::check(parser, manifest);
    names::check_spaces(parser, manifest);
    extracts::check(parser, manifest);
    flags::warn(parser);
    unused::warn(parser, manifest);
}
