//! Packed lookups and stores as plain data, and the tree of CMUXes that one stands for.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use scytale_client::ensure;

use crate::executor::check_tracking;

/// The most selectors in a lookup.
const MAX_SELECTORS: usize = 40;
/// Bounds a stride or an offset, so that no address overflows. No array is this long.
const MAX_DISTANCE: u64 = 1 << 32;
/// The most rows that a lookup can tell apart. Axes may overlap, so a table's size is no bound.
const MAX_ROWS: u64 = 1 << 30;

/// The constant part of a `bulk.packed_lookup`. Element j of its result is the table's at
/// base + `offsets`\[j\] + Σ min(index, extent − 1) × stride.
#[derive(Clone, Copy, Debug)]
pub struct Lookup<'a> {
    /// One for each secret index.
    pub axes: &'a [Axis],
    /// Where the elements of a row lie.
    pub offsets: &'a [i64],
    /// The compiler's bound on the variance of the result's noise, unless the table is louder.
    pub variance: f64,
    /// What the lookup adds to the variance of a secret table's words.
    pub adds: f64,
    /// A word that is louder than this is refreshed.
    pub limit: Option<f64>,
}

/// The constant part of a `bulk.packed_store`, which writes where a [`Lookup`] reads.
#[derive(Clone, Copy, Debug)]
pub struct Store<'a> {
    /// One for each secret index.
    pub axes: &'a [Axis],
    /// Where the elements of a row lie, ascending.
    pub offsets: &'a [i64],
    /// The compiler's bound on the variance of a changed word, unless the table is louder.
    pub variance: f64,
    /// What the store adds to the variance of the table's words.
    pub adds: f64,
    /// A changed word that is louder than this is refreshed.
    pub limit: Option<f64>,
    /// So is a value that is louder than this, before it is stored.
    pub value_limit: f64,
}

impl<'a> Store<'a> {
    pub(crate) fn lookup(self) -> Lookup<'a> {
        Lookup {
            axes: self.axes,
            offsets: self.offsets,
            variance: self.variance,
            adds: self.adds,
            limit: self.limit,
        }
    }

    /// `values` is their number, and whether they have the table's width.
    pub(crate) fn check(self, selectors: usize, values: (usize, bool)) -> Result<(), String> {
        ensure!(
            self.offsets.is_sorted_by(|one, next| one < next),
            "the offsets of a store must ascend"
        );
        ensure!(
            values == (self.offsets.len(), true),
            "a store needs one value of its table's type for each offset"
        );
        check_tracking(self.value_limit, 0.0, None)?;
        self.lookup().check(selectors)
    }
}

/// See [`axis`].
#[derive(Clone, Copy, Debug, Deserialize)]
pub struct Axis {
    bits: u32,
    extent: u64,
    stride: i64,
}

/// An index of so many selectors, into `extent` rows that are `stride` elements apart.
pub const fn axis(bits: u32, extent: u64, stride: i64) -> Axis {
    Axis {
        bits,
        extent,
        stride,
    }
}

impl Axis {
    /// The highest index that has a row of its own.
    fn last(self) -> u64 {
        self.extent.min(1 << self.bits) - 1
    }
}

impl Lookup<'_> {
    pub(crate) fn check(self, selectors: usize) -> Result<(), String> {
        let bits: u64 = self.axes.iter().map(|axis| u64::from(axis.bits)).sum();
        ensure!(
            bits == selectors as u64 && selectors <= MAX_SELECTORS,
            "a lookup has {selectors} selectors for {bits} bits, and the limit is {MAX_SELECTORS}"
        );
        ensure!(
            self.axes.iter().all(|axis| axis.extent > 0),
            "an axis of a lookup has no row"
        );
        let rows: u64 = self.axes.iter().map(|axis| axis.last() + 1).product();
        ensure!(
            rows <= MAX_ROWS,
            "a lookup has {rows} rows, past the limit of {MAX_ROWS}"
        );
        let spans = (self.axes.iter()).map(|axis| axis.stride.saturating_mul(axis.last() as i64));
        let mut distances = spans.chain(self.offsets.iter().copied());
        ensure!(
            distances.all(|distance| distance.unsigned_abs() <= MAX_DISTANCE),
            "a lookup reaches further than any array is long"
        );
        check_tracking(self.variance, self.adds, self.limit)
    }
}

/// The decision tree of a checked lookup. The last selector decides at its root.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Tree(Vec<Level>);

/// What one selector decides.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Level {
    /// Its place in its axis's index.
    bit: u32,
    last: u64,
    stride: i64,
}

/// A node of a [`Tree`], with all that is below it.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Subtree {
    /// How many selectors are still to decide.
    pub height: usize,
    /// The base, and the part of each axis that is decided. In a leaf, its row's address.
    pub address: i64,
    /// The decided bits of the axis that is not.
    index: u64,
}

/// What [`Tree::fold`] meets, from the leaves up.
pub(crate) enum Visit<T> {
    Leaf(Subtree),
    /// A selector's position among the lookup's, and what was made of its low and high sides.
    Choice(usize, T, T),
}

