//! Numbers a program's bootstraps, so that an audit can tell them apart.

use super::format::{Block, Function, Op};

/// Fills in the `site` of each bootstrap's prediction, in the file's order.
pub(super) fn number(functions: &mut [Function]) {
    let mut next = 0;
    for function in functions {
        number_block(&mut function.body, &mut next);
    }
}

fn number_block(block: &mut Block, next: &mut u32) {
    for instruction in &mut block.instructions {
        if let Op::Bootstrap(_, prediction) = &mut instruction.op {
            prediction.site = *next;
            *next += 1;
        }
        for nested in instruction.op.blocks_mut() {
            number_block(nested, next);
        }
    }
}
