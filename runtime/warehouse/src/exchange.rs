//! Lends an adapter's code to a transport whose protocol the adapter supplies.

use std::sync::Arc;

use rabbet_plugin::{Adapter, Instance, Limits};
use rabbet_transport::{Error, OwnProtocol};

use crate::target::Target;

pub(crate) fn own_protocol(adapter: &Adapter, target: &Target) -> OwnProtocol {
    let adapter = adapter.clone();
    // Jinja's `target` has them as the adapter may see them.
    let shown = target.public.keys().filter_map(|name| Some((name.clone(), target.values.get(name)?.clone())));
    OwnProtocol {
        rules: adapter.descriptor().http.clone(),
        profile: shown.collect(),
        start: Arc::new(move || {
            let mut instance = Instance::new(adapter.clone(), Limits::for_exchange());
            Box::new(move |exchange, body| {
                instance.advance(exchange, body).map_err(|fault| {
                    let mut error = Error::statement(&fault.message);
                    error.hint.clone_from(&fault.hint);
                    error
                })
            })
        }),
    }
}
