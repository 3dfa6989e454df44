//! Runs a data test, and judges its count by its severity and thresholds.

use rabbet_context::StoredResult;
use rabbet_jinja::Value;
use rabbet_manifest::{Node, Severity};
use rabbet_report::{Diagnostic, Level, Result, Warning, WarningPolicy, counted};

use crate::results::{NodeOutcome, NodeProgress, Status};
use crate::run::Worker;

/// A warehouse without booleans answers with a number or a word.
fn truth(cell: &Value) -> Result<bool> {
    match cell.as_str().map(str::to_lowercase).as_deref() {
        None => Ok(cell.is_true()),
        Some("true" | "t" | "yes" | "y" | "on" | "1") => Ok(true),
        Some("false" | "f" | "no" | "n" | "off" | "0") => Ok(false),
        Some(other) => Err(Diagnostic::runtime(format!("`warn_if` or `error_if` gave `{other}`, not true or false"))),
    }
}

fn count(cell: &Value) -> Result<i64> {
    let number = cell.as_i64().or_else(|| cell.to_string().parse::<f64>().ok().map(|number| number as i64));
    number.ok_or_else(|| {
        Diagnostic::runtime(format!("the test's `fail_calc` gave {}, not a number", cell.repr()))
            .hint("a sum over no rows is null: wrap it, as in `coalesce(sum(n), 0)`")
    })
}

impl Worker<'_, '_> {
    pub(super) fn data_test(&self, test: &Node, progress: &mut NodeProgress) -> Result<NodeOutcome> {
        self.unless_unchanged(test, progress, Status::Pass, |ran| Self::verdict(test, &ran.main()?))
    }

    fn verdict(test: &Node, main: &StoredResult) -> Result<NodeOutcome> {
        let cell = |name: &str| {
            let column = main.table.names().iter().position(|column| column.eq_ignore_ascii_case(name));
            let cell = column.zip(main.table.rows().first()).and_then(|(column, row)| row.get(column));
            cell.filter(|_| main.table.len() == 1).ok_or_else(|| {
                let problem = format!("a test's query must give one row with a column `{name}`");
                Diagnostic::runtime(format!("{problem}; it gave {}", counted(main.table.len(), "row")))
            })
        };
        let failures = count(cell("failures")?)?;
        let breach = if test.config.severity == Severity::Error && truth(cell("should_error")?)? {
            Some((Status::Fail, "error_if"))
        } else if truth(cell("should_warn")?)? {
            let promoted = WarningPolicy::level_of(Warning::LogTestResult) == Some(Level::Error);
            Some((if promoted { Status::Fail } else { Status::Warn }, "warn_if"))
        } else {
            None
        };
        let success = NodeOutcome::from_response(&main.response);
        Ok(match breach {
            None => NodeOutcome { status: Status::Pass, message: None, failures: Some(0), ..success },
            Some((status, threshold)) => {
                let (found, threshold) = (counted(failures, "result"), test.config.text(threshold).unwrap_or_default());
                let message = Some(format!("Got {found}, configured to {} if {threshold}", status.as_str()));
                NodeOutcome { status, message, failures: Some(failures), ..success }
            }
        })
    }
}
