//! Trades an AWS identity for a database user and a short-lived password.

use std::time::{Duration, SystemTime};

use parking_lot::Mutex;
use rabbet_net::http::{Client, Interrupt, Options, Request, Resend, encode};
use rabbet_net::identity::aws::{self, Keys};
use rabbet_net::identity::aws_profile::AwsProfile;
use rabbet_report::environment;
use rabbet_transport::{Error, Fields, Result, scalar_text};
use serde::Deserialize;
use serde_json::json;

use crate::needed;

const SERVERLESS: &str = "redshift-serverless";
/// A password signs in for 15 minutes. A session outlasts it.
const REUSE_FOR: Duration = Duration::from_secs(10 * 60);

/// Locked through a call, so that many connections cause one.
#[derive(Default)]
pub struct Iam(Mutex<Option<Granted>>);

struct Granted {
    login: (String, String),
    at: SystemTime,
}

/// A call of one of AWS's APIs.
struct Call {
    service: &'static str,
    headers: Vec<(&'static str, &'static str)>,
    body: String,
}

/// A cluster's API answers in XML, and a workgroup's with the password alone, in JSON.
#[derive(Deserialize)]
struct Envelope {
    #[serde(rename = "GetClusterCredentialsResult", alias = "GetClusterCredentialsWithIAMResult")]
    result: Password,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Password {
    #[serde(alias = "dbUser")]
    db_user: String,
    #[serde(alias = "dbPassword")]
    db_password: String,
}

impl Iam {
    /// Gives the user and the password. With `as_role`, AWS names the user after the identity.
    pub fn login(&self, fields: Fields<'_>, as_role: bool) -> Result<(String, String)> {
        let mut granted = self.0.lock();
        if let Some(held) = granted.as_ref().filter(|it| it.at.elapsed().is_ok_and(|age| age < REUSE_FOR)) {
            return Ok(held.login.clone());
        }
        let (at, login) = (SystemTime::now(), ask(fields, as_role)?);
        rabbet_report::register_secret(&login.1);
        Ok(granted.insert(Granted { login, at }).login.clone())
    }
}

fn ask(fields: Fields<'_>, as_role: bool) -> Result<(String, String)> {
    let (client, interrupt) = (Client::new(Options::default()), Interrupt::on_shutdown());
    let (host, named) = (needed(fields, "host")?, fields.text("iam_profile")?);
    // As in `NAME.ID.REGION.redshift.amazonaws.com`.
    let labels: Vec<_> = host.split('.').collect();
    let is_usual_host = labels.get(3).is_some_and(|label| label.starts_with("redshift"));
    let of_host = |place: usize| is_usual_host.then(|| labels[place].to_owned());
    let call = call(fields, as_role, &host, of_host(0))?;

    let profile = AwsProfile::find(named.as_deref())?;
    let of_machine = environment().non_empty("AWS_REGION").or(environment().non_empty("AWS_DEFAULT_REGION"));
    let of_machine = of_machine.or(profile.as_ref().and_then(AwsProfile::region)).map(str::to_owned);
    let region = fields.text("region")?.or(of_host(2)).or(of_machine);
    let region = region.ok_or_else(|| Error::config("the profile's way to sign in needs a `region`"))?;
    let is_outranked = named.is_none() && environment().non_empty("AWS_ACCESS_KEY_ID").is_some();
    let keys = match (fields.text("access_key_id")?, fields.text("secret_access_key")?) {
        (Some(key_id), Some(secret_key)) => Keys { key_id, secret_key, token: None },
        (None, None) => match profile.filter(|_| !is_outranked).map(|it| it.keys()).transpose()?.flatten() {
            Some(keys) => keys,
            None => aws::role_keys(&region, &client, &interrupt)?,
        },
        _ => return Err(Error::config("the profile needs both `access_key_id` and `secret_access_key`, or neither")),
    };

    let url = aws::endpoint(call.service, &region)? + "/";
    let headers = aws::signed_headers(&keys, [call.service, &region], &url, &call.headers, call.body.clone())?;
    let request = Request::post(&url, Resend::Freely).untyped_body(call.body.into());
    let request = headers.into_iter().fold(request, |request, (name, value)| request.header(&name, value));
    let response = client.send(&request, &interrupt)?;
    if !response.is_success() {
        return Err(Error::from(response.unexpected(rabbet_net::ErrorKind::Connect))
            .hint("AWS gave no database password; check the identity's permissions, `cluster_id` and `region`"));
    }
    let Password { db_user, db_password } = match call.service {
        SERVERLESS => response.json()?,
        _ => {
            let unreadable = |_| Error::connect("AWS answered in a form that rabbet cannot read");
            quick_xml::de::from_reader::<_, Envelope>(&response.body[..]).map_err(unreadable)?.result
        }
    };
    Ok((db_user, db_password))
}

fn call(fields: Fields<'_>, as_role: bool, host: &str, first_label: Option<String>) -> Result<Call> {
    let database = needed(fields, "database")?;
    if host.contains("serverless") || fields.switch("is_serverless")? == Some(true) {
        let (key, name) = match fields.text("serverless_work_group")?.or(first_label) {
            Some(name) => ("workgroupName", name),
            None => ("customDomainName", host.to_owned()),
        };
        return Ok(Call {
            service: SERVERLESS,
            headers: vec![
                ("content-type", "application/x-amz-json-1.1"),
                ("x-amz-target", "RedshiftServerless.GetCredentials"),
            ],
            body: json!({"dbName": database, key: name}).to_string(),
        });
    }
    let action = if as_role { "GetClusterCredentialsWithIAM" } else { "GetClusterCredentials" };
    let mut form = vec![
        ("Action".to_owned(), action.to_owned()),
        ("Version".into(), "2012-12-01".into()),
        ("ClusterIdentifier".into(), needed(fields, "cluster_id")?),
        ("DbName".into(), database),
    ];
    if !as_role {
        form.push(("DbUser".into(), needed(fields, "user")?));
        form.push(("AutoCreate".into(), (fields.switch("autocreate")? == Some(true)).to_string()));
        let groups = fields.list("db_groups")?.iter().zip(1..);
        form.extend(
            groups.map(|(group, place)| (format!("DbGroups.DbGroup.{place}"), scalar_text(group).to_lowercase())),
        );
    }
    let pairs: Vec<_> = form.iter().map(|(name, value)| format!("{name}={}", encode(value))).collect();
    let headers = vec![("content-type", "application/x-www-form-urlencoded")];
    Ok(Call { service: "redshift", headers, body: pairs.join("&") })
}
