//! The secret key: making the other keys, encrypting integers and decrypting them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::lwe;
use num_bigint::BigUint;

use super::encryptor::{WithDigits, encrypt_digits};
use crate::ciphertext::{PortableDigit, needs_real_keys};
use crate::digit::{DigitType, Phase, canonical_digits};
use crate::public_array::only_arguments_are_arrays;
use crate::{
    Bundle, Ciphertext, Encryptor, Error, Int, KeyIdentity, Parameters, PublicKey, Result, Scalar,
    ServerKey,
};

/// The secret key. It serves every program on its parameter set. It is wiped
/// when dropped, and can be neither printed nor cloned.
pub struct ClientKey {
    identity: KeyIdentity,
    /// A simulation has none.
    secret: Option<lwe::SecretKey>,
}

impl ClientKey {
    /// A new key, from the operating system's randomness. A set below 128 bits of
    /// security is refused, wherever it came from.
    pub fn generate(parameters: &Parameters) -> Result<Self> {
        parameters.check_security()?;
        Self::generate_insecure(parameters)
    }

    /// The same for a set of any strength. It is for tests only.
    pub fn generate_insecure(parameters: &Parameters) -> Result<Self> {
        let identity = KeyIdentity::generate(parameters)?;
        Ok(Self::from_secret(
            identity,
            lwe::SecretKey::generate(parameters),
        ))
    }

    /// A key for tests. Its secret and all that it makes follow from `seed`,
    /// which is also its identity.
    pub fn insecure_from_seed(parameters: &Parameters, seed: u128) -> Self {
        let key = lwe::SecretKey::insecure_from_seed(parameters, seed);
        Self::from_secret(KeyIdentity::new(seed.to_be_bytes(), parameters), key)
    }

    /// A stand-in that hides nothing. Programs then run on the clear back end:
    /// the same tasks, on exact phases.
    pub fn simulated(parameters: &Parameters) -> Result<Self> {
        Ok(Self {
            identity: KeyIdentity::generate(parameters)?,
            secret: None,
        })
    }

    pub(crate) fn from_secret(identity: KeyIdentity, key: lwe::SecretKey) -> Self {
        Self {
            identity,
            secret: Some(key),
        }
    }

    /// The key of single digits. A simulation's key is an error.
    pub fn secret(&self) -> Result<&lwe::SecretKey> {
        self.secret.as_ref().ok_or_else(needs_real_keys)
    }

    /// What its other keys and its ciphertexts are marked with.
    pub fn identity(&self) -> &KeyIdentity {
        &self.identity
    }

    /// The key's parameter set.
    pub fn parameters(&self) -> &Parameters {
        self.identity.parameters()
    }

    /// Generates a server key. This takes seconds, so keep it.
    pub fn server_key(&self) -> ServerKey {
        ServerKey {
            identity: self.identity.clone(),
            seeded: self.secret.as_ref().map(lwe::SecretKey::seeded_server_key),
        }
    }

    /// Generates a public key. An insecure set has none.
    pub fn public_key(&self) -> Result<PublicKey> {
        if self.parameters().check_security().is_err() {
            let reason = "an insecure parameter set has no public key";
            return Err(Error::Argument(reason.into()));
        }
        let key = self.secret()?.public_key().ok_or_else(|| {
            Error::Argument(format!(
                "a public key needs a glwe_dimension that is a power of two, not {}",
                self.parameters().glwe_dimension()
            ))
        })?;
        Ok(PublicKey {
            identity: self.identity.clone(),
            key,
        })
    }

    /// Encrypts bare digits in place of fresh bits.
    pub fn with_digits(&self) -> WithDigits<'_, Self> {
        WithDigits(self)
    }

    /// Encrypts each bit as a selector too. The ciphertexts are far larger, and
    /// spare any program even the expansion of those digits.
    pub fn with_selectors(&self) -> WithSelectors<'_> {
        WithSelectors(self)
    }

    /// Encrypts an integer of any width.
    pub fn encrypt_int(&self, value: &Int) -> Result<Ciphertext> {
        Ok(self
            .encrypt_ints(std::slice::from_ref(value))?
            .swap_remove(0))
    }

    /// Decrypts an integer of any width. If a secret check failed in a call that it
    /// depends on, the result is [`Error::Check`].
    pub fn decrypt_int(&self, ciphertext: &Ciphertext) -> Result<Int> {
        Ok(self.decrypt_ints([ciphertext])?.swap_remove(0))
    }

    /// The same for several. Neighbours that share a status decrypt it once.
    pub fn decrypt_ints<'a>(
        &self,
        ciphertexts: impl IntoIterator<Item = &'a Ciphertext>,
    ) -> Result<Vec<Int>> {
        let mut passed = None;
        let decrypt = |ciphertext: &Ciphertext| {
            if let Some(status) = &ciphertext.status
                && passed.replace(Arc::as_ptr(status)) != Some(Arc::as_ptr(status))
            {
                status.verdict(&self.decrypt_unchecked(&status.code)?)?;
            }
            self.decrypt_unchecked(ciphertext)
        };
        ciphertexts.into_iter().map(decrypt).collect()
    }

    /// The elements of each part, or [`Error::Check`] if their call failed in any way.
    pub fn decrypt_bundle(&self, bundle: &Bundle) -> Result<Vec<Vec<Int>>> {
        self.identity.check_owns(bundle.identity())?;
        bundle.check_succeeded()?;
        let decrypt = |scalar: &Scalar| match scalar {
            Scalar::Public(int) => Ok(int.clone()),
            Scalar::Secret(ciphertext) => self.decrypt_int(ciphertext),
            Scalar::Array(_) => Err(only_arguments_are_arrays()),
        };
        let parts = bundle.parts().iter();
        parts
            .map(|part| part.elements.iter().map(decrypt).collect())
            .collect()
    }

    /// The value, whatever its status says.
    pub fn decrypt_unchecked(&self, ciphertext: &Ciphertext) -> Result<Int> {
        self.identity.check_owns(&ciphertext.key)?;
        if let Some(form) = &ciphertext.wide {
            let sum = form.decrypt(&ciphertext.digits, self.secret.as_ref())?;
            return Ok(form.extend(sum, ciphertext.width));
        }
        let mut bits = BigUint::ZERO;
        let mut low = 0;
        let types = canonical_digits(ciphertext.width, self.parameters());
        for (digit, ty) in ciphertext.digits.iter().zip(types) {
            bits |= BigUint::from(ty.decode(self.decrypt_digit(digit, ty.scale)?)) << low;
            low += u32::from(ty.width);
        }
        Ok(Int::from_unsigned(ciphertext.width, bits))
    }

    fn decrypt_digit(&self, digit: &PortableDigit, scale: u8) -> Result<Phase> {
        let Some(key) = &self.secret else {
            return Phase::from_simulated(digit.simulated_phase()?, scale, "decrypted");
        };
        let digit = digit.expand(self.parameters())?;
        Ok(Phase::round(key.decrypt(&digit, scale.into()), scale))
    }
}

