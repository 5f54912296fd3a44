//! The exact noise of ciphertexts, for holding the noise model to the kernel.
//!
//! Phases come from tfhe's exact integer arithmetic, so that no error of the
//! kernel's own FFT can hide itself.

use std::borrow::Borrow;
use std::iter::zip;

use tfhe::core_crypto::prelude::{
    CiphertextModulus, GlweCiphertext, GlweSecretKey, PlaintextList, PolynomialSize,
    decrypt_glwe_ciphertext,
};

use crate::algorithms::modulus_switch::switch_modulus;
use crate::math::torus::{distance, phase};
use crate::{Accumulator, SecretKey, SwitchedDigit};

/// Noise is measured on the unit torus, from −½ to ½.
///
/// **Exact noise reveals the secret key** to whoever also sees the ciphertexts.
/// Measure with throw-away keys, and publish only aggregates.
pub trait Measure: Borrow<SecretKey> {
    /// The phase of each coefficient, noise included.
    fn accumulator_phases(&self, accumulator: &Accumulator) -> Vec<u64> {
        let size = PolynomialSize(accumulator.polynomial_size);
        let modulus = CiphertextModulus::new_native();
        let mut phases = vec![0; size.0];
        decrypt_glwe_ciphertext(
            &GlweSecretKey::from_container(self.borrow().secrets().0, size),
            &GlweCiphertext::from_container(&accumulator.data[..], size, modulus),
            &mut PlaintextList::from_container(&mut phases[..]),
        );
        phases
    }

    /// How far each coefficient of `accumulator` lies from that of `expected`.
    fn accumulator_noise(&self, accumulator: &Accumulator, expected: &Accumulator) -> Vec<f64> {
        let mut difference = accumulator.clone();
        difference.add_multiple(-1, expected);
        let phases = self.accumulator_phases(&difference);
        phases.into_iter().map(|phase| distance(phase, 0)).collect()
    }

    /// What a scheme switch of `source` added to each coefficient of its `rows`.
    fn scheme_switch_noise(&self, rows: &[Accumulator], source: &Accumulator) -> Vec<f64> {
        let phases = self.accumulator_phases(source);
        let noise = |(index, row)| {
            // A polynomial in the i-th place of a mask decrypts to itself times −Sᵢ.
            let mut expected = Accumulator::zero(self.borrow().parameters());
            expected.data[index * phases.len()..][..phases.len()].copy_from_slice(&phases);
            self.accumulator_noise(row, &expected)
        };
        rows.iter().enumerate().flat_map(noise).collect()
    }

    /// How far a digit from [`Evaluator::keyswitch`](crate::Evaluator::keyswitch)
    /// lies from `expected`.
    fn keyswitched_noise(&self, digit: &SwitchedDigit, expected: u64) -> f64 {
        distance(
            phase(small_phase(self.borrow(), digit).into(), u32::BITS),
            expected,
        )
    }

    /// What the modulus switch adds to each of `count` random digits of `width`
    /// bits. A keyswitched digit is as good as random, and costs far more.
    fn modulus_switch_noise(&self, width: u32, count: usize) -> Vec<f64> {
        let mut generator = self.borrow().generator();
        let mut digit = SwitchedDigit::zero(self.borrow().parameters());
        let sample = |_| {
            generator.fill_slice_with_random_uniform(&mut digit.data);
            let before = phase(small_phase(self.borrow(), &digit).into(), u32::BITS);
            switch_modulus(&mut digit, width, self.borrow().parameters());
            self.switched_noise(&digit, width, before)
        };
        (0..count).map(sample).collect()
    }

    /// The amount by which a blind rotation of `digit` turns the test vector.
    fn rotation(&self, digit: &SwitchedDigit) -> i32 {
        (small_phase(self.borrow(), digit) as usize
            % (2 * self.borrow().parameters().polynomial_size())) as i32
    }

    /// How far the blind rotation of a digit of `width` bits, whose phase should
    /// be `expected`, lands from the middle of its box. The bootstrap fails if
    /// that is more than 2^-(`width` + 1) either way.
    fn switched_noise(&self, digit: &SwitchedDigit, width: u32, expected: u64) -> f64 {
        let scale = self.borrow().parameters().polynomial_size().ilog2() + 1;
        // An amount stands for the 2^θ coefficients that start at it.
        let half_step = phase(1 << self.borrow().parameters().theta(), scale + 1);
        let landing = phase(self.rotation(digit).into(), scale).wrapping_add(half_step);
        distance(landing, expected.wrapping_add(phase(1, width + 1)))
    }

    /// An encryption of a uniform polynomial. Only a full mask and body bring out
    /// all the noise of what multiplies them.
    fn random_accumulator(&self) -> Accumulator {
        let mut accumulator = Accumulator::zero(self.borrow().parameters());
        let mut generator = self.borrow().generator();
        generator.fill_slice_with_random_uniform(&mut accumulator.data);
        accumulator
    }
}

impl Measure for SecretKey {}

fn small_phase(key: &SecretKey, digit: &SwitchedDigit) -> u32 {
    zip(digit.mask(), key.secrets().1).fold(digit.body(), |phase, (mask, bit)| {
        phase.wrapping_sub(mask * bit)
    })
}
