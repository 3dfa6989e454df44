//! Gets access tokens in the ways that a dbt-bigquery profile can name.

use std::path::{Path, PathBuf};
use std::time::Duration;

use base64::Engine;
use rabbet_net::http::{Client, Interrupt, Request, Resend, RsaKey, Token, Tokens, encode};
use rabbet_net::identity::google;
use rabbet_transport::{Error, Fields, Result, scalar_text};
use serde::Deserialize;
use serde_json::{Value, json};

const TOKEN_URI: &str = "https://oauth2.googleapis.com/token";
const EXCHANGE_URI: &str = "https://sts.googleapis.com/v1/token";
const SCOPES: [&str; 4] = ["bigquery", "cloud-platform", "drive", "userinfo.email"];
const METHODS: &str =
    "set `method` to `service-account`, `service-account-json`, `oauth`, `oauth-secrets` or `external-oauth-wif`";
const SIGN_IN: &str =
    "run `gcloud auth application-default login`, or name a key file in GOOGLE_APPLICATION_CREDENTIALS";
const HOUR: Duration = Duration::from_secs(3600);

/// A file of credentials, as Google's tools write them.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Saved {
    r#type: String,
    token_uri: Option<String>,
    quota_project_id: Option<String>,
    client_email: String,
    private_key: String,
    private_key_id: Option<String>,
    client_id: String,
    client_secret: String,
    refresh_token: String,
    service_account_impersonation_url: String,
    source_credentials: Option<Box<Saved>>,
    #[serde(skip)]
    whole: Value,
}

pub struct Credentials {
    pub tokens: Tokens,
    /// The project that saved credentials charge their requests to.
    pub quota_project: Option<String>,
    /// The service account's address, if the profile or its key tells it.
    pub account: Option<String>,
}

pub fn read(fields: Fields<'_>, client: &Client) -> Result<Credentials> {
    let mut scopes: Vec<_> = fields.list("scopes")?.iter().map(scalar_text).collect();
    if scopes.is_empty() {
        scopes.extend(SCOPES.map(|scope| format!("https://www.googleapis.com/auth/{scope}")));
    }
    let method = fields.text("method")?.ok_or_else(|| Error::config("the profile has no `method`").hint(METHODS))?;
    let needed = |slot: &str| {
        fields.text(slot)?.ok_or_else(|| Error::config(format!("`method: {method}` needs `{slot}` in the profile")))
    };
    let mut account = None;
    let mut of = |saved: Saved| {
        account = Some(saved.client_email.clone()).filter(|address| !address.is_empty());
        Ok::<_, Error>((saved.quota_project_id.clone(), saved.tokens(client, &scopes)?))
    };
    let (quota_project, tokens) = match method.as_str() {
        "service-account" => of(Saved::read(Path::new(&needed("keyfile")?), "`keyfile`")?)?,
        "service-account-json" => of(Saved::inline(fields.0.get("keyfile_json").unwrap_or(&Value::Null))?)?,
        "oauth" => match Saved::by_default()? {
            Some(saved) => of(saved)?,
            None => {
                let absent = || Error::config("gcloud has saved no credentials").hint(SIGN_IN);
                (None, google::attached(&scopes, SIGN_IN)?.ok_or_else(absent)?)
            }
        },
        "oauth-secrets" if fields.text("refresh_token")?.is_none() => (None, Tokens::fixed(needed("token")?)),
        "oauth-secrets" => of(Saved {
            r#type: "authorized_user".into(),
            token_uri: fields.text("token_uri")?,
            client_id: needed("client_id")?,
            client_secret: needed("client_secret")?,
            refresh_token: needed("refresh_token")?,
            ..Saved::default()
        })?,
        "external-oauth-wif" => (None, through_entra(fields, needed("workload_pool_provider_path")?, client, &scopes)?),
        _ => {
            return Err(
                Error::config(format!("rabbet cannot sign in to BigQuery with `method: {method}`")).hint(METHODS)
            );
        }
    };
    if let Some(account) = fields.text("impersonate_service_account")? {
        let accounts = "https://iamcredentials.googleapis.com/v1/projects/-/serviceAccounts";
        let usual = || format!("{accounts}/{}:generateAccessToken", encode(&account));
        let url = fields.text("service_account_impersonation_url")?.unwrap_or_else(usual);
        let tokens = impersonated(tokens, url, client, &scopes);
        return Ok(Credentials { tokens, quota_project: None, account: Some(account) });
    }
    Ok(Credentials { tokens, quota_project, account })
}

impl Saved {
    /// Some put the key itself where its path belongs, so the path is not shown.
    fn read(file: &Path, name: &str) -> Result<Self> {
        let text = std::fs::read_to_string(file);
        Self::parse(&text.map_err(|error| Error::config(format!("the file in {name} cannot be read: {error}")))?, name)
    }

    fn parse(text: &str, name: &str) -> Result<Self> {
        serde_json::from_str(text.trim_start_matches('\u{feff}'))
            .and_then(|whole: Value| Self::deserialize(&whole).map(|saved| Self { whole: whole.clone(), ..saved }))
            .map_err(|_| Error::config(format!("{name} does not hold Google's credentials in JSON")))
    }

