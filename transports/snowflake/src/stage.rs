//! Stores a file in an internal stage, on whichever cloud the account lives, encrypted as Snowflake asks.

use aws_lc_rs::digest::{SHA256, digest};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use rabbet_net::http::{Client, Interrupt, Request};
use rabbet_net::storage::{self, Bucket, Cloud, Object};
use rabbet_transport::{Error, Result};
use serde::Deserialize;

use crate::encryption::{Material, WrappedKey};

/// Google serves it only at its regional address.
const REGIONAL_ONLY: &str = "me-central2";

/// Snowflake's answer to a `PUT`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct UploadTarget {
    stage_info: Stage,
    encryption_material: Option<Material>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Stage {
    location_type: String,
    /// A bucket or container, then a folder.
    location: String,
    region: Option<String>,
    end_point: Option<String>,
    storage_account: Option<String>,
    presigned_url: Option<String>,
    use_regional_url: Option<bool>,
    use_virtual_url: Option<bool>,
    creds: Credentials,
}

#[derive(Default, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
struct Credentials {
    aws_key_id: Option<String>,
    aws_secret_key: Option<String>,
    aws_token: Option<String>,
    azure_sas_token: Option<String>,
    gcs_access_token: Option<String>,
}

impl UploadTarget {
    pub fn store(self, name: &str, plain: Vec<u8>, client: &Client, interrupt: &Interrupt) -> Result<()> {
        let checksum = BASE64.encode(digest(&SHA256, &plain));
        let (bytes, wrapped_key) = match &self.encryption_material {
            Some(material) => material.encrypt(&plain).map(|(bytes, key)| (bytes, Some(key)))?,
            None => (plain, None),
        };
        let stage = self.stage_info;
        let (bucket, folder) = stage.location.split_once('/').unwrap_or((&stage.location, ""));
        let bucket = stage.bucket(bucket)?;
        let metadata = metadata(&bucket.cloud, checksum, wrapped_key);
        if let (Cloud::Gcs { .. }, Some(url)) = (&bucket.cloud, given(&stage.presigned_url)) {
            let request = Request::put(url).body("application/octet-stream", bytes);
            let with_header =
                |request: Request<'static>, (name, value)| request.header(&format!("x-goog-meta-{name}"), value);
            let response = client.send(&metadata.into_iter().fold(request, with_header), interrupt)?;
            return if response.is_success() { Ok(()) } else { Err(storage::refusal(&response).into()) };
        }
        let segments: Vec<_> = folder.split('/').filter(|segment| !segment.is_empty()).chain([name]).collect();
        Ok(bucket.put(Object { key: segments.join("/"), bytes, metadata }, client, interrupt)?)
    }
}

fn given(text: &Option<String>) -> Option<&str> {
    text.as_deref().filter(|text| !text.is_empty())
}

fn or_empty(text: &Option<String>) -> String {
    text.clone().unwrap_or_default()
}

impl Stage {
    fn bucket(&self, name: &str) -> Result<Bucket> {
        match self.location_type.as_str() {
            "S3" => Ok(self.on_s3(name)),
            "AZURE" => Ok(self.on_azure(name)),
            "GCS" => Ok(self.on_gcs(name)),
            other => Err(Error::statement(format!("the stage lies on {other}, which rabbet cannot reach"))),
        }
    }

    fn on_s3(&self, bucket: &str) -> Bucket {
        let region = given(&self.region).unwrap_or("us-east-1").to_owned();
        let usual = format!("s3.{region}.amazonaws.com{}", if region.starts_with("cn-") { ".cn" } else { "" });
        let cloud = Cloud::S3 {
            region,
            key_id: or_empty(&self.creds.aws_key_id),
            secret_key: or_empty(&self.creds.aws_secret_key),
            token: given(&self.creds.aws_token).map(str::to_owned),
        };
        Bucket { cloud, endpoint: format!("https://{bucket}.{}", given(&self.end_point).unwrap_or(&usual)), name: None }
    }

    fn on_azure(&self, container: &str) -> Bucket {
        let account = or_empty(&self.storage_account);
        let domain = given(&self.end_point).map_or("core.windows.net", |host| host.trim_start_matches("blob."));
        let endpoint = format!("https://{account}.blob.{domain}");
        let cloud = Cloud::Azure { account, sas_token: or_empty(&self.creds.azure_sas_token) };
        Bucket { cloud, endpoint, name: Some(container.to_owned()) }
    }

