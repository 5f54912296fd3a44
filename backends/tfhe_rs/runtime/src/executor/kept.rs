//! Selectors that are kept for the next circuit that reads the same word.
//!
//! What is kept depends only on the order of the walk, never on threads or on
//! time. `countSavings` in the compiler predicts it, by the same rules.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::rc::{Rc, Weak};

use scytale_client::ensure;

use super::Selector;

/// Bounds the memory that a program file can ask for.
const MAX_KEPT_DIGITS: u32 = 4096;

/// Holds the selectors of one digit of one word, and frees them with the word.
type CacheSlot = RefCell<Option<Kept>>;

struct Kept {
    selectors: Vec<(u8, Selector)>,
    /// The circuit that had them last.
    circuit: u64,
    /// The slot's key in [`KeptSelectors::by_last_use`].
    last_use: u64,
}

/// A word's cache slots, made when it is first split to be kept.
#[derive(Clone, Default)]
pub(super) struct CacheSlots(Rc<OnceCell<Vec<Rc<CacheSlot>>>>);

/// Where a digit's selectors go, and how many digits may have theirs kept.
#[derive(Clone)]
pub(super) struct Keeping {
    slot: Rc<CacheSlot>,
    capacity: u32,
}

/// The filled cache slots of one run.
#[derive(Default)]
pub(super) struct KeptSelectors {
    /// A freed slot holds its place, so that no count depends on liveness.
    by_last_use: BTreeMap<u64, Weak<CacheSlot>>,
    uses: u64,
    circuit: u64,
}

pub(crate) fn check_kept_digits(capacity: u32) -> Result<(), String> {
    ensure!(
        (1..=MAX_KEPT_DIGITS).contains(&capacity),
        "a split keeps the selectors of 1 to {MAX_KEPT_DIGITS} digits, not {capacity}"
    );
    Ok(())
}

impl CacheSlots {
    pub fn keep(&self, digits: usize, capacity: u32) -> impl Iterator<Item = Keeping> {
        let empty = || (0..digits).map(|_| Rc::default()).collect();
        let cache_slots = self.0.get_or_init(empty).iter().cloned();
        cache_slots.map(move |slot| Keeping { slot, capacity })
    }
}

impl Kept {
    fn pick(&self, bits: &[u8]) -> Option<Vec<Selector>> {
        let find = |wanted: &u8| self.selectors.iter().find(|(bit, _)| bit == wanted);
        bits.iter().map(|bit| Some(find(bit)?.1.clone())).collect()
    }
}

impl KeptSelectors {
    pub fn end_circuit(&mut self) {
        self.circuit += 1;
    }

    /// The kept selectors of these bits, or else new ones from `bootstrap`.
    pub fn find_or(
        &mut self,
        keeping: &Keeping,
        bits: Vec<u8>,
        bootstrap: impl FnOnce(Vec<u8>) -> Vec<Selector>,
    ) -> Vec<Selector> {
        let mut found = None;
        if let Some(kept) = &*keeping.slot.borrow() {
            // The noise analysis takes a circuit's bootstraps for independent.
            if kept.circuit == self.circuit {
                return bootstrap(bits);
            }
            self.by_last_use.remove(&kept.last_use);
            found = kept.pick(&bits).map(|hit| (hit, kept.selectors.clone()));
        }
        let (wanted, selectors) = found.unwrap_or_else(|| {
            let made = bootstrap(bits.clone());
            (made.clone(), bits.into_iter().zip(made).collect())
        });
        self.store(keeping, selectors);
        wanted
    }

    fn store(&mut self, Keeping { slot, capacity }: &Keeping, selectors: Vec<(u8, Selector)>) {
        self.uses += 1;
        self.by_last_use.insert(self.uses, Rc::downgrade(slot));
        slot.replace(Some(Kept {
            selectors,
            circuit: self.circuit,
            last_use: self.uses,
        }));
        while self.by_last_use.len() > *capacity as usize
            && let Some((_, oldest)) = self.by_last_use.pop_first()
        {
            if let Some(oldest) = oldest.upgrade() {
                oldest.take();
            }
        }
    }
}
