use super::{GadgetMatrices, GadgetMatrix, Shape};
use crate::ServerKey;
use crate::algorithms::gadget_product::Multiplier;

/// A GGSW ciphertext of one bit, ready to choose between accumulators.
///
/// It is held in the Fourier domain, in the order of one instruction set.
#[derive(Clone, Debug)]
pub struct Selector(pub(crate) GadgetMatrices);

impl Selector {
    /// A selector for the evaluators of `key`, from the rows of a
    /// [`SeededSelector`](crate::SeededSelector).
    pub fn from_rows(key: &ServerKey, rows: &[u64]) -> Self {
        let parameters = key.parameters();
        let shape = Shape::square(parameters.selector(), parameters.glwe_dimension() + 1);
        Self(Multiplier::new(parameters.polynomial_size(), key.instructions).transform(shape, rows))
    }

    /// Multiplies an accumulator by the bit.
    pub(crate) fn matrix(&self) -> GadgetMatrix<'_> {
        self.0.get(0)
    }
}
