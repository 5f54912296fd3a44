//! What the tasks of a packed lookup or a wide sum hand to one another.
//!
//! Unlike digits and selectors, these are the same plain data on every back end.

use scytale_client::wide::{WideForm, simulated_sum, simulated_windows};
use scytale_kernel::RotatedDigit;
use serde::{Deserialize, Serialize};

use super::CpuDigit;
use crate::ciphertext::PortableDigit;
use crate::digit::{DigitType, folded};
use crate::{Parameters, Result};

/// An accumulator with many digits, as its words on the torus. In a simulation they
/// are its N phases. It never leaves the server: most of those digits are not the client's.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Packed(pub Vec<u64>);

/// A digit that a blind rotation has made ready to be added.
pub enum Addend {
    /// Its bits at each weight of the selector's gadget.
    Encrypted(RotatedDigit),
    /// Its value.
    Simulated(u8),
}

/// One digit of a sum's element, with the element's weight times the digit's place.
#[derive(Clone, Copy)]
pub struct Term<'a> {
    /// The digit.
    pub digit: TermDigit<'a>,
    /// Its number of bits.
    pub width: u8,
    /// Modulo 2^128.
    pub weight: u128,
    /// Whether its top bit counts negatively.
    pub is_signed: bool,
}

/// See [`Term`].
#[derive(Clone, Copy)]
pub enum TermDigit<'a> {
    /// A [fresh](PortableDigit::is_fresh) digit is added as it came.
    Fresh(&'a PortableDigit),
    /// Any other.
    Rotated(&'a Addend),
}

/// A wide sum.
pub enum Windows {
    /// Lowest first.
    Encrypted(Vec<CpuDigit>),
    /// Its value, of which only the low bits count.
    Simulated(u128),
}

impl Windows {
    pub(crate) fn import(windows: &[PortableDigit], parameters: &Parameters) -> Result<Self> {
        if let Ok(sum) = simulated_sum(windows) {
            return Ok(Self::Simulated(sum));
        }
        let round = |window: &PortableDigit| Ok(CpuDigit::from(&window.expand(parameters)?));
        let windows = windows.iter().map(round).collect::<Result<_>>();
        windows.map(Self::Encrypted)
    }

    /// A simulation has none.
    pub(crate) fn encrypted(&self) -> &[CpuDigit] {
        match self {
            Self::Encrypted(windows) => windows,
            Self::Simulated(_) => &[],
        }
    }

    pub(crate) fn export(&self) -> Vec<PortableDigit> {
        match self {
            Self::Encrypted(windows) => windows.iter().map(|each| each.widen().into()).collect(),
            Self::Simulated(sum) => simulated_windows(*sum),
        }
    }
}

/// A sum that is being taken apart.
#[derive(Clone, Copy)]
pub struct PartlyRead<'a> {
    /// The whole sum.
    pub windows: &'a Windows,
    /// What the digits that have been read take from later ones. The first step has none.
    pub lower: Option<&'a Packed>,
}

/// One step of taking a sum apart. Each reads one digit, from the lowest up.
#[derive(Clone, Serialize, Deserialize)]
pub struct ReadStep {
    /// That of the sum.
    pub form: WideForm,
    /// The width of the word to make, which may be more or less than the sum's.
    pub word_width: u32,
    /// The width of a full digit.
    pub digit_width: u32,
    /// How many digits have been read.
    pub position: u32,
}

impl ReadStep {
    /// The lowest bit of the digit.
    pub fn low_bit(&self) -> u32 {
        self.position * self.digit_width
    }

    /// The number of bits that its blind rotation reads.
    pub fn width(&self) -> u8 {
        (self
            .digit_width
            .min(self.form.layout.width() - self.low_bit())) as u8
    }

    /// Whether the word needs no later step.
    pub fn is_last(&self) -> bool {
        self.low_bit() + self.digit_width >= self.word_width.min(self.form.layout.width())
    }

    /// The lowest bit and the type of each digit that it gives the word. The last step
    /// gives the extension too.
    pub fn word_digits(&self) -> impl Iterator<Item = (u32, DigitType)> {
        let end = match self.is_last() {
            true => self.word_width,
            false => self.low_bit() + 1,
        };
        let lows = (self.low_bit()..end).step_by(self.digit_width as usize);
        lows.map(|low| {
            let width = self.digit_width.min(self.word_width - low) as u8;
            (low, folded(width, width))
        })
    }
}
