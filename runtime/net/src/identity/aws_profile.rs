//! A profile in AWS's own files, `~/.aws/credentials` and `~/.aws/config`.

use std::collections::BTreeMap;
use std::path::Path;
use std::process::{Command, Stdio};

use ini::Ini;
use serde::Deserialize;

use super::aws::Keys;
use super::variable;
use crate::{Error, Result};

/// With one of these, a profile's keys come from somewhere else.
const DELEGATING: [&str; 4] = ["role_arn", "sso_session", "sso_start_url", "credential_process"];

pub struct AwsProfile {
    name: String,
    settings: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Exported {
    access_key_id: String,
    secret_access_key: String,
    session_token: Option<String>,
}

impl AwsProfile {
    /// With no name, the one that the environment names, or else the default one if there is one.
    pub fn find(name: Option<&str>) -> Result<Option<Self>> {
        let named = name.or(variable("AWS_PROFILE"));
        let name = named.unwrap_or("default");
        let in_config = if name == "default" { name.to_owned() } else { format!("profile {name}") };
        let mut sections = Vec::new();
        for (setting, file, section) in
            [("AWS_CONFIG_FILE", "config", &*in_config), ("AWS_SHARED_CREDENTIALS_FILE", "credentials", name)]
        {
            let usual = dirs::home_dir().map(|home| home.join(".aws").join(file));
            let path = variable(setting).map(Into::into).or(usual).filter(|path| path.exists());
            sections.extend(path.map(|path| read_section(&path, section)).transpose()?.flatten());
        }
        if sections.is_empty() && named.is_some() {
            return Err(Error::config(format!("AWS's files have no profile `{name}`")).hint("run `aws configure`"));
        }
        Ok((!sections.is_empty())
            .then(|| Self { name: name.to_owned(), settings: sections.concat().into_iter().collect() }))
    }

    pub fn region(&self) -> Option<&str> {
        self.settings.get("region").map(String::as_str)
    }

    /// None if it has no way to any. A role or a single sign-on is left to AWS's own program.
    pub fn keys(&self) -> Result<Option<Keys>> {
        let get = |name: &str| self.settings.get(name).cloned();
        if !DELEGATING.iter().any(|name| self.settings.contains_key(*name)) {
            let pair = get("aws_access_key_id").zip(get("aws_secret_access_key"));
            return Ok(pair.map(|(key_id, secret_key)| Keys { key_id, secret_key, token: get("aws_session_token") }));
        }
        let failed = |why: String| {
            Error::config(format!("the AWS CLI gave no keys for the profile `{}`: {}", self.name, why.trim()))
                .hint("this kind of profile needs version 2 of `aws` on the PATH, and perhaps `aws sso login`")
        };
        let mut command = Command::new("aws");
        command.args(["configure", "export-credentials", "--format=process", &format!("--profile={}", self.name)]);
        let output = command.stdin(Stdio::null()).output().map_err(|error| failed(error.to_string()))?;
        let exported = serde_json::from_slice(&output.stdout);
        let Exported { access_key_id, secret_access_key, session_token } =
            exported.map_err(|_| failed(String::from_utf8_lossy(&output.stderr).into_owned()))?;
        Ok(Some(Keys { key_id: access_key_id, secret_key: secret_access_key, token: session_token }))
    }
}

/// The error quotes nothing of the file, which holds keys.
fn read_section(path: &Path, name: &str) -> Result<Option<Vec<(String, String)>>> {
    let file = Ini::load_from_file_noescape(path);
    let file = file.map_err(|_| Error::config(format!("{} cannot be read as an INI file", path.display())))?;
    Ok(file.section(Some(name)).map(|it| it.iter().map(|(key, value)| (key.to_lowercase(), value.into())).collect()))
}
