//! Tables and networks as plain data, which may be `static`.

use std::borrow::Cow;

use serde::{Deserialize, Deserializer, Serialize};

use scytale_client::ensure;

use crate::Int;
use crate::digit::{DigitType, MAX_SCALE};

/// The constant part of a `cggi.vertical_packing`.
#[derive(Clone, Copy, Debug)]
pub struct Table<'a> {
    /// The result's type.
    pub digit: DigitType,
    /// The result's value in each row.
    pub rows: &'a [u8],
}

/// The body of a `cggi.network`.
#[derive(Clone, Copy, Debug)]
pub struct Network<'a> {
    /// The accumulators, each after those that it reads.
    pub nodes: &'a [Node],
    /// The sample extractions.
    pub outputs: &'a [Output],
}

/// One accumulator of a network. Each variant has a function of the same name,
/// which explains its fields.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Node {
    /// See [`polynomial`].
    Polynomial(
        #[serde(serialize_with = "serde_bytes::serialize", deserialize_with = "bytes")]
        Cow<'static, [u8]>,
        u8,
    ),
    /// See [`embed`].
    Embed(u32),
    /// See [`cmux`].
    Cmux(u32, u32, u32),
    /// See [`rotate`].
    Rotate(u32, i32),
    /// See [`rotate_if`].
    RotateIf(u32, u32, i32),
    /// See [`rotate_by`]. A back end never meets it.
    RotateBy(u32, u32),
    /// See [`rotate_if_by`]. A back end never meets it.
    RotateIfBy(u32, u32, u32),
    /// See [`combine`].
    Combine(Cow<'static, [(i32, u32)]>),
}

/// One result of a network.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Output {
    /// The accumulator to extract from.
    pub node: u32,
    /// The coefficient to extract.
    pub coefficient: u32,
    /// The result's type.
    pub digit: DigitType,
}

/// A constant whose first coefficients are `numerators` / 2^`scale`.
pub const fn polynomial(numerators: &'static [u8], scale: u8) -> Node {
    Node::Polynomial(Cow::Borrowed(numerators), scale)
}

/// One of the network's digits as coefficient 0, with garbage in the others.
pub const fn embed(digit: u32) -> Node {
    Node::Embed(digit)
}

/// One of two earlier nodes, as one of the network's selectors chooses.
pub const fn cmux(selector: u32, if_false: u32, if_true: u32) -> Node {
    Node::Cmux(selector, if_false, if_true)
}

/// An earlier node times X^-`amount`.
pub const fn rotate(node: u32, amount: i32) -> Node {
    Node::Rotate(node, amount)
}

/// An earlier node, times X^-`amount` if the selector is set.
pub const fn rotate_if(selector: u32, node: u32, amount: i32) -> Node {
    Node::RotateIf(selector, node, amount)
}

/// As [`rotate`], by one of the network's public amounts.
pub const fn rotate_by(node: u32, amount: u32) -> Node {
    Node::RotateBy(node, amount)
}

/// As [`rotate_if`], by one of the network's public amounts. An amount of 0 is free.
pub const fn rotate_if_by(selector: u32, node: u32, amount: u32) -> Node {
    Node::RotateIfBy(selector, node, amount)
}

/// A sum of earlier nodes. Each term is a weight and a node.
pub const fn combine(terms: &'static [(i32, u32)]) -> Node {
    Node::Combine(Cow::Borrowed(terms))
}

/// A node's coefficient as a digit.
pub const fn output(node: u32, coefficient: u32, digit: DigitType) -> Output {
    Output {
        node,
        coefficient,
        digit,
    }
}

fn bytes<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Cow<'static, [u8]>, D::Error> {
    serde_bytes::deserialize(deserializer).map(Cow::Owned)
}

impl Node {
    /// Whether it takes an external product under a secret selector.
    pub(crate) fn is_cmux(&self) -> bool {
        matches!(self, Self::Cmux(..) | Self::RotateIf(..))
    }

