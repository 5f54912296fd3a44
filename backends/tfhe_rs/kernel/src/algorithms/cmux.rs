//! Choices under a selector, at one external product each.

use super::gadget_product::Multiplier;
use crate::math::polynomial;
use crate::{Accumulator, InstructionSet, Parameters, Selector};

/// The scratch space of CMUXes.
pub(crate) struct Multiplexer {
    multiplier: Multiplier,
    /// What the accumulator gains if the selector is set.
    difference: Vec<u64>,
}

impl Multiplexer {
    pub fn new(parameters: &Parameters, instructions: InstructionSet) -> Self {
        Self {
            multiplier: Multiplier::new(parameters, instructions),
            difference: vec![0; parameters.accumulator_len()],
        }
    }

    /// Replaces `if_false` with `if_true` if the selector is set.
    pub fn cmux(&mut self, selector: &Selector, if_false: &mut Accumulator, if_true: &Accumulator) {
        self.multiplier.instructions.run(
            #[inline(always)]
            || polynomial::subtract(&mut self.difference, &if_true.data, &if_false.data),
        );
        self.multiplier
            .add_product(&mut if_false.data, &self.difference, &selector.matrix);
    }

    /// Multiplies `accumulator` by X^-`amount` if the selector is set.
    pub fn rotate_if(&mut self, selector: &Selector, accumulator: &mut Accumulator, amount: i32) {
        let Accumulator {
            data,
            polynomial_size,
        } = accumulator;
        self.multiplier.instructions.run(
            #[inline(always)]
            || {
                polynomial::rotate(&mut self.difference, data, *polynomial_size, amount);
                polynomial::add_multiple(&mut self.difference, -1, data);
            },
        );
        self.multiplier
            .add_product(data, &self.difference, &selector.matrix);
    }
}
