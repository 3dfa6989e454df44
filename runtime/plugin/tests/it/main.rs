//! The built-in adapters, and small ones written here that misbehave.

mod built_in;
mod cache;
mod capabilities;
mod fixture;
mod sandbox;
mod text_format;
