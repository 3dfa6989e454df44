//! Time zones as pytz has them: each object stands for one offset of its zone, and arithmetic never changes it.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone, TimeZoneDatabase};

use super::moment::nearest_timestamp;
use crate::args::Optional;
use crate::error::fail;
use crate::{Args, DateTime, Method, Object, Result, TimeDelta, Value};

/// Bundled, so that a project's dates do not depend on the machine's files.
static DATABASE: LazyLock<TimeZoneDatabase> = LazyLock::new(TimeZoneDatabase::bundled);

#[derive(Clone)]
pub struct Zone {
    kind: Kind,
    offset: i32,
}

#[derive(Clone)]
enum Kind {
    Utc,
    /// The standard library's `timezone`, perhaps with a name.
    Fixed(Option<Arc<str>>),
    /// pytz's `FixedOffset`.
    Minutes,
    Region {
        rules: TimeZone,
        abbreviation: Arc<str>,
        is_dst: bool,
    },
}

/// pytz rounds the offsets of local mean time to a minute.
fn whole_minutes(offset: Offset) -> i32 {
    (offset.seconds() + 30).div_euclid(60) * 60
}

pub(super) fn machine_zone() -> TimeZone {
    crate::note_volatile();
    TimeZone::system()
}

impl Zone {
    pub fn utc() -> Self {
        Self { kind: Kind::Utc, offset: 0 }
    }

    pub fn fixed(seconds: i32) -> Self {
        Self { kind: Kind::Fixed(None), offset: seconds }
    }

    /// pytz's `FixedOffset`.
    pub(crate) fn minutes(minutes: i64) -> Result<Self> {
        match minutes {
            0 => Ok(Self::utc()),
            -1439..=1439 => Ok(Self { kind: Kind::Minutes, offset: minutes as i32 * 60 }),
            _ => fail!("an offset must be less than a day, but is {minutes} minutes"),
        }
    }

    /// pytz's `timezone`, which has the zone's earliest offset until it is used to `localize`.
    pub(crate) fn named(name: &str) -> Result<Self> {
        if name.eq_ignore_ascii_case("utc") {
            return Ok(Self::utc());
        }
        let Ok(rules) = DATABASE.get(name) else { fail!("there is no time zone named '{name}'") };
        Ok(Self::region(&rules, Timestamp::MIN))
    }

    pub(crate) fn all() -> impl Iterator<Item = TimeZone> {
        DATABASE.available().filter_map(|name| DATABASE.get(name.as_str()).ok())
    }

    pub(super) fn of_machine(instant: Timestamp) -> Self {
        let system = machine_zone();
        let info = system.to_offset_info(instant);
        Self { kind: Kind::Fixed(Some(info.abbreviation().into())), offset: info.offset().seconds() }
    }

    fn region(rules: &TimeZone, instant: Timestamp) -> Self {
        let info = rules.to_offset_info(instant);
        let (abbreviation, is_dst) = (info.abbreviation().into(), info.dst().is_dst());
        Self { kind: Kind::Region { rules: rules.clone(), abbreviation, is_dst }, offset: whole_minutes(info.offset()) }
    }

    pub(super) fn argument(value: &Option<Value>) -> Result<Option<Self>> {
        value.given().map(|zone| zone.try_downcast("a time zone").cloned()).transpose()
    }

    /// The same zone, with the offset that it has at `instant`.
    pub(super) fn at(&self, instant: Timestamp) -> Self {
        match &self.kind {
            Kind::Region { rules, .. } => Self::region(rules, instant),
            _ => self.clone(),
        }
    }

    pub(super) fn offset_seconds(&self) -> i32 {
        self.offset
    }

    pub(super) fn offset_text(&self, separator: &str) -> String {
        let (sign, size) = (if self.offset < 0 { '-' } else { '+' }, self.offset.unsigned_abs());
        let seconds = if size % 60 == 0 { String::new() } else { format!("{separator}{:02}", size % 60) };
        format!("{sign}{:02}{separator}{:02}{seconds}", size / 3600, size / 60 % 60)
    }

    pub(super) fn abbreviation(&self) -> Option<String> {
        Some(match &self.kind {
            Kind::Minutes => return None,
            Kind::Fixed(Some(name)) | Kind::Region { abbreviation: name, .. } => name.to_string(),
            _ if self.offset == 0 => "UTC".to_owned(),
            _ => format!("UTC{}", self.offset_text(":")),
        })
    }

    pub(super) fn is_dst(&self) -> Option<bool> {
        match self.kind {
            Kind::Fixed(_) => None,
            Kind::Region { is_dst, .. } => Some(is_dst),
            Kind::Utc | Kind::Minutes => Some(false),
        }
    }

    fn name(&self) -> Option<&str> {
        match &self.kind {
            Kind::Utc => Some("UTC"),
            Kind::Region { rules, .. } => rules.iana_name(),
            Kind::Fixed(_) | Kind::Minutes => None,
        }
    }

