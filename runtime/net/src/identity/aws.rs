//! An AWS role, which object_store finds: in the environment, by a web identity, or from ECS, EKS or EC2.

use std::collections::BTreeMap;

use object_store::RetryConfig;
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
    let metadata = variable("AWS_EC2_METADATA_SERVICE_ENDPOINT").unwrap_or("http://169.254.169.254");
    let metadata = metadata.trim_end_matches('/');
    let region = match variable("AWS_REGION").or(variable("AWS_DEFAULT_REGION")) {
        Some(region) => region.to_owned(),
        None => machines_region(metadata, client, interrupt)?,
    };
    let unusable = || Error::connect("no credentials for an AWS role were found").hint(ADVICE);
    let store = AmazonS3Builder::from_env()
        .with_config(AmazonS3ConfigKey::MetadataEndpoint, metadata)
        .with_region(&region)
        .with_bucket_name("unused")
        .with_retry(RetryConfig { max_retries: 0, ..RetryConfig::default() })
        .with_http_connector(Sender { client: client.clone(), interrupt: interrupt.clone() })
        .build()
        .map_err(|_| unusable())?;
    let credential = runtime::block_on(store.credentials().get_credential())?.map_err(|_| unusable())?;

    let domain = if region.starts_with("cn-") { "amazonaws.com.cn" } else { "amazonaws.com" };
    let url = format!("https://sts.{region}.{domain}/?Action=GetCallerIdentity&Version=2011-06-15");
    let request = http::Request::post(&url).header(audience.0, audience.1).body(HttpRequestBody::empty());
    let mut request = request.map_err(|_| Error::config(format!("`{region}` is no region of AWS")))?;
    AwsAuthorizer::new(&credential, "sts", &region).try_authorize(&mut request, None).map_err(|_| unusable())?;
    let text = |value: &http::HeaderValue| String::from_utf8_lossy(value.as_bytes()).into_owned();
    let headers = request.headers().iter().map(|(name, value)| (name.to_string(), text(value))).collect();
    Ok(SignedRequest { url, method: "POST", headers })
}

fn machines_region(metadata: &str, client: &Client, interrupt: &Interrupt) -> Result<String> {
    let opening = Request::put(format!("{metadata}/latest/api/token"));
    let token = ask(client, &opening.header("X-aws-ec2-metadata-token-ttl-seconds", "60"), interrupt, ADVICE)?;
    let request = Request::get(format!("{metadata}/latest/meta-data/placement/region"));
    ask(client, &request.header("X-aws-ec2-metadata-token", token), interrupt, ADVICE)
}