impl Encryptor for ClientKey {
    fn identity(&self) -> &KeyIdentity {
        &self.identity
    }

    fn encrypt_ints(&self, values: &[Int]) -> Result<Vec<Ciphertext>> {
        if !self.identity.expands_fresh_bits() {
            return self.with_digits().encrypt_ints(values);
        }
        encrypt_digits(&self.identity, values, |mut digits| {
            let mut fresh = Vec::with_capacity(digits.len());
            for count in digits_per_mask(values, self.parameters()) {
                let (run, rest) = digits.split_at(count);
                match &self.secret {
                    Some(key) => {
                        fresh.extend(key.encrypt_fresh(run).into_iter().map(PortableDigit::Fresh))
                    }
                    None => fresh.extend(simulate_fresh(run)),
                }
                digits = rest;
            }
            Ok(fresh)
        })
    }
}

/// How many fresh digits share each mask. An integer that fits under one never lies under
/// two, so that a lookup can move it whole.
fn digits_per_mask(values: &[Int], parameters: &Parameters) -> Vec<usize> {
    let (mut counts, mut free) = (Vec::new(), 0);
    for value in values {
        let types = || canonical_digits(value.width(), parameters);
        if types().map(positions).sum::<usize>() > free {
            free = 0;
        }
        for needed in types().map(positions) {
            match counts.last_mut() {
                Some(count) if needed <= free => *count += 1,
                _ => {
                    counts.push(1);
                    free = parameters.polynomial_size();
                }
            }
            free -= needed;
        }
    }
    counts
}

/// A fresh digit takes a position under its mask, and so does each of its bits.
fn positions(ty: DigitType) -> usize {
    1 + usize::from(ty.width)
}

/// Stand-ins for digits under one mask, so that a simulation counts as an encrypted run does.
fn simulate_fresh(digits: &[(DigitType, u8)]) -> impl Iterator<Item = PortableDigit> {
    static MASKS: AtomicU64 = AtomicU64::new(0);
    let mask = MASKS.fetch_add(1, Ordering::Relaxed);
    digits.iter().scan(0, move |next, &(ty, bits)| {
        let position = std::mem::replace(next, *next + positions(ty));
        Some(PortableDigit::SimulatedFresh(
            ty.encode(bits).to_simulated(),
            mask,
            position,
        ))
    })
}

impl Encryptor for WithDigits<'_, ClientKey> {
    fn identity(&self) -> &KeyIdentity {
        &self.0.identity
    }

    fn encrypt_ints(&self, values: &[Int]) -> Result<Vec<Ciphertext>> {
        encrypt_digits(self.identity(), values, |digits| {
            let encrypt = |phase: Phase| match &self.0.secret {
                Some(key) => key.encrypt_seeded(phase.to_torus()).into(),
                None => PortableDigit::Simulated(phase.to_simulated()),
            };
            Ok(digits
                .iter()
                .map(|&(ty, bits)| encrypt(ty.encode(bits)))
                .collect())
        })
    }
}

/// See [`ClientKey::with_selectors`].
#[derive(Clone, Copy)]
pub struct WithSelectors<'a>(&'a ClientKey);

impl Encryptor for WithSelectors<'_> {
    fn identity(&self) -> &KeyIdentity {
        &self.0.identity
    }

    fn encrypt_ints(&self, values: &[Int]) -> Result<Vec<Ciphertext>> {
        let key = self.0.secret()?;
        // Bootstrapping a canonical digit gives its value's own bits.
        let encrypt = |&(ty, bits): &(DigitType, u8)| {
            let selectors = (0..ty.width).map(|bit| key.encrypt_selector(bits >> bit & 1 == 1));
            PortableDigit::Stored(
                key.encrypt_seeded(ty.encode(bits).to_torus()),
                selectors.collect(),
            )
        };
        encrypt_digits(self.identity(), values, |digits| {
            Ok(digits.iter().map(encrypt).collect())
        })
    }
}
