//! Re-randomizes ciphertexts where they enter and leave a run.
//!
//! Without this a run with no bootstrap is deterministic, and the key's owner could
//! replay it on guesses of the server's values. A zero on each argument makes the
//! results' noise unpredictable, and one on each result hides its mask.

use std::collections::HashMap;
use std::iter::zip;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use scytale_client::lwe::polynomial::add_multiple;
use scytale_client::lwe::torus::{from_top_half, top_half};
use scytale_kernel::{self as kernel, Digit, SeededSelector, StoredDigit};

use crate::backend::{Backend, Handle, Packed, Windows};
use crate::ciphertext::{PortableDigit, needs_real_keys};
use crate::keys::ReadyKey;
use crate::{Parameters, Result};

/// Any further digit of an argument is imported again for each reader, in about a CMUX's
/// time. So many take 128 MiB on the default set.
const MAX_KEPT_IMPORTS: usize = 16_384;

/// All threads of a run share one. It leaves a simulation's digits as they are.
pub(super) struct Randomizer {
    parameters: Parameters,
    backend: Arc<dyn Backend>,
    key: Option<Arc<kernel::ServerKey>>,
    /// Those that no thread is using.
    idle: Mutex<Vec<kernel::Randomizer>>,
    /// How many imported digits are being kept for their next reader.
    kept_imports: AtomicUsize,
}

/// A digit from a packed lookup. It stays under the mask of its row, and so takes little
/// memory. The bodies of other rows were dropped when it was made.
pub(super) struct PackedDigit {
    pub digit: PortableDigit,
    backend: Arc<dyn Backend>,
}

impl PackedDigit {
    pub fn extract(&self) -> Result<Handle> {
        self.backend.import(&self.digit)
    }
}

/// For each mask of packed digits that have left, by its address: the mask that they left
/// under, and the bodies of the zero that made it.
#[derive(Default)]
pub(super) struct NewMasks(HashMap<usize, (Arc<[u32]>, Vec<u64>)>);

impl Randomizer {
    pub fn new(key: &ReadyKey) -> Self {
        Self {
            parameters: key.parameters().clone(),
            backend: Arc::clone(&key.backend),
            key: key.kernel.clone(),
            idle: Mutex::default(),
            kept_imports: AtomicUsize::new(0),
        }
    }

    /// A simulation or an audit adds no zero and no noise.
    pub fn is_active(&self) -> bool {
        self.key.is_some()
    }

    pub fn backend(&self) -> &dyn Backend {
        &*self.backend
    }

    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// A digit that was computed in this run, for a slot. A packed one stays packed.
    pub fn hold(&self, digit: PortableDigit) -> Result<Handle> {
        let PortableDigit::Stored(StoredDigit::Packed { .. }, _) = digit else {
            return self.backend.import(&digit);
        };
        let backend = Arc::clone(&self.backend);
        Ok(Arc::new(PackedDigit { digit, backend }))
    }

    /// An accumulator of an argument's digits, as it enters.
    pub fn randomize_packed(&self, mut packed: Packed) -> Packed {
        if let Some(zero) = self.draw(kernel::Randomizer::zero) {
            add_multiple(&mut packed.0, 1, zero.as_slice());
        }
        packed
    }

    /// A wide argument, as it enters.
    pub fn import_sum(&self, windows: &[&PortableDigit]) -> Result<Windows> {
        let randomize = |&window| self.add_drawn(window, kernel::Randomizer::zero_for_argument);
        let windows = windows.iter().map(randomize).collect::<Result<Vec<_>>>()?;
        Windows::import(&windows, &self.parameters)
    }

    /// A sum that is fit to leave. `floods` are the variances of the noise to add.
    pub fn hide(&self, sum: &Windows, floods: &[f64]) -> Result<Windows> {
        let mut windows = sum.export();
        for (window, &flood) in windows.iter_mut().zip(floods) {
            *window = self.add_drawn(window, |zeros| zeros.zero_for_result(flood))?;
        }
        Windows::import(&windows, &self.parameters)
    }

