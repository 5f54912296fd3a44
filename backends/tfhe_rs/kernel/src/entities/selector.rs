use super::{GadgetMatrices, GadgetMatrix};

/// A GGSW ciphertext of one bit, ready to choose between accumulators.
///
/// It is held in the Fourier domain, in the order of one instruction set.
#[derive(Clone, Debug)]
pub struct Selector(pub(crate) GadgetMatrices);

impl Selector {
    /// Multiplies an accumulator by the bit.
    pub(crate) fn matrix(&self) -> GadgetMatrix<'_> {
        self.0.get(0)
    }
}
