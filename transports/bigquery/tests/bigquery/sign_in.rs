use rabbet_test_support::http_server::closed_port;
use rabbet_test_support::{Queries, keys};
use rabbet_transport::{Cell, Fetch};

use super::*;

fn granting(seconds: u32) -> HttpServer {
    HttpServer::start(move |it| {
        Answer::json(json!({"access_token": format!("access-{}", it.repeat), "expires_in": seconds}))
    })
}

fn refreshing(tokens: &HttpServer) -> Value {
    json!({"refresh_token": "hunter2-refresh", "client_id": "id", "client_secret": "hunter2-secret", "token_uri": tokens.url})
}

fn bearers(server: &HttpServer) -> Vec<String> {
    let sent = server.received("/bigquery");
    let mut bearers: Vec<_> =
        sent.iter().map(|it| it.header("Authorization").unwrap().replace("Bearer ", "")).collect();
    bearers.dedup();
    bearers
}

#[test]
fn a_service_account_signs_for_one_token_that_serves_every_request() {
    let (tokens, server) = (granting(3600), serve(|_| page(&[7], 1, None)));
    let account = json!({
        "type": "service_account", "client_email": "robot@example.com", "private_key": keys::text("plain"),
        "token_uri": tokens.url,
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, account.to_string()).unwrap();
    let in_file = json!({"method": "service-account", "keyfile": file.path()});
    for profile in [in_file, json!({"method": "service-account-json", "keyfile_json": account})] {
        connect_with(&server.url, profile).unwrap().exec("select 7");
    }
    assert_eq!(bearers(&server), ["access-0", "access-1"]);
    let claims = keys::verified_claims(&tokens.received("/")[0].form("assertion").unwrap());
    assert_eq!(claims["iss"], "robot@example.com");
    assert!(claims["scope"].as_str().unwrap().contains("/auth/bigquery"));
}

#[test]
fn a_token_is_renewed_when_it_expires_and_when_it_is_refused() {
    let (tokens, server) = (granting(0), serve(|_| page(&[7], 1, None)));
    connect_with(&server.url, refreshing(&tokens)).unwrap().exec("select 7");
    assert_eq!(bearers(&server), ["access-1", "access-2", "access-3"]);
    assert_eq!(tokens.received("/")[0].form("refresh_token").unwrap(), "hunter2-refresh");

    let server = serve(|request| match request.header("Authorization") {
        Some("Bearer access-0") => refusal(401, "authError", ""),
        _ => page(&[7], 1, None),
    });
    assert_eq!(connect_with(&server.url, refreshing(&granting(3600))).unwrap().cell("select 7"), Cell::Int(7));
    assert_eq!(bearers(&server), ["access-0", "access-1"]);
}

#[test]
fn an_impersonated_account_runs_the_jobs() {
    let accounts = HttpServer::start(|_| Answer::json(json!({"accessToken": "borrowed-token"})));
    let server = serve(|_| page(&[7], 1, None));
    let profile =
        json!({"impersonate_service_account": "a@example.com", "service_account_impersonation_url": accounts.url});
    connect_with(&server.url, profile).unwrap().exec("select 7");
    assert_eq!(accounts.received("/")[0].header("Authorization").unwrap(), "Bearer hunter2-token");
    assert_eq!(bearers(&server), ["borrowed-token"]);
}

#[test]
fn a_token_of_entras_is_traded_for_one_of_the_pools() {
    let entra = HttpServer::start(|_| Answer::json(json!({"access_token": "from-entra"})));
    let (pool, server) = (granting(3600), serve(|_| page(&[7], 1, None)));
    let profile = json!({
        "method": "external-oauth-wif", "workload_pool_provider_path": "//pool", "token_uri": pool.url,
        "token_endpoint": {"type": "entra", "request_url": entra.url, "request_data": "client_id=robot"},
    });
    connect_with(&server.url, profile).unwrap().exec("select 7");
    assert_eq!(entra.received("/")[0].form("client_id").unwrap(), "robot");
    let exchange = &pool.received("/")[0];
    assert_eq!(["subject_token", "audience"].map(|name| exchange.form(name).unwrap()), ["from-entra", "//pool"]);
    assert_eq!(bearers(&server), ["access-0"]);
}

#[test]
fn a_failed_sign_in_says_what_to_fix() {
    let refusing = HttpServer::start(|_| refusal(401, "authError", "hunter2-token is wrong"));
    let revoked = HttpServer::start(|_| Answer::new(400, r#"{"error": "invalid_grant"}"#));
    let cases = [
        (refusing.url.clone(), json!({}), "renew the profile's `token`"),
        (refusing.url.clone(), refreshing(&revoked), "invalid_grant"),
        (refusing.url.clone(), json!({"method": "external-oauth-wif"}), "`method: external-oauth-wif`"),
        (refusing.url.clone(), json!({"method": "service-account", "keyfile": "hunter2"}), "`keyfile` cannot be read"),
        (format!("http://127.0.0.1:{}", closed_port()), json!({}), "cannot be reached"),
    ];
    for (url, profile, advice) in cases {
        let error =
            connect_with(&url, profile).and_then(|mut it| it.run("select 1", Fetch::All)).unwrap_err().to_string();
        assert!(error.contains(advice) && !error.contains("hunter2"), "{error}");
    }
    assert_eq!(starts(&refusing).len(), 1);
}
