//! An AWS identity, and requests that are signed with it.
//!
//! object_store finds a role: in the environment, by a web identity, or from ECS, EKS or EC2.

use std::collections::BTreeMap;

use object_store::RetryConfig;
pub use object_store::aws::AwsCredential as Keys;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey, AwsAuthorizer};
use object_store::client::HttpRequestBody;
use serde::Serialize;

use super::{ask, variable};
use crate::http::{Client, Interrupt, Request};
use crate::storage::Sender;
use crate::{Error, Result, runtime};

const ADVICE: &str = "run rabbet on AWS with an IAM role attached, or set AWS_REGION and the role's credentials";

/// A request for `sts:GetCallerIdentity`. Whoever is given it can send it, and learn who signed it.
#[derive(Serialize)]
pub struct SignedRequest {
    url: String,
    method: &'static str,
    headers: BTreeMap<String, String>,
}

/// `audience` is a header, signed with the rest, that names who the request is meant for.
pub fn caller_identity(audience: (&str, &str), client: &Client, interrupt: &Interrupt) -> Result<SignedRequest> {
    let region = match variable("AWS_REGION").or(variable("AWS_DEFAULT_REGION")) {
        Some(region) => region.to_owned(),
        None => machines_region(metadata_server(), client, interrupt)?,
    };
    let url = format!("{}/?Action=GetCallerIdentity&Version=2011-06-15", usual_endpoint("sts", &region)?);
    let keys = role_keys(&region, client, interrupt)?;
    let headers = signed_headers(&keys, ["sts", &region], &url, &[audience], String::new())?;
    Ok(SignedRequest { url, method: "POST", headers })
}

/// The keys of the role that this machine or this job has.
pub fn role_keys(region: &str, client: &Client, interrupt: &Interrupt) -> Result<Keys> {
    let unusable = || Error::connect("no credentials for an AWS role were found").hint(ADVICE);
    let store = AmazonS3Builder::from_env()
        .with_config(AmazonS3ConfigKey::MetadataEndpoint, metadata_server())
        .with_region(region)
        .with_bucket_name("unused")
        .with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() })
        .with_http_connector(Sender { client: client.clone(), interrupt: interrupt.clone() })
        .build()
        .map_err(|_| unusable())?;
    let found = runtime::block_on(store.credentials().get_credential())?.map_err(|_| unusable())?;
    Ok(Keys { key_id: found.key_id.clone(), secret_key: found.secret_key.clone(), token: found.token.clone() })
}

/// Where a service is, unless AWS's own variables name another place, as they do for a private endpoint.
pub fn endpoint(service: &str, region: &str) -> Result<String> {
    let own = variable(&format!("AWS_ENDPOINT_URL_{}", service.to_uppercase().replace('-', "_")));
    own.or(variable("AWS_ENDPOINT_URL"))
        .map_or_else(|| usual_endpoint(service, region), |url| Ok(url.trim_end_matches('/').into()))
}

fn usual_endpoint(service: &str, region: &str) -> Result<String> {
    if region.is_empty() || !region.chars().all(|c| c.is_ascii_alphanumeric() || c == '-') {
        return Err(Error::config(format!("`{region}` is no region of AWS")));
    }
    Ok(format!("https://{service}.{region}.amazonaws.com{}", if region.starts_with("cn-") { ".cn" } else { "" }))
}

/// All the headers of a POST with this body, those of its signature among them.
pub fn signed_headers(
    keys: &Keys,
    [service, region]: [&str; 2],
    url: &str,
    headers: &[(&str, &str)],
    body: String,
) -> Result<BTreeMap<String, String>> {
    let unsigned =
        || Error::config("a request to AWS cannot be signed").hint("check the keys and the region for spaces");
    keys.token.iter().chain([&keys.secret_key]).for_each(|secret| rabbet_report::register_secret(secret));
    let request = headers.iter().fold(http::Request::post(url), |request, (name, value)| request.header(*name, *value));
    let mut request = request.body(HttpRequestBody::from(body)).map_err(|_| unsigned())?;
    AwsAuthorizer::new(keys, service, region).try_authorize(&mut request, None).map_err(|_| unsigned())?;
    let text = |value: &http::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    Ok(request.headers().iter().map(|(name, value)| (name.to_string(), text(value))).collect())
}

fn metadata_server() -> &'static str {
    variable("AWS_EC2_METADATA_SERVICE_ENDPOINT").unwrap_or("http://169.254.169.254").trim_end_matches('/')
}

fn machines_region(metadata: &str, client: &Client, interrupt: &Interrupt) -> Result<String> {
    let opening = Request::put(format!("{metadata}/latest/api/token"));
    let token = ask(client, &opening.header("X-aws-ec2-metadata-token-ttl-seconds", "60"), interrupt, ADVICE)?;
    let request = Request::get(format!("{metadata}/latest/meta-data/placement/region"));
    ask(client, &request.header("X-aws-ec2-metadata-token", token), interrupt, ADVICE)
}
