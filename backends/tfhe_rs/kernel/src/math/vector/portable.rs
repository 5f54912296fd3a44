//! Vectors as plain arrays, for any processor.

use std::array::from_fn;
use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, Zeroable};

use super::{Job, Vector};

/// Adding this to a magnitude below 2^51 rounds it to an integer, ties to even.
const ROUNDER: f64 = (3u64 << 51) as f64;

#[inline(never)]
pub(super) fn run<const L: usize>(job: impl Job) {
    job.run::<Portable<L>, L>();
}

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Portable<const L: usize>([f64; L]);

// SAFETY: it is an array of doubles.
#[allow(unsafe_code)]
unsafe impl<const L: usize> Zeroable for Portable<L> {}
// SAFETY: it is an array of doubles.
#[allow(unsafe_code)]
unsafe impl<const L: usize> Pod for Portable<L> {}

impl<const L: usize> Portable<L> {
    #[inline(always)]
    fn zip_bits(self, other: Self, combine: impl Fn(u64, u64) -> u64) -> Self {
        let (left, right) = (self.to_bits(), other.to_bits());
        Self::from_bits(from_fn(|lane| combine(left[lane], right[lane])))
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident) => {
        impl<const L: usize> $trait for Portable<L> {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(from_fn(|lane| self.0[lane].$method(other.0[lane])))
            }
        }
    };
}

operator!(Add, add);
operator!(Sub, sub);
operator!(Mul, mul);

impl<const L: usize> Vector<L> for Portable<L> {
    #[inline(always)]
    fn mul_add(self, factor: Self, term: Self) -> Self {
        // The emulation of AVX-512 rounds as it does. Other processors may lack FMA.
        match L {
            8 => Self(from_fn(|lane| {
                self.0[lane].mul_add(factor.0[lane], term.0[lane])
            })),
            _ => self * factor + term,
        }
    }

    #[inline(always)]
    fn mul_sub(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor, term * Self::splat(-1.0))
    }

    #[inline(always)]
    fn neg_mul_add(self, factor: Self, term: Self) -> Self {
        self.mul_add(factor * Self::splat(-1.0), term)
    }

    #[inline(always)]
    fn round(self) -> Self {
        self + Self::splat(ROUNDER) - Self::splat(ROUNDER)
    }

    #[inline(always)]
    fn wrapping_add(self, other: Self) -> Self {
        self.zip_bits(other, u64::wrapping_add)
    }

    #[inline(always)]
    fn xor(self, other: Self) -> Self {
        self.zip_bits(other, |left, right| left ^ right)
    }

    #[inline(always)]
    fn shift_left(self, bits: u32) -> Self {
        Self::from_bits(self.to_bits().map(|lane| lane << bits))
    }

    #[inline(always)]
    fn shift_right(self, bits: u32) -> Self {
        Self::from_bits(self.to_bits().map(|lane| lane >> bits))
    }

    #[inline(always)]
    fn interleave(self, other: Self) -> [Self; 2] {
        let half = |start| Self(from_fn(|lane| [self, other][lane % 2].0[start + lane / 2]));
        [half(0), half(L / 2)]
    }
}
