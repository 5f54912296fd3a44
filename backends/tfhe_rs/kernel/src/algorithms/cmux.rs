//! Choices under a selector, at one external product each.

use super::gadget_product::Multiplier;
use crate::entities::GadgetMatrix;
use crate::math::memory::Buffer;
use crate::math::polynomial;
use crate::{Accumulator, InstructionSet, Parameters, Selector};

/// The scratch space of CMUXes.
pub(crate) struct Multiplexer {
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
        self.rotate_by_matrix(selector.matrix(), &mut accumulator.data, amount, &[]);
    }

    /// [`Self::rotate_if`], which meanwhile fetches `upcoming` from memory.
    pub fn rotate_by_matrix(
        &mut self,
        matrix: GadgetMatrix<'_>,
        accumulator: &mut [u64],
        amount: i32,
        upcoming: &[f64],
    ) {
        let size = self.multiplier.polynomial_size();
        self.multiplier.instructions().run(
            #[inline(always)]
            || polynomial::rotation_gain(&mut self.gain, accumulator, size, amount),
        );
        self.multiplier
            .add_product(accumulator, &self.gain, matrix, upcoming);
    }
}
