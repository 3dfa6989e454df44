//! On Postgres: runs that die or meet each other, and what a model costs on the wire.

mod costs;
mod crowds;
mod deaths;
mod relay;
mod rivals;
mod views;
