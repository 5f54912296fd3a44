//! The homomorphic trace, which clears every coefficient but the constant one.
//!
//! Adding a polynomial's images under X → X^3, X^5, …, X^(N+1), one after the
//! other, cancels all other coefficients and doubles the constant at each step.
//! This is the reverse trace of Lee and Yoon (ePrint 2025/1088): it halves
//! before each step, so that the noise of early steps is not doubled later.

use std::iter::zip;

use super::gadget_product::Multiplier;
use crate::Parameters;
use crate::math::memory::Buffer;
use crate::math::{polynomial, torus};
use crate::server_key::AutomorphismKey;

/// The scratch space of traces.
pub(crate) struct Tracer {
    polynomial_size: usize,
    /// The accumulator after an automorphism, under the permuted secret.
    image: Buffer<u64>,
    /// The products with the high and the low part of a split key, and before
    /// them the scratch space of the automorphism.
    parts: Buffer<u64>,
}

impl Tracer {
    pub fn new(parameters: &Parameters) -> Self {
        Self {
            polynomial_size: parameters.polynomial_size(),
            image: Buffer::zeroed(parameters.accumulator_len()),
            parts: Buffer::zeroed(2 * parameters.accumulator_len()),
        }
    }

    pub fn trace(
        &mut self,
        accumulator: &mut [u64],
        keys: &[AutomorphismKey],
        multiplier: &mut Multiplier,
    ) {
        for (step, key) in keys.iter().enumerate() {
            // Another trace is likely to follow the last step.
            let upcoming = keys[(step + 1) % keys.len()].matrix.get(0).spectra;
            self.halve_and_add_image(accumulator, key, upcoming, multiplier);
        }
    }

    fn halve_and_add_image(
        &mut self,
        accumulator: &mut [u64],
        key: &AutomorphismKey,
        upcoming: &[f64],
        multiplier: &mut Multiplier,
    ) {
        let (instructions, matrix) = (multiplier.instructions(), key.matrix.get(0));
        let mask_len = accumulator.len() - self.polynomial_size;
        instructions.run(
            #[inline(always)]
            || {
                for coefficient in &mut *accumulator {
                    *coefficient = (*coefficient as i64 >> 1) as u64;
                }
                let (image, scratch) =
                    (&mut self.image, &mut self.parts[..2 * self.polynomial_size]);
                polynomial::substitute(image, accumulator, key.exponent, scratch);
                polynomial::add_multiple(&mut accumulator[mask_len..], 1, &image[mask_len..]);
            },
        );

        let mask = &self.image[..mask_len];
        let Some(low_bits) = key.low_bits else {
            return multiplier.add_product(accumulator, mask, matrix, upcoming);
        };
        self.parts.fill(0);
        multiplier.add_product(&mut self.parts, mask, matrix, upcoming);
        let (high, low) = self.parts.split_at(accumulator.len());
        instructions.run(
            #[inline(always)]
            || {
                for (sum, (&high, &low)) in zip(accumulator, zip(high, low)) {
                    // The exact high product has no low bits: they are the FFT's error.
                    *sum = sum
                        .wrapping_add(torus::round_off(high, low_bits))
                        .wrapping_add(low);
                }
            },
        );
    }
}
