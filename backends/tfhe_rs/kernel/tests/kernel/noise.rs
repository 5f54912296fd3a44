//! Pins the noise of each stage, so that a change to the arithmetic cannot make
//! it louder unseen. Figures are log2 of the mean square on the unit torus.
//!
//! `--nocapture` prints them. `SCYTALE_NOISE_SAMPLES=12` takes 12 times as many
//! samples.

use scytale_kernel::{Accumulator, Bootstrap, Selector};

use crate::fixture::{Bench, shipped_keys};

/// What `SCYTALE_NOISE_SAMPLES=12` measured.
struct Pinned {
    switches: f64,
    /// By a bit's depth below the top of its digit, then by its value.
    cmux: &'static [[f64; 2]],
}

fn pinned(bench: &Bench) -> Pinned {
    match bench.parameters.name() {
        "two-bit-128" => Pinned {
            switches: -13.94,
            cmux: &[[-27.70, -25.26], [-27.77, -25.28]],
        },
        "paper-1" => Pinned {
            switches: -14.71,
            cmux: &[[-22.38, -20.90], [-22.44, -20.96], [-21.69, -20.62]],
        },
        "paper-2" => Pinned {
            switches: -12.23,
            cmux: &[[-22.58, -21.04], [-22.56, -21.03]],
        },
        name => panic!("measure {name}, and pin its noise here"),
    }
}

fn samples(usual: usize) -> usize {
    let factor = std::env::var("SCYTALE_NOISE_SAMPLES");
    usual * factor.map_or(1, |factor| factor.parse().expect("a whole number"))
}

#[derive(Clone, Default)]
struct Moments {
    count: f64,
    sum: f64,
    squares: f64,
}

impl Moments {
    fn add(&mut self, errors: impl IntoIterator<Item = f64>) {
        for error in errors {
            self.count += 1.0;
            self.sum += error;
            self.squares += error * error;
        }
    }

    fn log2_mean_square(&self) -> f64 {
        (self.squares / self.count).log2()
    }

    fn mean_in_standard_errors(&self) -> f64 {
        self.sum / self.squares.sqrt()
    }
}

#[track_caller]
fn check(bench: &Bench, stage: &str, measured: f64, expected: f64, tolerance: f64) {
    let line = format!("{}: {stage}: {measured:.2}", bench.parameters.name());
    println!("{line}");
    assert!(
        (measured - expected).abs() <= tolerance,
        "{line}, not {expected:.2} ± {tolerance}"
    );
}

#[test]
fn keyswitch_and_modulus_switch() {
    for keys in shipped_keys() {
        let mut bench = keys.bench();
        let width = bench.digit_width();
        let mut noise = Moments::default();
        for _ in 0..samples(64) {
            let digits = [(); 64].map(|()| bench.client.encrypt(0));
            let requests = digits.each_ref().map(|digit| Bootstrap {
                digit,
                width,
                bits: &[],
            });
            let switched = bench.evaluator.switch(&requests);
            noise.add(
                switched
                    .iter()
                    .map(|d| bench.client.switched_noise(d, width.into(), 0)),
            );
        }
        check(
            &bench,
            "switches",
            noise.log2_mean_square(),
            pinned(&bench).switches,
            0.15,
        );
        let mean = noise.mean_in_standard_errors();
        assert!(
            mean.abs() < 3.5,
            "the mean is {mean} standard errors from zero"
        );
    }
}

/// Selectors from separate bootstraps, with their bits. Row d has the bits that
/// lie d places below the top of a full digit.
fn selectors_by_depth(bench: &mut Bench, count: usize) -> Vec<Vec<(Selector, usize)>> {
    let width = bench.digit_width();
    let values: Vec<_> = (0..1 << width).cycle().take(count).collect();
    let digits: Vec<_> = values
        .iter()
        .map(|&value| bench.encrypt(value, width))
        .collect();
    let mut rows = vec![Vec::new(); width.into()];
    for (selectors, value) in bench.bootstrap_all(&digits, width).into_iter().zip(values) {
        for (bit, selector) in selectors.into_iter().enumerate() {
            rows[usize::from(width) - 1 - bit].push((selector, usize::from(value >> bit & 1)));
        }
    }
    rows
}

/// The noise that a path of conditional rotations adds to an accumulator.
fn path_noise<'a>(
    bench: &mut Bench,
    path: impl IntoIterator<Item = &'a (Selector, usize)>,
) -> Vec<f64> {
    // Only a full mask and body bring out all the noise of a selector.
    let body = bench.client.encrypt(0).as_slice()[..bench.parameters.polynomial_size()].to_vec();
    let mut start = Accumulator::embed(&bench.parameters, &bench.client.encrypt(0));
    start.add_multiple(1, &Accumulator::trivial(&bench.parameters, body));

    let (mut accumulator, mut rotation) = (start.clone(), 0);
    for (step, (selector, bit)) in (0..).zip(path) {
        let amount = 2 * step + 1;
        bench
            .evaluator
            .rotate_if(selector, &mut accumulator, amount);
        rotation += amount * *bit as i32;
    }
    bench
        .client
        .accumulator_noise(&accumulator, &start.rotated(rotation))
}

#[test]
fn cmuxes_alone_and_in_chains() {
    for keys in shipped_keys() {
        let mut bench = keys.bench();
        for (depth, selectors) in selectors_by_depth(&mut bench, samples(48))
            .iter()
            .enumerate()
        {
            let mut alone = [Moments::default(), Moments::default()];
            for entry in selectors.iter().cycle().take(8 * selectors.len()) {
                alone[entry.1].add(path_noise(&mut bench, [entry]));
            }
            let alone = alone.map(|noise| noise.log2_mean_square());
            for (bit, (measured, expected)) in alone
                .into_iter()
                .zip(pinned(&bench).cmux[depth])
                .enumerate()
            {
                check(
                    &bench,
                    &format!("CMUX, depth {depth}, bit {bit}"),
                    measured,
                    expected,
                    0.8,
                );
            }

            // Variances add along a path, even when one selector makes all of it.
            let (mut distinct, mut reused) = (Moments::default(), Moments::default());
            for index in 0..selectors.len() {
                distinct.add(path_noise(
                    &mut bench,
                    selectors.iter().cycle().skip(index).take(32),
                ));
                reused.add(path_noise(&mut bench, [&selectors[index]; 32]));
            }
            let expected = (16.0 * (alone[0].exp2() + alone[1].exp2())).log2();
            for (kind, noise) in [("distinct", distinct), ("reused", reused)] {
                let stage = format!("32 {kind} selectors, depth {depth}");
                check(&bench, &stage, noise.log2_mean_square(), expected, 0.5);
            }
        }
    }
}
