//! Wide sums, with the same results and counts simulated and encrypted.

use scytale_runtime::{
    Bundle, Ciphertext, Encryptor, Evaluator, Int, Persist, Program, Row, Scalar,
};
use serde_json::{Value, json};

use crate::builder::{Builder, Register, digit, file, int, program, word};
use crate::cluster::spread;
use crate::{Bench, assert_fails, encrypted};

const FLOOD: f64 = 1e-8;

/// Windows of `span` bits each.
fn plan(width: u32, span: u32) -> Vec<f64> {
    let tops = (span..width).step_by(span as usize).chain([width]);
    let windows = tops.flat_map(|top| [top.into(), 1e-9, FLOOD]);
    [3e-8].into_iter().chain(windows).collect()
}

fn sum_op(width: u32, parts: Value) -> Value {
    let (fresh, digits) = (plan(width, 6), plan(width, 2));
    json!({"wide_sum": {"parts": parts, "signed": true, "fresh": fresh, "digits": digits}})
}

/// Takes signed addends, signed bytes as their weights, and a bias of the sum's width.
fn dot(
    (count, value_width, width): (usize, u32, u32),
    rest: impl FnOnce(&mut Builder, Register) -> Vec<Register>,
) -> Program {
    let types = [
        json!({"words": [value_width, count]}),
        json!({"ints": [8, count]}),
        int(width),
    ];
    program(types, |f, [values, weights, bias]| {
        let [zero, one] = [0, 1].map(|value| f.constant(8, value));
        let addends = f.one(
            "addends",
            &[values, zero],
            json!({"addends": [value_width, count]}),
        );
        let op = sum_op(width, json!([[[{"strided": [count, 1, 1]}], true, true]]));
        let sum = f.one(
            op,
            &[bias, addends, weights, zero, zero, one],
            json!({"wide": width}),
        );
        rest(f, sum)
    })
}

fn to_word(f: &mut Builder, sum: Register, width: u32, returned: bool) -> Register {
    f.one(
        json!({"wide_word": {"returned": returned}}),
        &[sum],
        word(width),
    )
}

/// The arguments of [`dot`], and its sum.
fn draw(key: &dyn Encryptor, (count, value_width, width): (usize, u32, u32)) -> (Row, i64) {
    let scramble =
        |at: usize, bits: u32| (at as i64 + 3).wrapping_mul(0x2545_f491_4f6c_dd1d) >> (64 - bits);
    let values = Vec::from_iter((0..count).map(|at| scramble(at, value_width)));
    let weights = Vec::from_iter((0..count).map(|at| scramble(7 * at + 1, 8)));
    let sum: i64 = values.iter().zip(&weights).map(|(x, w)| x * w).sum();
    let ints =
        |list: &[i64], width| Vec::from_iter(list.iter().map(|&x| Int::new(width, x as u64)));
    let secrets = key.encrypt_ints(&ints(&values, value_width)).unwrap();
    let row = vec![
        secrets.into_iter().map(Scalar::Secret).collect(),
        ints(&weights, 8).into_iter().map(Scalar::Public).collect(),
        vec![Scalar::Public(Int::new(width, -5000i64 as u64))],
    ];
    (row, Int::new(width, (sum - 5000) as u64).low_signed())
}

fn low_bits(value: i64, width: u32) -> u64 {
    value as u64 & u64::MAX >> (64 - width)
}

fn secret(scalar: &Scalar) -> &Ciphertext {
    match scalar {
        Scalar::Secret(ciphertext) => ciphertext,
        _ => unreachable!(),
    }
}

/// Checks a call's results, and its blind rotations and external products.
#[track_caller]
fn check(
    bench: &Bench,
    program: &Program,
    arguments: Row,
    expected: &[u64],
    counts: (u64, u64),
) -> Row {
    let before = bench.counts();
    let results = program.call(&bench.evaluator, arguments).unwrap();
    assert_eq!(bench.decode(results.clone()).unwrap(), expected);
    let after = bench.counts();
    assert_eq!((after.0 - before.0, after.1 - before.1), counts);
    results
}

#[test]
fn a_returned_sum_of_fresh_words_takes_no_rotation() {
    // Three shares.
    let shape = (2100, 5, 21);
    let returns = dot(shape, |f, sum| vec![to_word(f, sum, 32, true)]);
    let (simulated, encrypted) = (Bench::simulated(), encrypted());
    let public = encrypted.client.public_key().unwrap();
    let cases: [(_, &dyn Encryptor); 3] = [
        (&simulated, &simulated.client),
        (&encrypted, &encrypted.client),
        (&encrypted, &public),
    ];
    for (bench, key) in cases {
        let (arguments, sum) = draw(key, shape);
        let results = check(bench, &returns, arguments, &[low_bits(sum, 32)], (0, 0));
        assert_eq!(
            secret(&results[0][0]).wide_form().unwrap().layout.tops(),
            [6, 12, 18, 21]
        );
    }
}

