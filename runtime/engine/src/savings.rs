//! What skipping saved and what proof cost. Each node's share is in its `adapter_response`, where any key is allowed.

use std::time::Duration;

use rabbet_report::counted;

use crate::results::NodeOutcome;

/// How long a skipped node's last real run took.
const SAVED: &str = "seconds_saved";
/// The same for a node that ran only because of `--verify-skips`.
const WOULD_SAVE: &str = "seconds_skippable";
const ON_PROOF: &str = "seconds_on_proof";

impl NodeOutcome {
    fn seconds(&self, key: &str) -> Option<f64> {
        self.adapter_response.get(key)?.as_f64()
    }

    fn add_time(&mut self, key: &str, time: Duration) {
        let seconds = self.seconds(key).unwrap_or_default() + time.as_secs_f64();
        self.adapter_response.insert(key.to_owned(), seconds.into());
    }

    pub fn with_time_saved(mut self, time: Duration) -> Self {
        self.add_time(SAVED, time);
        self
    }

    pub fn would_have_saved(mut self, time: Duration) -> Self {
        self.add_time(WOULD_SAVE, time);
        self
    }

    pub fn with_proof_time(mut self, time: Duration) -> Self {
        self.add_time(ON_PROOF, time);
        self
    }

    /// Adds to the time on proof, if the node had any, and says whether it had.
    pub fn charge_for_proof(&mut self, time: Duration) -> bool {
        self.seconds(ON_PROOF).map(|_| self.add_time(ON_PROOF, time)).is_some()
    }
}

/// None if no node was proved. Times are summed over the threads.
pub fn summary(outcomes: &[&NodeOutcome]) -> Option<String> {
    let each = |key| outcomes.iter().filter_map(move |outcome| outcome.seconds(key));
    let proof = each(ON_PROOF).reduce(|a, b| a + b)?;
    let verified = each(WOULD_SAVE).count();
    let skipped = each(SAVED).chain(each(WOULD_SAVE)).fold(0.0, |a, b| a + b);
    let parts = format!("{skipped:.2}s of work, less {proof:.2}s on proof");
    let (net, is_loss) = ((skipped - proof).abs(), proof > skipped);
    Some(match (verified, is_loss) {
        (0, false) => format!("Skipping saved {net:.2}s: {parts}."),
        (0, true) => format!("Skipping cost {net:.2}s more than it saved: {parts}."),
        (_, false) => format!("Verified {}. Skipping would have saved {net:.2}s: {parts}.", counted(verified, "skip")),
        (_, true) => {
            format!(
                "Verified {}. Skipping would have cost {net:.2}s more than it saved: {parts}.",
                counted(verified, "skip")
            )
        }
    })
}
