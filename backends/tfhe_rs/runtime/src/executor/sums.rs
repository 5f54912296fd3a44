//! `bulk.addends`, `bulk.wide_sum` and `bulk.wide_word`: sums with public weights, by
//! additions alone.

use std::cell::OnceCell;
use std::rc::Rc;
use std::sync::Arc;

use scytale_client::lwe::WidePlan;
use scytale_client::wide::WideForm;

use super::deferred::Deferred;
use super::packed_work::{Element, PackedWork, Share};
use super::task::Work;
use super::wide_word::WideWord;
use super::{Digit, Run, Word};
use crate::wide_sum::{Terms, WideSum};
use crate::{Array, Int, PublicArray};

/// So many elements make one task. The compiler's plan allows for shares of 256.
const SHARE_ELEMENTS: usize = 1024;

/// A `!bulk.addends`: some words, each of which is made ready when a sum first reads it.
#[derive(Clone, Default)]
pub struct Addends(Rc<[LazyAddend]>);

struct LazyAddend {
    word: Word,
    /// Left empty for a fresh word, which is added as it is.
    rotated: OnceCell<Box<[Digit]>>,
}

/// A `!bulk.wide`, which may not have been computed yet.
#[derive(Clone, Default)]
pub struct Wide(Option<Rc<Sum>>);

struct Sum {
    windows: Digit,
    plan: Arc<WidePlan>,
    is_signed: bool,
    /// It is flooded once, since floods of two copies would average out.
    hidden: OnceCell<Digit>,
}

/// The addends, the weights, where each starts, and what the part is multiplied by.
pub type SumOperands<'r> = (&'r Addends, &'r Array<Int>, ValueBase<'r>, &'r Int, &'r Int);

/// What the value offsets of a part count from.
#[derive(Clone, Copy)]
pub enum ValueBase<'r> {
    /// A position among the addends.
    At(&'r Int),
    /// The start of a list of such positions, which count from 1. A 0 leaves its term out.
    Among(&'r Array<Int>),
}

impl Run<'_> {
    /// `bulk.addends`.
    pub fn addends(&self, words: &Array<Word>, start: &Int, length: usize) -> Addends {
        if length == 0 || !self.lies_within(start, 0..=length as i64 - 1, words.len()) {
            return Addends::default();
        }
        let lazy = |offset| LazyAddend {
            word: words.0[start.low_signed() as usize + offset].clone(),
            rotated: OnceCell::new(),
        };
        Addends((0..length).map(lazy).collect())
    }

    /// `bulk.wide_sum`. The bias has the sum's width.
    pub fn wide_sum(&self, sum: &WideSum, bias: &Int, operands: &[SumOperands]) -> Wide {
        let widths = |(addends, weights, ..): &SumOperands| {
            let first = addends.0.first();
            [first.map_or(0, |each| each.word.width()), weights.0.width()]
        };
        let widths: Vec<_> = operands.iter().map(widths).collect();
        let plans = sum.check(bias.width(), &widths, self.parameters());
        let Ok(plans) = plans.map_err(|reason| self.passes(Err(reason))) else {
            return Wide::default();
        };
        let parts = sum.parts.iter().zip(operands);
        let parts: Vec<_> = parts.filter(|(terms, _)| terms.count() > 0).collect();
        if !self.step() || !parts.iter().all(|part| self.is_in_range(part)) {
            return Wide::default();
        }

        let (mut constant, mut is_fresh) = (to_u128(bias), true);
        for_each_term(&parts, |addend, weight, is_signed| {
            match addend.word.public_value() {
                Some(value) => {
                    let value = match is_signed {
                        true => value.extsi(u128::BITS),
                        false => value.clone(),
                    };
                    constant = constant.wrapping_add(weight.wrapping_mul(to_u128(&value)));
                }
                None => is_fresh &= addend.word.is_fresh(),
            }
        });
        let plan = plans.fresh.filter(|_| is_fresh).unwrap_or(plans.digits);
        Wide(Some(Rc::new(Sum {
            windows: self.submit_shares(&parts, &plan, constant),
            plan: Arc::new(plan),
            is_signed: sum.signed,
            hidden: OnceCell::new(),
        })))
    }

    /// `bulk.wide_word`. A word that is only `returned` leaves the run as it is.
    pub fn wide_word(&self, wide: &Wide, width: u32, returned: bool) -> Word {
        let Some(sum) = &wide.0 else {
            return Word::default();
        };
        let (layout, floods) = (sum.plan.layout(), sum.plan.floods());
        // The windows would show the bits that a narrower word lacks, and with no flood the weights.
        let is_hidden = returned
            && !self.sanitizes
            && width >= layout.width()
            && floods.iter().all(|&flood| flood > 0.0);
        let hide = || {
            let work = self.packed_work(PackedWork::Hide(floods.to_vec()));
            self.submit_intermediate(work, &[], &[&sum.windows])
        };
        let word = WideWord {
            windows: match is_hidden {
                true => sum.hidden.get_or_init(hide).clone(),
                false => sum.windows.clone(),
            },
            form: WideForm {
                layout: layout.clone(),
                is_signed: sum.is_signed,
            },
            width,
            is_hidden,
            plan: Some(Arc::clone(&sum.plan)),
            randomizer: Arc::clone(&self.randomizer),
        };
        Word::wide(word, self.refreshed_variance())
    }

    /// Fails the run if a term lies outside an array.
    fn is_in_range(&self, &(terms, &(addends, weights, values, weight, _)): &Part) -> bool {
        let has_values = match values {
            ValueBase::At(base) => self.lies_within(base, terms.span(0), addends.0.len()),
            ValueBase::Among(positions) => {
                let start = Int::new(1, 0);
                let each = (0..positions.len()).map(|at| read_int(&positions.0, at, false));
                let last = each.max().unwrap_or(0).try_into().unwrap_or(i64::MAX);
                self.lies_within(&start, terms.span(0), positions.len())
                    && self.lies_within(&start, 0..=last.max(1) - 1, addends.0.len())
            }
        };
        has_values && self.lies_within(weight, terms.span(1), weights.len())
    }

    fn submit_shares(&self, parts: &[Part], plan: &WidePlan, mut bias: u128) -> Digit {
        let mut submit = |elements: Vec<Element>, operands: &[&Digit]| {
            let share = Share {
                layout: plan.layout().clone(),
                bias: std::mem::take(&mut bias),
                elements,
            };
            self.feed_idle_threads();
            self.submit_intermediate(self.packed_work(PackedWork::Sum(share)), &[], operands)
        };
        let (mut shares, mut elements, mut digits) = (Vec::new(), Vec::new(), Vec::new());
        for_each_term(parts, |addend, weight, is_signed| {
            if addend.word.public_value().is_some() || !self.step() {
                return;
            }
            if elements.len() == SHARE_ELEMENTS {
                shares.push(submit(std::mem::take(&mut elements), &digits));
                digits.clear();
            }
            digits.extend(addend.digits(self));
            elements.push(Element {
                weight,
                width: addend.word.width(),
                is_signed,
            });
        });
        let last = submit(elements, &digits);
        if shares.is_empty() {
            return last;
        }
        shares.push(last);
        submit(Vec::new(), &Vec::from_iter(&shares))
    }

    /// The promise of what a blind rotation makes of a digit. It is submitted by its first reader.
    fn rotate_addend(&self, digit: &Digit) -> Digit {
        if digit.slot.is_fresh() {
            return digit.clone();
        }
        let width = digit.ty.width;
        let work: Work = self.packed_work(PackedWork::Addend { width });
        Deferred::after_rotation((digit, width, None), work, &[], &[digit.ty]).swap_remove(0)
    }
}

