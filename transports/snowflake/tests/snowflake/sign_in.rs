use rabbet_test_support::http_server::closed_port;
use rabbet_test_support::{Queries, keys};
use rabbet_transport::{Cell, ErrorKind};

use super::*;

fn login_of(changes: Value) -> Value {
    let server = serve(|_| number(1));
    connect_with(server.port, changes).unwrap();
    server.received(LOGIN)[0].json()["data"].clone()
}

fn refusal(port: u16, changes: Value) -> String {
    let error = connect_with(port, changes).err().unwrap().to_string();
    assert!(!error.contains("hunter2"), "{error}");
    error
}

#[test]
fn a_session_starts_with_the_profiles_role_warehouse_and_tag_and_is_ended() {
    let server = serve(|_| number(1));
    drop(connect_with(
        server.port,
        json!({"role": "a&b", "warehouse": "big", "database": "shop", "query_tag": "nightly"}),
    ));
    let login = &server.received(LOGIN)[0];
    let asked = ["roleName", "warehouse", "databaseName"].map(|name| login.query(name).unwrap());
    assert_eq!(asked, ["a&b", "big", "shop"]);
    let data = &login.json()["data"];
    assert_eq!([&data["ACCOUNT_NAME"], &data["PASSWORD"]], ["my-shop", "hunter2-password"]);
    assert_eq!(data["SESSION_PARAMETERS"]["QUERY_TAG"], "nightly");
    assert_eq!(server.received("/session")[1].query("delete").unwrap(), "true");
}

#[test]
fn a_key_in_any_usual_form_signs_a_token_that_names_its_fingerprint() {
    let forms = [
        json!({"private_key_path": keys::path("plain")}),
        json!({"private_key_path": keys::path("des3"), "private_key_passphrase": "sesame"}),
        json!({"private_key": keys::text("base64"), "private_key_passphrase": "sesame"}),
        json!({"private_key": keys::text("old").replace('\n', "\\n")}),
    ];
    for form in forms {
        let data = login_of(form);
        assert_eq!((data["AUTHENTICATOR"].as_str(), data.get("PASSWORD")), (Some("SNOWFLAKE_JWT"), None));
        let claims = keys::verified_claims(data["TOKEN"].as_str().unwrap());
        assert_eq!(claims["iss"], format!("MY-SHOP.ANN.SHA256:{}", keys::text("fingerprint")));
        assert_eq!(claims["sub"], "MY-SHOP.ANN");
        assert!(claims["exp"].as_i64().unwrap() - claims["iat"].as_i64().unwrap() < 3600);
    }
    let wrong = json!({"private_key": keys::text("des3"), "private_key_passphrase": "hunter2"});
    assert!(refusal(closed_port(), wrong).contains("passphrase does not open it"));
}

#[test]
fn a_refresh_token_buys_an_access_token_and_another_when_that_expires() {
    let server = serve(|request| match request.path.as_str() {
        "/oauth/token-request" => {
            Answer::json(json!({"access_token": format!("access-{}", request.repeat), "expires_in": 0}))
        }
        _ => number(1),
    });
    let oauth =
        json!({"authenticator": "oauth", "token": "re fresh+", "oauth_client_id": "id", "oauth_client_secret": "pw"});
    let mut connection = connect_with(server.port, oauth).unwrap();
    connection.exec("call anything()");
    connection.reset().unwrap();
    connection.exec("select 1");
    let tokens: Vec<_> = server.received(LOGIN).iter().map(|login| login.json()["data"]["TOKEN"].clone()).collect();
    assert_eq!(tokens, ["access-0", "access-1"]);
    let grant = &server.received("/oauth")[0];
    assert_eq!(
        (grant.form("refresh_token").unwrap().as_str(), grant.header("Authorization")),
        ("re fresh+", Some("Basic aWQ6cHc="))
    );
}

#[test]
fn a_token_is_sent_under_its_authenticator() {
    for (named, sent) in
        [("oauth", "OAUTH"), ("jwt", "OAUTH"), ("programmatic_access_token", "PROGRAMMATIC_ACCESS_TOKEN")]
    {
        let data = login_of(json!({"authenticator": named, "token": "given-token"}));
        assert_eq!([&data["AUTHENTICATOR"], &data["TOKEN"]], [sent, "given-token"]);
    }
}

