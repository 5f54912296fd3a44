//! Phases, and how a digit's value maps to one.

use serde::{Deserialize, Serialize};

use crate::ensure;
use crate::{Error, Int, Parameters};

/// The largest scale of a digit.
pub const MAX_SCALE: u8 = 8;

/// An exact point on the unit torus: a multiple of 2^-[`MAX_SCALE`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Phase(u8);

impl Phase {
    /// `numerator` / 2^`scale`, modulo 1, for a scale of at most [`MAX_SCALE`].
    pub const fn new(numerator: i32, scale: u8) -> Self {
        Self((numerator << (MAX_SCALE - scale)) as u8)
    }

    /// The nearest multiple of 2^-`scale` to `torus` / 2^64.
    pub const fn round(torus: u64, scale: u8) -> Self {
        let halves = (torus >> (63 - scale)) as i32;
        Self::new((halves + 1) >> 1, scale)
    }

    /// The phase times 2^64.
    pub const fn to_torus(self) -> u64 {
        (self.0 as u64) << (64 - MAX_SCALE)
    }

    /// The phase times 2^16, as a simulation holds it.
    pub const fn to_simulated(self) -> u16 {
        (self.to_torus() >> 48) as u16
    }

    /// The inverse of [`Self::to_simulated`]. A simulation has no noise, so a phase that
    /// is no multiple of 2^-`scale` shows a wrong circuit.
    pub fn from_simulated(simulated: u16, scale: u8, how_used: &str) -> Result<Self, Error> {
        let phase = Self::round(u64::from(simulated) << 48, scale);
        if phase.to_simulated() != simulated {
            return Err(Error::Miscompiled(format!(
                "a {how_used} digit has the phase {simulated}/65536, which is not a multiple of 1/{}",
                1u32 << scale
            )));
        }
        Ok(phase)
    }

    /// The phase times 2^`scale`, rounded down.
    pub const fn numerator(self, scale: u8) -> u8 {
        (self.0 as u16 >> (MAX_SCALE - scale)) as u8
    }
}

/// A digit's type: a value of `width` bits has the phase code(value) / 2^`scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DigitType {
    /// The number of bits in the value.
    pub width: u8,
    /// The log2 of the phase's denominator.
    pub scale: u8,
    /// Whether the code XORs the top bit into every other. If not, the code is
    /// the value itself.
    pub folded: bool,
}

/// A digit whose selectors are its value's own bits.
pub const fn folded(width: u8, scale: u8) -> DigitType {
    DigitType {
        width,
        scale,
        folded: true,
    }
}

/// A digit that adds as a number.
pub const fn binary(width: u8, scale: u8) -> DigitType {
    DigitType {
        width,
        scale,
        folded: false,
    }
}

impl DigitType {
    /// The phase that holds `value`.
    pub const fn encode(self, value: u8) -> Phase {
        Phase::new(self.code(value) as i32, self.scale)
    }

    /// The value that `phase` holds.
    pub const fn decode(self, phase: Phase) -> u8 {
        self.code(phase.numerator(self.scale))
    }

    /// Each code is its own inverse.
    const fn code(self, value: u8) -> u8 {
        let top = 1 << (self.width - 1);
        if self.folded && value & top != 0 {
            value ^ (top - 1)
        } else {
            value
        }
    }

    /// Whether a word may hold this digit. The two codes agree on one bit.
    fn is_canonical(self) -> bool {
        self.scale == self.width && (self.folded || self.width == 1)
    }

    /// Checks that the type exists.
    pub fn check(self) -> Result<(), String> {
        let Self { width, scale, .. } = self;
        ensure!(
            1 <= width && width <= scale && scale <= MAX_SCALE,
            "a digit has width {width} and scale {scale}, but needs 1 <= width <= scale <= {MAX_SCALE}"
        );
        Ok(())
    }

    /// Checks that one bootstrap can make selectors of these bits.
    pub fn check_bootstrap(self, bits: &[u8], parameters: &Parameters) -> Result<(), String> {
        let Self { width, scale, .. } = self;
        let widest = parameters.max_bootstrap_width();
        ensure!(
            u32::from(width) <= widest,
            "a bootstrapped digit has {width} bits, but the parameter set allows {widest}"
        );
        ensure!(
            scale == width,
            "a bootstrapped digit of width {width} must have that scale, not {scale}"
        );
        ensure!(
            bits.is_sorted_by(|a, b| a < b) && bits.last().is_some_and(|&top| top < width),
            "a bootstrap needs ascending bits below {width}, not {bits:?}"
        );
        Ok(())
    }
}

/// The types of the digits of a word, lowest first.
pub fn canonical_digits(
    width: u32,
    parameters: &Parameters,
) -> impl Iterator<Item = DigitType> + use<> {
    let digit_width = parameters.digit_width();
    (0..width).step_by(digit_width as usize).map(move |low| {
        let bits = (width - low).min(digit_width) as u8;
        folded(bits, bits)
    })
}

/// The type and value of each canonical digit of an integer, lowest first.
pub fn split_int(value: &Int, parameters: &Parameters) -> impl Iterator<Item = (DigitType, u8)> {
    let mut positions = 0..;
    canonical_digits(value.width(), parameters).map(move |digit| {
        let bits = (0..digit.width).zip(&mut positions);
        let bits = bits.map(|(to, from)| u8::from(value.bit(from)) << to);
        (digit, bits.sum())
    })
}

/// Checks that these are the digits of a word of `width` bits.
pub fn check_word(
    width: u32,
    digits: impl Iterator<Item = DigitType>,
    parameters: &Parameters,
) -> Result<(), String> {
    let found = digits.map(|digit| digit.is_canonical().then_some(digit.width));
    ensure!(
        found.eq(canonical_digits(width, parameters).map(|digit| Some(digit.width))),
        "these are not the canonical digits of a word of {width} bits"
    );
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folded_code_xors_the_top_bit_into_the_others() {
        let quarters = [0, 1, 2, 3].map(|value| folded(2, 2).encode(value).numerator(2));
        assert_eq!(quarters, [0, 1, 3, 2]);
        assert_eq!(folded(3, 3).encode(0b101).numerator(3), 0b110);
        assert_eq!(binary(1, 2).encode(1).to_torus(), 1 << 62);
    }

    #[test]
    fn decoding_inverts_encoding() {
        for digit in [folded(1, 1), folded(3, 5), folded(8, 8), binary(8, 8)] {
            for value in 0..=u8::MAX >> (8 - digit.width) {
                assert_eq!(digit.decode(digit.encode(value)), value);
            }
        }
    }

    #[test]
    fn rounding_goes_to_the_nearest_point_and_wraps() {
        assert_eq!(Phase::round((1 << 61) - 1, 2), Phase::new(0, 2));
        assert_eq!(Phase::round(1 << 61, 2), Phase::new(1, 2));
        assert_eq!(Phase::round(u64::MAX, 8), Phase::new(0, 8));
    }
}
