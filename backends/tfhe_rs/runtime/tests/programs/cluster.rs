//! A cluster within the test, whose workers run each piece as it is sent.

use std::collections::VecDeque;
use std::ops::ControlFlow;
use std::time::Duration;

use scytale_runtime::{Cluster, ClusterSize, Costs, Evaluator, Program, Result, Row};

/// So dear that any circuit is worth cutting.
pub const COSTS: Costs = Costs {
    batch_seconds: 0.001,
    rotation_seconds: 0.01,
    selector_seconds: 0.001,
    expansion_seconds: 0.0002,
    external_product_seconds: 0.001,
};

struct Workers<'a> {
    evaluator: &'a Evaluator,
    replies: VecDeque<(u64, Vec<u8>)>,
    piece_sizes: Vec<usize>,
}

impl Cluster for Workers<'_> {
    fn size(&self) -> ClusterSize {
        ClusterSize {
            workers: 4,
            threads: 1,
        }
    }

    fn send(&mut self, ticket: u64, piece: Vec<u8>) -> Result<()> {
        let reply = (self.evaluator).run_piece(&piece, |_| ControlFlow::Continue(()))?;
        self.replies.push_back((ticket, reply));
        self.piece_sizes.push(piece.len());
        Ok(())
    }

    fn receive(&mut self, _: Duration) -> Result<Option<(u64, Vec<u8>)>> {
        Ok(self.replies.pop_front())
    }
}

/// The results of one call, and the size of each piece that it was cut into.
pub fn spread(program: &Program, evaluator: &Evaluator, arguments: Row) -> (Row, Vec<usize>) {
    let mut workers = Workers {
        evaluator,
        replies: VecDeque::new(),
        piece_sizes: Vec::new(),
    };
    let monitor = |_: &_| ControlFlow::Continue(());
    let results = program.spread_rows(evaluator, &mut workers, COSTS, vec![arguments], monitor);
    (results.unwrap().remove(0), workers.piece_sizes)
}
