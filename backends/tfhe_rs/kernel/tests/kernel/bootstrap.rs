use std::iter::zip;

use scytale_kernel::{
    Accumulator, Bootstrap, Digit, Evaluator, InstructionSet, Measure, Parameters, ServerKey, phase,
};
use serde_json::json;

use crate::fixture::{BITS, Bench, Keys, default_keys, edited_json, fold, shipped_keys};

fn check_every_value(bench: &mut Bench, width: u8) {
    let values = 0..1 << width;
    let digits: Vec<_> = values
        .clone()
        .map(|value| bench.encrypt(value, width))
        .collect();
    let selectors = bench.bootstrap_all(&digits, width);
    let read: Vec<_> = selectors
        .iter()
        .map(|selectors| bench.read(selectors))
        .collect();
    assert_eq!(
        read,
        Vec::from_iter(values),
        "{} at width {width}",
        bench.parameters.name()
    );
}

#[test]
fn every_value_of_every_width_on_every_shipped_set() {
    for keys in shipped_keys() {
        let mut bench = keys.bench();
        for width in 1..=bench.digit_width() {
            check_every_value(&mut bench, width);
        }
    }
}

#[test]
fn other_shapes_of_parameter_set_work_too() {
    let one_large_polynomial_and_three_levels = json!({
        "digit_width": 4, "glwe_dimension": 1, "polynomial_size": 2048,
        "lwe_dimension": 800, "lwe_noise_std_dev": 6.4e-6,
        "keyswitch": {"levels": 5, "base_log": 3},
        "bootstrap": {"levels": 2, "base_log": 15},
        "selector": {"levels": 3, "base_log": 5},
        "split_trace_steps": 11,
    });
    let four_small_polynomials_and_one_level = json!({
        "digit_width": 2, "glwe_dimension": 4, "polynomial_size": 512,
        "selector": {"levels": 1, "base_log": 12},
        "split_trace_steps": 9,
    });
    for changes in [
        one_large_polynomial_and_three_levels,
        four_small_polynomials_and_one_level,
    ] {
        let mut bench = Keys::new(Parameters::from_json(&edited_json(changes)).unwrap()).bench();
        let width = bench.digit_width();
        check_every_value(&mut bench, width);
    }
}

#[test]
fn every_instruction_set_of_this_processor_bootstraps() {
    let keys = default_keys();
    let seeded = keys.bench().client.seeded_server_key();
    for instructions in InstructionSet::available() {
        println!("running on {}", instructions.name());
        let mut bench = keys.bench();
        bench.evaluator = Evaluator::new(ServerKey::expand_for(&seeded, instructions).into());
        check_every_value(&mut bench, 2);
    }
}

#[test]
fn a_batch_of_mixed_widths_equals_single_bootstraps_bit_for_bit() {
    let mut bench = default_keys().bench();
    let shapes: [(u8, &[u8]); 5] = [(2, &[0, 1]), (1, &[0]), (3, &[0, 2]), (2, &[1]), (3, &[1])];
    let digits: Vec<_> = (0..Evaluator::MAX_BATCH + 2)
        .map(|index| {
            let (width, bits) = shapes[index % shapes.len()];
            let value = index as u8 % (1 << width);
            (bench.encrypt(value, width), width, bits, value)
        })
        .collect();
    let requests: Vec<_> = digits
        .iter()
        .map(|&(ref digit, width, bits, _)| Bootstrap { digit, width, bits })
        .collect();

    let batched = bench.evaluator.bootstrap(&requests);
    assert_eq!(batched.len(), requests.len());
    // It draws the same salts.
    let mut lone = default_keys().bench().evaluator;
    for ((request, batched), (.., value)) in requests.iter().zip(batched).zip(&digits) {
        let wanted = request
            .bits
            .iter()
            .rev()
            .fold(0, |bits, bit| bits << 1 | value >> bit & 1);
        assert_eq!(batched.len(), request.bits.len());
        assert_eq!(bench.read(&batched), wanted);

        let single = lone.bootstrap(&[*request]).remove(0);
        let [batched, single] = [batched, single].map(|selectors| {
            let selectors: Vec<_> = selectors.iter().collect();
            bench
                .evaluator
                .vertical_packing(&selectors, |row| phase(row as i64, 2))
        });
        assert!(batched == single, "the batch changed a ciphertext");
    }
}

