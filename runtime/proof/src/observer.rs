//! `rabbet_witness`, to which a materialization reports from inside its transaction.
//!
//! The node's own table is scanned just before the commit, while the lock keeps other runs out. Where no one commit
//! holds the build, it is surveyed straight after the last.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use parking_lot::Mutex;
use rabbet_context::Context;
use rabbet_contract::{Build, Descriptor, Survey, Token};
use rabbet_jinja::Value;
use rabbet_warehouse::Session;

use crate::catalog::{TableAttributes, read_token};
use crate::commits::Commits;
use crate::doubt::{Doubt, Proof, no_record, unprovable};
use crate::evidence::compared_columns;
use crate::scan::Scanned;
use crate::tokens::{Tokens, WriteGuard, WriteScope};
use crate::{Cost, Name, hooks};

/// What the materialization has reported.
#[derive(Default)]
pub struct Reported {
    /// Whether the same batch, applied again, would only meet its own rows.
    pub is_idempotent: bool,
    pub wrote_nothing: bool,
    pub committed: Option<Committed>,
    pub hooks: Vec<String>,
    /// Whether a macro of the user's had been called when the present hook began to be rendered.
    pub ran_users_macros: bool,
    pub has_other_hooks: bool,
    /// Held from the moment that the build may write other tables.
    pub elsewhere: Option<WriteGuard>,
    pub proof: Cost,
}

/// The relation just before the commit.
pub struct Committed {
    pub token: Token,
    pub attributes: Arc<TableAttributes>,
    pub scanned: Scanned,
    pub is_by_token: bool,
}

/// What the functions of `rabbet_witness` share. It must not hold the context, which holds them.
pub struct Observer {
    pub descriptor: Arc<Descriptor>,
    pub tokens: Arc<Tokens>,
    pub session: Arc<Session>,
    pub reported: Arc<Mutex<Reported>>,
    pub name: Name,
    pub ignored_columns: BTreeSet<String>,
    pub ends_the_work: bool,
    /// Whether its values are worth a scan where its version needs none, even if it is large.
    pub wants_values: bool,
    /// The value of its token before the work.
    pub earlier: Option<String>,
}

impl Observer {
    /// `key` is the columns by which a batch can be shown idempotent.
    pub fn for_jinja(self: Arc<Self>, key: Vec<String>, context: &Context) -> Value {
        let it = self.clone();
        let idempotent = Value::function("idempotent", move |_| {
            it.reported.lock().is_idempotent = true;
            Ok(Value::none())
        });
        let it = self.clone();
        let wrote_nothing = Value::function("wrote_nothing", move |_| {
            it.reported.lock().wrote_nothing = it.tokens.surveyor().is_some_and(|it| it.rules.counts_written_rows);
            Ok(Value::none())
        });
        let (it, flag) = (self.clone(), context.users_macros_flag());
        let committing = Value::function("committing", move |_| {
            it.committing()?;
            Ok(it.claim_transaction(&flag).map(|()| Value::none())?)
        });
        let (it, flag) = (self.clone(), context.users_macros_flag());
        let committing_early =
            Value::function("committing_early", move |_| Ok(it.claim_transaction(&flag).map(|()| Value::none())?));
        // A macro of the user's that only writes a hook's text does no harm, since that text is compared.
        let (it, flag) = (self.clone(), context.users_macros_flag());
        let rendering_hook = Value::function("rendering_hook", move |_| {
            it.reported.lock().ran_users_macros = flag.load(Ordering::Relaxed);
            let watcher = Arc::downgrade(&it);
            it.session.check_statements_with(Some(Arc::new(move |_, _| {
                watcher.upgrade().inspect(|it| it.other_hook());
                Ok(())
            })));
            Ok(Value::none())
        });
        let (it, flag) = (self, context.users_macros_flag());
        let running_hook = Value::function("running_hook", move |args| {
            let ([sql], []) = args.bind("running_hook", ["sql"], [])?;
            let sql = sql.to_string();
            it.session.check_statements_with(None);
            if hooks::statements(&it.descriptor, &sql).is_none() {
                it.other_hook();
            }
            let mut reported = it.reported.lock();
            flag.store(reported.ran_users_macros, Ordering::Relaxed);
            reported.hooks.extend(Some(sql).filter(|sql| !sql.is_empty()));
            Ok(Value::none())
        });
        let members = [
            ("key", Value::list(key)),
            ("idempotent", idempotent),
            ("wrote_nothing", wrote_nothing),
            ("committing", committing),
            ("committing_early", committing_early),
            ("rendering_hook", rendering_hook),
            ("running_hook", running_hook),
        ];
        Value::dict(members)
    }

