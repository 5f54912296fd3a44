//! How the typed arguments and results of an emitted function enter and leave a run.

use scytale_client::try_array;

use crate::executor::{ResultBound, ResultNoise, Run, Word};
use crate::{
    Array, ArrayElement, Ciphertext, Encrypted, Error, Int, Integer, Result, Signed, Unsigned,
};

/// A type that an emitted function takes or returns: an integer, clear or
/// encrypted, or an array of them with any number of dimensions.
pub trait Operand: Sized {
    /// What each integer is inside the function.
    type Element: Element;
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

    /// Rebuilds a value from its [`Self::LENGTH`] integers.
    fn assemble(elements: &[<Self::Element as Element>::Exported]) -> Result<Self>;
}

/// An integer inside a run.
pub trait Element: ArrayElement {
    /// What it is outside.
    type Exported;

    /// Takes the integers of one result out of the run.
    fn export(run: &Run, bound: ResultBound, elements: Vec<Self>) -> Result<Vec<Self::Exported>>;
}

impl Element for Int {
    type Exported = Self;

    fn export(_: &Run, _: ResultBound, ints: Vec<Self>) -> Result<Vec<Self>> {
        Ok(ints)
    }
}

impl Element for Word {
    type Exported = Ciphertext;

    fn export(run: &Run, bound: ResultBound, words: Vec<Self>) -> Result<Vec<Ciphertext>> {
        let words: Vec<_> = words.iter().map(|word| run.sanitize(word)).collect();
        let status = run.sole_status()?;
        run.export(&words, run.sanitized_bound(bound), status.as_ref())
    }
}

// A blanket impl over `Integer`, which is another crate's trait, would overlap the next.
macro_rules! clear_operands {
    ($($integer:ty $(where $width:ident)?),*) => {$(
        impl$(<const $width: u32>)? Operand for $integer {
            type Element = Int;
            type Value = Int;
            const LENGTH: usize = 1;

            fn import(&self, _: &Run, _: Option<f64>, elements: &mut Vec<Int>) -> Result<()> {
                elements.push(self.to_int());
                Ok(())
            }

            fn assemble(elements: &[Int]) -> Result<Self> {
                Ok(Self::from_int(&elements[0]))
            }
        }
    )*};
}

clear_operands!(bool, u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);
clear_operands!(Signed<WIDTH> where WIDTH, Unsigned<WIDTH> where WIDTH);

impl<T: Integer> Operand for Encrypted<T> {
    type Element = Word;
    type Value = Word;
    const LENGTH: usize = 1;

    fn import(&self, run: &Run, noise: Option<f64>, elements: &mut Vec<Word>) -> Result<()> {
        elements.push(run.import(self.as_ref(), noise)?);
        Ok(())
    }

    fn assemble(elements: &[Ciphertext]) -> Result<Self> {
        elements[0].clone().try_into()
    }
}

impl<T: Operand, const N: usize> Operand for [T; N] {
    type Element = T::Element;
    type Value = Array<T::Element>;
    const LENGTH: usize = N * T::LENGTH;

    fn import(&self, run: &Run, noise: Option<f64>, elements: &mut Vec<T::Element>) -> Result<()> {
        self.iter()
            .try_for_each(|row| row.import(run, noise, elements))
    }

    fn assemble(elements: &[<T::Element as Element>::Exported]) -> Result<Self> {
        try_array(|index| T::assemble(&elements[index * T::LENGTH..][..T::LENGTH]))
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

impl<E: ArrayElement> Flat<E> for Array<E> {
    fn from_list(elements: Vec<E>) -> Self {
        elements.into_iter().collect()
    }

    fn to_list(&self) -> Vec<E> {
        self.iter().collect()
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
        self.export_operand(value, ResultBound::Fixed(noise))
    }

    /// As [`Self::flooded_result`], but each word has the bound that the run has tracked.
    pub fn tracked_result<T: Operand>(&self, value: &T::Value, noise: ResultNoise) -> Result<T> {
        self.export_operand(value, ResultBound::Tracked(noise, self.argument_excess()))
    }

    fn export_operand<T: Operand>(&self, value: &T::Value, bound: ResultBound) -> Result<T> {
        self.check_running()?;
        let elements = value.to_list();
        let (expected, found) = (T::LENGTH, elements.len());
        if found != expected {
            return Err(Error::Miscompiled(format!(
                "a result has {found} elements, but its type has {expected}"
            )));
        }
        T::assemble(&Element::export(self, bound, elements)?)
    }

    fn import_operand<T: Operand>(&self, argument: &T, noise: Option<f64>) -> Result<T::Value> {
        let mut elements = Vec::with_capacity(T::LENGTH);
        argument.import(self, noise, &mut elements)?;
        Ok(T::Value::from_list(elements))
    }
}
