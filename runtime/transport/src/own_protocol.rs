//! A protocol that the adapter supplies, for a transport that only carries it.

use std::sync::Arc;

use rabbet_contract::{Advance, Exchange, HttpRules};
use serde_json::{Map, Value};

use crate::Result;

/// Says what follows an event. The bytes are the body of an answer.
pub type StateMachine = Box<dyn FnMut(&Exchange, &[u8]) -> Result<Advance> + Send>;

#[derive(Clone)]
pub struct OwnProtocol {
    pub rules: HttpRules,
    /// The profile's fields that the adapter may see.
    pub profile: Map<String, Value>,
    /// Called once for each connection.
    pub start: Arc<dyn Fn() -> StateMachine + Send + Sync>,
}
