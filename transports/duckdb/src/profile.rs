//! Turns the fields of a dbt-duckdb profile into the options and statements that set a database up.
//!
//! Values are always quoted. Names of settings, aliases and secrets are SQL, as they are in dbt-duckdb.

use serde_json::Value;

use crate::retries::Retries;
use crate::{quote_name, quote_text};
use rabbet_transport::{Error, Result, Slots};
use rabbet_transport::{Fields, scalar_text};

/// Settings that MotherDuck takes only as it starts, with or without the prefix `motherduck_`.
const MOTHERDUCK_OPTIONS: [&str; 3] = ["token", "attach_mode", "saas_mode"];
const BUILT_IN_REPOSITORIES: [&str; 5] =
    ["core", "core_nightly", "community", "local_build_debug", "local_build_release"];

pub struct Profile {
    pub path: String,
    pub options: Vec<(String, String)>,
    /// Run once, in order, as the database opens.
    pub set_up: Vec<Step>,
    /// Each is `name = 'value'`, for every connection.
    pub settings: Vec<String>,
    /// Whether the user has turned on `enable_external_access`, which then holds for an installed adapter too.
    pub allows_external_access: bool,
    pub retries: Retries,
    /// Where a Python model also looks for what it imports.
    pub module_paths: Vec<String>,
    pub warnings: Vec<String>,
}

pub struct Step {
    /// The field to blame for a failure.
    pub field: &'static str,
    pub sql: String,
    /// Runs if `sql` fails.
    pub fallback: Option<String>,
}

impl Step {
    fn new(field: &'static str, sql: String) -> Self {
        Self { field, sql, fallback: None }
    }
}

impl Profile {
    /// Any other path has a colon, as `:memory:` and `md:` have. That of a Windows drive does not count.
    pub fn names_new_file(&self) -> bool {
        self.path.rfind(':').is_none_or(|colon| colon == 1) && !std::path::Path::new(&self.path).exists()
    }

    pub fn read(slots: &Slots) -> Result<Self> {
        let fields = Fields(slots);
        if fields.mapping("remote")?.is_some() {
            return Err(Error::config("`remote` in the profile is not supported: rabbet runs DuckDB itself")
                .hint("remove it, and name the database's file in `path`"));
        }
        let path = fields.text("path")?.unwrap_or_else(|| ":memory:".to_owned());
        let mut options = pairs(fields, "config_options")?;
        let mut settings = pairs(fields, "settings")?;
        let attached = fields.mappings("attach")?;

        let mut set_up = repositories(fields)?;
        for extension in fields.list("extensions")? {
            set_up.push(extension_step(extension)?);
        }
        set_up.extend(secrets(fields)?.into_iter().map(|sql| Step::new("secrets", sql)));
        let mut attached_paths = attached.iter().filter_map(|entry| entry.text("path").ok().flatten());
        if is_motherduck(&path) {
            options.extend(motherduck_options(fields, &mut settings)?);
        } else if attached_paths.clone().any(|path| is_motherduck(&path)) {
            let in_path = attached_paths.find_map(|path| Some(path.split_once("token=")?.1.split('&').next()?.into()));
            let options = in_path.map(|token| ("motherduck_token".to_owned(), token)).into_iter();
            set_up.push(extension_step(&"motherduck".into())?);
            for (name, value) in options.chain(motherduck_options(fields, &mut settings)?) {
                set_up.push(Step::new("attach", format!("set {name} = {}", quote_text(&value))));
            }
        }
        for entry in attached {
            set_up.push(Step::new("attach", attach_sql(entry)?));
        }

        let allows = |(name, value): &(String, String)| {
            name.eq_ignore_ascii_case("enable_external_access") && value.eq_ignore_ascii_case("true")
        };
        let allows_external_access = options.iter().chain(&settings).any(allows);
        // That is DuckDB's default, and it refuses to be told so once it runs.
        settings.retain(|setting| !allows(setting));
        let settings = settings.iter().map(|(name, value)| format!("{name} = {}", quote_text(value))).collect();
        Ok(Self {
            path,
            options,
            set_up,
            settings,
            allows_external_access,
            retries: Retries::read(fields)?,
            module_paths: fields.list("module_paths")?.iter().map(scalar_text).collect(),
            warnings: python_only(fields)?,
        })
    }
}

