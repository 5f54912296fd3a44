//! The dataflow executor.
//!
//! All control flow is public, so one thread can walk a program without waiting
//! for any ciphertext. It does the clear work at once, and turns each encrypted
//! op into a task whose results are promises (`run`, `ops`). Tasks enter a
//! bounded window, where `scheduler` picks what runs next, and the threads of a
//! `pool` run them. The walking thread is one of those: it works whenever the
//! window is full. A `cluster`, or the `replay` that predicts a run's time, can
//! take the pool's place.

mod boundary;
mod cluster;
mod cores;
mod costs;
mod deferred;
mod engine;
mod export;
mod frame;
mod kept;
mod lookups;
mod ops;
mod packed_work;
mod pool;
mod randomizer;
mod replay;
mod run;
mod scheduler;
mod secret_rows;
mod selectors;
mod split;
mod status;
mod stores;
mod sums;
mod task;
mod tracking;
mod value;
mod wide_word;

pub use cluster::{Cluster, ClusterSize};
pub use cores::Cores;
pub use costs::Costs;
pub use export::{ResultBound, ResultNoise};
pub use frame::Frame;
pub(crate) use kept::check_kept_digits;
pub use run::Run;
pub(crate) use status::PromisedStatus;
pub use sums::{Addends, ValueBase, Wide};
pub(crate) use tracking::check_tracking;
pub use value::{Digit, Selector, Word};

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use serde::{Deserialize, Serialize};

use crate::keys::ReadyKey;
use crate::{Error, KeyIdentity, Parameters, Result, ServerKey};
use cluster::Dispatcher;
use kept::KeptSelectors;
use pool::{Pool, Threads};
use replay::Replay;

const MAX_THREADS: usize = 4096;
/// By default, running ahead may take so much memory, and so much more for each thread.
const LOOKAHEAD_MIB: (usize, usize) = (320, 48);
/// By default, kept selectors may take so much memory.
const KEPT_MIB: usize = 768;
/// In selectors. It keeps the window short where they are tiny.
const MAX_LOOKAHEAD_PER_THREAD: usize = 2048;

/// Hears of a run's progress on the calling thread, and may stop the run.
pub(crate) type Monitor<'a> = Box<dyn FnMut(&Statistics) -> ControlFlow<()> + 'a>;

/// The work that really ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Statistics {
    /// One for each bootstrapped digit.
    pub blind_rotations: u64,
    /// The batches that those rotations ran in.
    pub batches: u64,
    /// One for each fresh digit whose selectors took no bootstrap.
    pub expansions: u64,
    /// Those of tables and networks. A bootstrap's own are not counted.
    pub external_products: u64,
    /// The wall-clock time of evaluation.
    pub elapsed: Duration,
}

impl Statistics {
    /// The digits that have been turned into selectors, in either way. It measures progress.
    pub fn digits_read(&self) -> u64 {
        self.blind_rotations + self.expansions
    }
}

impl std::ops::AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        self.blind_rotations += other.blind_rotations;
        self.batches += other.batches;
        self.expansions += other.expansions;
        self.external_products += other.external_products;
        self.elapsed += other.elapsed;
    }
}

/// Runs programs on a server key. Several threads may use one at once.
pub struct Evaluator {
    key: ReadyKey,
    threads: usize,
    cores: Option<Arc<Cores>>,
    lookahead: Option<usize>,
    /// How many selectors may be kept for later circuits.
    kept_selectors: usize,
    sanitizes: bool,
    statistics: Mutex<Statistics>,
}

impl Evaluator {
    /// An evaluator on every core, or on one for a simulation. The first of a
    /// key expands it, which takes about a second.
    pub fn new(key: &ServerKey) -> Self {
        let key = key.ready();
        Self {
            threads: key.backend.default_threads().max(1),
            kept_selectors: (KEPT_MIB << 20) / selector_bytes(key.parameters()),
            key,
            cores: None,
            lookahead: None,
            sanitizes: false,
            statistics: Mutex::default(),
        }
    }

    /// Sets how many threads a call uses, the caller's own included.
    pub fn with_threads(self, threads: usize) -> Result<Self> {
        if !(1..=MAX_THREADS).contains(&threads) {
            return Err(Error::Argument(format!(
                "the number of threads must be from 1 to {MAX_THREADS}, not {threads}"
            )));
        }
        Ok(Self { threads, ..self })
    }

    /// Has its threads take turns on `cores` with those of other evaluators.
    pub fn with_cores(self, cores: Arc<Cores>) -> Self {
        let cores = Some(cores);
        Self { cores, ..self }
    }

    /// Sets how far the executor may run ahead of program order, as the number
    /// of selectors that would fill the memory that this costs. More finds more
    /// parallel work. Any value is safe from deadlock.
    pub fn with_lookahead(self, selectors: usize) -> Self {
        Self {
            lookahead: Some(selectors),
            ..self
        }
    }

    /// Sets how many selectors may be kept for later circuits. Any others are made again
    /// for each circuit, with no blind rotation, so the counts stay the same.
    pub fn with_kept_selectors(self, selectors: usize) -> Self {
        Self {
            kept_selectors: selectors,
            ..self
        }
    }

