//! The state of the thread that walks a program: task submission, control flow and failure.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::engine::Engine;
use super::kept::KeptSelectors;
use super::randomizer::Randomizer;
use super::scheduler::{Task, TaskId, WINDOW_FACTOR};
use super::status::Statuses;
use super::task::Submission;
use super::{Digit, Evaluator, Monitor, ResultNoise, Statistics};
use crate::digit::Phase;
use crate::keys::ReadyKey;
use crate::{Array, ArrayElement, Check, Error, Int, Parameters, Result};

/// The time between calls of the monitor.
const MONITOR_PERIOD: Duration = Duration::from_millis(100);

/// How many steps of the walk pass between looks at the clock.
const STEPS_PER_LOOK: u32 = 256;

/// One call of [`Evaluator::run`](super::Evaluator::run), with a method for
/// each op. Tables and networks must outlive it.
///
/// Ops return at once, and never return an error. After a failure they do
/// nothing, every loop ends, and the error comes out where a result is taken.
pub struct Run<'a> {
    pub(super) key: &'a ReadyKey,
    /// The noiseless digits made so far. There are at most 256.
    pub(super) constants: RefCell<HashMap<Phase, Digit>>,
    pub(super) kept: RefCell<KeptSelectors>,
    pub(super) randomizer: Arc<Randomizer>,
    /// Whether every result is bootstrapped.
    pub(super) sanitizes: bool,
    /// The noise of a refreshed digit, as far as the program has said.
    pub(super) refreshed: Cell<Option<ResultNoise>>,
    /// See [`Self::argument_excess`].
    pub(super) argument_excess: Cell<f64>,
    pub(super) threads: usize,
    /// Those of the call that is being walked.
    pub(super) statuses: RefCell<Statuses>,
    engine: RefCell<Box<dyn Engine<'a> + 'a>>,
    /// The size at which the engine's window is full.
    capacity: usize,
    /// Tasks that have an id, and are not yet in the window.
    pending: RefCell<Vec<Submission<'a>>>,
    pending_size: Cell<usize>,
    next_id: Cell<TaskId>,
    failure: Cell<Option<Error>>,
    failed: Cell<bool>,
    monitor: RefCell<Monitor<'a>>,
    started: Instant,
    next_report: Cell<Instant>,
    steps: Cell<u32>,
}

impl<'a> Run<'a> {
    pub(super) fn new(
        evaluator: &'a Evaluator,
        engine: impl Engine<'a> + 'a,
        monitor: Monitor<'a>,
    ) -> Self {
        let started = Instant::now();
        Self {
            key: &evaluator.key,
            randomizer: Arc::new(Randomizer::new(&evaluator.key)),
            sanitizes: evaluator.sanitizes,
            refreshed: Cell::new(None),
            argument_excess: Cell::new(0.0),
            threads: evaluator.threads,
            statuses: RefCell::default(),
            constants: RefCell::default(),
            kept: RefCell::new(KeptSelectors::new(evaluator.kept_selectors)),
            capacity: engine.capacity(),
            engine: RefCell::new(Box::new(engine)),
            pending: RefCell::default(),
            pending_size: Cell::new(0),
            next_id: Cell::new(0),
            failure: Cell::new(None),
            failed: Cell::new(false),
            monitor: RefCell::new(monitor),
            started,
            next_report: Cell::new(started + MONITOR_PERIOD),
            steps: Cell::new(0),
        }
    }

    /// The counter of an `scf.for`. Bounds are signed, and it never wraps.
    pub fn range(&self, lower: &Int, upper: &Int, step: &Int) -> impl Iterator<Item = Int> {
        let (width, upper, step) = (lower.width(), upper.signed(), step.signed());
        let mut counter = lower.signed();
        if counter < upper && step <= 0.into() {
            self.fail(Error::Trap(format!(
                "a loop has the step {step}, which is not positive"
            )));
        }
        std::iter::from_fn(move || {
            (counter < upper && self.step()).then(|| {
                let current = Int::from_signed(width, counter.clone());
                counter += &step;
                current
            })
        })
    }

    /// The condition of an `scf.if` or `scf.while`.
    pub fn holds(&self, condition: &Int) -> bool {
        self.step() && condition.bit(0)
    }

    /// `cf.assert` on a condition in the clear.
    pub fn assert(&self, condition: &Int, check: &Check) {
        if !condition.bit(0) {
            self.fail(check.clone().into());
        }
    }

