//! Puts files in cloud storage, with the credentials that it is handed and no others.
//!
//! object_store writes and signs each request. The caller's client sends it, with its proxies, roots and retries.

use std::error::Error as StdError;
use std::sync::Arc;

use http_body_util::BodyExt;
use object_store::aws::{AmazonS3Builder, AwsCredential};
use object_store::azure::{AzureCredential, MicrosoftAzureBuilder, split_sas};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpErrorKind, HttpRequest, HttpResponse, HttpService,
};
use object_store::gcp::{GcpCredential, GoogleCloudStorageBuilder};
use object_store::path::Path;
use object_store::{Attribute, Attributes, ClientOptions, ObjectStore, RetryConfig, StaticCredentialProvider};

use crate::http::{Client, Interrupt, Request, Resend, Response};
use crate::{Error, Result, runtime};

/// It has no `Debug`, because it holds credentials.
pub enum Cloud {
    S3 { region: String, key_id: String, secret_key: String, token: Option<String> },
    Azure { account: String, sas_token: String },
    Gcs { access_token: String },
}

pub struct Bucket {
    pub cloud: Cloud,
    /// Scheme and host.
    pub endpoint: String,
    /// None if the endpoint's host names the bucket, as S3 and GCS allow.
    pub name: Option<String>,
}

pub struct Object {
    pub key: String,
    pub bytes: Vec<u8>,
    /// Names come without the cloud's prefix, such as `x-amz-meta-`.
    pub metadata: Vec<(&'static str, String)>,
}

impl Bucket {
    /// Replaces any object of the same key.
    pub fn put(self, object: Object, client: &Client, interrupt: &Interrupt) -> Result<()> {
        let (name, key) = match (&self.name, &self.cloud, object.key.split_once('/')) {
            // object_store writes a GCS address only as bucket/key. The first folder gives the same path.
            (None, Cloud::Gcs { .. }, Some((folder, rest))) => (Some(folder.to_owned()), rest),
            (None, Cloud::Gcs { .. } | Cloud::Azure { .. }, _) => return Err(Error::config("the bucket has no name")),
            (name, ..) => (name.clone(), object.key.as_str()),
        };
        let path =
            Path::parse(key).map_err(|_| Error::config(format!("`{key}` cannot name a file in cloud storage")))?;
        let metadata = object.metadata.into_iter().map(|(name, value)| (Attribute::Metadata(name.into()), value));
        let content_type = (Attribute::ContentType, "application/octet-stream".to_owned());
        let attributes: Attributes = metadata.chain([content_type]).collect();
        let sender = Sender { client: client.clone(), interrupt: interrupt.clone() };
        let store = Self { name, ..self }.open(sender).map_err(explain)?;
        runtime::block_on(store.put_opts(&path, object.bytes.into(), attributes.into()))?.map(drop).map_err(explain)
    }

    fn open(self, sender: Sender) -> object_store::Result<Box<dyn ObjectStore>> {
        let retry = RetryConfig { max_retries: 0, ..RetryConfig::default() };
        let (is_named_by_host, name) = (self.name.is_none(), self.name.unwrap_or_default());
        Ok(match self.cloud {
            Cloud::S3 { region, key_id, secret_key, token } => Box::new(
                AmazonS3Builder::new()
                    .with_credentials(fixed(AwsCredential { key_id, secret_key, token }))
                    .with_endpoint(self.endpoint)
                    .with_virtual_hosted_style_request(is_named_by_host)
                    .with_bucket_name(name)
                    .with_region(region)
                    .with_unsigned_payload(true)
                    .with_retry(retry)
                    .with_http_connector(sender)
                    .build()?,
            ),
            Cloud::Azure { account, sas_token } => Box::new(
                MicrosoftAzureBuilder::new()
                    .with_credentials(fixed(AzureCredential::SASToken(split_sas(&sas_token)?)))
                    .with_endpoint(self.endpoint)
                    .with_account(account)
                    .with_container_name(name)
                    .with_retry(retry)
                    .with_http_connector(sender)
                    .build()?,
            ),
            Cloud::Gcs { access_token } => Box::new(
                GoogleCloudStorageBuilder::new()
                    .with_credentials(fixed(GcpCredential { bearer: access_token }))
                    .with_base_url(&self.endpoint)
                    .with_bucket_name(name)
                    .with_retry(retry)
                    .with_http_connector(sender)
                    .build()?,
            ),
        })
    }
}

/// Without these, object_store would look for credentials on this machine and at its metadata server.
fn fixed<T>(credential: T) -> Arc<StaticCredentialProvider<T>> {
    Arc::new(StaticCredentialProvider::new(credential))
}

/// For an answer that is no success. The storage's own explanation would quote the signed request.
pub fn refusal(response: &Response) -> Error {
    let error = Error::connect(format!("the cloud storage answered HTTP {}", response.status));
    Error { status: Some(response.status), ..error }
}

/// object_store's own words would quote the address, which can hold a signature.
fn explain(error: object_store::Error) -> Error {
    let mut causes = std::iter::successors(Some(&error as &(dyn StdError + 'static)), |&error| error.source());
    let own = causes.find_map(|cause| cause.downcast_ref::<Error>().cloned());
    own.unwrap_or_else(|| Error::connect("the cloud storage's address, credentials or answer cannot be read"))
}

#[derive(Clone)]
pub(crate) struct Sender {
    pub client: Client,
    pub interrupt: Interrupt,
}

impl std::fmt::Debug for Sender {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("Sender")
    }
}

impl HttpConnector for Sender {
    fn connect(&self, _: &ClientOptions) -> object_store::Result<HttpClient> {
        Ok(HttpClient::new(self.clone()))
    }
}

#[async_trait::async_trait]
impl HttpService for Sender {
    async fn call(&self, signed: HttpRequest) -> Result<HttpResponse, HttpError> {
        let (head, body) = signed.into_parts();
        let request = Request::new(head.method, head.uri.to_string(), Resend::Freely);
        let request = head.headers.iter().fold(request, |request, (name, value)| {
            request.header(name.as_str(), String::from_utf8_lossy(value.as_bytes()))
        });
        let request = request.untyped_body(body.collect().await?.to_bytes());
        let Self { client, interrupt } = self.clone();
        let sent = tokio::task::spawn_blocking(move || client.send(&request, &interrupt)).await;
        let failed = |error: Error| HttpError::new(HttpErrorKind::Unknown, error);
        let response = sent.map_err(|error| HttpError::new(HttpErrorKind::Unknown, error))?.map_err(failed)?;
        if !response.is_success() {
            return Err(failed(refusal(&response)));
        }
        let mut answer = HttpResponse::new(response.body.into());
        *answer.headers_mut() = response.headers;
        Ok(answer)
    }
}
