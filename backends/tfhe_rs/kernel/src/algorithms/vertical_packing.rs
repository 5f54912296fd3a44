//! A look-up in a public table, N rows to an accumulator.

use std::ops::Range;

use super::cmux::Multiplexer;
use crate::{Accumulator, Digit, Parameters, Selector};

/// The scratch space of look-ups.
#[derive(Default)]
pub(crate) struct Packer {
    /// One accumulator for each level of the deepest tree so far.
    stack: Vec<Accumulator>,
}

impl Packer {
    /// The phase that `table` gives to the row that `selectors` spell.
    pub fn look_up(
        &mut self,
        selectors: &[&Selector],
        table: &impl Fn(usize) -> u64,
        parameters: &Parameters,
        multiplexer: &mut Multiplexer,
    ) -> Digit {
        assert!(
            selectors.len() < usize::BITS as usize,
            "a table has too many rows to count"
        );
        let rotations = selectors
            .len()
            .min(parameters.polynomial_size().ilog2() as usize);
        let (rotating, choosing) = selectors.split_at(rotations);
        if self.stack.len() <= choosing.len() {
            self.stack
                .resize(choosing.len() + 1, Accumulator::zero(parameters));
        }

        choose_block(
            &mut self.stack,
            choosing,
            0..1 << selectors.len(),
            table,
            multiplexer,
        );
        let block = &mut self.stack[0];
        for (bit, selector) in rotating.iter().enumerate() {
            multiplexer.rotate_if(selector, block, 1 << bit);
        }
        block.extract(0)
    }
}

/// Leaves in `stack[0]` the block of `rows` that `selectors` choose. The tree is
/// walked depth first, so its memory grows only with its height.
fn choose_block(
    stack: &mut [Accumulator],
    selectors: &[&Selector],
    rows: Range<usize>,
    table: &impl Fn(usize) -> u64,
    multiplexer: &mut Multiplexer,
) {
    let Some((top, lower)) = selectors.split_last() else {
        return stack[0].set_trivial(rows.map(table));
    };
    let middle = rows.start.midpoint(rows.end);
    choose_block(stack, lower, rows.start..middle, table, multiplexer);
    let (if_false, spare) = stack.split_at_mut(1);
    choose_block(spare, lower, middle..rows.end, table, multiplexer);
    multiplexer.cmux(top, &mut if_false[0], &spare[0]);
}
