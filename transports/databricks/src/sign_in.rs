//! Gets access tokens in the ways that a dbt-databricks profile can name.

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use parking_lot::Mutex;
use rabbet_net::browser::Callback;
use rabbet_net::http::{Client, Interrupt, Request, Resend, Token, Tokens, random};
use rabbet_net::token_cache::CachedToken;
use rabbet_net::{Error, ErrorKind, Result};
use rabbet_transport::{Fields, scalar_text};
use url::Url;

use crate::profile::Profile;
use crate::service::with_headers;

const METHODS: &str =
    "set `token`, or `auth_type: oauth`, or the `client_id` and `client_secret` of a service principal";
/// The application that each workspace has for dbt, and where it sends the browser back to.
const USUAL_CLIENT: &str = "dbt-databricks";
const USUAL_REDIRECT: &str = "http://localhost:8020";
const OFFLINE_ACCESS: &str = "offline_access";
/// How Databricks' own secrets start.
const OWN_SECRET_PREFIX: &str = "dose";
/// Databricks, as an application in Microsoft Entra.
const ENTRA_RESOURCE: &str = "2ff814a6-3304-4ab8-85cb-cd0e6f879c1d";
const ENTRA_HOSTS: [&str; 3] = ["login.microsoftonline.com", "login.microsoftonline.us", "login.chinacloudapi.cn"];

#[derive(Clone)]
pub enum SignIn {
    Token(String),
    /// Older profiles have an Entra secret here too.
    Machine {
        client_id: String,
        secret: String,
        scope: String,
    },
    Entra {
        client_id: String,
        secret: String,
    },
    Federated {
        client_id: Option<String>,
        source: IdToken,
        scope: String,
    },
    Browser {
        client_id: String,
        redirect: String,
        scope: String,
    },
}

/// Where another provider's token is. It is read anew each time, since it is short-lived.
#[derive(Clone)]
pub enum IdToken {
    Variable,
    File(String),
}

impl SignIn {
    pub fn read(fields: Fields<'_>) -> rabbet_transport::Result<Self> {
        if let Some(token) = fields.text("token")? {
            return Ok(Self::Token(token.trim().to_owned()));
        }
        let scopes = fields.list("oauth_scopes")?.iter().map(scalar_text).filter(|it| it != OFFLINE_ACCESS);
        let scope = scopes.reduce(|a, b| format!("{a} {b}")).unwrap_or_else(|| "all-apis".into());
        let (client_id, secret) = (fields.text("client_id")?, fields.text("client_secret")?);
        let entra = fields.text("azure_client_id")?.zip(fields.text("azure_client_secret")?);
        Ok(match (fields.text("auth_type")?.as_deref(), entra, client_id, secret) {
            (Some("env-oidc"), _, client_id, _) => Self::Federated { client_id, source: IdToken::Variable, scope },
            (Some("file-oidc"), _, client_id, _) => {
                let lacking = || Error::config("`auth_type: file-oidc` needs an `oidc_token_filepath` in the profile");
                let from_variable = || rabbet_report::environment().non_empty("DATABRICKS_OIDC_TOKEN_FILEPATH");
                let file = fields.text("oidc_token_filepath")?.or_else(|| from_variable().map(str::to_owned));
                Self::Federated { client_id, source: IdToken::File(file.ok_or_else(lacking)?), scope }
            }
            (Some("oauth") | None, Some((client_id, secret)), ..) => Self::Entra { client_id, secret },
            (Some("oauth") | None, _, Some(client_id), Some(secret)) => Self::Machine { client_id, secret, scope },
            (Some("oauth"), _, client_id, None) => Self::Browser {
                client_id: client_id.unwrap_or_else(|| USUAL_CLIENT.into()),
                redirect: fields.text("oauth_redirect_url")?.unwrap_or_else(|| USUAL_REDIRECT.into()),
                scope: format!("{scope} {OFFLINE_ACCESS}"),
            },
            (Some("oauth") | None, ..) => {
                return Err(Error::config("the profile has no whole credentials").hint(METHODS).into());
            }
            (Some(other), ..) => {
                return Err(Error::config(format!("sign-in by `auth_type: {other}` is not supported"))
                    .hint(METHODS)
                    .into());
            }
        })
    }

    pub fn tokens(&self, profile: &Profile, client: &Client) -> Tokens {
        let workspace =
            Workspace { origin: profile.origin.clone(), headers: profile.headers.clone(), client: client.clone() };
        match self.clone() {
            Self::Token(token) => Tokens::fixed(token),
            Self::Entra { client_id, secret } => {
                Tokens::fetched_by(move |it| workspace.at_entra(&client_id, &secret, it))
            }
            Self::Machine { client_id, secret, scope } => Tokens::fetched_by(move |interrupt| {
                let form = [("grant_type", "client_credentials"), ("scope", &scope)];
                let request = workspace.token_request(&form).basic(&client_id, &secret);
                let advice = "check `client_id` and `client_secret` in the profile; the secret may have expired";
                Token::granted(&workspace.client, &request, interrupt, advice).or_else(|refused| {
                    let may_be_entras = refused.kind == ErrorKind::Connect && !secret.starts_with(OWN_SECRET_PREFIX);
                    may_be_entras
                        .then(|| workspace.at_entra(&client_id, &secret, interrupt).ok())
                        .flatten()
                        .ok_or(refused)
                })
            }),
            Self::Federated { client_id, source, scope } => Tokens::fetched_by(move |interrupt| {
                let subject = source.read()?;
                let mut form = vec![
                    ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
                    ("subject_token_type", "urn:ietf:params:oauth:token-type:jwt"),
                    ("subject_token", &subject),
                    ("scope", &scope),
                ];
                form.extend(client_id.as_deref().map(|id| ("client_id", id)));
                let advice = "check the federation policy, and that `client_id` names its service principal";
                Token::granted(&workspace.client, &workspace.token_request(&form), interrupt, advice)
            }),
            Self::Browser { client_id, redirect, scope } => {
                let cached =
                    Mutex::new(CachedToken::of(&["databricks refresh token", &profile.origin, &client_id, &scope]));
                Tokens::fetched_by(move |interrupt| {
                    let mut cached = cached.lock();
                    let refreshed =
                        cached.get().and_then(|token| workspace.refresh(&client_id, &token, interrupt).ok());
                    let token =
                        refreshed.map_or_else(|| workspace.in_browser(&client_id, &redirect, &scope, interrupt), Ok)?;
                    token.refresh_token.iter().for_each(|next| cached.set(next));
                    Ok(token)
                })
            }
        }
    }
}

