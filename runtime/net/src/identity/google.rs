//! A service account that is attached to a machine of Google's, or one that another cloud's identity may act as.

use std::error::Error as StdError;
use std::time::Duration;

use google_cloud_auth::build_errors::Error as BuildError;
use google_cloud_auth::credentials::{AccessTokenCredentials, external_account, mds};

use super::{ask, variable};
use crate::http::{Client, Interrupt, Request, Token, Tokens};
use crate::{Error, Result, runtime};

/// google-cloud-auth renews a token minutes before its end, and does not say when that is.
const RECHECK_AFTER: Duration = Duration::from_secs(60);
/// Elsewhere than on Google's machines, the metadata server's address may never answer.
const METADATA_TIMEOUT: Duration = Duration::from_secs(15);
const FEDERATION_TIMEOUT: Duration = Duration::from_secs(120);
const CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// None if NO_GCE_CHECK forbids asking, as it does for Google's own client.
pub fn attached(scopes: &[String], advice: &'static str) -> Result<Option<Tokens>> {
    if variable("NO_GCE_CHECK").is_some_and(|value| value.eq_ignore_ascii_case("true")) {
        return Ok(None);
    }
    let build = || mds::Builder::default().with_scopes(scopes).build_access_token_credentials();
    tokens(build, METADATA_TIMEOUT, advice).map(Some)
}

/// From a file of the type `external_account`.
pub fn federated(configuration: serde_json::Value, scopes: &[String]) -> Result<Tokens> {
    let build = || external_account::Builder::new(configuration).with_scopes(scopes).build_access_token_credentials();
    tokens(build, FEDERATION_TIMEOUT, "check the file's `audience` and `credential_source`, and the pool's conditions")
}

/// Proves the attached service account to a service that is not Google's.
pub fn id_token(audience: &str, client: &Client, interrupt: &Interrupt) -> Result<String> {
    let host = variable("GCE_METADATA_HOST").unwrap_or("metadata.google.internal");
    let request = Request::get(format!("http://{host}/computeMetadata/v1/instance/service-accounts/default/identity"));
    let request = request.query("audience", audience).header("Metadata-Flavor", "Google");
    ask(client, &request, interrupt, "run rabbet on Google Cloud with a service account attached")
}

fn tokens(
    build: impl FnOnce() -> Result<AccessTokenCredentials, BuildError>,
    limit: Duration,
    advice: &'static str,
) -> Result<Tokens> {
    // The crate makes its own client, which takes the process's provider.
    let _ = std::sync::Arc::unwrap_or_clone(crate::crypto::provider()).install_default();
    let credentials = runtime::block_on(async { build() })?
        .map_err(|error| Error::config(format!("Google's credentials cannot be used: {}", explain(&error))))?;
    Ok(Tokens::fetched_by(move |interrupt| {
        let failed = |reason: String| Error::connect(format!("Google gave no access token: {reason}")).hint(advice);
        runtime::block_on(async {
            tokio::select! {
                granted = credentials.access_token() => match granted {
                    Ok(granted) => Ok(Token::new(granted.token, Some(RECHECK_AFTER))),
                    Err(error) => Err(failed(explain(&error))),
                },
                () = tokio::time::sleep(limit) => Err(failed("no server answered".into())),
                ended = interrupted(interrupt) => Err(ended),
            }
        })?
    }))
}

async fn interrupted(interrupt: &Interrupt) -> Error {
    loop {
        match interrupt.check() {
            Ok(()) => tokio::time::sleep(CHECK_INTERVAL).await,
            Err(ended) => return ended,
        }
    }
}

/// The innermost cause, since each of the others only says that a token could not be had.
fn explain(error: &(dyn StdError + 'static)) -> String {
    let cause = std::iter::successors(Some(error), |&error| error.source()).last().unwrap_or(error);
    rabbet_report::without_credentials(&rabbet_report::mask_secrets(&cause.to_string())).to_string()
}
