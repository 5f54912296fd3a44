//! Units of work, and how each is handed to a back end.

use std::any::Any;
use std::borrow::Cow;
use std::sync::{Arc, OnceLock, Weak};

use super::Statistics;
use super::packed_work::PackedWork;
use super::randomizer::{PackedDigit, Randomizer};
use super::scheduler::{self, Batch, Task, TaskId};
use crate::backend::{AnyWorker, Backend, Bootstrap, Choice, Extracted, Handle, reveal};
use crate::ciphertext::PortableDigit;
use crate::digit::Phase;
use crate::network::{Network, Node, Output, Table};
use crate::{Error, Prediction, Result};

/// Memory is counted in digits. A selector counts as this many, whatever its set.
pub(super) const SELECTOR_SIZE: usize = 9;
/// The same for an accumulator, or the windows of a sum.
pub(super) const ACCUMULATOR_SIZE: usize = 2;
/// Likewise, a digit counts as so many bytes.
const DIGIT_BYTES: usize = 16 << 10;
/// An operand of a waiting task, with its edge in the scheduler's graph.
const OPERAND_BYTES: usize = 32;

pub(super) type Submission<'a> = scheduler::Submission<BootstrapTask, LeveledTask<'a>>;

/// Where one digit, selector or intermediate value is kept. Its producer and its readers share it.
#[derive(Clone, Default)]
pub(super) struct Slot(Arc<Contents>);

/// A slot that may have been dropped by all who could read it.
pub(super) struct WeakSlot(Weak<Contents>);

#[derive(Default)]
struct Contents {
    value: OnceLock<Handle>,
    source: Option<Box<Source>>,
}

/// One of the digits that came from outside the run.
#[derive(Clone)]
struct Source {
    randomizer: Arc<Randomizer>,
    digits: Arc<[PortableDigit]>,
    position: usize,
    /// Set if the slot is for the selector that came with this bit of the digit.
    bit: Option<u8>,
}

impl Source {
    fn import(&self) -> Result<Handle> {
        let digit = &self.digits[self.position];
        match self.bit {
            None => self.randomizer.import(digit),
            Some(bit) => (self.randomizer).import_selector(&digit.selectors()[usize::from(bit)]),
        }
    }
}

impl Drop for Contents {
    fn drop(&mut self) {
        if let (Some(source), Some(_)) = (&self.source, self.value.get())
            && source.bit.is_none()
        {
            source.randomizer.release_import();
        }
    }
}

impl Slot {
    /// A digit from outside. Its readers expand and re-randomize it, so the threads
    /// share that work.
    pub fn carried(
        randomizer: &Arc<Randomizer>,
        digits: &Arc<[PortableDigit]>,
        position: usize,
    ) -> Self {
        Self::of_source(Source {
            randomizer: Arc::clone(randomizer),
            digits: Arc::clone(digits),
            position,
            bit: None,
        })
    }

    /// The selectors of these bits, if the key's owner sent them with this digit. Each
    /// request is re-randomized apart: the noise analysis takes it for a new bootstrap.
    pub fn sent_selectors(&self, bits: &[u8]) -> Option<Vec<Self>> {
        let source = self.0.source.as_deref()?;
        let of_bit = |&bit| {
            Self::of_source(Source {
                bit: Some(bit),
                ..source.clone()
            })
        };
        let are_sent = !source.digits[source.position].selectors().is_empty();
        are_sent.then(|| bits.iter().map(of_bit).collect())
    }

    /// Whether it is a digit with its bits, which an expansion turns into selectors.
    pub fn is_fresh(&self) -> bool {
        self.given().is_some_and(PortableDigit::is_fresh)
    }

    /// Whether only a bootstrap can make this digit's selectors.
    pub fn needs_bootstrap(&self) -> bool {
        (self.given()).is_none_or(|digit| !digit.is_fresh() && digit.selectors().is_empty())
    }

    /// The digit as it came from outside the run, if it did.
    pub fn given(&self) -> Option<&PortableDigit> {
        let source = self.0.source.as_deref()?;
        Some(&source.digits[source.position])
    }

    /// Its value, if that has been computed and is a `T`.
    pub fn intermediate<T: Any>(&self) -> Result<&T> {
        reveal(self.0.value.get().ok_or_else(from_another_run)?)
    }

    /// Its digit, if that is from a packed lookup.
    pub fn packed(&self) -> Option<&PackedDigit> {
        self.0.value.get()?.downcast_ref()
    }

