//! Runs a large network as several tasks, where its outputs share no CMUX.
//!
//! A read from an array is one tree for each digit of the result, say. The parts
//! keep the network's nodes, and a back end skips those that its outputs don't need.

use super::task::Work;
use super::{Digit, Run, Selector};
use crate::network::{Node, Output};

/// A part of fewer CMUXes is not worth a task.
const MIN_PART: usize = 64;
const PARTS_PER_THREAD: usize = 8;
/// Each part passes over all the nodes.
const MAX_PARTS: usize = 64;

impl<'a> Run<'a> {
    pub(crate) fn submit_network(
        &self,
        nodes: &'a [Node],
        outputs: Vec<Output>,
        selectors: &[&Selector],
        digits: &[&Digit],
    ) -> Vec<Digit> {
        let submit = |outputs: Vec<Output>, selectors: &[&Selector], digits: &[&Digit]| {
            let types: Vec<_> = outputs.iter().map(|output| output.digit).collect();
            self.submit_leveled(Work::Network(nodes, outputs), selectors, digits, &types)
        };
        // After a failure the nodes may be unsound.
        let threads = self.threads();
        if threads == 1 || nodes.len() < 2 * MIN_PART || outputs.len() < 2 || !self.step() {
            return submit(outputs, selectors, digits);
        }

        let mut results = vec![Digit::default(); outputs.len()];
        let unread = Selector::default();
        for part in parts(nodes, &outputs, MAX_PARTS.min(PARTS_PER_THREAD * threads)) {
            let own: Vec<_> = part.iter().map(|&position| outputs[position]).collect();
            // A part waits only for the operands that it reads.
            let mut own_selectors = vec![&unread; selectors.len()];
            let mut own_digits = Vec::new();
            for node in needed_nodes(nodes, &own) {
                match *node {
                    Node::Cmux(at, ..) | Node::RotateIf(at, ..) => {
                        own_selectors[at as usize] = selectors[at as usize];
                    }
                    Node::Embed(at) => {
                        own_digits.resize(digits.len(), digits[at as usize]);
                        own_digits[at as usize] = digits[at as usize];
                    }
                    _ => {}
                }
            }
            for (position, digit) in part
                .into_iter()
                .zip(submit(own, &own_selectors, &own_digits))
            {
                results[position] = digit;
            }
        }
        results
    }
}

/// The nodes that the outputs depend on, last first.
pub(super) fn needed_nodes<'n>(
    nodes: &'n [Node],
    outputs: &[Output],
) -> impl Iterator<Item = &'n Node> + use<'n> {
    let mut needed = vec![false; nodes.len()];
    for output in outputs {
        needed[output.node as usize] = true;
    }
    let backwards = nodes.iter().enumerate().rev();
    backwards.filter_map(move |(index, node)| {
        needed[index].then(|| {
            node.sources()
                .for_each(|source| needed[source as usize] = true);
            node
        })
    })
}

fn is_cmux(node: &Node) -> bool {
    matches!(node, Node::Cmux(..) | Node::RotateIf(..))
}

/// The outputs' positions, in about `count` parts of equal work that share no CMUX.
fn parts(nodes: &[Node], outputs: &[Output], count: usize) -> Vec<Vec<usize>> {
    // Disjoint sets, each of which is named by its last node. What comes before
    // any CMUX is cheap to repeat, and joins no set.
    let mut parents: Vec<_> = (0..nodes.len()).collect();
    let mut cmuxes: Vec<_> = nodes
        .iter()
        .map(|node| usize::from(is_cmux(node)))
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

    let total = nodes.iter().filter(|node| is_cmux(node)).count();
    let target = MIN_PART.max(total / count);
    let mut part_of_set = vec![None; nodes.len()];
    let (mut parts, mut last_size) = (vec![Vec::new()], 0);
    for (position, output) in outputs.iter().enumerate() {
        let set = find(&mut parents, output.node as usize);
        let part = *part_of_set[set].get_or_insert_with(|| {
            if last_size >= target {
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
        assert_eq!(parts(&nodes, &outputs, 16), [&[0, 2, 5][..], &[1], &[3, 4]]);
        assert_eq!(parts(&nodes, &outputs, 1), [[0, 1, 2, 3, 4, 5]]);
        assert_eq!(needed_nodes(&nodes, &outputs[3..4]).count(), 6);
    }
}
