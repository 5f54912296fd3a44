//! The static types in an emitted function's signature.

use std::marker::PhantomData;

use num_bigint::{BigInt, Sign};

use crate::executor::{ResultNoise, Run, Word};
use crate::{
    Array, Ciphertext, ClientKey, Encryptor, Error, Int, PublicKey, Result, WithSelectors,
};

/// A Rust type for an integer of a fixed width.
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

impl<T> From<Encrypted<T>> for Ciphertext {
    fn from(encrypted: Encrypted<T>) -> Self {
        encrypted.0
    }
}

/// An integer, or an array of them with any number of dimensions.
pub trait Encrypt {
    /// The same shape, with each integer encrypted.
    type Output;

    /// See [`ClientKey::encrypt`].
    fn encrypt(&self, key: &dyn Encryptor) -> Result<Self::Output>;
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

impl WithSelectors<'_> {
    /// Encrypts an integer, or each one in an array.
    pub fn encrypt<T: Encrypt>(&self, value: &T) -> Result<T::Output> {
        value.encrypt(self)
    }
}

impl<T: Integer> Encrypt for T {
    type Output = Encrypted<T>;

    fn encrypt(&self, key: &dyn Encryptor) -> Result<Encrypted<T>> {
        key.encrypt_ints(&[self.to_int()])?
            .swap_remove(0)
            .try_into()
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

    fn encrypt(&self, key: &dyn Encryptor) -> Result<Self::Output> {
        try_array(|index| self[index].encrypt(key))
    }
}

impl<T: Decrypt, const N: usize> Decrypt for [T; N] {
    type Output = [T::Output; N];

    fn decrypt(&self, key: &ClientKey) -> Result<Self::Output> {
        try_array(|index| self[index].decrypt(key))
    }
}

/// A type that an emitted function takes or returns: an integer, clear or
/// encrypted, or an array of them with any number of dimensions.
pub trait Operand: Sized {
    /// What each integer is inside the function.
    type Element;
    /// What the whole is inside the function.
    type Value: Flat<Self::Element>;
    /// The number of integers.
    const LENGTH: usize;

    /// Appends the integers in row-major order. `noise` is the log2 of the
    /// variance that the program assumes, if that is known.
    fn import(
        &self,
        run: &Run,
        noise: Option<f64>,
        elements: &mut Vec<Self::Element>,
    ) -> Result<()>;

    /// Submits the work that an integer needs before it leaves.
    fn sanitize(run: &Run, element: &Self::Element) -> Self::Element;

    /// Rebuilds a value from its [`Self::LENGTH`] integers.
    fn export(run: &Run, noise: ResultNoise, elements: &[Self::Element]) -> Result<Self>;
}

impl<T: Integer> Operand for T {
    type Element = Int;
    type Value = Int;
    const LENGTH: usize = 1;

    fn import(&self, _: &Run, _: Option<f64>, elements: &mut Vec<Int>) -> Result<()> {
        elements.push(self.to_int());
        Ok(())
    }

    fn sanitize(_: &Run, int: &Int) -> Int {
        int.clone()
    }

    fn export(_: &Run, _: ResultNoise, elements: &[Int]) -> Result<Self> {
        Ok(Self::from_int(&elements[0]))
    }
}

impl<T: Integer> Operand for Encrypted<T> {
    type Element = Word;
    type Value = Word;
    const LENGTH: usize = 1;

    fn import(&self, run: &Run, noise: Option<f64>, elements: &mut Vec<Word>) -> Result<()> {
        elements.push(run.import(&self.0, noise)?);
        Ok(())
    }

    fn sanitize(run: &Run, word: &Word) -> Word {
        run.sanitize(word)
    }

