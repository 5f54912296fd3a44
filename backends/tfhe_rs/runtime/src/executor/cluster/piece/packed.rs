//! The tables and intermediate values of packed lookups and wide sums, as a piece carries them.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use scytale_client::file::transit::{self, Digits};
use scytale_client::public_array::Excerpt;
use scytale_kernel::RotatedDigit;
use serde::{Deserialize, Serialize};

use crate::backend::{Addend, Handle, Packed, RowTree, Windows};
use crate::executor::task::Slot;
use crate::{KeyIdentity, PublicArray, Result};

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

    pub fn number(&mut self, rows: &RowTree) -> usize {
        let entry = self.numbers_by_address.entry(rows.table.address());
        let number = *entry.or_insert_with(|| {
            self.read.push((rows.table.clone(), Vec::new()));
            self.read.len() - 1
        });
        self.read[number].1.extend(rows.reach());
        number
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
