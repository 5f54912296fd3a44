//! What each part of a server key encrypts. The ciphertexts of a part come in
//! the order of its [`GadgetMatrix`](crate::entities::GadgetMatrix)es.

use tfhe::core_crypto::prelude::{
    CiphertextModulus, DecompositionBaseLog, DecompositionLevelCount, Gaussian, LweSecretKey,
    SeededLweKeyswitchKeyOwned, StandardDev, allocate_and_generate_new_seeded_lwe_keyswitch_key,
};
use zeroize::Zeroizing;

use super::secret_multiplier::SecretMultiplier;
use super::seeded_list::{ListWriter, SeededList};
use super::server_key::trace_exponents;
use crate::math::polynomial;
use crate::{ClientKey, SeededServerKey};

pub(super) fn generate(key: &ClientKey) -> SeededServerKey {
    SeededServerKey {
        parameters: key.parameters().clone(),
        keyswitch: keyswitch_key(key),
        bootstrap: bootstrap_key(key),
        trace: trace_key(key),
        scheme_switch: scheme_switch_key(key),
    }
}

/// Each bit of the ring secret, under the small one.
fn keyswitch_key(key: &ClientKey) -> SeededLweKeyswitchKeyOwned<u32> {
    let parameters = key.parameters();
    allocate_and_generate_new_seeded_lwe_keyswitch_key(
        &LweSecretKey::from_container(&key.ring_secret[..]),
        &LweSecretKey::from_container(&key.small_secret[..]),
        DecompositionBaseLog(parameters.keyswitch().base_log as usize),
        DecompositionLevelCount(parameters.keyswitch().levels),
        Gaussian::from_standard_dev(StandardDev(parameters.lwe_noise_std_dev()), 0.0),
        CiphertextModulus::new_native(),
        &mut &key.entropy,
    )
}

/// A selector of each bit s of the small secret: rows of −s·Sᵢ, then of s.
fn bootstrap_key(key: &ClientKey) -> SeededList {
    let parameters = key.parameters();
    let (size, gadget) = (parameters.polynomial_size(), parameters.bootstrap());
    let mut one = vec![0; size];
    one[0] = 1;

    let rows = gadget.levels * (parameters.glwe_dimension() + 1);
    let mut list = ListWriter::new(key, parameters.lwe_dimension() * rows);
    for &bit in key.small_secret.iter() {
        for weight in gadget.weights() {
            let factor = weight * u64::from(bit);
            for secret in key.ring_secret.chunks_exact(size) {
                list.push(factor.wrapping_neg(), secret);
            }
            list.push(factor, &one);
        }
    }
    list.finish()
}

/// For each automorphism X → X^e of the trace, rows of −Sᵢ(X^e).
fn trace_key(key: &ClientKey) -> SeededList {
    let parameters = key.parameters();
    let (size, gadget) = (parameters.polynomial_size(), parameters.trace());
    let mut image = Zeroizing::new(vec![0; parameters.mask_len()]);

    let rows = gadget.levels * parameters.glwe_dimension();
    let mut list = ListWriter::new(key, size.ilog2() as usize * rows);
    for exponent in trace_exponents(parameters) {
        polynomial::substitute(&mut image, &key.ring_secret, size, exponent);
        for weight in gadget.weights() {
            for secret in image.chunks_exact(size) {
                list.push(weight.wrapping_neg(), secret);
            }
        }
    }
    list.finish()
}

/// The products Sⱼ·Sᵢ, with i running fastest.
fn scheme_switch_key(key: &ClientKey) -> SeededList {
    let parameters = key.parameters();
    let (size, k) = (parameters.polynomial_size(), parameters.glwe_dimension());
    let mut multiplier = SecretMultiplier::new(key);
    let mut mask = Zeroizing::new(vec![0; k * size]);
    let mut products = Zeroizing::new(vec![0; k * k * size]);
    for (index, product) in products.chunks_exact_mut(size).enumerate() {
        let (j, i) = (index / k, index % k);
        mask.fill(0);
        mask[i * size..][..size].copy_from_slice(&key.ring_secret[j * size..][..size]);
        multiplier.add_product(product, &mask);
    }

    let gadget = parameters.scheme_switch();
    let mut list = ListWriter::new(key, gadget.levels * k * k);
    for weight in gadget.weights() {
        for product in products.chunks_exact(size) {
            list.push(weight, product);
        }
    }
    list.finish()
}
