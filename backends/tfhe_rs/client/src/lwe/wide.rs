//! Wide sums: a whole integer in a few LWE ciphertexts.
//!
//! The *window* with the top t has the phase sum / 2^t, modulo 1. Its error is small
//! against the bits from the previous window's top up to t, and may drown those below. So
//! windows are read from the lowest up, each less what is known already.

use std::iter::zip;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::torus::round_off;
use super::{Digit, SecretKey};
use crate::Parameters;

/// The tops of a wide sum's windows, ascending. The last is the sum's width.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct WideLayout(Box<[u8]>);

impl WideLayout {
    /// The coefficients that come before those of the sum's digits, in each row of the
    /// table that reads one.
    pub const READER_WORD_DIGITS: usize = 3;

    /// `None` unless it [fits](Self::fits) the set.
    pub fn new(parameters: &Parameters, tops: Vec<u8>) -> Option<Self> {
        Some(Self(tops.into())).filter(|layout| layout.fits(parameters))
    }

    /// Whether a server of this set can take such a sum apart. Ask it of a deserialized one.
    pub fn fits(&self, parameters: &Parameters) -> bool {
        /// A window is stored with 32 bits.
        const MAX_SPAN: u32 = 32;
        let tau = parameters.digit_width();
        let width = self.0.last().map_or(0, |&top| u32::from(top));
        let is_window = |bits: Range<u32>| {
            !bits.is_empty() && bits.end - bits.start <= MAX_SPAN && bits.start.is_multiple_of(tau)
        };
        let row = Self::READER_WORD_DIGITS + width.div_ceil(tau) as usize;
        (1..=u128::BITS).contains(&width)
            && self.spans().all(is_window)
            && row <= parameters.polynomial_size() >> tau
    }

    /// The argument of [`Self::new`].
    pub fn tops(&self) -> &[u8] {
        &self.0
    }

    /// The sum is modulo 2^this.
    pub fn width(&self) -> u32 {
        self.0[self.0.len() - 1].into()
    }

    /// The window that serves a bit below the width.
    pub fn window_of(&self, bit: u32) -> usize {
        self.0.partition_point(|&top| u32::from(top) <= bit)
    }

    /// The phase of each window.
    pub fn encode(&self, value: u128) -> Vec<u64> {
        let phase = |&top: &u8| window_phase(value, top.into());
        self.0.iter().map(phase).collect()
    }

    /// The inverse of [`Self::encode`], for phases with noise.
    ///
    /// # Panics
    /// Unless there is one phase for each window.
    pub fn decode(&self, phases: &[u64]) -> u128 {
        assert_eq!(phases.len(), self.0.len(), "windows of another layout");
        zip(self.spans(), phases).fold(0, |known, (bits, phase)| {
            let rest = phase.wrapping_sub(window_phase(known, bits.end));
            let unused = u64::BITS - (bits.end - bits.start);
            known | u128::from(round_off(rest, unused) >> unused) << bits.start
        })
    }

    /// The bits that each window serves.
    fn spans(&self) -> impl Iterator<Item = Range<u32>> {
        let tops = self.0.iter().map(|&top| u32::from(top));
        tops.scan(0, |low, top| Some(std::mem::replace(low, top)..top))
    }
}

/// `value` / 2^`top` modulo 1, rounded down, for a top from 1 to 128.
#[inline(always)]
pub fn window_phase(value: u128, top: u32) -> u64 {
    (value << (u128::BITS - top) >> u64::BITS) as u64
}

impl SecretKey {
    /// The sum, modulo 2^width.
    ///
    /// # Panics
    /// Unless the windows are the layout's, and of this key's set.
    pub fn decrypt_wide(&self, layout: &WideLayout, windows: &[Digit]) -> u128 {
        let phases = windows.iter().map(|window| self.noisy_phase(window));
        layout.decode(&zeroize::Zeroizing::new(phases.collect::<Vec<_>>()))
    }
}

/// The compiler's choice of windows for a sum, with their noise.
#[derive(Clone, Debug, PartialEq)]
pub struct WidePlan {
    layout: WideLayout,
    cmux_variance: f64,
    variances: Vec<f64>,
    floods: Vec<f64>,
}

impl WidePlan {
    /// Reads the variance of a CMUX, and then each window's top, variance and flood. `None`
    /// if those are no plan that a server of this set can follow.
    pub fn from_numbers(parameters: &Parameters, numbers: &[f64]) -> Option<Self> {
        let (&cmux_variance, rest) = numbers.split_first()?;
        let (windows, []) = rest.as_chunks::<3>() else {
            return None;
        };
        let column = |index: usize| windows.iter().map(move |window| window[index]);
        let tops = column(0).map(|top| (f64::from(top as u8) == top).then_some(top as u8));
        let mut variances = column(1).chain(column(2)).chain([cmux_variance]);
        // A rotated addend keeps 32 bits, and needs half of the finest weight.
        let fits = parameters.selector().bits() < u32::BITS
            && variances.all(|variance| (0.0..1.0).contains(&variance));
        fits.then_some(Self {
            layout: WideLayout::new(parameters, tops.collect::<Option<_>>()?)?,
            cmux_variance,
            variances: column(1).collect(),
            floods: column(2).collect(),
        })
    }

    /// Its windows.
    pub fn layout(&self) -> &WideLayout {
        &self.layout
    }

    /// The variance to add to each window before the key's owner sees it.
    pub fn floods(&self) -> &[f64] {
        &self.floods
    }

    /// The bound on a window's variance, with no flood.
    pub fn window_variance(&self, window: usize) -> f64 {
        self.variances[window]
    }

    /// The same for a digit of the sum, as it reaches the bootstrap that reads it.
    pub fn variance_at_bootstrap(&self, parameters: &Parameters, digit: usize) -> f64 {
        let low = digit as u32 * parameters.digit_width();
        let window = self.layout.window_of(low);
        let shift = u32::from(self.layout.0[window]).saturating_sub(low + parameters.digit_width());
        self.variances[window] * f64::from(2 * shift).exp2() + f64::from(low) * self.cmux_variance
    }
}
