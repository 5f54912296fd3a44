//! The `cggi` ops. Each checks its operands, and submits at most one task for
//! each digit that it makes.

use super::deferred::Producer;
use super::kept::check_kept_digits;
use super::scheduler::Task;
use super::task::{ACCUMULATOR_SIZE, LeveledTask, Slot, Submission, Work};
use super::tracking::{UNKNOWN_VARIANCE, carried_by_outputs, loudest};
use super::{Digit, Run, Selector, Word};
use crate::backend::Choice;
use crate::digit::split_int;
use crate::digit::{DigitType, Phase};
use crate::network::{Arity, Network, Node, Output, Table, with_amounts};
use crate::{Error, Int, Result};

/// The ops as emitted code calls them.
impl<'a> Run<'a> {
    /// `cggi.split`.
    pub fn split<const N: usize>(&self, word: &Word) -> [Digit; N] {
        self.expect_results(word.digits().to_vec())
    }

    /// `cggi.split` with `cggi.keep`.
    pub fn keeping_split<const N: usize>(&self, word: &Word, capacity: u32) -> [Digit; N] {
        self.passes(check_kept_digits(capacity));
        self.expect_results(word.keep(capacity))
    }

    /// `cggi.join`.
    pub fn join(&self, digits: &[&Digit]) -> Word {
        self.bounded_join(digits, UNKNOWN_VARIANCE)
    }

    /// `cggi.public_word`.
    pub fn public_word(&self, value: &Int) -> Word {
        let digits = split_int(value, self.key.parameters());
        let digits = digits.map(|(ty, bits)| self.constant(ty.encode(bits), ty));
        Word::public(value, digits)
    }

    /// `cggi.public_selector`.
    pub fn public_selector(&self, value: &Int, bit: u32) -> Selector {
        Selector(Choice::Public(value.bit(bit)))
    }

    /// `cggi.circuit_bootstrap`.
    pub fn circuit_bootstrap(&self, digit: &Digit) -> Selector {
        let [selector] = self.batched_circuit_bootstrap(digit, [0]);
        selector
    }

    /// `cggi.batched_circuit_bootstrap`.
    pub fn batched_circuit_bootstrap<const N: usize>(
        &self,
        digit: &Digit,
        bits: [u8; N],
    ) -> [Selector; N] {
        if !self.passes(digit.ty.check_bootstrap(&bits, self.key.parameters())) {
            return std::array::from_fn(|_| Selector::default());
        }
        self.expect_results(self.defer_bootstrap(digit, bits.to_vec(), None))
    }

    /// `cggi.vertical_packing`.
    pub fn vertical_packing(&self, table: &Table<'a>, selectors: &[&Selector]) -> Digit {
        if !self.passes(table.check(selectors.len())) {
            return Digit::default();
        }
        self.submit_table(*table, selectors)
    }

    /// `cggi.linear`. Each term is a weight and a digit, and `ty` is the result's.
    pub fn linear(&self, terms: &[(i32, &Digit)], constant: i32, ty: DigitType) -> Digit {
        if !self.passes(ty.check()) {
            return Digit::default();
        }
        let constant = Phase::new(constant, ty.scale);
        if terms.is_empty() {
            return self.constant(constant, ty);
        }
        let (weights, digits): (_, Vec<_>) = terms.iter().copied().unzip();
        Digit {
            carried: loudest(digits.iter().map(|digit| digit.carried)),
            ..self.submit_single(Work::Linear { weights, constant }, &[], &digits, ty)
        }
    }

    /// `cggi.network`.
    pub fn network<const N: usize>(
        &self,
        network: &Network<'a>,
        selectors: &[&Selector],
        digits: &[&Digit],
    ) -> [Digit; N] {
        self.network_by(network, selectors, digits, &[])
    }

    /// `cggi.network` that rotates by public amounts, which are signed.
    pub fn network_by<const N: usize>(
        &self,
        network: &Network<'a>,
        selectors: &[&Selector],
        digits: &[&Digit],
        amounts: &[&Int],
    ) -> [Digit; N] {
        let polynomial_size = self.key.parameters().polynomial_size();
        let arity = Arity {
            selectors: selectors.len(),
            digits: digits.len(),
            amounts: amounts.len(),
        };
        if !self.passes(network.check(arity, polynomial_size)) {
            return std::array::from_fn(|_| Digit::default());
        }
        let outputs = network.outputs.to_vec();
        self.expect_results(self.checked_network(
            network.nodes,
            outputs,
            selectors,
            digits,
            amounts,
        ))
    }

