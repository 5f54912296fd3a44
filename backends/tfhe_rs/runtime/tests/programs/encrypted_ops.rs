//! The `cggi` ops, with the same expectations simulated and encrypted.

use std::ops::ControlFlow;

use scytale_runtime::{Bundle, ClientKey, Persist, Program};
use serde_json::{Value, json};

use crate::builder::{Builder, Register, digit, int, program, word};
use crate::{Bench, assert_fails, encrypted, parameters};

/// Runs `rows` of scalar arguments on both back ends, and checks their results
/// and the blind rotations and external products of them all.
#[track_caller]
fn check(program: &Program, rows: &[(&[u64], &[u64])], counts: (u64, u64)) {
    for bench in [&Bench::simulated(), &*encrypted()] {
        let before = bench.counts();
        let encode = |row: &[u64]| bench.encode(program, &row.chunks(1).collect::<Vec<_>>());
        let arguments: Vec<_> = rows.iter().map(|row| encode(row.0)).collect();
        let results =
            program.call_rows(&bench.evaluator, &arguments, |_| ControlFlow::Continue(()));
        let results = results.unwrap().into_iter();
        let results: Vec<_> = results.map(|row| bench.decode(row).unwrap()).collect();
        assert_eq!(results, rows.iter().map(|row| row.1).collect::<Vec<_>>());
        let after = bench.counts();
        assert_eq!((after.0 - before.0, after.1 - before.1), counts);
    }
}

fn public_selector(f: &mut Builder, value: Register, bit: u32) -> Register {
    f.one(json!({"public_selector": bit}), &[value], "selector".into())
}

/// A `word<2>` from a network's last node.
fn network(f: &mut Builder, nodes: Value, coefficient: u32, operands: &[Register]) -> Register {
    let last = nodes.as_array().unwrap().len() - 1;
    let op = json!({"network": [nodes, [[last, coefficient]]]});
    let extracted = f.one(op, operands, digit(2));
    f.one("join", &[extracted], word(2))
}

#[test]
fn words_split_and_join_with_a_short_last_digit() {
    let swap = program([word(5), int(5)], |f, [x, public]| {
        let [low, middle, top] = f.op("split", &[x], [digit(2), digit(2), digit(1)]);
        let swapped = f.one("join", &[middle, low, top], word(5));
        vec![swapped, f.one("public_word", &[public], word(5))]
    });
    check(&swap, &[(&[0b10111, 27], &[0b11101, 27])], (0, 0));
}

#[test]
fn a_table_past_the_polynomial_size_uses_a_tree() {
    let entry = |row: u64| row.wrapping_mul(0x9e37_79b9) >> 20 & 3;
    let lookup = program([(); 6].map(|_| word(2)), |f, crumbs| {
        let selectors = crumbs.map(|crumb| f.selectors(crumb)).concat();
        vec![f.table(&selectors, entry)]
    });
    for row in [0x5a7, 0xfff] {
        let crumbs = [0, 2, 4, 6, 8, 10].map(|low| row >> low & 3);
        check(&lookup, &[(&crumbs, &[entry(row)])], (6, 10 + 3));
    }
}

#[test]
fn public_selectors_narrow_a_table_for_free() {
    let lookup = program([word(2), int(8)], |f, [x, public]| {
        let [low, high] = f.selectors(x);
        let [first, second] = [7, 0].map(|bit| public_selector(f, public, bit));
        vec![
            f.table(&[first, low, second, high], |row| row % 3),
            f.table(&[first, second], |row| 3 - row),
        ]
    });
    let rows: [(&[u64], &[u64]); 2] = [(&[2, 0x80], &[9 % 3, 2]), (&[3, 0x01], &[14 % 3, 1])];
    check(&lookup, &rows, (2, 2 * 2));
}

#[test]
fn a_binary_sum_bootstraps_to_its_top_bit_and_an_xor() {
    let (bit, sum) = (
        json!({"digit": [1, 2, false]}),
        json!({"digit": [2, 2, false]}),
    );
    let add = program([word(2)], |f, [x]| {
        let bits = f.selectors(x).map(|selector| {
            f.one(
                json!({"vertical_packing": [0, 1]}),
                &[selector],
                bit.clone(),
            )
        });
        // 1 + 2 low - high
        let total = f.one(json!({"linear": [[2, -1], 1]}), &bits, sum);
        let op = json!({"bootstrap": [[0, 1], [-130.0, -13.9]]});
        let selectors = f.op(op, &[total], ["selector".into(), "selector".into()]);
        vec![f.table(&selectors, |row| row)]
    });
    let rows: [(&[u64], &[u64]); 4] = [(&[0], &[1]), (&[1], &[2]), (&[2], &[0]), (&[3], &[3])];
    check(&add, &rows, (4 * 2, 4 * 4));
}

