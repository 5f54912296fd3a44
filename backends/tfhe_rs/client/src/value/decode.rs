//! Makes a value of the elements of its ports.

use std::fmt::Arguments;

use num_bigint::BigInt;

use super::{Date, Value, float_from_bits, length_bytes, unpack_bytes};
use crate::{Error, Int, Result, Signedness, Type, ensure};

impl Type {
    /// The value of the result `name`, from the elements of its ports, of which only the
    /// bits count. With `unsigned`, each number and each enum is given as its bit pattern.
    /// It is an error if the bits are no value of this type.
    pub fn decode(
        &self,
        name: &str,
        ports: &mut [impl Iterator<Item = BigInt>],
        unsigned: bool,
    ) -> Result<Value> {
        let value = match ports.len() == self.ports() {
            true => self.take(format_args!("{name}"), ports, unsigned),
            false => Err(format!("{name} has {} ports", self.ports())),
        };
        value.map_err(Error::Argument)
    }

    fn take(
        &self,
        name: Arguments<'_>,
        mut ports: &mut [impl Iterator<Item = BigInt>],
        unsigned: bool,
    ) -> Result<Value, String> {
        let mut next = || (ports[0].next()).ok_or_else(|| format!("{name} has too few elements"));
        let mut read = |width, signedness: Signedness| {
            let bits = Int::from_signed(width, next()?);
            Ok::<_, String>(bits.value(signedness.reads_signed(width) && !unsigned))
        };
        let low = |bits: BigInt| bits.iter_u64_digits().next().unwrap_or(0);
        Ok(match self {
            Self::Integer(width, signedness) => Value::Integer(read(*width, *signedness)?),
            Self::Float(width)
            | Self::Fixed(width, ..)
            | Self::Quantized(width, ..)
            | Self::Enum(width, ..)
                if unsigned =>
            {
                Value::Integer(read(*width, Signedness::Unsigned)?)
            }
            Self::Float(width) => {
                let bits = low(read(*width, Signedness::Unsigned)?);
                Value::Float(float_from_bits(bits, *width), *width)
            }
            Self::Fixed(width, signedness, fraction) => {
                Value::Fixed(read(*width, *signedness)?, *fraction)
            }
            Self::Quantized(width, signedness, grid) => {
                Value::Float(grid.point(&read(*width, *signedness)?), 64)
            }
            Self::Text(capacity) | Self::Bytes(capacity) => {
                let packed = (0..capacity + length_bytes(*capacity))
                    .map(|_| Ok(low(read(8, Signedness::Unsigned)?) as u8));
                let bytes = unpack_bytes(packed.collect::<Result<_, String>>()?, *capacity);
                let bytes = bytes.map_err(|reason| format!("{name} {reason}"))?;
                match self {
                    Self::Bytes(_) => Value::Bytes(bytes),
                    _ => Value::Text(
                        String::from_utf8(bytes).map_err(|_| format!("{name} is not UTF-8"))?,
                    ),
                }
            }
            Self::Date => {
                let bits = low(read(super::DATE_WIDTH, Signedness::Unsigned)?);
                let date = Date::from_bits(bits as u32);
                Value::Date(date.map_err(|error| format!("{name}: {error}"))?)
            }
            Self::Enum(width, signedness, members) => {
                let code = read(*width, *signedness)?;
                let bits = Int::from_signed(*width, code.clone());
                let is_it = |&at: &usize| Int::from_signed(*width, members.code(at).into()) == bits;
                // A C enum may hold any integer, such as several flags.
                match (0..members.names.len()).find(is_it) {
                    Some(at) => Value::Member(members.names[at].clone()),
                    None => Value::Integer(code),
                }
            }
            Self::Array(size, element) => element.take_each(name, *size, ports, unsigned)?,
            Self::Rows(capacity, element) => {
                let rows = next()?;
                let size = usize::try_from(&rows).unwrap_or(usize::MAX);
                ensure!(
                    size <= *capacity,
                    "{name} has {rows} rows, but room for {capacity}"
                );
                element.take_each(name, size, &mut ports[1..], unsigned)?
            }
            Self::Record(record) => {
                let values = record.fields.iter().map(|(field, ty)| {
                    let own = ports.split_off_mut(..ty.ports());
                    let own = own.expect("each field has its ports");
                    ty.take(format_args!("{name}.{field}"), own, unsigned)
                });
                let values = values.collect::<Result<Vec<_>, _>>()?;
                if record.name.is_none() || record.is_tuple() {
                    return Ok(Value::List(values));
                }
                let names = record.fields.iter().map(|(field, _)| field.clone());
                Value::Record(names.zip(values).collect())
            }
        })
    }

    fn take_each(
        &self,
        name: Arguments<'_>,
        size: usize,
        ports: &mut [impl Iterator<Item = BigInt>],
        unsigned: bool,
    ) -> Result<Value, String> {
        let items = (0..size).map(|at| self.take(format_args!("{name}[{at}]"), ports, unsigned));
        items.collect::<Result<_, _>>().map(Value::List)
    }
}
