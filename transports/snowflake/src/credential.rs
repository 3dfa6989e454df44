//! The ways to sign in that a dbt-snowflake profile can name.

use std::sync::OnceLock;

use parking_lot::Mutex;
use rabbet_net::http::{Client, Request, Resend, RsaKey, Token, Tokens};
use rabbet_net::token_cache::CachedToken;
use rabbet_transport::{Error, Fields, Result};

const METHODS: &str = "use a `password` or a `private_key_path`, or set `authenticator` to `externalbrowser`, \
                       `username_password_mfa`, an Okta URL, `workload_identity`, `oauth` or `programmatic_access_token`";
/// Snowflake's own application in Microsoft Entra.
const ENTRA_RESOURCE: &str = "api://fd3f753b-eed3-462c-b6a7-a4b5bb650aad";

pub enum Credential {
    Password(String),
    KeyPair {
        source: KeySource,
        passphrase: Option<String>,
        key: OnceLock<Result<Box<RsaKey>>>,
    },
    Token {
        authenticator: &'static str,
        tokens: Tokens,
    },
    /// The lock is held through a sign-in, so that the next can use the token that this one earns.
    Browser(Mutex<CachedToken>),
    Mfa {
        password: String,
        cached: Mutex<CachedToken>,
    },
    Okta {
        url: String,
        password: String,
    },
    Workload(Provider),
    /// Said only at sign-in, so that commands with no connection work on any profile.
    Unusable(Error),
}

pub enum KeySource {
    Text(String),
    File(String),
}

pub enum Provider {
    Aws,
    Azure { resource: String },
    Gcp,
    Oidc { token: String },
}

impl Credential {
    pub fn read(fields: Fields<'_>, client: &Client, origin: &str) -> Result<Self> {
        let source = match (fields.text("private_key")?, fields.text("private_key_path")?) {
            (Some(_), Some(_)) => return Ok(unusable("the profile has both `private_key` and `private_key_path`")),
            (text, file) => text.map(KeySource::Text).or(file.map(KeySource::File)),
        };
        if let Some(source) = source {
            let passphrase = fields.text("private_key_passphrase")?;
            return Ok(Self::KeyPair { source, passphrase, key: OnceLock::new() });
        }
        let named = fields.text("authenticator")?.unwrap_or_else(|| "snowflake".into());
        let user = fields.text("user")?.unwrap_or_default().to_uppercase();
        let cached = |kind| Mutex::new(CachedToken::of(&[kind, origin, &user]));
        let lacking = |slot| unusable(format!("`authenticator: {named}` needs a `{slot}` in the profile"));
        Ok(match (named.to_lowercase().as_str(), fields.text("password")?, fields.text("token")?) {
            ("snowflake" | "snowflake_jwt", Some(password), _) => Self::Password(password),
            ("snowflake" | "snowflake_jwt", ..) => unusable("the profile has no password, key or token"),
            ("externalbrowser", ..) => Self::Browser(cached("snowflake id token")),
            ("username_password_mfa", Some(password), _) => {
                Self::Mfa { password, cached: cached("snowflake mfa token") }
            }
            ("username_password_mfa", ..) => lacking("password"),
            (url, Some(password), _) if url.starts_with("https://") => Self::Okta { url: named, password },
            (url, ..) if url.starts_with("https://") => lacking("password"),
            ("workload_identity", _, token) => Self::of_workload(fields, token)?,
            ("oauth", _, Some(token)) => Self::of_oauth(fields, client, origin, token)?,
            ("jwt", _, Some(token)) => Self::Token { authenticator: "OAUTH", tokens: Tokens::fixed(token) },
            ("programmatic_access_token", _, Some(token)) => {
                Self::Token { authenticator: "PROGRAMMATIC_ACCESS_TOKEN", tokens: Tokens::fixed(token) }
            }
            ("oauth" | "jwt" | "programmatic_access_token", ..) => lacking("token"),
            _ => unusable(format!("rabbet cannot sign in to Snowflake with `authenticator: {named}`")),
        })
    }

