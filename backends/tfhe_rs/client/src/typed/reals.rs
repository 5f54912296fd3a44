//! Rust types for real numbers.

use std::fmt;
use std::str::FromStr;

use num_bigint::BigInt;

use super::Integer;
use crate::value::{fixed_text, float_bits, float_from_bits};
use crate::{Error, Int, Result, Signedness, Type, Value};

macro_rules! impl_float {
    ($($float:ty: $bits:ty),*) => {$(
        impl Integer for $float {
            const WIDTH: u32 = <$bits>::BITS;

            fn to_int(&self) -> Int {
                self.to_bits().to_int()
            }

            fn from_int(int: &Int) -> Self {
                Self::from_bits(<$bits>::from_int(int))
            }
        }
    )*};
}

impl_float!(F16: u16, f32: u32, f64: u64);

/// An IEEE float of 16 bits. Two are equal if their bits are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct F16(u16);

impl F16 {
    /// The nearest one, or an error if a finite number is too large.
    pub fn new(value: f64) -> Result<Self> {
        let too_large = || Error::Argument(format!("{value} is out of range for f16"));
        Ok(Self(float_bits(value, 16).ok_or_else(too_large)? as u16))
    }

    /// The one with these bits.
    pub fn from_bits(bits: u16) -> Self {
        Self(bits)
    }

    /// Its bits.
    pub fn to_bits(self) -> u16 {
        self.0
    }

    /// The same value.
    pub fn to_f64(self) -> f64 {
        float_from_bits(self.0.into(), 16)
    }
}

/// A number with `INTEGER` bits before the point, the sign among them, and `FRACTION` after.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fixed<const INTEGER: u32, const FRACTION: u32, const SIGNED: bool = true>(BigInt);

impl<const I: u32, const F: u32, const SIGNED: bool> Fixed<I, F, SIGNED> {
    /// The nearest one, with ties going up, or an error if that is out of range.
    pub fn new(value: f64) -> Result<Self> {
        Self::encode(&Value::Float(value, 64))
    }

    /// Its value times 2^`FRACTION`.
    pub fn raw(&self) -> &BigInt {
        &self.0
    }

    /// The nearest double.
    pub fn to_f64(&self) -> f64 {
        self.to_string().parse().expect("it prints as a decimal")
    }

    fn encode(value: &Value) -> Result<Self> {
        let signedness = if SIGNED {
            Signedness::Signed
        } else {
            Signedness::Unsigned
        };
        let (mut ports, _) = Type::Fixed(I + F, signedness, F).encode("value", &value)?;
        Ok(Self(ports.remove(0).remove(0)))
    }
}

/// As [`Fixed::new`], for a decimal of any length.
impl<const I: u32, const F: u32, const SIGNED: bool> FromStr for Fixed<I, F, SIGNED> {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        Self::encode(&Value::Text(text.into()))
    }
}

impl<const I: u32, const F: u32, const SIGNED: bool> fmt::Display for Fixed<I, F, SIGNED> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&fixed_text(&self.0, F))
    }
}

impl<const I: u32, const F: u32, const SIGNED: bool> Integer for Fixed<I, F, SIGNED> {
    const WIDTH: u32 = I + F;

    fn to_int(&self) -> Int {
        Int::from_signed(I + F, self.0.clone())
    }

    fn from_int(int: &Int) -> Self {
        Self(int.trunci(I + F).value(SIGNED))
    }
}
