//! The exact noise of ciphertexts, for holding the noise model to the kernel.

use std::iter::zip;

use tfhe::core_crypto::prelude::{
    CiphertextModulus, GlweCiphertext, GlweSecretKey, PlaintextList, PolynomialSize,
    decrypt_glwe_ciphertext,
};

use crate::math::torus::{distance, phase};
use crate::{Accumulator, ClientKey, Digit, SwitchedDigit};

/// Noise is measured on the unit torus, from −½ to ½.
///
/// **Exact noise reveals the secret key** to whoever also sees the ciphertexts.
/// Measure with throw-away keys, and publish only aggregates.
impl ClientKey {
    /// How far the phase of `digit` lies from `expected`.
    pub fn noise(&self, digit: &Digit, expected: u64) -> f64 {
        distance(self.noisy_phase(digit), expected)
    }

    /// How far each coefficient of `accumulator` lies from that of `expected`.
    pub fn accumulator_noise(&self, accumulator: &Accumulator, expected: &Accumulator) -> Vec<f64> {
        let mut difference = accumulator.clone();
        difference.add_multiple(-1, expected);
        let size = PolynomialSize(difference.polynomial_size);
        let mut phases = vec![0; size.0];
        decrypt_glwe_ciphertext(
            &GlweSecretKey::from_container(&self.ring_secret[..], size),
            &GlweCiphertext::from_container(difference.data, size, CiphertextModulus::new_native()),
            &mut PlaintextList::from_container(&mut phases[..]),
        );
        phases.into_iter().map(|phase| distance(phase, 0)).collect()
    }

    /// How far the blind rotation of a digit of `width` bits, whose phase should
    /// be `expected`, lands from the middle of its box. The bootstrap fails if
    /// that is more than 2^-(`width` + 1) either way.
    pub fn switched_noise(&self, digit: &SwitchedDigit, width: u32, expected: u64) -> f64 {
        let amount = zip(digit.mask(), self.small_secret.iter())
            .fold(digit.body(), |amount, (mask, bit)| {
                amount.wrapping_sub(mask * bit)
            });
        let scale = self.parameters().polynomial_size().ilog2() + 1;
        // An amount stands for the 2^θ coefficients that start at it.
        let half_step = phase(1 << self.parameters().theta(), scale + 1);
        let landing = phase(amount.into(), scale).wrapping_add(half_step);
        distance(landing, expected.wrapping_add(phase(1, width + 1)))
    }
}
