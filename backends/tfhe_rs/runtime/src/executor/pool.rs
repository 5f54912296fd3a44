//! The thread pool of a run. Its threads take tasks from the scheduler, under one lock.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use super::Statistics;
use super::cores::{Cores, Turn};
use super::engine::Engine;
use super::scheduler::Scheduler;
use super::split::THREAD_GRAIN;
use super::task::{BootstrapTask, LeveledTask, SELECTOR_SIZE, Submission, execute};
use crate::backend::{AnyWorker, Backend};
use crate::{Error, Result};

/// `lookahead` is in selectors.
pub(super) fn new_scheduler<B, L>(
    backend: &dyn Backend,
    threads: usize,
    lookahead: usize,
) -> Scheduler<B, L> {
    let memory = lookahead.saturating_mul(SELECTOR_SIZE);
    Scheduler::new(threads, backend.max_batch().max(1), memory)
}

/// A pool as the walking thread uses it, which is one of the pool's threads.
pub(super) struct Threads<'a> {
    pool: Arc<Pool<'a>>,
    count: usize,
    worker: Option<AnyWorker<'a>>,
}

impl<'a> Threads<'a> {
    pub fn new(pool: &Arc<Pool<'a>>) -> Self {
        Self {
            pool: Arc::clone(pool),
            count: pool.lock().scheduler.threads(),
            worker: None,
        }
    }
}

impl<'a> Engine<'a> for Threads<'a> {
    fn capacity(&self) -> usize {
        self.pool.lock().scheduler.capacity()
    }

    fn grain(&self) -> Option<usize> {
        (self.count > 1).then_some(THREAD_GRAIN)
    }

    fn is_starved(&self, size: usize) -> bool {
        let state = self.pool.lock();
        state.sleeping_threads > 0 && state.scheduler.size() <= size
    }

    fn admit(&mut self, submissions: Vec<Submission<'a>>) {
        self.pool.lock().scheduler.admit(submissions.into_iter());
        self.pool.changed.notify_all();
    }

    fn shrink(&mut self, size: usize, deadline: Instant) -> Result<bool> {
        self.pool.help(&mut self.worker, size, deadline)
    }

    fn statistics(&self) -> Statistics {
        self.pool.statistics()
    }

    fn take_failure(&mut self) -> Result<()> {
        self.pool.lock().failure.take().map_or(Ok(()), Err)
    }

    /// Each thread ends after its current task.
    fn close(&mut self) {
        self.pool.lock().closed = true;
        self.pool.changed.notify_all();
    }
}

pub(super) struct Pool<'a> {
    backend: &'a dyn Backend,
    cores: Option<&'a Cores>,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

struct State<'a> {
    scheduler: Scheduler<BootstrapTask, LeveledTask<'a>>,
    statistics: Statistics,
    /// The first failure of a task, until the walking thread collects it.
    failure: Option<Error>,
    /// No more tasks may start.
    closed: bool,
    sleeping_threads: usize,
    /// The window size that the walking thread sleeps until.
    awaited_size: Option<usize>,
}

type Guard<'p, 'a> = MutexGuard<'p, State<'a>>;

impl<'a> Pool<'a> {
    pub fn new(
        backend: &'a dyn Backend,
        cores: Option<&'a Cores>,
        threads: usize,
        lookahead: usize,
    ) -> Self {
        Self {
            backend,
            cores,
            state: Mutex::new(State {
                scheduler: new_scheduler(backend, threads, lookahead),
                statistics: Statistics::default(),
                failure: None,
                closed: false,
                sleeping_threads: 0,
                awaited_size: None,
            }),
            changed: Condvar::new(),
        }
    }

    pub fn statistics(&self) -> Statistics {
        self.lock().statistics
    }

    /// Runs tasks until the pool is closed.
    pub fn serve(&self) {
        let (mut worker, mut turn) = (None, Turn::new(self.cores));
        let mut state = self.lock();
        while !state.closed {
            if state.scheduler.has_ready() {
                state = self.run_next(state, &mut worker, &mut turn);
            } else {
                turn.release();
                state.sleeping_threads += 1;
                state = (self.changed.wait(state)).unwrap_or_else(PoisonError::into_inner);
                state.sleeping_threads -= 1;
            }
        }
    }

    /// Runs tasks on the walking thread until the window has shrunk to `size`.
    /// Returns false if the deadline came first.
    fn help(
        &self,
        worker: &mut Option<AnyWorker<'a>>,
        size: usize,
        deadline: Instant,
    ) -> Result<bool> {
        let mut turn = Turn::new(self.cores);
        let mut state = self.lock();
        while !state.closed {
            if state.scheduler.size() <= size {
                // This thread may have been woken for work that it now leaves.
                self.wake_for_work(&state);
                return Ok(true);
            }
            let Some(patience) = deadline.checked_duration_since(Instant::now()) else {
                self.wake_for_work(&state);
                return Ok(false);
            };
            if state.scheduler.has_ready() {
                state = self.run_next(state, worker, &mut turn);
            } else {
                turn.release();
                state.sleeping_threads += 1;
                state.awaited_size = Some(size);
                let woken = self.changed.wait_timeout(state, patience);
                (state, _) = woken.unwrap_or_else(PoisonError::into_inner);
                state.awaited_size = None;
                state.sleeping_threads -= 1;
            }
        }
        Err(state.failure.take().unwrap_or(Error::Stopped))
    }

    /// Runs one batch, with the lock released meanwhile.
    fn run_next<'p>(
        &'p self,
        mut state: Guard<'p, 'a>,
        worker: &mut Option<AnyWorker<'a>>,
        turn: &mut Turn<'a>,
    ) -> Guard<'p, 'a> {
        let Some((ticket, batch)) = state.scheduler.take() else {
            return state;
        };
        self.wake_for_work(&state);
        drop(state);
        turn.hold();

        // A panic must become a failure, or the other threads would wait for ever.
        let outcome = catch_unwind(AssertUnwindSafe(|| {
            execute(batch, worker.get_or_insert_with(|| self.backend.worker()))
        }));

        let mut state = self.lock();
        match outcome.unwrap_or_else(|panic| Err(describe_panic(&*panic))) {
            Ok(statistics) => {
                state.statistics += statistics;
                state.scheduler.complete(ticket);
                if Some(state.scheduler.size()) <= state.awaited_size {
                    self.changed.notify_all();
                }
            }
            Err(error) => {
                state.failure.get_or_insert(error);
                state.closed = true;
                self.changed.notify_all();
            }
        }
        state
    }

    /// Wakes one thread, which in turn wakes the next if work remains.
    fn wake_for_work(&self, state: &State<'a>) {
        if state.sleeping_threads > 0 && state.scheduler.has_ready() {
            self.changed.notify_one();
        }
    }

    fn lock(&self) -> Guard<'_, 'a> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

fn describe_panic(panic: &(dyn std::any::Any + Send)) -> Error {
    let message = panic.downcast_ref::<String>().map(String::as_str);
    let message = message.or(panic.downcast_ref::<&str>().copied());
    Error::Backend(format!(
        "the back end panicked: {}",
        message.unwrap_or("no message")
    ))
}
