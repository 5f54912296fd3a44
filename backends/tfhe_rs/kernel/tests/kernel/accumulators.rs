use scytale_kernel::{Accumulator, Digit, phase};

use crate::fixture::{Bench, default_keys};

const SCALE: u32 = 5;

/// 1 + 2X + 3X² in 32nds, behind a mask.
fn masked_polynomial(bench: &mut Bench) -> Accumulator {
    let [_, one] = bench.constants();
    let mut chosen = Accumulator::trivial(&bench.parameters, []);
    let polynomial = Accumulator::trivial(&bench.parameters, [1, 2, 3].map(|n| phase(n, SCALE)));
    bench.evaluator.cmux(&one, &mut chosen, &polynomial);
    chosen
}

/// The first three coefficients and the last, as signed numerators.
fn ends(bench: &Bench, accumulator: &Accumulator) -> [i64; 4] {
    [0, 1, 2, bench.parameters.polynomial_size() - 1].map(|coefficient| {
        bench
            .client
            .decrypt(&accumulator.extract(coefficient), SCALE) as i64
            >> (64 - SCALE)
    })
}

#[test]
fn rotations_go_both_ways_and_negate_what_wraps() {
    let mut bench = default_keys().bench();
    let [zero, one] = bench.constants();
    let polynomial = masked_polynomial(&mut bench);
    let size = bench.parameters.polynomial_size() as i32;
    for (amount, expected) in [
        (0, [1, 2, 3, 0]),
        (1, [2, 3, 0, -1]),
        (-1, [0, 1, 2, 0]),
        (size, [-1, -2, -3, 0]),
        (size + 2, [-3, 0, 0, 2]),
        (2 - 2 * size, [3, 0, 0, -2]),
    ] {
        assert_eq!(
            ends(&bench, &polynomial.rotated(amount)),
            expected,
            "by {amount}"
        );
        let mut accumulator = polynomial.clone();
        bench.evaluator.rotate_if(&zero, &mut accumulator, amount);
        assert_eq!(ends(&bench, &accumulator), [1, 2, 3, 0], "not by {amount}");
        bench.evaluator.rotate_if(&one, &mut accumulator, amount);
        assert_eq!(ends(&bench, &accumulator), expected, "if by {amount}");
    }
}

#[test]
fn a_cmux_chooses_every_coefficient() {
    let mut bench = default_keys().bench();
    let if_false = masked_polynomial(&mut bench);
    let if_true = if_false.rotated(2);
    for (selector, expected) in bench.constants().iter().zip([[1, 2, 3, 0], [3, 0, 0, -2]]) {
        let mut chosen = if_false.clone();
        bench.evaluator.cmux(selector, &mut chosen, &if_true);
        assert_eq!(ends(&bench, &chosen), expected);
    }
}

#[test]
fn accumulators_combine_linearly() {
    let mut bench = default_keys().bench();
    let polynomial = masked_polynomial(&mut bench);
    let mut sum = Accumulator::trivial(&bench.parameters, [phase(7, SCALE)]);
    sum.add_multiple(2, &polynomial);
    sum.add_multiple(-1, &polynomial.rotated(1));
    assert_eq!(ends(&bench, &sum), [7, 1, 6, 1]);
}

#[test]
fn digits_combine_linearly() {
    let bench = default_keys().bench();
    let mut sum = Digit::trivial(&bench.parameters, phase(1, 4));
    sum.add_multiple(3, &bench.client.encrypt(phase(7, 4)));
    sum.add_multiple(-2, &bench.client.encrypt(phase(2, 4)));
    assert_eq!(bench.client.decrypt(&sum, 4), phase(1 + 21 - 4, 4));
}

#[test]
fn extraction_undoes_embedding_exactly_wherever_the_digit_has_moved() {
    let bench = default_keys().bench();
    let digit = bench.client.encrypt(phase(3, 2));
    let embedded = Accumulator::embed(&bench.parameters, &digit);
    for coefficient in [0, 1, 500, bench.parameters.polynomial_size() - 1] {
        let moved = embedded.rotated(-(coefficient as i32));
        assert!(moved.extract(coefficient) == digit, "at {coefficient}");
    }
}

#[test]
#[should_panic(expected = "more than 1024 coefficients")]
fn a_polynomial_is_never_cut_short() {
    Accumulator::trivial(&default_keys().parameters, 0..1025);
}
