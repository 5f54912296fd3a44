//! Fresh encryptions of zero, from the server key alone.
//!
//! A row of the bootstrap key's top level has the weight 1/B, so B times it encrypts
//! zero. k such rows are a module-LWE public key: a random
//! combination of them, with fresh noise on every coefficient, has a mask that even the
//! key's owner cannot tell from uniform. Its noise is B times a fresh encryption's, so
//! that problem is harder than the set's own.

use std::sync::Arc;

use scytale_client::lwe::{Entropy, Generator, Masks, add_noise};

use crate::algorithms::gadget_product::Multiplier;
use crate::entities::{GadgetMatrices, Shape};
use crate::math::polynomial;
use crate::{Accumulator, Digit, Gadget, Parameters, SeededSelector, ServerKey};

/// Decomposing uniform words by this gives the combination's weights, from −2 to 2.
const WEIGHTS: Gadget = Gadget {
    levels: 1,
    base_log: 2,
};

/// Makes ciphertexts unpredictable, and leaves their values.
///
/// The variance that it adds is at most 27/(n l) of a blind rotation's own, for a
/// bootstrap key of l levels, and so less than a millionth of a CMUX's on any set
/// that is fit for use.
pub struct Randomizer {
    key: Arc<ServerKey>,
    multiplier: Multiplier,
    /// Its seed is secret, and from the operating system.
    uniform: Masks,
    gaussian: Generator,
    weights: Vec<u64>,
    /// The zero that arguments share, and how many of its coefficients are unused.
    shared: (Accumulator, usize),
}

impl Randomizer {
    /// # Panics
    /// If the operating system has no randomness to give.
    pub fn new(key: Arc<ServerKey>) -> Self {
        Self::with_entropy(key, &Entropy::System)
    }

    pub(crate) fn with_entropy(key: Arc<ServerKey>, entropy: &Entropy) -> Self {
        let parameters = key.parameters();
        Self {
            multiplier: Multiplier::new(parameters.polynomial_size(), key.instructions),
            uniform: Masks::new(entropy.draw().0),
            gaussian: entropy.generator(),
            weights: vec![0; parameters.mask_len()],
            shared: (Accumulator::zero(parameters), 0),
            key,
        }
    }

    /// A zero to add to a digit that enters a computation. N of these share a mask, up
    /// to rotation, so none may be shown to the key's owner.
    pub fn zero_for_argument(&mut self) -> Digit {
        let coefficient = self.take_coefficient();
        self.shared.0.extract(coefficient)
    }

    /// The same as coefficient 0 of an accumulator.
    pub(crate) fn zero_for_expansion(&mut self) -> Accumulator {
        let coefficient = self.take_coefficient();
        self.shared.0.rotated(coefficient as i32)
    }

    fn take_coefficient(&mut self) -> usize {
        if self.shared.1 == 0 {
            self.shared = (self.zero(), self.key.parameters().polynomial_size());
        }
        self.shared.1 -= 1;
        self.shared.1
    }

    /// A zero to add to a digit that goes to the key's owner. It has a mask of its
    /// own, and further Gaussian noise of the variance `flood`.
    pub fn zero_for_result(&mut self, flood: f64) -> Digit {
        let mut digit = self.zero().extract(0);
        self.flood(&mut digit.data[self.key.parameters().mask_len()..], flood);
        digit
    }

    /// Adds Gaussian noise of this variance to each of `bodies`.
    pub fn flood(&mut self, bodies: &mut [u64], variance: f64) {
        add_noise(&mut self.gaussian, bodies, variance.sqrt());
    }

    /// The rows of a selector, with a random rotation of one fresh zero added to each.
    /// Every product with the selector then gains a multiple of that zero. It is still no
    /// noisier than a bootstrap's selector.
    pub fn selector_rows(&mut self, selector: &SeededSelector) -> Vec<u64> {
        let parameters = self.key.parameters().clone();
        let mut rows = selector.rows(&parameters);
        let zero = self.zero();
        for row in rows.chunks_exact_mut(parameters.accumulator_len()) {
            let mut amount = [0i32; 4];
            self.uniform.fill(&mut amount);
            polynomial::add_rotated(row, &zero.data, parameters.polynomial_size(), amount[0]);
        }
        rows
    }

    /// A zero in every coefficient, under a mask of its own.
    pub fn zero(&mut self) -> Accumulator {
        let mut zero = Accumulator::zero(self.key.parameters());
        let unused_bits = u64::BITS - noise_bits(self.key.parameters());
        self.uniform.fill(&mut zero.data);
        for noise in &mut zero.data {
            *noise = (*noise as i64 >> unused_bits) as u64;
        }
        self.uniform.fill(&mut self.weights);
        self.multiplier
            .add_product(&mut zero.data, &self.weights, self.key.zeros.get(0), &[]);
        zero
    }
}

/// The width of uniform noise that is about as loud as the public key's own.
fn noise_bits(parameters: &Parameters) -> u32 {
    let fresh = parameters.glwe_noise_std_dev().log2() + f64::from(u64::BITS);
    (fresh.ceil() as u32 + parameters.bootstrap().base_log + 1).min(u64::BITS)
}

/// The public key, from the rows of one selector of the bootstrap key.
pub(crate) fn zeros_of_selector(
    selector: &[u64],
    parameters: &Parameters,
    multiplier: &mut Multiplier,
) -> GadgetMatrices {
    let (k, row_len) = (parameters.glwe_dimension(), parameters.accumulator_len());
    let top_level = &selector[selector.len() - (k + 1) * row_len..];
    let times_base = |word: &u64| word << parameters.bootstrap().base_log;
    let zeros: Vec<_> = top_level[..k * row_len].iter().map(times_base).collect();
    multiplier.transform(Shape::new(WEIGHTS, k, k + 1), &zeros)
}