    fn of_source(source: Source) -> Self {
        Self(Arc::new(Contents {
            value: OnceLock::new(),
            source: Some(Box::new(source)),
        }))
    }

    /// `count` distinct empty slots.
    pub fn empty(count: usize) -> Vec<Self> {
        (0..count).map(|_| Self::default()).collect()
    }

    pub fn holding(handle: Handle) -> Self {
        let slot = Self::default();
        slot.fill(handle);
        slot
    }

    /// Takes the value of a slot that has been filled.
    pub fn fill_from(&self, other: &Self) {
        if let Some(value) = other.0.value.get() {
            self.fill(Arc::clone(value));
        }
    }

    pub fn fill(&self, handle: Handle) {
        self.0.value.get_or_init(|| handle);
    }

    /// Its value. One from outside is kept for the next reader, while there is room.
    pub fn read(&self) -> Result<Handle> {
        let handle = self.read_once()?;
        if let (Some(source), None) = (&self.0.source, self.0.value.get()) {
            let is_selector = source.bit.is_some();
            if is_selector {
                return Ok(Arc::clone(self.0.value.get_or_init(|| handle)));
            }
            if source.randomizer.reserve_import() && self.0.value.set(Arc::clone(&handle)).is_err()
            {
                source.randomizer.release_import();
            }
        }
        Ok(handle)
    }

    pub fn read_all(slots: &[Self]) -> Result<Vec<Handle>> {
        slots.iter().map(Self::read).collect()
    }

    /// Its value, for a reader that is likely to be the last.
    pub fn read_once(&self) -> Result<Handle> {
        if let Some(packed) = self.packed() {
            return packed.extract();
        }
        match (self.0.value.get(), &self.0.source) {
            (Some(handle), _) => Ok(Arc::clone(handle)),
            (None, Some(source)) => source.import(),
            (None, None) => Err(from_another_run()),
        }
    }

    /// Its digit, to send. An argument's or a packed one is still as small as it came.
    pub fn smallest_form(&self, backend: &dyn Backend) -> Result<PortableDigit> {
        match self.given().or(self.packed().map(|packed| &packed.digit)) {
            Some(digit) => Ok(digit.without_selectors()),
            None => backend.export(&self.read()?),
        }
    }

    /// Tells it from every other slot that exists at the same time.
    pub fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    pub fn downgrade(&self) -> WeakSlot {
        WeakSlot(Arc::downgrade(&self.0))
    }
}

fn from_another_run() -> Error {
    Error::Miscompiled("a value comes from another run".into())
}

impl WeakSlot {
    pub fn upgrade(&self) -> Option<Slot> {
        self.0.upgrade().map(Slot)
    }
}

/// One blind rotation.
pub(super) struct BootstrapTask {
    pub digit: Slot,
    pub width: u8,
    pub bits: Vec<u8>,
    pub prediction: Option<Prediction>,
    pub results: Vec<Slot>,
    /// Where to leave the blind rotation, for making the selectors again.
    pub rotation: Option<Slot>,
}

impl BootstrapTask {
    /// A fresh digit is expanded in place of its bootstrap.
    pub fn into_submission(self, needs: Vec<TaskId>) -> Submission<'static> {
        if self.digit.is_fresh() {
            let work = Work::Expansion {
                width: self.width,
                bits: self.bits,
                is_repeat: false,
            };
            return work.making_selectors(self.digit, self.results);
        }
        Submission {
            size: SELECTOR_SIZE * self.results.len(),
            task: Task::Bootstrap(self),
            needs,
        }
    }
}

/// Work that needs no blind rotation.
pub(super) struct LeveledTask<'a> {
    pub work: Work<'a>,
    pub selectors: Vec<Choice<Slot>>,
    pub digits: Vec<Slot>,
    pub results: Vec<Slot>,
}

impl LeveledTask<'_> {
    /// The memory of the task itself while it waits, in digits. A long sum's is several.
    pub fn own_size(&self) -> usize {
        let nodes = match &self.work {
            Work::Network(Cow::Owned(nodes), _) => size_of_val(&nodes[..]),
            Work::Packed(work, _) => work.bytes(),
            _ => 0,
        };
        (nodes + OPERAND_BYTES * (self.selectors.len() + self.digits.len())) / DIGIT_BYTES
    }
}