fn literal(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(literal).collect::<Vec<_>>().join(", ")),
        Value::Object(entries) => {
            let entries = entries.iter().map(|(key, value)| format!("{}: {}", quote_text(key), literal(value)));
            format!("map {{{}}}", entries.collect::<Vec<_>>().join(", "))
        }
        scalar => quote_text(&scalar_text(scalar)),
    }
}

fn pairs(fields: Fields<'_>, name: &str) -> Result<Vec<(String, String)>> {
    let entries = fields.mapping(name)?.into_iter().flat_map(Fields::entries);
    Ok(entries.map(|(name, value)| (name.to_owned(), scalar_text(value))).collect())
}

fn repositories(fields: Fields<'_>) -> Result<Vec<Step>> {
    const FIELD: &str = "extension_repositories";
    let mut steps = Vec::new();
    for entry in fields.mappings(FIELD)? {
        let name = entry.required_text("name", FIELD)?;
        let mut sql = format!("create extension repository if not exists {}", quote_name(&name));
        // One that an earlier run registered stays, so check that it is trusted on the same terms.
        let mut same = format!("repository_name = lower({})", quote_text(&name));
        if let Some(prefix) = entry.text("prefix")? {
            steps.push(Step::new(FIELD, "set allow_extension_repositories = 'allowed'".to_owned()));
            sql += &format!(" with prefix {}", quote_text(&prefix));
            same += &format!(" and rtrim(prefix, '/') = {}", quote_text(prefix.trim_end_matches('/')));
        }
        if let Some(key) = entry.text("public_key")? {
            let body = key.lines().filter(|line| !line.starts_with("-----")).flat_map(str::split_whitespace);
            sql += &format!(" using public key {}", quote_text(key.trim()));
            same += &format!(" and list_contains(public_keys, {})", quote_text(&body.collect::<String>()));
        }
        let differs = quote_text(&format!("`{name}` is registered with another prefix or key; drop it, or rename it"));
        let check = format!(
            "select case when count(*) = 0 then error({differs}) end from duckdb_extension_repositories() where {same}"
        );
        steps.extend([Step::new(FIELD, sql), Step::new(FIELD, check)]);
    }
    Ok(steps)
}

fn extension_step(extension: &Value) -> Result<Step> {
    const FIELD: &str = "extensions";
    let Some(entry) = extension.as_object().map(Fields) else {
        // One that is built in or installed needs no network.
        let name = quote_text(&scalar_text(extension));
        let fallback = Some(format!("install {name}; load {name}"));
        return Ok(Step { field: FIELD, sql: format!("load {name}"), fallback });
    };
    let (name, repo) = (quote_text(&entry.required_text("name", FIELD)?), entry.required_text("repo", FIELD)?);
    let lower = repo.to_lowercase();
    let sql = if BUILT_IN_REPOSITORIES.contains(&lower.as_str()) {
        format!("install {name} from {lower}; load {name}")
    } else if repo.contains(['/', '\\', ':']) {
        format!("install {name} from {}; load {name}", quote_text(repo.trim_matches('\'')))
    } else {
        format!("install {name} from {0}; load {name} from {0}", quote_name(&lower))
    };
    Ok(Step::new(FIELD, sql))
}

fn secrets(fields: Fields<'_>) -> Result<Vec<String>> {
    let mut statements = Vec::new();
    for (index, entry) in fields.mappings("secrets")?.into_iter().enumerate() {
        let name = entry.text("name")?.unwrap_or_else(|| format!("_dbt_secret_{}", index + 1));
        let persistent = if entry.switch("persistent")? == Some(true) { "persistent " } else { "" };
        let mut options = vec![format!("type {}", entry.required_text("type", "secrets")?)];
        options.extend(entry.entries().filter_map(|(key, value)| match (key, value) {
            ("type" | "name" | "persistent", _) => None,
            ("provider" | "extra_http_headers", Value::String(sql)) => Some(format!("{key} {sql}")),
            _ => Some(format!("{key} {}", literal(value))),
        }));
        statements.push(format!("create or replace {persistent}secret {name} ({})", options.join(", ")));
    }
    match fields.text("use_credential_provider")?.as_deref() {
        None => {}
        Some("aws") => statements.push(format!(
            "create or replace secret _dbt_secret_{} (type s3, provider credential_chain)",
            statements.len() + 1
        )),
        Some(_) => return Err(Error::config("`use_credential_provider` in the profile can only be `aws`")),
    }
    Ok(statements)
}

