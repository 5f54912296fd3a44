//! Clear integers and arrays, against Rust's own arithmetic.

use scytale_runtime::{BigInt, BigUint, Int, Predicate};
use serde_json::json;

use crate::builder::{int, program, word};
use crate::{Bench, assert_fails};

const ARITHMETIC: [&str; 13] = [
    "addi", "subi", "muli", "divui", "divsi", "remui", "remsi", "andi", "ori", "xori", "shli",
    "shrui", "shrsi",
];
const PREDICATES: [&str; 10] = [
    "eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge",
];

/// The results of `ARITHMETIC` and then `PREDICATES`.
fn reference(width: u32, a: u64, b: u64) -> Vec<u64> {
    let signed = |bits: u64| i128::from(bits) << (128 - width) >> (128 - width);
    let (ua, ub, sa, sb) = (i128::from(a), i128::from(b), signed(a), signed(b));
    let shift = ub.min(width.into());
    let arithmetic = [
        ua + ub,
        ua - ub,
        ua.wrapping_mul(ub),
        ua.checked_div(ub).unwrap_or(-1),
        sa.checked_div(sb).unwrap_or(-1),
        ua.checked_rem(ub).unwrap_or(ua),
        sa.checked_rem(sb).unwrap_or(sa),
        ua & ub,
        ua | ub,
        ua ^ ub,
        ua << shift,
        ua >> shift,
        sa >> shift,
    ];
    let order = |a, b| [a < b, a <= b, a > b, a >= b];
    let comparisons = [&[a == b, a != b][..], &order(sa, sb), &order(ua, ub)].concat();
    let wrapped = arithmetic.map(|value| value as u64 & u64::MAX >> (64 - width));
    let bits = comparisons.into_iter().map(u64::from);
    wrapped.into_iter().chain(bits).collect()
}

#[test]
fn every_op_agrees_with_rust_on_small_and_corner_values() {
    let bench = Bench::simulated();
    for width in [1, 2, 5, 33, 64] {
        let all_ops = program([int(width), int(width)], |f, operands| {
            let values = ARITHMETIC.map(|op| f.one(op, &operands, int(width)));
            let bits = PREDICATES.map(|name| f.one(json!({"cmpi": name}), &operands, int(1)));
            [&values[..], &bits].concat()
        });
        let (max, wide) = (u64::MAX >> (64 - width), u64::from(width));
        let corners = [max, max - 1, max / 2, max / 2 + 1, max / 3, wide, wide - 1];
        let values: Vec<_> = (0..32).chain(corners).filter(|&v| v <= max).collect();
        for (&a, &b) in values
            .iter()
            .flat_map(|a| values.iter().map(move |b| (a, b)))
        {
            let found = bench.call(&all_ops, &[&[a], &[b]]).unwrap();
            assert_eq!(found, reference(width, a, b), "{a} and {b} at {width} bits");
        }
    }
}

#[test]
fn widths_past_any_machine_word() {
    let power = |exponent: u32| Int::from_unsigned(300, BigUint::from(1u8) << exponent);
    let (one, minimum) = (power(0), power(299));
    let minus_one = Int::new(300, 0).subi(&one);
    assert_eq!(minus_one.unsigned().count_ones(), 300);
    assert_eq!(power(150).muli(&power(149)), minimum);
    assert_eq!(power(150).muli(&power(150)), Int::new(300, 0));
    assert_eq!(minimum.divsi(&minus_one), minimum);
    assert_eq!(minimum.shrsi(&power(200)), minus_one);
    assert_eq!(one.shli(&power(64)), Int::new(300, 0));
    assert_eq!(minimum.cmpi(Predicate::Slt, &one), Int::new(1, 1));
    assert_eq!(Int::new(3, 7).extsi(300), minus_one);
}

#[test]
fn an_exact_value_may_be_signed_or_unsigned() {
    let exact = |value: i32| Int::exact(8, BigInt::from(value));
    assert_eq!(exact(-128).unwrap(), Int::new(8, 128));
    assert_eq!(exact(255).unwrap(), Int::new(8, 255));
    assert_fails(exact(256), "256 does not fit in 8 bits");
    assert_fails(exact(-129), "-129 does not fit in 8 bits");
    assert_fails(Int::exact(0, 0.into()), "1 to 65536 bits, not 0");
}

#[test]
fn casts_and_selects() {
    let casts = program([int(8), int(1), word(3), word(3)], |f, [x, c, a, b]| {
        vec![
            f.one("extui", &[x], int(12)),
            f.one("extsi", &[x], int(12)),
            f.one("extsi", &[x], int(8)),
            f.one("trunci", &[x], int(3)),
            f.one("select", &[c, a, b], word(3)),
        ]
    });
    let call = |x, c| Bench::simulated().call(&casts, &[&[x], &[c], &[5], &[2]]);
    assert_eq!(call(0x9e, 1).unwrap(), [0x09e, 0xf9e, 0x9e, 6, 5]);
    assert_eq!(call(0x41, 0).unwrap(), [0x041, 0x041, 0x41, 1, 2]);
}

#[test]
fn arrays_are_values() {
    let (ints, words) = (json!({"ints": [12, 3]}), json!({"words": [5, 3]}));
    let arrays = program([int(64), word(5), word(5)], |f, [index, a, b]| {
        let table = f.one(
            json!({"constant": [1, 0, 2, 1, 255, 15]}),
            &[],
            ints.clone(),
        );
        let filled = f.one(json!({"constant": [9, 0]}), &[], ints.clone());
        let entry = f.one("extract", &[table, index], int(12));
        let changed = f.one("insert", &[entry, filled, index], ints.clone());
        let same = f.one("splat", &[a], words.clone());
        let mixed = f.one("insert", &[b, same, index], words.clone());
        let listed = f.one("from_elements", &[b, b, a], words.clone());
        let picked = f.one("extract", &[listed, index], word(5));
        vec![changed, filled, mixed, same, picked]
    });
    let call = |index| Bench::simulated().call(&arrays, &[&[index], &[17], &[30]]);
    let expected = [9, 258, 9, 9, 9, 9, 17, 30, 17, 17, 17, 17, 30];
    assert_eq!(call(1).unwrap(), expected);
    let expected = [9, 9, 4095, 9, 9, 9, 17, 17, 30, 17, 17, 17, 17];
    assert_eq!(call(2).unwrap(), expected);
    assert_fails(call(3), "the index 3 is out of range for an array of 3");
}