    /// `tensor.extract`.
    pub fn extract<T: ArrayElement>(&self, array: &Array<T>, index: &Int) -> T {
        array.get(index).unwrap_or_else(|| {
            self.fail(out_of_range(index, array.len()));
            T::default()
        })
    }

    /// `tensor.insert`.
    pub fn insert<T: ArrayElement>(&self, element: &T, array: &Array<T>, index: &Int) -> Array<T> {
        self.insert_into(element, array.clone(), index)
    }

    /// The same for an array's last use, which need not copy anything.
    pub(crate) fn insert_into<T: ArrayElement>(
        &self,
        element: &T,
        mut array: Array<T>,
        index: &Int,
    ) -> Array<T> {
        if !array.set(index, element) {
            self.fail(out_of_range(index, array.len()));
        }
        array
    }

    pub(super) fn parameters(&self) -> &'a Parameters {
        self.key.parameters()
    }

    /// Counts a step of the walk, so that clear work can be interrupted too.
    /// Returns false once the run has failed.
    pub(crate) fn step(&self) -> bool {
        self.steps.set((self.steps.get() + 1) % STEPS_PER_LOOK);
        if self.steps.get() == 0 {
            self.report_if_due();
        }
        !self.failed.get()
    }

    pub(super) fn report_if_due(&self) {
        if Instant::now() >= self.next_report.get() {
            self.report();
        }
    }

    /// The run's failure, if it has had one. Only the first call has the cause.
    pub(crate) fn check_running(&self) -> Result<()> {
        if self.failed.get() {
            return Err(self.failure.take().unwrap_or(Error::Stopped));
        }
        Ok(())
    }

    /// Waits for every task so far.
    pub(crate) fn finish(&self) -> Result<()> {
        self.flush();
        self.shrink_window(0);
        self.check_running()
    }

    /// The work that has finished.
    pub(super) fn statistics(&self) -> Statistics {
        self.engine.borrow().statistics()
    }

    /// See [`Engine::grain`].
    pub(super) fn grain(&self) -> Option<usize> {
        self.engine.borrow().grain()
    }

    pub(super) fn fail(&self, error: Error) {
        if !self.failed.replace(true) {
            self.failure.set(Some(error));
            self.engine.borrow_mut().close();
        }
    }

    pub(super) fn submit(&self, mut submission: Submission<'a>) -> TaskId {
        if self.step() {
            // The window is empty only if its size is zero.
            submission.size = submission.size.max(1);
            // Unlike its results, a task takes its memory wherever in the window it is.
            if let Task::Leveled(task) = &submission.task {
                submission.size += WINDOW_FACTOR * task.own_size();
            }
            self.pending_size.update(|size| size + submission.size);
            self.pending.borrow_mut().push(submission);
            // Each admission visits the whole window. Admitting a fixed part of
            // it keeps the cost of a task constant.
            if self.pending_size.get() >= self.capacity / 4 {
                self.flush();
            }
        }
        self.next_id.replace(self.next_id.get() + 1)
    }

    /// For work that takes the walk about as long to describe as a thread to do. Other
    /// work waits for more, which makes better batches.
    pub(super) fn feed_idle_threads(&self) {
        if self.engine.borrow().is_starved(self.pending_size.get()) {
            self.flush();
        }
    }

    fn flush(&self) {
        let size = self.pending_size.take();
        if size > 0 {
            self.shrink_window(self.capacity.saturating_sub(size));
            self.engine.borrow_mut().admit(self.pending.take());
        }
    }

    fn shrink_window(&self, size: usize) {
        while !self.failed.get() {
            let outcome = (self.engine.borrow_mut()).shrink(size, self.next_report.get());
            match outcome {
                Ok(true) => return,
                Ok(false) => self.report(),
                Err(error) => self.fail(error),
            }
        }
    }

    fn report(&self) {
        let progress = Statistics {
            elapsed: self.started.elapsed(),
            ..self.statistics()
        };
        let failure = self.engine.borrow_mut().take_failure();
        if let Err(error) = failure {
            self.fail(error);
        } else if !self.failed.get() && self.monitor.borrow_mut()(&progress).is_break() {
            self.fail(Error::Stopped);
        }
        self.next_report.set(Instant::now() + MONITOR_PERIOD);
    }
}

impl Drop for Run<'_> {
    fn drop(&mut self) {
        self.engine.get_mut().close();
    }
}

fn out_of_range(index: &Int, length: usize) -> Error {
    Error::Trap(format!(
        "the index {} is out of range for an array of {length}",
        index.unsigned()
    ))
}
