//! Header comments, such as `-- @materialized: table`, above a model's SQL.
//!
//! dbt projects already use `@word:` in prose. What is not plainly a setting stays a comment, and where that could
//! cost rows, the model is not built.

use rabbet_manifest::{HeaderDoubt, Map, Model, NodeKind, Value};
use rabbet_report::{Diagnostic, Location, Warning, nearest};

use super::annotations::{Annotation, Place, annotations};
use super::{Draft, Identity};
use crate::discover::fqn;
use crate::parser::Parser;
use crate::problems::Problems;
use crate::python_text::repr;

#[derive(Clone, Copy)]
enum ValueKind {
    Name,
    Names,
    /// One name stays text, as it would be written in `config()`.
    NameOrNames,
    Boolean,
    Count,
    Time,
}

const SETTINGS: [(&str, ValueKind); 18] = [
    ("materialized", ValueKind::Name),
    ("incremental_strategy", ValueKind::Name),
    ("unique_key", ValueKind::NameOrNames),
    ("grain", ValueKind::Names),
    ("on_schema_change", ValueKind::Name),
    ("merge_update_columns", ValueKind::Names),
    ("merge_exclude_columns", ValueKind::Names),
    ("skip_merge_on_empty_source", ValueKind::Boolean),
    ("full_refresh", ValueKind::Boolean),
    ("event_time", ValueKind::Name),
    ("begin", ValueKind::Time),
    ("batch_size", ValueKind::Name),
    ("lookback", ValueKind::Count),
    ("concurrent_batches", ValueKind::Boolean),
    ("enabled", ValueKind::Boolean),
    ("schema", ValueKind::Name),
    ("alias", ValueKind::Name),
    ("tags", ValueKind::Names),
];

/// Those that decide which rows a model keeps.
const ROW_SETTINGS: [&str; 7] = [
    "materialized",
    "incremental_strategy",
    "unique_key",
    "on_schema_change",
    "merge_update_columns",
    "merge_exclude_columns",
    "full_refresh",
];

/// Those that a comment may set against the project's config, since the rows are the same either way.
const FREE_SETTINGS: [&str; 3] = ["tags", "skip_merge_on_empty_source", "concurrent_batches"];

impl ValueKind {
    fn read(self, text: &str) -> Option<Value> {
        let names = || {
            let list = text.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')).unwrap_or(text);
            list.split(',').map(name).collect::<Option<Vec<_>>>()
        };
        match self {
            Self::Name => name(text).map(Value::from),
            Self::Names => names().map(Value::from),
            Self::NameOrNames => names().map(|names| if let [one] = names[..] { one.into() } else { names.into() }),
            Self::Boolean => text.to_lowercase().parse::<bool>().ok().map(Value::from),
            Self::Count => text.parse::<u32>().ok().map(Value::from),
            Self::Time => Some(text.trim_matches(['\'', '"']))
                .filter(|time| time.parse::<jiff::civil::DateTime>().is_ok())
                .map(Value::from),
        }
    }

    fn example(self) -> &'static str {
        match self {
            Self::Name => "one name",
            Self::Names | Self::NameOrNames => "names with commas between them",
            Self::Boolean => "true or false",
            Self::Count => "a whole number",
            Self::Time => "a date such as 2024-01-31",
        }
    }
}

/// A word, or an identifier in SQL's quotes, which it keeps.
fn name(text: &str) -> Option<&str> {
    let text = text.trim();
    let text = text.strip_prefix('\'').and_then(|rest| rest.strip_suffix('\'')).unwrap_or(text);
    let inside =
        |quote: char| text.strip_prefix(quote)?.strip_suffix(quote).filter(|inner| !inner.contains([quote, '{']));
    let is_word = text.chars().all(|c| c.is_alphanumeric() || "_+-$".contains(c)) && !text.contains("--");
    (!text.is_empty() && (is_word || inside('"').or(inside('`')).is_some())).then_some(text)
}

/// A model's header comments, as far as they must be held against the rest of its config.
#[derive(Default)]
pub struct Header {
    /// Each setting that was read, and its line.
    read: Vec<(&'static str, usize)>,
    unread: Vec<IgnoredComment>,
}

/// A comment that may have been meant as a setting.
struct IgnoredComment {
    setting: &'static str,
    line: usize,
    first_word: String,
    why: String,
}

pub fn read(code: &str, file: &str, model: &mut Model, problems: &Problems) -> Header {
    let mut header = Header::default();
    let found = if code.contains('@') { annotations(code) } else { Vec::new() };
    let configures = found.iter().any(|it| it.place != Place::Elsewhere && ROW_SETTINGS.contains(&it.word));
    for Annotation { line, word, value: text, place } in found {
        let meant = nearest(word, SETTINGS.map(|(name, _)| name));
        let Some((setting, shape)) = SETTINGS.into_iter().find(|(name, _)| Some(*name) == meant) else { continue };
        let may_be_setting = match place {
            Place::Header => true,
            Place::Loose => configures || ROW_SETTINGS.contains(&setting),
            Place::Elsewhere => ROW_SETTINGS.contains(&setting),
        };
        let why = match shape.read(text) {
            _ if !may_be_setting => continue,
            _ if place == Place::Elsewhere => "a header comment starts with `--`, and stands above the SQL".to_owned(),
            _ if word != setting => format!("did you mean `@{setting}`?"),
            None => format!("it takes {}, and nothing after", shape.example()),
            Some(Value::Array(columns)) if word == "grain" => {
                model.grain = columns.iter().filter_map(Value::as_str).map(str::to_owned).collect();
                continue;
            }
            Some(value) if model.header_config.get(word).is_some_and(|earlier| *earlier != value) => {
                problems.error(
                    Diagnostic::parsing(format!("`@{word}` is set twice, to different values"))
                        .at(Location::line(file, line))
                        .hint("remove one of the comments"),
                );
                continue;
            }
            Some(value) => {
                model.header_config.insert(word.to_owned(), value);
                header.read.push((setting, line));
                continue;
            }
        };
        problems.warn_only(Warning::HeaderCommentIgnored, format!("`@{word}` ({file}:{line}) stays a comment: {why}"));
        let first_word = text.split(|c: char| !c.is_alphanumeric() && c != '_').find(|it| !it.is_empty());
        let first_word = first_word.unwrap_or_default().to_lowercase();
        header.unread.push(IgnoredComment { setting, line, first_word, why: format!("`@{word}` is not read: {why}") });
    }
    header
}

/// How much of its rows a materialization keeps from one run to the next.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RowRetention {
    Nothing,
    LastResult,
    History,
}

