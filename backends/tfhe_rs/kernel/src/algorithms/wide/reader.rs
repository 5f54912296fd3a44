//! Takes a wide sum apart, from the lowest digit up.
//!
//! A digit is its window times a power of two, less the fraction that the digits below it
//! make. One small table under each digit's selectors gives the canonical digit, and its
//! share of every later fraction. No output of a CMUX is multiplied, so the sum may be of
//! any width.

use std::iter::{once, zip};
use std::ops::Range;

use scytale_client::digit::{Phase, folded};
use scytale_client::lwe::window_phase;

use crate::algorithms::cmux::Multiplexer;
use crate::{Accumulator, Digit, Parameters, Selector, WideLayout};

/// A row of the table begins with the word's own digit, a full digit of its extension, and
/// the word's last digit as one of those. The fractions follow.
const FIRST_FRACTION: usize = WideLayout::READER_WORD_DIGITS;

/// How far a wide sum has been turned into a word.
#[derive(Clone, Debug)]
pub struct WideReader {
    parameters: Parameters,
    layout: WideLayout,
    word_width: u32,
    is_signed: bool,
    digits_read: usize,
    /// The sum of the rows so far.
    fractions: Accumulator,
}

impl WideReader {
    /// For the word that has the sum's low bits, or extends it.
    pub fn new(
        parameters: &Parameters,
        layout: WideLayout,
        word_width: u32,
        is_signed: bool,
    ) -> Self {
        Self {
            parameters: parameters.clone(),
            layout,
            word_width,
            is_signed,
            digits_read: 0,
            fractions: Accumulator::zero(parameters),
        }
    }

    /// How many digits have been read, and what they take from later ones.
    pub fn state(&self) -> (usize, &Accumulator) {
        (self.digits_read, &self.fractions)
    }

    /// The same reader, in a [`Self::state`] that another has reached.
    pub fn resumed(self, digits_read: usize, fractions: Accumulator) -> Self {
        Self {
            digits_read,
            fractions,
            ..self
        }
    }

    /// The digit to rotate next, and its width. `None` once the word is whole.
    pub fn next_digit(&self, windows: &[Digit]) -> Option<(Digit, u8)> {
        let width = self.next_width()?;
        let bits = self.bits_of(self.digits_read, self.layout.width());
        let window = self.layout.window_of(bits.start);
        let shift = u32::from(self.layout.tops()[window]) - bits.end;
        let mut digit = self.fractions.extract(FIRST_FRACTION + self.digits_read);
        for (word, window) in zip(&mut digit.data, &windows[window].data) {
            *word = (window << shift).wrapping_sub(*word);
        }
        Some((digit, width))
    }

    pub(crate) fn next_width(&self) -> Option<u8> {
        let bits = self.bits_of(self.digits_read, self.layout.width());
        (!bits.is_empty() && bits.start < self.word_width).then_some(bits.len() as u8)
    }

    /// Takes the selectors of the next digit, and returns the word's digits that they settle.
    pub(crate) fn advance(
        &mut self,
        selectors: &[Selector],
        multiplexer: &mut Multiplexer,
    ) -> Vec<Digit> {
        let pitch = self.parameters.polynomial_size() >> self.parameters.digit_width();
        let mut table = Accumulator::zero(&self.parameters);
        let rows = table.data[self.parameters.mask_len()..].chunks_exact_mut(pitch);
        let width = selectors.len() as u8;
        for (spelled, row) in zip(0..1 << width, rows) {
            // The phase was binary, so the selectors spell its folded code.
            self.fill_row(row, folded(width, width).decode(Phase::new(spelled, width)));
        }
        for (bit, selector) in selectors.iter().enumerate() {
            multiplexer.rotate_if(selector, &mut table, (pitch << bit) as i32);
        }
        self.fractions.add_multiple(1, &table);
        self.digits_read += 1;

        let last = self.count_digits(self.word_width) - 1;
        let extension = match self.digits_read == self.count_digits(self.layout.width()) {
            true => self.digits_read..last + 1,
            false => 0..0,
        };
        let coefficients = once(0).chain(extension.map(|digit| 1 + usize::from(digit == last)));
        coefficients.map(|index| table.extract(index)).collect()
    }

    fn fill_row(&self, row: &mut [u64], value: u8) {
        let sum_width = self.layout.width();
        let bits = self.bits_of(self.digits_read, sum_width);
        let is_negative = self.is_signed && bits.end == sum_width && value >> (bits.len() - 1) == 1;
        let sign = if is_negative { u32::MAX } else { 0 };
        let canonical = |value: u32, width: usize| {
            let low_bits = (value & ((1 << width) - 1)) as u8;
            folded(width as u8, width as u8).encode(low_bits).to_torus()
        };
        let word_digit = |index| self.bits_of(index, self.word_width).len();
        row[..FIRST_FRACTION].copy_from_slice(&[
            canonical(
                sign << bits.len() | u32::from(value),
                word_digit(self.digits_read),
            ),
            canonical(sign, self.parameters.digit_width() as usize),
            canonical(sign, word_digit(self.count_digits(self.word_width) - 1)),
        ]);
        for later in self.digits_read + 1..self.count_digits(sum_width) {
            let top = self.bits_of(later, sum_width).end;
            row[FIRST_FRACTION + later] = window_phase(u128::from(value) << bits.start, top);
        }
    }

    /// Those of a digit of an integer that has `width`.
    fn bits_of(&self, digit: usize, width: u32) -> Range<u32> {
        let low = (digit as u32).saturating_mul(self.parameters.digit_width());
        low..width.min(low.saturating_add(self.parameters.digit_width()))
    }

    fn count_digits(&self, width: u32) -> usize {
        width.div_ceil(self.parameters.digit_width()) as usize
    }
}
