//! Choices under a selector, at one external product each.

use std::iter::zip;

use super::gadget_product::Multiplier;
use crate::math::centering::center_rounding;
use crate::math::memory::Buffer;
use crate::math::polynomial;
use crate::{Accumulator, ConversionPlan, InstructionSet, Parameters, Selector};

const CENTERING_RUN: usize = ConversionPlan::CENTERING_RUN;

/// The scratch space of CMUXes.
pub(crate) struct Multiplexer {
    /// The other steps borrow this too, so that one scratch space stays warm.
    pub multiplier: Multiplier,
    /// What the accumulator gains if the selector is set.
    gain: Buffer<u64>,
    rounding_errors: Buffer<u64>,
}

impl Multiplexer {
    pub fn new(parameters: &Parameters, instructions: InstructionSet) -> Self {
        Self {
            multiplier: Multiplier::new(parameters.polynomial_size(), instructions),
            gain: Buffer::zeroed(parameters.accumulator_len()),
            rounding_errors: Buffer::zeroed(parameters.polynomial_size()),
        }
    }

    /// Replaces `if_false` with `if_true` if the selector is set.
    pub fn cmux(&mut self, selector: &Selector, if_false: &mut Accumulator, if_true: &Accumulator) {
        self.multiplier.instructions().run(
            #[inline(always)]
            || polynomial::subtract(&mut self.gain, &if_true.data, &if_false.data),
        );
        self.add_gain_if(selector, if_false);
    }

    /// Sets `output` to one of two polynomials of numerators over 2^`scale`.
    pub fn choose_digits(
        &mut self,
        selector: &Selector,
        [if_false, if_true]: [&[u8]; 2],
        scale: u32,
        output: &mut Accumulator,
    ) {
        let (size, len) = (output.polynomial_size, if_false.len());
        assert!(if_true.len() == len && len <= size && (1..=u8::BITS).contains(&scale));
        let (gain, body_start) = (&mut self.gain[..size], output.data.len() - size);
        gain[len..].fill(0);
        output.data[..body_start].fill(0);
        output.data[body_start + len..].fill(0);
        self.multiplier.instructions().run(
            #[inline(always)]
            || {
                let outputs = zip(&mut output.data[body_start..], &mut *gain);
                for ((body, gain), (&low, &high)) in zip(outputs, zip(if_false, if_true)) {
                    *body = u64::from(low) << (u64::BITS - scale);
                    *gain = u64::from(high.wrapping_sub(low)) << (u64::BITS - scale);
                }
            },
        );
        self.multiplier
            .add_body_product(&mut output.data, gain, scale, selector.matrix());
    }

    /// Multiplies `accumulator` by X^-`amount` if the selector is set.
    pub fn rotate_if(&mut self, selector: &Selector, accumulator: &mut Accumulator, amount: i32) {
        let size = accumulator.polynomial_size;
        self.multiplier.instructions().run(
            #[inline(always)]
            || polynomial::rotation_gain(&mut self.gain, &accumulator.data, size, amount),
        );
        self.add_gain_if(selector, accumulator);
    }

    fn add_gain_if(&mut self, selector: &Selector, sum: &mut Accumulator) {
        let matrix = selector.matrix();
        let (mask, body) = self.gain.split_at_mut(sum.data.len() - sum.polynomial_size);
        let (gadget, errors) = (matrix.shape.gadget, &mut self.rounding_errors);
        // A choice between public accumulators has no mask to round. Any other mask is
        // uniform, so its first words tell.
        if mask[..CENTERING_RUN].iter().any(|&word| word != 0) {
            self.multiplier.instructions().run(
                #[inline(always)]
                || center_rounding::<CENTERING_RUN>(body, mask, gadget, errors),
            );
        }
        self.multiplier
            .add_product(&mut sum.data, &self.gain, matrix, &[]);
    }
}