#[test]
fn a_bootstrap_tolerates_most_of_half_a_box_on_either_side() {
    let mut bench = default_keys().bench();
    for width in [1, 2] {
        let scale = u32::from(width) + 3;
        for (numerator, eighths) in (0..1 << width).flat_map(|n| [(n, -2), (n, 2), (n, 6)]) {
            let digit = bench
                .client
                .encrypt(phase(8 * i64::from(numerator) + eighths, scale));
            let nearest = (numerator + u8::from(eighths > 4)) % (1 << width);
            let selectors = bench.bootstrap_all(&[digit], width).remove(0);
            assert_eq!(bench.read(&selectors), fold(nearest, width));
        }
    }
}

#[test]
fn a_box_ends_exactly_halfway_between_two_phases() {
    let mut bench = default_keys().bench();
    for width in [1, 2, 3] {
        let halfway = phase(1, u32::from(width) + 1);
        // The keyswitch keeps 32 bits.
        let tick = phase(1, 32);
        let last = (1 << width) - 1;
        let below_zero = halfway.wrapping_neg();
        for (point, nearest) in [
            (halfway - tick, 0),
            (halfway, 1),
            (below_zero, 0),
            (below_zero - tick, last),
        ] {
            let digit = Digit::trivial(&bench.parameters, point);
            let selectors = bench.bootstrap_all(&[digit], width).remove(0);
            assert_eq!(
                bench.read(&selectors),
                fold(nearest, width),
                "at {point:#x}"
            );
        }
    }
}

#[test]
fn a_noiseless_digit_bootstraps_at_any_width() {
    let mut bench = default_keys().bench();
    for (numerator, width) in [(0, 1), (1, 1), (0b10110, 5), (0b0101_0011, 8), (0xff, 8)] {
        let digit = Digit::trivial(&bench.parameters, phase(numerator.into(), width.into()));
        let selectors = bench.bootstrap_all(&[digit], width).remove(0);
        assert_eq!(bench.read(&selectors), fold(numerator, width));
    }
}

#[test]
fn results_bootstrap_again_and_again() {
    let mut bench = default_keys().bench();
    let mut counter = bench.encrypt(0, 2);
    for step in 1..=9 {
        let bits = bench.bootstrap_all(&[counter], 2).remove(0);
        let successor = |row: usize| phase(fold((row as u8 + 1) % 4, 2).into(), 2);
        counter = bench
            .evaluator
            .vertical_packing(&[&bits[0], &bits[1]], successor);
        assert_eq!(
            bench.client.decrypt(&counter, 2),
            phase(fold(step % 4, 2).into(), 2)
        );
    }
}

#[test]
#[should_panic(expected = "[0, 1, 2] are not among 2 bits")]
fn a_bit_beyond_the_width_is_a_bug() {
    let mut bench = default_keys().bench();
    let digit = bench.encrypt(0, 2);
    bench.evaluator.bootstrap(&[Bootstrap {
        digit: &digit,
        width: 2,
        bits: &BITS[..3],
    }]);
}

#[test]
fn copies_of_a_digit_meet_independent_noise() {
    let mut bench = default_keys().bench();
    let digit = &bench.client.encrypt(0);
    let request = Bootstrap {
        digit,
        width: 2,
        bits: &[],
    };
    let switched = bench.evaluator.switch(&[request; 2]);
    let zero = Accumulator::trivial(&bench.parameters, []);
    let phases = |accumulator: &Accumulator| bench.client.accumulator_noise(accumulator, &zero);
    let ideal = phases(&bench.evaluator.test_vector());
    // A rotation changes only the signs of the test vector.
    let errors: Vec<Vec<f64>> = (bench.evaluator.blind_rotate(&switched).iter())
        .map(|rotated| {
            zip(phases(rotated), &ideal)
                .map(|(phase, ideal)| phase.abs() - ideal.abs())
                .collect()
        })
        .collect();
    let dot = |a: usize, b: usize| zip(&errors[a], &errors[b]).map(|(a, b)| a * b).sum::<f64>();
    assert!(dot(0, 0) > 0.0);
    assert_ne!(errors[0], errors[1]);
    // The key makes a rotation's coefficients move together, so chance gives a lot.
    let correlation = dot(0, 1) / (dot(0, 0) * dot(1, 1)).sqrt();
    assert!(correlation.abs() < 0.8, "{correlation}");
}
