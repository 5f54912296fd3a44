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
/// The most readers and the most span, from repeating no bootstrap to repeating any.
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
pub(super) struct Hand {
    /// Ascending, once it is handed out.
    pub jobs: Vec<usize>,
    units: Vec<usize>,
    bootstraps: HashSet<usize>,
    weight: f64,
    /// Its time on one core, which is its weight plus what it repeats.
    seconds: f64,
    /// When a worker should have finished it, by [`Dealer::clock`].
    due: Option<f64>,
}

pub(super) struct Dealer {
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
    /// When each hand that is out is due.
    running: Vec<f64>,
}

impl Dealer {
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
            let seconds = follow(rule).rehearse(size);
            if seconds < WORTH_REPEATING * best_seconds {
                (best, best_seconds) = (rule, seconds);
            }
        }
        follow(best)
    }

    fn new(graph: Rc<Graph>, rule: Rule) -> Self {
        let units = graph.units(rule);
        let mut dealer = Self {
            graph,
            taken: vec![false; units.len()],
            units,
            ready: BTreeSet::new(),
            ready_weight: 0.0,
            ready_local: Vec::new(),
            clock: 0.0,
            running: Vec::new(),
        };
        (0..dealer.units.len()).for_each(|unit| dealer.offer(unit));
        dealer
    }

    /// Work that is ready and needs no worker.
    pub fn take_local(&mut self) -> Option<Hand> {
        let (unit, mut hand) = (self.ready_local.pop()?, Hand::default());
        self.add(unit, &mut hand);
        Some(hand)
    }

    /// An idle worker's part of the work that is ready.
    pub fn deal(&mut self, size: ClusterSize) -> Option<Hand> {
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

        let mut hand = Hand::default();
        while let Some(&(_, _, unit)) = self.ready.first() {
            let weight = self.units[unit].weight;
            let is_full =
                hand.weight >= limit && hand.seconds <= (1.0 + MAX_REPEATED) * hand.weight;
            if !hand.units.is_empty() && (is_full || hand.weight + weight / 2.0 > share) {
                break;
            }
            self.ready.pop_first();
            self.ready_weight -= weight;
            self.add(unit, &mut hand);
        }
        self.add_sequels(&mut hand, limit);

        hand.jobs.sort_unstable();
        let due = self.clock + ROUND_TRIP_SECONDS + hand.seconds / threads;
        self.running.push(due);
        hand.due = Some(due);
        Some(hand)
    }

    /// Records that a hand has run.
    pub fn complete(&mut self, hand: Hand) {
        if let Some(position) = self.running.iter().position(|&due| Some(due) == hand.due) {
            self.clock = self.clock.max(self.running.swap_remove(position));
        }
        for unit in hand.units {
            for reader in std::mem::take(&mut self.units[unit].readers) {
                self.units[reader].unfinished_needs -= 1;
                self.offer(reader);
            }
        }
    }

    /// Adds what waits for this hand alone, wave by wave, so that a narrow chain does
    /// not make a round trip a step. It stops where other workers could take part.
    fn add_sequels(&mut self, hand: &mut Hand, limit: f64) {
        let width = hand.units.len();
        // The units outside the hand that read it, and how many of their needs it meets.
        let mut met = HashMap::<usize, usize>::new();
        let mut visited = 0;
        loop {
            let mut wave = Vec::new();
            while let Some(&unit) = hand.units.get(visited) {
                visited += 1;
                for reader in self.units[unit].readers.clone() {
                    let count = met.entry(reader).or_default();
                    *count += 1;
                    if *count == self.units[reader].unfinished_needs {
                        met.remove(&reader);
                        if self.units[reader].is_local {
                            self.add(reader, hand);
                        } else {
                            wave.push(reader);
                        }
                    }
                }
            }
            let is_awaited = met.keys().any(|&unit| self.units[unit].height > 0);
            let weight: f64 = wave.iter().map(|&unit| self.units[unit].weight).sum();
            if is_awaited || !(1..=width).contains(&wave.len()) || hand.weight + weight > limit {
                return;
            }
            wave.into_iter().for_each(|unit| self.add(unit, hand));
        }
    }

    fn add(&mut self, unit: usize, hand: &mut Hand) {
        self.taken[unit] = true;
        hand.units.push(unit);
        hand.weight += self.units[unit].weight;
        for &index in &self.units[unit].jobs {
            let job = &self.graph.jobs[index];
            hand.jobs.push(index);
            hand.seconds += job.seconds;
            for &bootstrap in &job.bootstraps {
                if hand.bootstraps.insert(bootstrap) {
                    hand.seconds += self.graph.bootstrap_seconds[bootstrap];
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
    fn rehearse(self, size: ClusterSize) -> f64 {
        self.rehearse_with(size, |_| {})
    }

    fn rehearse_with(mut self, size: ClusterSize, mut observe: impl FnMut(&Hand)) -> f64 {
        let mut out = Vec::new();
        loop {
            while let Some(hand) = self.take_local() {
                observe(&hand);
                self.complete(hand);
            }
            out.extend(std::iter::from_fn(|| self.deal(size)));
            let due = |at: usize| out[at].due.unwrap_or_default();
            let Some(first) = (0..out.len()).min_by(|&a, &b| due(a).total_cmp(&due(b))) else {
                return self.clock;
            };
            let hand = out.swap_remove(first);
            observe(&hand);
            self.complete(hand);
        }
    }
}

#[cfg(test)]
mod tests;
