//! Where a digit's selectors come from: its owner, an expansion, a bootstrap or an earlier read.
//!
//! The task that makes them is submitted only just before their first reader. Wherever
//! the compiler put the bootstrap, they then take memory for the shortest time.

use std::rc::Rc;

use super::deferred::{Deferred, Producer};
use super::kept::{Held, Keeping};
use super::task::{BootstrapTask, Slot, Work};
use super::{Digit, Run, Selector};
use crate::Prediction;

impl Run<'_> {
    /// The selectors of these bits, which must have been checked.
    pub(crate) fn defer_bootstrap(
        &self,
        digit: &Digit,
        bits: Vec<u8>,
        prediction: Option<Prediction>,
    ) -> Vec<Selector> {
        match &digit.keeping {
            Some(keeping) if !self.kept.borrow().was_read_by_this_circuit(keeping) => {
                self.keep_selectors(keeping, digit, bits, prediction)
            }
            _ => make_selectors(digit, bits, prediction, None).0,
        }
    }

    fn keep_selectors(
        &self,
        keeping: &Keeping,
        digit: &Digit,
        bits: Vec<u8>,
        prediction: Option<Prediction>,
    ) -> Vec<Selector> {
        let mut kept = self.kept.borrow_mut();
        if let Some(selectors) = kept.reuse(keeping, &bits, |held| remake(held, digit, &bits)) {
            return selectors;
        }
        let room = kept.reserve(bits.len());
        let rotation = (room.is_none() && digit.slot.needs_bootstrap()).then(Slot::default);
        let (selectors, task) = make_selectors(digit, bits.clone(), prediction, rotation.clone());
        let held = match (room, rotation) {
            (Some(room), _) => Held::Selectors(selectors.clone(), room),
            (None, Some(rotation)) => Held::Rotation(rotation, task),
            (None, None) => Held::Nothing,
        };
        kept.store(keeping, bits, held);
        selectors
    }
}

/// A bootstrap also leaves its blind rotation in the slot `rotation`.
fn make_selectors(
    digit: &Digit,
    bits: Vec<u8>,
    prediction: Option<Prediction>,
    rotation: Option<Slot>,
) -> (Vec<Selector>, Rc<Deferred>) {
    if let Some(sent) = digit.slot.sent_selectors(&bits) {
        let done = Rc::<Deferred>::default();
        return (done.promise(sent), done);
    }
    let results = Slot::empty(bits.len());
    let task = BootstrapTask {
        digit: digit.slot.clone(),
        width: digit.ty.width,
        bits,
        prediction,
        results: results.clone(),
        rotation,
    };
    let deferred = Deferred::new(task.into_submission(Vec::new()), digit.producer.clone());
    (deferred.promise(results), deferred)
}

/// Selectors that there was no room to keep, made again with no blind rotation.
fn remake(held: &Held, digit: &Digit, bits: &[u8]) -> Vec<Selector> {
    if let Some(sent) = digit.slot.sent_selectors(bits) {
        return Rc::<Deferred>::default().promise(sent);
    }
    let (width, bits, results) = (digit.ty.width, bits.to_vec(), Slot::empty(bits.len()));
    let (work, source, after) = match held {
        Held::Rotation(slot, task) => (Work::Conversion { width, bits }, slot, Some(task)),
        _ => {
            let work = Work::Expansion {
                width,
                bits,
                is_repeat: true,
            };
            (work, &digit.slot, None)
        }
    };
    let submission = work.making_selectors(source.clone(), results.clone());
    Deferred::new(submission, after.cloned().map(Producer::Deferred)).promise(results)
}
