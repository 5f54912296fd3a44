//! Times each stage of the kernel, and tfhe's own blind rotation beside it.
//!
//! `costs FILE [--runs N] [--instructions NAME]` prints JSON for a parameter file. Every
//! figure is a list of seconds of this thread's CPU time, one for each run, and the runs of
//! all figures alternate. `summary` repeats each as its median and its range.

use std::collections::BTreeMap;
use std::hint::black_box;
use std::process::ExitCode;
use std::sync::Arc;

use scytale_client::digit::folded;
use scytale_kernel::{
    Accumulator, Addend, Bootstrap, Digit, Evaluator, Expansion, FreshDigit, InstructionSet,
    Measure, Parameters, RotatedDigit, SecretKey, Selector, ServerKey, Term, WideLayout,
};
use serde_json::{Value, json};
use tfhe::core_crypto::prelude::*;

const BATCH_WIDTHS: [usize; 5] = [1, 2, 4, 8, 16];
const CMUXES: usize = 512;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let Some((path, runs, instructions)) = parse(&arguments) else {
        eprintln!(
            "usage: costs FILE [--runs N] [--instructions NAME], where N is at least 1 and \
             this processor has NAME"
        );
        return ExitCode::from(2);
    };
    match read(path) {
        Ok(parameters) => {
            println!("{}", measure(&parameters, runs, instructions));
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("{path}: {error}");
            ExitCode::FAILURE
        }
    }
}

fn parse(arguments: &[String]) -> Option<(&String, usize, InstructionSet)> {
    let (path, options) = arguments.split_first()?;
    let (mut runs, mut instructions) = (5, InstructionSet::best());
    for option in options.chunks(2) {
        match option {
            [flag, count] if flag == "--runs" => runs = count.parse().ok().filter(|&n| n > 0)?,
            [flag, name] if flag == "--instructions" => {
                let mut available = InstructionSet::available().into_iter();
                instructions = available.find(|each| each.name() == name)?;
            }
            _ => return None,
        }
    }
    Some((path, runs, instructions))
}

fn read(path: &str) -> Result<Parameters, Box<dyn std::error::Error>> {
    Ok(Parameters::from_json(&std::fs::read_to_string(path)?)?)
}

fn measure(parameters: &Parameters, runs: usize, instructions: InstructionSet) -> Value {
    let mut times = Times::default();
    let client = SecretKey::generate(parameters);
    let seeded = times.time("key_generation", None, || client.seeded_server_key());
    let key = times.time("key_expansion", None, || {
        ServerKey::expand_for(&seeded, instructions)
    });
    let mut evaluator = Evaluator::new(Arc::new(key));
    let mut reference = Reference::new(&client);
    let digits: Vec<_> = (0..Evaluator::MAX_BATCH)
        .map(|_| client.encrypt(0))
        .collect();
    let width = parameters.digit_width() as u8;
    let fresh = client.encrypt_fresh(&[(folded(width, width), 0); Evaluator::MAX_BATCH]);

    for _ in 0..runs {
        times.time("tfhe_rotation", None, || reference.rotate());
        for width in BATCH_WIDTHS {
            time_bootstrap(&mut times, &mut evaluator, &digits[..width]);
        }
        time_cmuxes(&mut times, &mut evaluator, &digits);
        time_fresh_bits(&mut times, &mut evaluator, &fresh);
        time_windows(&mut times, &mut evaluator, &client);
    }
    let mut report = times.to_json(|seconds| json!(seconds));
    report["summary"] = times.to_json(summary);
    report["parameters"] = json!(parameters.name());
    report["instructions"] = json!(instructions.name());
    report
}

/// Each figure is for one digit of the batch, and `conversion` for one bit of it.
fn time_bootstrap(times: &mut Times, evaluator: &mut Evaluator, digits: &[Digit]) {
    let width = evaluator.parameters().digit_width() as u8;
    let bits: Vec<_> = (0..width).collect();
    let requests: Vec<_> = (digits.iter())
        .map(|digit| Bootstrap {
            digit,
            width,
            bits: &bits,
        })
        .collect();
    let batch = Some(digits.len());
    let switched = times.time("keyswitch", batch, || evaluator.switch(&requests));
    let rotated = times.time("rotation", batch, || evaluator.blind_rotate(&switched));
    times.time_each("conversion", batch, digits.len() * bits.len(), || {
        let convert = |rotated| evaluator.convert(rotated, width, &bits);
        rotated.iter().map(convert).collect::<Vec<_>>()
    });
}

