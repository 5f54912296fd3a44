//! Public array arguments of emitted functions, which can be converted once for many calls.

use std::marker::PhantomData;

use crate::executor::Run;
use crate::{Array, Clear, Error, Int, PublicArray, Result};

/// What an emitted function takes for a public array of the type `A`: one, or a [`Prepared`] one.
pub trait Public<A> {
    /// Its elements. A prepared array's are not copied.
    fn elements(&self) -> PublicArray;
}

impl<R: Clear, const N: usize> Public<[R; N]> for [R; N] {
    fn elements(&self) -> PublicArray {
        let mut bytes = Vec::new();
        self.append_bytes(&mut bytes);
        PublicArray::from_le_bytes(R::BITS, &bytes)
    }
}

/// A public array of the type `A`, held as a run reads it. It serves any number of calls
/// under any keys. A clone is free, and keeps the rows that it has.
pub struct Prepared<A>(PublicArray, PhantomData<fn() -> A>);

impl<R: Clear, const N: usize> Prepared<[R; N]> {
    /// From exactly N rows.
    pub fn from_rows(rows: &[R]) -> Result<Self> {
        if rows.len() != N {
            let found = rows.len();
            return Err(Error::Argument(format!(
                "the table has {N} rows, but {found} were given"
            )));
        }
        let zeros = PublicArray::splat(&Int::new(R::BITS, 0), N * R::COUNT);
        let mut table = Self(zeros, PhantomData);
        table.set_rows(0, rows).map(|()| table)
    }

    /// Replaces the rows from `start` on.
    pub fn set_rows(&mut self, start: usize, rows: &[R]) -> Result<()> {
        let mut bytes = Vec::new();
        rows.iter().for_each(|row| row.append_bytes(&mut bytes));
        self.0.write(start.saturating_mul(R::COUNT), &bytes)
    }
}

impl<A> Clone for Prepared<A> {
    fn clone(&self) -> Self {
        Self(self.0.clone(), PhantomData)
    }
}

impl<A> Public<A> for Prepared<A> {
    fn elements(&self) -> PublicArray {
        self.0.clone()
    }
}

impl Run<'_> {
    /// Brings a public array into the run.
    pub fn public_array<A>(&self, array: &impl Public<A>) -> Result<Array<Int>> {
        Ok(Array(array.elements()))
    }
}
