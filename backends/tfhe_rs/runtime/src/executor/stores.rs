//! `bulk.packed_store`: writes a row of a secret table at secret indices.
//!
//! Under given selectors a lookup is a linear map, from the table's coefficients to the row's.
//! Its transpose puts a row where the lookup read it, and zeros everywhere else. So a store
//! looks the old row up, sends the new row less the old one back through the transposed
//! network, and adds what comes out to the table's accumulators.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};

use super::lookups::{Read, push};
use super::packed_work::PackedWork;
use super::secret_rows::{Inputs, Place, RowNetwork};
use super::{Digit, Run, Selector, Word};
use crate::lookup::{Store, Subtree};
use crate::network::{Node, Output, cmux, embed, output, polynomial, rotate, rotate_if};
use crate::{Array, Int};

/// The compiler allows a stored accumulator the noise of so many products for each selector.
const PRODUCTS_PER_SELECTOR: usize = 2;

/// The accumulators that a store changes.
#[derive(Default)]
struct Layout {
    /// The places of the digits of each element that the store can reach.
    places: BTreeMap<usize, Vec<Place>>,
    /// For each accumulator, its digits and their coefficients.
    groups: Vec<Vec<(u32, Digit)>>,
}

impl Run<'_> {
    /// `bulk.packed_store`. `values` has one word for each offset.
    pub fn packed_store(
        &self,
        store: &Store,
        table: &Array<Word>,
        base: &Int,
        values: &Array<Word>,
        selectors: &[&Selector],
    ) -> Array<Word> {
        let width = |array: &Array<Word>| array.0.first().map(Word::width);
        let fits = (
            values.len(),
            values.len() == 0 || width(values) == width(table),
        );
        if !self.passes(store.check(selectors.len(), fits)) {
            return table.clone();
        }
        let Some(read) = self.begin_read(&store.lookup(), table, base, selectors) else {
            return table.clone();
        };
        let (layout, lookup, accumulators) = self.lay_out(table, &read);

        let old_row = (lookup.nodes.clone(), lookup.outputs.clone());
        let old_row = self.submit_packed_network(old_row, selectors, &accumulators);
        let new_row = values
            .iter()
            .flat_map(|word| self.quiet_digits(&word, store.value_limit));
        let mut changes = BTreeMap::<_, Vec<_>>::new();
        for ((new, old), at) in new_row.zip(&old_row).zip(&lookup.outputs) {
            let change = self.linear(&[(1, &new), (-1, old)], 0, at.digit);
            changes
                .entry(at.node)
                .or_default()
                .push((at.coefficient, change));
        }

        let (nodes, changed) = transpose(&lookup.nodes, changes.keys(), accumulators.len());
        let places = layout
            .places
            .values()
            .flat_map(|places| places.iter().zip(&read.types));
        let outputs = places.map(|(&(input, at), &ty)| output(changed[input as usize], at, ty));
        let changes = changes
            .values()
            .map(|group| self.submit_group(PackedWork::Pack, group));
        let inputs: Vec<_> = accumulators.into_iter().chain(changes).collect();
        let outputs: Vec<Output> = outputs.collect();
        let mut digits = self.submit_packed_network((nodes, outputs), selectors, &inputs);

        let bounds = layout
            .places
            .keys()
            .map(|&element| table.0[element].bound());
        let loudest = bounds.fold(0.0, f64::max);
        (digits.iter_mut()).for_each(|digit| digit.carried = Some(loudest));
        let mut changed = table.clone();
        for (&element, own) in layout.places.keys().zip(digits.chunks(read.types.len())) {
            let own = Vec::from_iter(own);
            changed.0[element] = self.tracking_join(&own, store.variance, store.adds, store.limit);
        }
        changed
    }

    fn quiet_digits(&self, word: &Word, limit: f64) -> Vec<Digit> {
        let digits = word.digits().iter();
        match word.bound() > limit {
            true => digits.map(|digit| self.refresh(digit)).collect(),
            false => digits.cloned().collect(),
        }
    }

    /// The first layout that is quiet enough, with its lookup and its accumulators. The table
    /// stays as it lies if it can, and is otherwise packed. If its rows overlap, even that may
    /// be too loud, and each word gets an accumulator of its own.
    fn lay_out(&self, table: &Array<Word>, read: &Read) -> (Layout, RowNetwork, Vec<Digit>) {
        let size = self.parameters().polynomial_size();
        let with_lookup = |layout: Layout| {
            let lookup = layout.lookup(read);
            let limit = PRODUCTS_PER_SELECTOR * read.selectors.len();
            is_quiet(&lookup.nodes, limit).then_some((layout, lookup))
        };
        let packed = || Layout::packed(table, read, size);
        if let Some((layout, lookup)) = Layout::existing(table, read).and_then(with_lookup) {
            let gather = |group: &Vec<_>| self.submit_group(PackedWork::Gather, group);
            let accumulators = layout.groups.iter().map(gather).collect();
            return (layout, lookup, accumulators);
        }
        let (layout, lookup) = with_lookup(packed()).unwrap_or_else(|| {
            let layout = Layout::apart(table, read, size);
            let lookup = layout.lookup(read);
            (layout, lookup)
        });
        let pack = |group: &Vec<_>| self.submit_group(PackedWork::Pack, group);
        let accumulators = layout.groups.iter().map(pack).collect();
        (layout, lookup, accumulators)
    }
}

