//! Finds where each register dies.
//!
//! A register dies in the block that assigns it. A read inside a nested block,
//! which may run many times, counts as a read by the instruction that holds it.

use super::format::{Block, Function, Register};

/// Fills in the `last_uses` of a function that has been checked.
pub(super) fn annotate(function: &mut Function) {
    let mut liveness = Liveness {
        lives: vec![Life::default(); function.registers.len()],
        positions: Vec::new(),
    };
    liveness.visit(&mut function.body);
}

#[derive(Clone, Copy, Default)]
struct Life {
    /// The depth of the block that assigns the register.
    depth: usize,
    /// The last instruction there to need it, or that block's length if it is
    /// yielded.
    end: usize,
}

struct Liveness {
    lives: Vec<Life>,
    /// The current instruction in each enclosing block.
    positions: Vec<usize>,
}

impl Liveness {
    fn visit(&mut self, block: &mut Block) {
        let depth = self.positions.len();
        self.positions.push(0);
        let mut assigned = block.parameters.clone();
        self.assign(&block.parameters, depth);
        for instruction in &mut block.instructions {
            self.read(&instruction.operands);
            for nested in instruction.op.blocks_mut() {
                self.visit(nested);
            }
            self.assign(&instruction.results, depth);
            assigned.extend(&instruction.results);
            self.positions[depth] += 1;
        }
        self.read(&block.yields);
        self.positions.pop();

        for register in assigned {
            let end = self.lives[register as usize].end;
            match block.instructions.get_mut(end) {
                Some(instruction) => instruction.last_uses.push(register),
                None => block.last_uses.push(register),
            }
        }
    }

    fn assign(&mut self, registers: &[Register], depth: usize) {
        let end = self.positions[depth];
        for &register in registers {
            self.lives[register as usize] = Life { depth, end };
        }
    }

    fn read(&mut self, registers: &[Register]) {
        for &register in registers {
            let life = &mut self.lives[register as usize];
            life.end = self.positions[life.depth];
        }
    }
}
