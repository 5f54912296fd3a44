//! Digits that carry their own bits, so that a server need not bootstrap them.
//!
//! Each bit is one more LWE ciphertext, of the tiny phase bit / 2^`fresh_scale`. A fresh
//! ciphertext is quiet enough for the server to multiply that up to every weight of a
//! selector's gadget. Many ciphertexts share a mask, so each costs only its body.

use std::iter::{once, zip};
use std::sync::Arc;

use super::secret_multiplier::SecretMultiplier;
use super::torus::{from_top_half, phase, top_half};
use super::{Digit, Masks, PublicKey, SecretKey, add_noise, polynomial};
use crate::Parameters;
use crate::digit::DigitType;

/// The mask that neighbouring fresh digits share.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FreshMask {
    /// From the secret key: the seed of an accumulator's mask, which has N positions.
    Seeded(u128),
    /// From the public key: one polynomial of kN coefficients, and as many positions.
    Compact(Arc<[u64]>),
}

/// A digit as its owner encrypted it, with a ciphertext of each of its bits.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FreshDigit {
    /// The mask of the digit and of its bits.
    pub mask: FreshMask,
    /// The digit's position under the mask. Its bits take the next ones.
    pub position: usize,
    /// The top half of the digit's body.
    pub body: u32,
    /// The body of each bit of the digit's value, lowest first.
    pub bits: Box<[u64]>,
}

impl FreshDigit {
    /// Whether its sizes are those of the set.
    pub fn fits(&self, parameters: &Parameters) -> bool {
        let len = parameters.mask_len();
        let positions = match &self.mask {
            FreshMask::Seeded(_) => parameters.polynomial_size(),
            FreshMask::Compact(mask) if mask.len() == len && len.is_power_of_two() => len,
            FreshMask::Compact(_) => 0,
        };
        (1..=parameters.digit_width() as usize).contains(&self.bits.len())
            && self.position.saturating_add(self.bits.len()) < positions
    }

    /// The digit to compute on. Its noise is within [`Parameters::transport_variance`].
    ///
    /// # Panics
    /// Unless it [fits](Self::fits).
    pub fn digit(&self, parameters: &Parameters) -> Digit {
        self.reader(parameters)(self.position, from_top_half(&self.body))
    }

    /// Ciphertexts of the `wanted` bits, each with the phase bit / 2^[`Parameters::fresh_scale`].
    ///
    /// # Panics
    /// Unless it [fits](Self::fits), and has those bits.
    pub fn bit_ciphertexts(
        &self,
        parameters: &Parameters,
        wanted: &[u8],
    ) -> impl Iterator<Item = Digit> {
        let read = self.reader(parameters);
        let bits = wanted.iter().map(|&bit| usize::from(bit));
        bits.map(move |bit| read(self.position + 1 + bit, self.bits[bit]))
    }

    /// Makes the LWE ciphertext of a position from its body.
    fn reader(&self, parameters: &Parameters) -> impl Fn(usize, u64) -> Digit {
        assert!(self.fits(parameters), "a digit of another parameter set");
        let (len, size) = (parameters.mask_len(), parameters.polynomial_size());
        let mut drawn = Vec::new();
        if let FreshMask::Seeded(seed) = self.mask {
            drawn.resize(len, 0);
            Masks::new(seed).fill(&mut drawn);
        }
        move |position, body| {
            let mut data = vec![body; len + 1];
            match &self.mask {
                FreshMask::Seeded(_) => {
                    polynomial::reflect(&mut data[..len], &drawn, size, position);
                }
                FreshMask::Compact(mask) => {
                    polynomial::rotate(&mut data[..len], mask, len, -(position as i32));
                }
            }
            Digit { data }
        }
    }
}

impl SecretKey {
    /// A fresh digit of each type and value.
    pub fn encrypt_fresh(&self, digits: &[(DigitType, u8)]) -> Vec<FreshDigit> {
        let parameters = self.parameters();
        let size = parameters.polynomial_size();
        let std_dev = parameters.glwe_noise_std_dev();
        let (mut multiplier, mut noise) = (SecretMultiplier::new(self), self.entropy.generator());
        let mut mask = vec![0; parameters.mask_len()];
        encrypt_in_runs(digits, size, parameters, |mut bodies| {
            let (seed, used) = (self.entropy.draw().0, bodies.len());
            add_noise(&mut noise, &mut bodies, std_dev);
            Masks::new(seed).fill(&mut mask);
            // The unused coefficients have no noise, and so give the secret away.
            let mut product = zeroize::Zeroizing::new(vec![0; size]);
            multiplier.add_product(&mut product, &mask);
            polynomial::add_multiple(&mut bodies, 1, &product[..used]);
            (FreshMask::Seeded(seed), bodies)
        })
    }
}

impl PublicKey {
    /// A fresh digit of each type and value, from the operating system's randomness.
    pub fn encrypt_fresh(&self, digits: &[(DigitType, u8)]) -> Vec<FreshDigit> {
        let parameters = self.parameters();
        encrypt_in_runs(digits, parameters.mask_len(), parameters, |phases| {
            let (mask, bodies) = self.encrypt_under_one_mask(&phases);
            (FreshMask::Compact(mask), bodies)
        })
    }
}

/// Gives `encrypt` the phases of as many whole digits as fit into `positions`.
fn encrypt_in_runs(
    digits: &[(DigitType, u8)],
    positions: usize,
    parameters: &Parameters,
    mut encrypt: impl FnMut(Vec<u64>) -> (FreshMask, Vec<u64>),
) -> Vec<FreshDigit> {
    let phases_of = |&(ty, value): &(DigitType, u8)| {
        let bit = move |bit| phase(i64::from(value >> bit & 1), parameters.fresh_scale());
        once(ty.encode(value).to_torus()).chain((0..ty.width).map(bit))
    };
    let mut fresh = Vec::with_capacity(digits.len());
    while fresh.len() < digits.len() {
        let rest = &digits[fresh.len()..];
        let spans = rest.iter().scan(0, |end, (ty, _)| {
            let start = *end;
            *end += 1 + usize::from(ty.width);
            (*end <= positions).then_some(start..*end)
        });
        let spans: Vec<_> = spans.collect();
        let phases = zip(rest, &spans).flat_map(|(digit, _)| phases_of(digit));
        let (mask, bodies) = encrypt(phases.collect());
        fresh.extend(spans.into_iter().map(|span| FreshDigit {
            mask: mask.clone(),
            position: span.start,
            body: top_half(&bodies[span.start]),
            bits: bodies[span][1..].into(),
        }));
    }
    fresh
}
