//! The two binary secrets, and the encryption of single phases under them.

use std::fmt;

use tfhe::core_crypto::commons::math::random::Seed;
use tfhe::core_crypto::prelude::{
    CiphertextModulus, DefaultRandomGenerator, EncryptionRandomGenerator, Gaussian, LweCiphertext,
    LweSecretKey, Plaintext, StandardDev, allocate_and_encrypt_new_lwe_ciphertext,
    decrypt_lwe_ciphertext,
};
use zeroize::Zeroizing;

use super::entropy::{Entropy, Generator};
use super::generation;
use super::torus::{distance, round_off};
use super::{Digit, SeededServerKey, StoredDigit};
use crate::Parameters;

/// The secret key. It is wiped when dropped, and is never printed or cloned.
pub struct SecretKey {
    parameters: Parameters,
    /// k binary polynomials, end to end. Digits, accumulators and selectors are
    /// encrypted under it.
    pub(super) ring_secret: Zeroizing<Vec<u64>>,
    /// n bits, under which a digit passes into a blind rotation.
    pub(super) small_secret: Zeroizing<Vec<u32>>,
    pub(super) entropy: Entropy,
}

impl SecretKey {
    /// A new key from the operating system's randomness, which also seeds each
    /// later encryption.
    ///
    /// # Panics
    /// If the operating system has no randomness to give.
    pub fn generate(parameters: &Parameters) -> Self {
        Self::new(parameters, Entropy::System)
    }

    /// A key for tests, whose secrets, masks and noise all follow from `seed`.
    pub fn insecure_from_seed(parameters: &Parameters, seed: u128) -> Self {
        Self::new(parameters, Entropy::repeatable(seed))
    }

    fn new(parameters: &Parameters, entropy: Entropy) -> Self {
        let mut ring_secret = Zeroizing::new(vec![0; parameters.mask_len()]);
        let mut small_secret = Zeroizing::new(vec![0; parameters.lwe_dimension()]);
        let mut generator = entropy.generator();
        generator.fill_slice_with_random_uniform_binary(&mut ring_secret);
        generator.fill_slice_with_random_uniform_binary(&mut small_secret);
        if parameters.lwe_block_size() == 3 {
            for block in small_secret.as_chunks_mut().0 {
                // Two uniform bits choose which of the three is set, or that none is.
                let [low, high, _]: [u32; 3] = *block;
                *block = [low & !high, high & !low, low & high];
            }
        }
        Self {
            parameters: parameters.clone(),
            ring_secret,
            small_secret,
            entropy,
        }
    }

    /// The inverse of [`Self::secret_bits`], if `bits` are the set's number of
    /// zeros and ones, with at most one set in each block of the small secret.
    pub fn from_secret_bits(parameters: &Parameters, bits: &[u8]) -> Option<Self> {
        let (ring, small) = bits.split_at_checked(parameters.mask_len())?;
        let fits = small.len() == parameters.lwe_dimension() && bits.iter().all(|&bit| bit <= 1);
        let is_sparse = |block: &[u8]| block.iter().sum::<u8>() <= 1;
        let fits = fits && small.chunks(parameters.lwe_block_size()).all(is_sparse);
        fits.then(|| Self {
            parameters: parameters.clone(),
            ring_secret: Zeroizing::new(ring.iter().map(|&bit| bit.into()).collect()),
            small_secret: Zeroizing::new(small.iter().map(|&bit| bit.into()).collect()),
            entropy: Entropy::System,
        })
    }

    /// **The secret itself**, one byte a bit: the ring secret, then the small one.
    pub fn secret_bits(&self) -> Zeroizing<Vec<u8>> {
        let ring = self.ring_secret.iter().map(|&bit| bit as u8);
        let small = self.small_secret.iter().map(|&bit| bit as u8);
        Zeroizing::new(ring.chain(small).collect())
    }

    /// The set that this key belongs to.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// A new key with which a server can compute on this key's digits.
    pub fn seeded_server_key(&self) -> SeededServerKey {
        generation::generate(self)
    }

    /// A fresh digit of the given [`phase`](super::torus::phase).
    pub fn encrypt(&self, phase: u64) -> Digit {
        self.encrypt_with_mask(phase, self.entropy.draw())
    }

    /// A fresh digit with a seed in place of its mask.
    pub fn encrypt_seeded(&self, phase: u64) -> StoredDigit {
        let seed = self.entropy.draw();
        StoredDigit::Seeded {
            seed: seed.0,
            body: self.encrypt_with_mask(phase, seed).body(),
        }
    }

    fn encrypt_with_mask(&self, phase: u64, mask_seed: Seed) -> Digit {
        let ciphertext = allocate_and_encrypt_new_lwe_ciphertext(
            &LweSecretKey::from_container(&self.ring_secret[..]),
            Plaintext(phase),
            Gaussian::from_standard_dev(StandardDev(self.parameters.glwe_noise_std_dev()), 0.0),
            CiphertextModulus::new_native(),
            &mut EncryptionRandomGenerator::<DefaultRandomGenerator>::new(
                mask_seed,
                &mut &self.entropy,
            ),
        );
        Digit {
            data: ciphertext.into_container(),
        }
    }

    /// The phase of a digit, rounded to a multiple of 2^-`scale`.
    ///
    /// # Panics
    /// If `scale` is not from 1 to 63.
    pub fn decrypt(&self, digit: &Digit, scale: u32) -> u64 {
        assert!(
            (1..u64::BITS).contains(&scale),
            "cannot round to a scale of 2^{scale}"
        );
        round_off(self.noisy_phase(digit), u64::BITS - scale)
    }

    /// How far the phase of `digit` lies from `expected`, on the unit torus.
    ///
    /// **Exact noise reveals the secret key** to whoever also sees the ciphertexts.
    /// Measure with throw-away keys, and publish only aggregates.
    pub fn noise(&self, digit: &Digit, expected: u64) -> f64 {
        distance(self.noisy_phase(digit), expected)
    }

    /// **The secret itself**: the ring secret and the small one, for measuring noise.
    pub fn secrets(&self) -> (&[u64], &[u32]) {
        (&self.ring_secret, &self.small_secret)
    }

    /// A generator of random numbers, which repeat if this key is from a seed.
    pub fn generator(&self) -> Generator {
        self.entropy.generator()
    }

    pub(super) fn noisy_phase(&self, digit: &Digit) -> u64 {
        let (data, modulus) = (digit.as_slice(), CiphertextModulus::new_native());
        let key = LweSecretKey::from_container(&self.ring_secret[..]);
        decrypt_lwe_ciphertext(&key, &LweCiphertext::from_container(data, modulus)).0
    }
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SecretKey")
            .field("parameters", &self.parameters.name())
            .finish_non_exhaustive()
    }
}
