//! The homomorphic trace, which clears every coefficient but the constant one.
//!
//! Adding a polynomial's images under X → X^3, X^5, …, X^(N+1), one after the
//! other, cancels all other coefficients and doubles the constant at each step.
//! This is the reverse trace of Lee and Yoon (ePrint 2025/1088): it halves
//! before each step, so that the noise of early steps is not doubled later.
//!
//! Step s fixes the multiples of N/2^s, counting steps from 0. So a block of m
//! accumulators can share most of a trace: the first log2 m steps merge their constants
//! into the multiples of N/m, the others run once, and the first steps then split the
//! block again. A split must not halve, because no later step would cancel the q/2 by
//! which a half is ambiguous. The block is divided by m before the shared steps instead.

use std::iter::zip;

use super::gadget_product::Multiplier;
use crate::Parameters;
use crate::math::centering::center_rounding;
use crate::math::memory::Buffer;
use crate::math::{polynomial, torus};
use crate::server_key::AutomorphismKey;

/// The scratch space of traces.
pub(crate) struct Tracer {
    automorphism: Automorphism,
    spare: Buffer<u64>,
}

impl Tracer {
    pub fn new(parameters: &Parameters) -> Self {
        Self {
            automorphism: Automorphism::new(parameters),
            spare: Buffer::zeroed(parameters.accumulator_len()),
        }
    }

    /// Runs the steps of `keys`, each after a halving.
    pub fn trace(
        &mut self,
        accumulator: &mut [u64],
        keys: &[AutomorphismKey],
        multiplier: &mut Multiplier,
    ) {
        for (step, key) in keys.iter().enumerate() {
            multiplier.instructions().run(
                #[inline(always)]
                || {
                    divide(accumulator, 1);
                    self.automorphism.apply(accumulator, key);
                },
            );
            let upcoming = keys.get(step + 1).map(|key| key.matrix.get(0).spectra);
            self.automorphism
                .add_image(accumulator, key, upcoming.unwrap_or(&[]), multiplier);
        }
    }

    /// Traces each accumulator of `block`, where they lie end to end. `splitting` has the
    /// keys of the first steps, in the form to split with.
    pub fn trace_block(
        &mut self,
        block: &mut [u64],
        keys: &[AutomorphismKey],
        splitting: &[AutomorphismKey],
        multiplier: &mut Multiplier,
    ) {
        let len = self.spare.len();
        let steps = (block.len() / len).next_power_of_two().ilog2() as usize;
        for (step, key) in keys[..steps].iter().enumerate() {
            // An accumulator with no partner keeps its garbage, which the split drops.
            for (even, odd) in pairs(block, len, step) {
                if let Some(odd) = odd {
                    self.merge(even, odd, step, key, multiplier);
                }
            }
        }
        multiplier.instructions().run(
            #[inline(always)]
            || divide(&mut block[..len], steps as u32),
        );
        self.trace(&mut block[..len], &keys[steps..], multiplier);
        for (step, key) in splitting[..steps].iter().enumerate().rev() {
            for (even, odd) in pairs(block, len, step) {
                self.split(even, odd, step, key, multiplier);
            }
        }
    }

    /// Leaves in `even` its own multiples of N/2^`step`, with those of `odd` between them.
    pub fn merge(
        &mut self,
        even: &mut [u64],
        odd: &mut [u64],
        step: usize,
        key: &AutomorphismKey,
        multiplier: &mut Multiplier,
    ) {
        let size = multiplier.polynomial_size();
        multiplier.instructions().run(
            #[inline(always)]
            || {
                polynomial::rotate(&mut self.spare, odd, size, -((size >> (step + 1)) as i32));
                for (even, (difference, &moved)) in zip(&mut *even, zip(&mut *odd, &*self.spare)) {
                    let (own, moved) = (*even as i64 >> 1, moved as i64 >> 1);
                    (*even, *difference) = ((own + moved) as u64, (own - moved) as u64);
                }
                self.automorphism.apply(odd, key);
            },
        );
        self.automorphism.add_image(even, key, &[], multiplier);
    }