impl Layout {
    /// The accumulators that the digits lie in, if each has a coefficient of its own and no
    /// word lies in two.
    fn existing(table: &Array<Word>, read: &Read) -> Option<Self> {
        let (mut inputs, mut taken) = (Inputs::default(), HashSet::new());
        let mut places = BTreeMap::new();
        for element in read.elements(read.root) {
            if places.contains_key(&element) {
                continue;
            }
            let own = table.0[element].digits().iter().map(|digit| {
                let place = digit.place_under_mask().map(|_| inputs.place(digit));
                place.filter(|&place| taken.insert(place))
            });
            let own = own.collect::<Option<Vec<Place>>>()?;
            own.iter().all(|place| place.0 == own[0].0).then_some(())?;
            places.insert(element, own);
        }
        let groups = inputs.groups;
        Some(Self { places, groups })
    }

    /// Each accumulator holds a subtree in which no index is past its extent, so that one
    /// chain of rotations reads it. A long row takes several.
    fn packed(table: &Array<Word>, read: &Read, size: usize) -> Self {
        let (mut layout, mut subtrees) = (Self::default(), vec![read.root]);
        let row = read.offsets.len() * read.types.len();
        while let Some(top) = subtrees.pop() {
            let (rows, Subtree { height, .. }) = (read.tree.leaves(top, 0), top);
            if height == 0 || rows == 1 << height && rows as usize * row <= size {
                layout.add(table, read.elements(top), size);
            } else {
                subtrees.extend(read.tree.distinct_children(top).rev());
            }
        }
        layout
    }

    fn apart(table: &Array<Word>, read: &Read, size: usize) -> Self {
        let mut layout = Self::default();
        (read.elements(read.root)).for_each(|element| layout.add(table, [element], size));
        layout
    }

    /// Puts those that have no place yet into new accumulators.
    fn add(&mut self, table: &Array<Word>, elements: impl IntoIterator<Item = usize>, size: usize) {
        let mut free = 0;
        for element in elements {
            if self.places.contains_key(&element) {
                continue;
            }
            let digits = table.0[element].digits();
            if digits.len() > free {
                free = 0;
            }
            let places = digits.iter().map(|digit| {
                if free == 0 {
                    self.groups.push(Vec::new());
                    free = size;
                }
                let place = (self.groups.len() as u32 - 1, (size - free) as u32);
                self.groups[place.0 as usize].push((place.1, digit.clone()));
                free -= 1;
                place
            });
            self.places.insert(element, places.collect());
        }
    }

    fn lookup(&self, read: &Read) -> RowNetwork {
        let mut network = RowNetwork::default();
        for &offset in read.offsets {
            for (position, &ty) in read.types.iter().enumerate() {
                network.add_output(read, ty, |row| {
                    self.places[&((row + offset) as usize)][position]
                });
            }
        }
        network
    }
}

/// Whether the transpose gives each input the noise of at most `limit` products. A product's
/// noise leaves by each of its node's sources.
fn is_quiet(nodes: &[Node], limit: usize) -> bool {
    let mut readers = vec![Vec::new(); nodes.len()];
    for (reader, node) in nodes.iter().enumerate() {
        (node.sources()).for_each(|source| readers[source as usize].push(reader));
    }
    let is_within_limit = |input: usize| {
        let (mut pending, mut seen, mut products) = (vec![input], HashSet::new(), 0);
        while let Some(node) = pending.pop().filter(|_| products <= limit) {
            for &reader in &readers[node] {
                products += usize::from(nodes[reader].is_cmux());
                pending.extend(seen.insert(reader).then_some(reader));
            }
        }
        products <= limit
    };
    let mut inputs = (0..nodes.len()).filter(|&node| matches!(nodes[node], Node::Embed(_)));
    inputs.all(is_within_limit)
}

/// The network that adds a change at each of `roots` to the `count` inputs of a lookup. It
/// takes those inputs, and then the changes. Also gives the node of each changed input.
fn transpose<'r>(
    lookup: &[Node],
    roots: impl Iterator<Item = &'r u32>,
    count: usize,
) -> (Vec<Node>, Vec<u32>) {
    let (mut nodes, zero) = (vec![polynomial(&[], 0)], 0);
    // What each node of the lookup has been sent by its readers.
    let mut received = vec![Vec::new(); lookup.len()];
    for (input, &root) in (count as u32..).zip(roots) {
        received[root as usize].push((1, push(&mut nodes, embed(input))));
    }
    let mut changed = vec![zero; count];
    for (index, node) in lookup.iter().enumerate().rev() {
        let mut terms = std::mem::take(&mut received[index]);
        if let Node::Embed(input) = *node {
            terms.push((1, push(&mut nodes, embed(input))));
        }
        let sum = match terms[..] {
            [(1, only)] => only,
            _ => push(&mut nodes, Node::Combine(Cow::Owned(terms))),
        };
        let mut send = |to: u32, term| received[to as usize].push(term);
        match *node {
            Node::Embed(input) => changed[input as usize] = sum,
            Node::Rotate(source, by) => send(source, (1, push(&mut nodes, rotate(sum, -by)))),
            Node::RotateIf(selector, source, by) => {
                send(source, (1, push(&mut nodes, rotate_if(selector, sum, -by))));
            }
            Node::Cmux(selector, low, high) => {
                let chosen = push(&mut nodes, cmux(selector, zero, sum));
                send(high, (1, chosen));
                send(low, (1, sum));
                send(low, (-1, chosen));
            }
            _ => unreachable!("a lookup has no other node"),
        }
    }
    (nodes, changed)
}
