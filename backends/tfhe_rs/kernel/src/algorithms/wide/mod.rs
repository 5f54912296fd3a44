//! Sums with public weights, by additions alone.
//!
//! Each bit of an addend is a ciphertext at a few scales, which make a gadget. A window
//! takes the bit times its weight over 2^top, and so needs that multiplier rounded and
//! decomposed by the gadget. Both are done at random, with mean zero. The terms' errors are
//! then independent, and the window's noise is no linear function of the weights.

mod dither;
mod fresh;
mod reader;
mod rotated;

use std::cmp::Ordering;
use std::iter::zip;
use std::sync::Arc;

use scytale_client::lwe::Entropy;

use crate::{Digit, FreshDigit, FreshMask, ServerKey, WideLayout};
use dither::Dither;
use fresh::MaskMultiplier;
pub use reader::WideReader;
pub use rotated::RotatedDigit;
use rotated::RotatedSum;

/// A canonical digit whose bits can be added.
#[derive(Clone, Copy, Debug)]
pub enum Addend<'a> {
    /// One that was encrypted honestly. Nothing forces its bits to be 0 or 1.
    Fresh(&'a FreshDigit),
    /// Any other.
    Rotated(&'a RotatedDigit),
}

/// A digit's value times a public weight.
#[derive(Clone, Copy, Debug)]
pub struct Term<'a> {
    /// The digit.
    pub addend: Addend<'a>,
    /// Modulo 2^128.
    pub weight: u128,
    /// Whether the digit's top bit counts as negative.
    pub is_signed: bool,
}

impl Term<'_> {
    /// The weight of one bit of a digit that has `width`.
    fn bit_weight(&self, bit: usize, width: usize) -> u128 {
        match self.is_signed && bit + 1 == width {
            true => (self.weight << bit).wrapping_neg(),
            false => self.weight << bit,
        }
    }

    /// Terms are equal if they have one mask, and so are added together.
    fn compare(&self, other: &Self) -> Ordering {
        use FreshMask::{Compact, Seeded};
        match (self.addend, other.addend) {
            (Addend::Fresh(left), Addend::Fresh(right)) => match (&left.mask, &right.mask) {
                (Seeded(left), Seeded(right)) => left.cmp(right),
                (Compact(left), Compact(right)) if Arc::ptr_eq(left, right) => Ordering::Equal,
                (Compact(left), Compact(right)) => left.cmp(right),
                (Seeded(_), Compact(_)) => Ordering::Less,
                (Compact(_), Seeded(_)) => Ordering::Greater,
            },
            (Addend::Rotated(left), Addend::Rotated(right)) => match std::ptr::eq(left, right) {
                true => Ordering::Equal,
                false => left.as_words().cmp(right.as_words()),
            },
            (Addend::Fresh(_), Addend::Rotated(_)) => Ordering::Less,
            (Addend::Rotated(_), Addend::Fresh(_)) => Ordering::Greater,
        }
    }
}

/// The scratch space of wide sums.
pub(crate) struct Summer {
    dither: Dither,
    /// For the secret key's masks and the public key's. Each is made by its first use.
    multipliers: [Option<MaskMultiplier>; 2],
}

impl Summer {
    pub fn new(entropy: &Entropy) -> Self {
        Self {
            dither: Dither::new(entropy),
            multipliers: [None, None],
        }
    }

    /// Adds `terms` to each of `windows`.
    pub fn add(
        &mut self,
        windows: &mut [Digit],
        layout: &WideLayout,
        terms: &mut [Term<'_>],
        key: &ServerKey,
    ) {
        terms.sort_by(Term::compare);
        let mut rotated_sums = Vec::new();
        for group in terms.chunk_by(|left, right| left.compare(right).is_eq()) {
            match group[0].addend {
                Addend::Fresh(FreshDigit { mask, .. }) => {
                    let kind = usize::from(matches!(mask, FreshMask::Compact(_)));
                    let multiplier = self.multipliers[kind]
                        .get_or_insert_with(|| MaskMultiplier::new(mask, key));
                    multiplier.load(mask, group, key.parameters());
                    for (window, &top) in zip(&mut *windows, layout.tops()) {
                        multiplier.add_to(window, top.into(), &mut self.dither);
                    }
                }
                Addend::Rotated(digit) => {
                    rotated_sums.resize_with(windows.len(), || RotatedSum::zero(key.parameters()));
                    for (sum, &top) in zip(&mut rotated_sums, layout.tops()) {
                        sum.add(digit, group, top.into(), &mut self.dither, key);
                    }
                }
            }
        }
        for (window, sum) in zip(windows, rotated_sums) {
            window.add_multiple(1, &sum.extract(key.parameters()));
        }
    }
}
