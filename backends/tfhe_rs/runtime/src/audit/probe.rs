//! The CPU back end, with the secret key looking over its shoulder.

use std::collections::{BTreeMap, HashMap};
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scytale_kernel::{ClientKey, Digit, Evaluator, Parameters, Selector, ServerKey};

use super::{BootstrapNoise, Errors};
use crate::Result;
use crate::backend::{Backend, Bootstrap, Choice, Client, CpuWorker, Extracted, Worker};
use crate::digit::Phase;
use crate::network::{Network, Table};

/// How often each digit is switched, each time under another mask. The switches
/// make most of a bootstrap's noise, and cost little beside its rotation.
const SWITCHES: usize = 4;

pub(super) struct Probe {
    key: ClientKey,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The error that encryption adds on purpose, in units of 2^-64.
    added_error: Option<u64>,
    /// The one ciphertext of each phase with that error.
    spoiled: HashMap<u64, Digit>,
    bootstraps: BTreeMap<u32, BootstrapNoise>,
    decryptions: Errors,
}

impl Probe {
    pub fn new(parameters: &Parameters) -> Arc<Self> {
        Arc::new(Self {
            key: ClientKey::generate(parameters),
            state: Mutex::default(),
        })
    }

    pub fn client(self: &Arc<Self>) -> impl Client + use<> {
        ProbedClient(Arc::clone(self))
    }

    pub fn reset(&self) {
        *self.state() = State::default();
    }

    /// Gives the digits encrypted from now on a fixed error of this mean square.
    pub fn spoil_encryption(&self, log2_variance: Option<f64>) {
        self.state().added_error = log2_variance.map(|log2| (64.0 + log2 / 2.0).exp2() as u64);
    }

    pub fn take_bootstraps(&self) -> Vec<BootstrapNoise> {
        take(&mut self.state().bootstraps).into_values().collect()
    }

    pub fn take_decryptions(&self) -> Errors {
        take(&mut self.state().decryptions)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn measure(&self, job: &Bootstrap<'_, Digit>, evaluator: &mut Evaluator) {
        let Some(prediction) = job.prediction else {
            return;
        };
        let copies = [(); SWITCHES].map(|()| {
            let mut copy = self.key.encrypt(0);
            copy.add_multiple(1, job.digit);
            copy
        });
        let (width, bits) = (job.width, &[][..]);
        let request = |digit| scytale_kernel::Bootstrap { digit, width, bits };
        let switched = evaluator.switch(&copies.each_ref().map(request));
        let phase = self.key.decrypt(job.digit, width.into());

        let mut state = self.state();
        let site = state.bootstraps.entry(prediction.site);
        let noise = site.or_insert_with(|| BootstrapNoise {
            prediction,
            digits: Errors::default(),
            switched: Errors::default(),
        });
        noise.digits.add(self.key.noise(job.digit, phase));
        for digit in &switched {
            let error = self.key.switched_noise(digit, width.into(), phase);
            noise.switched.add(error);
        }
    }
}

struct ProbedClient(Arc<Probe>);

impl Client for ProbedClient {
    type Backend = ProbedBackend;

    fn backend(&self) -> Result<ProbedBackend> {
        Ok(ProbedBackend {
            probe: Arc::clone(&self.0),
            key: Arc::new(self.0.key.server_key()),
        })
    }

    fn encrypt(&self, phases: &[Phase]) -> Result<Vec<Digit>> {
        let (key, mut state) = (&self.0.key, self.0.state());
        let encrypt = |phase: &Phase| match state.added_error {
            None => key.encrypt(phase.to_torus()),
            Some(error) => {
                let shared = state.spoiled.entry(phase.to_torus().wrapping_add(error));
                shared.or_insert_with_key(|&at| key.encrypt(at)).clone()
            }
        };
        Ok(phases.iter().map(encrypt).collect())
    }

    fn decrypt(&self, digit: &Digit, scale: u8) -> Result<Phase> {
        let phase = self.0.key.decrypt(digit, scale.into());
        let error = self.0.key.noise(digit, phase);
        self.0.state().decryptions.add(error);
        Ok(Phase::round(phase, scale))
    }
}

struct ProbedBackend {
    probe: Arc<Probe>,
    key: Arc<ServerKey>,
}

impl Backend for ProbedBackend {
    type Digit = Digit;
    type Selector = Selector;

    fn max_batch(&self) -> usize {
        Evaluator::MAX_BATCH
    }

    fn worker(&self) -> impl Worker<Digit = Digit, Selector = Selector> {
        let evaluator = || Evaluator::new(Arc::clone(&self.key));
        ProbedWorker {
            probe: &self.probe,
            switcher: evaluator(),
            worker: evaluator().into(),
        }
    }
}

struct ProbedWorker<'a> {
    probe: &'a Probe,
    switcher: Evaluator,
    worker: CpuWorker,
}

impl Worker for ProbedWorker<'_> {
    type Digit = Digit;
    type Selector = Selector;

    fn bootstrap(&mut self, batch: &[Bootstrap<'_, Digit>]) -> Result<Vec<Vec<Selector>>> {
        for job in batch {
            self.probe.measure(job, &mut self.switcher);
        }
        self.worker.bootstrap(batch)
    }

    fn linear(&mut self, terms: &[(i32, &Digit)], constant: Phase) -> Result<Digit> {
        self.worker.linear(terms, constant)
    }

    fn vertical_packing(
        &mut self,
        table: Table<'_>,
        selectors: &[Choice<&Selector>],
    ) -> Result<Extracted<Digit>> {
        self.worker.vertical_packing(table, selectors)
    }

    fn network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Selector>],
        digits: &[&Digit],
    ) -> Result<Extracted<Digit>> {
        self.worker.network(network, selectors, digits)
    }
}
