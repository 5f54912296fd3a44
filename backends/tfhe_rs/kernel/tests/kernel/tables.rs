use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use scytale_kernel::phase;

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
