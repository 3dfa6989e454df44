//! What the sessions of one run share.

use std::collections::HashSet;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rabbet_context::TargetFacts;
use rabbet_contract::{Capabilities, Descriptor};
use rabbet_plugin::{Adapter, Origin, Registry};
use rabbet_report::{Event, Result, Warning};
use rabbet_transport::{Access, Settings, Transport};
use serde_json::Value;

use crate::Session;
use crate::cache::Cache;
use crate::cancel::Canceller;
use crate::errors::diagnose;
use crate::methods::Offline;
use crate::pool::Pool;
use crate::target::{Profile, Target};

/// A file of built-in macros.
pub struct MacroFile<'a> {
    pub package: &'a str,
    pub path: &'a str,
    pub text: &'a str,
}

pub struct Warehouse {
    pub(crate) target: Target,
    pub(crate) pool: Arc<Pool>,
    pub(crate) canceller: Canceller,
    pub(crate) takes_scripts: bool,
    is_embedded: bool,
    pub(crate) cache: Mutex<Cache>,
    pub(crate) invocation_id: OnceLock<String>,
    /// Held through a drop that must not meet another.
    pub(crate) dropping: Mutex<()>,
    adapter: Adapter,
    /// Of the adapter and of each of its ancestors.
    adapter_packages: Vec<String>,
    warned: Mutex<HashSet<String>>,
}

impl Warehouse {
    /// Starts neither WebAssembly nor a connection.
    pub fn new(registry: &Registry, profile: Profile<'_>) -> Result<Arc<Self>> {
        Self::open(registry, profile, |_| ())
    }

    /// As [`Self::new`], for a warehouse that is only read.
    pub fn for_reading(registry: &Registry, profile: Profile<'_>) -> Result<Arc<Self>> {
        Self::open(registry, profile, |transport| transport.only_read())
    }

    fn open(registry: &Registry, profile: Profile<'_>, prepare: fn(&mut dyn Transport)) -> Result<Arc<Self>> {
        let adapter = registry.find(profile.adapter_type)?;
        crate::check_trust(&adapter)?;
        let descriptor = Arc::new(crate::trust::with_known_secrets(&adapter)?);
        let protocol = profile.protocol(&descriptor).map_err(diagnose)?;
        let (mut target, slots) = Target::read(profile, descriptor, protocol)?;
        let odbc = crate::trust::odbc_rules(&adapter)?;
        let access = if *adapter.origin() == Origin::BuiltIn { Access::Full } else { Access::Confined };
        if access == Access::Confined {
            crate::trust::mask_secret_values(&mut target.values);
        }
        let own_protocol = Some(&crate::exchange::own_protocol(&adapter, &target));
        let settings = Settings { slots: &slots, access, syntax: &target.descriptor.syntax, odbc: &odbc, own_protocol };
        let mut transport = protocol.open(settings).map_err(diagnose)?;
        prepare(&mut *transport);
        transport.warnings().iter().for_each(rabbet_report::warn);
        Ok(Arc::new(Self {
            adapter_packages: adapter.lineage().map(|it| format!("dbt_{}", it.descriptor().name)).collect(),
            takes_scripts: transport.takes_scripts() && !target.descriptor.syntax.single_statements,
            is_embedded: protocol.is_embedded,
            target,
            pool: Pool::new(transport),
            canceller: Canceller::default(),
            cache: Mutex::default(),
            invocation_id: OnceLock::new(),
            dropping: Mutex::default(),
            adapter,
            warned: Mutex::default(),
        }))
    }

    /// Names the run on each of its jobs, where the warehouse has labels.
    pub fn label_jobs(&self, invocation_id: &str) {
        self.invocation_id.get_or_init(|| invocation_id.to_owned());
    }

    pub fn adapter(&self) -> &Adapter {
        &self.adapter
    }

    pub fn descriptor(&self) -> &Arc<Descriptor> {
        &self.target.descriptor
    }

    /// The profile's own database, if the warehouse has such a thing.
    pub fn database(&self) -> Option<&str> {
        self.target.database.as_deref()
    }

