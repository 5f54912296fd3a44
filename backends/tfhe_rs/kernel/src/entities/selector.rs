use super::GadgetMatrix;

/// A GGSW ciphertext of one bit, ready to choose between accumulators.
///
/// It is held in the Fourier domain, in an order that only this process knows.
#[derive(Clone, Debug)]
pub struct Selector {
    /// Multiplies an accumulator by the bit.
    pub(crate) matrix: GadgetMatrix,
}
