//! Tasks that are submitted only just before their first reader, and never if they have none.

use std::cell::Cell;
use std::rc::Rc;

use super::scheduler::{Task, TaskId};
use super::task::{ACCUMULATOR_SIZE, BootstrapTask, LeveledTask, Slot, Submission, Work};
use super::{Digit, Run, Selector};
use crate::Prediction;
use crate::backend::Choice;
use crate::digit::DigitType;

/// The task that fills a slot.
#[derive(Clone)]
pub(super) enum Producer {
    Submitted(TaskId),
    Deferred(Rc<Deferred>),
}

/// A task that may not have been submitted yet.
#[derive(Default)]
pub(super) struct Deferred {
    /// The task, and those whose results it reads, until it is submitted.
    waiting: Cell<Option<(Submission<'static>, Vec<Producer>)>>,
    submitted: Cell<Option<TaskId>>,
}

impl Deferred {
    pub fn new(
        submission: Submission<'static>,
        after: impl IntoIterator<Item = Producer>,
    ) -> Rc<Self> {
        Rc::new(Self {
            waiting: Cell::new(Some((submission, Vec::from_iter(after)))),
            submitted: Cell::new(None),
        })
    }

    /// The selectors that it makes in these slots.
    pub fn promise(self: &Rc<Self>, slots: Vec<Slot>) -> Vec<Selector> {
        let promise = |slot| Selector(Choice::Secret((slot, Rc::clone(self))));
        slots.into_iter().map(promise).collect()
    }

    /// The one result of some work that reads no selector.
    pub fn intermediate(work: Work<'static>, operands: &[&Digit]) -> Digit {
        Self::leveled(work, None, operands, &[Digit::NO_TYPE]).swap_remove(0)
    }

    /// The results of some work that reads the blind rotation of a digit of `width` bits.
    pub fn after_rotation(
        (digit, width, prediction): (&Digit, u8, Option<Prediction>),
        work: Work<'static>,
        operands: &[&Digit],
        types: &[DigitType],
    ) -> Vec<Digit> {
        let rotation = Slot::default();
        let task = BootstrapTask {
            digit: digit.slot.clone(),
            width,
            bits: Vec::new(),
            prediction,
            results: Vec::new(),
            rotation: Some(rotation.clone()),
        };
        let submission = Submission {
            task: Task::Bootstrap(task),
            needs: Vec::new(),
            size: ACCUMULATOR_SIZE,
        };
        let bootstrap = Self::new(submission, digit.producer.clone());
        Self::leveled(work, Some((rotation, bootstrap)), operands, types)
    }

    fn leveled(
        work: Work<'static>,
        rotation: Option<(Slot, Rc<Self>)>,
        operands: &[&Digit],
        types: &[DigitType],
    ) -> Vec<Digit> {
        let ((rotation, bootstrap), results) = (rotation.unzip(), Slot::empty(types.len()));
        let task = LeveledTask {
            work,
            selectors: Vec::from_iter(rotation.map(Choice::Secret)),
            digits: operands.iter().map(|each| each.slot.clone()).collect(),
            results: results.clone(),
        };
        let submission = Submission {
            task: Task::Leveled(task),
            needs: Vec::new(),
            size: types.len(),
        };
        let producers = operands.iter().filter_map(|each| each.producer.clone());
        let deferred = Self::new(
            submission,
            producers.chain(bootstrap.map(Producer::Deferred)),
        );
        let producer = Producer::Deferred(deferred);
        let promise = |(slot, &ty)| Digit::new(ty, slot, Some(producer.clone()));
        results.into_iter().zip(types).map(promise).collect()
    }
}

impl Run<'_> {
    /// Submits a task, unless an earlier reader has.
    pub(super) fn demand(&self, deferred: &Deferred) -> Option<TaskId> {
        if let Some((mut submission, after)) = deferred.waiting.take() {
            let needs = after.iter().filter_map(|each| self.demand_producer(each));
            submission.needs.extend(needs);
            deferred.submitted.set(Some(self.submit(submission)));
        }
        deferred.submitted.get()
    }

    pub(super) fn demand_producer(&self, producer: &Producer) -> Option<TaskId> {
        match producer {
            Producer::Submitted(id) => Some(*id),
            Producer::Deferred(deferred) => self.demand(deferred),
        }
    }
}
