//! Back ends: where the arithmetic on ciphertexts happens.
//!
//! The executor decides what runs when, and sees digits and selectors only as
//! opaque [`Handle`]s. So it is compiled once, and the back end is chosen at run time.
//! A task is a batch of bootstraps, an expansion, a whole table or a whole network.
//! Every task has been validated before a back end sees it.

mod clear;
mod cmux;
mod cpu;
mod intermediate;
mod rows;
mod table;

pub use clear::ClearBackend;
pub use cmux::{Accumulators, walk_network};
pub use cpu::CpuDigit;
pub use intermediate::{Addend, Packed, PartlyRead, ReadStep, Term, TermDigit, Windows};
pub use rows::{Leaf, LeafReader, RowTree};
pub use table::NarrowedTable;

pub(crate) use cpu::CpuBackend;
pub(crate) use rows::RowLayout;
pub(crate) use table::table_cost;

use std::any::Any;
use std::sync::Arc;

use scytale_client::lwe::WideLayout;
use serde::{Deserialize, Serialize};

use crate::ciphertext::{PortableDigit, needs_real_keys};
use crate::digit::Phase;
use crate::network::{Network, Table};
use crate::{Error, Prediction, Result};

/// A digit (LWE), a selector (GGSW) or a blind rotation, whose type only its back end knows.
/// The intermediate values of lookups and sums are held the same way.
pub type Handle = Arc<dyn Any + Send + Sync>;

/// A worker of any back end.
pub type AnyWorker<'a> = Box<dyn Worker + 'a>;

/// A server key, with the device that computes on it. All threads share it.
pub trait Backend: Send + Sync + 'static {
    /// A digit that comes into a run, in this back end's own form.
    fn import(&self, digit: &PortableDigit) -> Result<Handle>;

    /// A selector that a client sent, from its rows on the torus.
    fn import_selector(&self, _rows: &[u64]) -> Result<Handle> {
        Err(needs_real_keys())
    }

    /// The inverse of [`Self::import`].
    fn export(&self, digit: &Handle) -> Result<PortableDigit>;

    /// A blind rotation as plain words, for another process of a cluster.
    fn export_rotation(&self, _rotation: &Handle) -> Result<Vec<u64>> {
        Err(Error::Backend(
            "this back end cannot serve a cluster".into(),
        ))
    }

    /// The inverse of [`Self::export_rotation`]. `None` if the words are no rotation.
    fn import_rotation(&self, _words: Vec<u64>) -> Option<Handle> {
        None
    }

    /// The most bootstraps that are worth running as one batch. The default is the CPU's, so
    /// that a simulation schedules as an encrypted run does.
    fn max_batch(&self) -> usize {
        scytale_kernel::Evaluator::MAX_BATCH
    }

    /// The number of threads to use unless the user chooses.
    fn default_threads(&self) -> usize {
        std::thread::available_parallelism().map_or(1, usize::from)
    }

    /// The state of one thread, made when that thread takes its first task.
    fn worker(&self) -> AnyWorker<'_>;
}

/// Runs tasks on one thread, and owns that thread's scratch space.
pub trait Worker {
    /// The first half of each job's bootstrap. A rotation is far smaller than its selectors.
    fn blind_rotate(&mut self, batch: &[Bootstrap]) -> Result<Vec<Handle>>;

    /// The second half: the selectors of `bits`, as [`Bootstrap`] describes them.
    fn convert(&mut self, rotation: &Handle, width: u8, bits: &[u8]) -> Result<Vec<Handle>>;

    /// The same selectors of a [fresh](PortableDigit::is_fresh) digit, with no blind
    /// rotation. Each call must re-randomize it anew.
    fn expand(&mut self, digit: &PortableDigit, width: u8, bits: &[u8]) -> Result<Vec<Handle>>;

    /// The weighted sum of some digits, which may be none, plus a constant.
    fn linear(&mut self, terms: &[(i32, &Handle)], constant: Phase) -> Result<Handle>;

    /// Looks up the row that the selectors spell. See [`NarrowedTable`].
    fn vertical_packing(&mut self, table: Table, selectors: &[Choice]) -> Result<Extracted>;

    /// Evaluates a network. See [`walk_network`].
    fn network(
        &mut self,
        network: Network,
        selectors: &[Choice],
        digits: &[Handle],
    ) -> Result<Extracted>;

