//! Selectors that one circuit leaves for the next.

use scytale_runtime::Program;
use serde_json::{Value, json};

use crate::builder::{Builder, Register, digit, file, int, load, word};
use crate::{Bench, assert_fails};

fn selectors(f: &mut Builder, crumb: Register, capacity: u32) -> [Register; 2] {
    let only = f.one(json!({"keeping_split": capacity}), &[crumb], digit(2));
    let op = json!({"bootstrap": [[0, 1], [-140.0, -14.0]]});
    f.op(op, &[only], ["selector".into(), "selector".into()])
}

/// Each round is one circuit, which adds two of four words to a total.
fn sum_of_pairs(capacity: u32) -> Value {
    let (words, positions) = (json!({"words": [2, 4]}), json!({"ints": [8, 4]}));
    let types = [words, positions.clone(), positions, word(2)];
    Builder::default().entry(types, |f, [words, lefts, rights, start]| {
        let rounds = f.constant(64, 4);
        vec![f.repeat(rounds, start, |f, round, total| {
            let addends = [lefts, rights].map(|positions| {
                let position = f.one("extract", &[positions, round], int(8));
                let addend = f.one("extract", &[words, position], word(2));
                selectors(f, addend, capacity)
            });
            let all = [addends[0], addends[1], f.selectors(total)].concat();
            f.table(&all, |row| (row + (row >> 2) + (row >> 4)) % 4)
        })]
    })
}

/// The rotations of the addends alone.
fn rotations(capacity: u32, lefts: [u64; 4], rights: [u64; 4]) -> u64 {
    let (bench, words) = (Bench::simulated(), [1, 3, 2, 1]);
    let program = load(&sum_of_pairs(capacity));
    let total = bench.call(&program, &[&words, &lefts, &rights, &[0]]);
    let addends = lefts.iter().chain(&rights).map(|&at| words[at as usize]);
    assert_eq!(total.unwrap(), [addends.sum::<u64>() % 4]);
    bench.counts().0 - 4
}

#[test]
fn a_word_that_comes_back_is_bootstrapped_once() {
    assert_eq!(rotations(2, [0, 1, 2, 3], [1, 2, 3, 2]), 4);
}

#[test]
fn the_least_recently_used_digit_goes_first() {
    assert_eq!(rotations(2, [0, 0, 0, 0], [1, 2, 3, 1]), 5);
    assert_eq!(rotations(4, [0, 0, 0, 0], [1, 2, 3, 1]), 4);
    assert_eq!(rotations(1, [0, 0, 0, 0], [1, 1, 1, 1]), 8);
}

#[test]
fn one_circuit_never_gets_a_selector_twice() {
    assert_eq!(rotations(4, [0, 0, 0, 0], [0, 0, 0, 0]), 5);
}

#[test]
fn a_file_cannot_ask_for_unbounded_memory() {
    for capacity in [0, 4097] {
        let refused = Program::from_bytes(&file(&sum_of_pairs(capacity)));
        assert_fails(refused.map(drop), "the selectors of 1 to 4096 digits");
    }
}
