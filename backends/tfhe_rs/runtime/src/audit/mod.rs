//! Measures the noise of a real run, for `scytale audit` to compare with the
//! compiler's predictions.
//!
//! Exact noise reveals a key to whoever also has the ciphertexts. So an auditor
//! makes its own key, and neither that nor any ciphertext ever leaves it.

mod probe;

use std::iter::zip;
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::program::Checking;
use crate::{
    ClientKey, Evaluator, Int, Port, Prediction, Program, Result, Row, Scalar, Statistics,
};
use probe::Probe;

/// Runs programs on the CPU back end, with the secret key looking on.
pub struct Auditor {
    probe: Arc<Probe>,
    client: ClientKey,
    evaluator: Evaluator,
}

/// How the arguments of a call are encrypted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encryption {
    /// As a client would.
    Fresh,
    /// As badly as the compiler allows for. Every digit is off by the assumed
    /// standard deviation, all the same way, and equal digits are one ciphertext.
    Worst,
}

/// The errors at one place, in one call.
#[derive(Clone, Copy, Debug, Default)]
pub struct Errors {
    /// How many there were.
    pub count: u64,
    /// The sum of their squares, on the unit torus.
    pub squares: f64,
}

impl Errors {
    fn add(&mut self, error: f64) {
        self.count += 1;
        self.squares += error * error;
    }
}

/// What one bootstrap instruction met in one call, however often it ran.
#[derive(Clone, Copy, Debug)]
pub struct BootstrapNoise {
    /// The compiler's figures, which cover the digit and the switches.
    pub prediction: Prediction,
    /// Of the digits as they arrived.
    pub digits: Errors,
    /// Of the same digits after the keyswitch and the modulus switch.
    pub switched: Errors,
}

/// The noise of one call.
#[derive(Clone, Debug)]
pub struct CallNoise {
    /// The bootstraps that ran, in the order of their sites.
    pub bootstraps: Vec<BootstrapNoise>,
    /// The prediction for each result, if it is secret, and its digits' errors. A
    /// status comes last.
    pub results: Vec<(Option<Prediction>, Errors)>,
    /// Whether every result was that of a simulation.
    pub correct: bool,
}

impl Auditor {
    /// Makes throw-away keys for the program's parameter set. With no number of
    /// threads it uses every core.
    pub fn new(program: &Program, threads: Option<usize>) -> Result<Self> {
        let probe = Probe::new(program.parameters());
        let client = ClientKey::new(program.parameters(), probe.client())?;
        let evaluator = Evaluator::new(&client.server_key()?);
        let threads = threads.unwrap_or(evaluator.threads());
        Ok(Self {
            probe,
            client,
            evaluator: evaluator.with_threads(threads)?,
        })
    }

    /// Calls the program once, on the elements of each argument. `monitor` gets
    /// the blind rotations done so far, and can stop the call.
    pub fn call(
        &mut self,
        program: &Program,
        arguments: &[Vec<Int>],
        encryption: Encryption,
        mut monitor: impl FnMut(u64) -> ControlFlow<()>,
    ) -> Result<CallNoise> {
        let signature = program.signature();
        let simulator = ClientKey::simulated(program.parameters())?;
        let simulation = Evaluator::new(&simulator.server_key()?);
        let row = zip(&signature.arguments, arguments)
            .map(|(port, elements)| encrypt(&simulator, port, elements))
            .collect::<Result<Row>>()?;
        let expected = call_unchecked(program, &simulation, row, |_| monitor(0))?;

        self.probe.reset();
        let mut row = Row::new();
        for (port, elements) in zip(&signature.arguments, arguments) {
            let assumed = port.prediction.filter(|_| encryption == Encryption::Worst);
            self.probe
                .spoil_encryption(assumed.map(|assumed| assumed.log2_variance));
            row.push(encrypt(&self.client, port, elements)?);
        }
        let found = call_unchecked(program, &self.evaluator, row, |statistics| {
            monitor(statistics.blind_rotations)
        })?;

        let mut noise = CallNoise {
            bootstraps: self.probe.take_bootstraps(),
            results: Vec::new(),
            correct: true,
        };
        let predictions = signature.results.iter().map(|port| port.prediction);
        let predictions = predictions.chain([program.status_prediction()]);
        for (prediction, (found, expected)) in zip(predictions, zip(&found, &expected)) {
            noise.correct &= decrypt(&self.client, found)? == decrypt(&simulator, expected)?;
            let errors = self.probe.take_decryptions();
            noise.results.push((prediction, errors));
        }
        Ok(noise)
    }
}

/// The results, and then the status if there is one. Made-up arguments often fail a
/// check, and the noise is of interest all the same.
fn call_unchecked(
    program: &Program,
    evaluator: &Evaluator,
    row: Row,
    monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
) -> Result<Row> {
    let mut results =
        (program.run_rows(evaluator, &[row], Checking::Ignored, monitor)?).swap_remove(0)?;
    let status = results.iter().flatten().find_map(|scalar| match scalar {
        Scalar::Secret(ciphertext) => ciphertext.status.clone(),
        Scalar::Public(_) => None,
    });
    results.extend(status.map(|status| vec![Scalar::Secret(status.code.clone())]));
    Ok(results)
}

fn encrypt(key: &ClientKey, port: &Port, elements: &[Int]) -> Result<Vec<Scalar>> {
    let element = |value: &Int| {
        if port.secret {
            key.encrypt_int(value).map(Scalar::Secret)
        } else {
            Ok(Scalar::Public(value.clone()))
        }
    };
    elements.iter().map(element).collect()
}

fn decrypt(key: &ClientKey, elements: &[Scalar]) -> Result<Vec<Int>> {
    let element = |scalar: &Scalar| match scalar {
        Scalar::Secret(ciphertext) => key.decrypt_unchecked(ciphertext),
        Scalar::Public(value) => Ok(value.clone()),
    };
    elements.iter().map(element).collect()
}
