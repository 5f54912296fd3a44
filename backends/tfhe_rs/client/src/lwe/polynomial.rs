//! Torus polynomials modulo X^N + 1.
//!
//! A slice holds one or more polynomials of `size` coefficients, end to end.
//! The loops are always inlined, so that they take on the instruction set of a
//! caller inside the kernel's `InstructionSet::run`.

use std::iter::zip;

const MISFIT: &str = "operands of different parameter sets";

/// `sum` += `weight` × `term`.
#[inline(always)]
pub fn add_multiple(sum: &mut [u64], weight: i32, term: &[u64]) {
    assert_eq!(sum.len(), term.len(), "{MISFIT}");
    let pairs = zip(sum, term);
    // Only AVX-512 multiplies vectors of 64-bit words.
    match weight {
        1 => pairs.for_each(|(sum, &term)| *sum = sum.wrapping_add(term)),
        -1 => pairs.for_each(|(sum, &term)| *sum = sum.wrapping_sub(term)),
        _ => {
            pairs.for_each(|(sum, term)| *sum = sum.wrapping_add(term.wrapping_mul(weight as u64)))
        }
    }
}

/// `difference` = `left` − `right`.
#[inline(always)]
pub fn subtract(difference: &mut [u64], left: &[u64], right: &[u64]) {
    let len = difference.len();
    assert!(left.len() == len && right.len() == len, "{MISFIT}");
    for (difference, (left, right)) in zip(difference, zip(left, right)) {
        *difference = left.wrapping_sub(*right);
    }
}

/// `output` = `input` × X^-`amount`.
#[inline(always)]
pub fn rotate(output: &mut [u64], input: &[u64], size: usize, amount: i32) {
    zip_rotated(output, input, size, amount, |_, rotated| rotated);
}

/// `sum` += `input` × X^-`amount`.
#[inline(always)]
pub fn add_rotated(sum: &mut [u64], input: &[u64], size: usize, amount: i32) {
    zip_rotated(sum, input, size, amount, u64::wrapping_add);
}

/// `gain` = `input` × (X^-`amount` − 1).
#[inline(always)]
pub fn rotation_gain(gain: &mut [u64], input: &[u64], size: usize, amount: i32) {
    assert_eq!(gain.len(), input.len(), "{MISFIT}");
    let amount = amount as usize & (2 * size - 1);
    let (shift, negated) = (amount & (size - 1), amount >= size);
    for (gain, input) in zip(gain.chunks_exact_mut(size), input.chunks_exact(size)) {
        let (wrapping, staying) = input.split_at(shift);
        let (front, back) = gain.split_at_mut(size - shift);
        for (gain, (&rotated, &old)) in zip(front, zip(staying, input)) {
            *gain = negate_if(negated, rotated).wrapping_sub(old);
        }
        for (gain, (&rotated, &old)) in zip(back, zip(wrapping, &input[size - shift..])) {
            *gain = negate_if(!negated, rotated).wrapping_sub(old);
        }
    }
}

#[inline(always)]
fn zip_rotated(
    output: &mut [u64],
    input: &[u64],
    size: usize,
    amount: i32,
    combine: impl Fn(u64, u64) -> u64,
) {
    assert_eq!(output.len(), input.len(), "{MISFIT}");
    let amount = amount.rem_euclid(2 * size as i32) as usize;
    let (shift, negated) = (amount % size, amount >= size);
    for (output, input) in zip(output.chunks_exact_mut(size), input.chunks_exact(size)) {
        let (wrapping, staying) = input.split_at(shift);
        let (front, back) = output.split_at_mut(size - shift);
        for (output, &input) in zip(front, staying) {
            *output = combine(*output, negate_if(negated, input));
        }
        for (output, &input) in zip(back, wrapping) {
            *output = combine(*output, negate_if(!negated, input));
        }
    }
}

/// `output`(X) = `input`(X^`exponent`), for an odd exponent. `signed` is room
/// for two polynomials.
#[inline(always)]
pub fn substitute(output: &mut [u64], input: &[u64], exponent: usize, signed: &mut [u64]) {
    let size = signed.len() / 2;
    // Odd numbers modulo 2N have an order that divides N.
    let inverse = exponent.wrapping_pow(size as u32 - 1);
    for (output, input) in zip(output.chunks_exact_mut(size), input.chunks_exact(size)) {
        // The coefficient of each power of X below 2N, so that one read finds its sign.
        let (positive, negative) = signed.split_at_mut(size);
        for ((positive, negative), &input) in zip(zip(positive, negative), input) {
            (*positive, *negative) = (input, input.wrapping_neg());
        }
        let mut degree = 0usize;
        for output in output {
            *output = signed[degree & (signed.len() - 1)];
            degree = degree.wrapping_add(inverse);
        }
    }
}

/// `output`(X) = `input`(1/X) × X^`pivot`. The dot product of `output` with any
/// polynomial is coefficient `pivot` of that polynomial's product with `input`.
pub fn reflect(output: &mut [u64], input: &[u64], size: usize, pivot: usize) {
    output.copy_from_slice(input);
    for polynomial in output.chunks_exact_mut(size) {
        let (staying, wrapping) = polynomial.split_at_mut(pivot + 1);
        staying.reverse();
        wrapping.reverse();
        for coefficient in wrapping {
            *coefficient = coefficient.wrapping_neg();
        }
    }
}

#[inline(always)]
fn negate_if(condition: bool, value: u64) -> u64 {
    let sign = u64::from(condition).wrapping_neg();
    (value ^ sign).wrapping_sub(sign)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Applies `operation` to 1 + 2X + 3X² + 4X³.
    fn apply(operation: impl Fn(&mut [u64], &[u64])) -> [i64; 4] {
        let mut output = [0; 4];
        operation(&mut output, &[1, 2, 3, 4]);
        output.map(|coefficient| coefficient as i64)
    }

    #[test]
    fn rotation_negates_what_passes_either_end() {
        let rotated = |amount| apply(|output, input| rotate(output, input, 4, amount));
        assert_eq!(rotated(0), [1, 2, 3, 4]);
        assert_eq!(rotated(1), [2, 3, 4, -1]);
        assert_eq!(rotated(-1), [-4, 1, 2, 3]);
        assert_eq!(rotated(4), [-1, -2, -3, -4]);
        assert_eq!(rotated(5), [-2, -3, -4, 1]);
        assert_eq!(rotated(i32::MIN), rotated(0));
        assert_eq!(rotated(i32::MAX), rotated(-1));
    }

    #[test]
    fn a_gain_is_the_rotation_less_the_original() {
        for amount in (-9..9).chain([i32::MIN, i32::MAX]) {
            let expected = apply(|output, input| {
                rotate(output, input, 4, amount);
                add_multiple(output, -1, input);
            });
            assert_eq!(
                apply(|gain, input| rotation_gain(gain, input, 4, amount)),
                expected
            );
        }
    }

    #[test]
    fn substitution_reduces_modulo_the_ring() {
        assert_eq!(
            apply(|output, input| substitute(output, input, 3, &mut [0; 8])),
            [1, 4, -3, 2]
        );
        assert_eq!(
            apply(|output, input| substitute(output, input, 5, &mut [0; 8])),
            [1, -2, 3, -4]
        );
    }

    #[test]
    fn reflection_turns_about_the_pivot() {
        assert_eq!(
            apply(|output, input| reflect(output, input, 4, 0)),
            [1, -4, -3, -2]
        );
        assert_eq!(
            apply(|output, input| reflect(output, input, 4, 2)),
            [3, 2, 1, -4]
        );
    }
}
