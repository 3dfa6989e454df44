//! Redshift, on Postgres behind a translator, with a scripted server for AWS's API.

use rabbet_test_support::http_server::{Answer, HttpServer, Received};
use serde_json::{Value, json};

use super::elsewhere::{self, project_on, row};
use super::oracle::assert_builds_as_dbt;
use crate::support::{Project, overlaid};

const WHO: &str = "show --quiet --output json --inline \"select current_setting('redshift.signed_in') as who\"";

fn stand_in(schema: &str) -> Value {
    let port: u16 = std::env::var("REDSHIFT_PORT").unwrap().parse().unwrap();
    json!({
        "type": "redshift", "host": "127.0.0.1", "port": port, "user": "sha_user", "password": "password", "dbname": "dev",
        "schema": schema, "sslmode": "disable", "threads": 2,
    })
}

fn changed(fields: Value) -> Project {
    let output = overlaid(stand_in("shop"), fields);
    project_on(&output)
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse redshift"]
fn the_oracle_agrees() {
    assert_builds_as_dbt("redshift", stand_in, |_| false);
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse redshift"]
fn the_suite_passes() {
    println!("{}", project_on(&stand_in("shop")).rabbet("adapter test").exits_with(0).stdout);
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse redshift"]
fn own_cases_and_extracts_pass() {
    elsewhere::passes_own_cases(&stand_in("shop"), "redshift");
    elsewhere::is_target_and_origin_of_extracts(&stand_in("copied"));
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse redshift"]
fn the_stand_in_refuses_what_redshift_lacks() {
    changed(json!({})).rabbet("show --inline 'select * from (values (1)) as t (a)'").prints("does not support values");
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse redshift"]
fn a_password_is_never_sent_without_tls_unless_the_profile_says_so() {
    assert_eq!(row(&changed(json!({"user": "plain"})), "select 1 as one"), json!({"one": 1}));
    changed(json!({"password": "wrong"})).rabbet("debug").exits_with(1).prints("Redshift at 127.0.0.1");
    changed(json!({"sslmode": null})).rabbet("debug").exits_with(1).prints("does not offer TLS");
    changed(json!({"method": "browser_identity_center"})).rabbet("debug").exits_with(1).prints("does not support");
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse redshift"]
fn a_session_has_the_profiles_role() {
    assert_eq!(row(&changed(json!({"role": "Ann"})), "select current_user as who"), json!({"who": "ann"}));
}

#[test]
#[ignore = "needs a stand-in: scripts/test-warehouse redshift"]
fn iam_trades_each_kind_of_key_for_a_password() {
    let aws = HttpServer::start(|request: &Received| {
        let signature = request.header("Authorization").unwrap();
        let key = signature.split(['=', '/']).nth(1).unwrap();
        let Some(action) = request.form("Action") else {
            return Answer::json(
                json!({"dbUser": format!("{key}:{}", request.json()["workgroupName"].as_str().unwrap()), "dbPassword": "password"}),
            );
        };
        let user = format!("{key}:{}", request.form("DbUser").unwrap_or("role".into()));
        let result =
            format!("<{action}Result><DbUser>{user}</DbUser><DbPassword>password</DbPassword></{action}Result>");
        Answer::new(200, format!("<{action}Response>{result}<ResponseMetadata/></{action}Response>"))
    });
    let signed_in_as = |mut fields: Value, variables: &[(&str, &str)]| {
        (fields["password"], fields["region"], fields["cluster_id"]) = (Value::Null, json!("eu-west-1"), json!("main"));
        let project = changed(fields)
            .with_file("keys", "[etl]\naws_access_key_id = FILED\naws_secret_access_key = from-a-file\n");
        let (keys, absent) = (project.path("keys").display().to_string(), project.path("absent").display().to_string());
        let places = [("AWS_SHARED_CREDENTIALS_FILE", &*keys), ("AWS_CONFIG_FILE", &absent)];
        let endpoints = ["AWS_ENDPOINT_URL", "AWS_EC2_METADATA_SERVICE_ENDPOINT"].map(|name| (name, &*aws.url));
        let run = project.rabbet_with_env(WHO, &[&places, &endpoints, variables].concat()).exits_with(0);
        serde_json::from_str::<Value>(&run.stdout).unwrap()["show"][0]["who"].clone()
    };
    let given = json!({"method": "iam", "user": "ann", "access_key_id": "GIVEN", "secret_access_key": "in-the-profile", "db_groups": ["etl"]});
    assert_eq!(signed_in_as(given, &[]), "GIVEN:ann");
    let first = &aws.received("/")[0];
    assert!(first.header("Authorization").unwrap().contains("/eu-west-1/redshift/aws4_request"));
    assert_eq!(
        ["ClusterIdentifier", "DbName", "DbGroups.DbGroup.1"].map(|it| first.form(it).unwrap()),
        ["main", "dev", "etl"]
    );

    let variables = [("AWS_ACCESS_KEY_ID", "SET"), ("AWS_SECRET_ACCESS_KEY", "from-a-variable")];
    assert_eq!(signed_in_as(json!({"method": "iam_role", "iam_profile": "etl"}), &variables), "FILED:role");
    let serverless = json!({"method": "iam_role", "is_serverless": true, "serverless_work_group": "night"});
    assert_eq!(signed_in_as(serverless, &variables), "SET:night");
}
