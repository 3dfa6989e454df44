//! An RSA key of the tests' own, in each form that people keep one. OpenSSL makes it and checks what it signs.

use std::process::Command;
use std::sync::LazyLock;

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use serde_json::Value;

static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| {
    let folder = tempfile::tempdir_in(std::env::current_exe().unwrap().parent().unwrap()).unwrap();
    let script = "openssl genrsa -out plain 2048
        openssl rsa -in plain -traditional -out old
        openssl pkcs8 -topk8 -in plain -v2 des3 -passout pass:sesame -out des3
        openssl pkcs8 -topk8 -in plain -v2 aes256 -passout pass:sesame -outform DER | openssl base64 -A > base64
        openssl rsa -in plain -pubout -out public
        openssl rsa -in plain -pubout -outform DER | openssl dgst -sha256 -binary | openssl base64 -A > fingerprint";
    assert!(Command::new("sh").args(["-ec", script]).current_dir(&folder).output().unwrap().status.success());
    folder
});

pub fn path(name: &str) -> String {
    FOLDER.path().join(name).display().to_string()
}

pub fn text(name: &str) -> String {
    std::fs::read_to_string(path(name)).unwrap()
}

/// The claims of a JSON Web Token, which this key must have signed.
pub fn verified_claims(token: &str) -> Value {
    let (message, signature) = token.rsplit_once('.').unwrap();
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("message"), message).unwrap();
    std::fs::write(folder.path().join("signature"), BASE64_URL_SAFE_NO_PAD.decode(signature).unwrap()).unwrap();
    let arguments = ["dgst", "-sha256", "-verify", &path("public"), "-signature", "signature", "message"];
    assert!(Command::new("openssl").args(arguments).current_dir(&folder).output().unwrap().status.success());
    serde_json::from_slice(&BASE64_URL_SAFE_NO_PAD.decode(message.split_once('.').unwrap().1).unwrap()).unwrap()
}
