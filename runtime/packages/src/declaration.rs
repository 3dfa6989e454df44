//! One entry under `packages:`, from a project's file, a lock file or the hub.

use rabbet_report::{Diagnostic, Result};
use serde_json::Value;

use crate::url::Url;
use crate::version::Bound;

pub type Render<'a> = &'a dyn Fn(&str) -> Result<String>;

const SOURCE_KEYS: [&str; 5] = ["package", "git", "private", "local", "tarball"];

#[derive(Clone)]
pub enum Source {
    Hub { package: String, bounds: Vec<Bound>, prerelease: bool },
    Git { url: Url, revision: Option<String>, subdirectory: Option<String>, warn_unpinned: bool },
    Local { path: String },
    Tarball { url: Url, name: String },
}

#[derive(Clone)]
pub struct Declaration {
    pub source: Source,
    /// The package that asks for it; none for the project itself.
    pub asked_by: Option<String>,
    pub written: Value,
    pub rendered: Value,
}

impl Declaration {
    pub fn new(written: &Value, render: Render) -> Result<Self> {
        let rendered = render_all(written, render)?;
        let text = |key: &str| Some(&rendered[key]).filter(|value| !value.is_null()).map(scalar_text);
        let required = |key: &str| {
            text(key)
                .filter(|text| !text.is_empty())
                .ok_or_else(|| Diagnostic::runtime(format!("`{key}` needs a value")))
        };
        let url = |key: &str| required(key).map(|real| Url::new(&real, &scalar_text(&written[key])));
        let switch = |keys: [&str; 2]| keys.into_iter().find_map(text).map(|word| word.eq_ignore_ascii_case("true"));
        let has = |key: &str| rendered.get(key).is_some();

        let source = if has("package") {
            required("version")?;
            Source::Hub {
                package: hub_name(required("package")?)?,
                bounds: bounds(&rendered["version"])?,
                prerelease: switch(["install_prerelease", "install-prerelease"]).unwrap_or(false),
            }
        } else if has("git") || has("private") {
            Source::Git {
                url: if has("git") { url("git")? } else { private_url(&required("private")?, text("provider"))? },
                revision: text("revision").filter(|revision| !revision.is_empty()),
                subdirectory: text("subdirectory").filter(|folder| !folder.is_empty()),
                warn_unpinned: switch(["warn-unpinned", "warn_unpinned"]).unwrap_or(true),
            }
        } else if has("local") {
            Source::Local { path: required("local")? }
        } else if has("tarball") {
            Source::Tarball { url: url("tarball")?, name: required("name")? }
        } else {
            let error = Diagnostic::runtime("a package needs one of `package`, `git`, `local` or `tarball`");
            let keys = rendered.as_object().into_iter().flat_map(|fields| fields.keys());
            return Err(keys.fold(error, |error, key| error.suggest(key, SOURCE_KEYS)));
        };
        Ok(Self { source, asked_by: None, written: written.clone(), rendered })
    }

    /// Refuses a key that would have no effect, as dbt does: a mistyped `revision` would install another commit.
    pub fn with_known_keys(self) -> Result<Self> {
        let known: &[&str] = match self.source {
            Source::Hub { .. } => &["package", "version", "install_prerelease", "install-prerelease", "name"],
            Source::Git { .. } if self.rendered.get("git").is_none() => {
                &["private", "provider", "revision", "subdirectory", "warn-unpinned", "warn_unpinned", "name"]
            }
            Source::Git { .. } => &["git", "revision", "subdirectory", "warn-unpinned", "warn_unpinned", "name"],
            Source::Local { .. } => &["local", "name"],
            Source::Tarball { .. } => &["tarball", "name"],
        };
        let mut keys = self.written.as_object().into_iter().flat_map(|fields| fields.keys());
        match keys.find(|key| !known.contains(&key.as_str())) {
            Some(key) => Err(Diagnostic::runtime(format!("an entry with `{}` has no key `{key}`", known[0]))
                .hint(format!("its keys are: {}", known.join(", ")))
                .suggest(key, known.iter().copied())),
            None => Ok(self),
        }
    }

    /// Equal for two declarations of one package. It holds no credential.
    pub fn identity(&self) -> String {
        match &self.source {
            Source::Hub { package, .. } => package.clone(),
            Source::Git { url, subdirectory, .. } => {
                let url = url.to_string();
                let folder = subdirectory.as_ref().map(|folder| format!("/{folder}")).unwrap_or_default();
                format!("{}{folder}", url.trim_end_matches('/').trim_end_matches(".git"))
            }
            Source::Local { path } => format!("{}/", path.trim_start_matches("./").trim_end_matches('/')),
            Source::Tarball { url, name } => format!("{name} from {url}"),
        }
    }
}

impl Source {
    pub fn url_mut(&mut self) -> Option<&mut Url> {
        match self {
            Self::Git { url, .. } | Self::Tarball { url, .. } => Some(url),
            Self::Hub { .. } | Self::Local { .. } => None,
        }
    }
}

/// Reads a version, or a list of bounds. Null has none.
pub fn bounds(value: &Value) -> Result<Vec<Bound>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    let each = items.iter().filter(|item| !item.is_null()).map(|item| Bound::parse_all(&scalar_text(item)));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

/// The repository's SSH address at its provider.
fn private_url(name: &str, provider: Option<String>) -> Result<Url> {
    let (form, address) = match provider.as_deref().unwrap_or("github") {
        "github" => ("organization/repository", format!("git@github.com:{name}.git")),
        "gitlab" => ("group/repository", format!("git@gitlab.com:{name}.git")),
        "ado" | "azure_devops" => ("organization/project/repository", format!("git@ssh.dev.azure.com:v3/{name}")),
        other => return Err(Diagnostic::runtime(format!("`{other}` is no provider")).hint("use github, gitlab or ado")),
    };
    if name.split('/').count() < form.split('/').count() || !name.split('/').all(is_plain_name) {
        return Err(
            Diagnostic::runtime(format!("`{name}` is not a private package's name")).hint(format!("write `{form}`"))
        );
    }
    Ok(Url::new(&address, &address))
}

/// The name becomes part of an address, so it may hold nothing else.
fn hub_name(name: String) -> Result<String> {
    if name.split_once('/').is_some_and(|(owner, package)| is_plain_name(owner) && is_plain_name(package)) {
        return Ok(name);
    }
    Err(Diagnostic::runtime(format!("`{name}` is not a hub package's name")).hint("write `owner/name`"))
}

/// Whether it is safe as one part of a path.
pub fn is_plain_name(name: &str) -> bool {
    !name.is_empty() && !name.starts_with('.') && name.chars().all(|c| c.is_alphanumeric() || "_-. ".contains(c))
}

fn scalar_text(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

fn render_all(value: &Value, render: Render) -> Result<Value> {
    match value {
        Value::String(text) if text.contains('{') => render(text).map(Value::from),
        Value::Array(items) => items.iter().map(|item| render_all(item, render)).collect(),
        Value::Object(fields) => fields.iter().map(|(key, value)| Ok((key, render_all(value, render)?))).collect(),
        other => Ok(other.clone()),
    }
}
