//! Choices under a selector, at one external product each.

use super::gadget_product::Multiplier;
use crate::math::memory::Buffer;
use crate::math::polynomial;
use crate::{Accumulator, InstructionSet, Parameters, Selector};

/// The scratch space of CMUXes.
pub(crate) struct Multiplexer {
    /// The other steps borrow this too, so that one scratch space stays warm.
    pub multiplier: Multiplier,
    /// What the accumulator gains if the selector is set.
    gain: Buffer<u64>,
}

impl Multiplexer {
    pub fn new(parameters: &Parameters, instructions: InstructionSet) -> Self {
        Self {
            multiplier: Multiplier::new(parameters.polynomial_size(), instructions),
            gain: Buffer::zeroed(parameters.accumulator_len()),
        }
    }

    /// Replaces `if_false` with `if_true` if the selector is set.
    pub fn cmux(&mut self, selector: &Selector, if_false: &mut Accumulator, if_true: &Accumulator) {
        self.multiplier.instructions().run(
            #[inline(always)]
            || polynomial::subtract(&mut self.gain, &if_true.data, &if_false.data),
        );
        let matrix = selector.matrix();
        self.multiplier
            .add_product(&mut if_false.data, &self.gain, matrix, &[]);
    }

    /// Multiplies `accumulator` by X^-`amount` if the selector is set.
    pub fn rotate_if(&mut self, selector: &Selector, accumulator: &mut Accumulator, amount: i32) {
        let size = accumulator.polynomial_size;
        self.multiplier.instructions().run(
            #[inline(always)]
            || polynomial::rotation_gain(&mut self.gain, &accumulator.data, size, amount),
        );
        self.multiplier
            .add_product(&mut accumulator.data, &self.gain, selector.matrix(), &[]);
    }
}
