//! The message that a worker gets, called a piece: its inputs, its tasks, and which digits
//! and blind rotations to send back.

mod packed;
mod runner;
mod writer;

pub(super) use writer::{Item, write};

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::backend::{Choice, RowLayout};
use crate::ciphertext::PortableDigit;
use crate::digit::{DigitType, Phase};
use crate::executor::Statistics;
use crate::executor::packed_work::PackedWork;
use crate::executor::randomizer::Randomizer;
use crate::executor::task::Slot;
use crate::keys::ReadyKey;
use crate::lookup::Subtree;
use crate::network::{Node, Output};
use crate::{KeyIdentity, Result};
use packed::Intermediate;
use scytale_client::file::transit::{self, Digits};
use scytale_client::public_array::Excerpt;

/// A digit, a blind rotation, a selector or an intermediate value. Values are numbered in the
/// order that steps make them.
type Value = usize;

#[derive(Default, Serialize, Deserialize)]
struct Plan<'a> {
    networks: Vec<Cow<'a, [Node]>>,
    tables: Vec<Excerpt>,
    steps: Vec<Step>,
    wanted_digits: Vec<Value>,
    wanted_rotations: Vec<Value>,
}

#[derive(Serialize, Deserialize)]
enum Step {
    /// One of the digits or intermediate values that come with the piece.
    Input(usize),
    /// A blind rotation that another piece ran.
    Rotation(ByteBuf),
    /// A digit, its width, and the bits to make selectors of, which may be none. Its first
    /// value is its blind rotation, unless the digit is fresh and has none.
    Bootstrap(Value, u8, Vec<u8>),
    /// The same, from a blind rotation. Its values are only the selectors.
    Conversion(Value, u8, Vec<u8>),
    /// The work, its selectors and its digits.
    Leveled(WorkRecord, Vec<Choice<Value>>, Vec<Value>),
}

#[derive(Serialize, Deserialize)]
enum WorkRecord {
    Linear(Vec<i32>, Phase),
    Table(DigitType, ByteBuf),
    /// An index into the networks, and the outputs.
    Network(usize, Vec<Output>),
    /// An index into the tables, and the part of that one's tree.
    Rows(usize, RowLayout, Subtree),
    /// Any other step of a lookup or a sum.
    Packed(PackedWork),
}

/// The wanted digits and rotations, and the work that the piece took.
type Reply = (Cargo, Vec<ByteBuf>, Statistics);

/// Digits, and intermediate values with their places among those.
#[derive(Serialize, Deserialize)]
struct Cargo(Digits, BTreeMap<usize, Intermediate>);

impl Cargo {
    fn pack(key: &ReadyKey, slots: &[Slot]) -> Result<Self> {
        let (mut digits, mut others) = (Vec::new(), BTreeMap::new());
        for (place, slot) in slots.iter().enumerate() {
            match Intermediate::of(slot)? {
                Some(other) => drop(others.insert(place, other)),
                None => digits.push(slot.smallest_form(&*key.backend)?),
            }
        }
        Ok(Self(Digits::pack(&digits)?, others))
    }

    /// `digit` makes the slot of one among the digits.
    fn unpack(
        self,
        key: &KeyIdentity,
        digit: impl Fn(&Arc<[PortableDigit]>, usize) -> Result<Slot>,
    ) -> Result<Vec<Slot>> {
        let (digits, mut others): (Arc<[_]>, _) = (self.0.unpack(key)?.into(), self.1);
        let (count, mut positions) = (digits.len() + others.len(), 0..digits.len());
        let slot = |place| match (others.remove(&place), &mut positions) {
            (Some(other), _) => other.into_handle(key).map(Slot::holding),
            (None, positions) => {
                let missing = || transit::malformed("a value has no place");
                digit(&digits, positions.next().ok_or_else(missing)?)
            }
        };
        (0..count).map(slot).collect()
    }
}

/// The slots that a piece's reply is to fill.
pub(super) struct Awaited {
    digits: Vec<Slot>,
    rotations: Vec<Slot>,
}

/// Returns the work that the piece took.
pub(super) fn read_reply(
    key: &ReadyKey,
    randomizer: &Randomizer,
    reply: &[u8],
    awaited: &Awaited,
) -> Result<Statistics> {
    let (digits, rotations, statistics): Reply = transit::open(&key.identity, reply)?;
    let hold = |digits: &Arc<[PortableDigit]>, at: usize| {
        randomizer.hold(digits[at].clone()).map(Slot::holding)
    };
    let digits = digits.unpack(&key.identity, hold)?;
    if (digits.len(), rotations.len()) != (awaited.digits.len(), awaited.rotations.len()) {
        return Err(transit::malformed("it has the wrong number of results"));
    }
    for (slot, digit) in awaited.digits.iter().zip(digits) {
        slot.fill_from(&digit);
    }
    for (slot, rotation) in awaited.rotations.iter().zip(rotations) {
        fill_rotation(key, slot, &rotation)?;
    }
    Ok(statistics)
}

fn pack_rotation(key: &ReadyKey, slot: &Slot) -> Result<ByteBuf> {
    let words = key.backend.export_rotation(&slot.read()?)?;
    Ok(Vec::from_iter(words.into_iter().flat_map(u64::to_le_bytes)).into())
}

fn fill_rotation(key: &ReadyKey, slot: &Slot, bytes: &[u8]) -> Result<()> {
    let words = bytes.as_chunks().0.iter().copied().map(u64::from_le_bytes);
    let rotation = key.backend.import_rotation(words.collect());
    slot.fill(rotation.ok_or_else(|| transit::malformed("a rotation has the wrong size"))?);
    Ok(())
}
