//! Groups a plan's nodes under the change that sets them off.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use rabbet_manifest::Resource;
use rabbet_report::PlanAction;

use crate::results::NodeResult;

const NEVER_SKIPPED: &str = "it can never be skipped";
const MOST_NAMES: usize = 12;

#[derive(Default)]
struct Group<'a> {
    sure: Vec<&'a str>,
    possible: Vec<&'a str>,
}

/// `results` has parents first. A node that may run is under each change that reaches it. The largest group comes first.
pub fn lines(results: &[&NodeResult]) -> Vec<String> {
    let (mut groups, mut causes) = (BTreeMap::<&str, Group>::new(), HashMap::<&str, BTreeSet<&str>>::new());
    for NodeResult { resource, outcome, .. } in results {
        let inherited = resource.parents().iter().filter_map(|parent| causes.get(parent.as_str()));
        let mut reaching: BTreeSet<_> = inherited.flatten().copied().collect();
        match outcome.action {
            Some(PlanAction::Run) => {
                let cause =
                    if outcome.always_runs { NEVER_SKIPPED } else { outcome.message.as_deref().unwrap_or_default() };
                groups.entry(cause).or_default().sure.push(resource.name());
                reaching = BTreeSet::from([cause]);
            }
            Some(PlanAction::Maybe) if !matches!(resource, Resource::UnitTest(_)) => {
                reaching.iter().for_each(|cause| groups.entry(cause).or_default().possible.push(resource.name()));
            }
            // An ephemeral model passes them on.
            None => {}
            Some(_) => reaching.clear(),
        }
        causes.insert(resource.unique_id(), reaching);
    }
    let mut groups: Vec<_> = groups.into_iter().collect();
    groups.sort_by_key(|(cause, group)| {
        (std::cmp::Reverse(group.sure.len() + group.possible.len()), *cause == NEVER_SKIPPED)
    });
    groups.into_iter().flat_map(|(cause, group)| describe(cause, &group)).collect()
}

fn describe(cause: &str, Group { sure, possible }: &Group) -> [String; 2] {
    let more = if possible.is_empty() { String::new() } else { format!(", and {} more that may", possible.len()) };
    let mut names: Vec<_> = sure.iter().chain(possible).copied().take(MOST_NAMES).collect();
    names.extend((sure.len() + possible.len() > MOST_NAMES).then_some("…"));
    [format!("  {cause}: {} to run{more}", sure.len()), format!("    {}", names.join(", "))]
}