fn attach_sql(entry: Fields<'_>) -> Result<String> {
    let path = entry.required_text("path", "attach")?;
    let path = path.split_once('?').filter(|_| is_motherduck(&path)).map_or(path.as_str(), |(bare, _)| bare);
    let mut sql = format!("attach if not exists {}", quote_text(path));
    sql.extend(entry.text("alias")?.map(|alias| format!(" as {alias}")));

    let mut options = Vec::new();
    options.extend(entry.text("type")?.map(|kind| ("type", kind)));
    options.extend(entry.text("secret")?.map(|secret| ("secret", secret)));
    options.extend(entry.switch("read_only")?.filter(|on| *on).map(|_| ("read_only", String::new())));
    for (name, value) in entry.mapping("options")?.into_iter().flat_map(Fields::entries) {
        if options.iter().any(|(taken, _)| *taken == name) {
            return Err(Error::config(format!("an entry of `attach` sets `{name}` both itself and in `options`")));
        }
        let is_quoted =
            |text: &str| ['\'', '"'].iter().any(|q| text.len() > 1 && text.starts_with(*q) && text.ends_with(*q));
        let value = match value {
            Value::Bool(false) if name == "read_only" => continue,
            Value::Bool(true) => String::new(),
            Value::Bool(false) | Value::Number(_) => value.to_string(),
            Value::String(sql) if matches!(name, "type" | "secret") || is_quoted(sql.trim()) => sql.clone(),
            _ => literal(value),
        };
        options.push((name, value));
    }
    if !options.is_empty() {
        let options: Vec<_> = options.iter().map(|(name, value)| format!("{name} {value}")).collect();
        sql += &format!(" ({})", options.join(", "));
    }
    Ok(sql)
}

fn is_motherduck(path: &str) -> bool {
    path.starts_with("md:") || path.starts_with("motherduck:")
}

/// Gathers them from their three possible places, and takes them out of `settings`.
fn motherduck_options(fields: Fields<'_>, settings: &mut Vec<(String, String)>) -> Result<Vec<(String, String)>> {
    let short_name = |name: &str| name.to_lowercase().trim_start_matches("motherduck_").to_owned();
    let mut given: Vec<_> =
        settings.extract_if(.., |(name, _)| MOTHERDUCK_OPTIONS.contains(&&*short_name(name))).collect();
    given.extend(fields.text("motherduck_token")?.map(|token| ("token".to_owned(), token)));
    for plugin in fields.mappings("plugins")? {
        if plugin.text("module")?.as_deref() == Some("motherduck") {
            given.extend(pairs(plugin, "config")?);
        }
    }
    let mut options = Vec::new();
    for option in MOTHERDUCK_OPTIONS {
        let mut values = given.iter().filter(|(name, _)| short_name(name) == option).map(|(_, value)| value);
        let Some(value) = values.next() else { continue };
        if values.any(|other| other != value) {
            return Err(Error::config(format!("the profile gives `motherduck_{option}` two different values")));
        }
        options.push((format!("motherduck_{option}"), value.clone()));
    }
    Ok(options)
}

fn python_only(fields: Fields<'_>) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    for plugin in fields.mappings("plugins")? {
        let module = plugin.required_text("module", "plugins")?;
        if module != "motherduck" {
            warnings.push(format!(
                "The profile's plugin `{module}` needs dbt-duckdb, so it is not supported. Nodes that need it will fail."
            ));
        }
    }
    for filesystem in fields.mappings("filesystems")? {
        warnings.push(format!(
            "The profile's filesystem `{}` is fsspec's, which is not supported. \
             Use DuckDB's own `extensions` and `secrets` to reach those files.",
            filesystem.required_text("fs", "filesystems")?
        ));
    }
    Ok(warnings)
}
