//! Reads several bits from one blind rotation.
//!
//! Coefficient 0 of the rotated test vector is a square wave in the digit's
//! phase: negative on the first half of the torus, positive on the second.
//! Coefficient c·N/2^d is that wave, c/2^(d+1) of a turn ahead. The alternating
//! sum over 0 < c < 2^d is therefore a wave that flips at every multiple of
//! 1/2^(d+1) but 0 and 1/2: the bit d places below the top, XOR the top bit.

use crate::Accumulator;
use crate::math::polynomial;

/// The coefficients that make up one level of the bit `depth` places below the top one, each
/// with its sign.
#[inline(always)]
pub(crate) fn waves(depth: u32, level: usize, size: usize) -> impl Iterator<Item = (usize, i64)> {
    let first = usize::from(depth > 0);
    (first..1 << depth).map(move |wave| {
        let sign = if (wave - first) % 2 == 0 { 1 } else { -1 };
        (level + wave * (size >> depth), sign)
    })
}

/// Sets `output` to an accumulator whose coefficient 0 is `weight` times the
/// bit `depth` places below the top one. `level` is the place of `weight` in
/// the selector's gadget.
#[inline(always)]
pub(crate) fn extract_bit(
    output: &mut [u64],
    rotated: &Accumulator,
    depth: u32,
    level: usize,
    weight: u64,
) {
    let size = rotated.polynomial_size;
    output.fill(0);
    for (coefficient, sign) in waves(depth, level, size) {
        let negation = if sign < 0 { size } else { 0 };
        polynomial::add_rotated(output, &rotated.data, size, (coefficient + negation) as i32);
    }
    // From ±weight/2 to 0 or weight.
    let constant = &mut output[rotated.data.len() - size];
    *constant = constant.wrapping_add(weight / 2);
}
