//! A look-up in a constant table, N rows to an accumulator.

use super::cmux::Multiplexer;
use crate::{Accumulator, Digit, Encoding, Parameters, Selector};

/// The scratch space of look-ups.
#[derive(Default)]
pub(crate) struct Packer {
    /// One accumulator for each level of the deepest tree so far.
    stack: Vec<Accumulator>,
}

impl Packer {
    /// The entry of `table` at the row that `selectors` spell, and the number
    /// of external products that it took.
    pub fn look_up(
        &mut self,
        selectors: &[&Selector],
        table: &[u8],
        encoding: Encoding,
        parameters: &Parameters,
        multiplexer: &mut Multiplexer,
    ) -> (Digit, u64) {
        assert!(
            table.len().is_power_of_two() && table.len().ilog2() as usize == selectors.len(),
            "{} selectors cannot index a table of {} rows",
            selectors.len(),
            table.len()
        );
        let rotations = selectors
            .len()
            .min(parameters.polynomial_size().ilog2() as usize);
        let (rotating, choosing) = selectors.split_at(rotations);
        if self.stack.len() <= choosing.len() {
            self.stack
                .resize(choosing.len() + 1, Accumulator::zero(parameters));
        }

        choose_block(&mut self.stack, choosing, table, encoding, multiplexer);
        let block = &mut self.stack[0];
        for (bit, selector) in rotating.iter().enumerate() {
            multiplexer.rotate_if(selector, block, 1 << bit);
        }
        (
            block.extract(0),
            rotations as u64 + (1 << choosing.len()) - 1,
        )
    }
}

/// Leaves in `stack[0]` the block of `table` that `selectors` choose. The tree
/// is walked depth first, so its memory grows only with its height.
fn choose_block(
    stack: &mut [Accumulator],
    selectors: &[&Selector],
    table: &[u8],
    encoding: Encoding,
    multiplexer: &mut Multiplexer,
) {
    let Some((top, lower)) = selectors.split_last() else {
        return stack[0].set_trivial(table.iter().map(|&value| encoding.phase(value)));
    };
    let (first_half, second_half) = table.split_at(table.len() / 2);
    choose_block(stack, lower, first_half, encoding, multiplexer);
    let (if_false, spare) = stack.split_at_mut(1);
    choose_block(spare, lower, second_half, encoding, multiplexer);
    multiplexer.cmux(top, &mut if_false[0], &spare[0]);
}
