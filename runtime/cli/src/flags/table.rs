//! Every flag of dbt 1.12, and the commands that take it.

use super::{Flag, Kind};

impl Flag {
    const fn new(name: &'static str, kind: Kind, help: &'static str) -> Self {
        Self { name, kind, help, commands: &[], aliases: &[], has_variable: false, in_project: false, default: None }
    }

    const fn on(self, commands: &'static [&'static str]) -> Self {
        Self { commands, ..self }
    }

    const fn also(self, aliases: &'static [&'static str]) -> Self {
        Self { aliases, ..self }
    }

    /// It can come from `DBT_<NAME>` too.
    const fn env(self) -> Self {
        Self { has_variable: true, ..self }
    }

    /// It can come from a variable, or from the project's `flags:`.
    const fn env_or_project(self) -> Self {
        Self { in_project: true, ..self.env() }
    }

    const fn or(self, default: &'static str) -> Self {
        Self { default: Some(default), ..self }
    }
}

const fn switch(name: &'static str, help: &'static str) -> Flag {
    Flag::new(name, Kind::Switch, help)
}

const fn path(name: &'static str, help: &'static str) -> Flag {
    Flag::new(name, Kind::Path, help)
}

const fn text(name: &'static str, help: &'static str) -> Flag {
    Flag::new(name, Kind::Text, help)
}

