use scytale_kernel::Parameters;
use serde_json::json;

use crate::fixture::{default_json, default_parameters, edited_json, shipped_sets};

fn refusal(text: &str) -> String {
    Parameters::from_json(text).unwrap_err().to_string()
}

#[test]
fn shipped_sets_survive_a_round_trip() {
    for parameters in shipped_sets() {
        let text = parameters.to_json();
        assert_eq!(Parameters::from_json(&text).unwrap(), parameters);
    }
}

#[test]
fn the_hash_of_a_named_set_never_changes() {
    let sets = shipped_sets();
    let set = sets.iter().find(|set| set.name() == "two-bit-128").unwrap();
    let hex = set
        .content_hash()
        .map(|byte| format!("{byte:02x}"))
        .concat();
    assert_eq!(
        hex,
        "fbd9975201eab0233cd5322672061df9e7056871c97f40bc41cf30c2719b666a"
    );
}

#[test]
fn the_hash_covers_numbers_and_not_names() {
    let hash = |changes| {
        Parameters::from_json(&edited_json(changes))
            .unwrap()
            .content_hash()
    };
    let original = default_parameters().content_hash();
    assert_eq!(hash(json!({"name": "mine", "description": ""})), original);
    assert_ne!(hash(json!({"split_trace_steps": 7})), original);
}

/// The default set has 132 bits, so it can lose one dimension in 33.
#[test]
fn the_threshold_is_128_bits() {
    let least = (default_parameters().lwe_dimension() * 128).div_ceil(132);
    let with_dimension = |dimension| edited_json(json!({"lwe_dimension": dimension}));
    assert!(Parameters::from_json(&with_dimension(least)).is_ok());
    let weak = Parameters::insecure_from_json(&with_dimension(least - 1)).unwrap();
    assert!(weak.check_security().is_err());
}

#[test]
fn noise_below_128_bits_is_refused() {
    let parameters = default_parameters();
    for (changes, key) in [
        (
            json!({"lwe_noise_std_dev": parameters.lwe_noise_std_dev() / 2.0}),
            "lwe",
        ),
        (
            json!({"lwe_dimension": parameters.lwe_dimension() - 40}),
            "lwe",
        ),
        (
            json!({"glwe_noise_std_dev": parameters.glwe_noise_std_dev() / 4.0}),
            "glwe",
        ),
        (
            json!({"polynomial_size": parameters.polynomial_size() / 2}),
            "glwe",
        ),
    ] {
        let error = refusal(&edited_json(changes));
        let expected = format!("insecure parameter set: {key}_noise_std_dev is");
        assert!(
            error.starts_with(&expected) && error.contains("at least"),
            "{error}"
        );
    }
}

#[test]
fn a_refusal_names_the_key_the_value_and_the_limit() {
    let gadget = |levels: u64, base_log: u32| json!({"levels": levels, "base_log": base_log});
    for (changes, expected) in [
        (
            json!({"kind": "x"}),
            r#"kind is "x", but must be "scytale-parameters""#,
        ),
        (json!({"version": 2}), "version is 2, but must be 1"),
        (
            json!({"digit_width": 0}),
            "digit_width is 0, but must be from 1 to 8",
        ),
        (
            json!({"log2_failure_target": 40}),
            "log2_failure_target is 40, but must be negative",
        ),
        (
            json!({"lwe_dimension": 0}),
            "lwe_dimension is 0, but must be from 1",
        ),
        (
            json!({"glwe_dimension": u64::MAX}),
            "glwe_dimension is 18446744073709551615, but",
        ),
        (
            json!({"polynomial_size": 1000}),
            "polynomial_size is 1000, but must be a power of two",
        ),
        (
            json!({"lwe_noise_std_dev": -1}),
            "lwe_noise_std_dev is -1, but must be between 0 and 1",
        ),
        (
            json!({"split_trace_steps": 15}),
            "split_trace_steps is 15, but must be from 0 to",
        ),
        (json!({"trace": gadget(0, 12)}), "trace.levels is 0, but"),
        (
            json!({"trace": gadget(1 << 32, 12)}),
            "trace.levels is 4294967296, but",
        ),
        (
            json!({"bootstrap": gadget(4, 16)}),
            "bootstrap.base_log is 64, but must be from 1 to 63",
        ),
        (
            json!({"keyswitch": gadget(8, 4)}),
            "keyswitch.base_log is 32, but must be from 1 to 31",
        ),
        (
            json!({"digit_width": 8, "selector": gadget(20, 3)}),
            "selector.levels is 20, but",
        ),
        (json!({"colour": 1}), "unknown field `colour`"),
        (json!({"trace": {"levels": 3}}), "missing field `base_log`"),
        (json!({"digit_width": 2.5}), "invalid type"),
    ] {
        let error = refusal(&edited_json(changes));
        assert!(error.contains(expected), "{error}");
    }
    assert!(refusal(&default_json()[..100]).starts_with("malformed parameter set"));
}

#[test]
fn a_block_binary_key_must_be_longer_than_a_binary_one() {
    let with_blocks = |dimension: usize| {
        let changes = json!({"lwe_block_size": 3, "lwe_dimension": dimension});
        Parameters::from_json(&edited_json(changes))
    };
    assert!(with_blocks(885).is_ok());
    assert!(
        with_blocks(741)
            .unwrap_err()
            .to_string()
            .contains("insecure")
    );
    assert!(
        with_blocks(886)
            .unwrap_err()
            .to_string()
            .contains("a multiple")
    );
}
