//! Runs a program file on random arguments under a throw-away key, and prints
//! the measured noise beside the compiler's predictions, as JSON Lines.
//!
//! Usage: `audit_noise FILE.scy CALLS`

mod probe;

use std::error::Error;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use scytale_runtime::{ClientKey, Evaluator, Int, Port, Program, Row, Scalar};
use serde_json::json;

use probe::{Moments, Probe};

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, calls] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: audit_noise FILE.scy CALLS".into());
    };
    let program = Program::from_bytes(&std::fs::read(path)?)?;
    let report: serde_json::Value = serde_json::from_str(program.report())?;
    let argument_noise = report["argument_log2_variance"]
        .as_f64()
        .ok_or("the report has no argument_log2_variance")?;

    let probe = Probe::new(program.parameters(), argument_noise);
    let client = ClientKey::new(program.parameters(), probe.client())?;
    let evaluator = Evaluator::new(&client.server_key()?);

    let signature = program.signature();
    let mut bytes = (0u64..).map(|n| BuildHasherDefault::<DefaultHasher>::new().hash_one(n) as u8);
    let mut rows: Vec<Row> = Vec::new();
    for _ in 0..calls.parse::<usize>()? {
        let row = signature
            .arguments
            .iter()
            .map(|port| random_argument(port, &mut bytes, &client));
        rows.push(row.collect::<Result<_, _>>()?);
    }
    let results = program.call_rows(&evaluator, &rows, |_| std::ops::ControlFlow::Continue(()))?;

    for (predicted, noise) in probe.take_bootstraps() {
        print_line("bootstrap", predicted, noise);
    }
    for (index, port) in signature.results.iter().enumerate() {
        for element in results.iter().flat_map(|row| &row[index]) {
            if let Scalar::Secret(ciphertext) = element {
                client.decrypt_int(ciphertext)?;
            }
        }
        if let Some(prediction) = port.prediction {
            print_line("result", prediction.log2_variance, probe.take_decryptions());
        }
    }
    Ok(())
}

fn random_argument(
    port: &Port,
    bytes: &mut impl Iterator<Item = u8>,
    client: &ClientKey,
) -> scytale_runtime::Result<Vec<Scalar>> {
    let element = |_| {
        let bytes: Vec<_> = bytes.take(port.width.div_ceil(8) as usize).collect();
        let value = Int::from_le_bytes(port.width, &bytes);
        if port.secret {
            client.encrypt_int(&value).map(Scalar::Secret)
        } else {
            Ok(Scalar::Public(value))
        }
    };
    (0..port.length()).map(element).collect()
}

fn print_line(site: &str, predicted: f64, noise: Moments) {
    let line = json!({
        "site": site,
        "samples": noise.samples,
        "predicted_variance": predicted.exp2(),
        "measured_variance": noise.squares / noise.samples as f64,
    });
    println!("{line}");
}
