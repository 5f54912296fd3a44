//! Networks for a back end that works on one accumulator at a time.
//!
//! The walk takes public branches in the clear, skips what no output needs, and
//! frees each accumulator at its last use.

use std::any::Any;
use std::rc::Rc;

use super::{Choice, Extracted, Handle, reveal};
use crate::Result;
use crate::digit::Phase;
use crate::network::{Network, Node};

/// The arithmetic on accumulators that [`walk_network`] needs.
pub trait Accumulators {
    /// An LWE ciphertext.
    type Digit: Any + Send + Sync;
    /// A GGSW ciphertext.
    type Selector: Any;
    /// A GLWE ciphertext.
    type Accumulator: Clone;

    /// N, the number of coefficients.
    fn polynomial_size(&self) -> usize;

    /// A noiseless accumulator from its first coefficients; the rest are zero.
    fn polynomial(&mut self, coefficients: impl Iterator<Item = Phase>) -> Self::Accumulator;

    /// An accumulator whose coefficient 0 is the digit.
    fn embed(&mut self, digit: &Self::Digit) -> Self::Accumulator;

    /// Chooses in one external product. `if_false` can serve as the result.
    fn cmux(
        &mut self,
        selector: &Self::Selector,
        if_false: Self::Accumulator,
        if_true: &Self::Accumulator,
    ) -> Self::Accumulator;

    /// Multiplies by X^-`amount`, where `amount` < 2N.
    fn rotate(&mut self, accumulator: &Self::Accumulator, amount: usize) -> Self::Accumulator;

    /// Rotates if the selector is set, in one external product.
    fn rotate_if(
        &mut self,
        selector: &Self::Selector,
        accumulator: Self::Accumulator,
        amount: usize,
    ) -> Self::Accumulator {
        let rotated = self.rotate(&accumulator, amount);
        self.cmux(selector, accumulator, &rotated)
    }

    /// The weighted sum of the terms, which may be none.
    fn combine(&mut self, terms: &[(i32, &Self::Accumulator)]) -> Self::Accumulator;

    /// One coefficient, below N, as a digit.
    fn extract(&mut self, accumulator: &Self::Accumulator, coefficient: usize) -> Self::Digit;
}

/// Evaluates the nodes that the outputs need, in order.
pub fn walk_network<A: Accumulators>(
    engine: &mut A,
    network: Network<'_>,
    selectors: &[Choice],
    digits: &[Handle],
) -> Result<Extracted> {
    let embed = |engine: &mut A, position: usize| Ok(engine.embed(reveal(&digits[position])?));
    let extract = |engine: &mut A, _, from: &A::Accumulator, at| engine.extract(from, at);
    let made = walk_with(engine, network, selectors, embed, extract)?;
    Ok(Extracted::new(made.digits, made.external_products))
}

/// As [`walk_network`], for any inputs and outputs. `extract` gets a node's number, its
/// accumulator and a coefficient, and meets the outputs of one node together.
pub(super) fn walk_with<A: Accumulators, D>(
    engine: &mut A,
    network: Network<'_>,
    selectors: &[Choice],
    mut embed: impl FnMut(&mut A, usize) -> Result<A::Accumulator>,
    mut extract: impl FnMut(&mut A, usize, &A::Accumulator, usize) -> D,
) -> Result<Extracted<D>> {
    let selectors = Choice::map_all(selectors, reveal::<A::Selector>)?;
    let mut live = LiveAccumulators::new(network, &selectors);
    let period = 2 * engine.polynomial_size() as i64;
    let reduce = |amount: i32| i64::from(amount).rem_euclid(period) as usize;

    // An output is extracted as soon as its node exists, to free that node.
    let mut outputs: Vec<_> = network.outputs.iter().enumerate().collect();
    outputs.sort_by_key(|(_, output)| output.node);
    let mut outputs = outputs.into_iter().peekable();
    let mut results: Vec<_> = network.outputs.iter().map(|_| None).collect();
    let mut external_products = 0;

    for (index, node) in network.nodes.iter().enumerate() {
        if live.uses[index] == 0 {
            continue;
        }
        live.values[index] = Some(match *node {
            Node::Polynomial(ref numerators, scale) => {
                let phases = numerators.iter().map(|&n| Phase::new(n.into(), scale));
                Rc::new(engine.polynomial(phases))
            }
            Node::Embed(digit) => Rc::new(embed(engine, digit as usize)?),
            Node::Cmux(selector, if_false, if_true) => match selectors[selector as usize] {
                Choice::Public(bit) => live.read(if bit { if_true } else { if_false }),
                Choice::Secret(selector) => {
                    external_products += 1;
                    let if_true = live.read(if_true);
                    let if_false = Rc::unwrap_or_clone(live.read(if_false));
                    Rc::new(engine.cmux(selector, if_false, &if_true))
                }
            },
            Node::Rotate(source, 0) => live.read(source),
            Node::Rotate(source, amount) => {
                Rc::new(engine.rotate(&live.read(source), reduce(amount)))
            }
            Node::RotateIf(selector, source, amount) => {
                let source = live.read(source);
                match selectors[selector as usize] {
                    Choice::Public(false) => source,
                    Choice::Public(true) => Rc::new(engine.rotate(&source, reduce(amount))),
                    Choice::Secret(selector) => {
                        external_products += 1;
                        let source = Rc::unwrap_or_clone(source);
                        Rc::new(engine.rotate_if(selector, source, reduce(amount)))
                    }
                }
            }
            Node::RotateBy(..) | Node::RotateIfBy(..) => {
                unreachable!("the executor puts in every public amount")
            }
            Node::Combine(ref terms) => {
                let held: Vec<_> = terms.iter().map(|&(w, at)| (w, live.read(at))).collect();
                let terms: Vec<_> = held.iter().map(|(w, value)| (*w, &**value)).collect();
                Rc::new(engine.combine(&terms))
            }
        });
        while let Some((position, output)) = outputs.next_if(|(_, o)| o.node as usize == index) {
            let (accumulator, at) = (live.read(output.node), output.coefficient as usize);
            results[position] = Some(extract(engine, index, &accumulator, at));
        }
    }
    Ok(Extracted {
        digits: results.into_iter().flatten().collect(),
        external_products,
    })
}

/// Each node's accumulator, and how many reads of it are still to come.
struct LiveAccumulators<T> {
    values: Vec<Option<Rc<T>>>,
    uses: Vec<usize>,
}

impl<T> LiveAccumulators<T> {
    fn new<S: Copy>(network: Network<'_>, selectors: &[Choice<S>]) -> Self {
        let mut uses = vec![0; network.nodes.len()];
        for output in network.outputs {
            uses[output.node as usize] += 1;
        }
        for (index, node) in network.nodes.iter().enumerate().rev() {
            if uses[index] == 0 {
                continue;
            }
            if let Node::Cmux(selector, if_false, if_true) = *node
                && let Choice::Public(bit) = selectors[selector as usize]
            {
                uses[if bit { if_true } else { if_false } as usize] += 1;
            } else {
                node.sources().for_each(|source| uses[source as usize] += 1);
            }
        }
        Self {
            values: vec![None; uses.len()],
            uses,
        }
    }

    fn read(&mut self, node: u32) -> Rc<T> {
        let node = node as usize;
        self.uses[node] -= 1;
        let value = match self.uses[node] {
            0 => self.values[node].take(),
            _ => self.values[node].clone(),
        };
        value.expect("a node is evaluated before its readers")
    }
}
