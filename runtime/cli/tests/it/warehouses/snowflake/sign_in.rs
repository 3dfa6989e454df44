//! The sign-ins that need a person, another provider or a cloud's identity, on scripted servers.

use base64::prelude::*;
use rabbet_test_support::http_server::{Answer, HttpServer, Received};
use serde_json::{Value, json};

use super::{output, project_on};
use crate::support::{Project, overlaid};
use crate::warehouses::browser::{kept_token, rabbet_at_a_desk};

const LOGIN: &str = "/session/v1/login-request";
const PROVIDER: &str = "/session/authenticator-request";
const MODELS: [&str; 4] = ["a", "b", "c", "d"];

fn success(data: Value) -> Answer {
    Answer::json(json!({"success": true, "data": data}))
}

/// Takes any sign-in, and gives any statement an empty result.
fn anything(_: &Received) -> Answer {
    let columns = [json!({"name": "name", "type": "text"})];
    success(json!({"token": "t", "idToken": "earned-id", "mfaToken": "earned-mfa", "rowtype": columns, "rowset": []}))
}

fn project(server: &HttpServer, fields: Value) -> Project {
    let mut output = overlaid(output(&server.port.to_string()), fields);
    output["threads"] = json!(MODELS.len());
    MODELS.iter().fold(project_on(&output), |project, name| project.with_model(name, "select 1 as id"))
}

fn logins(server: &HttpServer) -> Vec<Value> {
    server.received(LOGIN).iter().map(|login| login.json()["data"].clone()).collect()
}

#[test]
fn a_browser_opens_once_for_all_threads_and_the_next_run() {
    let server = HttpServer::start(|request| match request.path.as_str() {
        PROVIDER => {
            let port = request.json()["data"]["BROWSER_MODE_REDIRECT_PORT"].as_str().unwrap().to_owned();
            success(json!({"ssoUrl": format!("http://127.0.0.1:{port}/?token=from-page"), "proofKey": "proof"}))
        }
        _ => anything(request),
    });
    let project = project(&server, json!({"authenticator": "externalbrowser", "password": null}));
    rabbet_at_a_desk(&project, "run").exits_with(0);
    rabbet_at_a_desk(&project, "run").exits_with(0).omits("browser");
    let logins = logins(&server);
    assert_eq!([&logins[0]["TOKEN"], &logins[0]["PROOF_KEY"]], ["from-page", "proof"]);
    assert!(logins[1..].iter().all(|it| it["AUTHENTICATOR"] == "ID_TOKEN" && it["TOKEN"] == "earned-id"));
    assert_eq!((server.received(PROVIDER).len(), kept_token(&project).as_str()), (1, "earned-id"));
}

#[test]
fn only_the_first_sign_in_with_mfa_lacks_the_token_that_spares_a_push() {
    let server = HttpServer::start(anything);
    let project = project(&server, json!({"authenticator": "username_password_mfa"}));
    for _ in 0..2 {
        rabbet_at_a_desk(&project, "run").exits_with(0);
    }
    let logins = logins(&server);
    assert_eq!(
        (logins[0].get("TOKEN"), &logins[0]["SESSION_PARAMETERS"]["CLIENT_REQUEST_MFA_TOKEN"]),
        (None, &json!(true))
    );
    assert!(logins[1..].iter().all(|login| login["TOKEN"] == "earned-mfa"));
    assert_eq!(kept_token(&project), "earned-mfa");
}

#[test]
fn okta_gets_the_password_only_if_it_is_the_profiles_own_and_snowflake_gets_its_page() {
    let folder = tempfile::tempdir().unwrap();
    let (okta, authority) = HttpServer::start_tls(folder.path(), |request| match request.query("back") {
        Some(back) => Answer::new(200, format!(r#"<form method="post" action="http&#x3a;//{back}/fed/login">"#)),
        None => Answer::json(json!({"cookieToken": "once"})),
    });
    let own = format!("https://localhost:{}", okta.port);
    let named = own.clone();
    let server = HttpServer::start(move |request| match request.path.as_str() {
        PROVIDER => {
            let page = format!("{named}/sso?back={}", request.header("Host").unwrap());
            success(json!({"tokenUrl": format!("{named}/authn"), "ssoUrl": page}))
        }
        _ => anything(request),
    });
    let run = |authenticator: &str| {
        let trust = [("REQUESTS_CA_BUNDLE", authority.to_str().unwrap())];
        project(&server, json!({"authenticator": authenticator})).rabbet_with_env("run", &trust)
    };
    run("https://localhost:1").exits_with(2).prints("another Okta");
    assert!(okta.received("/").is_empty());

    run(&own).exits_with(0);
    assert_eq!(okta.received("/authn")[0].json(), json!({"username": "ann", "password": "hunter2"}));
    assert_eq!(okta.received("/sso")[0].query("onetimetoken").unwrap(), "once");
    let login = &logins(&server)[0];
    assert!(login["RAW_SAML_RESPONSE"].as_str().unwrap().contains("/fed/login") && login.get("PASSWORD").is_none());
}

#[test]
#[ignore = "needs a network with only loopback: scripts/test-warehouse snowflake"]
fn a_workload_signs_in_with_its_clouds_proof() {
    let metadata = HttpServer::start(|request| match request.path.as_str() {
        "/azure" => Answer::json(json!({"access_token": "from-azure"})),
        "/latest/meta-data/placement/region" => Answer::new(200, "eu-west-1"),
        "/latest/meta-data/iam/security-credentials/role" => Answer::json(json!({
            "AccessKeyId": "KEY", "SecretAccessKey": "hunter2", "Token": "session", "Expiration": "2999-01-01T00:00:00Z",
        })),
        path if path.starts_with("/latest") => Answer::new(200, "role"),
        _ => Answer::new(200, format!("for-{}", request.query("audience").unwrap())),
    });
    let (host, azure) = (format!("127.0.0.1:{}", metadata.port), format!("{}/azure", metadata.url));
    let variables = [
        ("SNOWFLAKE_WIF_ALLOWED_HOST_SUFFIXES", "127.0.0.1"),
        ("GCE_METADATA_HOST", &host),
        ("AWS_EC2_METADATA_SERVICE_ENDPOINT", &metadata.url),
        ("IDENTITY_ENDPOINT", &azure),
        ("IDENTITY_HEADER", "secret"),
    ];
    let proof = |provider: &str| {
        let server = HttpServer::start(anything);
        let fields =
            json!({"authenticator": "workload_identity", "workload_identity_provider": provider, "token": "given"});
        project(&server, fields).rabbet_with_env("run", &variables).exits_with(0);
        let login = &logins(&server)[0];
        assert_eq!([&login["AUTHENTICATOR"], &login["PROVIDER"]], ["WORKLOAD_IDENTITY", provider]);
        login["TOKEN"].as_str().unwrap().to_owned()
    };
    assert_eq!(["OIDC", "GCP", "AZURE"].map(proof), ["given", "for-snowflakecomputing.com", "from-azure"]);
    let signed: Value = serde_json::from_slice(&BASE64_STANDARD.decode(proof("AWS")).unwrap()).unwrap();
    assert!(signed["url"].as_str().unwrap().starts_with("https://sts.eu-west-1."), "{signed}");
    let signature = signed["headers"]["authorization"].as_str().unwrap();
    assert!(signature.contains("Credential=KEY/") && signature.contains("x-snowflake-audience"), "{signature}");
    assert!(!signed.to_string().contains("hunter2"));
}