    /// A mapping, its JSON, or that in Base64.
    fn inline(value: &Value) -> Result<Self> {
        let text = scalar_text(value);
        let decoded =
            base64::prelude::BASE64_STANDARD.decode(text.trim()).ok().and_then(|it| String::from_utf8(it).ok());
        let saved = Self::parse(&decoded.unwrap_or(text), "`keyfile_json`")?;
        Ok(Self { r#type: "service_account".into(), ..saved })
    }

    fn by_default() -> Result<Option<Self>> {
        let variable = |name| rabbet_report::environment().path(name).map(PathBuf::from);
        if let Some(file) = variable("GOOGLE_APPLICATION_CREDENTIALS") {
            return Self::read(&file, "GOOGLE_APPLICATION_CREDENTIALS").map(Some);
        }
        let configs =
            if cfg!(windows) { variable("APPDATA") } else { dirs::home_dir().map(|home| home.join(".config")) };
        let folder = variable("CLOUDSDK_CONFIG").or(configs.map(|folder| folder.join("gcloud")));
        let file = folder.map(|folder| folder.join("application_default_credentials.json"));
        file.filter(|file| file.exists()).map(|file| Self::read(&file, "gcloud's saved credentials")).transpose()
    }

    fn tokens(self, client: &Client, scopes: &[String]) -> Result<Tokens> {
        let url = self.token_uri.clone().unwrap_or_else(|| TOKEN_URI.into());
        let own_client = client.clone();
        let granted = move |url: &str, form: &[(&str, &str)], interrupt: &Interrupt, advice: &str| {
            Token::granted(&own_client, &Request::post(url, Resend::Freely).form(form), interrupt, advice)
        };
        Ok(match (self.r#type.as_str(), self.source_credentials) {
            ("service_account", _) => {
                let key = RsaKey::read(&self.private_key, None, "the service account's `private_key`")?;
                let claims = json!({"iss": self.client_email, "scope": scopes.join(" "), "aud": TOKEN_URI});
                Tokens::fetched_by(move |interrupt| {
                    let signed =
                        key.sign(self.private_key_id.as_deref(), claims.clone(), HOUR.as_secs().cast_signed())?;
                    let form = [("grant_type", "urn:ietf:params:oauth:grant-type:jwt-bearer"), ("assertion", &signed)];
                    granted(&url, &form, interrupt, "check that the service account and its key exist, and this clock")
                })
            }
            ("authorized_user", _) => Tokens::fetched_by(move |interrupt| {
                let form = [
                    ("grant_type", "refresh_token"),
                    ("refresh_token", &self.refresh_token),
                    ("client_id", &self.client_id),
                    ("client_secret", &self.client_secret),
                ];
                let advice = "run `gcloud auth application-default login`, or renew the profile's `refresh_token`";
                granted(&url, &form, interrupt, advice)
            }),
            ("impersonated_service_account", Some(source)) => {
                impersonated(source.tokens(client, scopes)?, self.service_account_impersonation_url, client, scopes)
            }
            ("external_account", _) if !self.whole.is_null() => google::federated(self.whole, scopes)?,
            (other, _) => {
                return Err(Error::config(format!("rabbet cannot sign in with credentials of the type `{other:.40}`"))
                    .hint("use a service account's key, or a token with `method: oauth-secrets`"));
            }
        })
    }
}

/// Trades a token of Microsoft Entra's for one of Google's, in the pool that `audience` names.
fn through_entra(fields: Fields<'_>, audience: String, client: &Client, scopes: &[String]) -> Result<Tokens> {
    let wrong =
        || Error::config("`token_endpoint` in the profile needs `type: entra`, `request_url` and `request_data`");
    let endpoint = fields.mapping("token_endpoint")?.ok_or_else(wrong)?;
    endpoint.text("type")?.filter(|kind| kind == "entra").ok_or_else(wrong)?;
    let (url, data) = endpoint.text("request_url")?.zip(endpoint.text("request_data")?).ok_or_else(wrong)?;
    let asking = Request::post(url, Resend::Freely).body("application/x-www-form-urlencoded", data);
    let exchange_url = fields.text("token_uri")?.unwrap_or_else(|| EXCHANGE_URI.into());
    let service_account = fields.text("service_account_impersonation_url")?;
    let scope = if service_account.is_some() { "https://www.googleapis.com/auth/iam".into() } else { scopes.join(" ") };
    let own_client = client.clone();
    let tokens = Tokens::fetched_by(move |interrupt| {
        let subject = Token::granted(&own_client, &asking, interrupt, "check `token_endpoint` in the profile")?;
        rabbet_report::register_secret(&subject.text);
        let exchange = Request::post(&exchange_url, Resend::Freely).form(&[
            ("grant_type", "urn:ietf:params:oauth:grant-type:token-exchange"),
            ("audience", &audience),
            ("scope", &scope),
            ("requested_token_type", "urn:ietf:params:oauth:token-type:access_token"),
            ("subject_token_type", "urn:ietf:params:oauth:token-type:jwt"),
            ("subject_token", &subject.text),
        ]);
        Token::granted(&own_client, &exchange, interrupt, "check `workload_pool_provider_path` in the profile")
    });
    Ok(match service_account {
        Some(url) => impersonated(tokens, url, client, scopes),
        None => tokens,
    })
}

fn impersonated(source: Tokens, url: String, client: &Client, scopes: &[String]) -> Tokens {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Granted {
        access_token: String,
    }
    let (client, body) = (client.clone(), json!({"scope": scopes, "lifetime": format!("{}s", HOUR.as_secs())}));
    Tokens::fetched_by(move |interrupt| {
        let response = source.send(&client, &Request::post(&url, Resend::Freely).json(&body), interrupt)?;
        if !response.is_success() {
            let advice = "the account that signs in needs roles/iam.serviceAccountTokenCreator on the service account";
            return Err(response.unexpected(rabbet_net::ErrorKind::Connect).hint(advice));
        }
        Ok(Token::new(response.json::<Granted>()?.access_token, Some(HOUR)))
    })
}