#[test]
fn a_network_selects_digits_without_bootstrapping_them() {
    let select = program([word(2), word(2), word(2), int(1)], |f, [c, a, b, p]| {
        let [secret, _] = f.selectors(c);
        let public = public_selector(f, p, 0);
        let [a, b] = [a, b].map(|crumb| f.one("split", &[crumb], digit(2)));
        let nodes = json!([{"embed": 0}, {"embed": 1}, {"cmux": [0, 0, 1]}, {"cmux": [1, 2, 0]}]);
        vec![network(f, nodes, 0, &[secret, public, a, b])]
    });
    check(
        &select,
        &[(&[0, 2, 3, 0], &[2]), (&[1, 2, 3, 0], &[3])],
        (2, 2),
    );
    // The public branch leaves the secret CMUX with no reader.
    check(&select, &[(&[1, 2, 3, 1], &[2])], (1, 0));
}

#[test]
fn rotations_are_negacyclic_and_accumulators_add() {
    let shifts = program([word(2), int(1)], |f, [x, p]| {
        let selectors = [f.selectors(x)[0], public_selector(f, p, 0)];
        let nodes = json!([
            {"polynomial": [[1, 2, 3], 2]},
            {"rotate_if": [0, 0, 1024]},
            {"rotate_if": [1, 1, -2047]},
            {"rotate": [2, 1]},
            {"combine": [[3, 2], [1, 3]]},
        ]);
        let outputs = [[4, 0], [3, 1023], [1, 2], [0, 500]];
        let op = json!({"network": [nodes, outputs]});
        let digits = f.op(op, &selectors, [(); 4].map(|_| digit(2)));
        vec![f.one("join", &digits, word(8))]
    });
    // The word whose digits have these phases, in quarters.
    let from_phases = |quarters: [i64; 4]| {
        let values = quarters.map(|phase| [0, 1, 3, 2][phase.rem_euclid(4) as usize]);
        [values.iter().rev().fold(0, |word, value| 4 * word + value)]
    };
    let rows: [(&[u64], &[u64]); 3] = [
        (&[0, 0], &from_phases([3 + 2, -1, 3, 0])),
        (&[1, 0], &from_phases([-3 - 2, 1, -3, 0])),
        (&[0, 1], &from_phases([3 * 2 + 3, -2, 3, 0])),
    ];
    check(&shifts, &rows, (3, 3));
}

#[test]
fn a_public_amount_is_signed_and_zero_is_free() {
    let shifts = program([word(2), int(3), int(64)], |f, [x, small, large]| {
        let [low, _] = f.selectors(x);
        let nodes = json!([
            {"polynomial": [[0, 0, 1, 3, 2], 2]},
            {"rotate_if_by": [0, 0, 0]},
            {"rotate_by": [1, 1]},
        ]);
        vec![network(f, nodes, 0, &[low, small, large])]
    });
    // Coefficient k + 1 holds the value k. As three signed bits, 7 is -1.
    let rows: [(&[u64], &[u64]); 3] = [
        (&[1, 3, 1], &[3]),
        (&[0, 3, 2 + 2048], &[1]),
        (&[1, 7, 4u64.wrapping_sub(4096)], &[2]),
    ];
    check(&shifts, &rows, (3, 3));
    check(&shifts, &[(&[1, 0, 3], &[2])], (1, 0));
}

#[test]
fn a_large_result_leaves_compressed_and_is_not_compressed_again() {
    const LENGTH: usize = 17_000;
    let words = json!({"words": [2, LENGTH]});
    let copy = program([words], |_, [x]| vec![x]);
    let bench = Bench::new(ClientKey::generate(&parameters()).unwrap(), 2);
    let values: Vec<_> = (0..LENGTH as u64).map(|at| at * at % 7 % 4).collect();
    let results = copy.call(&bench.evaluator, bench.encode(&copy, &[&values]));
    let results = results.unwrap();
    let key = bench.client.identity();
    let bundle = Bundle::of_results(key, copy.signature(), results.clone()).unwrap();
    let file = bundle.to_bytes().unwrap();
    assert!(file.len() < 64 * LENGTH, "{}", file.len());
    let again = bundle.compressed(&bench.client.server_key().unwrap());
    assert!(again.unwrap().to_bytes().unwrap() == file);
    assert_eq!(bench.decode(results).unwrap(), values);
}

#[test]
fn the_simulation_catches_garbage_beside_an_embedded_digit() {
    let neighbour = program([word(2)], |f, [x]| {
        let x = f.one("split", &[x], digit(2));
        vec![network(f, json!([{"embed": 0}]), 1, &[x])]
    });
    let outcome = Bench::simulated().call(&neighbour, &[&[1]]);
    assert_fails(outcome, "a decrypted digit has the phase");
}

#[test]
fn the_simulation_catches_a_bootstrap_off_the_grid() {
    let eighth = program([], |f, []| {
        let crumb = network(f, json!([{"polynomial": [[1], 3]}]), 0, &[]);
        vec![f.increment(crumb)]
    });
    assert_fails(
        Bench::simulated().call(&eighth, &[]),
        "a bootstrapped digit has the phase 8192/65536, which is not a multiple of 1/4",
    );
}
