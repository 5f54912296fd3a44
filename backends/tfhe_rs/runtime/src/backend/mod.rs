//! Back ends: where the arithmetic on ciphertexts happens.
//!
//! The executor decides what runs when, and sees digits and selectors only as
//! opaque handles. A task is a batch of bootstraps, a whole table or a whole
//! network. Every task has been validated before a back end sees it.

mod clear;
mod cmux;
mod cpu;
mod erased;
mod table;

pub use clear::ClearClient;
pub use cmux::{Accumulators, walk_network};
pub use cpu::CpuWorker;
pub use table::NarrowedTable;

pub(crate) use cpu::CpuBackend;
pub(crate) use erased::{AnyBackend, AnyClient, AnyWorker, Handle};
pub(crate) use table::table_cost;

use serde::{Deserialize, Serialize};

use crate::digit::Phase;
use crate::network::{Network, Table};
use crate::{Prediction, Result};

/// A server key, with the device that computes on it. All threads share it.
pub trait Backend: Send + Sync + 'static {
    /// An LWE ciphertext.
    type Digit: Send + Sync + 'static;
    /// A GGSW ciphertext.
    type Selector: Send + Sync + 'static;

    /// The most bootstraps that are worth running as one batch.
    fn max_batch(&self) -> usize;

    /// The number of threads to use unless the user chooses.
    fn default_threads(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// The state of one thread, made when that thread takes its first task.
    fn worker(&self) -> impl Worker<Digit = Self::Digit, Selector = Self::Selector>;
}

/// Runs tasks on one thread, and owns that thread's scratch space.
pub trait Worker {
    /// An LWE ciphertext.
    type Digit;
    /// A GGSW ciphertext.
    type Selector;

    /// Runs one blind rotation for each job, and gives each job's selectors.
    fn bootstrap(
        &mut self,
        batch: &[Bootstrap<'_, Self::Digit>],
    ) -> Result<Vec<Vec<Self::Selector>>>;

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
}

/// The secret key of a back end that does not compute on the kernel's ciphertexts.
pub trait Client: Send + Sync + 'static {
    /// What computes on this key's ciphertexts.
    type Backend: Backend;

    /// Generates a server key.
    fn backend(&self) -> Result<Self::Backend>;

    /// Encrypts each phase.
    fn encrypt(&self, phases: &[Phase]) -> Result<Vec<<Self::Backend as Backend>::Digit>>;

    /// Decrypts a digit, and rounds its phase to a multiple of 2^-`scale`.
    fn decrypt(&self, digit: &<Self::Backend as Backend>::Digit, scale: u8) -> Result<Phase>;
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

/// The outcome of a table or a network.
#[derive(Debug)]
pub struct Extracted<D> {
    /// One digit for each output.
    pub digits: Vec<D>,
    /// How many external products ran.
    pub external_products: u64,
}
