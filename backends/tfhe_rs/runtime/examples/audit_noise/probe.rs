//! The CPU back end, with the secret key looking over its shoulder.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

use scytale_kernel::{ClientKey, Digit, Evaluator, Parameters, Selector, ServerKey};
use scytale_runtime::Result;
use scytale_runtime::backend::{Backend, Bootstrap, Choice, Client, CpuWorker, Extracted, Worker};
use scytale_runtime::digit::Phase;
use scytale_runtime::network::{Network, Table};

/// How often each digit is switched, each time under another mask. The switches
/// make most of a bootstrap's noise, and cost little beside its rotation.
const SWITCHES: usize = 8;

#[derive(Clone, Copy, Default)]
pub struct Moments {
    pub samples: u64,
    pub squares: f64,
}

impl Moments {
    fn add(&mut self, error: f64) {
        self.samples += 1;
        self.squares += error * error;
    }
}

pub struct Probe {
    key: ClientKey,
    /// The error that arguments are given, in units of 2^-64.
    argument_error: u64,
    /// By the bits of the predicted log2 variance.
    bootstraps: Mutex<BTreeMap<u64, Moments>>,
    decryptions: Mutex<Moments>,
}

impl Probe {
    /// Arguments will be as noisy as the compiler assumed, not as quiet as fresh
    /// ones, so that what passes their noise on is measured too.
    pub fn new(parameters: &Parameters, argument_log2_variance: f64) -> Arc<Self> {
        Arc::new(Self {
            key: ClientKey::insecure_from_seed(parameters, 1),
            argument_error: (64.0 + argument_log2_variance / 2.0).exp2() as u64,
            bootstraps: Mutex::default(),
            decryptions: Mutex::default(),
        })
    }

    pub fn client(self: &Arc<Self>) -> impl Client {
        ProbedClient(Arc::clone(self))
    }

    /// The noise that blind rotations have met, for each predicted log2 variance.
    pub fn take_bootstraps(&self) -> impl Iterator<Item = (f64, Moments)> {
        let bootstraps = std::mem::take(&mut *self.bootstraps.lock().unwrap());
        bootstraps
            .into_iter()
            .map(|(bits, noise)| (f64::from_bits(bits), noise))
    }

    /// The noise of the digits decrypted since the last call.
    pub fn take_decryptions(&self) -> Moments {
        std::mem::take(&mut self.decryptions.lock().unwrap())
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
        let requests =
            copies
                .each_ref()
                .map(|digit| scytale_kernel::Bootstrap { digit, width, bits });
        let switched = evaluator.switch(&requests);

        let phase = self.key.decrypt(job.digit, width.into());
        let mut bootstraps = self.bootstraps.lock().unwrap();
        let noise = bootstraps
            .entry(prediction.log2_variance.to_bits())
            .or_default();
        for digit in &switched {
            noise.add(self.key.switched_noise(digit, width.into(), phase));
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

    /// Every digit errs the same way, which is the worst case for their sums.
    fn encrypt(&self, phases: &[Phase]) -> Result<Vec<Digit>> {
        let noisy = phases
            .iter()
            .map(|phase| phase.to_torus().wrapping_add(self.0.argument_error));
        Ok(noisy.map(|phase| self.0.key.encrypt(phase)).collect())
    }

    fn decrypt(&self, digit: &Digit, scale: u8) -> Result<Phase> {
        let phase = self.0.key.decrypt(digit, scale.into());
        self.0
            .decryptions
            .lock()
            .unwrap()
            .add(self.0.key.noise(digit, phase));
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
