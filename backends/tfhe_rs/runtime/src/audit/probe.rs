//! The CPU back end, which also measures each digit that it bootstraps.

use std::collections::BTreeMap;
use std::mem::take;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use scytale_kernel::{Accumulator, Evaluator, Measure, Selector};

use super::{BootstrapNoise, Errors};
use crate::backend::{
    Backend, Bootstrap, Choice, CpuBackend, CpuDigit, CpuWorker, Extracted, PackedWorkerOf, Worker,
};
use crate::ciphertext::PortableDigit;
use crate::digit::Phase;
use crate::network::{Network, Table};
use crate::{ClientKey, Result};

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

    fn measure(&self, job: &Bootstrap<'_, CpuDigit>, evaluator: &mut Evaluator) {
        let (Some(prediction), Ok(key)) = (job.prediction, self.client.secret()) else {
            return;
        };
        let arrived = job.digit.widen();
        let copies = [(); SWITCHES].map(|()| {
            let mut copy = key.encrypt(0);
            copy.add_multiple(1, &arrived);
            copy
        });
        let (width, bits) = (job.width, &[][..]);
        let request = |digit| scytale_kernel::Bootstrap { digit, width, bits };
        let switched = evaluator.switch(&copies.each_ref().map(request));
        let phase = key.decrypt(&arrived, width.into());

        let mut bootstraps = self.bootstraps();
        let site = bootstraps.entry((prediction.site, prediction.log2_variance.to_bits()));
        let noise = site.or_insert_with(|| BootstrapNoise {
            prediction,
            digits: Errors::default(),
            switched: Errors::default(),
        });
        noise.digits.add(key.noise(&arrived, phase));
        for digit in &switched {
            let error = key.switched_noise(digit, width.into(), phase);
            noise.switched.add(error);
        }
    }
}

pub(super) struct ProbedBackend {
    pub probe: Arc<Probe>,
    pub cpu: CpuBackend,
}

impl Backend for ProbedBackend {
    type Digit = CpuDigit;
    type Selector = Selector;
    type Rotation = Accumulator;

    fn import(&self, digit: &PortableDigit) -> Result<CpuDigit> {
        self.cpu.import(digit)
    }

    fn export(&self, digit: &CpuDigit) -> PortableDigit {
        self.cpu.export(digit)
    }

    fn max_batch(&self) -> usize {
        Evaluator::MAX_BATCH
    }

    fn worker(&self) -> impl Worker<Digit = CpuDigit, Selector = Selector, Rotation = Accumulator> {
        let evaluator = || Evaluator::new(Arc::clone(&self.cpu.0));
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
    type Digit = CpuDigit;
    type Selector = Selector;
    type Rotation = Accumulator;

    fn blind_rotate(&mut self, batch: &[Bootstrap<'_, CpuDigit>]) -> Result<Vec<Accumulator>> {
        for job in batch {
            self.probe.measure(job, &mut self.switcher);
        }
        self.worker.blind_rotate(batch)
    }

    fn convert(&mut self, rotation: &Accumulator, width: u8, bits: &[u8]) -> Result<Vec<Selector>> {
        self.worker.convert(rotation, width, bits)
    }

    fn expand(&mut self, digit: &PortableDigit, width: u8, bits: &[u8]) -> Result<Vec<Selector>> {
        self.worker.expand(digit, width, bits)
    }

    fn linear(&mut self, terms: &[(i32, &CpuDigit)], constant: Phase) -> Result<CpuDigit> {
        self.worker.linear(terms, constant)
    }

    fn vertical_packing(
        &mut self,
        table: Table<'_>,
        selectors: &[Choice<&Selector>],
    ) -> Result<Extracted<CpuDigit>> {
        self.worker.vertical_packing(table, selectors)
    }

    fn network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Selector>],
        digits: &[&CpuDigit],
    ) -> Result<Extracted<CpuDigit>> {
        self.worker.network(network, selectors, digits)
    }

    fn packed(&mut self) -> Result<PackedWorkerOf<'_, CpuDigit, Selector, Accumulator>> {
        self.worker.packed()
    }
}
