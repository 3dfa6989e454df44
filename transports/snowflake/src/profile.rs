//! Reads a dbt-snowflake profile, and writes the request that signs in with it.

use std::sync::OnceLock;
use std::time::Duration;

use rabbet_net::http::{
    Client, Interrupt, MAX_OUTAGE, Options, Proxies, Request, Resend, RsaKey, Token, Tokens, unique_id,
};
use rabbet_sql::Syntax;
use rabbet_transport::{Error, Fields, Result, Slots};
use serde_json::{Map, Value, json};

const METHODS: &str = "use a `password`, a `private_key` or `private_key_path`, or a `token` with `authenticator: oauth`, \
                       `jwt` or `programmatic_access_token`";
/// Snowflake takes an hour at most.
const JWT_SECONDS: i64 = 3540;

pub struct Profile {
    pub client: Client,
    pub syntax: Syntax,
    /// Scheme, host and port.
    pub origin: String,
    /// The account without its region.
    account: String,
    user: Option<String>,
    credential: Credential,
    /// The session's first database, schema, warehouse and role.
    defaults: Vec<(&'static str, String)>,
    parameters: Map<String, Value>,
    pub connect_retries: u32,
    pub connect_pause: Option<Duration>,
    /// Whether a sign-in that was refused is tried again too.
    pub retries_refusals: bool,
    pub warnings: Vec<String>,
}

enum Credential {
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
    /// Said only at sign-in, so that commands with no connection work on any profile.
    Unusable(Error),
}

enum KeySource {
    Text(String),
    File(String),
}

impl Profile {
    pub fn read(slots: &Slots, syntax: &Syntax) -> Result<Self> {
        let fields = Fields(slots);
        let account = fields.text("account")?.unwrap_or_default().replace('_', "-");
        let origin = origin(fields, &account)?;
        let proxy_port = fields.number("proxy_port")?.map(|port| format!(":{port}")).unwrap_or_default();
        let proxies = fields.text("proxy_host")?.map(|host| Proxies::fixed(host + &proxy_port));
        let max_outage = fields.seconds("max_outage_seconds")?.unwrap_or(MAX_OUTAGE);
        let client = Client::new(Options { proxies, max_outage, ..Options::default() });

        let mut defaults = Vec::new();
        for (slot, name) in DEFAULTS {
            defaults.extend(fields.text(slot)?.map(|value| (name, value)));
        }
        let keeps_alive = fields.switch("client_session_keep_alive")?.unwrap_or_default();
        let mut parameters = Map::from_iter([("AUTOCOMMIT".to_owned(), true.into())]);
        parameters.extend(keeps_alive.then(|| ("CLIENT_SESSION_KEEP_ALIVE".to_owned(), true.into())));
        for slot in ["query_tag", "s3_stage_vpce_dns_name"] {
            parameters.extend(fields.text(slot)?.map(|value| (slot.to_uppercase(), value.into())));
        }

        let credential = Credential::read(fields, &client, &origin)?;
        let is_unused = !matches!(credential, Credential::Token { .. }) && fields.text("token")?.is_some();
        let unused = "The profile's `token` is not used: `authenticator` names no method that takes one.";
        let is_on = |slot| Ok::<_, Error>(fields.switch(slot)?.unwrap_or_default());
        Ok(Self {
            syntax: *syntax,
            account: account_name(&account).to_owned(),
            user: fields.text("user")?,
            connect_retries: fields.number("connect_retries")?.unwrap_or(1),
            connect_pause: fields.seconds("connect_timeout")?,
            retries_refusals: is_on("retry_all")? || is_on("retry_on_database_errors")?,
            warnings: is_unused.then(|| unused.to_owned()).into_iter().collect(),
            client,
            origin,
            credential,
            defaults,
            parameters,
        })
    }