    /// Twice the inverse of [`Self::merge`], on an accumulator with no garbage.
    fn split(
        &mut self,
        even: &mut [u64],
        odd: Option<&mut [u64]>,
        step: usize,
        key: &AutomorphismKey,
        multiplier: &mut Multiplier,
    ) {
        let (instructions, size) = (multiplier.instructions(), multiplier.polynomial_size());
        instructions.run(
            #[inline(always)]
            || {
                self.spare.copy_from_slice(even);
                self.automorphism.apply(even, key);
            },
        );
        self.automorphism.add_image(even, key, &[], multiplier);
        let Some(odd) = odd else { return };
        instructions.run(
            #[inline(always)]
            || {
                // The accumulator less its image.
                for (before, &after) in zip(&mut *self.spare, &*even) {
                    *before = before.wrapping_mul(2).wrapping_sub(after);
                }
                polynomial::rotate(odd, &self.spare, size, (size >> (step + 1)) as i32);
            },
        );
    }
}

/// The accumulators of a block that `step` merges or splits, 2^`step` apart.
fn pairs(
    block: &mut [u64],
    len: usize,
    step: usize,
) -> impl Iterator<Item = (&mut [u64], Option<&mut [u64]>)> {
    block.chunks_mut(len << (step + 1)).map(move |group| {
        let (even, rest) = group.split_at_mut(len);
        (even, rest.chunks_mut(len).nth((1 << step) - 1))
    })
}

#[inline(always)]
fn divide(accumulator: &mut [u64], log2_divisor: u32) {
    for coefficient in accumulator {
        *coefficient = (*coefficient as i64 >> log2_divisor) as u64;
    }
}

/// An automorphism in two halves, so that the image can be added to its own source.
struct Automorphism {
    polynomial_size: usize,
    /// The accumulator after the automorphism, under the permuted secret.
    image: Buffer<u64>,
    /// The products with the high and the low part of a split key, and before
    /// them the scratch space of the substitution.
    parts: Buffer<u64>,
}

impl Automorphism {
    fn new(parameters: &Parameters) -> Self {
        Self {
            polynomial_size: parameters.polynomial_size(),
            image: Buffer::zeroed(parameters.accumulator_len()),
            parts: Buffer::zeroed(2 * parameters.accumulator_len()),
        }
    }

    #[inline(always)]
    fn apply(&mut self, source: &[u64], key: &AutomorphismKey) {
        let size = self.polynomial_size;
        let (mask, body) = source.split_at(source.len() - size);
        let (mask_image, body_image) = self.image.split_at_mut(mask.len());
        let (centered, scratch) = self.parts[..3 * size].split_at_mut(size);
        // Rounding commutes with the substitution, and the key's mean is simple before it.
        centered.copy_from_slice(body);
        center_rounding::<1>(centered, mask, key.matrix.get(0).shape.gadget, scratch);
        polynomial::substitute(mask_image, mask, key.exponent, scratch);
        polynomial::substitute(body_image, centered, key.exponent, scratch);
    }

    /// Adds the image to `sum`, under the ring secret again.
    fn add_image(
        &mut self,
        sum: &mut [u64],
        key: &AutomorphismKey,
        upcoming: &[f64],
        multiplier: &mut Multiplier,
    ) {
        let (instructions, matrix) = (multiplier.instructions(), key.matrix.get(0));
        let (mask, body) = self.image.split_at(sum.len() - self.polynomial_size);
        instructions.run(
            #[inline(always)]
            || polynomial::add_multiple(&mut sum[mask.len()..], 1, body),
        );
        let Some(low_bits) = key.low_bits else {
            return multiplier.add_product(sum, mask, matrix, upcoming);
        };
        self.parts.fill(0);
        multiplier.add_product(&mut self.parts, mask, matrix, upcoming);
        let (high, low) = self.parts.split_at(sum.len());
        instructions.run(
            #[inline(always)]
            || {
                for (sum, (&high, &low)) in zip(sum, zip(high, low)) {
                    // The exact high product has no low bits: they are the FFT's error.
                    *sum = sum
                        .wrapping_add(torus::round_off(high, low_bits))
                        .wrapping_add(low);
                }
            },
        );
    }
}