    /// The same worker, for packed lookups and wide sums.
    fn packed(&mut self) -> Result<&mut dyn PackedWorker> {
        Err(Error::Backend(
            "this back end has no packed lookups or wide sums".into(),
        ))
    }
}

/// Runs the tasks of packed lookups and wide sums.
pub trait PackedWorker {
    /// The leaf that the selectors choose, and the external products that took.
    fn choose_rows(&mut self, rows: &RowTree, selectors: &[Choice]) -> Result<(Packed, u64)>;

    /// The accumulator of digits that lie [under one mask](PortableDigit::place_under_mask).
    /// Each comes with its coefficient, and the others are garbage.
    fn gather(&mut self, digits: &[(usize, &PortableDigit)]) -> Result<Packed>;

    /// An accumulator with each digit at its coefficient, and zeros in the others.
    fn pack(&mut self, digits: &[(usize, &Handle)]) -> Result<Packed>;

    /// As [`Worker::network`], but an input may be a whole [`Packed`] accumulator. The outputs
    /// of one node share their mask, and hold nothing of its other coefficients.
    fn packed_network(
        &mut self,
        network: Network,
        selectors: &[Choice],
        inputs: &[Handle],
    ) -> Result<Extracted<PortableDigit>>;

    /// Makes a canonical digit of `width` bits ready to be added, from its blind rotation.
    fn addend(&mut self, rotation: &Handle, width: u8) -> Result<Addend>;

    /// The sum of the bias, the terms and some other shares. It must be re-randomized.
    fn wide_sum(
        &mut self,
        layout: &WideLayout,
        bias: u128,
        terms: &[Term],
        shares: &[&Windows],
    ) -> Result<Windows>;

    /// The digit to rotate in a step.
    fn next_digit(&mut self, step: &ReadStep, sum: PartlyRead) -> Result<Handle>;

    /// The step's [digits](ReadStep::word_digits) from that rotation, and the next step's
    /// [`PartlyRead::lower`].
    fn read_digit(
        &mut self,
        step: &ReadStep,
        sum: PartlyRead,
        rotation: &Handle,
    ) -> Result<(Extracted, Packed)>;
}

/// One circuit bootstrap.
#[derive(Debug)]
pub struct Bootstrap<'a> {
    /// A digit whose phase is a multiple of 2^-`width`.
    pub digit: Handle,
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
pub enum Choice<S = Handle> {
    /// A clear branch, which costs nothing.
    Public(bool),
    /// A selector.
    Secret(S),
}

impl<S> Choice<S> {
    /// Its selector, unless it is a clear branch.
    pub fn secret(&self) -> Option<&S> {
        match self {
            Self::Public(_) => None,
            Self::Secret(selector) => Some(selector),
        }
    }

    /// The same choices, with each selector converted.
    pub fn map_all<'a, T>(
        choices: &'a [Self],
        mut convert: impl FnMut(&'a S) -> Result<T>,
    ) -> Result<Vec<Choice<T>>> {
        let converted = choices.iter().map(|choice| match choice {
            Self::Public(bit) => Ok(Choice::Public(*bit)),
            Self::Secret(selector) => convert(selector).map(Choice::Secret),
        });
        converted.collect()
    }
}

/// The outcome of a table or a network.
#[derive(Debug)]
pub struct Extracted<D = Handle> {
    /// One digit for each output.
    pub digits: Vec<D>,
    /// How many external products ran.
    pub external_products: u64,
}

impl Extracted {
    /// Gives each digit a handle.
    pub fn new(digits: impl IntoIterator<Item: Any + Send + Sync>, external_products: u64) -> Self {
        Self {
            digits: hide(digits),
            external_products,
        }
    }
}

/// A handle for each value.
pub fn hide(values: impl IntoIterator<Item: Any + Send + Sync>) -> Vec<Handle> {
    let handles = values.into_iter().map(|value| Arc::new(value) as Handle);
    handles.collect()
}

/// The value behind a handle, or an error if it is not a `T`.
pub fn reveal<T: Any>(handle: &Handle) -> Result<&T> {
    let foreign = || Error::Backend("a ciphertext belongs to another back end".into());
    handle.downcast_ref().ok_or_else(foreign)
}
