//! Runs a piece, on a worker.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::Arc;

use super::{Cargo, Plan, Reply, Step, Value, WorkRecord, fill_rotation, pack_rotation};
use crate::backend::{Choice, RowTree};
use crate::ciphertext::PortableDigit;
use crate::executor::packed_work::PackedWork;
use crate::executor::scheduler::{Task, TaskId};
use crate::executor::task::{BootstrapTask, LeveledTask, Slot, Submission, Work};
use crate::executor::{Evaluator, Run, Statistics};
use crate::network::Table;
use crate::{PublicArray, Result};
use scytale_client::file::transit;

impl Evaluator {
    /// Runs a piece that a [`Cluster`](crate::Cluster) was sent, and gives the reply.
    /// `monitor` is as for [`Program::call_rows`](crate::Program::call_rows).
    pub fn run_piece(
        &self,
        piece: &[u8],
        monitor: impl FnMut(&Statistics) -> ControlFlow<()>,
    ) -> Result<Vec<u8>> {
        let key = &self.key.identity;
        let (inputs, mut plan): (Cargo, Plan) = transit::open(key, piece)?;
        let tables = plan.tables.drain(..).map(PublicArray::from_excerpt);
        let tables = tables.collect::<Result<_>>().map_err(transit::malformed)?;
        self.run_monitored(key.parameters(), Box::new(monitor), |run| {
            let carried =
                |digits: &Arc<[PortableDigit]>, at| Ok(Slot::carried(&run.randomizer, digits, at));
            let mut values = Values::new(&plan, inputs.unpack(key, carried)?, tables);
            for step in &plan.steps {
                values.walk(run, &plan, step)?;
                run.check_running()?;
            }
            run.finish()?;
            let mut slots = |wanted: &[Value]| -> Result<Vec<_>> {
                wanted.iter().map(|&at| Ok(values.read(at)?.0)).collect()
            };
            let (digits, rotations) = (slots(&plan.wanted_digits)?, slots(&plan.wanted_rotations)?);
            let rotations = rotations.iter().map(|slot| pack_rotation(&self.key, slot));
            let rotations = rotations.collect::<Result<_>>()?;
            let digits = Cargo::pack(&self.key, &digits)?;
            let reply: Reply = (digits, rotations, run.statistics());
            transit::seal(key, &reply)
        })
    }
}

/// A piece's values, each of which is dropped at its last read.
struct Values {
    /// Each value's slot, and the task that fills it.
    promises: Vec<Option<(Slot, Option<TaskId>)>>,
    reads_left: HashMap<Value, usize>,
    /// Each is taken by its step.
    inputs: Vec<Option<Slot>>,
    tables: Rc<[PublicArray]>,
}

impl Values {
    fn new(plan: &Plan, inputs: Vec<Slot>, tables: Rc<[PublicArray]>) -> Self {
        let mut reads_left = HashMap::new();
        let mut count = |value: &Value| *reads_left.entry(*value).or_default() += 1;
        plan.wanted_digits.iter().for_each(&mut count);
        plan.wanted_rotations.iter().for_each(&mut count);
        for step in &plan.steps {
            match step {
                Step::Input(_) | Step::Rotation(_) => {}
                Step::Bootstrap(source, ..) | Step::Conversion(source, ..) => count(source),
                Step::Leveled(_, selectors, digits) => {
                    let selectors = selectors.iter().filter_map(Choice::secret);
                    digits.iter().chain(selectors).for_each(&mut count);
                }
            }
        }
        Self {
            promises: Vec::new(),
            reads_left,
            inputs: inputs.into_iter().map(Some).collect(),
            tables,
        }
    }