impl LazyAddend {
    fn digits(&self, run: &Run) -> &[Digit] {
        let digits = self.word.digits();
        let rotate = || digits.iter().map(|each| run.rotate_addend(each)).collect();
        match self.word.is_fresh() {
            true => digits,
            false => self.rotated.get_or_init(rotate),
        }
    }
}

type Part<'r> = (&'r Terms<'r>, &'r SumOperands<'r>);

/// Visits each term's addend, its weight modulo 2^128, and whether the addend is signed.
fn for_each_term<'r>(parts: &[Part<'r>], mut visit: impl FnMut(&'r LazyAddend, u128, bool)) {
    for &(terms, &(addends, weights, values, weight, scale)) in parts {
        let (start, positions) = match values {
            ValueBase::At(base) => (base.low_signed(), None),
            ValueBase::Among(positions) => (0, Some(&positions.0)),
        };
        let scale = scale.low_signed() as u128;
        terms.for_each([start, weight.low_signed()], &mut |value, weight| {
            let listed = |list| (read_int(list, value, false) as usize).checked_sub(1);
            let Some(value) = positions.map_or(Some(value), listed) else {
                return;
            };
            let weight = read_int(&weights.0, weight, terms.signed_weights).wrapping_mul(scale);
            visit(&addends.0[value], weight, terms.signed_values);
        });
    }
}

/// An element of up to 128 bits, modulo 2^128.
fn read_int(array: &PublicArray, index: usize, is_signed: bool) -> u128 {
    let bytes = array.element(index).unwrap_or_default().iter();
    let bits = bytes.rfold(0u128, |bits, &byte| bits << 8 | u128::from(byte));
    let sign = u128::from(is_signed) << (array.width() - 1);
    (bits ^ sign).wrapping_sub(sign)
}

fn to_u128(int: &Int) -> u128 {
    let halves = int.unsigned().iter_u64_digits().take(2).rev();
    halves.fold(0, |value, half| value << u64::BITS | u128::from(half))
}
