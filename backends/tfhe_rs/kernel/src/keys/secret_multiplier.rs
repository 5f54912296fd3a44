//! Exact products with the ring secret, through the FFT.
//!
//! Making a server key takes thousands of them, and tfhe's Karatsuba is far
//! slower. A double cannot hold a 64-bit product, so a mask is cut into two
//! 32-bit limbs. A limb's product with a binary secret has about 40 bits, which
//! leaves the FFT's error far below one unit, and rounding removes it.

use std::iter::zip;

use zeroize::{Zeroize, Zeroizing};

use crate::algorithms::gadget_product::Multiplier;
use crate::entities::{GadgetMatrices, Shape};
use crate::math::torus::round_off;
use crate::{ClientKey, Gadget, InstructionSet};

const LIMB_BITS: u32 = 32;
/// Products come back with this many bits below their unit, to round by.
const FRACTION_BITS: u32 = 16;

/// Holds the secret in another form, and wipes it when dropped.
pub(super) struct SecretMultiplier {
    multiplier: Multiplier,
    /// One column, whose single level reads a limb from the top of a word.
    secret: GadgetMatrices,
    limbs: Zeroizing<Vec<u64>>,
    product: Zeroizing<Vec<u64>>,
}

impl SecretMultiplier {
    pub fn new(key: &ClientKey) -> Self {
        let size = key.parameters().polynomial_size();
        let scaled = key.ring_secret.iter().map(|bit| bit << FRACTION_BITS);
        let scaled: Zeroizing<Vec<u64>> = Zeroizing::new(scaled.collect());
        let shape = Shape {
            gadget: Gadget {
                levels: 1,
                base_log: LIMB_BITS,
            },
            rows: key.parameters().glwe_dimension(),
            columns: 1,
        };
        let mut multiplier = Multiplier::new(size, InstructionSet::best());
        let secret = multiplier.transform(shape, &scaled);
        // Its scratch space is about to be replaced by a larger one.
        multiplier.wipe();
        Self {
            multiplier,
            secret,
            limbs: Zeroizing::new(vec![0; scaled.len()]),
            product: Zeroizing::new(vec![0; size]),
        }
    }

    /// `sum` += Σ `mask`ᵢ × Sᵢ, over the k polynomials of each.
    pub fn add_product(&mut self, sum: &mut [u64], mask: &[u64]) {
        // Limbs are signed, so the high one makes up for a negative low one.
        self.add_limb_product(sum, mask.iter().map(|&value| value << LIMB_BITS), 0);
        let high = mask.iter().map(|&value| round_off(value, LIMB_BITS));
        self.add_limb_product(sum, high, LIMB_BITS);
    }

    fn add_limb_product(&mut self, sum: &mut [u64], limbs: impl Iterator<Item = u64>, shift: u32) {
        for (slot, limb) in zip(self.limbs.iter_mut(), limbs) {
            *slot = limb;
        }
        self.product.fill(0);
        self.multiplier
            .add_product(&mut self.product, &self.limbs, self.secret.get(0), &[]);
        for (sum, &product) in zip(sum, self.product.iter()) {
            let exact = round_off(product, FRACTION_BITS) as i64 >> FRACTION_BITS;
            *sum = sum.wrapping_add((exact as u64) << shift);
        }
    }
}

impl Drop for SecretMultiplier {
    fn drop(&mut self) {
        self.multiplier.wipe();
        self.secret.spectra_mut().iter_mut().zeroize();
    }
}
