//! Where ciphertexts enter and leave a run, and where their noise bounds count.

use std::sync::Arc;

use scytale_kernel as kernel;
use serde::Deserialize;

use super::task::Slot;
use super::{Digit, Run, Word};
use crate::ciphertext::PortableDigit;
use crate::digit::{DigitType, canonical_digits};
use crate::network::Table;
use crate::status::Status;
use crate::{Ciphertext, Prediction, Result};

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

/// The compiler's bounds on a result's noise. Each is the log2 of a variance.
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct ResultNoise {
    /// As it is computed.
    pub computed: f64,
    /// As it leaves. The runtime adds fresh noise to make up the difference.
    pub flooded: f64,
}

impl ResultNoise {
    /// A bound that holds of any point of the torus.
    pub(crate) const UNKNOWN: Self = Self::unflooded(0.0);

    pub(crate) const fn unflooded(computed: f64) -> Self {
        Self {
            computed,
            flooded: computed,
        }
    }

    /// The variance to add.
    fn flood(self) -> f64 {
        (self.flooded.min(0.0).exp2() - self.computed.exp2()).max(0.0)
    }
}

impl From<Prediction> for ResultNoise {
    fn from(prediction: Prediction) -> Self {
        let computed = prediction.log2_variance;
        Self {
            computed,
            flooded: prediction.log2_flooded_variance.unwrap_or(computed),
        }
    }
}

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
        let assumed = assumed.unwrap_or_else(|| self.key.parameters().transport_variance().log2());
        let word = self.import_as_it_is(ciphertext);
        if ciphertext.log2_variance() <= assumed {
            return Ok(word);
        }
        Ok(word
            .digits()
            .iter()
            .map(|digit| self.refresh(digit))
            .collect())
    }

    pub(super) fn import_as_it_is(&self, ciphertext: &Ciphertext) -> Word {
        let types = canonical_digits(ciphertext.width(), self.key.parameters());
        let import = |(position, ty)| self.import_digit(ciphertext.digits(), position, ty);
        types.enumerate().map(import).collect()
    }

    /// Refreshes a result, if the evaluator sanitizes them.
    pub(crate) fn sanitize(&self, word: &Word) -> Word {
        if !self.sanitizes {
            return word.clone();
        }
        let digits = word.digits().iter();
        digits
            .map(|digit| self.refresh(&self.randomize(digit)))
            .collect()
    }

    /// The noise of a result after [`Self::sanitize`].
    pub(crate) fn sanitized_noise(&self, noise: ResultNoise) -> ResultNoise {
        match self.sanitizes {
            true => self.refreshed.get().unwrap_or(ResultNoise::UNKNOWN),
            false => noise,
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
        let zero = self.import_digit(&Arc::from([zero]), 0, digit.ty);
        self.linear(&[(1, digit), (1, &zero)], 0, digit.ty)
    }

    /// Takes a word out of the run, once it has been computed.
    pub(crate) fn export(
        &self,
        word: &Word,
        noise: ResultNoise,
        status: Option<&Arc<Status>>,
    ) -> Result<Ciphertext> {
        self.step();
        self.finish()?;
        let export = |digit: &Digit| self.randomizer.export(digit.slot.read()?, noise.flood());
        let digits = word.digits().iter().map(export).collect::<Result<_>>()?;
        let (key, bound) = (&self.key.identity, noise.flooded.max(noise.computed));
        Ok(Ciphertext::from_digits(
            key,
            word.width(),
            digits,
            bound,
            status.cloned(),
        ))
    }

    fn import_digit(&self, digits: &Arc<[PortableDigit]>, position: usize, ty: DigitType) -> Digit {
        Digit {
            ty,
            slot: Slot::carried(&self.randomizer, digits, position),
            producer: None,
            keeping: None,
        }
    }

    /// The same canonical digit, with the noise of one CMUX a bit.
    fn refresh(&self, digit: &Digit) -> Digit {
        let selectors = self.defer_bootstrap(digit, (0..digit.ty.width).collect(), None);
        let table = Table {
            digit: digit.ty,
            rows: &IDENTITY[..1 << digit.ty.width],
        };
        self.submit_table(table, &selectors.iter().collect::<Vec<_>>())
    }
}
