//! Carries the contract's JSON calls to a [`Dialect`].

use std::marker::PhantomData;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::{CallRequest, Dialect, Fault, Kind, Lock, LockRequest, Probe, RowsRequest, Step, Widening};

wit_bindgen::generate!({
    path: "../contract/wit",
    world: "adapter",
    pub_export_macro: true,
    export_macro_name: "export_component",
});

use exports::rabbet::adapter::{
    changes, copying, dialect, exchange, incremental, loading, logging, methods, services, survey,
};

pub struct Exports<D>(PhantomData<D>);

type Reply = Result<String, String>;

fn answer<Q: DeserializeOwned, A: Serialize>(request: &str, handle: impl FnOnce(&Q) -> Result<A, Fault>) -> Reply {
    crate::log::keep_last_words();
    let unreadable = |error| Fault::new(format!("the adapter cannot read the request: {error}"));
    match serde_json::from_str(request).map_err(unreadable).and_then(|request| handle(&request)) {
        Ok(reply) => serde_json::to_string(&reply).map_err(|error| error.to_string()),
        Err(fault) => Err(serde_json::to_string(&fault).unwrap_or(fault.message)),
    }
}

impl<D: Dialect> dialect::Guest for Exports<D> {
    fn metadata(request: String) -> Reply {
        answer(&request, |question| Ok(D::metadata(question)))
    }

    fn lock(request: String) -> Reply {
        answer(&request, |LockRequest { relation, look_up }| {
            let (statements, for_session) = (D::lock(relation).statements, D::lock_session(relation).statements);
            Ok(Lock { statements, for_session, lookup: (!look_up.is_empty()).then(|| D::look_up(look_up)).flatten() })
        })
    }
}

impl<D: Dialect> incremental::Guest for Exports<D> {
    fn upsert(request: String) -> Reply {
        answer(&request, D::upsert)
    }

    fn first_build(request: String) -> Reply {
        answer(&request, D::first_build)
    }

    fn probe(request: String) -> Reply {
        answer(&request, |probe: &Probe| {
            let harmless = probe.strategy.as_ref().is_none_or(|name| D::empty_batch_is_harmless(name, &probe.config));
            Ok(harmless.then(|| D::probe(&probe.select)))
        })
    }

    fn widen(request: String) -> Reply {
        answer(&request, |types: &Widening| Ok(D::widen(&types.current, &types.incoming)))
    }
}

impl<D: Dialect> loading::Guest for Exports<D> {
    fn bulk_load(request: String) -> Reply {
        answer(&request, D::bulk_load)
    }
}

impl<D: Dialect> changes::Guest for Exports<D> {
    fn tokens(request: String) -> Reply {
        answer(&request, |inquiry| Ok(D::tokens(inquiry)))
    }
}

impl<D: Dialect> copying::Guest for Exports<D> {
    fn read(request: String) -> Reply {
        answer(&request, D::read)
    }

    fn land(request: String) -> Reply {
        answer(&request, |kinds: &Vec<Kind>| kinds.iter().copied().map(D::land).collect::<Result<Vec<_>, _>>())
    }
}

impl<D: Dialect> exports::rabbet::adapter::proof::Guest for Exports<D> {
    fn ask(request: String) -> Reply {
        answer(&request, |question| Ok(D::proof(question)))
    }
}

impl<D: Dialect> survey::Guest for Exports<D> {
    fn survey_session(request: String) -> Reply {
        answer(&request, |survey| Ok(D::survey_session(survey).map_or_else(Step::Needs, Step::Found)))
    }

    fn survey_relations(request: String) -> Reply {
        answer(&request, |survey| Ok(D::survey_relations(survey).map_or_else(Step::Needs, Step::Found)))
    }
}

impl<D: Dialect> services::Guest for Exports<D> {
    fn metadata_call(request: String) -> Reply {
        answer(&request, |CallRequest { question, only }| Ok(D::metadata_call(question, only)))
    }

    fn metadata_rows(request: String) -> Reply {
        answer(&request, |RowsRequest { question, resources }| D::metadata_rows(question, resources))
    }
}

impl<D: Dialect> methods::Guest for Exports<D> {
    fn call(request: String) -> Reply {
        answer(&request, D::call)
    }
}

impl<D: Dialect> exchange::Guest for Exports<D> {
    fn advance(request: String, body: Vec<u8>) -> Reply {
        answer(&request, |exchange| D::advance(exchange, &body))
    }
}

impl<D: Dialect> logging::Guest for Exports<D> {
    fn take_log() -> Vec<String> {
        crate::log::take()
    }
}