impl RowRetention {
    fn by(materialization: &str) -> Self {
        match materialization {
            "view" | "ephemeral" => Self::Nothing,
            "table" => Self::LastResult,
            _ => Self::History,
        }
    }

    fn under(config: &Map) -> Self {
        Self::by(config.get("materialized").and_then(Value::as_str).unwrap_or("view"))
    }
}

impl Header {
    pub fn is_empty(&self) -> bool {
        self.read.is_empty() && self.unread.is_empty()
    }

    /// `merged` is the model's config, and `for_dbt` the same without these comments. `config()` settles any doubt.
    pub fn doubt(&self, merged: &Map, for_dbt: &Map, calls: &Map) -> Option<HeaderDoubt> {
        let unread = self.unread.iter().filter(|it| !calls.contains_key(it.setting)).filter_map(|it| it.doubt(merged));
        let disputed = self.read.iter().filter_map(|(setting, line)| conflict(setting, *line, merged, for_dbt));
        unread.chain(disputed).min_by_key(|doubt| doubt.only_over_a_table)
    }
}

impl IgnoredComment {
    fn doubt(&self, merged: &Map) -> Option<HeaderDoubt> {
        let meant = nearest(&self.first_word, ["table", "incremental"]).map(RowRetention::by);
        let matters = match self.setting {
            "materialized" => meant > Some(RowRetention::under(merged)),
            "lookback" => merged.contains_key("batch_size") && !merged.contains_key("lookback"),
            other => {
                ROW_SETTINGS.contains(&other)
                    && RowRetention::under(merged) == RowRetention::History
                    && !merged.contains_key(other)
            }
        };
        matters.then(|| HeaderDoubt {
            line: self.line,
            cause: self.why.clone(),
            fix: format!("write `-- @{}: VALUE` above the SQL; or remove the `@`, if this is no setting", self.setting),
            only_over_a_table: self.setting == "materialized" && meant == Some(RowRetention::LastResult),
        })
    }
}

/// To dbt-core the line is a comment, so a project that came from there means what its config says.
fn conflict(setting: &str, line: usize, merged: &Map, for_dbt: &Map) -> Option<HeaderDoubt> {
    let (ours, theirs) = (merged.get(setting)?, for_dbt.get(setting)?);
    let as_list = |value: &Value| value.as_array().cloned().unwrap_or_else(|| vec![value.clone()]);
    let (kept, kept_by_dbt) = (RowRetention::under(merged), RowRetention::under(for_dbt));
    let is_kind = setting == "materialized";
    let loses_nothing =
        FREE_SETTINGS.contains(&setting) || (is_kind && kept >= kept_by_dbt && kept_by_dbt < RowRetention::History);
    (as_list(ours) != as_list(theirs) && !loses_nothing).then(|| HeaderDoubt {
        line,
        cause: format!("this comment sets `{setting}` to {ours}, but the project's config sets it to {theirs}"),
        fix: "remove the comment, or put the value that you mean in the model's `config()`".to_owned(),
        only_over_a_table: is_kind && kept_by_dbt == RowRetention::LastResult,
    })
}

/// The test that a model's `@grain` columns identify a row.
pub fn grain_test<'a>(parser: &Parser, model: &Draft<'a>) -> Option<Draft<'a>> {
    let (node, package) = (&model.node, model.package);
    let columns = Some(node.as_model()?.grain.join(", ")).filter(|columns| !columns.is_empty())?;
    let name = &format!("grain_{}", node.search_name().replace('.', "_"));
    let fqn = fqn(package, &node.path, &[name]);
    let identity =
        Identity { package, name, path: format!("{name}.sql"), original_file_path: &node.original_file_path, fqn };
    let mut test = Draft::new(parser, NodeKind::SingularTest, identity);

    let version = node.version().map(|version| format!(", version={}", repr(version))).unwrap_or_default();
    let relation = format!("{{{{ ref({}, {}{version}) }}}}", repr(&package.name), repr(&node.name));
    let own = test.node_mut();
    own.raw_code =
        format!("select {columns}, count(*) as n_records\nfrom {relation}\ngroup by {columns}\nhaving count(*) > 1");
    own.group = node.group.clone();
    let mut test = test.rendered_and_configured(parser);
    test.finish(parser);
    Some(test)
}
