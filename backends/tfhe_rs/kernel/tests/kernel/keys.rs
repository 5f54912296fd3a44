use std::sync::Arc;

use scytale_kernel::{Digit, Evaluator, SecretKey, ServerKey, phase};

use crate::fixture::{Bench, default_keys, default_parameters, shipped_sets};

#[test]
fn every_eight_bit_phase_survives_encryption() {
    let client = SecretKey::generate(&default_parameters());
    for numerator in 0..256 {
        let digit = client.encrypt(phase(numerator, 8));
        assert_eq!(client.decrypt(&digit, 8), phase(numerator, 8));
    }
}

#[test]
fn generated_keys_masks_and_noise_never_repeat() {
    let parameters = default_parameters();
    let [client, stranger] = [(); 2].map(|()| SecretKey::generate(&parameters));
    let digits = [(); 16].map(|()| client.encrypt(0));
    assert_ne!(digits[0].as_slice()[0], digits[1].as_slice()[0]);
    assert!(
        digits
            .iter()
            .any(|digit| client.noise(digit, 0) != client.noise(&digits[0], 0))
    );
    assert!(digits.iter().any(|digit| stranger.decrypt(digit, 8) != 0));
}

#[test]
fn fresh_digits_have_the_noise_that_security_needs() {
    let Bench {
        client, parameters, ..
    } = default_keys().bench();
    let squares: f64 = (0..2000)
        .map(|_| client.noise(&client.encrypt(0), 0).powi(2))
        .sum();
    let ratio = (squares / 2000.0).sqrt() / parameters.glwe_noise_std_dev();
    assert!((0.95..1.05).contains(&ratio), "{ratio}");
}

#[test]
fn a_generated_server_key_is_small_when_seeded_and_works_when_expanded() {
    let parameters = default_parameters();
    let client = SecretKey::generate(&parameters);
    let seeded = client.seeded_server_key();
    let (keyswitch, rings) = seeded.parts();
    let ring_words: usize = rings.iter().map(|list| list.bodies.len()).sum();
    let bytes = 4 * keyswitch.bodies.len() + 8 * ring_words;
    assert!(bytes < 60_000_000, "{bytes} bytes");

    let evaluator = Evaluator::new(Arc::new(ServerKey::expand(&seeded)));
    let mut bench = Bench {
        parameters,
        client,
        evaluator,
    };
    let constants = bench.constants();
    assert_eq!(bench.read(&constants), 0b10);
}

#[test]
fn a_client_key_prints_no_secret() {
    let client = SecretKey::generate(&default_parameters());
    let name = client.parameters().name();
    assert_eq!(
        format!("{client:?}"),
        format!("SecretKey {{ parameters: {name:?}, .. }}")
    );
}

#[test]
fn a_stored_digit_must_have_the_length_of_its_set() {
    let Bench {
        client, parameters, ..
    } = default_keys().bench();
    let digit = client.encrypt(phase(1, 1));
    assert!(Digit::from_vec(&parameters, digit.as_slice()[1..].to_vec()).is_none());
    assert!(Digit::from_vec(&parameters, digit.as_slice().to_vec()) == Some(digit));
}

#[test]
fn a_block_binary_secret_is_uniform_over_the_four_blocks_and_no_other_is_read() {
    let sets = shipped_sets();
    let parameters = sets.iter().find(|set| set.lwe_block_size() == 3).unwrap();
    let mut counts = [0; 8];
    for seed in 0..16 {
        let key = SecretKey::insecure_from_seed(parameters, seed);
        for block in key.secrets().1.chunks(3) {
            counts[(block[0] + 2 * block[1] + 4 * block[2]) as usize] += 1;
        }
    }
    let quarter = 16 * parameters.lwe_dimension() / 3 / 4;
    for (block, count) in counts.into_iter().enumerate() {
        let expected = if block.count_ones() <= 1 { quarter } else { 0 };
        assert!(expected.abs_diff(count) <= expected / 10, "{counts:?}");
    }

    let mut bits = SecretKey::generate(parameters).secret_bits();
    assert!(SecretKey::from_secret_bits(parameters, &bits).is_some());
    bits[parameters.mask_len()..][..2].fill(1);
    assert!(SecretKey::from_secret_bits(parameters, &bits).is_none());
}
