//! The dates and timestamps that dbt recognises in a seed.

use std::fmt::Write;
use std::ops::RangeInclusive;

use jiff::civil::{Date, DateTime, Time};
use jiff::tz::{Offset, TimeZone};

#[derive(Clone, Copy)]
pub struct Moment {
    clock: DateTime,
    pub offset: Option<Offset>,
}

/// `2024-01-02`, or `2024-1-2`.
pub fn date(cell: &str) -> Option<Date> {
    let mut cursor = Cursor(cell.as_bytes());
    cursor.date(b"-", 1..=2).filter(|_| cursor.0.is_empty())
}

impl Moment {
    /// `2024-01-02 03:04:05`, with no fraction and no offset.
    pub fn spaced(cell: &str) -> Option<Self> {
        let mut cursor = Cursor(cell.as_bytes());
        let date = cursor.date(b"-", 1..=2)?;
        cursor.skip(b" ")?;
        while cursor.skip(b" ").is_some() {}
        let (hour, minute, second) = (cursor.digits(1..=2)?, cursor.after(b":", 1..=2)?, cursor.after(b":", 1..=2)?);
        let time = Time::new(hour as i8, minute as i8, second as i8, 0).ok()?;
        cursor.0.is_empty().then_some(Self { clock: date.to_datetime(time), offset: None })
    }

    /// ISO 8601 with a whole date, a `T`, and at least the hour.
    pub fn iso(cell: &str) -> Option<Self> {
        Self::joined_by(cell, b"T")
    }

    /// What [`Self::write`] wrote.
    pub fn normalized(cell: &str) -> Option<Self> {
        Self::joined_by(cell, b" ")
    }

    fn joined_by(cell: &str, joint: &[u8]) -> Option<Self> {
        let mut cursor = Cursor(cell.as_bytes());
        let date = cursor.date(if cell.as_bytes().get(4) == Some(&b'-') { b"-" } else { b"" }, 2..=2)?;
        let hour = cursor.after(joint, 2..=2)?;
        let minute = cursor.next_pair();
        let second = minute.and_then(|_| cursor.next_pair());
        let has_fraction = second.is_some() && cursor.skip(b".").or_else(|| cursor.skip(b",")).is_some();
        let nanoseconds = if has_fraction { cursor.microseconds()? * 1000 } else { 0 };
        let time = Time::new(hour as i8, minute.unwrap_or(0) as i8, second.unwrap_or(0) as i8, nanoseconds).ok()?;
        let offset = if cursor.0.is_empty() { None } else { Some(cursor.offset()?) };
        cursor.0.is_empty().then_some(Self { clock: date.to_datetime(time), offset })
    }

    pub fn in_zone(self, zone: &TimeZone) -> Option<Self> {
        Some(Self { clock: zone.to_datetime(self.offset?.to_timestamp(self.clock).ok()?), offset: None })
    }

    pub fn write(self, out: &mut String) {
        let clock = self.clock;
        // Writing to a string cannot fail.
        let _ = write!(out, "{} {:02}:{:02}:{:02}", clock.date(), clock.hour(), clock.minute(), clock.second());
        if clock.subsec_nanosecond() != 0 {
            let _ = write!(out, ".{:06}", clock.subsec_nanosecond() / 1000);
        }
        if let Some(minutes) = self.offset.map(|offset| offset.seconds() / 60) {
            let sign = if minutes < 0 { '-' } else { '+' };
            let _ = write!(out, "{sign}{:02}:{:02}", minutes.abs() / 60, minutes.abs() % 60);
        }
    }
}

#[derive(Clone, Copy)]
struct Cursor<'a>(&'a [u8]);

impl Cursor<'_> {
    fn skip(&mut self, mark: &[u8]) -> Option<()> {
        self.0 = self.0.strip_prefix(mark)?;
        Some(())
    }

    fn digits(&mut self, count: RangeInclusive<usize>) -> Option<i32> {
        let found = self.0.iter().take(*count.end()).take_while(|byte| byte.is_ascii_digit()).count();
        let (digits, rest) = self.0.split_at(Some(found).filter(|found| count.contains(found))?);
        self.0 = rest;
        Some(digits.iter().fold(0, |value, digit| value * 10 + i32::from(digit - b'0')))
    }

    /// Moves on only if both the mark and the digits are there.
    fn after(&mut self, mark: &[u8], count: RangeInclusive<usize>) -> Option<i32> {
        let mut ahead = *self;
        ahead.skip(mark)?;
        let value = ahead.digits(count)?;
        *self = ahead;
        Some(value)
    }

    fn next_pair(&mut self) -> Option<i32> {
        self.after(b":", 2..=2).or_else(|| self.digits(2..=2))
    }

    fn date(&mut self, mark: &[u8], count: RangeInclusive<usize>) -> Option<Date> {
        let year = self.digits(4..=4).filter(|year| *year > 0)?;
        let (month, day) = (self.after(mark, count.clone())?, self.after(mark, count)?);
        Date::new(year as i16, month as i8, day as i8).ok()
    }

    /// None if finer digits would be lost.
    fn microseconds(&mut self) -> Option<i32> {
        let before = self.0.len();
        let microseconds = self.digits(1..=6)? * 10_i32.pow(6 - (before - self.0.len()) as u32);
        while self.skip(b"0").is_some() {}
        self.digits(1..=1).is_none().then_some(microseconds)
    }

    fn offset(&mut self) -> Option<Offset> {
        if self.skip(b"Z").is_some() {
            return Some(Offset::UTC);
        }
        let sign = self.skip(b"+").map(|()| 1).or_else(|| self.skip(b"-").map(|()| -1))?;
        let minutes = self.digits(2..=2)? * 60 + self.next_pair().unwrap_or(0);
        Offset::from_seconds(sign * minutes * 60).ok()
    }
}
