//! Each `sslmode`, against each kind of certificate.

use std::process::Command;

use parking_lot::{Mutex, MutexGuard};
use rabbet_test_support::open;
use rabbet_test_support::{statement_method, stream_into};
use rabbet_transport::Cell;
use rabbet_transport_postgres::PROTOCOL;
use serde_json::{Value, json};

use crate::server::SERVER;
use rabbet_test_support::Queries;

/// Makes the server show a certificate, until the guard is dropped.
fn present(certificate: &str, newest_protocol: &str) -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    let turn = TURN.lock();
    SERVER.configure(&[
        ("ssl_cert_file", &SERVER.file(&format!("{certificate}.crt"))),
        ("ssl_key_file", &SERVER.file(&format!("{certificate}.key"))),
        ("ssl_max_protocol_version", newest_protocol),
        ("ssl_ecdh_curve", "prime256v1"),
        ("ssl_ciphers", "HIGH"),
    ]);
    turn
}

/// Whether the connection is encrypted, or why there is none.
fn encrypted(changes: Value) -> Result<bool, String> {
    let mut db = SERVER.connect(changes).map_err(|error| error.to_string())?;
    Ok(db.cell("select ssl from pg_stat_ssl where pid = pg_backend_pid()") == Cell::Bool(true))
}

fn verified(mode: &str, host: &str, root: &str) -> Result<bool, String> {
    encrypted(json!({"sslmode": mode, "host": host, "sslrootcert": SERVER.file(&format!("{root}.crt"))}))
}

#[test]
fn allow_and_prefer_fall_back_and_the_other_modes_do_not() {
    let _turn = present("modern", "TLSv1.3");
    let outcomes =
        |mode| ["admin", "encrypted", "unencrypted"].map(|user| encrypted(json!({"sslmode": mode, "user": user})).ok());
    assert_eq!(outcomes("disable"), [Some(false), None, Some(false)]);
    assert_eq!(outcomes("allow"), [Some(false), Some(true), Some(false)]);
    assert_eq!(outcomes("prefer"), [Some(true), Some(true), Some(false)]);
    assert_eq!(outcomes("require"), [Some(true), Some(true), None]);
    for (mode, user) in [("prefer", "encrypted"), ("prefer", "unencrypted"), ("allow", "encrypted")] {
        let error = encrypted(json!({"sslmode": mode, "user": user, "password": "guess"})).unwrap_err();
        assert!(error.contains("password authentication failed"), "{error}");
    }
}

#[test]
fn require_refuses_a_server_without_tls() {
    let _turn = present("modern", "TLSv1.3");
    SERVER.configure(&[("ssl", "off")]);
    let outcomes = ["prefer", "require"].map(|mode| encrypted(json!({"sslmode": mode})));
    SERVER.configure(&[("ssl", "on")]);
    assert_eq!(outcomes[0], Ok(false));
    assert!(outcomes[1].as_ref().unwrap_err().contains("does not offer TLS"));
}

#[test]
fn the_issuer_and_the_name_are_checked_as_libpq_checks_them() {
    for (certificate, root) in [("modern", "root"), ("plain", "root"), ("self", "self")] {
        for protocol in ["TLSv1.2", "TLSv1.3"] {
            let _turn = present(certificate, protocol);
            assert_eq!(encrypted(json!({"sslmode": "require"})), Ok(true), "{certificate}");
            assert_eq!(verified("verify-full", "localhost", root), Ok(true), "{certificate}");
            assert_eq!(verified("verify-ca", "127.0.0.1", root), Ok(true), "{certificate}");
            // Only `modern` has the address, as its common name.
            assert_eq!(verified("verify-full", "127.0.0.1", root).is_ok(), certificate == "modern", "{certificate}");
            for mode in ["require", "verify-ca", "verify-full"] {
                let error = verified(mode, "localhost", "other_root").unwrap_err();
                assert!(error.contains("certificate"), "{certificate}, {mode}: {error}");
            }
        }
    }
}

