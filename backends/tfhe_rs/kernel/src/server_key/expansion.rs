//! Restores a server key's masks, and moves it to the Fourier domain.

use std::iter::zip;

use scytale_client::lwe::torus::round_off;
use scytale_client::lwe::{ListReader, Masks, SeededList, trace_exponents};

use super::AutomorphismKey;
use crate::algorithms::gadget_product::Multiplier;
use crate::entities::{GadgetMatrices, Shape};
use crate::math::memory::Buffer;
use crate::randomizer::zeros_of_selector;
use crate::{ConversionPlans, InstructionSet, Parameters, SeededServerKey, ServerKey};

impl ServerKey {
    /// The key to compute with, on the best vector instructions of this processor.
    pub fn expand(seeded: &SeededServerKey) -> Self {
        Self::expand_for(seeded, InstructionSet::best())
    }

    /// [`Self::expand`], for evaluators on the given vector instructions.
    pub fn expand_for(seeded: &SeededServerKey, instructions: InstructionSet) -> Self {
        let parameters = seeded.parameters();
        let (keyswitch, [bootstrap, trace, scheme_switch]) = seeded.parts();
        let mut multiplier = Multiplier::new(parameters.polynomial_size(), instructions);
        let plans = ConversionPlans::new(parameters);
        let steps = parameters.polynomial_size().ilog2() as usize;
        let plain_steps = steps - parameters.split_trace_steps() as usize;
        Self {
            parameters: parameters.clone(),
            instructions,
            keyswitch: expand_keyswitch(keyswitch, parameters),
            bootstrap: expand_bootstrap(bootstrap, parameters, &mut multiplier),
            trace: expand_trace(trace, steps, plain_steps, parameters, &mut multiplier),
            exact_trace: expand_trace(trace, plans.exact_steps(), 0, parameters, &mut multiplier),
            scheme_switch: expand_scheme_switch(scheme_switch, parameters, &mut multiplier),
            zeros: expand_zeros(bootstrap, parameters, &mut multiplier),
            plans,
        }
    }
}

fn expand_zeros(
    list: &SeededList,
    parameters: &Parameters,
    multiplier: &mut Multiplier,
) -> GadgetMatrices {
    let rows = parameters.bootstrap().levels * (parameters.glwe_dimension() + 1);
    let mut list = ListReader::new(list, parameters);
    zeros_of_selector(list.read(rows), parameters, multiplier)
}

fn expand_keyswitch(list: &SeededList<u32>, parameters: &Parameters) -> Buffer<u32> {
    /// The masks of this many rows are a whole number of AES blocks.
    const ROWS: usize = 4;

    let (bodies, n) = (&list.bodies, parameters.lwe_dimension());
    let mut key = Buffer::zeroed(bodies.len() * (n + 1));
    let (mut masks, mut words) = (Masks::new(list.mask_seed), vec![0; ROWS * n]);
    for (rows, bodies) in zip(key.chunks_mut(ROWS * (n + 1)), bodies.chunks(ROWS)) {
        masks.fill(&mut words);
        for (row, (mask, &body)) in zip(rows.chunks_mut(n + 1), zip(words.chunks(n), bodies)) {
            row[..n].copy_from_slice(mask);
            row[n] = body;
        }
    }
    key
}

fn expand_bootstrap(
    list: &SeededList,
    parameters: &Parameters,
    multiplier: &mut Multiplier,
) -> GadgetMatrices {
    let shape = Shape::square(parameters.bootstrap(), parameters.glwe_dimension() + 1);
    let len = parameters.lwe_dimension() * shape.terms() * parameters.accumulator_len();
    let mut list = ListReader::new(list, parameters);
    let mut key = multiplier.matrices(shape, Buffer::zeroed(len));
    for index in 0..key.len() {
        multiplier.transform_into(&mut key, index, list.read(shape.terms()));
    }
    key
}

/// The keys of the first `steps` steps. Those after `plain_steps` are split.
fn expand_trace(
    list: &SeededList,
    steps: usize,
    plain_steps: usize,
    parameters: &Parameters,
    multiplier: &mut Multiplier,
) -> Vec<AutomorphismKey> {
    let (gadget, rows) = (parameters.trace(), parameters.glwe_dimension());
    let mut list = ListReader::new(list, parameters);

    let mut keys = Vec::new();
    for (step, exponent) in (0..steps).zip(trace_exponents(parameters)) {
        let ciphertexts = list.read(gadget.levels * rows);
        let low_bits = (step >= plain_steps).then(|| split_point(parameters));
        let polynomials = match low_bits {
            Some(low_bits) => &split(ciphertexts, parameters.accumulator_len(), low_bits),
            None => ciphertexts,
        };
        let columns = (rows + 1) * if low_bits.is_some() { 2 } else { 1 };
        let matrix = multiplier.transform(Shape::new(gadget, rows, columns), polynomials);
        keys.push(AutomorphismKey {
            exponent,
            low_bits,
            matrix,
        });
    }
    keys
}

fn expand_scheme_switch(
    list: &SeededList,
    parameters: &Parameters,
    multiplier: &mut Multiplier,
) -> GadgetMatrices {
    let (gadget, k) = (parameters.scheme_switch(), parameters.glwe_dimension());
    let mut list = ListReader::new(list, parameters);
    let shape = Shape::new(gadget, k, k * (k + 1));
    multiplier.transform(shape, list.read(gadget.levels * k * k))
}

/// Where to split an automorphism key, so that the high part is as long as it
/// can be while the FFT still gets its product right to the unit.
fn split_point(parameters: &Parameters) -> u32 {
    /// A double's 53 bits, less a wide margin for the transforms' rounding.
    const EXACT_BITS: u32 = 46;

    // A sum of random terms grows as the square root of their number.
    let terms = parameters.trace().levels * parameters.mask_len();
    let growth = parameters.trace().base_log + terms.next_power_of_two().ilog2().div_ceil(2);
    u64::BITS - (EXACT_BITS - growth)
}

/// Replaces each ciphertext with its high part, followed by its low part.
fn split(ciphertexts: &[u64], ciphertext_len: usize, low_bits: u32) -> Vec<u64> {
    let mut parts = Vec::with_capacity(2 * ciphertexts.len());
    for ciphertext in ciphertexts.chunks_exact(ciphertext_len) {
        let high = |value: &u64| round_off(*value, low_bits);
        parts.extend(ciphertext.iter().map(high));
        let low = |value: &u64| value.wrapping_sub(high(value));
        parts.extend(ciphertext.iter().map(low));
    }
    parts
}