    fn on_gcs(&self, bucket: &str) -> Bucket {
        let region = or_empty(&self.region).to_lowercase();
        let is_virtual = self.use_virtual_url == Some(true);
        let host = match given(&self.end_point) {
            Some(host) => host.trim_start_matches("https://").trim_end_matches('/').to_owned(),
            None if is_virtual => format!("{bucket}.storage.googleapis.com"),
            None if self.use_regional_url == Some(true) || region == REGIONAL_ONLY => {
                format!("storage.{region}.rep.googleapis.com")
            }
            None => "storage.googleapis.com".into(),
        };
        let cloud = Cloud::Gcs { access_token: or_empty(&self.creds.gcs_access_token) };
        Bucket { cloud, endpoint: format!("https://{host}"), name: (!is_virtual).then(|| bucket.to_owned()) }
    }
}

/// Under the names by which Snowflake reads it on each cloud.
fn metadata(cloud: &Cloud, checksum: String, wrapped_key: Option<WrappedKey>) -> Vec<(&'static str, String)> {
    let checksum_name = if matches!(cloud, Cloud::Azure { .. }) { "sfcdigest" } else { "sfc-digest" };
    let mut metadata = vec![(checksum_name, checksum)];
    match (cloud, wrapped_key) {
        (_, None) => {}
        (Cloud::S3 { .. }, Some(WrappedKey { key, iv, description })) => {
            metadata.extend([("x-amz-key", key), ("x-amz-iv", iv), ("x-amz-matdesc", description)]);
        }
        (_, Some(key)) => {
            let algorithm = if matches!(cloud, Cloud::Azure { .. }) { "AES_CBC_128" } else { "AES_CBC_256" };
            metadata.extend([("encryptiondata", key.as_json(algorithm)), ("matdesc", key.description)]);
        }
    }
    metadata
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn each_cloud_has_its_address_its_credentials_and_its_names_for_the_key() {
        let creds = json!({
            "AWS_KEY_ID": "id", "AWS_SECRET_KEY": "key", "AWS_TOKEN": "aws", "AZURE_SAS_TOKEN": "sas", "GCS_ACCESS_TOKEN": "gcs",
        });
        let (on_s3, on_azure) = ("sfc-digest x-amz-key x-amz-iv x-amz-matdesc", "sfcdigest encryptiondata matdesc");
        let on_gcs = "sfc-digest encryptiondata matdesc";
        for (mut stage, address, credentials, names) in [
            (
                json!({"locationType": "S3", "region": "cn-north-1"}),
                "b.s3.cn-north-1.amazonaws.com.cn/",
                "id key aws",
                on_s3,
            ),
            (json!({"locationType": "S3", "endPoint": "vpce.test"}), "b.vpce.test/", "id key aws", on_s3),
            (
                json!({"locationType": "AZURE", "storageAccount": "a", "endPoint": "blob.x.test"}),
                "a.blob.x.test/b",
                "sas",
                on_azure,
            ),
            (
                json!({"locationType": "GCS", "region": "ME-CENTRAL2"}),
                "storage.me-central2.rep.googleapis.com/b",
                "gcs",
                on_gcs,
            ),
            (json!({"locationType": "GCS", "useVirtualUrl": true}), "b.storage.googleapis.com/", "gcs", on_gcs),
        ] {
            stage["creds"] = creds.clone();
            let Bucket { cloud, endpoint, name } = serde_json::from_value::<Stage>(stage).unwrap().bucket("b").unwrap();
            assert_eq!(format!("{endpoint}/{}", name.unwrap_or_default()), format!("https://{address}"));
            let key = WrappedKey { key: String::new(), iv: String::new(), description: String::new() };
            let found: Vec<_> = metadata(&cloud, String::new(), Some(key)).into_iter().map(|(name, _)| name).collect();
            assert_eq!(found.join(" "), names);
            let found = match cloud {
                Cloud::S3 { key_id, secret_key, token, .. } => [key_id, secret_key, token.unwrap()].join(" "),
                Cloud::Azure { sas_token: token, .. } | Cloud::Gcs { access_token: token } => token,
            };
            assert_eq!(found, credentials);
        }
    }
}
