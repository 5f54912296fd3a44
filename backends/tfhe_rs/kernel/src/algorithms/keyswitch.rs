//! From the ring secret to the small one, and from 64 bits to 32.

use std::iter::zip;

use crate::math::{decomposition, torus};
use crate::{Digit, InstructionSet, ServerKey, SwitchedDigit};

/// Switches each of `digits` into the matching one of `outputs`. Every row of
/// the key is fetched once, and serves the whole batch from the cache.
pub(crate) fn keyswitch<'a>(
    outputs: &mut [SwitchedDigit],
    digits: impl Iterator<Item = &'a Digit> + Clone,
    key: &ServerKey,
    instructions: InstructionSet,
) {
    let parameters = key.parameters();
    for (output, digit) in zip(&mut *outputs, digits.clone()) {
        assert_eq!(
            digit.data.len(),
            parameters.digit_len(),
            "a digit of another parameter set"
        );
        output.data.fill(0);
        *output.body_mut() = (torus::round_off(digit.body(), 32) >> 32) as u32;
    }

    let gadget = parameters.keyswitch();
    let row_len = parameters.lwe_dimension() + 1;
    for (index, rows) in key
        .keyswitch
        .chunks_exact(gadget.levels * row_len)
        .enumerate()
    {
        for (output, digit) in zip(&mut *outputs, digits.clone()) {
            let mut rest = decomposition::round(gadget, digit.data[index]);
            for row in rows.chunks_exact(row_len) {
                let term = decomposition::take_term(gadget, &mut rest) as u32;
                instructions.run(
                    #[inline(always)]
                    || subtract_multiple(&mut output.data, term, row),
                );
            }
        }
    }
}

#[inline(always)]
fn subtract_multiple(output: &mut [u32], weight: u32, row: &[u32]) {
    for (output, entry) in zip(output, row) {
        *output = output.wrapping_sub(entry.wrapping_mul(weight));
    }
}
