//! The noise that each stage adds. The names are those of `scytale params show`,
//! and of the circuits in `devtools/noise/predictions.py`.

use std::collections::BTreeMap;
use std::iter::zip;

use scytale_kernel::{Accumulator, ConversionPlan, ConversionPlans, Measure, Selector, phase};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::bench::{Bench, Source, path};

// How many samples a round takes. Each coefficient of an accumulator is one.
const KEYSWITCHES: usize = 768;
const MODULUS_SWITCHES: usize = 4096;
const PUBLIC_KEYS: usize = 16;
const RING_OPERATIONS: usize = 16;
const EXPANSIONS: usize = 32;
const TABLES: usize = 128;
/// Also the length of a chain.
const ROTATIONS: usize = 16;

pub const TABLE_INPUTS: usize = 8;
const SUM_TERMS: usize = 4;

#[derive(Deserialize)]
pub struct Plan {
    /// Rounds share nothing but the key.
    rounds: usize,
    /// Whether the first round also compresses N digits, which is slow.
    packing: bool,
}

#[derive(Default, Serialize)]
struct Moments {
    count: u64,
    sum: f64,
    squares: f64,
}

#[derive(Default, Serialize)]
pub struct Round(BTreeMap<String, Moments>);

impl Plan {
    pub fn run(&self, bench: &mut Bench) -> Vec<Round> {
        let measure = |index| {
            let mut round = Round::default();
            round.measure_switches(bench);
            round.measure_public_keys(bench);
            round.measure_ring_operations(bench);
            let selectors = round.measure_bootstraps(bench);
            round.measure_circuits(bench, &selectors);
            round.measure_expansions(bench);
            round.measure_windows(bench);
            round.measure_packed_lookups(bench, &selectors);
            round.measure_packed_stores(bench, &selectors);
            if self.packing && index == 0 {
                round.measure_packing(bench);
            }
            round
        };
        (0..self.rounds).map(measure).collect()
    }
}

impl Round {
    pub fn add(&mut self, stage: &str, errors: impl IntoIterator<Item = f64>) {
        let moments = self.0.entry(stage.into()).or_default();
        for error in errors {
            moments.count += 1;
            moments.sum += error;
            moments.squares += error * error;
        }
    }

    fn measure_switches(&mut self, bench: &mut Bench) {
        let digits = bench.digits_of_ones(KEYSWITCHES);
        let switched = bench.evaluator.keyswitch(&digits);
        let (client, half) = (&bench.client, phase(1, 1));
        for (digit, switched) in zip(&digits, &switched) {
            let fresh = client.noise(digit, half);
            self.add("fresh", [fresh]);
            self.add(
                "keyswitch",
                [client.keyswitched_noise(switched, half) - fresh],
            );
        }
        let errors = client.modulus_switch_noise(bench.width(), MODULUS_SWITCHES);
        self.add("modulus_switch", errors);
    }

    fn measure_public_keys(&mut self, bench: &Bench) {
        let zeros = vec![0; bench.parameters.mask_len()];
        for key in (0..PUBLIC_KEYS).filter_map(|_| bench.client.public_key()) {
            // Neighbours have nearly the same error.
            let digits = key.encrypt(&zeros).into_iter().step_by(16);
            let digits = digits.map(|digit| digit.expand(&bench.parameters));
            let errors = digits.map(|digit| bench.client.noise(&digit, 0));
            self.add("public_key", errors);
        }
    }

    fn measure_ring_operations(&mut self, bench: &mut Bench) {
        let steps = bench.parameters.polynomial_size().ilog2();
        let split = |steps| bench.ring_variant(json!({"split_trace_steps": steps}));
        let (mut unsplit, mut all_split) = (split(0), split(steps));
        // A noiseless selector of 0 adds nothing but the FFT's error.
        let mut exact = bench.ring_variant(json!({
            "selector": bench.parameters.bootstrap(),
            "glwe_noise_std_dev": 1e-30,
        }));

        for _ in 0..RING_OPERATIONS {
            self.add("trace", trace_noise(bench));
            let plan = ConversionPlans::new(&bench.parameters).bootstrap;
            self.add("shared_trace", shared_trace_noise(bench, plan));
            self.add("trace_unsplit", trace_noise(&mut unsplit));
            self.add("trace_split", trace_noise(&mut all_split));

            let zero = exact.client.encrypt_selector(false);
            let zero = Selector::from_rows(&exact.server, &zero.rows(&exact.parameters));
            self.add("fft", cmux_noise(&mut exact, &zero, false));

            let source = bench.client.random_accumulator();
            let rows = bench.evaluator.switch_scheme(&source);
            let errors = bench.client.scheme_switch_noise(&rows, &source);
            self.add("scheme_switch", errors);
        }
    }

