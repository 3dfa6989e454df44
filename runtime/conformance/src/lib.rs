//! Plays the cases of `conformance-tests/` against a live warehouse, each in a scratch schema.

mod case;
mod play;
mod property;
mod report;
mod rows;
mod scratch;

use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use case::{Case, Declared};
use rabbet_plugin::Registry;
use rabbet_report::{Diagnostic, Result};
pub use report::{Failure, Outcome, Report, Verdict};
use scratch::Scratch;
use serde_json::{Map, json};

/// The warehouse to test, and how to reach it.
pub struct Target {
    /// The `rabbet` binary.
    pub program: PathBuf,
    /// The project whose pins choose the adapter's build, if there is one.
    pub project_dir: PathBuf,
    pub profiles_dir: PathBuf,
    pub profile: String,
    /// None for the profile's default.
    pub name: Option<String>,
    /// Variables that would change what a run does.
    pub unset: Vec<String>,
}

#[derive(Default)]
pub struct Options {
    /// A folder of cases to play in place of the built-in ones.
    pub cases: Option<PathBuf>,
    /// Names of cases or of their groups. Empty for all.
    pub select: Vec<String>,
    pub exclude: Vec<String>,
    pub seed: u64,
    /// Whether to leave the projects and their schemas in place.
    pub keep: bool,
}

/// Tells `progress` of each case as it ends. Setting `stop` ends the suite after the running step, and cleans up.
pub fn run(
    target: &Target,
    options: &Options,
    stop: &AtomicBool,
    mut progress: impl FnMut(&Outcome),
) -> Result<Report> {
    let folder = tempfile::Builder::new().prefix("rabbet-conformance-").disable_cleanup(options.keep).tempdir();
    let folder = folder.map_err(|error| Diagnostic::runtime(format!("no temporary folder can be made: {error}")))?;
    let admin = Scratch::create(target, folder.path().join("admin"), &Map::new(), json!({}))?;
    let adapter = adapter_name(&admin)?;
    let declared = Declared::of_adapter(&Registry::for_project(&target.project_dir)?.find(&adapter)?)?;
    let cases = selected(&declared, options)?;

    let mut suite = Suite { target, declared, folder: folder.path(), schemas: Vec::new(), stop };
    let mut report = Report { adapter, seed: options.seed, cases: Vec::new(), notes: Vec::new() };
    let lasts = suite.check_that_schemas_last(&admin);
    let played = lasts.and_then(|()| {
        cases.iter().try_for_each(|case| {
            let started = Instant::now();
            let verdict = suite.judge(case, options)?;
            let (name, about) = (case.name.clone(), case.about.clone());
            let outcome = Outcome { name, about, seconds: started.elapsed().as_secs_f64(), verdict };
            progress(&outcome);
            report.cases.push(outcome);
            Ok(())
        })
    });
    if options.keep {
        report.notes.push(format!(
            "Kept: the projects in {}, and {}",
            folder.path().display(),
            suite.schemas.join(", ")
        ));
    } else if let Some(outcome) = suite.clean_up(&admin)? {
        progress(&outcome);
        report.cases.push(outcome);
    }
    played.map(|()| report)
}

/// Connects too, so that a wrong profile is one error and not a failure of each case.
fn adapter_name(admin: &Scratch) -> Result<String> {
    let ran = admin.operate("{% do run_query('select 1 as id') %}{% do print(target.type) %}")?;
    let unreachable = || Diagnostic::runtime(format!("the target cannot be used\n{}", ran.errors.trim_end()));
    ran.printed.first().cloned().ok_or_else(unreachable)
}

