//! Exact products with the ring secret, through the FFT.
//!
//! Making a server key takes thousands of them, and tfhe's Karatsuba is far
//! slower. A double cannot hold a 64-bit product, so a mask is cut into two
//! 32-bit limbs. A limb's product with a binary secret has about 40 bits, which
//! leaves the FFT's error far below one unit, and rounding removes it.

use std::iter::zip;

use tfhe_fft::c64;
use zeroize::{Zeroize, Zeroizing};

use crate::math::fourier::{Spectra, Transform, zero_spectra};
use crate::math::torus::round_off;
use crate::{ClientKey, InstructionSet};

const LIMB_BITS: u32 = 32;
/// Products come back with this many bits below their unit, to round by.
const FRACTION_BITS: u32 = 16;

/// Holds the secret in another form, and wipes it when dropped.
pub(super) struct SecretMultiplier {
    instructions: InstructionSet,
    transform: Transform,
    secret_spectra: Spectra,
    limbs: Zeroizing<Vec<i64>>,
    limb_spectra: Spectra,
    product_spectrum: Spectra,
    product: Zeroizing<Vec<u64>>,
}

impl SecretMultiplier {
    pub fn new(key: &ClientKey) -> Self {
        let (size, len) = (key.parameters().polynomial_size(), key.ring_secret.len());
        let mut transform = Transform::new(size);
        let scaled: Zeroizing<Vec<u64>> = Zeroizing::new(
            key.ring_secret
                .iter()
                .map(|bit| bit << FRACTION_BITS)
                .collect(),
        );
        let mut secret_spectra = zero_spectra(len);
        transform.forward_torus(&mut secret_spectra, &scaled);
        Self {
            instructions: InstructionSet::best(),
            transform,
            secret_spectra,
            limbs: Zeroizing::new(vec![0; len]),
            limb_spectra: zero_spectra(len),
            product_spectrum: zero_spectra(size),
            product: Zeroizing::new(vec![0; size]),
        }
    }

    /// `sum` += Σ `mask`ᵢ × Sᵢ, over the k polynomials of each.
    pub fn add_product(&mut self, sum: &mut [u64], mask: &[u64]) {
        // Limbs are signed, so the high one makes up for a negative low one.
        self.add_limb_product(sum, mask.iter().map(|&value| value as i32), 0);
        let high = mask
            .iter()
            .map(|&value| (round_off(value, LIMB_BITS) >> LIMB_BITS) as i32);
        self.add_limb_product(sum, high, LIMB_BITS);
    }

    fn add_limb_product(&mut self, sum: &mut [u64], limbs: impl Iterator<Item = i32>, shift: u32) {
        for (slot, limb) in zip(self.limbs.iter_mut(), limbs) {
            *slot = limb.into();
        }
        self.transform
            .forward_integer(&mut self.limb_spectra, &self.limbs);

        let points = self.product_spectrum.len();
        self.product_spectrum.fill(c64::default());
        for (limb, secret) in zip(
            self.limb_spectra.chunks(points),
            self.secret_spectra.chunks(points),
        ) {
            self.instructions
                .multiply_add(&mut self.product_spectrum, limb, secret);
        }
        self.product.fill(0);
        self.transform
            .add_backward(&mut self.product, &mut self.product_spectrum);

        for (sum, &product) in zip(sum, self.product.iter()) {
            let exact = round_off(product, FRACTION_BITS) as i64 >> FRACTION_BITS;
            *sum = sum.wrapping_add((exact as u64) << shift);
        }
    }
}

impl Drop for SecretMultiplier {
    fn drop(&mut self) {
        self.transform.wipe();
        for spectra in [
            &mut self.secret_spectra,
            &mut self.limb_spectra,
            &mut self.product_spectrum,
        ] {
            bytemuck::cast_slice_mut::<c64, u64>(spectra).zeroize();
        }
    }
}