impl Tree {
    pub fn new(axes: &[Axis]) -> Self {
        let levels = axes.iter().flat_map(|axis| {
            let (last, stride) = (axis.last(), axis.stride);
            (0..axis.bits).map(move |bit| Level { bit, last, stride })
        });
        Self(levels.collect())
    }

    pub fn root(&self, base: i64) -> Subtree {
        Subtree {
            height: self.0.len(),
            address: base,
            index: 0,
        }
    }

    /// The half of a subtree that its top selector leads to.
    #[inline]
    pub fn child(&self, parent: Subtree, is_set: bool) -> Subtree {
        let (height, address) = (parent.height - 1, parent.address);
        let Level { bit, last, stride } = self.0[height];
        let index = parent.index | u64::from(is_set) << bit;
        let (address, index) = match bit {
            0 => (address + index.min(last) as i64 * stride, 0),
            _ => (address, index),
        };
        Subtree {
            height,
            address,
            index,
        }
    }

    /// Walks depth first, down to the subtrees of the height `floor`. It skips each choice
    /// whose two sides are the same, since both are past the extent.
    pub fn fold<T>(&self, top: Subtree, floor: usize, visit: &mut impl FnMut(Visit<T>) -> T) -> T {
        if top.height <= floor {
            return visit(Visit::Leaf(top));
        }
        let low = self.fold(self.child(top, false), floor, visit);
        if self.is_past_extent(top) {
            return low;
        }
        let high = self.fold(self.child(top, true), floor, visit);
        visit(Visit::Choice(top.height - 1, low, high))
    }

    /// Both children of a subtree, or only the first if they are the same.
    pub fn distinct_children(&self, top: Subtree) -> impl DoubleEndedIterator<Item = Subtree> {
        let sides = 0..2 - u8::from(self.is_past_extent(top));
        sides.map(move |side| self.child(top, side == 1))
    }

    /// The address of each leaf that [`Self::fold`] meets, in the same order.
    pub fn rows(&self, top: Subtree) -> impl Iterator<Item = i64> {
        let mut pending = vec![top];
        std::iter::from_fn(move || {
            while let Some(top) = pending.pop_if(|top| top.height > 0) {
                pending.extend(self.distinct_children(top).rev());
            }
            Some(pending.pop()?.address)
        })
    }

    fn is_past_extent(&self, top: Subtree) -> bool {
        top.index >= self.0[top.height - 1].last
    }

    /// How many leaves [`Self::fold`] meets. It takes one step for each level.
    pub fn leaves(&self, top: Subtree, floor: usize) -> u64 {
        if top.height <= floor {
            return 1;
        }
        let Level { bit, last, .. } = self.0[top.height - 1];
        let lowest = top.height - 1 - bit as usize;
        // In leaves of this axis, and from the start of `top`.
        let rotating = floor.saturating_sub(lowest) as u32;
        let (levels, ahead) = (bit + 1 - rotating, last.saturating_sub(top.index));
        let own = match ahead.div_ceil(1 << rotating).min(1 << levels) {
            0 => 1,
            distinct => distinct + u64::from(levels - (distinct - 1).count_ones()),
        };
        let below = Subtree {
            height: lowest,
            ..self.root(0)
        };
        own * self.leaves(below, floor)
    }

    /// The addresses of the lowest and the highest row in a subtree.
    pub fn span(&self, top: Subtree) -> RangeInclusive<i64> {
        let extreme = |is_highest: bool| {
            let towards =
                |at: Subtree, level: &Level| self.child(at, is_highest == (level.stride > 0));
            self.0[..top.height].iter().rev().fold(top, towards).address
        };
        extreme(false)..=extreme(true)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn addresses(visit: Visit<Vec<i64>>) -> Vec<i64> {
        match visit {
            Visit::Leaf(leaf) => vec![leaf.address],
            Visit::Choice(_, low, high) => [low, high].concat(),
        }
    }

    #[test]
    fn rows_past_the_extent_are_met_once_a_level() {
        let tree = Tree::new(&[axis(4, 6, -3)]);
        let rows = [0, 1, 2, 3, 4, 5, 5, 5].map(|row| 100 - 3 * row);
        assert_eq!(tree.fold(tree.root(100), 0, &mut addresses), rows);
        assert!(tree.rows(tree.root(100)).eq(rows));
        assert_eq!(tree.span(tree.root(100)), 85..=100);
    }

    #[test]
    fn the_formula_counts_the_leaves_of_any_subtree() {
        for (inner, outer) in (1..10).flat_map(|a| (1..19).map(move |b| (a, b))) {
            let tree = Tree::new(&[axis(3, inner, 1), axis(0, 5, 7), axis(4, outer, 10)]);
            let mut top = tree.root(0);
            for is_set in [outer > 8, false, true, false, true, true] {
                for floor in 0..=7 {
                    let met = tree.fold(top, floor, &mut addresses).len() as u64;
                    assert_eq!(tree.leaves(top, floor), met);
                }
                top = tree.child(top, is_set);
            }
        }
    }
}
