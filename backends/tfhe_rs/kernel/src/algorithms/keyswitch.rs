//! From the ring secret to the small one, and from 64 bits to 32.
//!
//! A batch is one matrix product: the terms of its masks times the key.

use std::array::from_fn;
use std::iter::zip;

use crate::math::{decomposition, torus};
use crate::{Digit, Evaluator, ServerKey, SwitchedDigit};

/// This many rows of the key are summed at a time. They lie far apart, because
/// memory serves several streams faster than one.
const STREAMS: usize = 8;

/// Random bits that make two keyswitches of one digit differ.
///
/// A top term of ±B/2 stands for the same value with either sign, and one mask
/// word in B has such a term. A salt picks those signs, which adds encryptions
/// of zero at no cost in noise. It need not be secret.
pub(crate) struct Salts(pub u64);

impl Salts {
    pub fn random() -> Self {
        Self(getrandom::u64().expect("the operating system gave no randomness"))
    }

    /// SplitMix64.
    fn draw(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }
}

/// Switches a batch of `digits` into the matching ones of `outputs`. Every row
/// of the key is fetched once, and serves the whole batch from the cache.
pub(crate) fn keyswitch<'a>(
    outputs: &mut [SwitchedDigit],
    digits: impl Iterator<Item = &'a Digit> + Clone,
    key: &ServerKey,
    salts: &mut Salts,
) {
    let parameters = key.parameters();
    assert!(digits.clone().count() <= outputs.len().min(Evaluator::MAX_BATCH));
    let mut states = [(0, [0; STREAMS]); Evaluator::MAX_BATCH];
    for ((output, digit), (salt, _)) in zip(zip(&mut *outputs, digits.clone()), &mut states) {
        assert_eq!(
            digit.data.len(),
            parameters.digit_len(),
            "a digit of another parameter set"
        );
        output.data.fill(0);
        *output.body_mut() = torus::top_half(&digit.body());
        *salt = salts.draw();
    }

    let gadget = parameters.keyswitch();
    let row_len = parameters.lwe_dimension() + 1;
    let stream_len = parameters.mask_len() / STREAMS;
    for first in 0..stream_len {
        let words: [usize; STREAMS] = from_fn(|stream| stream * stream_len + first);
        for (digit, (_, rests)) in zip(digits.clone(), &mut states) {
            *rests = words.map(|word| decomposition::round(gadget, digit.data[word]));
        }
        for level in 0..gadget.levels {
            let row = |word| &key.keyswitch[(word * gadget.levels + level) * row_len..][..row_len];
            let rows = words.map(row);
            for ((output, _), (salt, rests)) in zip(zip(&mut *outputs, digits.clone()), &mut states)
            {
                let terms = from_fn(|stream| {
                    let term = decomposition::take_term(gadget, &mut rests[stream]);
                    let is_tie =
                        level + 1 == gadget.levels && term.abs() == 1 << (gadget.base_log - 1);
                    let flips = is_tie && *salt >> (words[stream] % 64) & 1 == 1;
                    (if flips { -term } else { term }) as u32
                });
                key.instructions.run(
                    #[inline(always)]
                    || subtract_multiples(&mut output.data, terms, rows),
                );
            }
        }
    }
}

#[inline(always)]
fn subtract_multiples(output: &mut [u32], weights: [u32; STREAMS], mut rows: [&[u32]; STREAMS]) {
    for row in &mut rows {
        *row = &row[..output.len()];
    }
    for (index, output) in output.iter_mut().enumerate() {
        let mut sum = 0u32;
        for (row, weight) in zip(rows, weights) {
            sum = sum.wrapping_add(row[index].wrapping_mul(weight));
        }
        *output = output.wrapping_sub(sum);
    }
}
