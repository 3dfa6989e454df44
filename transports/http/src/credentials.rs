//! Says who a request is from, and keeps that from the adapter.

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use rabbet_contract::{HttpRules, SignIn};
use rabbet_net::http::{Client, ClientCertificate, Interrupt, Request, Resend, Response, Token, Tokens, Url};
use rabbet_report::register_secret;
use rabbet_transport::{Error, Fields, Result, scalar_text};

use crate::challenge::Person;
use crate::origins::{Origins, is_private};

/// Parts of the names of the headers that can hold a credential.
const SECRET_WORDS: [&str; 7] = ["auth", "cookie", "credential", "key", "password", "secret", "token"];
/// Each slot asks for a way to sign in, where the adapter has no `method` for that.
const TELLING_SLOTS: [(&str, SignIn); 4] = [
    ("client_secret", SignIn::ClientCredentials),
    ("token", SignIn::Bearer),
    ("password", SignIn::Basic),
    ("client_certificate", SignIn::Certificate),
];
/// A shorter text may be in a row by chance.
const SHORTEST_SOUGHT: usize = 12;

pub struct Credentials {
    way: Way,
    /// The header that names the user, and then the profile's own.
    headers: Vec<(String, String)>,
}

enum Way {
    Anonymous,
    Basic { pair: String, password: String },
    Tokens(Tokens),
    Certificate(ClientCertificate),
    Person(Person),
}

pub fn is_secret_header(name: &str) -> bool {
    SECRET_WORDS.iter().any(|word| name.to_lowercase().contains(word))
}

impl Credentials {
    pub fn read(fields: Fields<'_>, rules: &HttpRules, client: &Client, warnings: &mut Vec<String>) -> Result<Self> {
        // `env_var('PASSWORD', '')` lets a project be parsed by someone who has no password.
        let needed = |slot: &str| {
            let given = fields.0.get(slot).filter(|value| !value.is_null()).map(scalar_text);
            given.ok_or_else(|| Error::config(format!("the profile's way to sign in needs a `{slot}`")))
        };
        let way = match chosen_way(fields, rules, warnings)? {
            SignIn::Anonymous => Way::Anonymous,
            SignIn::Basic => {
                let password = needed("password")?;
                let pair = BASE64_STANDARD.encode(format!("{}:{password}", needed("user")?));
                register_secret(&pair);
                Way::Basic { pair, password }
            }
            SignIn::Bearer => Way::Tokens(Tokens::fixed(needed("token")?.trim().to_owned())),
            SignIn::Certificate => Way::Certificate(ClientCertificate {
                certificate: needed("client_certificate")?.into(),
                key: needed("client_private_key")?.into(),
            }),
            SignIn::ClientCredentials => {
                let (id, secret) = (needed("client_id")?, needed("client_secret")?);
                Way::Tokens(granted_to_client(
                    client.clone(),
                    &needed("token_url")?,
                    id,
                    secret,
                    fields.text("scope")?,
                )?)
            }
            way @ (SignIn::Browser | SignIn::Console) => {
                let lacking = || Error::config("the adapter signs in with a browser, and has no `http.challenge`");
                Way::Person(Person::new(rules.challenge.clone().ok_or_else(lacking)?, way == SignIn::Browser, fields)?)
            }
        };
        let mut headers = Vec::from_iter(rules.user_header.clone().zip(fields.text("user")?));
        if headers.iter().any(|(name, _)| is_secret_header(name) || crate::courier::is_reserved(name)) {
            return Err(Error::config("the adapter's `http.user_header` names a header that rabbet sets itself"));
        }
        for (name, value) in fields.mapping("http_headers")?.into_iter().flat_map(Fields::entries) {
            headers.retain(|(earlier, _)| !earlier.eq_ignore_ascii_case(name));
            headers.push((name.to_owned(), scalar_text(value)));
        }
        let credentials = Self { way, headers };
        credentials.secret_headers().filter(|value| value.len() >= SHORTEST_SOUGHT).for_each(register_secret);
        Ok(credentials)
    }

    pub fn signs_in(&self) -> bool {
        !matches!(self.way, Way::Anonymous)
    }

    pub fn certificate(&self) -> Option<ClientCertificate> {
        if let Way::Certificate(files) = &self.way { Some(files.clone()) } else { None }
    }

