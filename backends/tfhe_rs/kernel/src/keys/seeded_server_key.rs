use std::fmt;
use std::iter::zip;

use super::masks::Masks;
use super::seeded_list::{ListReader, SeededList};
use super::server_key::{AutomorphismKey, trace_exponents};
use crate::algorithms::gadget_product::Multiplier;
use crate::entities::{GadgetMatrices, Shape};
use crate::math::fourier::Plan;
use crate::math::memory::Buffer;
use crate::math::torus::round_off;
use crate::randomizer::zeros_of_selector;
use crate::{Gadget, InstructionSet, Parameters, ServerKey};

/// A [`ServerKey`] with seeds in place of its masks. Unlike the expanded key it
/// is exact, and means the same in every process: it is the form to send.
#[derive(Clone)]
pub struct SeededServerKey {
    pub(super) parameters: Parameters,
    pub(super) keyswitch: SeededList<u32>,
    pub(super) bootstrap: SeededList,
    pub(super) trace: SeededList,
    pub(super) scheme_switch: SeededList,
}

impl SeededServerKey {
    /// The inverse of [`Self::parts`], if each list has the set's length.
    pub fn from_parts(
        parameters: &Parameters,
        keyswitch: SeededList<u32>,
        [bootstrap, trace, scheme_switch]: [SeededList; 3],
    ) -> Option<Self> {
        let (k, size) = (parameters.glwe_dimension(), parameters.polynomial_size());
        let holds = |list: &SeededList, gadget: Gadget, rows: usize| {
            list.bodies.len() == gadget.levels * rows * size
        };
        let fits = keyswitch.bodies.len() == parameters.keyswitch().levels * k * size
            && holds(
                &bootstrap,
                parameters.bootstrap(),
                parameters.lwe_dimension() * (k + 1),
            )
            && holds(&trace, parameters.trace(), size.ilog2() as usize * k)
            && holds(&scheme_switch, parameters.scheme_switch(), k * k);
        fits.then(|| Self {
            parameters: parameters.clone(),
            keyswitch,
            bootstrap,
            trace,
            scheme_switch,
        })
    }

    /// The keyswitch key, then the bootstrap, trace and scheme switch keys.
    pub fn parts(&self) -> (&SeededList<u32>, [&SeededList; 3]) {
        (
            &self.keyswitch,
            [&self.bootstrap, &self.trace, &self.scheme_switch],
        )
    }

    /// The set that this key belongs to.
    pub fn parameters(&self) -> &Parameters {
        &self.parameters
    }

    /// The number of bytes in the bodies of its ciphertexts.
    pub fn size_in_bytes(&self) -> usize {
        let lists = [&self.bootstrap, &self.trace, &self.scheme_switch];
        let ring_bytes: usize = lists.iter().map(|list| size_of_val(&list.bodies[..])).sum();
        ring_bytes + size_of_val(&self.keyswitch.bodies[..])
    }

    /// Restores the masks, and moves the key to the Fourier domain.
    pub fn expand(&self) -> ServerKey {
        self.expand_for(InstructionSet::best())
    }

    /// [`Self::expand`], for evaluators on the given vector instructions.
    pub fn expand_for(&self, instructions: InstructionSet) -> ServerKey {
        let mut multiplier = Multiplier::new(self.parameters.polynomial_size(), instructions);
        ServerKey {
            parameters: self.parameters.clone(),
            instructions,
            keyswitch: self.expand_keyswitch(),
            bootstrap: self.expand_bootstrap(instructions),
            trace: self.expand_trace(&mut multiplier),
            scheme_switch: self.expand_scheme_switch(&mut multiplier),
            zeros: self.expand_zeros(&mut multiplier),
        }
    }

    fn expand_zeros(&self, multiplier: &mut Multiplier) -> GadgetMatrices {
        let parameters = &self.parameters;
        let rows = parameters.bootstrap().levels * (parameters.glwe_dimension() + 1);
        let mut list = ListReader::new(&self.bootstrap, parameters);
        zeros_of_selector(list.read(rows), parameters, multiplier)
    }

