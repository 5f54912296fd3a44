//! `cggi.packed_lookup`: reads a row of a table at secret indices, many digits in each CMUX.
//!
//! Either kind of table becomes one packed network. A public table's leaves are subtrees,
//! which threads and workers share. A secret table's are the accumulators that its digits
//! came in.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::Arc;

use super::packed_work::PackedWork;
use super::task::Work;
use super::{Digit, Run, Selector, Word};
use crate::array::ArrayElement;
use crate::backend::{RowLayout, RowTree};
use crate::digit::{DigitType, canonical_digits};
use crate::lookup::{Folder, Lookup, Subtree, Tree};
use crate::network::{Node, Output, cmux, embed, output, rotate, rotate_if};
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
    tree: Tree,
    root: Subtree,
    offsets: &'r [i64],
    selectors: &'r [&'r Selector],
    /// Those of one element.
    types: Vec<DigitType>,
}

impl Run<'_> {
    /// `cggi.packed_lookup`.
    pub fn packed_lookup<T: TableElement>(
        &self,
        lookup: &Lookup,
        table: &Array<T>,
        base: &Int,
        selectors: &[&Selector],
    ) -> Array<Word> {
        let (offsets, failed) = (lookup.offsets, || {
            Array::splat(&Word::default(), lookup.offsets.len())
        });
        if !self.step() || !self.passes(lookup.check(selectors.len())) {
            return failed();
        }
        let (Some(least), Some(greatest)) = (offsets.iter().min(), offsets.iter().max()) else {
            return failed();
        };
        let tree = Tree::new(lookup.axes);
        let (lowest, highest) = tree.span(tree.root(0)).into_inner();
        if !self.lies_within(base, lowest + least..=highest + greatest, table.len()) {
            return failed();
        }
        let width = table.iter().next().map_or(0, |element| element.bits());
        let read = Read {
            root: tree.root(base.low_signed()),
            tree,
            offsets,
            selectors,
            types: canonical_digits(width, self.parameters()).collect(),
        };
        let digits = T::read_row(self, table, &read);
        let (
            mut digits,
            Lookup {
                variance,
                adds,
                limit,
                ..
            },
        ) = (digits.iter(), *lookup);
        let word = |_| {
            let own: Vec<_> = digits.by_ref().take(read.types.len()).collect();
            self.tracking_join(&own, variance, adds, limit)
        };
        offsets.iter().map(word).collect()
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

    fn submit_packed_network(
        &self,
        (nodes, outputs): (Vec<Node>, Vec<Output>),
        selectors: &[&Selector],
        inputs: &[Digit],
    ) -> Vec<Digit> {
        let types: Vec<_> = outputs.iter().map(|output| output.digit).collect();
        let work = self.packed_work(PackedWork::Network(nodes, outputs));
        self.submit_leveled(work, selectors, &Vec::from_iter(inputs), &types)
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
            let layout = RowLayout::new(
                (&read.tree, rotating),
                read.offsets,
                slice.clone(),
                (per_element, parameters.digit_width()),
            );
            let mut top = TopOfTree {
                run,
                selectors: read.selectors,
                rows: RowTree {
                    table: table.0.clone(),
                    layout: Arc::new(layout),
                    top: read.root,
                },
                nodes: Vec::new(),
                subtrees: Vec::new(),
            };
            let mut row = read.tree.fold(read.root, floor, &mut top);
            for selector in 0..rotating {
                let amount = (slice.len() << selector) as i32;
                row = push(&mut top.nodes, rotate_if(selector as u32, row, amount));
            }
            let extract = |at| output(row, (at - start) as u32, read.types[at % per_element]);
            let network = (top.nodes, slice.map(extract).collect());
            digits.extend(run.submit_packed_network(network, read.selectors, &top.subtrees));
        }
        digits
    }

    fn bits(&self) -> u32 {
        self.width()
    }
}

/// Submits a task for each subtree, and joins them in a network.
struct TopOfTree<'r, 'a> {
    run: &'r Run<'a>,
    selectors: &'r [&'r Selector],
    rows: RowTree,
    nodes: Vec<Node>,
    subtrees: Vec<Digit>,
}

impl Folder for TopOfTree<'_, '_> {
    type Value = u32;

    fn leaf(&mut self, top: Subtree) -> u32 {
        let rows = RowTree {
            top,
            ..self.rows.clone()
        };
        let work = self.run.packed_work(PackedWork::Rows(rows));
        let selectors = &self.selectors[..top.height];
        let subtree = self.run.submit_intermediate(work, selectors, &[]);
        push(&mut self.nodes, embed(push(&mut self.subtrees, subtree)))
    }

    fn choose(&mut self, selector: usize, low: u32, high: u32) -> u32 {
        push(&mut self.nodes, cmux(selector as u32, low, high))
    }
}

