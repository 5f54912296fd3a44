//! The tasks of packed lookups and wide sums, and how each is handed to a back end.

use std::any::Any;
use std::sync::Arc;

use scytale_client::lwe::WideLayout;
use serde::{Deserialize, Serialize};

use super::randomizer::Randomizer;
use super::task::Slot;
use crate::backend::{
    Addend, AnyWorker, Choice, Extracted, PackedWorker, PartlyRead, ReadStep, RowTree, Term,
    TermDigit, Windows,
};
use crate::ciphertext::PortableDigit;
use crate::digit::canonical_digits;
use crate::network::{Network, Node, Output};
use crate::{Error, Parameters, Result};

// What work takes as long as, in external products. The compiler's estimates are finer.
/// A CMUX of a public table, half of which choose between constants.
const ROW_PRODUCT_COST: f64 = 0.78;
/// One digit in one window.
const FRESH_TERM_COST: f64 = 0.004;
const ROTATED_TERM_COST: f64 = 0.04;
/// Clearing an accumulator but for one digit. Each further digit takes about one more.
const LONE_TRACE_COST: f64 = 8.0;
/// One fresh zero.
const ZERO_COST: f64 = 2.0;

/// Each variant says what its task's digit operands are.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum PackedWork {
    /// A subtree of a public table. It has none. A cluster's piece sends the table apart.
    #[serde(skip)]
    Rows(RowTree),
    /// The accumulator that some digits lie in, at these coefficients, from those digits.
    Gather(Vec<u32>),
    /// A new one with its digits at these coefficients, and zeros in the others.
    Pack(Vec<u32>),
    /// A network on digits and accumulators, whose outputs from one node share their mask.
    Network(Vec<Node>, Vec<Output>),
    /// An addend from a blind rotation. It has none.
    Addend { width: u8 },
    /// The windows of a share, from its elements' digits and addends, then other shares.
    Sum(Share),
    /// The windows of a sum, each under a fresh mask and noise of this variance.
    Hide(Vec<f64>),
    /// The windows of an argument.
    ImportSum,
    /// The digit to rotate next, from the windows and the digits that have been read, if any.
    NextDigit(ReadStep),
    /// From its blind rotation and the same operands: digits of the word, and then all
    /// that have been read.
    ReadDigit(ReadStep),
}

/// Some terms of a sum.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Share {
    pub layout: WideLayout,
    pub bias: u128,
    pub elements: Vec<Element>,
}

#[derive(Clone, Copy, Serialize, Deserialize)]
pub(super) struct Element {
    pub weight: u128,
    pub width: u32,
    pub is_signed: bool,
}

impl PackedWork {
    /// About how long it takes, in external products.
    pub fn cost(&self, operands: &[Slot]) -> f64 {
        match self {
            Self::Rows(rows) => ROW_PRODUCT_COST * rows.products() as f64,
            Self::Network(nodes, _) => nodes.iter().filter(|node| node.is_cmux()).count() as f64,
            Self::Sum(share) => {
                let cost = |slot: &Slot| match slot.is_fresh() {
                    true => FRESH_TERM_COST,
                    false => ROTATED_TERM_COST,
                };
                let terms: f64 = operands.iter().map(cost).sum();
                share.layout.tops().len() as f64 * terms
            }
            Self::Hide(floods) => ZERO_COST * floods.len() as f64,
            Self::Gather(_) => ZERO_COST,
            Self::Pack(positions) => LONE_TRACE_COST + positions.len() as f64,
            Self::ReadDigit(step) => step.width().into(),
            Self::Addend { .. } | Self::ImportSum | Self::NextDigit(_) => 0.0,
        }
    }

