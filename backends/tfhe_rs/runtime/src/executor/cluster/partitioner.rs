//! Decides what each idle worker gets. Like the scheduler, it knows no clocks or
//! ciphertexts, so a plan can be tried out before it is followed.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::ClusterSize;
use super::units::{Graph, Rule, Unit};

/// Sending a piece and getting its reply.
const ROUND_TRIP_SECONDS: f64 = 0.02;
/// About the most that a lost worker costs, where the work can be cut so small.
const MAX_PIECE_SECONDS: f64 = 4.0;
/// A piece grows past that, until no more than this part of it is repeated work.
const MAX_REPEATED: f64 = 0.03;
/// A plan that repeats more bootstraps must take less than this part of the time.
const WORTH_REPEATING: f64 = 0.85;

const ANY: usize = usize::MAX;
/// The rules to try, as (`max_readers`, `max_span`) of a [`Rule`]. The first keeps all readers
/// of a bootstrap on one worker. Later ones free more of them to repeat it elsewhere.
const RULES: [(usize, usize); 7] = [
    (ANY, ANY),
    (32, ANY),
    (8, ANY),
    (ANY, 2),
    (ANY, 0),
    (32, 0),
    (1, 0),
];

/// Units that run together.
#[derive(Default)]
pub(super) struct Assignment {
    /// Ascending, once it is handed out.
    pub jobs: Vec<usize>,
    units: Vec<usize>,
    bootstraps: HashSet<usize>,
    weight: f64,
    /// Its time on one core, which is its weight plus what it repeats.
    seconds: f64,
    /// When a worker should have finished it, by [`Partitioner::clock`].
    due: Option<f64>,
}

pub(super) struct Partitioner {
    graph: Rc<Graph>,
    units: Vec<Unit>,
    taken: Vec<bool>,
    /// Highest first, then in program order, which keeps neighbours together.
    /// The last field is the unit.
    ready: BTreeSet<(Reverse<usize>, usize, usize)>,
    ready_weight: f64,
    ready_local: Vec<usize>,
    /// An estimate of the time, in seconds.
    clock: f64,
    /// When each assignment that is out is due.
    running: Vec<f64>,
}

impl Partitioner {
    /// Repeats bootstraps only if that is predicted to end the work much sooner.
    pub fn plan(graph: Graph, size: ClusterSize) -> Self {
        let jobs = graph.jobs.iter().map(|job| job.seconds);
        let total = jobs.sum::<f64>() + graph.bootstrap_seconds.iter().sum::<f64>();
        let least = total / (size.workers * size.threads) as f64;
        let graph = Rc::new(graph);
        let follow = |(max_readers, max_span)| {
            let rule = Rule {
                max_readers,
                max_span,
            };
            Self::new(Rc::clone(&graph), rule)
        };

        let (mut best, mut best_seconds) = (RULES[0], f64::INFINITY);
        for rule in RULES {
            if least >= WORTH_REPEATING * best_seconds {
                break;
            }
            let seconds = follow(rule).simulate(size);
            if seconds < WORTH_REPEATING * best_seconds {
                (best, best_seconds) = (rule, seconds);
            }
        }
        follow(best)
    }

    fn new(graph: Rc<Graph>, rule: Rule) -> Self {
        let units = graph.units(rule);
        let mut partitioner = Self {
            graph,
            taken: vec![false; units.len()],
            units,
            ready: BTreeSet::new(),
            ready_weight: 0.0,
            ready_local: Vec::new(),
            clock: 0.0,
            running: Vec::new(),
        };
        (0..partitioner.units.len()).for_each(|unit| partitioner.offer(unit));
        partitioner
    }

    /// Work that is ready and needs no worker.
    pub fn take_local(&mut self) -> Option<Assignment> {
        let (unit, mut assignment) = (self.ready_local.pop()?, Assignment::default());
        self.add(unit, &mut assignment);
        Some(assignment)
    }

