use super::polynomial;
use crate::Parameters;

/// An LWE ciphertext of a few bits, under the ring secret.
///
/// A digit holds a phase. The program decides which value a phase stands for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Digit {
    /// The mask, then the body.
    pub data: Vec<u64>,
}

impl Digit {
    /// A public phase as a digit, with no mask and no noise.
    pub fn trivial(parameters: &Parameters, phase: u64) -> Self {
        let mut data = vec![0; parameters.digit_len()];
        data[parameters.mask_len()] = phase;
        Self { data }
    }

    /// The inverse of [`Self::as_slice`], if `data` has the set's length.
    pub fn from_vec(parameters: &Parameters, data: Vec<u64>) -> Option<Self> {
        (data.len() == parameters.digit_len()).then_some(Self { data })
    }

    /// The mask, then the body.
    pub fn as_slice(&self) -> &[u64] {
        &self.data
    }

    /// Adds `weight` times the phase of `other`.
    pub fn add_multiple(&mut self, weight: i32, other: &Self) {
        polynomial::add_multiple(&mut self.data, weight, &other.data);
    }

    /// Its kN integers.
    pub fn mask(&self) -> &[u64] {
        &self.data[..self.data.len() - 1]
    }

    /// The phase plus the mask's product with the secret.
    pub fn body(&self) -> u64 {
        self.data[self.data.len() - 1]
    }
}
