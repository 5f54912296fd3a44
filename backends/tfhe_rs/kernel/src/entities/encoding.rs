//! How a small integer sits on the torus.

/// The point `numerator` / 2^`scale` of the torus, in units of 2^-64.
///
/// # Panics
/// If `scale` is above 64.
pub fn phase(numerator: i64, scale: u32) -> u64 {
    assert!(scale <= u64::BITS, "the torus has no scale of 2^{scale}");
    (numerator as u64).unbounded_shl(u64::BITS - scale)
}

/// The map from a digit's value to the numerator of its phase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Code {
    /// Each lower bit is XORed with the top bit. A bootstrap applies the same
    /// XOR, so its selectors are the value's own bits.
    Folded,
    /// The value itself, as adding digits leaves it.
    Binary,
}

/// A value of `width` bits at the phase code(value) / 2^`scale`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Encoding {
    width: u32,
    scale: u32,
    code: Code,
}

/// A width and a scale that no digit can have.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "a digit has width {width} and scale {scale}, but needs 1 <= width <= scale <= {}",
    Encoding::MAX_SCALE
)]
pub struct EncodingError {
    width: u32,
    scale: u32,
}

impl Encoding {
    /// The finest scale, and so the greatest width.
    pub const MAX_SCALE: u32 = u8::BITS;

    /// Checks that 1 ≤ `width` ≤ `scale` ≤ [`Self::MAX_SCALE`].
    pub fn new(width: u32, scale: u32, code: Code) -> Result<Self, EncodingError> {
        if width == 0 || width > scale || scale > Self::MAX_SCALE {
            return Err(EncodingError { width, scale });
        }
        Ok(Self { width, scale, code })
    }

    /// The encoding of arguments and results: folded, and filling the torus.
    ///
    /// # Panics
    /// If no digit has this width.
    pub fn canonical(width: u32) -> Self {
        Self::new(width, width, Code::Folded).unwrap_or_else(|error| panic!("{error}"))
    }

    /// The number of bits in a value.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The log2 of the phase's denominator.
    pub fn scale(self) -> u32 {
        self.scale
    }

    /// The map from values to numerators.
    pub fn code(self) -> Code {
        self.code
    }

    /// The numerator of the phase that holds `value`.
    ///
    /// # Panics
    /// If `value` has more than `width` bits.
    pub fn encode(self, value: u8) -> u8 {
        assert!(
            value <= self.max_value(),
            "a value does not fit in {} bits",
            self.width
        );
        match self.code {
            Code::Folded => value ^ ((value >> (self.width - 1)) * (self.max_value() >> 1)),
            Code::Binary => value,
        }
    }

    /// The value that the low `width` bits of `numerator` stand for.
    pub fn decode(self, numerator: u8) -> u8 {
        // Both codes are their own inverses.
        self.encode(numerator & self.max_value())
    }

    /// The phase that holds `value`.
    ///
    /// # Panics
    /// If `value` has more than `width` bits.
    pub fn phase(self, value: u8) -> u64 {
        phase(self.encode(value).into(), self.scale)
    }

    /// The value nearest to a noisy phase.
    pub(crate) fn round(self, noisy_phase: u64) -> u8 {
        let centered = noisy_phase.wrapping_add(phase(1, self.scale + 1));
        self.decode((centered >> (u64::BITS - self.scale)) as u8)
    }

    fn max_value(self) -> u8 {
        u8::MAX >> (u8::BITS - self.width)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_folded_code_flips_the_low_bits_of_the_upper_half() {
        let numerators = |width| -> Vec<u8> {
            (0..1 << width)
                .map(|value| Encoding::canonical(width).encode(value))
                .collect()
        };
        assert_eq!(numerators(1), [0, 1]);
        assert_eq!(numerators(2), [0, 1, 3, 2]);
        assert_eq!(numerators(3), [0, 1, 2, 3, 7, 6, 5, 4]);
    }

    #[test]
    fn rounding_tolerates_noise_up_to_half_a_step() {
        for scale in 1..=Encoding::MAX_SCALE {
            let half_step = phase(1, scale + 1);
            for (width, code) in (1..=scale).flat_map(|w| [(w, Code::Folded), (w, Code::Binary)]) {
                let encoding = Encoding::new(width, scale, code).unwrap();
                for value in 0..=encoding.max_value() {
                    let exact = encoding.phase(value);
                    assert_eq!(encoding.round(exact.wrapping_add(half_step - 1)), value);
                    assert_eq!(encoding.round(exact.wrapping_sub(half_step)), value);
                    assert_ne!(encoding.round(exact.wrapping_add(half_step)), value);
                }
            }
        }
    }

    #[test]
    fn impossible_encodings_are_refused() {
        for (width, scale) in [(0, 1), (3, 2), (1, 9)] {
            let error = Encoding::new(width, scale, Code::Binary)
                .unwrap_err()
                .to_string();
            assert!(
                error.contains(&format!("width {width} and scale {scale}")),
                "{error}"
            );
        }
    }

    #[test]
    fn phases_wrap_around_the_torus() {
        assert_eq!(phase(-1, 2), phase(3, 2));
        assert_eq!(phase(5, 2), 1 << 62);
        assert_eq!(phase(1, 0), 0);
    }
}