    fn walk<'a>(&mut self, run: &Run<'a>, plan: &'a Plan, step: &'a Step) -> Result<()> {
        let mut needs = Vec::new();
        let tables = Rc::clone(&self.tables);
        let mut read = |value: Value| -> Result<Slot> {
            let (slot, producer) = self.read(value)?;
            needs.extend(producer);
            Ok(slot)
        };
        let (submission, results) = match step {
            Step::Input(position) => {
                let input = self.inputs.get_mut(*position).and_then(Option::take);
                let input = input.ok_or_else(|| transit::malformed("an input is missing"))?;
                self.define(input, None);
                return Ok(());
            }
            Step::Rotation(bytes) => {
                let slot = Slot::default();
                fill_rotation(run.key, &slot, bytes)?;
                self.define(slot, None);
                return Ok(());
            }
            Step::Bootstrap(digit, width, bits) => {
                let (digit, results) = (read(*digit)?, Slot::empty(bits.len()));
                let rotation = (!digit.is_fresh()).then(Slot::default);
                let made = rotation.iter().chain(&results).cloned().collect();
                let task = BootstrapTask {
                    digit,
                    width: *width,
                    bits: bits.clone(),
                    prediction: None,
                    results,
                    rotation,
                };
                (task.into_submission(needs), made)
            }
            Step::Conversion(rotation, width, bits) => {
                let (width, bits, results) = (*width, bits.clone(), Slot::empty(bits.len()));
                let work = Work::Conversion { width, bits };
                let mut submission = work.making_selectors(read(*rotation)?, results.clone());
                submission.needs = needs;
                (submission, results)
            }
            Step::Leveled(record, selectors, digits) => {
                let misfit = || transit::malformed("a task does not fit its piece");
                let work = record.work(run, plan, &tables).ok_or_else(misfit)?;
                let selectors = Choice::map_all(selectors, |&value| read(value))?;
                let results = Slot::empty(match &work {
                    Work::Network(_, outputs) => outputs.len(),
                    Work::Packed(work, _) => work.results(),
                    _ => 1,
                });
                let task = LeveledTask {
                    work,
                    selectors,
                    digits: digits.iter().copied().map(read).collect::<Result<_>>()?,
                    results: results.clone(),
                };
                let (task, size) = (Task::Leveled(task), results.len());
                (Submission { task, needs, size }, results)
            }
        };
        let producer = run.submit(submission);
        (results.into_iter()).for_each(|slot| self.define(slot, Some(producer)));
        Ok(())
    }

    fn define(&mut self, slot: Slot, producer: Option<TaskId>) {
        let is_read = self.reads_left.contains_key(&self.promises.len());
        self.promises.push(is_read.then_some((slot, producer)));
    }

    fn read(&mut self, value: Value) -> Result<(Slot, Option<TaskId>)> {
        let left = self.reads_left.entry(value).and_modify(|left| *left -= 1);
        let is_last = *left.or_default() == 0;
        let promise = self.promises.get_mut(value);
        let promise = promise.and_then(|held| if is_last { held.take() } else { held.clone() });
        promise.ok_or_else(|| transit::malformed("a value is read before it is made"))
    }
}

impl WorkRecord {
    /// `None` if it does not fit the piece or the parameter set.
    fn work<'a>(&'a self, run: &Run, plan: &'a Plan, tables: &[PublicArray]) -> Option<Work<'a>> {
        Some(match *self {
            Self::Linear(ref weights, constant) => {
                let weights = weights.clone();
                Work::Linear { weights, constant }
            }
            Self::Table(digit, ref rows) => Work::Table(Table { digit, rows }),
            Self::Network(number, ref outputs) => {
                Work::Network(Cow::Borrowed(plan.networks.get(number)?), outputs.clone())
            }
            Self::Rows(number, ref layout, top) => {
                let (table, layout) = (tables.get(number)?.clone(), Arc::new(layout.clone()));
                run.packed_work(PackedWork::Rows(RowTree { table, layout, top }))
            }
            Self::Packed(ref work) if work.fits(run.parameters()) => run.packed_work(work.clone()),
            Self::Packed(_) => return None,
        })
    }
}
