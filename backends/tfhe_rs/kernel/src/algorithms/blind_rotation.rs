//! Rotates the test vector by the secret phase of each digit of a batch.

use std::iter::zip;

use super::cmux::Multiplexer;
use crate::math::polynomial;
use crate::{Accumulator, Parameters, ServerKey, SwitchedDigit};

/// The polynomial that every circuit bootstrap rotates, whatever the width.
///
/// Level j of the selector's gadget owns the coefficients that equal j modulo
/// 2^θ, and each holds minus half its weight. A rotation by half a turn or more
/// flips the sign.
pub(crate) fn test_vector(parameters: &Parameters) -> Accumulator {
    let mut period: Vec<u64> = parameters
        .selector()
        .weights()
        .map(|weight| (weight / 2).wrapping_neg())
        .collect();
    period.resize(1 << parameters.theta(), 0);
    Accumulator::trivial(
        parameters,
        period
            .into_iter()
            .cycle()
            .take(parameters.polynomial_size()),
    )
}

/// Sets each of `outputs` to `test_vector` × X^-phase of the matching digit.
///
/// The key is far larger than the caches, so the batch advances in step, and
/// each selector of the key is fetched once. Every digit fetches its share of
/// the next selector while it computes with the present one.
pub(crate) fn blind_rotate(
    outputs: &mut [Accumulator],
    digits: &[SwitchedDigit],
    test_vector: &Accumulator,
    key: &ServerKey,
    multiplexer: &mut Multiplexer,
) {
    let size = test_vector.polynomial_size;
    for (output, digit) in zip(&mut *outputs, digits) {
        polynomial::rotate(
            &mut output.data,
            &test_vector.data,
            size,
            digit.body() as i32,
        );
    }
    let last = key.bootstrap.len() - 1;
    for index in 0..=last {
        let secret_bit = key.bootstrap.get(index);
        let next = key.bootstrap.get(last.min(index + 1)).spectra;
        let shares = next.chunks(next.len().div_ceil(digits.len().max(1)));
        for ((output, digit), upcoming) in zip(zip(&mut *outputs, digits), shares) {
            let amount = -(digit.mask()[index] as i32);
            multiplexer.rotate_by_matrix(secret_bit, &mut output.data, amount, upcoming);
        }
    }
}
