//! From the torus to exponents of X, with the centered-mean correction.

use tfhe::core_crypto::prelude::{
    CiphertextModulus, CiphertextModulusLog, LweCiphertext, ModulusSwitchedLweCiphertext,
    lwe_ciphertext_centered_binary_modulus_switch,
};

use crate::{Parameters, SwitchedDigit};

/// Rounds a keyswitched digit of `width` bits to multiples of 2^θ modulo 2N.
///
/// The value m then rotates into the m-th of 2^`width` equal boxes, and without
/// noise into the middle of it.
pub(crate) fn switch_modulus(digit: &mut SwitchedDigit, width: u32, parameters: &Parameters) {
    let theta = parameters.theta();
    let precision = parameters.polynomial_size().ilog2() + 1 - theta;

    // tfhe takes half a step off the body, which turns its rounding into a
    // floor, so exactly half a box centers the phase.
    let half_box = 1 << (u32::BITS - 1 - width);
    *digit.body_mut() = digit.body().wrapping_add(half_box);
    let body = lwe_ciphertext_centered_binary_modulus_switch::<u32, u32, _>(
        LweCiphertext::from_container(&digit.data[..], CiphertextModulus::new_native()),
        CiphertextModulusLog(precision as usize),
    )
    .body();

    let dropped_bits = u32::BITS - precision;
    for element in &mut digit.data {
        *element = (element.wrapping_add(1 << (dropped_bits - 1)) >> dropped_bits) << theta;
    }
    *digit.body_mut() = body << theta;
}
