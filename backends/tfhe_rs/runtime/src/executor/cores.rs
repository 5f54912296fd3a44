//! A limit on the threads that compute at once, over all runs that share it.
//!
//! Each run has threads of its own, since its tasks borrow from it. A thread computes only
//! while it has a turn on a core. Turns go out in the order that they were asked for, so a
//! long run cannot hold up a short one, and a run that is alone gets every core.

use std::collections::VecDeque;
use std::num::NonZeroUsize;
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a thread keeps its turn. Longer wakes fewer threads, and shorter is fairer.
const TIME_SLICE: Duration = Duration::from_millis(25);

/// The cores that several evaluators share. See [`Evaluator::with_cores`](super::Evaluator).
pub struct Cores(Mutex<Queue>);

struct Queue {
    free: usize,
    waiting: VecDeque<SyncSender<()>>,
}

impl Cores {
    /// Lets so many threads compute at once.
    pub fn new(count: NonZeroUsize) -> Self {
        Self(Mutex::new(Queue {
            free: count.get(),
            waiting: VecDeque::new(),
        }))
    }

    /// Waits for a core, and does other work on it, such as expanding a key.
    pub fn run<T>(&self, work: impl FnOnce() -> T) -> T {
        let mut turn = Turn::new(Some(self));
        turn.hold();
        work()
    }

    fn acquire(&self) {
        let mut queue = self.lock();
        if let Some(free) = queue.free.checked_sub(1) {
            queue.free = free;
            return;
        }
        let (sender, receiver) = sync_channel(1);
        queue.waiting.push_back(sender);
        drop(queue);
        receiver.recv().expect("a sender is dropped only once used");
    }

    fn release(&self) {
        let mut queue = self.lock();
        match queue.waiting.pop_front() {
            Some(next) => next.send(()).expect("a thread waits for its turn"),
            None => queue.free += 1,
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// One thread's use of the cores. With none to share, it never waits.
pub(super) struct Turn<'a> {
    cores: Option<&'a Cores>,
    held_since: Option<Instant>,
}

impl<'a> Turn<'a> {
    pub fn new(cores: Option<&'a Cores>) -> Self {
        let held_since = None;
        Self { cores, held_since }
    }

    /// Returns once this thread may compute. If its time is up, the others go first.
    pub fn hold(&mut self) {
        let Some(cores) = self.cores else { return };
        if (self.held_since).is_none_or(|start| start.elapsed() > TIME_SLICE) {
            self.release();
            cores.acquire();
            self.held_since = Some(Instant::now());
        }
    }

    /// Frees the core. A thread must do so before it waits for another.
    pub fn release(&mut self) {
        if let (Some(cores), Some(_)) = (self.cores, self.held_since.take()) {
            cores.release();
        }
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        self.release();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
    use std::thread;

    use super::*;

    #[test]
    fn no_more_threads_compute_than_there_are_cores() {
        let cores = Cores::new(NonZeroUsize::new(2).unwrap());
        let (computing, most) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let compute = || {
            most.fetch_max(computing.fetch_add(1, SeqCst) + 1, SeqCst);
            thread::sleep(Duration::from_millis(2));
            computing.fetch_sub(1, SeqCst);
        };
        thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| (0..10).for_each(|_| cores.run(compute)));
            }
        });
        assert!(most.into_inner() <= 2);
        assert_eq!(cores.lock().free, 2);
    }

    #[test]
    fn a_thread_that_never_rests_lets_another_in() {
        let (cores, served) = (Cores::new(NonZeroUsize::MIN), AtomicBool::new(false));
        let mut turn = Turn::new(Some(&cores));
        turn.hold();
        thread::scope(|scope| {
            scope.spawn(|| cores.run(|| served.store(true, SeqCst)));
            while !served.load(SeqCst) {
                turn.hold();
            }
        });
    }
}
