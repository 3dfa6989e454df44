//! Runs the queries and calls that an adapter's survey needs.

use rabbet_contract::{Need, RelationFacts, Reply, SessionFacts, Step, Survey, SurveyRules};
use rabbet_plugin::Instance;
use rabbet_report::Result;
use rabbet_transport::Fetch;

use crate::changes::answer_of;
use crate::{Session, Warehouse, cells};

/// Besides those that each subject may take.
const MAX_ROUNDS: usize = 12;

/// The adapter's facts, or why it has none, as a clause for the log.
pub type Surveyed<T> = std::result::Result<T, String>;

impl Warehouse {
    /// None where a transaction ties a build to its inputs, or nothing does.
    pub fn survey_rules(&self) -> Option<&SurveyRules> {
        self.descriptor().proof.survey.as_ref().filter(|_| !self.builds_atomically())
    }

    /// Whether a record could say what a table was built from.
    pub fn can_witness(&self) -> bool {
        self.builds_atomically() || self.survey_rules().is_some()
    }
}

impl Session {
    pub fn survey_session(&self) -> Result<Surveyed<SessionFacts>> {
        self.survey(Survey::default(), Instance::survey_session)
    }

    /// Call it outside any transaction.
    pub fn survey_relations(&self, survey: Survey) -> Result<Surveyed<Vec<RelationFacts>>> {
        let count = survey.subjects.len();
        let is_whole = |facts: Vec<_>| Some(facts).filter(|facts| facts.len() == count);
        let found = self.survey(survey, Instance::survey_relations)?;
        Ok(found.and_then(|facts| is_whole(facts).ok_or_else(|| "its adapter leaves a relation out".into())))
    }

    fn survey<T>(
        &self,
        mut survey: Survey,
        step: fn(&mut Instance, &Survey) -> Result<Step<T>>,
    ) -> Result<Surveyed<T>> {
        survey.server = self.node().connection.with_connection(|connection| Ok(connection.server().clone()))?;
        for _ in 0..MAX_ROUNDS * survey.subjects.len().max(1) {
            let step = step(&mut self.adapter(), &survey)?;
            match step {
                Step::Found(facts) => return Ok(Ok(facts)),
                Step::Needs(Need::Doubt(reason)) => return Ok(Err(reason)),
                Step::Needs(Need::Queries(queries)) => survey.replies.extend(queries.iter().map(|sql| self.reply(sql))),
                Step::Needs(Need::Calls(calls)) => {
                    let reply = |call| Reply { columns: Vec::new(), answer: self.answer_call(call) };
                    survey.replies.extend(calls.iter().map(reply));
                }
            }
        }
        Ok(Err("its adapter's survey does not end".into()))
    }

    fn reply(&self, sql: &str) -> Reply {
        let reply = self.node().connection.run(sql, Fetch::All);
        let columns = reply.iter().flat_map(|reply| &reply.columns).map(|column| column.name.clone()).collect();
        Reply { columns, answer: answer_of(reply.map(cells::texts)) }
    }
}
