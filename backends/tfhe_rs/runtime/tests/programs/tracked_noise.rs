//! Words that carry their own noise bounds. Variances here are in units of a refreshed digit's.

use scytale_runtime::{Ciphertext, ClientKey, Program, Scalar};
use serde_json::{Value, json};

use crate::builder::{Builder, Register, digit, file, int, load, word};
use crate::{Bench, assert_fails, parameters};

const LOG2_UNIT: f64 = -24.0;
const LIMIT: f64 = 10.5;

fn variance(units: f64) -> f64 {
    units * LOG2_UNIT.exp2()
}

/// `(state: word<4>, rounds)`. Each round moves the low digit, and makes the high one anew.
fn mover(adds: f64) -> Value {
    let round = |f: &mut Builder, _, state: Register| {
        let [low, _] = f.op("split", &[state], [digit(2), digit(2)]);
        let nodes = json!([{"embed": 0}, {"polynomial": [[1], 2]}]);
        let op = json!({"network": [nodes, [[0, 0], [1, 0]]]});
        let digits = f.op(op, &[low], [digit(2), digit(2)]);
        let op = json!({"tracking_join": [variance(1.5), variance(adds), variance(LIMIT)]});
        f.one(op, &digits, word(4))
    };
    let mut payload = Builder::default().entry([word(4), int(64)], |f, [state, rounds]| {
        vec![f.repeat(rounds, state, round)]
    });
    payload[1][1][0][5] = json!([-128.0, variance(LIMIT).log2()]);
    let result = payload[1][2][0].as_array_mut().unwrap();
    result[5] = json!([-128.0, variance(3.0).log2(), variance(5.0).log2()]);
    result.extend([json!([]), json!([]), Value::Null, json!(true)]);
    let refreshed = json!([LOG2_UNIT, LOG2_UNIT]);
    (payload.as_array_mut().unwrap()).extend([json!([]), Value::Null, refreshed]);
    payload
}

/// The result, with its bound rounded to halves.
fn call(bench: &Bench, program: &Program, state: Scalar, rounds: u64) -> (Scalar, f64) {
    let mut row = bench.encode(program, &[&[0], &[rounds]]);
    row[0][0] = state;
    let result = program.call(&bench.evaluator, row).unwrap()[0].remove(0);
    let units = secret(&result).log2_variance().exp2() / variance(1.0);
    (result, (2.0 * units).round() / 2.0)
}

fn secret(scalar: &Scalar) -> &Ciphertext {
    match scalar {
        Scalar::Secret(ciphertext) => ciphertext,
        _ => panic!("it is public"),
    }
}

#[test]
fn only_a_carried_digit_is_refreshed_and_only_past_the_limit() {
    let program = load(&mover(2.0));
    // From 1, five rounds pass the limit, and so do five from 1.5.
    for (rounds, rotations) in [(4, 0), (5, 1), (9, 1), (10, 2), (1000, 200)] {
        let bench = Bench::simulated();
        assert_eq!(bench.call(&program, &[&[2], &[rounds]]).unwrap(), [6]);
        assert_eq!(bench.counts().0, rotations, "{rounds} rounds");
    }
}

#[test]
fn a_bound_passes_from_call_to_call_and_is_flooded_once() {
    let program = load(&mover(2.0));
    let encrypted = Bench::new(ClientKey::generate(&parameters()).unwrap(), 1);
    for bench in [Bench::simulated(), encrypted] {
        let mut state = bench.encode(&program, &[&[3]])[0].remove(0);
        // The flood is 2, less what both the argument and the result are above a refreshed
        // digit. So the fourth call, which refreshes the word to 1.5, floods it again.
        for (units, rotations) in [(5.0, 0), (7.0, 0), (9.0, 0), (3.0, 1), (5.0, 1)] {
            let found;
            (state, found) = call(&bench, &program, state, 1);
            assert_eq!((found, bench.counts().0), (units, rotations));
        }
        assert_eq!(bench.decode(vec![vec![state]]).unwrap(), [7]);
    }
}

#[test]
fn a_negative_variance_is_refused() {
    let outcome = Program::from_bytes(&file(&mover(-1.0)));
    assert_fails(outcome, "it has the variance -");
}