#[test]
fn a_sum_is_taken_apart_only_as_far_as_it_is_read() {
    let shape = (3, 3, 9);
    let second_digit = dot(shape, |f, sum| {
        let whole = to_word(f, sum, 8, false);
        let [_, second, _, _] = f.op("split", &[whole], [(); 4].map(|()| digit(2)));
        let second = f.one("join", &[second], word(2));
        vec![f.increment(second)]
    });
    // A narrower word is never wide: its windows would show the bits above.
    let both = dot(shape, |f, sum| {
        vec![to_word(f, sum, 15, false), to_word(f, sum, 3, true)]
    });
    for bench in [&Bench::simulated(), &*encrypted()] {
        let (arguments, sum) = draw(&bench.client, shape);
        let expected = [low_bits((sum >> 2) + 1, 2)];
        check(bench, &second_digit, arguments, &expected, (2 + 1, 4 + 2));
        // Digits take a rotation each.
        let (arguments, _) = draw(&bench.client.with_digits(), shape);
        let expected = [low_bits(sum, 15), low_bits(sum, 3)];
        let results = check(bench, &both, arguments, &expected, (6 + 5 + 2, 9 + 4));
        assert!(secret(&results[1][0]).wide_form().is_none());
    }
}

#[test]
fn parts_share_their_addends_and_public_words_join_the_bias() {
    let types = [word(4), word(4), int(4), json!({"ints": [3, 4]})];
    let sums = program(types, |f, [x, y, public, weights]| {
        let public = f.one("public_word", &[public], word(4));
        let values = f.one(
            "from_elements",
            &[y, x, public, y],
            json!({"words": [4, 4]}),
        );
        let [bias, one, two] = [1, 1, 2].map(|value| f.constant(12, value));
        let addends = f.one("addends", &[values, one], json!({"addends": [4, 3]}));
        let parts = json!([
            [[{"listed": [[-1, 0], [0, 1]]}], false, false],
            [[{"strided": [2, 0, -1]}, {"strided": [2, -1, 0]}], true, true],
            [[{"strided": [0, 99, 99]}], false, false],
        ]);
        let part = |value, weight| [addends, weights, value, weight, one];
        let operands = [
            &[bias][..],
            &part(one, two),
            &part(one, two),
            &part(two, two),
        ]
        .concat();
        let sum = f.one(sum_op(12, parts), &operands, json!({"wide": 12}));
        vec![to_word(f, sum, 12, true)]
    });
    let expected = 1 + (6 * 9 + 7 * 13) + [-2, 3].iter().map(|w| w * (-3 - 7)).sum::<i32>();
    for bench in [&Bench::simulated(), &*encrypted()] {
        let arguments = bench.encode(&sums, &[&[9], &[5], &[13], &[0, 3, 6, 7]]);
        // Only x is rotated, and only once.
        check(bench, &sums, arguments, &[expected as u64], (2, 0));
    }
}

#[test]
fn a_wide_result_survives_files_and_compression_and_can_be_fed_back() {
    let (shape, bench) = ((4, 4, 7), encrypted());
    let twice = dot(shape, |f, sum| {
        vec![to_word(f, sum, 10, true), to_word(f, sum, 7, true)]
    });
    let (arguments, sum) = draw(&bench.client, shape);
    let expected = [low_bits(sum, 10), low_bits(sum, 7)];
    let results = check(&bench, &twice, arguments, &expected, (0, 0));
    // Two floods of one sum would average out.
    let windows = |scalar| {
        let windows = secret(scalar).digits().iter();
        Vec::from_iter(windows.map(|each| each.expand(bench.client.parameters()).unwrap()))
    };
    assert_eq!(windows(&results[0][0]), windows(&results[1][0]));

    let mut bundle =
        Bundle::of_results(bench.client.identity(), twice.signature(), results).unwrap();
    let identity = program([word(10)], |_, [x]| vec![x]);
    let key = bench.client.server_key().unwrap();
    for limit in [70_000, 10_000, 10_000] {
        let bytes = bundle.to_bytes().unwrap();
        assert!(bytes.len() < limit, "{}", bytes.len());
        bundle = Bundle::from_bytes(&bytes).unwrap();
        let row: Row = bundle
            .parts()
            .iter()
            .map(|part| part.elements.clone())
            .collect();
        assert_eq!(bench.decode(row.clone()).unwrap(), expected);
        check(&bench, &identity, row[..1].into(), &expected[..1], (4, 7));
        bundle = bundle.compressed(&key).unwrap();
    }
}

