//! What a profile says of the server, and the limits on a statement.

use std::time::Duration;

use rabbet_net::http::{Client, MAX_OUTAGE, Options, Trust};
use rabbet_transport::{Fields, OwnProtocol, Result, Slots};

use crate::credentials::Credentials;
use crate::origins::Origins;

const STATEMENT_TIMEOUT: Duration = Duration::from_secs(24 * 60 * 60);
const MAX_RESULT_MIB: u32 = 1024;

pub struct Profile {
    pub protocol: OwnProtocol,
    pub origins: Origins,
    pub credentials: Credentials,
    /// For the profile's own origin.
    pub client: Client,
    /// For any other, which is shown no client certificate.
    pub anonymous_client: Client,
    pub statement_timeout: Duration,
    pub max_result_mib: u32,
    pub warnings: Vec<String>,
}

impl Profile {
    pub fn read(slots: &Slots, protocol: &OwnProtocol) -> Result<Self> {
        let (fields, usual, mut warnings) = (Fields(slots), Options::default(), Vec::new());
        let options = Options {
            network_retries: fields.number("retries")?.unwrap_or(usual.network_retries),
            max_outage: fields.seconds("max_outage_seconds")?.unwrap_or(MAX_OUTAGE),
            trust: trust(fields)?,
            ..usual
        };
        let anonymous_client = Client::new(options.clone());
        let credentials = Credentials::read(fields, &protocol.rules, &anonymous_client, &mut warnings)?;
        Ok(Self {
            protocol: protocol.clone(),
            origins: Origins::read(fields, credentials.signs_in(), &mut warnings)?,
            client: Client::new(Options { client_certificate: credentials.certificate(), ..options }),
            anonymous_client,
            credentials,
            statement_timeout: fields.seconds("statement_timeout_seconds")?.unwrap_or(STATEMENT_TIMEOUT),
            max_result_mib: fields.number("max_result_mib")?.unwrap_or(MAX_RESULT_MIB),
            warnings,
        })
    }
}

/// `cert` is a switch, or the path of a bundle.
fn trust(fields: Fields<'_>) -> Result<Trust> {
    Ok(match fields.switch("cert") {
        Ok(Some(false)) => Trust::Anyone,
        Ok(_) => Trust::Usual,
        Err(_) => fields.text("cert")?.map_or(Trust::Usual, |path| Trust::Bundle(path.into())),
    })
}
