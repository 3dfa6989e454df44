//! What skipping saved and what proof cost. Each node's share is in its `adapter_response`, where any key is allowed.

use std::time::Duration;

use rabbet_proof::Cost;
use rabbet_report::counted;

use crate::results::NodeOutcome;

/// A cost's keys: of its seconds, and of its bytes if any were billed.
#[derive(Clone, Copy)]
struct Keys(&'static str, &'static str);

/// What a skipped node's last real run cost.
const SAVED: Keys = Keys("seconds_saved", "bytes_saved");
/// The same for a node that ran only because of `--verify-skips`.
const WOULD_SAVE: Keys = Keys("seconds_skippable", "bytes_skippable");
const ON_PROOF: Keys = Keys("seconds_on_proof", "bytes_on_proof");

impl NodeOutcome {
    fn cost(&self, Keys(seconds, bytes): Keys) -> Option<Cost> {
        let time = Duration::try_from_secs_f64(self.adapter_response.get(seconds)?.as_f64()?).ok()?;
        Some(Cost { time, bytes: self.adapter_response.get(bytes).and_then(|it| it.as_u64()).unwrap_or_default() })
    }

    fn add_cost(&mut self, keys: Keys, cost: Cost) {
        let Cost { time, bytes } = self.cost(keys).unwrap_or_default() + cost;
        self.adapter_response.insert(keys.0.to_owned(), time.as_secs_f64().into());
        self.adapter_response.extend((bytes > 0).then(|| (keys.1.to_owned(), bytes.into())));
    }

    /// What skipping it saved, and what the proof took.
    pub fn seconds_saved_and_spent(&self) -> [Option<f64>; 2] {
        [SAVED, ON_PROOF].map(|keys| Some(self.cost(keys)?.time.as_secs_f64()))
    }

    pub fn with_saved(mut self, cost: Cost) -> Self {
        self.add_cost(SAVED, cost);
        self
    }

    pub fn would_have_saved(mut self, cost: Cost) -> Self {
        self.add_cost(WOULD_SAVE, cost);
        self
    }

    pub fn with_proof(mut self, cost: Cost) -> Self {
        self.add_cost(ON_PROOF, cost);
        self
    }

    /// Adds to the time on proof, if the node had any, and says whether it had.
    pub fn charge_for_proof(&mut self, time: Duration) -> bool {
        self.cost(ON_PROOF).map(|_| self.add_cost(ON_PROOF, Cost { time, bytes: 0 })).is_some()
    }
}

fn in_seconds(time: Duration) -> String {
    format!("{:.2}s", time.as_secs_f64())
}

fn in_bytes(bytes: u64) -> String {
    bytesize::ByteSize(bytes).display().iec().to_string()
}

/// In the warehouse's own unit.
pub fn shown(cost: Cost) -> String {
    if cost.bytes > 0 { in_bytes(cost.bytes) + " billed" } else { in_seconds(cost.time) }
}

/// None if no node was proved. Times are summed over the threads.
pub fn summary(outcomes: &[&NodeOutcome], is_metadata_free: bool) -> Option<String> {
    let each = |keys| outcomes.iter().filter_map(move |outcome| outcome.cost(keys));
    let proof = each(ON_PROOF).reduce(|a, b| a + b)?;
    let skipped = each(SAVED).chain(each(WOULD_SAVE)).fold(Cost::default(), |a, b| a + b);
    let lead = match each(WOULD_SAVE).count() {
        0 => "Skipping".into(),
        verified => format!("Verified {}. Skipping would have", counted(verified, "skip")),
    };
    let (is_loss, unit, [net, skipped, proof]) = if skipped.bytes > 0 || proof.bytes > 0 {
        let amounts = [skipped.bytes.abs_diff(proof.bytes), skipped.bytes, proof.bytes];
        (proof.bytes > skipped.bytes, " billed", amounts.map(in_bytes))
    } else if is_metadata_free {
        let [skipped, proof] = [skipped.time, proof.time].map(in_seconds);
        return Some(format!("{lead} saved {skipped} of compute. The proof took {proof}."));
    } else {
        (proof.time > skipped.time, "", [skipped.time.abs_diff(proof.time), skipped.time, proof.time].map(in_seconds))
    };
    let net = if is_loss { format!("cost {net}{unit} more than it saved") } else { format!("saved {net}{unit}") };
    Some(format!("{lead} {net}: {skipped} of work, less {proof} on proof."))
}
