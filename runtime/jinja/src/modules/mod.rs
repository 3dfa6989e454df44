//! dbt's `modules`: the parts of Python's library that a template may use.

mod itertools;
mod re;

use std::sync::LazyLock;

use jiff::tz::TimeZone;

use crate::{Error, Iter, Object, Result, Set, Value, Zone, datetime, iterate};

/// `datetime`, `pytz`, `re` and `itertools`, by name.
pub fn modules() -> Value {
    static MODULES: LazyLock<[(&str, Value); 4]> = LazyLock::new(|| {
        [
            ("pytz", Pytz.into()),
            ("datetime", datetime::module()),
            ("re", re::module()),
            ("itertools", itertools::module()),
        ]
    });
    // A copy, since a template may change a dict.
    Value::dict(MODULES.iter().map(|(name, module)| (name, module.deep_copy())))
}

/// An object rather than a dict, so that the lists of zones are made only when they are read.
struct Pytz;

fn zone_names(keep: fn(&TimeZone) -> bool) -> Vec<Value> {
    let mut names: Vec<String> = Zone::all().filter(keep).filter_map(|zone| Some(zone.iana_name()?.into())).collect();
    names.sort();
    names.into_iter().map(Value::from).collect()
}

/// The zones that are in use today, and the aliases that pytz counts among them.
fn is_common(zone: &TimeZone) -> bool {
    const ALIASES: [&str; 15] = [
        "Canada/Atlantic",
        "Canada/Central",
        "Canada/Eastern",
        "Canada/Mountain",
        "Canada/Newfoundland",
        "Canada/Pacific",
        "GMT",
        "US/Alaska",
        "US/Arizona",
        "US/Central",
        "US/Eastern",
        "US/Hawaii",
        "US/Mountain",
        "US/Pacific",
        "UTC",
    ];
    (zone.is_primary() && zone.location().is_some()) || zone.iana_name().is_some_and(|name| ALIASES.contains(&name))
}

impl Pytz {
    const NAMES: [&str; 7] = [
        "timezone",
        "utc",
        "all_timezones",
        "all_timezones_set",
        "common_timezones",
        "common_timezones_set",
        "FixedOffset",
    ];
}

impl Object for Pytz {
    fn type_name(&self) -> &str {
        "dict"
    }

    fn item(&self, key: &Value) -> Result<Option<Value>> {
        Ok(Some(match key.as_str().unwrap_or_default() {
            "utc" => Zone::utc().into(),
            "timezone" => {
                Value::function("timezone", |args| Ok(Zone::named(args.one("timezone", "zone")?.try_str()?)?.into()))
            }
            "FixedOffset" => Value::function("FixedOffset", |args| {
                Ok(Zone::minutes(args.one("FixedOffset", "offset")?.try_i64()?)?.into())
            }),
            "all_timezones" => zone_names(|_| true).into(),
            "all_timezones_set" => Set::new(zone_names(|_| true))?.into(),
            "common_timezones" => zone_names(is_common).into(),
            "common_timezones_set" => Set::new(zone_names(is_common))?.into(),
            name @ ("country_names"
            | "country_timezones"
            | "AmbiguousTimeError"
            | "BaseTzInfo"
            | "InvalidTimeError"
            | "NonExistentTimeError"
            | "UnknownTimeZoneError") => return Err(Error::unsupported("modules.pytz", name)),
            _ => return Ok(None),
        }))
    }

    fn length(&self) -> Option<usize> {
        Some(Self::NAMES.len())
    }

    fn iter(&self) -> Option<Iter> {
        Some(iterate(Self::NAMES.map(Value::from).into()))
    }

    fn is_mapping(&self) -> bool {
        true
    }
}
