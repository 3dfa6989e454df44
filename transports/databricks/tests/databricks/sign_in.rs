//! Signing in with another provider's identity.

use super::*;

fn granted() -> Answer {
    Answer::json(json!({"access_token": "granted", "expires_in": 3600}))
}

/// A workspace that is its own Entra too, and knows no secret of its own.
fn on_azure(tenants_host: Option<String>) -> HttpServer {
    workspace(move |request| match request.path.as_str() {
        "/aad/auth" => {
            let host = tenants_host.clone().unwrap_or_else(|| format!("http://{}", request.header("Host").unwrap()));
            Answer::new(302, "").header("Location", &format!("{host}/tenant/oauth2/authorize?a=b"))
        }
        "/tenant/oauth2/token" => granted(),
        "/oidc/v1/token" => Answer::new(401, r#"{"error": "invalid_client"}"#),
        _ => seven(),
    })
}

#[test]
fn a_secret_of_entras_signs_in_under_either_name() {
    for prefix in ["azure_", ""] {
        let server = on_azure(None);
        let fields =
            json!({"token": null, format!("{prefix}client_id"): "id", format!("{prefix}client_secret"): "sesame"});
        try_connect(&server.url, fields).unwrap().exec("select 7");
        assert_eq!(server.received("/tenant")[0].form("client_secret").unwrap(), "sesame");
        assert_eq!(submissions(&server)[0].header("Authorization"), Some("Bearer granted"));
    }
}

#[test]
fn a_secret_goes_to_no_other_host_than_entras() {
    let stranger = HttpServer::start(|_| granted());
    let server = on_azure(Some(stranger.url.clone()));
    let fields = json!({"token": null, "azure_client_id": "id", "azure_client_secret": "sesame"});
    assert!(try_connect(&server.url, fields).err().unwrap().message.contains("names no tenant"));
    assert!(stranger.received("/").is_empty());
}

#[test]
fn a_token_in_a_file_is_traded_for_the_workspaces() {
    let server = workspace(|request| if request.path == "/oidc/v1/token" { granted() } else { seven() });
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "from-the-job\n").unwrap();
    let fields =
        json!({"token": null, "auth_type": "file-oidc", "client_id": "id", "oidc_token_filepath": file.path()});
    try_connect(&server.url, fields).unwrap().exec("select 7");
    let exchange = &server.received("/oidc")[0];
    assert_eq!(["subject_token", "client_id"].map(|name| exchange.form(name).unwrap()), ["from-the-job", "id"]);
    assert_eq!(submissions(&server)[0].header("Authorization"), Some("Bearer granted"));
}
