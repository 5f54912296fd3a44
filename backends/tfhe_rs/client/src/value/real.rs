//! Real numbers: reading and writing decimals, and rounding to floats and to fixed point.

use num_bigint::{BigInt, Sign};

use crate::Grid;

/// Twice the digits of the widest integer. Converting longer numbers takes quadratic time.
const MAX_DIGITS: usize = 40_000;
/// No number that lies halfway between two doubles has more decimal places.
const DOUBLE_PLACES: u32 = 1075;

/// A real number as it was given, before it is rounded to a port's type.
#[derive(Clone, Debug, PartialEq)]
pub enum Real {
    /// Also an infinity, a NaN or a negative zero.
    Float(f64),
    /// A numerator, and a positive denominator.
    Ratio(BigInt, BigInt),
    /// Its digits, and the power of ten that they are multiplied by.
    Decimal(BigInt, i16),
}

impl Real {
    /// Reads a decimal such as `-1.5e3`, or `inf` or `nan`.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim();
        // The standard library decides what a number looks like.
        let nearest: f64 = text.parse().ok().filter(|_| text.len() <= MAX_DIGITS)?;
        if !text.contains(|each: char| each.is_ascii_digit()) {
            return Some(Self::Float(nearest));
        }
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, places) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits: BigInt = format!("{whole}{places}").parse().ok()?;
        if digits.sign() == Sign::NoSign {
            return Some(Self::Float(nearest));
        }
        let exponent =
            (exponent.parse::<i16>().ok()?).checked_sub(places.len().try_into().ok()?)?;
        Some(Self::Decimal(digits, exponent))
    }

    /// The nearest double, unless a finite number is too large for one.
    pub(crate) fn to_f64(&self) -> Option<f64> {
        let decimal = match self {
            Self::Float(value) => return Some(*value),
            Self::Decimal(digits, exponent) => format!("{digits}e{exponent}"),
            Self::Ratio(numerator, denominator) => {
                let scaled = numerator * power_of_ten(DOUBLE_PLACES);
                let is_cut = (&scaled % denominator).sign() != Sign::NoSign;
                let digits = scaled / denominator;
                format!("{digits}.{}e-{DOUBLE_PLACES}", u8::from(is_cut))
            }
        };
        decimal.parse().ok().filter(|value: &f64| value.is_finite())
    }

    fn to_ratio(&self) -> Option<(BigInt, BigInt)> {
        let scale = |digits: BigInt, factor: BigInt, divides| match divides {
            true => (digits, factor),
            false => (digits * factor, 1.into()),
        };
        match self {
            Self::Ratio(numerator, denominator) => Some((numerator.clone(), denominator.clone())),
            Self::Decimal(digits, exponent) => {
                let factor = power_of_ten(exponent.unsigned_abs().into());
                Some(scale(digits.clone(), factor, *exponent < 0))
            }
            Self::Float(value) if value.is_finite() => {
                let bits = value.abs().to_bits();
                let (biased, fraction) = ((bits >> 52) as i32, bits & ((1 << 52) - 1));
                let digits = BigInt::from(fraction | u64::from(biased > 0) << 52);
                let digits = if *value < 0.0 { -digits } else { digits };
                let exponent = biased.max(1) - 1075;
                let factor = BigInt::from(1) << exponent.unsigned_abs();
                Some(scale(digits, factor, exponent < 0))
            }
            Self::Float(_) => None,
        }
    }

    /// The nearest multiple of 2^-`fraction`, in those units. Ties go up, as in a
    /// program's own arithmetic.
    pub(crate) fn to_fixed(&self, fraction: u32) -> Option<BigInt> {
        let (numerator, denominator) = self.to_ratio()?;
        let (above, below) = (
            (numerator << (fraction + 1)) + &denominator,
            denominator << 1,
        );
        let rest: BigInt = &above % &below;
        Some(above / below - u8::from(rest.sign() == Sign::Minus))
    }
}

