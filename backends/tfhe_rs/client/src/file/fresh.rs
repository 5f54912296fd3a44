//! Fresh digits, as runs that share a mask. A run spends no byte on a digit's tag or
//! position, so a large array takes little more than its bodies.

use serde::{Deserialize, Serialize};
use serde_bytes::{ByteArray, ByteBuf};

use super::payload::{from_bytes, to_bytes};
use crate::Parameters;
use crate::lwe::{FreshDigit, FreshMask};

const DIGIT_BYTES: usize = size_of::<u32>();
const BIT_BYTES: usize = size_of::<u64>();

#[derive(PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum MaskRecord {
    Seeded(ByteArray<16>),
    /// Its number among the compact masks.
    Compact(usize),
}

/// A mask, the first digit's position, and the bodies of each digit and its bits.
#[derive(Serialize, Deserialize)]
pub(super) struct Run(pub MaskRecord, usize, ByteBuf);

/// Gathers digits into as few runs as their masks and positions allow.
#[derive(Default)]
pub(super) struct RunWriter {
    pub runs: Vec<Run>,
    next_position: usize,
}

impl RunWriter {
    pub fn push(&mut self, mask: MaskRecord, digit: &FreshDigit) {
        match self.runs.last_mut() {
            Some(run) if run.0 == mask && digit.position == self.next_position => run.append(digit),
            _ => self.runs.push(Run::new(mask, digit)),
        }
        self.next_position = digit.position + 1 + digit.bits.len();
    }
}

impl Run {
    pub fn new(mask: MaskRecord, digit: &FreshDigit) -> Self {
        let mut run = Self(mask, digit.position, ByteBuf::new());
        run.append(digit);
        run
    }

    /// Its digits, which take the next `widths`, if they fill it and fit the set.
    pub fn digits(
        &self,
        mask: &FreshMask,
        widths: &mut impl Iterator<Item = usize>,
        parameters: &Parameters,
    ) -> Option<Vec<FreshDigit>> {
        let (mut position, mut rest, mut digits) = (self.1, &self.2[..], Vec::new());
        while !rest.is_empty() {
            let width = widths.next()?;
            let digit = FreshDigit {
                mask: mask.clone(),
                position,
                body: u32::from_le_bytes(rest.split_off(..DIGIT_BYTES)?.try_into().ok()?),
                bits: from_bytes(rest.split_off(..width * BIT_BYTES)?)?.into(),
            };
            digits.push(digit.fits(parameters).then_some(digit)?);
            position += 1 + width;
        }
        Some(digits)
    }

    /// Its digit, if it has just one.
    pub fn only_digit(&self, mask: &FreshMask, parameters: &Parameters) -> Option<FreshDigit> {
        let width = self.2.len().checked_sub(DIGIT_BYTES)? / BIT_BYTES;
        self.digits(mask, &mut [width].into_iter(), parameters)?
            .pop()
    }

    fn append(&mut self, digit: &FreshDigit) {
        self.2.extend(digit.body.to_le_bytes());
        self.2.extend(to_bytes(&digit.bits));
    }
}
