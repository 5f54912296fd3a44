//! Back ends: where the arithmetic on ciphertexts happens.
//!
//! The executor decides what runs when, and sees digits and selectors only as
//! opaque handles. A task is a batch of bootstraps, an expansion, a whole table or a whole
//! network. Every task has been validated before a back end sees it.

mod clear;
mod cmux;
mod cpu;
mod erased;
mod intermediate;
mod rows;
mod table;

pub use clear::ClearBackend;
pub use cmux::{Accumulators, walk_network};
pub use cpu::{CpuDigit, CpuWorker};
pub use intermediate::{Addend, Input, Packed, ReadStep, Term, TermDigit, Windows};
pub use rows::{Leaf, LeafReader, RowTree};
pub use table::NarrowedTable;

pub(crate) use cpu::{CpuBackend, top_half};
pub(crate) use erased::{AnyBackend, AnyWorker, Handle, reveal};
pub(crate) use rows::RowLayout;
pub(crate) use table::table_cost;

use scytale_client::lwe::WideLayout;
use serde::{Deserialize, Serialize};

use crate::ciphertext::{PortableDigit, needs_real_keys};
use crate::digit::Phase;
use crate::network::{Network, Table};
use crate::{Error, Prediction, Result};

/// A server key, with the device that computes on it. All threads share it.
pub trait Backend: Send + Sync + 'static {
    /// An LWE ciphertext.
    type Digit: Send + Sync + 'static;
    /// A GGSW ciphertext.
    type Selector: Send + Sync + 'static;
    /// What a blind rotation leaves, which is far smaller than its selectors.
    type Rotation: Send + Sync + 'static;

    /// A digit that comes into a run, in this back end's own form.
    fn import(&self, digit: &PortableDigit) -> Result<Self::Digit>;

    /// A selector that a client sent, from its rows on the torus.
    fn import_selector(&self, _rows: &[u64]) -> Result<Self::Selector> {
        Err(needs_real_keys())
    }

    /// The inverse of [`Self::import`].
    fn export(&self, digit: &Self::Digit) -> PortableDigit;

    /// A blind rotation as plain words, for another process of a cluster.
    fn export_rotation(&self, _rotation: &Self::Rotation) -> Result<Vec<u64>> {
        Err(Error::Backend(
            "this back end cannot serve a cluster".into(),
        ))
    }

    /// The inverse of [`Self::export_rotation`]. `None` if the words are no rotation.
    fn import_rotation(&self, _words: Vec<u64>) -> Option<Self::Rotation> {
        None
    }

    /// The most bootstraps that are worth running as one batch.
    fn max_batch(&self) -> usize;

    /// The number of threads to use unless the user chooses.
    fn default_threads(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// The state of one thread, made when that thread takes its first task.
    fn worker(
        &self,
    ) -> impl Worker<Digit = Self::Digit, Selector = Self::Selector, Rotation = Self::Rotation>;
}

/// Runs tasks on one thread, and owns that thread's scratch space.
pub trait Worker {
    /// An LWE ciphertext.
    type Digit;
    /// A GGSW ciphertext.
    type Selector;
    /// What a blind rotation leaves.
    type Rotation;

    /// The first half of each job's bootstrap.
    fn blind_rotate(&mut self, batch: &[Bootstrap<'_, Self::Digit>])
    -> Result<Vec<Self::Rotation>>;

    /// The second half: the selectors of `bits`, as [`Bootstrap`] describes them.
    fn convert(
        &mut self,
        rotation: &Self::Rotation,
        width: u8,
        bits: &[u8],
    ) -> Result<Vec<Self::Selector>>;

    /// The same selectors of a [fresh](PortableDigit::is_fresh) digit, with no blind
    /// rotation. Each call must re-randomize it anew.
    fn expand(
        &mut self,
        digit: &PortableDigit,
        width: u8,
        bits: &[u8],
    ) -> Result<Vec<Self::Selector>>;

    /// The weighted sum of the terms, which may be none, plus a constant.
    fn linear(&mut self, terms: &[(i32, &Self::Digit)], constant: Phase) -> Result<Self::Digit>;

    /// Looks up the row that the selectors spell. See [`NarrowedTable`].
    fn vertical_packing(
        &mut self,
        table: Table<'_>,
        selectors: &[Choice<&Self::Selector>],
    ) -> Result<Extracted<Self::Digit>>;

    /// Evaluates a network. See [`walk_network`].
    fn network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Self::Selector>],
        digits: &[&Self::Digit],
    ) -> Result<Extracted<Self::Digit>>;