    /// Returns a selector of 1 from the top bit of each bootstrap.
    fn measure_bootstraps(&mut self, bench: &mut Bench) -> Vec<Selector> {
        let switched = bench.switch(&bench.digits_of_ones(ROTATIONS));
        let rotations = bench.evaluator.blind_rotate(&switched);
        let test_vector = bench.evaluator.test_vector();
        let mut top_bits = Vec::new();
        for (digit, rotated) in zip(&switched, &rotations) {
            let ideal = test_vector.rotated(bench.client.rotation(digit));
            let errors = bench.client.accumulator_noise(rotated, &ideal);
            self.add("blind_rotation", errors);

            // Half a turn more flips every selector, with no second rotation.
            let flipped = rotated.rotated(bench.parameters.polynomial_size() as i32);
            let [set, clear] = [rotated, &flipped].map(|each| bench.convert(each));
            for (depth, (set, clear)) in zip(0.., zip(set, clear)) {
                let [actual, ideal] =
                    [rotated, &ideal].map(|each| bench.evaluator.extract_bit(each, depth, 0));
                let errors = bench.client.accumulator_noise(&actual, &ideal);
                self.add(&format!("extraction_{depth}"), errors);

                for _ in 0..2 {
                    self.add(&format!("cmux_{depth}"), cmux_noise(bench, &set, true));
                    let errors = cmux_noise(bench, &clear, false);
                    self.add(&format!("cmux_clear_{depth}"), errors);
                }
                if depth == 0 {
                    top_bits.push(set);
                }
            }
        }
        top_bits
    }

    fn measure_expansions(&mut self, bench: &mut Bench) {
        let Some(plan) = ConversionPlans::new(&bench.parameters).expansion else {
            return;
        };
        for _ in 0..RING_OPERATIONS {
            self.add("expansion_trace", shared_trace_noise(bench, plan));
        }
        for (stage, bit) in [("cmux_expanded", true), ("cmux_expanded_clear", false)] {
            for selector in bench.expanded(EXPANSIONS, bit).iter().flatten() {
                self.add(stage, cmux_noise(bench, selector, bit));
            }
        }
        let pool = bench.set_selectors(Source::Expansion, ROTATIONS);
        for first in 0..pool.len() {
            for (stage, uses) in [
                ("expanded_chain_distinct", 1),
                ("expanded_chain_reused", ROTATIONS),
            ] {
                let chain = bench.chain(path(&pool, first, ROTATIONS, uses));
                self.add(stage, bench.noise(&chain));
            }
        }
    }

    fn measure_circuits(&mut self, bench: &mut Bench, pool: &[Selector]) {
        for first in 0..pool.len() {
            for (stage, uses) in [("chain_distinct", 1), ("chain_reused", ROTATIONS)] {
                let chain = bench.chain(path(pool, first, ROTATIONS, uses));
                self.add(stage, bench.noise(&chain));
            }

            let length = ROTATIONS / SUM_TERMS;
            let mut sum = bench.start();
            for term in 0..SUM_TERMS {
                let chain = bench.chain(path(pool, first + term * length, length, 1));
                sum.add_multiple(1, &chain);
            }
            self.add("sum_independent", bench.noise(&sum));

            // A chain, plus a CMUX that chooses that same chain.
            let chain = bench.chain(path(pool, first + 1, length, 1));
            let mut sum = bench.start();
            bench
                .evaluator
                .cmux(&pool[first], &mut sum.actual, &chain.actual);
            sum.ideal = chain.ideal.clone();
            sum.add_multiple(1, &chain);
            self.add("sum_shared", bench.noise(&sum));
        }

        for first in 0..TABLES {
            let (factor, width) = (bench.random(), bench.width());
            let table = |row: usize| {
                let hash = factor.wrapping_mul(row as u64 + 1) >> 32;
                phase(hash as i64, width)
            };
            let selectors: Vec<_> = path(pool, first, TABLE_INPUTS, 1).collect();
            let digit = bench.evaluator.vertical_packing(&selectors, table);
            let last_entry = table((1 << TABLE_INPUTS) - 1);
            self.add("decryption", [bench.client.noise(&digit, last_entry)]);
        }
    }

    fn measure_packing(&mut self, bench: &Bench) {
        let (client, half) = (&bench.client, phase(1, 1));
        let digits = bench.digits_of_ones(bench.parameters.polynomial_size());
        for (packed, digit) in zip(bench.server.pack(&digits), &digits) {
            let after = client.noise(&packed.expand(&bench.parameters), half);
            self.add("packing", [after - client.noise(digit, half)]);
        }
    }
}

fn trace_noise(bench: &mut Bench) -> Vec<f64> {
    let source = bench.client.random_accumulator();
    let constant = bench.client.accumulator_phases(&source)[0];
    let ideal = Accumulator::trivial(&bench.parameters, [constant]);
    let traced = bench.evaluator.trace(&source);
    bench.client.accumulator_noise(&traced, &ideal)
}

/// In a block as full as one digit's levels make it.
fn shared_trace_noise(bench: &mut Bench, plan: ConversionPlan) -> Vec<f64> {
    let count = (bench.width() as usize * plan.gadget.levels).min(plan.block_size);
    let sources: Vec<_> = (0..count)
        .map(|_| bench.client.random_accumulator())
        .collect();
    let traced = bench.evaluator.trace_block(&sources, plan);
    let noise = |(source, traced): (&Accumulator, _)| {
        let constant = bench.client.accumulator_phases(source)[0];
        let ideal = Accumulator::trivial(&bench.parameters, [constant]);
        bench.client.accumulator_noise(traced, &ideal)
    };
    zip(&sources, &traced).flat_map(noise).collect()
}

fn cmux_noise(bench: &mut Bench, selector: &Selector, bit: bool) -> Vec<f64> {
    let sides = [(); 2].map(|()| bench.client.random_accumulator());
    let mut chosen = sides[0].clone();
    bench.evaluator.cmux(selector, &mut chosen, &sides[1]);
    let ideal = &sides[usize::from(bit)];
    bench.client.accumulator_noise(&chosen, ideal)
}
