//! tfhe's negacyclic FFT, on plain slices.

use std::iter::zip;

use aligned_vec::{ABox, avec};
use tfhe::core_crypto::fft_impl::fft64::math::polynomial::FourierPolynomial;
use tfhe::core_crypto::prelude::{Fft, PodStack, Polynomial, PolynomialSize};
use tfhe_fft::c64;
use zeroize::Zeroize;

/// Transformed polynomials, end to end. Each has N/2 points.
pub(crate) type Spectra = ABox<[c64]>;

/// The spectra of zero polynomials that have `coefficients` between them.
pub(crate) fn zero_spectra(coefficients: usize) -> Spectra {
    avec![c64::default(); coefficients / 2].into_boxed_slice()
}

/// A plan for one polynomial size, with its scratch space. Every method takes
/// any number of polynomials.
pub(crate) struct Transform {
    fft: Fft,
    scratch: Vec<u8>,
}

impl Transform {
    pub fn new(polynomial_size: usize) -> Self {
        let fft = Fft::new(PolynomialSize(polynomial_size));
        let needed = fft
            .as_view()
            .forward_scratch()
            .or(fft.as_view().backward_scratch());
        Self {
            fft,
            scratch: vec![0; needed.unaligned_bytes_required()],
        }
    }

    pub fn polynomial_size(&self) -> usize {
        self.fft.as_view().polynomial_size().0
    }

    /// Transforms polynomials whose coefficients are points of the torus.
    pub fn forward_torus(&mut self, spectra: &mut [c64], polynomials: &[u64]) {
        let size = self.checked_size(spectra, polynomials);
        for (data, input) in zip(spectra.chunks_mut(size / 2), polynomials.chunks(size)) {
            self.fft.as_view().forward_as_torus(
                FourierPolynomial { data },
                Polynomial::from_container(input),
                PodStack::new(&mut self.scratch),
            );
        }
    }

    /// Transforms polynomials whose coefficients are small signed integers.
    pub fn forward_integer(&mut self, spectra: &mut [c64], polynomials: &[i64]) {
        let polynomials: &[u64] = bytemuck::cast_slice(polynomials);
        let size = self.checked_size(spectra, polynomials);
        for (data, input) in zip(spectra.chunks_mut(size / 2), polynomials.chunks(size)) {
            self.fft.as_view().forward_as_integer(
                FourierPolynomial { data },
                Polynomial::from_container(input),
                PodStack::new(&mut self.scratch),
            );
        }
    }

    /// Adds the torus polynomials of `spectra` to `sums`, and spoils `spectra`.
    pub fn add_backward(&mut self, sums: &mut [u64], spectra: &mut [c64]) {
        let size = self.checked_size(spectra, sums);
        for (sum, data) in zip(sums.chunks_mut(size), spectra.chunks_mut(size / 2)) {
            self.fft.as_view().add_backward_in_place_as_torus(
                Polynomial::from_container(sum),
                FourierPolynomial { data },
                PodStack::new(&mut self.scratch),
            );
        }
    }

    /// Erases what the last transform left behind.
    pub fn wipe(&mut self) {
        self.scratch.as_mut_slice().zeroize();
    }

    fn checked_size(&self, spectra: &[c64], polynomials: &[u64]) -> usize {
        let size = self.polynomial_size();
        assert!(polynomials.len() == 2 * spectra.len() && polynomials.len().is_multiple_of(size));
        size
    }
}
