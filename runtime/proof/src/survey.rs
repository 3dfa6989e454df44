//! Asks a warehouse in which a build is not one transaction about its relations, each with all its facts at once.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;
use rabbet_contract::{Descriptor, RelationFacts, Subject, Survey, SurveyRules, Token};
use rabbet_sql::{meaning, plain_view};
use rabbet_warehouse::Session;

use crate::catalog::TableAttributes;
use crate::doubt::{Doubt, Proof};
use crate::{Name, digest};

pub struct Surveyor {
    pub rules: SurveyRules,
    descriptor: Arc<Descriptor>,
    built: HashSet<Name>,
    /// From the survey of the session, which comes before any other.
    pub memo: Mutex<serde_json::Value>,
}

pub type Surveyed = (Token, Arc<TableAttributes>);

impl Surveyor {
    pub fn new(descriptor: &Arc<Descriptor>, rules: &SurveyRules, built: HashSet<Name>) -> Self {
        Self { rules: rules.clone(), descriptor: descriptor.clone(), built, memo: Mutex::default() }
    }

    /// `terms` has all of the survey but what it is about.
    pub fn survey(&self, session: &Session, names: &[Name], terms: Survey) -> Proof<Vec<Surveyed>> {
        let subject = |name: &Name| Subject {
            relation: session.as_stored(&name.relation(&self.descriptor)),
            is_built: self.built.contains(name),
        };
        let survey = Survey { subjects: names.iter().map(subject).collect(), memo: self.memo.lock().clone(), ..terms };
        Ok(session.survey_relations(survey)?.map_err(Doubt)?.into_iter().map(|facts| self.read(facts)).collect())
    }

    pub fn survey_one(&self, session: &Session, name: &Name, terms: Survey) -> Proof<Surveyed> {
        let found = self.survey(session, std::slice::from_ref(name), terms)?.pop();
        found.ok_or_else(|| Doubt(format!("{name} was not surveyed")))
    }

    /// Of a table that rabbet fills, though no node builds it.
    pub fn survey_built(&self, session: &Session, name: &Name) -> Proof<Arc<TableAttributes>> {
        let alone = Self::new(&self.descriptor, &self.rules, HashSet::from([name.clone()]));
        alone.memo.lock().clone_from(&self.memo.lock());
        Ok(alone.survey_one(session, name, Survey::default())?.1)
    }

    fn read(&self, facts: RelationFacts) -> Surveyed {
        let view_query = plain_view(&facts.view_query, &self.descriptor.syntax);
        let attributes = TableAttributes {
            attached: digest(&facts.attached),
            effect: facts.effect,
            upkeep: facts.upkeep,
            view_meaning: Some(digest(&meaning(&view_query, &self.descriptor.syntax))),
            view_query,
            shown_as: facts.shown_as,
            columns: facts.columns,
            estimated_rows: facts.estimated_rows.map(|rows| rows as f64),
            exact_rows: facts.exact_rows,
            bytes: facts.bytes,
            activity: facts.activity,
            stamp: facts.stamp,
        };
        (facts.token, Arc::new(attributes))
    }
}
