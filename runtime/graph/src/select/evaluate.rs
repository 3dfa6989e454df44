//! Evaluates a selection: graph operators, set operators, and the tests that come along.

use rabbet_manifest::{Resource, ResourceType};
use rabbet_report::{Result, Warning, warn_or_error};

use super::method::NodeMatcher;
use super::spec::{Criterion, Expression, GraphOperators, IndirectSelection, Operator, Set};
use super::{Scope, Spec};
use crate::dag::{members, reach};
use crate::{Graph, NodeIndex};

impl Graph {
    /// The selected nodes, in the order of their ids. A typed criterion that matches nothing is a warning.
    pub fn select(&self, spec: &Spec, scope: &Scope) -> Result<Vec<NodeIndex>> {
        let evaluation = Evaluation { graph: self, matcher: NodeMatcher::new(self, scope) };
        let chosen = evaluation.evaluate(spec)?.certain;
        let is_kept = |node: &usize| {
            scope.resource_types.contains(&self.resource_type(*node))
                && (scope.include_empty || !evaluation.matcher.member(*node).is_some_and(is_blank))
        };
        Ok(members(&chosen).filter(is_kept).collect())
    }
}

fn is_blank(member: Resource) -> bool {
    member.resource_type() != ResourceType::Seed && member.as_node().is_some_and(|node| node.raw_code.trim().is_empty())
}

struct Evaluation<'a> {
    graph: &'a Graph,
    matcher: NodeMatcher<'a>,
}

struct Selected {
    certain: Vec<bool>,
    /// Those, and the tests that will join them if their other parents do.
    possible: Vec<bool>,
}

impl Evaluation<'_> {
    fn evaluate(&self, spec: &Spec) -> Result<Selected> {
        match &*spec.0 {
            Expression::Criterion(criterion) => self.criterion(criterion),
            Expression::Set(set) => self.set(set),
            Expression::Named(selected, relatives) => {
                let found = self.with_relatives(self.evaluate(selected)?.certain, *relatives);
                Ok(Selected { certain: found.clone(), possible: found })
            }
        }
    }

    fn criterion(&self, criterion: &Criterion) -> Result<Selected> {
        let found = self.with_relatives(self.matcher.find(criterion)?, criterion.relatives);
        let mut chosen = Selected { certain: found.clone(), possible: found.clone() };
        let allowed = match criterion.indirect {
            IndirectSelection::Empty => return Ok(chosen),
            IndirectSelection::Eager => None,
            IndirectSelection::Cautious => Some(found.clone()),
            IndirectSelection::Buildable => {
                let mut buildable = reach(&self.graph.dag.parents, &found, None);
                for (node, buildable) in buildable.iter_mut().enumerate() {
                    *buildable |= self.graph.resource_type(node) == ResourceType::Source;
                }
                Some(buildable)
            }
        };
        for &child in members(&found).flat_map(|node| self.graph.children(node)) {
            if matches!(self.graph.resource_type(child), ResourceType::Test | ResourceType::UnitTest) {
                chosen.possible[child] = true;
                chosen.certain[child] |= allowed.as_ref().is_none_or(|allowed| self.parents_are_in(child, allowed));
            }
        }
        Ok(chosen)
    }

    fn with_relatives(&self, found: Vec<bool>, relatives: GraphOperators) -> Vec<bool> {
        let dag = &self.graph.dag;
        if relatives.childrens_parents {
            return reach(&dag.parents, &reach(&dag.children, &found, None), None);
        }
        if relatives == GraphOperators::default() {
            return found;
        }
        let mut all = reach(&dag.parents, &found, Some(relatives.parents_depth));
        Operator::Union.apply(&mut all, &reach(&dag.children, &found, Some(relatives.children_depth)));
        all
    }

    fn set(&self, set: &Set) -> Result<Selected> {
        let nothing = || vec![false; self.graph.ids().len()];
        let mut parts = set.parts.iter().map(|part| self.evaluate(part));
        let mut chosen = parts.next().unwrap_or_else(|| Ok(Selected { certain: nothing(), possible: nothing() }))?;
        for part in parts {
            let part = part?;
            set.operator.apply(&mut chosen.certain, &part.certain);
            set.operator.apply(&mut chosen.possible, &part.possible);
        }
        self.admit_waiting_tests(&mut chosen, set.indirect);
        Operator::Union.apply(&mut chosen.possible, &chosen.certain);
        if let Some(typed) = set.typed.as_deref().filter(|_| !chosen.certain.contains(&true)) {
            let hint = self.matcher.nearest_name(typed).map(|name| format!("; did you mean `{name}`?"));
            let message = format!(
                "The selection criterion '{typed}' does not match any enabled nodes{}",
                hint.unwrap_or_default()
            );
            warn_or_error(Warning::NoNodesForSelectionCriteria, message)?;
        }
        Ok(chosen)
    }

    fn admit_waiting_tests(&self, chosen: &mut Selected, indirect: IndirectSelection) {
        let allowed = match indirect {
            IndirectSelection::Cautious => chosen.certain.clone(),
            IndirectSelection::Buildable => reach(&self.graph.dag.parents, &chosen.certain, None),
            IndirectSelection::Eager | IndirectSelection::Empty => return,
        };
        for test in members(&chosen.possible).filter(|node| self.graph.resource_type(*node) == ResourceType::Test) {
            chosen.certain[test] |= self.parents_are_in(test, &allowed);
        }
    }

    fn parents_are_in(&self, node: NodeIndex, set: &[bool]) -> bool {
        self.graph.parents(node).iter().all(|parent| set[*parent])
    }
}

impl Operator {
    fn apply(self, left: &mut [bool], right: &[bool]) {
        let pairs = left.iter_mut().zip(right);
        match self {
            Self::Union => pairs.for_each(|(left, right)| *left |= right),
            Self::Intersection => pairs.for_each(|(left, right)| *left &= right),
            Self::Difference => pairs.for_each(|(left, right)| *left &= !right),
        }
    }
}
