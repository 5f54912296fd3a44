//! Vector instructions, chosen at run time.

use std::iter::zip;

use pulp::{Arch, Simd, WithSimd};
use tfhe_fft::c64;

/// A set of vector instructions that this processor has.
///
/// It governs the kernel's own loops. tfhe's FFT always takes the best set.
#[derive(Clone, Copy, Debug)]
pub struct InstructionSet {
    name: &'static str,
    arch: Arch,
}

impl InstructionSet {
    /// Every set that this processor can run, slowest first.
    pub fn available() -> Vec<Self> {
        let candidates = [
            ("portable", Some(Arch::Scalar)),
            #[cfg(target_arch = "x86_64")]
            ("avx2", pulp::x86::V3::try_new().map(Arch::V3)),
            #[cfg(target_arch = "x86_64")]
            ("avx512", pulp::x86::V4::try_new().map(Arch::V4)),
        ];
        candidates
            .into_iter()
            .filter_map(|(name, arch)| Some(Self { name, arch: arch? }))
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
        self.name
    }

    /// Runs `body` with these instructions enabled. Only what is inlined into
    /// the call gains them, so mark the closure `#[inline(always)]`.
    #[inline(always)]
    pub(crate) fn run(self, body: impl FnOnce()) {
        self.arch.dispatch(body);
    }

    /// Multiplies each spectrum of `row` by `factor`, and adds it to the
    /// matching spectrum of `sums`.
    pub(crate) fn multiply_add(self, sums: &mut [c64], row: &[c64], factor: &[c64]) {
        assert_eq!(
            sums.len(),
            row.len(),
            "operands of different parameter sets"
        );
        self.arch.dispatch(MultiplyAdd { sums, row, factor });
    }
}

struct MultiplyAdd<'a> {
    sums: &'a mut [c64],
    row: &'a [c64],
    factor: &'a [c64],
}

impl WithSimd for MultiplyAdd<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: Simd>(self, simd: S) {
        let (factor, leftover) = S::as_simd_c64s(self.factor);
        assert!(
            leftover.is_empty(),
            "a spectrum is a whole number of vectors"
        );
        let sums = S::as_mut_simd_c64s(self.sums)
            .0
            .chunks_exact_mut(factor.len());
        let row = S::as_simd_c64s(self.row).0.chunks_exact(factor.len());
        for (sum, entry) in zip(sums, row) {
            for (sum, (entry, factor)) in zip(sum, zip(entry, factor)) {
                *sum = simd.mul_add_e_c64s(*entry, *factor, *sum);
            }
        }
    }
}
