//! Replays the scheduler on a simulated clock.

use super::*;

/// A batch costs one pass over the key, and then so much a rotation.
const BATCH_COST: usize = 10;
const ROTATION_COST: usize = 20;

/// Each task's payload is its id.
#[derive(Default)]
struct Graph(Vec<(bool, Vec<TaskId>)>);

struct Replay {
    time: usize,
    batches: Vec<Vec<TaskId>>,
}

impl Graph {
    fn add(&mut self, is_bootstrap: bool, needs: &[TaskId]) -> TaskId {
        self.0.push((is_bootstrap, needs.to_vec()));
        self.0.len() as TaskId - 1
    }

    fn independent(&mut self, count: usize) -> Vec<TaskId> {
        (0..count).map(|_| self.add(true, &[])).collect()
    }

    fn chain(&mut self, length: usize, start: &[TaskId]) {
        let mut previous = start.to_vec();
        for _ in 0..length {
            previous = vec![self.add(true, &previous)];
        }
    }

    /// Each column group reads four more digits of the operands, and two carries.
    fn multiplier(groups: usize) -> Self {
        let mut graph = Self::default();
        let (mut operands, mut carries) = (Vec::new(), Vec::new());
        for group in 1..=groups {
            operands.extend(graph.independent(4));
            let sum = graph.add(false, &[&operands[..], &carries].concat());
            if group < groups {
                carries = vec![graph.add(true, &[sum]), graph.add(true, &[sum])];
            }
        }
        graph
    }

    /// Also checks that each task runs once, and after those that it needs.
    fn replay(&self, threads: usize) -> Replay {
        self.replay_within(threads, 2 * self.0.len())
    }

    /// `memory` counts tasks.
    fn replay_within(&self, threads: usize, memory: usize) -> Replay {
        let mut scheduler = Scheduler::new(threads, 16, memory);
        scheduler.admit((0..).zip(&self.0).map(|(id, task)| Submission {
            task: [Task::Leveled, Task::Bootstrap][usize::from(task.0)](id),
            needs: task.1.clone(),
            size: 1,
        }));

        let (mut time, mut batches) = (0, Vec::new());
        let mut running: Vec<(usize, Ticket)> = Vec::new();
        let mut finished = BTreeSet::new();
        while scheduler.size() > 0 {
            while running.len() < threads
                && let Some((ticket, batch)) = scheduler.take()
            {
                let mut needs = ticket.tasks.iter().flat_map(|&id| &self.0[id as usize].1);
                assert!(needs.all(|need| finished.contains(need)));
                let mut cost = 1;
                if let Batch::Bootstraps(ids) = batch {
                    cost = BATCH_COST + ROTATION_COST * ids.len();
                    batches.push(ids);
                }
                running.push((time + cost, ticket));
            }
            running.sort_by_key(|&(end, _)| Reverse(end));
            let (end, ticket) = running.pop().expect("the scheduler is stuck");
            time = end;
            assert!(ticket.tasks.iter().all(|&id| finished.insert(id)));
            scheduler.complete(ticket);
        }
        assert_eq!(finished.len(), self.0.len());
        Replay { time, batches }
    }
}

impl Replay {
    fn widths(&self) -> Vec<usize> {
        self.batches.iter().map(Vec::len).collect()
    }
}

fn independent(count: usize) -> Graph {
    let mut graph = Graph::default();
    graph.independent(count);
    graph
}

#[test]
fn one_thread_takes_the_widest_batches() {
    assert_eq!(independent(40).replay(1).widths(), [16, 16, 8]);
}

#[test]
fn batches_narrow_so_that_no_thread_idles() {
    assert_eq!(independent(16).replay(2).widths(), [8, 8]);
    assert_eq!(independent(48).replay(2).widths(), [16, 16, 8, 8]);
    assert_eq!(independent(5).replay(8).widths(), [1; 5]);
}

#[test]
fn the_critical_path_starts_first_though_it_was_submitted_last() {
    let mut graph = independent(60);
    graph.chain(4, &[]);
    let replay = graph.replay(1);
    let first_of_each: Vec<_> = replay.batches.iter().map(|batch| batch[0]).collect();
    assert_eq!(first_of_each[..3], [60, 61, 62]);
    assert_eq!(replay.widths(), [16; 4]);
}

#[test]
fn a_chain_is_not_held_up_by_side_work() {
    let mut graph = independent(20);
    graph.chain(20, &[]);
    let alone = 20 * (BATCH_COST + ROTATION_COST);
    assert!(graph.replay(2).time <= alone + alone / 20);
}

#[test]
fn a_wide_stage_stays_batched_before_a_long_chain() {
    let mut graph = Graph::default();
    let stage = graph.independent(64);
    graph.chain(200, &stage);
    assert_eq!(graph.replay(2).widths()[..4], [16; 4]);
}

#[test]
fn two_threads_share_a_multiplier_almost_evenly() {
    for groups in [8, 16] {
        let graph = Graph::multiplier(groups);
        let (one, two) = (graph.replay(1).time, graph.replay(2).time);
        assert!(100 * one >= 170 * two, "{one} against {two}");
    }
}

#[test]
fn chains_that_are_each_longer_than_the_memory_share_batches() {
    let mut graph = Graph::default();
    (0..8).for_each(|_| graph.chain(500, &[]));
    assert_eq!(graph.replay_within(1, 400).widths(), [8; 500]);
}

#[test]
fn results_far_ahead_stay_within_their_allowance() {
    let mut graph = Graph::default();
    graph.chain(1000, &[]);
    graph.independent(1000);
    // Nothing reads the side work, so it stays charged until the chain is nearly over.
    let widths = graph.replay_within(1, 400).widths();
    assert_eq!(widths[..500].iter().sum::<usize>(), 500 + 60);
}

#[test]
fn a_task_may_need_one_that_has_left_the_window() {
    let submission = |needs: &[TaskId]| Submission::<(), ()> {
        task: Task::Leveled(()),
        needs: needs.to_vec(),
        size: 3,
    };
    let mut scheduler = Scheduler::new(1, 16, 100);
    scheduler.admit([submission(&[]), submission(&[0, 0])].into_iter());
    let (first, _) = scheduler.take().unwrap();
    assert!(!scheduler.has_ready());
    scheduler.complete(first);
    assert_eq!(scheduler.size(), 3);

    scheduler.admit([submission(&[0])].into_iter());
    assert!(scheduler.take().is_some() && scheduler.take().is_some());
}
