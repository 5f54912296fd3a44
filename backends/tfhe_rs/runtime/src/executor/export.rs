//! Takes results out of a run: flooded, re-randomized and, if they are large, compressed.

use std::collections::HashSet;
use std::panic::resume_unwind;
use std::sync::Arc;
use std::thread;

use serde::Deserialize;

use super::randomizer::{NewMasks, Randomizer};
use super::task::Slot;
use super::tracking::UNKNOWN_VARIANCE;
use super::wide_word::WideWord;
use super::{Run, Word};
use crate::backend::Windows;
use crate::ciphertext::{PortableDigit, compressed_log2_variance};
use crate::status::Status;
use crate::{Ciphertext, Prediction, Result};

/// A result with more masks is compressed as it leaves, which takes a trace for each digit.
/// So many take 256 MiB on the default set.
const MAX_MASKS: usize = 16_384;
/// The same for the windows of sums. Those are so cheap to compute that copying more of them
/// out whole would take as long as compressing them.
const MAX_WHOLE_WINDOWS: usize = 256;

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

/// Where the words of one result get their noise bounds.
#[derive(Clone, Copy)]
pub enum ResultBound {
    /// All have the compiler's.
    Fixed(ResultNoise),
    /// Each has its own. The number is [`Run::argument_excess`], which the flood leaves out.
    Tracked(ResultNoise, f64),
}

impl ResultBound {
    /// For a result whose loudest word is `excess` above a refreshed digit. A loud argument
    /// that it does not hold is no reason to flood it less.
    fn holding(self, excess: f64) -> Self {
        match self {
            Self::Fixed(_) => self,
            Self::Tracked(noise, most) => Self::Tracked(noise, most.min(excess.max(0.0))),
        }
    }

    fn flood(self) -> f64 {
        match self {
            Self::Fixed(noise) => noise.flood(),
            Self::Tracked(noise, excess) => (noise.flood() - excess).max(0.0),
        }
    }

    fn log2_variance(self, word: &Word) -> f64 {
        match self {
            Self::Fixed(noise) => noise.flooded.max(noise.computed),
            Self::Tracked(..) => (word.bound() + self.flood())
                .clamp(f64::MIN_POSITIVE, UNKNOWN_VARIANCE)
                .log2(),
        }
    }
}

