//! Points of the unit torus, as multiples of 2^-64.

/// The point `numerator` / 2^`scale`.
///
/// # Panics
/// If `scale` is above 64.
pub fn phase(numerator: i64, scale: u32) -> u64 {
    assert!(scale <= u64::BITS, "the torus has no scale of 2^{scale}");
    (numerator as u64).unbounded_shl(u64::BITS - scale)
}

/// The nearest multiple of 2^`low_bits`.
#[inline(always)]
pub fn round_off(value: u64, low_bits: u32) -> u64 {
    (value.wrapping_add(1 << (low_bits - 1)) >> low_bits) << low_bits
}

/// A point rounded to 32 bits, which is how most ciphertexts are stored.
#[inline(always)]
pub fn top_half(point: &u64) -> u32 {
    (round_off(*point, u32::BITS) >> u32::BITS) as u32
}

/// The point that a [`top_half`] stands for.
#[inline(always)]
pub fn from_top_half(half: &u32) -> u64 {
    u64::from(*half) << u32::BITS
}

/// The shortest way from `origin` to `point`, from −½ to ½.
pub fn distance(point: u64, origin: u64) -> f64 {
    point.wrapping_sub(origin) as i64 as f64 / 64f64.exp2()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phases_wrap_around() {
        assert_eq!(phase(-1, 2), phase(3, 2));
        assert_eq!(phase(5, 2), 1 << 62);
        assert_eq!(phase(1, 0), 0);
    }

    #[test]
    fn rounding_goes_to_the_nearest_multiple_and_wraps() {
        assert_eq!([7, 8, 23].map(|value| round_off(value, 4)), [0, 16, 16]);
        assert_eq!(round_off(u64::MAX, 4), 0);
    }

    #[test]
    fn distance_is_signed() {
        assert_eq!(distance(phase(7, 3), phase(1, 3)), -0.25);
        assert_eq!(distance(phase(1, 3), phase(7, 3)), 0.25);
    }
}
