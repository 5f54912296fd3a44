//! Measures the noise of a real run, for `scytale audit` to compare with the
//! compiler's predictions.
//!
//! Exact noise reveals a key to whoever also has the ciphertexts. So an auditor
//! makes its own key, and neither that nor any ciphertext ever leaves it.

mod probe;

use std::collections::HashMap;
use std::iter::zip;
use std::ops::ControlFlow;
use std::sync::Arc;

use scytale_client::wide::WideForm;

use crate::backend::CpuBackend;
use crate::ciphertext::PortableDigit;
use crate::digit::{DigitType, canonical_digits, split_int};
use crate::program::Checking;
use crate::{
    Ciphertext, ClientKey, Encryptor, Evaluator, Int, Port, Prediction, Program, Result, Row,
    Scalar, Statistics,
};
use probe::Probe;

/// The site of each blind rotation that takes a wide sum apart.
pub(crate) const SUM_SITE: u32 = u32::MAX;

/// Runs programs on the CPU back end, and measures their noise with the secret key.
pub struct Auditor {
    probe: Arc<Probe>,
    evaluator: Evaluator,
}

/// How the arguments of a call are encrypted.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Encryption {
    /// As a client would, so that their selectors come from expansions.
    Fresh,
    /// As badly as the compiler allows for. Every digit is off by the assumed
    /// standard deviation, all the same way, and equal digits are one ciphertext.
    Worst {
        /// What the predictions assume: the report's `argument_log2_variance`.
        log2_variance: f64,
    },
}

impl Encryption {
    /// The log2 of the variance to give an argument, unless it is encrypted as usual.
    fn padding(self, port: &Port) -> Option<f64> {
        match self {
            Self::Fresh => None,
            // Any more than the port's limit would be refreshed.
            Self::Worst { log2_variance } => {
                Some(port.prediction?.log2_variance.min(log2_variance))
            }
        }
    }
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
    /// The digits of wide sums that were taken apart, in groups of one prediction. That
    /// covers the digit alone.
    pub sums: Vec<BootstrapNoise>,
    /// The prediction for each result, if it is secret, and the errors of its digits or
    /// its windows. A status comes last.
    pub results: Vec<(Option<Prediction>, Errors)>,
    /// See [`Statistics::digits_read`].
    pub digits_read: u64,
    /// Whether every result was that of a simulation.
    pub correct: bool,
}

impl Auditor {
    /// Makes throw-away keys for the program's parameter set. With no number of
    /// threads it uses every core.
    pub fn new(program: &Program, threads: Option<usize>) -> Result<Self> {
        let probe = Probe::new(ClientKey::generate_insecure(program.parameters())?);
        let key = probe.client.server_key()?;
        let observer = Arc::clone(&probe);
        let backend = CpuBackend {
            key: Arc::clone(key.expanded()?),
            observer: Some(Arc::new(move |job, digit, kernel| {
                observer.measure(job, digit, kernel)
            })),
        };
        let evaluator = Evaluator::new(&key.with_backend(backend)).without_randomizing();
        let threads = threads.unwrap_or(evaluator.threads());
        Ok(Self {
            probe,
            evaluator: evaluator.with_threads(threads)?,
        })
    }

