//! Turns tasks into a piece.

use std::collections::HashMap;
use std::sync::Arc;

use super::packed::Tables;
use super::{Awaited, Cargo, Plan, Step, Value, WorkRecord, pack_rotation};
use crate::Result;
use crate::backend::Choice;
use crate::executor::cluster::{RemoteBootstrap, bootstraps_of, remote_selector};
use crate::executor::packed_work::PackedWork;
use crate::executor::scheduler::Task;
use crate::executor::task::{LeveledTask, Slot, WeakSlot, Work};
use crate::keys::ReadyKey;
use crate::network::Node;
use scytale_client::file::transit;

/// A task, or a blind rotation whose selectors may be made elsewhere.
pub(in crate::executor::cluster) type Item<'a> = Task<Arc<RemoteBootstrap>, LeveledTask<'a>>;

/// The worker keeps at most `room` selectors from one task for a later one. It makes any
/// others again, which takes no blind rotation.
pub(in crate::executor::cluster) fn write(
    key: &ReadyKey,
    items: Vec<Item>,
    room: usize,
) -> Result<(Vec<u8>, Awaited)> {
    let mut writer = Writer::default();
    let mut last_readers = HashMap::new();
    for (position, item) in items.iter().enumerate() {
        if let Task::Leveled(task) = item {
            let sources = bootstraps_of(task)?;
            last_readers.extend(sources.iter().map(|each| (Arc::as_ptr(each), position)));
        }
    }
    for (position, item) in items.iter().enumerate() {
        match item {
            Task::Bootstrap(source) => writer.bootstrap(source, Vec::new()),
            Task::Leveled(task) => {
                let sources = bootstraps_of(task)?;
                (sources.iter()).try_for_each(|source| writer.make_selectors(key, source))?;
                writer.task(task)?;
                // The first stay, since tasks that reread a vector go through it in order.
                for source in sources.iter().rev() {
                    if writer.kept > room || last_readers[&Arc::as_ptr(source)] == position {
                        writer.forget_selectors(source);
                    }
                }
            }
        }
    }

    // What outlives the items has a reader elsewhere, now or later in the walk.
    drop(items);
    let wanted = |made: Vec<(Value, WeakSlot)>| -> (Vec<_>, Vec<_>) {
        let alive = made.into_iter();
        (alive.filter_map(|(value, slot)| Some((value, slot.upgrade()?)))).unzip()
    };
    let (mut plan, digits, rotations) =
        (writer.plan, wanted(writer.digits), wanted(writer.rotations));
    (plan.wanted_digits, plan.wanted_rotations) = (digits.0, rotations.0);
    plan.tables = writer.tables.excerpts();
    let piece = transit::seal(&key.identity, &(Cargo::pack(key, &writer.inputs)?, plan))?;
    let (digits, rotations) = (digits.1, rotations.1);
    Ok((piece, Awaited { digits, rotations }))
}

#[derive(Default)]
struct Writer<'a> {
    plan: Plan<'a>,
    inputs: Vec<Slot>,
    tables: Tables,
    /// By the address of its slot, the value of each digit and rotation.
    values: HashMap<usize, Value>,
    value_count: usize,
    /// The first value of each bootstrap's selectors, while the worker keeps them.
    selectors: HashMap<*const RemoteBootstrap, Value>,
    /// How many selectors that is.
    kept: usize,
    network_numbers: HashMap<*const [Node], usize>,
    /// The digits and the rotations that the piece makes.
    digits: Vec<(Value, WeakSlot)>,
    rotations: Vec<(Value, WeakSlot)>,
}

impl<'a> Writer<'a> {
    fn task(&mut self, task: &LeveledTask<'a>) -> Result<()> {
        let selectors = Choice::map_all(&task.selectors, |slot| {
            let selector = remote_selector(slot)?;
            Ok(match selector.position {
                Some(position) => self.selectors[&Arc::as_ptr(&selector.bootstrap)] + position,
                None => self.values[&selector.bootstrap.rotation.address()],
            })
        })?;
        let digits = task.digits.iter().map(|slot| self.digit(slot)).collect();
        let work = match &task.work {
            Work::Linear { weights, constant } => WorkRecord::Linear(weights.clone(), *constant),
            Work::Table(table) => WorkRecord::Table(table.digit, table.rows.to_vec().into()),
            Work::Network(nodes, outputs) => {
                let entry = self.network_numbers.entry(&raw const **nodes);
                let number = entry.or_insert_with(|| {
                    self.plan.networks.push(nodes.clone());
                    self.plan.networks.len() - 1
                });
                WorkRecord::Network(*number, outputs.clone())
            }
            Work::Packed(PackedWork::Rows(rows), _) => {
                WorkRecord::Rows(self.tables.number(rows), (*rows.layout).clone(), rows.top)
            }
            Work::Packed(work, _) => WorkRecord::Packed(work.clone()),
            Work::Expansion { .. } | Work::Conversion { .. } => {
                unreachable!("a worker makes the selectors that its piece reads")
            }
        };
        self.push(Step::Leveled(work, selectors, digits));
        for slot in &task.results {
            let value = self.define(slot);
            self.digits.push((value, slot.downgrade()));
        }
        Ok(())
    }

    fn digit(&mut self, slot: &Slot) -> Value {
        if let Some(&value) = self.values.get(&slot.address()) {
            return value;
        }
        self.push(Step::Input(self.inputs.len()));
        self.inputs.push(slot.clone());
        self.define(slot)
    }

    fn make_selectors(&mut self, key: &ReadyKey, source: &Arc<RemoteBootstrap>) -> Result<()> {
        if self.selectors.contains_key(&Arc::as_ptr(source)) {
            return Ok(());
        }
        let (rotation, bits) = (&source.rotation, source.bits.clone());
        if !self.values.contains_key(&rotation.address()) && rotation.read_once().is_ok() {
            self.push(Step::Rotation(pack_rotation(key, rotation)?));
            self.define(rotation);
        }
        match self.values.get(&rotation.address()) {
            Some(_) if bits.is_empty() => {}
            Some(&value) => self
                .plan
                .steps
                .push(Step::Conversion(value, source.width, bits)),
            None => self.bootstrap(source, bits),
        }
        self.selectors.insert(Arc::as_ptr(source), self.value_count);
        self.value_count += source.bits.len();
        self.kept += source.bits.len();
        Ok(())
    }

    fn forget_selectors(&mut self, source: &Arc<RemoteBootstrap>) {
        self.selectors.remove(&Arc::as_ptr(source));
        self.kept -= source.bits.len();
    }

    /// Numbers its rotation, and leaves its selectors to the caller.
    fn bootstrap(&mut self, source: &RemoteBootstrap, bits: Vec<u8>) {
        let digit = self.digit(&source.digit);
        self.push(Step::Bootstrap(digit, source.width, bits));
        if !source.digit.is_fresh() {
            let value = self.define(&source.rotation);
            self.rotations.push((value, source.rotation.downgrade()));
        }
    }

    fn push(&mut self, step: Step) {
        self.plan.steps.push(step);
    }

    /// Gives a slot the next value.
    fn define(&mut self, slot: &Slot) -> Value {
        self.values.insert(slot.address(), self.value_count);
        self.value_count += 1;
        self.value_count - 1
    }
}
