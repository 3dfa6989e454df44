//! Turns a project's files into a manifest.
//!
//! [`ProjectFile`] and [`Profiles`] read the settings. [`load`] parses every resource on all cores; the result
//! does not depend on their timing, and holds all of the project's errors at once.

mod cache;
mod checks;
mod config;
mod discover;
mod edits;
mod facts;
mod index;
mod inline;
mod library;
mod load;
mod nodes;
mod parser;
mod problems;
mod properties;
mod python_text;
mod resolve;
mod semantic;
mod settings;
mod typos;
mod yaml_file;

pub use cache::{Basis, CacheRequest};
pub use edits::with_new_code;
pub use library::BuiltInMacroFile;
pub use load::{LoadRequest, Loaded, load};
pub use semantic::semantic_manifest;
pub use settings::{
    Dispatch, Paths, Profile, Profiles, Project, ProjectFile, QueryComment, QueryCommentText, check_project_name,
    find_profiles_dir, find_project_dir,
};
