//! Python's `datetime`.

use std::cmp::Ordering;

use jiff::tz::{AmbiguousOffset, Offset};
use jiff::{SignedDuration, Timestamp, civil};

use super::delta::SECOND;
use super::zone::machine_zone;
use super::{date, out_of_range, parse, time};
use crate::args::Optional;
use crate::error::fail;
use crate::{Args, Date, Method, Object, Operator, Result, Time, TimeDelta, Value, Zone};

const EPOCH: civil::Date = civil::date(1970, 1, 1);

/// For looking up a zone's offset, which is the same throughout the last days of the calendar.
pub(super) fn nearest_timestamp(microseconds: i128) -> Timestamp {
    let last = if microseconds < 0 { Timestamp::MIN } else { Timestamp::MAX };
    i64::try_from(microseconds).ok().and_then(|count| Timestamp::from_microsecond(count).ok()).unwrap_or(last)
}

#[derive(Clone)]
pub struct DateTime {
    pub local: civil::DateTime,
    pub zone: Option<Zone>,
}

impl DateTime {
    pub fn naive(local: civil::DateTime) -> Self {
        Self { local, zone: None }
    }

    pub fn utc(instant: Timestamp) -> Self {
        Self { local: Offset::UTC.to_datetime(instant), zone: Some(Zone::utc()) }
    }

    pub fn with_offset(local: civil::DateTime, seconds: i32) -> Self {
        Self { local, zone: Some(Zone::fixed(seconds)) }
    }

    /// The instant. As in Python, a naive datetime is in the machine's time zone.
    pub fn timestamp(&self) -> Result<Timestamp> {
        Timestamp::from_microsecond(self.unix_microseconds() as i64).map_err(out_of_range)
    }

    pub fn isoformat(&self) -> String {
        format!("{}T{}", self.local.date(), self.clock().str())
    }

    pub(super) fn combined(date: civil::Date, clock: Time) -> Self {
        Self { local: date.to_datetime(clock.time), zone: clock.zone }
    }

    /// An instant, in microseconds since 1970, on the clocks of `zone` or of the machine.
    pub(super) fn at(microseconds: i128, zone: Option<&Zone>) -> Result<Self> {
        let instant = nearest_timestamp(microseconds);
        let zone = zone.map(|zone| zone.at(instant));
        let offset = zone.as_ref().map_or_else(|| machine_zone().to_offset(instant).seconds(), Zone::offset_seconds);
        Self { local: EPOCH.into(), zone }.shifted(microseconds.saturating_add(i128::from(offset) * SECOND))
    }

    /// The instant. Unlike a `Timestamp`, it reaches 9999-12-31, which stands for "never" in many tables.
    pub(super) fn unix_microseconds(&self) -> i128 {
        if self.zone.is_some() {
            return self.position();
        }
        let offset = match machine_zone().to_ambiguous_timestamp(self.local).offset() {
            AmbiguousOffset::Unambiguous { offset } => offset,
            AmbiguousOffset::Gap { before, .. } | AmbiguousOffset::Fold { before, .. } => before,
        };
        self.position() - i128::from(offset.seconds()) * SECOND
    }

    /// A datetime, or a date at midnight.
    pub(super) fn of(value: &Value) -> Result<Self> {
        match value.downcast::<Date>() {
            Some(date) => Ok(Self::naive(date.0.into())),
            None => value.try_downcast("a date or a datetime").cloned(),
        }
    }

    fn clock(&self) -> Time {
        Time { time: self.local.time(), zone: self.zone.clone() }
    }

    /// Microseconds since 1970, in UTC if there is a zone.
    fn position(&self) -> i128 {
        self.local.date().duration_since(EPOCH).as_micros() + self.clock().position()
    }

    fn shifted(&self, microseconds: i128) -> Result<Self> {
        let shift = SignedDuration::from_micros(i64::try_from(microseconds).map_err(out_of_range)?);
        let local = self.local.checked_add(shift).map_err(out_of_range)?;
        date::checked(Ok(local.date()))?;
        Ok(Self { local, zone: self.zone.clone() })
    }

    pub(super) fn construct(args: Args) -> Result<Value> {
        let (day, [], clock) = args.bind_rest("datetime", ["year", "month", "day"], [])?;
        let day = date::replaced(date::FIRST, &day.map(Some))?;
        Ok(Self::combined(day, Time::MIDNIGHT.replaced("datetime", clock)?).into())
    }

    pub(super) fn from_timestamp(args: Args) -> Result<Self> {
        let ([seconds], [zone]) = args.bind("fromtimestamp", ["timestamp"], ["tz"])?;
        let seconds = Some(seconds.try_f64()?).filter(|x| x.is_finite()).ok_or_else(|| out_of_range(&seconds))?;
        let fraction = (seconds.fract() * 1e6).round_ties_even() as i128;
        Self::at(i128::from(seconds as i64) * SECOND + fraction, Zone::argument(&zone)?.as_ref())
    }

    pub(super) fn now(args: Args) -> Result<Self> {
        let ([], [zone]) = args.bind("now", [], ["tz"])?;
        crate::note_volatile();
        Self::at(Timestamp::now().as_microsecond().into(), Zone::argument(&zone)?.as_ref())
    }

