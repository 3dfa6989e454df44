//! An Azure managed identity: of a pod in AKS, of an App Service or a Function, or of a virtual machine.

use super::variable;
use crate::http::{Client, Interrupt, Request, Resend, Token};
use crate::{Error, Result};

const ADVICE: &str = "run rabbet on Azure with a managed identity attached";

pub fn access_token(resource: &str, client: &Client, interrupt: &Interrupt) -> Result<Token> {
    let request = match ["AZURE_CLIENT_ID", "AZURE_TENANT_ID", "AZURE_FEDERATED_TOKEN_FILE"].map(variable) {
        [Some(client_id), Some(tenant), Some(file)] => of_pod(resource, client_id, tenant, file)?,
        _ => of_machine(resource),
    };
    Token::granted(client, &request, interrupt, ADVICE)
}

fn of_pod(resource: &str, client_id: &str, tenant: &str, file: &str) -> Result<Request<'static>> {
    let assertion = std::fs::read_to_string(file)
        .map_err(|error| Error::config(format!("the file in AZURE_FEDERATED_TOKEN_FILE cannot be read: {error}")))?;
    let authority = variable("AZURE_AUTHORITY_HOST").unwrap_or("https://login.microsoftonline.com");
    let url = format!("{}/{tenant}/oauth2/v2.0/token", authority.trim_end_matches('/'));
    Ok(Request::post(url, Resend::Freely).form(&[
        ("grant_type", "client_credentials"),
        ("client_id", client_id),
        ("scope", &format!("{resource}/.default")),
        ("client_assertion_type", "urn:ietf:params:oauth:client-assertion-type:jwt-bearer"),
        ("client_assertion", assertion.trim()),
    ]))
}

fn of_machine(resource: &str) -> Request<'static> {
    let request = match ["IDENTITY_ENDPOINT", "IDENTITY_HEADER"].map(variable) {
        [Some(url), Some(secret)] => {
            Request::get(url).header("X-IDENTITY-HEADER", secret).query("api-version", "2019-08-01")
        }
        _ => Request::get("http://169.254.169.254/metadata/identity/oauth2/token")
            .header("Metadata", "true")
            .query("api-version", "2018-02-01"),
    };
    let chosen = variable("MANAGED_IDENTITY_CLIENT_ID").into_iter();
    chosen.fold(request.query("resource", resource), |request, id| request.query("client_id", id))
}
