//! Keys, signatures and ciphertexts as files, and the two sides that use them.

mod disk;
#[path = "../common/failure.rs"]
mod failure;
mod fuzz;
mod join;
mod samples;

use std::path::{Path, PathBuf};

use failure::assert_fails;
use scytale_runtime::{ClientKey, Parameters, Persist, Program};
use sha2::{Digest, Sha256};

const HEADER_BYTES: usize = 88;

fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/samples")
        .join(name)
}

/// `tally(counts: secret [i4; 2], weight: i4, rounds: i8) -> secret i4`, which
/// multiplies the sum of the counts by the other two.
fn tally() -> Program {
    Program::load(sample("version1.scy")).unwrap()
}

fn client() -> ClientKey {
    ClientKey::load(sample("version1-client.key")).unwrap()
}

/// A set whose server key has half a megabyte. It is too noisy to compute on.
fn tiny_parameters() -> Parameters {
    let mut set: serde_json::Value = serde_json::from_str(&tally().parameters().to_json()).unwrap();
    let gadget = serde_json::json!({"levels": 1, "base_log": 8});
    for key in [
        "keyswitch",
        "bootstrap",
        "selector",
        "trace",
        "scheme_switch",
    ] {
        set[key] = gadget.clone();
    }
    for (key, size) in [
        ("lwe_dimension", 112),
        ("glwe_dimension", 1),
        ("polynomial_size", 256),
    ] {
        set[key] = size.into();
    }
    set["name"] = "tiny".into();
    set["lwe_noise_std_dev"] = 0.99.into();
    set["glwe_noise_std_dev"] = 0.1.into();
    Parameters::from_json(&set.to_string()).unwrap()
}

/// Makes the length and the checksum right again after an edit.
fn reseal(file: &mut [u8]) {
    let (header, payload) = file.split_at_mut(HEADER_BYTES);
    header[48..56].copy_from_slice(&(payload.len() as u64).to_le_bytes());
    let checksum = Sha256::new()
        .chain_update(&header[..56])
        .chain_update(payload);
    header[56..].copy_from_slice(&checksum.finalize());
}