    pub(super) fn reader(name: &str) -> Option<fn(&Self) -> Value> {
        Some(match name {
            "utcoffset" => |zone| TimeDelta::seconds(zone.offset).into(),
            "tzname" => |zone| zone.abbreviation().into(),
            "dst" => |zone| zone.is_dst().map(|is_dst| TimeDelta::seconds(i32::from(is_dst) * 3600)).into(),
            _ => return None,
        })
    }

    /// `is_dst` picks a side where the clocks repeat or skip `local`; without it that is an error.
    fn for_clock(&self, local: jiff::civil::DateTime, is_dst: Option<bool>) -> Result<Self> {
        let Kind::Region { rules, .. } = &self.kind else { return Ok(self.clone()) };
        let at = |offset: Offset| {
            Ok(self.at(nearest_timestamp(DateTime::with_offset(local, offset.seconds()).unix_microseconds())))
        };
        match (rules.to_ambiguous_timestamp(local).offset(), is_dst) {
            (AmbiguousOffset::Unambiguous { offset }, _) => at(offset),
            (AmbiguousOffset::Gap { .. }, None) => fail!("{local} does not exist in {}", self.str()),
            (AmbiguousOffset::Fold { .. }, None) => fail!("{local} is ambiguous in {}", self.str()),
            (AmbiguousOffset::Gap { before, after } | AmbiguousOffset::Fold { before, after }, Some(is_dst)) => {
                at(if is_dst { before } else { after })
            }
        }
    }

    fn localize(&self, args: Args) -> Result<Value> {
        let ([moment], [is_dst]) = args.bind("localize", ["dt"], ["is_dst"])?;
        let DateTime { local, zone: None } = *moment.try_downcast("a datetime")? else {
            fail!("localize() takes a naive datetime, but this one has a time zone");
        };
        let is_dst = is_dst.map_or(Some(false), |flag| flag.given().map(|flag| flag.is_true()));
        Ok(DateTime { local, zone: Some(self.for_clock(local, is_dst)?) }.into())
    }

    fn normalize(&self, args: Args) -> Result<Value> {
        let ([moment], [_]) = args.bind("normalize", ["dt"], ["is_dst"])?;
        let moment: &DateTime = moment.try_downcast("a datetime")?;
        if moment.zone.is_none() {
            fail!("normalize() takes a datetime with a time zone");
        }
        Ok(DateTime::at(moment.unix_microseconds(), Some(self))?.into())
    }
}

impl Object for Zone {
    fn type_name(&self) -> &str {
        "tzinfo"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok((name == "zone").then(|| self.name().into()))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "localize" => Method::new(Self::localize),
            "normalize" => Method::new(Self::normalize),
            "fromutc" => Method::new(|this: &Self, args| {
                let local = DateTime::of(&args.one("fromutc", "dt")?)?.local;
                Ok(DateTime::at(DateTime::with_offset(local, 0).unix_microseconds(), Some(this))?.into())
            }),
            _ => {
                let read = Self::reader(name)?;
                Method::new(move |this: &Self, args| {
                    let ([moment], [is_dst]) = args.bind("the method", ["dt"], ["is_dst"])?;
                    match moment.downcast::<DateTime>() {
                        Some(moment) => Ok(read(&this.for_clock(moment.local, is_dst.given().map(Value::is_true))?)),
                        None if matches!(this.kind, Kind::Region { .. }) => Ok(Value::none()),
                        None => Ok(read(this)),
                    }
                })
            }
        })
    }

    fn str(&self) -> String {
        self.name().map(str::to_owned).or_else(|| self.abbreviation()).unwrap_or_else(|| self.repr())
    }

    fn repr(&self) -> String {
        let offset = TimeDelta::seconds(self.offset);
        match &self.kind {
            Kind::Utc => "<UTC>".to_owned(),
            Kind::Fixed(None) if self.offset == 0 => "datetime.timezone.utc".to_owned(),
            Kind::Fixed(None) => format!("datetime.timezone({})", offset.repr()),
            Kind::Fixed(Some(name)) => format!("datetime.timezone({}, '{name}')", offset.repr()),
            Kind::Minutes => format!("pytz.FixedOffset({})", self.offset / 60),
            Kind::Region { abbreviation, is_dst, .. } => {
                let (sign, season) = (if self.offset < 0 { "" } else { "+" }, if *is_dst { "DST" } else { "STD" });
                format!("<DstTzInfo '{}' {abbreviation}{sign}{} {season}>", self.str(), offset.str())
            }
        }
    }

    fn equals(&self, other: &Value) -> bool {
        other.downcast::<Self>().is_some_and(|other| self.repr() == other.repr())
    }

    fn hash_key(&self) -> Option<String> {
        Some(self.repr())
    }
}
