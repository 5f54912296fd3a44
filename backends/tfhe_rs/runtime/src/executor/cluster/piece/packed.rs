//! The tasks and values of packed lookups and wide sums, as they travel.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use scytale_client::file::transit::{self, Digits};
use scytale_client::lwe::WideLayout;
use scytale_client::public_array::Excerpt;
use scytale_client::wide::WideForm;
use scytale_kernel::RotatedDigit;
use serde::{Deserialize, Serialize};

use crate::backend::{Addend, Handle, Packed, ReadStep, RowLayout, RowTree, Windows};
use crate::executor::packed_work::{Element, PackedWork, Share};
use crate::executor::task::Slot;
use crate::lookup::Subtree;
use crate::network::{Node, Output};
use crate::{KeyIdentity, Parameters, PublicArray, Result};

/// A [`PackedWork`].
#[derive(Serialize, Deserialize)]
pub(super) enum PackedRecord {
    /// It starts with an index into the piece's tables.
    Rows(usize, RowLayout, Subtree),
    Gather(Vec<u32>),
    Pack(Vec<u32>),
    Network(Vec<Node>, Vec<Output>),
    Addend(u8),
    /// The windows' tops, the bias and the elements.
    Sum(Vec<u8>, u128, Vec<Element>),
    Hide(Vec<f64>),
    ImportSum,
    NextDigit(StepRecord),
    ReadDigit(StepRecord),
}

/// The windows' tops, the sum's signedness, the word's width and the position.
#[derive(Serialize, Deserialize)]
pub(super) struct StepRecord(Vec<u8>, bool, u32, u32);

/// The public tables of a piece, of which only the parts that it reads are sent.
#[derive(Default)]
pub(super) struct Tables {
    read: Vec<(PublicArray, Vec<Range<usize>>)>,
    numbers_by_address: HashMap<usize, usize>,
}

impl Tables {
    pub fn excerpts(self) -> Vec<Excerpt> {
        let read = self.read.into_iter();
        read.map(|(table, ranges)| table.excerpt(ranges)).collect()
    }

    fn number(&mut self, rows: &RowTree) -> usize {
        let entry = self.numbers_by_address.entry(rows.table.address());
        let number = *entry.or_insert_with(|| {
            self.read.push((rows.table.clone(), Vec::new()));
            self.read.len() - 1
        });
        self.read[number].1.extend(rows.reach());
        number
    }
}

impl PackedRecord {
    pub fn new(work: &PackedWork, tables: &mut Tables) -> Self {
        let record = |step: &ReadStep| {
            let WideForm { layout, is_signed } = &step.form;
            StepRecord(
                layout.tops().into(),
                *is_signed,
                step.word_width,
                step.position,
            )
        };
        match work.clone() {
            PackedWork::Rows(rows) => {
                Self::Rows(tables.number(&rows), (*rows.layout).clone(), rows.top)
            }
            PackedWork::Gather(positions) => Self::Gather(positions),
            PackedWork::Pack(positions) => Self::Pack(positions),
            PackedWork::Network(nodes, outputs) => Self::Network(nodes, outputs),
            PackedWork::Addend { width } => Self::Addend(width),
            PackedWork::Sum(share) => {
                Self::Sum(share.layout.tops().into(), share.bias, share.elements)
            }
            PackedWork::Hide(floods) => Self::Hide(floods),
            PackedWork::ImportSum => Self::ImportSum,
            PackedWork::NextDigit(step) => Self::NextDigit(record(&step)),
            PackedWork::ReadDigit(step) => Self::ReadDigit(record(&step)),
        }
    }

    /// `None` if it does not fit the tables or the set.
    pub fn work(&self, tables: &[PublicArray], parameters: &Parameters) -> Option<PackedWork> {
        let layout = |tops: &[u8]| WideLayout::new(parameters, tops.into());
        let step = |&StepRecord(ref tops, is_signed, word_width, position): &StepRecord| {
            let layout = layout(tops)?;
            Some(ReadStep {
                form: WideForm { layout, is_signed },
                word_width,
                digit_width: parameters.digit_width(),
                position,
            })
        };
        Some(match self {
            Self::Rows(number, layout, top) => PackedWork::Rows(RowTree {
                table: tables.get(*number)?.clone(),
                layout: Arc::new(layout.clone()),
                top: *top,
            }),
            Self::Gather(positions) => PackedWork::Gather(positions.clone()),
            Self::Pack(positions) => PackedWork::Pack(positions.clone()),
            Self::Network(nodes, outputs) => PackedWork::Network(nodes.clone(), outputs.clone()),
            Self::Addend(width) => PackedWork::Addend { width: *width },
            Self::Sum(tops, bias, elements) => PackedWork::Sum(Share {
                layout: layout(tops)?,
                bias: *bias,
                elements: elements.clone(),
            }),
            Self::Hide(floods) => PackedWork::Hide(floods.clone()),
            Self::ImportSum => PackedWork::ImportSum,
            Self::NextDigit(record) => PackedWork::NextDigit(step(record)?),
            Self::ReadDigit(record) => PackedWork::ReadDigit(step(record)?),
        })
    }
}

/// A value that is neither a digit, a selector nor a blind rotation.
#[derive(Serialize, Deserialize)]
pub(super) enum Intermediate {
    Packed(Packed),
    Addend(Vec<u32>),
    SimulatedAddend(u8),
    Windows(Digits),
}

impl Intermediate {
    /// `None` for a digit.
    pub fn of(slot: &Slot) -> Result<Option<Self>> {
        if let Ok(windows) = slot.intermediate::<Windows>() {
            return Ok(Some(Self::Windows(Digits::pack(&windows.export())?)));
        }
        Ok(match slot.intermediate() {
            Ok(Addend::Encrypted(digit)) => Some(Self::Addend(digit.as_words().into())),
            Ok(Addend::Simulated(value)) => Some(Self::SimulatedAddend(*value)),
            Err(_) => slot.intermediate().ok().cloned().map(Self::Packed),
        })
    }

    pub fn into_handle(self, key: &KeyIdentity) -> Result<Handle> {
        Ok(match self {
            Self::Packed(packed) => Arc::new(packed),
            Self::Addend(words) => {
                let digit = RotatedDigit::from_words(key.parameters(), words);
                let digit = digit.ok_or_else(|| transit::malformed("an addend has the wrong size"));
                Arc::new(Addend::Encrypted(digit?))
            }
            Self::SimulatedAddend(value) => Arc::new(Addend::Simulated(value)),
            Self::Windows(windows) => {
                Arc::new(Windows::import(&windows.unpack(key)?, key.parameters())?)
            }
        })
    }
}