    /// Whether one more imported digit may be kept. If so, [`Self::release_import`] must follow.
    pub fn reserve_import(&self) -> bool {
        let add = |kept| (kept < MAX_KEPT_IMPORTS).then_some(kept + 1);
        let order = Ordering::Relaxed;
        self.kept_imports.fetch_update(order, order, add).is_ok()
    }

    pub fn release_import(&self) {
        self.kept_imports.fetch_sub(1, Ordering::Relaxed);
    }

    pub fn import(&self, digit: &PortableDigit) -> Result<Handle> {
        (self.backend).import(&self.add_drawn(digit, kernel::Randomizer::zero_for_argument)?)
    }

    pub fn import_selector(&self, sent: &SeededSelector) -> Result<Handle> {
        let rows = self.draw(|zeros| zeros.selector_rows(sent));
        (self.backend).import_selector(&rows.unwrap_or_else(|| sent.rows(&self.parameters)))
    }

    /// `flood` is the variance of the noise to add.
    pub fn export(&self, digit: &Handle, flood: f64) -> Result<PortableDigit> {
        self.add_drawn(&self.backend.export(digit)?, |zeros| {
            zeros.zero_for_result(flood)
        })
    }

    /// As [`Self::export`]. Digits that shared a mask get one zero, and so still share one.
    /// They must outlive `masks`.
    pub fn export_packed(
        &self,
        packed: &PackedDigit,
        flood: f64,
        masks: &mut NewMasks,
    ) -> PortableDigit {
        let PortableDigit::Stored(
            StoredDigit::Packed {
                ref mask,
                position,
                body,
            },
            _,
        ) = packed.digit
        else {
            unreachable!("only packed digits are held so");
        };
        let add = |(half, zero): (&u32, &u64)| top_half(&zero.wrapping_add(from_top_half(half)));
        let hidden = self.draw(|zeros| {
            let (new_mask, bodies) = masks.0.entry(Arc::as_ptr(mask).addr()).or_insert_with(|| {
                let zero = zeros.zero();
                let (zero_mask, bodies) = zero.as_slice().split_at(mask.len());
                (zip(&**mask, zero_mask).map(add).collect(), bodies.to_vec())
            });
            let mut zero = [bodies[position]];
            zeros.flood(&mut zero, flood);
            StoredDigit::Packed {
                mask: Arc::clone(new_mask),
                position,
                body: add((&body, &zero[0])),
            }
        });
        hidden.map_or_else(|| packed.digit.clone(), PortableDigit::from)
    }

    /// Puts up to N encrypted digits that are fit to leave under one mask.
    pub fn compress(
        &self,
        digits: impl Iterator<Item = Result<PortableDigit>>,
    ) -> Result<Vec<PortableDigit>> {
        let key = self.key.as_ref().ok_or_else(needs_real_keys)?;
        let whole = digits.map(|digit| digit?.expand(&self.parameters));
        let packed = key.pack(&whole.collect::<Result<Vec<_>>>()?);
        Ok(packed.into_iter().map(PortableDigit::from).collect())
    }

    fn add_drawn(
        &self,
        digit: &PortableDigit,
        zero: impl FnOnce(&mut kernel::Randomizer) -> Digit,
    ) -> Result<PortableDigit> {
        let Some(mut zero) = self.draw(zero) else {
            return Ok(digit.clone());
        };
        zero.add_multiple(1, &digit.expand(&self.parameters)?);
        Ok(zero.into())
    }

    fn draw<T>(&self, work: impl FnOnce(&mut kernel::Randomizer) -> T) -> Option<T> {
        let key = self.key.as_ref()?;
        let idle = || self.idle.lock().unwrap_or_else(PoisonError::into_inner);
        let spare = idle().pop();
        let mut zeros = spare.unwrap_or_else(|| kernel::Randomizer::new(Arc::clone(key)));
        let made = work(&mut zeros);
        idle().push(zeros);
        Some(made)
    }
}
