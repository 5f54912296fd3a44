//! Wide sums: building, decrypting and taking apart.

use std::iter::zip;

use scytale_client::digit::{DigitType, canonical_digits};
use scytale_client::lwe::Masks;
use scytale_kernel::{
    Addend, Bootstrap, Digit, FreshDigit, RotatedDigit, Term, WideLayout, WidePlan, WideReader,
};

use crate::fixture::{Bench, default_keys, default_parameters, shipped_keys};

/// The digits of some words, each as a sum can take it.
struct Words {
    plain: Vec<(DigitType, u8)>,
    fresh: [Vec<FreshDigit>; 2],
    rotated: Vec<RotatedDigit>,
    digits_each: usize,
}

/// The secret key's digits, the public key's, rotations, and all of them in turn.
const FORMS: usize = 4;

impl Words {
    fn new(bench: &mut Bench, values: &[i64], width: u32) -> Self {
        let plain: Vec<_> = (values.iter())
            .flat_map(|&value| digits_of(bench, value.into(), width))
            .collect();
        let encrypt = |&(ty, value): &(DigitType, u8)| (bench.encrypt(value, ty.width), ty.width);
        let digits: Vec<_> = plain.iter().map(encrypt).collect();
        let keep = |(digit, width): &(Digit, u8)| {
            let rotation = rotate(bench, digit, *width);
            RotatedDigit::new(&bench.parameters, &rotation, *width)
        };
        let rotated = digits.iter().map(keep).collect();
        let public = bench.client.public_key().unwrap();
        Self {
            fresh: [
                bench.client.encrypt_fresh(&plain),
                public.encrypt_fresh(&plain),
            ],
            rotated,
            digits_each: plain.len() / values.len(),
            plain,
        }
    }

    fn terms(
        &self,
        form: usize,
        word: usize,
        weight: i64,
        is_signed: bool,
    ) -> impl Iterator<Item = Term<'_>> {
        let first = word * self.digits_each;
        (0..self.digits_each).map(move |digit| Term {
            addend: match if form == 3 { (word + digit) % 3 } else { form } {
                2 => Addend::Rotated(&self.rotated[first + digit]),
                key => Addend::Fresh(&self.fresh[key][first + digit]),
            },
            weight: (weight as u128) << (digit * usize::from(self.plain[first].0.width)),
            is_signed: is_signed && digit + 1 == self.digits_each,
        })
    }
}

fn digits_of(bench: &Bench, value: i128, width: u32) -> Vec<(DigitType, u8)> {
    let mut low = 0;
    let digit = |ty: DigitType| {
        let bits = (value >> low.min(127)) as u8 & u8::MAX >> (8 - ty.width);
        low += u32::from(ty.width);
        (ty, bits)
    };
    canonical_digits(width, &bench.parameters)
        .map(digit)
        .collect()
}

fn rotate(bench: &mut Bench, digit: &Digit, width: u8) -> scytale_kernel::Accumulator {
    let request = Bootstrap {
        digit,
        width,
        bits: &[],
    };
    bench.evaluator.rotate_digits(&[request]).remove(0)
}

/// Windows of so many digits each.
fn layout(bench: &Bench, width: u8, digits: u8) -> WideLayout {
    let span = digits * bench.digit_width();
    let tops = (span..width).step_by(span.into()).chain([width]);
    WideLayout::new(&bench.parameters, tops.collect()).unwrap()
}

/// Checks the word that the sum turns into, and returns the rotations that it took.
fn check_word(
    bench: &mut Bench,
    mut reader: WideReader,
    windows: &[Digit],
    expected: i128,
    width: u32,
) -> usize {
    let (mut word, mut rotations) = (Vec::new(), 0);
    while let Some((digit, width)) = reader.next_digit(windows) {
        let rotation = rotate(bench, &digit, width);
        word.extend(bench.evaluator.read_digit(&mut reader, &rotation));
        rotations += 1;
    }
    let expected = digits_of(bench, expected, width);
    assert_eq!(word.len(), expected.len());
    for (digit, (ty, value)) in zip(&word, expected) {
        let phase = bench.client.decrypt(digit, ty.scale.into());
        assert_eq!(phase, ty.encode(value).to_torus(), "in {width} bits");
    }
    rotations
}

#[test]
fn every_set_adds_every_form_of_addend() {
    const WIDTH: u8 = 23;
    let (values, weights) = ([-16, 15, -1, 6], [-30_000, 12_345, 7, -1]);
    let expected: i128 = 1000 + i128::from(zip(values, weights).map(|(x, w)| x * w).sum::<i64>());
    for keys in shipped_keys() {
        let bench = &mut keys.bench();
        let (words, layout) = (Words::new(bench, &values, 5), layout(bench, WIDTH, 2));
        for form in 0..FORMS {
            let terms = (0..4).flat_map(|word| words.terms(form, word, weights[word], true));
            let windows = (bench.evaluator).wide_sum(&layout, 1000, &mut Vec::from_iter(terms));
            let sum = bench.client.decrypt_wide(&layout, &windows);
            assert_eq!(sum, expected as u128 % (1 << WIDTH), "form {form}");
            if form + 1 == FORMS {
                let reader = WideReader::new(&bench.parameters, layout.clone(), 32, true);
                check_word(bench, reader, &windows, expected, 32);
            }
        }
    }
}

