//! Loops, branches and calls, and the checks on a call's arguments.

use std::ops::ControlFlow;

use scytale_runtime::{Error, Int, Program, Scalar};
use serde_json::json;

use crate::builder::{Builder, int, load, program, word};
use crate::{Bench, assert_fails};

/// Gives the number of rounds and the last counter.
fn counting_loop() -> Program {
    program([int(8), int(8), int(8)], |f, [lower, upper, step]| {
        let (zero, one) = (f.constant(8, 0), f.constant(8, 1));
        let body = f.block([int(8), int(8), int(8)], |f, [counter, rounds, _]| {
            vec![f.one("addi", &[rounds, one], int(8)), counter]
        });
        let operands = [lower, upper, step, zero, zero];
        f.op(json!({"for": body}), &operands, [int(8), int(8)])
            .into()
    })
}

#[test]
fn a_for_loop_has_signed_bounds_and_never_wraps() {
    let (bench, program) = (Bench::simulated(), counting_loop());
    let call = |bounds: [i8; 3]| {
        let [lower, upper, step] = bounds.map(|bound| [u64::from(bound as u8)]);
        bench.call(&program, &[&lower, &upper, &step])
    };
    assert_eq!(call([-3, 4, 2]).unwrap(), [4, 3]);
    assert_eq!(call([100, 127, 20]).unwrap(), [2, 120]);
    assert_eq!(call([-128, 127, 1]).unwrap(), [255, 126]);
    assert_eq!(call([5, 5, 0]).unwrap(), [0, 0]);
    assert_fails(call([0, 5, 0]), "the step 0, which is not positive");
    assert_fails(call([0, 5, -1]), "the step -1, which is not positive");
}

/// Euclid's algorithm, which never ends if `forever` is set.
fn gcd() -> Program {
    program([int(32), int(32), int(1)], |f, [a, b, forever]| {
        let zero = f.constant(32, 0);
        let before = f.block([int(32), int(32)], |f, [a, b]| {
            let more = f.one(json!({"cmpi": "ne"}), &[b, zero], int(1));
            vec![f.one("ori", &[more, forever], int(1)), b, a]
        });
        let after = f.block([int(32), int(32)], |f, [b, a]| {
            vec![b, f.one("remui", &[a, b], int(32))]
        });
        vec![
            f.op(
                json!({"while": [before, after]}),
                &[a, b],
                [int(32), int(32)],
            )[1],
        ]
    })
}

#[test]
fn a_while_loop_forwards_its_values() {
    let call = |a, b| Bench::simulated().call(&gcd(), &[&[a], &[b], &[0]]);
    assert_eq!(call(1071, 462).unwrap(), [21]);
    assert_eq!(call(7, 0).unwrap(), [7]);
}

#[test]
fn the_monitor_can_stop_an_endless_clear_loop() {
    let (bench, program) = (Bench::simulated(), gcd());
    let rows = [bench.encode(&program, &[&[1], &[1], &[1]])];
    let outcome = program.call_rows(&bench.evaluator, &rows, |_| ControlFlow::Break(()));
    assert!(matches!(outcome, Err(Error::Stopped)));
}

#[test]
fn only_the_branch_that_is_taken_runs() {
    let mut builder = Builder::default();
    let increment = builder.function([word(2)], |f, [x]| vec![f.increment(x)]);
    let program = load(&builder.entry([word(2), int(1)], |f, [x, condition]| {
        let twice = f.block([], |f, []| {
            let once = f.one(increment.clone(), &[x], word(2));
            vec![f.one(increment, &[once], word(2))]
        });
        let never = f.block([], |_, []| vec![x]);
        vec![
            f.one(json!({"if": [twice, never]}), &[condition], word(2)),
            x,
        ]
    }));

    let bench = Bench::simulated();
    assert_eq!(bench.call(&program, &[&[3], &[0]]).unwrap(), [3, 3]);
    assert_eq!(bench.counts(), (0, 0));
    assert_eq!(bench.call(&program, &[&[3], &[1]]).unwrap(), [1, 3]);
    assert_eq!(bench.counts(), (2, 4));
}

#[test]
fn a_hoisted_bootstrap_runs_once_or_not_at_all() {
    let multiply = program([word(2), int(64)], |f, [x, count]| {
        let [low, high] = f.selectors(x);
        let zero = f.constant(2, 0);
        let zero = f.one("public_word", &[zero], word(2));
        vec![f.repeat(count, zero, |f, _, sum| {
            let [sum_low, sum_high] = f.selectors(sum);
            f.table(&[low, high, sum_low, sum_high], |row| (row + row / 4) % 4)
        })]
    });
    for (count, rotations) in [(0, 0), (1, 2), (7, 8)] {
        let bench = Bench::simulated();
        let product = bench.call(&multiply, &[&[3], &[count]]).unwrap();
        assert_eq!(product, [3 * count % 4]);
        assert_eq!(bench.counts(), (rotations, 4 * count));
    }
}

#[test]
fn arguments_must_match_the_signature() {
    let program = program([word(4), json!({"ints": [8, 2]})], |_, [x, _]| vec![x]);
    let (bench, stranger) = (Bench::simulated(), Bench::simulated());
    let encrypt = |bench: &Bench, width| {
        Scalar::Secret(bench.client.encrypt_int(&Int::new(width, 1)).unwrap())
    };
    let (secret, public) = (encrypt(&bench, 4), Scalar::Public(Int::new(8, 1)));
    let call = |row: &[&[&Scalar]]| {
        let row = row
            .iter()
            .map(|port| port.iter().copied().cloned().collect());
        program.call(&bench.evaluator, row.collect())
    };
    let pair = &[&public, &public];

    assert!(call(&[&[&secret], pair]).is_ok());
    assert_fails(call(&[&[&secret]]), "takes 2 arguments, but 1 were given");
    assert_fails(call(&[&[&secret], &[&public]]), "'p1' has 2 elements");
    assert_fails(call(&[&[&public], pair]), "'p0' is secret");
    assert_fails(call(&[&[&secret], &[&public, &secret]]), "'p1' is public");
    assert_fails(call(&[&[&encrypt(&bench, 5)], pair]), "'p0' has 4 bits");
    assert_fails(call(&[&[&encrypt(&stranger, 4)], pair]), "another key");
}
