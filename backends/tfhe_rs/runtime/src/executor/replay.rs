//! Predicts a run's time: the real scheduler, on simulated cores and a simulated clock.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use super::engine::Engine;
use super::pool::new_scheduler;
use super::scheduler::{Batch, Scheduler, Ticket};
use super::split::THREAD_GRAIN;
use super::task::Submission;
use super::task::{BootstrapTask, LeveledTask, Work, execute};
use super::{Costs, Statistics};
use crate::backend::{AnyWorker, Backend};
use crate::{Error, Result};

/// Each task does run, one at a time, so `backend` should be the clear one.
pub(super) struct Replay<'a> {
    scheduler: Scheduler<BootstrapTask, LeveledTask<'a>>,
    worker: AnyWorker<'a>,
    cores: usize,
    costs: Costs,
    /// By the time that each ends, and then by the order that they started in.
    running: BTreeMap<(Duration, u64), Ticket>,
    started: u64,
    /// Its `elapsed` is the simulated clock.
    statistics: Statistics,
}

impl<'a> Replay<'a> {
    pub fn new(backend: &'a dyn Backend, cores: usize, lookahead: usize, costs: Costs) -> Self {
        Self {
            scheduler: new_scheduler(backend, cores, lookahead),
            worker: backend.worker(),
            cores,
            costs,
            running: BTreeMap::new(),
            started: 0,
            statistics: Statistics::default(),
        }
    }

    fn start(
        &mut self,
        ticket: Ticket,
        batch: Batch<BootstrapTask, LeveledTask<'a>>,
    ) -> Result<()> {
        // Tables and networks are priced by the products that they turn out to take.
        let estimate = match &batch {
            Batch::Bootstraps(tasks) => {
                let each = (tasks.iter()).map(|task| self.costs.bootstrap(task.bits.len()));
                Some(self.costs.batch_seconds + each.sum::<f64>())
            }
            Batch::Leveled(task) => match &task.work {
                Work::Expansion { bits, .. } => Some(self.costs.expansion(bits.len())),
                Work::Conversion { bits, .. } => {
                    Some(bits.len() as f64 * self.costs.selector_seconds)
                }
                Work::Packed(work, _) => {
                    Some(self.costs.external_product_seconds * work.cost(&task.digits))
                }
                Work::Linear { .. } | Work::Table(_) | Work::Network(..) => None,
            },
        };
        let work = execute(batch, &mut self.worker)?;
        let seconds = estimate.unwrap_or(self.costs.products(work.external_products));
        self.statistics += work;

        let end = Duration::try_from_secs_f64(seconds).ok();
        let end = end.and_then(|duration| self.statistics.elapsed.checked_add(duration));
        let end = end.ok_or_else(|| Error::Argument(format!("no task takes {seconds} seconds")))?;
        self.running.insert((end, self.started), ticket);
        self.started += 1;
        Ok(())
    }
}

impl<'a> Engine<'a> for Replay<'a> {
    fn capacity(&self) -> usize {
        self.scheduler.capacity()
    }

    fn grain(&self) -> Option<usize> {
        (self.cores > 1).then_some(THREAD_GRAIN)
    }

    fn admit(&mut self, submissions: Vec<Submission<'a>>) {
        self.scheduler.admit(submissions.into_iter());
    }

    fn shrink(&mut self, size: usize, deadline: Instant) -> Result<bool> {
        while self.scheduler.size() > size {
            if Instant::now() >= deadline {
                return Ok(false);
            }
            while self.running.len() < self.cores
                && let Some((ticket, batch)) = self.scheduler.take()
            {
                self.start(ticket, batch)?;
            }
            let ((end, _), ticket) = self.running.pop_first().expect("the oldest task can run");
            self.statistics.elapsed = end;
            self.scheduler.complete(ticket);
        }
        Ok(true)
    }

    fn statistics(&self) -> Statistics {
        self.statistics
    }
}
