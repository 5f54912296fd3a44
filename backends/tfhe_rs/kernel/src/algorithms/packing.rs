//! Compression: N digits in one accumulator, rounded to 32 bits.
//!
//! A step of the trace can merge two accumulators as it clears half of their garbage. So a
//! tree of merges packs N digits with N − 1 automorphisms, and takes no key beyond a
//! bootstrap's. Each coefficient keeps only the errors of its own path.

use std::sync::Arc;

use super::gadget_product::Multiplier;
use super::trace::Tracer;
use crate::math::torus::top_half;
use crate::{Accumulator, Digit, ServerKey, StoredDigit};

/// An accumulator with each digit at its position, and zeros elsewhere.
pub(crate) fn pack(
    digits: &[(usize, &Digit)],
    key: &ServerKey,
    tracer: &mut Tracer,
    multiplier: &mut Multiplier,
) -> Accumulator {
    let size = key.parameters().polynomial_size();
    assert!(
        digits.iter().all(|&(position, _)| position < size),
        "an accumulator has {size} positions"
    );
    merge_all(digits, key.trace.len(), key, tracer, multiplier)
}

/// After so many `steps`, for digits whose positions are equal modulo N / 2^`steps`.
fn merge_all(
    digits: &[(usize, &Digit)],
    steps: usize,
    key: &ServerKey,
    tracer: &mut Tracer,
    multiplier: &mut Multiplier,
) -> Accumulator {
    let parameters = key.parameters();
    match (digits, steps) {
        ([], _) => return Accumulator::zero(parameters),
        ([(_, digit)], 0) => return Accumulator::embed(parameters, digit),
        (_, 0) => panic!("two digits have one position"),
        _ => (),
    }
    let (step, bit) = (steps - 1, parameters.polynomial_size() >> steps);
    let (even, odd): (Vec<_>, Vec<_>) =
        digits.iter().partition(|(position, _)| position & bit == 0);
    let mut merged = merge_all(&even, step, key, tracer, multiplier);
    if odd.is_empty() {
        tracer.trace(&mut merged.data, &key.trace[step..steps], multiplier);
    } else {
        let mut odd = merge_all(&odd, step, key, tracer, multiplier);
        let (even, odd) = (&mut merged.data, &mut odd.data);
        tracer.merge(even, odd, step, &key.trace[step], multiplier);
    }
    merged
}

impl ServerKey {
    /// The same digits with one shared mask. Each gains noise within
    /// [`Parameters::transport_variance`](crate::Parameters::transport_variance).
    ///
    /// # Panics
    /// If there are more than N digits.
    pub fn pack(&self, digits: &[Digit]) -> Vec<StoredDigit> {
        let parameters = self.parameters();
        let size = parameters.polynomial_size();
        let multiplier = &mut Multiplier::new(size, self.instructions);
        let placed: Vec<_> = digits.iter().enumerate().collect();
        let sum = pack(&placed, self, &mut Tracer::new(parameters), multiplier).data;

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
