//! Stores a file in an internal stage, on whichever cloud the account lives, encrypted as Snowflake asks.

use std::collections::BTreeMap;

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockCipher, BlockEncryptMut, KeyInit, KeyIvInit};
use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::crypto::{hex, sha256_hex};
use crate::http::{Client, Interrupt, Request, encode, random};
use crate::slots::scalar_text;
use crate::{Error, Result};

/// Snowflake's answer to a `PUT`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Permit {
    stage_info: Storage,
    encryption_material: Option<Material>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Storage {
    location_type: String,
    /// A bucket or container, then a folder.
    location: String,
    region: Option<String>,
    end_point: Option<String>,
    storage_account: Option<String>,
    presigned_url: Option<String>,
    use_regional_url: Option<bool>,
    use_virtual_url: Option<bool>,
    creds: BTreeMap<String, Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Material {
    query_stage_master_key: String,
    query_id: String,
    smk_id: Value,
}

/// What Snowflake needs to decrypt a file, which is stored beside it.
struct Seal {
    key: String,
    iv: String,
    description: String,
}

impl Permit {
    pub fn store(&self, name: &str, plain: Vec<u8>, client: &Client, interrupt: &Interrupt) -> Result<()> {
        let checksum = BASE64.encode(digest(&SHA256, &plain));
        let (bytes, seal) = match &self.encryption_material {
            Some(material) => material.encrypt(&plain).map(|(bytes, seal)| (bytes, Some(seal)))?,
            None => (plain, None),
        };
        let storage = &self.stage_info;
        let (bucket, folder) = storage.location.split_once('/').unwrap_or((&storage.location, ""));
        let segments = folder.split('/').filter(|segment| !segment.is_empty()).chain([name]);
        let path: String = segments.map(|segment| format!("/{}", encode(segment))).collect();
        let request = match storage.location_type.as_str() {
            "S3" => storage.to_s3(bucket, &path, checksum, seal),
            "AZURE" => storage.to_azure(bucket, &path, checksum, seal),
            "GCS" => storage.to_gcs(bucket, &path, checksum, seal),
            other => return Err(Error::statement(format!("the stage lies on {other}, which rabbet cannot reach"))),
        };
        match client.send(&request.body("application/octet-stream", bytes), interrupt)? {
            response if response.is_success() => Ok(()),
            // Its explanation would quote the signed request.
            response => Err(Error::statement(format!("the stage's storage answered HTTP {}", response.status))),
        }
    }
}

impl Storage {
    fn credential(&self, name: &str) -> &str {
        self.creds.get(name).and_then(Value::as_str).unwrap_or_default()
    }

    fn endpoint(&self) -> Option<&str> {
        self.end_point.as_deref().filter(|host| !host.is_empty())
    }

    fn to_s3(&self, bucket: &str, path: &str, checksum: String, seal: Option<Seal>) -> Request<'static> {
        let region = self.region.as_deref().unwrap_or("us-east-1");
        let usual = format!("s3.{region}.amazonaws.com{}", if region.starts_with("cn-") { ".cn" } else { "" });
        let host = format!("{bucket}.{}", self.endpoint().unwrap_or(&usual));
        let mut headers = BTreeMap::from([
            ("host", host.clone()),
            ("x-amz-content-sha256", "UNSIGNED-PAYLOAD".into()),
            ("x-amz-date", jiff::Timestamp::now().strftime("%Y%m%dT%H%M%SZ").to_string()),
            ("x-amz-meta-sfc-digest", checksum),
            ("x-amz-security-token", self.credential("AWS_TOKEN").into()),
        ]);
        if let Some(Seal { key, iv, description }) = seal {
            let names = ["x-amz-meta-x-amz-key", "x-amz-meta-x-amz-iv", "x-amz-meta-x-amz-matdesc"];
            headers.extend(names.into_iter().zip([key, iv, description]));
        }
        let keys = (self.credential("AWS_KEY_ID"), self.credential("AWS_SECRET_KEY"));
        let request = Request::put(format!("https://{host}{path}"));
        let request = request.header("Authorization", s3_authorization(path, &headers, region, keys));
        headers.into_iter().fold(request, |request, (name, value)| request.header(name, value))
    }

    fn to_azure(&self, container: &str, path: &str, checksum: String, seal: Option<Seal>) -> Request<'static> {
        let account = self.storage_account.as_deref().unwrap_or_default();
        let domain = self.endpoint().map_or("core.windows.net", |host| host.trim_start_matches("blob."));
        let signature = self.credential("AZURE_SAS_TOKEN").trim_start_matches('?');
        let request = Request::put(format!("https://{account}.blob.{domain}/{container}{path}?{signature}"));
        let request = request.header("x-ms-blob-type", "BlockBlob").header("x-ms-meta-sfcdigest", checksum);
        sealed(request, "x-ms-meta-", "AES_CBC_128", seal)
    }

    fn to_gcs(&self, bucket: &str, path: &str, checksum: String, seal: Option<Seal>) -> Request<'static> {
        let region = self.region.as_deref().unwrap_or_default().to_lowercase();
        let is_virtual = self.use_virtual_url == Some(true);
        let host = match self.endpoint() {
            Some(host) => host.trim_start_matches("https://").trim_end_matches('/').to_owned(),
            None if is_virtual => format!("{bucket}.storage.googleapis.com"),
            None if self.use_regional_url == Some(true) || region == "me-central2" => {
                format!("storage.{region}.rep.googleapis.com")
            }
            None => "storage.googleapis.com".into(),
        };
        let request = match self.presigned_url.as_deref().filter(|url| !url.is_empty()) {
            Some(url) => Request::put(url),
            None => {
                let bucket = if is_virtual { String::new() } else { format!("/{bucket}") };
                Request::put(format!("https://{host}{bucket}{path}")).bearer(self.credential("GCS_ACCESS_TOKEN"))
            }
        };
        sealed(request.header("x-goog-meta-sfc-digest", checksum), "x-goog-meta-", "AES_CBC_256", seal)
    }
}