impl Grid {
    /// The integer that stands for the nearest point. Ties go to even, as in `np.rint`.
    pub(super) fn nearest(self, value: f64) -> BigInt {
        let steps = ((value - self.offset) / self.scale).clamp(f64::MIN, f64::MAX);
        (Real::Float(steps.round_ties_even()).to_fixed(0)).unwrap_or_default()
    }

    pub(super) fn point(self, integer: &BigInt) -> f64 {
        let steps = Real::Decimal(integer.clone(), 0).to_f64();
        self.offset + self.scale * steps.unwrap_or(f64::NAN)
    }
}

/// Reads a whole number, in decimal or `0x` form. `100.0` is one, but not `1.23457E+11`,
/// which is how a spreadsheet saves a number that it has rounded.
pub fn parse_integer(text: &str) -> Option<BigInt> {
    let text = text.trim().to_ascii_lowercase();
    if let Some((sign @ ("" | "+" | "-"), digits)) = text.split_once("0x") {
        let is_plain = digits.bytes().all(|each| each.is_ascii_hexdigit());
        let signed = (is_plain && digits.len() <= MAX_DIGITS).then(|| format!("{sign}{digits}"));
        return BigInt::parse_bytes(signed?.as_bytes(), 16);
    }
    match Real::parse(&text)? {
        Real::Decimal(_, 1..) => None,
        real => {
            let (numerator, denominator) = real.to_ratio()?;
            ((&numerator % &denominator).sign() == Sign::NoSign).then(|| numerator / denominator)
        }
    }
}

fn power_of_ten(exponent: u32) -> BigInt {
    BigInt::from(10).pow(exponent)
}

/// The bits of the nearest float of 16, 32 or 64 bits, unless a finite number is too large.
pub(crate) fn float_bits(value: f64, width: u32) -> Option<u64> {
    let bits = match width {
        16 => half_bits(value),
        32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    };
    (float_from_bits(bits, width).is_finite() == value.is_finite()).then_some(bits)
}

/// Rust has no stable `f16`.
fn half_bits(value: f64) -> u64 {
    const INFINITY: u64 = 0x7c00;
    let sign = u64::from(value.is_sign_negative()) << 15;
    if value.is_nan() {
        return sign | INFINITY | 0x200;
    }
    let exponent = ((value.abs().to_bits() >> 52) as i32 - 1023).clamp(-14, 16);
    let units = (value.abs() * 2_f64.powi(10 - exponent)).round_ties_even() as u64;
    // The leading one, and a carry out of the rounding, add to the exponent.
    let bits = (((exponent + 14) as u64) << 10).saturating_add(units);
    sign | bits.min(INFINITY)
}

pub(crate) fn float_from_bits(bits: u64, width: u32) -> f64 {
    match width {
        16 => {
            let magnitude = match ((bits >> 10 & 31) as i32, (bits & 0x3ff) as f64) {
                (31, 0.0) => f64::INFINITY,
                (31, _) => f64::NAN,
                (0, fraction) => fraction * 2_f64.powi(-24),
                (biased, fraction) => (fraction + 1024.0) * 2_f64.powi(biased - 25),
            };
            if bits >> 15 == 1 {
                -magnitude
            } else {
                magnitude
            }
        }
        32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The shortest decimal that is read back as the same finite float of this width.
pub(super) fn float_text(value: f64, width: u32) -> String {
    let rounded = (0..17).filter_map(|places| format!("{value:.places$e}").parse().ok());
    let mut same = rounded.filter(|&each| float_bits(each, width) == float_bits(value, width));
    format!("{:?}", same.next().unwrap_or(value))
}

/// The exact decimal of `raw` / 2^`fraction`.
pub(crate) fn fixed_text(raw: &BigInt, fraction: u32) -> String {
    let digits = (raw * BigInt::from(5).pow(fraction))
        .magnitude()
        .to_string();
    let zeros = (fraction as usize + 1).saturating_sub(digits.len());
    let digits = "0".repeat(zeros) + &digits;
    let (whole, places) = digits.split_at(digits.len() - fraction as usize);
    let sign = if raw.sign() == Sign::Minus { "-" } else { "" };
    format!("{sign}{whole}.{:0<1}", places.trim_end_matches('0'))
}