    fn expand_keyswitch(&self) -> Buffer<u32> {
        /// The masks of this many rows are a whole number of AES blocks.
        const ROWS: usize = 4;

        let (bodies, n) = (&self.keyswitch.bodies, self.parameters.lwe_dimension());
        let mut key = Buffer::zeroed(bodies.len() * (n + 1));
        let (mut masks, mut words) = (Masks::new(self.keyswitch.mask_seed), vec![0; ROWS * n]);
        for (rows, bodies) in zip(key.chunks_mut(ROWS * (n + 1)), bodies.chunks(ROWS)) {
            masks.fill(&mut words);
            for (row, (mask, &body)) in zip(rows.chunks_mut(n + 1), zip(words.chunks(n), bodies)) {
                row[..n].copy_from_slice(mask);
                row[n] = body;
            }
        }
        key
    }

    fn expand_bootstrap(&self, instructions: InstructionSet) -> GadgetMatrices {
        let parameters = &self.parameters;
        let shape = Shape::square(parameters.bootstrap(), parameters.glwe_dimension() + 1);
        let plan = Plan::new(parameters.polynomial_size(), instructions);
        let mut scratch = Buffer::zeroed(plan.size);
        let mut list = ListReader::new(&self.bootstrap, parameters);
        let mut key = GadgetMatrices::zeroed(parameters.lwe_dimension(), shape, &plan);
        for index in 0..key.len() {
            key.set(index, list.read(shape.terms()), &plan, &mut scratch);
        }
        key
    }

    /// The keyswitch key, as tfhe expands it.
    #[cfg(test)]
    pub(crate) fn tfhe_keyswitch_key(
        &self,
    ) -> tfhe::core_crypto::prelude::LweKeyswitchKeyOwned<u32> {
        super::generation::as_keyswitch_key(self.keyswitch.clone(), &self.parameters)
            .decompress_into_lwe_keyswitch_key()
    }

    /// The bootstrap key on the torus, for tfhe to compute with.
    #[cfg(test)]
    pub(crate) fn bootstrap_rows(&self) -> Vec<u64> {
        ListReader::new(&self.bootstrap, &self.parameters).read_all()
    }

    fn expand_trace(&self, multiplier: &mut Multiplier) -> Vec<AutomorphismKey> {
        let parameters = &self.parameters;
        let (gadget, rows) = (parameters.trace(), parameters.glwe_dimension());
        let plain_steps = parameters.polynomial_size().ilog2() - parameters.split_trace_steps();
        let mut list = ListReader::new(&self.trace, parameters);

        let mut keys = Vec::new();
        for (step, exponent) in (0..).zip(trace_exponents(parameters)) {
            let ciphertexts = list.read(gadget.levels * rows);
            let low_bits = (step >= plain_steps).then(|| split_point(parameters));
            let polynomials = match low_bits {
                Some(low_bits) => &split(ciphertexts, parameters.accumulator_len(), low_bits),
                None => ciphertexts,
            };
            let columns = (rows + 1) * if low_bits.is_some() { 2 } else { 1 };
            let matrix = multiplier.transform(
                Shape {
                    gadget,
                    rows,
                    columns,
                },
                polynomials,
            );
            keys.push(AutomorphismKey {
                exponent,
                low_bits,
                matrix,
            });
        }
        keys
    }

    fn expand_scheme_switch(&self, multiplier: &mut Multiplier) -> GadgetMatrices {
        let (gadget, k) = (
            self.parameters.scheme_switch(),
            self.parameters.glwe_dimension(),
        );
        let mut list = ListReader::new(&self.scheme_switch, &self.parameters);
        let shape = Shape {
            gadget,
            rows: k,
            columns: k * (k + 1),
        };
        multiplier.transform(shape, list.read(gadget.levels * k * k))
    }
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
        parts.extend(
            ciphertext
                .iter()
                .map(|value| value.wrapping_sub(high(value))),
        );
    }
    parts
}

impl fmt::Debug for SeededServerKey {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter
            .debug_struct("SeededServerKey")
            .field("parameters", &self.parameters.name())
            .finish_non_exhaustive()
    }
}
