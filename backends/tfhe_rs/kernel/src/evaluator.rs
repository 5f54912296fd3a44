//! The kernel's entry point: bootstraps, expansions and CMUXes on one thread.

mod stages;
mod wide;

use std::iter::zip;
use std::sync::Arc;

use scytale_client::lwe::Entropy;

use crate::algorithms::blind_rotation::Rotator;
use crate::algorithms::cmux::Multiplexer;
use crate::algorithms::conversion::Converter;
use crate::algorithms::keyswitch::{Salts, keyswitch};
use crate::algorithms::modulus_switch::switch_modulus;
use crate::algorithms::packing::pack;
use crate::algorithms::vertical_packing::Packer;
use crate::algorithms::wide::Summer;
use crate::{
    Accumulator, Digit, FreshDigit, Parameters, Randomizer, Selector, ServerKey, SwitchedDigit,
};

/// One digit of a batch of circuit bootstraps.
///
/// The selector of the top bit holds the top bit of the digit's phase. Each other
/// one holds its bit XOR the top bit, which is all that a rotation can read.
#[derive(Clone, Copy, Debug)]
pub struct Bootstrap<'a> {
    /// A digit whose phase is a multiple of 2^-`width`.
    pub digit: &'a Digit,
    /// The number of bits in the digit.
    pub width: u8,
    /// The bits that are wanted as selectors, where 0 is the lowest.
    pub bits: &'a [u8],
}

/// One digit of a batch of expansions.
#[derive(Clone, Copy, Debug)]
pub struct Expansion<'a> {
    /// A digit that was encrypted honestly. Nothing forces its bits to be 0 or 1.
    pub digit: &'a FreshDigit,
    /// The bits that are wanted as selectors, where 0 is the lowest.
    pub bits: &'a [u8],
}

/// One thread's scratch space, around a key that all threads share. After its
/// first operations a bootstrap or a CMUX allocates nothing but its result.
pub struct Evaluator {
    key: Arc<ServerKey>,
    salts: Salts,
    entropy: Entropy,
    /// Made by the first expansion.
    randomizer: Option<Randomizer>,
    /// Made by the first wide sum.
    summer: Option<Summer>,
    rotator: Rotator,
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

    /// An evaluator on the vector instructions that the key was expanded for.
    pub fn new(key: Arc<ServerKey>) -> Self {
        Self {
            entropy: Entropy::System,
            ..Self::with_salt(key, Salts::random().0)
        }
    }

    /// An evaluator whose results repeat from run to run, for tests. Two of these
    /// with one salt give the same noise to copies of a digit, which the noise
    /// model does not allow for.
    pub fn with_salt(key: Arc<ServerKey>, salt: u64) -> Self {
        let parameters = key.parameters();
        Self {
            salts: Salts(salt),
            entropy: Entropy::repeatable(salt.into()),
            randomizer: None,
            summer: None,
            rotator: Rotator::new(parameters),
            switched: vec![SwitchedDigit::zero(parameters); Self::MAX_BATCH],
            rotated: vec![Accumulator::zero(parameters); Self::MAX_BATCH],
            multiplexer: Multiplexer::new(parameters, key.instructions),
            converter: Converter::new(parameters),
            packer: Packer::default(),
            key,
        }
    }

    /// The parameter set of the key.
    pub fn parameters(&self) -> &Parameters {
        self.key.parameters()
    }

