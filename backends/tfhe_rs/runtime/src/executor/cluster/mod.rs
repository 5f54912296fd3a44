//! Spreads one run over the workers of a cluster.
//!
//! The walk stays on this machine. Its tasks are cut into `units`, in the way that `planner`
//! finds best, and `partitioner` picks what each idle worker gets. A `piece` takes digits and
//! blind rotations and gives them back, so that losing a worker loses nothing finished.
//!
//! No selector exists here. A selector's slot holds the bootstrap or the expansion that would
//! make it. Any piece that reads the selector runs that, or what is left of it once its blind
//! rotation has come back.

mod partitioner;
mod piece;
mod planner;
mod units;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use super::engine::Engine;
use super::randomizer::Randomizer;
use super::scheduler::{Batch, Task};
use super::task::Submission;
use super::task::{LeveledTask, Slot, Work, execute};
use super::{Costs, Evaluator, Statistics};
use crate::backend::{AnyWorker, Choice, table_cost};
use crate::keys::ReadyKey;
use crate::network::Node;
use crate::{Error, Result};
use partitioner::{Assignment, Partitioner};
use piece::Awaited;
use planner::Planner;
use units::{Bootstrap, Graph, Job, Origin, Rotation};

/// The window holds so many digits, and so many more for each worker and for each thread. A
/// longer one leaves workers idle less often, since each round ends with all of them idle.
const WINDOW_DIGITS: (usize, usize, usize) = (24_576, 4096, 256);
/// It keeps this process within about 1.5 GB.
const MAX_WINDOW_DIGITS: usize = 98_304;
/// A blind rotation takes the room of about so many digits.
const ROTATION_SIZE: usize = 2;

/// Carries pieces to workers, each of which calls
/// [`Evaluator::run_piece`](super::Evaluator::run_piece), and their replies back.
pub trait Cluster {
    /// How large the cluster is now. It may change during a run.
    fn size(&self) -> ClusterSize;

    /// Has an idle worker run a piece. If that worker is lost, another must.
    fn send(&mut self, ticket: u64, piece: Vec<u8>) -> Result<()>;

    /// The ticket and the reply of a piece, unless none ends within `patience`.
    fn receive(&mut self, patience: Duration) -> Result<Option<(u64, Vec<u8>)>>;
}

/// See [`Cluster::size`].
#[derive(Clone, Copy, Debug)]
pub struct ClusterSize {
    /// How many pieces can run at once.
    pub workers: usize,
    /// The threads of each worker.
    pub threads: usize,
}

/// What a selector's slot holds in place of the selector.
struct RemoteSelector {
    bootstrap: Arc<RemoteBootstrap>,
    /// Its place among that bootstrap's selectors. With none, it is the blind rotation itself.
    position: Option<usize>,
}

struct RemoteBootstrap {
    digit: Slot,
    width: u8,
    bits: Vec<u8>,
    /// Empty until a worker has sent it back.
    rotation: Slot,
}

pub(super) struct Dispatcher<'a> {
    key: &'a ReadyKey,
    /// It only holds the digits that come back.
    randomizer: Randomizer,
    cluster: &'a mut dyn Cluster,
    costs: Costs,
    /// Runs the tasks that read no selector, which are cheaper than sending them.
    worker: AnyWorker<'a>,
    /// How many selectors a worker may keep from one task for a later one.
    kept_selectors: usize,
    /// In program order, each with its size. A task is taken out when it starts.
    window: Vec<Option<(LeveledTask<'a>, usize)>>,
    /// The summed sizes of the unstarted tasks.
    size: usize,
    /// That of the rotations whose first reader is the next task.
    rotations_size: usize,
    capacity: usize,
    planner: Planner,
    round: Option<Round>,
    next_ticket: u64,
    statistics: Statistics,
}

/// The work on one plan of the window. No task is admitted until it is over.
struct Round {
    partitioner: Partitioner,
    /// By their numbers in the graph. Only their readers keep them alive.
    bootstraps: Vec<Weak<RemoteBootstrap>>,
    /// It winds down once the window is this small.
    final_size: usize,
    /// Each piece that is out, with the slots that its reply fills.
    sent: HashMap<u64, (Assignment, Awaited)>,
}

impl<'a> Dispatcher<'a> {
    pub fn new(evaluator: &'a Evaluator, cluster: &'a mut dyn Cluster, costs: Costs) -> Self {
        let (key, (least, per_worker, per_thread)) = (&evaluator.key, WINDOW_DIGITS);
        let ClusterSize { workers, threads } = cluster.size();
        Self {
            key,
            randomizer: Randomizer::new(key),
            cluster,
            costs,
            worker: key.backend.worker(),
            kept_selectors: evaluator.kept_selectors,
            window: Vec::new(),
            size: 0,
            rotations_size: 0,
            capacity: MAX_WINDOW_DIGITS.min(least + workers * (per_worker + threads * per_thread)),
            planner: Planner::default(),
            round: None,
            next_ticket: 0,
            statistics: Statistics::default(),
        }
    }

