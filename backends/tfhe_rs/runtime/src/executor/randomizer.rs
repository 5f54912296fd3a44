//! Re-randomizes ciphertexts where they enter and leave a run.
//!
//! Without this a run with no bootstrap is deterministic, and the key's owner could
//! replay it on guesses of the server's values. A zero on each argument makes the
//! results' noise unpredictable, and one on each result hides its mask.

use std::sync::{Arc, Mutex, PoisonError};

use scytale_kernel::{self as kernel, Digit, SeededSelector};

use crate::backend::Handle;
use crate::keys::ReadyKey;
use crate::{KeyIdentity, Parameters};

/// All threads of a run share one. It leaves a simulation's digits as they are.
pub(super) struct Randomizer {
    identity: KeyIdentity,
    key: Option<Arc<kernel::ServerKey>>,
    /// Those that no thread is using.
    idle: Mutex<Vec<kernel::Randomizer>>,
}

impl Randomizer {
    pub fn new(key: &ReadyKey) -> Self {
        Self {
            identity: key.identity.clone(),
            key: key.kernel.clone(),
            idle: Mutex::default(),
        }
    }

    pub fn parameters(&self) -> &Parameters {
        self.identity.parameters()
    }

    pub fn argument(&self, digit: Handle) -> Handle {
        self.add_zero(digit, kernel::Randomizer::zero_for_argument)
    }

    /// `flood` is the variance of the noise to add.
    pub fn result(&self, digit: Handle, flood: f64) -> Handle {
        self.add_zero(digit, |zeros| zeros.zero_for_result(flood))
    }

    pub fn selector(&self, sent: &SeededSelector) -> Handle {
        let randomized = self.draw(|zeros| zeros.expand_selector(sent));
        Arc::new(randomized.unwrap_or_else(|| sent.expand(self.parameters())))
    }

    fn add_zero(
        &self,
        handle: Handle,
        zero: impl FnOnce(&mut kernel::Randomizer) -> Digit,
    ) -> Handle {
        if let Some(digit) = handle.downcast_ref()
            && let Some(mut sum) = self.draw(zero)
        {
            sum.add_multiple(1, digit);
            return Arc::new(sum);
        }
        handle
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