    pub(super) fn bounded_join(&self, digits: &[&Digit], bound: f64) -> Word {
        self.kept.borrow_mut().end_circuit();
        let word = Word::new(digits.iter().copied().cloned(), bound);
        let types = digits.iter().map(|digit| digit.ty);
        let parameters = self.key.parameters();
        self.passes(crate::digit::check_word(word.width(), types, parameters));
        word
    }

    /// Fails the run, so that no further task starts, unless a check passed.
    pub(super) fn passes(&self, check: Result<(), String>) -> bool {
        check
            .map_err(|reason| self.fail(Error::Miscompiled(reason)))
            .is_ok()
    }

    fn expect_results<T: Default, const N: usize>(&self, results: Vec<T>) -> [T; N] {
        results.try_into().unwrap_or_else(|results: Vec<T>| {
            let found = results.len();
            self.passes(Err(format!("an op has {found} results, not {N}")));
            std::array::from_fn(|_| T::default())
        })
    }
}

/// The ops on operands that have been checked, as a program file's are.
impl<'a> Run<'a> {
    pub(crate) fn checked_network(
        &self,
        nodes: &'a [Node],
        outputs: Vec<Output>,
        selectors: &[&Selector],
        digits: &[&Digit],
        amounts: &[&Int],
    ) -> Vec<Digit> {
        let carried = carried_by_outputs(nodes, &outputs, digits);
        let nodes = with_amounts(nodes, amounts, self.parameters().polynomial_size());
        let made = self.submit_network(nodes, outputs, selectors, digits);
        let carry = |(digit, carried)| Digit { carried, ..digit };
        made.into_iter().zip(carried).map(carry).collect()
    }

    pub(crate) fn submit_table(&self, table: Table<'a>, selectors: &[&Selector]) -> Digit {
        self.submit_single(Work::Table(table), selectors, &[], table.digit)
    }

    /// Equal constants share one ciphertext, so a public table made secret
    /// takes little memory.
    fn constant(&self, constant: Phase, ty: DigitType) -> Digit {
        let mut constants = self.constants.borrow_mut();
        let digit = constants.entry(constant).or_insert_with(|| {
            let weights = Vec::new();
            self.submit_single(Work::Linear { weights, constant }, &[], &[], ty)
        });
        Digit {
            ty,
            ..digit.clone()
        }
    }

    fn submit_single(
        &self,
        work: Work<'a>,
        selectors: &[&Selector],
        digits: &[&Digit],
        ty: DigitType,
    ) -> Digit {
        self.submit_leveled(work, selectors, digits, &[ty])
            .swap_remove(0)
    }

    /// A task whose one result is an accumulator, or the windows of a sum.
    pub(super) fn submit_intermediate(
        &self,
        work: Work<'a>,
        selectors: &[&Selector],
        digits: &[&Digit],
    ) -> Digit {
        let types = [Digit::NO_TYPE];
        (self.submit_sized((work, ACCUMULATOR_SIZE), selectors, digits, &types)).swap_remove(0)
    }

    pub(super) fn submit_leveled(
        &self,
        work: Work<'a>,
        selectors: &[&Selector],
        digits: &[&Digit],
        types: &[DigitType],
    ) -> Vec<Digit> {
        self.submit_sized((work, types.len()), selectors, digits, types)
    }

    fn submit_sized(
        &self,
        (work, size): (Work<'a>, usize),
        selectors: &[&Selector],
        digits: &[&Digit],
        types: &[DigitType],
    ) -> Vec<Digit> {
        let mut needs = Vec::with_capacity(selectors.len() + digits.len());
        let producers = digits.iter().flat_map(|digit| &digit.producer);
        needs.extend(producers.filter_map(|producer| self.demand_producer(producer)));
        let selectors = selectors.iter().map(|selector| match &selector.0 {
            Choice::Public(bit) => Choice::Public(*bit),
            Choice::Secret((slot, bootstrap)) => {
                needs.extend(self.demand(bootstrap));
                Choice::Secret(slot.clone())
            }
        });
        let slots = Slot::empty(types.len());
        let task = Task::Leveled(LeveledTask {
            work,
            selectors: selectors.collect(),
            digits: digits.iter().map(|digit| digit.slot.clone()).collect(),
            results: slots.clone(),
        });
        let id = self.submit(Submission { task, needs, size });
        let promise = |(slot, &ty)| Digit::new(ty, slot, Some(Producer::Submitted(id)));
        slots.into_iter().zip(types).map(promise).collect()
    }
}