impl IdToken {
    fn read(&self) -> Result<String> {
        let environment = rabbet_report::environment();
        let token = match self {
            Self::Variable => {
                let name = environment.non_empty("DATABRICKS_OIDC_TOKEN_ENV").unwrap_or("DATABRICKS_OIDC_TOKEN");
                environment.non_empty(name).ok_or_else(|| Error::config(format!("{name} holds no token")))?.to_owned()
            }
            Self::File(path) => std::fs::read_to_string(path)
                .map_err(|error| Error::config(format!("the file in `oidc_token_filepath` cannot be read: {error}")))?,
        };
        rabbet_report::register_secret(token.trim());
        Ok(token.trim().to_owned())
    }
}

struct Workspace {
    origin: String,
    headers: Vec<(String, String)>,
    client: Client,
}

impl Workspace {
    fn token_request(&self, form: &[(&str, &str)]) -> Request<'static> {
        with_headers(Request::post(format!("{}/oidc/v1/token", self.origin), Resend::Freely).form(form), &self.headers)
    }

    /// The workspace names its tenant in a redirect to Entra's sign-in page.
    fn at_entra(&self, client_id: &str, secret: &str, interrupt: &Interrupt) -> Result<Token> {
        let redirect = self.client.send(&Request::get(format!("{}/aad/auth", self.origin)), interrupt)?;
        let is_trusted = |page: &Url| {
            let origin = page.origin().ascii_serialization();
            origin == self.origin || ENTRA_HOSTS.iter().any(|host| origin == format!("https://{host}"))
        };
        let page = redirect.header("Location").and_then(|page| Url::parse(page).ok()).filter(is_trusted);
        let url = page.and_then(|page| page.join(&format!("/{}/oauth2/token", page.path_segments()?.next()?)).ok());
        let url = url.ok_or_else(|| {
            Error::config("the workspace names no tenant of Microsoft Entra")
                .hint("check that `host` is a workspace on Azure")
        })?;
        let request = Request::post(url, Resend::Freely).form(&[
            ("grant_type", "client_credentials"),
            ("client_id", client_id),
            ("client_secret", secret),
            ("resource", ENTRA_RESOURCE),
        ]);
        let advice = "check `azure_client_id` and `azure_client_secret` in the profile; the secret may have expired";
        Token::granted(&self.client, &request, interrupt, advice)
    }

    fn refresh(&self, client_id: &str, token: &str, interrupt: &Interrupt) -> Result<Token> {
        let form = [("grant_type", "refresh_token"), ("refresh_token", token), ("client_id", client_id)];
        Token::granted(&self.client, &self.token_request(&form), interrupt, "sign in again")
    }

    /// OAuth's authorization code, with PKCE.
    fn in_browser(&self, client_id: &str, redirect: &str, scope: &str, interrupt: &Interrupt) -> Result<Token> {
        let is_local = |url: &Url| url.scheme() == "http" && matches!(url.host_str(), Some("localhost" | "127.0.0.1"));
        let port = Url::parse(redirect).ok().filter(is_local).and_then(|url| url.port_or_known_default());
        let port = port.ok_or_else(|| Error::config("`oauth_redirect_url` must be such as http://localhost:8020"))?;
        let [state, verifier] = [random::<32>()?, random::<32>()?].map(|bytes| BASE64_URL_SAFE_NO_PAD.encode(bytes));
        let challenge = BASE64_URL_SAFE_NO_PAD.encode(digest(&SHA256, verifier.as_bytes()));
        let query = url::form_urlencoded::Serializer::new(String::new())
            .extend_pairs([
                ("response_type", "code"),
                ("client_id", client_id),
                ("redirect_uri", redirect),
                ("scope", scope),
            ])
            .extend_pairs([("state", &*state), ("code_challenge", &challenge), ("code_challenge_method", "S256")])
            .finish();
        let page = format!("{}/oidc/v1/authorize?{query}", self.origin);
        let result =
            Callback::listen(port)?.visit(&page, &self.origin, |it| it.get("state") == Some(&state), interrupt)?;
        let code = result.get("code").ok_or_else(|| {
            let reason =
                result.get("error_description").or(result.get("error")).map_or("no reason given", String::as_str);
            Error::config(format!("Databricks refused the sign-in: {reason}"))
        })?;
        let request = self.token_request(&[
            ("grant_type", "authorization_code"),
            ("code", code),
            ("code_verifier", &verifier),
            ("redirect_uri", redirect),
            ("client_id", client_id),
        ]);
        Token::granted(&self.client, &request, interrupt, "check `client_id` and `oauth_redirect_url` in the profile")
    }
}
