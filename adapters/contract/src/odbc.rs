//! What the `odbc` transport must know of a warehouse's driver.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct OdbcRules {
    /// The first that the profile asks for is used. Keywords say where credentials go, so an installed adapter can
    /// list none of its own. It has those of all the built-in adapters.
    pub drivers: Vec<OdbcDriver>,
    pub zoned_timestamps: Option<ZonedTimestamps>,
}

/// A driver that does not take `Server`, `Port`, `Database`, `UID` and `PWD`.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct OdbcDriver {
    /// A profile asks for it by filling this slot.
    pub when_set: String,
    pub keywords: BTreeMap<String, KeywordValue>,
    /// The first that the profile asks for adds its keywords.
    #[serde(default)]
    pub sign_ins: Vec<OdbcSignIn>,
    /// Whether no function can change a session, so that the next node may use the same connection.
    #[serde(default)]
    pub reuses_sessions: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
pub struct OdbcSignIn {
    /// A profile asks for it by filling this slot.
    pub when_set: String,
    pub keywords: BTreeMap<String, KeywordValue>,
}

#[derive(Clone, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(untagged)]
pub enum KeywordValue {
    Fixed(String),
    /// The transport fills it in, so the adapter never sees the value. Without one, the keyword is left out.
    Slot {
        slot: String,
        default: Option<String>,
    },
}

/// A type whose values the driver gives as the time on the session's clock, with no offset.
#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct ZonedTimestamps {
    /// As the driver names it.
    pub type_name: String,
    /// Selects the name of the session's time zone.
    pub time_zone_query: String,
}