/// The names of the algorithms are those that Snowflake's drivers send, whatever the key's size.
fn sealed(request: Request<'static>, prefix: &str, algorithm: &str, seal: Option<Seal>) -> Request<'static> {
    let Some(Seal { key, iv, description }) = seal else { return request };
    let envelope = json!({
        "EncryptionMode": "FullBlob",
        "WrappedContentKey": {"KeyId": "symmKey1", "EncryptedKey": key, "Algorithm": "AES_CBC_256"},
        "EncryptionAgent": {"Protocol": "1.0", "EncryptionAlgorithm": algorithm},
        "ContentEncryptionIV": iv,
        "KeyWrappingMetadata": {"EncryptionLibrary": "Java 5.3.0"},
    });
    let request = request.header(&format!("{prefix}encryptiondata"), envelope.to_string());
    request.header(&format!("{prefix}matdesc"), description)
}

/// AWS's Signature Version 4, for a `PUT` with no query.
fn s3_authorization(path: &str, headers: &BTreeMap<&str, String>, region: &str, (id, secret): (&str, &str)) -> String {
    let header = |name: &str| headers.get(name).map_or("", String::as_str);
    let (time, payload) = (header("x-amz-date"), header("x-amz-content-sha256"));
    let lines: String = headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
    let names = headers.keys().copied().collect::<Vec<_>>().join(";");
    let request = sha256_hex(format!("PUT\n{path}\n\n{lines}\n{names}\n{payload}").as_bytes());
    let scope = format!("{time:.8}/{region}/s3/aws4_request");
    let message = format!("AWS4-HMAC-SHA256\n{time}\n{scope}\n{request}");
    let signature =
        scope.split('/').chain([message.as_str()]).fold(format!("AWS4{secret}").into_bytes(), |key, part| {
            hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, &key), part.as_bytes()).as_ref().to_vec()
        });
    format!("AWS4-HMAC-SHA256 Credential={id}/{scope}, SignedHeaders={names}, Signature={}", hex(&signature))
}

impl Material {
    /// The file gets a key of its own, as long as the stage's, which wraps it.
    fn encrypt(&self, plain: &[u8]) -> Result<(Vec<u8>, Seal)> {
        let master = BASE64.decode(&self.query_stage_master_key).unwrap_or_default();
        let (key, iv) = (random::<32>()?, random::<16>()?);
        let encrypted = match master.len() {
            16 => encrypt_with::<aes::Aes128>(&master, &key[..16], &iv, plain),
            _ => encrypt_with::<aes::Aes256>(&master, &key, &iv, plain),
        };
        let (bytes, wrapped) = encrypted.ok_or_else(|| Error::statement("the stage's key is of an unknown size"))?;
        let size = (master.len() * 8).to_string();
        let description = json!({"queryId": self.query_id, "smkId": scalar_text(&self.smk_id), "keySize": size});
        Ok((bytes, Seal { key: BASE64.encode(wrapped), iv: BASE64.encode(iv), description: description.to_string() }))
    }
}

fn encrypt_with<Aes>(master: &[u8], key: &[u8], iv: &[u8], plain: &[u8]) -> Option<(Vec<u8>, Vec<u8>)>
where
    Aes: BlockCipher + BlockEncryptMut + KeyInit,
{
    let wrapped = Aes::new_from_slice(master).ok()?.encrypt_padded_vec_mut::<Pkcs7>(key);
    Some((cbc::Encryptor::<Aes>::new_from_slices(key, iv).ok()?.encrypt_padded_vec_mut::<Pkcs7>(plain), wrapped))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The example "PUT Object" of Amazon's guide to Signature Version 4.
    #[test]
    fn a_request_is_signed_as_in_amazons_example() {
        let headers = [
            ("date", "Fri, 24 May 2013 00:00:00 GMT"),
            ("host", "examplebucket.s3.amazonaws.com"),
            ("x-amz-content-sha256", "44ce7dd67c959e0d3524ffac1771dfbba87d2b6b4b4e99e42034a8b803f8b072"),
            ("x-amz-date", "20130524T000000Z"),
            ("x-amz-storage-class", "REDUCED_REDUNDANCY"),
        ];
        let headers = headers.into_iter().map(|(name, value)| (name, value.to_owned())).collect();
        let keys = ("EXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY");
        let signed = s3_authorization("/test%24file.text", &headers, "us-east-1", keys);
        assert!(signed.ends_with("98ad721746da40c64f1a55b78f14c238d841ea1380cd77a1b5971af0ece108bd"), "{signed}");
    }
}
