mod expression;
mod filters;
mod memory;
mod modules;
mod support;
mod templates;
mod types;
mod written;