    fn combine(args: Args) -> Result<Self> {
        let ([day, clock], [zone]) = args.bind("combine", ["date", "time"], ["tzinfo"])?;
        let mut clock = clock.try_downcast::<Time>("a time")?.clone();
        if zone.is_some() {
            clock.zone = Zone::argument(&zone)?;
        }
        Ok(Self::combined(Self::of(&day)?.local.date(), clock))
    }

    pub(super) fn class_member(name: &str) -> Option<Value> {
        let make: fn(Args) -> Result<Self> = match name {
            "min" => return Some(Self::naive(date::FIRST.into()).into()),
            "max" => return Some(Self::naive(civil::Date::MAX.to_datetime(time::LAST)).into()),
            "resolution" => return Some(TimeDelta { microseconds: 1 }.into()),
            "now" | "today" => Self::now,
            "utcnow" => |args| Ok(Self::naive(Self::now(args.with("tz", Zone::utc()))?.local)),
            "fromtimestamp" => Self::from_timestamp,
            "utcfromtimestamp" => |args| Ok(Self::naive(Self::from_timestamp(args.with("tz", Zone::utc()))?.local)),
            "fromordinal" => |args| Ok(Self::naive(date::from_ordinal(args)?.into())),
            "fromisocalendar" => |args| Ok(Self::naive(date::from_iso_calendar(args)?.into())),
            "fromisoformat" => |args| parse::iso_datetime(args.one("fromisoformat", "date_string")?.try_str()?),
            "combine" => Self::combine,
            "strptime" => |args| {
                let ([text, format], []) = args.bind("strptime", ["date_string", "format"], [])?;
                parse::strptime(text.try_str()?, format.try_str()?)
            },
            _ => return None,
        };
        Some(Value::function("datetime", move |args| make(args).map(Value::from)))
    }

    fn replace(&self, args: Args) -> Result<Value> {
        let ([], day, clock) = args.bind_rest("replace", [], ["year", "month", "day"])?;
        Ok(Self::combined(date::replaced(self.local.date(), &day)?, self.clock().replaced("replace", clock)?).into())
    }

    fn astimezone(&self, args: Args) -> Result<Value> {
        let ([], [zone]) = args.bind("astimezone", [], ["tz"])?;
        let instant = self.unix_microseconds();
        let zone = Zone::argument(&zone)?.unwrap_or_else(|| Zone::of_machine(nearest_timestamp(instant)));
        Self::at(instant, Some(&zone)).map(Value::from)
    }

    fn isoformat_with(&self, args: Args) -> Result<Value> {
        let ([], [separator, timespec]) = args.bind("isoformat", [], ["sep", "timespec"])?;
        Ok(format!("{}{}{}", self.local.date(), separator.str_or("T")?, self.clock().isoformat(&timespec)?).into())
    }
}

impl Object for DateTime {
    fn type_name(&self) -> &str {
        "datetime"
    }

    fn attr(&self, name: &str) -> Result<Option<Value>> {
        Ok(date::attr(self.local.date(), name)
            .or_else(|| self.clock().field(name))
            .or_else(|| Self::class_member(name)))
    }

    fn method(&self, name: &str) -> Option<Method> {
        Some(match name {
            "date" => Method::plain(|this: &Self| Date(this.local.date())),
            "time" => Method::plain(|this: &Self| Time { time: this.local.time(), zone: None }),
            "timetz" => Method::plain(Self::clock),
            "replace" => Method::new(Self::replace),
            "astimezone" => Method::new(Self::astimezone),
            "isoformat" => Method::new(Self::isoformat_with),
            "timestamp" => Method::plain(|this: &Self| this.unix_microseconds() as f64 / 1e6),
            "utctimetuple" => Method::new(|this: &Self, args| {
                args.none("utctimetuple")?;
                let offset = this.zone.as_ref().map_or(0, Zone::offset_seconds);
                Ok(date::time_tuple(this.shifted(-i128::from(offset) * SECOND)?.local, Some(false)))
            }),
            _ => return date::calendar_method(name).or_else(|| time::zone_method(name)),
        })
    }

    fn str(&self) -> String {
        format!("{} {}", self.local.date(), self.clock().str())
    }

    fn repr(&self) -> String {
        let day = self.local.date();
        format!("datetime.datetime({}, {}, {}, {})", day.year(), day.month(), day.day(), self.clock().repr_arguments())
    }

    fn compare(&self, other: &Value) -> Option<Ordering> {
        let other = other.downcast::<Self>().filter(|other| other.zone.is_some() == self.zone.is_some())?;
        Some(self.position().cmp(&other.position()))
    }

    fn hash_key(&self) -> Option<String> {
        Some(self.position().to_string())
    }

    fn binary(&self, op: Operator, other: &Value, reflected: bool) -> Result<Option<Value>> {
        Ok(match (op, reflected, other.downcast::<TimeDelta>(), other.downcast::<Self>()) {
            (Operator::Add, _, Some(delta), _) => Some(self.shifted(delta.microseconds)?.into()),
            (Operator::Sub, false, Some(delta), _) => Some(self.shifted(-delta.microseconds)?.into()),
            (Operator::Sub, false, _, Some(other)) if other.zone.is_some() != self.zone.is_some() => {
                fail!("can't subtract offset-naive and offset-aware datetimes")
            }
            (Operator::Sub, false, _, Some(other)) => {
                Some(TimeDelta { microseconds: self.position() - other.position() }.into())
            }
            _ => None,
        })
    }

    fn to_json(&self) -> Option<serde_json::Value> {
        Some(self.isoformat().into())
    }
}