#[test]
fn a_word_is_the_low_bits_or_the_extension() {
    let bench = &mut default_keys().bench();
    for (sum_width, sum) in [(1, 1), (5, 0b10110), (5, 0b01110), (6, 0b100111)] {
        let layout = layout(bench, sum_width, 2);
        let windows = bench.evaluator.wide_sum(&layout, sum, &mut []);
        for (width, is_signed) in [
            (1, true),
            (3, false),
            (5, true),
            (6, true),
            (9, true),
            (9, false),
            (140, true),
        ] {
            let unused = 128 - sum_width;
            let expected = if is_signed {
                (sum as i128) << unused >> unused
            } else {
                sum as i128
            };
            let reader = WideReader::new(&bench.parameters, layout.clone(), width, is_signed);
            let rotations = check_word(bench, reader, &windows, expected, width);
            assert_eq!(rotations as u32, width.min(sum_width.into()).div_ceil(2));
        }
    }
}

#[test]
fn a_sum_may_have_128_bits() {
    let bench = &mut default_keys().bench();
    let (values, weights) = ([i64::MIN + 12_345], [i64::MAX - 678]);
    let (words, layout) = (Words::new(bench, &values, 64), layout(bench, 128, 2));
    let mut terms = Vec::from_iter(words.terms(FORMS - 1, 0, weights[0], true));
    let windows = bench.evaluator.wide_sum(&layout, 0, &mut terms);
    let expected = i128::from(values[0]) * i128::from(weights[0]);
    assert_eq!(
        bench.client.decrypt_wide(&layout, &windows),
        expected as u128
    );
    let reader = WideReader::new(&bench.parameters, layout, 128, true);
    check_word(bench, reader, &windows, expected, 128);
}

#[test]
fn shares_of_many_masks_and_of_repeated_addends_add_up() {
    let bench = &mut default_keys().bench();
    let mut values = vec![0u16; 4000];
    Masks::new(1).fill(&mut values);
    let digits = values
        .iter()
        .flat_map(|&value| digits_of(bench, value.into(), 16));
    let fresh = bench.client.encrypt_fresh(&Vec::from_iter(digits));
    let repeated = Words::new(bench, &[0b11], 2);
    let column = fresh.iter().enumerate().map(|(index, digit)| Term {
        addend: Addend::Fresh(digit),
        weight: 1 << (2 * (index % 8)),
        is_signed: false,
    });
    let copies = (0..9000).flat_map(|copy| repeated.terms(copy % 3, 0, 77, false));
    let mut terms: Vec<_> = column.chain(copies).collect();

    let layout = layout(bench, 29, 2);
    let mut windows = bench.evaluator.wide_sum(&layout, 0, &mut []);
    for share in terms.chunks_mut(7001) {
        for (window, part) in zip(&mut windows, bench.evaluator.wide_sum(&layout, 0, share)) {
            window.add_multiple(1, &part);
        }
    }
    let expected = values.iter().map(|&value| u128::from(value)).sum::<u128>() + 9000 * 3 * 77;
    assert_eq!(bench.client.decrypt_wide(&layout, &windows), expected);
}

#[test]
fn layouts_and_plans_that_no_server_can_follow_are_refused() {
    let parameters = default_parameters();
    for tops in [
        &[][..],
        &[0],
        &[4, 4],
        &[8, 4],
        &[3, 8],
        &[40],
        &[32, 64, 96, 128, 129],
    ] {
        assert_eq!(
            WideLayout::new(&parameters, tops.to_vec()),
            None,
            "{tops:?}"
        );
    }
    let plan =
        WidePlan::from_numbers(&parameters, &[0.25, 4.0, 0.125, 0.0, 7.0, 0.5, 0.75]).unwrap();
    assert_eq!(
        (plan.layout().tops(), plan.floods()),
        (&[4, 7][..], &[0.0, 0.75][..])
    );
    let variances = [0, 1, 2, 3].map(|digit| plan.variance_at_bootstrap(&parameters, digit));
    assert_eq!(variances, [2.0, 0.625, 3.0, 2.0]);
    for numbers in [
        &[0.0][..],
        &[0.0, 4.0],
        &[0.0, 4.5, 0.0, 0.0],
        &[0.0, 4.0, 0.0, f64::NAN],
    ] {
        assert_eq!(
            WidePlan::from_numbers(&parameters, numbers),
            None,
            "{numbers:?}"
        );
    }
}