fn time_fresh_bits(times: &mut Times, evaluator: &mut Evaluator, digits: &[FreshDigit]) {
    let bits: Vec<_> = (0..evaluator.parameters().digit_width() as u8).collect();
    let requests: Vec<_> = (digits.iter())
        .map(|digit| Expansion { digit, bits: &bits })
        .collect();
    let count = digits.len() * bits.len();
    let selectors = times.time_each("expansion", None, count, || evaluator.expand(&requests));
    let selectors: Vec<Selector> = selectors.into_iter().flatten().take(digits.len()).collect();
    let parameters = evaluator.parameters();
    let [mut chosen, other] =
        [0, 1].map(|index| Accumulator::embed(parameters, &digits[index].digit(parameters)));
    times.time_each("cmux_under_fresh_bit", None, CMUXES, || {
        for selector in selectors.iter().cycle().take(CMUXES) {
            evaluator.cmux(selector, &mut chosen, &other);
        }
    });
}

/// Each figure is for one digit in one of four windows.
fn time_windows(times: &mut Times, evaluator: &mut Evaluator, client: &SecretKey) {
    const ADDENDS: usize = 1024;

    let (parameters, width) = (client.parameters(), client.parameters().digit_width() as u8);
    let Some(layout) = WideLayout::new(parameters, (9..13).map(|top| top * width).collect()) else {
        return;
    };
    let fresh = client.encrypt_fresh(&[(folded(width, width), 0); ADDENDS]);
    let rotated = |_| RotatedDigit::new(parameters, &client.random_accumulator(), width);
    let rotated: Vec<_> = (0..ADDENDS).map(rotated).collect();
    let fresh: Vec<_> = fresh.iter().map(Addend::Fresh).collect();
    let rotated: Vec<_> = rotated.iter().map(Addend::Rotated).collect();
    for (name, addends) in [("fresh_addend", fresh), ("rotated_addend", rotated)] {
        let term = |addend| Term {
            addend,
            weight: u128::MAX / 7,
            is_signed: false,
        };
        let terms: Vec<_> = addends.into_iter().map(term).collect();
        times.time_each(name, None, 4 * ADDENDS * layout.tops().len(), || {
            [(); 4].map(|()| evaluator.wide_sum(&layout, 0, &mut terms.clone()))
        });
    }
}

/// The CMUXes take turns under 16 selectors, which the second-level cache can't hold.
fn time_cmuxes(times: &mut Times, evaluator: &mut Evaluator, digits: &[Digit]) {
    let parameters = evaluator.parameters().clone();
    let operands: Vec<_> = (digits.iter())
        .map(|digit| Accumulator::embed(&parameters, digit))
        .collect();
    let selectors: Vec<_> = (operands.iter())
        .flat_map(|operand| evaluator.convert(operand, 1, &[0]))
        .collect();
    let turns = || selectors.iter().cycle().take(CMUXES);
    let mut chosen = operands[0].clone();

    times.time_each("trace", None, operands.len(), || {
        for operand in &operands {
            black_box(evaluator.trace(operand));
        }
    });
    times.time_each("scheme_switch", None, operands.len(), || {
        for operand in &operands {
            black_box(evaluator.switch_scheme(operand));
        }
    });
    times.time_each("cmux", None, CMUXES, || {
        turns().for_each(|selector| evaluator.cmux(selector, &mut chosen, &operands[1]));
    });
    let leaves = [0, 1].map(|leaf| Accumulator::trivial(&parameters, [leaf << 63]));
    times.time_each("cmux_of_constants", None, CMUXES, || {
        for selector in turns() {
            evaluator.cmux(selector, black_box(&mut leaves[0].clone()), &leaves[1]);
        }
    });
    let [low, high] = [0, 1].map(|digit| vec![digit; parameters.polynomial_size()]);
    times.time_each("cmux_of_packed_digits", None, CMUXES, || {
        for _ in 0..CMUXES {
            evaluator.choose_digits(&selectors[0], &low, &high, 1, &mut chosen);
        }
    });
}

/// tfhe's blind rotation of one ciphertext, with its scratch space made beforehand.
struct Reference {
    key: FourierLweBootstrapKeyOwned,
    digit: LweCiphertextOwned<u64>,
    accumulator: GlweCiphertextOwned<u64>,
    fft: Fft,
    scratch: ComputationBuffers,
}

