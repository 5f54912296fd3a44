//! Rust types for values, clear and encrypted.

mod composite;
mod ported;
mod reals;

use std::marker::PhantomData;

use num_bigint::{BigInt, Sign};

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
    ($name:ident, $adjective:literal, $read:expr) => {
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
                Self($read(&int.trunci(WIDTH)))
            }
        }

        impl<const WIDTH: u32> std::fmt::Display for $name<WIDTH> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }
    };
}

impl_any_width!(Signed, "a signed", Int::signed);
impl_any_width!(Unsigned, "an unsigned", |int: &Int| {
    BigInt::from_biguint(Sign::Plus, int.unsigned().clone())
});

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

/// An integer, or an array of them with any number of dimensions.
pub trait Encrypt {
    /// The same shape, with each integer encrypted.
    type Output;

    /// Appends its integers, in row-major order.
    fn append_ints(&self, ints: &mut Vec<Int>);

    /// Takes the ciphertexts of those integers.
    fn assemble(ciphertexts: &mut impl Iterator<Item = Ciphertext>) -> Result<Self::Output>;

    /// See [`ClientKey::encrypt`]. The integers are encrypted together, to share masks.
    fn encrypt(&self, key: &dyn Encryptor) -> Result<Self::Output> {
        let mut ints = Vec::new();
        self.append_ints(&mut ints);
        Self::assemble(&mut key.encrypt_ints(&ints)?.into_iter())
    }
}

/// An encrypted integer, or an array of them with any number of dimensions.
pub trait Decrypt {
    /// The same shape, in the clear.
    type Output;

    /// See [`ClientKey::decrypt`].
    fn decrypt(&self, key: &ClientKey) -> Result<Self::Output>;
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

    fn append_ints(&self, ints: &mut Vec<Int>) {
        ints.push(self.to_int());
    }

    fn assemble(ciphertexts: &mut impl Iterator<Item = Ciphertext>) -> Result<Encrypted<T>> {
        let missing = || Error::Argument("there are too few ciphertexts".into());
        ciphertexts.next().ok_or_else(missing)?.try_into()
    }
}

impl<T: Integer> Decrypt for Encrypted<T> {
    type Output = T;

    fn decrypt(&self, key: &ClientKey) -> Result<T> {
        Ok(T::from_int(&key.decrypt_int(&self.0)?))
    }
}

impl<T: Encrypt, const N: usize> Encrypt for [T; N] {
    type Output = [T::Output; N];

    fn append_ints(&self, ints: &mut Vec<Int>) {
        self.iter().for_each(|row| row.append_ints(ints));
    }

    fn assemble(ciphertexts: &mut impl Iterator<Item = Ciphertext>) -> Result<Self::Output> {
        try_array(|_| T::assemble(ciphertexts))
    }
}

impl<T: Decrypt, const N: usize> Decrypt for [T; N] {
    type Output = [T::Output; N];

    fn decrypt(&self, key: &ClientKey) -> Result<Self::Output> {
        try_array(|index| self[index].decrypt(key))
    }
}

/// An array whose elements may fail to be made.
pub fn try_array<T, const N: usize>(element: impl FnMut(usize) -> Result<T>) -> Result<[T; N]> {
    let mut elements = (0..N).map(element).collect::<Result<Vec<_>>>()?.into_iter();
    Ok(std::array::from_fn(|_| {
        elements.next().expect("there are N elements")
    }))
}
