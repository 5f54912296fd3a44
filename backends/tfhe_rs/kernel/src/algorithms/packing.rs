//! Compression: N digits in one accumulator, rounded to 32 bits.
//!
//! The trace clears the garbage around an embedded digit, so that it can be
//! added into a coefficient of its own. That takes no key beyond a bootstrap's.

use std::sync::Arc;

use super::gadget_product::Multiplier;
use super::trace::Tracer;
use crate::math::polynomial;
use crate::math::torus::round_off;
use crate::{Accumulator, Digit, ServerKey, StoredDigit};

impl ServerKey {
    /// The same digits with one shared mask. Each gains noise within
    /// [`Parameters::transport_variance`](crate::Parameters::transport_variance).
    ///
    /// # Panics
    /// If there are more than N digits.
    pub fn pack(&self, digits: &[Digit]) -> Vec<StoredDigit> {
        let parameters = self.parameters();
        let size = parameters.polynomial_size();
        assert!(digits.len() <= size, "more than {size} digits");
        let mut multiplier = Multiplier::new(size, self.instructions);
        let mut tracer = Tracer::new(parameters);

        let mut sum = Accumulator::zero(parameters).data;
        for (position, digit) in (0..).zip(digits) {
            let mut alone = Accumulator::embed(parameters, digit).data;
            tracer.trace(&mut alone, &self.trace, &mut multiplier);
            polynomial::add_rotated(&mut sum, &alone, size, -position);
        }

        let top_half = |value: &u64| (round_off(*value, u32::BITS) >> u32::BITS) as u32;
        let (mask, bodies) = sum.split_at(parameters.mask_len());
        let mask: Arc<[u32]> = mask.iter().map(top_half).collect();
        let digit = |position| StoredDigit::Packed {
            mask: Arc::clone(&mask),
            position,
            body: top_half(&bodies[position]),
        };
        (0..digits.len()).map(digit).collect()
    }
}