    pub fn schema(&self) -> &str {
        &self.target.schema
    }

    /// Fails if one connection cannot reach that database.
    pub fn verify_database(&self, database: &str) -> Result<()> {
        self.target.verify_database(database)
    }

    pub fn uses_transactions(&self) -> bool {
        self.target.uses_transactions
    }

    pub fn threads(&self) -> usize {
        self.target.threads
    }

    pub fn target_facts(self: &Arc<Self>) -> TargetFacts {
        TargetFacts {
            descriptor: self.target.descriptor.clone(),
            values: self.target.values.clone(),
            database: self.target.database.clone(),
            schema: self.target.schema.clone(),
            offline: Some(Arc::new(Offline(self.session()))),
        }
    }

    /// The statements of a text as the transport takes them: together, or one by one.
    pub(crate) fn statements<'s>(&self, sql: &'s str) -> Vec<&'s str> {
        if self.takes_scripts {
            return vec![sql];
        }
        rabbet_sql::statements(sql, &self.descriptor().syntax).map(|statement| statement.text).collect()
    }

    /// The adapter's capabilities, as far as the profile and its transport allow them.
    pub fn capabilities(&self) -> &Capabilities {
        &self.target.capabilities
    }

    /// The profile's fields that are no secret.
    pub fn connection_info(&self) -> Vec<(String, Value)> {
        self.target.public.clone().into_iter().collect()
    }

    pub fn macro_files(&self) -> Vec<MacroFile<'_>> {
        let core = rabbet_plugin::core_macros().iter().map(|file| ("dbt", file.path, file.text));
        let own = self.adapter.lineage().zip(&self.adapter_packages).flat_map(|(adapter, package)| {
            adapter.macros().iter().map(move |file| (&**package, &*file.path, &*file.text))
        });
        own.chain(core).map(|(package, path, text)| MacroFile { package, path, text }).collect()
    }

    /// Loads the adapter's and the transport's code beside the work. If that fails, their first use says why.
    pub fn warm_up_during<T>(&self, work: impl FnOnce() -> T) -> T {
        let adapter = self.adapter.clone();
        std::thread::spawn(move || adapter.prepare());
        // The process must not end while a shared library is starting, so this one is waited for.
        std::thread::scope(|scope| {
            scope.spawn(|| self.pool.warm_up());
            work()
        })
    }

    /// When the next connection is opened, this many are, so that their sign-ins overlap.
    pub fn expect_sessions(&self, count: usize) {
        self.pool.expect(count);
    }

    /// A session connects when it first needs to.
    pub fn session(self: &Arc<Self>) -> Arc<Session> {
        Arc::new(Session::new(self.clone()))
    }

    /// Stops the running statements, and refuses new ones until [`Self::resume`].
    pub fn cancel_all(&self) {
        self.canceller.cancel_all();
    }

    pub fn resume(&self) {
        self.canceller.resume();
    }

    /// Call before the first statement, if the project has a Python model.
    pub fn expect_python(&self) {
        self.pool.emptied().expect_python();
    }

    /// Whether a Python model runs on this machine, and must have the database to itself meanwhile.
    pub fn runs_python_here(&self) -> bool {
        self.is_embedded
    }

    /// Until [`Self::take_back_from_python`], all SQL runs in a Python process. No session may hold a connection.
    pub fn lend_to_python(&self) -> Result<()> {
        self.pool.emptied().lend_to_python().map_err(diagnose)
    }

    pub fn take_back_from_python(&self) {
        self.pool.emptied().take_back_from_python();
    }

    /// Makes the work durable and lets go of the warehouse. End each session's node first.
    pub fn close(&self) -> Result<()> {
        self.pool.emptied().close().map_err(diagnose)
    }

    pub(crate) fn warn_once(&self, message: &str) {
        if self.warned.lock().insert(message.to_owned()) {
            Event::Warning { kind: Warning::AdapterEventWarning, message: message.to_owned() }.emit();
        }
    }
}
