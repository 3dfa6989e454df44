//! Warnings that `--warn-error` and `--warn-error-options` can silence or turn into errors.

use parking_lot::RwLock;

use crate::{Diagnostic, Event, Level, Result};

macro_rules! warnings {
    ($($name:ident $code:literal,)*) => {
        /// Each has the name that users write in `--warn-error-options`, which is dbt's where dbt has the warning.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        pub enum Warning {
            $($name,)*
        }

        impl Warning {
            const NAMES: &[&str] = &[$(stringify!($name),)*];

            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$name => stringify!($name),)*
                }
            }

            /// dbt's code for it, in JSON logs.
            pub fn code(self) -> &'static str {
                match self {
                    $(Self::$name => $code,)*
                }
            }
        }
    };
}

warnings! {
    AdapterEventWarning "E003",
    ArgumentsPropertyInGenericTestDeprecation "D038",
    ConfigLogPathDeprecation "D010",
    ConfigTargetPathDeprecation "D011",
    ConstraintNotEnforced "E048",
    ConstraintNotSupported "E049",
    CustomKeyInConfigDeprecation "D026",
    CustomKeyInObjectDeprecation "D027",
    CustomTopLevelKeyDeprecation "D025",
    DeprecatedModel "I065",
    DeprecatedReference "I067",
    DepsScrubbedPackageName "M035",
    DepsUnpinned "M029",
    DescribedColumnAbsent "Z050",
    DuplicateNameDistinctNodeTypesDeprecation "D040",
    DuplicateYAMLKeysDeprecation "D024",
    ExposureNameDeprecation "D007",
    GenerateSchemaNameNullValueDeprecation "D044",
    GetMetaKeyWarning "D041",
    HeaderCommentIgnored "Z050",
    InvalidConcurrentBatchesConfig "I075",
    InvalidMacroAnnotation "I076",
    JinjaLogWarning "I061",
    LogTestResult "Q007",
    MacroNotFoundForPatch "I059",
    MicrobatchModelNoEventTimeInputs "I074",
    MissingArgumentsPropertyInGenericTestDeprecation "D039",
    ModulesItertoolsUsageDeprecation "D034",
    NoNodeForYamlKey "I058",
    NoNodesForSelectionCriteria "M030",
    NoNodesSelected "Q038",
    NodeNotFoundOrDisabled "I060",
    NodeNotValidated "Z050",
    NothingToDo "Q035",
    PackageMaterializationOverrideDeprecation "D016",
    PropertyMovedToConfigDeprecation "D030",
    ResourceNamesWithSpacesDeprecation "D015",
    SeedExceedsLimitAndPathChanged "I054",
    SeedExceedsLimitSamePath "I053",
    SeedIncreased "I052",
    SnapshotTimestampWarning "Q043",
    UnsupportedConstraintMaterialization "I068",
    UnusedResourceConfigPath "I051",
    UnusedTables "I056",
    UnversionedBreakingChange "I071",
    UpcomingReferenceDeprecation "I066",
    WarnStateTargetEqual "I072",
    WrongResourceSchemaFile "I057",
}

impl Warning {
    /// Whether the group `Deprecations` holds it.
    fn is_deprecation(self) -> bool {
        self.name().ends_with("Deprecation") && self != Self::UpcomingReferenceDeprecation
    }
}

/// Warnings by dbt's event name, such as `NoNodesForSelectionCriteria`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum WarningSet {
    All,
    Named(Vec<String>),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WarningPolicy {
    pub error: WarningSet,
    /// Exceptions to `error`.
    pub warn: Vec<String>,
    pub silence: Vec<String>,
}

static POLICY: RwLock<WarningPolicy> = RwLock::new(WarningPolicy::LENIENT);

impl WarningPolicy {
    pub const LENIENT: Self = Self { error: WarningSet::Named(Vec::new()), warn: Vec::new(), silence: Vec::new() };

    /// Makes this the policy of the whole process.
    pub fn install(self) {
        *POLICY.write() = self;
    }

    /// The level that the installed policy gives a warning; none if it is silenced.
    pub fn level_of(warning: Warning) -> Option<Level> {
        POLICY.read().level(warning)
    }

    /// A warning for each name that is no event of dbt's or of rabbet's.
    pub fn unknown_names(&self) -> Vec<String> {
        let known = || include_str!("event_names.txt").split_whitespace().chain(Warning::NAMES.iter().copied());
        let errors = if let WarningSet::Named(names) = &self.error { &names[..] } else { &[] };
        let unknown =
            errors.iter().chain(&self.warn).chain(&self.silence).filter(|name| !known().any(|it| it == *name));
        let complaint = |name: &String| {
            let meant = crate::nearest(name, known()).map(|meant| format!("; did you mean `{meant}`?"));
            format!("`{name}` in the warn-error options names no warning{}", meant.unwrap_or_default())
        };
        unknown.map(complaint).collect()
    }

    /// A warning's own name outranks the group `Deprecations`, which outranks `all`.
    fn level(&self, warning: Warning) -> Option<Level> {
        let errors = match &self.error {
            WarningSet::All => &[][..],
            WarningSet::Named(names) => names,
        };
        let lists = [(&self.silence[..], None), (&self.warn[..], Some(Level::Warn)), (errors, Some(Level::Error))];
        let listed = |wanted: &str| lists.iter().find(|(names, _)| names.iter().any(|name| name == wanted));
        match listed(warning.name()).or_else(|| listed("Deprecations").filter(|_| warning.is_deprecation())) {
            Some((_, level)) => *level,
            None if self.error == WarningSet::All => Some(Level::Error),
            None => Some(Level::Warn),
        }
    }
}

/// Logs a warning, or fails with it if the policy says so.
pub fn warn_or_error(kind: Warning, message: impl Into<String>) -> Result<()> {
    match WarningPolicy::level_of(kind) {
        Some(Level::Error) => return Err(Diagnostic::compilation(message)),
        Some(_) => Event::Warning { kind, message: message.into() }.emit(),
        None => {}
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_outranks_its_group_and_a_group_outranks_all() {
        let policy = WarningPolicy {
            error: WarningSet::All,
            warn: vec!["CustomKeyInConfigDeprecation".into()],
            silence: vec!["Deprecations".into()],
        };
        assert_eq!(policy.level(Warning::CustomKeyInConfigDeprecation), Some(Level::Warn));
        assert_eq!(policy.level(Warning::CustomKeyInObjectDeprecation), None);
        assert_eq!(policy.level(Warning::JinjaLogWarning), Some(Level::Error));
    }
}