    /// With no worker left, a piece waits in the cluster for the next to join.
    fn cluster_size(&self) -> ClusterSize {
        let ClusterSize { workers, threads } = self.cluster.size();
        ClusterSize {
            workers: workers.max(1),
            threads: threads.max(1),
        }
    }

    /// The window as plain costs and edges, and the bootstraps in it.
    fn graph(&self) -> Result<(Graph, Vec<Weak<RemoteBootstrap>>)> {
        let max_batch = self.key.backend.max_batch() as f64;
        let mut graph = Graph {
            full_batch_seconds: self.costs.batch_seconds + max_batch * self.costs.bootstrap(1),
            ..Graph::default()
        };
        let (mut producers, mut numbers, mut sources) =
            (HashMap::new(), HashMap::new(), Vec::new());
        for (task, _) in self.window.iter().flatten() {
            let producer = |digit: &Slot| producers.get(&digit.address()).copied();
            let mut job = Job {
                origin: Origin::Task(graph.jobs.len()),
                seconds: self.costs.products(self.products(task)),
                bootstraps: Vec::new(),
                needs: task.digits.iter().filter_map(producer).collect(),
            };
            for source in bootstraps_of(task)? {
                let number = *numbers.entry(Arc::as_ptr(&source)).or_insert_with(|| {
                    (graph.bootstraps).push(self.describe(&source, producer(&source.digit)));
                    sources.push(Arc::downgrade(&source));
                    sources.len() - 1
                });
                if let Rotation::Pending { need, .. } = graph.bootstraps[number].rotation {
                    job.needs.extend(need);
                }
                job.bootstraps.push(number);
            }
            job.bootstraps.sort_unstable();
            producers.extend((task.results.iter()).map(|slot| (slot.address(), graph.jobs.len())));
            graph.jobs.push(job);
        }
        Ok((graph, sources))
    }

    /// `need` is the job that makes its digit.
    fn describe(&self, source: &RemoteBootstrap, need: Option<usize>) -> Bootstrap {
        let (costs, selectors) = (self.costs, source.bits.len());
        if source.digit.is_fresh() {
            return Bootstrap {
                rotation: Rotation::Needless,
                selector_seconds: costs.expansion(selectors),
            };
        }
        let seconds =
            costs.bootstrap(0) + costs.batch_seconds / self.key.backend.max_batch().max(1) as f64;
        Bootstrap {
            rotation: match source.rotation.read_once() {
                Ok(_) => Rotation::Sent,
                Err(_) => Rotation::Pending { seconds, need },
            },
            selector_seconds: costs.bootstrap(selectors) - costs.bootstrap(0),
        }
    }

    /// At most how many external products a task takes.
    fn products(&self, task: &LeveledTask) -> u64 {
        match &task.work {
            Work::Linear { .. } | Work::Expansion { .. } | Work::Conversion { .. } => 0,
            Work::Table(_) => {
                let secret = task.selectors.iter().filter_map(Choice::secret);
                table_cost(secret.count(), self.key.parameters().polynomial_size())
            }
            Work::Network(nodes, _) => {
                let products = nodes.iter().filter(|node| match node {
                    Node::Cmux(at, ..) | Node::RotateIf(at, ..) => {
                        task.selectors[*at as usize].secret().is_some()
                    }
                    _ => false,
                });
                products.count() as u64
            }
            Work::Packed(work, _) => work.cost(&task.digits) as u64,
        }
    }

