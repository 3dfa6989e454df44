//! RSA private keys, in each form that people keep them, and the JSON Web Tokens that they sign.

use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::encoding::AsDer;
use aws_lc_rs::rand::SystemRandom;
use aws_lc_rs::signature::{KeyPair, RSA_PKCS1_SHA256, RsaKeyPair};
use base64::Engine;
use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE_NO_PAD};
use pkcs8::EncryptedPrivateKeyInfo;
use serde_json::{Value, json};

use crate::{Error, Result};

const CONVERSION: &str = "convert it with `openssl pkcs8 -topk8 -v2 aes256 -in old.pem -out new.p8`";

pub struct RsaKey(RsaKeyPair);

impl RsaKey {
    /// Reads PEM, or DER in Base64. `name` is what the profile calls the key.
    pub fn read(text: &str, passphrase: Option<&str>, name: &str) -> Result<Self> {
        let unusable = |reason: &str| Error::config(format!("{name} cannot be used: {reason}"));
        let no_key = || unusable("it is no RSA private key of 2048 bits or more");
        if text.contains("Proc-Type:") {
            return Err(unusable("it is encrypted in OpenSSL's old format").hint(CONVERSION));
        }
        // Keys from variables often have their line breaks spelled out, or turned into spaces.
        let body = text.split("PRIVATE KEY-----").nth(1).map_or(text, |rest| rest.split('-').next().unwrap_or(rest));
        let body: String = body.replace("\\n", "").replace("\\r", "").split_whitespace().collect();
        let der = BASE64_STANDARD.decode(body).map_err(|_| no_key())?;
        if let Ok(key) = RsaKeyPair::from_pkcs8(&der).or_else(|_| RsaKeyPair::from_der(&der)) {
            return Ok(Self(key));
        }
        let locked = match EncryptedPrivateKeyInfo::try_from(der.as_slice()) {
            Ok(locked) if locked.encryption_algorithm.pbes2().is_some() => locked,
            Err(_) if !text.contains("ENCRYPTED") => return Err(no_key()),
            _ => return Err(unusable("its encryption is of a kind that rabbet lacks").hint(CONVERSION)),
        };
        let passphrase = passphrase.ok_or_else(|| unusable("it is encrypted, and no passphrase is given"))?;
        let opened = locked.decrypt(passphrase).map_err(|_| unusable("the passphrase does not open it"))?;
        RsaKeyPair::from_pkcs8(opened.as_bytes()).map(Self).map_err(|_| no_key())
    }

    /// The SHA-256 of the public key, in Base64.
    pub fn fingerprint(&self) -> Result<String> {
        let public = self.0.public_key().as_der().map_err(|_| Error::config("the public key cannot be written"))?;
        Ok(BASE64_STANDARD.encode(digest(&SHA256, public.as_ref())))
    }

    /// Signs the claims, with the time of issue and of expiry added.
    pub fn sign(&self, key_id: Option<&str>, mut claims: Value, lifetime_seconds: i64) -> Result<String> {
        let now = jiff::Timestamp::now().as_second();
        (claims["iat"], claims["exp"]) = (now.into(), (now + lifetime_seconds).into());
        let mut header = json!({"alg": "RS256", "typ": "JWT"});
        if let Some(id) = key_id {
            header["kid"] = id.into();
        }
        let message = [header, claims].map(|part| BASE64_URL_SAFE_NO_PAD.encode(part.to_string())).join(".");
        let mut signature = vec![0; self.0.public_modulus_len()];
        (self.0.sign(&RSA_PKCS1_SHA256, &SystemRandom::new(), message.as_bytes(), &mut signature))
            .map_err(|_| Error::config("the private key cannot sign"))?;
        Ok(format!("{message}.{}", BASE64_URL_SAFE_NO_PAD.encode(signature)))
    }
}
