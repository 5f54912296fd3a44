//! Rust types for values, clear and encrypted.

mod composite;
mod ported;
mod reals;

use std::marker::PhantomData;

use num_bigint::BigInt;

pub use composite::{Bytes, Rows, Str};
pub use ported::{Columns, EncryptedValue, Ported};
pub use reals::{F16, Fixed};

use crate::{
    Ciphertext, ClientKey, Encryptor, Error, Int, PublicKey, Result, WithDigits, WithSelectors,
};

/// A Rust type for a number of a fixed width, in which any bits are a value.
pub trait Integer: Sized {
    /// The number of bits.
    const WIDTH: u32;

    /// The same bits, signless.
    fn to_int(&self) -> Int;

    /// Reads the low [`Self::WIDTH`] bits.
    fn from_int(int: &Int) -> Self;

    /// As [`Int::to_le_bytes`].
    fn le_bytes(&self) -> impl IntoIterator<Item = u8> {
        self.to_int().to_le_bytes()
    }
}

impl Integer for bool {
    const WIDTH: u32 = 1;

    fn to_int(&self) -> Int {
        Int::new(1, (*self).into())
    }

    fn from_int(int: &Int) -> Self {
        int.bit(0)
    }
}

macro_rules! impl_integer {
    ($($primitive:ty)*) => {$(
        impl Integer for $primitive {
            const WIDTH: u32 = Self::BITS;

            fn to_int(&self) -> Int {
                Int::from_le_bytes(Self::BITS, &self.to_le_bytes())
            }

            fn from_int(int: &Int) -> Self {
                let bytes = int.unsigned().to_bytes_le();
                Self::from_le_bytes(std::array::from_fn(|i| bytes.get(i).copied().unwrap_or(0)))
            }

            fn le_bytes(&self) -> impl IntoIterator<Item = u8> {
                self.to_le_bytes()
            }
        }
    )*};
}

impl_integer!(u8 u16 u32 u64 u128 i8 i16 i32 i64 i128);

/// An unsigned integer of a width that Rust has no type for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unsigned<const WIDTH: u32>(BigInt);

/// A signed integer of a width that Rust has no type for.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Signed<const WIDTH: u32>(BigInt);

macro_rules! impl_any_width {
    ($name:ident, $adjective:literal, $is_signed:literal) => {
        impl<const WIDTH: u32> $name<WIDTH> {
            /// The value, or an error if it is out of range.
            pub fn new(value: impl Into<BigInt>) -> Result<Self> {
                let value = Self(value.into());
                if Self::from_int(&value.to_int()) != value {
                    return Err(Error::Argument(format!(
                        "{value} is out of range for {} integer of {WIDTH} bits",
                        $adjective
                    )));
                }
                Ok(value)
            }

            /// The value.
            pub fn value(&self) -> &BigInt {
                &self.0
            }
        }

        impl<const WIDTH: u32> Integer for $name<WIDTH> {
            const WIDTH: u32 = WIDTH;

            fn to_int(&self) -> Int {
                Int::from_signed(WIDTH, self.0.clone())
            }

            fn from_int(int: &Int) -> Self {
                Self(int.trunci(WIDTH).value($is_signed))
            }
        }

        impl<const WIDTH: u32> std::fmt::Display for $name<WIDTH> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

impl_any_width!(Signed, "a signed", true);
impl_any_width!(Unsigned, "an unsigned", false);

/// An encrypted `T`. A clone is free.
#[derive(Clone, Debug)]
pub struct Encrypted<T>(Ciphertext, PhantomData<T>);

impl<T: Integer> TryFrom<Ciphertext> for Encrypted<T> {
    type Error = Error;

    fn try_from(ciphertext: Ciphertext) -> Result<Self> {
        let (expected, found) = (T::WIDTH, ciphertext.width());
        if found != expected {
            return Err(Error::Argument(format!(
                "expected a ciphertext of {expected} bits, not {found}"
            )));
        }
        Ok(Self(ciphertext, PhantomData))
    }
}

impl<T> AsRef<Ciphertext> for Encrypted<T> {
    fn as_ref(&self) -> &Ciphertext {
        &self.0
    }
}

impl<T> From<Encrypted<T>> for Ciphertext {
    fn from(encrypted: Encrypted<T>) -> Self {
        encrypted.0
    }
}

/// A value in the clear that has an encrypted form.
pub trait Encrypt: Ported {
    /// That form. An array's is the same shape, with each element encrypted.
    type Output: Ported;

    /// See [`ClientKey::encrypt`].
    fn encrypt(&self, key: &dyn Encryptor) -> Result<Self::Output> {
        Columns::of(self).encrypt(0, key)?.gather()
    }
}

/// The [`Encrypt::Output`] of some type.
pub trait Decrypt: Ported {
    /// That type.
    type Output: Ported;

    /// See [`ClientKey::decrypt`].
    fn decrypt(&self, key: &ClientKey) -> Result<Self::Output> {
        Columns::of(self).decrypt(key)?.gather()
    }
}

impl ClientKey {
    /// Encrypts an integer, or each one in an array.
    pub fn encrypt<T: Encrypt>(&self, value: &T) -> Result<T::Output> {
        value.encrypt(self)
    }

    /// Decrypts an integer, or each one in an array. If a secret check failed in a call
    /// that it depends on, the result is [`Error::Check`].
    pub fn decrypt<T: Decrypt>(&self, value: &T) -> Result<T::Output> {
        value.decrypt(self)
    }
}

impl PublicKey {
    /// Encrypts an integer, or each one in an array.
    pub fn encrypt<T: Encrypt>(&self, value: &T) -> Result<T::Output> {
        value.encrypt(self)
    }
}

impl<K> WithDigits<'_, K>
where
    Self: Encryptor,
{
    /// Encrypts an integer, or each one in an array.
    pub fn encrypt<T: Encrypt>(&self, value: &T) -> Result<T::Output> {
        value.encrypt(self)
    }
}

impl WithSelectors<'_> {
    /// Encrypts an integer, or each one in an array.
    pub fn encrypt<T: Encrypt>(&self, value: &T) -> Result<T::Output> {
        value.encrypt(self)
    }
}

impl<T: Integer> Encrypt for T {
    type Output = Encrypted<T>;
}

impl<T: Integer> Decrypt for Encrypted<T> {
    type Output = T;
}

impl<T: Encrypt, const N: usize> Encrypt for [T; N] {
    type Output = [T::Output; N];
}

impl<T: Decrypt, const N: usize> Decrypt for [T; N] {
    type Output = [T::Output; N];
}

/// A clear integer, or an array of them with any number of dimensions. Unlike [`Ported`], it
/// gives a large array's bytes with no [`Int`] for each element.
pub trait Clear {
    /// The number of bits in each integer.
    const BITS: u32;
    /// The number of integers.
    const COUNT: usize;

    /// Appends each integer's little-endian bytes, in row-major order.
    fn append_bytes(&self, bytes: &mut Vec<u8>);
}

impl<T: Integer> Clear for T {
    const BITS: u32 = T::WIDTH;
    const COUNT: usize = 1;

    fn append_bytes(&self, bytes: &mut Vec<u8>) {
        bytes.extend(self.le_bytes());
    }
}

impl<T: Clear, const N: usize> Clear for [T; N] {
    const BITS: u32 = T::BITS;
    const COUNT: usize = N * T::COUNT;

    fn append_bytes(&self, bytes: &mut Vec<u8>) {
        self.iter().for_each(|row| row.append_bytes(bytes));
    }
}
