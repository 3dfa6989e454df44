//! The names that every context has, from `profiles.yml` on.

mod data;
pub(crate) mod env;
pub(crate) mod vars;

use std::sync::{Arc, LazyLock};

use rabbet_jinja::{Args, DateTime, Error, Object, Result, Value, note_volatile};
use rabbet_report::Event;

use crate::values::{is_set, nothing, or_none};
use crate::{DBT_VERSION, RunInfo, RunInput};

/// What [`member`] answers, with `env_var` and `var`, which each kind of context answers itself.
pub(crate) const NAMES: &str = "dbt_version rabbet_version invocation_id run_started_at thread_id modules flags \
    return log print fromjson tojson fromyaml toyaml set set_strict zip zip_strict diff_of_two_dicts local_md5 \
    otel_trace_id otel_span_id env_var var";

pub(crate) fn member(run: &Arc<RunInfo>, name: &str) -> Option<Value> {
    static MODULES: LazyLock<Value> = LazyLock::new(rabbet_jinja::modules);
    if matches!(name, "invocation_id" | "run_started_at") {
        note_volatile();
    }
    Some(match name {
        "dbt_version" => DBT_VERSION.into(),
        "rabbet_version" => env!("CARGO_PKG_VERSION").into(),
        "invocation_id" => run.invocation_id.as_str().into(),
        "run_started_at" => DateTime::utc(whole_microseconds(run.started_at)).into(),
        "thread_id" => std::thread::current().name().filter(|name| *name != "main").unwrap_or("MainThread").into(),
        "modules" => MODULES.clone(),
        "flags" => Flags(run.clone()).into(),
        "return" => Value::function("return", |args| {
            let ([value], []) = args.bind("return", ["data"], [])?;
            Err(Error::returning(value))
        }),
        // What dbt gives when nothing is traced.
        "otel_trace_id" => Value::function("otel_trace_id", |_| Ok("0".repeat(32).into())),
        "otel_span_id" => Value::function("otel_span_id", |_| Ok("0".repeat(16).into())),
        "log" => Value::function("log", log),
        "print" => {
            let silent = run.no_print;
            Value::function("print", move |args| {
                let ([message], []) = args.bind("print", ["msg"], [])?;
                if !silent {
                    print(&message.to_string());
                }
                Ok(nothing())
            })
        }
        _ => return data::function(name),
    })
}

fn whole_microseconds(moment: jiff::Timestamp) -> jiff::Timestamp {
    jiff::Timestamp::from_microsecond(moment.as_microsecond()).unwrap_or(moment)
}

fn log(args: Args) -> Result<Value> {
    let ([message], [info]) = args.bind("log", ["msg"], ["info"])?;
    Event::JinjaLog { message: message.to_string(), is_info: is_set(info) }.emit();
    Ok(nothing())
}

pub(crate) fn print(text: &str) {
    Event::Print { text: text.to_owned() }.emit();
}

struct Flags(Arc<RunInfo>);

impl Flags {
    /// dbt always defines these.
    const STANDARD: &str = "CACHE_SELECTED_ONLY DEBUG EMPTY FAIL_FAST FULL_REFRESH HINTS_ENABLED INDIRECT_SELECTION \
        INTROSPECT INVOCATION_COMMAND LOG_CACHE_EVENTS LOG_FORMAT LOG_PATH MAXIMUM_SEED_SIZE_MIB NO_PRINT \
        PARTIAL_PARSE PRINTER_WIDTH PROFILES_DIR QUIET REQUIRE_SQL_HEADER_IN_TEST_CONFIGS SEND_ANONYMOUS_USAGE_STATS \
        STATIC_PARSER STORE_FAILURES TARGET_PATH USE_COLORS \
        USE_EXPERIMENTAL_PARSER VERSION_CHECK WARN_ERROR WARN_ERROR_OPTIONS WHICH WRITE_JSON";
}

impl Object for Flags {
    fn type_name(&self) -> &str {
        "Namespace"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        self.0.note(RunInput::Flag(name.to_owned()));
        let flag = self.0.flags.get(name).map(Value::from);
        Ok((flag.is_some() || Self::STANDARD.split(' ').any(|known| known == name)).then(|| or_none(flag)))
    }

    fn repr(&self) -> String {
        self.0.note(RunInput::Arguments);
        let flags: Vec<_> = self.0.flags.iter().map(|(name, flag)| format!("{name}={:?}", Value::from(flag))).collect();
        format!("Namespace({})", flags.join(", "))
    }
}
