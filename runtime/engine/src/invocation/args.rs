//! An invocation as dbt's `args` and `flags`, and back again for `retry`.

use std::sync::Arc;

use rabbet_context::RunInfo;
use rabbet_report::{Diagnostic, Result, SECRET_PREFIX, WarningPolicy, WarningSet, register_secret_variable};
use serde::Deserialize;
use serde_json::{Map, Value};

use super::{Command, Flags, Invocation, WarningNames, YamlArgs};

/// dbt leaves these out of `args` when they are false.
const OMITTED_WHEN_FALSE: [&str; 10] = [
    "debug",
    "fail_fast",
    "full_refresh",
    "log_cache_events",
    "single_threaded",
    "skip_unchanged",
    "store_failures",
    "use_experimental_parser",
    "verify_skips",
    "warn_error",
];

/// What Jinja's `flags` shows, in upper case.
const SHOWN_TO_JINJA: [&str; 28] = [
    "cache_selected_only",
    "debug",
    "empty",
    "fail_fast",
    "full_refresh",
    "indirect_selection",
    "introspect",
    "invocation_command",
    "log_cache_events",
    "log_format",
    "log_path",
    "no_print",
    "partial_parse",
    "printer_width",
    "profiles_dir",
    "quiet",
    "require_sql_header_in_test_configs",
    "send_anonymous_usage_stats",
    "static_parser",
    "store_failures",
    "target_path",
    "use_colors",
    "use_experimental_parser",
    "version_check",
    "warn_error",
    "warn_error_options",
    "which",
    "write_json",
];

impl Invocation {
    fn fields(&self) -> Map<String, Value> {
        let parts = [serde_json::to_value(&self.flags), serde_json::to_value(&self.command)];
        let objects = parts.into_iter().flatten().filter_map(|part| match part {
            Value::Object(fields) => Some(fields),
            _ => None,
        });
        objects.flatten().collect()
    }

    /// `args` in `run_results.json`, and Jinja's `invocation_args_dict`.
    pub fn args(&self) -> Map<String, Value> {
        let mut args = self.fields();
        args.retain(|name, value| !(value.is_null() || *value == false && OMITTED_WHEN_FALSE.contains(&name.as_str())));
        args
    }

    /// Jinja's `flags`.
    pub fn jinja_flags(&self) -> Map<String, Value> {
        let mut fields = self.fields();
        if matches!(self.command, Command::Plan | Command::Validate { .. }) {
            // Models must compile as they would in the run that is foreseen.
            fields.insert("which".into(), Command::Build.which().into());
        }
        SHOWN_TO_JINJA.iter().map(|name| (name.to_uppercase(), fields.remove(*name).unwrap_or_default())).collect()
    }

    pub(crate) fn run_info(&self) -> Arc<RunInfo> {
        Arc::new(RunInfo {
            invocation_id: self.id.clone(),
            started_at: self.started_at,
            cli_vars: self.yaml_args.vars.clone().unwrap_or_else(|| (&Value::from(self.flags.vars.clone())).into()),
            flags: self.jinja_flags(),
            args: self.args(),
            is_clone: self.command == Command::Clone,
            no_print: !self.flags.print,
            store_failures: self.flags.store_failures,
            empty: self.flags.empty,
            sample: self.flags.sample.map(Into::into),
            defer: self.flags.defer && self.defers(),
            favor_state: self.flags.favor_state,
            most_hashed_seed_bytes: Some(self.flags.maximum_seed_size_mib.saturating_mul(1 << 20)).filter(|it| *it > 0),
            inputs_read: Arc::default(),
        })
    }

    /// The invocation that repeats the one whose `args` are given.
    pub(crate) fn repeating(&self, earlier: &Map<String, Value>) -> Result<Self> {
        let unreadable = |error| Diagnostic::runtime(format!("the earlier run's arguments cannot be read: {error}"));
        let mut earlier = earlier.clone();
        earlier.retain(|_, value| !value.is_null());
        let earlier = Value::Object(earlier);
        let command = Command::deserialize(&earlier).map_err(unreadable)?;
        let earlier = Flags::deserialize(&earlier).map_err(unreadable)?;
        let now = self.flags.clone();
        let yaml_args = YamlArgs { vars: self.yaml_args.vars.clone().filter(|_| !now.vars.is_empty()), args: None };
        let flags = Flags {
            profile: now.profile.or(earlier.profile),
            target: now.target.or(earlier.target),
            threads: now.threads.or(earlier.threads),
            vars: if now.vars.is_empty() { earlier.vars } else { now.vars },
            select: earlier.select,
            exclude: earlier.exclude,
            selector: earlier.selector,
            indirect_selection: earlier.indirect_selection,
            resource_types: earlier.resource_types,
            exclude_resource_types: earlier.exclude_resource_types,
            state: earlier.state,
            defer_state: now.defer_state.or(earlier.defer_state),
            defer: earlier.defer,
            favor_state: earlier.favor_state,
            full_refresh: now.full_refresh || earlier.full_refresh,
            skip_unchanged: earlier.skip_unchanged,
            verify_skips: earlier.verify_skips,
            empty: earlier.empty,
            sample: earlier.sample,
            event_time_start: earlier.event_time_start,
            event_time_end: earlier.event_time_end,
            store_failures: earlier.store_failures,
            fail_fast: now.fail_fast || earlier.fail_fast,
            warn_error_options: if now.warn_error_options == Default::default() {
                earlier.warn_error_options
            } else {
                now.warn_error_options
            },
            introspect: earlier.introspect,
            populate_cache: earlier.populate_cache,
            cache_selected_only: earlier.cache_selected_only,
            version_check: now.version_check && earlier.version_check,
            ..now
        };
        Ok(Self {
            report_folder: self.report_folder.clone(),
            command,
            flags,
            id: self.id.clone(),
            started_at: self.started_at,
            yaml_args,
        })
    }
}

impl Flags {
    /// A var that is named as a secret is one.
    pub(crate) fn register_secrets(&self) {
        let secrets = self.vars.iter().filter(|(name, _)| name.starts_with(SECRET_PREFIX));
        secrets.for_each(|(name, value)| register_secret_variable(name, value.as_str().unwrap_or_default()));
    }

    pub(crate) fn warning_policy(&self) -> Result<WarningPolicy> {
        let options = self.warn_error_options.clone();
        let is_all = |word: &str| word == "*" || word.eq_ignore_ascii_case("all");
        let error = match options.error {
            _ if self.warn_error => WarningSet::All,
            WarningNames::Word(word) if is_all(&word) => WarningSet::All,
            WarningNames::List(names) if names.iter().any(|name| is_all(name)) => WarningSet::All,
            WarningNames::List(names) => WarningSet::Named(names),
            WarningNames::Word(word) => {
                let message = format!("`error` in the warn-error options is `all` or a list of names, not `{word}`");
                return Err(Diagnostic::runtime(message).hint(format!("write `error: [{word}]`")));
            }
        };
        Ok(WarningPolicy { error, warn: options.warn, silence: options.silence })
    }
}
