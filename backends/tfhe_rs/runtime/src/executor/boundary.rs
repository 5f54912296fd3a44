//! Where ciphertexts enter and leave a run, and where their noise bounds count.

use std::sync::Arc;

use scytale_kernel::SeededSelector;

use super::task::Slot;
use super::{Digit, Run, Word};
use crate::ciphertext::Carried;
use crate::digit::{DigitType, canonical_digits};
use crate::network::Table;
use crate::{Ciphertext, Result};

/// Any prefix is the table that gives a digit back.
static IDENTITY: [u8; 256] = {
    let mut rows = [0; 256];
    let mut row = 0;
    while row < rows.len() {
        rows[row] = row as u8;
        row += 1;
    }
    rows
};

/// A log2 variance that holds of any point of the torus.
const NO_BOUND: f64 = 0.0;

impl Run<'_> {
    /// Brings a ciphertext into the run, and refreshes it if its log2 variance
    /// is above the `assumed` one. With none, only a fresh ciphertext is spared.
    pub(crate) fn import(&self, ciphertext: &Ciphertext, assumed: Option<f64>) -> Result<Word> {
        self.key.identity.check_owns(&ciphertext.key)?;
        let parameters = self.key.parameters();
        let assumed = assumed.unwrap_or_else(|| parameters.transport_variance().log2());
        let quiet = ciphertext.log2_variance <= assumed;

        let types = canonical_digits(ciphertext.width, parameters);
        let digits = types.enumerate().map(|(position, ty)| {
            let digit = self.import_digit(&ciphertext.digits, position, ty);
            if quiet { digit } else { self.refresh(&digit) }
        });
        Ok(digits.collect())
    }

    /// Takes a word out of the run, once it has been computed.
    pub(crate) fn export(&self, word: &Word, log2_variance: Option<f64>) -> Result<Ciphertext> {
        self.finish()?;
        let handles = word.digits().iter().map(|digit| digit.slot.read().cloned());
        Ok(Ciphertext {
            key: self.key.identity.clone(),
            width: word.width(),
            digits: handles
                .map(|handle| handle.map(Carried::Ready))
                .collect::<Result<_>>()?,
            log2_variance: log2_variance.unwrap_or(NO_BOUND),
        })
    }

    fn import_digit(&self, digits: &Arc<[Carried]>, position: usize, ty: DigitType) -> Digit {
        let parameters = self.key.parameters();
        let expand = |sent: &SeededSelector| Slot::filled(Arc::new(sent.expand(parameters)));
        let selectors = digits[position].selectors();
        Digit {
            ty,
            slot: Slot::carried(&self.key.identity, digits, position),
            producer: None,
            sent_selectors: (!selectors.is_empty()).then(|| selectors.iter().map(expand).collect()),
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
