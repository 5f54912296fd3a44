//! Building wide sums, and taking them apart.

use crate::algorithms::wide::Summer;
use crate::{Accumulator, Digit, Evaluator, Term, WideLayout, WideReader};

impl Evaluator {
    /// The windows of `bias` plus `terms`, which it reorders. Each window has a fresh zero,
    /// so the sum cannot be replayed. The windows of shares of a sum add up.
    ///
    /// A result needs [`Randomizer::zero_for_result`](crate::Randomizer::zero_for_result)
    /// on each window too.
    pub fn wide_sum(
        &mut self,
        layout: &WideLayout,
        bias: u128,
        terms: &mut [Term<'_>],
    ) -> Vec<Digit> {
        let start = |phase: u64| {
            let mut window = self.randomizer().zero_for_argument();
            let body = window.data.last_mut().expect("a digit has a body");
            *body = body.wrapping_add(phase);
            window
        };
        let mut windows: Vec<_> = layout.encode(bias).into_iter().map(start).collect();
        let summer = self
            .summer
            .get_or_insert_with(|| Summer::new(&self.entropy));
        summer.add(&mut windows, layout, terms, &self.key);
        windows
    }

    /// From the blind rotation of [`WideReader::next_digit`], the word's next canonical
    /// digit. With the sum's top digit comes all of the word's extension. Each has the noise
    /// of a refreshed digit, and takes one selector and one product a bit.
    ///
    /// # Panics
    /// If the word is whole already.
    pub fn read_digit(&mut self, reader: &mut WideReader, rotation: &Accumulator) -> Vec<Digit> {
        let width = reader.next_width().expect("a digit is left to read");
        let selectors = self.convert(rotation, width, &Vec::from_iter(0..width));
        reader.advance(&selectors, &mut self.multiplexer)
    }
}