    fn of_oauth(fields: Fields<'_>, client: &Client, origin: &str, token: String) -> Result<Self> {
        let tokens = match (fields.text("oauth_client_id")?, fields.text("oauth_client_secret")?) {
            (Some(id), Some(secret)) => refreshed(client.clone(), origin, id, secret, token),
            (None, None) => Tokens::fixed(token),
            _ => return Ok(unusable("set both `oauth_client_id` and `oauth_client_secret`, or neither")),
        };
        Ok(Self::Token { authenticator: "OAUTH", tokens })
    }

    fn of_workload(fields: Fields<'_>, token: Option<String>) -> Result<Self> {
        let provider = fields.text("workload_identity_provider")?.unwrap_or_default().to_uppercase();
        let resource = fields.text("workload_identity_entra_resource")?;
        Ok(Self::Workload(match (provider.as_str(), token) {
            ("AZURE", _) => Provider::Azure { resource: resource.unwrap_or_else(|| ENTRA_RESOURCE.into()) },
            _ if resource.is_some() => return Ok(unusable("`workload_identity_entra_resource` is for Azure alone")),
            ("AWS", _) => Provider::Aws,
            ("GCP", _) => Provider::Gcp,
            ("OIDC", Some(token)) => Provider::Oidc { token },
            _ => return Ok(unusable("`workload_identity_provider` must be AWS, AZURE, GCP, or OIDC with a `token`")),
        }))
    }

    pub fn uses_token(&self) -> bool {
        matches!(self, Self::Token { .. } | Self::Workload(Provider::Oidc { .. }))
    }

    /// Whether a sign-in may wait for a person, who must not be asked again unprompted.
    pub fn is_interactive(&self) -> bool {
        matches!(self, Self::Browser(_) | Self::Mfa { .. })
    }

    /// What to check when Snowflake refuses the sign-in.
    pub fn advice(&self) -> &'static str {
        match self {
            Self::KeyPair { .. } => {
                "check `account`, `user` and `role` in the profile, and that the user's RSA_PUBLIC_KEY is this key's"
            }
            Self::Token { .. } => "check `account`, `user` and `role` in the profile, and that `token` is current",
            Self::Browser(_) => "check `account` and `role` in the profile, and that `user` is the one who signed in",
            Self::Workload(_) => "check `account` and `role` in the profile, and the user's WORKLOAD_IDENTITY",
            _ => "check `account`, `user`, `password` and `role` in the profile",
        }
    }
}

fn unusable(message: impl Into<String>) -> Credential {
    Credential::Unusable(Error::config(message).hint(METHODS))
}

/// With a client's id and secret, the profile's `token` is a refresh token.
fn refreshed(client: Client, origin: &str, id: String, secret: String, refresh_token: String) -> Tokens {
    let url = format!("{origin}/oauth/token-request");
    rabbet_report::register_secret(&refresh_token);
    Tokens::fetched_by(move |interrupt| {
        let request = Request::post(&url, Resend::Freely).basic(&id, &secret).form(&[
            ("grant_type", "refresh_token"),
            ("refresh_token", &refresh_token),
            ("redirect_uri", "http://localhost:9999"),
        ]);
        let advice = "check `oauth_client_id` and `oauth_client_secret`, and get a new refresh token for `token`";
        Token::granted(&client, &request, interrupt, advice)
    })
}

impl KeySource {
    pub fn read(&self, passphrase: Option<&str>) -> Result<Box<RsaKey>> {
        let key = match self {
            Self::Text(text) => RsaKey::read(text, passphrase, "`private_key`"),
            // Some put the key itself where its path belongs, so the path is not shown.
            Self::File(path) => match std::fs::read_to_string(path) {
                Ok(text) => RsaKey::read(&text, passphrase, "the key in `private_key_path`"),
                Err(error) => {
                    return Err(Error::config(format!("the file in `private_key_path` cannot be read: {error}")));
                }
            },
        };
        Ok(Box::new(key?))
    }
}
