//! Refuses recursion, and nesting that could overflow the interpreter's stack.

use scytale_client::ensure;

use super::format::{Block, Function, Op};

/// How deep blocks and calls may nest, together.
const MAX_DEPTH: usize = 256;

#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    InProgress,
    /// How many levels the function needs.
    Done(usize),
}

/// Every callee's index must be in range.
pub(super) fn check_calls(functions: &[Function]) -> Result<(), String> {
    let mut search = Search {
        functions,
        visits: vec![Visit::NotYet; functions.len()],
    };
    (0..functions.len()).try_for_each(|index| search.function_levels(index, 0).map(drop))
}

struct Search<'a> {
    functions: &'a [Function],
    visits: Vec<Visit>,
}

impl Search<'_> {
    fn function_levels(&mut self, index: usize, depth: usize) -> Result<usize, String> {
        let function = &self.functions[index];
        let levels = match self.visits[index] {
            Visit::Done(levels) => levels,
            Visit::InProgress => return Err(format!("'{}' is recursive", function.name)),
            Visit::NotYet => {
                self.visits[index] = Visit::InProgress;
                self.block_levels(&function.body, depth)?
            }
        };
        self.visits[index] = Visit::Done(levels);
        check_depth(depth + levels)?;
        Ok(levels)
    }

    fn block_levels(&mut self, block: &Block, depth: usize) -> Result<usize, String> {
        // This also bounds the search's own recursion.
        check_depth(depth + 1)?;
        let mut below = 0;
        for instruction in &block.instructions {
            if let Op::Call(callee) = instruction.op {
                below = below.max(self.function_levels(callee, depth + 1)?);
            }
            for nested in instruction.op.blocks() {
                below = below.max(self.block_levels(nested, depth + 1)?);
            }
        }
        Ok(1 + below)
    }
}

fn check_depth(depth: usize) -> Result<(), String> {
    ensure!(
        depth <= MAX_DEPTH,
        "blocks and calls nest more than {MAX_DEPTH} deep"
    );
    Ok(())
}
