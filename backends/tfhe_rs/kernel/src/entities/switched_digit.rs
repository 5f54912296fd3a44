use crate::Parameters;

/// A digit after the keyswitch and the modulus switch, as the blind rotation
/// reads it. This is where its noise decides whether a bootstrap fails.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SwitchedDigit {
    /// The mask, then the body, under the small secret. They are modulo 2^32
    /// after the keyswitch, and modulo 2N after the modulus switch.
    pub(crate) data: Vec<u32>,
}

impl SwitchedDigit {
    pub(crate) fn zero(parameters: &Parameters) -> Self {
        Self {
            data: vec![0; parameters.lwe_dimension() + 1],
        }
    }

    pub(crate) fn mask(&self) -> &[u32] {
        &self.data[..self.data.len() - 1]
    }

    pub(crate) fn body(&self) -> u32 {
        self.data[self.data.len() - 1]
    }

    pub(crate) fn body_mut(&mut self) -> &mut u32 {
        self.data.last_mut().expect("a ciphertext has a body")
    }
}