impl Reference {
    /// What the key encrypts makes no difference to the time, so it is filled
    /// with the uniform words of a mask.
    fn new(client: &SecretKey) -> Self {
        let parameters = client.parameters();
        let uniform = client.encrypt(0);
        let words =
            |len| -> Vec<u64> { (uniform.as_slice().iter().copied().cycle().take(len)).collect() };
        let (n, rows) = (parameters.lwe_dimension(), parameters.glwe_dimension() + 1);
        let (size, gadget) = (parameters.polynomial_size(), parameters.bootstrap());
        let base_log = DecompositionBaseLog(gadget.base_log as usize);
        let levels = DecompositionLevelCount(gadget.levels);
        let (degree, modulus) = (PolynomialSize(size), CiphertextModulus::new_native());

        let standard = words(n * levels.0 * rows * rows * size);
        let standard = LweBootstrapKey::from_container(
            standard,
            GlweSize(rows),
            degree,
            base_log,
            levels,
            modulus,
        );
        let mut key =
            FourierLweBootstrapKey::new(LweDimension(n), GlweSize(rows), degree, base_log, levels);
        convert_standard_lwe_bootstrap_key_to_fourier(&standard, &mut key);

        let (fft, mut scratch) = (Fft::new(degree), ComputationBuffers::new());
        let needed = blind_rotate_assign_mem_optimized_requirement::<u64>(
            GlweSize(rows),
            degree,
            fft.as_view(),
        );
        scratch.resize(needed.unaligned_bytes_required());
        Self {
            key,
            digit: LweCiphertext::from_container(words(n + 1), modulus),
            accumulator: GlweCiphertext::from_container(words(rows * size), degree, modulus),
            fft,
            scratch,
        }
    }

    fn rotate(&mut self) {
        let precision = self
            .key
            .polynomial_size()
            .to_blind_rotation_input_modulus_log();
        blind_rotate_assign_mem_optimized(
            &lwe_ciphertext_modulus_switch::<u64, usize, _>(self.digit.as_view(), precision),
            &mut self.accumulator,
            &self.key,
            self.fft.as_view(),
            self.scratch.stack(),
        );
    }
}

/// Seconds, by stage and batch width.
#[derive(Default)]
struct Times(BTreeMap<(&'static str, Option<usize>), Vec<f64>>);

impl Times {
    fn time<T>(
        &mut self,
        stage: &'static str,
        batch: Option<usize>,
        work: impl FnOnce() -> T,
    ) -> T {
        self.time_each(stage, batch, batch.unwrap_or(1), work)
    }

    /// Records the time of one of the `count` things that `work` does.
    fn time_each<T>(
        &mut self,
        stage: &'static str,
        batch: Option<usize>,
        count: usize,
        work: impl FnOnce() -> T,
    ) -> T {
        let start = thread_seconds();
        let result = black_box(work());
        let seconds = (thread_seconds() - start) / count as f64;
        self.0.entry((stage, batch)).or_default().push(seconds);
        result
    }

    fn to_json(&self, describe: impl Fn(&[f64]) -> Value) -> Value {
        let mut report = json!({});
        for (&(stage, batch), seconds) in &self.0 {
            match batch {
                Some(width) => report[stage][width.to_string()] = describe(seconds),
                None => report[stage] = describe(seconds),
            }
        }
        report
    }
}

fn summary(seconds: &[f64]) -> Value {
    let mut sorted = seconds.to_vec();
    sorted.sort_by(f64::total_cmp);
    let last = sorted.len() - 1;
    let median = sorted[last / 2].midpoint(sorted[last.div_ceil(2)]);
    json!({"median": median, "least": sorted[0], "most": sorted[last]})
}

/// Unlike the wall clock, this stands still while other processes run.
#[allow(unsafe_code)]
fn thread_seconds() -> f64 {
    let mut time = libc::timespec {
        tv_sec: 0,
        tv_nsec: 0,
    };
    // SAFETY: the call writes only to `time`.
    let status = unsafe { libc::clock_gettime(libc::CLOCK_THREAD_CPUTIME_ID, &mut time) };
    assert_eq!(status, 0, "this system has no clock for a thread");
    time.tv_sec as f64 + time.tv_nsec as f64 * 1e-9
}
