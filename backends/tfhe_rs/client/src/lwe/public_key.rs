//! tfhe's compact public key (Joye, "TFHE public-key encryption revisited").
//!
//! It reads the ring secret as one polynomial of kN coefficients, and uses the
//! noise that the set has been checked for in that dimension.

use std::sync::Arc;

use tfhe::core_crypto::commons::generators::NoiseRandomGenerator;
use tfhe::core_crypto::prelude::{
    CiphertextModulus, DefaultRandomGenerator, EncryptionRandomGenerator, Gaussian,
    LweCiphertextCount, LweCompactCiphertextList, LweCompactPublicKey, LweSecretKey, LweSize,
    PlaintextList, StandardDev, allocate_and_generate_new_lwe_compact_public_key,
    encrypt_lwe_compact_ciphertext_list_with_compact_public_key,
};

use super::entropy::Entropy;
use super::{SecretKey, StoredDigit};
use crate::Parameters;

/// Lets anyone encrypt digits for a [`SecretKey`]. It cannot decrypt.
#[derive(Clone)]
pub struct PublicKey {
    parameters: Parameters,
    /// The mask, then the body, of kN coefficients each.
    data: Arc<[u64]>,
}

impl SecretKey {
    /// A new public key, if the set's kN is a power of two.
    pub fn public_key(&self) -> Option<PublicKey> {
        self.parameters().mask_len().is_power_of_two().then(|| {
            let key = allocate_and_generate_new_lwe_compact_public_key(
                &LweSecretKey::from_container(&self.ring_secret[..]),
                noise(self.parameters()),
                CiphertextModulus::new_native(),
                &mut EncryptionRandomGenerator::<DefaultRandomGenerator>::new(
                    self.entropy.draw(),
                    &mut &self.entropy,
                ),
            );
            PublicKey {
                parameters: self.parameters().clone(),
                data: key.into_container().into(),
            }
        })
    }
}

impl PublicKey {
    /// The inverse of [`Self::as_slice`], if `data` has the set's length.
    pub fn from_vec(parameters: &Parameters, data: Vec<u64>) -> Option<Self> {
        let len = parameters.mask_len();
        (len.is_power_of_two() && data.len() == 2 * len).then(|| Self {
            parameters: parameters.clone(),
            data: data.into(),
        })
    }

    /// The mask, then the body.
    pub fn as_slice(&self) -> &[u64] {
        &self.data
    }

    /// The set that this key belongs to.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// A fresh digit of each phase, from the operating system's randomness. The
    /// noise is within [`Parameters::transport_variance`].
    pub fn encrypt(&self, phases: &[u64]) -> Vec<StoredDigit> {
        let mut digits = Vec::with_capacity(phases.len());
        for batch in phases.chunks(self.parameters.mask_len()) {
            let (mask, bodies) = self.encrypt_under_one_mask(batch);
            let digit = |(position, body)| StoredDigit::Compact {
                mask: Arc::clone(&mask),
                position,
                body,
            };
            digits.extend(bodies.into_iter().enumerate().map(digit));
        }
        digits
    }

    /// The mask of up to kN phases, and their bodies.
    pub(super) fn encrypt_under_one_mask(&self, phases: &[u64]) -> (Arc<[u64]>, Vec<u64>) {
        let modulus = CiphertextModulus::new_native();
        let mut list = LweCompactCiphertextList::new(
            0u64,
            LweSize(self.parameters.digit_len()),
            LweCiphertextCount(phases.len()),
            modulus,
        );
        encrypt_lwe_compact_ciphertext_list_with_compact_public_key(
            &LweCompactPublicKey::from_container(&self.data[..], modulus),
            &mut list,
            &PlaintextList::from_container(phases),
            noise(&self.parameters),
            noise(&self.parameters),
            &mut NoiseRandomGenerator::<DefaultRandomGenerator>::new(&mut &Entropy::System),
        );
        let data = list.into_container();
        let (mask, bodies) = data.split_at(self.parameters.mask_len());
        (mask.into(), bodies.into())
    }
}

fn noise(parameters: &Parameters) -> Gaussian<f64> {
    Gaussian::from_standard_dev(StandardDev(parameters.glwe_noise_std_dev()), 0.0)
}
