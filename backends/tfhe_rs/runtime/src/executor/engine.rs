//! The interface between the walk and what runs its tasks: threads, a cluster or a replay.

use std::time::Instant;

use super::Statistics;
use super::task::Submission;
use crate::Result;

/// Holds a bounded window of tasks, and gets them done: on this machine's
/// threads, on a cluster, or on a simulated clock.
pub(super) trait Engine<'a> {
    /// The size at which the window is full.
    fn capacity(&self) -> usize;

    /// The fewest CMUXes that are worth splitting off a network, if any are.
    fn grain(&self) -> Option<usize>;

    /// Whether a thread is waiting for work, with no more than `size` in the window.
    fn is_starved(&self, _size: usize) -> bool {
        false
    }

    /// Appends tasks, which take the next ids.
    fn admit(&mut self, submissions: Vec<Submission<'a>>);

    /// Works until the window has shrunk to `size`. Returns false if the deadline
    /// came first.
    fn shrink(&mut self, size: usize, deadline: Instant) -> Result<bool>;

    /// The work that has finished.
    fn statistics(&self) -> Statistics;

    /// Reports a task that failed while the walk went on.
    fn take_failure(&mut self) -> Result<()> {
        Ok(())
    }

    /// Lets no more tasks start.
    fn close(&mut self) {}
}
