use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::iter::zip;

use scytale_kernel::{Accumulator, Measure, phase};

use crate::fixture::{default_keys, shipped_keys};

/// A table of four-bit entries with no pattern.
fn scrambled(row: usize) -> u64 {
    phase(
        BuildHasherDefault::<DefaultHasher>::default().hash_one(row) as i64,
        4,
    )
}

#[test]
fn every_row_of_small_tables() {
    let mut bench = default_keys().bench();
    let constants = bench.constants();
    for inputs in 0..=5 {
        for row in 0..1 << inputs {
            let selectors: Vec<_> = (0..inputs).map(|bit| &constants[row >> bit & 1]).collect();
            let entry = bench.evaluator.vertical_packing(&selectors, scrambled);
            assert_eq!(
                bench.client.decrypt(&entry, 4),
                scrambled(row),
                "row {row} of 2^{inputs}"
            );
        }
    }
}

#[test]
fn tables_on_both_sides_of_the_polynomial_size() {
    for keys in shipped_keys() {
        let mut bench = keys.bench();
        let constants = bench.constants();
        let size = bench.parameters.polynomial_size();
        // Going back down checks that a deep tree leaves nothing behind.
        for rows in [size / 2, size, 2 * size, 16 * size, 4 * size] {
            let edges = [0, size - 1, size, rows - 1];
            for row in edges
                .into_iter()
                .chain((1..24).map(|step| step * 2731))
                .map(|r| r % rows)
            {
                let selectors: Vec<_> = (0..rows.ilog2())
                    .map(|bit| &constants[row >> bit & 1])
                    .collect();
                let entry = bench.evaluator.vertical_packing(&selectors, scrambled);
                assert_eq!(
                    bench.client.decrypt(&entry, 4),
                    scrambled(row),
                    "row {row} of {rows}"
                );
            }
        }
    }
}

#[test]
fn a_choice_between_packed_digits_is_a_cmux_of_constants() {
    for keys in shipped_keys() {
        let mut bench = keys.bench();
        let (constants, size) = (bench.constants(), bench.parameters.polynomial_size());
        let mut chosen = bench.client.random_accumulator();
        // The second scale takes more than one level of some gadgets.
        for (scale, len) in [(2, size), (5, 100), (1, 0)] {
            let digit = |row| (scrambled(row) >> 60) as u8 % (1 << scale);
            let sides = [0, size].map(|first| Vec::from_iter((first..first + len).map(digit)));
            for (selector, side) in zip(&constants, &sides) {
                (bench.evaluator).choose_digits(selector, &sides[0], &sides[1], scale, &mut chosen);
                let phases = side.iter().map(|&digit| phase(digit.into(), scale.into()));
                let expected = Accumulator::trivial(&bench.parameters, phases);
                let noise = bench.client.accumulator_noise(&chosen, &expected);
                assert!(noise.iter().all(|error| error.abs() < 1.0 / 512.0));
            }
        }
    }
}

#[test]
fn packing_clears_every_other_position() {
    let mut bench = default_keys().bench();
    let size = bench.parameters.polynomial_size();
    for positions in [
        vec![],
        vec![size - 1],
        vec![513, 1, 2, 700],
        Vec::from_iter(5..45),
    ] {
        let digits = Vec::from_iter(
            positions
                .iter()
                .map(|&at| bench.client.encrypt(scrambled(at))),
        );
        let packed = bench
            .evaluator
            .pack_digits(&Vec::from_iter(zip(positions.clone(), &digits)));
        let phases = (0..size).map(|at| {
            if positions.contains(&at) {
                scrambled(at)
            } else {
                0
            }
        });
        let expected = Accumulator::trivial(&bench.parameters, phases);
        let noise = bench.client.accumulator_noise(&packed, &expected);
        assert!(noise.iter().all(|error| error.abs() < 1e-7));
    }
}
