//! The contract's functions, with their types. `adapters/contract/wit` says what each means.

use std::fmt;

use rabbet_contract::{
    Advance, Batch, CallRequest, Exchange, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Lock, LockRequest,
    Metadata, MetadataRows, MethodCall, Plan, Probe, Read, Reading, RelationFacts, RowsRequest, ServiceCall,
    SessionFacts, Step, Survey, Widening,
};
use rabbet_report::Result;
use serde_json::Value;

use crate::Instance;

/// All but `Dialect` are optional: see [`Adapter::exports`](crate::Adapter::exports).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interface {
    Dialect,
    Incremental,
    Loading,
    Changes,
    Copying,
    Proof,
    Survey,
    Services,
    Methods,
    Exchange,
    Logging,
}

impl fmt::Display for Interface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Dialect => "dialect",
            Self::Incremental => "incremental",
            Self::Loading => "loading",
            Self::Changes => "changes",
            Self::Copying => "copying",
            Self::Proof => "proof",
            Self::Survey => "survey",
            Self::Services => "services",
            Self::Methods => "methods",
            Self::Exchange => "exchange",
            Self::Logging => "logging",
        })
    }
}

impl Instance {
    pub fn metadata(&mut self, question: &Metadata) -> Result<Option<String>> {
        self.call(Interface::Dialect, "metadata", question)
    }

    pub fn metadata_call(&mut self, request: &CallRequest) -> Result<Option<ServiceCall>> {
        self.call(Interface::Services, "metadata-call", request)
    }

    pub fn metadata_rows(&mut self, request: &RowsRequest) -> Result<MetadataRows> {
        self.call(Interface::Services, "metadata-rows", request)
    }

    pub fn lock(&mut self, request: &LockRequest) -> Result<Lock> {
        self.call(Interface::Dialect, "lock", request)
    }

    pub fn upsert(&mut self, batch: &Batch) -> Result<Plan> {
        self.call(Interface::Incremental, "upsert", batch)
    }

    pub fn first_build(&mut self, batch: &Batch) -> Result<Plan> {
        self.call(Interface::Incremental, "first-build", batch)
    }

    pub fn probe(&mut self, probe: &Probe) -> Result<Option<String>> {
        self.call(Interface::Incremental, "probe", probe)
    }

    pub fn widen(&mut self, widening: &Widening) -> Result<Option<String>> {
        self.call(Interface::Incremental, "widen", widening)
    }

    pub fn bulk_load(&mut self, load: &Load) -> Result<LoadMethod> {
        self.call(Interface::Loading, "bulk-load", load)
    }

    pub fn tokens(&mut self, inquiry: &Inquiry) -> Result<Finding> {
        self.call(Interface::Changes, "tokens", inquiry)
    }

    pub fn read(&mut self, read: &Read) -> Result<Reading> {
        self.call(Interface::Copying, "read", read)
    }

    pub fn land(&mut self, kinds: &[Kind]) -> Result<Vec<Landing>> {
        self.call(Interface::Copying, "land", &kinds)
    }

    pub fn proof(&mut self, question: &rabbet_contract::ProofQuestion) -> Result<Vec<String>> {
        self.call(Interface::Proof, "ask", question)
    }

    pub fn survey_session(&mut self, survey: &Survey) -> Result<Step<SessionFacts>> {
        self.call(Interface::Survey, "survey-session", survey)
    }

    pub fn survey_relations(&mut self, survey: &Survey) -> Result<Step<Vec<RelationFacts>>> {
        self.call(Interface::Survey, "survey-relations", survey)
    }

    pub fn advance(&mut self, exchange: &Exchange, body: &[u8]) -> Result<Advance> {
        self.call_with(Interface::Exchange, "advance", exchange, Some(body))
    }

    pub fn method(&mut self, call: &MethodCall) -> Result<Value> {
        self.call(Interface::Methods, "call", call)
    }
}