const fn choice(name: &'static str, choices: &'static [&'static str], help: &'static str) -> Flag {
    Flag::new(name, Kind::Choice(choices), help)
}

const LEVELS: &[&str] = &["debug", "info", "warn", "error", "none"];
const FORMATS: &[&str] = &["text", "debug", "json", "default"];
const MODES: &[&str] = &["eager", "cautious", "buildable", "empty"];

/// The commands that run what they select, and then `list`.
const SELECTING: &[&str] = &[
    "build",
    "run",
    "test",
    "seed",
    "extract",
    "snapshot",
    "compile",
    "show",
    "clone",
    "freshness",
    "generate",
    "plan",
    "validate",
    "list",
];
const RUNNING: &[&str] = SELECTING.split_at(SELECTING.len() - 1).0;
const OF_SEVERAL_TYPES: &[&str] = &["build", "list", "clone", "test", "plan", "validate"];
const PREVIEWS: &[&str] = &["compile", "show"];

const SELECTION: &[Flag] = &[
    Flag::new("select", Kind::Selection, "The nodes to take").also(&["s", "m", "models", "model"]).on(RUNNING),
    Flag::new("select", Kind::Selection, "The resources to list").also(&["s"]).on(&["list"]),
    Flag::new("models", Kind::Selection, "Like --select, among models only").also(&["m", "model"]).on(&["list"]),
    Flag::new("exclude", Kind::Selection, "The nodes to leave out").on(SELECTING),
    text("selector", "A selector from selectors.yml").on(SELECTING),
    Flag::new("resource_types", Kind::Words, "Take only these types")
        .also(&["resource-type"])
        .env()
        .on(OF_SEVERAL_TYPES),
    Flag::new("exclude_resource_types", Kind::Words, "Leave out these types")
        .also(&["exclude-resource-type"])
        .env()
        .on(OF_SEVERAL_TYPES),
];

const BUILDING: &[Flag] = &[
    switch("full_refresh", "Rebuild incremental models and seeds from nothing")
        .also(&["f"])
        .env()
        .on(&["build", "run", "seed", "extract", "compile", "show", "retry", "clone", "plan", "validate"]),
    switch("skip_unchanged", "Leave out the nodes that are proven unchanged")
        .env_or_project()
        .on(&["build", "run", "seed", "snapshot", "test"]),
    switch("verify_skips", "Run every node, and fail one that --skip-unchanged would wrongly have left out")
        .env_or_project()
        .on(&["build", "run", "seed", "snapshot", "test"]),
    switch("skip_unchanged", "Plan a run that skips; --no-skip-unchanged plans one that does not")
        .or("true")
        .on(&["plan"]),
    switch("empty", "Read no rows from refs, sources and seeds' files")
        .env()
        .on(&["build", "run", "seed", "compile", "snapshot", "plan"]),
    Flag::new("sample", Kind::Window, "Read only rows of a period: '3 days' or '{start: ..., end: ...}'")
        .env()
        .on(&["build", "run"]),
    Flag::new("event_time_start", Kind::Time, "The first time that microbatch models take").env().on(&["build", "run"]),
    Flag::new("event_time_end", Kind::Time, "The time that microbatch models stop before").env().on(&["build", "run"]),
    switch("store_failures", "Keep each test's failing rows in a table").env().on(&["build", "test"]),
    switch("show", "Print some rows of each seed").on(&["build", "seed"]),
];

const OF_FEW_COMMANDS: &[Flag] = &[
    text("inline", "SQL to use in place of a selection").on(PREVIEWS),
    choice("output", &["text", "json"], "How to print the result").or("text").on(&["compile", "show", "lineage"]),
    switch("introspect", "Let macros query the warehouse; --no-introspect forbids it").env().or("true").on(PREVIEWS),
    switch("introspect", "Let macros read rows").or("false").on(&["validate"]),
    switch("watch", "Check again whenever a file is saved").on(&["validate"]),
    switch("inject_ephemeral_ctes", "").or("true").on(&["compile"]),
    text("inline_direct", "").on(&["show"]),
    Flag::new("limit", Kind::Integer, "The most rows to show; -1 for all").or("5").on(&["show"]),
    choice("output", &["selector", "name", "path", "json"], "What to print for each").or("selector").on(&["list"]),
    Flag::new("output_keys", Kind::Words, "The fields of --output json").on(&["list"]),
    Flag::new("args", Kind::YamlMap, "The macro's arguments").on(&["run-operation"]),
    text("sql", "A statement to run in place of a macro").on(&["run-operation"]),
    path("output", "Where to write sources.json").also(&["o"]).on(&["freshness"]),
    switch("compile", "Compile the project first; --no-compile does not").or("true").on(&["generate"]),
    switch("empty_catalog", "Ask the warehouse nothing about its columns").on(&["generate"]),
    switch("static", "Write the page as static_index.html too").on(&["generate"]),
    Flag::new("port", Kind::Count, "The port to listen on; 0 for any that is free").or("8080").on(&["serve"]),
    text("host", "The loopback address to listen on").env().or("127.0.0.1").on(&["serve"]),
    switch("browser", "Open the page; --no-browser does not").or("true").on(&["serve"]),
    switch("connection", "Check only the connection").or("false").on(&["debug"]),
    switch("config_dir", "Print where profiles.yml is looked for").or("false").on(&["debug"]),
    switch("clean_project_files_only", "Refuse to delete outside the project").env().or("true").on(&["clean"]),
    switch("lock", "Write package-lock.yml and install nothing").or("false").on(&["deps"]),
    switch("upgrade", "Resolve the newest versions, whatever package-lock.yml says").or("false").on(&["deps"]),
    text("add_package", "Add NAME@VERSION to packages.yml first").on(&["deps"]),
    choice("source", &["hub", "git", "local"], "Where --add-package comes from").or("hub").on(&["deps"]),
];

const SHARED: &[Flag] = &[
    path("project_dir", "The folder of dbt_project.yml; by default this one, or the nearest above").env(),
    path("profiles_dir", "The folder of profiles.yml; by default this one, then ~/.dbt").env(),
    text("profile", "The profile to use in place of the project's").env(),
    text("target", "The profile's output to use").also(&["t"]).env(),
    path("target_path", "The folder for artifacts and compiled SQL").env(),
    Flag::new("vars", Kind::YamlMap, "Values for var(), such as '{region: eu}'"),
    Flag::new("threads", Kind::Count, "How many nodes run at once"),
    switch("single_threaded", "").env(),
    switch("fail_fast", "Stop at the first failure").also(&["x"]).env_or_project(),
    choice("indirect_selection", MODES, "Which tests come with a selected node").env_or_project().or("eager"),
    path("state", "The artifacts of an earlier run, to compare with and defer to").env(),
    switch("defer", "Read unselected parents that are not built here from --state").env(),
    path("defer_state", "Artifacts to defer to, in place of --state").env(),
    switch("favor_state", "Defer even where the parent is built here").env(),
    switch("warn_error", "Treat warnings as errors").env_or_project(),
    Flag::new("warn_error_options", Kind::WarningOptions, "Warnings by name, under error, warn and silence")
        .env_or_project(),
    switch("version_check", "Check require-dbt-version; --no-version-check does not").env_or_project().or("true"),
    switch("write_json", "Write artifacts; --no-write-json does not").env_or_project().or("true"),
    switch("populate_cache", "List relations up front; --no-populate-cache does not").env_or_project().or("true"),
    switch("cache_selected_only", "List only the schemas of selected nodes").env_or_project(),
    Flag::new("maximum_seed_size_mib", Kind::Count, "The largest seed that `state:modified` compares; 0 for any")
        .env_or_project()
        .or("1"),
    switch("require_sql_header_in_test_configs", "").env_or_project().or("false"),
];

const LOGGING: &[Flag] = &[
    switch("quiet", "Print only errors and the command's answer").also(&["q"]).env(),
    switch("debug", "Print debug lines, with every statement").also(&["d"]).env_or_project(),
    switch("print", "Show print() from macros; --no-print does not").env().or("true"),
    switch("use_colors", "Use colour even in a pipe; --no-use-colors never does").env_or_project(),
    switch("use_colors_file", "Keep colour in the log file").env_or_project(),
    Flag::new("printer_width", Kind::Count, "The width of progress lines").env_or_project().or("80"),
    choice("log_format", FORMATS, "The form of printed lines").env_or_project().or("default"),
    choice("log_format_file", FORMATS, "The form of the log file").env_or_project().or("debug"),
    choice("log_level", LEVELS, "The least level to print").env_or_project().or("info"),
    choice("log_level_file", LEVELS, "The least level for the log file").env_or_project().or("debug"),
    path("log_path", "The folder for dbt.log").env(),
    Flag::new("log_file_max_bytes", Kind::Count, "").env().or("10485760"),
];

/// These steer parts of dbt-core that rabbet does without, so either value means the same.
const WITHOUT_EFFECT: &[Flag] = &[
    switch("partial_parse", "").env_or_project().or("true"),
    switch("partial_parse_file_diff", "").env().or("true"),
    path("partial_parse_file_path", "").env(),
    switch("static_parser", "").env_or_project().or("true"),
    switch("use_experimental_parser", "").env_or_project().or("false"),
    switch("use_v2_parser", "").env_or_project().or("false"),
    text("v2_parser", "").env_or_project(),
    switch("hints_enabled", "").env_or_project().or("true"),
    switch("snowflake_projects_otel", "").env_or_project().or("false"),
    switch("use_fast_test_edges", "").env().or("false"),
    switch("send_anonymous_usage_stats", ""),
    switch("log_cache_events", "").env().or("false"),
    switch("macro_debugging", "").env().or("false"),
    switch("show_all_deprecations", "").or("false"),
    switch("show_resource_report", "").env().or("false"),
    switch("export_saved_queries", "").env().on(&["build"]),
    switch("include_saved_query", "").env().on(&["build"]),
    text("sqlparse", "").on(RUNNING),
];

/// These parse, so that the refusal can be clear.
pub(super) const UNSUPPORTED: &[Flag] =
    &[path("record_timing_info", "").also(&["r"]), switch("upload_to_artifacts_ingest_api", "").env()];

pub(super) fn all() -> impl Iterator<Item = &'static Flag> {
    [SELECTION, BUILDING, OF_FEW_COMMANDS, SHARED, LOGGING, WITHOUT_EFFECT, UNSUPPORTED].into_iter().flatten()
}

/// The flags that a command takes. What is not a command, such as `rabbet` or `docs`, takes the shared ones.
pub fn of_command(name: &str) -> impl Iterator<Item = &'static Flag> {
    all().filter(move |flag| flag.commands.is_empty() || flag.commands.contains(&name))
}

/// Whether this long flag, without its dashes, takes several words.
pub fn is_list(long: &str) -> bool {
    let mut lists = all().filter(|flag| matches!(flag.kind, Kind::Selection | Kind::Words));
    lists.any(|flag| flag.long() == long || flag.aliases.contains(&long))
}