fn is_named(case: &Case, name: &str) -> bool {
    case.name.strip_prefix(name.trim_end_matches('/')).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn selected(declared: &Declared, options: &Options) -> Result<Vec<Case>> {
    let mut cases = match &options.cases {
        Some(folder) => Case::in_folder(folder, declared)?,
        None => [Case::built_in(declared)?, property::cases(declared, options.seed)].concat(),
    };
    let mut names = options.select.iter().chain(&options.exclude);
    if let Some(name) = names.find(|name| !cases.iter().any(|case| is_named(case, name))) {
        let all: Vec<_> = cases.iter().map(|case| case.name.as_str()).collect();
        let error = Diagnostic::runtime(format!("no case or group is named `{name}`"));
        return Err(error.hint(format!("the cases are: {}", all.join(", "))).suggest(name, all));
    }
    cases.retain(|case| options.select.is_empty() || options.select.iter().any(|name| is_named(case, name)));
    if cases.is_empty() { Err(Diagnostic::runtime("there is no case to play")) } else { Ok(cases) }
}

struct Suite<'a> {
    target: &'a Target,
    declared: Declared,
    folder: &'a Path,
    /// Those that a case may have made.
    schemas: Vec<String>,
    stop: &'a AtomicBool,
}

impl Suite<'_> {
    fn new_schema(&mut self) -> String {
        let name = format!("rabbet_scratch_{:08x}", fastrand::u32(..));
        self.schemas.push(name.clone());
        name
    }

    fn check_that_schemas_last(&mut self, admin: &Scratch) -> Result<()> {
        if !self.declared.has("schemas") {
            return Ok(());
        }
        let place = format!("target.database, '{}'", self.new_schema());
        let made = admin.operate(&format!("{{% do adapter.create_schema(api.Relation.create({place})) %}}"))?;
        let sought = admin.operate(&format!("{{% do print(adapter.check_schema_exists({place})) %}}"))?;
        if sought.printed == ["True"] {
            return Ok(());
        }
        let (message, hint) = match (made.errors.trim_end(), sought.errors.trim_end()) {
            ("", "") => (
                "a new schema is not listed in the next run".to_owned(),
                "check the macro `create_schema` and the query for `Metadata::Schemas`, and that the database is not in memory",
            ),
            ("", errors) => (
                format!("the schemas cannot be listed\n{errors}"),
                "write this warehouse's query for `Metadata::Schemas`, in `Dialect::metadata`",
            ),
            (errors, _) => (
                format!("a schema cannot be created\n{errors}"),
                "check the user's rights, and write the macro `create_schema` if this warehouse needs other SQL",
            ),
        };
        let otherwise = "if it has no schemas, set `relations.include.schema` to false in the descriptor";
        Err(Diagnostic::runtime(message).hint(format!("{hint}; {otherwise}")))
    }

    fn judge(&mut self, case: &Case, options: &Options) -> Result<Verdict> {
        let is_excluded = options.exclude.iter().any(|name| is_named(case, name));
        let lack = self.declared.lack(case).map_err(Diagnostic::parsing)?;
        if let Some(reason) = lack.or(is_excluded.then(|| "left out by --exclude".to_owned())) {
            return Ok(Verdict::Skipped { reason });
        }
        let vars = json!({"scratch_schema": self.new_schema(), "declared": self.declared.as_json()});
        let scratch = Scratch::create(self.target, self.folder.join("cases").join(&case.name), &case.project, vars)?;
        let failure = play::play(case, &scratch, self.stop)?;
        Ok(failure.map_or(Verdict::Passed, |failure| Verdict::Failed { failure: Box::new(failure) }))
    }

    /// An adapter that cannot drop a schema fails the suite.
    fn clean_up(&self, admin: &Scratch) -> Result<Option<Outcome>> {
        let (started, schemas) = (Instant::now(), json!(self.schemas));
        let ran =
            admin.operate(&format!("{{% do conformance_clean_up({schemas}, {}) %}}", self.declared.has("schemas")))?;
        let problem = format!("some of these may be left: {}\n{}", self.schemas.join(", "), ran.errors);
        let failure = Box::new(Failure { when: "after the last case".into(), problem, ..Failure::default() });
        Ok((ran.exit != Some(0)).then(|| Outcome {
            name: "clean-up".into(),
            about: "The scratch schemas are dropped.".into(),
            seconds: started.elapsed().as_secs_f64(),
            verdict: Verdict::Failed { failure },
        }))
    }
}