    fn export(run: &Run, noise: ResultNoise, elements: &[Word]) -> Result<Self> {
        let status = run.sole_status()?;
        run.export(&elements[0], noise, status.as_ref())?.try_into()
    }
}

impl<T: Operand<Element: Clone>, const N: usize> Operand for [T; N] {
    type Element = T::Element;
    type Value = Array<T::Element>;
    const LENGTH: usize = N * T::LENGTH;

    fn import(&self, run: &Run, noise: Option<f64>, elements: &mut Vec<T::Element>) -> Result<()> {
        self.iter()
            .try_for_each(|row| row.import(run, noise, elements))
    }

    fn sanitize(run: &Run, element: &T::Element) -> T::Element {
        T::sanitize(run, element)
    }

    fn export(run: &Run, noise: ResultNoise, elements: &[T::Element]) -> Result<Self> {
        try_array(|index| T::export(run, noise, &elements[index * T::LENGTH..][..T::LENGTH]))
    }
}

/// A scalar or an array, seen as a list of elements.
pub trait Flat<E> {
    /// A scalar takes exactly one element.
    fn from_list(elements: Vec<E>) -> Self;

    /// A scalar gives one element.
    fn to_list(&self) -> Vec<E>;
}

impl<E: Clone> Flat<E> for E {
    fn from_list(mut elements: Vec<E>) -> Self {
        elements.swap_remove(0)
    }

    fn to_list(&self) -> Vec<E> {
        vec![self.clone()]
    }
}

impl<E: Clone> Flat<E> for Array<E> {
    fn from_list(elements: Vec<E>) -> Self {
        elements.into_iter().collect()
    }

    fn to_list(&self) -> Vec<E> {
        self.iter().cloned().collect()
    }
}

impl Run<'_> {
    /// Brings an argument into the run. A secret one is refreshed unless it is
    /// straight from encryption.
    pub fn argument<T: Operand>(&self, argument: &T) -> Result<T::Value> {
        self.import_operand(argument, None)
    }

    /// Brings in a secret argument, and refreshes what is noisier than assumed.
    pub fn secret_argument<T: Operand>(
        &self,
        argument: &T,
        log2_variance: f64,
    ) -> Result<T::Value> {
        self.import_operand(argument, Some(log2_variance))
    }

    /// Takes a result out of the run, once it has been computed. A secret one
    /// has no useful noise bound, so any program will refresh it.
    pub fn result<T: Operand>(&self, value: &T::Value) -> Result<T> {
        self.flooded_result(value, ResultNoise::UNKNOWN)
    }

    /// Takes out a secret result, with the compiler's bound on its noise.
    pub fn secret_result<T: Operand>(&self, value: &T::Value, log2_variance: f64) -> Result<T> {
        self.flooded_result(value, ResultNoise::unflooded(log2_variance))
    }

    /// Takes out a secret result, and hides its noise under as much as the compiler allows.
    pub fn flooded_result<T: Operand>(&self, value: &T::Value, noise: ResultNoise) -> Result<T> {
        self.check_running()?;
        let elements = value.to_list();
        let (expected, found) = (T::LENGTH, elements.len());
        if found != expected {
            return Err(Error::InvalidProgram(format!(
                "a result has {found} elements, but its type has {expected}"
            )));
        }
        let elements: Vec<_> = elements
            .iter()
            .map(|each| T::sanitize(self, each))
            .collect();
        T::export(self, self.sanitized_noise(noise), &elements)
    }

    fn import_operand<T: Operand>(&self, argument: &T, noise: Option<f64>) -> Result<T::Value> {
        let mut elements = Vec::with_capacity(T::LENGTH);
        argument.import(self, noise, &mut elements)?;
        Ok(T::Value::from_list(elements))
    }
}

fn try_array<T, const N: usize>(element: impl FnMut(usize) -> Result<T>) -> Result<[T; N]> {
    let mut elements = (0..N).map(element).collect::<Result<Vec<_>>>()?.into_iter();
    Ok(std::array::from_fn(|_| {
        elements.next().expect("there are N elements")
    }))
}
