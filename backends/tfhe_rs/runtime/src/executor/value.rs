//! Digits, selectors and words during the walk. Each is a promise of a task's result.
//!
//! A promise points to the slot that its task will fill, and never to that task
//! or its inputs. So a ciphertext is freed once the walk has dropped its promise
//! and its last reader has run, and no drop recurses along a chain of values.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use super::deferred::{Deferred, Producer};
use super::kept::{CacheSlots, Keeping};
use super::randomizer::Randomizer;
use super::task::Slot;
use super::tracking::UNKNOWN_VARIANCE;
use super::wide_word::WideWord;
use crate::backend::Choice;
use crate::ciphertext::PortableDigit;
use crate::digit::{DigitType, canonical_digits, folded};
use crate::{Ciphertext, Int};

/// A `!cggi.digit`, which may not have been computed yet. Within the executor it also
/// promises the intermediate values of lookups and sums.
#[derive(Clone)]
pub struct Digit {
    pub(super) ty: DigitType,
    pub(super) slot: Slot,
    /// `None` for an argument's digit.
    pub(super) producer: Option<Producer>,
    /// Set on a digit from a split that keeps selectors.
    pub(super) keeping: Option<Keeping>,
    /// The greatest bound among the words whose digits it holds as data.
    pub(super) carried: Option<f64>,
    /// If its producer is a packed network, the node and the coefficient that it is from.
    pub(super) place: Option<(u32, u32)>,
}

/// A `!cggi.selector`, which may not have been computed yet.
#[derive(Clone)]
pub struct Selector(pub(super) Choice<(Slot, Rc<Deferred>)>);

/// A `!cggi.word`, which may not have been computed yet.
#[derive(Clone, Default)]
pub struct Word(Rc<Contents>);

#[derive(Default)]
struct Contents {
    digits: OnceCell<Box<[Digit]>>,
    origin: Origin,
    width: u32,
    is_fresh: OnceCell<bool>,
    cache_slots: CacheSlots,
    /// On the variance of each digit's noise.
    bound: f64,
}

#[derive(Default)]
enum Origin {
    #[default]
    Digits,
    Public(Int),
    /// Its digits are made at their first use. Most of a large table is never used.
    Argument(Ciphertext, Arc<Randomizer>),
    /// Likewise.
    Wide(Box<WideWord>),
}

impl Digit {
    /// What stands for the type of a value that is no digit.
    pub(super) const NO_TYPE: DigitType = folded(1, 1);

    /// One of the digits that come from outside the run.
    pub(super) fn imported(
        randomizer: &Arc<Randomizer>,
        digits: &Arc<[PortableDigit]>,
        position: usize,
        ty: DigitType,
    ) -> Self {
        Self::new(ty, Slot::carried(randomizer, digits, position), None)
    }

    pub(super) fn new(ty: DigitType, slot: Slot, producer: Option<Producer>) -> Self {
        Self {
            ty,
            slot,
            producer,
            keeping: None,
            carried: None,
            place: None,
        }
    }

    /// See [`PortableDigit::place_under_mask`].
    pub(super) fn place_under_mask(&self) -> Option<(u128, usize)> {
        let (Some(Producer::Submitted(task)), Some((node, at))) = (&self.producer, self.place)
        else {
            return self.slot.given()?.place_under_mask();
        };
        // The top bit tells it from an address or a simulation's number.
        Some((
            1 << 127 | u128::from(*task) << u32::BITS | u128::from(node),
            at as usize,
        ))
    }
}

impl Word {
    /// A new word, which shares kept selectors with no other.
    pub(super) fn new(digits: impl IntoIterator<Item = Digit>, bound: f64) -> Self {
        Self::of_digits(adopt(digits, bound), Origin::Digits, bound)
    }

    /// `digits` are those of `value`, with no noise.
    pub(super) fn public(value: &Int, digits: impl IntoIterator<Item = Digit>) -> Self {
        Self::of_digits(adopt(digits, 0.0), Origin::Public(value.clone()), 0.0)
    }

