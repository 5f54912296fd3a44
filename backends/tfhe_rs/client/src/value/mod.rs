//! Converts between a user's values and the elements of ports, for every language.
//!
//! A language's values come in through [`Given`], and go out as [`Value`]s. Each port
//! gets its elements in row-major order.

mod call;
mod date;
mod decode;
mod encode;
mod json;
mod real;
mod text;

use std::ops::RangeInclusive;

use num_bigint::BigInt;

pub(crate) use date::DATE_WIDTH;
pub use date::Date;
pub(crate) use encode::abridge;
pub use json::Json;
pub use real::{Real, parse_integer};
pub(crate) use real::{fixed_text, float_bits, float_from_bits};
pub(crate) use text::{length_bytes, pack_bytes, unpack_bytes};

use crate::Signedness;

/// A value as some language has it, which may be anything. Each method gives `None`
/// unless the value can be read that way.
pub trait Given: Sized {
    /// Its value, if it is an integer.
    fn integer(&self) -> Option<BigInt>;
    /// Its value, if it is a real number other than an integer or text.
    fn real(&self) -> Option<Real>;
    /// Its text, which may also spell a real number, a date or an enum's member.
    fn text(&self) -> Option<String>;
    /// Its bytes, if the language has a type for those.
    fn bytes(&self) -> Option<Vec<u8>> {
        None
    }
    /// Its form in ISO 8601, if the language has a type for dates.
    fn date(&self) -> Option<String> {
        None
    }
    /// Its name, if the language has a type for the members of enums.
    fn member(&self) -> Option<String> {
        None
    }
    /// Its items, if it is a list.
    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>>;
    /// Its items after their names, if they have any.
    fn fields(&self) -> Option<Vec<(String, Self)>>;
    /// Whether its items may stand for a record's fields in order, though it has names.
    fn is_tuple(&self) -> bool {
        false
    }
    /// How its user would write it.
    fn quote(&self) -> String;
}

/// An argument or a result in the clear.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// An integer.
    Integer(BigInt),
    /// A float, and the number of bits in its format.
    Float(f64, u32),
    /// A fixed-point number as its integer, and the number of bits after the point.
    Fixed(BigInt, u32),
    /// Text.
    Text(String),
    /// Bytes.
    Bytes(Vec<u8>),
    /// A date.
    Date(Date),
    /// The name of an enum's member.
    Member(String),
    /// The elements of an array, or the fields of a tuple or of a struct with no type name.
    List(Vec<Value>),
    /// The fields of any other record, after their names.
    Record(Vec<(String, Value)>),
}

impl Given for &Value {
    fn integer(&self) -> Option<BigInt> {
        match self {
            Value::Integer(value) => Some(value.clone()),
            _ => None,
        }
    }

    fn real(&self) -> Option<Real> {
        match self {
            Value::Float(value, _) => Some(Real::Float(*value)),
            Value::Fixed(raw, bits) => Some(Real::Ratio(raw.clone(), BigInt::from(1) << *bits)),
            _ => None,
        }
    }

    fn text(&self) -> Option<String> {
        match self {
            Value::Text(text) | Value::Member(text) => Some(text.clone()),
            Value::Date(date) => Some(date.to_string()),
            _ => None,
        }
    }

    fn bytes(&self) -> Option<Vec<u8>> {
        match self {
            Value::Bytes(bytes) => Some(bytes.clone()),
            _ => None,
        }
    }

    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        match self {
            Value::List(items) => Some(items.iter()),
            _ => None,
        }
    }

    fn fields(&self) -> Option<Vec<(String, Self)>> {
        match self {
            Value::Record(fields) => Some(fields.iter().map(|(k, v)| (k.clone(), v)).collect()),
            _ => None,
        }
    }

    fn quote(&self) -> String {
        self.to_json()
    }
}

impl Signedness {
    /// The values that are accepted for so many bits. A signless integer has both ranges.
    pub fn range(self, width: u32) -> RangeInclusive<BigInt> {
        let half = BigInt::from(1) << width.saturating_sub(1);
        let least = if self == Self::Unsigned {
            BigInt::ZERO
        } else {
            -&half
        };
        let end = if self == Self::Signed { half } else { half * 2 };
        least..=end - 1
    }

    /// Whether a result of so many bits is given in two's complement.
    pub fn reads_signed(self, width: u32) -> bool {
        self == Self::Signed || (self == Self::Signless && width > 1)
    }
}

#[cfg(test)]
mod tests;
