//! Everything that takes a server key or scratch space.

use std::iter::zip;
use std::sync::Arc;

use crate::algorithms::blind_rotation::{blind_rotate, test_vector};
use crate::algorithms::cmux::Multiplexer;
use crate::algorithms::conversion::Converter;
use crate::algorithms::keyswitch::keyswitch;
use crate::algorithms::modulus_switch::switch_modulus;
use crate::algorithms::vertical_packing::Packer;
use crate::{
    Accumulator, Digit, Encoding, InstructionSet, Parameters, Selector, ServerKey, SwitchedDigit,
};

/// One digit of a batch of circuit bootstraps.
///
/// From a folded digit, the selector for `i` is bit `i` of the value. From a
/// binary one, each selector below the top is its bit XOR the top bit.
#[derive(Clone, Copy, Debug)]
pub struct Bootstrap<'a> {
    /// A digit whose scale equals its width.
    pub digit: &'a Digit,
    /// The number of bits in the digit.
    pub width: u32,
    /// The bits that are wanted as selectors, where 0 is the lowest.
    pub bits: &'a [u32],
}

/// The work that an [`Evaluator`] has done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    /// One for each digit bootstrapped.
    pub blind_rotations: u64,
    /// The CMUXes outside blind rotations.
    pub external_products: u64,
}

/// One thread's scratch space, around a key that all threads share. After its
/// first operations it allocates nothing but their results.
pub struct Evaluator {
    key: Arc<ServerKey>,
    instructions: InstructionSet,
    counts: Counts,
    test_vector: Accumulator,
    switched: Vec<SwitchedDigit>,
    rotated: Vec<Accumulator>,
    multiplexer: Multiplexer,
    converter: Converter,
    packer: Packer,
}

impl Evaluator {
    /// The most digits that share one pass over the key. More accumulators than
    /// this would push each other out of the cache.
    pub const MAX_BATCH: usize = 16;

    /// An evaluator on the best vector instructions that this processor has.
    pub fn new(key: Arc<ServerKey>) -> Self {
        Self::with_instructions(key, InstructionSet::best())
    }

    /// An evaluator on the given vector instructions.
    pub fn with_instructions(key: Arc<ServerKey>, instructions: InstructionSet) -> Self {
        let parameters = key.parameters();
        Self {
            instructions,
            counts: Counts::default(),
            test_vector: test_vector(parameters),
            switched: vec![SwitchedDigit::zero(parameters); Self::MAX_BATCH],
            rotated: vec![Accumulator::zero(parameters); Self::MAX_BATCH],
            multiplexer: Multiplexer::new(parameters, instructions),
            converter: Converter::new(parameters, instructions),
            packer: Packer::default(),
            key,
        }
    }

    /// The parameter set of the key.
    pub fn parameters(&self) -> &Parameters {
        self.key.parameters()
    }

    /// The work done so far.
    pub fn counts(&self) -> Counts {
        self.counts
    }

    /// The circuit bootstrap: for each request, the selectors of its `bits`.
    ///
    /// A request costs one blind rotation, and its result does not depend on
    /// the others. Passing several at once is faster, whatever their widths.
    ///
    /// # Panics
    /// If a width is beyond [`Parameters::max_bootstrap_width`], or a bit is
    /// beyond its width.
    pub fn bootstrap(&mut self, requests: &[Bootstrap<'_>]) -> Vec<Vec<Selector>> {
        let mut selectors = Vec::with_capacity(requests.len());
        for batch in requests.chunks(Self::MAX_BATCH) {
            self.switch_batch(batch);
            let (switched, rotated) = (&self.switched[..batch.len()], &mut self.rotated);
            blind_rotate(
                rotated,
                switched,
                &self.test_vector,
                &self.key,
                &mut self.multiplexer,
            );
            self.counts.blind_rotations += batch.len() as u64;

            for (request, rotated) in zip(batch, &self.rotated) {
                let depths = request.bits.iter().map(|bit| request.width - 1 - bit);
                let convert = |depth| self.converter.convert(rotated, depth, &self.key);
                selectors.push(depths.map(convert).collect());
            }
        }
        selectors
    }

    /// The part of [`Self::bootstrap`] that comes before the blind rotation,
    /// for [`ClientKey::switched_noise`](crate::ClientKey::switched_noise).
    pub fn switch(&mut self, requests: &[Bootstrap<'_>]) -> Vec<SwitchedDigit> {
        let mut switched = Vec::with_capacity(requests.len());
        for batch in requests.chunks(Self::MAX_BATCH) {
            self.switch_batch(batch);
            switched.extend_from_slice(&self.switched[..batch.len()]);
        }
        switched
    }

    /// The entry of `table` at the row that `selectors` spell, lowest first.
    ///
    /// The first log2 N selectors each rotate an accumulator, and any others
    /// choose it in a tree of CMUXes.
    ///
    /// # Panics
    /// If `table` has not one entry for each row, or one is too wide for
    /// `encoding`.
    pub fn vertical_packing(
        &mut self,
        selectors: &[&Selector],
        table: &[u8],
        encoding: Encoding,
    ) -> Digit {
        let parameters = self.key.parameters();
        let (digit, external_products) = self.packer.look_up(
            selectors,
            table,
            encoding,
            parameters,
            &mut self.multiplexer,
        );
        self.counts.external_products += external_products;
        digit
    }

    /// Replaces `if_false` with `if_true` if the selector is set.
    pub fn cmux(&mut self, selector: &Selector, if_false: &mut Accumulator, if_true: &Accumulator) {
        self.multiplexer.cmux(selector, if_false, if_true);
        self.counts.external_products += 1;
    }

    /// Applies [`Accumulator::rotated`] in place if the selector is set.
    pub fn rotate_if(&mut self, selector: &Selector, accumulator: &mut Accumulator, amount: i32) {
        self.multiplexer.rotate_if(selector, accumulator, amount);
        self.counts.external_products += 1;
    }

    fn switch_batch(&mut self, batch: &[Bootstrap<'_>]) {
        let parameters = self.key.parameters();
        for &Bootstrap { width, bits, .. } in batch {
            let limit = parameters.max_bootstrap_width();
            assert!(
                (1..=limit).contains(&width),
                "cannot bootstrap a digit of {width} bits"
            );
            assert!(
                bits.iter().all(|&bit| bit < width),
                "{bits:?} are not among {width} bits"
            );
        }
        let digits = batch.iter().map(|request| request.digit);
        keyswitch(&mut self.switched, digits, &self.key, self.instructions);
        for (digit, request) in zip(&mut self.switched, batch) {
            switch_modulus(digit, request.width, parameters);
        }
    }
}