    /// An idle worker's part of the work that is ready.
    pub fn assign(&mut self, size: ClusterSize) -> Option<Assignment> {
        let idle = size.workers.saturating_sub(self.running.len());
        if idle == 0 || self.ready.is_empty() {
            return None;
        }
        let threads = size.threads as f64;
        let remaining = self.running.iter().map(|due| (due - self.clock).max(0.0));
        let in_flight = remaining.sum::<f64>() * threads;
        // All workers should end together, but none should idle or get a mere scrap.
        let level = (self.ready_weight + in_flight) / size.workers as f64;
        let share = level.max(self.graph.full_batch_seconds * threads);
        let share = share.min(self.ready_weight / idle as f64);
        let limit = MAX_PIECE_SECONDS * threads;

        let mut assignment = Assignment::default();
        while let Some(&(_, _, unit)) = self.ready.first() {
            let weight = self.units[unit].weight;
            let is_full = assignment.weight >= limit
                && assignment.seconds <= (1.0 + MAX_REPEATED) * assignment.weight;
            if !assignment.units.is_empty() && (is_full || assignment.weight + weight / 2.0 > share)
            {
                break;
            }
            self.ready.pop_first();
            self.ready_weight -= weight;
            self.add(unit, &mut assignment);
        }
        self.add_successors(&mut assignment, limit);

        assignment.jobs.sort_unstable();
        let due = self.clock + ROUND_TRIP_SECONDS + assignment.seconds / threads;
        self.running.push(due);
        assignment.due = Some(due);
        Some(assignment)
    }

    /// Records that an assignment has run.
    pub fn complete(&mut self, assignment: Assignment) {
        if let Some(position) = self
            .running
            .iter()
            .position(|&due| Some(due) == assignment.due)
        {
            self.clock = self.clock.max(self.running.swap_remove(position));
        }
        for unit in assignment.units {
            for reader in std::mem::take(&mut self.units[unit].readers) {
                self.units[reader].unfinished_needs -= 1;
                self.offer(reader);
            }
        }
    }

    /// Adds what waits for this assignment alone, wave by wave, so that a narrow chain does
    /// not make a round trip a step. It stops where other workers could take part.
    fn add_successors(&mut self, assignment: &mut Assignment, limit: f64) {
        let width = assignment.units.len();
        // The units outside the assignment that read it, and how many of their needs it meets.
        let mut met = HashMap::<usize, usize>::new();
        let mut visited = 0;
        loop {
            let mut wave = Vec::new();
            while let Some(&unit) = assignment.units.get(visited) {
                visited += 1;
                for reader in self.units[unit].readers.clone() {
                    let count = met.entry(reader).or_default();
                    *count += 1;
                    if *count == self.units[reader].unfinished_needs {
                        met.remove(&reader);
                        if self.units[reader].is_local {
                            self.add(reader, assignment);
                        } else {
                            wave.push(reader);
                        }
                    }
                }
            }
            let is_awaited = met.keys().any(|&unit| self.units[unit].height > 0);
            let weight: f64 = wave.iter().map(|&unit| self.units[unit].weight).sum();
            if is_awaited
                || !(1..=width).contains(&wave.len())
                || assignment.weight + weight > limit
            {
                return;
            }
            wave.into_iter().for_each(|unit| self.add(unit, assignment));
        }
    }

    fn add(&mut self, unit: usize, assignment: &mut Assignment) {
        self.taken[unit] = true;
        assignment.units.push(unit);
        assignment.weight += self.units[unit].weight;
        for &index in &self.units[unit].jobs {
            let job = &self.graph.jobs[index];
            assignment.jobs.push(index);
            assignment.seconds += job.seconds;
            for &bootstrap in &job.bootstraps {
                if assignment.bootstraps.insert(bootstrap) {
                    assignment.seconds += self.graph.bootstrap_seconds[bootstrap];
                }
            }
        }
    }

    fn offer(&mut self, index: usize) {
        let unit = &self.units[index];
        if unit.unfinished_needs > 0 || self.taken[index] {
            return;
        }
        if unit.is_local {
            self.ready_local.push(index);
        } else {
            self.ready
                .insert((Reverse(unit.height), unit.jobs[0], index));
            self.ready_weight += unit.weight;
        }
    }

    /// The seconds that all the work should take.
    fn simulate(self, size: ClusterSize) -> f64 {
        self.simulate_with(size, |_| {})
    }

    fn simulate_with(mut self, size: ClusterSize, mut observe: impl FnMut(&Assignment)) -> f64 {
        let mut out = Vec::new();
        loop {
            while let Some(assignment) = self.take_local() {
                observe(&assignment);
                self.complete(assignment);
            }
            out.extend(std::iter::from_fn(|| self.assign(size)));
            let due = |at: usize| out[at].due.unwrap_or_default();
            let Some(first) = (0..out.len()).min_by(|&a, &b| due(a).total_cmp(&due(b))) else {
                return self.clock;
            };
            let assignment = out.swap_remove(first);
            observe(&assignment);
            self.complete(assignment);
        }
    }
}

#[cfg(test)]
mod tests;
