//! Reads a row of a secret table, from the accumulators that its digits lie in.

use std::borrow::Cow;
use std::collections::HashMap;

use super::lookups::{Read, push};
use super::packed_work::PackedWork;
use super::{Digit, Run, Selector, Word};
use crate::Array;
use crate::digit::DigitType;
use crate::lookup::Visit;
use crate::network::{Node, Output, cmux, embed, output, rotate, rotate_if};

/// An accumulator, by its node or its place among the inputs, and one of its coefficients.
pub(super) type Place = (u32, u32);

/// The trees of a row's digits, in which equal CMUXes are one node. So digits that lie
/// side by side move together, and rows that do are chosen by rotations.
#[derive(Default)]
pub(super) struct RowNetwork {
    pub nodes: Vec<Node>,
    pub outputs: Vec<Output>,
    /// The node of each input that has been met.
    embeds: HashMap<u32, u32>,
    /// By the selector, the two nodes, and how far apart their coefficients are.
    choices: HashMap<(u32, u32, u32, i32), u32>,
}

impl RowNetwork {
    /// Adds the tree of one digit. `locate` finds that among the inputs, from its row's address.
    pub fn add_output(&mut self, read: &Read, ty: DigitType, mut locate: impl FnMut(i64) -> Place) {
        let (node, coefficient) = read.tree.fold(read.root, 0, &mut |visit| match visit {
            Visit::Leaf(row) => self.embed(locate(row.address)),
            Visit::Choice(selector, low, high) => self.choose(selector, low, high),
        });
        self.outputs.push(output(node, coefficient, ty));
    }

    fn embed(&mut self, (input, at): Place) -> Place {
        let add = || push(&mut self.nodes, embed(input));
        (*self.embeds.entry(input).or_insert_with(add), at)
    }

    fn choose(&mut self, selector: usize, (low, at): Place, (high, from): Place) -> Place {
        let Self { nodes, choices, .. } = self;
        let (selector, amount) = (selector as u32, from as i32 - at as i32);
        let choice = choices.entry((selector, low, high, amount));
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
}

/// Digits, grouped by the accumulators that they lie in already.
#[derive(Default)]
pub(super) struct Inputs {
    /// For each input, its digits and their coefficients.
    pub groups: Vec<Vec<(u32, Digit)>>,
    masks: HashMap<u128, u32>,
    /// The input of each digit that shares no mask, by its slot.
    singles: HashMap<usize, u32>,
}

impl Inputs {
    pub fn place(&mut self, digit: &Digit) -> Place {
        let groups = &mut self.groups;
        let Some((mask, position)) = digit.place_under_mask() else {
            let input = self.singles.entry(digit.slot.address());
            return (
                *input.or_insert_with(|| push(groups, vec![(0, digit.clone())])),
                0,
            );
        };
        let input = *(self.masks.entry(mask)).or_insert_with(|| push(groups, Vec::new()));
        groups[input as usize].push((position as u32, digit.clone()));
        (input, position as u32)
    }

    /// What a packed network embeds for each input.
    pub fn submit(&self, run: &Run) -> Vec<Digit> {
        let input = |group: &Vec<(u32, Digit)>| match group[0].1.place_under_mask() {
            Some(_) => run.submit_group(PackedWork::Gather, group),
            None => group[0].1.clone(),
        };
        self.groups.iter().map(input).collect()
    }
}

impl Run<'_> {
    /// `bulk.pack`. The words keep their bounds: the lookups that read them allow for its noise.
    pub fn pack(&self, table: &Array<Word>) -> Array<Word> {
        let size = self.parameters().polynomial_size();
        let length = table.0.first().map_or(1, |word| word.digits().len());
        // An accumulator then holds a whole subtree of a lookup.
        let together = 1 << (size / length).max(1).ilog2();
        let words = Vec::from_iter(table.iter());
        let mut packed = Vec::with_capacity(words.len());
        for group in words.chunks(together) {
            if !self.step() {
                return table.clone();
            }
            let digits = Vec::from_iter(group.iter().flat_map(|word| word.digits()));
            let mut digits = digits.chunks(size).flat_map(|each| self.pack_digits(each));
            let repack = |word: &Word| Word::new(digits.by_ref().take(length), word.bound());
            packed.extend(group.iter().map(repack));
        }
        packed.into_iter().collect()
    }

    fn pack_digits(&self, digits: &[&Digit]) -> Vec<Digit> {
        let group = Vec::from_iter((0..).zip(digits.iter().map(|&digit| digit.clone())));
        let outputs = group.iter().map(|(at, digit)| output(0, *at, digit.ty));
        let accumulator = self.submit_group(PackedWork::Pack, &group);
        self.submit_packed_network((vec![embed(0)], outputs.collect()), &[], &[accumulator])
    }

    pub(super) fn read_secret_row(&self, table: &Array<Word>, read: &Read) -> Vec<Digit> {
        let (mut digits, mut loudest) = (Vec::new(), 0f64);
        let (mut network, mut inputs) = (RowNetwork::default(), Inputs::default());
        for &offset in read.offsets {
            for (position, &ty) in read.types.iter().enumerate() {
                network.add_output(read, ty, |row| {
                    let word = &table.0[(row + offset) as usize];
                    loudest = loudest.max(word.bound());
                    inputs.place(&word.digits()[position])
                });
                // Digits that share no mask share no CMUX, so each is a task.
                if inputs.masks.is_empty() {
                    let (network, inputs) =
                        (std::mem::take(&mut network), std::mem::take(&mut inputs));
                    digits.extend(self.submit_unshared(network, &inputs, read.selectors));
                }
                if !self.step() {
                    return digits;
                }
            }
        }
        if !network.outputs.is_empty() {
            let network = (network.nodes, network.outputs);
            digits.extend(self.submit_packed_network(
                network,
                read.selectors,
                &inputs.submit(self),
            ));
        }
        (digits.iter_mut()).for_each(|digit| digit.carried = Some(loudest));
        digits
    }

    /// An accumulator of these digits. `work` takes their coefficients.
    pub(super) fn submit_group(
        &self,
        work: fn(Vec<u32>) -> PackedWork,
        group: &[(u32, Digit)],
    ) -> Digit {
        let (positions, digits): (_, Vec<_>) = group.iter().map(|(at, digit)| (*at, digit)).unzip();
        self.submit_intermediate(self.packed_work(work(positions)), &[], &digits)
    }

    fn submit_unshared(
        &self,
        network: RowNetwork,
        inputs: &Inputs,
        selectors: &[&Selector],
    ) -> Vec<Digit> {
        let digits: Vec<_> = inputs.groups.iter().map(|group| &group[0].1).collect();
        self.submit_network(
            Cow::Owned(network.nodes),
            network.outputs,
            selectors,
            &digits,
        )
    }
}