    pub fn sign_in(&self, interrupt: &Interrupt) -> Result<Request<'static>> {
        let user = || self.user.as_deref().ok_or_else(|| Error::config("the profile names no `user`"));
        let mut data = match &self.credential {
            Credential::Unusable(error) => return Err(error.clone()),
            Credential::Password(password) => json!({"LOGIN_NAME": user()?, "PASSWORD": password}),
            Credential::Token { authenticator, tokens } => {
                let name = self.user.as_deref().unwrap_or_default();
                json!({"LOGIN_NAME": name, "AUTHENTICATOR": authenticator, "TOKEN": tokens.current(interrupt)?})
            }
            Credential::KeyPair { source, passphrase, key } => {
                let key = key.get_or_init(|| source.read(passphrase.as_deref())).as_ref().map_err(Error::clone)?;
                let subject = format!("{}.{}", self.account, user()?).to_uppercase();
                let claims = json!({"iss": format!("{subject}.SHA256:{}", key.fingerprint()?), "sub": subject});
                let token = key.sign(None, claims, JWT_SECONDS)?;
                json!({"LOGIN_NAME": user()?, "AUTHENTICATOR": "SNOWFLAKE_JWT", "TOKEN": token})
            }
        };
        // A client that names no driver gets its results in JSON.
        (data["ACCOUNT_NAME"], data["SESSION_PARAMETERS"]) = (json!(self.account), json!(self.parameters));
        let request = Request::post(format!("{}/session/v1/login-request", self.origin), Resend::Freely);
        let request = self.defaults.iter().fold(request, |request, (name, value)| request.query(name, value));
        Ok(request.query("request_id", &unique_id()).header("Accept", "application/json").json(&json!({"data": data})))
    }

    /// What to check when Snowflake refuses the sign-in.
    pub fn advice(&self) -> &'static str {
        match self.credential {
            Credential::KeyPair { .. } => {
                "check `account`, `user` and `role` in the profile, and that the user's RSA_PUBLIC_KEY is this key's"
            }
            Credential::Token { .. } => {
                "check `account`, `user` and `role` in the profile, and that `token` is current"
            }
            _ => "check `account`, `user`, `password` and `role` in the profile",
        }
    }
}

const DEFAULTS: [(&str, &str); 4] =
    [("database", "databaseName"), ("schema", "schemaName"), ("warehouse", "warehouse"), ("role", "roleName")];

fn origin(fields: Fields<'_>, account: &str) -> Result<String> {
    let is_in_china = account.split('.').nth(1).is_some_and(|region| region.to_lowercase().starts_with("cn-"));
    let own = || format!("{account}.snowflakecomputing.{}", if is_in_china { "cn" } else { "com" });
    let scheme = fields.text("protocol")?.unwrap_or_else(|| "https".into());
    let usual_port = if scheme == "http" { 80 } else { 443 };
    let port = fields.number("port")?.filter(|port| *port != usual_port).map(|port| format!(":{port}"));
    Ok(format!("{scheme}://{}{}", fields.text("host")?.unwrap_or_else(own), port.unwrap_or_default()))
}

fn account_name(account: &str) -> &str {
    match account.split_once('.') {
        Some((name, region)) if region.starts_with("global") => name.rsplit_once('-').map_or(name, |(name, _)| name),
        Some((name, _)) => name,
        None => account,
    }
}

impl Credential {
    fn read(fields: Fields<'_>, client: &Client, origin: &str) -> Result<Self> {
        let unusable = |message: String| Self::Unusable(Error::config(message).hint(METHODS));
        let named = fields.text("authenticator")?.unwrap_or_else(|| "snowflake".into());
        let source = match (fields.text("private_key")?, fields.text("private_key_path")?) {
            (Some(_), Some(_)) => {
                return Ok(unusable("the profile has both `private_key` and `private_key_path`".into()));
            }
            (text, file) => text.map(KeySource::Text).or(file.map(KeySource::File)),
        };
        if let Some(source) = source {
            return Ok(Self::KeyPair {
                source,
                passphrase: fields.text("private_key_passphrase")?,
                key: OnceLock::new(),
            });
        }
        let method = named.to_lowercase();
        let authenticator = match method.as_str() {
            "oauth" | "jwt" => "OAUTH",
            "programmatic_access_token" => "PROGRAMMATIC_ACCESS_TOKEN",
            "snowflake" | "snowflake_jwt" => {
                let absent = || unusable("the profile has no password, key or token".into());
                return Ok(fields.text("password")?.map_or_else(absent, Self::Password));
            }
            _ => return Ok(unusable(format!("rabbet cannot sign in to Snowflake with `authenticator: {named}`"))),
        };
        let Some(token) = fields.text("token")? else {
            return Ok(unusable(format!("`authenticator: {named}` needs a `token` in the profile")));
        };
        let tokens = match (fields.text("oauth_client_id")?, fields.text("oauth_client_secret")?) {
            (Some(id), Some(secret)) if method == "oauth" => refreshed(client.clone(), origin, id, secret, token),
            (Some(_), None) | (None, Some(_)) if method == "oauth" => {
                return Ok(unusable("set both `oauth_client_id` and `oauth_client_secret`, or neither".into()));
            }
            _ => Tokens::fixed(token),
        };
        Ok(Self::Token { authenticator, tokens })
    }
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
    fn read(&self, passphrase: Option<&str>) -> Result<Box<RsaKey>> {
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