#[test]
fn many_sums_leave_compressed() {
    let (shape, bench) = ((4, 4, 7), encrypted());
    let many = dot(shape, |f, sum| {
        let word = to_word(f, sum, 7, true);
        vec![f.one("splat", &[word], json!({"words": [7, 600]}))]
    });
    let (arguments, sum) = draw(&bench.client, shape);
    let results = check(&bench, &many, arguments, &[low_bits(sum, 7); 600], (0, 0));
    let bundle = Bundle::of_results(bench.client.identity(), many.signature(), results);
    let size = bundle.unwrap().to_bytes().unwrap().len();
    assert!(size < 100_000, "{size}");
}

#[test]
fn a_sanitizing_server_takes_a_returned_sum_apart() {
    let (shape, mut bench) = ((4, 4, 7), Bench::simulated());
    bench.evaluator = Evaluator::new(&bench.client.server_key().unwrap()).with_sanitizing();
    let returns = dot(shape, |f, sum| vec![to_word(f, sum, 8, true)]);
    let (arguments, sum) = draw(&bench.client, shape);
    let results = check(&bench, &returns, arguments, &[low_bits(sum, 8)], (4, 7));
    assert!(secret(&results[0][0]).wide_form().is_none());
}

#[test]
fn each_returned_window_has_its_flood() {
    let (shape, bench) = ((2, 2, 12), encrypted());
    let returns = dot(shape, |f, sum| vec![to_word(f, sum, 12, true)]);
    let ((arguments, sum), key) = (draw(&bench.client, shape), bench.client.secret().unwrap());
    let mut squares = [0.0; 2];
    for _ in 0..200 {
        let results = returns.call(&bench.evaluator, arguments.clone()).unwrap();
        let result = secret(&results[0][0]);
        let phases = result.wide_form().unwrap().layout.encode(sum as u128);
        for ((total, window), phase) in squares.iter_mut().zip(&**result.digits()).zip(phases) {
            *total += key
                .noise(&window.expand(key.parameters()).unwrap(), phase)
                .powi(2);
        }
    }
    let ratios = squares.map(|total| total / 200.0 / FLOOD);
    assert!(
        ratios.iter().all(|ratio| (0.5..1.8).contains(ratio)),
        "{ratios:?}"
    );
}

#[test]
fn a_cluster_rotates_addends_and_takes_sums_apart() {
    let shape = (6, 4, 8);
    let both = dot(shape, |f, sum| {
        vec![to_word(f, sum, 9, false), to_word(f, sum, 8, true)]
    });
    let identity = program([word(8)], |_, [x]| vec![x]);
    for bench in [&Bench::simulated(), &*encrypted()] {
        for key in [&bench.client as &dyn Encryptor, &bench.client.with_digits()] {
            let (arguments, sum) = draw(key, shape);
            let (results, pieces) = spread(&both, &bench.evaluator, arguments);
            let (again, _) = spread(&identity, &bench.evaluator, results[1..].into());
            let expected = [9, 8, 8].map(|width| low_bits(sum, width));
            assert_eq!(bench.decode([results, again].concat()).unwrap(), expected);
            assert!(!pieces.is_empty());
        }
    }
}

#[test]
fn a_sum_that_cannot_run_is_refused() {
    let payload = |op: Value, weight_width: u32| {
        let types = [
            json!({"words": [2, 4]}),
            json!({"ints": [weight_width, 4]}),
            int(8),
        ];
        Builder::default().entry(types, |f, [values, weights, at]| {
            let zero = f.constant(8, 0);
            let addends = f.one("addends", &[values, zero], json!({"addends": [2, 4]}));
            let operands = [zero, addends, weights, at, zero, f.constant(8, 1)];
            let sum = f.one(op, &operands, json!({"wide": 8}));
            vec![to_word(f, sum, 8, true)]
        })
    };
    let load = |op, weight_width| Program::from_bytes(&file(&payload(op, weight_width)));
    let over = |axis: Value| sum_op(8, json!([[[axis], true, true]]));
    let sound = || over(json!({"strided": [4, 1, 1]}));
    assert_fails(load(sound(), 65), "weights of 65");
    assert_fails(
        load(over(json!({"listed": [[0], [0, 1]]})), 8),
        "1 addends and 2 weights",
    );
    assert_fails(
        load(over(json!({"strided": [3, i64::MAX, 0]})), 8),
        "reaches further",
    );
    assert_fails(load(over(json!({"strided": [u64::MAX, 0, 0]})), 8), "terms");
    assert_fails(load(sum_op(8, json!([])), 8), "0 parts has operands for 1");
    assert_fails(
        load(sum_op(10, json!([[[], true, true]])), 8),
        "a plan does not fit",
    );
    let results = Bench::simulated().call(&load(sound(), 8).unwrap(), &[&[0; 4], &[0; 4], &[1]]);
    assert_fails(results, "index 4 is out of range");
}