    /// The circuit bootstrap: for each request, the selectors of its `bits`.
    ///
    /// A request costs one blind rotation, and has noise of its own even if
    /// its digit was bootstrapped before. Passing several at once is faster,
    /// whatever their widths.
    ///
    /// # Panics
    /// If a width is beyond [`Parameters::max_bootstrap_width`], or a bit is
    /// beyond its width.
    pub fn bootstrap(&mut self, requests: &[Bootstrap<'_>]) -> Vec<Vec<Selector>> {
        let mut selectors = Vec::with_capacity(requests.len());
        for batch in requests.chunks(Self::MAX_BATCH) {
            self.rotate_batch(batch);
            let multiplier = &mut self.multiplexer.multiplier;
            for (&Bootstrap { width, bits, .. }, rotated) in zip(batch, &self.rotated) {
                let converter = &mut self.converter;
                selectors
                    .push(converter.convert_rotation(rotated, width, bits, &self.key, multiplier));
            }
        }
        selectors
    }

    /// The first half of [`Self::bootstrap`], and nearly all of its time. A rotation takes
    /// a twenty-fourth of the room of a digit's selectors on the default set.
    pub fn rotate_digits(&mut self, requests: &[Bootstrap<'_>]) -> Vec<Accumulator> {
        let mut rotated = Vec::with_capacity(requests.len());
        for batch in requests.chunks(Self::MAX_BATCH) {
            self.rotate_batch(batch);
            rotated.extend_from_slice(&self.rotated[..batch.len()]);
        }
        rotated
    }

    /// The second half: the selectors of `bits`, from the rotation of a digit of `width`
    /// bits. Two conversions of one rotation share its noise, and so are one source.
    pub fn convert(&mut self, rotated: &Accumulator, width: u8, bits: &[u8]) -> Vec<Selector> {
        let multiplier = &mut self.multiplexer.multiplier;
        self.converter
            .convert_rotation(rotated, width, bits, &self.key, multiplier)
    }

    /// What [`Self::bootstrap`] gives for canonical digits, with no blind rotation.
    ///
    /// Each request is re-randomized, and so has noise of its own even if its digit was
    /// expanded before. That noise is within the compiler's bound for a bootstrap's
    /// selectors. On a set where it could not be, this does bootstrap.
    ///
    /// # Panics
    /// Unless each digit [fits](FreshDigit::fits) the set, and has the wanted bits.
    pub fn expand(&mut self, requests: &[Expansion<'_>]) -> Vec<Vec<Selector>> {
        let Some(plan) = self.key.plans.expansion else {
            return self.bootstrap_fresh(requests);
        };
        let expand = |request: &Expansion<'_>| {
            let zero = self.randomizer().zero_for_expansion();
            let bits = (request.digit).bit_ciphertexts(self.key.parameters(), request.bits);
            let (bits, multiplier): (Vec<_>, _) =
                (bits.collect(), &mut self.multiplexer.multiplier);
            self.converter
                .convert_fresh(&bits, &zero, plan, &self.key, multiplier)
        };
        requests.iter().map(expand).collect()
    }

    /// The part of [`Self::bootstrap`] that comes before the blind rotation,
    /// for [`Measure::switched_noise`](crate::Measure::switched_noise).
    pub fn switch(&mut self, requests: &[Bootstrap<'_>]) -> Vec<SwitchedDigit> {
        let mut switched = Vec::with_capacity(requests.len());
        for batch in requests.chunks(Self::MAX_BATCH) {
            self.switch_batch(batch);
            switched.extend_from_slice(&self.switched[..batch.len()]);
        }
        switched
    }

    /// The phase that `table` gives to the row that `selectors` spell, lowest
    /// first.
    ///
    /// The first log2 N selectors each rotate an accumulator, and any others
    /// choose it in a tree of CMUXes.
    pub fn vertical_packing(
        &mut self,
        selectors: &[&Selector],
        table: impl Fn(usize) -> u64,
    ) -> Digit {
        self.packer.look_up(
            selectors,
            &table,
            self.key.parameters(),
            &mut self.multiplexer,
        )
    }

    /// Replaces `if_false` with `if_true` if the selector is set.
    pub fn cmux(&mut self, selector: &Selector, if_false: &mut Accumulator, if_true: &Accumulator) {
        self.multiplexer.cmux(selector, if_false, if_true);
    }

    /// Sets `output` to a CMUX of two public accumulators. Coefficient i of each has the
    /// phase numerator i / 2^`scale`, and those past the end are zero. This takes a third of
    /// the time of any other CMUX.
    ///
    /// # Panics
    /// Unless both have as many numerators, and at most N.
    pub fn choose_digits(
        &mut self,
        selector: &Selector,
        if_false: &[u8],
        if_true: &[u8],
        scale: u8,
        output: &mut Accumulator,
    ) {
        self.multiplexer
            .choose_digits(selector, [if_false, if_true], scale.into(), output);
    }

    /// Applies [`Accumulator::rotated`] in place if the selector is set.
    pub fn rotate_if(&mut self, selector: &Selector, accumulator: &mut Accumulator, amount: i32) {
        self.multiplexer.rotate_if(selector, accumulator, amount);
    }

    /// An accumulator with each digit at its position, and zeros in all others. It adds less
    /// than [`Parameters::transport_variance`]. N digits take an automorphism each, and a lone one
    /// takes log2 N.
    ///
    /// # Panics
    /// Unless the positions are distinct, and below N.
    pub fn pack_digits(&mut self, digits: &[(usize, &Digit)]) -> Accumulator {
        pack(
            digits,
            &self.key,
            &mut self.converter.tracer,
            &mut self.multiplexer.multiplier,
        )
    }

    fn bootstrap_fresh(&mut self, requests: &[Expansion<'_>]) -> Vec<Vec<Selector>> {
        let mut digits = Vec::with_capacity(requests.len());
        for request in requests {
            let mut digit = self.randomizer().zero_for_argument();
            digit.add_multiple(1, &request.digit.digit(self.parameters()));
            digits.push(digit);
        }
        let requests = zip(&digits, requests).map(|(digit, request)| Bootstrap {
            digit,
            width: request.digit.bits.len() as u8,
            bits: request.bits,
        });
        self.bootstrap(&requests.collect::<Vec<_>>())
    }

    fn randomizer(&mut self) -> &mut Randomizer {
        self.randomizer
            .get_or_insert_with(|| Randomizer::with_entropy(Arc::clone(&self.key), &self.entropy))
    }

    fn rotate_batch(&mut self, batch: &[Bootstrap<'_>]) {
        self.switch_batch(batch);
        let (switched, multiplier) = (
            &self.switched[..batch.len()],
            &mut self.multiplexer.multiplier,
        );
        self.rotator
            .rotate(&mut self.rotated, switched, &self.key, multiplier);
    }

    fn switch_batch(&mut self, batch: &[Bootstrap<'_>]) {
        let parameters = self.key.parameters();
        for &Bootstrap { width, bits, .. } in batch {
            let limit = parameters.max_bootstrap_width();
            assert!(
                (1..=limit).contains(&width.into()),
                "cannot bootstrap a digit of {width} bits"
            );
            assert!(
                bits.iter().all(|&bit| bit < width),
                "{bits:?} are not among {width} bits"
            );
        }
        let digits = batch.iter().map(|request| request.digit);
        keyswitch(&mut self.switched, digits, &self.key, &mut self.salts);
        for (digit, request) in zip(&mut self.switched, batch) {
            switch_modulus(digit, request.width.into(), parameters);
        }
    }
}