    fn may_write_anything(&self, reported: &mut Reported) {
        reported.elsewhere.get_or_insert_with(|| self.tokens.writing(WriteScope::Anything));
    }

    fn other_hook(&self) {
        let mut reported = self.reported.lock();
        reported.has_other_hooks = true;
        self.may_write_anything(&mut reported);
    }

    fn committing(&self) -> rabbet_report::Result<()> {
        // Statements that wait for the commit must fail as the node's own, and not as a doubt.
        if self.tokens.surveyor().is_some() {
            self.session.commit()?;
        } else if !self.session.flush_in_transaction()? {
            return Ok(());
        }
        let ((is_contained, committed), cost) = Cost::of(&self.session, || {
            let (token, attributes) = self.describe_own();
            let is_contained =
                self.tokens.writes_are_contained() || attributes.as_ref().is_some_and(|it| it.effect.is_none());
            let committed = token.zip(attributes).map(|(token, attributes)| self.read_own(token, attributes));
            (is_contained, committed.and_then(|it| it.inspect_err(|Doubt(why)| no_record(&self.name, why)).ok()))
        });
        let mut reported = self.reported.lock();
        if !is_contained {
            self.may_write_anything(&mut reported);
        }
        reported.committed = committed;
        reported.proof += cost;
        Ok(())
    }

    fn describe_own(&self) -> (Option<Token>, Option<Arc<TableAttributes>>) {
        let Self { session, descriptor, name, .. } = self;
        if let Some(surveyor) = self.tokens.surveyor() {
            let build = Some(Build { earlier: self.earlier.clone(), openings: session.ledger().openings });
            return surveyor.survey_one(session, name, Survey { build, ..Survey::default() }).ok().unzip();
        }
        // The token comes first: the query for a view's attributes may change how the transaction prints names.
        (read_token(session, descriptor, name).ok(), TableAttributes::read_one(session, descriptor, name).ok())
    }

    /// Tells the run that the open transaction is its own, unless a macro of the user's may have written anything in it.
    fn claim_transaction(&self, ran_users_macros: &AtomicBool) -> rabbet_report::Result<()> {
        if !ran_users_macros.load(Ordering::Relaxed) && self.session.flush_in_transaction()? {
            let started = Instant::now();
            Commits::ask(&self.session, BTreeSet::new()).inspect(|row| self.tokens.commits.add_own(row));
            self.reported.lock().proof += Cost::since(started);
        }
        Ok(())
    }

    fn read_own(&self, token: Token, attributes: Arc<TableAttributes>) -> Proof<Committed> {
        let Self { session, descriptor, name, .. } = self;
        let mut scan = self.tokens.scan_of(name, token.clone(), attributes.clone());
        let is_by_token = scan.is_by_token() || scan.is_surveyed && matches!(token, Token::View { .. });
        let scanned = match &token {
            Token::View { definition } => self.tokens.of_view(definition),
            Token::Unknown { reason } => return unprovable(name, reason),
            _ if !self.ends_the_work => Scanned::default(),
            _ => {
                let is_cheap = !self.tokens.bills_scans() && attributes.is_small();
                let columns = compared_columns(&attributes, &self.ignored_columns);
                scan.sets.extend(columns.filter(|_| !is_by_token || is_cheap || self.wants_values));
                if is_by_token && !scan.sets.is_empty() && !self.tokens.bills_scans() {
                    scan.sets.extend(attributes.columns_where(|_| true));
                }
                self.tokens.for_readers(scan, true).run(session, descriptor)?
            }
        };
        Ok(Committed { token, attributes, scanned, is_by_token })
    }
}