#[test]
fn a_failed_sign_in_says_what_to_fix() {
    let server = HttpServer::start(|_| failure("390100", "Incorrect username or password was specified."));
    let wrong = refusal(server.port, json!({"connect_retries": 3}));
    assert!(wrong.contains("Incorrect username or password") && wrong.contains("`password`"), "{wrong}");
    assert_eq!(server.received(LOGIN).len(), 1, "a repeat could lock the user out");

    let down = refusal(closed_port(), json!({}));
    assert!(down.contains("cannot be reached") && down.contains("`account`"), "{down}");
    for (changes, advice) in [
        (json!({"authenticator": "kerberos"}), "`authenticator: kerberos`"),
        (json!({"authenticator": "username_password_mfa", "password": null}), "needs a `password`"),
        (json!({"authenticator": "workload_identity"}), "`workload_identity_provider` must be"),
        (
            json!({"authenticator": "workload_identity", "workload_identity_provider": "oidc", "token": "hunter2"}),
            "goes only to Snowflake",
        ),
    ] {
        assert!(refusal(server.port, changes).contains(advice), "{advice}");
    }
    assert_eq!(server.received(LOGIN).len(), 1);
}

#[test]
fn a_user_who_is_enrolled_in_mfa_gets_one_push() {
    let server = HttpServer::start(|request| match (request.path.as_str(), request.repeat) {
        (LOGIN, 0) => success(json!({"nextAction": "EXT_AUTHN_DUO_ALL", "inFlightCtx": "asked"})),
        (LOGIN, 1) => success(json!({"nextAction": "EXT_AUTHN_SUCCESS", "inFlightCtx": "approved"})),
        _ => success(json!({"token": "session"})),
    });
    connect(&server);
    let [_, push, last] = server.received(LOGIN).try_into().unwrap();
    assert_eq!([&push.json()["inFlightCtx"], &push.json()["data"]["EXT_AUTHN_DUO_METHOD"]], ["asked", "push"]);
    assert_eq!(last.json()["inFlightCtx"], "approved");
}

#[test]
fn no_password_goes_to_a_server_whose_certificate_is_not_trusted() {
    let folder = tempfile::tempdir().unwrap();
    let (server, _) = HttpServer::start_tls(folder.path(), |_| number(1));
    let error = refusal(server.port, json!({"protocol": "https", "host": "localhost"}));
    assert!(error.contains("certificate") && error.contains("SSL_CERT_FILE"), "{error}");
    assert!(server.received("/").is_empty());
}

#[test]
fn an_expired_token_is_renewed_and_the_statement_keeps_its_id() {
    let server = serve(|request| match (request.path.as_str(), request.header("Authorization").unwrap()) {
        ("/session/token-request", r#"Snowflake Token="master""#) => {
            success(json!({"sessionToken": "renewed", "masterToken": "master-2"}))
        }
        (_, r#"Snowflake Token="renewed""#) => number(7),
        _ => failure("390112", "Your session has expired."),
    });
    let mut connection = connect(&server);
    assert_eq!([connection.cell("select 7"), connection.cell("select 7")], [Cell::Int(7), Cell::Int(7)]);
    let sent = server.received(QUERY);
    assert_eq!((sent.len(), sent[0].query("requestId")), (3, sent[1].query("requestId")));
    assert_eq!(server.received(LOGIN).len(), 1);
}

#[test]
fn a_session_past_renewal_is_replaced_unless_it_held_a_transaction() {
    let expiring = || serve(|request| if request.repeat == 1 { failure("390114", "Expired.") } else { number(7) });
    let (idle, busy) = (expiring(), expiring());
    let mut connection = connect(&idle);
    connection.exec("select 1");
    assert_eq!((connection.cell("select 7"), idle.received(LOGIN).len()), (Cell::Int(7), 2));

    let mut connection = connect(&busy);
    connection.exec("begin");
    assert_eq!(connection.run("delete from t", rabbet_transport::Fetch::All).unwrap_err().kind, ErrorKind::Lost);
    assert_eq!(statements(&busy), ["begin", "delete from t"]);
}
