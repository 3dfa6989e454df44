//! One try at signing in, by the profile's credential.

use base64::Engine;
use rabbet_net::browser::Callback;
use rabbet_net::http::{Interrupt, Request, Resend, unique_id};
use rabbet_net::identity::{aws, azure, google};
use rabbet_net::token_cache::CachedToken;
use rabbet_transport::{Error, ErrorKind, Result};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::channel::Envelope;
use crate::credential::{Credential, Provider};
use crate::okta;
use crate::profile::Profile;

/// Snowflake takes an hour at most.
const JWT_SECONDS: i64 = 3540;
const AUDIENCE: &str = "snowflakecomputing.com";
const DOMAINS: [&str; 3] = ["snowflakecomputing.com", "snowflakecomputing.cn", "snowflakecomputing.mil"];
const FURTHER_DOMAINS: &str = "SNOWFLAKE_WIF_ALLOWED_HOST_SUFFIXES";
const ASKS_FOR_PUSH: [&str; 2] = ["EXT_AUTHN_DUO_ALL", "EXT_AUTHN_DUO_PUSH_N_PASSCODE"];
const PUSH_APPROVED: &str = "EXT_AUTHN_SUCCESS";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Progress {
    next_action: Option<String>,
    in_flight_ctx: Option<String>,
    id_token: Option<String>,
    mfa_token: Option<String>,
}

impl Progress {
    fn of(envelope: &Envelope) -> Self {
        envelope.data().unwrap_or_default()
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct IdentityProvider {
    pub sso_url: String,
    #[serde(deserialize_with = "crate::results::or_default")]
    pub token_url: String,
    proof_key: Option<String>,
}

pub struct SignIn<'a> {
    pub profile: &'a Profile,
    pub interrupt: &'a Interrupt,
}

impl SignIn<'_> {
    pub fn send(&self) -> Result<Envelope> {
        let Self { profile, interrupt } = *self;
        match &profile.credential {
            Credential::Unusable(error) => Err(error.clone()),
            Credential::Password(password) => self.with_password(json!({"PASSWORD": password})),
            Credential::Token { authenticator, tokens } => {
                self.log_in(json!({"AUTHENTICATOR": authenticator, "TOKEN": tokens.current(interrupt)?}), None)
            }
            Credential::KeyPair { source, passphrase, key } => {
                let key = key.get_or_init(|| source.read(passphrase.as_deref())).as_ref().map_err(Error::clone)?;
                let subject = format!("{}.{}", profile.account, self.user()?).to_uppercase();
                let claims = json!({"iss": format!("{subject}.SHA256:{}", key.fingerprint()?), "sub": subject});
                let token = key.sign(None, claims, JWT_SECONDS)?;
                self.log_in(json!({"AUTHENTICATOR": "SNOWFLAKE_JWT", "TOKEN": token}), None)
            }
            Credential::Browser(cached) => self.in_browser(&mut cached.lock()),
            Credential::Mfa { password, cached } => self.with_mfa(password, &mut cached.lock()),
            Credential::Okta { url, password } => {
                let provider = self.identity_provider(json!({"AUTHENTICATOR": url}))?;
                let page = okta::saml_page(profile, (url, password), &provider, interrupt)?;
                self.log_in(json!({"RAW_SAML_RESPONSE": page}), None)
            }
            Credential::Workload(provider) => {
                let (name, token) = self.attestation(provider)?;
                rabbet_report::register_secret(&token);
                self.log_in(json!({"AUTHENTICATOR": "WORKLOAD_IDENTITY", "PROVIDER": name, "TOKEN": token}), None)
            }
        }
    }

    fn user(&self) -> Result<&str> {
        self.profile.user.as_deref().ok_or_else(|| Error::config("the profile names no `user`"))
    }

    /// A user who is enrolled in MFA gets a push, whatever the profile's `authenticator`.
    fn with_password(&self, mut data: Value) -> Result<Envelope> {
        self.user()?;
        let first = self.log_in(data.clone(), None)?;
        let progress = Progress::of(&first);
        if !progress.next_action.is_some_and(|action| ASKS_FOR_PUSH.contains(&action.as_str())) {
            return Ok(first);
        }
        rabbet_report::info("Approve the sign-in to Snowflake on your device.");
        data["EXT_AUTHN_DUO_METHOD"] = "push".into();
        let pushed = self.log_in(data, progress.in_flight_ctx)?;
        match Progress::of(&pushed) {
            Progress { next_action: Some(action), in_flight_ctx, .. } if action == PUSH_APPROVED => {
                self.log_in(json!({}), in_flight_ctx)
            }
            _ => Ok(pushed),
        }
    }

    fn with_mfa(&self, password: &str, cached: &mut CachedToken) -> Result<Envelope> {
        let mut data = json!({"PASSWORD": password, "SESSION_PARAMETERS": {"CLIENT_REQUEST_MFA_TOKEN": true}});
        if let Some(token) = cached.get() {
            data["TOKEN"] = token.into();
        }
        let answer = self.with_password(data)?;
        match Progress::of(&answer).mfa_token {
            _ if !answer.success => cached.forget(),
            Some(token) => cached.set(&token),
            None => {}
        }
        Ok(answer)
    }

