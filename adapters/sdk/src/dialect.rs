//! The trait that an adapter implements.

use serde_json::{Map, Value};

use crate::{
    Advance, Batch, Exchange, Fault, Finding, Inquiry, Kind, Landing, Load, LoadMethod, Metadata, MetadataRows,
    MethodCall, Need, Plan, Read, Reading, Relation, RelationFacts, ServiceCall, SessionFacts, Strategy, Survey, Token,
    upsert,
};

/// A warehouse's SQL. Each function is pure: the host runs what it returns.
pub trait Dialect {
    /// The query that answers a question, or none if the warehouse has no such thing.
    fn metadata(question: &Metadata) -> Option<String> {
        crate::metadata::standard(question)
    }

    /// The call that answers a question for which [`metadata`](Self::metadata) has no query. If `only` names
    /// relations, the rows of others are not needed.
    fn metadata_call(_question: &Metadata, _only: &[Relation]) -> Option<ServiceCall> {
        None
    }

    /// Shapes some of the resources that such a call gave into rows of the answer.
    fn metadata_rows(_question: &Metadata, _resources: &[Value]) -> Result<MetadataRows, Fault> {
        Err(Fault::new("this adapter has a `metadata_call`, and no `metadata_rows`"))
    }

    /// Keeps other runs from writing the relation, which may not exist yet, until the transaction ends.
    fn lock(_relation: &Relation) -> Plan {
        Plan::default()
    }

    /// The same lock as [`lock`](Self::lock), held until the connection is reset.
    fn lock_session(_relation: &Relation) -> Plan {
        Plan::default()
    }

    /// [`Metadata::Relations`] for just these relations, which a run asks once it has their lock.
    fn look_up(_relations: &[Relation]) -> Option<String> {
        None
    }

    /// A condition that two values are equal or both null, in a form that the warehouse can join on quickly.
    fn null_safe_equal(left: &str, right: &str) -> String {
        upsert::equal_or_both_null(left, right)
    }

    /// Picks the plan for the batch's strategy. Override it to add one, as a [`Strategy::Custom`].
    fn upsert(batch: &Batch) -> Result<Plan, Fault> {
        match &batch.strategy {
            Strategy::Merge => Self::merge(batch),
            Strategy::Microbatch => Self::microbatch(batch),
            Strategy::DeleteInsert if batch.is_keyed() => Self::delete_insert(batch),
            Strategy::Auto if batch.is_keyed() => {
                Ok(Self::keyed_upsert(batch)?.guarded_by(upsert::no_repeated_key(batch)?))
            }
            Strategy::Append | Strategy::DeleteInsert | Strategy::Auto => Ok(Plan::of([upsert::append(batch)])),
            other => Err(Fault::new(format!("this adapter has no `{other}` strategy"))),
        }
    }

    /// Updates the rows that match on the key, and inserts the rest. With no key it inserts all.
    fn merge(batch: &Batch) -> Result<Plan, Fault> {
        let matches = match &batch.key_match {
            Some(custom) => vec![custom.clone()],
            None => upsert::key_matches(batch, Self::null_safe_equal),
        };
        Ok(Plan::of([upsert::merge(batch, &matches)]))
    }

    /// Replaces the rows whose key is in the batch.
    fn delete_insert(batch: &Batch) -> Result<Plan, Fault> {
        Ok(Plan::of([
            upsert::delete_matches(batch, Some(upsert::TARGET), Self::null_safe_equal),
            upsert::append(batch),
        ]))
    }

    /// `auto` with a key, which the batch holds at most once. A null in the key matches a null.
    fn keyed_upsert(batch: &Batch) -> Result<Plan, Fault> {
        Ok(Plan::of([upsert::merge(batch, &upsert::null_safe_equalities(upsert::key_columns(batch)?))]))
    }

    /// One batch of a microbatch model. By default it replaces the batch's window.
    fn microbatch(batch: &Batch) -> Result<Plan, Fault> {
        upsert::replace_window(batch)
    }

    /// Checks and readies a table that was just built, which the batch names as both target and staged rows.
    fn first_build(batch: &Batch) -> Result<Plan, Fault> {
        if !batch.is_keyed_auto() {
            return Ok(Plan::default());
        }
        Ok(Plan::of(Self::index_key(batch)?).guarded_by(upsert::no_repeated_key(batch)?))
    }

    /// The statement, if any, that gives a new table what [`keyed_upsert`](Self::keyed_upsert) works best with.
    fn index_key(_batch: &Batch) -> Result<Option<String>, Fault> {
        Ok(None)
    }

    /// A query that gives a row if `select` does. `select` may start with `with` and end in a comment.
    fn probe(select: &str) -> String {
        format!("select 1 from (\n{select}\n) as rabbet_probe limit 1")
    }

    /// Whether a batch with no rows is sure to leave the table as it is.
    fn empty_batch_is_harmless(strategy: &str, _config: &Map<String, Value>) -> bool {
        matches!(Strategy::from(strategy), Strategy::Append | Strategy::Merge | Strategy::DeleteInsert | Strategy::Auto)
    }

    /// The type that a column must grow to, to hold both its own values and the batch's. None if it holds them
    /// already, or no type does. [`widening::wider`](crate::widening::wider) knows standard numbers and times.
    fn widen(_current: &str, _incoming: &str) -> Option<String> {
        None
    }

    /// How seeds and extracts get their rows in. Inserts work everywhere; a warehouse's own bulk path is faster.
    fn bulk_load(load: &Load) -> Result<LoadMethod, Fault> {
        let prefix = format!("insert into {} ({}) values", load.target, crate::sql::commas(&load.columns));
        Ok(LoadMethod::Insert { prefix, values: vec!["?".into(); load.columns.len()] })
    }

    /// Proof that tables are unchanged. Without it, nothing that reads them is ever left out.
    fn tokens(inquiry: &Inquiry) -> Finding {
        Finding::Tokens { tokens: vec![Token::unknown("its adapter has no change tokens"); inquiry.relations.len()] }
    }

    /// The statements that answer a question of `--skip-unchanged`. With none, every node runs.
    fn proof(_question: &crate::ProofQuestion) -> Vec<String> {
        Vec::new()
    }

    /// For `--skip-unchanged` where a build is not one transaction: the settings, and the pure functions.
    fn survey_session(_survey: &Survey) -> Result<SessionFacts, Need> {
        Err(Need::Doubt("its adapter cannot prove that nothing changed".into()))
    }

    /// With [`survey_session`](Self::survey_session): the facts of each subject, in order.
    fn survey_relations(survey: &Survey) -> Result<Vec<RelationFacts>, Need> {
        Ok(vec![RelationFacts::default(); survey.subjects.len()])
    }

    /// How an extract reads a table of this warehouse.
    fn read(_read: &Read) -> Result<Reading, Fault> {
        Err(Fault::new("this adapter cannot be the origin of an extract"))
    }

    /// How this warehouse stores a column of an extract, or of rabbet's own state.
    fn land(_kind: Kind) -> Result<Landing, Fault> {
        Err(Fault::new("this adapter cannot be the target of an extract"))
    }

    /// The protocol, under the `http` transport: what follows an event. `body` is that of an answer.
    fn advance(_exchange: &Exchange, _body: &[u8]) -> Result<Advance, Fault> {
        Err(Fault::new("this adapter has the `http` transport, and no `advance`"))
    }

    /// Answers the `adapter.*` methods that the descriptor lists.
    fn call(call: &MethodCall) -> Result<Value, Fault> {
        Err(Fault::new(format!("this adapter has no method `{}`", call.name)))
    }
}
