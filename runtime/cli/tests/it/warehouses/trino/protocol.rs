//! The Trino adapter on scripted servers: signing in, links elsewhere, and statements that never end.

use rabbet_test_support::http_server::{Answer, HttpServer, Received};
use serde_json::{Value, json};

use crate::support::{Project, overlaid};
use crate::warehouses::elsewhere::project_on;

const ASK: &str = "run-operation ask";

fn asking(url: &str, fields: Value) -> Project {
    let output = json!({"type": "trino", "host": url, "port": 1, "user": "ann", "catalog": "c", "schema": "s"});
    let ask = "{% macro ask() %}{% do print('found %s' % run_query('select 7')[0][0]) %}{% endmacro %}";
    project_on(&overlaid(output, fields)).with_file("macros/ask.sql", ask)
}

fn last_page() -> Answer {
    let column = json!({"name": "n", "type": "bigint", "typeSignature": {"rawType": "bigint"}});
    Answer::json(json!({"id": "q", "columns": [column], "data": [[7]]}))
}

fn page_before(next: &str) -> Answer {
    Answer::json(json!({"id": "q", "nextUri": next}))
}

#[test]
fn each_method_sends_its_own_credential() {
    for (fields, sent) in [
        (json!({"method": "ldap", "password": "pw"}), Some("Basic YW5uOnB3")),
        (json!({"method": "ldap", "password": ""}), Some("Basic YW5uOg==")),
        (json!({"method": "jwt", "jwt_token": "abc.def"}), Some("Bearer abc.def")),
        (json!({"password": "pw"}), None),
    ] {
        let server = HttpServer::start(|_| last_page());
        asking(&server.url, fields).rabbet(ASK).exits_with(0).prints("found 7");
        let request = &server.received("/v1/statement")[0];
        assert_eq!((request.header("Authorization"), request.header("X-Trino-User")), (sent, Some("ann")));
    }
    asking("127.0.0.1", json!({"method": "kerberos"}))
        .rabbet(ASK)
        .exits_with(2)
        .prints("not support `method: kerberos`");
}

#[test]
fn a_person_signs_in_once_at_the_page_that_the_server_names() {
    let server = HttpServer::start(|request: &Received| match (&*request.path, request.header("Authorization")) {
        ("/token/1", _) => Answer::json(json!({"nextUri": "/token/2"})),
        ("/token/2", _) => Answer::json(json!({"token": "granted-to-a-person"})),
        (_, Some("Bearer granted-to-a-person")) => last_page(),
        _ => Answer::new(401, "")
            .header("WWW-Authenticate", r#"Bearer x_redirect_server="/page", x_token_server="/token/1""#),
    });
    let project = asking(&server.url, json!({"method": "oauth_console"}));
    let cache = project.path("cache").display().to_string();
    let first = project.rabbet_with_env(ASK, &[("XDG_CACHE_HOME", &cache)]).exits_with(0).prints("found 7");
    assert!(first.stderr.contains(&format!("{}/page", server.url)));
    project.rabbet_with_env(ASK, &[("XDG_CACHE_HOME", &cache)]).exits_with(0);
    assert_eq!(server.received("/token/1").len(), 1);
    assert!(!project.read("logs/dbt.log").contains("granted-to-a-person"));
}

#[test]
fn a_page_elsewhere_is_fetched_only_if_allowed_and_then_without_credentials() {
    let other = HttpServer::start(|_| last_page());
    let next = format!("{}/page", other.url);
    let server = HttpServer::start(move |_| page_before(&next));
    let signed_in = json!({"method": "ldap", "password": "pw"});
    asking(&server.url, signed_in.clone()).rabbet(ASK).exits_with(1).prints("`allowed_hosts`");
    assert!(other.received("/").is_empty());

    asking(&server.url, overlaid(signed_in, json!({"allowed_hosts": [other.url]}))).rabbet(ASK).exits_with(0);
    assert_eq!(other.received("/page")[0].header("Authorization"), None);
}

#[test]
fn an_endless_statement_ends_with_an_error_and_is_cancelled() {
    let server = HttpServer::start(|request: &Received| {
        std::thread::sleep(std::time::Duration::from_millis(60));
        if request.method == "DELETE" { Answer::new(204, "") } else { page_before("/again") }
    });
    let run = asking(&server.url, json!({"statement_timeout_seconds": 1})).rabbet(ASK);
    run.exits_with(1).prints("did not end within 1 seconds");
    assert_eq!(server.received("/again").last().unwrap().method, "DELETE");
}

#[test]
fn a_statement_that_may_have_run_is_not_sent_again_but_a_page_is() {
    let server = HttpServer::start(|_| Answer::new(502, "bad gateway"));
    asking(&server.url, json!({})).rabbet(ASK).exits_with(1).prints("may have run");
    assert_eq!(server.received("/v1/statement").len(), 1);

    let server = HttpServer::start(|request: &Received| match (&*request.path, request.repeat) {
        ("/v1/statement", 0) => Answer::busy(503),
        ("/v1/statement", _) => page_before("/page").header("Set-Cookie", "route=b; Path=/"),
        (_, 0) => Answer::new(502, ""),
        _ => last_page(),
    });
    asking(&server.url, json!({})).rabbet(ASK).exits_with(0).prints("found 7");
    assert_eq!(server.received("/page")[1].header("Cookie"), Some("route=b"));
}