    /// Calls the program once, on arguments that are all in the clear. `monitor` gets
    /// the encrypted work so far, and can stop the call.
    pub fn call(
        &mut self,
        program: &Program,
        arguments: &Row,
        encryption: Encryption,
        mut monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<CallNoise> {
        let signature = program.signature();
        let simulator = ClientKey::simulated(program.parameters())?;
        let simulation = Evaluator::new(&simulator.server_key()?);
        let row = zip(&signature.arguments, arguments)
            .map(|(port, elements)| encrypt(&simulator, port, elements))
            .collect::<Result<Row>>()?;
        let nothing = Statistics::default();
        let expected = call_unchecked(program, &simulation, row, |_| monitor(&nothing))?;

        // A call that was stopped has left its measurements.
        self.probe.take_bootstraps();
        let client = &self.probe.client;
        let (mut row, mut shared) = (Row::new(), HashMap::new());
        for (port, elements) in zip(&signature.arguments, arguments) {
            row.push(match encryption.padding(port) {
                Some(padding) => (ints(elements).iter())
                    .map(|value| encrypt_badly(client, value, padding, &mut shared))
                    .collect::<Result<_>>()?,
                None => encrypt(client, port, elements)?,
            });
        }
        let read_before = self.evaluator.statistics().digits_read();
        let found = call_unchecked(program, &self.evaluator, row, monitor)?;

        let measured = self.probe.take_bootstraps().into_iter();
        let (sums, bootstraps) = measured.partition(|noise| noise.prediction.site == SUM_SITE);
        let mut noise = CallNoise {
            bootstraps,
            sums,
            results: Vec::new(),
            digits_read: self.evaluator.statistics().digits_read() - read_before,
            correct: true,
        };
        let predictions = signature.results.iter().map(|port| port.prediction);
        let predictions = predictions.chain([program.status_prediction()]);
        for (prediction, (found, expected)) in zip(predictions, zip(&found, &expected)) {
            noise.correct &= decrypt(client, found)? == decrypt(&simulator, expected)?;
            noise.results.push(measure(client, found, prediction)?);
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
    let mut secrets = results.iter().flatten().filter_map(Scalar::as_secret);
    let status = secrets.find_map(Ciphertext::status).cloned();
    results.extend(status.map(|status| vec![Scalar::Secret(status.code.clone())]));
    Ok(results)
}

fn encrypt(key: &ClientKey, port: &Port, elements: &[Scalar]) -> Result<Vec<Scalar>> {
    if !port.secret {
        return Ok(elements.to_vec());
    }
    let ciphertexts = key.encrypt_ints(&ints(elements))?;
    Ok(ciphertexts.into_iter().map(Scalar::Secret).collect())
}

fn ints(elements: &[Scalar]) -> Vec<Int> {
    let of_element = |element: &Scalar| match element {
        Scalar::Public(int) => vec![int.clone()],
        Scalar::Array(array) => array.iter().collect(),
        Scalar::Secret(_) => Vec::new(),
    };
    elements.iter().flat_map(of_element).collect()
}

/// Gives each digit an error of the same size and sign. `shared` has the one ciphertext of
/// each phase with that error.
fn encrypt_badly(
    key: &ClientKey,
    value: &Int,
    log2_variance: f64,
    shared: &mut HashMap<u64, PortableDigit>,
) -> Result<Scalar> {
    let (secret, error) = (key.secret()?, (64.0 + log2_variance / 2.0).exp2() as u64);
    let encrypt = |(ty, bits): (DigitType, u8)| {
        let entry = shared.entry(ty.encode(bits).to_torus().wrapping_add(error));
        entry
            .or_insert_with_key(|&phase| secret.encrypt_seeded(phase).into())
            .clone()
    };
    let digits = split_int(value, key.parameters()).map(encrypt).collect();
    let ciphertext =
        Ciphertext::from_digits(key.identity(), value.width(), digits, log2_variance, None);
    Ok(Scalar::Secret(ciphertext))
}

/// The errors of a result's digits. If it has only wide sums, they are those of their
/// windows, and the prediction is their plans'.
fn measure(
    key: &ClientKey,
    elements: &[Scalar],
    prediction: Option<Prediction>,
) -> Result<(Option<Prediction>, Errors)> {
    let (secret, parameters) = (key.secret()?, key.parameters());
    let (mut digits, mut windows, mut bound) = (Errors::default(), Errors::default(), f64::MIN);
    for ciphertext in elements.iter().filter_map(Scalar::as_secret) {
        let parts = (ciphertext.digits().iter()).map(|each| each.expand(parameters));
        let parts = parts.collect::<Result<Vec<_>>>()?;
        if let Some(WideForm { layout, .. }) = ciphertext.wide_form() {
            let phases = layout.encode(secret.decrypt_wide(layout, &parts));
            zip(&parts, phases)
                .for_each(|(window, phase)| windows.add(secret.noise(window, phase)));
            bound = bound.max(ciphertext.log2_variance());
            continue;
        }
        for (digit, ty) in zip(&parts, canonical_digits(ciphertext.width(), parameters)) {
            digits.add(secret.noise(digit, secret.decrypt(digit, ty.scale.into())));
        }
    }
    let of_windows = |port: Prediction| Prediction {
        log2_variance: bound,
        ..port
    };
    Ok(match (digits.count, windows.count) {
        (0, 1..) => (prediction.map(of_windows), windows),
        _ => (prediction, digits),
    })
}

/// The secret elements. No noise can change a public one.
fn decrypt(key: &ClientKey, elements: &[Scalar]) -> Result<Vec<Int>> {
    let secrets = elements.iter().filter_map(Scalar::as_secret);
    secrets.map(|each| key.decrypt_unchecked(each)).collect()
}
