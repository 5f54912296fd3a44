//! GLWE ciphertexts whose masks all follow from one public seed.

use std::slice::ChunksExact;

use super::SecretKey;
use super::entropy::{Generator, add_noise};
use super::masks::Masks;
use super::secret_multiplier::SecretMultiplier;
use crate::{Gadget, Parameters};

/// Ciphertexts with one seed in place of all their masks.
#[derive(Clone)]
pub struct SeededList<T = u64> {
    /// The key of the AES counter mode that draws the masks, in order.
    pub mask_seed: u128,
    /// The bodies, end to end.
    pub bodies: Vec<T>,
}

/// Encrypts polynomials under the ring secret, onto the end of a new list.
pub(super) struct ListWriter {
    list: SeededList,
    masks: Masks,
    /// Seeded apart from the masks, and never stored.
    noise: Generator,
    std_dev: f64,
    mask: Vec<u64>,
    multiplier: SecretMultiplier,
}

impl ListWriter {
    /// Starts a list that has room for `count` ciphertexts.
    pub fn new(key: &SecretKey, count: usize) -> Self {
        let parameters = key.parameters();
        let mask_seed = key.entropy.draw().0;
        let bodies = Vec::with_capacity(count * parameters.polynomial_size());
        Self {
            list: SeededList { mask_seed, bodies },
            masks: Masks::new(mask_seed),
            noise: key.entropy.generator(),
            std_dev: parameters.glwe_noise_std_dev(),
            mask: vec![0; parameters.mask_len()],
            multiplier: SecretMultiplier::new(key),
        }
    }

    /// Appends an encryption of `factor` × `polynomial`.
    pub fn push(&mut self, factor: u64, polynomial: &[u64]) {
        let bodies = &mut self.list.bodies;
        let start = bodies.len();
        bodies.extend(polynomial.iter().map(|each| each.wrapping_mul(factor)));
        let body = &mut bodies[start..];
        add_noise(&mut self.noise, body, self.std_dev);
        self.masks.fill(&mut self.mask);
        self.multiplier.add_product(body, &self.mask);
    }

    /// Appends a GGSW ciphertext: for each level, rows of −bit·Sᵢ, then of bit.
    pub fn push_selector(&mut self, key: &SecretKey, gadget: Gadget, bit: u64) {
        let size = key.parameters().polynomial_size();
        let mut one = vec![0; size];
        one[0] = 1;
        for weight in gadget.weights() {
            let factor = weight * bit;
            for secret in key.ring_secret.chunks_exact(size) {
                self.push(factor.wrapping_neg(), secret);
            }
            self.push(factor, &one);
        }
    }

    pub fn finish(self) -> SeededList {
        self.list
    }
}

/// Restores the ciphertexts of a list, in order.
pub struct ListReader<'a> {
    masks: Masks,
    bodies: ChunksExact<'a, u64>,
    mask_len: usize,
    ciphertexts: Vec<u64>,
}

impl<'a> ListReader<'a> {
    /// Starts at the first ciphertext.
    pub fn new(list: &'a SeededList, parameters: &Parameters) -> Self {
        Self {
            masks: Masks::new(list.mask_seed),
            bodies: list.bodies.chunks_exact(parameters.polynomial_size()),
            mask_len: parameters.mask_len(),
            ciphertexts: Vec::new(),
        }
    }

    /// All remaining ciphertexts, end to end.
    pub fn read_all(mut self) -> Vec<u64> {
        let bodies = self.bodies.clone();
        self.ciphertexts
            .reserve(bodies.map(|body| self.mask_len + body.len()).sum());
        self.read(usize::MAX);
        self.ciphertexts
    }

    /// The next `count` ciphertexts, end to end.
    pub fn read(&mut self, count: usize) -> &[u64] {
        self.ciphertexts.clear();
        for body in self.bodies.by_ref().take(count) {
            let start = self.ciphertexts.len();
            self.ciphertexts.resize(start + self.mask_len, 0);
            self.masks.fill(&mut self.ciphertexts[start..]);
            self.ciphertexts.extend_from_slice(body);
        }
        &self.ciphertexts
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::lwe::torus::distance;
    use tfhe::core_crypto::prelude::{
        CiphertextModulus, GlweCiphertext, GlweSecretKey, PlaintextList, PolynomialSize,
        decrypt_glwe_ciphertext,
    };

    /// tfhe decrypts with exact integer products. A slip in ours, or in the
    /// order of the masks, would be far louder than the noise.
    #[test]
    fn tfhe_decrypts_a_restored_list_to_its_messages_and_exactly_the_stated_noise() {
        let json = include_str!("../../../../../params/default.json");
        let parameters = Parameters::from_json(json).unwrap();
        let key = SecretKey::insecure_from_seed(&parameters, 3);
        let polynomial_size = parameters.polynomial_size();
        let message: Vec<u64> = (0..polynomial_size as u64).collect();

        let mut writer = ListWriter::new(&key, 32);
        (0..32).for_each(|shift| writer.push(1 << (32 + shift), &message));
        let list = writer.finish();

        let mut reader = ListReader::new(&list, &parameters);
        let mut noise = Vec::new();
        for shift in 0..32 {
            let (size, mut phases) = (PolynomialSize(polynomial_size), message.clone());
            decrypt_glwe_ciphertext(
                &GlweSecretKey::from_container(&key.ring_secret[..], size),
                &GlweCiphertext::from_container(
                    reader.read(1),
                    size,
                    CiphertextModulus::new_native(),
                ),
                &mut PlaintextList::from_container(&mut phases[..]),
            );
            let errors = phases.iter().zip(&message);
            noise.extend(errors.map(|(&phase, m)| distance(phase, m << (32 + shift))));
        }
        let variance = noise.iter().map(|error| error * error).sum::<f64>() / noise.len() as f64;
        let ratio = variance.sqrt() / parameters.glwe_noise_std_dev();
        assert!((0.98..1.02).contains(&ratio), "{ratio}");
    }
}
