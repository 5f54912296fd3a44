//! The rows of a public table, side by side in accumulators.

use std::ops::Range;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use crate::PublicArray;
use crate::digit::folded;
use crate::lookup::{Subtree, Tree, Visit};

/// A part of a public table's CMUX tree. Its leaves are polynomials of rows.
#[derive(Clone)]
pub struct RowTree {
    pub(crate) table: PublicArray,
    pub(crate) layout: Arc<RowLayout>,
    pub(crate) top: Subtree,
}

/// One polynomial of a [`RowTree`].
#[derive(Clone, Copy)]
pub struct Leaf(Subtree);

/// How one slice of each row goes into the leaves. A row that fits a polynomial has one.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct RowLayout {
    pub tree: Tree,
    /// How many selectors choose among the rows of one leaf.
    pub rotating: usize,
    /// The offsets of the elements that the slice touches.
    runs: Vec<Range<i64>>,
    /// The slice, among those elements' digits.
    digits: Range<usize>,
    digit_width: u32,
}

impl RowLayout {
    /// `slice` counts digits, of which each element has `per_element`.
    pub fn new(
        (tree, rotating): (&Tree, usize),
        offsets: &[i64],
        slice: Range<usize>,
        (per_element, digit_width): (usize, u32),
    ) -> Self {
        let touched = &offsets[slice.start / per_element..slice.end.div_ceil(per_element)];
        let runs = touched.chunk_by(|one, next| one + 1 == *next);
        let skipped = slice.start % per_element;
        Self {
            tree: tree.clone(),
            rotating,
            runs: runs.map(|run| run[0]..run[0] + run.len() as i64).collect(),
            digits: skipped..skipped + slice.len(),
            digit_width,
        }
    }
}

impl RowTree {
    /// Walks depth first. `choose` gets the position of a selector, and what it chooses between.
    pub fn fold<T>(&self, leaf: impl Fn(Leaf) -> T, mut choose: impl FnMut(usize, T, T) -> T) -> T {
        let RowLayout { tree, rotating, .. } = &*self.layout;
        tree.fold(self.top, *rotating, &mut |visit| match visit {
            Visit::Leaf(rows) => leaf(Leaf(rows)),
            Visit::Choice(selector, low, high) => choose(selector, low, high),
        })
    }

    /// Reads the leaves.
    pub fn reader(&self) -> LeafReader<'_> {
        LeafReader {
            rows: self,
            cutter: Cutter::new(self.table.width(), self.layout.digit_width),
        }
    }

    /// The log2 of the denominator of each coefficient.
    pub fn scale(&self) -> u8 {
        self.layout.digit_width as u8
    }

    /// How many CMUXes it has.
    pub(crate) fn products(&self) -> u64 {
        self.layout.tree.leaves(self.top, self.layout.rotating) - 1
    }

    /// Ranges of the table that hold all that it reads.
    pub(crate) fn reach(&self) -> impl Iterator<Item = Range<usize>> {
        let (lowest, highest) = self.layout.tree.span(self.top).into_inner();
        let runs = self.layout.runs.iter();
        runs.map(move |run| (lowest + run.start) as usize..(highest + run.end) as usize)
    }
}

/// Cuts leaves from a table's bytes. Stored, their digits would take several times its size.
pub struct LeafReader<'a> {
    rows: &'a RowTree,
    cutter: Cutter,
}

impl LeafReader<'_> {
    /// Replaces `numerators` with the first coefficients of a leaf. The rest are zero.
    pub fn read(&self, leaf: Leaf, numerators: &mut Vec<u8>) {
        numerators.clear();
        self.append(leaf.0, numerators);
    }

    fn append(&self, rows: Subtree, numerators: &mut Vec<u8>) {
        let (layout, start) = (&*self.rows.layout, numerators.len());
        if rows.height > 0 {
            self.append(layout.tree.child(rows, false), numerators);
            return self.append(layout.tree.child(rows, true), numerators);
        }
        for run in &layout.runs {
            let run = (rows.address + run.start) as usize..(rows.address + run.end) as usize;
            (self.rows.table.bytes(run)).for_each(|bytes| self.cutter.cut(bytes, numerators));
        }
        numerators.truncate(start + layout.digits.end);
        numerators.drain(start..start + layout.digits.start);
    }
}

