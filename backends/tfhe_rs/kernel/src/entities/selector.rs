use super::{GadgetMatrices, GadgetMatrix, Shape};
use crate::algorithms::gadget_product::Multiplier;
use crate::math::memory::SELECTOR_MEMORY;
use crate::{Gadget, ServerKey};

/// A GGSW ciphertext of one bit, ready to choose between accumulators.
///
/// It is held in the Fourier domain, in the order of one instruction set. Dropping it
/// leaves its memory to the next selector.
#[derive(Clone)]
pub struct Selector {
    matrix: GadgetMatrices,
}

impl Selector {
    /// A selector for the evaluators of `key`, from the rows of a
    /// [`SeededSelector`](crate::SeededSelector).
    pub fn from_rows(key: &ServerKey, rows: &[u64]) -> Self {
        let parameters = key.parameters();
        let multiplier = &mut Multiplier::new(parameters.polynomial_size(), key.instructions);
        Self::transform(key, parameters.selector(), rows, multiplier)
    }

    pub(crate) fn transform(
        key: &ServerKey,
        gadget: Gadget,
        rows: &[u64],
        multiplier: &mut Multiplier,
    ) -> Self {
        let shape = Shape::square(gadget, key.parameters().glwe_dimension() + 1);
        let mut matrix = multiplier.matrices(shape, SELECTOR_MEMORY.take(rows.len()));
        multiplier.transform_into(&mut matrix, 0, rows);
        Self { matrix }
    }

    /// Multiplies an accumulator by the bit.
    pub(crate) fn matrix(&self) -> GadgetMatrix<'_> {
        self.matrix.get(0)
    }
}

impl Drop for Selector {
    fn drop(&mut self) {
        SELECTOR_MEMORY.give_back(self.matrix.take_memory());
    }
}
