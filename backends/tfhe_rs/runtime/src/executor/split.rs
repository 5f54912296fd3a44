//! Runs a large network as several tasks, where its outputs share no CMUX.
//!
//! A read from an array is one tree for each digit of the result, say, and the
//! compiler gathers unrelated small diagrams into one network too.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};

use super::task::Work;
use super::{Digit, Run, Selector};
use crate::network::{Node, Output};

/// The fewest CMUXes that are worth a task of their own on another thread.
pub(super) const THREAD_GRAIN: usize = 64;

impl<'a> Run<'a> {
    pub(crate) fn submit_network(
        &self,
        nodes: Cow<'a, [Node]>,
        outputs: Vec<Output>,
        selectors: &[&Selector],
        digits: &[&Digit],
    ) -> Vec<Digit> {
        let submit = |nodes, outputs: Vec<Output>, selectors: &[&Selector], digits: &[&Digit]| {
            let types: Vec<_> = outputs.iter().map(|output| output.digit).collect();
            self.submit_leveled(Work::Network(nodes, outputs), selectors, digits, &types)
        };
        let parts = match self.grain() {
            // After a failure the nodes may be unsound.
            Some(grain) if nodes.len() > grain && self.step() => parts(&nodes, &outputs, grain),
            _ => Vec::new(),
        };
        if parts.len() < 2 {
            return submit(nodes, outputs, selectors, digits);
        }

        let mut results = vec![Digit::default(); outputs.len()];
        for positions in parts {
            let part = Part::cut(&nodes, positions.iter().map(|&at| outputs[at]).collect());
            let (selectors, digits) = (part.selectors.pick(selectors), part.digits.pick(digits));
            let made = submit(Cow::Owned(part.nodes), part.outputs, &selectors, &digits);
            for (position, digit) in positions.into_iter().zip(made) {
                results[position] = digit;
            }
        }
        results
    }
}

/// What some outputs need of a network, as a network of its own.
struct Part {
    nodes: Vec<Node>,
    outputs: Vec<Output>,
    selectors: Operands,
    digits: Operands,
}

/// The operands that a part reads, numbered from 0.
#[derive(Default)]
struct Operands {
    originals: Vec<u32>,
    numbers: HashMap<u32, u32>,
}

impl Part {
    fn cut(nodes: &[Node], mut outputs: Vec<Output>) -> Self {
        let mut pending: BTreeSet<_> = outputs.iter().map(|output| output.node).collect();
        let mut kept = Vec::new();
        while let Some(node) = pending.pop_last() {
            pending.extend(nodes[node as usize].sources());
            kept.push(node);
        }
        kept.reverse();

        let new = |node: u32| kept.partition_point(|&other| other < node) as u32;
        let (mut selectors, mut digits) = (Operands::default(), Operands::default());
        let nodes = kept.iter().map(|&index| match nodes[index as usize] {
            Node::Embed(digit) => Node::Embed(digits.number(digit)),
            Node::Cmux(by, no, yes) => Node::Cmux(selectors.number(by), new(no), new(yes)),
            Node::Rotate(node, amount) => Node::Rotate(new(node), amount),
            Node::RotateIf(by, node, amount) => {
                Node::RotateIf(selectors.number(by), new(node), amount)
            }
            Node::RotateBy(..) | Node::RotateIfBy(..) => {
                unreachable!("public amounts have been put in")
            }
            Node::Combine(ref terms) => Node::Combine(
                terms
                    .iter()
                    .map(|&(weight, at)| (weight, new(at)))
                    .collect(),
            ),
            ref constant @ Node::Polynomial(..) => constant.clone(),
        });
        let nodes = nodes.collect();
        for output in &mut outputs {
            output.node = new(output.node);
        }
        Self {
            nodes,
            outputs,
            selectors,
            digits,
        }
    }
}

impl Operands {
    fn number(&mut self, original: u32) -> u32 {
        *self.numbers.entry(original).or_insert_with(|| {
            self.originals.push(original);
            self.originals.len() as u32 - 1
        })
    }

    fn pick<T: Copy>(&self, all: &[T]) -> Vec<T> {
        self.originals.iter().map(|&at| all[at as usize]).collect()
    }
}

/// The outputs' positions, in parts that share no CMUX. All but the last have at least
/// `grain` of them.
fn parts(nodes: &[Node], outputs: &[Output], grain: usize) -> Vec<Vec<usize>> {
    // Disjoint sets, each of which is named by its last node. What comes before
    // any CMUX is cheap to repeat, and joins no set.
    let mut parents: Vec<_> = (0..nodes.len()).collect();
    let mut cmuxes: Vec<_> = nodes
        .iter()
        .map(|node| usize::from(node.is_cmux()))
        .collect();
    for (index, node) in nodes.iter().enumerate() {
        for source in node.sources() {
            let set = find(&mut parents, source as usize);
            if set != index && cmuxes[set] > 0 {
                parents[set] = index;
                cmuxes[index] += cmuxes[set];
            }
        }
    }

    let mut part_of_set = vec![None; nodes.len()];
    let (mut parts, mut last_size) = (Vec::new(), grain);
    for (position, output) in outputs.iter().enumerate() {
        let set = find(&mut parents, output.node as usize);
        let part = *part_of_set[set].get_or_insert_with(|| {
            if last_size >= grain {
                parts.push(Vec::new());
                last_size = 0;
            }
            last_size += cmuxes[set];
            parts.len() - 1
        });
        parts[part].push(position);
    }
    parts
}

fn find(parents: &mut [usize], mut node: usize) -> usize {
    while parents[node] != node {
        parents[node] = parents[parents[node]];
        node = parents[node];
    }
    node
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::digit::folded;
    use crate::network::{cmux, output, polynomial, rotate_if};

    /// Adds a chain of CMUXes to node 0, and gives its end.
    fn chain(nodes: &mut Vec<Node>, length: usize) -> u32 {
        (0..length).fold(0, |previous, _| {
            nodes.push(rotate_if(0, previous, 1));
            nodes.len() as u32 - 1
        })
    }

    #[test]
    fn outputs_part_unless_they_share_a_cmux_or_are_small() {
        let mut nodes = vec![polynomial(&[1], 2)];
        let [a, b, c, small, d] = [100, 100, 100, 5, 100].map(|length| chain(&mut nodes, length));
        nodes.push(cmux(0, a, c - 1));
        let ends = [a, b, c, small, d, nodes.len() as u32 - 1];
        let outputs = ends.map(|node| output(node, 0, folded(2, 2)));
        assert_eq!(parts(&nodes, &outputs, 64), [&[0, 2, 5][..], &[1], &[3, 4]]);
        assert_eq!(
            parts(&nodes, &outputs, 0),
            [&[0, 2, 5][..], &[1], &[3], &[4]]
        );
        assert_eq!(parts(&nodes, &outputs, 1000), [[0, 1, 2, 3, 4, 5]]);

        let part = Part::cut(&nodes, outputs[3..4].to_vec());
        assert_eq!((part.nodes.len(), part.outputs[0].node), (6, 5));
    }
}
