//! The noise of wide sums, and of packed lookups and stores.

use std::iter::zip;

use scytale_client::digit::folded;
use scytale_kernel::{Accumulator, Addend, Measure, RotatedDigit, Selector, Term, WidePlan, phase};

use crate::bench::{Bench, path};
use crate::stages::{Round, TABLE_INPUTS};

/// The full digits in each sum, as in the compiler's `Description.cpp`, and in each store.
const ADDENDS: usize = 16;
const PUBLIC_KEYS: usize = 16;
/// For each of those.
const SUMS: usize = 32;
/// In a window of this top, the multipliers of all bits need rounding.
const ROUNDED_TOP: u32 = 32;

impl Round {
    /// All bits of the addends are 1, which is their louder value.
    pub fn measure_windows(&mut self, bench: &mut Bench) {
        let width = bench.width() as u8;
        let ones = vec![(folded(width, width), u8::MAX >> (8 - width)); SUMS * ADDENDS];
        for _ in 0..PUBLIC_KEYS {
            let Some(key) = bench.client.public_key() else {
                break;
            };
            for digits in key.encrypt_fresh(&ones).chunks(ADDENDS) {
                let addends: Vec<_> = digits.iter().map(Addend::Fresh).collect();
                let exact_top = bench.parameters.fresh_scale();
                self.measure_sum(bench, "window_fresh", &addends, exact_top);
            }
        }

        let switched = bench.switch(&bench.digits_of_ones(ADDENDS));
        let rotations = bench.evaluator.blind_rotate(&switched);
        let keep = |rotation| RotatedDigit::new(&bench.parameters, rotation, width);
        let digits: Vec<_> = rotations.iter().map(keep).collect();
        let addends: Vec<_> = digits.iter().map(Addend::Rotated).collect();
        for _ in 0..PUBLIC_KEYS * SUMS {
            let exact_top = bench.parameters.selector().bits();
            self.measure_sum(bench, "window_rotated", &addends, exact_top);
        }
    }

    /// Under random weights, in the widest window that needs no rounding and in a wider one.
    fn measure_sum(&mut self, bench: &mut Bench, stage: &str, addends: &[Addend], exact_top: u32) {
        let mut weights = [0u64; ADDENDS];
        (bench.client.generator()).fill_slice_with_random_uniform(&mut weights);
        let total: u128 = weights.iter().map(|&weight| u128::from(weight)).sum();
        let sum = total * ((1 << bench.width()) - 1);
        let term = |(&addend, weight): (_, u64)| Term {
            addend,
            weight: weight.into(),
            is_signed: false,
        };
        let mut terms: Vec<_> = zip(addends, weights).map(term).collect();
        for (suffix, top) in [("", exact_top), ("_rounded", ROUNDED_TOP)] {
            let numbers = [0.0, top.into(), 0.0, 0.0];
            let Some(plan) = WidePlan::from_numbers(&bench.parameters, &numbers) else {
                continue;
            };
            let layout = plan.layout();
            let window = &bench.evaluator.wide_sum(layout, 0, &mut terms)[0];
            let error = bench.client.noise(window, layout.encode(sum)[0]);
            self.add(&format!("{stage}{suffix}"), [error]);
        }
    }

    /// Every coefficient after a tree of CMUXes on random digits, and then rotations. All
    /// selectors of `pool` are 1.
    pub fn measure_packed_lookups(&mut self, bench: &mut Bench, pool: &[Selector]) {
        for first in 0..pool.len() {
            let selectors: Vec<_> = path(pool, first, TABLE_INPUTS, 1).collect();
            let (choosing, rotating) = selectors.split_at(TABLE_INPUTS / 2);
            let (mut actual, mut ideal) = choose(bench, choosing);
            for (bit, selector) in rotating.iter().enumerate() {
                bench.evaluator.rotate_if(selector, &mut actual, 16 << bit);
                ideal = ideal.rotated(16 << bit);
            }
            self.add(
                "packed_lookup",
                bench.client.accumulator_noise(&actual, &ideal),
            );
        }
    }

    /// The written digits, after zeros have replaced a row among four in each of four
    /// accumulators. Each selector of the index serves twice on their way.
    pub fn measure_packed_stores(&mut self, bench: &mut Bench, pool: &[Selector]) {
        let pitch = bench.parameters.polynomial_size() / 4;
        for first in 0..pool.len() {
            let selectors: Vec<_> = path(pool, first, TABLE_INPUTS / 2, 1).collect();
            let (choosing, rotating) = selectors.split_at(2);
            let mut written = bench.client.random_accumulator();
            let mut row = written.clone();
            for selector in choosing {
                let last = std::mem::replace(&mut row, bench.client.random_accumulator());
                bench.evaluator.cmux(selector, &mut row, &last);
            }
            let rotations = || zip(rotating, [pitch as i32, 2 * pitch as i32]);
            for (selector, amount) in rotations() {
                bench.evaluator.rotate_if(selector, &mut row, amount);
            }
            let old: Vec<_> = (0..ADDENDS).map(|position| row.extract(position)).collect();
            let mut change = (bench.evaluator).pack_digits(&Vec::from_iter(old.iter().enumerate()));
            for (selector, amount) in rotations() {
                bench.evaluator.rotate_if(selector, &mut change, -amount);
            }
            for selector in choosing {
                let zero = Accumulator::trivial(&bench.parameters, []);
                let whole = std::mem::replace(&mut change, zero);
                bench.evaluator.cmux(selector, &mut change, &whole);
            }
            written.add_multiple(-1, &change);
            let error = |position| {
                bench
                    .client
                    .noise(&written.extract(3 * pitch + position), 0)
            };
            self.add("packed_store", (0..ADDENDS).map(error));
        }
    }
}

/// The last accumulator of a random table, as the selectors choose it and as it is.
fn choose(bench: &mut Bench, selectors: &[&Selector]) -> (Accumulator, Accumulator) {
    let (top, lower) = selectors.split_last().expect("a tree has a selector");
    if !lower.is_empty() {
        let [(mut chosen, _), (last, ideal)] = [(); 2].map(|()| choose(bench, lower));
        bench.evaluator.cmux(top, &mut chosen, &last);
        return (chosen, ideal);
    }
    let (size, width) = (bench.parameters.polynomial_size(), bench.width());
    let mut digits = vec![0u8; 2 * size];
    (bench.client.generator()).fill_slice_with_random_uniform(&mut digits);
    digits.iter_mut().for_each(|digit| *digit >>= 8 - width);
    let (first, last) = digits.split_at(size);
    let phases = last.iter().map(|&digit| phase(digit.into(), width));
    let ideal = Accumulator::trivial(&bench.parameters, phases);
    let mut chosen = ideal.clone();
    (bench.evaluator).choose_digits(top, first, last, width as u8, &mut chosen);
    (chosen, ideal)
}