    /// Lowers the lookahead and the room for kept selectors, if either could take more than
    /// so many bytes. Set the threads first, since the lookahead grows with them.
    pub fn with_memory(self, lookahead: usize, kept: usize) -> Self {
        let selector = selector_bytes(self.key.parameters());
        let lookahead = self.lookahead(self.threads).min(lookahead / selector);
        let kept = self.kept_selectors.min(kept / selector);
        self.with_lookahead(lookahead).with_kept_selectors(kept)
    }

    /// Bootstraps every secret result, at one more blind rotation a digit. A result's
    /// noise then depends on its value alone, and says nothing of how it was computed.
    pub fn with_sanitizing(self) -> Self {
        Self {
            sanitizes: true,
            ..self
        }
    }

    /// Adds no fresh zeros or noise, so that an audit can measure the circuit's own.
    pub(crate) fn without_randomizing(mut self) -> Self {
        self.key.kernel = None;
        self
    }

    /// The identity of its key.
    pub fn identity(&self) -> &KeyIdentity {
        &self.key.identity
    }

    /// How many threads a call uses.
    pub fn threads(&self) -> usize {
        self.threads
    }

    /// The sums over all calls so far, including those that failed.
    pub fn statistics(&self) -> Statistics {
        *self
            .statistics
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
    }

    /// Runs emitted code that was compiled for `parameters`, given as JSON.
    pub fn run<'a, T>(
        &'a self,
        parameters: &str,
        walk: impl FnOnce(&Run<'a>) -> Result<T>,
    ) -> Result<T> {
        let unmonitored = Box::new(|_: &Statistics| ControlFlow::Continue(()));
        let parameters = Parameters::insecure_from_json(parameters)?;
        self.run_monitored(&parameters, unmonitored, walk)
    }

    pub(crate) fn run_monitored<'a, T>(
        &'a self,
        parameters: &Parameters,
        monitor: Monitor<'a>,
        walk: impl FnOnce(&Run<'a>) -> Result<T>,
    ) -> Result<T> {
        self.key.identity.check_serves(parameters)?;
        let start = Instant::now();
        let lookahead = self.lookahead(self.threads);
        let (backend, cores) = (&*self.key.backend, self.cores.as_deref());
        let pool = Arc::new(Pool::new(backend, cores, self.threads, lookahead));

        let outcome = thread::scope(|scope| {
            // Dropping the run ends the other threads, however this one leaves.
            let run = Run::new(self, Threads::new(&pool), monitor);
            for _ in 1..self.threads {
                thread::Builder::new()
                    .name("scytale-worker".into())
                    .spawn_scoped(scope, || pool.serve())
                    .map_err(|error| Error::Backend(format!("cannot start a thread: {error}")))?;
            }
            let results = walk(&run)?;
            run.finish()?;
            Ok(results)
        });

        self.record(pool.statistics(), start);
        outcome
    }

    /// As [`Self::run_monitored`], with every bootstrap on the cluster's workers.
    pub(crate) fn run_on_cluster<'a, T>(
        &'a self,
        parameters: &Parameters,
        (cluster, costs): (&'a mut dyn Cluster, Costs),
        monitor: Monitor<'a>,
        walk: impl FnOnce(&Run<'a>) -> Result<T>,
    ) -> Result<T> {
        self.key.identity.check_serves(parameters)?;
        let start = Instant::now();
        let run = Run::new(self, Dispatcher::new(self, cluster, costs), monitor);
        // No selector exists on this machine, so keeping one takes no room.
        run.kept.replace(KeptSelectors::new(usize::MAX));
        let outcome = walk(&run).and_then(|results| run.finish().map(|()| results));
        self.record(run.statistics(), start);
        outcome
    }

    /// What a run would take on so many cores, by a simulated clock.
    pub(crate) fn replay<'a>(
        &'a self,
        (cores, costs): (usize, Costs),
        monitor: Monitor<'a>,
        walk: impl FnOnce(&Run<'a>) -> Result<()>,
    ) -> Result<Statistics> {
        let replay = Replay::new(&*self.key.backend, cores, self.lookahead(cores), costs);
        let run = Run::new(self, replay, monitor);
        walk(&run)?;
        run.finish()?;
        Ok(run.statistics())
    }

    fn lookahead(&self, threads: usize) -> usize {
        let mebibytes = (LOOKAHEAD_MIB.1.saturating_mul(threads)).saturating_add(LOOKAHEAD_MIB.0);
        let default = mebibytes.saturating_mul(1 << 20) / selector_bytes(self.key.parameters());
        self.lookahead
            .unwrap_or(default.min(MAX_LOOKAHEAD_PER_THREAD.saturating_mul(threads)))
    }

    fn record(&self, work: Statistics, start: Instant) {
        let elapsed = start.elapsed();
        let totals = self.statistics.lock();
        *totals.unwrap_or_else(PoisonError::into_inner) += Statistics { elapsed, ..work };
    }
}

fn selector_bytes(parameters: &Parameters) -> usize {
    let rows = parameters.glwe_dimension() + 1;
    rows * rows * parameters.selector().levels * parameters.polynomial_size() * size_of::<f64>()
}
