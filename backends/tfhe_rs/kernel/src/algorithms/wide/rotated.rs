//! Adds bits that a blind rotation has read.
//!
//! A rotation holds each bit at every weight of the selector's gadget, and is far quieter
//! than a CMUX. All of those ciphertexts are rotations of one mask.

use std::iter::zip;

use scytale_client::lwe::window_phase;

use super::Term;
use super::dither::Dither;
use crate::algorithms::bit_extraction::waves;
use crate::math::memory::Buffer;
use crate::math::polynomial;
use crate::math::torus::{from_top_half, top_half};
use crate::{Accumulator, Digit, Parameters, ServerKey};

/// What a wide sum needs of a canonical digit's blind rotation: the mask, and then the body
/// of each bit and level, all rounded to 32 bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RotatedDigit(Box<[u32]>);

impl RotatedDigit {
    /// From [`Evaluator::rotate_digits`](crate::Evaluator::rotate_digits) of a digit of
    /// `width` bits.
    pub fn new(parameters: &Parameters, rotated: &Accumulator, width: u8) -> Self {
        let (mask, bodies) = rotated.data.split_at(parameters.mask_len());
        let bits = (0..u32::from(width)).rev().flat_map(|depth| {
            let levels = parameters.selector().weights().enumerate();
            levels.map(move |(level, weight)| {
                let waves = waves(depth, level, bodies.len());
                waves.fold(weight / 2, |sum, (coefficient, sign)| {
                    sum.wrapping_add(bodies[coefficient].wrapping_mul(sign as u64))
                })
            })
        });
        let words = mask.iter().copied().chain(bits);
        Self(words.map(|word| top_half(&word)).collect())
    }

    /// For another process of a cluster.
    pub fn as_words(&self) -> &[u32] {
        &self.0
    }

    /// The inverse of [`Self::as_words`], if they are those of a digit of this set.
    pub fn from_words(parameters: &Parameters, words: Vec<u32>) -> Option<Self> {
        let bodies = words.len().checked_sub(parameters.mask_len())?;
        let levels = parameters.selector().levels;
        let widths = 1..=parameters.digit_width() as usize;
        (bodies.is_multiple_of(levels) && widths.contains(&(bodies / levels)))
            .then(|| Self(words.into()))
    }
}

/// A window's share of such digits: an accumulator's mask, and the body of coefficient 0.
pub(super) struct RotatedSum {
    mask: Buffer<u32>,
    body: u32,
}

impl RotatedSum {
    pub fn zero(parameters: &Parameters) -> Self {
        Self {
            mask: Buffer::zeroed(parameters.mask_len()),
            body: 0,
        }
    }

    /// Adds `terms`, which all have this digit, to the window with this top.
    pub fn add(
        &mut self,
        digit: &RotatedDigit,
        terms: &[Term<'_>],
        top: u32,
        dither: &mut Dither,
        key: &ServerKey,
    ) {
        let (gadget, size) = (key.parameters.selector(), key.parameters.polynomial_size());
        let (mask, bodies) = digit.0.split_at(self.mask.len());
        let width = bodies.len() / gadget.levels;
        for (bit, bodies) in bodies.chunks_exact(gadget.levels).enumerate() {
            let weights = terms.iter().map(|term| term.bit_weight(bit, width));
            let phase = window_phase(weights.fold(0, u128::wrapping_add), top);
            let levels = zip(dither.decompose(phase, gadget), bodies).enumerate();
            for (level, (multiplier, body)) in levels.filter(|(_, (term, _))| *term != 0) {
                self.body = (self.body).wrapping_add(body.wrapping_mul(multiplier as u32));
                for (amount, sign) in waves((width - 1 - bit) as u32, level, size) {
                    let factor = (multiplier * sign) as u32;
                    key.instructions.run(
                        #[inline(always)]
                        || add_rotated_multiple(&mut self.mask, factor, mask, size, amount),
                    );
                }
            }
        }
    }

    pub fn extract(&self, parameters: &Parameters) -> Digit {
        let mask: Vec<_> = self.mask.iter().map(from_top_half).collect();
        let mut digit = Digit::trivial(parameters, from_top_half(&self.body));
        let size = parameters.polynomial_size();
        polynomial::reflect(&mut digit.data[..mask.len()], &mask, size, 0);
        digit
    }
}

/// `sum` += `factor` × `input` × X^-`amount`, for an amount below `size`.
#[inline(always)]
fn add_rotated_multiple(sum: &mut [u32], factor: u32, input: &[u32], size: usize, amount: usize) {
    for (sum, input) in zip(sum.chunks_exact_mut(size), input.chunks_exact(size)) {
        let (wrapping, staying) = input.split_at(amount);
        let (front, back) = sum.split_at_mut(size - amount);
        for (sum, word) in zip(front, staying) {
            *sum = sum.wrapping_add(word.wrapping_mul(factor));
        }
        for (sum, word) in zip(back, wrapping) {
            *sum = sum.wrapping_sub(word.wrapping_mul(factor));
        }
    }
}