/// Whether libpq connects to the server as if it were `host`.
fn psql_connects(mode: &str, host: &str, root: &str) -> bool {
    let (port, root) = (SERVER.port, SERVER.file(&format!("{root}.crt")));
    let server = format!("host={host} hostaddr=127.0.0.1 port={port} sslmode={mode} sslrootcert={root}");
    let mut psql = Command::new("psql");
    psql.args(["-Xc", "", &format!("{server} user=clear password=pässword dbname=postgres")]);
    psql.output().unwrap().status.success()
}

#[test]
fn a_chain_is_taken_and_refused_as_by_libpq() {
    const HOST: &str = "db.corp.test";
    let cases = [
        ("under_old_style", "old_style", HOST, None),
        ("under_lapsed", "lapsed", HOST, Some("`CN=lapsed` expired")),
        ("under_lapsed", "renewed", HOST, None),
        ("under_no_authority", "no_authority", HOST, Some("may not issue")),
        ("under_no_signer", "no_signer", HOST, Some("may not issue")),
        ("under_for_clients", "for_clients", HOST, Some("not meant for servers")),
        ("under_unknown", "unknown", HOST, Some("critical extension")),
        ("under_shallow", "shallow", HOST, None),
        ("under_corp", "corp", HOST, None),
        ("under_corp", "under_corp", HOST, Some("no trusted root")),
        ("under_not_corp", "not_corp", HOST, Some("may not vouch")),
        ("under_one_firm", "one_firm", HOST, Some("may not vouch")),
        ("of_firm", "one_firm", HOST, None),
        ("common_inside", "corp", HOST, None),
        ("common_outside", "corp", "db.other.test", Some("may not vouch")),
        ("common_alike", "corp", "db.evilcorp.test", Some("may not vouch")),
        ("common_excluded", "not_corp", HOST, Some("may not vouch")),
        ("address_inside", "corp", "10.1.2.3", None),
        ("address_inside", "corp", "10.1.2.4", Some("does not name")),
        ("address_outside", "corp", "11.1.2.3", Some("may not vouch")),
        ("wildcard", "root", HOST, None),
        ("wildcard", "root", "a.db.corp.test", Some("does not name")),
        ("client_only", "client_only", HOST, Some("not meant for servers")),
        ("signer_only", "root", HOST, Some("not meant for servers")),
        ("netscape_client", "root", HOST, Some("not meant for servers")),
        ("through_link", "root", HOST, None),
        ("through_link", "link", HOST, Some("no trusted root")),
        ("through_lapsed_link", "root", HOST, Some("expired")),
        ("through_server_link", "root", HOST, Some("may not issue")),
        ("through_deep_link", "shallow", HOST, Some("fewer authorities")),
        ("through_limited_link", "root", HOST, Some("may not vouch")),
        ("bare", "root", HOST, Some("no trusted root")),
        ("bare", "link_and_root", HOST, None),
    ];
    for (certificate, root, host, fault) in cases {
        let _turn = present(certificate, "TLSv1.3");
        for mode in ["verify-ca", "verify-full"] {
            let fault = fault.filter(|fault| mode == "verify-full" || *fault != "does not name");
            assert_eq!(psql_connects(mode, host, root), fault.is_none(), "psql, {certificate}, {root}, {mode}");
            let refusal = refusal_as(mode, host, root);
            let is_right = refusal.as_ref().map(|text| fault.is_some_and(|fault| text.contains(fault)));
            assert_eq!(is_right, fault.map(|_| true), "{certificate}, {root}, {mode}: {refusal:?}");
        }
    }
}

/// Only a variable can send a connection for `host` to another address, so a process of its own connects.
fn refusal_as(mode: &str, host: &str, root: &str) -> Option<String> {
    let slots = json!({
        "host": host, "port": SERVER.port, "user": "clear", "password": "pässword", "database": "postgres",
        "sslmode": mode, "sslrootcert": SERVER.file(&format!("{root}.crt")), "retries": 0,
    });
    let mut child = Command::new(std::env::current_exe().unwrap());
    child.args(["--exact", "tls::a_host_can_have_another_address", "--nocapture"]);
    let output = child.env("PGHOSTADDR", "127.0.0.1").env("SLOTS", slots.to_string()).output().unwrap();
    (!output.status.success()).then(|| String::from_utf8(output.stderr).unwrap())
}

