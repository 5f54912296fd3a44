//! How the typed arguments and results of an emitted function enter and leave a run.

use crate::executor::{ResultBound, ResultNoise, Run, Word};
use crate::{
    Array, ArrayElement, Columns, Encrypted, Error, Int, Integer, Ported, Result, Scalar, Signed,
    Unsigned,
};

/// A type of one port that an emitted function takes or returns: an integer, clear or
/// encrypted, or an array of them with any number of dimensions.
pub trait Operand: Ported {
    /// What each integer is inside the function.
    type Element: Element;
    /// What the whole is inside the function.
    type Value: Flat<Self::Element>;
}

/// An integer inside a run.
pub trait Element: ArrayElement {
    /// Brings an element of this kind into the run. `noise` is the log2 of the variance that
    /// the program assumes, if that is known.
    fn import(run: &Run, element: &Scalar, noise: Option<f64>) -> Result<Self>;

    /// Takes the integers of one result out of the run.
    fn export(run: &Run, bound: ResultBound, elements: Vec<Self>) -> Result<Vec<Scalar>>;
}

impl Element for Int {
    fn import(_: &Run, element: &Scalar, _: Option<f64>) -> Result<Self> {
        Ok(element.as_public().expect("its type is clear").clone())
    }

    fn export(_: &Run, _: ResultBound, ints: Vec<Self>) -> Result<Vec<Scalar>> {
        Ok(ints.into_iter().map(Scalar::Public).collect())
    }
}

impl Element for Word {
    fn import(run: &Run, element: &Scalar, noise: Option<f64>) -> Result<Self> {
        run.import(element.as_secret().expect("its type is encrypted"), noise)
    }

    fn export(run: &Run, bound: ResultBound, words: Vec<Self>) -> Result<Vec<Scalar>> {
        let words: Vec<_> = words.iter().map(|word| run.sanitize(word)).collect();
        let status = run.sole_status()?;
        let secrets = run.export(&words, run.sanitized_bound(bound), status.as_ref())?;
        Ok(secrets.into_iter().map(Scalar::Secret).collect())
    }
}

// A blanket impl over `Integer`, which is another crate's trait, would overlap the next.
macro_rules! clear_operands {
    ($($integer:ty $(where $width:ident)?),*) => {$(
        impl$(<const $width: u32>)? Operand for $integer {
            type Element = Int;
            type Value = Int;
        }
    )*};
}

clear_operands!(bool, u8, u16, u32, u64, u128, i8, i16, i32, i64, i128);
clear_operands!(Signed<WIDTH> where WIDTH, Unsigned<WIDTH> where WIDTH);

impl<T: Integer> Operand for Encrypted<T> {
    type Element = Word;
    type Value = Word;
}

impl<T: Operand, const N: usize> Operand for [T; N] {
    type Element = T::Element;
    type Value = Array<T::Element>;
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
        let (expected, found) = (T::lengths()[0], elements.len());
        if found != expected {
            return Err(Error::Miscompiled(format!(
                "a result has {found} elements, but its type has {expected}"
            )));
        }
        Columns(vec![Element::export(self, bound, elements)?]).gather()
    }

    fn import_operand<T: Operand>(&self, argument: &T, noise: Option<f64>) -> Result<T::Value> {
        let scalars = Columns::of(argument).0.into_iter().flatten();
        let elements = scalars.map(|scalar| Element::import(self, &scalar, noise));
        Ok(T::Value::from_list(elements.collect::<Result<_>>()?))
    }
}