    /// The memory of what it holds.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Network(nodes, _) => size_of_val(&nodes[..]),
            Self::Sum(share) => size_of_val(&share.elements[..]),
            _ => 0,
        }
    }

    /// How many results it has.
    pub fn results(&self) -> usize {
        match self {
            Self::Network(_, outputs) => outputs.len(),
            Self::ReadDigit(step) => step.word_digits().count() + 1,
            _ => 1,
        }
    }

    /// Whether work that came from another process can run on this set.
    pub fn fits(&self, parameters: &Parameters) -> bool {
        match self {
            Self::Sum(share) => share.layout.fits(parameters),
            Self::NextDigit(step) | Self::ReadDigit(step) => {
                step.form.layout.fits(parameters) && step.digit_width == parameters.digit_width()
            }
            _ => true,
        }
    }

    /// Work that reads a blind rotation has it in place of a selector.
    pub fn execute(
        &self,
        selectors: &[Choice],
        operands: &[Slot],
        randomizer: &Randomizer,
        worker: &mut AnyWorker<'_>,
    ) -> Result<Extracted> {
        let worker = worker.packed()?;
        let read = || Slot::read_all(operands);
        let given = || operands.iter().map(Slot::given).collect::<Option<Vec<_>>>();
        let rotation = || match selectors {
            [Choice::Secret(rotation)] => Ok(rotation),
            _ => Err(missing_operand()),
        };
        match self {
            Self::Rows(rows) => {
                let (packed, external_products) = worker.choose_rows(rows, selectors)?;
                Ok(Extracted::new([packed], external_products))
            }
            Self::Gather(positions) => {
                let backend = randomizer.backend();
                let digits = operands.iter().map(|slot| slot.smallest_form(backend));
                let digits = digits.collect::<Result<Vec<_>>>()?;
                let packed = worker.gather(&at_positions(positions, &digits))?;
                Ok(only(match given() {
                    Some(_) => randomizer.randomize_packed(packed),
                    None => packed,
                }))
            }
            Self::Pack(positions) => {
                let digits = operands.iter().map(Slot::read_once);
                let digits = digits.collect::<Result<Vec<_>>>()?;
                worker.pack(&at_positions(positions, &digits)).map(only)
            }
            Self::Network(nodes, outputs) => {
                let made =
                    worker.packed_network(Network { nodes, outputs }, selectors, &read()?)?;
                let digits = made.digits.into_iter().map(|digit| randomizer.hold(digit));
                Ok(Extracted {
                    digits: digits.collect::<Result<_>>()?,
                    external_products: made.external_products,
                })
            }
            Self::Addend { width } => worker.addend(rotation()?, *width).map(only),
            Self::Sum(share) => Ok(only(share.add(
                operands,
                randomizer.parameters(),
                worker,
            )?)),
            Self::Hide(floods) => Ok(only(randomizer.hide(sum_of(operands)?.windows, floods)?)),
            Self::ImportSum => {
                let windows = given().ok_or_else(missing_operand)?;
                randomizer.import_sum(&windows).map(only)
            }
            Self::NextDigit(step) => Ok(Extracted {
                digits: vec![worker.next_digit(step, sum_of(operands)?)?],
                external_products: 0,
            }),
            Self::ReadDigit(step) => {
                let (mut made, lower) = worker.read_digit(step, sum_of(operands)?, rotation()?)?;
                made.digits.push(Arc::new(lower));
                Ok(made)
            }
        }
    }
}

impl Share {
    fn add(
        &self,
        operands: &[Slot],
        parameters: &Parameters,
        worker: &mut dyn PackedWorker,
    ) -> Result<Windows> {
        let (mut operands, mut terms) = (operands.iter(), Vec::with_capacity(operands.len()));
        for element in &self.elements {
            let mut low = 0;
            for ty in canonical_digits(element.width, parameters) {
                let slot = operands.next().ok_or_else(missing_operand)?;
                terms.push(Term {
                    digit: match slot.given().filter(|digit| PortableDigit::is_fresh(digit)) {
                        Some(fresh) => TermDigit::Fresh(fresh),
                        None => TermDigit::Rotated(slot.intermediate::<Addend>()?),
                    },
                    width: ty.width,
                    weight: element.weight << low,
                    is_signed: element.is_signed && low + u32::from(ty.width) == element.width,
                });
                low += u32::from(ty.width);
            }
        }
        let shares: Result<Vec<_>> = operands.map(Slot::intermediate).collect();
        worker.wide_sum(&self.layout, self.bias, &terms, &shares?)
    }
}

fn at_positions<'a, T>(positions: &[u32], digits: &'a [T]) -> Vec<(usize, &'a T)> {
    (positions.iter().map(|&at| at as usize).zip(digits)).collect()
}

fn sum_of(operands: &[Slot]) -> Result<PartlyRead<'_>> {
    let (windows, lower) = operands.split_first().ok_or_else(missing_operand)?;
    Ok(PartlyRead {
        windows: windows.intermediate()?,
        lower: lower.first().map(Slot::intermediate).transpose()?,
    })
}

fn only(value: impl Any + Send + Sync) -> Extracted {
    Extracted::new([value], 0)
}

fn missing_operand() -> Error {
    Error::Backend("a task lacks an operand".into())
}