impl Run<'_> {
    /// Takes the words of one result out of the run, once they have been computed.
    pub(crate) fn export(
        &self,
        words: &[Word],
        bound: ResultBound,
        status: Option<&Arc<Status>>,
    ) -> Result<Vec<Ciphertext>> {
        words.iter().for_each(|word| self.demand_result(word));
        self.finish()?;
        let (sums, others): (Vec<_>, Vec<_>) =
            words.iter().partition(|word| word.hidden_sum().is_some());
        let mut sums = self.export_sums(&sums, status)?.into_iter();
        let mut others = self.export_digits(&others, bound, status)?.into_iter();
        let next = |word: &Word| match word.hidden_sum() {
            Some(_) => sums.next(),
            None => others.next(),
        };
        Ok(words.iter().filter_map(next).collect())
    }

    /// Submits what is still needed for a word to leave.
    pub(super) fn demand_result(&self, word: &Word) {
        if word.hidden_sum().is_none() {
            let producers = word.digits().iter().flat_map(|digit| &digit.producer);
            producers.for_each(|producer| _ = self.demand_producer(producer));
        }
    }

    fn export_digits(
        &self,
        words: &[&Word],
        bound: ResultBound,
        status: Option<&Arc<Status>>,
    ) -> Result<Vec<Ciphertext>> {
        let loudest = words.iter().map(|word| word.bound()).fold(0.0, f64::max);
        let bound = bound.holding(loudest - self.refreshed_variance());
        let digits = words.iter().flat_map(|word| word.digits());
        let slots: Vec<_> = digits.map(|digit| &digit.slot).collect();
        let (randomizer, flood): (&Randomizer, _) = (&self.randomizer, bound.flood());
        let compresses = self.key.kernel.is_some() && count_masks(&slots) > MAX_MASKS;
        let digits = match compresses {
            true => {
                self.export_compressed(&slots, |slot| randomizer.export(&slot.read_once()?, flood))?
            }
            false => self.export_uncompressed(&slots, flood)?,
        };

        let mut digits = digits.into_iter();
        let ciphertext = |word: &&Word| {
            let own = digits.by_ref().take(word.digits().len()).collect();
            self.ciphertext(word, own, (bound.log2_variance(word), compresses), status)
        };
        Ok(words.iter().map(ciphertext).collect())
    }

    /// The words must be sums that have been hidden.
    fn export_sums(
        &self,
        words: &[&Word],
        status: Option<&Arc<Status>>,
    ) -> Result<Vec<Ciphertext>> {
        let sums = || words.iter().filter_map(|word| word.hidden_sum());
        let held = sums().map(|sum| sum.windows.slot.intermediate::<Windows>());
        let held = held.collect::<Result<Vec<_>>>()?;
        let windows: Vec<_> = held.iter().flat_map(|each| each.encrypted()).collect();
        let compresses = self.key.kernel.is_some() && windows.len() > MAX_WHOLE_WINDOWS;
        let mut compressed = match compresses {
            true => self.export_compressed(&windows, |window| Ok(window.widen().into()))?,
            false => Vec::new(),
        }
        .into_iter();
        let ciphertext = |((word, sum), held): ((&&Word, &WideWord), &Windows)| {
            let own = match compresses {
                true => compressed.by_ref().take(held.encrypted().len()).collect(),
                false => held.export().into(),
            };
            let ciphertext = self.ciphertext(word, own, (sum.log2_variance(), compresses), status);
            ciphertext.into_wide(sum.form.clone())
        };
        Ok(words.iter().zip(sums()).zip(held).map(ciphertext).collect())
    }

    fn ciphertext(
        &self,
        word: &Word,
        digits: Arc<[PortableDigit]>,
        (log2_variance, is_compressed): (f64, bool),
        status: Option<&Arc<Status>>,
    ) -> Ciphertext {
        let bound = match is_compressed {
            true => compressed_log2_variance(log2_variance, self.parameters()),
            false => log2_variance,
        };
        Ciphertext::from_digits(
            &self.key.identity,
            word.width(),
            digits,
            bound,
            status.cloned(),
        )
    }

    fn export_uncompressed(&self, slots: &[&Slot], flood: f64) -> Result<Vec<PortableDigit>> {
        let mut masks = NewMasks::default();
        let export = |slot: &&Slot| {
            self.step();
            self.check_running()?;
            match slot.packed() {
                Some(packed) => Ok(self.randomizer.export_packed(packed, flood, &mut masks)),
                None => self.randomizer.export(&slot.read_once()?, flood),
            }
        };
        slots.iter().map(export).collect()
    }

    /// Each thread fills one accumulator at a time. All are about as full, so that none
    /// looks worth compressing again.
    fn export_compressed<T: Sync>(
        &self,
        items: &[T],
        export: impl Fn(&T) -> Result<PortableDigit> + Sync,
    ) -> Result<Vec<PortableDigit>> {
        let randomizer: &Randomizer = &self.randomizer;
        let compress = &|items: &[T]| randomizer.compress(items.iter().map(&export));
        let masks = items.len().div_ceil(self.parameters().polynomial_size());
        let size = items.len().div_ceil(masks);
        let mut digits = Vec::with_capacity(items.len());
        for round in items.chunks(size * self.threads) {
            self.report_if_due();
            self.check_running()?;
            let (own, rest) = round.split_at(size.min(round.len()));
            thread::scope(|scope| -> Result<()> {
                let others = rest
                    .chunks(size)
                    .map(|each| scope.spawn(move || compress(each)));
                let others: Vec<_> = others.collect();
                digits.extend(compress(own)?);
                for other in others {
                    digits.extend(other.join().unwrap_or_else(|panic| resume_unwind(panic))?);
                }
                Ok(())
            })?;
        }
        Ok(digits)
    }
}

/// How many masks these digits leave under, unless they are compressed.
fn count_masks(slots: &[&Slot]) -> usize {
    let mask = |slot: &&Slot| Some(slot.packed()?.digit.place_under_mask()?.0);
    let shared: Vec<_> = slots.iter().filter_map(mask).collect();
    slots.len() - shared.len() + HashSet::<_>::from_iter(shared).len()
}