    fn in_browser(&self, cached: &mut CachedToken) -> Result<Envelope> {
        let asking = json!({"CLIENT_STORE_TEMPORARY_CREDENTIAL": true});
        if let Some(token) = cached.get() {
            let data = json!({"AUTHENTICATOR": "ID_TOKEN", "TOKEN": token, "SESSION_PARAMETERS": asking});
            match self.log_in(data, None)? {
                answer if answer.success => return Ok(answer),
                _ => cached.forget(),
            }
        }
        let callback = Callback::listen(0)?;
        let request =
            json!({"AUTHENTICATOR": "EXTERNALBROWSER", "BROWSER_MODE_REDIRECT_PORT": callback.port.to_string()});
        let IdentityProvider { sso_url, proof_key, .. } = self.identity_provider(request)?;
        let result = callback.visit(&sso_url, &self.profile.origin, |it| it.contains_key("token"), self.interrupt)?;
        let data = json!({
            "AUTHENTICATOR": "EXTERNALBROWSER", "TOKEN": result.get("token"), "PROOF_KEY": proof_key,
            "SESSION_PARAMETERS": asking,
        });
        let answer = self.log_in(data, None)?;
        Progress::of(&answer).id_token.inspect(|token| cached.set(token));
        Ok(answer)
    }

    /// The provider's name, and its proof of who runs this.
    fn attestation(&self, provider: &Provider) -> Result<(&'static str, String)> {
        let Self { profile: Profile { client, origin, .. }, interrupt } = *self;
        // Whoever gets the proof can sign in with it.
        let host = url::Url::parse(origin).ok().and_then(|url| url.host_str().map(str::to_owned)).unwrap_or_default();
        let further = rabbet_report::environment().get(FURTHER_DOMAINS).unwrap_or_default().split(',').map(str::trim);
        let is_within = |domain: &str| !domain.is_empty() && format!(".{host}").ends_with(&format!(".{domain}"));
        if !DOMAINS.into_iter().chain(further).any(is_within) {
            return Err(Error::config(format!("a workload's identity goes only to Snowflake, and not to {host}"))
                .hint(format!("check `host` in the profile, or list its domain in {FURTHER_DOMAINS}")));
        }
        Ok(match provider {
            Provider::Oidc { token } => ("OIDC", token.clone()),
            Provider::Gcp => ("GCP", google::id_token(AUDIENCE, client, interrupt)?),
            Provider::Azure { resource } => ("AZURE", azure::access_token(resource, client, interrupt)?.text),
            Provider::Aws => {
                let signed = aws::caller_identity(("X-Snowflake-Audience", AUDIENCE), client, interrupt)?;
                ("AWS", base64::prelude::BASE64_STANDARD.encode(json!(signed).to_string()))
            }
        })
    }

    fn identity_provider(&self, data: Value) -> Result<IdentityProvider> {
        let request = Request::post(format!("{}/session/authenticator-request", self.profile.origin), Resend::Freely);
        match self.exchange(request, json!({"data": self.named(data)}))? {
            answer if answer.success => answer.data(),
            refused => Err(refused.refusal(ErrorKind::Config, "Snowflake refused the profile's `authenticator`")),
        }
    }

    /// `context` carries a sign-in of several steps on.
    fn log_in(&self, data: Value, context: Option<String>) -> Result<Envelope> {
        let (profile, mut data) = (self.profile, self.named(data));
        for (name, value) in &profile.parameters {
            data["SESSION_PARAMETERS"][name] = value.clone();
        }
        // A repeat would send the person a second push.
        let resend = if context.is_some() { Resend::IfRefused } else { Resend::Freely };
        let request = Request::post(format!("{}/session/v1/login-request", profile.origin), resend);
        let request = profile.defaults.iter().fold(request, |request, (name, value)| request.query(name, value));
        let body = context.map_or_else(|| json!({"data": data}), |it| json!({"data": data, "inFlightCtx": it}));
        self.exchange(request.query("request_id", &unique_id()), body)
    }

    /// A client that names no driver gets its results in JSON.
    fn named(&self, mut data: Value) -> Value {
        data["ACCOUNT_NAME"] = self.profile.account.as_str().into();
        data["LOGIN_NAME"] = self.profile.user.as_deref().unwrap_or_default().into();
        data
    }

    fn exchange(&self, request: Request<'_>, body: Value) -> Result<Envelope> {
        let request = request.header("Accept", "application/json").json(&body);
        let answer = self.profile.client.send(&request, self.interrupt).map_err(Error::from);
        answer.and_then(|response| Envelope::of(&response, rabbet_net::ErrorKind::Connect)).map_err(|mut error| {
            if matches!(error.kind, ErrorKind::Connect | ErrorKind::Lost) && !error.message.contains("secure") {
                error.kind = ErrorKind::Connect;
                error = error
                    .hint("check `account` (such as `myorg-myaccount`) and `host` in the profile, and the network");
            }
            error
        })
    }
}
