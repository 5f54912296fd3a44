//! Measures each digit that the CPU back end bootstraps.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scytale_kernel::{Digit, Evaluator, Measure};

use super::{BootstrapNoise, Errors};
use crate::ClientKey;
use crate::backend::Bootstrap;

/// How often each digit is switched, each time under another mask. The switches
/// make most of a bootstrap's noise, and cost little beside its rotation.
const SWITCHES: usize = 4;

pub(super) struct Probe {
    pub client: ClientKey,
    /// By site, and then by prediction: the digits of all sums share one site.
    bootstraps: Mutex<BTreeMap<(u32, u64), BootstrapNoise>>,
}

impl Probe {
    pub fn new(client: ClientKey) -> Arc<Self> {
        Arc::new(Self {
            client,
            bootstraps: Mutex::default(),
        })
    }

    pub fn take_bootstraps(&self) -> Vec<BootstrapNoise> {
        take(&mut *self.bootstraps()).into_values().collect()
    }

    fn bootstraps(&self) -> MutexGuard<'_, BTreeMap<(u32, u64), BootstrapNoise>> {
        self.bootstraps
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn measure(&self, job: &Bootstrap, arrived: &Digit, evaluator: &mut Evaluator) {
        let (Some(prediction), Ok(key)) = (job.prediction, self.client.secret()) else {
            return;
        };
        let copies = [(); SWITCHES].map(|()| {
            let mut copy = key.encrypt(0);
            copy.add_multiple(1, arrived);
            copy
        });
        let (width, bits) = (job.width, &[][..]);
        let request = |digit| scytale_kernel::Bootstrap { digit, width, bits };
        let switched = evaluator.switch(&copies.each_ref().map(request));
        let phase = key.decrypt(arrived, width.into());

        let mut bootstraps = self.bootstraps();
        let site = bootstraps.entry((prediction.site, prediction.log2_variance.to_bits()));
        let noise = site.or_insert_with(|| BootstrapNoise {
            prediction,
            digits: Errors::default(),
            switched: Errors::default(),
        });
        noise.digits.add(key.noise(arrived, phase));
        for digit in &switched {
            let error = key.switched_noise(digit, width.into(), phase);
            noise.switched.add(error);
        }
    }
}
