use rabbet_net::storage::{Bucket, Cloud, Object};
use rabbet_test_support::http_server::Received;

use super::*;

const KEY: &str = "stages/a b+ü/part_1.parquet";
const ENCODED_KEY: &str = "stages/a%20b%2B%C3%BC/part_1.parquet";

fn s3() -> Cloud {
    let (key_id, secret_key, token) = ("AKID".into(), "hunter2-secret".into(), Some("session".into()));
    Cloud::S3 { region: "eu-west-1".into(), key_id, secret_key, token }
}

fn azure() -> Cloud {
    Cloud::Azure { account: "shop".into(), sas_token: "?sv=2024&sig=hunter2%2B%3D".into() }
}

fn put(server: &HttpServer, cloud: Cloud, name: Option<&str>) -> Result<()> {
    let object = Object { key: KEY.into(), bytes: vec![7; 200_000], metadata: vec![("note", r#"{"a": 1}"#.into())] };
    let bucket = Bucket { cloud, endpoint: server.url.clone(), name: name.map(str::to_owned) };
    bucket.put(object, &Client::new(options()), &Interrupt::default())
}

/// The request that stored the file, after two that failed.
fn upload(cloud: Cloud, name: Option<&str>) -> Received {
    let server = HttpServer::start(|request| match request.repeat {
        0 => Answer::busy(503),
        1 => Answer::hang_up(),
        _ => Answer::new(200, "").header("ETag", "\"1\""),
    });
    put(&server, cloud, name).unwrap();
    let [_, _, stored] = server.received("/").try_into().unwrap();
    assert_eq!((stored.method.as_str(), &stored.body), ("PUT", &vec![7; 200_000]));
    stored
}

#[test]
fn s3_gets_a_signed_request_with_the_metadata() {
    let stored = upload(s3(), None);
    assert_eq!(stored.path, format!("/{ENCODED_KEY}"));
    assert_eq!(
        ["x-amz-meta-note", "x-amz-security-token"].map(|it| stored.header(it)),
        [Some(r#"{"a": 1}"#), Some("session")]
    );
    let signed = stored.header("Authorization").unwrap();
    for part in ["AWS4-HMAC-SHA256 Credential=AKID/", "/eu-west-1/s3/aws4_request", ";host;", ";x-amz-meta-note;"] {
        assert!(signed.contains(part), "{signed}");
    }
    assert_eq!(upload(s3(), Some("files")).path, format!("/files/{ENCODED_KEY}"));
}

#[test]
fn azure_gets_a_block_blob_under_the_signature_that_was_given() {
    let stored = upload(azure(), Some("files"));
    assert_eq!(stored.path, "/files/stages/a%20b+%C3%BC/part_1.parquet");
    assert_eq!(["sv", "sig"].map(|name| stored.query(name).unwrap()), ["2024", "hunter2+="]);
    let headers = ["x-ms-blob-type", "x-ms-meta-note", "Authorization"].map(|name| stored.header(name));
    assert_eq!(headers, [Some("BlockBlob"), Some(r#"{"a": 1}"#), None]);
}

#[test]
fn gcs_gets_the_token_whether_the_path_or_the_host_names_the_bucket() {
    for (name, start) in [(Some("files"), "/files/"), (None, "/")] {
        let stored = upload(Cloud::Gcs { access_token: "given".into() }, name);
        let path = percent_encoding::percent_decode_str(&stored.path).decode_utf8().unwrap();
        assert_eq!(path, format!("{start}{KEY}"));
        let headers = ["Authorization", "x-goog-meta-note"].map(|name| stored.header(name));
        assert_eq!(headers, [Some("Bearer given"), Some(r#"{"a": 1}"#)]);
    }
}

#[test]
fn a_refusal_gives_its_status_and_no_credential() {
    for cloud in [s3(), azure()] {
        let server = HttpServer::start(|_| Answer::new(403, "the signature hunter2 is wrong"));
        let error = put(&server, cloud, Some("files")).unwrap_err();
        assert!(error.message.contains("HTTP 403") && !format!("{error:?}").contains("hunter2"), "{error}");
        assert_eq!(server.received("/").len(), 1);
    }
}
