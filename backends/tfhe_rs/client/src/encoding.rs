//! Converts between a user's values and the elements of ports, for every language.
//!
//! An array or a record is a list. Each port gets its elements in row-major order.

use std::fmt::Arguments;
use std::ops::RangeInclusive;

use num_bigint::BigInt;

use crate::{Error, Int, Result, Signedness, Type, ensure};

/// An error quotes at most so many characters of a value.
const MAX_QUOTED: usize = 100;

/// A value as some language has it, which may be anything.
pub trait Given: Sized {
    /// Its value, if it is an integer.
    fn integer(&self) -> Option<BigInt>;
    /// Its items, if it is a list.
    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>>;
    /// How its user would write it.
    fn quote(&self) -> String;
}

/// An argument or a result in the clear.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Value {
    /// A [`Type::Integer`].
    Integer(BigInt),
    /// The elements of a [`Type::Array`], or the fields of a [`Type::Record`].
    List(Vec<Value>),
}

impl Given for &Value {
    fn integer(&self) -> Option<BigInt> {
        match self {
            Value::Integer(value) => Some(value.clone()),
            Value::List(_) => None,
        }
    }

    fn items(&self) -> Option<impl ExactSizeIterator<Item = Self>> {
        match self {
            Value::Integer(_) => None,
            Value::List(items) => Some(items.iter()),
        }
    }

    fn quote(&self) -> String {
        self.integer()
            .map_or("a list".into(), |value| value.to_string())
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

impl Type {
    /// Checks the shape and the ranges of the argument `name`, and gives each port's
    /// elements. [`Int::from_signed`] makes the bits of one.
    pub fn encode(&self, name: &str, value: &impl Given) -> Result<Vec<Vec<BigInt>>> {
        let mut ports = vec![Vec::new(); self.ports()];
        let encoded = self.append(format_args!("{name}"), value, &mut ports);
        encoded.map(|()| ports).map_err(Error::Argument)
    }

    fn append(
        &self,
        name: Arguments<'_>,
        value: &impl Given,
        mut ports: &mut [Vec<BigInt>],
    ) -> Result<(), String> {
        let mismatch = |expected: String| {
            let found = match value.items() {
                Some(items) if !matches!(self, Self::Integer(..)) => {
                    format!("a list of {}", items.len())
                }
                _ => abridge(&value.quote()),
            };
            format!("argument {name} must be {expected}, not {found}")
        };
        let items = |length| value.items().filter(|items| items.len() == length);
        match self {
            Self::Integer(width, signedness) => {
                let integer = value
                    .integer()
                    .ok_or_else(|| mismatch("an integer".into()))?;
                let range = signedness.range(*width);
                ensure!(
                    range.contains(&integer),
                    "{} is out of range for argument {name}: {self} takes {} to {}",
                    abridge(&value.quote()),
                    abridge(&range.start().to_string()),
                    abridge(&range.end().to_string())
                );
                ports[0].push(integer);
            }
            Self::Array(size, element) => {
                let items = items(*size).ok_or_else(|| match self.dimensions().1 {
                    Self::Record(_) => mismatch(list_of(*size, "struct")),
                    _ => mismatch(list_of(*size, "value")),
                })?;
                for (at, item) in items.enumerate() {
                    element.append(format_args!("{name}[{at}]"), &item, ports)?;
                }
            }
            Self::Record(fields) => {
                let items = items(fields.len()).ok_or_else(|| {
                    let names: Vec<_> = fields.iter().map(|(name, _)| &name[..]).collect();
                    let names = abridge(&names.join(", "));
                    mismatch(format!("{} ({names})", list_of(fields.len(), "field")))
                })?;
                for ((field, ty), item) in fields.iter().zip(items) {
                    ty.append(format_args!("{name}.{field}"), &item, ports)?;
                    ports = &mut ports[ty.ports()..];
                }
            }
        }
        Ok(())
    }

    /// The value whose ports have these elements, of which only the bits count. With
    /// `unsigned`, no integer is negative. There is none if the elements run out.
    pub fn decode(
        &self,
        mut ports: &mut [impl Iterator<Item = BigInt>],
        unsigned: bool,
    ) -> Option<Value> {
        let items: Option<_> = match self {
            Self::Integer(width, signedness) => {
                let bits = Int::from_signed(*width, ports.first_mut()?.next()?);
                return Some(Value::Integer(
                    if signedness.reads_signed(*width) && !unsigned {
                        bits.signed()
                    } else {
                        bits.unsigned().clone().into()
                    },
                ));
            }
            Self::Array(size, element) => (0..*size)
                .map(|_| element.decode(ports, unsigned))
                .collect(),
            Self::Record(fields) => (fields.iter())
                .map(|(_, ty)| ty.decode(ports.split_off_mut(..ty.ports())?, unsigned))
                .collect(),
        };
        items.map(Value::List)
    }
}

/// As in `a list of 1,000 values`.
fn list_of(count: usize, noun: &str) -> String {
    let mut digits = count.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    format!(
        "a list of {digits} {noun}{}",
        if count == 1 { "" } else { "s" }
    )
}

fn abridge(text: &str) -> String {
    let characters: Vec<_> = text.chars().collect();
    if characters.len() <= MAX_QUOTED {
        return text.into();
    }
    let start = String::from_iter(&characters[..MAX_QUOTED - 20]);
    let end = String::from_iter(&characters[characters.len() - 17..]);
    format!("{start}...{end}")
}
