//! Vector instructions, chosen at run time.
//!
//! The arithmetic is written once, as [`Job`]s that are generic over a
//! [`Vector`] of any number of lanes.

mod portable;
#[cfg(target_arch = "x86_64")]
mod x86;

use std::ops::{Add, Mul, Sub};

use bytemuck::Pod;

/// `L` lanes of 64 bits. The operators read them as doubles.
///
/// Code gains an instruction set only by being inlined into
/// [`InstructionSet::dispatch`], so whatever handles a vector is
/// `#[inline(always)]`, and passes no closure to the standard library.
pub(crate) trait Vector<const L: usize>:
    Pod + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self>
{
    /// `self` × `factor` + `term`. This and the next two may round once or twice.
    fn mul_add(self, factor: Self, term: Self) -> Self;
    /// `self` × `factor` − `term`.
    fn mul_sub(self, factor: Self, term: Self) -> Self;
    /// `term` − `self` × `factor`.
    fn neg_mul_add(self, factor: Self, term: Self) -> Self;
    /// The nearest integer, ties to even, of a magnitude below 2^51.
    fn round(self) -> Self;

    fn wrapping_add(self, other: Self) -> Self;
    fn xor(self, other: Self) -> Self;
    fn shift_left(self, bits: u32) -> Self;
    fn shift_right(self, bits: u32) -> Self;

    /// The lanes of both vectors in turn, starting with the first of `self`.
    fn interleave(self, other: Self) -> [Self; 2];

    /// Lane j of vector i becomes lane i of vector j.
    #[inline(always)]
    fn transpose(mut rows: [Self; L]) -> [Self; L] {
        for _ in 0..L.ilog2() {
            let before = rows;
            for row in 0..L / 2 {
                [rows[2 * row], rows[2 * row + 1]] = before[row].interleave(before[row + L / 2]);
            }
        }
        rows
    }

    #[inline(always)]
    fn splat(value: f64) -> Self {
        Self::from_bits([value.to_bits(); L])
    }

    #[inline(always)]
    fn from_bits(bits: [u64; L]) -> Self {
        bytemuck::pod_read_unaligned(bytemuck::cast_slice(&bits))
    }

    #[inline(always)]
    fn to_bits(self) -> [u64; L] {
        let mut bits = [0; L];
        bits.copy_from_slice(bytemuck::cast_slice(&[self]));
        bits
    }
}

/// Work that can run on any vector.
pub(crate) trait Job {
    fn run<V: Vector<L>, const L: usize>(self);
}

/// A set of vector instructions that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct InstructionSet(Kind);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Portable,
    /// The lanes of AVX-512 in portable code, to test its logic anywhere.
    #[cfg(test)]
    EightLanes,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
}

impl InstructionSet {
    /// Every set that this processor can run, slowest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            (Kind::Portable, true),
            #[cfg(test)]
            (Kind::EightLanes, true),
            #[cfg(target_arch = "x86_64")]
            (Kind::Avx2, x86::has_avx2()),
            #[cfg(target_arch = "x86_64")]
            (Kind::Avx512, x86::has_avx512()),
        ];
        candidates
            .into_iter()
            .filter_map(|(kind, present)| present.then_some(Self(kind)))
            .collect()
    }

    /// The fastest set that this processor can run.
    pub fn best() -> Self {
        Self::available()
            .pop()
            .expect("portable code runs anywhere")
    }

    /// `portable`, `avx2` or `avx512`.
    pub fn name(self) -> &'static str {
        self.description().0
    }

    pub(crate) fn lanes(self) -> usize {
        self.description().1
    }

    fn description(self) -> (&'static str, usize) {
        match self.0 {
            Kind::Portable => ("portable", 2),
            #[cfg(test)]
            Kind::EightLanes => ("eight emulated lanes", 8),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => ("avx2", 4),
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => ("avx512", 8),
        }
    }

    /// Runs `job` on this set's vectors.
    #[inline(always)]
    #[allow(unsafe_code)]
    pub(crate) fn dispatch(self, job: impl Job) {
        match self.0 {
            Kind::Portable => portable::run::<2>(job),
            #[cfg(test)]
            Kind::EightLanes => portable::run::<8>(job),
            // SAFETY: only `available` makes a set, after asking the processor.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx2 => unsafe { x86::run_on_avx2(job) },
            // SAFETY: as above.
            #[cfg(target_arch = "x86_64")]
            Kind::Avx512 => unsafe { x86::run_on_avx512(job) },
        }
    }

    /// Lets the compiler vectorize the plain loops of `body` with this set.
    /// Mark the closure `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run(self, body: impl FnOnce()) {
        struct Plain<F>(F);
        impl<F: FnOnce()> Job for Plain<F> {
            #[inline(always)]
            fn run<V: Vector<L>, const L: usize>(self) {
                self.0();
            }
        }
        self.dispatch(Plain(body));
    }
}