    /// The adapter's header outranks the profile's, as a model's config does, unless that is a credential.
    pub fn with_profiles_headers(&self, mut headers: Vec<(String, String)>) -> Vec<(String, String)> {
        for (name, value) in &self.headers {
            let is_named = |(other, _): &(String, String)| other.eq_ignore_ascii_case(name);
            headers.retain(|header| !(is_named(header) && is_secret_header(name)));
            if !headers.iter().any(is_named) {
                headers.push((name.clone(), value.clone()));
            }
        }
        headers
    }

    /// Sends a request to the profile's own origin. Fails if the answer repeats a credential.
    pub fn send(
        &self,
        client: &Client,
        request: Request<'_>,
        origins: &Origins,
        interrupt: &Interrupt,
    ) -> Result<Response> {
        let (response, mut sent) = match &self.way {
            Way::Anonymous | Way::Certificate(_) => (client.send(&request, interrupt)?, Vec::new()),
            Way::Basic { pair, password } => {
                let response = client.send(&request.header("Authorization", format!("Basic {pair}")), interrupt)?;
                let is_sought = password.len() >= SHORTEST_SOUGHT || !response.is_success();
                (response, [pair.clone()].into_iter().chain(is_sought.then(|| password.clone())).collect())
            }
            Way::Tokens(tokens) => (tokens.send(client, &request, interrupt)?, vec![tokens.current(interrupt)?]),
            Way::Person(person) => {
                let (response, token) = person.send(client, &request, origins, interrupt)?;
                (response, Vec::from_iter(token))
            }
        };
        sent.extend(self.secret_headers().filter(|value| value.len() >= SHORTEST_SOUGHT).map(str::to_owned));
        sent.retain(|secret| !secret.is_empty());
        if !crate::courier::is_refusal(&response) && sent.iter().any(|secret| repeats(&response, secret)) {
            let message = format!("the server's answer (HTTP {}) repeats a credential", response.status);
            return Err(Error::statement(message + ", so the adapter was not shown it"));
        }
        Ok(response)
    }

    /// Without a scheme such as `Bearer`.
    fn secret_headers(&self) -> impl Iterator<Item = &str> {
        self.headers.iter().filter(|(name, _)| is_secret_header(name)).filter_map(|(_, value)| value.rsplit(' ').next())
    }
}

fn repeats(response: &Response, secret: &str) -> bool {
    // JSON may escape the `/` and the `=` of Base64, so the longest part between those is sought.
    let part = secret.split(['/', '=']).max_by_key(|part| part.len()).filter(|part| part.len() >= SHORTEST_SOUGHT);
    let sought = part.unwrap_or(secret);
    memchr::memmem::find(&response.body, sought.as_bytes()).is_some()
        || crate::courier::shown_headers(response).iter().any(|(_, value)| value.contains(sought))
}

fn chosen_way(fields: Fields<'_>, rules: &HttpRules, warnings: &mut Vec<String>) -> Result<SignIn> {
    let is_set = |slot: &str| fields.text(slot).is_ok_and(|text| text.is_some());
    let told = TELLING_SLOTS.into_iter().find(|(slot, _)| is_set(slot));
    if rules.sign_ins.is_empty() {
        return Ok(told.map_or(SignIn::Anonymous, |(_, way)| way));
    }
    let way = match fields.text("method")? {
        None => SignIn::Anonymous,
        Some(method) => *rules.sign_ins.get(&method).ok_or_else(|| {
            let known: Vec<_> = rules.sign_ins.keys().map(String::as_str).collect();
            Error::config(format!("rabbet does not support `method: {method}` on this warehouse"))
                .hint(format!("use one of: {}", known.join(", ")))
        })?,
    };
    if let Some((slot, _)) = told.filter(|_| way == SignIn::Anonymous) {
        warnings.push(format!("profiles.yml: the {slot} is not sent, since no `method` asks for it."));
    }
    Ok(way)
}

fn granted_to_client(client: Client, url: &str, id: String, secret: String, scope: Option<String>) -> Result<Tokens> {
    let url = Url::parse(url).ok().filter(is_private);
    let url = url.ok_or_else(|| Error::config("`token_url` in the profile must be an `https` address"))?;
    register_secret(&secret);
    Ok(Tokens::fetched_by(move |interrupt| {
        let form = [("grant_type", "client_credentials")].into_iter().chain(scope.as_deref().map(|it| ("scope", it)));
        let request = Request::post(url.as_str(), Resend::Freely).basic(&id, &secret).form(&form.collect::<Vec<_>>());
        Token::granted(
            &client,
            &request,
            interrupt,
            "check `token_url`, `client_id` and `client_secret` in the profile",
        )
    }))
}
