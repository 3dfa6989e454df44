//! Signs in at Okta with a password, and brings back the SAML page that Okta would have sent a browser to Snowflake with.

use rabbet_net::ErrorKind;
use rabbet_net::http::{Interrupt, Request, Resend};
use rabbet_transport::{Error, Result};
use serde::Deserialize;
use serde_json::json;
use url::Url;

use crate::profile::Profile;
use crate::sign_in::IdentityProvider;

const ADVICE: &str = "check `user` and `password` in the profile; if Okta asks for MFA, use `externalbrowser`";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Authentication {
    session_token: Option<String>,
    cookie_token: Option<String>,
}

pub fn saml_page(
    profile: &Profile,
    (okta, password): (&str, &str),
    IdentityProvider { sso_url, token_url, .. }: &IdentityProvider,
    interrupt: &Interrupt,
) -> Result<String> {
    if !(has_origin(sso_url, okta) && has_origin(token_url, okta)) {
        return Err(Error::config("Snowflake names another Okta than the profile's `authenticator`")
            .hint("set `authenticator` to your organization's own Okta address"));
    }
    let send = |request: Request<'_>| match profile.client.send(&request, interrupt)? {
        response if response.is_success() => Ok(response),
        // Another try with the same password could lock the account.
        response => Err(Error::from(response.unexpected(ErrorKind::Config).hint(ADVICE))),
    };
    let credentials = json!({"username": profile.user, "password": password});
    let request = Request::post(token_url, Resend::IfRefused).header("Accept", "application/json").json(&credentials);
    let Authentication { session_token, cookie_token } = send(request)?.json()?;
    let token = session_token.or(cookie_token).ok_or_else(|| Error::config("Okta gave no token").hint(ADVICE))?;
    rabbet_report::register_secret(&token);

    let page = send(Request::get(sso_url).query("RelayState", "/some/deep/link").query("onetimetoken", &token))?;
    let page = String::from_utf8_lossy(&page.body).into_owned();
    if !form_action(&page).is_some_and(|action| has_origin(&action, &profile.origin)) {
        return Err(Error::config("Okta's answer is meant for another address than this Snowflake account")
            .hint("check `account` and `host` in the profile against the Snowflake app in Okta"));
    }
    Ok(page)
}

fn has_origin(url: &str, other: &str) -> bool {
    Url::parse(url).ok().zip(Url::parse(other).ok()).is_some_and(|(url, other)| url.origin() == other.origin())
}

fn form_action(page: &str) -> Option<String> {
    let (_, rest) = page.split_once("<form")?.1.split_once("action=\"")?;
    Some(html_escape::decode_html_entities(rest.split('"').next()?).into_owned())
}
