//! Days of the Gregorian calendar.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

pub(crate) const DATE_WIDTH: u32 = 24;

/// A day of the years 1 to 9999. It is written as `2024-02-29`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Date {
    year: u32,
    month: u32,
    day: u32,
}

impl Date {
    /// The date, or an error if the calendar has no such day.
    pub fn new(year: u32, month: u32, day: u32) -> Result<Self> {
        let is_leap =
            year.is_multiple_of(4) && (!year.is_multiple_of(100) || year.is_multiple_of(400));
        let days = match month {
            2 => 28 + u32::from(is_leap),
            4 | 6 | 9 | 11 => 30,
            1..=12 => 31,
            _ => 0,
        };
        let date = Self { year, month, day };
        if !(1..=9999).contains(&year) || !(1..=days).contains(&day) {
            return Err(Error::Argument(format!("there is no date {date}")));
        }
        Ok(date)
    }

    /// Its year, its month and its day.
    pub fn fields(self) -> (u32, u32, u32) {
        (self.year, self.month, self.day)
    }

    pub(crate) fn to_bits(self) -> u32 {
        self.year << 10 | self.month << 6 | self.day
    }

    pub(crate) fn from_bits(bits: u32) -> Result<Self> {
        Self::new(bits >> 10, bits >> 6 & 15, bits & 63)
    }
}

/// The year comes first, since no other order is unambiguous. Midnight may follow, as
/// spreadsheets and data frames write it.
impl FromStr for Date {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (date, time) = text.split_once(['T', ' ']).unwrap_or((text, ""));
        let is_midnight = time.chars().all(|each| "0:.+Z".contains(each));
        let number = |field: &str| {
            let is_plain = field.bytes().all(|each| each.is_ascii_digit());
            field.parse().ok().filter(|_| is_plain)
        };
        let fields: Option<Vec<u32>> = date.split(['-', '/']).map(number).collect();
        match fields.as_deref() {
            Some(&[year, month, day]) if is_midnight && date.find(['-', '/']) == Some(4) => {
                Self::new(year, month, day)
            }
            _ => Err(Error::Argument("a date is written as 2024-02-29".into())),
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}
