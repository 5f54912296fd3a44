//! Simulates plans for circuits of typical shapes.

use super::super::units::Job;
use super::*;

const BOOTSTRAP_SECONDS: f64 = 0.01;

struct Outcome {
    speed_up: f64,
    repeated: usize,
    pieces: usize,
}

impl Graph {
    /// A bootstrap of a job's digit, or of an argument's.
    fn bootstrap(&mut self, job: Option<usize>) -> (usize, Option<usize>) {
        self.bootstrap_seconds.push(BOOTSTRAP_SECONDS);
        (self.bootstrap_seconds.len() - 1, job)
    }

    fn job(&mut self, bootstraps: &[(usize, Option<usize>)], digits: &[usize]) -> usize {
        let sources = bootstraps.iter().filter_map(|&(_, job)| job);
        self.jobs.push(Job {
            seconds: 0.0,
            bootstraps: bootstraps.iter().map(|&(number, _)| number).collect(),
            needs: sources.chain(digits.iter().copied()).collect(),
        });
        self.jobs.len() - 1
    }

    /// Ten rounds of 16 S-boxes on eight bits, each bit a sum from four S-boxes before.
    /// Every S-box reads the `shared` bootstraps too.
    fn block_cipher(shared: usize) -> Self {
        let mut graph = Self::default();
        let shared: Vec<_> = (0..shared).map(|_| graph.bootstrap(None)).collect();
        let mut state = vec![None; 128];
        for _ in 0..10 {
            let mut substituted = Vec::new();
            for byte in state.chunks(8) {
                let mut bits: Vec<_> = byte.iter().map(|&bit| graph.bootstrap(bit)).collect();
                bits.extend(&shared);
                substituted.extend((0..8).map(|_| graph.job(&bits, &[])));
            }
            let terms = |bit: usize| [0, 5, 10, 15].map(|byte| bit / 32 * 32 + 8 * byte + bit % 8);
            let mixed = (0..128).map(|bit| terms(bit).map(|at| substituted[at % 128]));
            state = mixed.map(|terms| Some(graph.job(&[], &terms))).collect();
        }
        graph
    }

    /// Also checks that each job runs once, and after those that it needs.
    fn spread(self, workers: usize) -> Outcome {
        let size = ClusterSize {
            workers,
            threads: 1,
        };
        let partitioner = Partitioner::plan(self, size);
        let graph = Rc::clone(&partitioner.graph);
        let (mut finished, mut rotations, mut pieces) = (HashSet::new(), 0, 0);
        let seconds = partitioner.simulate_with(size, |assignment| {
            for &job in &assignment.jobs {
                assert!(
                    graph.jobs[job]
                        .needs
                        .iter()
                        .all(|need| finished.contains(need))
                );
                assert!(finished.insert(job));
            }
            rotations += assignment.bootstraps.len();
            pieces += usize::from(assignment.due.is_some());
        });
        assert_eq!(finished.len(), graph.jobs.len());
        let needed = graph.bootstrap_seconds.len();
        Outcome {
            speed_up: needed as f64 * BOOTSTRAP_SECONDS / seconds,
            repeated: rotations - needed,
            pieces,
        }
    }
}

#[test]
fn a_block_cipher_spreads_with_no_bootstrap_repeated() {
    for (workers, least) in [(1, 0.98), (2, 1.85), (4, 3.5), (16, 12.0)] {
        let outcome = Graph::block_cipher(0).spread(workers);
        assert!(outcome.speed_up > least, "{workers}: {}", outcome.speed_up);
        assert_eq!(outcome.repeated, 0);
    }
}

#[test]
fn a_selector_that_everything_reads_is_made_once_a_piece() {
    let outcome = Graph::block_cipher(1).spread(2);
    assert!(outcome.speed_up > 1.8, "{}", outcome.speed_up);
    assert_eq!(outcome.repeated, outcome.pieces - 1);
    assert_eq!(Graph::block_cipher(1).spread(1).repeated, 0);
}

#[test]
fn a_stencil_repeats_only_the_bootstraps_at_its_cuts() {
    let mut graph = Graph::default();
    let cells: Vec<_> = (0..600).map(|_| graph.bootstrap(None)).collect();
    for neighbours in cells.windows(3) {
        graph.job(neighbours, &[]);
    }
    let outcome = graph.spread(2);
    assert!(outcome.speed_up > 1.9, "{}", outcome.speed_up);
    assert_eq!((outcome.pieces, outcome.repeated), (2, 2));
}

#[test]
fn a_multiplier_stays_whole_rather_than_repeat_its_operands() {
    let mut graph = Graph::default();
    let (mut operands, mut carry) = (Vec::new(), None);
    for _ in 0..16 {
        operands.extend([(); 4].map(|()| graph.bootstrap(None)));
        let read = [&operands[..], &[graph.bootstrap(carry)]].concat();
        carry = Some(graph.job(&read, &[]));
    }
    let outcome = graph.spread(4);
    assert_eq!((outcome.pieces, outcome.repeated), (1, 0));
}

#[test]
fn long_chains_go_in_few_pieces_and_side_by_side() {
    let mut graph = Graph::default();
    for _ in 0..2 {
        (0..1000).fold(None, |previous, _| {
            let bootstrap = graph.bootstrap(previous);
            Some(graph.job(&[bootstrap], &[]))
        });
    }
    let outcome = graph.spread(2);
    assert!(outcome.speed_up > 1.95, "{}", outcome.speed_up);
    assert_eq!(outcome.pieces, 6);
}
