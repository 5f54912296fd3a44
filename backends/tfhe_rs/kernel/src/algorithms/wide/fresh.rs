//! Adds all the fresh bits under one mask with one product of polynomials.
//!
//! The bit at position p has the shared mask times X^p as its own. So the sum's mask is the
//! shared one times the polynomial of the multipliers.

use scytale_client::lwe::{Masks, window_phase};

use super::dither::Dither;
use super::{Addend, Term};
use crate::algorithms::gadget_product::Multiplier;
use crate::entities::{GadgetMatrices, Shape};
use crate::math::memory::Buffer;
use crate::math::polynomial;
use crate::math::torus::phase;
use crate::{Digit, FreshMask, Gadget, Parameters, ServerKey};

struct Bit {
    position: usize,
    body: u64,
    weight: u128,
}

/// The scratch space for one kind of mask.
pub(super) struct MaskMultiplier {
    multiplier: Multiplier,
    /// What a multiplier is rounded by: one level, at the scale of a fresh bit.
    gadget: Gadget,
    /// The mask that is loaded, and its bits.
    spectra: GadgetMatrices,
    bits: Vec<Bit>,
    /// For each position, its place in `bits`.
    places: Vec<Option<u32>>,
    multipliers: Buffer<u64>,
    /// A seeded mask as it is drawn, and then as that of position 0.
    drawn: Buffer<u64>,
}

/// The product's own gadget has so many more bits, for multipliers of either sign.
const HEADROOM: u32 = 2;

impl MaskMultiplier {
    pub fn new(kind: &FreshMask, key: &ServerKey) -> Self {
        let (parameters, len) = (key.parameters(), key.parameters().mask_len());
        let size = match kind {
            FreshMask::Seeded(_) => parameters.polynomial_size(),
            FreshMask::Compact(_) => len,
        };
        let one_level = |base_log| Gadget {
            levels: 1,
            base_log,
        };
        let gadget = one_level(parameters.fresh_scale() + HEADROOM);
        let shape = Shape::new(gadget, 1, len / size);
        let multiplier = Multiplier::new(size, key.instructions);
        Self {
            gadget: one_level(parameters.fresh_scale()),
            spectra: multiplier.matrices(shape, Buffer::zeroed(len)),
            bits: Vec::new(),
            places: vec![None; size],
            multipliers: Buffer::zeroed(size),
            drawn: Buffer::zeroed(2 * len),
            multiplier,
        }
    }

    /// Takes up `terms`, which all have this mask.
    pub fn load(&mut self, mask: &FreshMask, terms: &[Term<'_>], parameters: &Parameters) {
        for bit in self.bits.drain(..) {
            (self.places[bit.position], self.multipliers[bit.position]) = (None, 0);
        }
        for term in terms {
            let Addend::Fresh(digit) = term.addend else {
                unreachable!("the terms have one mask");
            };
            assert!(digit.fits(parameters), "a digit of another parameter set");
            for (bit, &body) in digit.bits.iter().enumerate() {
                let position = digit.position + 1 + bit;
                let weight = term.bit_weight(bit, digit.bits.len());
                match &mut self.places[position] {
                    Some(place) => {
                        let total = &mut self.bits[*place as usize].weight;
                        *total = total.wrapping_add(weight);
                    }
                    place @ None => {
                        *place = Some(self.bits.len() as u32);
                        self.bits.push(Bit {
                            position,
                            body,
                            weight,
                        });
                    }
                }
            }
        }

        let (drawn, reflected) = self.drawn.split_at_mut(parameters.mask_len());
        let mask = match mask {
            FreshMask::Compact(mask) => &mask[..],
            FreshMask::Seeded(seed) => {
                Masks::new(*seed).fill(drawn);
                polynomial::reflect(reflected, drawn, parameters.polynomial_size(), 0);
                reflected
            }
        };
        self.multiplier.transform_into(&mut self.spectra, 0, mask);
    }

    /// Adds the terms that are loaded to the window with this top.
    pub fn add_to(&mut self, window: &mut Digit, top: u32, dither: &mut Dither) {
        let (body, mask) = window.data.split_last_mut().expect("a digit has a body");
        for bit in &self.bits {
            let terms = dither.decompose(window_phase(bit.weight, top), self.gadget);
            let multiplier = terms.sum::<i64>();
            *body = body.wrapping_add(bit.body.wrapping_mul(multiplier as u64));
            self.multipliers[bit.position] = phase(multiplier, self.gadget.base_log + HEADROOM);
        }
        (self.multiplier).add_product(mask, &self.multipliers, self.spectra.get(0), &[]);
    }
}