#[test]
fn a_host_can_have_another_address() {
    if let Ok(slots) = std::env::var("SLOTS") {
        open(&PROTOCOL, serde_json::from_str(&slots).unwrap()).connect().unwrap();
    } else {
        let _turn = present("wildcard", "TLSv1.3");
        assert_eq!(refusal_as("verify-full", "any.corp.test", "root"), None);
    }
}

#[test]
fn the_curve_p521_serves_for_keys_and_for_their_exchange() {
    for (certificate, curve) in [("p521", "prime256v1"), ("p521", "secp521r1"), ("rsa", "secp521r1")] {
        for protocol in ["TLSv1.2", "TLSv1.3"] {
            let _turn = present(certificate, protocol);
            SERVER.configure(&[("ssl_ecdh_curve", curve)]);
            assert_eq!(encrypted(json!({"sslmode": null})), Ok(true), "{certificate}, {curve}, {protocol}");
            assert_eq!(verified("verify-full", "localhost", certificate), Ok(true));
        }
    }
}

#[test]
fn what_only_libpq_can_encrypt_is_not_sent_in_plain_text() {
    for (certificate, ciphers) in [("pss", "HIGH"), ("rsa", "AES128-SHA256")] {
        let _turn = present(certificate, "TLSv1.2");
        SERVER.configure(&[("ssl_ciphers", ciphers)]);
        assert!(psql_connects("require", "localhost", certificate));
        assert!(encrypted(json!({"sslmode": null})).unwrap_err().contains("sslmode: disable"));
    }
}

#[test]
fn prefer_goes_on_in_plain_text_where_libpq_would() {
    let _turn = present("modern", "TLSv1.3");
    assert_eq!(verified("prefer", "localhost", "other_root"), Ok(false));
}

#[test]
fn a_common_name_does_not_outrank_the_alternative_names() {
    let _turn = present("misnamed", "TLSv1.3");
    assert!(verified("verify-full", "localhost", "root").unwrap_err().contains("does not name the host"));
}

#[test]
fn an_expired_certificate_is_refused() {
    let _turn = present("expired", "TLSv1.3");
    assert!(verified("verify-ca", "localhost", "root").unwrap_err().to_lowercase().contains("expired"));
}

#[test]
fn the_systems_roots_do_not_vouch_for_a_private_one() {
    let _turn = present("modern", "TLSv1.3");
    let error = encrypted(json!({"sslmode": null, "host": "localhost", "sslrootcert": "system"})).unwrap_err();
    assert!(error.contains("no trusted root"), "{error}");
}

#[test]
fn a_client_certificate_signs_in() {
    let _turn = present("modern", "TLSv1.3");
    let mut profile = json!({"sslmode": "require", "user": "certified", "password": null});
    assert!(encrypted(profile.clone()).unwrap_err().contains("client certificate"));
    (profile["sslcert"], profile["sslkey"]) = (SERVER.file("client.crt").into(), SERVER.file("client.key").into());
    assert_eq!(encrypted(profile), Ok(true));
}

#[test]
fn bulk_data_and_cancels_cross_tls() {
    let _turn = present("modern", "TLSv1.3");
    let mut db = SERVER.connect(json!({"sslmode": "require"})).unwrap();
    db.exec("create temp table t (word text)");
    let word = "x".repeat(3 << 20);
    let mut load = stream_into(&mut *db, &statement_method("copy t from stdin"));
    load.row(&mut [Some(word.as_str())].into_iter()).unwrap();
    load.finish().unwrap();
    db.cancel_handle().cancel().unwrap();
    assert!(db.cell("select word from t") == Cell::Text(word));
}