impl TableElement for Word {
    fn read_row(run: &Run, table: &Array<Self>, read: &Read) -> Vec<Digit> {
        let (mut digits, mut network, mut bound) = (Vec::new(), WordNetwork::default(), 0.0);
        for &offset in read.offsets {
            for (position, &ty) in read.types.iter().enumerate() {
                let mut column = Column {
                    network: &mut network,
                    table,
                    offset,
                    position,
                    loudest: &mut bound,
                };
                let (node, coefficient) = read.tree.fold(read.root, 0, &mut column);
                network.outputs.push(output(node, coefficient, ty));
                // Digits that share no mask share no CMUX, so each column is a task.
                if network.masks.is_empty() {
                    digits.extend(std::mem::take(&mut network).submit(run, read.selectors));
                }
                if !run.step() {
                    return digits;
                }
            }
        }
        if !network.outputs.is_empty() {
            digits.extend(network.submit(run, read.selectors));
        }
        (digits.iter_mut()).for_each(|digit| digit.carried = Some(bound));
        digits
    }

    fn bits(&self) -> u32 {
        self.width()
    }
}

/// A node of a network, and one of its coefficients.
type Place = (u32, u32);

/// The trees of a secret row's digits, in which equal CMUXes are one node. So digits that
/// lie side by side move together, and rows that do are chosen by rotations.
#[derive(Default)]
struct WordNetwork {
    nodes: Vec<Node>,
    outputs: Vec<Output>,
    /// For each input, its digit, or all that are read of those under one mask.
    inputs: Vec<Vec<Digit>>,
    /// The input and the node of each shared mask.
    masks: HashMap<u128, (u32, u32)>,
    /// The node of each other digit, by its slot.
    singles: HashMap<usize, u32>,
    /// By the selector, the two nodes, and how far apart their coefficients are.
    choices: HashMap<(u32, u32, u32, i32), u32>,
}

impl WordNetwork {
    fn place_of(&mut self, digit: &Digit) -> Place {
        let mut new_input = |digits| {
            let input = push(&mut self.inputs, digits);
            (input, push(&mut self.nodes, embed(input)))
        };
        let Some((mask, position)) = digit.slot.place_under_mask() else {
            let entry = self.singles.entry(digit.slot.address());
            return (
                *entry.or_insert_with(|| new_input(vec![digit.clone()]).1),
                0,
            );
        };
        let (input, node) = *(self.masks.entry(mask)).or_insert_with(|| new_input(Vec::new()));
        self.inputs[input as usize].push(digit.clone());
        (node, position as u32)
    }

    fn choose(&mut self, selector: u32, (low, at): Place, (high, from): Place) -> Place {
        let (amount, nodes) = (from as i32 - at as i32, &mut self.nodes);
        let choice = self.choices.entry((selector, low, high, amount));
        let node = choice.or_insert_with(|| match (low == high, amount) {
            (true, 0) => low,
            (true, _) => push(nodes, rotate_if(selector, low, amount)),
            (false, 0) => push(nodes, cmux(selector, low, high)),
            (false, _) => {
                let high = push(nodes, rotate(high, amount));
                push(nodes, cmux(selector, low, high))
            }
        });
        (*node, at)
    }

    fn submit(self, run: &Run, selectors: &[&Selector]) -> Vec<Digit> {
        if self.masks.is_empty() {
            let digits: Vec<_> = self.inputs.iter().flatten().collect();
            return run.submit_network(Cow::Owned(self.nodes), self.outputs, selectors, &digits);
        }
        let input = |digits: &Vec<Digit>| match digits[0].slot.place_under_mask() {
            Some(_) => {
                let work = run.packed_work(PackedWork::Gather);
                run.submit_intermediate(work, &[], &Vec::from_iter(digits))
            }
            None => digits[0].clone(),
        };
        let inputs: Vec<_> = self.inputs.iter().map(input).collect();
        run.submit_packed_network((self.nodes, self.outputs), selectors, &inputs)
    }
}

/// One digit of every row of a secret table.
struct Column<'r> {
    network: &'r mut WordNetwork,
    table: &'r Array<Word>,
    offset: i64,
    position: usize,
    /// The greatest bound among the words so far.
    loudest: &'r mut f64,
}

impl Folder for Column<'_> {
    type Value = Place;

    fn leaf(&mut self, row: Subtree) -> Place {
        let word = &self.table.0[(row.address + self.offset) as usize];
        *self.loudest = self.loudest.max(word.bound());
        match word.digits().get(self.position) {
            Some(digit) => self.network.place_of(digit),
            None => self.network.place_of(&Digit::default()),
        }
    }

    fn choose(&mut self, selector: usize, low: Place, high: Place) -> Place {
        self.network.choose(selector as u32, low, high)
    }
}

/// Appends an item, and gives its number.
fn push<T>(list: &mut Vec<T>, item: T) -> u32 {
    list.push(item);
    list.len() as u32 - 1
}
