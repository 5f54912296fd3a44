//! The dataflow executor.
//!
//! All control flow is public, so one thread can walk a program without waiting
//! for any ciphertext. It does the clear work at once, and turns each encrypted
//! op into a task whose results are promises (`run`, `ops`). Tasks enter a
//! bounded window, where `scheduler` picks what runs next, and the threads of a
//! `pool` run them. The walking thread is one of those: it works whenever the
//! window is full.

mod boundary;
mod frame;
mod kept;
mod ops;
mod pool;
mod run;
mod scheduler;
mod task;
mod value;

pub use frame::Frame;
pub(crate) use kept::check_kept_digits;
pub use run::Run;
pub use value::{Digit, Selector, Word};

use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use crate::keys::ReadyKey;
use crate::{Error, Parameters, Result, ServerKey};
use pool::Pool;

const MAX_THREADS: usize = 4096;

/// Hears of a run's progress on the calling thread, and may stop the run.
pub(crate) type Monitor<'a> = Box<dyn FnMut(&Statistics) -> ControlFlow<()> + 'a>;

/// The work that really ran.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Statistics {
    /// One for each bootstrapped digit.
    pub blind_rotations: u64,
    /// The batches that those rotations ran in.
    pub batches: u64,
    /// Those of tables and networks. A bootstrap's own are not counted.
    pub external_products: u64,
    /// The wall-clock time of evaluation.
    pub elapsed: Duration,
}

impl std::ops::AddAssign for Statistics {
    fn add_assign(&mut self, other: Self) {
        self.blind_rotations += other.blind_rotations;
        self.batches += other.batches;
        self.external_products += other.external_products;
        self.elapsed += other.elapsed;
    }
}

/// Runs programs on a server key. Several threads may use one at once.
pub struct Evaluator {
    key: ReadyKey,
    threads: usize,
    lookahead: Option<usize>,
    statistics: Mutex<Statistics>,
}

impl Evaluator {
    /// An evaluator on every core, or on one for a simulation. The first of a
    /// key expands it, which takes about a second.
    pub fn new(key: &ServerKey) -> Self {
        let key = key.ready();
        Self {
            threads: key.backend.default_threads(),
            key,
            lookahead: None,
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

    /// Sets how far the executor may run ahead of program order, as the number
    /// of selectors that would fill the memory that this costs. More finds more
    /// parallel work. Any value is safe from deadlock.
    pub fn with_lookahead(self, selectors: usize) -> Self {
        Self {
            lookahead: Some(selectors),
            ..self
        }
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
        self.run_monitored(&Parameters::from_json(parameters)?, unmonitored, walk)
    }

    pub(crate) fn run_monitored<'a, T>(
        &'a self,
        parameters: &Parameters,
        monitor: Monitor<'a>,
        walk: impl FnOnce(&Run<'a>) -> Result<T>,
    ) -> Result<T> {
        self.key.identity.check_serves(parameters)?;
        let start = Instant::now();
        let lookahead = self.lookahead.unwrap_or(1536 + 256 * self.threads);
        let pool = Arc::new(Pool::new(&*self.key.backend, self.threads, lookahead));

        let outcome = thread::scope(|scope| {
            // Dropping the run ends the other threads, however this one leaves.
            let run = Run::new(&self.key, Arc::clone(&pool), monitor);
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

        *self
            .statistics
            .lock()
            .unwrap_or_else(PoisonError::into_inner) += Statistics {
            elapsed: start.elapsed(),
            ..pool.statistics()
        };
        outcome
    }
}
