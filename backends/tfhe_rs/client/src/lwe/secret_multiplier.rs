//! Exact products with the ring secret, through a number-theoretic transform.
//!
//! Making a server key takes thousands of them, and tfhe's Karatsuba is far slower. A
//! mask is cut into two 32-bit limbs. A limb's product with a binary secret has under 50
//! bits, so it is exact modulo a prime of 64.

use std::iter::zip;

use tfhe_ntt::prime64::{Plan, Solinas};
use zeroize::Zeroizing;

use super::SecretKey;

const LIMB_BITS: u32 = 32;

/// Holds the secret in another form, and wipes it when dropped.
pub(super) struct SecretMultiplier {
    plan: Plan,
    /// The transforms of its k polynomials.
    secret: Zeroizing<Vec<u64>>,
    limbs: Zeroizing<Vec<u64>>,
    product: Zeroizing<Vec<u64>>,
}

impl SecretMultiplier {
    pub fn new(key: &SecretKey) -> Self {
        let size = key.parameters().polynomial_size();
        let plan = Plan::try_new(size, Solinas::P).expect("N is a power of two");
        let mut secret = key.ring_secret.clone();
        for polynomial in secret.chunks_exact_mut(size) {
            plan.fwd(polynomial);
            plan.normalize(polynomial);
        }
        Self {
            plan,
            secret,
            limbs: Zeroizing::new(vec![0; size]),
            product: Zeroizing::new(vec![0; size]),
        }
    }

    /// `sum` += Σ `mask`ᵢ × Sᵢ, over the k polynomials of each.
    pub fn add_product(&mut self, sum: &mut [u64], mask: &[u64]) {
        let size = sum.len();
        for shift in [0, LIMB_BITS] {
            self.product.fill(0);
            for (mask, secret) in zip(mask.chunks_exact(size), self.secret.chunks_exact(size)) {
                for (limb, word) in zip(self.limbs.iter_mut(), mask) {
                    *limb = u64::from((word >> shift) as u32);
                }
                self.plan.fwd(&mut self.limbs);
                self.plan
                    .mul_accumulate(&mut self.product, &self.limbs, secret);
            }
            self.plan.inv(&mut self.product);
            for (sum, &residue) in zip(&mut *sum, self.product.iter()) {
                // The residues with the top bit set stand for negative numbers.
                let signed = residue.wrapping_sub(Solinas::P * (residue >> 63));
                *sum = sum.wrapping_add(signed << shift);
            }
        }
    }
}