/// Cuts elements into canonical digits, as numerators at the scale of a full digit.
struct Cutter {
    width: u32,
    digit_width: u32,
    /// The digits of each byte, lowest first, if no digit lies in two bytes.
    of_byte: Option<Box<[[u8; 8]; 256]>>,
}

impl Cutter {
    fn new(width: u32, digit_width: u32) -> Self {
        let digits_of = |byte: usize| {
            std::array::from_fn(|at| numerator(byte >> (at as u32 * digit_width), digit_width))
        };
        let fills_bytes = width.is_multiple_of(8) && 8u32.is_multiple_of(digit_width);
        Self {
            width,
            digit_width,
            of_byte: fills_bytes.then(|| Box::new(std::array::from_fn(digits_of))),
        }
    }

    fn cut(&self, bytes: &[u8], numerators: &mut Vec<u8>) {
        match (&self.of_byte, self.digit_width) {
            (Some(table), 1) => cut_bytes::<8>(table, bytes, numerators),
            (Some(table), 2) => cut_bytes::<4>(table, bytes, numerators),
            (Some(table), 4) => cut_bytes::<2>(table, bytes, numerators),
            _ => (bytes.chunks_exact(self.width.div_ceil(8) as usize))
                .for_each(|element| self.cut_element(element, numerators)),
        }
    }

    fn cut_element(&self, element: &[u8], numerators: &mut Vec<u8>) {
        let byte = |at: u32| {
            element
                .get(at as usize)
                .map_or(0, |&byte| usize::from(byte))
        };
        let lows = (0..self.width).step_by(self.digit_width as usize);
        numerators.extend(lows.map(|low| {
            let bits = (byte(low / 8) | byte(low / 8 + 1) << 8) >> (low % 8);
            let width = self.digit_width.min(self.width - low);
            numerator(bits, width) << (self.digit_width - width)
        }));
    }
}

fn cut_bytes<const DIGITS: usize>(table: &[[u8; 8]; 256], bytes: &[u8], numerators: &mut Vec<u8>) {
    let start = numerators.len();
    numerators.resize(start + DIGITS * bytes.len(), 0);
    let (groups, _) = numerators[start..].as_chunks_mut::<DIGITS>();
    for (digits, &byte) in groups.iter_mut().zip(bytes) {
        digits.copy_from_slice(&table[usize::from(byte)][..DIGITS]);
    }
}

/// The code of the canonical digit that holds the low `width` of `bits`.
#[inline]
fn numerator(bits: usize, width: u32) -> u8 {
    let (value, width) = ((bits & ((1 << width) - 1)) as u8, width as u8);
    folded(width, width).encode(value).numerator(width)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_width_is_cut_into_its_canonical_digits() {
        for (width, digit_width) in (1..=24).flat_map(|w| (1..=8).map(move |d| (w, d))) {
            let value = 0x00b6_e479u32 & ((1 << width) - 1);
            let mut found = Vec::new();
            let bytes = &value.to_le_bytes()[..u32::div_ceil(width, 8) as usize];
            Cutter::new(width, digit_width).cut(bytes, &mut found);
            let decode = |(numerator, low): (u8, u32)| {
                let own = digit_width.min(width - low) as u8;
                let phase = crate::digit::Phase::new(numerator.into(), digit_width as u8);
                u32::from(folded(own, own).decode(phase)) << low
            };
            assert_eq!(found.len() as u32, width.div_ceil(digit_width));
            let lows = (0..).step_by(digit_width as usize);
            assert_eq!(found.into_iter().zip(lows).map(decode).sum::<u32>(), value);
        }
    }
}
