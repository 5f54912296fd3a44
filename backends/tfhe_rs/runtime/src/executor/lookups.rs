//! `bulk.packed_lookup`: reads a row of a table at secret indices, many digits in each CMUX.
//!
//! Either kind of table becomes one packed network. A public table's leaves are subtrees,
//! which threads and workers share. A secret table's are the accumulators that its digits
//! lie in: see `secret_rows`.

use std::ops::RangeInclusive;
use std::sync::Arc;

use super::packed_work::PackedWork;
use super::task::Work;
use super::{Digit, Run, Selector, Word};
use crate::array::ArrayElement;
use crate::backend::{RowLayout, RowTree};
use crate::digit::{DigitType, canonical_digits};
use crate::lookup::{Lookup, Subtree, Tree, Visit};
use crate::network::{Node, Output, cmux, embed, output, rotate_if};
use crate::{Array, Error, Int};

/// The log2 of the fewest leaves that are worth a task of their own: about 5 ms.
const MIN_TASK_HEIGHT: usize = 9;
/// A tree is cut into at most so many tasks, whose results wait in memory together.
const MAX_SUBTREES: u64 = 256;

/// The elements of a table that can be looked up: [`Int`] or [`Word`].
pub trait TableElement: ArrayElement {
    #[doc(hidden)]
    fn read_row(run: &Run, table: &Array<Self>, read: &Read) -> Vec<Digit>;

    #[doc(hidden)]
    fn bits(&self) -> u32;
}

/// A lookup whose rows all lie in its table.
pub struct Read<'r> {
    pub(super) tree: Tree,
    pub(super) root: Subtree,
    pub(super) offsets: &'r [i64],
    pub(super) selectors: &'r [&'r Selector],
    /// Those of one element.
    pub(super) types: Vec<DigitType>,
}

impl Read<'_> {
    /// The positions of the elements of each row in a subtree. A row may come more than once.
    pub(super) fn elements(&self, top: Subtree) -> impl Iterator<Item = usize> {
        let row = |address| (self.offsets.iter()).map(move |offset| (address + offset) as usize);
        self.tree.rows(top).flat_map(row)
    }
}

impl Run<'_> {
    /// `bulk.packed_lookup`.
    pub fn packed_lookup<T: TableElement>(
        &self,
        lookup: &Lookup,
        table: &Array<T>,
        base: &Int,
        selectors: &[&Selector],
    ) -> Array<Word> {
        let Some(read) = self.begin_read(lookup, table, base, selectors) else {
            return Array::splat(&Word::default(), lookup.offsets.len());
        };
        let digits = T::read_row(self, table, &read);
        let mut digits = digits.iter();
        let word = |_| {
            let own: Vec<_> = digits.by_ref().take(read.types.len()).collect();
            self.tracking_join(&own, lookup.variance, lookup.adds, lookup.limit)
        };
        lookup.offsets.iter().map(word).collect()
    }

    /// `None` if there is nothing to read, or the run has failed.
    pub(super) fn begin_read<'r, T: TableElement>(
        &self,
        lookup: &Lookup<'r>,
        table: &Array<T>,
        base: &Int,
        selectors: &'r [&'r Selector],
    ) -> Option<Read<'r>> {
        (self.step() && self.passes(lookup.check(selectors.len()))).then_some(())?;
        let (tree, offsets) = (Tree::new(lookup.axes), lookup.offsets);
        let (lowest, highest) = tree.span(tree.root(0)).into_inner();
        let span = lowest + offsets.iter().min()?..=highest + offsets.iter().max()?;
        self.lies_within(base, span, table.len()).then_some(())?;
        Some(Read {
            root: tree.root(base.low_signed()),
            tree,
            offsets,
            selectors,
            types: canonical_digits(table.iter().next()?.bits(), self.parameters()).collect(),
        })
    }

    /// Fails the run unless an array of this length has all these offsets from `base`.
    pub(super) fn lies_within(&self, base: &Int, span: RangeInclusive<i64>, length: usize) -> bool {
        let ends =
            [span.start(), span.end()].map(|&end| i128::from(base.low_signed()) + i128::from(end));
        let outside = ends.iter().find(|&end| !(0..length as i128).contains(end));
        if let Some(index) = outside {
            self.fail(Error::Trap(format!(
                "the index {index} is out of range for an array of {length}"
            )));
        }
        outside.is_none()
    }

    /// Each of its results knows its place in its node.
    pub(super) fn submit_packed_network(
        &self,
        (nodes, outputs): (Vec<Node>, Vec<Output>),
        selectors: &[&Selector],
        inputs: &[Digit],
    ) -> Vec<Digit> {
        let types: Vec<_> = outputs.iter().map(|output| output.digit).collect();
        let places: Vec<_> = outputs.iter().map(|at| (at.node, at.coefficient)).collect();
        let work = self.packed_work(PackedWork::Network(nodes, outputs));
        let mut digits = self.submit_leveled(work, selectors, &Vec::from_iter(inputs), &types);
        (digits.iter_mut().zip(places)).for_each(|(digit, place)| digit.place = Some(place));
        digits
    }

    pub(super) fn packed_work(&self, work: PackedWork) -> Work<'static> {
        Work::Packed(work, Arc::clone(&self.randomizer))
    }
}

impl TableElement for Int {
    fn read_row(run: &Run, table: &Array<Self>, read: &Read) -> Vec<Digit> {
        let parameters = run.parameters();
        let (size, per_element) = (parameters.polynomial_size(), read.types.len());
        let length = read.offsets.len() * per_element;
        let rotating = ((size / length.min(size)).ilog2() as usize).min(read.root.height);
        let is_few = |&floor: &usize| read.tree.leaves(read.root, floor) <= MAX_SUBTREES;
        let floor = (rotating + MIN_TASK_HEIGHT..).find(is_few);
        let floor = floor.expect("the root alone is few");

        let mut digits = Vec::with_capacity(length);
        for start in (0..length).step_by(size) {
            let slice = start..length.min(start + size);
            let layout = Arc::new(RowLayout::new(
                (&read.tree, rotating),
                read.offsets,
                slice.clone(),
                (per_element, parameters.digit_width()),
            ));
            // Each subtree is a task, and one network joins them.
            let (mut nodes, mut subtrees) = (Vec::new(), Vec::new());
            let mut row = read.tree.fold(read.root, floor, &mut |visit| match visit {
                Visit::Leaf(top) => {
                    let (table, layout) = (table.0.clone(), Arc::clone(&layout));
                    let work = run.packed_work(PackedWork::Rows(RowTree { table, layout, top }));
                    let subtree = run.submit_intermediate(work, &read.selectors[..top.height], &[]);
                    push(&mut nodes, embed(push(&mut subtrees, subtree)))
                }
                Visit::Choice(by, low, high) => push(&mut nodes, cmux(by as u32, low, high)),
            });
            for selector in 0..rotating {
                let amount = (slice.len() << selector) as i32;
                row = push(&mut nodes, rotate_if(selector as u32, row, amount));
            }
            let extract = |at| output(row, (at - start) as u32, read.types[at % per_element]);
            let network = (nodes, slice.map(extract).collect());
            digits.extend(run.submit_packed_network(network, read.selectors, &subtrees));
        }
        digits
    }

    fn bits(&self) -> u32 {
        self.width()
    }
}

impl TableElement for Word {
    fn read_row(run: &Run, table: &Array<Self>, read: &Read) -> Vec<Digit> {
        run.read_secret_row(table, read)
    }

    fn bits(&self) -> u32 {
        self.width()
    }
}

/// Appends an item, and gives its number.
pub(super) fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