    /// The same worker, for packed lookups and wide sums.
    fn packed(
        &mut self,
    ) -> Result<PackedWorkerOf<'_, Self::Digit, Self::Selector, Self::Rotation>> {
        Err(Error::Backend(
            "this back end has no packed lookups or wide sums".into(),
        ))
    }
}

/// See [`Worker::packed`].
pub type PackedWorkerOf<'a, D, S, R> =
    &'a mut dyn PackedWorker<Digit = D, Selector = S, Rotation = R>;

/// Runs the tasks of packed lookups and wide sums.
pub trait PackedWorker {
    /// An LWE ciphertext.
    type Digit;
    /// A GGSW ciphertext.
    type Selector;
    /// What a blind rotation leaves.
    type Rotation;

    /// The leaf that the selectors choose, and the external products that took.
    fn choose_rows(
        &mut self,
        rows: &RowTree,
        selectors: &[Choice<&Self::Selector>],
    ) -> Result<(Packed, u64)>;

    /// The accumulator of digits that lie [under one mask](PortableDigit::place_under_mask).
    /// Each comes with its coefficient, and the others are garbage.
    fn gather(&mut self, digits: &[(usize, &PortableDigit)]) -> Result<Packed>;

    /// An accumulator with each digit at its coefficient, and zeros in the others.
    fn pack(&mut self, digits: &[(usize, &Self::Digit)]) -> Result<Packed>;

    /// As [`Worker::network`], but the outputs of one node share their mask, and hold
    /// nothing of its other coefficients.
    fn packed_network(
        &mut self,
        network: Network<'_>,
        selectors: &[Choice<&Self::Selector>],
        inputs: &[Input<'_, Self::Digit>],
    ) -> Result<Extracted<PortableDigit>>;

    /// Makes a canonical digit of `width` bits ready to be added, from its blind rotation.
    fn addend(&mut self, rotation: &Self::Rotation, width: u8) -> Result<Addend>;

    /// The sum of the bias, the terms and some other shares. It must be re-randomized.
    fn wide_sum(
        &mut self,
        layout: &WideLayout,
        bias: u128,
        terms: &[Term<'_>],
        shares: &[&Windows],
    ) -> Result<Windows>;

    /// The digit to rotate in a step. `lower` is what the step before gave.
    fn next_digit(
        &mut self,
        step: &ReadStep,
        sum: &Windows,
        lower: Option<&Packed>,
    ) -> Result<Self::Digit>;

    /// The step's [digits](ReadStep::word_digits) from that rotation, and the next one's `lower`.
    fn read_digit(
        &mut self,
        step: &ReadStep,
        sum: &Windows,
        lower: Option<&Packed>,
        rotation: &Self::Rotation,
    ) -> Result<(Extracted<Self::Digit>, Packed)>;
}

/// One circuit bootstrap.
#[derive(Debug)]
pub struct Bootstrap<'a, D> {
    /// A digit whose phase is a multiple of 2^-`width`.
    pub digit: &'a D,
    /// The digit's width, which is also its scale.
    pub width: u8,
    /// The bits to make selectors of, in ascending order. The top one gives
    /// the phase's top bit, and each other gives its bit XOR the top bit.
    pub bits: &'a [u8],
    /// The noise that the compiler expects of the digit, if a program file says.
    pub prediction: Option<Prediction>,
}

/// What a CMUX reads.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Choice<S> {
    /// A clear branch, which costs nothing.
    Public(bool),
    /// A selector.
    Secret(S),
}

impl<S> Choice<S> {
    pub(crate) fn as_ref(&self) -> Choice<&S> {
        match self {
            Self::Public(bit) => Choice::Public(*bit),
            Self::Secret(selector) => Choice::Secret(selector),
        }
    }
}

/// The outcome of a table or a network.
#[derive(Debug)]
pub struct Extracted<D> {
    /// One digit for each output.
    pub digits: Vec<D>,
    /// How many external products ran.
    pub external_products: u64,
}