pub(super) enum Work<'a> {
    Linear {
        weights: Vec<i32>,
        constant: Phase,
    },
    Table(Table<'a>),
    Network(Cow<'a, [Node]>, Vec<Output>),
    /// Selectors from a fresh digit. A repeat stands in for kept ones, and is not counted.
    Expansion {
        width: u8,
        bits: Vec<u8>,
        is_repeat: bool,
    },
    /// Selectors from a blind rotation that was kept.
    Conversion {
        width: u8,
        bits: Vec<u8>,
    },
    /// A step of a packed lookup or a wide sum.
    Packed(PackedWork, Arc<Randomizer>),
}

impl<'a> Work<'a> {
    /// The task of an expansion or a conversion.
    pub fn making_selectors(self, source: Slot, results: Vec<Slot>) -> Submission<'a> {
        Submission {
            size: SELECTOR_SIZE * results.len(),
            task: Task::Leveled(LeveledTask {
                work: self,
                selectors: Vec::new(),
                digits: vec![source],
                results,
            }),
            needs: Vec::new(),
        }
    }
}

/// Runs the tasks and then drops them, which frees the inputs that they were
/// the last to read.
pub(super) fn execute(
    batch: Batch<BootstrapTask, LeveledTask<'_>>,
    worker: &mut AnyWorker<'_>,
) -> Result<Statistics> {
    match batch {
        Batch::Bootstraps(tasks) => execute_bootstraps(&tasks, worker),
        Batch::Leveled(task) => execute_leveled(&task, worker),
    }
}

fn execute_bootstraps(tasks: &[BootstrapTask], worker: &mut AnyWorker<'_>) -> Result<Statistics> {
    let jobs = tasks.iter().map(|task| {
        Ok(Bootstrap {
            digit: task.digit.read_once()?,
            width: task.width,
            bits: &task.bits,
            prediction: task.prediction,
        })
    });
    let jobs = jobs.collect::<Result<Vec<_>>>()?;
    let mut rotations = worker.blind_rotate(&jobs)?.into_iter();
    for task in tasks {
        let missing = || Error::Backend("the back end left out a blind rotation".into());
        let rotation = rotations.next().ok_or_else(missing)?;
        if !task.bits.is_empty() {
            let selectors = worker.convert(&rotation, task.width, &task.bits)?;
            fill(&task.results, selectors)?;
        }
        if let Some(slot) = &task.rotation {
            slot.fill(rotation);
        }
    }
    Ok(Statistics {
        blind_rotations: tasks.len() as u64,
        batches: 1,
        ..Statistics::default()
    })
}

fn execute_leveled(task: &LeveledTask<'_>, worker: &mut AnyWorker<'_>) -> Result<Statistics> {
    let mut statistics = Statistics::default();
    let mut count = |extracted: Extracted| {
        statistics.external_products = extracted.external_products;
        extracted.digits
    };
    let selectors = Choice::map_all(&task.selectors, Slot::read)?;
    let digits = || Slot::read_all(&task.digits);
    let results = match &task.work {
        Work::Linear { weights, constant } => {
            let digits = digits()?;
            let terms: Vec<_> = weights.iter().copied().zip(&digits).collect();
            vec![worker.linear(&terms, *constant)?]
        }
        Work::Table(table) => count(worker.vertical_packing(*table, &selectors)?),
        Work::Network(nodes, outputs) => {
            count(worker.network(Network { nodes, outputs }, &selectors, &digits()?)?)
        }
        Work::Expansion {
            width,
            bits,
            is_repeat,
        } => {
            statistics.expansions = u64::from(!is_repeat);
            let digit = task.digits[0].given().expect("the digit is fresh");
            worker.expand(digit, *width, bits)?
        }
        Work::Conversion { width, bits } => {
            worker.convert(&task.digits[0].read()?, *width, bits)?
        }
        Work::Packed(work, randomizer) => {
            count(work.execute(&selectors, &task.digits, randomizer, worker)?)
        }
    };
    fill(&task.results, results)?;
    Ok(statistics)
}

fn fill(slots: &[Slot], handles: Vec<Handle>) -> Result<()> {
    let (expected, found) = (slots.len(), handles.len());
    if found != expected {
        return Err(Error::Backend(format!(
            "the back end gave {found} results for a task that has {expected}"
        )));
    }
    for (slot, handle) in slots.iter().zip(handles) {
        slot.fill(handle);
    }
    Ok(())
}