    fn take_work(&mut self, round: &Round, assignment: &Assignment) -> Vec<piece::Item<'a>> {
        let take = |origin| match origin {
            Origin::Task(position) => {
                let (task, size) = self.window[position].take()?;
                self.size -= size;
                Some(Task::Leveled(task))
            }
            Origin::Rotation(number) => round.bootstraps[number].upgrade().map(Task::Bootstrap),
        };
        round
            .partitioner
            .origins(assignment)
            .filter_map(take)
            .collect()
    }

    /// Starts all that can start.
    fn start_work(&mut self, round: &mut Round) -> Result<()> {
        while let Some(assignment) = round.partitioner.take_local() {
            for item in self.take_work(round, &assignment) {
                let Task::Leveled(task) = item else {
                    unreachable!("only workers rotate");
                };
                self.statistics += execute(Batch::Leveled(task), &mut self.worker)?;
            }
            round.partitioner.complete(assignment);
        }
        let size = self.cluster_size();
        loop {
            if self.size <= round.final_size {
                round.partitioner.wind_down();
            }
            let Some(assignment) = round.partitioner.assign(size) else {
                return Ok(());
            };
            let work = self.take_work(round, &assignment);
            let (piece, results) = piece::write(self.key, work, self.kept_selectors)?;
            self.cluster.send(self.next_ticket, piece)?;
            round.sent.insert(self.next_ticket, (assignment, results));
            self.next_ticket += 1;
        }
    }

    /// Returns whether the round is over.
    fn advance(&mut self, round: &mut Round, deadline: Instant) -> Result<bool> {
        loop {
            self.start_work(round)?;
            if round.sent.is_empty() {
                return Ok(true);
            }
            let Some(patience) = deadline.checked_duration_since(Instant::now()) else {
                return Ok(false);
            };
            if let Some((ticket, reply)) = self.cluster.receive(patience)? {
                let unknown = || Error::Backend(format!("no piece has the ticket {ticket}"));
                let (assignment, results) = round.sent.remove(&ticket).ok_or_else(unknown)?;
                self.statistics += piece::read_reply(self.key, &self.randomizer, &reply, &results)?;
                round.partitioner.complete(assignment);
            }
        }
    }
}

impl<'a> Engine<'a> for Dispatcher<'a> {
    fn capacity(&self) -> usize {
        self.capacity
    }

    /// Whatever is left together ties its selectors to one worker.
    fn grain(&self) -> Option<usize> {
        Some(0)
    }

    fn admit(&mut self, submissions: Vec<Submission<'a>>) {
        for submission in submissions {
            match submission.task {
                Task::Bootstrap(task) => {
                    // It counts until it is read, or a round might run rotations and nothing else.
                    self.rotations_size += ROTATION_SIZE;
                    let (selectors, rotation) = (&task.results, task.rotation);
                    leave_to_workers(task.digit, task.width, task.bits, selectors, rotation);
                }
                Task::Leveled(LeveledTask {
                    work: Work::Expansion { width, bits, .. },
                    mut digits,
                    results,
                    ..
                }) => leave_to_workers(digits.swap_remove(0), width, bits, &results, None),
                Task::Leveled(task) => {
                    let own = task.results.len().max(1) + task.own_size();
                    let size = own + std::mem::take(&mut self.rotations_size);
                    self.size += size;
                    self.window.push(Some((task, size)));
                }
            }
        }
    }

    fn shrink(&mut self, size: usize, deadline: Instant) -> Result<bool> {
        let mut round = match self.round.take() {
            Some(round) => round,
            None if self.size <= size => return Ok(true),
            None => {
                let ((graph, bootstraps), cluster) = (self.graph()?, self.cluster_size());
                Round {
                    partitioner: self.planner.plan(graph, cluster),
                    bootstraps,
                    // The newer half waits, since its selectors may get more readers.
                    final_size: size.min(self.capacity / 2),
                    sent: HashMap::new(),
                }
            }
        };
        let is_over = self.advance(&mut round, deadline)?;
        if is_over {
            self.window.retain(Option::is_some);
        } else {
            self.round = Some(round);
        }
        Ok(is_over)
    }

    fn statistics(&self) -> Statistics {
        self.statistics
    }
}

/// The distinct bootstraps and expansions whose selectors a task reads.
fn bootstraps_of(task: &LeveledTask) -> Result<Vec<Arc<RemoteBootstrap>>> {
    let (mut sources, mut seen) = (Vec::new(), HashSet::new());
    for slot in task.selectors.iter().filter_map(Choice::secret) {
        let source = &remote_selector(slot)?.bootstrap;
        if seen.insert(Arc::as_ptr(source)) {
            sources.push(Arc::clone(source));
        }
    }
    Ok(sources)
}

/// Fills the slots of a bootstrap's results with the bootstrap itself.
fn leave_to_workers(
    digit: Slot,
    width: u8,
    bits: Vec<u8>,
    selectors: &[Slot],
    rotation: Option<Slot>,
) {
    let bootstrap = Arc::new(RemoteBootstrap {
        digit,
        width,
        bits,
        rotation: Slot::default(),
    });
    let selectors = selectors.iter().zip((0..).map(Some));
    for (slot, position) in selectors.chain(rotation.iter().zip([None])) {
        let bootstrap = Arc::clone(&bootstrap);
        slot.fill(Arc::new(RemoteSelector {
            bootstrap,
            position,
        }));
    }
}

fn remote_selector(selector: &Slot) -> Result<Arc<RemoteSelector>> {
    let real = |_| Error::Backend("a selector cannot be sent to a worker".into());
    selector.read()?.downcast().map_err(real)
}
