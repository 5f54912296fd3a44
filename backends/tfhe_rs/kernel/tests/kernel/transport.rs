//! Digits and selectors in the forms that travel, and the noise that each adds.

use std::iter::zip;
use std::sync::Arc;

use scytale_kernel::{
    Accumulator, Digit, Parameters, Randomizer, SecretKey, Selector, StoredDigit, phase,
};

use crate::fixture::{Bench, default_parameters, edited_json, shipped_keys};

fn phases(count: usize) -> Vec<u64> {
    (0..count as i64)
        .map(|index| phase(index * index + index / 3, 3))
        .collect()
}

fn mean_square(errors: impl IntoIterator<Item = f64>) -> f64 {
    let squares: Vec<_> = errors.into_iter().map(|error| error * error).collect();
    squares.iter().sum::<f64>() / squares.len() as f64
}

fn measure(client: &SecretKey, digits: &[StoredDigit], phases: &[u64]) -> f64 {
    assert_eq!(digits.len(), phases.len());
    let noise = |(digit, &phase): (&StoredDigit, _)| {
        client.noise(&digit.expand(client.parameters()), phase)
    };
    mean_square(zip(digits, phases).map(noise))
}

/// Too little noise would be insecure, so this is held from both sides.
#[test]
fn a_seeded_digit_has_exactly_the_fresh_noise() {
    let parameters = default_parameters();
    let client = SecretKey::insecure_from_seed(&parameters, 5);
    let phases = phases(4096);
    let digits: Vec<_> = phases
        .iter()
        .map(|&phase| client.encrypt_seeded(phase))
        .collect();
    let ratio = measure(&client, &digits, &phases) / parameters.glwe_noise_std_dev().powi(2);
    assert!((0.9..1.1).contains(&ratio), "{ratio}");
}

/// One fresh error, and two inner products of errors with kN/2 ones. One key and
/// one mask move that a lot, since their errors meet the secrets' mean.
#[test]
fn public_key_noise_is_that_of_its_inner_products() {
    let parameters = default_parameters();
    let phases = phases(parameters.mask_len() + 100);
    let variances = (0..24).map(|seed| {
        let client = SecretKey::insecure_from_seed(&parameters, seed);
        measure(
            &client,
            &client.public_key().unwrap().encrypt(&phases),
            &phases,
        )
    });
    let expected = parameters.digit_len() as f64 * parameters.glwe_noise_std_dev().powi(2);
    let ratio = variances.sum::<f64>() / 24.0 / expected;
    assert!((0.6..1.8).contains(&ratio), "{ratio}");
}

#[test]
fn a_public_key_needs_a_power_of_two() {
    let json = edited_json(serde_json::json!({"glwe_dimension": 3}));
    let client = SecretKey::generate(&Parameters::from_json(&json).unwrap());
    assert!(client.public_key().is_none());
}

#[test]
fn packing_adds_less_than_its_bound() {
    for keys in shipped_keys() {
        let (parameters, client) = (&keys.parameters, keys.bench().client);
        let size = parameters.polynomial_size();
        let encrypt = |phases: &[u64]| -> Vec<Digit> {
            phases.iter().map(|&at| client.encrypt(at)).collect()
        };
        let check = |what: &str, batches: &[Vec<Digit>], phases: &[u64]| {
            let packed: Vec<_> = batches
                .iter()
                .flat_map(|batch| keys.server.pack(batch))
                .collect();
            let count = batches[0].len();
            let (found, bound) = (
                measure(&client, &packed, phases),
                parameters.transport_variance(),
            );
            println!(
                "{}: {count} {what}: 2^{:.1} of 2^{:.1}",
                parameters.name(),
                found.log2(),
                bound.log2()
            );
            assert!(found < bound);
        };

        let phases = phases(size);
        for (count, total) in [(1, 128), (32, 256), (size, size)] {
            let batches: Vec<_> = phases[..total].chunks(count).map(encrypt).collect();
            check("digits", &batches, &phases[..total]);
        }
        check(
            "copies",
            &[vec![client.encrypt(phases[1]); size]],
            &vec![phases[1]; size],
        );
    }
}

#[test]
fn a_sent_selector_is_no_noisier_than_a_bootstrapped_one() {
    for keys in shipped_keys() {
        let mut bench = keys.bench();
        for bit in [false, true] {
            let mut randomizer = Randomizer::new(Arc::clone(&keys.server));
            let sent = (0..8).map(|_| {
                Selector::from_rows(
                    &keys.server,
                    &randomizer.selector_rows(&bench.client.encrypt_selector(bit)),
                )
            });
            let sent: Vec<_> = sent.collect();
            let digits: Vec<_> = (0..8).map(|_| bench.encrypt(bit.into(), 1)).collect();
            let made: Vec<_> = bench
                .bootstrap_all(&digits, 1)
                .into_iter()
                .flatten()
                .collect();
            assert_eq!(bench.read(&sent), if bit { 255 } else { 0 });

            let (sent, made) = (cmux_noise(&mut bench, &sent), cmux_noise(&mut bench, &made));
            println!(
                "{}: under {bit}: 2^{:.1} sent, 2^{:.1} made",
                keys.parameters.name(),
                sent.log2(),
                made.log2()
            );
            // Under a set selector both have the gadget's rounding, which is most of it.
            assert!(sent < if bit { 1.1 * made } else { made / 8.0 });
        }
    }
}

/// Too little noise would not hide the weights, so this is held from both sides.
#[test]
fn a_fresh_zero_has_the_stated_noise() {
    for keys in shipped_keys() {
        let (parameters, client) = (&keys.parameters, keys.bench().client);
        let mut randomizer = Randomizer::new(Arc::clone(&keys.server));
        let mut variance = |zero: &dyn Fn(&mut Randomizer) -> Digit| {
            mean_square((0..4096).map(|_| client.noise(&zero(&mut randomizer), 0)))
        };
        let row =
            parameters.glwe_noise_std_dev() * f64::from(parameters.bootstrap().base_log).exp2();
        let unit = parameters.mask_len() as f64 * row * row;
        let own = variance(&|zeros| zeros.zero_for_result(0.0)) / unit;
        assert!((1.5..2.5).contains(&own), "{}: {own}", parameters.name());
        // Few masks serve these, and their noise meets the key's mean.
        let shared = variance(&Randomizer::zero_for_argument) / unit;
        assert!(
            (1.3..6.0).contains(&shared),
            "{}: {shared}",
            parameters.name()
        );
        let flooded = variance(&|zeros| zeros.zero_for_result(1e-5)) / 1e-5;
        assert!((0.85..1.15).contains(&flooded), "{flooded}");
    }
}

/// The variance of CMUXes between accumulators that have masks and hold zero.
fn cmux_noise(bench: &mut Bench, selectors: &[Selector]) -> f64 {
    let mut errors = Vec::new();
    for selector in selectors.iter().cycle().take(2048) {
        let masked = || Accumulator::embed(&bench.parameters, &bench.client.encrypt(0));
        let (mut chosen, other) = (masked(), masked());
        bench.evaluator.cmux(selector, &mut chosen, &other);
        errors.push(bench.client.noise(&chosen.extract(0), 0));
    }
    mean_square(errors)
}
