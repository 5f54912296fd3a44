//! Where ciphertexts enter a run, and the refreshing of those that enter or leave.

use std::sync::Arc;

use scytale_kernel as kernel;

use super::tracking::UNKNOWN_VARIANCE;
use super::wide_word::WideWord;
use super::{Digit, ResultBound, ResultNoise, Run, Word};
use crate::ciphertext::PortableDigit;
use crate::network::Table;
use crate::{Ciphertext, Result};

/// Row r holds r. Its first 2^w rows are the table that rebuilds a digit of w bits.
static IDENTITY: [u8; 256] = {
    let mut rows = [0; 256];
    let mut row = 0;
    while row < rows.len() {
        rows[row] = row as u8;
        row += 1;
    }
    rows
};

impl Run<'_> {
    /// Tells the run the noise of a digit that it refreshes.
    pub fn set_refreshed_noise(&self, noise: ResultNoise) {
        self.refreshed.set(Some(noise));
    }

    /// Brings a ciphertext into the run, and refreshes it if its log2 variance
    /// is above the `assumed` one. With none, only a fresh ciphertext is spared.
    pub(crate) fn import(&self, ciphertext: &Ciphertext, assumed: Option<f64>) -> Result<Word> {
        self.key.identity.check_owns(ciphertext.identity())?;
        if let Some(status) = ciphertext.status() {
            self.statuses.borrow_mut().receive(status);
        }
        // No program assumes less of an argument than a refresh leaves.
        (self.refreshed).update(|known| known.or(assumed.map(ResultNoise::unflooded)));
        if let Some(form) = ciphertext.wide_form() {
            let sum = WideWord::imported(ciphertext, form, &self.randomizer);
            return Ok(Word::wide(sum, self.refreshed_variance()));
        }
        let assumed = assumed.unwrap_or_else(|| self.key.parameters().transport_variance().log2());
        let (word, refreshed) = (self.import_as_it_is(ciphertext), self.refreshed_variance());
        if ciphertext.log2_variance() > assumed {
            let digits = word.digits().iter().map(|digit| self.refresh(digit));
            return Ok(Word::new(digits, refreshed));
        }
        (self.argument_excess).update(|excess| excess.max(word.bound() - refreshed));
        Ok(word)
    }

    pub(super) fn import_as_it_is(&self, ciphertext: &Ciphertext) -> Word {
        let bound = ciphertext
            .log2_variance()
            .exp2()
            .max(self.refreshed_variance());
        Word::imported(&self.randomizer, ciphertext, bound)
    }

    /// How far the loudest argument of the call is above a refreshed digit, as a variance.
    pub(crate) fn argument_excess(&self) -> f64 {
        self.argument_excess.get()
    }

    /// Forgets the arguments of the last call.
    pub(crate) fn begin_call(&self) {
        self.drop_statuses();
        self.argument_excess.set(0.0);
    }

    pub(super) fn refreshed_variance(&self) -> f64 {
        (self.refreshed.get()).map_or(UNKNOWN_VARIANCE, |noise| noise.computed.exp2())
    }

    /// Refreshes a result, if the evaluator sanitizes them. Taking a sum apart does that too.
    pub(crate) fn sanitize(&self, word: &Word) -> Word {
        if !self.sanitizes || word.is_wide() {
            self.demand_result(word);
            return word.clone();
        }
        let digits = word.digits().iter();
        digits
            .map(|digit| self.refresh(&self.randomize(digit)))
            .collect()
    }

    /// The noise of a result after [`Self::sanitize`].
    pub(crate) fn sanitized_bound(&self, bound: ResultBound) -> ResultBound {
        match self.sanitizes {
            true => ResultBound::Fixed(self.refreshed.get().unwrap_or(ResultNoise::UNKNOWN)),
            false => bound,
        }
    }

    /// The same digit under a fresh mask. A bootstrap of one with no mask, such as a
    /// public word's, would give selectors with no noise, and that would show.
    pub(super) fn randomize(&self, digit: &Digit) -> Digit {
        if self.key.kernel.is_none() {
            return digit.clone();
        }
        // Whatever enters the run is re-randomized.
        let zero = PortableDigit::from(kernel::Digit::trivial(self.key.parameters(), 0));
        let zero = Digit::imported(&self.randomizer, &Arc::from([zero]), 0, digit.ty);
        self.linear(&[(1, digit), (1, &zero)], 0, digit.ty)
    }

    /// The same canonical digit, with the noise of one CMUX a bit.
    pub(super) fn refresh(&self, digit: &Digit) -> Digit {
        let selectors = self.defer_bootstrap(digit, (0..digit.ty.width).collect(), None);
        let table = Table {
            digit: digit.ty,
            rows: &IDENTITY[..1 << digit.ty.width],
        };
        self.submit_table(table, &selectors.iter().collect::<Vec<_>>())
    }
}