    /// The nodes that this one reads.
    pub fn sources(&self) -> impl Iterator<Item = u32> {
        let (direct, terms): (_, &[_]) = match self {
            Self::Polynomial(..) | Self::Embed(_) => ([None, None], &[]),
            Self::Cmux(_, if_false, if_true) => ([Some(*if_false), Some(*if_true)], &[]),
            Self::Rotate(node, _)
            | Self::RotateIf(_, node, _)
            | Self::RotateBy(node, _)
            | Self::RotateIfBy(_, node, _) => ([Some(*node), None], &[]),
            Self::Combine(terms) => ([None, None], terms),
        };
        let combined = terms.iter().map(|&(_, node)| node);
        direct.into_iter().flatten().chain(combined)
    }
}

/// The same nodes, with each public amount put in as a constant. They must have been checked.
pub(crate) fn with_amounts<'a>(
    nodes: &'a [Node],
    amounts: &[&Int],
    polynomial_size: usize,
) -> Cow<'a, [Node]> {
    if amounts.is_empty() {
        return Cow::Borrowed(nodes);
    }
    let reduce = |amount: &&Int| amount.low_signed().rem_euclid(2 * polynomial_size as i64) as i32;
    let amounts: Vec<_> = amounts.iter().map(reduce).collect();
    let fixed = nodes.iter().map(|node| match *node {
        Node::RotateBy(source, at) => Node::Rotate(source, amounts[at as usize]),
        Node::RotateIfBy(selector, source, at) => match amounts[at as usize] {
            0 => Node::Rotate(source, 0),
            amount => Node::RotateIf(selector, source, amount),
        },
        _ => node.clone(),
    });
    fixed.collect()
}

/// How many operands of each kind a network has.
#[derive(Clone, Copy)]
pub(crate) struct Arity {
    pub selectors: usize,
    pub digits: usize,
    pub amounts: usize,
}

impl Table<'_> {
    pub(crate) fn check(self, selectors: usize) -> Result<(), String> {
        self.digit.check()?;
        let rows = self.rows.len();
        ensure!(
            rows.is_power_of_two() && rows.ilog2() as usize == selectors,
            "a table on {selectors} selectors needs 2^{selectors} rows, not {rows}"
        );
        let (width, largest) = (self.digit.width, self.rows.iter().copied().max());
        let largest = u32::from(largest.unwrap_or(0));
        ensure!(
            largest >> width == 0,
            "the table's value {largest} does not fit in {width} bits"
        );
        Ok(())
    }
}

impl Network<'_> {
    pub(crate) fn check(self, arity: Arity, polynomial_size: usize) -> Result<(), String> {
        for (index, node) in self.nodes.iter().enumerate() {
            let reads = |kind: &str, at: u32, count: usize| {
                ensure!(
                    (at as usize) < count,
                    "node {index} reads {kind} {at} of {count}"
                );
                Ok(())
            };
            ensure!(
                node.sources().all(|source| (source as usize) < index),
                "node {index} reads a node that does not come before it"
            );
            match *node {
                Node::Polynomial(ref numerators, scale) => {
                    let length = numerators.len();
                    ensure!(
                        length <= polynomial_size,
                        "node {index} has {length} coefficients, but a polynomial has {polynomial_size}"
                    );
                    ensure!(
                        scale <= MAX_SCALE,
                        "node {index} has the scale {scale}, but the limit is {MAX_SCALE}"
                    );
                }
                Node::Embed(digit) => reads("digit", digit, arity.digits)?,
                Node::Cmux(selector, ..) | Node::RotateIf(selector, ..) => {
                    reads("selector", selector, arity.selectors)?;
                }
                Node::RotateBy(_, amount) => reads("amount", amount, arity.amounts)?,
                Node::RotateIfBy(selector, _, amount) => {
                    reads("selector", selector, arity.selectors)?;
                    reads("amount", amount, arity.amounts)?;
                }
                Node::Rotate(..) | Node::Combine(_) => {}
            }
        }
        let nodes = self.nodes.len();
        for output in self.outputs {
            let (node, coefficient) = (output.node as usize, output.coefficient as usize);
            ensure!(node < nodes, "an output reads node {node} of {nodes}");
            ensure!(
                coefficient < polynomial_size,
                "an output reads coefficient {coefficient} of {polynomial_size}"
            );
            output.digit.check()?;
        }
        Ok(())
    }
}
