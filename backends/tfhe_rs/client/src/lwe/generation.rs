//! Generates the four parts of a server key. docs/reference/files.md has their order.

use tfhe::core_crypto::commons::math::random::Seed;
use tfhe::core_crypto::prelude::{
    CiphertextModulus, DecompositionBaseLog, DecompositionLevelCount, Gaussian, LweSecretKey,
    LweSize, SeededLweKeyswitchKeyOwned, StandardDev, generate_seeded_lwe_keyswitch_key,
};
use zeroize::Zeroizing;

use super::polynomial;
use super::secret_multiplier::SecretMultiplier;
use super::seeded_list::{ListWriter, SeededList};
use super::trace_exponents;
use super::{SecretKey, SeededServerKey};
use crate::Parameters;

pub(super) fn generate(key: &SecretKey) -> SeededServerKey {
    SeededServerKey {
        parameters: key.parameters().clone(),
        keyswitch: keyswitch_key(key),
        bootstrap: bootstrap_key(key),
        trace: trace_key(key),
        scheme_switch: scheme_switch_key(key),
    }
}

/// Each bit of the ring secret, under the small one.
fn keyswitch_key(key: &SecretKey) -> SeededList<u32> {
    let parameters = key.parameters();
    let mask_seed = key.entropy.draw().0;
    let bodies = vec![0; parameters.mask_len() * parameters.keyswitch().levels];
    let mut list = as_keyswitch_key(SeededList { mask_seed, bodies }, parameters);
    generate_seeded_lwe_keyswitch_key(
        &LweSecretKey::from_container(&key.ring_secret[..]),
        &LweSecretKey::from_container(&key.small_secret[..]),
        &mut list,
        Gaussian::from_standard_dev(StandardDev(parameters.lwe_noise_std_dev()), 0.0),
        &mut &key.entropy,
    );
    let bodies = list.into_container();
    SeededList { mask_seed, bodies }
}

/// A keyswitch key as tfhe holds it.
pub fn as_keyswitch_key(
    list: SeededList<u32>,
    parameters: &Parameters,
) -> SeededLweKeyswitchKeyOwned<u32> {
    SeededLweKeyswitchKeyOwned::from_container(
        list.bodies,
        DecompositionBaseLog(parameters.keyswitch().base_log as usize),
        DecompositionLevelCount(parameters.keyswitch().levels),
        LweSize(parameters.lwe_dimension() + 1),
        Seed(list.mask_seed).into(),
        CiphertextModulus::new_native(),
    )
}

/// A selector of each bit of the small secret.
fn bootstrap_key(key: &SecretKey) -> SeededList {
    let parameters = key.parameters();
    let gadget = parameters.bootstrap();
    let rows = gadget.levels * (parameters.glwe_dimension() + 1);
    let mut list = ListWriter::new(key, parameters.lwe_dimension() * rows);
    for &bit in key.small_secret.iter() {
        list.push_selector(key, gadget, bit.into());
    }
    list.finish()
}

/// For each automorphism X → X^e of the trace, rows of −Sᵢ(X^e).
fn trace_key(key: &SecretKey) -> SeededList {
    let parameters = key.parameters();
    let (size, gadget) = (parameters.polynomial_size(), parameters.trace());
    let mut scratch = Zeroizing::new(vec![0; 2 * size]);
    let mut image = Zeroizing::new(vec![0; parameters.mask_len()]);

    let rows = gadget.levels * parameters.glwe_dimension();
    let mut list = ListWriter::new(key, size.ilog2() as usize * rows);
    for exponent in trace_exponents(parameters) {
        polynomial::substitute(&mut image, &key.ring_secret, exponent, &mut scratch);
        for weight in gadget.weights() {
            for secret in image.chunks_exact(size) {
                list.push(weight.wrapping_neg(), secret);
            }
        }
    }
    list.finish()
}

/// The products Sⱼ·Sᵢ, with i running fastest.
fn scheme_switch_key(key: &SecretKey) -> SeededList {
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
