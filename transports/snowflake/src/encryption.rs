//! Encrypts a file for a stage as Snowflake's drivers do.

use aes::cipher::block_padding::Pkcs7;
use aes::cipher::{BlockCipher, BlockEncryptMut, KeyInit, KeyIvInit};
use base64::Engine;
use base64::prelude::BASE64_STANDARD as BASE64;
use rabbet_net::http::random;
use rabbet_transport::{Error, Result, scalar_text};
use serde::Deserialize;
use serde_json::{Value, json};

const AES_128_BYTES: usize = 16;
const AES_256_BYTES: usize = 32;
const BLOCK_BYTES: usize = 16;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Material {
    query_stage_master_key: String,
    query_id: String,
    /// A number or a text.
    smk_id: Value,
}

/// What Snowflake needs to decrypt a file, which is stored beside it.
pub struct WrappedKey {
    pub key: String,
    pub iv: String,
    pub description: String,
}

impl Material {
    /// The file gets a key of its own, as long as the stage's, which wraps it.
    pub fn encrypt(&self, plain: &[u8]) -> Result<(Vec<u8>, WrappedKey)> {
        let master = BASE64.decode(&self.query_stage_master_key).unwrap_or_default();
        let (key, iv) = (random::<AES_256_BYTES>()?, random::<BLOCK_BYTES>()?);
        let encrypted = match master.len() {
            AES_128_BYTES => encrypt_with::<aes::Aes128>(&master, &key[..AES_128_BYTES], &iv, plain),
            _ => encrypt_with::<aes::Aes256>(&master, &key, &iv, plain),
        };
        let (bytes, wrapped) = encrypted.ok_or_else(|| Error::statement("the stage's key is of an unknown size"))?;
        let size = (master.len() * 8).to_string();
        let description = json!({"queryId": self.query_id, "smkId": scalar_text(&self.smk_id), "keySize": size});
        Ok((
            bytes,
            WrappedKey { key: BASE64.encode(wrapped), iv: BASE64.encode(iv), description: description.to_string() },
        ))
    }
}

fn encrypt_with<Aes>(master: &[u8], key: &[u8], iv: &[u8], plain: &[u8]) -> Option<(Vec<u8>, Vec<u8>)>
where
    Aes: BlockCipher + BlockEncryptMut + KeyInit,
{
    let wrapped = Aes::new_from_slice(master).ok()?.encrypt_padded_vec_mut::<Pkcs7>(key);
    Some((cbc::Encryptor::<Aes>::new_from_slices(key, iv).ok()?.encrypt_padded_vec_mut::<Pkcs7>(plain), wrapped))
}

impl WrappedKey {
    /// In the form of Azure's client library. `algorithm` is what Snowflake's drivers send, whatever the key's size.
    pub fn as_json(&self, algorithm: &str) -> String {
        let envelope = json!({
            "EncryptionMode": "FullBlob",
            "WrappedContentKey": {"KeyId": "symmKey1", "EncryptedKey": self.key, "Algorithm": "AES_CBC_256"},
            "EncryptionAgent": {"Protocol": "1.0", "EncryptionAlgorithm": algorithm},
            "ContentEncryptionIV": self.iv,
            "KeyWrappingMetadata": {"EncryptionLibrary": "Java 5.3.0"},
        });
        envelope.to_string()
    }
}
