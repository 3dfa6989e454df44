//! Holds a node's columns to its contract, its YAML, its key and the table that it adds to.

use std::collections::HashSet;
use std::sync::Arc;

use rabbet_contract::Strategy;
use rabbet_jinja::Args;
use rabbet_manifest::NodeKind;
use rabbet_report::{Diagnostic, Heading, Result};
use rabbet_sql::{code, column_names, stored_name};
use rabbet_warehouse::TypedColumn;

use super::limits::is_refusal;
use super::{Check, Verdict};

fn has(columns: &[TypedColumn], name: &str) -> bool {
    columns.iter().any(|column| column.name.to_lowercase() == name.to_lowercase())
}

fn lacking<'c>(wanted: &'c [TypedColumn], columns: &[TypedColumn]) -> Vec<&'c TypedColumn> {
    wanted.iter().filter(|column| !has(columns, &column.name)).collect()
}

fn names(columns: &[TypedColumn]) -> impl Iterator<Item = &str> {
    columns.iter().map(|column| column.name.as_str())
}

impl Check<'_, '_, '_> {
    /// Gives the finding its verdict, its warnings and its shape.
    pub(super) fn check_columns(&mut self, mut columns: Vec<TypedColumn>) -> Result<()> {
        let mut faults = Vec::from_iter(self.doubled_name(&columns));
        let has_distinct_names = faults.is_empty();
        faults.extend(self.absent_key(&columns));
        let contract = self.check_contract();
        let mut is_table_kept = false;
        if let Some(held) = self.kept_columns() {
            let mode = self.node.config.text("on_schema_change").unwrap_or("ignore");
            let mode = if matches!(self.node.kind, NodeKind::Snapshot) { "append_new_columns" } else { mode };
            let (dropped, added) = (lacking(&held, &columns), lacking(&columns, &held));
            match (mode, dropped.first(), added.first()) {
                ("sync_all_columns", ..) => {}
                ("append_new_columns", ..) => columns.extend(dropped.into_iter().cloned()),
                (_, Some(column), _) if mode == "fail" || self.writes_each_column() => {
                    faults.push(changed(&format!("its table has `{}`, and its query no longer does", column.name)));
                }
                ("fail", _, Some(column)) => {
                    faults.push(changed(&format!("its query has `{}`, and its table does not", column.name)));
                }
                _ => is_table_kept = true,
            }
        }
        // A pivot can take its columns from the rows, and a stand-in has none.
        let sql = self.progress.compiled_code().unwrap_or_default();
        let may_have_more = code(sql, self.worker.run.workspace.syntax()).any(|word| word.is("pivot"));
        if !may_have_more && !self.node.config.contract.enforced {
            self.finding.warnings = self.absent_described(&columns);
        }
        if !is_table_kept && !may_have_more && has_distinct_names {
            self.finding.shape = Some(Arc::new(self.worker.session.shape(&self.context, columns)?));
        }
        match contract {
            Ok(()) => {}
            Err(error) if is_refusal(&error) => {
                self.finding.verdict = Verdict::Unchecked("it binds, but checking its contract would write".into());
            }
            Err(mut error) => {
                if error.heading == Heading::Compilation {
                    (error.calls, error.at) = (Vec::new(), self.in_properties(&[]));
                }
                faults.push(self.worker.run.workspace.without_own_frames(error));
            }
        }
        if !faults.is_empty() {
            self.finding.verdict = Verdict::Faulty(faults.into_iter().map(|fault| self.about(fault)).collect());
        }
        Ok(())
    }

    fn check_contract(&self) -> Result<()> {
        let has_contract = self.node.config.contract.enforced && self.node.as_model().is_some();
        let Some(sql) = self.progress.compiled_code().filter(|_| has_contract && !self.node.is_ephemeral()) else {
            return Ok(());
        };
        self.context.call_macro("get_assert_columns_equivalent", Args::of([sql.into()])).map(drop)
    }

    fn doubled_name(&self, columns: &[TypedColumn]) -> Option<Diagnostic> {
        let (case, mut seen) = (self.worker.run.workspace.warehouse.descriptor().relations.letter_case, HashSet::new());
        let doubled =
            names(columns).find(|name| !self.node.is_ephemeral() && !seen.insert(stored_name(case, name, true)))?;
        let mut error = Diagnostic::database(format!("it has two columns named `{doubled}`"));
        error.in_source = self.last_mention(doubled);
        Some(error.hint("give one another name with `as`"))
    }

    fn absent_key(&self, columns: &[TypedColumn]) -> Option<Diagnostic> {
        let config = &self.node.config;
        let is_keyed = config.materialized == "incremental"
            && matches!(
                config.incremental_strategy,
                None | Some(Strategy::Merge | Strategy::DeleteInsert | Strategy::Auto)
            );
        let rules = &self.worker.run.workspace.warehouse.descriptor().relations;
        let mut keys =
            config.unique_key.iter().filter(|_| is_keyed).filter_map(|key| column_names(key, rules)).flatten();
        let absent = keys.find(|key| !has(columns, &key.name))?;
        let mut error = Diagnostic::compilation(format!("its `unique_key` names `{}`, which it lacks", absent.name));
        error.in_source = self.last_mention("unique_key");
        Some(error.suggest(&absent.name, names(columns)))
    }

    /// Those of the table that the next build adds rows to, if it does.
    fn kept_columns(&self) -> Option<Vec<TypedColumn>> {
        let adds_rows = match self.node.kind {
            NodeKind::Snapshot => true,
            _ if self.node.config.materialized != "incremental" => false,
            _ => self.context.call_macro("is_incremental", Args::default()).is_ok_and(|answer| answer.is_true()),
        };
        adds_rows.then(|| self.built_columns(&self.worker.run.workspace.globals.node_relation(self.node)))?
    }

    /// A project's own strategy may leave some out.
    fn writes_each_column(&self) -> bool {
        !matches!(self.node.config.incremental_strategy, Some(Strategy::Custom(_)))
    }

    fn absent_described(&self, columns: &[TypedColumn]) -> Vec<Diagnostic> {
        let is_present = |name: &str| {
            let name = name.trim_matches(['"', '`']);
            has(columns, name) || name.split_once('.').is_some_and(|(record, _)| has(columns, record))
        };
        let warning = |name: &str| {
            let mut warning =
                Diagnostic::compilation(format!("its YAML describes the column `{name}`, which it lacks"));
            warning.at = self.in_properties(&[name]);
            self.about(warning.suggest(name, names(columns)))
        };
        self.node
            .columns
            .0
            .iter()
            .filter(|column| !is_present(&column.name))
            .map(|column| warning(&column.name))
            .collect()
    }
}

fn changed(problem: &str) -> Diagnostic {
    Diagnostic::compilation(problem).hint("build it with `--full-refresh`, or change its `on_schema_change`")
}