    /// `bound` is that of its digits, once they are taken apart.
    pub(super) fn wide(sum: WideWord, bound: f64) -> Self {
        Self(Rc::new(Contents {
            width: sum.width,
            origin: Origin::Wide(Box::new(sum)),
            bound,
            ..Contents::default()
        }))
    }

    fn of_digits(digits: Box<[Digit]>, origin: Origin, bound: f64) -> Self {
        Self(Rc::new(Contents {
            width: digits.iter().map(|digit| u32::from(digit.ty.width)).sum(),
            digits: digits.into(),
            origin,
            bound,
            ..Contents::default()
        }))
    }

    pub(super) fn imported(
        randomizer: &Arc<Randomizer>,
        ciphertext: &Ciphertext,
        bound: f64,
    ) -> Self {
        Self(Rc::new(Contents {
            origin: Origin::Argument(ciphertext.clone(), Arc::clone(randomizer)),
            width: ciphertext.width(),
            bound,
            ..Contents::default()
        }))
    }

    pub(super) fn bound(&self) -> f64 {
        self.0.bound
    }

    pub(crate) fn digits(&self) -> &[Digit] {
        self.0.digits.get_or_init(|| {
            let (ciphertext, randomizer) = match &self.0.origin {
                Origin::Argument(ciphertext, randomizer) => (ciphertext, randomizer),
                Origin::Wide(sum) => return adopt(sum.digits(), self.0.bound),
                Origin::Digits | Origin::Public(_) => return Box::default(),
            };
            let types = canonical_digits(ciphertext.width(), ciphertext.identity().parameters());
            let import = |(at, ty)| Digit::imported(randomizer, ciphertext.digits(), at, ty);
            adopt(types.enumerate().map(import), self.0.bound)
        })
    }

    /// The digits, set to keep their selectors with this word and its clones.
    pub(crate) fn keep(&self, capacity: u32) -> Vec<Digit> {
        let keepings = self.0.cache_slots.keep(self.digits().len(), capacity);
        let attach = |(digit, keeping): (&Digit, _)| Digit {
            keeping: Some(keeping),
            ..digit.clone()
        };
        self.digits().iter().zip(keepings).map(attach).collect()
    }

    pub(super) fn width(&self) -> u32 {
        self.0.width
    }

    /// Whether every digit is fresh.
    pub(super) fn is_fresh(&self) -> bool {
        *self.0.is_fresh.get_or_init(|| match &self.0.origin {
            Origin::Argument(ciphertext, _) => ciphertext.is_fresh(),
            Origin::Digits => self.digits().iter().all(|digit| digit.slot.is_fresh()),
            Origin::Public(_) | Origin::Wide(_) => false,
        })
    }

    pub(super) fn public_value(&self) -> Option<&Int> {
        match &self.0.origin {
            Origin::Public(value) => Some(value),
            _ => None,
        }
    }

    pub(super) fn is_wide(&self) -> bool {
        matches!(self.0.origin, Origin::Wide(_))
    }

    /// The sum that it is, if that may leave the run as it is.
    pub(super) fn hidden_sum(&self) -> Option<&WideWord> {
        match &self.0.origin {
            Origin::Wide(sum) if sum.is_hidden => Some(sum),
            _ => None,
        }
    }
}

/// The digits as those of a word with this bound.
fn adopt(digits: impl IntoIterator<Item = Digit>, bound: f64) -> Box<[Digit]> {
    let adopt = |digit| Digit {
        keeping: None,
        carried: Some(bound),
        ..digit
    };
    digits.into_iter().map(adopt).collect()
}

/// A new word, of whose noise nothing is known.
impl FromIterator<Digit> for Word {
    fn from_iter<I: IntoIterator<Item = Digit>>(digits: I) -> Self {
        Self::new(digits, UNKNOWN_VARIANCE)
    }
}

/// What an op gives once the run has failed. It is never computed.
impl Default for Digit {
    fn default() -> Self {
        Self::new(Self::NO_TYPE, Slot::default(), None)
    }
}

/// What an op gives once the run has failed.
impl Default for Selector {
    fn default() -> Self {
        Self(Choice::Public(false))
    }
}
